"""A primitive's arrays as softshade's meshes."""

import copy
from functools import cached_property
from typing import Any

import numpy as np

import softshade as ss

from ._attributes import Array
from .constants import GLTF

# What makes softshade's generated normals those of `vertex_normals`.
SMOOTH = {"crease_angle": 180, "weighting": "angle"}


class Geometry:
    """One state of a primitive's arrays, with the meshes that were made of it.

    Args:
        per_vertex: Arguments for `softshade.Mesh`, or None for those that it lacks.
        is_smooth: Whether missing normals are the averages of the faces'.
    """

    def __init__(
        self,
        positions: Array,
        indices: Array | None,
        mode: int,
        per_vertex: dict[str, Array | None],
        colors: Array | None,
        is_smooth: bool,
    ) -> None:
        self.positions, self.faces = _finite(positions, _faces(indices, mode, len(positions)))
        self.per_vertex: dict[str, Any] = {name: rows for name, rows in per_vertex.items() if rows is not None}
        if colors is not None and colors.shape not in ((4,), (1, 4), (len(positions), 4)):
            raise ValueError(f"color_0 must be one colour, or one for each of {len(positions)} vertices")
        self.colors = None if colors is None else np.broadcast_to(colors.clip(0, 1), (len(positions), 4))
        self.has_alpha = colors is not None and bool(colors[..., 3].min(initial=1) < 1)
        self.has_normals = is_smooth or "normals" in self.per_vertex
        self.has_triangles = self.faces.shape[1] == 3
        self.generates_normals = is_smooth and "normals" not in self.per_vertex
        self._meshes: dict[bool, ss.Mesh] = {}

    @property
    def outline(self) -> tuple[int, ...]:
        """The same for those that may be one shape in two poses."""
        return len(self.positions), *self.faces.shape

    @cached_property
    def inside_out(self) -> "Geometry":
        """With its triangles wound the other way and the same normals, as OpenGL lights their backs."""
        per_vertex = self.per_vertex | ({"normals": self._smooth_normals} if self.generates_normals else {})
        return Geometry(self.positions, self.faces[:, ::-1], GLTF.TRIANGLES, per_vertex, self.colors, False)

    @cached_property
    def alpha_as_green(self) -> "Geometry":
        """For `Alphas`. It is itself if all of its colours are opaque."""
        if self.colors is None or not self.has_alpha:
            return self
        colors = self.colors[:, [3, 3, 3, 3]]
        colors[:, 0] = 1
        mode = {1: GLTF.POINTS, 2: GLTF.LINES, 3: GLTF.TRIANGLES}[self.faces.shape[1]]
        return Geometry(self.positions, self.faces, mode, self.per_vertex, colors, self.generates_normals)

    @cached_property
    def has_wide_gradients(self) -> bool:
        """Whether its colours would be off by over two levels, on average, if they were mixed in linear light."""
        if self.colors is None or not self.has_triangles:
            return False
        # A sample will do.
        faces = self.faces[:: len(self.faces) // 256 + 1].T
        corners, (a, b, c) = self.colors[faces, :3], self.positions[faces].astype(float)
        errors = ((corners**2.2).mean(axis=0) ** (1 / 2.2) - corners.mean(axis=0)).max(axis=1)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
        return bool((errors * areas).sum() > 2 / 255 * areas.sum())

    def mesh(self, is_srgb: bool, earlier: "Geometry | None") -> ss.Mesh:
        """`earlier` lends its mesh if only positions and normals differ, as between the frames of a moving body."""
        is_srgb &= self.colors is not None
        if is_srgb not in self._meshes:
            if earlier is not None and is_srgb in earlier._meshes and self._has_topology_of(earlier):
                mesh = copy.copy(earlier._meshes[is_srgb])
                mesh.deform(self.positions, self.per_vertex.get("normals"))
            else:
                # softshade joins faces by where their vertices are, and pyrender by their numbers.
                if self.generates_normals and _has_twins(self.positions):
                    self._settle_normals()
                colors = self._colors(is_srgb)
                mesh = ss.Mesh(self.positions, self.faces, colors=colors, trust_normals=True, **self.per_vertex)
            self._meshes[is_srgb] = mesh
        return self._meshes[is_srgb]

    def facing(self, eye: Array) -> ss.Mesh:
        """With normals that point at the eye, which is in homogeneous coordinates."""
        return self._with_normals(self._toward(eye, self.positions))

    def with_bent_normals(self, matrix: Array) -> ss.Mesh:
        """With its normals, as rows, times a 3×3 matrix."""
        return self._with_normals(
            (self._smooth_normals if self.generates_normals else self.per_vertex["normals"]) @ matrix
        )

    def wireframe(self, is_srgb: bool, eye: Array, culls: bool) -> ss.Mesh | None:
        """The edges of all triangles or, if it culls, of those that face the eye. None if there are none."""
        edges, edge_of_side = self._edges
        if culls:
            a, b, c = self.positions[self.faces.T]
            is_drawn = np.zeros(len(edges), bool)
            is_drawn[edge_of_side[(np.cross(b - a, c - a) * self._toward(eye, a)).sum(axis=1) > 0]] = True
            edges = edges[is_drawn]
        normals = self._smooth_normals if self.generates_normals else self._toward(eye, self.positions)
        per_vertex: dict[str, Any] = {"normals": normals} | self.per_vertex
        return ss.Mesh(self.positions, edges, colors=self._colors(is_srgb), **per_vertex) if len(edges) else None

    def _with_normals(self, normals: Array) -> ss.Mesh:
        mesh = copy.copy(self._with_any_normals)
        mesh.deform(self.positions, normals)
        return mesh

    @cached_property
    def _with_any_normals(self) -> ss.Mesh:
        per_vertex = self.per_vertex | {"normals": np.ones_like(self.positions)}
        return ss.Mesh(self.positions, self.faces, colors=self.colors, trust_normals=True, **per_vertex)

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """E×2 vertices, and F×3 places among those."""
        count, following = len(self.positions), np.roll(self.faces, -1, axis=1)
        keys = np.minimum(self.faces, following) * count + np.maximum(self.faces, following)
        distinct, places = np.unique(keys, return_inverse=True)
        return np.stack(np.divmod(distinct, count), axis=1), places.reshape(-1, 3)

    @cached_property
    def _smooth_normals(self) -> Array:
        return vertex_normals(self.positions, self.faces)

    def _settle_normals(self) -> None:
        self.per_vertex["normals"], self.generates_normals = self._smooth_normals, False

    def _colors(self, is_srgb: bool) -> Array | None:
        """As bytes they are sRGB, and reach an unlit picture as they are."""
        return np.rint(self.colors * 255).astype(np.uint8) if is_srgb and self.colors is not None else self.colors

    def _has_topology_of(self, other: "Geometry") -> bool:
        if self.generates_normals and "normals" in other.per_vertex:
            self._settle_normals()
        kept = [(self.per_vertex[name], other.per_vertex.get(name)) for name in self.per_vertex.keys() - {"normals"}]
        return (
            (self.generates_normals, self.per_vertex.keys()) == (other.generates_normals, other.per_vertex.keys())
            and all(np.array_equal(a, b) for a, b in [(self.faces, other.faces), (self.colors, other.colors), *kept])  # type: ignore[arg-type]
        )

    @staticmethod
    def _toward(eye: Array, points: Array) -> Array:
        return np.asarray(eye[:3] - eye[3] * points)


def vertex_normals(positions: Array, triangles: Array) -> Array:
    """The faces' unit normals, each weighted by its angle at the vertex."""
    corners = positions[triangles].astype(float)
    sides = np.roll(corners, -1, axis=1) - corners
    crossed = np.cross(sides[:, 0], sides[:, 1])
    area = np.linalg.norm(crossed, axis=1, keepdims=True)
    weights = np.arctan2(area, -(sides * np.roll(sides, 1, axis=1)).sum(axis=2)) / np.where(area > 0, area, np.inf)
    sums = [np.bincount(triangles.ravel(), (weights * part[:, None]).ravel(), len(positions)) for part in crossed.T]
    lengths = np.linalg.norm(sums, axis=0)
    return np.asarray((sums / np.where(lengths > 0, lengths, 1)).T, np.float32)


def _faces(indices: Array | None, mode: int, count: int) -> Array:
    """F×3, F×2 or F×1. Vertices that are left over are ignored."""
    order = np.arange(count) if indices is None else indices.ravel()
    if len(order) and not 0 <= order.min() <= order.max() < count:
        raise ValueError(f"indices must be from 0 to {count - 1}, but span {order.min()} to {order.max()}")
    match mode:
        case GLTF.LINE_STRIP:
            return np.stack([order[:-1], order[1:]], axis=1)
        case GLTF.LINE_LOOP:
            return np.stack([order, np.roll(order, -1)], axis=1)
        case GLTF.TRIANGLE_FAN:
            return np.stack([order[:1].repeat(len(order[2:])), order[1:-1], order[2:]], axis=1)
        case GLTF.TRIANGLE_STRIP:
            strip = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
            strip[1::2] = strip[1::2, [1, 0, 2]]
            return strip
    sides = {GLTF.POINTS: 1, GLTF.LINES: 2, GLTF.TRIANGLES: 3}[mode]
    return order[: len(order) // sides * sides].reshape(-1, sides)


def _finite(positions: Array, faces: Array) -> tuple[Array, Array]:
    """OpenGL draws nothing at NaN, which marks the holes in a depth map's point cloud."""
    if np.isfinite(positions).all():
        return positions, faces
    is_finite = np.asarray(np.isfinite(positions).all(axis=1))
    return np.where(is_finite[:, None], positions, positions[is_finite.argmax()]), faces[is_finite[faces].all(axis=1)]


def _has_twins(positions: Array) -> bool:
    """Whether two vertices are in one place. A rare false alarm only costs time."""
    x, y, z = (positions + np.float32(0)).view(np.uint32).astype(np.uint64).T
    keys = np.sort((x << np.uint64(32) | y) ^ z * np.uint64(0x9E3779B97F4A7C15))
    return bool((keys[1:] == keys[:-1]).any())
