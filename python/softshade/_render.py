"""A picture in one call."""

import inspect
import os
from collections.abc import Iterable
from typing import Any, overload

from ._arguments import Path, path, whole
from ._camera import Camera, read_cameras
from ._errors import InvalidValueError
from ._frame import Frame, Frames
from ._load import is_file, read
from ._object import objects_of
from ._options import OPTIONS, only_view
from ._scene import OneCamera, Outputs, Scene


@overload
def render(
    source: Any, camera: OneCamera = None, outputs: Outputs = None, *, turntable: int, **options: Any
) -> Frames: ...
@overload
def render(
    source: Any, camera: OneCamera = None, outputs: Outputs = None, *, sphere: int, **options: Any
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
    sphere: int | None = None,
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
        sphere: So many views, spread evenly over all directions.
        cameras: A camera file, or a list of cameras.
        frames, fps: Plays a clip, as `Scene.play` does.
    """
    plays = frames is not None or fps is not None
    rivals = {
        "cameras": cameras,
        "turntable": turntable,
        "sphere": sphere,
        "frames" if fps is None else "fps": plays or None,
        "camera": None if cameras is None else camera,
    }
    if len(given := [name for name, value in rivals.items() if value is not None]) > 1:
        raise InvalidValueError(f"{given[0]} and {given[1]} are both given; keep one")
    strict = options.get("strict", False)
    if isinstance(camera, str | int):
        camera, options = None, {"camera": camera, **options}

    if is_file(source):
        scene, fitted = read(source, options), options.get("fit")
        options = {} if camera is None and cameras is None else only_view(options)
        if fitted:
            # The model's own up is gone: it now stands with +Y up.
            options.pop("up", None)
    else:
        scene = source if isinstance(source, Scene) else Scene(objects_of("source", source))
        camera = options.pop("camera", camera)

    if plays:
        return scene.play(camera, outputs, frames=frames, fps=fps, **options)
    if turntable is not None or sphere is not None:
        around, count = (scene.turntable, turntable) if sphere is None else (scene.sphere, sphere)
        camera = around(whole(given[0], count, 1, 1_000_000), camera, **options)
        options = {name: value for name, value in options.items() if name not in only_view(options) or name == "up"}
    elif isinstance(cameras, str | os.PathLike):
        camera = read_cameras(path("cameras", cameras), options.get("size"), scene._assemble({}), strict)
    elif cameras is not None:
        camera = cameras
    result: Frame | Frames = scene.render(camera, outputs, **options)
    return result


if render.__doc__:
    render.__doc__ = "\n".join(
        [inspect.cleandoc(render.__doc__), "", "Options:"]
        + [f"    {name}: {help}" for name, help in OPTIONS.items() if name != "camera"]
    )
