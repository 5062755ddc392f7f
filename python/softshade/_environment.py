"""Light from all around."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import flat, numbers, path, read_only, wrong_shape
from ._colors import LINEAR_OF_LEVEL, picture


class Environment:
    """An equirectangular map of the light from every direction. It never changes, and scenes can share one.

    A scene turns and scales it by `environment_rotation` and `environment_intensity`.

    Args:
        source: "studio", which is built in; the path of an .hdr, an .exr or a picture; H×W×3 floats of radiance in
            linear light, with the zenith in the first row; or an 8-bit picture in sRGB.
    """

    __slots__ = ("_native",)
    _native: _native.Environment

    def __init__(self, source: Any) -> None:
        self._native = environment("source", source)._native

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        width, height = self._native.size()
        return width, height

    @property
    def radiance(self) -> NDArray[np.float32]:
        """A copy of the map, H×W×3."""
        return read_only(self._native.radiance())

    def __reduce__(self) -> tuple[Any, ...]:
        return Environment, (self.radiance,)

    def __repr__(self) -> str:
        return "<Environment {}×{}>".format(*self.size)


def wrap_environment(native: _native.Environment) -> Environment:
    wrapped = object.__new__(Environment)
    wrapped._native = native
    return wrapped


def environment(name: str, value: Any) -> Environment:
    if isinstance(value, Environment):
        return value
    if isinstance(value, str | os.PathLike):
        return wrap_environment(_native.Environment.named(path(name, value)))
    array = numbers(name, value)
    if array.dtype.kind != "f":
        array = LINEAR_OF_LEVEL[picture(name, value)]
    if (
        array.ndim != 3
        or array.shape[2] not in (3, 4)
        or not 1 <= min(array.shape) <= max(array.shape) <= _native.MAX_SIDE
    ):
        raise wrong_shape(name, f"H×W×3, with up to {_native.MAX_SIDE} pixels a side", array)
    return wrap_environment(_native.Environment((array.shape[1], array.shape[0]), flat(array[..., :3], np.float32)))
