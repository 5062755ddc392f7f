"""A scene's views as a folder that nerfstudio reads."""

from collections.abc import Iterable

from . import _native
from ._arguments import Path, instance, number, optional, path, several
from ._camera import Camera
from ._frame import known_output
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
    views = [camera._view() for camera in several("cameras", cameras, Camera)]
    archived = [known_output(name) for name in ([outputs] if isinstance(outputs, str) else outputs)]
    job = _native.Job(instance("scene", scene, Scene)._snapshot(), views)
    job.save_data_set(path("folder", folder), archived, optional(number)("depth_scale", depth_scale))
