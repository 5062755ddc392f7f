"""What is not here: drawing into an OpenGL context."""

from typing import Any

from .constants import GLTF, RenderFlags, TextAlign

# Scripts take the flags from here too.
__all__ = ["GLTF", "RenderFlags", "Renderer", "TextAlign"]


class Renderer:
    """Raises `NotImplementedError`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError("softshade.pyrender has no Renderer, which needs OpenGL; use OffscreenRenderer")
