"""The box around a primitive, a mesh or a scene."""

import itertools
from collections.abc import Iterable

import numpy as np

from ._attributes import Array


class Bounded:
    @property
    def bounds(self) -> Array:
        """2×3: the box's least and greatest corner."""
        raise NotImplementedError

    @property
    def centroid(self) -> Array:
        """The box's centre."""
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def extents(self) -> Array:
        """The box's sides."""
        return np.asarray(np.ptp(self.bounds, axis=0))

    @property
    def scale(self) -> float:
        """The box's diagonal."""
        return float(np.linalg.norm(self.extents))


def box_around(points: Iterable[Array]) -> Array:
    """Zeros if there are none."""
    every = np.concatenate([np.zeros((0, 3)), *points])
    return np.array([every.min(axis=0), every.max(axis=0)]) if len(every) else np.zeros((2, 3))


def placed_corners(box: Array, pose: Array) -> Array:
    return np.asarray(np.array(list(itertools.product(*box.T))) @ pose[:3, :3].T + pose[:3, 3])
