"""Users' own shaders, and their uniforms."""

import os
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, TypeAlias

import numpy as np

from ._arguments import Path, numbers, path, text, wrong_type
from ._native import Shader
from ._texture import Texture, texture, wrap_texture

ShaderLike: TypeAlias = Path | Shader


def shader(name: str, value: Any) -> Shader | None:
    """From GLSL, or from its file's path."""
    if value is None or isinstance(value, Shader):
        return value
    return Shader.compile(path(name, value), name == "vertex_shader")


def uniforms(name: str, value: Any) -> list[list[Any]]:
    """As pairs of a name and numbers, a colour's text, a `Texture`, or more pairs."""
    if not isinstance(value, Mapping):
        raise wrong_type(name, "a dict of values by name", value)
    return [[text(name, key), _uniform(key, each)] for key, each in value.items()]


def _uniform(name: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return uniforms(name, value)
    if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        return [_uniform(name, item) for item in value]
    if isinstance(value, str) and value.startswith("#"):
        return value
    if not isinstance(value, str | bytes | os.PathLike | Texture) and not hasattr(value, "getbands"):
        array = numbers(name, value)
        if not _is_picture(array):
            return array.astype(float).reshape(-1).tolist()
    return texture(name, value)


def _is_picture(array: np.ndarray[Any, Any]) -> bool:
    """No vector or matrix is of bytes, or has a side over 4 but for its array's length."""
    return array.ndim >= 2 and (array.dtype in (np.uint8, np.uint16) or max(array.shape[1:]) > 4)


def unwrapped(value: Any) -> Any:
    """With native textures."""
    if isinstance(value, list):
        return [unwrapped(item) for item in value]
    return value._native if isinstance(value, Texture) else value


class Uniforms(MutableMapping[str, Any]):
    """A material's uniforms, to change between frames. Each reads as a number, a tuple of them or a `Texture`."""

    __slots__ = ("_get", "_set")

    def __init__(self, get: Callable[[], dict[str, Any]], set_all: Callable[[dict[str, Any]], None]) -> None:
        self._get, self._set = get, set_all

    def __getitem__(self, name: str) -> Any:
        value = self._get()[name]
        return value if isinstance(value, float | tuple) else wrap_texture(value, value)

    def __setitem__(self, name: str, value: Any) -> None:
        self._set({**self, name: value})

    def __delitem__(self, name: str) -> None:
        kept = dict(self)
        del kept[name]
        self._set(kept)

    def __iter__(self) -> Iterator[str]:
        return iter(self._get())

    def __len__(self) -> int:
        return len(self._get())

    def __repr__(self) -> str:
        return repr(dict(self))
