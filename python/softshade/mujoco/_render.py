"""`MjrContext` and the `mjr_` functions, with MuJoCo's names for them and for their arguments."""

import warnings
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from softshade import _native, _threads  # noqa: F401 - that module stops the threads before a fork.
from softshade._arguments import Array

from . import _model, _scene
from ._framebuffer import Framebuffer, Rect
from ._records import records

_OFFSCREEN = mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value
_ZERO_NEAR = mujoco.mjtDepthMap.mjDEPTH_ZERONEAR.value

_warned: set[str] = set()


def _leave_out(what: str) -> None:
    if what not in _warned:
        _warned.add(what)
        warnings.warn(f"softshade.mujoco does not draw {what}", stacklevel=3)


class MjrContext:
    """A model's meshes and textures, and an offscreen buffer."""

    def __init__(self, model: Any = None, fontscale: int = 150) -> None:
        self.fontScale, self.readDepthMap, self.currentBuffer = int(fontscale), _ZERO_NEAR, _OFFSCREEN
        self.windowAvailable = self.offWidth = self.offHeight = self.offSamples = 0
        self._parts: tuple[_native.MujocoContext, Framebuffer] | None = None
        if model is not None:
            self.offSamples = model.vis.quality.offsamples
            self._resize(_model.native_context(model), model.vis.global_.offwidth, model.vis.global_.offheight)

    def free(self) -> None:
        self._parts = None

    def _resize(self, native: _native.MujocoContext, width: int, height: int) -> None:
        self._parts, self.offWidth, self.offHeight = (native, Framebuffer(native, width, height)), width, height


def _opened(con: Any) -> tuple[_native.MujocoContext, Framebuffer]:
    if not isinstance(con, MjrContext):
        raise TypeError("this context was made before softshade.mujoco.install(); call that first")
    if con._parts is None:
        raise mujoco.FatalError("this context has been freed, or was made with no model")
    return con._parts


def _rect(viewport: Any) -> Rect:
    return Rect(viewport.left, viewport.bottom, max(viewport.width, 0), max(viewport.height, 0))


def _pixels(name: str, array: Any, dtype: type, count: int) -> Array | None:
    if array is None:
        return None
    if not isinstance(array, np.ndarray) or array.dtype != dtype or not array.flags.c_contiguous or array.size < count:
        raise TypeError(f"{name} must be a contiguous array of at least {count} {dtype.__name__}")
    return array.reshape(-1)[:count]


def _planes(rect: Rect, rgb: Any, depth: Any) -> tuple[Array | None, Array | None]:
    count = rect.width * rect.height
    return _pixels("rgb", rgb, np.uint8, 3 * count), _pixels("depth", depth, np.float32, count)


def mjr_render(viewport: Any, scn: Any, con: MjrContext) -> None:
    (native, buffer), whole, flags = _opened(con), _rect(viewport), _scene.flags(scn)
    (head, eyes), given, deformables = _scene.cameras(scn), records(scn), _scene.deformables(scn)
    if scn.ngeom and not eyes[0].frustum_near > 0:
        raise mujoco.FatalError("mjvScene frustum_near too small in mjr_render")
    left_out = [f"mjRND_{name.upper()}" for name in ("wireframe", "additive") if getattr(flags, name)]
    # Two eyes stand side by side.
    for nth, eye in enumerate(eyes):
        rect = whole._replace(left=whole.left + nth * (whole.width // 2), width=whole.width // len(eyes))
        if rect.width and rect.height and eye.frustum_near > 0:
            shot, unknown = native.shot(given, deformables, flags, (head, eye), (rect.width, rect.height))
            buffer.add(rect, shot)
            left_out += unknown
        else:
            buffer.tint(rect, [0, 0, 0], 1)
    if scn.framewidth > 0:
        (left, bottom, width, height), border = whole, scn.framewidth
        sides = [(left + at, bottom, border, height) for at in (0, width - border)]
        for side in [*sides, *((left, bottom + at, width, border) for at in (0, height - border))]:
            buffer.tint(Rect(*side), scn.framergb.tolist(), 1)
    for what in left_out:
        _leave_out(what)


def mjr_readPixels(rgb: Any, depth: Any, viewport: Any, con: MjrContext) -> None:
    rect = _rect(viewport)
    rgb, depth = _planes(rect, rgb, depth)
    _opened(con)[1].read(rect, rgb, depth)
    if depth is not None and int(con.readDepthMap) == _ZERO_NEAR:
        np.subtract(1, depth, out=depth)


def mjr_drawPixels(rgb: Any, depth: Any, viewport: Any, con: MjrContext) -> None:
    _opened(con)[1].write(_rect(viewport), *_planes(_rect(viewport), rgb, depth))


def mjr_uploadMesh(m: Any, con: MjrContext, meshid: int) -> None:
    _model.upload_mesh(_opened(con)[0], m, _one_of(m.nmesh, meshid, "mesh"))


def mjr_uploadHField(m: Any, con: MjrContext, hfieldid: int) -> None:
    _model.upload_height_field(_opened(con)[0], m, _one_of(m.nhfield, hfieldid, "height field"))


def mjr_uploadTexture(m: Any, con: MjrContext, texid: int) -> None:
    _model.upload_texture(_opened(con)[0], m, _one_of(m.ntex, texid, "texture"))


def _one_of(count: int, number: int, what: str) -> int:
    if not 0 <= number < count:
        raise mujoco.FatalError(f"Invalid {what} index {number}")
    return int(number)


def mjr_setBuffer(framebuffer: int, con: MjrContext) -> None:
    _opened(con)
    if int(framebuffer) != _OFFSCREEN:
        _leave_out("into a window (mjFB_WINDOW)")


def mjr_resizeOffscreen(width: int, height: int, con: MjrContext) -> None:
    con._resize(_opened(con)[0], width, height)


def mjr_maxViewport(con: MjrContext) -> Any:
    return mujoco.MjrRect(0, 0, con.offWidth, con.offHeight)


def mjr_getError() -> int:
    return 0


def _ignored(what: str | None) -> Callable[..., None]:
    return lambda *_, **__: _leave_out(what) if what else None


REPLACEMENTS: dict[str, Any] = {
    **{name: _ignored(None) for name in ("mjr_finish", "mjr_restoreBuffer", "mjr_changeFont")},
    **{name: _ignored(f"text ({name})") for name in ("mjr_overlay", "mjr_text", "mjr_label")},
    **{name: _ignored(name) for name in ("mjr_figure", "mjr_rectangle", "mjr_blitBuffer")},
    **{name: _ignored(f"auxiliary buffers ({name})") for name in ("mjr_addAux", "mjr_setAux", "mjr_blitAux")},
    **{name: value for name, value in globals().items() if name.startswith(("mjr_", "Mjr"))},
}
