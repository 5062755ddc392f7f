"""What is not here: drawing into an OpenGL context."""

from typing import Any


class Renderer:
    """Raises `NotImplementedError`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError("softshade.pyrender has no Renderer, which needs OpenGL; use OffscreenRenderer")
