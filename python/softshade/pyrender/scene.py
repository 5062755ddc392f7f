"""A tree of nodes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._attributes import Array, Checked, color, default, instance
from ._bounds import Bounded, box_around, placed_corners
from .camera import Camera
from .light import DirectionalLight, Light, PointLight, SpotLight
from .mesh import Mesh
from .node import Node


def _nodes_with(part: str, kind: type) -> Any:
    return property(
        lambda scene: {node for node in scene._parents if isinstance(getattr(node, part), kind)},
        doc=f"The nodes that have a {kind.__name__}.",
    )


def _all_of(part: str, kind: type) -> Any:
    return property(
        lambda scene: {held for node in scene._parents if isinstance(held := getattr(node, part), kind)},
        doc=f"Each {kind.__name__} that a node has.",
    )


class Scene(Bounded):
    """Nodes, a background and an ambient light. Colours are floats up to 1, or integers up to 255."""

    bg_color = Checked(default(1.0, color(4)))
    ambient_light = Checked(default(0.0, color(3)))

    meshes: set[Mesh] = _all_of("mesh", Mesh)
    cameras: set[Camera] = _all_of("camera", Camera)
    lights: set[Light] = _all_of("light", Light)
    point_lights: set[PointLight] = _all_of("light", PointLight)
    spot_lights: set[SpotLight] = _all_of("light", SpotLight)
    directional_lights: set[DirectionalLight] = _all_of("light", DirectionalLight)
    mesh_nodes: set[Node] = _nodes_with("mesh", Mesh)
    camera_nodes: set[Node] = _nodes_with("camera", Camera)
    light_nodes: set[Node] = _nodes_with("light", Light)
    point_light_nodes: set[Node] = _nodes_with("light", PointLight)
    spot_light_nodes: set[Node] = _nodes_with("light", SpotLight)
    directional_light_nodes: set[Node] = _nodes_with("light", DirectionalLight)

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: Any = None,
        ambient_light: Any = None,
        name: str | None = None,
    ) -> None:
        self.name, self.bg_color, self.ambient_light = name, bg_color, ambient_light
        # A parent comes before its children.
        self._parents: dict[Node, Node | None] = {}
        self._main_camera_node: Node | None = None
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
    def nodes(self) -> set[Node]:
        return set(self._parents)

    @property
    def main_camera_node(self) -> Node | None:
        """The one that is rendered from. By default it is the first that has a camera."""
        return self._main_camera_node or next((node for node in self._parents if node.camera is not None), None)

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._main_camera_node = self._own("main_camera_node", node)

    @property
    def bounds(self) -> Array:
        placed = self._poses().items()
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
            if instance(Node)("node", child) in self._parents or child in added:
                raise ValueError("node is in the scene already")
            added[child] = parent
            waiting += [(grandchild, child) for grandchild in child.children]
        self._parents |= added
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
        if self._main_camera_node in removed:
            self._main_camera_node = None

    def clear(self) -> None:
        """Removes all nodes."""
        self._parents, self._main_camera_node = {}, None

    def has_node(self, node: Node) -> bool:
        return node in self._parents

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

        return set(filter(matches, self._parents))

    def get_pose(self, node: Node) -> Array:
        """4×4, from the node's space to the world's."""
        pose, above = self._own("node", node).matrix, self._parents[node]
        while above is not None:
            pose, above = above._matrix @ pose, self._parents[above]
        return pose

    def set_pose(self, node: Node, pose: Any) -> None:
        """Sets the node's matrix, which is relative to its parent."""
        self._own("node", node).matrix = pose

    def _own(self, name: str, node: Node) -> Node:
        if node not in self._parents:
            raise ValueError(f"{name} is not in the scene")
        return node

    def _poses(self) -> dict[Node, Array]:
        """In the world."""
        poses: dict[Node, Array] = {}
        for node, parent in self._parents.items():
            poses[node] = node._matrix if parent is None else np.dot(poses[parent], node._matrix)
        return poses
