"""Objects, lights and a camera that last from frame to frame."""

import copy
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsFloat, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import (
    Array,
    Path,
    Unpack,
    instance,
    number,
    optional,
    several,
    text,
    vector,
    whole,
    wrong_type,
)
from ._arguments import path as as_path
from ._camera import Camera, View, wrap_camera
from ._errors import InvalidValueError, ModelWarning
from ._frame import Frame, Frames, make_arrays
from ._hits import Hit, Hits, cast_rays
from ._keywords import ObjectKeywords, OptionKeywords
from ._light import Light, wrap_light
from ._material import Material
from ._mesh import Mesh, wrap_mesh
from ._native import Settings, Snapshot
from ._object import Object, objects_of
from ._options import VIEW_OPTIONS, Options, only_view, plain, settings
from ._poses import Poses
from ._scene_settings import SceneSettings

Outputs: TypeAlias = str | Iterable[str] | None
OneCamera: TypeAlias = Camera | str | int | None
Transforms: TypeAlias = Mapping[Object, ArrayLike]
Vertices: TypeAlias = Mapping[Mesh, ArrayLike] | Mapping[Object, ArrayLike]

# A keyword that asks for several views, such as "turntable" or "fps", and its value.
Series: TypeAlias = tuple[str, Any]

_CLIP_OPTIONS = {"animation", "time"}


class Scene(SceneSettings):
    """What to draw. Keep one, and change it between frames: only what depends on a change is redone.

    Args:
        objects: `Object`s, `Mesh`es, or trimesh's geometry or scenes; one or a list.
        lights: With none, a studio rig follows the camera.
        camera: The one for frames that are given none. The default frames all of the objects.
        options: Any of `OPTIONS`, such as `size`, `background` or `shadows`.
    """

    __slots__ = ("__weakref__", "_lights", "_objects")

    def __init__(
        self,
        objects: Any = (),
        *,
        lights: Light | Iterable[Light] = (),
        camera: Camera | None = None,
        **options: Unpack[OptionKeywords],
    ) -> None:
        self._native, self._options = _native.Scene(), Options()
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
        return wrap_camera(self._snapshot().view())

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if instance("camera", camera, Camera)._has_own_up:
            self.world_up = self.world_up
        self._native.set_view(camera._view())
        for name in self._options.keys() & VIEW_OPTIONS:
            if name != "size" or camera.size:
                del self._options[name]

    @property
    def bounds(self) -> Array | None:
        """2×3: the least and greatest corner of the box around the objects, if there are any."""
        corners = self._snapshot().bounds()
        return None if corners is None else np.array(corners)

    @property
    def subject_bounds(self) -> Array | None:
        """The same without the far strays, wide floors and shadow planes that `frame="subject"` leaves out."""
        corners = self._snapshot().subject_bounds()
        return None if corners is None else np.array(corners)

    @property
    def fit_transform(self) -> Array | None:
        """4×4: from the model's own coordinates to those that the option `fit` has given it, if it has."""
        rows = self._snapshot().fit()
        return None if rows is None else np.array([*rows, (0, 0, 0, 1)])

    @property
    def file_cameras(self) -> list[Camera]:
        """A glTF's own cameras, with their names."""
        return [wrap_camera((camera, None, name), has_own_up=True) for name, camera in self._native.offered()[0]]

    @property
    def file_lights(self) -> list[Light]:
        """A glTF's own lights, to put in `lights` if they are wanted."""
        return [wrap_light(light) for light in self._native.offered()[1]]

    @property
    def variants(self) -> list[str]:
        """The names of a glTF's material variants, for the option `variant`."""
        return list(self._snapshot().get("variants"))

    @property
    def animations(self) -> list[tuple[str, float]]:
        """The file's clips: each one's name, and its length in seconds."""
        return self._native.animations()

    @property
    def duration(self) -> float | None:
        """The seconds that the chosen clip takes, or the longest of several; None if nothing is animated."""
        return self._snapshot().duration()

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
        self._go_to(chosen, _CLIP_OPTIONS)

    @property
    def joints(self) -> dict[str, float]:
        """A URDF's joints that can be set, with their values. All begin at 0."""
        return dict(self._native.joints())

    def set_joints(self, joints: Mapping[str, SupportsFloat | str]) -> None:
        """Moves the links' objects. Values are in radians or metres; other joints keep theirs, and mimics follow.

        The rules of `pose` hold. For one frame alone, `render` takes `joints` too.
        """
        if "joints" in self._options:
            self._go_to({"joints": self._options["joints"]}, {"joints"})
        self._go_to({"joints": joints}, set())

    def _go_to(self, chosen: Mapping[str, Any], spent_options: set[str]) -> None:
        objects, lights = list(self._objects), list(self._lights)
        changes, moved_lights, messages = self._native.go_to_moment(self._snapshot_under([]), settings(plain(chosen)))
        for nth, rows, mesh in changes:
            objects[nth].transform = rows
            if mesh is not None:
                objects[nth].mesh = wrap_mesh(mesh)
        for light, moved in zip(lights, moved_lights, strict=True):
            light._native = moved
        for name in self._options.keys() & spent_options:
            del self._options[name]
        _warn(messages, stacklevel=4)

    def add(
        self,
        mesh: Any,
        material: Material | Sequence[Material] | None = None,
        *,
        transform: ArrayLike | None = None,
        **fields: Unpack[ObjectKeywords],
    ) -> Object:
        """Adds an `Object`, or makes one of these arguments and adds that; and returns it."""
        is_made = isinstance(mesh, Object) and material is None and transform is None and not fields
        added: Object = mesh if is_made else Object(mesh, material, transform=transform, **fields)
        self._objects.append(added)
        return added

    @overload
    def render(
        self, camera: OneCamera = None, outputs: Outputs = None, *, out: Any = None, **options: Unpack[OptionKeywords]
    ) -> Frame: ...
    @overload
    def render(
        self, camera: Iterable[Camera], outputs: Outputs = None, *, out: Any = None, **options: Unpack[OptionKeywords]
    ) -> Frames: ...
    @overload
    def render(
        self,
        camera: OneCamera | Iterable[Camera] = None,
        outputs: Outputs = None,
        *,
        transforms: Transforms,
        vertices: Vertices | None = None,
        out: Any = None,
        **options: Unpack[OptionKeywords],
    ) -> Frames: ...
    @overload
    def render(
        self,
        camera: OneCamera | Iterable[Camera] = None,
        outputs: Outputs = None,
        *,
        vertices: Vertices,
        out: Any = None,
        **options: Unpack[OptionKeywords],
    ) -> Frames: ...
    def render(
        self,
        camera: Any = None,
        outputs: Outputs = None,
        *,
        transforms: Transforms | None = None,
        vertices: Vertices | None = None,
        out: Any = None,
        **options: Unpack[OptionKeywords],
    ) -> Frame | Frames:
        """Draws a `Frame` or, for poses or a list of cameras of one size, `Frames`. Other threads run meanwhile.

        Args:
            camera: A `Camera` or a list; the name, or the number from 1, of a glTF's own; or None for the scene's.
            outputs: Any of `OUTPUTS`, which are all drawn from one pass over the geometry. The default is "color".
            transforms: N×4×4 for each object that moves. That draws N frames, through one camera or N, as a loop
                that set each `transform` would, but side by side. The scene is unchanged.
            vertices: Likewise N×V×3, for each mesh that changes its shape.
            out: Arrays to draw into, in place of new ones: a dict by output, or an earlier result.
            options: Any of `OPTIONS`, for this call alone. Those of a camera change each camera that is given.
        """
        poses = None if transforms is None and vertices is None else Poses(self._objects, transforms, vertices)
        return self._draw(camera, None, outputs, out, options, poses)

    def play(
        self,
        camera: OneCamera = None,
        outputs: Outputs = None,
        *,
        frames: int | None = None,
        fps: float | None = None,
        out: Any = None,
        **options: Unpack[OptionKeywords],
    ) -> Frames:
        """Draws a clip as a loop, from its chosen pose on, with one camera that crops no frame. The scene is unchanged.

        Args:
            camera, outputs, out, options: As for `render`. The options `animation` and `time` choose where to start.
            frames: So many frames, evenly over the clip.
            fps: Or so many to each of its seconds. The default is 25.
        """
        if frames is not None and fps is not None:
            raise InvalidValueError("frames and fps are both given; keep one")
        series = ("fps", 25 if fps is None else fps) if frames is None else ("frames", frames)
        return cast(Frames, self._draw(camera, series, outputs, out, options))

    def pick(self, pixel: Sequence[int], camera: OneCamera = None, **options: Unpack[OptionKeywords]) -> Hit | None:
        """What is at a pixel, given as column and row from the top left; or None."""
        x, y = (whole("pixel", part, -(2**31), 2**31) for part in vector("pixel", pixel, 2))
        objects, scene = list(self._objects), self._seen_by(camera, options)
        found = scene.pick((x, y)) if min(x, y) >= 0 else None
        if found is None:
            return None
        index, face, triangle, *vectors, back, cap = found
        weights, position, normal = ((x, y, z) for x, y, z in vectors)
        return Hit(objects[index], index, face, triangle, weights, position, normal, back, cap)

    def cast(self, origins: ArrayLike, directions: ArrayLike, *, near: float = 0, far: float | None = None) -> Hits:
        """The first triangle that each ray meets, from either side. Lines, points and hidden objects stop none.

        Args:
            origins, directions: R×3 each, or any shapes that broadcast, such as one origin for all. A direction may
                have any length, and one of none misses.
            near, far: The least and greatest distance that counts.
        """
        return cast_rays(self._snapshot(), origins, directions, near, far)

    def fitted_camera(self, camera: OneCamera = None, **options: Unpack[OptionKeywords]) -> Camera:
        """The camera that `render` would use, with all worked out: it has its matrices, and stays put."""
        scene = self._seen_by(camera, options)
        name, own_up = (camera.name, camera._has_own_up) if isinstance(camera, Camera) else ("", camera is not None)
        return wrap_camera((scene.fitted_camera(), scene.view()[1], name), own_up)

    def turntable(self, count: int, camera: OneCamera = None, **options: Unpack[OptionKeywords]) -> list[Camera]:
        """So many cameras, evenly spaced about the up axis, from which nothing is cropped on the way round."""
        return self._around("turntable", whole("count", count, 1, 1_000_000), camera, options)

    def sphere(self, count: int, camera: OneCamera = None, **options: Unpack[OptionKeywords]) -> list[Camera]:
        """So many cameras, spread evenly over all directions. All scenes with the option `fit` get the same ones."""
        return self._around("sphere", whole("count", count, 1, 1_000_000), camera, options)

    def prepare(self) -> None:
        """Makes the normals, tangents and mipmaps now and not in the first frame, so that forked workers share them."""
        self._snapshot().prepare()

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
        views = [camera._view() for camera in several("cameras", cameras, Camera)]
        file, scale = as_path("path", path), optional(number)("depth_scale", depth_scale)
        named = file, _paths("pictures", pictures), _paths("depths", depths), scale
        content = _native.camera_file_text(self._snapshot(), views, text("format", format), named)
        _native.write_file(file, content.encode())

    def save_svg(self, path: Path, camera: OneCamera = None, **options: Unpack[OptionKeywords]) -> None:
        """Writes the edges of a view, or of its `sheet`, as vectors: at true scale, if the scene has a `unit`."""
        _native.write_file(as_path("path", path), self._seen_by(camera, options).svg().encode())

    def save_obj(self, path: Path) -> None:
        """Writes the objects as one OBJ: placed, triangulated, and with the normals that shading uses."""
        self._snapshot().save_obj(as_path("path", path))

    def _snapshot(self, options: Mapping[str, Any] | None = None) -> Snapshot:
        """The scene as it stands, which later changes do not reach."""
        layers = [self._options._native] if self._options else []
        return self._snapshot_under([*layers, settings(plain(options))] if options else layers)

    def _snapshot_under(self, layers: list[Settings]) -> Snapshot:
        lights = [light._native for light in several("lights", self._lights, Light)]
        return self._native.snapshot(self._objects, lights, layers)

    def _stage(self, camera: Any, options: Mapping[str, Any]) -> tuple[Snapshot, list[View]]:
        """The scene and its views, each with the options that are for it."""
        if camera is None or isinstance(camera, str | int):
            scene = self._snapshot(options if camera is None else {"camera": camera, **options})
            return scene, [scene.view()]
        cameras, for_cameras = several("camera", camera, Camera), only_view(options)
        # Up is the world's too, and some cameras have their own.
        without_up = {name: value for name, value in for_cameras.items() if name != "up"}
        scene = self._snapshot({name: value for name, value in options.items() if name not in without_up})
        if options.get("fit", self._options.get("fit")):
            # Up is then the model's, and the cameras stand in the fitted coordinates.
            for_cameras = without_up
        if for_cameras:
            cameras = [one._with(without_up if one._has_own_up else for_cameras) for one in cameras]
        return scene, [one._view() for one in cameras]

    def _seen_by(self, camera: Any, options: Mapping[str, Any]) -> Snapshot:
        if not isinstance(camera, OneCamera):
            instance("camera", camera, Camera)
        scene, [view] = self._stage(camera, options)
        if isinstance(camera, Camera):
            scene.set_view(view)
        return scene

    def _around(self, keyword: str, count: int, camera: OneCamera, options: Mapping[str, Any]) -> list[Camera]:
        return [
            wrap_camera(view) for view in _native.Job.series(self._seen_by(camera, options), keyword, count).views()
        ]

    def _draw(
        self,
        camera: Any,
        series: Series | None,
        outputs: Outputs,
        out: Any,
        options: Mapping[str, Any],
        poses: Poses | None = None,
    ) -> Frame | Frames:
        """To be called straight from a public function, whose caller the warnings point to."""
        keyword, value = series or ("", None)
        plays = keyword in ("frames", "fps")
        if plays:
            count = number(keyword, value) if keyword == "fps" else whole(keyword, value, 1, 100_000)
            job = _native.Job.series(self._seen_by(camera, options), keyword, count)
        else:
            if series:
                camera = self._around(keyword, whole(keyword, value, 1, 1_000_000), camera, options)
                # The cameras have taken in their options, and up is the world's too.
                options = {name: given for name, given in options.items() if name not in VIEW_OPTIONS or name == "up"}
            scene, views = self._stage(camera, options)
            job = _native.Job(scene, poses.views(views) if poses else views)
        if plays or _CLIP_OPTIONS & {*options, *self._options}:
            _warn(job.warnings(), stacklevel=4)
        is_one = not plays and not poses and isinstance(camera, OneCamera)
        arrays = make_arrays(outputs, out, () if is_one else (len(job),), job.size(), job.objects())
        job.render(
            [(name, array.reshape(-1).view(np.uint8)) for name, array in arrays.items()],
            poses.tracks if poses else None,
        )
        return Frame(arrays) if is_one else Frames(arrays)

    def __getstate__(self) -> tuple[Any, ...]:
        # Even a shallow copy has a native scene of its own.
        return copy.deepcopy(self._native), list(self._objects), list(self._lights), dict(self._options)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._native, self._objects, self._lights, options = state
        self._options = Options(options)

    def __repr__(self) -> str:
        return f"<Scene of {len(self._objects)} objects and {len(self._lights)} lights>"


def _warn(messages: list[str], stacklevel: int) -> None:
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=stacklevel)


def _paths(name: str, paths: Any) -> list[str]:
    if isinstance(paths, str) or not hasattr(paths, "__iter__"):
        raise wrong_type(name, "a list of paths", paths)
    return [as_path(f"{name}[{nth}]", one) for nth, one in enumerate(paths)]
