"""Moving a camera's pose about a target. Offscreen scripts make their turntables with it."""

import math
from typing import Any

import numpy as np

from ._attributes import Array


class Trackball:
    """`size` is the window's in pixels, and `scale` the scene's diagonal. Angles are in radians."""

    STATE_ROTATE, STATE_PAN, STATE_ROLL, STATE_ZOOM = range(4)

    def __init__(self, pose: Any, size: Any, scale: float, target: Any = (0, 0, 0)) -> None:
        # pyrender's names, which scripts set: where a drag began, and with `n_` where it has got to.
        self._pose = self._n_pose = np.asarray(pose, float)
        self._target = self._n_target = np.asarray(target, float)
        self._scale, self._state = float(scale), self.STATE_ROTATE
        self.resize(size)

    @property
    def pose(self) -> Array:
        """4×4, from the camera to the world."""
        return self._n_pose

    def set_state(self, state: int) -> None:
        """Chooses what a drag does."""
        self._state = state

    def resize(self, size: Any) -> None:
        self._size = np.asarray(size)

    def rotate(self, azimuth: float, axis: Any = None) -> None:
        """About the target. The default axis is the camera's up."""
        self._pose, self._n_pose = (
            self._turn(azimuth, pose[:3, 1] if axis is None else axis) @ pose for pose in (self._pose, self._n_pose)
        )

    def scroll(self, clicks: float) -> None:
        """Each click takes a tenth off the distance to the target."""
        self._pose, self._n_pose = (self._dollied(pose, 0.9**clicks) for pose in (self._pose, self._n_pose))

    def down(self, point: Any) -> None:
        """Begins a drag at a pixel."""
        self._start, self._pose, self._target = np.asarray(point, float), self._n_pose, self._n_target

    def drag(self, point: Any) -> None:
        """Goes on with it to another."""
        pose, ends = self._pose, np.array([self._start, point])
        (right, up, back), (across, upward) = pose[:3, :3].T, ends[1] - ends[0]
        pixels_per_radian = 0.3 * self._size.min()
        match self._state:
            case self.STATE_ROTATE:
                turn = self._turn(upward / pixels_per_radian, right) @ self._turn(-across / pixels_per_radian, up)
                self._n_pose = turn @ pose
            case self.STATE_ROLL:
                before, after = (math.atan2(y, x) for x, y in ends - self._size / 2)
                self._n_pose = self._turn(before - after, back) @ pose
            case self.STATE_PAN:
                step = -(across * right + upward * up) * self._scale / (5 * pixels_per_radian)
                self._n_pose, self._n_target = _shifted(pose, step), self._target + step
            case self.STATE_ZOOM:
                self._n_pose = self._dollied(pose, 2 - math.exp(2 * upward / self._size[1]))

    def _turn(self, angle: float, axis: Any) -> Array:
        """Rodrigues' formula, about the target."""
        cross, turn = np.cross(np.eye(3), axis / np.linalg.norm(axis)), np.eye(4)
        turn[:3, :3] += math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
        return _shifted(turn, self._target - turn[:3, :3] @ self._target)

    def _dollied(self, pose: Array, factor: float) -> Array:
        return _shifted(pose, (factor - 1) * np.linalg.norm(pose[:3, 3] - self._target) * pose[:3, 2])


def _shifted(pose: Array, step: Array) -> Array:
    shifted = np.array(pose, float)
    shifted[:3, 3] += step
    return shifted
