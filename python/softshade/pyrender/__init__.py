"""A stand-in for pyrender's offscreen rendering, with no OpenGL.

    import softshade.pyrender as pyrender

It is written on softshade's public API. docs/pyrender.md lists the differences.
"""

import sys

from .camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from .constants import GLTF, RenderFlags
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
from .viewer import Viewer

# That of the pyrender which it stands in for.
__version__ = "0.1.45"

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
    "Texture",
    "Viewer",
    "install",
]


def install() -> None:
    """Makes `import pyrender` give this package from now on, for code that you would rather not edit."""
    ours = {name: module for name, module in sys.modules.copy().items() if f"{name}.".startswith(f"{__name__}.")}
    sys.modules.update({name.replace(__name__, "pyrender", 1): module for name, module in ours.items()})
