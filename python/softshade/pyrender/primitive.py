"""Vertices with one material."""

from typing import Any, TypeVar

import numpy as np

from ._attributes import (
    Array,
    Checked,
    Converter,
    array,
    default,
    fractions,
    instance,
    one_of,
    optional,
    with_channels,
)
from ._bounds import Bounded, box_around
from ._geometry import Geometry, vertex_normals
from .constants import GLTF
from .material import MetallicRoughnessMaterial

T = TypeVar("T")


class _Shaping(Checked[T]):
    """Setting it has the geometry prepared again."""

    def __set__(self, instance: Any, value: Any) -> None:
        super().__set__(instance, value)
        instance._geometry = None


def _rows(columns: int) -> Converter[Array]:
    def convert(name: str, value: Any) -> Array:
        rows = array(name, value, np.float32)
        if rows.ndim != 2 or rows.shape[1] < columns:
            raise ValueError(f"{name} must be N×{columns}, not of shape {rows.shape}")
        return rows[:, :columns]

    return convert


def _colors(name: str, value: Any) -> Array:
    return with_channels(np.atleast_1d(fractions(name, value)), 4)


def _poses(name: str, value: Any) -> Array:
    poses = array(name, value)
    if poses.ndim not in (2, 3) or poses.shape[-2:] != (4, 4):
        raise ValueError(f"{name} must be N×4×4, not of shape {poses.shape}")
    return poses.reshape(-1, 4, 4)


def _is_same(now: Array | None, before: Array | None) -> bool:
    return now is before if now is None or before is None else now.tobytes() == before.tobytes()


class Primitive(Bounded):
    """Triangles, lines or points, drawn once or else at each of `poses`.

    Assign to an array to change it. A change within one shows when the primitive next enters a renderer's picture,
    which is when pyrender reads it. As there, joints, weights and targets are kept and have no effect.
    """

    positions = _Shaping(_rows(3))
    tangents = _Shaping(optional(_rows(4)))
    texcoord_0 = _Shaping(optional(_rows(2)))
    color_0 = _Shaping(optional(_colors))
    indices = _Shaping(optional(lambda name, value: array(name, value, np.int64).copy()))
    mode = _Shaping(default(GLTF.TRIANGLES, one_of(*range(GLTF.POINTS, GLTF.TRIANGLE_FAN + 1))))
    material = Checked(instance(MetallicRoughnessMaterial))
    poses = Checked(optional(_poses))

    _geometry: Geometry | None
    # The copies of its arrays that the geometry was made of.
    _prepared_arrays: list[Array | None]
    _normals: Array | None
    # Whether the normals are the faces' averages, which are worked out only if someone needs them.
    _is_smooth: bool

    def __init__(
        self,
        positions: Any,
        normals: Any = None,
        tangents: Any = None,
        texcoord_0: Any = None,
        texcoord_1: Any = None,
        color_0: Any = None,
        joints_0: Any = None,
        weights_0: Any = None,
        indices: Any = None,
        material: MetallicRoughnessMaterial | None = None,
        mode: int | None = None,
        targets: Any = None,
        poses: Any = None,
    ) -> None:
        self.positions, self.normals, self.tangents, self.color_0 = positions, normals, tangents, color_0
        self.texcoord_0, self.texcoord_1, self.indices, self.mode = texcoord_0, texcoord_1, indices, mode
        self.material, self.poses = material or MetallicRoughnessMaterial(), poses
        self.joints_0, self.weights_0, self.targets = joints_0, weights_0, targets

    @property
    def normals(self) -> Array | None:
        """N×3. Without them, every point is lit as if it faced the camera."""
        if self._is_smooth and self._normals is None:
            self._normals = vertex_normals(self.positions, self._prepared().faces)
        return self._normals

    @normals.setter
    def normals(self, normals: Any) -> None:
        self._normals = optional(_rows(3))("normals", normals)
        self._is_smooth, self._geometry = False, None

    @property
    def bounds(self) -> Array:
        box = box_around([self.positions])
        return box if self.poses is None else box + box_around([self.poses[:, :3, 3]])

    @property
    def is_transparent(self) -> bool:
        """Whether its material or its colours let anything show through."""
        return self.material.is_transparent or self._prepared().has_alpha

    def delete(self) -> None:
        """Frees what was prepared for drawing."""
        self._geometry = None

    def _prepared(self) -> Geometry:
        if self._geometry is None:
            copies: list[Any] = [None if given is None else given.copy() for given in self._arrays()]
            positions, indices, colors, normals, tangents, uv = self._prepared_arrays = copies
            per_vertex = {"normals": normals, "tangents": tangents, "uv": uv}
            self._geometry = Geometry(positions, indices, self.mode, per_vertex, colors, self._is_smooth)
        return self._geometry

    def _arrays(self) -> list[Array | None]:
        return [self.positions, self.indices, self.color_0, self._normals, self.tangents, self.texcoord_0]

    def _add_to_context(self) -> None:
        """Takes in what was changed within its arrays. Scripts call this too."""
        if self._geometry is not None and not all(map(_is_same, self._arrays(), self._prepared_arrays)):
            self._geometry = None

    def _remove_from_context(self) -> None:
        self.delete()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_geometry": None, "_prepared_arrays": []}
