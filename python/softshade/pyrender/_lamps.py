"""pyrender's lights as softshade's, and which of them shine on each node."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import softshade as ss

from ._attributes import Array
from ._view import View
from .constants import MAX_N_LIGHTS, RenderFlags
from .light import DirectionalLight, Light, PointLight, SpotLight

_SHADOW_FLAGS: dict[type[Light], int] = {
    DirectionalLight: RenderFlags.SHADOWS_DIRECTIONAL,
    SpotLight: RenderFlags.SHADOWS_SPOT,
    PointLight: RenderFlags.SHADOWS_POINT,
}
# Of OpenGL's usual 32 texture units, those that pyrender leaves for shadow maps.
_SHADOW_MAPS = 26


class Lamp(NamedTuple):
    """A light, where it stands in this frame. A directional one has no position, and a point light no direction."""

    position: tuple[float, ...] | None
    direction: tuple[float, ...] | None
    cone: tuple[float, float] | None
    color: tuple[float, ...]
    intensity: float
    shadows: bool


def can_shine(source: Light, pose: Array) -> bool:
    return bool(np.isfinite(pose).all()) and (isinstance(source, PointLight) or bool(pose[:3, 2].any()))


def nearest_lights(lit: Sequence[Array], lights: Sequence[tuple[Light, Array]], flags: int) -> list[tuple[int, ...]]:
    """For each pose in `lit`, the places of its lights. Scripts with a dozen count on pyrender's using only a few."""
    if len(lights) <= MAX_N_LIGHTS or not lit:
        return [tuple(range(len(lights)))] * len(lit)
    offsets = np.array([pose[:3, 3] for _, pose in lights]) - np.array(lit)[:, None, :3, 3]
    distances = np.sqrt(np.square(offsets).sum(axis=2))
    # Rounded, so that of those at one distance the first are kept.
    distances = np.round(distances / distances.max(axis=1, keepdims=True, initial=1e-300), 6)
    chosen = []
    for kind, most in _limits(flags).items():
        own = np.flatnonzero([isinstance(source, kind) for source, _ in lights])
        chosen.append(own[distances[:, own].argsort(axis=1, kind="stable")[:, :most]])
    return list(map(tuple, np.sort(np.hstack(chosen), axis=1).tolist()))


def _limits(flags: int) -> dict[type[Light], int]:
    """The kinds that cast shadows share out the maps, and may then have that many lights."""
    casting = [kind for kind, flag in _SHADOW_FLAGS.items() if flags & flag]
    share, rest = divmod(_SHADOW_MAPS, len(casting) or 1)
    return dict.fromkeys(_SHADOW_FLAGS, MAX_N_LIGHTS) | {
        kind: share + rest * (kind is DirectionalLight) for kind in casting
    }


def lamp_of(source: Light, pose: Array, view: View, flags: int) -> Lamp:
    origin, axis = pose[:, 3], -pose[:, 2]
    if view.warp is not None:
        origin, axis = view.warp @ origin, view.mirror @ axis
    position, direction = tuple(origin[:3].tolist()), tuple(axis[:3].tolist())
    casts = any(flags & flag and isinstance(source, kind) for kind, flag in _SHADOW_FLAGS.items())
    rest = tuple(source.color.tolist()), source.intensity, casts
    if isinstance(source, DirectionalLight):
        return Lamp(None, direction, None, *rest)
    if isinstance(source, SpotLight):
        cone = math.degrees(source.innerConeAngle), math.degrees(source.outerConeAngle)
        return Lamp(position, direction, cone, *rest)
    return Lamp(position, None, None, *rest)


def light(lamp: Lamp) -> ss.Light:
    fields: dict[str, Any] = {name: value for name, value in lamp._asdict().items() if value is not None}
    fields["intensity"] = max(lamp.intensity, 0) / math.pi
    if lamp.position is None:
        return ss.Light.directional(**fields)
    return (ss.Light.point if lamp.cone is None else ss.Light.spot)(falloff="quadratic", **fields)


def ambient_light(color: tuple[float, ...]) -> ss.Light:
    return ss.Light.ambient(color=color)
