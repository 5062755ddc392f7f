"""Comparing two models by their shapes."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Path, Vector, number, optional
from ._camera import Camera
from ._frame import Frame
from ._load import is_file, read
from ._object import objects_of
from ._scene import Scene

_SIZE = (1024, 768)


class ModelComparison:
    """How two models differ, from `diff_models`. Its text is a summary, and in a notebook it shows its `picture`."""

    matches: bool
    """Whether the largest change is within the tolerance."""
    largest_change: float
    """How far, at most, a point of either model lies from the other's surface, in their units."""
    largest_change_at: Vector | None
    tolerance: float
    added: bool
    """Whether material was added anywhere, by more than the tolerance."""
    removed: bool
    hidden: bool
    """Whether some change cannot be seen from outside."""
    sides: list[str]
    """Up to four that together show the changes best, such as "top front right"."""

    def __init__(self, native: _native.ModelComparison) -> None:
        self._native = native
        self.matches, self.largest_change, at, self.tolerance, kinds, self.sides, self._summary = native.summary()
        self.largest_change_at = None if at is None else (at[0], at[1], at[2])
        self.added, self.removed, self.hidden = kinds

    def pictures(self, size: Any = _SIZE) -> list[NDArray[np.uint8]]:
        """The old model, the new one and the `picture` of their difference, which lie over each other."""
        return self._native.pictures(Camera(size=size)._needed_size())

    def picture(self, size: Any = _SIZE) -> NDArray[np.uint8]:
        """Added material in blue and removed material in orange, from those sides."""
        return self.pictures(size)[-1]

    def save(self, path: Path, size: Any = _SIZE) -> None:
        """Writes the `picture` as a PNG."""
        Frame({"color": self.picture(size)}).save(path)

    def _repr_png_(self) -> bytes:
        return Frame({"color": self.picture()}).png()

    def __bool__(self) -> NoReturn:
        raise TypeError("a ModelComparison is neither true nor false; use its matches")

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        return f"<ModelComparison: {self}>"


def diff_models(old: Any, new: Any, *, tolerance: float | None = None) -> ModelComparison:
    """Compares the shapes of two files, meshes or scenes, where they lie, inside and out.

    Args:
        tolerance: How far apart the surfaces may lie, in the models' units. The default is 1/10000 of the diagonal
            of the box around both, without strays and floors, and less for a beam or a plate.
    """
    length, scenes = optional(number)("tolerance", tolerance), []
    for name, model in (("old", old), ("new", new)):
        if not isinstance(model, Scene):
            model = read(model, {}, fine_surfaces=True) if is_file(model) else Scene(objects_of(name, model))
        scenes.append(model._snapshot())
    return ModelComparison(_native.ModelComparison(scenes[0], scenes[1], length))
