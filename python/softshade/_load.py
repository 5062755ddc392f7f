"""Reading models and scene files."""

import os
import warnings
from collections.abc import Mapping
from typing import Any, BinaryIO

from . import _native
from ._arguments import Path, Switch, Unpack, optional, path, switch, whole, wrong_type
from ._errors import Error, ModelWarning
from ._keywords import OptionKeywords
from ._light import wrap_light
from ._material import wrap_material
from ._mesh import wrap_mesh
from ._object import wrap_object
from ._options import Options
from ._scene import Scene

MODEL_EXTENSIONS = frozenset(f".{extension}" for extension in _native.MODEL_EXTENSIONS)
"""The suffixes of the models that `load` reads, in lower case and with their dots, as `pathlib` has them."""

_LIMITS = ("max_triangles", "max_objects", "max_texture_pixels", "max_unpacked_bytes", "max_node_depth")


class LoadKeywords(OptionKeywords, total=False):
    scene: Path | None
    root: Path | None
    files: Mapping[Any, str | bytes | bytearray | memoryview] | None
    strict: Switch
    max_triangles: int | None
    max_objects: int | None
    max_texture_pixels: int | None
    max_unpacked_bytes: int | None
    max_node_depth: int | None


def load(source: Path | bytes | BinaryIO, *, camera: str | int | None = None, **options: Unpack[LoadKeywords]) -> Scene:
    """Reads a scene file, or a model, scan or robot with one of the `MODEL_EXTENSIONS`.

    Repairs are told as `ModelWarning`s.

    Args:
        source: A path; or a file's content, as bytes or a binary file object, which may name files only in `root`.
        camera: The name, or the number from 1, of a glTF's own.
        scene: A scene file to put the model in, as a template.
        root: A folder outside which nothing is read.
        files: A dict of contents by name, to read in place of the disk. `source` is then one of the names.
        strict: Raises an `Error` in place of any warning.
        max_triangles, max_objects, max_texture_pixels, max_unpacked_bytes, max_node_depth: The limits on a file.
        options: Any of `OPTIONS`. They are applied once, so the objects and the camera have them.
    """
    return read(source, {"camera": camera, **options})


def is_file(source: Any) -> bool:
    """Whether it is for `load`."""
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(source, "read")


def read(source: Any, options: Mapping[str, Any], *, fine_surfaces: bool = False) -> Scene:
    """To be called straight from a public function, whose caller the warnings point to."""
    options = dict(options)
    template, root = (optional(path)(name, options.pop(name, None)) for name in ("scene", "root"))
    limits = [None if (n := options.pop(name, None)) is None else whole(name, n, 0, 2**64 - 1) for name in _LIMITS]
    strict, files = (
        switch("strict", options.pop("strict", False)),
        optional(_files)("files", options.pop("files", None)),
    )
    settings = Options(options)._native
    if hasattr(source, "read") or isinstance(source, bytes | bytearray | memoryview):
        name = getattr(source, "name", None)
        name = os.path.basename(name) if isinstance(name, str) else "source"
        content = _content("source", source.read() if hasattr(source, "read") else source)
    else:
        name, content = path("source", source), None

    loaded, messages = _native.load(name, content, files, template, root, (limits, fine_surfaces), settings)
    if strict and messages:
        raise Error(f"{'; '.join(messages)}; strict makes that an error")
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=3)
    return _wrap_scene(loaded)


def _files(name: str, files: Any) -> list[tuple[str, bytes]]:
    if not isinstance(files, Mapping):
        raise wrong_type(name, "a dict of contents by name", files)
    return [(path(f"a key of {name}", key), _content(f"{name}[{key!r}]", value)) for key, value in files.items()]


def _content(name: str, value: Any) -> bytes:
    if not isinstance(value, str | bytes | bytearray | memoryview):
        raise wrong_type(name, "bytes", value)
    return value.encode() if isinstance(value, str) else bytes(value)


def _wrap_scene(loaded: _native.Scene) -> Scene:
    """What the file's objects share, the Python objects share too."""
    native_meshes, native_materials, objects, lights = loaded.take_parts()
    pictures: dict[int, _native.Texture] = {}
    meshes = [wrap_mesh(mesh) for mesh in native_meshes]
    materials = [wrap_material(material, pictures) for material in native_materials]
    scene = Scene(
        [wrap_object(native, meshes[mesh], tuple(materials[n] for n in own)) for native, mesh, own in objects],
        lights=map(wrap_light, lights),
    )
    scene._native = loaded
    return scene
