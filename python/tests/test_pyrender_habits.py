"""What pyrender's scripts count on, beyond its manual. Numbers are known on paper, or are pyrender 0.1.45's."""

import math

import numpy as np
import pytest
import trimesh
from conftest import CORNERS, FACES, MIDDLE, SQUARE, moved, python
from test_pyrender import BEHIND, SLANTED, middle, render, square, staged, sun

import softshade.pyrender as pyrender
from softshade.pyrender import RenderFlags

FRUSTUM = pyrender.IntrinsicsCamera(40, 40, 30, 20).get_projection_matrix(60, 40)
BOX = pyrender.OrthographicCamera(3, 2).get_projection_matrix(60, 40)
OPENCV = np.diag([1.0, -1, -1, 1])
LOST = np.full((4, 4), np.nan)


class Given(pyrender.Camera):
    def __init__(self, matrix):
        super().__init__()
        self.matrix = matrix

    def get_projection_matrix(self, width=None, height=None):
        return self.matrix


def sheared(row, column, by):
    matrix = np.eye(4)
    matrix[row, column] = by
    return matrix


def gamma(linear):
    return pytest.approx(255 * np.asarray(linear) ** (1 / 2.2), abs=1.5)


@pytest.mark.parametrize("lens", [FRUSTUM, BOX])
@pytest.mark.parametrize(
    ("change", "pose"),
    [
        (OPENCV, moved(z=4) @ OPENCV),
        (moved(0.3, 0, -4) @ SLANTED, np.eye(4)),
        (sheared(0, 1, 0.4) @ sheared(0, 2, 0.1), moved(z=4)),
        (sheared(2, 0, 0.5) @ np.diag([0.6, 1, 1, 1]), moved(z=4)),
        (np.diag([-1.0, 1, 1, 1]), moved(0.5, z=4)),
        (3 * np.eye(4), moved(z=4) @ np.diag([2, 2, 2, 1])),
    ],
)
def test_any_projection_puts_a_square_where_opengl_does(lens, change, pose):
    matte = square({"doubleSided": True, "roughnessFactor": 1.0})
    scene = staged(matte, (sun(), SLANTED), camera=Given(lens @ change), pose=pose)
    color, depth = render(scene)
    # From each pixel's centre back to the square's plane, z = 0.
    whole = lens @ change @ np.linalg.inv(pose)
    rows, columns = np.mgrid[:40, :60] + 0.5
    on_screen = np.stack([columns / 30 - 1, 1 - rows / 20, np.ones((40, 60))], axis=2)
    x, y, w = np.moveaxis(on_screen @ np.linalg.inv(whole[np.ix_([0, 1, 3], [0, 1, 3])]).T, 2, 0)
    reach = np.maximum(abs(x / w), abs(y / w))
    inside = reach < 0.8
    assert inside.sum() > 30
    assert depth[reach < 0.99].all()
    assert not depth[reach > 1.01].any()
    buffer = (whole[2, 0] * x + whole[2, 1] * y + whole[2, 3] * w)[inside]
    assert depth[inside] == pytest.approx(2 * 0.05 * 100 / (100.05 - buffer * 99.95), rel=1e-3)
    # No warp of the picture turns the square's normal from the sun.
    assert np.median(color[inside][:, 0]) == pytest.approx(
        255 * (0.7 * 0.93 * 3 / math.pi / 2**0.5) ** (1 / 2.2), abs=8
    )


def test_depth_is_read_by_the_cameras_own_limits():
    other_limits = pyrender.IntrinsicsCamera(40, 40, 30, 20, znear=1, zfar=7).get_projection_matrix(60, 40)
    assert render(staged(square(), camera=Given(other_limits)))[1][MIDDLE] == pytest.approx(0.3986, rel=1e-3)


@pytest.mark.parametrize(("matrix", "words"), [(sheared(2, 0, 0.5), "oblique"), (np.diag([1, 1, -1, 1]), "greater")])
def test_a_projection_that_cannot_be_drawn_is_named(matrix, words):
    with pytest.raises(ValueError, match=words):
        render(staged(square(), camera=Given(matrix @ FRUSTUM)))


def test_nothing_is_at_a_pose_with_nan():
    scene = staged(square(poses=[2 * np.eye(4), moved(np.nan)]), sun(), (square(), moved(np.nan)), bg_color=(0, 0, 255))
    for lost in (square(), sun(), pyrender.PointLight()):
        scene.set_pose(scene.add(lost), LOST)
    assert np.array_equal(render(scene)[0], render(staged(square(), sun(), bg_color=(0, 0, 255)))[0])
    scene.set_pose(scene.main_camera_node, LOST)
    color, depth = render(scene)
    assert (color == (0, 0, 255)).all()
    assert not depth.any()


def test_each_node_has_its_own_nearest_lights():
    def lamps(x, color):
        return [(pyrender.PointLight(color, 1.0), moved(x, y / 10, 2)) for y in range(4)]

    sides = [[(square(), moved(x)), *lamps(x, color)] for x, color in [(-1.5, (1.0, 0, 0)), (1.5, (0, 0, 1.0))]]
    both, left, right = (render(staged(*things))[0].astype(int) for things in (sides[0] + sides[1], *sides))
    assert both[20, 15, 0] > 100
    assert abs(both - left - right).max() <= 1


def test_more_lights_shine_when_they_cast_shadows():
    scene = staged(square(), *[sun(0.25) for _ in range(8)])
    assert middle(scene, RenderFlags.SHADOWS_DIRECTIONAL) == middle(staged(square(), sun(2.0)))


def test_the_gamma_is_2_2():
    assert middle(staged(square(), ambient_light=[0.02] * 3)) == gamma([0.014, 0.008, 0.004])


@pytest.mark.parametrize(("mode", "alpha"), [("OPAQUE", 0.4), ("MASK", 0.4), ("BLEND", 0.16 + 0.6 * 0.2)])
@pytest.mark.parametrize("holder", ["factor", "vertices", "texture"])
def test_alpha_is_the_surfaces_own(mode, alpha, holder):
    material = {"factor": {"baseColorFactor": (1.0, 1, 1, 0.4)}, "texture": {"baseColorTexture": [[[9, 9, 9, 102]]]}}
    mesh = square(
        material.get(holder, {}) | {"alphaMode": mode}, color_0=[1, 1, 1, 0.4] * (holder == "vertices") or None
    )
    color, _ = render(staged(mesh, sun(), bg_color=(0, 0, 0, 0.2)), RenderFlags.RGBA)
    assert color[..., 3] == pytest.approx(np.where(SQUARE, alpha, 0.2) * 255, abs=1)


def test_a_veil_is_mixed_after_gamma():
    veil = square({"baseColorFactor": (0.0, 0.0, 1.0, 0.5), "alphaMode": "BLEND"})
    wall, hidden = square({"baseColorFactor": (1.0, 1.0, 0.0)}), (veil, moved(z=-1))
    assert middle(staged(wall, (veil, moved(z=1)), hidden, ambient_light=1.0)) == pytest.approx([127.5] * 3, abs=1)


def test_an_occlusion_map_darkens_all_light():
    darkened = middle(staged(square({"occlusionTexture": [[64]], "roughnessFactor": 1.0}), sun(2.0)))
    assert darkened == pytest.approx(middle(staged(square({"roughnessFactor": 1.0}), sun(0.5))), abs=4)


def test_depth_alone_and_labels_read_no_material():
    scene = staged(square({"wireframe": True, "doubleSided": True}))
    labels, flags = dict.fromkeys(scene.mesh_nodes, 9), RenderFlags.SKIP_CULL_FACES
    assert np.array_equal(render(scene, RenderFlags.DEPTH_ONLY) > 0, SQUARE)
    assert np.array_equal(render(scene, RenderFlags.SEG, labels)[0].any(axis=2), SQUARE)
    scene.set_pose(scene.main_camera_node, BEHIND)
    assert not render(scene, RenderFlags.DEPTH_ONLY | flags).any()
    assert not render(scene, RenderFlags.SEG | flags, labels)[0].any()


def test_a_matrix_loses_its_mirror_and_shear_unless_it_is_set_as_a_pose():
    scene, skewed = pyrender.Scene(), sheared(0, 1, 1) @ np.diag([1, 1, -3, 1])
    node = scene.add(square(), pose=skewed)
    rotation = node.matrix[:3, :3] / [1, 2**0.5, 3]
    assert np.allclose(rotation @ rotation.T, np.eye(3))
    assert np.linalg.det(rotation) == pytest.approx(1)
    scene.set_pose(node, skewed)
    assert np.array_equal(scene.get_pose(node), skewed)


def test_a_script_may_change_the_scenes_sets():
    scene, renderer = staged(square(), sun()), pyrender.OffscreenRenderer(60, 40)
    [node], lit = scene.mesh_nodes, renderer.render(scene)[0]
    scene.mesh_nodes.clear()
    assert not renderer.render(scene)[1].any()
    scene.mesh_nodes.add(node)
    scene.light_nodes.clear()
    assert np.array_equal(renderer.render(scene)[0], lit)
    scene._directional_light_nodes = set()
    assert not renderer.render(scene)[0].any()
    for each in scene.nodes:
        scene.remove_node(each)
    assert (scene.meshes, scene.main_camera_node) == (set(), None)


def test_a_node_holds_the_scripts_arrays():
    scene, pose = pyrender.Scene(), np.eye(4)
    early, late, posed = scene.add(square(), pose=pose), scene.add(square(), pose=pose), scene.add(square())
    scene.set_pose(posed, pose)
    scene.get_pose(early)
    pose[0, 3], late.scale[1] = 5, 2
    assert [scene.get_pose(node)[0, 3] for node in (early, late, posed)] == [0, 5, 5]
    assert late.matrix[1, 1] == 2


def test_a_change_within_an_array_shows_when_its_mesh_comes_back():
    corners, renderer = np.float32(CORNERS), pyrender.OffscreenRenderer(60, 40)
    material = pyrender.MetallicRoughnessMaterial(baseColorTexture=np.full((2, 2, 3), 200, np.uint8))
    primitives = []
    scene = staged(pyrender.Mesh(primitives))
    primitives.append(pyrender.Primitive(corners, texcoord_0=corners, indices=FACES, material=material))
    [node], before = scene.mesh_nodes, renderer.render(scene, RenderFlags.FLAT)[0]
    corners /= 2
    material.baseColorTexture.source[..., 0] = 7
    assert np.array_equal(renderer.render(scene, RenderFlags.FLAT)[0], before)
    scene.remove_node(node)
    renderer.render(scene)
    scene.add_node(node)
    color, depth = renderer.render(scene, RenderFlags.FLAT)
    assert (color[MIDDLE].tolist(), np.count_nonzero(depth)) == ([7, 200, 200], 100)


def test_from_trimesh_copies_a_materials_textures():
    material = pyrender.MetallicRoughnessMaterial(baseColorTexture=[[[200, 200, 200]]])
    meshes = []
    for level in (10, 20):
        material.baseColorTexture.source[..., 0] = level
        meshes.append(pyrender.Mesh.from_trimesh(trimesh.Trimesh(CORNERS, FACES), material))
        meshes[-1].primitives[0].texcoord_0 = CORNERS
    assert [middle(staged(mesh), RenderFlags.FLAT)[0] for mesh in meshes] == [10, 20]


def test_a_body_that_starts_collapsed_is_shaded_as_a_new_one():
    ball, renderer = trimesh.creation.icosphere(2), pyrender.OffscreenRenderer(60, 40)
    for scale in (0, 1):
        scene = staged(
            pyrender.Mesh.from_trimesh(trimesh.Trimesh(scale * ball.vertices, ball.faces, process=False)), sun()
        )
        color, _ = renderer.render(scene)
    assert abs(color.astype(int) - render(staged(pyrender.Mesh.from_trimesh(ball), sun()))[0]).max() <= 1


def test_a_subclass_may_clear_a_scene_in_its_own_way():
    class Bin(pyrender.Scene):
        def __init__(self):
            super().__init__()
            self._poses = {"lid": self.add(square())}

        def clear(self):
            self.remove_node(self._poses.pop("lid"))

    scene = Bin()
    scene.add(pyrender.IntrinsicsCamera(40, 40, 30, 20), pose=moved(z=4))
    assert render(scene)[1].any()
    scene.clear()
    assert not render(scene)[1].any()


def test_a_trackball_goes_round_its_target():
    ball = pyrender.trackball.Trackball(moved(1, 0, 4), (100, 100), 15, target=[1, 0, 0])
    ball.rotate(math.pi / 4)
    ball.scroll(2)
    assert np.allclose(ball.pose, moved(1) @ SLANTED @ moved(z=3.24))
    ball.down((0, 0))
    ball.drag((30 * math.pi / 4, 0))
    assert np.allclose(ball.pose, moved(1, 0, 3.24))
    ball.set_state(ball.STATE_PAN)
    ball.down((0, 0))
    ball.drag((10, 0))
    assert np.allclose(ball.pose, moved(0, 0, 3.24))


def test_install_reaches_child_processes(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/pyrender.py").write_text("class Scene: pass")
    (tmp_path / "main.py").write_text("""
import multiprocessing, subprocess, sys

def name(_):
    from pyrender.constants import TextAlign
    import pyrender
    return pyrender.Scene.__module__ + str(TextAlign.TOP_CENTER)

if __name__ == "__main__":
    import pyrender, softshade.pyrender
    softshade.pyrender.install()
    names = {name(0)}
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as pool:
            names.update(pool.map(name, [0]))
    names.add(subprocess.check_output([sys.executable, "-c", "import main; print(main.name(0))"], text=True).strip())
    print(*names)
""")
    start = f"""
import os, subprocess, sys
os.environ["PYTHONPATH"] = os.pathsep.join([{str(tmp_path / "site")!r}, *sys.path[1:]])
sys.exit(subprocess.call([sys.executable, "main.py"], cwd={str(tmp_path)!r}))
"""
    assert python(start) == "softshade.pyrender.scene8"
