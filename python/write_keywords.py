"""Writes softshade/_keywords.py from the table of settings, and from the attributes of materials, objects and lights.

PYTHONPATH=python python python/write_keywords.py
"""

import ast
import inspect
from collections.abc import Iterable
from pathlib import Path

import softshade as ss
from softshade import _native
from softshade._options import VIEW_OPTIONS

TARGET = Path(__file__).parent / "softshade/_keywords.py"

HEAD = """\
\"""The keywords that editors complete and type checkers know. python/write_keywords.py writes this file.\"""

# ruff: noqa: E501

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike

from ._arguments import Path, Switch
from ._colors import ColorLike, PictureLike
from ._environment import Environment
from ._shaders import ShaderLike
from ._texture import Texture
"""

TYPE_OF_KIND = {
    "Switch": "Switch",
    "Number": "SupportsFloat",
    "Numbers": "ArrayLike",
    "Color": "ColorLike",
    "Text": "str",
    "Names": "str | SupportsIndex | Sequence[str | SupportsIndex]",
    "Assignments": "Mapping[str, Any]",
}

# Those that take more, or less, than their kind does.
TYPE_OF_OPTION = {
    "animation": "str | SupportsIndex",
    "backdrop": "Texture | PictureLike",
    "color_by": "Path | ArrayLike",
    "environment": "Environment | PictureLike",
    "joints": "Mapping[str, SupportsFloat | str] | str",
    "point_size": 'SupportsFloat | Literal["auto"]',
    "samples": "SupportsIndex",
    "shader": "ShaderLike",
    "vertex_shader": "ShaderLike",
    "supersample": 'SupportsIndex | Literal["auto"]',
    "variant": "str | SupportsIndex",
}

# A type and a line of help, by name.
Keywords = dict[str, tuple[str, str]]


def options() -> Keywords:
    """Without `camera`, which is a parameter of its own."""
    return {
        name: (f"{TYPE_OF_OPTION.get(name, TYPE_OF_KIND[kind])} | None", help)
        for name, _, help, kind in _native.setting_table()
        if name != "camera"
    }


def fields(part: type, takes_none: bool = False) -> Keywords:
    """Each has the `Given` of its `Field[Got, Given]`, or of the function that returns that."""
    module = ast.parse(Path(inspect.getfile(part)).read_text("utf-8")).body
    returned = {node.name: node.returns for node in module if isinstance(node, ast.FunctionDef)}
    [body] = [node.body for node in module if isinstance(node, ast.ClassDef) and node.name == part.__name__]
    found = {}
    for node in body:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            name, maker = ast.unparse(node.targets[0]), node.value.func
            given = ast.unparse(returned.get(ast.unparse(maker), maker).slice.elts[1]).replace("'", '"')
            found[name] = (
                given.removesuffix(" | None") + " | None" if takes_none else given,
                getattr(part, name).__doc__,
            )
    return found


def typed_dict(name: str, base: str, keywords: Keywords, chosen: Iterable[str]) -> str:
    def entry(key: str) -> str:
        kind, help = keywords[key]
        return f'    {key}: {kind}\n    """{help.removesuffix(".")}."""\n'

    return f"\n\nclass {name}({base}, total=False):\n" + "".join(entry(key) for key in keywords if key in chosen)


def source() -> str:
    every, material, placed, light = options(), fields(ss.Material, True), fields(ss.Object), fields(ss.Light)
    # Each way to make a camera has parameters of its own for these.
    place = {"size", "position", "target", "up", "azimuth", "elevation", "world_to_camera"}
    lamp = {"falloff", "range"}
    classes = [
        ("LensKeywords", "TypedDict", every, {*VIEW_OPTIONS} - place),
        ("CameraKeywords", "LensKeywords", every, place),
        ("OptionKeywords", "CameraKeywords", every, every.keys() - VIEW_OPTIONS),
        ("MaterialKeywords", "TypedDict", material, material.keys() - {"diffuse"}),
        ("ObjectKeywords", "TypedDict", placed, placed.keys() - {"transform"}),
        ("LightKeywords", "TypedDict", light, light.keys() - lamp - {"position", "direction", "cone"}),
        ("LampKeywords", "LightKeywords", light, lamp),
    ]
    return HEAD + "".join(typed_dict(*each) for each in classes)


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8")
