"""pyrender's materials and lights as softshade's.

Each is first boiled down to a tuple of plain values, which is quick to compare with the last frame's.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import softshade as ss

from ._attributes import Array
from .constants import MAX_N_LIGHTS, RenderFlags
from .light import DirectionalLight, Light, PointLight, SpotLight
from .material import MetallicRoughnessMaterial

# What a non-metal mirrors head on.
_F0 = 0.04
# softshade takes whole numbers from 8 up for bytes that were given by mistake. This is past white anyway.
_BRIGHTEST = 7.5


class Lighting(NamedTuple):
    """What every material's look depends on in this frame."""

    is_flat: bool
    # Flat colours reach the picture as they are. That is quickest if they are taken for sRGB, but only linear light is
    # mixed across a face as OpenGL mixes them.
    is_srgb: bool
    has_lamps: bool
    # pyrender's ambient light only multiplies the base colour, and softshade's is mirrored too. So materials give it
    # off themselves where they all can. None leaves it to a light.
    baked_ambient: tuple[float, ...] | None


class Surface(NamedTuple):
    color: tuple[float, ...]
    emission: tuple[float, ...]
    metallic: float
    roughness: float
    transparency: str | float
    maps: tuple[ss.Texture | None, ...]
    has_colors: bool
    lighting: Lighting


def can_bake_ambient(source: MetallicRoughnessMaterial, has_colors: bool, has_lamps: bool) -> bool:
    """Under lamps it becomes emission, which has one map and no vertex colours."""
    maps_clash = source.emissiveTexture or (source.baseColorTexture and source.emissiveFactor.any())
    return source.occlusionTexture is None and not (has_lamps and (has_colors or maps_clash))


def surface_of(source: MetallicRoughnessMaterial, has_colors: bool, lighting: Lighting) -> Surface:
    maps = source.baseColorTexture, source.emissiveTexture, source.normalTexture, source.occlusionTexture
    return Surface(
        tuple(source.baseColorFactor.tolist()),
        tuple(source.emissiveFactor.tolist()),
        source.metallicFactor,
        source.roughnessFactor,
        source.alphaCutoff if source.alphaMode == "MASK" else source.alphaMode.lower(),
        tuple(None if texture is None else texture._sampled() for texture in (*maps, source.metallicRoughnessTexture)),
        has_colors,
        lighting,
    )


def material(surface: Surface) -> ss.Material:
    texture, emission_map, normal_map, occlusion_map, finish_map = surface.maps
    is_flat, is_srgb, has_lamps, ambient = surface.lighting
    color, opacity = _held(surface.color[:3]), min(max(surface.color[3], 0), 1)
    fields: dict[str, Any] = {"texture": texture, "opacity": opacity, "transparency": surface.transparency}
    if is_flat:
        return ss.Material(levels(color) if is_srgb else color, unlit=True, vertex_colors=True, **fields)

    # pyrender multiplies by the factor twice.
    fields |= {"emission": np.square(surface.emission), "emission_map": emission_map, "vertex_colors": True}
    if ambient is not None and not has_lamps:
        return ss.Material(_held(color * ambient), unlit=True, **fields)
    if ambient is not None and any(ambient):
        fields |= {"emission": fields["emission"] + _held(color * ambient), "emission_map": texture}

    if texture is None and finish_map is None:
        fields |= _lobes(color, surface.metallic, surface.has_colors)
    else:
        fields |= {"diffuse": color * (1 - _F0 * (1 - surface.metallic)), "metallic": surface.metallic}
    fields |= {"normal_map": normal_map, "occlusion_map": occlusion_map, "metallic_roughness_map": finish_map}
    return ss.Material(roughness=surface.roughness, **fields)


def _lobes(color: Array, metallic: float, has_colors: bool) -> dict[str, Any]:
    """pyrender has one lobe whose F₀ is between a non-metal's and a metal's, where glTF now mixes two finished lobes.

    `ambient` leaves out what the lobe will mirror of an ambient light.
    """
    f0 = np.minimum(_F0 + metallic * (color - _F0), 0.999)
    diffuse = color * ((1 - _F0) * (1 - metallic))
    if not has_colors:
        ambient = _held((color - f0) / (1 - f0))
        return {"diffuse": diffuse, "ambient": ambient, "metallic": 0.0, "ior": 0.0, "specular_tint": f0}
    # Vertex colours tint pyrender's highlight too, which here only a metal's does.
    both = diffuse * (1 - f0) + f0
    share = min(float(f0.sum() / max(both.sum(), 1e-9)), 0.999)
    ambient = _held((color - share * both) / (1 - share))
    return {"diffuse": both, "ambient": ambient, "metallic": share, "specular_weight": 0.0}


def label(color: tuple[float, ...]) -> ss.Material:
    if len(color) != 3 or not 0 <= min(color) <= max(color) <= 255:
        raise ValueError(f"each colour in seg_node_map must be three numbers from 0 to 255, not {color}")
    return ss.Material(np.rint(color).astype(np.uint8), unlit=True, transparency="opaque")


def levels(fractions: Array) -> Array:
    """As bytes, which softshade reads as sRGB and so puts in the picture as they are."""
    return np.asarray(np.rint(fractions.clip(0, 1) * 255), np.uint8)


def _held(color: Any) -> Array:
    return np.asarray(np.minimum(np.maximum(color, 0), _BRIGHTEST))


class Lamp(NamedTuple):
    """A light, where it stands in this frame. A directional one has no position, and a point light no direction."""

    position: tuple[float, ...] | None
    direction: tuple[float, ...] | None
    cone: tuple[float, float] | None
    color: tuple[float, ...]
    intensity: float
    shadows: bool


def nearest_lights(lit: Sequence[Array], lights: list[tuple[Light, Array]]) -> list[tuple[Light, Array]]:
    """Scripts with a dozen lights count on pyrender's using only a few. `lit` has the poses of the meshes."""
    if len(lights) <= MAX_N_LIGHTS or not lit:
        return lights
    middle = np.mean([pose[:3, 3] for pose in lit], axis=0).tolist()
    # Rounded, so that of those at one distance the first are kept.
    by_distance = sorted(lights, key=lambda placed: float(f"{math.dist(placed[1][:3, 3], middle):.6g}"))
    kinds = DirectionalLight, SpotLight, PointLight
    return [one for kind in kinds for one in [each for each in by_distance if isinstance(each[0], kind)][:MAX_N_LIGHTS]]


def lamp_of(source: Light, pose: Array, flags: int) -> Lamp:
    (_, _, x, left), (_, _, y, up), (_, _, z, front), _ = pose.tolist()
    position, direction, power = (left, up, front), (-x, -y, -z), (tuple(source.color.tolist()), source.intensity)
    if isinstance(source, DirectionalLight):
        return Lamp(None, direction, None, *power, bool(flags & RenderFlags.SHADOWS_DIRECTIONAL))
    if isinstance(source, SpotLight):
        cone = math.degrees(source.innerConeAngle), math.degrees(source.outerConeAngle)
        return Lamp(position, direction, cone, *power, bool(flags & RenderFlags.SHADOWS_SPOT))
    return Lamp(position, None, None, *power, bool(flags & RenderFlags.SHADOWS_POINT))


def light(lamp: Lamp) -> ss.Light:
    fields: dict[str, Any] = {name: value for name, value in lamp._asdict().items() if value is not None}
    fields["intensity"] = max(lamp.intensity, 0) / math.pi
    if lamp.position is None:
        return ss.Light.directional(**fields)
    return (ss.Light.point if lamp.cone is None else ss.Light.spot)(falloff="quadratic", **fields)


def ambient_light(color: tuple[float, ...]) -> ss.Light:
    return ss.Light.ambient(color=color)
