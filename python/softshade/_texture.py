"""Pictures laid over a surface."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Converter, Unpack, numbers, optional, read_only, text, unknown, whole, wrong_shape
from ._colors import image, picture


def _wrap(name: str, value: Any) -> list[str]:
    return [text(name, mode) for mode in (value if isinstance(value, tuple | list) else (value, value))]


def _transform(name: str, value: Any) -> Any:
    array = numbers(name, value)
    if array.shape not in ((2, 3), (3, 3)):
        raise wrong_shape(name, "a 2×3 or 3×3 matrix", array)
    return array[:2].astype(float).tolist()


_CONVERTERS: dict[str, Converter] = {
    "wrap": _wrap,
    "filter": text,
    "min_filter": optional(text),
    "transform": _transform,
    "uv_set": lambda name, value: whole(name, value, 0, 1),
}


class TextureKeywords(TypedDict, total=False):
    wrap: str | tuple[str, str]
    filter: str
    min_filter: str | None
    transform: ArrayLike
    uv_set: int


class Texture:
    """A picture, and how it lies over a mesh's `uv`, whose (0, 0) is its bottom left. It never changes.

    Args:
        pixels: An H×W or H×W×C array with its top row first: integers from 0 to 255, uint16, or floats from 0 to 1
            for the same levels. Or a PIL image, a `Frame`, or a file's path or content.
        wrap: "repeat", "clamp" or "mirror"; or one each for u and v.
        filter: "trilinear", or without mipmaps "bilinear" or "nearest".
        min_filter: The filter where texels are smaller than pixels, if it is another.
        transform: A 2×3 matrix that takes (u, v, 1) to the coordinates that are looked up.
    """

    __slots__ = ("_native", "_picture")

    def __init__(
        self,
        pixels: Any,
        *,
        wrap: str | tuple[str, str] = "repeat",
        filter: str = "trilinear",
        min_filter: str | None = None,
        transform: ArrayLike = ((1, 0, 0), (0, 1, 0)),
    ) -> None:
        self._picture = self._native = _native.texture_of(image("color", picture("pixels", pixels)))
        self._native = self.replace(wrap=wrap, filter=filter, min_filter=min_filter, transform=transform)._native

    def replace(self, **fields: Unpack[TextureKeywords]) -> "Texture":
        """A texture that shares this one's picture, with another `wrap`, `filter`, `min_filter` or `transform`."""
        for name in fields.keys() - _CONVERTERS.keys():
            raise TypeError(unknown(name, "a field of Texture", _CONVERTERS))
        converted = {name: _CONVERTERS[name](name, value) for name, value in fields.items()}
        if converted.get("min_filter") is None and ("min_filter" in fields or self.min_filter == self.filter):
            converted["min_filter"] = converted.get("filter", self.filter)
        return wrap_texture(self._native.replace(converted), self._picture)

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A copy of the picture, H×W×4."""
        return read_only(_native.texture_pixels(self._native))

    @property
    def wrap(self) -> tuple[str, str]:
        return self._native.get("wrap")  # type: ignore[no-any-return]

    @property
    def filter(self) -> str:
        return str(self._native.get("filter"))

    @property
    def min_filter(self) -> str:
        return str(self._native.get("min_filter"))

    @property
    def transform(self) -> NDArray[np.float32]:
        return read_only(np.array(self._native.get("transform"), np.float32))

    def __reduce__(self) -> tuple[Any, ...]:
        # Textures that share a picture share `_picture`, so it is pickled once.
        return _restore, (self._picture, {name: self._native.get(name) for name in _CONVERTERS})

    def __repr__(self) -> str:
        height, width, _ = self.pixels.shape
        return f"<Texture {width}×{height}, wrap={self.wrap}, filter={self.filter!r}>"


def wrap_texture(native: _native.Texture, same_picture: _native.Texture) -> Texture:
    texture = object.__new__(Texture)
    texture._native, texture._picture = native, same_picture
    return texture


def _restore(same_picture: _native.Texture, fields: dict[str, Any]) -> Texture:
    return wrap_texture(same_picture.replace(fields), same_picture)


def texture(name: str, value: Any) -> Texture | None:
    return value if value is None or isinstance(value, Texture) else Texture(picture(name, value))
