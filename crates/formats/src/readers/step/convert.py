"""Tessellates the STEP file `model.step` into `model.glb`, within so many seconds."""

import faulthandler
import sys
from pathlib import Path

# Should softshade be killed, nothing else would end a conversion that hangs.
faulthandler.dump_traceback_later(int(sys.argv[1]) + 5, exit=True)
# cascadio would spend half a second on a plug-in for trimesh.
sys.modules["trimesh"] = None  # type: ignore[assignment]
try:
    import cascadio
except ImportError:
    sys.exit(3)

# A chord may lie a thousandth of its edge's size off it, and turn by 0.3 radians.
glb = cascadio.load(Path("model.step").read_bytes(), tol_linear=0.001, tol_relative=True, tol_angular=0.3)
Path("model.glb").write_bytes(glb)
