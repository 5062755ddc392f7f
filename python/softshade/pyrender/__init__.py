"""A stand-in for pyrender's offscreen rendering, with no OpenGL.

    import softshade.pyrender as pyrender

docs/pyrender.md lists the differences.
"""

import sys

from softshade._stand_ins import hook_import

from . import shader_program, trackball
from .camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from .constants import GLTF, RenderFlags, TextAlign
from .light import DirectionalLight, Light, PointLight, SpotLight
from .material import Material, MetallicRoughnessMaterial
from .mesh import Mesh
from .node import Node
from .offscreen import OffscreenRenderer
from .primitive import Primitive
from .renderer import Renderer
from .sampler import Sampler
from .scene import Scene
from .texture import Texture
from .version import __version__
from .viewer import Viewer

__all__ = [
    "GLTF",
    "Camera",
    "DirectionalLight",
    "IntrinsicsCamera",
    "Light",
    "Material",
    "Mesh",
    "MetallicRoughnessMaterial",
    "Node",
    "OffscreenRenderer",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PointLight",
    "Primitive",
    "RenderFlags",
    "Renderer",
    "Sampler",
    "Scene",
    "SpotLight",
    "TextAlign",
    "Texture",
    "Viewer",
    "__version__",
    "install",
    "shader_program",
    "trackball",
]


def install() -> None:
    """Makes `import pyrender` give this package from now on, here and in child processes."""
    hook_import("pyrender")
    if "pyrender" in sys.modules:
        _take_the_name()


def _take_the_name() -> None:
    ours = {name: module for name, module in sys.modules.copy().items() if f"{name}.".startswith(f"{__name__}.")}
    sys.modules.update({name.replace(__name__, "pyrender", 1): module for name, module in ours.items()})
