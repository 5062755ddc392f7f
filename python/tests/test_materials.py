import base64
import json
import pickle

import numpy as np
import pytest
from conftest import FRONT, MIDDLE

import softshade as ss


def shoe():
    """A white triangle, which is green or blue in its variants."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [0, 1, 0]], "<f4").tobytes()
    mappings = [{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]
    extensions = {"KHR_materials_variants": {"mappings": mappings}}
    document = {
        "asset": {"version": "2.0"},
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Green"}, {"name": "Blue"}]}},
        "buffers": [{"uri": "data:;base64," + base64.b64encode(corners).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}}
            for color in ([1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1])
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0, "extensions": extensions}]}],
        "nodes": [{"mesh": 0}],
    }
    return json.dumps(document).encode()


def color(scene, **options):
    return scene.render(FRONT, **options).color[MIDDLE][:3].tolist()


def test_a_variant_is_chosen_at_loading_or_for_a_frame_and_survives_pickling():
    assert color(ss.load(shoe(), variant="Blue")) == [0, 0, 255]
    scene = pickle.loads(pickle.dumps(ss.load(shoe())))
    assert scene.variants == ["Green", "Blue"]
    assert [color(scene, variant="Green"), color(scene, variant=2)] == [[0, 255, 0], [0, 0, 255]]
    assert color(scene) == [255, 255, 255]
    with pytest.raises(ValueError, match="Green"):
        color(scene, variant="gren")


@pytest.mark.parametrize("key", ["specular_weight", "clearcoat_roughness", "transmission", "thickness"])
def test_a_keyword_implies_what_a_scene_files_key_does(key):
    text = f"[material.m]\n{key} = 0.5\n[[object]]\nshape = 'cube'\nmaterial = 'm'"
    from_file, made = ss.load(text.encode()).objects[0].material, ss.Material(name="m", **{key: 0.5})
    assert repr(made) == repr(from_file)


def test_a_film_shows_in_radiance_and_a_jpeg_takes_a_quality(tmp_path):
    film = ss.Material("black", iridescence=1, iridescence_thickness=350, anisotropy=0.5)
    assert (film.reflection, film.iridescence_thickness) == ("pbr", (350, 350))
    scene = ss.Scene([ss.Object(ss.Mesh.shape("sphere"), film)], size=64, style="product", margin=0.2)
    frame = scene.render(outputs=["color", "radiance", "mask"])
    assert (scene.bounce, frame.mask[32].sum()) == (True, 38)
    assert np.ptp(frame.radiance[32, 32, :3]) > 0.2 * frame.radiance[32, 32, :3].max()
    for quality in 20, 95:
        frame.save(tmp_path / f"{quality}.jpg", quality=quality)
    assert (tmp_path / "20.jpg").stat().st_size < (tmp_path / "95.jpg").stat().st_size
