"""A camera node as softshade's camera."""

import math

import numpy as np

import softshade as ss

from ._attributes import Array
from .camera import Camera

_IDENTITY = np.eye(4)


class View:
    """softshade's cameras are rigid, with no skew or mirror. Whatever else one has, the scene takes on instead."""

    def __init__(self, projection: Array, pose: Array, size: tuple[int, int]) -> None:
        if projection.shape != (4, 4):
            raise ValueError(f"get_projection_matrix must give a 4×4 matrix, not one of shape {projection.shape}")
        self.projection, self.is_orthographic = projection, projection[3, 2] == 0
        plain, warp = _unwarped(projection, self.is_orthographic, size)
        self.scene_warp: Array | None = None
        if warp is not None or not _is_rigid(pose):
            self.scene_warp, pose = np.dot(_IDENTITY if warp is None else warp, np.linalg.inv(pose)), _IDENTITY
        self.camera = ss.Camera.opengl(pose, plain, size)
        # In homogeneous coordinates: an orthographic eye is infinitely far back.
        self.eye = pose[:, 2 if self.is_orthographic else 3]

    def outputs(self) -> list[str]:
        """Those that `depth` needs. An orthographic camera may see a surface at distance 0."""
        return ["depth", "mask"] if self.is_orthographic else ["depth"]

    def depth(self, frame: ss.Frame, camera: Camera) -> Array:
        """pyrender undoes a perspective on every depth buffer, and scripts with orthographic cameras allow for it."""
        if not self.is_orthographic:
            return frame.depth
        near, inverse_far = camera.znear, 1 / (camera.zfar or math.inf)
        in_buffer = (self.projection[2, 3] + 1 - self.projection[2, 2] * frame.depth[frame.mask].astype(float)) / 2
        with np.errstate(all="ignore"):
            frame.depth[frame.mask] = near / (1 - in_buffer * (1 - near * inverse_far))
        return frame.depth


def _is_rigid(pose: Array) -> bool:
    right, top, back = pose[:3, :3].T.tolist()
    normal = [right[i - 2] * top[i - 1] - right[i - 1] * top[i - 2] for i in range(3)]
    errors = [math.hypot(*axis) - 1 for axis in (right, top, back)]
    return max(*map(abs, errors), math.dist(normal, back)) < 1e-5


def _unwarped(projection: Array, is_orthographic: bool, size: tuple[int, int]) -> tuple[Array, Array | None]:
    """A projection that softshade has; and the warp of eye space, if any, that makes it into this one."""
    (x, skew), (below, y) = projection[:2, :2].tolist()
    plain_y = abs(y)
    plain_x = plain_y * size[1] / size[0] if is_orthographic else abs(x)
    if not plain_x * plain_y or (math.isclose(x, plain_x, rel_tol=1e-5) and (skew, below, y) == (0, 0, plain_y)):
        return projection, None
    plain, warp = projection.copy(), np.eye(4)
    plain[:2, :2], warp[:2, :2] = np.diag([plain_x, plain_y]), projection[:2, :2] / [[plain_x], [plain_y]]
    return plain, warp
