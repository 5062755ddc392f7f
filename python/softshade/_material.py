"""How a surface answers light."""

from collections.abc import Mapping, MutableMapping
from typing import Any, SupportsFloat

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Switch, Unpack, Vector, number, numbers, optional, switch, text, vector
from ._colors import ColorLike, PictureLike, color, surface_color
from ._keywords import MaterialKeywords
from ._native import Shader
from ._part import Field, Part
from ._shaders import ShaderLike, Uniforms, shader, uniforms, unwrapped
from ._texture import Texture, texture, wrap_texture


def _number(doc: str) -> Field[float, SupportsFloat]:
    return Field(number, doc)


def _color(doc: str) -> Field[Vector, ColorLike]:
    return Field(surface_color, doc)


def _map(doc: str) -> Field[Texture | None, Texture | PictureLike | None]:
    return Field(texture, doc)


def _one_or_two(name: str, value: Any) -> list[float]:
    return vector(name, value, 2) if numbers(name, value).size > 1 else [number(name, value)] * 2


def _transparency(name: str, value: Any) -> str | float:
    return value if isinstance(value, str) else number(name, value)


# What giving a field means for those that are left out, as in a scene file. A map shows as it is.
_IMPLIED: dict[str, dict[str, Any]] = {
    "diffuse": {"vertex_colors": False},
    "metallic": {"reflection": "pbr"},
    "roughness": {"reflection": "pbr"},
    "texture": {"diffuse": "white"},
    "specular_map": {"specular": "white"},
    "emission_map": {"emission": "white"},
    "metallic_roughness_map": {"reflection": "pbr", "metallic": 1, "roughness": 1},
    **{
        name: {"reflection": "pbr"}
        for name in (
            *("occlusion_map", "occlusion_strength", "ior", "attenuation_color", "attenuation_distance"),
            *("specular_weight", "specular_weight_map", "specular_tint", "specular_tint_map"),
            *("clearcoat", "clearcoat_roughness", "clearcoat_normal_map", "clearcoat_normal_scale"),
            *("sheen", "sheen_roughness", "transmission", "thickness", "dispersion"),
            *("diffuse_transmission", "diffuse_transmission_color", "diffuse_transmission_color_map"),
            *("iridescence", "iridescence_ior", "iridescence_thickness", "iridescence_thickness_map"),
            *("anisotropy", "anisotropy_rotation"),
        )
    },
    **{
        f"{name}_map": {"reflection": "pbr", name: 1}
        for name in (
            "clearcoat",
            "clearcoat_roughness",
            "sheen_roughness",
            "transmission",
            "thickness",
            "diffuse_transmission",
            "iridescence",
            "anisotropy",
        )
    },
    "sheen_map": {"reflection": "pbr", "sheen": "white"},
}


class Material(Part):
    """How a surface answers light. Each attribute is also a keyword, and can be set between frames.

        Material("#b05020", roughness=0.4)
        Material(texture=array, normal_map="bumps.png")

    A colour is "#rrggbb" or a uint8 array in sRGB, or three numbers in linear light. A map is a `Texture`, or
    whatever makes one. The keywords imply what they do in a scene file: `metallic` or `roughness` selects glTF's
    model, a map makes its colour white, and `diffuse` turns `vertex_colors` off.
    """

    __slots__ = ("_maps",)

    name = Field[str, str](text, "For people, and for saving.")
    diffuse = _color("The base colour. The default is 0.7 grey.")
    ambient = Field[Vector | None, ColorLike | None](optional(surface_color), "For ambient light; None for diffuse.")
    specular = _color("The colour of highlights. The default is black.")
    emission = Field[Vector, ColorLike](color, "Light that it gives off, which reaches others with `bounce`.")
    shininess = _number("The highlight's exponent: 10 is broad, 100 is tight.")
    reflection = Field[str, str](text, '"blinn-phong", "phong", or "pbr" for the model of glTF.')
    metallic = _number('For "pbr": from 0 to 1 for bare metal.')
    roughness = _number('For "pbr": from 0 for polished to 1.')
    unlit = Field[bool, Switch](switch, "Shows diffuse and emission as they are, whatever the light.")
    vertex_colors = Field[bool, Switch](switch, "Whether a mesh's colours multiply diffuse and ambient.")
    opacity = _number("From 0 for invisible to 1.")
    transparency = Field[str | float, str | SupportsFloat](
        _transparency, '"blend", "opaque", or a threshold for cutting out.'
    )
    normal_scale = _number("Multiplies the normal map's tilt.")
    texture = _map("Multiplies diffuse and ambient, and by its alpha the opacity. It is sRGB.")
    mapping = Field[str, str](text, 'How texture is laid: by "uv", or as a "cube" map of six faces, one under another.')
    cube_scale = Field[Vector, ArrayLike](vector, "Multiplies the directions in which a cube map is looked up.")
    reflectance = _number("How much of the scene a flat surface mirrors: from 0, the default, to 1.")
    specular_map = _map("Multiplies specular. It is sRGB.")
    emission_map = _map("Multiplies emission. It is sRGB.")
    normal_map = _map("Bends the normals. It is in MikkTSpace tangent space, with green toward +v.")
    opacity_map = _map("Multiplies the opacity by its alpha or, if it has none, by its red.")
    metallic_roughness_map = _map("Its green multiplies roughness, and its blue metallic.")

    shader = Field[Shader | None, ShaderLike | None](
        shader, "A fragment shader: GLSL, or its path. It gives the colour."
    )
    vertex_shader = Field[Shader | None, ShaderLike | None](
        shader.convert, "A vertex shader, which moves the geometry."
    )
    uniforms = Field[MutableMapping[str, Any], Mapping[str, Any]](
        uniforms, "For those, by name: numbers, arrays with matrices row by row, and pictures."
    )

    # The rest are for "pbr", and mean what they do in glTF.
    occlusion_map = _map("Its red is how much ambient and environment light reaches a point.")
    occlusion_strength = _number("From 0 for no effect to 1, the default.")
    ior = _number("The index of refraction, which also sets how much a non-metal mirrors. The default is 1.5.")
    specular_weight = _number("Multiplies all that a non-metal mirrors: from 0 to 1, the default.")
    specular_weight_map = _map("Its alpha multiplies specular_weight.")
    specular_tint = _color("Multiplies what a non-metal mirrors head on.")
    specular_tint_map = _map("Multiplies specular_tint. It is sRGB.")
    clearcoat = _number("A layer of varnish: from 0, the default, to 1.")
    clearcoat_map = _map("Its red multiplies clearcoat.")
    clearcoat_roughness = _number("From 0, the default, to 1.")
    clearcoat_roughness_map = _map("Its green multiplies clearcoat_roughness.")
    clearcoat_normal_map = _map("Bends the varnish's normals, which normal_map leaves alone.")
    clearcoat_normal_scale = _number("Multiplies that map's tilt.")
    sheen = _color("The colour of cloth's fuzz. The default is black, for none.")
    sheen_map = _map("Multiplies sheen. It is sRGB.")
    sheen_roughness = _number("From 0, the default, to 1.")
    sheen_roughness_map = _map("Its alpha multiplies sheen_roughness.")
    transmission = _number("How much light passes through: from 0, the default, to 1 for glass.")
    transmission_map = _map("Its red multiplies transmission.")
    thickness = _number("How far a refracted ray goes, in the mesh's units. The default is 0, for a thin wall.")
    thickness_map = _map("Its green multiplies thickness.")
    attenuation_color = _color("What is left of white light after attenuation_distance within.")
    attenuation_distance = _number("In scene units. The default is infinite.")
    dispersion = _number("How far solid glass parts the colours: 20 over its Abbe number. The default is 0.")
    diffuse_transmission = _number("How much scattered light comes from the far side: from 0, the default, to 1.")
    diffuse_transmission_map = _map("Its alpha multiplies diffuse_transmission.")
    diffuse_transmission_color = _color("Tints that light. The default is white.")
    diffuse_transmission_color_map = _map("Multiplies diffuse_transmission_color. It is sRGB.")
    iridescence = _number("A thin film, as of soap: from 0, the default, to 1.")
    iridescence_map = _map("Its red multiplies iridescence.")
    iridescence_ior = _number("The film's index of refraction. The default is 1.3.")
    iridescence_thickness = Field[tuple[float, float], ArrayLike](
        _one_or_two, "In nanometres: one number, or those where its map is 0 and 1. The default is (100, 400)."
    )
    iridescence_thickness_map = _map("Its green chooses between those.")
    anisotropy = _number("How far highlights are stretched along the tangent: from 0, the default, to 1.")
    anisotropy_rotation = _number("Turns that direction toward the bitangent, in degrees.")
    anisotropy_map = _map("Its red and green give the direction, and its blue multiplies anisotropy.")

    def __init__(
        self, diffuse: ColorLike | None = None, *, cutout: float | None = None, **fields: Unpack[MaterialKeywords]
    ) -> None:
        named = {"diffuse": diffuse, "transparency": optional(number)("cutout", cutout), **fields}
        given = {name: value for name, value in named.items() if value is not None or name not in self._fields}
        implied = {field: value for name in given for field, value in _IMPLIED.get(name, {}).items()}
        self._native = _native.default_material(None)
        self._maps: dict[str, Texture | None] = {}
        self._set(self._converted(implied | given))
        if diffuse is None and (self.transmission or (self.unlit and self.vertex_colors)):
            self.diffuse = "white"

    def _get(self, name: str) -> Any:
        if name == "uniforms":
            return Uniforms(lambda: self._native.get(name), lambda values: setattr(self, name, values))
        return self._maps.get(name) or super()._get(name)

    def _set(self, fields: dict[str, Any]) -> None:
        maps = {name: value for name, value in fields.items() if name in _MAPS}
        super()._set({name: unwrapped(value) for name, value in fields.items()})
        self._maps = self._maps | maps

    def __getstate__(self) -> tuple[_native.Material, dict[str, Texture | None]]:
        # The maps go apart from the rest, so that one that materials share is pickled once.
        return self._native.replace(dict.fromkeys(self._maps)), self._maps

    def __setstate__(self, state: tuple[_native.Material, dict[str, Texture | None]]) -> None:
        self._native, self._maps = state[0], {}
        self._set(state[1])

    def __repr__(self) -> str:
        return f"Material({', '.join(self._differences(Material()))})"


_MAPS = [name for name, field in Material._fields.items() if field.convert is texture]


def wrap_material(native: _native.Material, pictures: dict[int, _native.Texture]) -> Material:
    """`pictures` has a texture for each picture that was met so far, by its address."""
    material = Material.__new__(Material)
    maps = {name: found for name in _MAPS if (found := native.get(name))}
    material._native = native
    material._maps = {
        name: wrap_texture(found, pictures.setdefault(_native.picture_address(found), found))
        for name, found in maps.items()
    }
    return material
