"""A scene's views as a folder that nerfstudio reads."""

import pathlib
from collections.abc import Iterable

from . import _native
from ._arguments import Path, instance, path, several
from ._camera import Camera
from ._errors import InvalidValueError
from ._scene import Scene


def save_data_set(
    scene: Scene,
    folder: Path,
    cameras: Iterable[Camera],
    outputs: str | Iterable[str] = (),
    *,
    depth_scale: float | None = None,
) -> None:
    """Writes images/NAME.png for each camera, and last of all transforms.json, so a folder that has one is whole.

    Args:
        cameras: Such as those of `Scene.sphere`. One without a name is numbered.
        outputs: Any of `OUTPUTS`, for data/NAME.npz.
        depth_scale: The levels to a scene unit, for 16-bit depth in depth/NAME.png.
    """
    instance("scene", scene, Scene)
    root, named = pathlib.Path(path("folder", folder)), _by_name(several("cameras", cameras, Camera))
    archived = [outputs] if isinstance(outputs, str) else list(outputs)
    pictures = [root / "images" / f"{name}.png" for name in named]
    depths = [root / "depth" / f"{name}.png" for name in named if depth_scale is not None]
    listing = root / "transforms.json"
    # Cameras that the file cannot hold are refused before anything is drawn.
    content = scene._camera_file(listing, named.values(), "nerf", pictures, depths, depth_scale)

    listing.unlink(missing_ok=True)
    for nth, (name, camera) in enumerate(named.items()):
        frame = scene.render(camera, ["color", *archived, *(["depth"] if depths else [])])
        frame.save(_with_folder(pictures[nth]))
        if depths:
            frame.save(_with_folder(depths[nth]), "depth", depth_scale=depth_scale)
        if archived:
            frame.save(_with_folder(root / "data" / f"{name}.npz"), archived)
    _native.write_file(str(listing), content)


def _by_name(cameras: list[Camera]) -> dict[str, Camera]:
    named: dict[str, Camera] = {}
    digits = max(3, len(str(len(cameras) - 1)))
    for nth, camera in enumerate(cameras):
        name = camera.name or f"{nth:0{digits}}"
        if name in named or name in (".", "..") or set(name) & set("/\\\0"):
            raise InvalidValueError(f"cameras[{nth}] is named {name!r}, which is a path or another camera's name")
        named[name] = camera.replace(name=name)
    return named


def _with_folder(file: pathlib.Path) -> pathlib.Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
