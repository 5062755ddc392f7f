"""What a render gives: an array for each output."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Array, Path, flat, number, text, unknown, whole, wrong_type
from ._arguments import path as as_path
from ._camera import Size
from ._colors import Image
from ._errors import InvalidValueError

_LAYOUTS = {name: (np.dtype(dtype), (channels,) * (channels > 1)) for name, dtype, channels, _ in _native.outputs()}

OUTPUTS: Mapping[str, str] = MappingProxyType({name: help for name, _, _, help in _native.outputs()})
"""Each output's name, and a line about it."""


class _Outputs:
    __slots__ = ("_arrays",)

    if TYPE_CHECKING:
        color: NDArray[np.uint8]
        linear: NDArray[np.float32]
        radiance: NDArray[np.float32]
        depth: NDArray[np.float32]
        normals: NDArray[np.float32]
        camera_normals: NDArray[np.float32]
        ids: NDArray[np.int32]
        faces: NDArray[np.int32]
        triangles: NDArray[np.int32]
        barycentrics: NDArray[np.float32]
        positions: NDArray[np.float32]
        uv: NDArray[np.float32]
        albedo: NDArray[np.float32]
        mask: NDArray[np.bool_]
        labels: NDArray[np.int32]
        range: NDArray[np.float32]
        amodal: NDArray[np.bool_]

    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays

    @property
    def outputs(self) -> Mapping[str, Array]:
        """The arrays that were drawn, by name."""
        return MappingProxyType(self._arrays)

    @property
    def rgb(self) -> NDArray[np.uint8]:
        """The colour without its alpha, as a new contiguous array."""
        rgba = self._arrays[self._chosen("color", AttributeError)]
        rgb = np.empty((*rgba.shape[:-1], 3), np.uint8)
        _native.without_alpha(flat(rgba, np.uint8), rgb.reshape(-1))
        return rgb

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the colour or, without that, of the first output."""
        return self._arrays[self._chosen(None)].shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        array = self._arrays[self._chosen(None)]
        return np.array(array, dtype) if copy else np.asarray(array, dtype)

    def _size(self) -> Size:
        name = self._chosen(None)
        height, width = self.shape[-2 - len(_LAYOUTS[name][1]) :][:2]
        return width, height

    def _chosen(self, output: str | None, error: type[Exception] = InvalidValueError) -> str:
        if output is None:
            return "color" if "color" in self._arrays else next(iter(self._arrays))
        if known_output(output) not in self._arrays:
            raise error(f"{output} was not drawn; ask for it with outputs={[*self._arrays, output]}")
        return output

    def _archived(self, output: Any) -> dict[str, Any]:
        names = self._arrays if output is None else output if isinstance(output, list | tuple) else [output]
        return {name: self._arrays[self._chosen(name)] for name in names}


def _output_property(name: str) -> property:
    return property(lambda self: self._arrays[self._chosen(name, AttributeError)], doc=OUTPUTS[name])


for _name in OUTPUTS:
    setattr(_Outputs, _name, _output_property(_name))


class Frame(_Outputs):
    """One view. Each output that was asked for is an attribute, such as `color` or `depth`, and its rows run down.

    As an array it is its `color`, and in a notebook it shows itself.
    """

    __slots__ = ()

    def picture(self, output: str | None = None) -> NDArray[np.uint8]:
        """An output as H×W×4 bytes to look at, as in its PNG. The default is the colour, or else the first."""
        return _native.preview(self._image(output))

    def png(self, output: str | None = None) -> bytes:
        """That `picture` as a PNG file's content."""
        return _native.png(self._image(output))

    def save(
        self,
        path: Path,
        output: str | Sequence[str] | None = None,
        *,
        depth_scale: float | None = None,
        quality: int | None = None,
    ) -> None:
        """Writes an output as the command does: any as .png, colour as .jpg or .webp, others as .npy or .exr.

        The default is the colour, or else the first; for .exr and .npy it is "linear" or "radiance", if drawn. An
        .npz gets them all, or those of a list. A JPEG is white where the colour is transparent. With `depth_scale`,
        depth is written as a 16-bit PNG with so many levels to a scene unit. A `quality` from 1 to 100 is for a JPEG.
        A file appears whole or not at all.
        """
        path = as_path("path", path)
        if output is None and _extension(path) in (".exr", ".npy"):
            output = next((name for name in ("linear", "radiance") if name in self._arrays), None)
        if depth_scale is not None:
            if _extension(path) != ".png" or output not in (None, "depth"):
                raise InvalidValueError("depth_scale is for saving depth as .png")
            _native.save_depth_png(self._image("depth"), path, number("depth_scale", depth_scale))
        elif _extension(path) == ".npz":
            _native.save_npz([self._image(name) for name in self._archived(output)], path)
        else:
            _native.save_output(
                self._image(output), path, None if quality is None else whole("quality", quality, 1, 100)
            )

    def _image(self, output: Any) -> Image:
        name = self._chosen(output)
        return name, self._size(), flat(self._arrays[name], self._arrays[name].dtype).view(np.uint8)

    def __getitem__(self, output: str) -> Array:
        if not isinstance(output, str):
            raise wrong_type("a frame's key", "an output's name (its pixels are in frame.color)", output)
        return self._arrays[self._chosen(output)]

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        width, height = self._size()
        return f"<Frame {width}×{height} of {', '.join(self._arrays)}>"


class Frames(_Outputs):
    """Several views of one size. Each output is one array with a leading axis, and `frames[n]` is a `Frame`."""

    __slots__ = ()

    def save(self, path: Path, output: str | None = None, *, fps: float = 25) -> None:
        """Writes all outputs as .npz, one as .npy, or one as an animated .png or .gif.

        For a file for each view, loop over the frames.
        """
        path = as_path("path", path)
        extension = _extension(path)
        if extension == ".npz":
            content = io.BytesIO()
            np.savez_compressed(content, **self._archived(output))
            _native.write_file(path, content.getvalue())
        elif extension == ".npy":
            content = io.BytesIO()
            np.save(content, self._arrays[self._chosen(output)])
            _native.write_file(path, content.getvalue())
        elif extension in (".png", ".apng", ".gif"):
            images = [frame._image(output) for frame in self]
            _native.write_file(path, _native.animated_picture(images, extension == ".gif", number("fps", fps)))
        else:
            raise InvalidValueError(f"path must end with .npz, .npy, .png or .gif, unlike {path!r}")

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Frame]:
        return (self[nth] for nth in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Frame: ...
    @overload
    def __getitem__(self, key: slice) -> "Frames": ...
    @overload
    def __getitem__(self, key: str) -> Array: ...
    def __getitem__(self, key: int | slice | str) -> "Frame | Frames | Array":
        if isinstance(key, str):
            return self._arrays[self._chosen(key)]
        if not isinstance(key, slice | int | np.integer):
            raise wrong_type("a key of frames", "a number, a slice or an output's name", key)
        arrays = {name: array[key] for name, array in self._arrays.items()}
        return Frames(arrays) if isinstance(key, slice) else Frame(arrays)

    def _repr_png_(self) -> bytes | None:
        """The first few views, side by side."""
        name, count = self._chosen(None), min(len(self), 8, _native.MAX_SIDE // self._size()[0])
        across = -1 - len(_LAYOUTS[name][1])
        return Frame({name: np.concatenate(self._arrays[name][:count], across)}).png() if count else None

    def __repr__(self) -> str:
        width, height = self._size()
        return f"<Frames: {len(self)} views {width}×{height} of {', '.join(self._arrays)}>"


def make_arrays(outputs: Any, out: Any, views: tuple[int, ...], size: Size, objects: int) -> dict[str, Array]:
    """An array to draw into for each output: the caller's, or a new one. `views` is its leading axis, if it has one."""
    given = out._arrays if isinstance(out, _Outputs) else {} if out is None else out
    if not isinstance(given, Mapping):
        raise wrong_type("out", "a frame, or a dict of arrays by output", out)
    outputs = (given or ["color"]) if outputs is None else [outputs] if isinstance(outputs, str) else outputs
    if not hasattr(outputs, "__iter__"):
        raise wrong_type("outputs", "a list of names", outputs)
    arrays: dict[str, Array] = {}
    for name in (*outputs, *given):
        dtype, channels = _LAYOUTS[known_output(name)]
        shape = (*views, *[objects] * (name == "amodal"), size[1], size[0], *channels)
        if name not in arrays:
            arrays[name] = _target(name, given[name], dtype, shape, arrays) if name in given else np.empty(shape, dtype)
    if not arrays:
        raise InvalidValueError("outputs must name at least one")
    return arrays


def _target(name: str, array: Any, dtype: Any, shape: tuple[int, ...], others: dict[str, Array]) -> Array:
    if not isinstance(array, np.ndarray):
        raise wrong_type(f"out[{name!r}]", "a NumPy array", array)
    # No id reaches 2³¹, so both types hold the same bytes.
    if array.shape != shape or dtype != (np.int32 if array.dtype == np.uint32 else array.dtype):
        raise InvalidValueError(f"out[{name!r}] must be {dtype} of shape {shape}, not {array.dtype} of {array.shape}")
    if not array.flags.carray or any(np.may_share_memory(array, other) for other in others.values()):
        raise InvalidValueError(f"out[{name!r}] must be writable and C-contiguous, and overlap no other output")
    return np.asarray(array)


def known_output(output: Any) -> str:
    if text("an output", output) not in OUTPUTS:
        raise InvalidValueError(unknown(output, "one of the outputs", OUTPUTS))
    return str(output)


def _extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()
