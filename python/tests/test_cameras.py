"""Each way to give a camera puts a point where its convention says."""

import numpy as np
import pytest
from conftest import FRONT, SCENES, SQUARE, command, moved

import softshade as ss

K = np.array([[40, 0, 29.5], [0, 40, 19.5], [0, 0, 1]])
FRUSTUM = [[4 / 3, 0, 0, 0], [0, 2, 0, 0], [0, 0, -1.5, -2.5], [0, 0, -1, 0]]
ORTHO = [[1 / 3, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, -0.2, -1], [0, 0, 0, 1]]


@pytest.mark.parametrize(
    "camera",
    [
        ss.Camera.opencv(K, np.diag([1, -1, -1, 1]) @ moved(z=-4), (60, 40)),
        ss.Camera.opengl(moved(z=4), FRUSTUM, (60, 40)),
        ss.Camera.opengl(moved(z=4), ORTHO, (60, 40)),
        ss.Camera.opengl(moved(z=4), size=(60, 40), fov=np.degrees(2 * np.arctan(0.5))),
        ss.Camera.look_at((0, 0, 4), orthographic_height=4, size=(60, 40)),
        FRONT.resized((120, 80)).resized((60, 40)),
    ],
)
def test_conventions_agree(square, camera):
    frame = ss.render(ss.Object(square, transform=moved(1, 0.5)), camera, "depth")
    assert np.allclose(frame.depth, 4 * np.roll(SQUARE, (-5, 10), axis=(0, 1)))


def test_a_fitted_cameras_matrices_project_positions_to_their_pixels(torus):
    camera = torus.fitted_camera(azimuth=50, elevation=35)
    frame = torus.render(camera, ["positions", "mask"])
    seen = (frame.positions[frame.mask] @ camera.world_to_camera[:3, :3].T + camera.world_to_camera[:3, 3]) @ camera.K.T
    assert np.allclose(seen[:, :2] / seen[:, 2:], np.argwhere(frame.mask)[:, ::-1], atol=0.01)
    assert np.allclose(ss.Camera.opengl(camera.opengl_pose).world_to_camera, camera.world_to_camera)


def test_camera_files_go_there_and_back(torus, tmp_path):
    cameras, file = torus.turntable(3), tmp_path / "cameras.json"
    torus.save_cameras(file, cameras)
    expected = torus.render(cameras)
    for frames in (torus.render(ss.load_cameras(file)), ss.render(torus, cameras=file)):
        assert all(ss.diff(a, b, levels=1).matches for a, b in zip(expected, frames, strict=True))


def test_distortion_is_never_dropped_in_silence(square, tmp_path):
    path = tmp_path / "cameras.json"
    ss.Scene(square).save_cameras(path, FRONT)
    path.write_text(path.read_text().replace('"size"', '"distCoeffs": [[-0.03, 0.01, 0, 0, 0]], "size"'))
    assert ss.load_cameras(path)[0].distortion == (-0.03, 0.01, 0, 0)
    path.write_text(path.read_text().replace("distCoeffs", "k"))
    for read in (ss.load_cameras, lambda path: ss.render(square, cameras=path)):
        with pytest.warns(ss.ModelWarning, match="distortion k,"):
            read(path)
    assert (
        b"distortion k,"
        in command("render", SCENES / "cube.obj", "--cameras", path, "-o", "{view}.png", cwd=tmp_path).stderr
    )


def test_matrices_are_right_to_within_rounding():
    pose, projection = moved(z=4), np.array([[4 / 3, 0, 0, 0], [0, 2, 0, 0], [0, 0, -1, -1], [0, 0, -1, 0]])
    exact = ss.Camera.opengl(pose, projection, (60, 40))
    pose[3] += 3e-5
    projection[3] += 1e-7
    assert ss.Camera.opengl(pose, projection, (60, 40)).options == exact.options
