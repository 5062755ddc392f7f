"""Any OpenGL projection as one of softshade's lenses.

Those look down -Z, with no skew or mirror, and orthographic ones have square pixels. A projection that looks
elsewhere becomes a turn of the camera. Whatever else it has, the scene takes on as a warp.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ._attributes import Array

_NO_ORDER = "get_projection_matrix gives far things no greater depth than near ones, which cannot be drawn"


class Lens(NamedTuple):
    # For `softshade.Camera`.
    options: dict[str, Any]
    # From softshade's camera to the space that the projection takes.
    pose: Array
    # Within that camera's space, or None.
    warp: Array | None
    is_orthographic: bool
    # The depth buffer runs from -1 to 1, and holds a + b d at the distance d; or in perspective a + b / d.
    depth_terms: tuple[float, float]


@lru_cache(maxsize=16)
def lens_of(matrix: bytes, size: tuple[int, int]) -> Lens | None:
    """None if OpenGL would draw nothing through it."""
    projection = np.frombuffer(matrix).reshape(4, 4)
    if not np.isfinite(projection).all() or not np.cross(projection[0, :3], projection[1, :3]).any():
        return None
    return (_perspective if projection[3, :3].any() else _orthographic)(projection, *size)


def _perspective(projection: Array, width: int, height: int) -> Lens | None:
    if not np.linalg.det(projection[[0, 1, 3], :3]):
        return None
    projection = projection / np.linalg.norm(projection[3, :3])
    # The eye is where x, y and w are all zero.
    eye = np.linalg.solve(projection[[0, 1, 3], :3], -projection[[0, 1, 3], 3])
    pose = _pose(projection[3, :3], projection[1, :3], eye)
    (x, skew, across, _), (_, y, upward, _), (*tilt, z, b), _ = (projection @ pose).tolist()
    if math.hypot(*tilt) > 1e-4 * abs(z):
        raise ValueError("get_projection_matrix gives an oblique near plane, which cannot be drawn")
    if b >= 0 and -z < 1:
        raise ValueError(_NO_ORDER)
    if b >= 0 or -z <= -1:
        return None
    centre = [(1 - across) * width / 2 - 0.5, (1 + upward) * height / 2 - 0.5]
    limits = {"near": b / (z - 1), "far": b / (z + 1) if z + 1 < -1e-12 else None}
    options = {"intrinsics": [abs(x) * width / 2, y * height / 2, *centre], **limits}
    return Lens(options, pose, _warp([x / abs(x), skew / abs(x)], [0, 0]), False, (-z, b))


def _orthographic(projection: Array, width: int, height: int) -> Lens | None:
    if projection[3, 3] <= 0:
        return None
    projection = projection / projection[3, 3]
    along = np.cross(projection[0, :3], projection[1, :3])
    if not along @ projection[2, :3]:
        raise ValueError(_NO_ORDER)
    eye = np.linalg.solve([*projection[:2, :3], along], [*-projection[:2, 3], 0])
    pose = _pose(along * np.sign(along @ projection[2, :3]), projection[1, :3], eye)
    (x, skew, _, _), (_, y, _, _), (*tilt, z, a), _ = (projection @ pose).tolist()
    square = y * height / width
    options = {"orthographic_height": 2 / y, "near": (a + 1) / z, "far": (a - 1) / z}
    return Lens(options, pose, _warp([x / square, skew / square], [part / z for part in tilt]), True, (a, -z))


def _pose(forward: Array, upward: Array, eye: Array) -> Array:
    back = -forward / np.linalg.norm(forward)
    right = np.cross(upward, back)
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.transpose([right, np.cross(back, right), back, eye])
    return pose


def _warp(of_x: list[float], of_z: list[float]) -> Array | None:
    """From the shares of x and y in the new x, and in the new z."""
    warp = np.eye(4)
    warp[0, :2], warp[2, :2] = of_x, of_z
    return warp if abs(warp - np.eye(4)).max() > 1e-5 else None
