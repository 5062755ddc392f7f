"""Pictures for materials."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

import softshade as ss

from ._attributes import Array, Checked, instance
from .sampler import FILTERS, WRAPS, Sampler

# For each of `source_channels`, where its channels go among red, green, blue and alpha.
_PLACES = {"R": [0], "RG": [0, 1], "GB": [1, 2], "RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3]}


class Texture:
    """`source` is a PIL image, or an array of bytes or of floats up to 1, with its top row first."""

    sampler = Checked(instance(Sampler))
    # The array that `source` has given out, if any.
    _lent: Array | None

    def __init__(
        self,
        name: str | None = None,
        sampler: Sampler | None = None,
        source: Any = None,
        source_channels: str | None = None,
        width: int | None = None,
        height: int | None = None,
        tex_type: Any = None,
        data_format: Any = None,
    ) -> None:
        if source_channels is not None and source_channels not in _PLACES:
            raise ValueError(f"source_channels must be one of {', '.join(_PLACES)}, not {source_channels!r}")
        self.name, self.sampler, self.source_channels = name, sampler or Sampler(), source_channels
        self.width, self.height, self.tex_type, self.data_format = width, height, tex_type, data_format
        self.source = source

    @property
    def source(self) -> Array | None:
        """H×W×C. A change within it shows when the texture next enters a renderer's picture, as in pyrender."""
        if self._lent is None and self._texture is not None:
            self._lent = self._channels(self._texture).copy()
        return self._lent

    @source.setter
    def source(self, source: Any) -> None:
        self._lent = None
        self._texture: ss.Texture | None = None
        self._sampling: tuple[Any, ...] = ()
        self._derived: dict[Any, tuple[Any, ss.Texture]] = {}
        self._least_alpha = 1.0
        if source is None:
            return
        places = _PLACES[self.source_channels or "RGBA"]
        given = source if hasattr(source, "getbands") else np.asarray(source)
        if isinstance(given, np.ndarray) and given.shape[2:] == (2,) and len(places) == 2:
            pair, given = given, np.zeros((*given.shape[:2], 3), given.dtype)
            given[..., places] = pair
        self._texture = ss.Texture(given)
        pixels = self._texture.pixels
        self.height, self.width, _ = pixels.shape
        if 3 in places:
            self._least_alpha = pixels[..., 3].min() / 255
        elif pixels[..., 3].min() < 255:
            self._texture = ss.Texture(pixels[..., :3])

    def is_transparent(self, cutoff: float = 1.0) -> bool:
        """Whether any alpha is under `cutoff`."""
        return bool(self._least_alpha < cutoff)

    def delete(self) -> None:
        """Does nothing, as there is no OpenGL object to free."""

    def _add_to_context(self) -> None:
        """Takes in what was changed within its source. Scripts call this too."""
        lent = self._lent
        if lent is not None and self._texture is not None and not np.array_equal(lent, self._channels(self._texture)):
            self.source = lent
            self._lent = lent

    def _remove_from_context(self) -> None:
        self.delete()

    def _copy(self) -> "Texture":
        """It shares the picture that is drawn, and so its mipmaps, until either is changed."""
        self._add_to_context()
        self._sampled()
        copied = copy.copy(self)
        copied.sampler, copied._lent = copy.copy(self.sampler), None
        return copied

    def _channels(self, texture: ss.Texture) -> Array:
        places = _PLACES[self.source_channels or "RGBA"]
        return texture.pixels[..., places[0] : places[-1] + 1]

    def _derive(self, make: Callable[..., ss.Texture], *others: ss.Texture | None) -> ss.Texture:
        """What `make` gives for this texture and the others, which is kept until one of them changes."""
        given = self._sampled(), *others
        if make not in self._derived or self._derived[make][0] != given:
            self._derived[make] = given, make(*given)
        return self._derived[make][1]

    def _sampled(self) -> ss.Texture | None:
        """The same object for as long as nothing changes."""
        sampler = self.sampler
        sampling = sampler.magFilter, sampler.minFilter, sampler.wrapS, sampler.wrapT
        if self._texture is not None and sampling != self._sampling:
            self._sampling = sampling
            self._texture = self._texture.replace(
                filter="nearest" if FILTERS[sampler.magFilter] == "nearest" else "trilinear",
                min_filter=FILTERS[sampler.minFilter],
                wrap=(WRAPS[sampler.wrapS], WRAPS[sampler.wrapT]),
            )
        return self._texture
