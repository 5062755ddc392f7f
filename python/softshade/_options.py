"""The command's options as keywords. Their names and help come from the library's table."""

import os
from collections.abc import Iterator, Mapping, MutableMapping
from types import MappingProxyType
from typing import Any

from . import _native
from ._arguments import MATRIX_ROUNDING, affine, number, numbers, path, text, unknown, vector, wrong_shape, wrong_type
from ._colors import color
from ._environment import Environment, environment
from ._errors import InvalidValueError
from ._shaders import shader, uniforms, unwrapped
from ._texture import Texture, texture

_TABLE = _native.setting_table()

OPTIONS: Mapping[str, str] = MappingProxyType({name: help for name, _, help, _ in _TABLE})
"""Each option's name, and a line about it."""

# Those that a `Camera` holds. `camera` itself chooses among a file's.
VIEW_OPTIONS = [name for name, acts_on, _, _ in _TABLE if name == "size" or (acts_on == "Camera" and name != "camera")]
_COLORS = {name for name, _, _, kind in _TABLE if kind == "Color"}


def plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """As booleans, numbers, strings, lists, textures and environments. An option that is None is not given."""
    for name in options.keys() - OPTIONS.keys():
        raise TypeError(unknown(name, "an option", OPTIONS))
    return {name: _plain(name, value) for name, value in options.items() if value is not None}


def _plain(name: str, value: Any) -> Any:
    # Pictures are held, and not their paths, so that a pickled scene needs no files.
    if name == "environment":
        return environment(name, value)
    if name == "backdrop":
        if isinstance(value, str | os.PathLike):
            value = _native.open_photograph(path(name, value), None)
        elif isinstance(value, bytes):
            value = _native.open_photograph(name, value)
        return texture(name, value)
    if name in ("shader", "vertex_shader"):
        return shader(name, value)
    if name == "uniforms":
        return value if isinstance(value, list) else uniforms(name, value)
    if name == "joints" and not isinstance(value, str):
        if not isinstance(value, Mapping | list):
            raise wrong_type(name, "a dict of numbers by name", value)
        return [[text(name, key), v if isinstance(v, str) else number(key, v)] for key, v in dict(value).items()]
    if name in ("hide", "only"):
        names = value if isinstance(value, list | tuple | set) else [value]
        return [one if isinstance(one, str) else number(name, one) for one in names]
    if isinstance(value, str | bool | float):
        return value
    if isinstance(value, os.PathLike):
        return path(name, value)
    if name in _COLORS:
        return color(name, value)
    # A camera for each frame is made of these, and NumPy would take longer over them than all the rest does.
    if type(value) is list and len(value) == (4 if name == "intrinsics" else 3) and set(map(type, value)) == {float}:
        return value.copy()
    array = numbers(name, value)
    if name == "intrinsics":
        return intrinsics(name, array)
    if name == "world_to_camera" and array.ndim == 2:
        return affine(name, array)
    return (array if array.dtype == bool else array.astype(float)).squeeze().tolist()


def intrinsics(name: str, value: Any) -> list[float]:
    """fx, fy, cx, cy and any skew, from those or from a camera matrix, which some data sets pad to 4×4."""
    array = numbers(name, value)
    if array.shape in ((4,), (5,)):
        return vector(name, array, array.size)
    if array.shape not in ((3, 3), (4, 4)):
        raise wrong_shape(name, "a 3×3 matrix, or fx, fy, cx and cy", array)
    fx, skew, cx, below, fy, cy, x, y, one = vector(name, array[:3, :3], 9)
    if not all(abs(part) <= MATRIX_ROUNDING for part in (below, x, y, one - 1)):
        raise InvalidValueError(f"{name} must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], row by row")
    return [fx, fy, cx, cy] if abs(skew) <= MATRIX_ROUNDING else [fx, fy, cx, cy, skew]


def settings(options: dict[str, Any], base: _native.Settings | None = None) -> _native.Settings:
    """From `plain` options."""
    native = {name: unwrapped(v) if name == "uniforms" else v for name, v in options.items()}
    native |= {name: v._native for name, v in options.items() if isinstance(v, Texture | Environment)}
    return (base or _native.Settings()).replace(native)


def only_view(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in VIEW_OPTIONS}


class Options(MutableMapping[str, Any]):
    """A scene's options, which override its objects, lights and camera in every frame. See `OPTIONS`.

    A value is checked when it is set, and a file that it names is read then.
    """

    __slots__ = ("_native", "_values")

    def __init__(self, options: Mapping[str, Any] = MappingProxyType({})) -> None:
        self._adopt(_native.Settings(), {}, plain(options))

    def _adopt(self, native: _native.Settings, values: dict[str, Any], more: dict[str, Any]) -> None:
        if more:
            native = settings(more, native)
            native.check()
        self._native, self._values = native, values | more

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        given = plain({name: value})
        if not given:
            self.pop(name, None)
        elif given[name] != self._values.get(name):
            self._adopt(self._native, self._values, given)

    def __delitem__(self, name: str) -> None:
        kept = dict(self._values)
        del kept[name]
        self._adopt(_native.Settings(), {}, kept)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (self._values,)

    def __repr__(self) -> str:
        return f"Options({self._values})"
