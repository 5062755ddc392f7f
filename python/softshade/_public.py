"""Every public name."""

from ._camera import Camera, load_cameras
from ._compare import Comparison, assert_golden, diff
from ._compare_models import ModelComparison, diff_models
from ._data_set import save_data_set
from ._environment import Environment
from ._errors import Error, FileError, InvalidValueError, MissingFileError, ModelWarning, OutOfMemoryError
from ._frame import OUTPUTS, Frame, Frames
from ._hits import Hit, Hits
from ._light import Light
from ._load import MODEL_EXTENSIONS, load
from ._material import Material
from ._mesh import Mesh
from ._native import PICTURE_REVISION, VERSION
from ._object import Object
from ._options import OPTIONS, Options
from ._render import render
from ._scene import Scene
from ._side_by_side import side_by_side
from ._texture import Texture
from ._threads import get_threads, set_threads

__version__ = VERSION

__all__ = [
    "MODEL_EXTENSIONS",
    "OPTIONS",
    "OUTPUTS",
    "PICTURE_REVISION",
    "Camera",
    "Comparison",
    "Environment",
    "Error",
    "FileError",
    "Frame",
    "Frames",
    "Hit",
    "Hits",
    "InvalidValueError",
    "Light",
    "Material",
    "Mesh",
    "MissingFileError",
    "ModelComparison",
    "ModelWarning",
    "Object",
    "Options",
    "OutOfMemoryError",
    "Scene",
    "Texture",
    "__version__",
    "assert_golden",
    "diff",
    "diff_models",
    "get_threads",
    "load",
    "load_cameras",
    "render",
    "save_data_set",
    "set_threads",
    "side_by_side",
]
