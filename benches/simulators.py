"""Times many poses, lenses and rays: python benches/simulators.py [MODEL]

The lenses and rays are of the model, or else of a torus of 70,000 triangles.
"""

import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

import softshade as ss


def seconds(action: Callable[[], object]) -> float:
    action()
    timer = timeit.Timer(action)
    count, _ = timer.autorange()
    return min(timer.repeat(5, count)) / count


def poses() -> None:
    ring = ss.Object(ss.Mesh.shape("torus", (100, 50)))
    scene, camera = ss.Scene(ring), ss.Camera.look_at((0, 0, 4), size=128)
    transforms, frames = np.tile(np.eye(4), (1000, 1, 1)), np.empty((1000, 128, 128, 4), np.uint8)
    transforms[:, :3, :3] = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 3, 3)))[0]

    def loop() -> None:
        for transform, frame in zip(transforms, frames, strict=True):
            ring.transform = transform
            scene.render(camera, out={"color": frame})

    together = seconds(lambda: scene.render(camera, transforms={ring: transforms}, out={"color": frames}))
    looped = seconds(loop)
    print(f"1,000 poses      {1e3 * together:6.1f} ms, {together / looped:.2f} of a loop")


def lenses(scene: ss.Scene) -> None:
    """The model fills half of a pinhole's height, and stands in a closed room, so that every pixel is shaded."""
    room = np.diag([5.0, 5, 5, 1])
    scene = ss.Scene([*scene.objects, ss.Object(ss.Mesh.shape("cube"), transform=room)])
    camera = partial(ss.Camera.look_at, (0.5, 0.5, 2.5), size=(1280, 720))
    K, wide = (700, 700, 639.5, 359.5), (380, 380, 639.5, 359.5)
    cameras = {
        "pinhole": camera(intrinsics=K),
        "distorted": camera(intrinsics=K, distortion=(-0.28, 0.09, 0.002, -0.001, -0.01)),
        "fisheye": camera(intrinsics=wide, lens="fisheye"),
        "panorama": camera(lens="equirectangular"),
    }
    times = {name: seconds(partial(scene.render, camera)) for name, camera in cameras.items()}
    for name, time in times.items():
        print(f"{name:16} {1e3 * time:6.1f} ms, {time / times['pinhole']:.2f} of a pinhole")


def rays(scene: ss.Scene) -> None:
    across, down = np.meshgrid(*[np.linspace(-0.25, 0.25, 1024)] * 2)
    directions = np.dstack([across, down, -np.ones_like(down)])
    share = (scene.cast((0, 0, 3), directions).ids > 0).mean()
    time = seconds(lambda: scene.cast((0, 0, 3), directions))
    print(f"rays             {down.size / time / 1e6:6.1f} million a second, of which {share:.0%} hit")


if __name__ == "__main__":
    model = ss.load(sys.argv[1], fit=True) if sys.argv[1:] else ss.Scene(ss.Mesh.shape("torus", (250, 140)))
    poses()
    lenses(model)
    rays(model)
