"""MuJoCo's pictures with no OpenGL, for `mujoco.Renderer`, dm_control, Gymnasium and robosuite alike.

    import softshade.mujoco
    softshade.mujoco.install()

Or, with no line changed, `python -m softshade.mujoco train.py`. docs/simulators.md lists the differences.
"""

import contextlib
import sys

from softshade._stand_ins import hook_import, import_past_hook

from . import _gl

__all__ = ["install"]


def install() -> None:
    """Has every MuJoCo context that is made from now on draw through softshade, here and in child processes."""
    _gl.replace_backends()
    try:
        import_past_hook("mujoco", "mujoco")
    except ModuleNotFoundError as error:
        error.msg += "; pip install 'softshade[mujoco]' brings it"
        raise
    # Its top level is empty, and once that is imported the hook cannot hide it.
    with contextlib.suppress(ModuleNotFoundError):
        import_past_hook("mujoco", "dm_control")
    from . import _render

    replacements = _render.REPLACEMENTS | {"GLContext": _gl.GLContext}
    # These hold copies of the names, if they have been imported.
    holders = [module for name, module in sys.modules.copy().items() if name.split(".")[0] in ("mujoco", "dm_control")]
    holders += [vars(module)["mjlib"] for module in holders if "mjlib" in getattr(module, "__dict__", ())]
    for holder in holders:
        for name in replacements.keys() & {*getattr(holder, "__dict__", ()), *vars(type(holder))}:
            setattr(holder, name, replacements[name])
    # With MUJOCO_GL=disable, these have no GLContext to replace.
    for name in sys.modules.keys() & {"mujoco", "mujoco.gl_context", "mujoco.rendering.classic.gl_context"}:
        vars(sys.modules[name]).update(replacements if name == "mujoco" else {"GLContext": _gl.GLContext})
    _gl.replace_chosen_backends()
    hook_import("mujoco")
