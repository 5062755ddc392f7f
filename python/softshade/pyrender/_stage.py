"""softshade's objects and lights, which follow a pyrender scene from frame to frame and redo only what changed."""

import enum
from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

import softshade as ss

from . import _lamps, _shading, _uniforms
from ._attributes import Array
from ._geometry import SMOOTH, Geometry
from ._shading import Lighting
from ._view import View
from .constants import RenderFlags
from .node import Node
from .primitive import Primitive
from .scene import Scene, world_poses
from .shader_program import ShaderProgram
from .texture import Texture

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


class Mode(enum.Enum):
    LIT = enum.auto()
    FLAT = enum.auto()
    # With labels or for depth alone, pyrender reads no material: all faces are filled, and all backs culled.
    BARE = enum.auto()
    # In place of colours, `_shading.Alphas`.
    ALPHAS = enum.auto()


class Request(NamedTuple):
    scene: Scene
    size: tuple[int, int]
    mode: Mode
    flags: int
    # Only these nodes are drawn, each in its one colour.
    labels: Mapping[Node, Any] | None
    point_size: float
    # A user's own, with `get_program`.
    programs: Any


class Look(NamedTuple):
    """How a primitive is drawn in this frame, wherever it stands."""

    geometry: Geometry
    material: ss.Material
    has_alpha: bool
    blends: bool
    is_srgb: bool
    is_wireframe: bool
    follows_eye: bool
    # Its normals must make up for the view's warp.
    is_bent: bool
    culls: bool
    # Lamps light a face's back by the normal of its front, so the backs are a mesh of their own.
    has_lit_backs: bool
    point_size: float
    program: ShaderProgram | None


class Part(NamedTuple):
    object: ss.Object
    look: Look
    lights: tuple[ss.Light, ...]


class _Placed(NamedTuple):
    """A primitive at a node: objects for each of its poses."""

    look: Look
    label: ss.Material | None
    # The bytes of all matrices that it depends on.
    place: bytes
    # For each pose, whether it is mirrored.
    mirrors: list[bool]
    objects: list[ss.Object]


class Stage:
    view: View
    size: tuple[int, int]
    samples: int
    parts: list[Part]
    is_lit: bool
    # Whether flat colours are to be read from the linear output.
    is_linear: bool
    casts_shadows: bool

    def __init__(self) -> None:
        self.holdouts, self._alpha_materials = _Recent(_shading.holdout), _Recent(_shading.alpha_material)
        self._materials, self._labels = _Recent(_shading.material), _Recent(_shading.label)
        self._lights, self._ambient_lights = _Recent(_lamps.light), _Recent(_lamps.ambient_light)
        self._views = _Recent(_view)
        self._placed: dict[tuple[Node, Primitive], _Placed] = {}
        self._by_outline: dict[tuple[int, ...], Geometry] = {}
        self._in_context: set[Primitive | Texture] = set()

    def follow(self, request: Request, camera_node: Node) -> "Stage":
        for recent in vars(self).values():
            if isinstance(recent, _Recent):
                recent.next_frame()
        source, self.size, mode, _, labels, *_ = request
        self.samples, self.is_lit = 4 if labels is None else 1, mode is Mode.LIT
        assert camera_node.camera is not None
        projection = np.asarray(camera_node.camera.get_projection_matrix(*self.size), float)
        pose = world_poses(source, [camera_node])[camera_node]
        self.view = view = self._views((projection.tobytes(), projection.shape, pose.tobytes(), self.size))

        poses = world_poses(source, () if view.is_blind else source.mesh_nodes)
        drawn = {
            node: node.mesh.primitives
            for node in poses
            if node.mesh is not None and node.mesh.is_visible and (labels is None or node in labels)
        }
        primitives = dict.fromkeys(primitive for own in drawn.values() for primitive in own)
        self._follow_arrays(primitives)
        lighting, lights = self._follow_lights(request, [poses[node] for node in drawn], primitives)
        self.is_linear = lighting.is_flat and not lighting.is_srgb
        looks = {one: self._look(one, request, lighting) for one in primitives if len(one._prepared().faces)}

        placed, self.parts = {}, []
        offered = _uniforms.of_scene(source, pose, view.to_eye) if request.programs else {}
        for (node, own), shining in zip(drawn.items(), lights, strict=True):
            label = None if labels is None else self._labels(_label_color(labels[node]))
            pose = poses[node] if view.warp is None else view.warp @ poses[node]
            for primitive in own:
                if (look := looks.get(primitive)) is not None:
                    before = self._placed.get((node, primitive))
                    now = placed[node, primitive] = self._place(before, look, label, pose, primitive.poses)
                    self.parts += [Part(each, look, shining) for each in now.objects]
                    if look.program is not None:
                        color = {} if labels is None else {"color": np.divide(_label_color(labels[node]), 255)}
                        self._run(look.program, now.objects, primitive, offered | color)
        self._placed, self._by_outline = placed, {look.geometry.outline: look.geometry for look in looks.values()}
        return self

    def _run(self, program: ShaderProgram, objects: list[ss.Object], own: Primitive, offered: dict[str, Any]) -> None:
        offered |= _uniforms.of_material(own)
        for each in objects:
            pose = each.transform if self.view.warp is None else np.linalg.inv(self.view.warp) @ each.transform
            each.material = program._material(offered | {"M": pose}, own.material.alphaMode == "BLEND")

    def _follow_arrays(self, primitives: Collection[Primitive]) -> None:
        """pyrender reads an array when its owner enters the picture."""
        in_context: set[Primitive | Texture]
        in_context = {*primitives, *(texture for one in primitives for texture in one.material.textures)}
        for entering in in_context - self._in_context:
            entering._add_to_context()
        self._in_context = in_context

    def _follow_lights(
        self, request: Request, lit: list[Array], primitives: Collection[Primitive]
    ) -> tuple[Lighting, list[tuple[ss.Light, ...]]]:
        """Also gives the lights for each of the poses in `lit`."""
        source, flags = request.scene, request.flags
        poses = world_poses(source, source.light_nodes if self.is_lit else ())
        placed = [(node.light, pose) for node, pose in poses.items() if node.light]
        placed = [one for one in placed if _lamps.can_shine(*one)]
        lamps = [_lamps.lamp_of(*one, self.view, flags) for one in placed]
        self.casts_shadows = any(lamp.shadows for lamp in lamps)
        bakes = all(_shading.can_bake_ambient(one.material, one.color_0 is not None, bool(lamps)) for one in primitives)
        ambient = tuple(source.ambient_light.tolist())
        around = () if bakes and lamps else (self._ambient_lights(ambient),)
        nearest = _lamps.nearest_lights(lit, placed, flags)
        lights = {chosen: (*(self._lights(lamps[nth]) for nth in chosen), *around) for chosen in set(nearest)}

        is_flat = request.mode is Mode.FLAT
        is_srgb = is_flat and (
            request.programs is not None
            or not any(one._prepared().has_wide_gradients or _blends(one) for one in primitives)
            or any(one.material.baseColorTexture for one in primitives)
        )
        return Lighting(is_flat, is_srgb, bool(lamps), ambient if bakes else None), [lights[own] for own in nearest]

    def _look(self, primitive: Primitive, request: Request, lighting: Lighting) -> Look:
        geometry, source, flags = primitive._prepared(), primitive.material, request.flags
        is_bare = request.mode is Mode.BARE
        program = _program(request, primitive)
        has_alpha = not is_bare and program is None and _has_alpha(primitive)
        blends = has_alpha and _blends(primitive)
        is_wireframe = geometry.has_triangles and not is_bare and _is_wireframe(source.wireframe, flags)
        culls = geometry.has_triangles and (is_bare or not (source.doubleSided or flags & RenderFlags.SKIP_CULL_FACES))
        if is_bare:
            material = self._labels((0, 0, 0))
        elif request.mode is Mode.ALPHAS:
            geometry = geometry.alpha_as_green
            material = self._alpha_materials(_shading.alphas_of(source, blends, geometry.has_alpha))
        else:
            material = self._materials(_shading.surface_of(source, geometry.colors is not None, lighting))
        follows_eye = is_wireframe or (lighting.has_lamps and not geometry.has_normals)
        return Look(
            geometry,
            material,
            has_alpha,
            blends,
            lighting.is_srgb,
            is_wireframe,
            follows_eye,
            lighting.has_lamps and self.view.bends_light and not follows_eye,
            culls,
            lighting.has_lamps and geometry.has_triangles and not (culls or is_wireframe),
            request.point_size,
            program,
        )

    def _place(
        self, before: _Placed | None, look: Look, label: ss.Material | None, pose: Array, copies: Array | None
    ) -> _Placed:
        follows_view = look.follows_eye or look.is_bent
        matrices = [pose, copies, *([self.view.eye, self.view.warp] if follows_view else [])]
        place = b"".join([matrix.tobytes() for matrix in matrices if matrix is not None])
        if before is not None and (before.look != look or before.label is not label):
            before = None
        if before is not None and before.place == place:
            return before
        with np.errstate(all="ignore"):
            transforms = pose[None] if copies is None else pose @ copies / copies[:, 3:, 3:]
        if not np.isfinite(transforms).all():
            # OpenGL draws nothing there, which is how a tracker's lost frames come out.
            transforms = transforms[np.isfinite(transforms).all(axis=(1, 2))]
        mirrors = (np.linalg.det(transforms) < 0).tolist() if look.culls else [False] * len(transforms)
        if before is not None and not follows_view and before.mirrors == mirrors:
            for nth, moved in enumerate(before.objects):
                moved.transform = transforms[nth // (1 + look.has_lit_backs)]
            return before._replace(place=place)

        objects = []
        for transform, is_mirrored in zip(transforms, mirrors, strict=True):
            # OpenGL culls by the winding on screen, and scripts with a mirror have wound their faces to suit.
            for is_back in (False, True) if look.has_lit_backs else (is_mirrored,):
                geometry = look.geometry.inside_out if is_back else look.geometry
                if (mesh := self._mesh(geometry, look, transform)) is not None:
                    fields = _object_fields(geometry, look)
                    objects.append(ss.Object(mesh, label or look.material, transform=transform, **fields))
        return _Placed(look, label, place, mirrors, objects)

    def _mesh(self, geometry: Geometry, look: Look, transform: Array) -> ss.Mesh | None:
        view = self.view
        if look.is_bent and view.warp is not None:
            # A normal goes by its transform's inverse transpose, which is to lose all of the warp but its mirror.
            rigid = view.mirror @ np.linalg.inv(view.warp) @ transform
            return geometry.with_bent_normals(np.linalg.pinv(rigid[:3, :3]) @ transform[:3, :3])
        if look.follows_eye:
            eye = np.linalg.pinv(transform) @ view.eye
            return geometry.wireframe(look.is_srgb, eye, look.culls) if look.is_wireframe else geometry.facing(eye)
        earlier = self._by_outline.get(geometry.outline)
        if earlier is not None and geometry is not look.geometry:
            earlier = vars(earlier).get("inside_out")
        return geometry.mesh(look.is_srgb, earlier)


def _program(request: Request, primitive: Primitive) -> ShaderProgram | None:
    if request.programs is None:
        return None
    stems = {RenderFlags.DEPTH_ONLY: "mesh_depth", RenderFlags.SEG: "segmentation", RenderFlags.FLAT: "flat"}
    stem = next((stem for flag, stem in stems.items() if request.flags & flag), "mesh")
    files = {"vertex_shader": f"{stem}.vert", "fragment_shader": f"{stem}.frag", "geometry_shader": None}
    program: ShaderProgram | None = request.programs.get_program(**files, defines=_uniforms.defines(primitive))
    return program


def _has_alpha(primitive: Primitive) -> bool:
    source, texture = primitive.material, primitive.material.baseColorTexture
    return bool(
        source.baseColorFactor[3] < 1 or primitive._prepared().has_alpha or (texture and texture.is_transparent())
    )


def _blends(primitive: Primitive) -> bool:
    return primitive.material.alphaMode == "BLEND" and _has_alpha(primitive)


def _object_fields(geometry: Geometry, look: Look) -> dict[str, Any]:
    if look.is_wireframe or not geometry.has_triangles:
        return {"point_size": look.point_size, "line_width": 1.0}
    cull = "back" if look.culls or look.has_lit_backs else "none"
    return {"cull": cull, **(SMOOTH if geometry.generates_normals and not look.is_bent else {})}


def _view(key: tuple[bytes, tuple[int, ...], bytes, tuple[int, int]]) -> View:
    projection, shape, pose, size = key
    return View(np.frombuffer(projection).reshape(shape), np.frombuffer(pose).reshape(4, 4), size)


def _is_wireframe(by_material: bool, flags: int) -> bool:
    return bool(flags & RenderFlags.ALL_WIREFRAME) or by_material != bool(flags & RenderFlags.FLIP_WIREFRAME)


def _label_color(given: Any) -> tuple[float, ...]:
    parts = given.tolist() if isinstance(given, np.ndarray) else given
    return tuple(parts) if isinstance(parts, (list, tuple)) else (parts,) * 3
