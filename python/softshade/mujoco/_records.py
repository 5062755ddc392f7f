"""An `mjvScene`'s geoms and lights as bytes, for the binding to read with no Python loop.

Their layout changes from release to release, so it is found by trial: set a field, and see which byte changes.
"""

import ctypes
from dataclasses import dataclass
from functools import cache
from typing import Any

import mujoco
import numpy as np

_GEOM_FIELDS = """type dataid objid category matid texid texuniform texrepeat texcoord segid size pos mat rgba emission
    specular shininess reflectance castshadow label"""
_LIGHT_FIELDS = "type directional pos dir attenuation cutoff exponent ambient diffuse specular castshadow"

# Two values whose first bytes differ, by a field's type.
_TRIALS: dict[type, tuple[Any, Any]] = {float: (0.0, 1.1), str: ("", "a")}


@dataclass(frozen=True)
class _Layout:
    stride: int
    # From the first field that is read.
    offsets: dict[str, int]

    def read(self, records: Any, count: int) -> bytes:
        # The last record ends with its last field, or with the first byte of a label.
        length = (count - 1) * self.stride + min(max(self.offsets.values()) + 16, self.stride)
        return ctypes.string_at(_address(records[0].pos) - self.offsets["pos"], length) if count > 0 else b""


def layouts() -> list[tuple[int, dict[str, int]]]:
    return [(layout.stride, layout.offsets) for layout in _layouts()]


def records(scene: Any) -> tuple[bytes, bytes]:
    geom_layout, light_layout = _layouts()
    geoms, lights = scene.geoms, scene.lights
    return geom_layout.read(geoms, min(scene.ngeom, len(geoms))), light_layout.read(
        lights, min(scene.nlight, len(lights))
    )


@cache
def _layouts() -> tuple[_Layout, _Layout]:
    scene = mujoco.MjvScene(mujoco.MjModel.from_xml_string("<mujoco/>"), 3)
    return _found(scene.geoms, _GEOM_FIELDS), _found(scene.lights, _LIGHT_FIELDS)


def _found(records: Any, fields: str) -> _Layout:
    start, record = _address(records[0].pos), records[1]
    stride = _address(record.pos) - start

    def place(name: str) -> int:
        value = getattr(record, name) if name != "label" else ""
        if isinstance(value, np.ndarray):
            return _address(value) - start
        seen = []
        for trial in _TRIALS.get(type(value), (0, 1)):
            setattr(record, name, trial)
            seen.append(np.frombuffer(ctypes.string_at(start, 2 * stride), np.uint8))
        return int((seen[0] != seen[1]).argmax())

    # Before lights had a type, a flag told the same two apart.
    places = {
        name.replace("directional", "type"): place(name) for name in fields.split() if hasattr(type(record), name)
    }
    return _Layout(stride, {name: at - min(places.values()) for name, at in places.items()})


def _address(array: Any) -> int:
    return int(array.ctypes.data)
