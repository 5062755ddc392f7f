"""From whatever users pass to plain values and arrays. Each function takes the argument's name, for its errors."""

import os
import sys
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Unpack as Unpack
elif sys.version_info >= (3, 11):
    from typing import Unpack as Unpack
else:

    class Unpack:
        """Python 3.10 has none, and only type checkers read it."""

        def __class_getitem__(cls, keywords):
            return Any


T = TypeVar("T")
Array: TypeAlias = NDArray[Any]
Path: TypeAlias = str | os.PathLike[str]
Switch: TypeAlias = bool | np.bool_
Vector: TypeAlias = tuple[float, float, float]
Converter: TypeAlias = Callable[[str, Any], Any]

# How far a matrix's zeros and ones may be off. One that was inverted in float32 is not exact.
MATRIX_ROUNDING = 1e-4


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {'None' if value is None else type(value).__name__}")


def wrong_shape(name: str, wanted: str, array: Array) -> InvalidValueError:
    return InvalidValueError(f"{name} must be {wanted}, not of shape {array.shape}")


def unknown(name: object, what: str, known: Collection[str]) -> str:
    nearest = get_close_matches(str(name), known, 1)
    return f"{name!r} is not {what}; " + (f"did you mean {nearest[0]!r}?" if nearest else f"try {', '.join(known)}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, f"a softshade.{kind.__name__}", value)
    return value


def several(name: str, values: Any, kind: type[T]) -> list[T]:
    """Takes one for a list of one."""
    if isinstance(values, kind):
        return [values]
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise wrong_type(name, f"a softshade.{kind.__name__} or a list of them", values)
    return [v if isinstance(v, kind) else instance(f"{name}[{nth}]", v, kind) for nth, v in enumerate(values)]


def numbers(name: str, value: Any) -> Array:
    """An array of booleans, integers or floats, of any shape."""
    if hasattr(value, "detach"):
        # A PyTorch tensor, which NumPy refuses if it has a gradient or is on a GPU.
        value = value.detach().cpu()
    if value is None or is_ragged(value):
        raise wrong_type(name, "numbers", value) if value is None else InvalidValueError(f"{name} has uneven rows")
    try:
        array = np.asarray(value)
        array = array.astype(float) if array.dtype == object else array
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must be numbers, in an array or in even lists: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype.type.__name__.rstrip('_')}")
    return array


def is_ragged(value: Any) -> bool:
    """Whether it is a list of rows of several lengths."""
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object)
    try:
        return is_list and len(set(map(len, value))) > 1
    except TypeError:
        return False


def rows(name: str, value: Any, columns: int, count: int | None = None) -> Array:
    array = numbers(name, value)
    if array.ndim != 2 or array.shape[1] != columns or count not in (None, len(array)):
        raise wrong_shape(name, f"{'N' if count is None else count}×{columns}", array)
    return array


def flat(array: Array, dtype: DTypeLike) -> Array:
    """As the binding reads it. It is a copy only if it has to be."""
    with np.errstate(over="ignore", invalid="ignore"):
        array = np.ascontiguousarray(array, dtype).reshape(-1)
    return array if array.flags.aligned else array.copy()


def indices(name: str, value: Any, count: int) -> Array:
    """Whole numbers under `count`, which may have been read as floats."""
    array = numbers(name, value)
    if array.dtype.kind == "b" or (array.dtype.kind == "f" and (array != np.floor(array)).any()):
        raise InvalidValueError(f"{name} must be whole numbers")
    for extreme in (array.min().item(), array.max().item()) if array.size else ():
        if not 0 <= extreme < count:
            hint = "; do they count from 1?" if extreme == count and array.min() == 1 else ""
            raise InvalidValueError(f"{name} must be from 0 to {count - 1}, not {extreme}{hint}")
    return array


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For a copy of what the library holds, so that writing to it is an error and not a change that is lost."""
    array.flags.writeable = False
    return array


def number(name: str, value: Any) -> float:
    array = numbers(name, value)
    if array.size != 1:
        raise wrong_shape(name, "one number", array)
    return float(array.item())


def whole(name: str, value: Any, least: int, most: int) -> int:
    given = value if isinstance(value, int) else number(name, value)
    if not least <= given <= most or given % 1:
        raise InvalidValueError(f"{name} must be a whole number from {least} to {most}, not {value}")
    return int(given)


def vector(name: str, value: Any, length: int = 3) -> list[float]:
    array = numbers(name, value)
    if array.size != length:
        raise wrong_shape(name, f"{length} numbers", array)
    return [float(part) for part in array.ravel().tolist()]


def affine(name: str, value: Any) -> list[list[float]]:
    """The top three rows of a 4×4 or 3×4 matrix."""
    array = numbers(name, value)
    if array.shape not in ((4, 4), (3, 4)):
        raise wrong_shape(name, "a 4×4 or 3×4 matrix", array)
    matrix: list[list[float]] = array.astype(float, copy=False).tolist()
    for x, y, z, w in matrix[3:]:
        if not all(abs(part) <= MATRIX_ROUNDING for part in (x, y, z, w - 1)):
            raise InvalidValueError(f"{name} must have [0, 0, 0, 1] as its last row; is the matrix transposed?")
    return matrix[:3]


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a string", value)
    return value


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a path", value)
    return os.fsdecode(value)


def optional(convert: Converter) -> Converter:
    return lambda name, value: None if value is None else convert(name, value)
