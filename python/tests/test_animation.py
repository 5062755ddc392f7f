import base64
import copy
import json
import pickle
import sys

import numpy as np
import pytest
from conftest import command, moved, python
from PIL import Image

import softshade as ss

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def gltf(times=(0, 2)):
    """A triangle that "Slide" takes to x = 8 in two seconds, and that "Swell" morphs to thrice its size."""
    arrays = [np.float32(values) for values in (TRIANGLE, times, [[0, 0, 0], [8, 0, 0]], [0, 2])]
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    data = base64.b64encode(b"".join(array.tobytes() for array in arrays)).decode()

    def accessor(array, start):
        kind = "VEC3" if array.ndim == 2 else "SCALAR"
        return {"bufferView": 0, "byteOffset": start, "componentType": 5126, "type": kind, "count": len(array)}

    def clip(name, path, output):
        channel = {"sampler": 0, "target": {"node": 0, "path": path}}
        return {"name": name, "samplers": [{"input": 1, "output": output}], "channels": [channel]}

    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
        "animations": [clip("Slide", "translation", 2), clip("Swell", "weights", 3)],
        "accessors": list(map(accessor, arrays, starts)),
        "bufferViews": [{"buffer": 0, "byteLength": starts[-1]}],
        "buffers": [{"uri": f"data:application/octet-stream;base64,{data}"}],
    }
    return json.dumps(document).encode()


def test_a_pose_changes_the_objects_in_place():
    scene = ss.load(gltf(), size=32)
    [triangle] = scene.objects
    assert (scene.animations, scene.duration) == ([("Slide", 2), ("Swell", 2)], 2)
    scene.pose("Slide", 0.5)
    assert np.array_equal(triangle.transform, moved(x=2))
    triangle.transform = moved(x=2, z=5)
    scene.pose(time=1)
    assert np.array_equal(triangle.transform, moved(x=4, z=5))
    scene.pose(2, 1)
    assert np.array_equal(triangle.transform, moved(z=5))
    assert np.array_equal(triangle.mesh.vertices, 2 * np.array(TRIANGLE))
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).render(), scene.render())


def test_options_pose_one_frame_and_leave_the_scene():
    scene, camera = ss.load(gltf()), ss.Camera.look_at((2, 0, 12), (2, 0, 0), size=32)
    once, before = scene.render(camera, time=1), scene.render(camera)
    scene.pose(time=1)
    assert np.array_equal(once, scene.render(camera))
    assert not np.array_equal(once, before)


def test_playing_gives_the_commands_frames(tmp_path):
    (tmp_path / "m.gltf").write_bytes(gltf())
    assert command("render", "m.gltf", "--size", 48, "--fps", 2, "-o", "{view}.png", cwd=tmp_path).returncode == 0
    expected = np.stack([np.asarray(Image.open(path).convert("RGBA")) for path in sorted(tmp_path.glob("*.png"))])
    assert len(expected) == 4
    assert np.array_equal(ss.render(tmp_path / "m.gltf", size=48, fps=2), expected)
    assert np.array_equal(ss.load(gltf()).play(frames=4, size=48), expected)


def test_what_cannot_be_played_is_named(torus):
    with pytest.raises(ValueError, match='1 "Slide", 2 "Swell"'):
        ss.load(gltf()).pose("Run")
    with pytest.raises(ValueError, match="no animation"):
        torus.play(frames=2)
    for play in (lambda s: s.pose(), lambda s: s.play(frames=1), lambda s: s.render(time=0)):
        with pytest.warns(ss.ModelWarning, match="rising times"):
            play(ss.load(gltf(times=(2, 1)), size=8))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_keeps_its_clips_cameras_and_variants_without_the_file(clone, tmp_path):
    document = json.loads(gltf())
    document["nodes"][0]["children"] = [1]
    document["nodes"].append({"camera": 0, "name": "rider", "translation": [0, 0, 5]})
    document["cameras"] = [{"name": "rider", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    document["materials"] = [{"emissiveFactor": [1, 0, 0]}]
    document["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "red"}]}}
    mappings = [{"material": 0, "variants": [0]}]
    document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    (tmp_path / "m.gltf").write_text(json.dumps(document))
    original = ss.load(tmp_path / "m.gltf", size=32)
    (tmp_path / "m.gltf").unlink()
    copied = clone(original)
    assert (copied.animations, copied.variants) == (original.animations, ["red"])
    for options in [{"animation": "Slide", "camera": "rider"}, {"animation": "Swell", "variant": "red"}]:
        assert np.array_equal(copied.play(frames=2, **options), original.play(frames=2, **options))
    copied.pose("Slide", 1)
    assert copied.file_cameras[0].position == (4, 0, 5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_playing_and_the_posing_behind_it():
    # Posing so many parts so often would outlast the time that `python` allows.
    source = f"""
import json, os, signal, threading
import softshade as ss

document = {json.loads(gltf())}
document["nodes"] = [{{"children": list(range(1, 30_001))}}] + [{{"mesh": 0}}] * 30_000
scene = ss.load(json.dumps(document).encode(), size=1)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    scene.play(frames=100_000)
except KeyboardInterrupt:
    # A fork waits for all work.
    os.wait() if os.fork() else os._exit(0)
    print(len(scene.play(frames=2)))
"""
    assert python(source) == "2"
