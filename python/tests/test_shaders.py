"""Users' own shaders, in the package and in the stand-in for pyrender."""

import pickle

import numpy as np
import pytest
import trimesh
from conftest import ROOT

import softshade as ss
import softshade.pyrender as pyrender

SOURCE = """
uniform mat3 turn;
uniform float weights[2];
uniform sampler2D picture;
struct Lamp { float power; };
uniform Lamp lamps[1];
void main() {
    gl_FragColor = vec4(turn[2][0] + weights[1], texelFetch(picture, ivec2(0), 0).g, lamps[0].power, 1);
}
"""


def ball(material):
    return ss.Scene([ss.Object(ss.Mesh.shape("sphere"), material)], size=16)


def test_uniforms_are_numbers_arrays_and_pictures_that_change_between_frames():
    picture = np.zeros((2, 2, 3), np.uint8)
    picture[1, 0, 1] = 77
    given = {"turn": np.eye(3, k=2) * 0.2, "weights": [9, 0.2], "picture": picture, "lamps": [{"power": 0.6}]}
    material = ss.Material(shader=SOURCE, uniforms=given)
    scene = ball(material)
    assert scene.render().color[8, 8, :3].tolist() == [102, 77, 153]
    material.uniforms["weights"] = 0, 0.6
    assert material.uniforms["weights"] == (0, 0.6)
    assert pickle.loads(pickle.dumps(scene)).render().color[8, 8, :3].tolist() == [204, 77, 153]


def test_a_path_does_as_a_material_or_an_option():
    toon = ROOT / "scenes/shaders/toon.frag"
    by_option = ball(None).render(shader=toon, uniforms={"tint": "#40a0ff"}).color
    assert (ball(ss.Material(shader=str(toon), uniforms={"tint": "#40a0ff"})).render().color == by_option).all()
    assert by_option.max(axis=(0, 1)).tolist() == [0x40, 0xA0, 0xFF, 0xFF]


def test_a_mistake_says_where_it_is():
    with pytest.raises(ss.Error, match=r"<shader>:2:16.*`colr`"):
        ss.Material(shader="void main() {\ngl_FragColor = colr; }")
    with pytest.raises(ValueError, match=r"wieghts.*`weights`"):
        ss.Material(shader=SOURCE, uniforms={"wieghts": 1})


def test_a_pyrender_script_draws_normals_with_its_own_files(tmp_path):
    (tmp_path / "mesh.vert").write_text("""#version 330 core
        layout(location = 0) in vec3 position;
        #ifdef NORMAL_LOC
        layout(location = NORMAL_LOC) in vec3 normal;
        #endif
        layout(location = INST_M_LOC) in mat4 inst_m;
        uniform mat4 M, V, P;
        out vec3 world;
        void main() {
            gl_Position = P * V * M * inst_m * vec4(position, 1);
            world = mat3(transpose(inverse(M * inst_m))) * normal;
        }""")
    (tmp_path / "mesh.frag").write_text("in vec3 world; out vec4 c; void main() { c = vec4(0.5 * world + 0.5, 1); }")

    class OwnCache:
        def get_program(self, vertex_shader, fragment_shader, geometry_shader=None, defines=None):
            files = tmp_path / "mesh.vert", tmp_path / "mesh.frag"
            return pyrender.shader_program.ShaderProgram(*files, defines=defines)

    scene, renderer = pyrender.Scene(), pyrender.OffscreenRenderer(40, 30)
    turn = trimesh.transformations.rotation_matrix(np.arcsin(0.6), [0, 1, 0])
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.box(), smooth=False), pose=turn)
    scene.add(pyrender.PerspectiveCamera(0.8), pose=trimesh.transformations.translation_matrix([0, 0, 3]))
    _, plain_depth = renderer.render(scene)
    for cache in OwnCache(), pyrender.shader_program.ShaderProgramCache(shader_dir=tmp_path):
        renderer._renderer._program_cache = cache
        color, depth = renderer.render(scene)
        assert np.abs(color[15, 23] - np.array([204, 127.5, 229.5])).max() < 1
        assert color[0, 0].tolist() == [255, 255, 255]
        assert np.abs(depth - plain_depth).max() < 1e-3
