"""glTF's metallic-roughness material."""

from typing import Any

from ._attributes import Checked, color, default, number, one_of, optional, switch
from .texture import Texture


def _map(channels: str) -> Checked[Texture | None]:
    def convert(name: str, value: Any) -> Texture:
        return value if isinstance(value, Texture) else Texture(source=value, source_channels=channels)

    return Checked(optional(convert))


class Material:
    """What all materials have. A map is a `Texture`, a PIL image or an array."""

    normalTexture = _map("RGB")
    occlusionTexture = _map("R")
    emissiveTexture = _map("RGB")
    emissiveFactor = Checked(default(0.0, color(3)))
    alphaMode = Checked(default("OPAQUE", one_of("OPAQUE", "MASK", "BLEND")))
    alphaCutoff = Checked(default(0.5, number(0, 1)))
    doubleSided = Checked(switch)
    smooth = Checked(switch)
    wireframe = Checked(switch)

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
    ) -> None:
        self.name, self.normalTexture, self.occlusionTexture = name, normalTexture, occlusionTexture
        self.emissiveTexture, self.emissiveFactor = emissiveTexture, emissiveFactor
        self.alphaMode, self.alphaCutoff = alphaMode, alphaCutoff
        self.doubleSided, self.smooth, self.wireframe = doubleSided, smooth, wireframe

    @property
    def textures(self) -> set[Texture]:
        """All of its maps."""
        return {value for value in vars(self).values() if isinstance(value, Texture)}


class MetallicRoughnessMaterial(Material):
    """Colours are floats up to 1 or integers up to 255. The default is a rough white metal."""

    baseColorFactor = Checked(default(1.0, color(4)))
    baseColorTexture = _map("RGBA")
    metallicFactor = Checked(default(1, number(0, 1)))
    roughnessFactor = Checked(default(1, number(0, 1)))
    metallicRoughnessTexture = _map("GB")

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        baseColorFactor: Any = None,
        baseColorTexture: Any = None,
        metallicFactor: float | None = 1.0,
        roughnessFactor: float | None = 1.0,
        metallicRoughnessTexture: Any = None,
    ) -> None:
        maps = normalTexture, occlusionTexture, emissiveTexture
        super().__init__(name, *maps, emissiveFactor, alphaMode, alphaCutoff, doubleSided, smooth, wireframe)
        self.baseColorFactor, self.baseColorTexture = baseColorFactor, baseColorTexture
        self.metallicFactor, self.roughnessFactor = metallicFactor, roughnessFactor
        self.metallicRoughnessTexture = metallicRoughnessTexture

    @property
    def is_transparent(self) -> bool:
        """Whether its alpha lets anything show through."""
        cutoff, texture = {"OPAQUE": 0, "MASK": self.alphaCutoff, "BLEND": 1}[self.alphaMode], self.baseColorTexture
        return bool(self.baseColorFactor[3] < cutoff) or (texture is not None and texture.is_transparent(cutoff))


class SpecularGlossinessMaterial(Material):
    """Raises `NotImplementedError`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError("softshade.pyrender has no SpecularGlossinessMaterial; use MetallicRoughnessMaterial")
