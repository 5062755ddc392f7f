"""A place in a scene's tree."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ._attributes import Array, Checked, array, instance, optional
from ._attributes import matrix as as_matrix
from .camera import Camera
from .light import Light
from .mesh import Mesh


class Node:
    """A mesh, a light or a camera, placed relative to its parent.

    The place is a `scale`, then a `rotation` as a quaternion (x, y, z, w), then a `translation`. Assign to any of those
    to move it, or to `matrix`, which is taken apart into them and so loses any mirror or shear.

    As in pyrender, it holds your arrays and not copies, and puts them together when its matrix is first needed. So one
    pose that is changed between calls of `Scene.add` puts all of those nodes at its last translation.
    """

    mesh = Checked(optional(instance(Mesh)))
    light = Checked(optional(instance(Light)))
    camera = Checked(optional(instance(Camera)))
    # None until it is put together, or given by `Scene.set_pose`.
    _matrix: Array | None

    def __init__(
        self,
        name: str | None = None,
        camera: Camera | None = None,
        children: Iterable["Node"] | None = None,
        skin: Any = None,
        matrix: Any = None,
        mesh: Mesh | None = None,
        rotation: Any = None,
        scale: Any = None,
        translation: Any = None,
        weights: Any = None,
        light: Light | None = None,
    ) -> None:
        self.name, self.mesh, self.light, self.camera = name, mesh, light, camera
        self.children = children if isinstance(children, list) else list(children or ())
        self.skin, self.weights = skin, weights
        # Its turn among those of its scene.
        self._serial = 0
        self.matrix = np.eye(4) if matrix is None else matrix
        for part, value in [("rotation", rotation), ("scale", scale), ("translation", translation)]:
            if matrix is None and value is not None:
                setattr(self, part, value)

    @property
    def matrix(self) -> Array:
        if self._matrix is None:
            self._matrix = np.eye(4)
            self._matrix[:3, :3], self._matrix[:3, 3] = self._turned_and_scaled(), self._translation
        return np.array(self._matrix, float)

    @matrix.setter
    def matrix(self, matrix: Any) -> None:
        given = as_matrix("matrix", matrix)
        self._axes, self._translation = given[:3, :3].astype(float), given[:3, 3]
        self._matrix = None
        for part in ("_rotation", "_scale"):
            vars(self).pop(part, None)

    @property
    def translation(self) -> Array:
        return self._translation

    @translation.setter
    def translation(self, translation: Any) -> None:
        self._translation, self._matrix = _vector("translation", translation, 3), None

    @property
    def rotation(self) -> Array:
        return self._rotation

    @rotation.setter
    def rotation(self, rotation: Any) -> None:
        quaternion = _vector("rotation", rotation, 4)
        if abs(np.linalg.norm(quaternion) - 1) > 1e-3:
            raise ValueError(f"rotation must be a unit quaternion, not {quaternion}")
        self._rotation, self._matrix = quaternion, None

    @property
    def scale(self) -> Array:
        return self._scale

    @scale.setter
    def scale(self, scale: Any) -> None:
        self._scale, self._matrix = _vector("scale", scale, 3), None

    @cached_property
    def _scale(self) -> Array:
        return np.asarray(np.linalg.norm(self._axes, axis=0))

    @cached_property
    def _rotation(self) -> Array:
        lengths = np.linalg.norm(self._axes, axis=0)
        return _nearest_rotation(self._axes / np.where(lengths, lengths, 1))

    def _turned_and_scaled(self) -> Array:
        # Most matrices would come back from their parts as they are.
        if vars(self).keys().isdisjoint(("_rotation", "_scale")) and not _mirrors_or_shears(self._axes):
            return self._axes
        x, y, z, w = self._rotation / np.linalg.norm(self._rotation)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
        return np.asarray((np.eye(3) + 2 * w * cross + 2 * cross @ cross) * self._scale)


def _vector(name: str, value: Any, length: int) -> Array:
    vector = array(name, value).reshape(-1)
    if len(vector) != length:
        raise ValueError(f"{name} must be {length} numbers, not {len(vector)}")
    return vector


def _mirrors_or_shears(axes: Array) -> bool:
    x, y, z = columns = axes.T.tolist()
    if sum(z[i] * (x[i - 2] * y[i - 1] - x[i - 1] * y[i - 2]) for i in range(3)) < 0:
        return True
    pairs = itertools.combinations(columns, 2)
    return any(abs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) > 1e-6 * math.hypot(*a) * math.hypot(*b) for a, b in pairs)


def _nearest_rotation(axes: Array) -> Array:
    """Bar-Itzhack's method. A mirror has many, and the same eigenproblem as pyrender's picks the same one."""
    if not np.isfinite(axes).all():
        return np.full(4, np.nan)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes.tolist()
    lower = np.zeros((4, 4))
    lower[np.diag_indices(4)] = xx - yy - zz, yy - xx - zz, zz - xx - yy, xx + yy + zz
    lower[np.tril_indices(4, -1)] = xy + yx, xz + zx, yz + zy, zy - yz, xz - zx, yx - xy
    values, vectors = np.linalg.eigh(lower / 3)
    quaternion = vectors[:, values.argmax()]
    return np.asarray(-quaternion if quaternion[3] < 0 else quaternion)
