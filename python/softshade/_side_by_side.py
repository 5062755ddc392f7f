"""Several models in one picture."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._arguments import Unpack, text, whole, wrong_type
from ._frame import Frame
from ._keywords import OptionKeywords
from ._load import is_file, read
from ._object import objects_of
from ._scene import OneCamera, Scene


def side_by_side(
    models: Mapping[str, Any] | Iterable[Any],
    camera: OneCamera = None,
    *,
    columns: int | None = None,
    **options: Unpack[OptionKeywords],
) -> Frame:
    """Draws models to compare: each in a panel, all with one camera, one scale and one colour range.

    Args:
        models: Files, meshes or scenes: a list, or a dict by caption. All but the objects is taken from the first.
        columns: So many to a row. The default is up to 4.
        options: Any of `OPTIONS`, for each model. `size` is that of one panel.
    """
    if is_file(models) or not isinstance(models, Iterable):
        raise wrong_type("models", "a list, or a dict by caption", models)
    panels = []
    for caption, model in models.items() if isinstance(models, Mapping) else (("", model) for model in models):
        if not isinstance(model, Scene):
            model = read(model, {}) if is_file(model) else Scene(objects_of("models", model))
        panels.append((text("a caption", caption), model._seen_by(camera, options)))
    return Frame({"color": _native.side_by_side(panels, None if columns is None else whole("columns", columns, 1, 64))})
