"""A tree of nodes."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

import numpy as np

from ._attributes import Array, Checked, color, default, instance, matrix
from ._bounds import Bounded, box_around, placed_corners
from .camera import Camera
from .light import DirectionalLight, Light, PointLight, SpotLight
from .mesh import Mesh
from .node import Node

# Each of a scene's sets, and what the nodes in it have.
_SETS: dict[str, tuple[str, type]] = {
    "mesh_nodes": ("mesh", Mesh),
    "camera_nodes": ("camera", Camera),
    "point_light_nodes": ("light", PointLight),
    "spot_light_nodes": ("light", SpotLight),
    "directional_light_nodes": ("light", DirectionalLight),
}


class _Nodes(set[Node]):
    """It is gone through in the order of adding, so that no picture depends on addresses; and may change meanwhile."""

    def __iter__(self) -> Iterator[Node]:
        return iter(sorted(super().__iter__(), key=attrgetter("_serial")))


def _own_set() -> Checked[set[Node]]:
    return Checked(lambda _, nodes: _Nodes(nodes))


def _all_of(part: str, nodes: str) -> Any:
    return property(
        lambda scene: {getattr(node, part) for node in getattr(scene, nodes)}, doc=f"The {part} of each of `{nodes}`."
    )


class Scene(Bounded):
    """Nodes, a background and an ambient light. Colours are floats up to 1, or integers up to 255.

    What is drawn is what `mesh_nodes` and the three sets of light nodes hold, and a script may change those itself.
    """

    bg_color = Checked(default(1.0, color(4)))
    ambient_light = Checked(default(0.0, color(3)))

    nodes, mesh_nodes, camera_nodes = _own_set(), _own_set(), _own_set()
    point_light_nodes, spot_light_nodes, directional_light_nodes = _own_set(), _own_set(), _own_set()
    meshes: set[Mesh] = _all_of("mesh", "mesh_nodes")
    cameras: set[Camera] = _all_of("camera", "camera_nodes")
    lights: set[Light] = _all_of("light", "light_nodes")
    point_lights: set[PointLight] = _all_of("light", "point_light_nodes")
    spot_lights: set[SpotLight] = _all_of("light", "spot_light_nodes")
    directional_lights: set[DirectionalLight] = _all_of("light", "directional_light_nodes")

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: Any = None,
        ambient_light: Any = None,
        name: str | None = None,
    ) -> None:
        self.name, self.bg_color, self.ambient_light = name, bg_color, ambient_light
        self._added = 0
        # Not a subclass's own, which may need more than is there yet.
        Scene.clear(self)
        listed = list(nodes or ())
        children = {child for node in listed for child in node.children}
        for node in listed:
            if node not in children:
                self.add_node(node)

    @staticmethod
    def from_trimesh_scene(trimesh_scene: Any, bg_color: Any = None, ambient_light: Any = None) -> "Scene":
        """The meshes of a `trimesh.Scene`, where it has them."""
        scene = Scene(bg_color=bg_color, ambient_light=ambient_light)
        meshes = {name: Mesh.from_trimesh(geometry) for name, geometry in trimesh_scene.geometry.items()}
        for node in trimesh_scene.graph.nodes_geometry:
            pose, name = trimesh_scene.graph[node]
            scene.add(meshes[name], pose=pose)
        return scene

    @property
    def light_nodes(self) -> set[Node]:
        return _Nodes(self.point_light_nodes | self.spot_light_nodes | self.directional_light_nodes)

    @property
    def main_camera_node(self) -> Node | None:
        """The one that is rendered from. By default it is the first that has a camera."""
        return self._main_camera_node

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._main_camera_node: Node | None = self._own("main_camera_node", node)

    @property
    def bounds(self) -> Array:
        placed = world_poses(self, self.mesh_nodes).items()
        return box_around(placed_corners(node.mesh.bounds, pose) for node, pose in placed if node.mesh is not None)

    def add(
        self,
        obj: Mesh | Light | Camera,
        name: str | None = None,
        pose: Any = None,
        parent_node: Node | None = None,
        parent_name: str | None = None,
    ) -> Node:
        """Puts a mesh, a light or a camera in a new node, and returns that. `pose` is relative to the parent."""
        if isinstance(obj, Mesh):
            node = Node(name, matrix=pose, mesh=obj)
        elif isinstance(obj, Light):
            node = Node(name, matrix=pose, light=obj)
        elif isinstance(obj, Camera):
            node = Node(name, matrix=pose, camera=obj)
        else:
            raise TypeError(f"obj must be a Mesh, a Light or a Camera, not {type(obj).__name__}")
        if parent_node is None and parent_name is not None:
            named = self.get_nodes(name=parent_name)
            if len(named) != 1:
                raise ValueError(f"parent_name must name one node, but {len(named)} are called {parent_name!r}")
            parent_node = named.pop()
        self.add_node(node, parent_node)
        return node

    def add_node(self, node: Node, parent_node: Node | None = None) -> None:
        """Adds a node, with all of its descendants."""
        added = {}
        waiting = [(node, None if parent_node is None else self._own("parent_node", parent_node))]
        for child, parent in waiting:
            if instance(Node)("node", child) in self.nodes or child in added:
                raise ValueError("node is in the scene already")
            added[child] = parent
            waiting += [(grandchild, child) for grandchild in child.children]
        for child, parent in added.items():
            # It goes last, after its parent, even if a script has taken it out of `nodes` itself.
            self._parents.pop(child, None)
            self._parents[child], child._serial = parent, self._added
            self._added += 1
            self.nodes.add(child)
            for name, (part, kind) in _SETS.items():
                if isinstance(getattr(child, part), kind):
                    getattr(self, name).add(child)
            if self._main_camera_node is None and child.camera is not None:
                self._main_camera_node = child
        if parent_node is not None and node not in parent_node.children:
            parent_node.children.append(node)

    def remove_node(self, node: Node) -> None:
        """Removes a node, with all of its descendants."""
        parent, removed = self._parents[self._own("node", node)], {node}
        if parent is not None and node in parent.children:
            parent.children.remove(node)
        removed.update(child for child, above in self._parents.items() if above in removed)
        for gone in removed:
            del self._parents[gone]
        for name in ("nodes", *_SETS):
            getattr(self, name).difference_update(removed)
        if self._main_camera_node in removed:
            self._main_camera_node = next(iter(self.camera_nodes), None)

    def clear(self) -> None:
        """Removes all nodes."""
        # A parent comes before its children.
        self._parents: dict[Node, Node | None] = {}
        self._main_camera_node = None
        for name in ("nodes", *_SETS):
            setattr(self, name, ())

    def has_node(self, node: Node) -> bool:
        return node in self.nodes

    def get_nodes(
        self, node: Node | None = None, name: str | None = None, obj: Any = None, obj_name: str | None = None
    ) -> set[Node]:
        """Those that match all that is given. `obj` is a mesh, a light or a camera, and `obj_name` the name of one."""

        def matches(candidate: Node) -> bool:
            held = [part for part in (candidate.mesh, candidate.light, candidate.camera) if part is not None]
            return (
                node in (None, candidate)
                and name in (None, candidate.name)
                and obj in (None, *held)
                and obj_name in (None, *(part.name for part in held))
            )

        return _Nodes(filter(matches, self.nodes))

    def get_pose(self, node: Node) -> Array:
        """4×4, from the node's space to the world's."""
        pose, above = self._own("node", node).matrix, self._parents[node]
        while above is not None:
            pose, above = np.dot(above.matrix, pose), self._parents[above]
        return pose

    def set_pose(self, node: Node, pose: Any) -> None:
        """Sets the node's matrix, which is relative to its parent. As in pyrender, it holds this very array."""
        self._own("node", node)._matrix = matrix("pose", pose, is_homogeneous=True)

    def _own(self, name: str, node: Node) -> Node:
        if node not in self.nodes:
            raise ValueError(f"{name} is not in the scene")
        return node


def world_poses(scene: Scene, nodes: Iterable[Node]) -> dict[Node, Array]:
    """Each has 1 as its last corner, or else is not finite."""
    poses = {node: scene.get_pose(node) for node in nodes}
    return {node: pose if pose[3, 3] == 1 else pose / (pose[3, 3] or np.nan) for node, pose in poses.items()}
