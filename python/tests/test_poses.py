import pickle

import numpy as np
import pytest
from conftest import FRONT, MIDDLE, SCENES, SQUARE, moved

import softshade as ss


def test_transforms_and_vertices_give_the_bytes_of_a_loop():
    ring, ball = ss.Object(ss.Mesh.shape("torus")), ss.Object(ss.Mesh.shape("sphere", 8), label=5)
    scene = ss.Scene([ring, ball], shadows=True)
    poses = np.array([moved(x=0.2 * nth) for nth in range(5)])
    shapes = np.array([ball.mesh.vertices * (1, 0.3 + 0.1 * nth, 1) for nth in range(5)])
    outputs, before = ["color", "labels", "range", "amodal"], scene.render(FRONT).color
    frames = scene.render(FRONT, outputs, transforms={ring: poses}, vertices={ball.mesh: shapes})
    assert np.array_equal(scene.render(FRONT).color, before)
    assert frames.amodal.shape == (5, 2, 40, 60)
    for frame, pose, shape in zip(frames, poses, shapes, strict=True):
        ring.transform, ball.mesh.vertices = pose, shape
        alone = scene.render(FRONT, outputs)
        assert all(np.array_equal(frame[name], alone[name]) for name in outputs)


def test_poses_that_do_not_fit_are_refused(square):
    scene = ss.Scene(square)
    [placed], poses = scene.objects, np.array([np.eye(4)] * 3)
    for camera, keywords, message in [
        ([FRONT] * 2, {"transforms": {placed: poses}}, "each of the 3 poses"),
        (FRONT, {"transforms": {placed: poses[0]}}, "N×4×4"),
        (FRONT, {"transforms": {ss.Object(square): poses}}, "not in the scene"),
        (FRONT, {"transforms": {placed: [moved(x=1).T]}}, "transposed"),
        (FRONT, {"transforms": {placed: poses}, "vertices": {square: np.zeros((2, 4, 3))}}, "one number of poses"),
        (FRONT, {"vertices": {square: np.full((2, 4, 3), np.nan)}}, "pose 0"),
    ]:
        with pytest.raises(ss.InvalidValueError, match=message):
            scene.render(camera, **keywords)


def test_a_hidden_object_keeps_its_number_and_an_amodal_mask_is_whole(square):
    scene = ss.Scene([ss.Object(square, label=7), ss.Object(square, transform=moved(z=-4), label=9)])
    frame = scene.render(FRONT, ["labels", "amodal", "range"])
    assert np.array_equal(frame.labels, 7 * SQUARE)
    assert frame.labels.dtype == np.int32
    assert frame.amodal.sum(axis=(1, 2)).tolist() == [400, 100]
    assert frame.range[10, 20] == pytest.approx(np.linalg.norm([0.95, 0.95, 4]), rel=1e-5)
    assert frame.picture("amodal").shape == (40, 60, 4)
    scene.objects[0].visible = False
    assert scene.render(FRONT, "ids", out={"ids": np.empty((40, 60), np.uint32)}).ids[MIDDLE] == 2


def test_rays_take_any_shapes_that_broadcast(square):
    scene = ss.Scene(square)
    hits = scene.cast((0.5, -0.25, 3), [(0, 0, -2), (0, 0, 1), (0, 0, 0)])
    assert hits.distance.tolist() == [3, np.inf, np.inf]
    assert (hits.ids.tolist(), hits.faces.tolist()) == ([1, 0, 0], [1, 0, 0])
    assert np.allclose([hits.positions[0], hits.normals[0]], [(0.5, -0.25, 0), (0, 0, 1)], atol=1e-6)
    assert scene.cast(np.ones((4, 5, 3)) / 2, (0, 0, -1), far=0.4).ids.tolist() == [[0] * 5] * 4
    assert scene.cast((0, 0, 1), np.empty((0, 3))).distance.shape == (0,)
    with pytest.raises(ss.InvalidValueError, match="finite"):
        scene.cast((0, 0, np.nan), (0, 0, 1))


def test_a_robot_is_posed_by_its_joints():
    joints = {"shoulder": np.float32(0.5), "elbow": "90deg"}
    scene, posed = ss.load(SCENES / "arm.urdf", size=48), ss.render(SCENES / "arm.urdf", size=48, joints=joints).color
    assert np.array_equal(scene.render(joints=joints).color, posed)
    assert scene.joints == {"shoulder": 0, "elbow": 0, "grip": 0}
    scene.set_joints(joints)
    copy = pickle.loads(pickle.dumps(scene))
    assert copy.joints == {"shoulder": 0.5, "elbow": np.pi / 2, "grip": 0}
    assert np.array_equal(copy.render().color, posed)


def test_a_lens_keeps_its_numbers_through_a_new_size():
    K = [[50, 2, 29.5], [0, 50, 19.5], [0, 0, 1]]
    camera = ss.Camera.opencv(K, size=(60, 40), distortion=np.array([[0.01, 0, 0, 0]]), lens="fisheye")
    assert (camera.K.tolist(), camera.lens, camera.distortion) == (K, "fisheye", (0.01, 0, 0, 0))
    assert camera.replace(size=(120, 80)).K.tolist() == [[100, 4, 59.5], [0, 100, 39.5], [0, 0, 1]]
    assert camera.resized((120, 40)).K.tolist() == [[100, 4, 59.5], [0, 50, 19.5], [0, 0, 1]]
    assert ss.Camera(**camera.options).options == camera.options
    with pytest.raises(ss.InvalidValueError, match="60x40"):
        camera.replace(size=(60, 60))
