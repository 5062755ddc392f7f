"""Colours and pictures as users have them."""

import os
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Array, Path, flat, numbers, path, vector, wrong_shape
from ._errors import InvalidValueError


class PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]: ...


ColorLike: TypeAlias = str | ArrayLike
PictureLike: TypeAlias = Path | bytes | PillowImage | ArrayLike
Image: TypeAlias = tuple[str, tuple[int, int], NDArray[np.uint8]]

LINEAR_OF_LEVEL = np.array(_native.srgb_levels(), np.float32)


def color(name: str, value: Any) -> str | list[float]:
    """Text and an array of bytes are sRGB, and other numbers are linear light."""
    if isinstance(value, str):
        return value
    array = numbers(name, value)
    return vector(name, LINEAR_OF_LEVEL[array] if array.dtype == np.uint8 else array)


def surface_color(name: str, value: Any) -> str | list[float]:
    """A colour that is not a light's, so that 0 to 255 is a far likelier meaning than blinding."""
    parts = color(name, value)
    if not isinstance(parts, str) and 8 <= max(parts) <= 255 and not any(part % 1 for part in parts):
        raise InvalidValueError(f'{name} has numbers from 0 to 1; for 0 to 255, give a uint8 array or "#rrggbb"')
    return parts


def colors(name: str, value: Any, count: int) -> NDArray[np.float32]:
    """So many rows of linear RGBA, from sRGB integers or linear floats."""
    array = numbers(name, value)
    if array.shape not in ((count, 3), (count, 4)):
        raise wrong_shape(name, f"{count}×3 or {count}×4", array)
    # Ones and zeros that were typed into a list mean what they would as floats.
    is_levels = array.dtype.kind in "iu" and (array.dtype.kind == "u" or array.max(initial=0) > 1)
    rgba = np.ones((count, 4), np.float32)
    if is_levels:
        levels = _levels(name, array)
        rgba[:, :3] = LINEAR_OF_LEVEL[levels[:, :3]]
        rgba[:, 3 : array.shape[1]] = levels[:, 3:] / np.float32(255)
    else:
        rgba[:, : array.shape[1]] = _fractions(name, array)
    return rgba


def picture(name: str, value: Any) -> NDArray[np.uint8]:
    """H×W×4 bytes, from a file's path or content, a PIL image, a frame, or an array with one to four channels."""
    if isinstance(value, str | os.PathLike):
        return _native.open_picture(path(name, value), None)
    if isinstance(value, bytes):
        return _native.open_picture(name, value)
    if hasattr(value, "getbands") and not value.mode.startswith(("I", "F")):
        value = value.convert("RGBA")
    given = numbers(name, value)
    array = given[..., None] if given.ndim == 2 else given
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        raise wrong_shape(name, "H×W, or H×W×C with up to 4 channels", given)
    if not 1 <= min(array.shape[:2]) <= max(array.shape[:2]) <= _native.MAX_SIDE:
        raise wrong_shape(name, f"from 1 to {_native.MAX_SIDE} pixels a side", given)
    levels, channels = _levels(name, array), array.shape[2]
    if channels == 4:
        return levels
    rgba = np.full((*array.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = levels if channels == 3 else levels[..., :1]
    if channels == 2:
        rgba[..., 3] = levels[..., 1]
    return rgba


def image(output: str, array: Array) -> Image:
    """One view's output, as the binding takes it."""
    return output, (array.shape[1], array.shape[0]), flat(array, array.dtype).view(np.uint8)


def _levels(name: str, array: Array) -> NDArray[np.uint8]:
    if array.dtype.kind in "bf":
        array = np.rint(_fractions(name, array) * 255)
    elif array.dtype.kind == "u" and array.itemsize == 2:
        array = np.rint(array / 257)
    elif array.dtype != np.uint8 and not 0 <= array.min(initial=0) <= array.max(initial=0) <= 255:
        raise InvalidValueError(f"{name} must be integers from 0 to 255, or floats from 0 to 1")
    return array.astype(np.uint8, copy=False)


def _fractions(name: str, array: Array) -> Array:
    # Resampling and optimisers overshoot a little. Any more is another scale.
    if not -0.5 <= array.min(initial=0) <= array.max(initial=0) <= 1.5:
        span = f"{array.min()} to {array.max()}"
        raise InvalidValueError(f"{name} must be floats from 0 to 1, or integers from 0 to 255, but spans {span}")
    fractions: Array = array.astype(np.float32).clip(0, 1)
    return fractions
