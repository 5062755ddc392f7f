"""Answering for another package's name, in this process and in all that it starts."""

import importlib
import os
import sys


def hook_import(name: str) -> None:
    """Has `import NAME` run _import_hooks/NAME/NAME.py, unless it was imported already.

    That folder goes first on the path. Spawned and forkserver workers are handed `sys.path`, and any other child
    process inherits PYTHONPATH. So nothing is imported before it is asked for, and nothing is written to disk.
    """
    folder = _folder(name)
    inherited = os.environ["PYTHONPATH"].split(os.pathsep) if os.environ.get("PYTHONPATH") else []
    sys.path[:] = _first(folder, sys.path)
    os.environ["PYTHONPATH"] = os.pathsep.join(_first(folder, inherited))


def import_past_hook(name: str, module: str) -> None:
    """Imports the real module, and not its namesake in that hook's folder."""
    sys.path[:] = [folder for folder in sys.path if folder != _folder(name)]
    importlib.import_module(module)


def _folder(name: str) -> str:
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "_import_hooks", name)


def _first(folder: str, path: list[str]) -> list[str]:
    return [folder, *(other for other in path if other != folder)]
