"""The stand-in for pyrender. Numbers are known on paper, or are what pyrender 0.1.45 gives for the same script."""

import copy
import math
import pickle

import numpy as np
import pytest
import trimesh
from conftest import CORNERS, FACES, MIDDLE, SQUARE, UV, moved, python

import softshade as ss
import softshade.pyrender as pyrender
from softshade.pyrender import RenderFlags

CLAY = {"baseColorFactor": (0.7, 0.4, 0.2, 1.0), "metallicFactor": 0.0, "roughnessFactor": 0.5}
BEHIND = np.diag([-1.0, 1, -1, 1]) @ moved(z=4)
SLANTED = trimesh.transformations.rotation_matrix(math.pi / 4, (0, 1, 0))


def square(material=(), **arrays):
    material = pyrender.MetallicRoughnessMaterial(**CLAY | dict(material))
    arrays = {"normals": [[0, 0, 1]] * 4, "indices": FACES} | arrays
    return pyrender.Mesh([pyrender.Primitive(CORNERS, texcoord_0=UV, material=material, **arrays)])


def staged(*things, camera=None, pose=None, **scene_arguments):
    """By default it is seen as by `FRONT`. A thing may come with its pose."""
    scene = pyrender.Scene(**{"bg_color": (0.0, 0.0, 0.0, 1.0)} | scene_arguments)
    scene.add(camera or pyrender.IntrinsicsCamera(40, 40, 30, 20), pose=moved(z=4) if pose is None else pose)
    for thing, at in (thing if isinstance(thing, tuple) else (thing, None) for thing in things):
        scene.add(thing, pose=at)
    return scene


def render(scene, *arguments, point_size=1.0):
    return pyrender.OffscreenRenderer(60, 40, point_size).render(scene, *arguments)


def sun(intensity=3.0):
    return pyrender.DirectionalLight(intensity=intensity)


def near(*levels):
    """Highlights differ a little."""
    return pytest.approx(levels, abs=3)


def middle(scene, *arguments):
    return tuple(render(scene, *arguments)[0][MIDDLE].tolist())


def test_the_arrays_have_pyrenders_shapes_and_types():
    scene = staged(square(), bg_color=(255, 128, 0, 0))
    color, depth = render(scene)
    assert (color.shape, color.dtype, depth.dtype) == ((40, 60, 3), np.uint8, np.float32)
    assert np.allclose(depth, 4 * SQUARE)
    assert np.array_equal(render(scene, RenderFlags.DEPTH_ONLY), depth)
    rgba, _ = render(scene, RenderFlags.RGBA)
    assert (rgba[~SQUARE] == (255, 128, 0, 0)).all()
    assert (rgba[SQUARE] == (0, 0, 0, 255)).all()


@pytest.mark.parametrize(
    "camera",
    [
        pyrender.PerspectiveCamera(2 * math.atan(0.5)),
        pyrender.PerspectiveCamera(2 * math.atan(0.5), zfar=10, aspectRatio=1.5),
        pyrender.IntrinsicsCamera(40, 40, 30, 20),
        pyrender.OrthographicCamera(1, 2),
    ],
)
def test_cameras_agree(camera):
    _, depth = render(staged((square(), moved(1, 0.5)), camera=camera))
    assert np.array_equal(depth > 0, np.roll(SQUARE, (-5, 10), axis=(0, 1)))


def test_a_camera_of_ones_own():
    class WeakPerspective(pyrender.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.array([[1 / 6, 0, 0, 1 / 6], [0, 0.5, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])

    _, depth = render(staged(square(), camera=WeakPerspective(), pose=np.eye(4)))
    assert np.array_equal(np.argwhere(depth)[[0, -1]], [[10, 30], [29, 39]])


def test_orthographic_depth_is_warped_as_pyrenders_is():
    _, depth = render(staged(square(), camera=pyrender.OrthographicCamera(2, 2, znear=1, zfar=7)))
    assert depth[MIDDLE] == pytest.approx(1.75, rel=1e-4)


@pytest.mark.parametrize(
    ("material", "light", "expected"),
    [
        ({}, sun(), (235, 193, 158)),
        ({"metallicFactor": 0.5, "roughnessFactor": 0.8}, sun(), (184, 150, 114)),
        ({"emissiveFactor": (0.0, 0.5, 0.8)}, sun(1.0), (153, 179, 226)),
        ({}, pyrender.PointLight(intensity=8.0), (199, 163, 132)),
        ({}, pyrender.SpotLight(intensity=8.0, innerConeAngle=0.2), (199, 163, 132)),
    ],
)
def test_light_on_materials(material, light, expected):
    assert middle(staged(square(material), (light, moved(z=2)), ambient_light=[0.1] * 3)) == near(*expected)


def test_ambient_light_multiplies_the_colour():
    assert middle(staged(square(), ambient_light=[0.5] * 3)) == near(158, 123, 90)


def test_only_the_nearest_four_lights_of_a_kind_shine():
    lights = [(sun(0.5 if distance < 5 else 100.0), moved(z=distance)) for distance in (6, 1, 2, 5, 3, 4)]
    assert middle(staged(square(), *lights)) == middle(staged(square(), sun(2.0)))


def test_shadows_fall_only_with_their_flag():
    scene = staged(square(), (square(), moved(2, 0, 2)), (sun(), SLANTED))
    assert min(middle(scene)) > 50
    assert middle(scene, RenderFlags.SHADOWS_DIRECTIONAL) == (0, 0, 0)


def test_backs_are_culled_or_else_lit_as_fronts():
    assert not render(staged(square(), pose=BEHIND))[1].any()
    for mesh, flags in [(square({"doubleSided": True}), 0), (square(), RenderFlags.SKIP_CULL_FACES)]:
        assert min(middle(staged(mesh, (sun(), SLANTED), pose=BEHIND), flags)) > 50
        assert max(middle(staged(mesh, (sun(), BEHIND), pose=BEHIND), flags)) < 10


def test_a_mesh_without_normals_is_lit_alike_whichever_way_it_faces():
    from_behind = staged(square(normals=None, indices=np.flip(FACES, 1)), (sun(), BEHIND), pose=BEHIND)
    assert middle(from_behind) == near(*middle(staged(square(normals=None), sun())))
    assert min(middle(from_behind)) > 50


def test_a_mirror_culls_the_other_side():
    upside_down = pyrender.IntrinsicsCamera(40, -40, 30, 20)
    assert not render(staged(square(), camera=upside_down))[1].any()
    _, depth = render(staged((square(indices=np.flip(FACES, 1)), moved(y=0.5)), camera=upside_down))
    assert np.allclose(depth, 4 * np.roll(SQUARE, 5, axis=0))


def test_flat_colours_reach_the_picture_as_they_are():
    assert middle(staged(square({"baseColorFactor": (10, 128, 250, 255)})), RenderFlags.FLAT) == (10, 128, 250)
    ramp = square({"baseColorFactor": None}, color_0=[[0.0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]])
    color, _ = render(staged(ramp), RenderFlags.FLAT)
    assert color[20, 20:40, 0] == pytest.approx((np.arange(20) + 0.5) / 20 * 255, abs=1)


def test_a_texture_has_its_first_row_at_the_top_and_follows_its_sampler():
    texels = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [9, 9, 9]]], np.uint8)
    sampler = pyrender.Sampler(magFilter=pyrender.GLTF.NEAREST)
    texture = pyrender.Texture(source=texels.repeat(2, 0).repeat(2, 1), source_channels="RGB", sampler=sampler)
    color, _ = render(staged(square({"baseColorFactor": None, "baseColorTexture": texture})), RenderFlags.FLAT)
    assert np.array_equal(color[18:22:3, 28:32:3], texels)


def test_blending_mixes_in_the_background():
    veil = square({"baseColorFactor": (1.0, 0.0, 0.0, 0.25), "alphaMode": "BLEND"})
    assert middle(staged(veil, bg_color=(0.0, 0.0, 1.0)), RenderFlags.FLAT) == pytest.approx((64, 0, 191), abs=1)


def test_segmentation_is_exact_and_leaves_out_other_nodes():
    scene = staged((square(), moved(z=1)), bg_color=(1.0, 1.0, 1.0))
    labels = {scene.add(square(), pose=moved(x)): color for x, color in [(-1.23, (1, 2, 3)), (1.23, (254, 7, 99))]}
    color, depth = render(scene, RenderFlags.SEG, labels)
    assert np.unique(color.reshape(-1, 3), axis=0).tolist() == [[0, 0, 0], [1, 2, 3], [254, 7, 99]]
    assert np.allclose(depth, 4 * color.any(axis=2))


def test_points_poses_and_wireframes():
    cloud = pyrender.Mesh.from_points([*CORNERS, [np.nan] * 3], colors=[255, 0, 0])
    color, depth = render(staged(cloud), RenderFlags.FLAT, point_size=4)
    assert color[depth > 0].tolist() == [[255, 0, 0]] * 64
    _, depth = render(staged(square(poses=[moved(-1.5), moved(1.5)])))
    assert np.array_equal(depth > 0, np.roll(SQUARE, -15, 1) | np.roll(SQUARE, 15, 1))
    _, depth = render(staged(square()), RenderFlags.ALL_WIREFRAME)
    assert (depth[15, 25] > 0, depth[14, 35] > 0) == (False, True)


def test_trimeshes_bring_their_colours_and_normals():
    by_face = trimesh.Trimesh(CORNERS, FACES, face_colors=[[255, 0, 0], [0, 0, 255]])
    color, _ = render(staged(pyrender.Mesh.from_trimesh(by_face, smooth=False)), RenderFlags.FLAT)
    assert color[[28, 11], [38, 21]].tolist() == [[255, 0, 0], [0, 0, 255]]

    box = trimesh.creation.box((1, 2, 1.5))
    generated, given = pyrender.Mesh.from_trimesh(box), pyrender.Mesh.from_trimesh(box)
    given.primitives[0].normals = np.sign(box.vertices) / 3**0.5
    first, second = (render(staged(mesh, sun()))[0].astype(int) for mesh in (generated, given))
    assert abs(first - second).max() <= 1
    assert np.allclose(generated.primitives[0].normals, np.sign(box.vertices) / 3**0.5)


def test_a_kept_renderer_follows_every_change():
    scene, renderer = staged(ambient_light=[0.1] * 3), pyrender.OffscreenRenderer(60, 40)
    node, light = scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.icosphere(2))), scene.add(sun())
    primitive, camera = node.mesh.primitives[0], scene.main_camera_node
    changes = [
        lambda: scene.set_pose(node, moved(0.5)),
        lambda: setattr(node, "scale", (-1, 1, 1)),
        lambda: setattr(primitive.material, "doubleSided", True),
        lambda: setattr(node, "translation", (0, 0.5, 0)),
        lambda: setattr(primitive, "positions", primitive.positions * (1, 0.5, 1)),
        lambda: primitive.material.baseColorFactor.put(0, 0.9),
        lambda: setattr(light.light, "intensity", 1),
        lambda: setattr(camera.camera, "fx", 50),
        lambda: scene.set_pose(camera, moved(z=3)),
        lambda: setattr(scene, "bg_color", (0.0, 1.0, 0.0)),
        lambda: scene.add(square({"doubleSided": True}), pose=moved(-1, -1), parent_node=node),
        lambda: setattr(node.mesh, "is_visible", False),
        lambda: scene.remove_node(node),
    ]
    colors = [renderer.render(scene)[0]]
    for change in changes:
        change()
        colors.append(renderer.render(scene)[0])
        assert abs(colors[-1].astype(int) - render(copy.deepcopy(scene))[0]).max() <= 1
        assert not np.array_equal(colors[-1], colors[-2])


def test_a_moving_body_is_built_once_though_each_frame_has_a_new_scene(monkeypatch):
    built, build = [], ss.Mesh.__init__
    monkeypatch.setattr(ss.Mesh, "__init__", lambda *given, **named: built.append(build(*given, **named)))
    renderer, ball, areas = pyrender.OffscreenRenderer(60, 40), trimesh.creation.icosphere(2), []
    for scale in (0.5, 1, 1.5):
        mesh = pyrender.Mesh.from_trimesh(trimesh.Trimesh(ball.vertices * scale, ball.faces))
        areas.append(np.count_nonzero(renderer.render(staged(mesh, sun()))[1]))
    assert len(built) == 1
    assert areas == pytest.approx([math.pi * 1600 * r**2 / (16 - r**2) for r in (0.5, 1, 1.5)], rel=0.1)


def test_nodes_form_a_tree():
    scene = pyrender.Scene()
    turned = pyrender.Node("turned", rotation=(0, 0, 0.5**0.5, 0.5**0.5), scale=(2, 2, 2))
    scene.add_node(turned)
    child = scene.add(square(), "child", moved(1), parent_name="turned")
    assert np.allclose(scene.get_pose(child)[:3, 3], (0, 2, 0))
    assert np.allclose(scene.bounds, [[-2, 0, 0], [2, 4, 0]])
    assert np.allclose(pyrender.Node(matrix=turned.matrix).rotation, turned.rotation)
    assert scene.get_nodes(name="child") == scene.mesh_nodes == {child}
    scene.remove_node(turned)
    assert not scene.nodes


def test_a_scene_pickles_after_it_was_drawn():
    scene = staged(square({"baseColorTexture": np.full((2, 2, 3), 200, np.uint8)}), sun())
    color, _ = render(scene)
    assert np.array_equal(render(pickle.loads(pickle.dumps(scene)))[0], color)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pyrender.Viewer(pyrender.Scene()), NotImplementedError, "no Viewer"),
        (lambda: pyrender.Renderer(8, 8), NotImplementedError, "no Renderer"),
        (lambda: render(pyrender.Scene()), ValueError, "no camera"),
        (lambda: render(staged(), RenderFlags.SEG), ValueError, "seg_node_map"),
        (lambda: render(staged(square(indices=[[0, 1, 4]]))), ValueError, "indices"),
        (lambda: staged((square(), moved(1).T)), ValueError, "transposed"),
        (lambda: staged(trimesh.creation.box()), TypeError, "obj"),
        (lambda: pyrender.OffscreenRenderer(0, 8), ValueError, "viewport_width"),
    ],
)
def test_errors_say_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_install_stands_in_for_the_import():
    source = """
import sys, softshade.pyrender
softshade.pyrender.install()
import pyrender
from pyrender.constants import RenderFlags
print(pyrender.Scene.__module__, RenderFlags is pyrender.RenderFlags, {"OpenGL", "trimesh"} & sys.modules.keys())
"""
    assert python(source) == "softshade.pyrender.scene True set()"
