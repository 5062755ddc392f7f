"""The bytes that pyrender's framebuffer would hold.

softshade lights all objects alike, mixes in linear light, and has coverage as its alpha. pyrender picks lights for each
node, mixes after its gamma, and blends alpha like a colour. One pass does for most frames, and each of those
differences takes more only where it would show.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import softshade as ss
from softshade import _native

from ._attributes import Array
from ._shading import levels
from ._stage import Part, Stage

_GAMMA = 2.2
_AS_THEY_ARE = bytes(range(256))
_GAMMA_OF_SRGB = bytes(round(255 * linear ** (1 / _GAMMA)) for linear in _native.srgb_levels())
# By the square root, which is exact on every CPU where a power is not.
_ROOTS = 4095
_GAMMA_OF_ROOT = np.array([round(255 * (root / _ROOTS) ** (2 / _GAMMA)) for root in range(_ROOTS + 1)], np.uint8)


class Framebuffer:
    def __init__(self) -> None:
        self._scene = ss.Scene(background="transparent")
        # New memory costs about as much as drawing into it does, so what the caller never sees is kept.
        self._rgba = np.empty((0, 0, 4), np.uint8)

    def depth(self, stage: Stage) -> ss.Frame:
        return self._draw(stage, [part.object for part in stage.parts], (), stage.view.outputs())

    def color(
        self, stage: Stage, alphas: Callable[[], Stage], background: Array, channels: int
    ) -> tuple[Array, ss.Frame]:
        """Also gives a frame with the depth. `alphas` gives the same stage in `Mode.ALPHAS`."""
        veils = [part for part in stage.parts if part.look.blends]
        # A veil that was left out of a pass would cast no shadow there.
        has_layers = stage.is_lit and 0 < len(veils) < len(stage.parts) and not stage.casts_shadows
        if has_layers:
            color, _ = self._over(background, channels, stage, [part for part in stage.parts if not part.look.blends])
        else:
            color, frame = self._over(background, channels, stage, stage.parts)
        has_own_alpha = channels == 4 and any(part.look.has_alpha for part in stage.parts)
        if not (has_layers or has_own_alpha):
            return color, frame

        shares = _premultiplied(self._linear(stage, alphas().parts).linear)
        if has_layers:
            frame = self._linear(stage, veils, [part for part in stage.parts if not part.look.blends])
            is_veiled = shares[..., 0] > 0
            share = shares[is_veiled, :1]
            veil = _encoded(_premultiplied(frame.linear[is_veiled])[:, :3] / share)
            color[is_veiled, :3] = np.rint(veil * share + color[is_veiled, :3] * (1 - share))
        if has_own_alpha:
            color[..., 3] = levels(shares[..., 1] + (1 - shares[..., 3]) * (background[3] / np.float32(255)))
        return color, frame

    def _over(self, background: Array, channels: int, stage: Stage, parts: Sequence[Part]) -> tuple[Array, ss.Frame]:
        width, height = stage.size
        light_sets = {part.lights for part in parts}
        if stage.is_linear or len(light_sets) > 1:
            frame = self._linear(stage, parts)
            rgba, curve = levels(frame.linear), _AS_THEY_ARE
            if stage.is_lit:
                is_covered = rgba[..., 3] > 0
                rgba[is_covered, :3] = _encoded(frame.linear[is_covered, :3])
        else:
            if self._rgba.shape != (height, width, 4):
                self._rgba = np.empty((height, width, 4), np.uint8)
            objects, lights = [part.object for part in parts], next(iter(light_sets), ())
            frame = self._draw(stage, objects, lights, stage.view.outputs(), {"color": self._rgba})
            rgba, curve = self._rgba, _GAMMA_OF_SRGB if stage.is_lit else _AS_THEY_ARE
        color = np.empty((height, width, channels), np.uint8)
        _native.resolve(rgba.reshape(-1), curve, background.tolist(), color.reshape(-1))
        return color, frame

    def _linear(self, stage: Stage, parts: Sequence[Part], unseen: Sequence[Part] = ()) -> ss.Frame:
        """Light adds up, so each set of lights has a pass in which other parts are black, as `unseen` always are."""
        frames: list[ss.Frame] = []
        for lights in list(dict.fromkeys(part.lights for part in parts)) or [()]:
            objects = [part.object if part.lights == lights else _black(part, stage) for part in parts]
            objects += [_black(part, stage) for part in unseen]
            frames.append(self._draw(stage, objects, lights, ["linear", *([] if frames else stage.view.outputs())]))
            if len(frames) > 1:
                frames[0].linear[..., :3] += frames.pop().linear[..., :3]
        return frames[0]

    def _draw(
        self, stage: Stage, objects: list[ss.Object], lights: Sequence[ss.Light], outputs: list[str], out: Any = None
    ) -> ss.Frame:
        self._scene.objects[:], self._scene.lights[:] = objects, lights
        self._scene.options["samples"] = stage.samples
        return self._scene.render(stage.view.camera, outputs, out=out)


def _black(part: Part, stage: Stage) -> ss.Object:
    black = copy.copy(part.object)
    black.material = stage.holdouts(part.object.material)
    return black


def _premultiplied(rgba: Array) -> Array:
    rgba[..., :3] *= rgba[..., 3:]
    return rgba


def _encoded(linear: Array) -> Array:
    return np.asarray(_GAMMA_OF_ROOT[np.rint(np.sqrt(linear.clip(0, 1)) * _ROOTS).astype(np.intp)])
