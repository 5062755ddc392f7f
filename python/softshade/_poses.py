"""The transforms and vertices that each frame of one call has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arguments import MATRIX_ROUNDING, Array, flat, numbers, wrong_shape, wrong_type
from ._errors import InvalidValueError
from ._mesh import Mesh
from ._object import Object

# An array with a row for each frame, and the places of the objects that it is for.
Track = tuple[list[int], Array]


class Poses:
    def __init__(self, objects: Sequence[Object], transforms: Any, vertices: Any) -> None:
        places: dict[int, list[int]] = {}
        for nth, placed in enumerate(objects):
            places.setdefault(id(placed), []).append(nth)
            places.setdefault(id(placed.mesh), []).append(nth)
        moved = [(at, _matrices(array)) for _, at, array in _items("transforms", transforms, (Object,), places)]
        deformed = [
            (at, _shapes(array, key if isinstance(key, Mesh) else key.mesh))
            for key, at, array in _items("vertices", vertices, (Mesh, Object), places)
        ]
        counts = sorted({len(array) for _, array in moved + deformed})
        if len(counts) != 1:
            cause = f"must all have one number of poses, not {counts}" if counts else "name nothing to move"
            raise InvalidValueError(f"transforms and vertices {cause}")
        self.count = counts[0]
        self.tracks: list[list[Track]] = [[(at, flat(rows, float)) for at, rows in kind] for kind in (moved, deformed)]

    def views(self, views: list[Any]) -> list[Any]:
        """One for each pose."""
        if len(views) not in (1, self.count):
            raise InvalidValueError(f"camera must be one, or one for each of the {self.count} poses, not {len(views)}")
        return views * self.count if len(views) == 1 else views


def _items(
    name: str, given: Any, kinds: tuple[type, ...], places: dict[int, list[int]]
) -> list[tuple[Any, list[int], Array]]:
    keys = " or ".join(kind.__name__ for kind in kinds)
    if not isinstance(given, Mapping | None):
        raise wrong_type(name, f"a dict of arrays by {keys}", given)
    for key in given or ():
        if not isinstance(key, kinds):
            raise wrong_type(f"a key of {name}", f"a softshade.{keys}", key)
        if id(key) not in places:
            raise InvalidValueError(f"{name} has {key!r}, which is not in the scene")
    return [(key, places[id(key)], numbers(name, array)) for key, array in (given or {}).items()]


def _matrices(array: Array) -> Array:
    if array.shape[1:] not in ((4, 4), (3, 4)):
        raise wrong_shape("transforms", "N×4×4 or N×3×4 for each object", array)
    if not (np.abs(array[:, 3:] - (0, 0, 0, 1)) <= MATRIX_ROUNDING).all():
        raise InvalidValueError("transforms must have [0, 0, 0, 1] as each last row; are the matrices transposed?")
    return _finite("transforms", array[:, :3])


def _shapes(array: Array, mesh: Mesh) -> Array:
    count = mesh._native.counts()[0]
    if array.shape[1:] != (count, 3):
        raise wrong_shape("vertices", f"N×{count}×3 for this mesh", array)
    return _finite("vertices", array)


def _finite(name: str, array: Array) -> Array:
    if not -1e38 < float(array.min(initial=0)) <= float(array.max(initial=0)) < 1e38:
        pose = (np.abs(array.astype(float)) < 1e38).all(axis=(1, 2)).argmin()
        raise InvalidValueError(f"{name} must be finite and within ±1e38, but are not in pose {pose}")
    return array
