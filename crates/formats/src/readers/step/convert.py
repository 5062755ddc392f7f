"""Tessellates the STEP file `model.step` into `model.glb`. The arguments are a time limit, and `fine` or `usual`."""

import faulthandler
import json
import math
import re
import struct
import sys
from pathlib import Path
from typing import Any

# Should softshade be killed, nothing else would end a conversion that hangs.
faulthandler.dump_traceback_later(int(sys.argv[1]) + 5, exit=True)
# cascadio would spend half a second on a plug-in for trimesh.
sys.modules["trimesh"] = None  # type: ignore[assignment]
try:
    import cascadio
except ImportError:
    sys.exit(3)


def tessellate(chord_error: float, *, is_relative: bool) -> tuple[Any, bytes]:
    """Gives the GLB's JSON, and what follows that. A chord turns by up to 0.3 radians."""
    step = Path("model.step").read_bytes()
    glb = cascadio.load(step, tol_linear=chord_error, tol_relative=is_relative, tol_angular=0.3)
    if not glb:
        Path("model.glb").touch()
        sys.exit()
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    return json.loads(glb[20:end]), glb[end:]


document, rest = tessellate(0.001, is_relative=True)
boxes = [accessor for accessor in document.get("accessors", []) if "min" in accessor]
if sys.argv[2] == "fine" and boxes:
    # Well within a model diff's default tolerance.
    millimetres = 1000 * max(math.dist(box["min"], box["max"]) for box in boxes)
    document, rest = tessellate(4e-5 * millimetres, is_relative=False)

# A node without a name takes its part's, which says more than the number of an occurrence.
for node in document.get("nodes", []):
    if re.fullmatch(r"\s*(NAUO)?\d*|=>.*", node.get("name", "")):
        node.pop("name", None)

text = json.dumps(document).encode()
text += b" " * (-len(text) % 4)
head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
Path("model.glb").write_bytes(head + text + rest)
