"""Where a scene is seen from."""

import math
import warnings
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import MATRIX_ROUNDING, Path, Unpack, Vector, affine, numbers, read_only, text, unknown, wrong_shape
from ._arguments import path as as_path
from ._errors import Error, InvalidValueError, ModelWarning
from ._keywords import CameraKeywords, LensKeywords
from ._options import VIEW_OPTIONS, intrinsics, plain, settings
from ._part import brief

Size: TypeAlias = tuple[int, int]
View: TypeAlias = tuple[_native.Camera, Any, str]


class Camera:
    """A place, a lens and perhaps a picture size. It never changes; `replace` makes another.

    The keywords are `size` and the camera's options: `position`, `target`, `up`, `azimuth`, `elevation`, `zoom`,
    `fov`, `orthographic`, `orthographic_height`, `intrinsics`, `lens`, `distortion`, `world_to_camera`, `near`, `far`
    and `frame`. Angles are in degrees. What is left out is fitted, so that all of a scene is in view from the front,
    right and above; or with `frame="subject"`, all but its far strays and wide floors.
    """

    __slots__ = ("_has_own_up", "_name", "_native", "_size")
    _native: _native.Camera
    _size: Size | None
    _name: str
    # Such an up tilts with it, and says nothing of the world.
    _has_own_up: bool

    def __init__(self, *, name: str = "", **options: Unpack[CameraKeywords]) -> None:
        made = _default()._with(options, name)
        self._native, self._size, self._name, self._has_own_up = made._native, made._size, made._name, made._has_own_up

    @staticmethod
    def look_at(
        position: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        size: ArrayLike | None = None,
        name: str = "",
        **options: Unpack[LensKeywords],
    ) -> "Camera":
        """A camera at `position`, with `target` in the middle of the picture. `up` may be an axis, such as "z"."""
        position, target = numbers("position", position), numbers("target", target)
        return Camera(name=name, position=position, target=target, up=up, size=size, **options)

    @staticmethod
    def opencv(
        K: ArrayLike,
        world_to_camera: ArrayLike | None = None,
        size: ArrayLike | None = None,
        *,
        name: str = "",
        **options: Unpack[LensKeywords],
    ) -> "Camera":
        """A camera as OpenCV has it: X right, Y down and Z forward, and whole numbers at pixels' centres.

        Args:
            K: The 3×3 camera matrix; or fx, fy, cx and cy. The middle of a picture 640 wide is cx = 319.5.
            world_to_camera: [R | t], as 3×4 or 4×4. Without it, the scene is in the camera's space.
            size: The width and height that K was made for. Without it, the scene's is used.
            options: Such as `distortion`, with the coefficients of cv2.calibrateCamera; and `lens="fisheye"`, for
                those of cv2.fisheye.
        """
        rows = affine("world_to_camera", np.eye(4) if world_to_camera is None else world_to_camera)
        if "intrinsics" in options:
            raise InvalidValueError("K and intrinsics both say what the lens is; keep one")
        return _default()._with(
            {**options, "intrinsics": intrinsics("K", K), "world_to_camera": rows, "size": size}, name
        )

    @staticmethod
    def opengl(
        pose: ArrayLike,
        projection: ArrayLike | None = None,
        size: ArrayLike | None = None,
        *,
        name: str = "",
        **options: Unpack[LensKeywords],
    ) -> "Camera":
        """A camera as OpenGL, pyrender, Blender and NeRF have it: X right, Y up, and looking down -Z.

        Args:
            pose: 4×4 or 3×4, from the camera's space to the scene's. It is the inverse of a view matrix.
            projection: A 4×4 matrix as from glFrustum or glOrtho, which needs `size`. Or else give the lens as an
                option, such as `fov`.
            size: Width and height. Without it, the scene's is used.
        """
        right, top, back, position = _axes(pose)
        camera = _of_size(size)
        lens: dict[str, Any] = {}
        if projection is not None:
            lens, (across, upward) = _lens(projection, camera.size)
            position = [at + across * x + upward * y for at, x, y in zip(position, right, top, strict=True)]
        # Far enough that adding it to the position loses no precision.
        distance = max(map(abs, position)) or 1
        target = [at - distance * z for at, z in zip(position, back, strict=True)]
        for rival in options.keys() & {"position", "target", "up", "azimuth", "elevation", "world_to_camera"}:
            raise InvalidValueError(f"pose and {rival} both say where the camera is; keep one")
        placed = camera._with({**lens, **options, "position": position, "target": target, "up": top}, name)
        placed._has_own_up = True
        return placed

    def replace(self, *, name: str | None = None, **options: Unpack[CameraKeywords]) -> "Camera":
        """This camera with other options. A new `size` scales its `intrinsics`, and must have their shape."""
        return self._with(options, name)

    def _with(self, options: Mapping[str, Any], name: str | None = None) -> "Camera":
        for option in options.keys() - VIEW_OPTIONS:
            raise TypeError(unknown(option, "an option of a camera", VIEW_OPTIONS))
        given = plain(options)
        native, size = _native.configured_camera(self._native, self._size, settings(given))
        has_own_up = "world_to_camera" in given or (self._has_own_up and "up" not in given)
        return wrap_camera((native, size, self._name if name is None else text("name", name)), has_own_up)

    def resized(self, size: Any) -> "Camera":
        """This camera for the same picture at another size, even a stretched one, with its `intrinsics` to suit."""
        if self._get("projection")[0] != "intrinsics":
            return self.replace(size=size)
        x, y = (new / old for new, old in zip(_of_size(size)._needed_size(), self._needed_size(), strict=True))
        (fx, skew, cx), (_, fy, cy), _ = self.K.tolist()
        scaled = [fx * x, fy * y, (cx + 0.5) * x - 0.5, (cy + 0.5) * y - 0.5, skew * x]
        return self.replace(size=size, intrinsics=scaled)

    @property
    def name(self) -> str:
        """For people, and for camera files."""
        return self._name

    @property
    def size(self) -> Size | None:
        """The picture's width and height, or None for the scene's."""
        return self._size

    @property
    def position(self) -> Vector | None:
        """Where the eye is, or None if that is left to be fitted."""
        return self._get("position")  # type: ignore[no-any-return]

    @property
    def target(self) -> Vector | None:
        """The point in the middle of the picture, or None if that is left to be fitted."""
        return self._get("target")  # type: ignore[no-any-return]

    @property
    def up(self) -> Vector:
        return self._get("up")  # type: ignore[no-any-return]

    @property
    def lens(self) -> str:
        """One of "pinhole", "fisheye" and "equirectangular"."""
        return str(self._get("lens"))

    @property
    def distortion(self) -> tuple[float, ...]:
        """The coefficients in OpenCV's order, as few as it takes: none, 4, 5 or 8."""
        terms = tuple(self._get("distortion"))
        return next(terms[:count] for count in (0, 4, 5, 8) if not any(terms[count:]))

    @property
    def options(self) -> dict[str, Any]:
        """The lens, the limits and whatever else it was given, by the names of the keywords."""
        lens, parts = self._get("projection")
        names = ("position", "target", "up", "azimuth", "elevation", "zoom", "near", "far")
        given = {name: self._get(name) for name in names} | ({lens: parts} if parts else {"orthographic": True})
        if self._get("skew"):
            given["intrinsics"] = (*parts, self._get("skew"))
        given["lens"], given["distortion"] = None if self.lens == "pinhole" else self.lens, self.distortion or None
        given["frame"] = None if self._get("frame") == "auto" else self._get("frame")
        given["margin"] = None if self._get("margin") == _native.Camera().get("margin") else self._get("margin")
        return {name: value for name, value in (given | {"size": self._size}).items() if value is not None}

    @property
    def K(self) -> NDArray[np.float64]:
        """OpenCV's 3×3 camera matrix, for any perspective camera whose `size` is known."""
        lens, _ = self._get("projection")
        parts = _native.intrinsics(self._native, self._size if lens != "fov" else self._needed_size())
        if parts is None:
            raise InvalidValueError("an orthographic camera or a panorama has no K")
        fx, fy, cx, cy = parts
        return read_only(np.array([[fx, self._get("skew"), cx], [0, fy, cy], [0, 0, 1]]))

    @property
    def world_to_camera(self) -> NDArray[np.float64]:
        """OpenCV's [R | t], as 4×4."""
        if self.position is None or self.target is None:
            raise InvalidValueError("this camera's place depends on the scene; use Scene.fitted_camera")
        return read_only(np.array([*_native.world_to_camera(self._native), (0, 0, 0, 1)]))

    @property
    def opengl_pose(self) -> NDArray[np.float64]:
        """The 4×4 matrix that `opengl` takes."""
        rotation, translation, pose = self.world_to_camera[:3, :3], self.world_to_camera[:3, 3], np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation.T * (1, -1, -1), -(rotation.T * translation).sum(axis=1)
        return read_only(pose + 0.0)

    def _get(self, name: str) -> Any:
        return self._native.get(name)

    def _needed_size(self) -> Size:
        if self._size is None:
            raise InvalidValueError("this camera has no size; give it one with replace(size=...)")
        return self._size

    def _view(self) -> View:
        return self._native, self._size, self._name

    def __repr__(self) -> str:
        given = ({"name": self._name} if self._name else {}) | self.options
        return f"Camera({', '.join(f'{name}={brief(value)}' for name, value in given.items())})"


def load_cameras(path: Path, size: Any = None) -> list[Camera]:
    """The cameras of an OpenCV list, a transforms.json or a COLMAP model, each with its name, size and lens.

    Args:
        size: For a file that states none, as NeRF's own do not. The default is its pictures', or else 800×800.
    """
    return read_cameras(as_path("path", path), size, None)


def read_cameras(path: str, size: Any, scene: _native.Snapshot | None, strict: bool = False) -> list[Camera]:
    """To be called straight from a public function, whose caller the warnings point to."""
    views, messages = _native.camera_file(path, Camera(size=size).size, scene)
    if strict and messages:
        raise Error(f"{'; '.join(messages)}; strict makes that an error")
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=3)
    return [wrap_camera(view, has_own_up=True) for view in views]


def wrap_camera(view: View, has_own_up: bool = False) -> Camera:
    camera = object.__new__(Camera)
    camera._native, size, camera._name = view
    camera._size, camera._has_own_up = size and (size[0], size[1]), has_own_up
    return camera


@cache
def _default() -> Camera:
    return wrap_camera((_native.Camera(), None, ""))


def _of_size(size: Any) -> Camera:
    is_pair = type(size) is tuple and len(size) == 2 and set(map(type, size)) == {int}
    return _of_pair(size) if is_pair else Camera(size=size)


@lru_cache
def _of_pair(size: Size) -> Camera:
    return Camera(size=size)


def _axes(pose: ArrayLike) -> list[list[float]]:
    """A pose's columns, with its axes at unit length. BLAS would round them differently from one CPU to the next."""
    *axes, position = ([*column] for column in zip(*affine("pose", pose), strict=True))
    lengths = [math.sqrt(x * x + y * y + z * z) for x, y, z in axes]
    if not all(0 < length < 1e40 for length in lengths) or not all(abs(part) < 1e39 for part in position):
        raise InvalidValueError("pose must be finite, and have no axis that is zero")
    right, top, back = ([part / length for part in axis] for axis, length in zip(axes, lengths, strict=True))
    normal = [right[i - 2] * top[i - 1] - right[i - 1] * top[i - 2] for i in range(3)]
    if math.dist(normal, back) > 4e-3 or abs(sum(x * y for x, y in zip(right, top, strict=True))) > 4e-3:
        raise InvalidValueError("pose must have a rotation in its first three columns, with no mirror or shear")
    return [right, top, back, position]


def _lens(projection: ArrayLike, size: Size | None) -> tuple[dict[str, Any], tuple[float, float]]:
    """The options for an OpenGL projection, and how far right and up of the eye its view is centred."""
    matrix = numbers("projection", projection)
    if matrix.shape != (4, 4):
        raise wrong_shape("projection", "a 4×4 matrix", matrix)
    if size is None:
        raise InvalidValueError("projection needs a size, since it says nothing of pixels")
    width, height = size
    # In either kind, these are whole numbers but for rounding.
    rows = matrix.astype(float).tolist()
    for row, column in (0, 1), (1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2), (3, 3):
        part, scale = rows[row][column], 1 if row == 3 else abs(rows[row][row])
        rows[row][column] = next((whole for whole in (0, 1, -1) if abs(part - whole) <= MATRIX_ROUNDING * scale), part)
    match rows:
        case [[x, 0, across, 0], [0, y, upward, 0], [0, 0, z, w], [0, 0, -1, 0]] if min(x, y) > 0 > w and z <= -1:
            centre = [(1 - across) * width / 2 - 0.5, (1 + upward) * height / 2 - 0.5]
            limits = {"near": w / (z - 1), "far": None if z == -1 else w / (z + 1)}
            return {"intrinsics": [x * width / 2, y * height / 2, *centre], **limits}, (0, 0)
        case [[x, 0, 0, across], [0, y, 0, upward], [0, 0, z, w], [0, 0, 0, 1]] if min(x, y) > 0 > z:
            if not math.isclose(x * width, y * height, rel_tol=1e-4):
                raise InvalidValueError("projection must give square pixels at this size, since it is orthographic")
            return {"orthographic_height": 2 / y, "near": (w + 1) / z, "far": (w - 1) / z}, (-across / x, -upward / y)
    raise InvalidValueError("projection must be as glFrustum or glOrtho makes it, row by row; is it transposed?")
