"""Data sets from Python are the command's, file for file."""

import json
import pickle

import numpy as np
import pytest
from conftest import FRONT, ROOT, SQUARE, command, files_in, moved
from PIL import Image

import softshade as ss

BRACKET = ROOT / "examples/exporter/bracket.obj"


@pytest.mark.parametrize("lens", [{}, {"orthographic": True}])
def test_a_data_set_is_the_commands(tmp_path, lens):
    arguments = """--up z --fit --sphere 5 --size 40x30 --fixed-rig -o a/images/{view}.png --json
        --output-depth a/depth/{view}.png --depth-scale 10000 --output-normals a/data/{view}.npz
        --output-mask a/data/{view}.npz --write-cameras a/transforms.json --camera-format nerf"""
    report = command("render", BRACKET, *arguments.split(), *(f"--{name}" for name in lens), cwd=tmp_path, check=True)
    scene = ss.load(BRACKET, up="z", fit=True, size=(40, 30), fixed_rig=True, **lens)
    ss.save_data_set(scene, tmp_path / "b", scene.sphere(5), ["mask", "normals"], depth_scale=10000)
    assert len(files_in(tmp_path / "a")) == 16
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")
    assert pickle.loads(pickle.dumps(scene)).fit_transform.tolist() == json.loads(report.stdout)["fit"]


@pytest.mark.parametrize("views", ["sphere", "turntable"])
def test_a_mesh_is_fitted_as_a_file_is(views):
    options = {"up": "z", "fit": True, "size": 32, "fixed_rig": True}
    of_file = ss.render(BRACKET, **{views: 3}, **options)
    assert np.array_equal(ss.render(ss.load(BRACKET), **{views: 3}, **options), of_file)
    scene = ss.Scene(ss.load(BRACKET).objects, **options)
    cameras = getattr(scene, views)(3)
    assert np.array_equal(scene.render(cameras), of_file)
    assert np.array_equal(ss.render(BRACKET, cameras, **options), of_file)


def test_fit_takes_a_square_to_the_unit_ball(square):
    placed = ss.Object(square, transform=moved(x=10))
    assert ss.Scene(placed).fit_transform is None
    assert np.allclose(ss.Scene(placed, fit=True).fit_transform @ (11, 1, 0, 1), (0.5**0.5, 0.5**0.5, 0, 1))


def test_a_template_stays_put_while_the_model_is_fitted(tmp_path):
    template = tmp_path / "stage.toml"
    template.write_text("[[object]]\n[[object]]\nshape = 'plane'\nscale = 3\ntranslate = [0, -1, 0]")
    assert np.allclose(ss.load(BRACKET, scene=template, fit=True).bounds[:, 0], (-3, 3))


def test_a_fixed_rig_lights_a_point_alike_from_all_round(square):
    scene = ss.Scene(ss.Object(square, ss.Material(diffuse=(0.5, 0.5, 0.5), specular=(0, 0, 0))), size=9)
    cameras = [ss.Camera(azimuth=azimuth) for azimuth in (-50, 0, 50)]
    colors = [np.unique(scene.render(cameras, fixed_rig=fixed).color[:, 4, 4], axis=0) for fixed in (True, False)]
    assert [len(distinct) for distinct in colors] == [1, 3]


def test_depth_in_16_bits(square, tmp_path):
    frame = ss.Scene(square).render(FRONT, ["color", "depth"])
    frame.save(tmp_path / "depth.png", depth_scale=1000)
    with Image.open(tmp_path / "depth.png") as file:
        assert np.array_equal(file, 4000 * SQUARE)
        assert file.text["depth scale"] == "1000"
    with pytest.raises(ss.Error, match="use a scale of 10000"):
        frame.save(tmp_path / "depth.png", depth_scale=20000)
    with pytest.raises(ValueError, match="depth_scale"):
        frame.save(tmp_path / "depth.npy", depth_scale=1000)


def test_transforms_json_reads_back(torus, tmp_path):
    cameras = torus.sphere(4)
    torus.save_cameras(tmp_path / "transforms.json", cameras, "nerf")
    for written, read in zip(cameras, ss.load_cameras(tmp_path / "transforms.json"), strict=True):
        assert (read.name, read.size) == (written.name, written.size)
        assert np.allclose(read.K, written.K)
        assert np.allclose(read.world_to_camera, written.world_to_camera)


def test_nerfs_own_file_takes_a_size_and_an_unknown_distortion_is_a_warning(tmp_path):
    frames = [{"file_path": "./r_0", "transform_matrix": moved(z=200).tolist()}]
    file = tmp_path / "transforms_test.json"
    file.write_text(json.dumps({"camera_angle_x": 1, "xi": 0.2, "frames": frames}))
    with pytest.warns(ss.ModelWarning, match="xi"):
        assert ss.load_cameras(file, size=(30, 20))[0].size == (30, 20)
    with pytest.warns(ss.ModelWarning, match="xi"):
        assert ss.render(BRACKET, cameras=file, size=(30, 20)).shape == (1, 20, 30, 4)
    with pytest.raises(ss.Error, match="strict"):
        ss.render(BRACKET, cameras=file, strict=True)


def test_what_would_spoil_a_data_set_is_refused_before_it_is_written(torus, tmp_path):
    for cameras, options, message in [
        ([ss.Camera(name="../up")], {}, "a path"),
        ([ss.Camera(), ss.Camera(name="000")], {}, "another camera's name"),
        ([ss.Camera(), ss.Camera(orthographic=True)], {}, "one camera_model"),
        ([ss.Camera()], {"depth_scale": 0}, "depth_scale"),
        ([ss.Camera()], {"outputs": "deph"}, "did you mean 'depth'"),
        ([], {}, "at least one"),
    ]:
        with pytest.raises(ValueError, match=message):
            ss.save_data_set(torus, tmp_path, cameras, **options)
    assert not files_in(tmp_path)
    with pytest.raises(ValueError, match="turntable and sphere"):
        ss.render(torus, turntable=2, sphere=2)
