"""Scenes to arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import softshade as ss

from ._attributes import Array, Checked, instance, number, positive
from ._shading import levels
from ._stage import Stage
from .constants import RenderFlags
from .node import Node
from .scene import Scene

_BLACK = np.array([0, 0, 0, 255], np.uint8)
_NO_PIXELS = np.empty((0, 0, 4), np.uint8)


def _pixels(name: str, value: Any) -> int:
    return int(number(1, 16384)(name, value))


class OffscreenRenderer:
    """Draws on the CPU. Keep one for all frames, since it redoes only what changed; and one for each thread."""

    viewport_width = Checked(_pixels)
    viewport_height = Checked(_pixels)
    point_size = Checked(positive)
    _rgba: Array

    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        self.viewport_width, self.viewport_height, self.point_size = viewport_width, viewport_height, point_size
        self.delete()

    def render(
        self, scene: Scene, flags: int = RenderFlags.NONE, seg_node_map: Mapping[Node, Any] | None = None
    ) -> Any:
        """Gives colour and depth; or with DEPTH_ONLY, the depth alone.

        Colour is H×W×3 bytes, or H×W×4 with RGBA. Depth is H×W float32 along the view axis, and 0 where there is
        nothing.

        Args:
            flags: Any of `RenderFlags`.
            seg_node_map: For SEG, the nodes to draw, each with its colour as three numbers up to 255.
        """
        node = instance(Scene)("scene", scene).main_camera_node
        if node is None or node.camera is None:
            raise ValueError("the scene has no camera to render from")
        is_seg = bool(flags & RenderFlags.SEG)
        if is_seg and seg_node_map is None:
            raise ValueError("RenderFlags.SEG needs a seg_node_map")
        stage, size = self._stage, (self.viewport_width, self.viewport_height)
        view = stage.follow(scene, node, node.camera, size, flags, seg_node_map if is_seg else None, self.point_size)
        if flags & RenderFlags.DEPTH_ONLY:
            return view.depth(stage.scene.render(view.camera, view.outputs()), node.camera)

        background, has_alpha = _BLACK if is_seg else levels(scene.bg_color), flags & RenderFlags.RGBA
        is_composited = not is_seg and (stage.blends or stage.is_linear or (has_alpha and background[3] < 255))
        self._set_options(
            background="transparent" if is_composited else f"#{background[:3].tobytes().hex()}",
            samples=1 if is_seg else 4,
            show_normals=bool(flags & (RenderFlags.VERTEX_NORMALS | RenderFlags.FACE_NORMALS)) and not is_seg,
        )
        # New memory costs about as much as drawing into it does, so what the caller never sees is kept.
        if self._rgba.shape[1::-1] != size:
            self._rgba = np.empty((size[1], size[0], 4), np.uint8)
        frame = stage.scene.render(
            view.camera, view.outputs() + ["linear"] * stage.is_linear, out={"color": self._rgba}
        )
        if has_alpha:
            self._rgba = _NO_PIXELS
        if stage.is_linear:
            frame.color[:] = levels(frame.linear)
        if is_composited:
            _composite(frame, background)
        return frame.color if has_alpha else frame.rgb, view.depth(frame, node.camera)

    def delete(self) -> None:
        """Frees its buffers. It can still be used."""
        self._stage, self._rgba = Stage(), _NO_PIXELS
        self._options: dict[str, Any] = {}

    def _set_options(self, **options: Any) -> None:
        if options != self._options:
            self._stage.scene.options.update(options)
            self._options = options


def _composite(frame: ss.Frame, background: Array) -> None:
    """Mixes the background into the bytes as OpenGL does, with its colour even where it has no alpha."""
    # As a word, a pixel has its alpha on top.
    words = frame.color.view("<u4").ravel()
    is_empty = words < np.uint32(1 << 24)
    partial = np.flatnonzero((words < np.uint32(255 << 24)) != is_empty)
    mixed = words[partial].view(np.uint8).reshape(-1, 4).astype(np.uint16)
    alpha = mixed[:, 3:].copy()
    mixed[:, 3] = 255
    if background.any():
        np.copyto(words, background.view("<u4"), where=is_empty)
    words[partial] = ((mixed * alpha + background * (255 - alpha) + 127) // 255).astype(np.uint8).view("<u4").ravel()
