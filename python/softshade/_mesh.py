"""Triangles, polygons, lines and points over shared vertices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _colors, _native
from ._arguments import (
    Array,
    flat,
    indices,
    is_ragged,
    number,
    numbers,
    optional,
    read_only,
    rows,
    switch,
    text,
    whole,
    wrong_shape,
    wrong_type,
)
from ._errors import InvalidValueError
from ._trimesh import is_geometry, mesh_arguments


class Mesh(_native.Tracked):
    """Faces over shared vertices, prepared for drawing. Any number of objects can share one.

    The arrays are copied. Those that it gives back are read-only, so assign to `vertices` to move them.

    Args:
        vertices: V×3. They keep their detail even far from the origin.
        faces: F×3 vertex numbers from 0, counter-clockwise from outside. F×4 and wider are polygons, F×2 lines and
            F×1 points, and a list may mix them. Without faces, the vertices are a point cloud.
        normals: V×3. Without them, normals are generated, and edges sharper than 80° stay sharp.
        colors: V×3 or V×4: integers from 0 to 255 in sRGB, or floats from 0 to 1 in linear light.
        uv: V×2 texture coordinates, with (0, 0) at the bottom left.
        tangents: V×4 for normal maps, as in glTF, to go with `normals`. Without them, MikkTSpace makes them.
        face_colors: A colour for each face, in place of `colors`. Each corner then gets a vertex of its own.
        face_materials: For each face, its place in the object's `materials`.
        trust_normals: Keeps normals that point to the back of their faces. By default they are turned round.
    """

    __slots__ = ("__weakref__", "_has_stale_normals", "_native")

    def __init__(
        self,
        vertices: ArrayLike,
        faces: Any = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uv: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        face_materials: ArrayLike | None = None,
        trust_normals: bool = False,
    ) -> None:
        positions = _positions(vertices)
        count = len(positions)
        corners, sides = _corners(np.arange(count)[:, None] if faces is None else faces, count)
        per_vertex: list[Array | None] = [
            None if normals is None else rows("normals", normals, 3, count),
            None if tangents is None else rows("tangents", tangents, 4, count),
            None if colors is None else _colors.colors("colors", colors, count),
            None if uv is None else rows("uv", uv, 2, count),
        ]
        if face_colors is not None:
            if colors is not None:
                raise InvalidValueError("colors and face_colors are both given; keep one")
            per_vertex = [None if array is None else array[corners] for array in per_vertex]
            per_vertex[2] = _colors.colors("face_colors", face_colors, len(sides)).repeat(sides.astype(np.intp), 0)
            positions, corners = positions[corners], np.arange(len(corners), dtype=np.uint32)
        materials = None if face_materials is None else indices("face_materials", face_materials, 1 << 16)
        if materials is not None and materials.shape != sides.shape:
            raise wrong_shape("face_materials", f"{len(sides)} numbers", materials)

        per_vertex = [None if array is None else flat(array, np.float32) for array in per_vertex]
        materials = None if materials is None else flat(materials, np.uint16)
        trusts = switch("trust_normals", trust_normals)
        self._native = _native.build_mesh(flat(positions, float), corners, sides, per_vertex, materials, trusts)
        self._has_stale_normals = False

    @staticmethod
    def points(vertices: ArrayLike, *, colors: ArrayLike | None = None, normals: ArrayLike | None = None) -> "Mesh":
        """A point cloud, which is lit if it has normals. Its object has the `point_size`."""
        return Mesh(vertices, colors=colors, normals=normals)

    @staticmethod
    def lines(vertices: ArrayLike, segments: ArrayLike | None = None, *, colors: ArrayLike | None = None) -> "Mesh":
        """Lines between N×2 `segments`, or else through the vertices in turn. Their object has the `line_width`."""
        count = len(_positions(vertices))
        if segments is None and count < 2:
            raise InvalidValueError("vertices must number at least 2 for a line")
        pairs = np.arange(count - 1)[:, None] + (0, 1) if segments is None else rows("segments", segments, 2)
        return Mesh(vertices, indices("segments", pairs, count), colors=colors)

    @staticmethod
    def shape(name: str, segments: int | tuple[int, int] | None = None) -> "Mesh":
        """A "cube", "sphere", "torus", "cylinder", "plane" or "slat" from -1 to 1, with Y up, normals and `uv`."""
        if segments is None:
            return wrap_mesh(_native.shape(text("name", name), None))
        counts = [whole("segments", count, 1, 1 << 24) for count in numbers("segments", segments).flat]
        if len(counts) not in (1, 2):
            raise InvalidValueError("segments must be one number or two")
        return wrap_mesh(_native.shape(text("name", name), (counts[0], counts[-1])))

    @staticmethod
    def from_trimesh(geometry: Any) -> "Mesh":
        """A trimesh's mesh, point cloud or path, with its colours and `uv`. `Object(geometry)` has its material too."""
        if not is_geometry(geometry):
            raise wrong_type("geometry", "a trimesh's mesh, point cloud or path", geometry)
        return Mesh(**mesh_arguments(geometry))

    @property
    def vertices(self) -> NDArray[np.float64]:
        """V×3, as they were given or as the file lists them, used or not. Setting them is `deform`."""
        return read_only(self._native.vertices().reshape(-1, 3))

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        self.deform(vertices)

    def deform(self, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Moves the vertices, which is much quicker than making a new mesh. Sharp edges stay where they were.

        A mesh that was collapsed or crumpled has no edges to keep, and is made anew. Without new `normals`, those
        of triangles are generated from now on, and those of points stay as they were.
        """
        count, _, triangles = self._native.counts()
        given = None if normals is None else flat(rows("normals", normals, 3, count), np.float32)
        self._native = self._native.deform(flat(_positions(vertices, count), float), given)
        self._has_stale_normals = given is None and triangles > 0
        self._changed()

    def normals(self, crease_angle: float | None = None, weighting: str | None = None) -> NDArray[np.float32]:
        """The unit normals of smooth shading: T×3×3, for each corner of each of the `triangles`.

        With either argument they are generated, whatever normals the mesh was given.

        Args:
            crease_angle: Edges whose faces differ by more than this many degrees stay sharp. The default is 80.
            weighting: How much each face counts: "unique" for each direction once, "angle" or "area".
        """
        weighting = "unique" if weighting is None and self._has_stale_normals else weighting
        options = optional(number)("crease_angle", crease_angle), optional(text)("weighting", weighting)
        return self._native.normals(*options).reshape(-1, 3, 3)

    @property
    def faces(self) -> Any:
        """F×N vertex numbers; or a list of arrays, if the faces differ in their number of corners."""
        corners, sides = map(read_only, self._native.faces())
        is_even = (sides == sides[0]).all()
        return corners.reshape(len(sides), -1) if is_even else np.split(corners, sides.cumsum(dtype=np.intp)[:-1])

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """T×3 vertex numbers of the triangles that the polygons are cut into. Lines and points are left out."""
        return read_only(self._native.triangles().reshape(-1, 3))

    @property
    def face_materials(self) -> NDArray[np.uint32]:
        """For each face, its place in the object's `materials`."""
        return read_only(self._native.face_materials())

    @property
    def colors(self) -> NDArray[np.float32] | None:
        """V×4 in linear light; or None if it has none, or if faces that share a vertex differ there."""
        return _shaped(self._native.colors(), 4)

    @property
    def corner_colors(self) -> NDArray[np.float32] | None:
        """N×4, for each corner of each of the `faces` in turn, if it has colours."""
        return _shaped(self._native.corner_colors(), 4)

    @property
    def uv(self) -> NDArray[np.float32] | None:
        """V×2; or None if it has none, or if faces that share a vertex differ there, as along an OBJ's seams."""
        return _shaped(self._native.uv(), 2)

    @property
    def triangle_uv(self) -> NDArray[np.float32] | None:
        """T×3×2, for each corner of each of the `triangles`, if it has texture coordinates."""
        return _shaped(self._native.triangle_uv(), 3, 2)

    @property
    def vertex_normals(self) -> NDArray[np.float32] | None:
        """V×3, if it was given one for each vertex as it now lies. `normals` works for any mesh."""
        return None if self._has_stale_normals else _shaped(self._native.vertex_normals(), 3)

    def __repr__(self) -> str:
        vertices, faces, _ = self._native.counts()
        return f"<Mesh of {vertices} vertices and {faces} faces>"


def wrap_mesh(native: _native.Mesh) -> Mesh:
    mesh = Mesh.__new__(Mesh)
    mesh._native, mesh._has_stale_normals = native, False
    return mesh


def _positions(vertices: ArrayLike, count: int | None = None) -> Array:
    array = rows("vertices", vertices, 3, count)
    if not len(array):
        raise InvalidValueError("vertices must number at least 1")
    if not -1e38 < float(array.min()) <= float(array.max()) < 1e38:
        vertex = (np.abs(array.astype(float)) < 1e38).all(axis=1).argmin()
        raise InvalidValueError(f"vertices must be finite and within ±1e38, but vertex {vertex} is {array[vertex]}")
    return array


def _corners(faces: Any, vertices: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """All faces' vertices in one row, and how many each has."""
    if is_ragged(faces):
        sides = np.array([len(face) for face in faces], np.uint32)
        corners = indices("faces", [corner for face in faces for corner in face], vertices)
        if corners.ndim != 1:
            raise InvalidValueError("faces must be lists of vertex numbers")
    else:
        corners = indices("faces", faces, vertices)
        if corners.ndim != 2:
            raise wrong_shape("faces", "F×3, or F×N for polygons, lines and points", corners)
        sides = np.full(len(corners), corners.shape[1], np.uint32)
    return flat(corners, np.uint32), sides


def _shaped(array: Array | None, *shape: int) -> Array | None:
    return None if array is None else read_only(array.reshape(-1, *shape))
