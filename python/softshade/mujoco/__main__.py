"""`python -m softshade.mujoco train.py ...` runs a script, or with `-m` a module, after `install()`."""

import os
import runpy
import sys

from . import install


def main() -> None:
    match sys.argv[1:]:
        case ["-m", module, *arguments]:
            install()
            sys.argv[1:] = arguments
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if os.path.exists(script):
            # As Python does, put the script's folder on the path in place of the current one.
            sys.path[: sys.path[0] == os.getcwd()] = [os.path.dirname(os.path.realpath(script))]
            install()
            del sys.argv[0]
            runpy.run_path(script, run_name="__main__")
        case [script, *_] if not script.startswith("-"):
            sys.exit(f"error: there is no script {script}")
        case _:
            sys.exit("usage: python -m softshade.mujoco SCRIPT [ARGUMENT...], or -m MODULE [ARGUMENT...]")


if __name__ == "__main__":
    main()
