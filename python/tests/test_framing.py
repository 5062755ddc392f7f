"""Framing the subject, and the formats that a frame is saved in."""

import numpy as np
import pytest
from PIL import Image

import softshade as ss

TETRAHEDRON = ss.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
FLOOR = ss.Mesh([[-50, 0, -50], [-50, 0, 50], [50, 0, 50], [50, 0, -50]], [[0, 1, 2], [0, 2, 3]])


def test_a_floor_does_not_set_the_view_of_the_subject():
    scene = ss.Scene([ss.Object(TETRAHEDRON), ss.Object(FLOOR)])
    assert scene.subject_bounds.tolist() == [[0, 0, 0], [1, 1, 1]]
    alone = ss.Scene([ss.Object(TETRAHEDRON)]).fitted_camera().position
    for options in ({"frame": "subject"}, {"style": "product", "fov": 35}):
        assert scene.fitted_camera(**options).position == pytest.approx(alone)
    camera = ss.Camera(frame="subject", size=(32, 32))
    assert ss.Camera(**camera.options).options["frame"] == "subject"
    assert (scene.render(camera, outputs="ids").ids == 1).mean() > 0.1


def test_a_frame_is_saved_by_its_extension(tmp_path):
    scene = ss.Scene([ss.Object(TETRAHEDRON)], background="transparent")
    frame = scene.render(size=(64, 48), outputs=["color", "linear"])
    for name in ("a.jpg", "a.webp", "a.npy", "a.exr"):
        frame.save(tmp_path / name)
    with Image.open(tmp_path / "a.jpg") as jpeg, Image.open(tmp_path / "a.webp") as webp:
        assert (jpeg.format, jpeg.getpixel((0, 0))) == ("JPEG", (255, 255, 255))
        assert np.array_equal(webp, frame.color)
    assert np.array_equal(np.load(tmp_path / "a.npy"), frame.linear)
    with pytest.raises(ss.Error, match="linear"):
        scene.render(size=8).save(tmp_path / "b.exr")
