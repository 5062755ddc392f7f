"""Arrays as users have them give the same picture, and bad input names its argument."""

import array
import io

import numpy as np
import pytest
from conftest import CORNERS, FACES, FRONT, MIDDLE, SCENES, moved
from PIL import Image

import softshade as ss


class Tensor:
    """As PyTorch's is when it has a gradient."""

    def __init__(self, values):
        self.values = values

    def __array__(self, *_, **__):
        raise RuntimeError("detach first")

    def detach(self):
        return self

    def cpu(self):
        return np.array(self.values)


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values, float).tobytes(), offset=1).reshape(np.shape(values))


FORMS = {
    "tuples": lambda values: tuple(map(tuple, values)),
    "rows": lambda values: [array.array("i", row) for row in values],
    "fortran": lambda values: np.asfortranarray(values, np.float32),
    "strided": lambda values: np.repeat(values[::-1], 2, axis=1)[::-1, ::2],
    "memoryview": lambda values: memoryview(np.array(values)),
    "unaligned": unaligned,
    "tensor": Tensor,
    **{dtype: lambda values, dtype=dtype: np.array(values, dtype) for dtype in ("i1", "i8", "f2", ">f8", ">i4", "O")},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_array_like(form):
    pose = moved(1).astype(int).tolist()
    expected = ss.render(ss.Object(ss.Mesh(CORNERS, FACES), transform=pose), FRONT)
    assert np.array_equal(
        ss.render(ss.Object(ss.Mesh(form(CORNERS), form(FACES)), transform=form(pose)), FRONT), expected
    )


def test_polygons_lines_and_points_mix():
    mesh = ss.Mesh(CORNERS, [[0, 1, 2, 3], [0, 2], [1]])
    assert [face.tolist() for face in mesh.faces] == [[0, 1, 2, 3], [0, 2], [1]]
    assert mesh.triangles.shape == (2, 3)


def test_a_mesh_copies_its_arrays_and_gives_read_only_ones():
    vertices = np.array(CORNERS, float)
    mesh = ss.Mesh(vertices, FACES)
    vertices[:] = 0
    assert mesh.vertices.tolist() == CORNERS
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 1


def test_pictures_in_any_form(square):
    grey, file = np.full((4, 4, 3), 51, np.uint8), io.BytesIO()
    Image.fromarray(grey).save(file, "png")
    forms = [grey.tolist(), grey / 255, grey.astype(np.uint16) * 257, grey[..., 0], Image.open(file), file.getvalue()]
    for pixels in forms:
        frame = ss.render(ss.Object(square, ss.Material(texture=pixels, unlit=True)), FRONT)
        assert tuple(frame.color[MIDDLE]) == (51, 51, 51, 255)


def test_a_file_in_any_form():
    path = SCENES / "cube.obj"
    with path.open("rb") as file:
        for source in (str(path), path.read_bytes(), file):
            assert np.array_equal(ss.render(source, size=32), ss.render(path, size=32))


def mesh(**arguments):
    return ss.Mesh(**{"vertices": CORNERS, "faces": FACES} | arguments)


def render(camera=None, **arguments):
    return ss.Scene(mesh(), size=8).render(camera, **arguments)


BAD = [
    (mesh, "vertices", [None, "abc", [], [1, 2, 3], np.zeros((3, 4)), [[0, 0], [1, 1, 1]], np.full((4, 3), np.nan)]),
    (mesh, "vertices", [np.full((4, 3), 1e300), np.zeros((4, 3), complex)]),
    (mesh, "faces", [[[0, 1, 4]], [[0, 1, -1]], [[0, 1, 1.5]], [0, 1, 2], [[]], np.zeros((0, 3)), [[0, 1, 2**32]]]),
    (mesh, "normals", [np.zeros((3, 3)), "up"]),
    (mesh, "tangents", [np.zeros((4, 3))]),
    (mesh, "colors", [np.zeros((4, 2)), np.full((4, 3), 300), np.full((4, 3), 200.0), np.full((4, 3), np.nan)]),
    (mesh, "uv", [np.zeros((4, 3))]),
    (mesh, "face_materials", [[0], [0, -1]]),
    (lambda vertices: mesh().deform(vertices), "vertices", [np.zeros((5, 3)), np.full((4, 3), np.inf)]),
    (lambda **given: mesh().normals(**given), "crease_angle", [-1, np.nan, "sharp"]),
    (ss.Object, "mesh", [None, CORNERS, "cube.obj"]),
    (lambda **given: ss.Object(mesh(), **given), "transform", [np.eye(3), moved(1).T, np.full((3, 4), np.nan)]),
    (lambda **given: ss.Object(mesh(), **given), "material", ["red", []]),
    (lambda **given: ss.Object(mesh(), **given), "shading", ["smooth", 1]),
    (ss.Material, "diffuse", ["#12", (255, 128, 0), (1, 1), (-1, 0, 0)]),
    (ss.Material, "roughness", [2, "rough", np.nan]),
    (ss.Material, "roughnes", [0.5]),
    (ss.Material, "texture", [3, np.zeros((0, 4, 3)), np.zeros((2, 2, 5)), b"no picture"]),
    (lambda **given: ss.Texture([[0]], **given), "wrap", ["around", ["clamp"] * 3]),
    (ss.Light.directional, "direction", [(0, 0, 0), (1, 2), None]),
    (ss.Light.ambient, "position", [(0, 0, 0)]),
    (ss.Camera, "fov", [0, 200, "wide"]),
    (ss.Camera.opencv, "K", [np.eye(2), FRONT.K.T]),
    (lambda **given: ss.Camera.opencv(FRONT.K, **given), "world_to_camera", [np.diag([2, 2, 2, 1]), np.eye(3)]),
    (ss.Camera.opengl, "pose", [np.zeros((3, 4)), np.diag([1, 1, -1, 1])]),
    (ss.Scene, "objects", [3, [None], "cube.obj"]),
    (ss.Scene, "lights", [[mesh()]]),
    (render, "camera", [3.5, [FRONT, 1], [FRONT, FRONT.resized(8)], "nowhere"]),
    (render, "outputs", [[], ["dpeth"], 3]),
    (render, "size", [0, (1, 2, 3), 10**6, (8.5, 8), 10**400]),
    (render, "samples", [3, -1]),
    (render, "style", ["fancy"]),
    (render, "environment", [np.zeros((4, 8)), 3]),
    (render, "backdrop", [np.zeros(3)]),
    (render, "shadow", [True]),
    (render, "out", [3, {"depth": np.zeros((8, 8))}, {"mask": np.broadcast_to(True, (8, 8))}]),
    (ss.load, "source", [3, b"\xff\x00 no model"]),
    (ss.set_threads, "count", [0, "two"]),
]


@pytest.mark.parametrize(("call", "name", "value"), [(call, name, v) for call, name, values in BAD for v in values])
def test_bad_input_names_its_argument(call, name, value):
    with pytest.raises((ss.Error, TypeError), match=name):
        call(**{name: value})


def test_a_refused_value_changes_nothing(torus):
    before = torus.render()
    with pytest.raises(ValueError, match="samples"):
        torus.samples = 3
    with pytest.raises(ValueError, match="opacity"):
        torus.objects[0].material.opacity = 7
    assert np.array_equal(torus.render(), before)


def test_missing_files_raise_pythons_own_error(torus, tmp_path):
    for call in (ss.load, ss.Texture, ss.Environment, ss.load_cameras):
        with pytest.raises(FileNotFoundError, match="absent"):
            call(tmp_path / "absent.png")
