"""Scenes to arrays."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._attributes import Checked, instance, number, positive
from ._framebuffer import Framebuffer
from ._shading import levels
from ._stage import Mode, Request, Stage
from .constants import RenderFlags
from .node import Node
from .scene import Scene
from .shader_program import ShaderProgramCache

_BLACK = np.array([0, 0, 0, 255], np.uint8)


def _pixels(name: str, value: Any) -> int:
    return int(number(1, 16384)(name, value))


class OffscreenRenderer:
    """Draws on the CPU. Keep one for all frames, since it redoes only what changed; and one for each thread."""

    viewport_width = Checked(_pixels)
    viewport_height = Checked(_pixels)
    point_size = Checked(positive)

    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        self.viewport_width, self.viewport_height, self.point_size = viewport_width, viewport_height, point_size
        # Private in pyrender too, but it is how scripts bring their own shaders.
        self._renderer = SimpleNamespace(_program_cache=ShaderProgramCache())
        OffscreenRenderer.delete(self)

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
        is_bare = is_seg or flags & RenderFlags.DEPTH_ONLY
        mode = Mode.BARE if is_bare else Mode.FLAT if flags & RenderFlags.FLAT else Mode.LIT
        size = self.viewport_width, self.viewport_height
        programs = self._renderer._program_cache
        if type(programs) is ShaderProgramCache and programs.shader_dir is None:
            programs = None
        elif not is_bare:
            mode = Mode.FLAT
        request = Request(scene, size, mode, flags, seg_node_map if is_seg else None, self.point_size, programs)
        stage = self._stage.follow(request, node)
        if flags & RenderFlags.DEPTH_ONLY:
            return stage.view.depth(self._framebuffer.depth(stage), node.camera)

        def alphas() -> Stage:
            return self._alphas.follow(request._replace(mode=Mode.ALPHAS), node)

        background, channels = _BLACK if is_seg else levels(scene.bg_color), 4 if flags & RenderFlags.RGBA else 3
        color, frame = self._framebuffer.color(stage, alphas, background, channels)
        return color, stage.view.depth(frame, node.camera)

    def delete(self) -> None:
        """Frees its buffers. It can still be used."""
        self._stage, self._alphas, self._framebuffer = Stage(), Stage(), Framebuffer()
