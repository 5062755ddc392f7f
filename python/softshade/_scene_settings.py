"""The options that a scene also has as attributes, which tell what is in effect."""

from typing import Any, Generic, TypeVar, overload

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Vector
from ._camera import Camera, Size
from ._colors import ColorLike
from ._environment import Environment, wrap_environment
from ._native import Snapshot
from ._options import OPTIONS, Options
from ._texture import Texture, wrap_texture

Got = TypeVar("Got")
Given = TypeVar("Given")


class Setting(Generic[Got, Given]):
    """Reads as a `Got`, whether a file, a style or an option set it. Setting it to a `Given` sets the option."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, OPTIONS[name]

    @overload
    def __get__(self, scene: None, owner: type) -> "Setting[Got, Given]": ...
    @overload
    def __get__(self, scene: "SceneSettings", owner: type) -> Got: ...
    def __get__(self, scene: "SceneSettings | None", owner: type) -> Any:
        if scene is None:
            return self
        value = scene._snapshot().get(self.name)
        if isinstance(value, _native.Environment):
            return wrap_environment(value)
        return wrap_texture(value, value) if isinstance(value, _native.Texture) else value

    def __set__(self, scene: "SceneSettings", value: Given) -> None:
        scene._options[self.name] = value
        if value is None:
            scene._native.unset(self.name)


class SceneSettings:
    __slots__ = ("_native", "_options")
    _options: Options
    _native: _native.Scene

    size = Setting[Size, int | Size]()
    samples = Setting[int, int]()
    sheet = Setting[bool, bool]()
    section = Setting[tuple[float, float, float, float] | None, str | ArrayLike | None]()
    background = Setting[Vector | str, ColorLike]()
    backdrop = Setting[Texture | None, Any]()
    environment = Setting[Environment | None, Any]()
    environment_rotation = Setting[float | None, float]()
    environment_intensity = Setting[float | None, float]()
    exposure = Setting[float, float]()
    tone_map = Setting[str, str]()
    occlusion = Setting[bool, bool]()
    bounce = Setting[bool, bool]()
    supersample = Setting[int | None, int | str]()
    ground = Setting[bool, bool]()
    vignette = Setting[bool, bool]()
    pbr = Setting[bool, bool]()
    fixed_function = Setting[bool, bool]()
    fog = Setting[tuple[float, float] | None, ArrayLike | None]()
    fog_color = Setting[Vector, ColorLike]()
    eye_dome = Setting[bool, bool]()
    shadows = Setting[bool, bool]()
    key_light = Setting[tuple[float, float], ArrayLike]()
    fixed_rig = Setting[bool, bool]()
    colormap = Setting[str, str]()
    color_range = Setting[tuple[float, float] | None, ArrayLike | None]()
    classes = Setting[bool, bool]()
    nan_color = Setting[Vector, ColorLike]()
    colorbar = Setting[bool, bool]()
    colorbar_title = Setting[str | None, str | None]()
    rig = Setting[str, str]()
    edges = Setting[bool, bool]()
    edge_width = Setting[float, float]()
    edge_color = Setting[Vector, ColorLike]()
    hidden_lines = Setting[bool, bool]()
    tangent_edges = Setting[bool, bool]()
    unit = Setting[str | None, str]()
    wireframe = Setting[bool, bool]()
    wireframe_width = Setting[float, float]()
    wireframe_color = Setting[Vector, ColorLike]()
    show_normals = Setting[bool, bool]()
    show_backfaces = Setting[bool, bool]()

    @property
    def options(self) -> Options:
        """A dict to change at will, as in `scene.options["style"] = "clay"`."""
        return self._options

    @property
    def world_up(self) -> Vector:
        """Which way is up for the environment, the ground and a fixed rig. By default it follows the option `up`."""
        return self._snapshot().get("world_up")  # type: ignore[no-any-return]

    @world_up.setter
    def world_up(self, up: str | ArrayLike | None) -> None:
        self._native.set_world_up(None if up is None else Camera(up=up).up)

    def _snapshot(self) -> Snapshot:
        raise NotImplementedError
