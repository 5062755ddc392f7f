"""Times a frame in which one object of many has moved: python benches/moved_object.py

The picture is tiny, so that what each object costs shows. The first column is the package's own share: a change, and
bringing the native scene up to date.
"""

import timeit
from collections.abc import Callable

import numpy as np

import softshade as ss


def microseconds(action: Callable[[], object]) -> float:
    timer = timeit.Timer(action)
    count, _ = timer.autorange()
    return 1e6 * min(timer.repeat(5, count)) / count


def measure(count: int) -> list[float]:
    cube, transforms = ss.Mesh.shape("cube"), np.tile(np.eye(4), (count, 1, 1))
    transforms[:, :3, 3] = np.random.default_rng(0).uniform(-30, 30, (count, 3))
    scene = ss.Scene([ss.Object(cube, transform=transform) for transform in transforms])
    camera = ss.Camera.look_at((0, 0, 150), size=64)

    def after_a_move(use: Callable[[], object]) -> float:
        def frame() -> None:
            transforms[0, 0, 3] *= -1
            scene.objects[0].transform = transforms[0]
            use()

        return microseconds(frame)

    uses = [lambda: scene.size, lambda: scene.render(camera), lambda: scene.render(camera, background="white")]
    return [after_a_move(use) for use in uses]


if __name__ == "__main__":
    print(f"{'objects':>8}{'update, µs':>16}{'frame':>16}{'with an option':>16}")
    for count in (10, 100, 1000, 10_000):
        print(f"{count:8}" + "".join(f"{time:16.0f}" for time in measure(count)))
