"""What materials, lights and objects share: typed attributes that stand for a native value's fields."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar, overload

from . import _native
from ._arguments import Converter, unknown

Got = TypeVar("Got")
Given = TypeVar("Given")


class Field(Generic[Got, Given]):
    """An attribute that reads as a `Got`, and can be set to a `Given`."""

    def __init__(self, convert: Converter, doc: str) -> None:
        self.convert, self.__doc__ = convert, doc

    def __set_name__(self, owner: type["Part"], name: str) -> None:
        self.name = name
        owner._fields = {**owner._fields, name: self}

    @overload
    def __get__(self, part: None, owner: type) -> "Field[Got, Given]": ...
    @overload
    def __get__(self, part: "Part", owner: type) -> Got: ...
    def __get__(self, part: "Part | None", owner: type) -> Any:
        return self if part is None else part._get(self.name)

    def __set__(self, part: "Part", value: Given) -> None:
        part._set({self.name: self.convert(self.name, value)})


class Part(_native.Tracked):
    """Holds a native value that never changes, and swaps it for another when a field is set.

    So a bad value changes nothing, and a frame that another thread is drawing is not disturbed.
    """

    __slots__ = ("__weakref__", "_native")
    _fields: ClassVar[dict[str, Field[Any, Any]]] = {}
    _native: Any

    def _get(self, name: str) -> Any:
        return self._native.get(name)

    def _set(self, fields: dict[str, Any]) -> None:
        self._native = self._native.replace(fields)
        self._changed()

    @classmethod
    def _converted(cls, fields: Mapping[str, Any]) -> dict[str, Any]:
        for name in fields.keys() - cls._fields.keys():
            raise TypeError(unknown(name, f"a field of {cls.__name__}", cls._fields))
        return {name: cls._fields[name].convert(name, value) for name, value in fields.items()}

    def _differences(self, default: "Part") -> list[str]:
        """For `repr`: the fields that are not the default's."""
        changed = (name for name in self._fields if self._native.get(name) != default._native.get(name))
        return [f"{name}={brief(self._get(name))}" for name in changed]


def brief(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, tuple | list):
        if len(value) > 16:
            return f"<{len(value)} values>"
        return f"({', '.join(map(brief, value))})"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
