"""Runs the same scripts on softshade.pyrender and on pyrender, and prints their differences and times as Markdown."""

import argparse
import importlib
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import trimesh

SIZE = 640, 480
FRAMES = 15
# Fills a scene by the module that it is given, and returns the arguments for `render` that follow the scene.
Script = Callable[[Any, Any], tuple[Any, ...]]


def pose(around: float, above: float = 0.3, distance: float = 3.5) -> Any:
    turn = trimesh.transformations.euler_matrix(-above, around, 0)
    return turn @ trimesh.transformations.translation_matrix([0, 0, distance])


def ring(sections: int = 256) -> trimesh.Trimesh:
    return trimesh.creation.torus(0.8, 0.35, sections, sections // 2)


def clay(pyrender: Any, alpha: float = 1.0, **fields: Any) -> Any:
    fields = {"baseColorFactor": (0.7, 0.4, 0.2, alpha), "metallicFactor": 0.0, "roughnessFactor": 0.5} | fields
    return pyrender.MetallicRoughnessMaterial(**fields)


def plain(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    scene.add(pyrender.Mesh.from_trimesh(ring(), clay(pyrender)))
    return ()


def textured(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    mesh = ring(96)
    mesh.visual = trimesh.visual.TextureVisuals(mesh.vertices[:, :2])
    texels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8).repeat(32, 0).repeat(32, 1)
    scene.add(pyrender.Mesh.from_trimesh(mesh, clay(pyrender, baseColorTexture=texels)))
    scene.add(pyrender.SpotLight(intensity=20.0, innerConeAngle=0.1, outerConeAngle=0.4), pose=pose(-0.5))
    return ()


def blended(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.icosphere(4), clay(pyrender, 0.5, alphaMode="BLEND")))
    return ()


def shadows(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    floor = trimesh.creation.box(bounds=[[-3, -1.3, -3], [3, -1.2, 3]])
    scene.add(pyrender.Mesh.from_trimesh([ring(96), floor], clay(pyrender), smooth=False))
    return (pyrender.RenderFlags.SHADOWS_DIRECTIONAL,)


def flat_colours(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    mesh = ring()
    mesh.visual = trimesh.visual.ColorVisuals(mesh, vertex_colors=(127 + 110 * mesh.vertices).astype(np.uint8))
    scene.add(pyrender.Mesh.from_trimesh(mesh))
    return (pyrender.RenderFlags.FLAT,)


def segmentation(pyrender: Any, scene: Any) -> tuple[Any, ...]:
    mesh = pyrender.Mesh.from_trimesh(ring(32).apply_scale(0.25))
    labels = {scene.add(mesh, pose=pose(nth, nth * 0.7, 1)): (nth + 1, 0, 200) for nth in range(50)}
    return pyrender.RenderFlags.SEG, labels


SCRIPTS: list[Script] = [plain, textured, blended, shadows, flat_colours, segmentation]


def run(pyrender: Any, script: Script) -> tuple[Any, Any, float]:
    """The last frame's colour and depth, and the median frame in ms, as the camera goes round."""
    scene, renderer = pyrender.Scene(ambient_light=[0.1] * 3), pyrender.OffscreenRenderer(*SIZE)
    camera = scene.add(pyrender.PerspectiveCamera(0.8))
    scene.add(pyrender.DirectionalLight(intensity=3.0), pose=pose(0.9, 0.6))
    arguments, times = script(pyrender, scene), []
    for frame in range(FRAMES):
        scene.set_pose(camera, pose(0.03 * frame))
        start = time.perf_counter()
        color, depth = renderer.render(scene, *arguments)
        times.append(time.perf_counter() - start)
    renderer.delete()
    return color, depth, 1000 * statistics.median(times)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    # pyrender uses a name that NumPy 2 dropped.
    vars(np)["infty"] = np.inf
    modules = [importlib.import_module(name) for name in ("softshade.pyrender", "pyrender")]
    print("| Script | Overlap | Colour, levels | softshade, ms | pyrender, ms | Ratio |", "| --- " * 6 + "|", sep="\n")
    for script in SCRIPTS:
        (color, depth, ours), (peer_color, peer_depth, theirs) = (run(module, script) for module in modules)
        both, either = (depth > 0) & (peer_depth > 0), (depth > 0) | (peer_depth > 0)
        overlap, levels = both.sum() / either.sum(), abs(color.astype(int) - peer_color)[both].mean()
        print(f"| {script.__name__} | {overlap:.3f} | {levels:.1f} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
