"""Comparing pictures, and holding them against goldens."""

import os
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Path, number, path, whole
from ._colors import image, picture
from ._errors import InvalidValueError
from ._frame import Frame

_ANY_NUMBER = 2**64 - 1


class Comparison:
    """How two pictures differ, from `diff`. Its text is a summary, and in a notebook it shows its `picture`."""

    matches: bool
    """Whether the sizes are the same and the differences within the tolerance."""
    differing_pixels: int
    """How many are off by more than the tolerance's levels."""
    max_difference: int
    """The greatest in any channel, in 8-bit levels."""
    region: tuple[int, int, int, int] | None
    """The left, top, right and bottom pixel of the box around those that differ."""

    def __init__(self, native: _native.Comparison) -> None:
        self._native = native
        self.matches, self.differing_pixels, self.max_difference, box, self._summary = native.summary()
        self.region = None if box is None else (box[0][0], box[0][1], box[1][0], box[1][1])

    @property
    def flip(self) -> float | None:
        """The mean perceptual error by LDR-FLIP, from 0 to 1. None if the sizes differ."""
        return self._native.flip_mean()

    def picture(self) -> NDArray[np.uint8]:
        """The actual picture, greyed, with the pixels that differ in red, and those within the tolerance in yellow."""
        return self._native.diff_picture()

    def flip_picture(self) -> NDArray[np.uint8] | None:
        """Each pixel's FLIP error, from black through purple and orange to white. None if the sizes differ."""
        return self._native.flip_picture()

    def save(self, path: Path) -> None:
        """Writes the `picture` as a PNG."""
        Frame({"color": self.picture()}).save(path)

    def _repr_png_(self) -> bytes:
        return Frame({"color": self.picture()}).png()

    def __bool__(self) -> NoReturn:
        raise TypeError("a Comparison is neither true nor false; use its matches")

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        return f"<Comparison: {self}>"


def diff(
    expected: Any, actual: Any, *, levels: int = 0, pixels: int | None = None, flip: float | None = None
) -> Comparison:
    """Compares two pictures: frames, arrays, PIL images or files. By default every pixel must be the same.

    Args:
        levels: A pixel differs if a channel is off by more than this many 8-bit levels.
        pixels: This many may differ.
        flip: The greatest mean FLIP error. Unless `levels` or `pixels` is given too, it alone is judged.
    """
    allowed = _tolerance(levels, pixels, flip)
    if isinstance(expected, str | os.PathLike) and isinstance(actual, str | os.PathLike):
        return Comparison(_native.Comparison.of_files(path("expected", expected), path("actual", actual), allowed))
    return Comparison(_native.Comparison(_image("expected", expected), _image("actual", actual), allowed))


def assert_golden(
    actual: Any, golden: Path, *, levels: int = 0, pixels: int | None = None, flip: float | None = None
) -> None:
    """Holds a frame or an array against a golden PNG, exactly unless it is given the tolerances of `diff`.

    A failure raises `AssertionError`, and leaves NAME.actual.png and NAME.diff.png beside the golden. With
    SOFTSHADE_UPDATE=1 in the environment, a golden that is missing or differs is written instead.
    """
    __tracebackhide__ = True
    failure = _native.golden_failure(_image("actual", actual), path("golden", golden), _tolerance(levels, pixels, flip))
    if failure is not None:
        raise AssertionError(failure)


def _image(name: str, value: Any) -> Any:
    return value._image(None) if isinstance(value, Frame) else image("color", picture(name, value))


def _tolerance(levels: int, pixels: int | None, flip: float | None) -> tuple[int, int, float | None]:
    levels, flip = whole("levels", levels, 0, 255), None if flip is None else number("flip", flip)
    if flip is not None and not 0 <= flip <= 1:
        raise InvalidValueError(f"flip must be from 0 to 1, not {flip}")
    if pixels is None:
        return levels, _ANY_NUMBER if flip is not None and not levels else 0, flip
    return levels, whole("pixels", pixels, 0, _ANY_NUMBER), flip
