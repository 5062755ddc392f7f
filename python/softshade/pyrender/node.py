"""A place in a scene's tree."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._attributes import Array, Checked, array, instance, optional
from ._attributes import matrix as as_matrix
from .camera import Camera
from .light import Light
from .mesh import Mesh


class Node:
    """A mesh, a light or a camera, placed relative to its parent.

    The place is a 4×4 `matrix`; or a `scale`, then a `rotation` as a quaternion (x, y, z, w), then a `translation`.
    Assign to any of the four to move it.
    """

    mesh = Checked(optional(instance(Mesh)))
    light = Checked(optional(instance(Light)))
    camera = Checked(optional(instance(Camera)))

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
        self.children, self.skin, self.weights = list(children or ()), skin, weights
        self.matrix = np.eye(4) if matrix is None else matrix
        for part, value in [("rotation", rotation), ("scale", scale), ("translation", translation)]:
            if matrix is None and value is not None:
                setattr(self, part, value)

    @property
    def matrix(self) -> Array:
        return self._matrix.copy()

    @matrix.setter
    def matrix(self, matrix: Any) -> None:
        self._matrix = as_matrix("matrix", matrix)
        # Kept once they are set, since a matrix cannot tell which axis is mirrored, or how a flattened one is turned.
        self._rotation_and_scale: tuple[Array, Array] | None = None

    @property
    def translation(self) -> Array:
        return self._matrix[:3, 3].copy()

    @translation.setter
    def translation(self, translation: Any) -> None:
        self._matrix = self.matrix
        self._matrix[:3, 3] = _vector("translation", translation, 3)

    @property
    def rotation(self) -> Array:
        return self._parts()[0].copy()

    @rotation.setter
    def rotation(self, rotation: Any) -> None:
        quaternion = _vector("rotation", rotation, 4)
        if not abs(np.linalg.norm(quaternion) - 1) < 1e-3:
            raise ValueError(f"rotation must be a unit quaternion, not {quaternion}")
        self._compose(quaternion, self.scale)

    @property
    def scale(self) -> Array:
        return self._parts()[1].copy()

    @scale.setter
    def scale(self, scale: Any) -> None:
        self._compose(self.rotation, _vector("scale", scale, 3))

    def _parts(self) -> tuple[Array, Array]:
        if self._rotation_and_scale is not None:
            return self._rotation_and_scale
        axes = self._matrix[:3, :3]
        scale = np.linalg.norm(axes, axis=0) * (-1 if np.linalg.det(axes) < 0 else 1, 1, 1)
        return _quaternion(axes / np.where(scale, scale, 1)), scale

    def _compose(self, quaternion: Array, scale: Array) -> None:
        x, y, z, w = quaternion / np.linalg.norm(quaternion)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        self._matrix, self._rotation_and_scale = self.matrix, (quaternion, scale)
        self._matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scale


def _vector(name: str, value: Any, length: int) -> Array:
    vector = array(name, value, float).ravel()
    if len(vector) != length:
        raise ValueError(f"{name} must be {length} numbers, not {len(vector)}")
    return vector


def _quaternion(rotation: Array) -> Array:
    """Each row of 4 q qᵀ is a multiple of q, and the one with the greatest diagonal is the most exact."""
    trace, twist = np.trace(rotation), rotation - rotation.T
    outer = np.empty((4, 4))
    outer[:3, :3] = rotation + rotation.T + (1 - trace) * np.eye(3)
    outer[3] = outer[:, 3] = twist[2, 1], twist[0, 2], twist[1, 0], 1 + trace
    row = outer[outer.diagonal().argmax()]
    return np.asarray(row / np.linalg.norm(row) * (-1 if row[3] < 0 else 1))
