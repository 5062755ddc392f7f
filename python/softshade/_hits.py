"""What a pixel or a ray meets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Array, Vector, flat, number, numbers, wrong_shape
from ._errors import InvalidValueError
from ._object import Object


@dataclass(frozen=True)
class Hit:
    """The surface at a pixel's centre, from `Scene.pick`. Unlike the outputs, it counts from 0."""

    object: Object
    index: int
    """The object's place in `Scene.objects`."""
    face: int
    triangle: int | None
    """A place in `Mesh.triangles`; None on a line or point."""
    barycentrics: Vector
    position: Vector
    normal: Vector
    """The one that shading uses, on the side that is seen, before any normal map."""
    back: bool
    """Whether the face is seen from behind."""
    cap: bool
    """Whether this is the cap of a section. `face` is then 0, and there is no `triangle`."""


@dataclass(frozen=True, eq=False)
class Hits:
    """The first surface along each ray, from `Scene.cast`. Where a ray misses, all but `distance` are 0."""

    distance: NDArray[np.float32]
    """In the scene's units, whatever the direction's length; infinite for a miss."""
    ids: NDArray[np.int32]
    """As in the output: the object's place in `Scene.objects`, plus 1."""
    faces: NDArray[np.int32]
    """As in the output: the face's place in its mesh, plus 1."""
    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    """Those that shading uses, on the side that is met."""


def cast_rays(scene: _native.Snapshot, origins: Any, directions: Any, near: Any, far: Any) -> Hits:
    starts, ways = _vectors("origins", origins), _vectors("directions", directions)
    try:
        shape = np.broadcast_shapes(starts.shape, ways.shape)
    except ValueError:
        raise InvalidValueError(f"origins of shape {starts.shape} do not match directions of {ways.shape}") from None
    limits = number("near", near), np.inf if far is None else number("far", far)
    if not 0 <= limits[0] <= limits[1]:
        raise InvalidValueError(f"near must be from 0 to far, but they are {near} and {far}")
    rays = [flat(given if given.size == 3 else np.broadcast_to(given, shape), float) for given in (starts, ways)]
    distance = np.empty(shape[:-1], np.float32)
    ids, faces = np.empty(shape[:-1], np.int32), np.empty(shape[:-1], np.int32)
    positions, normals = np.empty(shape, np.float32), np.empty(shape, np.float32)
    _native.cast(
        scene, rays, *limits, (distance.ravel(), [ids.ravel(), faces.ravel()], [positions.ravel(), normals.ravel()])
    )
    return Hits(distance, ids, faces, positions, normals)


def _vectors(name: str, value: Any) -> Array:
    array = numbers(name, value)
    if array.shape[-1:] != (3,):
        raise wrong_shape(name, "3 numbers, or R×3", array)
    if not np.isfinite(array).all():
        raise InvalidValueError(f"{name} must be finite")
    return array
