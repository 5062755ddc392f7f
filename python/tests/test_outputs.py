"""Outputs with answers known on paper, and what a frame can do."""

import io

import numpy as np
import pytest
from conftest import CORNERS, FACES, FRONT, MIDDLE, SQUARE, level
from PIL import Image

import softshade as ss


def test_every_output_of_a_square(square):
    scene = ss.Scene(ss.Object(square, ss.Material((0.5, 0.25, 0), unlit=True)), background="transparent")
    frame = scene.render(FRONT, ss.OUTPUTS)
    rows, columns = np.nonzero(SQUARE)
    points = np.stack([(columns - 29.5) / 10, (19.5 - rows) / 10, 0 * rows], axis=1)

    assert frame.mask.dtype == bool
    assert np.array_equal(frame.mask, SQUARE)
    assert np.array_equal(frame.ids, SQUARE)
    assert (frame.color[SQUARE] == (level(0.5), level(0.25), 0, 255)).all()
    assert (frame.faces[28, 38], frame.faces[11, 21]) == (1, 2)
    assert np.array_equal(frame.triangles, frame.faces)
    corners = np.array(CORNERS)[np.array(FACES)[frame.faces[SQUARE] - 1]]
    for actual, expected in [
        (frame.depth, 4 * SQUARE),
        (frame.linear[SQUARE], (0.5, 0.25, 0, 1)),
        (frame.albedo[SQUARE], (0.5, 0.25, 0)),
        (frame.normals[SQUARE], (0, 0, 1)),
        (frame.camera_normals[SQUARE], (0, 0, -1)),
        (frame.positions[SQUARE], points),
        (frame.uv[SQUARE], (points[:, :2] + 1) / 2),
        ((frame.barycentrics[SQUARE][..., None] * corners).sum(axis=1), points),
    ]:
        assert actual.dtype in (np.float32, np.float64)
        assert np.allclose(actual, expected, atol=1e-4)
    assert np.array_equal(frame.amodal, [SQUARE])
    assert not any(array[~SQUARE].any() for name, array in frame.outputs.items() if name != "amodal")


def test_a_list_of_cameras_gives_one_array(torus):
    cameras = torus.turntable(7)
    frames = torus.render(cameras, ["color", "depth"])
    assert (frames.color.shape, frames.depth.shape, len(frames[2:5])) == ((7, 64, 96, 4), (7, 64, 96), 3)
    for camera, frame in zip(cameras, frames, strict=True):
        alone = torus.render(camera, ["color", "depth"])
        assert np.array_equal(frame.color, alone.color)
        assert np.array_equal(frame["depth"], alone.depth)
    assert torus.render([]).color.shape == (0, 64, 96, 4)


def test_results_go_into_the_callers_arrays(square):
    depths = np.full((3, 40, 60), -1, np.float32)
    frame = ss.Scene(square).render(FRONT, out={"depth": depths[1]})
    assert np.shares_memory(frame.depth, depths)
    assert np.allclose(depths[1], 4 * SQUARE)
    assert (depths[[0, 2]] == -1).all()


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (64, 48)])
def test_rgb_is_the_colour_without_alpha(torus, size):
    frames = torus.render(torus.turntable(3, size=size, zoom=3))
    for result in (frames, frames[1], frames[::2]):
        assert result.rgb.flags.c_contiguous
        assert np.array_equal(result.rgb, result.color[..., :3])


def test_frames_and_diffs_show_themselves_in_a_notebook(torus):
    frame = torus.render()
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())).convert("RGBA"), frame)
    for shown, size in [
        (torus.render(outputs="depth"), (96, 64)),
        (torus.render(torus.turntable(3)), (288, 64)),
        (ss.diff(frame, torus.render(zoom=2)), (96, 64)),
    ]:
        assert Image.open(io.BytesIO(shown._repr_png_())).size == size


def test_saved_arrays_read_back(torus, tmp_path):
    for result in (torus.render(outputs=["color", "uv"]), torus.render(torus.turntable(2), ["color", "uv"])):
        result.save(tmp_path / "uv.npy", "uv")
        result.save(tmp_path / "all.npz")
        assert np.array_equal(np.load(tmp_path / "uv.npy"), result.uv)
        with np.load(tmp_path / "all.npz") as arrays:
            assert all(np.array_equal(arrays[name], array) for name, array in result.outputs.items())


def test_an_output_that_was_not_drawn_says_how_to_ask(torus):
    with pytest.raises(AttributeError, match=r"outputs=\['color', 'depth'\]"):
        _ = torus.render().depth


def test_picking(square):
    scene = ss.Scene(square)
    hit = scene.pick((38, 28), FRONT)
    assert (hit.object, hit.index, hit.face, hit.back) == (scene.objects[0], 0, 0, False)
    assert hit.position == pytest.approx((0.85, -0.85, 0), abs=1e-5)
    assert [scene.pick(pixel, FRONT) for pixel in [(0, 0), (-1, 5), (600, 5)]] == [None] * 3


def test_diffs_count_and_place_what_differs():
    before = np.zeros((8, 8, 3), np.uint8)
    after = before.copy()
    after[2:4, 5] = 9
    found = ss.diff(before, after)
    assert (found.matches, found.differing_pixels, found.max_difference, found.region) == (False, 2, 9, (5, 2, 5, 3))
    assert 0 < found.flip < 0.1
    assert ss.diff(before, after, levels=9).matches
    assert ss.diff(before, after, pixels=2).matches


def test_goldens_are_written_held_and_failed(square, tmp_path, monkeypatch):
    frame, golden = ss.render(square, FRONT), tmp_path / "square.png"
    monkeypatch.setenv("SOFTSHADE_UPDATE", "1")
    ss.assert_golden(frame, golden)
    monkeypatch.delenv("SOFTSHADE_UPDATE")
    ss.assert_golden(frame, golden)
    frame.color[MIDDLE] = 0
    with pytest.raises(AssertionError, match="SOFTSHADE_UPDATE=1"):
        ss.assert_golden(frame, golden)
    assert (tmp_path / "square.diff.png").exists()
