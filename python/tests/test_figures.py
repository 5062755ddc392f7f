"""Colouring by a scalar, and point clouds."""

import pickle

import numpy as np
import pytest

import softshade as ss

CORNERS = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
FACES = [[0, 1, 2], [0, 2, 3]]


def test_values_colour_vertices_or_faces_as_a_field_and_as_an_option():
    mesh = ss.Mesh(CORNERS, FACES)
    by_x = ss.render(mesh, size=32, color_by="x").color
    assert np.abs(ss.render(mesh, size=32, color_by=np.array([0, 2, 2, 0])).color.astype(int) - by_x).max() <= 1

    for values in ([0.0, 2.0, 2.0, 0.0], [5.0, np.nan]):
        scene = ss.Scene([ss.Object(mesh, color_by=values)], size=32)
        np.testing.assert_array_equal(scene.objects[0].color_by, values)
        expected = ss.render(mesh, size=32, color_by=values).color
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(scene)).render().color, expected)


def test_a_scene_tells_its_colour_scale():
    scene = ss.Scene([ss.Object(ss.Mesh(CORNERS, FACES), color_by="y")], colormap="magma")
    assert (scene.color_range, scene.colormap, scene.colorbar) == ((-1, 1), "magma", False)
    scene.color_range = (0, 5)
    assert scene.color_range == (0, 5)
    scene.objects[0].color_by = [1, 2, 3]
    with pytest.raises(ValueError, match="3 values"):
        scene.render()


def test_a_cloud_takes_the_same_settings_as_fields_and_as_options():
    points = np.random.default_rng(1).normal(size=(3000, 3))
    cloud = ss.Mesh(points / np.linalg.norm(points, axis=1, keepdims=True))
    scene = ss.Scene([ss.Object(cloud, round_points=True, point_size="auto")], size=96)
    flat = scene.render().color
    scene.eye_dome = True
    shaded = ss.render(cloud, size=96, round_points=True, point_size="auto", eye_dome=True).color
    np.testing.assert_array_equal(scene.render().color, shaded)
    assert (shaded <= flat).all()
    assert (shaded < flat).mean() > 0.2


def test_a_section_is_an_option_and_an_attribute():
    scene = ss.load("scenes/cube.obj")
    scene.size = 64
    whole = scene.render().color
    scene.section = "z"
    assert scene.section == (0, 0, 1, 0)
    assert scene.pick((32, 32)).cap
    np.testing.assert_array_equal(
        ss.render("scenes/cube.obj", size=64, section=[0, 0, 2, 0]).color, scene.render().color
    )
    scene.section = None
    np.testing.assert_array_equal(scene.render().color, whole)


def test_a_bare_cloud_has_relief_until_it_is_given_a_look():
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    cloud = ss.Mesh.points(np.stack([x, y, x * y], axis=1))
    asked = ss.render(cloud, size=64, round_points=True, point_size="auto", eye_dome=True)
    assert np.array_equal(ss.render(cloud, size=64).color, asked.color)
    assert not ss.Object(cloud, point_size=5).round_points


def test_models_side_by_side_have_one_scale():
    small = ss.Mesh(np.array(CORNERS) / 2, FACES)
    frame = ss.side_by_side([small, ss.Mesh(CORNERS, FACES)], size=64, background="transparent", orthographic=True)
    areas = [panel.sum() for panel in np.hsplit(frame.color[..., 3] / 255, 2)]
    assert areas[1] / areas[0] == pytest.approx(4, rel=0.02)
    assert ss.side_by_side({"a": small, "b": small}, size=64, columns=1).color.shape == (2 * (64 + 22), 64, 4)
