"""Lights."""

from typing import Any, SupportsFloat

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Switch, Unpack, Vector, number, optional, switch, text, vector
from ._colors import ColorLike, color
from ._errors import InvalidValueError
from ._keywords import LampKeywords, LightKeywords
from ._part import Field, Part

_optional_color = optional(color)

_LAMP = {"position", "falloff", "range"}
_OWN_FIELDS = {"ambient": set(), "directional": {"direction"}, "point": _LAMP, "spot": _LAMP | {"direction", "cone"}}


class Light(Part):
    """A source of light, from `ambient`, `directional`, `point` or `spot`. It is white, and of intensity 1.

    Each attribute is also a keyword of those, and can be set between frames. Intensity 1 lights white to white.
    """

    __slots__ = ()

    position = Field[Vector | None, ArrayLike](vector, "Where a point or spot light is.")
    direction = Field[Vector | None, ArrayLike](vector, "The way that the light travels, of any length.")
    cone = Field[tuple[float, float] | None, ArrayLike](
        lambda name, value: vector(name, value, 2), "A spot light's inner and outer half-angle, in degrees."
    )
    color = Field[Vector, ColorLike](color, '"#rrggbb" in sRGB, or three numbers in linear light.')
    intensity = Field[float, SupportsFloat](number, "Multiplies the colour.")
    falloff = Field[str, str](text, 'With distance: "none", "linear", or "quadratic" like a real lamp.')
    range = Field[float | None, SupportsFloat | None](
        optional(number), "The distance at which it has faded out, as in glTF."
    )
    shadows = Field[bool, Switch](switch, "Whether it casts them.")

    # The rest are for the option `fixed_function`, and mean what they do in OpenGL.
    ambient_color = Field[Vector | None, ColorLike | None](_optional_color, "Light on all that it reaches.")
    specular_color = Field[Vector | None, ColorLike | None](_optional_color, "For highlights; None for its colour.")
    attenuation = Field[Vector | None, ArrayLike | None](
        optional(vector), "In place of falloff, it is divided by a + b d + c d² at the distance d."
    )
    exponent = Field[float, SupportsFloat](number, "A spot light fades by this power of the cosine from its axis.")

    def __init__(self) -> None:
        raise TypeError("make a Light with Light.ambient, Light.directional, Light.point or Light.spot")

    @staticmethod
    def ambient(**fields: Unpack[LightKeywords]) -> "Light":
        """Light that reaches every surface alike."""
        return _light("ambient", {**fields})

    @staticmethod
    def directional(direction: ArrayLike, **fields: Unpack[LightKeywords]) -> "Light":
        """Parallel light, like the sun's, that travels along `direction`."""
        return _light("directional", {"direction": direction, **fields})

    @staticmethod
    def point(position: ArrayLike, **fields: Unpack[LampKeywords]) -> "Light":
        """A bulb."""
        return _light("point", {"position": position, **fields})

    @staticmethod
    def spot(
        position: ArrayLike, direction: ArrayLike, cone: ArrayLike = (0, 45), **fields: Unpack[LampKeywords]
    ) -> "Light":
        """A cone of light: full within the first half-angle, and gone beyond the second."""
        return _light("spot", {"position": position, "direction": direction, "cone": cone, **fields})

    @property
    def kind(self) -> str:
        """The name of the method that made it."""
        return str(self._get("kind"))

    def _set(self, fields: dict[str, Any]) -> None:
        _check_fields(self.kind, fields)
        super()._set(fields)

    def __repr__(self) -> str:
        return f"Light.{self.kind}({', '.join(self._differences(Light.ambient()))})"


def _light(kind: str, fields: dict[str, Any]) -> Light:
    _check_fields(kind, fields)
    return wrap_light(_native.Light().replace({"kind": kind, **Light._converted(fields)}))


def _check_fields(kind: str, fields: dict[str, Any]) -> None:
    for name in fields.keys() & (_OWN_FIELDS["spot"] - _OWN_FIELDS[kind]):
        raise InvalidValueError(f"{name} is not for {kind} lights")


def wrap_light(native: _native.Light) -> Light:
    light = Light.__new__(Light)
    light._native = native
    return light
