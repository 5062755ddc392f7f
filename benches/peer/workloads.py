"""The meshes and scene files of the workloads."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
Table = dict[str, Any]


def save_mesh(
    folder: Path, name: str, position: Array, faces: Array, normal: Array | None = None, uv: Array | None = None
) -> None:
    """An OBJ with its own normals for softshade, and the same numbers as .npz for the peer."""
    if normal is None:
        corners = position[faces]
        weighted = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normal = np.zeros_like(position)
        np.add.at(normal, faces.ravel(), weighted.repeat(3, axis=0))
        normal[~normal.any(axis=1)] = [0, 1, 0]
    arrays: Table = {"position": position, "normal": normal / np.linalg.norm(normal, axis=1, keepdims=True)}
    if uv is not None:
        arrays["uv"] = uv
    arrays = {key: values.round(6) for key, values in arrays.items()}
    np.savez(folder / f"{name}.npz", faces=faces, **arrays)
    corner, repeats = (" %d//%d", 2) if uv is None else (" %d/%d/%d", 3)
    with open(folder / f"{name}.obj", "w") as out:
        for tag, values in zip(["v", "vn", "vt"], arrays.values(), strict=False):
            out.write((tag + " %.6f" * values.shape[1] + "\n") * len(values) % tuple(values.ravel()))
        out.write(("f" + corner * 3 + "\n") * len(faces) % tuple((faces + 1).repeat(repeats).tolist()))


def read_obj(path: Path) -> tuple[Array, Array]:
    """Positions, centred and scaled into a unit ball, and fan-triangulated faces."""
    points, faces = [], []
    for words in map(str.split, path.read_text().splitlines()):
        if words[:1] == ["v"]:
            points.append([float(w) for w in words[1:4]])
        elif words[:1] == ["f"]:
            ring = [int(w.split("/")[0]) - 1 for w in words[1:]]
            faces += [[ring[0], b, c] for b, c in zip(ring[1:-1], ring[2:], strict=True)]
    position = np.array(points)
    position -= (position.min(axis=0) + position.max(axis=0)) / 2
    return position / np.linalg.norm(position, axis=1).max(), np.array(faces)


def patch(surface: Callable[[Array, Array], Array], nu: int, nv: int) -> tuple[Array, Array, Array, Array]:
    """Position, faces, normal and uv of `surface(u, v)` over the unit square."""
    u, v = (a.ravel() for a in np.meshgrid(np.linspace(0, 1, nu + 1), np.linspace(0, 1, nv + 1), indexing="ij"))
    h = 1e-6
    normal = np.cross(surface(u + h, v) - surface(u - h, v), surface(u, v + h) - surface(u, v - h))
    a = (np.arange(nu)[:, None] * (nv + 1) + np.arange(nv)).ravel()
    b = a + nv + 1
    return surface(u, v), np.stack([a, b, b + 1, a, b + 1, a + 1], 1).reshape(-1, 3), normal, np.stack([u, v], 1)


def torus(u: Array, v: Array) -> Array:
    u, v = 2 * np.pi * u, 2 * np.pi * v
    ring = 0.7 + 0.3 * np.cos(v)
    return np.stack([ring * np.cos(u), ring * np.sin(u), 0.3 * np.sin(v)], 1)


def knot(u: Array, v: Array) -> Array:
    def spine(t: Array) -> Array:
        return 0.3 * np.stack(
            [(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), np.sin(3 * t)], 1
        )

    t, v = 2 * np.pi * u, 2 * np.pi * v
    along = spine(t + 1e-3) - spine(t - 1e-3)
    side = np.cross(along, [0, 0, 1])
    lift = np.cross(side, along)
    side, lift = (a / np.linalg.norm(a, axis=1, keepdims=True) for a in (side, lift))
    radius = 0.15 + 0.006 * np.sin(90 * t) * np.sin(9 * v)
    return spine(t) + radius[:, None] * (np.cos(v)[:, None] * side + np.sin(v)[:, None] * lift)


def square(u: Array, v: Array) -> Array:
    return np.stack([2 * u - 1, 2 * v - 1, 0 * u], 1)


def slat(u: Array, v: Array) -> Array:
    return np.stack([2 * u - 1, 0.03 * np.sin(2 * v - 1), 0.03 * np.cos(2 * v - 1)], 1)


def hedge(count: int) -> tuple[Array, Array, Array, Array]:
    """Square leaves, scattered through a box and facing every way."""
    random = np.random.default_rng(7)
    corners, faces, _, uv = patch(square, 1, 1)
    facing, across = random.normal(size=(2, count, 1, 3))
    across = np.cross(facing, across)
    along, across = (a / np.linalg.norm(a, axis=2, keepdims=True) for a in (np.cross(facing, across), across))
    middles = random.uniform(-1, 1, (count, 1, 3)) * [1.1, 0.6, 0.5]
    position = middles + 0.035 * (corners[:, :1] * across + corners[:, 1:2] * along)
    all_faces = np.concatenate([faces + len(corners) * leaf for leaf in range(count)])
    return position.reshape(-1, 3), all_faces, facing.repeat(4, axis=1).reshape(-1, 3), np.vstack([uv] * count)


def write_leaf(path: Path) -> None:
    y, x = np.mgrid[-1:1:256j, -1:1:256j]
    is_blade = np.abs(y) < 0.7 * (1 - x * x)
    green = 150 + 50 * np.cos(20 * (x - np.abs(y)))
    Image.fromarray(np.dstack([green / 3, green, green / 5, 255 * is_blade]).astype("u1")).save(path)


def write_assets(folder: Path, bunny: Path) -> None:
    save_mesh(folder, "bunny", *read_obj(bunny))
    save_mesh(folder, "knot", *patch(knot, 4000, 250)[:3])
    save_mesh(folder, "torus", *patch(torus, 64, 32))
    save_mesh(folder, "washer", *patch(torus, 16, 8))
    save_mesh(folder, "hedge", *hedge(8000))
    write_leaf(folder / "leaf.png")
    save_mesh(folder, "slat", *patch(slat, 1, 24)[:3])
    position, faces, normal, uv = patch(square, 1, 1)
    save_mesh(folder, "wall", position, faces, normal, 4 * uv)
    y, x = np.mgrid[0:1024, 0:1024] / 1024
    tiles = (np.floor(8 * x) + np.floor(8 * y)) % 2
    grain = 0.5 + 0.5 * np.sin(2 * np.pi * (24 * x + np.sin(2 * np.pi * 5 * y)))
    rgb = np.stack([0.45 + 0.45 * tiles, 0.35 + 0.3 * grain + 0.2 * y, 0.3 + 0.5 * x * (1 - tiles)], 2)
    Image.fromarray(np.rint(255 * rgb).astype("u1")).save(folder / "tiles.png")


MATERIALS: dict[str, Table] = {
    "clay": {"diffuse": [0.7, 0.35, 0.2], "specular": [0.5, 0.5, 0.5], "shininess": 40},
    "paint": {"diffuse": [0.5, 0.55, 0.6], "specular": [0.25, 0.25, 0.25], "shininess": 23.5},
    "tiles": {"diffuse": [1, 1, 1], "specular": [0.2, 0.2, 0.2], "shininess": 30, "texture": "tiles.png"},
    "glass": {"diffuse": [0.4, 0.6, 0.7], "specular": [0.6, 0.6, 0.6], "shininess": 80, "opacity": 0.3},
    "leaf": {"diffuse": [1, 1, 1], "specular": [0.1, 0.1, 0.1], "shininess": 20, "texture": "leaf.png", "cutout": 0.5},
}
AMBIENT = {"type": "ambient", "color": [0.06, 0.06, 0.08]}
SUN = {"type": "directional", "direction": [-0.4, -0.7, -0.6], "color": [1, 0.95, 0.85], "intensity": 0.7}
BULB = {"type": "point", "position": [-2, 1, 2], "color": [0.5, 0.6, 1], "intensity": 1.4, "falloff": "linear"}
SPOT = {
    "type": "spot",
    "position": [1, 2, 2],
    "direction": [-1, -2, -2],
    "cone": [8, 16],
    "intensity": 5,
    "falloff": "quadratic",
}
STUDIO: list[Table] = [AMBIENT, SUN, BULB, SPOT]
EIGHT_BULBS: list[Table] = [AMBIENT] + [
    {
        "type": "point",
        "position": [2.5 * np.cos(k), 1.2 * np.sin(3 * k), 2.5 * np.sin(k)],
        "intensity": 0.35,
        "color": [1, 0.6 + 0.05 * k, 1 - 0.07 * k],
        "falloff": "linear",
    }
    for k in range(8)
]


def camera(position: Sequence[float], fov: float = 35) -> Table:
    return {"position": position, "target": [0, 0, 0], "near": 0.1, "far": 100, "fov": fov}


def thing(mesh: str, material: str = "clay", **more: object) -> Table:
    return {"mesh": f"{mesh}.obj", "material": material, "cull": "back", **more}


def scene(
    view: Table,
    objects: list[Table],
    lights: list[Table] = STUDIO,
    size: tuple[int, int] = (1920, 1080),
    samples: int = 1,
) -> Table:
    image = {"size": size, "samples": samples, "background": [0.02, 0.02, 0.03]}
    return {"image": image, "camera": view, "light": lights, "object": objects}


def room(material: str) -> list[Table]:
    sides = [
        ([0, 0, -4], [0, 0, 0]),
        ([0, 0, 4], [0, 180, 0]),
        ([-4, 0, 0], [0, 90, 0]),
        ([4, 0, 0], [0, -90, 0]),
        ([0, -2, 0], [-90, 0, 0]),
        ([0, 2, 0], [90, 0, 0]),
    ]
    ring = thing("torus", material, rotate=[-50, 20, 0])
    return [ring] + [thing("wall", material, translate=t, rotate=r, scale=4) for t, r in sides]


def crowd(mesh: str, count: int, reach: Sequence[float], seed: int) -> list[Table]:
    random = np.random.default_rng(seed)
    return [
        thing(mesh, translate=random.uniform(-1, 1, 3) * reach, rotate=random.uniform(0, 360, 3)) for _ in range(count)
    ]


def blind(slats: int) -> list[Table]:
    tilt = np.radians(30)
    return [
        thing("slat", "paint", cull="none", rotate=[0, 0, 30], translate=[-y * np.sin(tilt), y * np.cos(tilt), 0])
        for y in np.linspace(-1, 1, slats)
    ]


def panes(count: int) -> list[Table]:
    """From back to front, so that the peer need not sort them."""
    return [thing("wall", "glass", cull="none", translate=[0, 0, z], scale=0.8) for z in np.linspace(0.9, 1.3, count)]


FRONT = camera([0.6, 0.6, 2.7])
INDOORS = camera([1.5, 0.4, 2.8], fov=70)


def workloads() -> dict[str, Table]:
    return {
        "bunny-phong": scene(FRONT, [thing("bunny")]),
        "bunny-gouraud": scene(FRONT, [thing("bunny", shading="gouraud")]),
        "bunny-derivative": scene(FRONT, [thing("bunny", shading="derivative")]),
        "thumbnail": scene(FRONT, [thing("bunny", cull="none")], size=(256, 256)),
        "dense": scene(camera([0.6, 0.6, 3.2]), [thing("knot")]),
        "eight-lights": scene(INDOORS, room("paint"), EIGHT_BULBS),
        "crowd": scene(camera([3, 2, 13]), crowd("torus", 400, [6, 3, 4], seed=2)),
        "slivers": scene(FRONT, blind(40)),
        "msaa": scene(FRONT, [thing("bunny")], samples=4),
        "textured": scene(INDOORS, room("tiles")),
        "window": scene(FRONT, [thing("bunny"), *panes(1)], samples=4),
        "panes": scene(FRONT, panes(6)),
        "leaves": scene(FRONT, [thing("hedge", "leaf", cull="none")]),
        "leaves-msaa": scene(FRONT, [thing("hedge", "leaf", cull="none")], samples=4),
        "small-parts": scene(camera([12, 8, 70]), crowd("washer", 10_000, [32, 18, 12], seed=5)),
    }


def write_scene(path: Path, content: Table) -> None:
    def table(header: str, values: Table) -> str:
        rows = [f"{key} = {json.dumps(value, default=np.ndarray.tolist)}" for key, value in values.items()]
        return "\n".join([header, *rows, ""])

    used = sorted({obj["material"] for obj in content["object"]})
    tables = [table("[image]", content["image"]), table("[camera]", content["camera"])]
    tables += [table(f"[material.{name}]", MATERIALS[name]) for name in used]
    tables += [table(f"[[{kind}]]", item) for kind in ("light", "object") for item in content[kind]]
    path.write_text("\n".join(tables))
