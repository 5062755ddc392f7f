"""Meshes to pictures, depth and masks on the CPU, with no GPU, driver or display.

    import softshade as ss

    ss.render("helmet.glb", size=(512, 512)).save("helmet.png")

`render` draws a file, a mesh or a trimesh in one call. For more than one frame, keep a `Scene`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._public import *  # noqa: F403
else:
    # NumPy is imported on first use, because the command lives in this package too. It would start several times
    # more slowly, and with NumPy's threads open to the signals that it holds off while it writes a file.
    def __getattr__(name):
        if not name.startswith("_") or name in ("__all__", "__version__"):
            from . import _public

            globals().update({public: getattr(_public, public) for public in ["__all__", *_public.__all__]})
        if name in globals():
            return globals()[name]
        raise AttributeError(f"module 'softshade' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
