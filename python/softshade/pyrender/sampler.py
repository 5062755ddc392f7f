"""How a texture is read."""

from ._attributes import Checked, default, one_of, optional
from .constants import GLTF

FILTERS = {
    None: "trilinear",
    GLTF.NEAREST: "nearest",
    GLTF.LINEAR: "bilinear",
    GLTF.NEAREST_MIPMAP_NEAREST: "trilinear",
    GLTF.LINEAR_MIPMAP_NEAREST: "trilinear",
    GLTF.NEAREST_MIPMAP_LINEAR: "trilinear",
    GLTF.LINEAR_MIPMAP_LINEAR: "trilinear",
}
WRAPS = {GLTF.REPEAT: "repeat", GLTF.CLAMP_TO_EDGE: "clamp", GLTF.MIRRORED_REPEAT: "mirror"}


class Sampler:
    """Filters and wraps, by their numbers in `GLTF`."""

    magFilter = Checked(optional(one_of(*FILTERS)))
    minFilter = Checked(optional(one_of(*FILTERS)))
    wrapS = Checked(default(GLTF.REPEAT, one_of(*WRAPS)))
    wrapT = Checked(default(GLTF.REPEAT, one_of(*WRAPS)))

    def __init__(
        self,
        name: str | None = None,
        magFilter: int | None = None,
        minFilter: int | None = None,
        wrapS: int = GLTF.REPEAT,
        wrapT: int = GLTF.REPEAT,
    ) -> None:
        self.name, self.magFilter, self.minFilter, self.wrapS, self.wrapT = name, magFilter, minFilter, wrapS, wrapT
