"""The threads that all scenes share."""

import os

from . import _native
from ._arguments import whole

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_native.stop_threads)


def set_threads(count: int | None) -> None:
    """Sets how many threads this process works with, which never changes a picture. Forked children inherit it.

    None restores the default: `RAYON_NUM_THREADS` if that is set, or else one for each core.
    """
    _native.set_threads(0 if count is None else whole("count", count, 1, 1024))


def get_threads() -> int:
    """How many threads this process works with."""
    return _native.threads()
