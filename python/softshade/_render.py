"""A picture in one call."""

import inspect
import os
from collections.abc import Iterable
from typing import Any, overload

from . import _native
from ._arguments import Path, path, whole
from ._camera import Camera, wrap_camera
from ._errors import InvalidValueError
from ._frame import Frame, Frames
from ._load import read
from ._object import objects_of
from ._options import OPTIONS, only_view
from ._scene import OneCamera, Outputs, Scene


@overload
def render(
    source: Any, camera: OneCamera = None, outputs: Outputs = None, *, turntable: int, **options: Any
) -> Frames: ...
@overload
def render(
    source: Any, camera: OneCamera = None, outputs: Outputs = None, *, frames: int, **options: Any
) -> Frames: ...
@overload
def render(source: Any, camera: OneCamera = None, outputs: Outputs = None, *, fps: float, **options: Any) -> Frames: ...
@overload
def render(source: Any, *, outputs: Outputs = None, cameras: Path | Iterable[Camera], **options: Any) -> Frames: ...
@overload
def render(source: Any, camera: OneCamera = None, outputs: Outputs = None, **options: Any) -> Frame: ...
@overload
def render(source: Any, camera: Iterable[Camera], outputs: Outputs = None, **options: Any) -> Frames: ...
def render(
    source: Any,
    camera: Any = None,
    outputs: Outputs = None,
    *,
    turntable: int | None = None,
    cameras: Path | Iterable[Camera] | None = None,
    frames: int | None = None,
    fps: float | None = None,
    **options: Any,
) -> Frame | Frames:
    """Draws a file, a mesh or a scene, framed and lit if it does not say how. A file gives the command's bytes.

    Args:
        source: Whatever `load` reads, whose keywords then apply too; whatever makes a `Scene`; or a `Scene`.
        camera: As for `Scene.render`.
        outputs: Any of `OUTPUTS`. The default is "color".
        turntable: So many views around the scene.
        cameras: A camera file, or a list of cameras.
        frames, fps: Plays a clip, as `Scene.play` does.
    """
    plays = frames is not None or fps is not None
    if plays and (turntable is not None or cameras is not None):
        raise InvalidValueError("frames and fps play a clip from one camera, so leave out turntable and cameras")
    if cameras is not None and (camera is not None or turntable is not None):
        raise InvalidValueError(
            f"cameras and {'camera' if turntable is None else 'turntable'} are both given; keep one"
        )
    if isinstance(camera, str | int):
        camera, options = None, {"camera": camera, **options}

    if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read"):
        scene = read(source, options)
        options = {} if camera is None and cameras is None else only_view(options)
    else:
        scene = source if isinstance(source, Scene) else Scene(objects_of("source", source))
        camera = options.pop("camera", camera)

    if plays:
        return scene.play(camera, outputs, frames=frames, fps=fps, **options)
    if turntable is not None:
        camera = scene.turntable(whole("turntable", turntable, 1, 1_000_000), camera, **options)
        options = {name: value for name, value in options.items() if name not in only_view(options) or name == "up"}
    elif isinstance(cameras, str | os.PathLike):
        views = _native.camera_file(path("cameras", cameras), scene._assemble({}))
        camera = [wrap_camera(view, is_pose=True) for view in views]
    elif cameras is not None:
        camera = cameras
    result: Frame | Frames = scene.render(camera, outputs, **options)
    return result


if render.__doc__:
    render.__doc__ = "\n".join(
        [inspect.cleandoc(render.__doc__), "", "Options:"]
        + [f"    {name}: {help}" for name, help in OPTIONS.items() if name != "camera"]
    )
