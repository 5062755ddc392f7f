"""Meshes: lists of primitives."""

from collections.abc import Iterable
from typing import Any

from ._attributes import Array, Checked, instance, switch
from ._bounds import Bounded, box_around
from ._trimesh import primitive_of
from .constants import GLTF
from .material import MetallicRoughnessMaterial
from .primitive import Primitive


def _primitives(name: str, value: Iterable[Primitive]) -> list[Primitive]:
    """The caller's own list, if it is one."""
    checked = [instance(Primitive)(f"each of {name}", primitive) for primitive in value]
    return value if isinstance(value, list) else checked


class Mesh(Bounded):
    """Primitives that move together. Any number of nodes can share one."""

    primitives = Checked(_primitives)
    is_visible = Checked(switch)

    def __init__(
        self, primitives: Iterable[Primitive], name: str | None = None, weights: Any = None, is_visible: bool = True
    ) -> None:
        self.primitives, self.name, self.weights, self.is_visible = primitives, name, weights, is_visible

    @property
    def bounds(self) -> Array:
        return box_around(primitive.bounds for primitive in self.primitives)

    @property
    def is_transparent(self) -> bool:
        """Whether any primitive lets something show through."""
        return any(primitive.is_transparent for primitive in self.primitives)

    @staticmethod
    def from_points(
        points: Any, colors: Any = None, normals: Any = None, is_visible: bool = True, poses: Any = None
    ) -> "Mesh":
        """A point cloud. The renderer has the `point_size`."""
        return Mesh([Primitive(points, normals, color_0=colors, mode=GLTF.POINTS, poses=poses)], is_visible=is_visible)

    @staticmethod
    def from_trimesh(
        mesh: Any,
        material: MetallicRoughnessMaterial | None = None,
        is_visible: bool = True,
        poses: Any = None,
        wireframe: bool = False,
        smooth: bool = True,
    ) -> "Mesh":
        """From a `trimesh.Trimesh` or a list of them.

        Args:
            material: A copy of it takes the place of the mesh's own colours and material.
            poses: N×4×4, to draw so many copies.
            smooth: False gives each face its own normal, and is needed for face colours.
        """
        if material is not None:
            instance(MetallicRoughnessMaterial)("material", material)
        sources = [mesh] if hasattr(mesh, "vertices") or not hasattr(mesh, "__iter__") else mesh
        primitives = [primitive_of(source, material, smooth) for source in sources]
        for primitive in primitives:
            primitive.poses, primitive.material.wireframe = poses, wireframe
        return Mesh(primitives, is_visible=is_visible)
