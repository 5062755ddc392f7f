"""A mesh with a place and materials."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, SupportsFloat, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _trimesh
from ._arguments import (
    Switch,
    Unpack,
    affine,
    flat,
    number,
    numbers,
    optional,
    read_only,
    several,
    switch,
    text,
    whole,
    wrong_shape,
    wrong_type,
)
from ._errors import InvalidValueError
from ._keywords import ObjectKeywords
from ._material import Material, wrap_material
from ._mesh import Mesh
from ._part import Field, Part


def _scalars(name: str, value: Any) -> str | bytes:
    if isinstance(value, str):
        return value
    array = numbers(name, value)
    if array.squeeze().ndim > 1:
        raise wrong_shape(name, "one number for each vertex or face", array)
    return flat(array, np.float64).tobytes()


def _point_size(name: str, value: Any) -> float | str:
    return value if isinstance(value, str) and value == "auto" else number(name, value)


class Object(Part):
    """A mesh, placed in a scene. Each attribute is also a keyword, and can be set between frames.

    Args:
        mesh: A `Mesh`; or a trimesh's mesh, point cloud or path, which brings its own colours and textures.
        material: One for the whole mesh, or a list for its `face_materials`. The default is a satin porcelain,
            which is white under a mesh's own colours.
    """

    __slots__ = ("_materials", "_mesh")

    name = Field[str, str](text, "For people.")
    transform = Field[NDArray[np.float64], ArrayLike](affine, "4×4, from the mesh's coordinates to the scene's.")
    visible = Field[bool, Switch](switch, "A hidden object keeps its number, and the camera is still fitted to it.")
    label = Field[int, SupportsIndex](
        lambda name, value: whole(name, value, 0, 2**31 - 1), "Its value in the output `labels`. The default is 0."
    )
    casts_shadow = Field[bool, Switch](switch, "Whether it blocks lamps and the sky.")
    framed = Field[bool, Switch](switch, "Whether the camera, a sheet's dimensions and the colour scale go by it.")
    casts_reflection = Field[bool, Switch](switch, "Whether a material's `reflectance` shows it.")
    shading = Field[str, str](text, '"flat", "gouraud", "phong", "derivative", or "normals" as colours.')
    cull = Field[str, str](text, '"none", or "back" to leave out faces that are seen from behind.')
    crease_angle = Field[float | None, SupportsFloat | None](
        optional(number), "Has normals generated, as in `Mesh.normals`."
    )
    weighting = Field[str | None, str | None](optional(text), "Has normals generated, as in `Mesh.normals`.")
    line_width = Field[float, SupportsFloat](number, "In pixels. The default is 1.5.")
    point_size = Field[float | str, SupportsFloat | Literal["auto"]](
        _point_size, 'In pixels, or "auto" to go by their spacing.'
    )
    round_points = Field[bool, Switch](switch, "Draws points as discs.")
    color_by = Field[str | NDArray[np.float64] | None, str | ArrayLike | None](
        optional(_scalars), '"x", "y", "z", a PLY property, or a value for each of the mesh\'s vertices or faces.'
    )

    def __init__(
        self,
        mesh: Any,
        material: Material | Sequence[Material] | None = None,
        *,
        transform: ArrayLike | None = None,
        **fields: Unpack[ObjectKeywords],
    ) -> None:
        converted = self._converted(fields if transform is None else {"transform": transform, **fields})
        self.mesh = mesh
        # A cloud with no colours or normals is shown in relief, unless its look is given.
        has_a_look = material is not None or "point_size" in fields
        default = _blank() if has_a_look else _native.default_object(self._mesh._native, _blank())
        self._native = default.replace(converted)
        # None stands for the default, which follows the mesh.
        self._materials: tuple[Material, ...] | None = None
        if material is None and not isinstance(mesh, Mesh):
            material = _trimesh.Materials().of(mesh)
        if material is not None:
            self._materials = _materials("material", material)

    @property
    def mesh(self) -> Mesh:
        """The geometry. Setting another keeps the materials."""
        return self._mesh

    @mesh.setter
    def mesh(self, mesh: Any) -> None:
        if not isinstance(mesh, Mesh) and not _trimesh.is_geometry(mesh):
            raise wrong_type("mesh", "a softshade.Mesh or a trimesh", mesh)
        self._mesh = mesh if isinstance(mesh, Mesh) else Mesh.from_trimesh(mesh)
        self._changed()

    @property
    def materials(self) -> tuple[Material, ...]:
        """One for each number in the mesh's `face_materials`. The last also serves all higher numbers."""
        if self._materials is None:
            self._materials = (wrap_material(_native.default_material(self._mesh._native), {}),)
            self._changed()
        return self._materials

    @materials.setter
    def materials(self, materials: Sequence[Material]) -> None:
        self._materials = _materials("materials", materials)
        self._changed()

    @property
    def material(self) -> Material:
        """That of the first face. Setting it replaces all of the `materials`."""
        last = len(self.materials) - 1
        return self.materials[last and min(int(self._mesh.face_materials[0]), last)]

    @material.setter
    def material(self, material: Material) -> None:
        self._materials = _materials("material", material)
        self._changed()

    def _get(self, name: str) -> Any:
        value = super()._get(name)
        if isinstance(value, bytes):
            return np.frombuffer(value)
        return read_only(np.array([*value, (0, 0, 0, 1)])) if name == "transform" else value

    def __repr__(self) -> str:
        default = wrap_object(_blank(), self._mesh, None)
        return f"Object({', '.join([repr(self._mesh), *self._differences(default)])})"


@cache
def _blank() -> _native.Object:
    return _native.Object()


def _materials(name: str, value: Any) -> tuple[Material, ...]:
    materials = tuple(several(name, value, Material))
    if not materials:
        raise InvalidValueError(f"{name} must hold at least one")
    return materials


def wrap_object(native: _native.Object, mesh: Mesh, materials: tuple[Material, ...] | None) -> Object:
    wrapped = Object.__new__(Object)
    wrapped._native, wrapped._mesh, wrapped._materials = native, mesh, materials
    return wrapped


def objects_of(name: str, source: Any) -> list[Object]:
    """From an object, a mesh, a trimesh's geometry or scene, or a list of those."""
    if isinstance(source, Object):
        return [source]
    if isinstance(source, Mesh) or _trimesh.is_geometry(source):
        return [Object(source)]
    if _trimesh.is_scene(source):
        placed, materials = list(_trimesh.instances(source)), _trimesh.Materials()
        distinct = {id(geometry): geometry for _, geometry, _ in placed}
        meshes = {key: Mesh.from_trimesh(geometry) for key, geometry in distinct.items()}
        return [
            Object(meshes[id(geometry)], materials.of(geometry), transform=transform, name=node)
            for node, geometry, transform in placed
        ]
    if isinstance(source, str | bytes | np.ndarray) or not hasattr(source, "__iter__"):
        raise wrong_type(name, "a softshade.Object or Mesh, a trimesh, or a list of those", source)
    return [found for nth, item in enumerate(source) for found in objects_of(f"{name}[{nth}]", item)]
