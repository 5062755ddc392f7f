"""A scene follows every change, and does work only for the objects that changed."""

import copy
import gc
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import CORNERS, FACES, FRONT, moved

import softshade as ss

# A value for each option that has nothing to do with objects.
OF_THE_SCENE = {
    "background": "white",
    "shadows": True,
    "exposure": 1,
    "environment": "studio",
    "environment_rotation": 30,
    "edges": True,
    "fov": 50,
    "up": "z",
}
OF_THE_OBJECTS = {
    "style": "clay",
    "shading": "normals",
    "cull": "back",
    "color": "#ff0000",
    "point_size": 9,
    "round_points": False,
    "line_width": 5,
    "eye_dome": False,
    "color_by": "x",
    "fit": True,
    "crease_angle": 0,
}


def crowd(count, **options):
    mesh = ss.Mesh(CORNERS, FACES)
    return ss.Scene([ss.Object(mesh, transform=moved(z=-nth)) for nth in range(count)], size=8, **options)


def work(scene, action):
    """The lines of Python that it runs, and the native objects that it makes or copies."""
    lines, made, tracer = [], scene._native.objects_made(), sys.gettrace()

    def trace(frame, event, argument):
        lines.append(event)
        return trace

    # A collection might run finalizers.
    gc.disable()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(tracer)
        gc.enable()
    return len(lines), scene._native.objects_made() - made


def is_as_new(scene, **options):
    return np.array_equal(scene.render(FRONT, **options), copy.copy(scene).render(FRONT, **options))


@pytest.mark.parametrize(("kept", "once"), [({}, {}), (OF_THE_SCENE, {}), ({}, OF_THE_SCENE)])
@pytest.mark.parametrize(
    "use",
    [
        lambda scene, options: scene.render(**options),
        lambda scene, options: scene.render([FRONT, FRONT], **options),
        lambda scene, options: scene.pick((1, 1), FRONT, **options),
        lambda scene, options: ss.render(scene, turntable=2, **options),
        lambda scene, options: (scene.bounds, scene.size, scene.prepare()),
    ],
)
def test_moving_one_of_1000_objects_costs_what_moving_one_of_2_does(use, kept, once):
    def work_among(count):
        scene = crowd(count, **kept)

        def frame():
            scene.objects[1].transform = moved(x=1)
            use(scene, once)

        frame()
        return work(scene, frame)

    lines, made = work_among(1000)
    assert (lines, made) == (work_among(2)[0], 1)


def test_a_change_costs_the_objects_that_it_concerns():
    scene, mesh, material = crowd(100), ss.Mesh(CORNERS, FACES), ss.Material()
    for change, concerned in [
        (lambda: None, 100),
        (lambda: None, 0),
        (lambda: scene.objects.extend(ss.Object(mesh, material) for _ in range(3)), 3),
        (lambda: mesh.deform(mesh.vertices * 2), 3),
        (lambda: setattr(material, "opacity", 0.5), 3),
        (scene.objects.pop, 0),
        (lambda: scene.lights.append(ss.Light.ambient()), 0),
        (lambda: setattr(scene, "camera", FRONT), 0),
        (lambda: setattr(scene, "samples", 1), 0),
    ]:
        change()
        assert work(scene, scene.render)[1] == concerned


def test_scenes_that_share_parts_follow_every_change(square):
    cube, red = ss.Mesh.shape("cube"), ss.Material("#ff0000")
    first, second, third = (ss.Object(square, transform=moved(x, x / 2, x / 4)) for x in (-1, 0, 1))
    scenes = [ss.Scene([first, second]), ss.Scene([second, first, third]), pickle.loads(pickle.dumps(crowd(0)))]
    scenes[2].objects += [first, second]
    for change in [
        lambda: setattr(first, "transform", moved(y=-1)),
        lambda: setattr(first.material, "diffuse", "#0000ff"),
        lambda: setattr(second, "material", red),
        lambda: setattr(red, "texture", [[0.5]]),
        lambda: setattr(red, "emission", "#00ff00"),
        lambda: setattr(second, "materials", [ss.Material("#ffff00")]),
        lambda: square.deform(square.vertices * 0.8),
        lambda: setattr(first, "mesh", cube),
        lambda: setattr(cube, "vertices", cube.vertices / 2),
        lambda: [scene.objects.reverse() for scene in scenes],
        lambda: [list.insert(scene.objects, 0, copy.copy(third)) for scene in scenes],
        lambda: [setattr(scene.objects[0], "transform", moved(1, 1, 1)) for scene in scenes],
        lambda: [scene.objects.remove(first) for scene in scenes],
        lambda: [setattr(scene, "objects", [first]) for scene in scenes],
    ]:
        for scene in scenes:
            scene.render(FRONT)
        change()
        for scene in scenes:
            kept, new = (each.render(FRONT, ["color", "ids"]) for each in (scene, copy.copy(scene)))
            assert np.array_equal(kept, new)
            assert np.array_equal(kept.ids, new.ids)


@pytest.mark.parametrize("name", OF_THE_OBJECTS)
def test_an_option_of_one_call_reaches_the_objects_and_leaves_no_trace(name):
    cloud = np.random.default_rng(0).uniform((0, -1, -1), (2, 1, 1), (300, 3))
    ball = ss.Object(ss.Mesh.shape("sphere", 8), transform=moved(x=-1.5))
    back = ss.Object(ss.Mesh(CORNERS, np.flip(FACES, 1)), transform=moved(z=-3))
    scene = ss.Scene([ball, back, ss.Mesh.points(cloud), ss.Mesh.lines(CORNERS)])
    before = scene.render(FRONT)
    assert not np.array_equal(scene.render(FRONT, **{name: OF_THE_OBJECTS[name]}), before)
    assert np.array_equal(scene.render(FRONT), before)


def test_a_refused_frame_loses_no_change(square):
    scene = ss.Scene(square)
    scene.render(FRONT)
    scene.objects[0].transform = moved(x=1)
    scene.objects.append(square)
    with pytest.raises(TypeError, match=r"objects\[1\] must be a softshade.Object, not Mesh"):
        scene.render(FRONT)
    scene.objects.pop()
    for options in ({"samples": 3}, {"line_width": -1}):
        with pytest.raises(ValueError, match=next(iter(options))):
            scene.render(FRONT, **options)
    assert is_as_new(scene)


def test_a_copy_changes_apart_from_its_original(torus):
    before, copied = torus.render(), copy.copy(torus)
    copied.camera, copied.world_up = FRONT, "x"
    assert np.array_equal(torus.render(), before)


def test_each_thread_sees_the_changes_that_came_before_its_frame():
    scene = crowd(4)

    def move_and_look(nth):
        camera = ss.Camera.look_at((10 * nth, 0, 4), (10 * nth, 0, 0), fov=10, size=8)
        for step in range(50):
            scene.objects[nth].transform = moved(10 * nth, 0, 1 + step / 25)
            if not np.allclose(scene.render(camera, "depth", exposure=nth).depth, 3 - step / 25):
                return False
        return True

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(move_and_look, range(4)))


def test_a_scene_holds_no_object_that_has_left_its_list():
    scene = crowd(1)
    scene.render()
    left = weakref.ref(scene.objects.pop())
    assert left() is None
