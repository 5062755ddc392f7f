"""Attributes that are checked and converted when they are set, as pyrender's are."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from softshade._arguments import MATRIX_ROUNDING

T = TypeVar("T")
Array: TypeAlias = NDArray[Any]
Converter: TypeAlias = Callable[[str, Any], T]


class Checked(Generic[T]):
    """With no `__get__`, it is read straight from the instance's dict, at the speed of a plain attribute."""

    def __init__(self, convert: Converter[T]) -> None:
        self.convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        # pyrender keeps each under this name, and scripts reach for it.
        setattr(owner, f"_{name}", property(lambda held: vars(held)[name], self.__set__))

    def __set__(self, instance: object, value: Any) -> None:
        instance.__dict__[self.name] = self.convert(self.name, value)

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> T: ...


def optional(convert: Converter[T]) -> Converter[T | None]:
    return lambda name, value: None if value is None else convert(name, value)


def default(fallback: Any, convert: Converter[T]) -> Converter[T]:
    return lambda name, value: convert(name, fallback if value is None else value)


def instance(kind: type[T]) -> Converter[T]:
    def convert(name: str, value: Any) -> T:
        if not isinstance(value, kind):
            raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
        return value

    return convert


def one_of(*choices: T) -> Converter[T]:
    def convert(name: str, value: T) -> T:
        if value not in choices:
            raise ValueError(f"{name} must be one of {choices}, not {value!r}")
        return value

    return convert


def number(least: float = -math.inf, most: float = math.inf) -> Converter[float]:
    def convert(name: str, value: Any) -> float:
        try:
            given = float(value.item() if hasattr(value, "item") else value)
        except (TypeError, ValueError):
            raise TypeError(f"{name} must be a number, not {value!r}") from None
        if not least <= given <= most:
            raise ValueError(f"{name} must be from {least:g} to {most:g}, not {given}")
        return given

    return convert


def positive(name: str, value: Any) -> float:
    given = number()(name, value)
    if given <= 0:
        raise ValueError(f"{name} must be greater than 0, not {given}")
    return given


def switch(name: str, value: Any) -> bool:
    return bool(value)


def array(name: str, value: Any, dtype: Any = None) -> Array:
    """The caller's own if it can be, as in pyrender, so that changes to it show."""
    try:
        given = np.asarray(value, dtype)
        return given if given.dtype.kind in "iuf" else given.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None


def fractions(name: str, value: Any) -> Array:
    """Integers run to 255, even in [1, 1, 1], and floats to 1."""
    colors = array(name, value, np.float32)
    return colors / np.float32(255) if np.asarray(value).dtype.kind in "iu" else colors


def with_channels(colors: Array, count: int) -> Array:
    """Cut short, or padded with ones."""
    padded = np.ones((*colors.shape[:-1], count), np.float32)
    padded[..., : colors.shape[-1]] = colors[..., :count]
    return padded


def color(channels: int) -> Converter[Array]:
    def convert(name: str, value: Any) -> Array:
        parts = fractions(name, value).squeeze()
        if parts.ndim > 1:
            raise ValueError(f"{name} must be one colour, not of shape {parts.shape}")
        return with_channels(parts if parts.ndim else parts.repeat(channels), channels)

    return convert


def matrix(name: str, value: Any, *, is_homogeneous: bool = False) -> Array:
    """One that is homogeneous may have any number in its last corner, and NaN anywhere."""
    pose = array(name, value)
    if pose.shape != (4, 4):
        raise ValueError(f"{name} must be 4×4, not of shape {pose.shape}")
    x, y, z, w = pose[3].tolist()
    error = abs(x) + abs(y) + abs(z)
    if error > MATRIX_ROUNDING if is_homogeneous else not error + abs(w - 1) <= MATRIX_ROUNDING:
        raise ValueError(f"{name} must have [0, 0, 0, 1] as its last row; is the matrix transposed?")
    return pose
