"""trimesh's meshes and scenes keep their colours, textures and places."""

import numpy as np
import pytest
import trimesh
from conftest import CORNERS, FACES, FRONT, MIDDLE, SQUARE, UV, moved
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

import softshade as ss

STRIPES = Image.fromarray(np.repeat([[[255, 0, 0]], [[0, 0, 255]]], 8, axis=0).astype(np.uint8))


def albedo(source):
    return ss.render(source, FRONT, "albedo").albedo


def test_vertex_and_face_colours():
    assert albedo(trimesh.Trimesh(CORNERS, FACES, vertex_colors=[0, 255, 0]))[MIDDLE] == pytest.approx((0, 1, 0))
    by_face = albedo(trimesh.Trimesh(CORNERS, FACES, face_colors=[[255, 0, 0], [0, 0, 255]]))
    assert np.allclose(by_face[[28, 11], [38, 21]], [[1, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize("given", [{"image": STRIPES}, {"material": PBRMaterial(baseColorTexture=STRIPES)}])
def test_textures(given):
    mesh = trimesh.Trimesh(CORNERS, FACES, visual=TextureVisuals(UV, **given))
    assert np.allclose(albedo(mesh)[[14, 25], 30], [[1, 0, 0], [0, 0, 1]])


def test_texture_coordinates_alone_leave_the_default_material():
    bare, mapped = trimesh.Trimesh(CORNERS, FACES), trimesh.Trimesh(CORNERS, FACES, visual=TextureVisuals(UV))
    assert np.array_equal(ss.render(mapped, FRONT), ss.render(bare, FRONT))


def test_an_occlusion_map_darkens_ambient_light():
    material = PBRMaterial(occlusionTexture=STRIPES, metallicFactor=0)
    mesh = trimesh.Trimesh(CORNERS, FACES, visual=TextureVisuals(UV, material))
    assert ss.Scene(mesh, lights=ss.Light.ambient()).render(FRONT).rgb[[14, 25], 30, 0].tolist() == [255, 0]


def test_a_scene_draws_as_its_glb_does():
    material = PBRMaterial(baseColorTexture=STRIPES, metallicFactor=0.25, roughnessFactor=0.5, doubleSided=True)
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.Trimesh(CORNERS, FACES, visual=TextureVisuals(UV, material)), "left", "square")
    scene.graph.update("left", matrix=moved(-1.5))
    scene.graph.update("right", "left", matrix=moved(3), geometry="square")
    ours = ss.Scene(scene)
    assert sorted(placed.name for placed in ours.objects) == ["left", "right"]
    assert ours.objects[0].mesh is ours.objects[1].mesh
    assert np.array_equal(ours.render(FRONT, "mask").mask, np.roll(SQUARE, -15, 1) | np.roll(SQUARE, 15, 1))
    assert ss.diff(ours.render(FRONT), ss.render(scene.export(file_type="glb"), FRONT), levels=1).matches


def test_point_clouds_and_paths():
    cloud = trimesh.PointCloud([[0, 0, 0]], colors=[[255, 0, 0, 255]])
    assert albedo(cloud)[MIDDLE] == pytest.approx((1, 0, 0))
    path = trimesh.path.Path3D([trimesh.path.entities.Line([0, 1, 2])], CORNERS)
    assert ss.Mesh.from_trimesh(path).faces.tolist() == [[0, 1], [1, 2]]
