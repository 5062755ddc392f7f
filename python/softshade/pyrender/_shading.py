"""pyrender's materials as softshade's.

Each is first boiled down to a tuple of plain values, which is quick to compare with the last frame's.
"""

from typing import Any, NamedTuple

import numpy as np

import softshade as ss
from softshade._colors import LINEAR_OF_LEVEL

from ._attributes import Array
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
    transparency: str
    maps: tuple[ss.Texture | None, ...]
    has_colors: bool
    lighting: Lighting


def can_bake_ambient(source: MetallicRoughnessMaterial, has_colors: bool, has_lamps: bool) -> bool:
    """Under lamps it becomes emission, which has one map and no vertex colours."""
    is_textured = source.baseColorTexture or source.occlusionTexture
    return not (has_lamps and (has_colors or source.emissiveTexture or (is_textured and source.emissiveFactor.any())))


def surface_of(source: MetallicRoughnessMaterial, has_colors: bool, lighting: Lighting) -> Surface:
    maps = source.baseColorTexture, source.emissiveTexture, source.normalTexture, source.metallicRoughnessTexture
    base, *others = (None if texture is None else texture._sampled() for texture in maps)
    if source.occlusionTexture is not None and source.occlusionTexture._sampled() and not lighting.is_flat:
        base = source.occlusionTexture._derive(_occluded, base)
    return Surface(
        tuple(source.baseColorFactor.tolist()),
        tuple(source.emissiveFactor.tolist()),
        source.metallicFactor,
        source.roughnessFactor,
        _transparency(source),
        (base, *others),
        has_colors,
        lighting,
    )


def material(surface: Surface) -> ss.Material:
    texture, emission_map, normal_map, finish_map = surface.maps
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
    fields |= {"normal_map": normal_map, "metallic_roughness_map": finish_map}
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


def _transparency(source: MetallicRoughnessMaterial) -> str:
    """pyrender cuts nothing out, whatever the mode."""
    return "blend" if source.alphaMode == "BLEND" else "opaque"


def _occluded(occlusion: ss.Texture, base: ss.Texture | None) -> ss.Texture:
    """pyrender's occlusion darkens all light, as a darker base colour does."""
    layers = [occlusion.pixels[..., :1], np.full((1, 1, 4), 255, np.uint8) if base is None else base.pixels]
    height, width = (max(layer.shape[axis] for layer in layers) for axis in (0, 1))
    shade, pixels = (
        layer[np.arange(height) * len(layer) // height][:, np.arange(width) * layer.shape[1] // width]
        for layer in layers
    )
    darkened = _srgb(LINEAR_OF_LEVEL[:, None] * (np.arange(256) / 255))
    pixels[..., :3] = darkened[pixels[..., :3], shade]
    return _sampled_as(base or occlusion, pixels)


class Alphas(NamedTuple):
    """A surface whose red tells whether it blends, and whose green is its alpha."""

    alpha: float
    blends: bool
    texture: ss.Texture | None
    has_colors: bool


def alphas_of(source: MetallicRoughnessMaterial, blends: bool, has_colors: bool) -> Alphas:
    texture = source.baseColorTexture
    derived = texture._derive(_alpha_as_green) if texture is not None and texture.is_transparent() else None
    return Alphas(min(max(float(source.baseColorFactor[3]), 0), 1), blends, derived, has_colors)


def alpha_material(surface: Alphas) -> ss.Material:
    alpha, blends, texture, has_colors = surface
    fields: dict[str, Any] = {"texture": texture, "opacity": alpha, "transparency": "blend" if blends else "opaque"}
    return ss.Material([float(blends), alpha, 0.0], unlit=True, vertex_colors=has_colors, **fields)


def _alpha_as_green(texture: ss.Texture) -> ss.Texture:
    pixels = texture.pixels.copy()
    pixels[..., 0], pixels[..., 1] = 255, _srgb(np.arange(256) / 255)[pixels[..., 3]]
    return _sampled_as(texture, pixels)


def holdout(shown: ss.Material) -> ss.Material:
    """Black, and hiding as much."""
    fields = {name: getattr(shown, name) for name in ("texture", "opacity", "transparency", "vertex_colors")}
    return ss.Material([0.0] * 3, unlit=True, **fields)


def _srgb(linear: Array) -> Array:
    return np.asarray(np.searchsorted((LINEAR_OF_LEVEL[1:] + LINEAR_OF_LEVEL[:-1]) / 2, linear), np.uint8)


def _sampled_as(model: ss.Texture, pixels: Array) -> ss.Texture:
    return ss.Texture(pixels, wrap=model.wrap, filter=model.filter, min_filter=model.min_filter)


def label(color: tuple[float, ...]) -> ss.Material:
    if len(color) != 3 or not 0 <= min(color) <= max(color) <= 255:
        raise ValueError(f"each colour in seg_node_map must be three numbers from 0 to 255, not {color}")
    return ss.Material(np.rint(color).astype(np.uint8), unlit=True, transparency="opaque")


def levels(fractions: Array) -> Array:
    """As bytes, which softshade reads as sRGB and so puts in the picture as they are."""
    return np.asarray(np.rint(fractions.clip(0, 1) * 255), np.uint8)


def _held(color: Any) -> Array:
    return np.asarray(np.minimum(np.maximum(color, 0), _BRIGHTEST))
