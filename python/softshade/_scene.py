"""Objects, lights and a camera that last from frame to frame."""

import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, overload

import numpy as np

from . import _native
from ._arguments import Array, Path, Vector, instance, number, optional, several, text, vector, whole, wrong_type
from ._arguments import path as as_path
from ._camera import Camera, Size, View, wrap_camera
from ._errors import InvalidValueError, ModelWarning
from ._frame import Frame, Frames, make_arrays
from ._light import Light, wrap_light
from ._mesh import wrap_mesh
from ._object import Object, objects_of
from ._options import VIEW_OPTIONS, Options, only_view, plain, settings
from ._scene_settings import SceneSettings

Outputs: TypeAlias = str | Iterable[str] | None
OneCamera: TypeAlias = Camera | str | int | None

# Python sees Ctrl-C only between calls, so a list of views is drawn in batches that take up to twice this long.
_BATCH_SECONDS = 0.1

_POSE_OPTIONS = {"animation", "time"}


@dataclass(frozen=True)
class Hit:
    """The surface at a pixel's centre, from `Scene.pick`. Unlike the outputs, it counts from 0."""

    object: Object
    index: int
    """The object's place in `Scene.objects`."""
    face: int
    triangle: int | None
    """A place in `Mesh.triangles`; None on a line or point."""
    barycentrics: Vector
    position: Vector
    normal: Vector
    """The one that shading uses, on the side that is seen, before any normal map."""
    back: bool
    """Whether the face is seen from behind."""
    cap: bool
    """Whether this is the cap of a section. `face` is then 0, and there is no `triangle`."""


class Scene(SceneSettings):
    """What to draw. Keep one, and change it between frames: only what depends on a change is redone.

    Args:
        objects: `Object`s, `Mesh`es, or trimesh's geometry or scenes; one or a list.
        lights: With none, a studio rig follows the camera.
        camera: The one for frames that are given none. The default frames all of the objects.
        options: Any of `OPTIONS`, such as `size`, `background` or `shadows`.
    """

    __slots__ = ("__weakref__", "_lights", "_objects", "_renderer")

    def __init__(
        self, objects: Any = (), *, lights: Light | Iterable[Light] = (), camera: Camera | None = None, **options: Any
    ) -> None:
        self._rest, self._renderer, self._options = _native.Scene(), _native.Renderer(), Options()
        self.objects, self.lights = objects, lights
        if camera is not None:
            self.camera = camera
        self._options = Options(options)

    @property
    def objects(self) -> list[Object]:
        """A list to change at will. The `ids` output is an object's place in it, plus 1."""
        return self._objects

    @objects.setter
    def objects(self, objects: Any) -> None:
        self._objects = objects_of("objects", objects)

    @property
    def lights(self) -> list[Light]:
        """A list to change at will. While it is empty, a studio rig follows the camera."""
        return self._lights

    @lights.setter
    def lights(self, lights: Light | Iterable[Light]) -> None:
        self._lights = several("lights", lights, Light)

    @property
    def camera(self) -> Camera:
        """The one for frames that are given none. Setting it drops the camera's options from `options`."""
        return wrap_camera(self._assemble({}).view())

    @camera.setter
    def camera(self, camera: Camera) -> None:
        view = instance("camera", camera, Camera)._view(self._rest.view()[1])
        if camera._is_pose:
            self.world_up = self.world_up
        self._rest = self._rest.with_view(view)
        for name in self._options.keys() & VIEW_OPTIONS:
            if name != "size" or camera.size:
                del self._options[name]

    @property
    def bounds(self) -> Array | None:
        """2×3: the least and greatest corner of the box around the objects, if there are any."""
        corners = self._assemble({}).bounds()
        return None if corners is None else np.array(corners)

    @property
    def subject_bounds(self) -> Array | None:
        """The same without the far strays, wide floors and shadow planes that `frame="subject"` leaves out."""
        corners = self._assemble({}).subject_bounds()
        return None if corners is None else np.array(corners)

    @property
    def fit_transform(self) -> Array | None:
        """4×4: from the model's own coordinates to those that the option `fit` has given it, if it has."""
        rows = self._assemble({}).fit()
        return None if rows is None else np.array([*rows, (0, 0, 0, 1)])

    @property
    def file_cameras(self) -> list[Camera]:
        """A glTF's own cameras, with their names."""
        return [wrap_camera((camera, None, name), is_pose=True) for name, camera in self._rest.offered()[0]]

    @property
    def file_lights(self) -> list[Light]:
        """A glTF's own lights, to put in `lights` if they are wanted."""
        return [wrap_light(light) for light in self._rest.offered()[1]]

    @property
    def variants(self) -> list[str]:
        """The names of a glTF's material variants, for the option `variant`."""
        return list(self._assemble({}).get("variants"))

    @property
    def animations(self) -> list[tuple[str, float]]:
        """The file's clips: each one's name, and its length in seconds."""
        return self._rest.animations()

    @property
    def duration(self) -> float | None:
        """The seconds that the chosen clip takes, or the longest of several; None if nothing is animated."""
        return self._assemble({}).duration()

    def pose(self, animation: str | int | None = None, time: float = 0.0) -> None:
        """Gives the loaded objects the transforms and meshes that they have so many seconds into a clip.

        No file is read. An object that you have moved goes on from there. The loaded objects must still come first in
        `objects`, in their order. For one frame alone, `render` takes `animation` and `time` too.

        Args:
            animation: The clip's name, its number from 1, or "all". The default is the one chosen before, or else the
                first, or all if no two move the same thing.
            time: Before its first key and after its last, a clip holds still.
        """
        chosen = {"animation": self._options.get("animation") if animation is None else animation, "time": time}
        objects, lights = list(self._objects), list(self._lights)
        changes, moved_lights, self._rest = self._with_layers([]).posed(settings(plain(chosen)))
        for nth, rows, mesh in changes:
            objects[nth].transform = rows
            if mesh is not None:
                objects[nth].mesh = wrap_mesh(mesh)
        for light, moved in zip(lights, moved_lights, strict=True):
            light._native = moved
        for name in self._options.keys() & _POSE_OPTIONS:
            del self._options[name]
        _warn(self._rest.warnings())

    def add(self, mesh: Any, material: Any = None, **fields: Any) -> Object:
        """Adds an `Object`, or makes one of these arguments and adds that; and returns it."""
        is_made = isinstance(mesh, Object) and material is None and not fields
        added: Object = mesh if is_made else Object(mesh, material, **fields)
        self._objects.append(added)
        return added

    @overload
    def render(
        self, camera: OneCamera = None, outputs: Outputs = None, *, out: Any = None, **options: Any
    ) -> Frame: ...
    @overload
    def render(
        self, camera: Iterable[Camera], outputs: Outputs = None, *, out: Any = None, **options: Any
    ) -> Frames: ...
    def render(self, camera: Any = None, outputs: Outputs = None, *, out: Any = None, **options: Any) -> Frame | Frames:
        """Draws a `Frame` or, for a list of cameras of one size, `Frames`. Other threads run meanwhile.

        Args:
            camera: A `Camera` or a list; the name, or the number from 1, of a glTF's own; or None for the scene's.
            outputs: Any of `OUTPUTS`, which are all drawn from one pass over the geometry. The default is "color".
            out: Arrays to draw into, in place of new ones: a dict by output, or an earlier result.
            options: Any of `OPTIONS`, for this call alone. Those of a camera change each camera that is given.
        """
        scene, views, size = self._stage(camera, options)
        if _POSE_OPTIONS & {*options, *self._options}:
            _warn(scene.warnings())
        is_one = isinstance(camera, OneCamera)
        arrays = make_arrays(outputs, out, () if is_one else (len(views),), size)
        if is_one:
            self._renderer.render(scene, views, [(name, _bytes(array)) for name, array in arrays.items()])
            return Frame(arrays)

        start, count = 0, 1
        while start < len(views):
            began, batch = time.monotonic(), slice(start, start + count)
            self._renderer.render(scene, views[batch], [(name, _bytes(array[batch])) for name, array in arrays.items()])
            start, count = batch.stop, 2 * count if time.monotonic() - began < _BATCH_SECONDS else max(1, count // 2)
        return Frames(arrays)

    def play(
        self,
        camera: OneCamera = None,
        outputs: Outputs = None,
        *,
        frames: int | None = None,
        fps: float | None = None,
        out: Any = None,
        **options: Any,
    ) -> Frames:
        """Draws a clip as a loop, from its chosen pose on, with one camera that crops no frame. The scene is unchanged.

        Args:
            camera, outputs, out, options: As for `render`. The options `animation` and `time` choose where to start.
            frames: So many frames, evenly over the clip.
            fps: Or so many to each of its seconds. The default is 25.
        """
        if frames is not None and fps is not None:
            raise InvalidValueError("frames and fps are both given; keep one")
        scene, count = self._seen_by(camera, options), None if frames is None else whole("frames", frames, 1, 100_000)
        playback = _native.Playback(scene, count, 25 if fps is None else number("fps", fps))
        _warn(scene.warnings() + playback.warnings())
        arrays = make_arrays(outputs, out, (len(playback),), scene.view()[1])
        for nth in range(len(playback)):
            frame = playback.scene(nth)
            self._renderer.render(frame, [frame.view()], [(name, _bytes(array[nth])) for name, array in arrays.items()])
        return Frames(arrays)

    def pick(self, pixel: Sequence[int], camera: OneCamera = None, **options: Any) -> Hit | None:
        """What is at a pixel, given as column and row from the top left; or None."""
        x, y = (whole("pixel", part, -(2**31), 2**31) for part in vector("pixel", pixel, 2))
        objects, scene = list(self._objects), self._seen_by(camera, options)
        found = self._renderer.pick(scene, (x, y)) if min(x, y) >= 0 else None
        if found is None:
            return None
        index, face, triangle, *vectors, back, cap = found
        weights, position, normal = ((x, y, z) for x, y, z in vectors)
        return Hit(objects[index], index, face, triangle, weights, position, normal, back, cap)

    def fitted_camera(self, camera: OneCamera = None, **options: Any) -> Camera:
        """The camera that `render` would use, with all worked out: it has its matrices, and stays put."""
        scene = self._seen_by(camera, options)
        name, is_pose = (camera.name, camera._is_pose) if isinstance(camera, Camera) else ("", camera is not None)
        return wrap_camera((scene.fitted_camera(), scene.view()[1], name), is_pose)

    def turntable(self, count: int, camera: OneCamera = None, **options: Any) -> list[Camera]:
        """So many cameras, evenly spaced about the up axis, from which nothing is cropped on the way round."""
        views = self._seen_by(camera, options).turntable(whole("count", count, 1, 1_000_000))
        return [wrap_camera(view) for view in views]

    def sphere(self, count: int, camera: OneCamera = None, **options: Any) -> list[Camera]:
        """So many cameras, spread evenly over all directions. All scenes with the option `fit` get the same ones."""
        views = self._seen_by(camera, options).sphere(whole("count", count, 1, 1_000_000))
        return [wrap_camera(view) for view in views]

    def prepare(self) -> None:
        """Makes the normals, tangents and mipmaps now and not in the first frame, so that forked workers share them."""
        self._renderer.prepare(self._assemble({}))

    def save_cameras(
        self,
        path: Path,
        cameras: Camera | Iterable[Camera],
        format: str = "opencv",
        *,
        pictures: Iterable[Path] = (),
        depths: Iterable[Path] = (),
        depth_scale: float | None = None,
    ) -> None:
        """Writes a camera file, for `load_cameras` or the command. What a camera leaves out is fitted to this scene.

        Args:
            format: "opencv", or "nerf" for a transforms.json.
            pictures, depths: Each view's files, for a transforms.json to lead to. By default a picture is named
                after its camera, and lies beside the file.
            depth_scale: The levels to a scene unit, if the depths are 16-bit PNGs.
        """
        content = self._camera_file(path, cameras, format, pictures, depths, depth_scale)
        _native.write_file(as_path("path", path), content)

    def save_obj(self, path: Path) -> None:
        """Writes the objects as one OBJ: placed, triangulated, and with the normals that shading uses."""
        self._assemble({}).save_obj(as_path("path", path))

    def _camera_file(self, path: Path, cameras: Any, format: str, pictures: Any, depths: Any, scale: Any) -> bytes:
        scene = self._assemble({})
        views = [one._view(scene.view()[1]) for one in several("cameras", cameras, Camera)]
        files = as_path("path", path), _paths("pictures", pictures), _paths("depths", depths)
        named = (*files, optional(number)("depth_scale", scale))
        return _native.camera_file_text(scene, views, text("format", format), named).encode()

    def _assemble(self, options: Mapping[str, Any]) -> _native.Scene:
        """The scene as it stands, which later changes do not reach."""
        layers = [self._options._native] if self._options else []
        if options:
            layers.append(settings(plain(options)))
        return self._with_layers(layers)

    def _with_layers(self, layers: list[_native.Settings]) -> _native.Scene:
        objects = [
            (o._native, o._mesh._native, o._mesh._has_stale_normals, o._materials and [m._native for m in o._materials])
            for o in several("objects", self._objects, Object)
        ]
        lights = [light._native for light in several("lights", self._lights, Light)]
        return self._rest.assemble(objects, lights, layers)

    def _stage(self, camera: Any, options: dict[str, Any]) -> tuple[_native.Scene, list[View], Size]:
        """The scene, its views, and the size that they all have."""
        if camera is None or isinstance(camera, str | int):
            scene = self._assemble(options if camera is None else {"camera": camera, **options})
            view = scene.view()
            return scene, [view], view[1]
        cameras, for_cameras = several("camera", camera, Camera), only_view(options)
        # Up is the world's too, and a pose has its own.
        for_poses = {name: value for name, value in for_cameras.items() if name != "up"}
        scene = self._assemble({name: value for name, value in options.items() if name not in for_poses})
        if options.get("fit", self._options.get("fit")):
            # Up is then the model's, and the cameras stand in the fitted coordinates.
            for_cameras = for_poses
        if for_cameras:
            cameras = [one.replace(**(for_poses if one._is_pose else for_cameras)) for one in cameras]
        size = scene.view()[1]
        views = [one._view(size) for one in cameras]
        sizes = {tuple(view[1]) for view in views}
        if len(sizes) > 1:
            raise InvalidValueError(f"camera must be a list of one size, to fill one array, but has {sorted(sizes)}")
        return scene, views, views[0][1] if views else size

    def _seen_by(self, camera: OneCamera, options: dict[str, Any]) -> _native.Scene:
        if not isinstance(camera, OneCamera):
            instance("camera", camera, Camera)
        scene, [view], _ = self._stage(camera, options)
        return scene.with_view(view)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._rest, list(self._objects), list(self._lights), dict(self._options)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._rest, self._objects, self._lights, options = state
        self._renderer, self._options = _native.Renderer(), Options(options)

    def __repr__(self) -> str:
        return f"<Scene of {len(self._objects)} objects and {len(self._lights)} lights>"


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=3)


def _paths(name: str, paths: Any) -> list[str]:
    if isinstance(paths, str) or not hasattr(paths, "__iter__"):
        raise wrong_type(name, "a list of paths", paths)
    return [as_path(f"{name}[{nth}]", one) for nth, one in enumerate(paths)]


def _bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)
