"""Lights, which stand at their node and shine down its -Z axis. Intensity π lights white to white."""

import math
from typing import Any

from ._attributes import Checked, color, default, number, optional, positive


class Light:
    """What all lights have."""

    color = Checked(default(1.0, color(3)))
    intensity = Checked(default(1, number()))

    def __init__(self, color: Any = None, intensity: float | None = None, name: str | None = None) -> None:
        self.name, self.color, self.intensity = name, color, intensity


class DirectionalLight(Light):
    """Parallel light."""


class PointLight(Light):
    """Falls off with the square of distance. As in pyrender, `range` has no effect."""

    range = Checked(optional(positive))

    def __init__(
        self, color: Any = None, intensity: float | None = None, range: float | None = None, name: str | None = None
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range


class SpotLight(Light):
    """Like a `PointLight`, and fades between two half-angles, in radians."""

    range = Checked(optional(positive))
    innerConeAngle = Checked(number(0, math.pi))
    outerConeAngle = Checked(number(0, math.pi))

    def __init__(
        self,
        color: Any = None,
        intensity: float | None = None,
        range: float | None = None,
        innerConeAngle: float = 0.0,
        outerConeAngle: float = math.pi / 4,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range, self.innerConeAngle, self.outerConeAngle = range, innerConeAngle, outerConeAngle
