"""Scenes that last, and their objects, materials, lights and settings."""

import re

import numpy as np
import pytest
from conftest import CORNERS, FACES, FRONT, MIDDLE, ROOT, SCENES, SQUARE, UV, level, moved

import softshade as ss


def middle(scene, **options):
    return tuple(scene.render(FRONT, **options).rgb[MIDDLE])


def test_changes_between_frames_show(square):
    scene = ss.Scene([square], lights=ss.Light.ambient())
    assert np.array_equal(scene.render(FRONT, "mask").mask, SQUARE)
    scene.objects[0].transform = moved(x=1)
    assert np.array_equal(scene.render(FRONT, "mask").mask, np.roll(SQUARE, 10, axis=1))
    square.vertices = square.vertices - (1, 0.5, 0)
    assert np.array_equal(scene.render(FRONT, "mask").mask, np.roll(SQUARE, 5, axis=0))
    scene.objects[0].material.diffuse = (1, 0, 0)
    scene.lights[0].intensity = 0.5
    assert middle(scene) == (level(0.5), 0, 0)
    scene.objects.clear()
    assert not scene.render(FRONT, "mask").mask.any()


def test_a_deformed_mesh_is_lit_as_a_new_one():
    sphere = ss.Mesh.shape("sphere", 24)
    squashed = sphere.vertices * (1, 0.5, 1)
    sphere.vertices = squashed
    assert ss.diff(ss.render(sphere, FRONT), ss.render(ss.Mesh(squashed, sphere.faces), FRONT), levels=1).matches


def test_new_vertices_keep_the_topology_and_what_was_sharp():
    roof = ss.Mesh([[0, 0, 0], [0, 1, 0], [-1, 0, -2], [1, 0, -2]], [[0, 1, 2], [1, 0, 3]], uv=UV)
    roof.normals()
    roof.vertices = roof.vertices * (1, 1, 0.1)
    left, right = roof.normals()[:, 0]
    assert left[0] == pytest.approx(-right[0]) == pytest.approx(-0.2 / 1.04**0.5)
    assert (roof.faces.tolist(), roof.uv.tolist()) == ([[0, 1, 2], [1, 0, 3]], UV)


def test_objects_that_share_a_material_change_together(square):
    material = ss.Material(unlit=True)
    scene = ss.Scene([ss.Object(square, material, transform=moved(x)) for x in (-1, 1)])
    material.diffuse = "#102030"
    assert (scene.render(FRONT).rgb[20, [15, 45]] == (16, 32, 48)).all()


@pytest.mark.parametrize(
    ("light", "expected"),
    [
        (ss.Light.ambient(intensity=0.25), 0.25),
        (ss.Light.directional((0, -(3**0.5), -1)), 0.5),
        (ss.Light.point((0.05, -0.05, 2), falloff="quadratic"), 0.25),
        (ss.Light.spot((0.05, -0.05, 2), (0, 0, -1), (10, 20), intensity=0.5), 0.5),
        (ss.Light.spot((0, 0, 2), (1, 0, -1), (10, 20)), 0),
    ],
    ids=repr,
)
def test_lights(square, light, expected):
    assert middle(ss.Scene(ss.Object(square, ss.Material("white")), lights=light)) == (level(expected),) * 3


def test_the_shading_modes_differ():
    scene = ss.Scene(ss.Mesh.shape("sphere", 8))
    modes = ["flat", "gouraud", "phong", "derivative"]
    assert len({scene.render(FRONT, shading=mode).png() for mode in modes}) == 4


def test_a_texture_has_its_first_row_at_the_top(square):
    texels = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [9, 9, 9]]], np.uint8)
    material = ss.Material(texture=ss.Texture(texels, filter="nearest"), unlit=True)
    assert np.array_equal(ss.render(ss.Object(square, material), FRONT).rgb[15:26:10, 25:36:10], texels)


def test_faces_take_their_own_materials_and_colours():
    materials = [ss.Material(color, unlit=True) for color in ("#ff0000", "#0000ff")]
    by_material = ss.Object(ss.Mesh(CORNERS, FACES, face_materials=[0, 1]), materials)
    by_color = ss.Object(ss.Mesh(CORNERS, FACES, face_colors=[[255, 0, 0], [0, 0, 255]]), ss.Material(unlit=True))
    for painted in (by_material, by_color):
        assert ss.render(painted, FRONT).rgb[[28, 11], [38, 21]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_points_and_lines_have_their_size():
    points = ss.Object(ss.Mesh.points(CORNERS), point_size=4)
    line = ss.Object(ss.Mesh.lines(CORNERS[:2]), line_width=2)
    assert ss.render(points, FRONT, "mask").mask.sum() == 4 * 16
    assert ss.render(line, FRONT, "mask").mask[:, 30].sum() == 2


def test_normals_by_themselves():
    cube = ss.load(SCENES / "cube.obj").objects[0].mesh
    assert np.allclose(np.sort(abs(cube.normals(crease_angle=30))), (0, 0, 1))
    assert np.allclose(cube.normals(crease_angle=100), np.sign(cube.vertices[cube.triangles]) / 3**0.5, atol=1e-6)


def test_every_field_of_the_librarys_material_is_an_attribute():
    source = (ROOT / "crates/core/src/scene/material.rs").read_text(encoding="utf-8")
    fields = re.findall(r"pub (\w+):", re.search(r"pub struct Material \{.*?\n\}", source, re.DOTALL)[0])
    assert len(fields) > 40
    material = ss.Material()
    for field in fields:
        setattr(material, field, getattr(material, field))


def test_glass_shows_what_is_behind_it(square):
    wall = ss.Object(square, ss.Material("#ff0000", unlit=True), transform=moved(z=-1))
    pane = ss.Object(square, ss.Material("white", transmission=1, roughness=0, ior=1))
    assert middle(ss.Scene([wall, pane], lights=ss.Light.ambient(intensity=0))) == (255, 0, 0)


def test_an_environment_from_an_array(square):
    scene = ss.Scene(ss.Object(square, ss.Material("white")), environment=np.full((8, 16, 3), 0.5))
    assert scene.environment.size == (16, 8)
    assert middle(scene) == pytest.approx((level(0.5),) * 3, abs=1)
    scene.exposure, scene.background = -1, "environment"
    assert middle(scene) == pytest.approx((level(0.25),) * 3, abs=1)
    assert tuple(scene.render(FRONT).rgb[0, 0]) == (level(0.5),) * 3


def test_a_backdrop_from_an_array_sets_the_size_and_stays_as_it_is(square):
    photograph = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
    frame = ss.Scene(square).render(ss.Camera.look_at((0, 0, 4), intrinsics=FRONT.K), backdrop=photograph)
    assert np.array_equal(frame.rgb[~SQUARE], photograph[~SQUARE])


def test_attributes_tell_what_a_style_set_and_override_it():
    scene = ss.load(SCENES / "cube.obj", style="product", size=48)
    assert (scene.tone_map, scene.ground, scene.size, scene.background) == ("neutral", True, (48, 48), (1, 1, 1))
    scene.ground, scene.environment = False, None
    assert (scene.ground, scene.environment, dict(scene.options)) == (False, None, {"ground": False})


def test_a_pose_does_not_tilt_the_world(torus):
    torus.options.update(up="z", environment="studio")
    rolled = ss.Camera.opencv((60, 60, 47.5, 31.5), moved(z=4))
    as_view = torus.render(rolled)
    assert ss.diff(as_view, torus.render(rolled, up="z")).matches
    torus.camera = rolled
    assert torus.world_up == (0, 0, 1)
    assert ss.diff(as_view, torus.render()).matches


def test_files_in_memory_and_their_warnings():
    text = "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    scene = ss.load("a.obj", files={"a.obj": text, "a.mtl": "newmtl red\nKd 1 0 0\n"})
    assert scene.objects[0].material.diffuse == (1, 0, 0)
    with pytest.warns(ss.ModelWarning, match="a.mtl") as caught:
        ss.load("a.obj", files={"a.obj": text})
    assert caught[0].filename == __file__
    with pytest.raises(ss.Error, match="strict"):
        ss.load("a.obj", files={"a.obj": text}, strict=True)
    with pytest.raises(ss.Error, match="max_triangles"):
        ss.load(SCENES / "cube.obj", max_triangles=3)


def test_a_saved_obj_loads(torus, tmp_path):
    torus.save_obj(tmp_path / "torus.obj")
    assert np.allclose(ss.load(tmp_path / "torus.obj").bounds, torus.bounds)


def test_a_loaded_mesh_goes_by_its_files_vertex_numbers():
    listed = np.array([[7, 7, 7], *CORNERS])
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in listed) + "vt 0 0\nvt 1 1\nf 5/1 2/1 4/1\nf 4/2 2/2 3/2\n"
    scene = ss.load("m.obj", files={"m.obj": text})
    [square] = scene.objects
    assert np.array_equal(square.mesh.vertices, listed)
    assert square.mesh.faces.tolist() == [[4, 1, 3], [3, 1, 2]]
    square.mesh.vertices, square.color_by = listed / 2, listed[:, 0] / 2
    frame = scene.render(FRONT, ["color", "mask"], color_range=(-1, 1))
    assert frame.mask.sum() == 100
    square.color_by = "x"
    assert abs(frame.color.astype(int) - scene.render(FRONT, color_range=(-1, 1)).color).max() <= 1


def test_a_collapsed_first_frame_leaves_no_trace():
    ball = ss.Mesh.shape("sphere", 12)
    mesh = ss.Mesh(0 * ball.vertices, ball.faces)
    scene = ss.Scene(mesh)
    scene.render(FRONT)
    mesh.vertices = ball.vertices
    assert np.array_equal(scene.render(FRONT), ss.render(ss.Mesh(ball.vertices, ball.faces), FRONT))
