"""OpenGL contexts that hold nothing, in place of the modules that would load a driver."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from types import ModuleType
from typing import Any


class GLContext:
    def __init__(self, max_width: int = 0, max_height: int = 0, *_: Any, **__: Any) -> None:
        pass

    def make_current(self) -> None:
        pass

    def as_current(self) -> AbstractContextManager["GLContext"]:
        return nullcontext(self)

    def free(self) -> None:
        pass


@cache
def _dm_control_context() -> type:
    from dm_control._render import base, executor

    def start(self: Any, max_width: int, max_height: int) -> None:
        # Without a thread of its own, it also works after a fork.
        base.ContextBase.__init__(self, max_width, max_height, executor.PassthroughRenderExecutor)

    idle = dict.fromkeys(["_platform_init", "_platform_make_current", "_platform_free"], lambda *_: None)
    return type("GLContext", (base.ContextBase,), {"__init__": start, **idle})


_BACKENDS: dict[str, tuple[str, Callable[[], type]]] = {
    **{f"mujoco.{name}": ("GLContext", lambda: GLContext) for name in ("cgl", "egl", "glfw", "osmesa")},
    **{
        f"robosuite.renderers.context.{name.lower()}_context": (f"{name}GLContext", lambda: GLContext)
        for name in ("EGL", "GLFW", "OSMesa")
    },
    "dm_control._render.glfw_renderer": ("GLFWContext", _dm_control_context),
    "dm_control._render.pyopengl.egl_renderer": ("EGLContext", _dm_control_context),
    "dm_control._render.pyopengl.osmesa_renderer": ("OSMesaContext", _dm_control_context),
}


class _Backend(ModuleType):
    """Makes its class when that is asked for, by when the package that it belongs to has been imported."""

    def __getattr__(self, name: str) -> type:
        own_name, make = _BACKENDS[self.__name__]
        if name != own_name:
            raise AttributeError(f"{self.__name__} has no {name}, since softshade draws in place of OpenGL")
        return make()


def replace_backends() -> None:
    sys.modules.update({name: _Backend(name) for name in _BACKENDS})


def replace_chosen_backends() -> None:
    """In the packages that have been imported."""
    for name in _BACKENDS:
        package, _, module = name.rpartition(".")
        if package in sys.modules:
            setattr(sys.modules[package], module, sys.modules[name])
    if hasattr(sys.modules.get("dm_control._render"), "Renderer"):
        vars(sys.modules["dm_control._render"])["Renderer"] = _dm_control_context()
