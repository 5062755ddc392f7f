"""Times MuJoCo's users on softshade and on llvmpipe, and compares their pixels: python benches/peer/against_mujoco.py

It needs `pip install dm_control gymnasium[mujoco]`, and Mesa's EGL.
"""

import importlib
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


def dm_control(domain: str, task: str, side: int) -> Callable[[], Any]:
    world = importlib.import_module("dm_control.suite").load(domain, task, task_kwargs={"random": 1})
    world.reset()
    return partial(world.physics.render, side, side, camera_id=0)


def gymnasium(name: str) -> Callable[[], Any]:
    world = importlib.import_module("gymnasium").make(name, render_mode="rgb_array")
    world.reset(seed=1)
    return partial(world.render)


WORLDS = {
    "dm_control's cheetah, 84×84": partial(dm_control, "cheetah", "run", 84),
    "dm_control's humanoid, 256×256": partial(dm_control, "humanoid", "walk", 256),
    "dm_control's dog, 256×256": partial(dm_control, "dog", "stand", 256),
    "Gymnasium's Ant, 480×480": partial(gymnasium, "Ant-v5"),
    "Gymnasium's Pusher, 480×480": partial(gymnasium, "Pusher-v5"),
}


def measure(name: str, is_ours: bool) -> tuple[float, Any]:
    """The median of fifteen frames in ms, and the last."""
    os.environ["MUJOCO_GL"] = "egl"
    if is_ours:
        importlib.import_module("softshade.mujoco").install()
    draw, times = WORLDS[name](), []
    for _ in range(17):
        start, picture = time.perf_counter(), draw()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[2:]), picture


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in WORLDS:
            (ours, picture), (theirs, reference) = (pool.apply(measure, (name, is_ours)) for is_ours in (True, False))
            levels = np.abs(picture.astype(int) - reference).mean()
            print(f"| {name} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} | {levels:.1f} |")
