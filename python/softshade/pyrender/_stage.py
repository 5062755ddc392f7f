"""A softshade scene that follows a pyrender scene from frame to frame, and redoes only what changed."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

import softshade as ss

from . import _shading
from ._attributes import Array
from ._geometry import SMOOTH, Geometry
from ._shading import Lighting
from ._view import View
from .camera import Camera
from .constants import RenderFlags
from .node import Node
from .primitive import Primitive
from .scene import Scene

Key = TypeVar("Key")
Made = TypeVar("Made")


class _Recent(Generic[Key, Made]):
    """Remembers what this frame and the last one made."""

    def __init__(self, make: Callable[[Key], Made]) -> None:
        self._make = make
        self._now: dict[Key, Made] = {}
        self._before: dict[Key, Made] = {}

    def __call__(self, key: Key) -> Made:
        made = self._now.get(key)
        if made is None:
            made = self._now[key] = self._before[key] if key in self._before else self._make(key)
        return made

    def next_frame(self) -> None:
        self._now, self._before = {}, self._now


class _Look(NamedTuple):
    """How a primitive is drawn in this frame, wherever it stands."""

    geometry: Geometry
    material: ss.Material
    is_srgb: bool
    is_wireframe: bool
    follows_eye: bool
    culls: bool
    # Lamps light a face's back by the normal of its front, so the backs are a mesh of their own.
    has_lit_backs: bool
    point_size: float


class _Placed(NamedTuple):
    """A primitive at a node: objects for each of its poses."""

    look: _Look
    label: ss.Material | None
    # The bytes of all matrices that it depends on.
    place: bytes
    # For each pose, whether it is mirrored.
    mirrors: list[bool]
    objects: list[ss.Object]


class Stage:
    def __init__(self) -> None:
        self.scene = ss.Scene()
        self.blends = False
        # Whether the colours are to be read from the linear output.
        self.is_linear = False
        self._materials, self._labels = _Recent(_shading.material), _Recent(_shading.label)
        self._lights, self._ambient_lights = _Recent(_shading.light), _Recent(_shading.ambient_light)
        self._views = _Recent(_view)
        self._placed: dict[tuple[Node, Primitive], _Placed] = {}
        self._by_outline: dict[tuple[int, ...], Geometry] = {}

    def follow(
        self,
        source: Scene,
        camera_node: Node,
        camera: Camera,
        size: tuple[int, int],
        flags: int,
        labels: Mapping[Node, Any] | None,
        point_size: float,
    ) -> View:
        """With `labels`, only their nodes are drawn, each in its one colour."""
        for recent in (self._materials, self._labels, self._lights, self._ambient_lights, self._views):
            recent.next_frame()
        poses = source._poses()
        projection = np.asarray(camera.get_projection_matrix(*size), float)
        view = self._views((projection.tobytes(), projection.shape, poses[camera_node].tobytes(), size))
        if view.scene_warp is not None:
            poses = {node: np.dot(view.scene_warp, pose) for node, pose in poses.items()}
        drawn = {
            node: node.mesh.primitives
            for node in poses
            if node.mesh is not None and node.mesh.is_visible and (labels is None or node in labels)
        }
        primitives = dict.fromkeys(primitive for own in drawn.values() for primitive in own)
        lighting = self._follow_lights(source, poses, drawn, primitives, flags)
        self.is_linear = lighting.is_flat and not lighting.is_srgb
        looks = {one: self._look(one, flags, lighting, point_size) for one in primitives if len(one._prepared().faces)}

        placed = {}
        for node, own in drawn.items():
            label = None if labels is None else self._labels(_label_color(labels[node]))
            for primitive in own:
                if (look := looks.get(primitive)) is not None:
                    before = self._placed.get((node, primitive))
                    placed[node, primitive] = self._place(before, look, label, poses[node], primitive.poses, view.eye)
        self._placed, self.scene.objects[:] = placed, [each for one in placed.values() for each in one.objects]
        self._by_outline = {look.geometry.outline: look.geometry for look in looks.values()}
        self.blends = any(one.material.alphaMode == "BLEND" and one.is_transparent for one in looks)
        return view

    def _follow_lights(
        self,
        source: Scene,
        poses: dict[Node, Array],
        drawn: Collection[Node],
        primitives: Collection[Primitive],
        flags: int,
    ) -> Lighting:
        ambient = tuple(source.ambient_light.tolist())
        is_lit = not flags & (RenderFlags.FLAT | RenderFlags.SEG | RenderFlags.DEPTH_ONLY)
        lights = [(node.light, pose) for node, pose in poses.items() if node.light] if is_lit else []
        lamps = [_shading.lamp_of(*one, flags) for one in _shading.nearest_lights([poses[n] for n in drawn], lights)]
        bakes = all(_shading.can_bake_ambient(one.material, one.color_0 is not None, bool(lamps)) for one in primitives)
        self.scene.lights[:] = map(self._lights, lamps)
        if not (bakes and lamps):
            self.scene.lights.append(self._ambient_lights(ambient))
        is_flat = bool(flags & RenderFlags.FLAT) and not flags & RenderFlags.SEG
        is_srgb = is_flat and (
            not any(one._prepared().has_wide_gradients for one in primitives)
            or any(one.material.baseColorTexture for one in primitives)
        )
        return Lighting(is_flat, is_srgb, bool(lamps), ambient if bakes else None)

    def _look(self, primitive: Primitive, flags: int, lighting: Lighting, point_size: float) -> _Look:
        geometry, source = primitive._prepared(), primitive.material
        is_wireframe = geometry.has_triangles and _is_wireframe(source.wireframe, flags)
        culls = geometry.has_triangles and not (source.doubleSided or flags & RenderFlags.SKIP_CULL_FACES)
        return _Look(
            geometry,
            self._materials(_shading.surface_of(source, geometry.colors is not None, lighting)),
            lighting.is_srgb,
            is_wireframe,
            is_wireframe or (lighting.has_lamps and not geometry.has_normals),
            culls,
            lighting.has_lamps and geometry.has_triangles and not (culls or is_wireframe),
            point_size,
        )

    def _place(
        self,
        before: _Placed | None,
        look: _Look,
        label: ss.Material | None,
        pose: Array,
        copies: Array | None,
        eye: Array,
    ) -> _Placed:
        place = pose.tobytes() + (b"" if copies is None else copies.tobytes()) + eye.tobytes() * look.follows_eye
        if before is not None and (before.look != look or before.label is not label):
            before = None
        if before is not None and before.place == place:
            return before
        transforms = pose[None] if copies is None else pose @ copies
        mirrors = (np.linalg.det(transforms) < 0).tolist() if look.culls else [False] * len(transforms)
        if before is not None and not look.follows_eye and before.mirrors == mirrors:
            for nth, moved in enumerate(before.objects):
                moved.transform = transforms[nth // (1 + look.has_lit_backs)]
            return before._replace(place=place)

        objects = []
        for transform, is_mirrored in zip(transforms, mirrors, strict=True):
            # OpenGL culls by the winding on screen, and scripts with a mirror have wound their faces to suit.
            for is_back in (False, True) if look.has_lit_backs else (is_mirrored,):
                geometry = look.geometry.inside_out if is_back else look.geometry
                if (mesh := self._mesh(geometry, look, transform, eye)) is not None:
                    fields = _object_fields(geometry, look)
                    objects.append(ss.Object(mesh, label or look.material, transform=transform, **fields))
        return _Placed(look, label, place, mirrors, objects)

    def _mesh(self, geometry: Geometry, look: _Look, transform: Array, eye: Array) -> ss.Mesh | None:
        if not look.follows_eye:
            earlier = self._by_outline.get(geometry.outline)
            if earlier is not None and geometry is not look.geometry:
                earlier = vars(earlier).get("inside_out")
            return geometry.mesh(look.is_srgb, earlier)
        eye = np.linalg.pinv(transform) @ eye
        return geometry.wireframe(look.is_srgb, eye, look.culls) if look.is_wireframe else geometry.facing(eye)


def _object_fields(geometry: Geometry, look: _Look) -> dict[str, Any]:
    if look.is_wireframe or not geometry.has_triangles:
        return {"point_size": look.point_size, "line_width": 1.0}
    cull = "back" if look.culls or look.has_lit_backs else "none"
    return {"cull": cull, **(SMOOTH if geometry.generates_normals else {})}


def _view(key: tuple[bytes, tuple[int, ...], bytes, tuple[int, int]]) -> View:
    projection, shape, pose, size = key
    return View(np.frombuffer(projection).reshape(shape), np.frombuffer(pose).reshape(4, 4), size)


def _is_wireframe(by_material: bool, flags: int) -> bool:
    if flags & RenderFlags.ALL_SOLID:
        return False
    return bool(flags & RenderFlags.ALL_WIREFRAME) or by_material != bool(flags & RenderFlags.FLIP_WIREFRAME)


def _label_color(given: Any) -> tuple[float, ...]:
    parts = given.tolist() if isinstance(given, np.ndarray) else given
    return tuple(parts) if isinstance(parts, (list, tuple)) else (parts,) * 3
