"""Cameras, which look down their node's -Z axis with +Y up."""

import math

import numpy as np

from ._attributes import Array, Checked, number, optional, positive
from .constants import DEFAULT_Z_FAR, DEFAULT_Z_NEAR


class Camera:
    """A subclass gives the lens, as an OpenGL matrix from `get_projection_matrix`."""

    znear = Checked(number(0))
    zfar = Checked(optional(positive))

    def __init__(
        self, znear: float = DEFAULT_Z_NEAR, zfar: float | None = DEFAULT_Z_FAR, name: str | None = None
    ) -> None:
        self.name, self.znear, self.zfar = name, znear, zfar

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Array:
        """4×4, for a picture of this size."""
        raise NotImplementedError(f"{type(self).__name__} must define get_projection_matrix")

    def _limits(self) -> tuple[float, float]:
        far = math.inf if self.zfar is None else self.zfar
        if far <= self.znear:
            raise ValueError(f"zfar must be greater than znear, which is {self.znear}, not {far}")
        return self.znear, far

    def _frustum(self, x: float, y: float, across: float = 0, upward: float = 0) -> Array:
        near, far = self._limits()
        stretch = 1 if far == math.inf else far / (far - near)
        depth_row = [0, 0, 1 - 2 * stretch, -2 * near * stretch]
        return np.array([[x, 0, across, 0], [0, y, upward, 0], depth_row, [0, 0, -1, 0]], float)


class PerspectiveCamera(Camera):
    """`yfov` is in radians. Without `aspectRatio`, pixels are square; without `zfar`, there is no far limit."""

    yfov = Checked(positive)
    aspectRatio = Checked(optional(positive))

    def __init__(
        self,
        yfov: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = None,
        aspectRatio: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.yfov, self.aspectRatio = yfov, aspectRatio

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Array:
        aspect = self.aspectRatio or (width and height and width / height)
        if not aspect:
            raise ValueError("a camera without an aspectRatio needs a width and a height")
        focal = 1 / math.tan(self.yfov / 2)
        return self._frustum(focal / aspect, focal)


class IntrinsicsCamera(Camera):
    """In pixels, from the picture's top left corner: the middle of a picture 640 wide is cx = 320."""

    fx, fy, cx, cy = (Checked(number()) for _ in range(4))

    def __init__(
        self,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.fx, self.fy, self.cx, self.cy = fx, fy, cx, cy

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Array:
        if not width or not height:
            raise ValueError("an IntrinsicsCamera needs a width and a height")
        x, y = 2 / width, 2 / height
        return self._frustum(self.fx * x, self.fy * y, 1 - self.cx * x, self.cy * y - 1)


class OrthographicCamera(Camera):
    """`ymag` is half of the view's height. Pixels are square, so `xmag` counts only where no size is given."""

    xmag = Checked(positive)
    ymag = Checked(positive)

    def __init__(
        self,
        xmag: float,
        ymag: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.xmag, self.ymag = xmag, ymag

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Array:
        near, far = self._limits()
        if far == math.inf:
            raise ValueError("an OrthographicCamera needs a finite zfar")
        half_width = self.ymag * width / height if width and height else self.xmag
        projection = np.diag([1 / half_width, 1 / self.ymag, 2 / (near - far), 1])
        projection[2, 3] = (near + far) / (near - far)
        return projection
