"""A camera node as softshade's camera."""

import math

import numpy as np

import softshade as ss

from ._attributes import Array
from ._lens import lens_of
from .camera import Camera

_IDENTITY = np.eye(4)


class View:
    """Where softshade's camera stands, and what becomes of the scene before it.

    Attributes:
        is_blind: Whether nothing can be seen, as from a pose with NaN in it.
        warp: What the scene must take on for softshade's camera to give this picture, or None.
        mirror: The rigid part of that, which is all that normals and the lights' directions take on.
        bends_light: Whether the rest would show in the shading.
        to_eye: From the world, warp and all.
        eye: In homogeneous coordinates, since an orthographic one is infinitely far back.
    """

    def __init__(self, projection: Array, pose: Array, size: tuple[int, int]) -> None:
        if projection.shape != (4, 4):
            raise ValueError(f"get_projection_matrix must give a 4×4 matrix, not one of shape {projection.shape}")
        is_placed = bool(np.isfinite(pose).all())
        if is_placed and not _is_rigid(pose):
            projection, pose = projection @ np.linalg.inv(pose), _IDENTITY
        self._lens = lens = lens_of(projection.tobytes(), size) if is_placed else None
        self.is_blind, self.is_orthographic = lens is None, lens is not None and lens.is_orthographic
        pose = _IDENTITY if lens is None else np.dot(pose, lens.pose)
        self.camera = ss.Camera.opengl(pose, None, size, **({} if lens is None else lens.options))
        self.eye = pose[:, 2 if self.is_orthographic else 3]

        self.warp: Array | None = None
        self.mirror, self.bends_light = _IDENTITY, False
        if lens is not None and lens.warp is not None:
            mirror = np.diag([np.sign(lens.warp[0, 0]), 1, 1, 1])
            self.warp, self.mirror = (pose @ part @ np.linalg.inv(pose) for part in (lens.warp, mirror))
            self.bends_light = bool(abs(lens.warp - mirror).max() > 0.01)
        self.to_eye = np.linalg.inv(pose) @ (_IDENTITY if self.warp is None else self.warp)

    def outputs(self) -> list[str]:
        """Those that `depth` needs. An orthographic camera may see a surface at distance 0."""
        return ["depth", "mask"] if self.is_orthographic else ["depth"]

    def depth(self, frame: ss.Frame, camera: Camera) -> Array:
        """pyrender reads any depth buffer as a perspective one from `znear` to `zfar`, and scripts allow for that."""
        if self._lens is None:
            return frame.depth
        (a, b), near = self._lens.depth_terms, camera.znear
        span = 1 - near / (camera.zfar or math.inf)
        if not self.is_orthographic and math.isclose((a + 1) * span, 2, rel_tol=2e-7):
            scale = -2 * near / (span * b)
            return frame.depth if math.isclose(scale, 1, rel_tol=1e-6) else frame.depth * np.float32(scale)
        seen = frame.mask if self.is_orthographic else frame.depth > 0
        distance = frame.depth[seen].astype(float)
        in_buffer = (a + 1 + (b * distance if self.is_orthographic else b / distance)) / 2
        with np.errstate(all="ignore"):
            frame.depth[seen] = near / (1 - in_buffer * span)
        return frame.depth


def _is_rigid(pose: Array) -> bool:
    right, top, back = pose[:3, :3].T.tolist()
    normal = [right[i - 2] * top[i - 1] - right[i - 1] * top[i - 2] for i in range(3)]
    errors = [math.hypot(*axis) - 1 for axis in (right, top, back)]
    return max(*map(abs, errors), math.dist(normal, back)) < 1e-5
