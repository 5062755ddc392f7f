"""The offscreen buffer. Its rows run upward, and its depths from 1 at the near plane to 0 at the far one."""

from typing import NamedTuple

import numpy as np

from softshade import _native
from softshade._arguments import Array


class Rect(NamedTuple):
    left: int
    bottom: int
    width: int
    height: int

    def overlap(self, other: "Rect") -> "Rect":
        left, bottom = max(self.left, other.left), max(self.bottom, other.bottom)
        right = min(self.left + self.width, other.left + other.width)
        top = min(self.bottom + self.height, other.bottom + other.height)
        return Rect(left, bottom, max(right - left, 0), max(top - bottom, 0))

    def within(self, other: "Rect") -> tuple[slice, slice]:
        """Its rows and columns in an array that covers the other."""
        left, bottom = self.left - other.left, self.bottom - other.bottom
        return slice(bottom, bottom + self.height), slice(left, left + self.width)


class Framebuffer:
    """A shot waits until it is read. Nearly always it is then drawn straight into the reader's arrays."""

    _MOST_WAITING = 16

    def __init__(self, context: _native.MujocoContext, width: int, height: int) -> None:
        self._context, self.bounds = context, Rect(0, 0, width, height)
        self._waiting: list[tuple[Rect, _native.MujocoShot]] = []
        # These take no memory until they are written to.
        self._planes: list[Array] = [np.zeros((height, width, 3), np.uint8), np.zeros((height, width), np.float32)]

    def add(self, rect: Rect, shot: _native.MujocoShot) -> None:
        self._waiting = [*((old, shot) for old, shot in self._waiting if old.overlap(rect) != old), (rect, shot)]
        if len(self._waiting) > self._MOST_WAITING:
            self._settle()

    def read(self, rect: Rect, rgb: Array | None, depth: Array | None) -> None:
        """Into flat arrays of the rectangle's size."""
        if self._waiting and self._waiting[-1][0] == rect:
            self._context.draw(self._waiting[-1][1], rgb, depth)
            return
        self._settle()
        for plane, given in self._overlaps(rect, rgb, depth):
            given[...] = plane

    def write(self, rect: Rect, rgb: Array | None, depth: Array | None) -> None:
        self._settle()
        for plane, given in self._overlaps(rect, rgb, depth):
            plane[...] = given

    def tint(self, rect: Rect, rgb: list[float], alpha: float) -> None:
        self._settle()
        pixels = self._planes[0][rect.overlap(self.bounds).within(self.bounds)]
        pixels[...] = np.rint(pixels + np.clip(alpha, 0, 1) * (255 * np.clip(rgb, 0, 1) - pixels))

    def _settle(self) -> None:
        waiting, self._waiting = self._waiting, []
        for rect, shot in waiting:
            rgb, depth = (
                np.empty(3 * rect.width * rect.height, np.uint8),
                np.empty(rect.width * rect.height, np.float32),
            )
            self._context.draw(shot, rgb, depth)
            self.write(rect, rgb, depth)

    def _overlaps(self, rect: Rect, *arrays: Array | None) -> list[tuple[Array, Array]]:
        """Of each plane, and of the array for it."""
        shared = rect.overlap(self.bounds)
        return [
            (
                plane[shared.within(self.bounds)],
                array.reshape(rect.height, rect.width, *plane.shape[2:])[shared.within(rect)],
            )
            for plane, array in zip(self._planes, arrays, strict=True)
            if array is not None and shared.width and shared.height
        ]
