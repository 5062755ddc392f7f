"""The package where users put it: in threads, forked workers and pickles, and under Ctrl-C."""

import copy
import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import FRONT, SCENES, python

import softshade as ss

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def test_threads_share_a_scene(torus):
    cameras = torus.turntable(24)
    with ThreadPoolExecutor(6) as pool:
        frames = list(pool.map(torus.render, cameras))
    assert np.array_equal(frames, torus.render(cameras).color)


def test_a_frame_is_whole_while_another_thread_changes_the_scene(square):
    scene, shapes = ss.Scene(square), [square.vertices, square.vertices * 0.5]
    done = threading.Event()

    def deform():
        while not done.is_set():
            for shape in shapes:
                square.vertices = shape

    with ThreadPoolExecutor() as pool:
        changing = pool.submit(deform)
        try:
            areas = {int(scene.render(FRONT, "mask").mask.sum()) for _ in range(50)}
        finally:
            done.set()
    changing.result()
    assert areas <= {100, 400}


def test_rendering_releases_the_gil(torus):
    # Nothing else can make this thread let go, so the other sees a part of the frame only if the render does.
    depth, seen, done = np.full((2048, 2048), -1, np.float32), set(), threading.Event()

    def watch():
        while not done.wait(0.0001):
            seen.add((bool(depth[0, 0] == 0), bool(depth[-1, -1] == 0)))

    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(1000)
    watcher.start()
    try:
        for _ in range(200):
            depth[0, 0] = depth[-1, -1] = -1
            torus.render(size=2048, out={"depth": depth})
            if is_partial := any(first != last for first, last in seen):
                break
    finally:
        done.set()
        watcher.join()
        sys.setswitchinterval(interval)
    assert is_partial


def test_the_thread_count_can_be_set_and_changes_nothing(torus):
    default, expected = ss.get_threads(), torus.render()
    for count in (1, 5, None):
        ss.set_threads(count)
        assert ss.get_threads() == (count or default)
        assert np.array_equal(torus.render(), expected)


@on_unix
def test_forked_workers_render_even_if_the_parent_was_rendering():
    source = """
import multiprocessing, threading
import softshade as ss

scene = ss.Scene(ss.Mesh.shape("torus"), size=64, style="product")
cameras = scene.turntable(6)
expected = [scene.render(camera).png() for camera in cameras]

def draw(nth):
    ss.Mesh.shape("sphere", 64).normals(30)
    return scene.render(cameras[nth]).png()

def keep_busy():
    while not done.is_set():
        draw(0)
        scene.render(cameras)

done = threading.Event()
threading.Thread(target=keep_busy).start()
try:
    with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
        print(pool.map_async(draw, range(6), chunksize=1).get(200) == expected == list(map(draw, range(6))))
finally:
    done.set()
"""
    assert python(source) == "True"


def test_spawned_workers_take_scenes_and_give_frames(torus):
    cameras = torus.turntable(2)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert np.array_equal(pool.map_async(torus.render, cameras).get(300), torus.render(cameras).color)


@pytest.mark.parametrize("name", ["maps", "lights", "strokes", "transparency", "pinhole"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_pickled_scene_draws_the_same(name, clone):
    scene = ss.load(SCENES / f"{name}.toml")
    scene.options.update(exposure=1, size=(64, 48))
    camera = scene.fitted_camera(zoom=1.5)
    assert np.array_equal(clone(scene).render(), scene.render())
    assert np.array_equal(clone(scene).render(clone(camera)), scene.render(camera))


def test_a_pickle_keeps_what_is_shared_and_needs_no_files(square, tmp_path):
    picture = tmp_path / "picture.png"
    ss.render(square, size=(32, 16)).save(picture)
    material = ss.Material(texture=picture)
    scene = ss.Scene([ss.Object(square, material), ss.Object(square, material)], environment=picture, backdrop=picture)
    stored = pickle.dumps(scene)
    picture.unlink()
    restored = pickle.loads(stored)
    first, second = restored.objects
    assert first.mesh is second.mesh
    assert first.material is second.material
    assert np.array_equal(restored.render(), scene.render())


@on_unix
def test_ctrl_c_stops_a_long_list_of_views():
    source = """
import os, signal, threading, time
import numpy as np
import softshade as ss

scene = ss.Scene(ss.Mesh.shape("torus", 256), size=16)
cameras, depth = scene.turntable(1) * 50_000, np.zeros((50_000, 16, 16), np.float32)

def interrupt():
    while not depth[1].any():
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    scene.render(cameras, out={"depth": depth})
except KeyboardInterrupt:
    print(depth[-1].any(), np.array_equal(scene.render(cameras[0], "depth").depth, depth[0]))
"""
    assert python(source) == "False True"


@on_unix
def test_ctrl_c_stops_a_data_set_and_leaves_no_listing(tmp_path):
    source = f"""
import os, pathlib, signal, threading, time
import softshade as ss

scene, folder = ss.Scene(ss.Mesh.shape("torus", 256), size=16), pathlib.Path({str(tmp_path)!r})

def interrupt():
    while not (folder / "images").exists():
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    ss.save_data_set(scene, folder, scene.sphere(5000))
except KeyboardInterrupt:
    print({{file.suffix for file in folder.rglob("*.*")}})
"""
    assert python(source) == "{'.png'}"


def test_numpy_is_the_only_import():
    source = "import sys, softshade; softshade.Scene; print({'trimesh', 'PIL', 'OpenGL'} & sys.modules.keys())"
    assert python(source) == "set()"


def test_ctrl_c_stops_a_model_diff():
    source = """
import signal
import numpy as np
import softshade as ss

def fan(hub):
    # Two of these cross each other's triangles ten billion times.
    turns = np.linspace(0, 2 * np.pi, 200_000, endpoint=False)
    rim = np.arange(1, len(turns) - 1)
    faces = (np.stack([0 * rim, rim, rim + 1], axis=1) + hub) % len(turns)
    return ss.Scene(ss.Mesh(np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1), faces))

old, new = fan(0), fan(100_000)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5)
try:
    ss.diff_models(old, new, tolerance=0)
except KeyboardInterrupt:
    print(ss.diff_models(old, old).matches)
"""
    assert python(source) == "True"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not hold a process to this limit")
def test_a_model_that_would_exhaust_memory_raises_and_harms_nothing():
    source = """
import resource
import softshade as ss

small = ss.render(ss.Mesh.shape("cube"), size=16).color
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (300 << 20), resource.RLIM_INFINITY))
try:
    ss.load(b"[[object]]\\nshape = 'sphere'\\nsegments = [4000, 4000]")
except MemoryError as error:
    print(isinstance(error, ss.Error), (ss.render(ss.Mesh.shape("cube"), size=16).color == small).all())
"""
    assert python(source) == "True True"
