"""What is not here: a window."""

from typing import Any


class Viewer:
    """Raises `NotImplementedError`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError(
            "softshade.pyrender has no Viewer; draw with OffscreenRenderer, or open a file with `softshade view`"
        )
