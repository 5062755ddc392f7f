"""A picture in one call."""

import inspect
import os
from collections.abc import Iterable
from typing import Any, overload

from ._arguments import Path, Unpack, path
from ._camera import Camera, read_cameras
from ._errors import InvalidValueError
from ._frame import Frame, Frames
from ._load import LoadKeywords, is_file, read
from ._object import objects_of
from ._options import OPTIONS, only_view
from ._scene import OneCamera, Outputs, Scene


@overload
def render(
    source: Any,
    camera: OneCamera = None,
    outputs: Outputs = None,
    *,
    turntable: int,
    out: Any = None,
    **options: Unpack[LoadKeywords],
) -> Frames: ...
@overload
def render(
    source: Any,
    camera: OneCamera = None,
    outputs: Outputs = None,
    *,
    sphere: int,
    out: Any = None,
    **options: Unpack[LoadKeywords],
) -> Frames: ...
@overload
def render(
    source: Any,
    camera: OneCamera = None,
    outputs: Outputs = None,
    *,
    frames: int,
    out: Any = None,
    **options: Unpack[LoadKeywords],
) -> Frames: ...
@overload
def render(
    source: Any,
    camera: OneCamera = None,
    outputs: Outputs = None,
    *,
    fps: float,
    out: Any = None,
    **options: Unpack[LoadKeywords],
) -> Frames: ...
@overload
def render(
    source: Any,
    *,
    outputs: Outputs = None,
    cameras: Path | Iterable[Camera],
    out: Any = None,
    **options: Unpack[LoadKeywords],
) -> Frames: ...
@overload
def render(
    source: Any, camera: OneCamera = None, outputs: Outputs = None, *, out: Any = None, **options: Unpack[LoadKeywords]
) -> Frame: ...
@overload
def render(
    source: Any, camera: Iterable[Camera], outputs: Outputs = None, *, out: Any = None, **options: Unpack[LoadKeywords]
) -> Frames: ...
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
    out: Any = None,
    **keywords: Unpack[LoadKeywords],
) -> Frame | Frames:
    """Draws a file, a mesh or a scene, framed and lit if it does not say how. A file gives the command's bytes.

    Args:
        source: Whatever `load` reads, whose keywords then apply too; whatever makes a `Scene`; or a `Scene`.
        camera, out: As for `Scene.render`.
        outputs: Any of `OUTPUTS`. The default is "color".
        turntable: So many views around the scene.
        sphere: So many views, spread evenly over all directions.
        cameras: A camera file, or a list of cameras.
        frames, fps: Plays a clip, as `Scene.play` does.
    """
    options: dict[str, Any] = {**keywords}
    rivals = {"cameras": cameras, "turntable": turntable, "sphere": sphere, "frames": frames, "fps": fps}
    rivals["camera"] = None if cameras is None else camera
    given = [(name, value) for name, value in rivals.items() if value is not None]
    if len(given) > 1:
        raise InvalidValueError(f"{given[0][0]} and {given[1][0]} are both given; keep one")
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

    if cameras is None:
        return scene._draw(camera, given[0] if given else None, outputs, out, options)
    if isinstance(cameras, str | os.PathLike):
        cameras = read_cameras(path("cameras", cameras), options.get("size"), scene._snapshot(), strict)
    return scene._draw(cameras, None, outputs, out, options)


if render.__doc__:
    render.__doc__ = "\n".join(
        [inspect.cleandoc(render.__doc__), "", "Options:"]
        + [f"    {name}: {help}" for name, help in OPTIONS.items() if name != "camera"]
    )
