"""Draws a workload with Mesa's llvmpipe, set up to be as fast as it can be.

    llvmpipe.py SCENE FRAMES [prepass]     prints the driver, then the median frame in ms

It reads the part of the scene format that workloads.py writes. Each mesh comes from the
.npz beside its .obj.
"""

import sys
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from workloads import Array, Table

GL_SRGB8_ALPHA8 = 0x8C43
GL_FRAMEBUFFER_SRGB = 0x8DB9


def unit(v: ArrayLike) -> Array:
    return np.asarray(v, float) / np.linalg.norm(np.asarray(v, float))


def rotation(axis: ArrayLike, degrees: float) -> Array:
    x, y, z = unit(axis)
    k = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    a = np.radians(degrees)
    return np.eye(3) + np.sin(a) * k + (1 - np.cos(a)) * k @ k


def model_matrix(obj: Table) -> Array:
    linear = np.diag(np.ones(3) * obj.get("scale", 1.0))
    for axis, degrees in zip(np.eye(3), obj.get("rotate", [0, 0, 0]), strict=True):
        linear = rotation(axis, degrees) @ linear
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, obj.get("translate", [0, 0, 0])
    return matrix


def view_matrix(camera: Table, orbit_degrees: float) -> Array:
    target, up = np.array(camera["target"], float), camera.get("up", [0, 1, 0])
    eye = target + rotation(up, orbit_degrees) @ (camera["position"] - target)
    back = unit(eye - target)
    right = unit(np.cross(up, back))
    matrix = np.eye(4)
    matrix[:3, :3] = [right, np.cross(back, right), back]
    matrix[:3, 3] = -matrix[:3, :3] @ eye
    return matrix


def projection_matrix(camera: Table, aspect: float) -> Array:
    """Y is flipped, so that GL's row 0 is the picture's top row."""
    near, far = camera["near"], camera["far"]
    if "orthographic_height" in camera:
        s = 2 / camera["orthographic_height"]
        depth = [[0, 0, -2 / (far - near), -(far + near) / (far - near)], [0, 0, 0, 1]]
    else:
        s = 1 / np.tan(np.radians(camera["fov"]) / 2)
        depth = [[0, 0, -(far + near) / (far - near), -2 * far * near / (far - near)], [0, 0, -1, 0]]
    return np.array([[s / aspect, 0, 0, 0], [0, -s, 0, 0], *depth])


def columns(matrix: ArrayLike) -> bytes:
    return np.asarray(matrix, "f4").T.tobytes()


def vec3(values: Iterable[float]) -> str:
    return f"vec3{tuple(float(v) for v in values)}"


def lighting_glsl(scene: Table, material: Table) -> str:
    """`light()` with every light unrolled and every constant inlined: llvmpipe's best case."""
    diffuse = np.array(material["diffuse"])
    specular = np.array(material.get("specular", [0, 0, 0]))
    ambient, uniforms, body = np.zeros(3), "", ""
    for i, light in enumerate(scene["light"]):
        color = np.array(light.get("color", [1, 1, 1])) * light.get("intensity", 1.0)
        if light["type"] == "ambient":
            ambient += color * material.get("ambient", diffuse)
            continue
        uniforms += f"uniform vec3 position{i}, direction{i};\n"
        if light["type"] == "directional":
            body += f"l = -direction{i}; k = 1.0;\n"
        else:
            falloff = {"none": "1.0", "linear": "r", "quadratic": "r * r"}[light.get("falloff", "none")]
            body += f"l = position{i} - p; r = inversesqrt(dot(l, l)); l *= r; k = {falloff};\n"
        if light["type"] == "spot":
            inner, outer = (float(c) for c in np.cos(np.radians(light["cone"])))
            body += f"r = clamp((dot(-l, direction{i}) - {outer!r}) * {1 / (inner - outer)!r}, 0.0, 1.0); k *= r * r;\n"
        body += f"r = dot(n, l); k = r > 0.0 ? k : 0.0; matte += {vec3(color * diffuse)} * (k * r);\n"
        if specular.any():
            lobe = "dot(reflect(-l, n), v)" if material.get("reflection") == "phong" else "dot(n, normalize(l + v))"
            body += (
                f"gloss += {vec3(color * specular)} * (k * pow(max({lobe}, 0.0), {float(material['shininess'])!r}));\n"
            )
    to_viewer = "vec3(0, 0, 1)" if "orthographic_height" in scene["camera"] else "normalize(-p)"
    return f"""{uniforms}
        void light(vec3 p, vec3 n, out vec3 matte, out vec3 gloss) {{
            vec3 l, v = {to_viewer}; float k, r;
            matte = {vec3(ambient)}; gloss = {vec3(material.get("emission", [0, 0, 0]))};
            {body}
        }}"""


VERTEX = """
in vec3 position, normal, centre; in vec2 uv; in mat4 model; in mat3 normal_model;
uniform mat4 view, projection;
invariant gl_Position;
out vec3 p, n, matte, gloss, back_matte, back_gloss; out vec2 t;
void main() {
    p = (view * (model * vec4(position, 1))).xyz;
    gl_Position = projection * vec4(p, 1);
    n = normalize(mat3(view) * (normal_model * normal));
    t = uv;
#if defined(FLAT)
    p = (view * (model * vec4(centre, 1))).xyz;
#endif
#if defined(FLAT) || defined(GOURAUD)
    light(p, n, matte, gloss);
    light(p, -n, back_matte, back_gloss);
#if !defined(TEXTURED)
    matte += gloss; back_matte += back_gloss;
#endif
#endif
}"""

FRAGMENT = """
in vec3 p, n, matte, gloss, back_matte, back_gloss; in vec2 t;
uniform sampler2D image;
out vec4 color;
void main() {
    vec3 m, g = vec3(0);
#if defined(TEXTURED)
    vec4 texel = texture(image, t);
#endif
#if defined(CUTOUT)
    if (texel.a < CUTOUT) discard;
#endif
#if defined(TWO_SIDED)
    bool front = gl_FrontFacing;
#else
    const bool front = true;
#endif
#if defined(PHONG)
    light(p, normalize(front ? n : -n), m, g);
#elif defined(DERIVATIVE)
    light(p, normalize(cross(dFdy(p), dFdx(p))), m, g);
#else
    m = front ? matte : back_matte;
#if defined(TEXTURED)
    g = front ? gloss : back_gloss;
#endif
#endif
#if defined(TEXTURED)
    m *= texel.rgb;
#endif
    color = vec4(clamp(m + g, 0.0, 1.0), OPACITY);
}"""


def in_cache_order(mesh: Table, faces: Array) -> tuple[Table, Array]:
    """Triangles along a Morton curve and vertices in order of first use, as an engine would feed GL."""
    centre = mesh["position"][faces].mean(axis=1)
    cell = ((centre - centre.min()) / (np.ptp(centre) + 1e-9) * 1023).astype(int)
    code = sum((cell[:, axis] >> bit & 1) << 3 * bit + axis for bit in range(10) for axis in range(3))
    faces = faces[np.argsort(code, kind="stable")]
    used, first = np.unique(faces, return_index=True)
    order = used[np.argsort(first)]
    renumbered = np.zeros(len(mesh["position"]), int)
    renumbered[order] = np.arange(len(order))
    return {name: values[order] for name, values in mesh.items()}, renumbered[faces]


def vertex_data(path: Path, flat: bool) -> tuple[Table, Array]:
    mesh = dict(np.load(path.with_suffix(".npz")))
    faces = mesh.pop("faces")
    mesh, faces = in_cache_order(mesh, faces)
    if flat:
        corners = mesh["position"][faces]
        normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        mesh = {name: values[faces.ravel()] for name, values in mesh.items()}
        mesh["normal"] = normal.repeat(3, axis=0)
        mesh["centre"] = corners.mean(axis=1).repeat(3, axis=0)
        faces = np.arange(faces.size)
    return mesh, faces


class Batch:
    """The objects that share a mesh and a look, as one instanced draw call."""

    def __init__(self, gl: Any, folder: Path, scene: Table, key: tuple[Any, ...], models: list[Array]) -> None:
        mesh, material, shading, cull, self.mirrored = key
        material = scene["material"][material]
        self.cull, self.count, self.texture = cull == "back", len(models), None
        flags = [shading.upper()] + ["TWO_SIDED"] * (not self.cull) + ["TEXTURED"] * ("texture" in material)
        flags += [f"OPACITY {material.get('opacity', 1.0)}"]
        flags += [f"CUTOUT {material['cutout']}"] if "cutout" in material else []
        self.blends, self.is_solid = "opacity" in material, not {"opacity", "cutout"} & material.keys()
        head = "#version 330\n" + "".join(f"#define {f}\n" for f in flags) + lighting_glsl(scene, material)
        arrays, faces = vertex_data(folder / mesh, shading == "flat")
        streams = [(gl.buffer(a.astype("f4").tobytes()), f"{a.shape[1]}f", name) for name, a in arrays.items()]
        streams += [
            (gl.buffer(b"".join(columns(m) for m in models)), "16f/i", "model"),
            (gl.buffer(b"".join(columns(np.linalg.inv(m[:3, :3]).T) for m in models)), "9f/i", "normal_model"),
        ]
        indices = gl.buffer(faces.astype("u4").tobytes())

        def vertex_array(fragment: str) -> Any:
            program = gl.program(vertex_shader=head + VERTEX, fragment_shader=head + fragment)
            return gl.vertex_array(program, [s for s in streams if program.get(s[2], None)], indices)

        self.shaded, self.depth_only = vertex_array(FRAGMENT), vertex_array("\nvoid main() {}")
        if "texture" in material:
            image = Image.open(folder / material["texture"]).convert("RGBA").transpose(Image.Transpose.FLIP_TOP_BOTTOM)
            self.texture = gl.texture(image.size, 4, image.tobytes(), internal_format=GL_SRGB8_ALPHA8)
            self.texture.build_mipmaps()

    def draw(self, gl: Any, vertex_array: Any, uniforms: dict[str, bytes]) -> None:
        for name, value in uniforms.items():
            if vertex_array.program.get(name, None):
                vertex_array.program[name].write(value)
        (gl.enable if self.cull else gl.disable)(gl.CULL_FACE)
        (gl.enable if self.blends else gl.disable)(gl.BLEND)
        gl.front_face = "ccw" if self.mirrored else "cw"
        if self.texture:
            self.texture.use()
        vertex_array.render(instances=self.count)


class Peer:
    def __init__(self, path: Path) -> None:
        self.scene = scene = tomllib.loads(path.read_text())
        self.gl = gl = moderngl.create_context(standalone=True, backend="egl", require=330)
        assert "llvmpipe" in gl.info["GL_RENDERER"], gl.info["GL_RENDERER"]
        self.size, samples = tuple(scene["image"]["size"]), scene["image"]["samples"]
        samples = 0 if samples == 1 else samples
        pixels = {"internal_format": GL_SRGB8_ALPHA8}
        self.target = self.resolved = gl.framebuffer(
            gl.texture(self.size, 4, samples=samples, **pixels), gl.depth_renderbuffer(self.size, samples=samples)
        )
        if samples:
            self.resolved = gl.framebuffer(gl.texture(self.size, 4, **pixels))
        gl.enable(gl.DEPTH_TEST)
        gl.enable_direct(GL_FRAMEBUFFER_SRGB)
        groups: dict[tuple[Any, ...], list[Array]] = defaultdict(list)
        for obj in scene["object"]:
            model = model_matrix(obj)
            look = obj["material"], obj.get("shading", "phong"), obj.get("cull", "none")
            groups[obj["mesh"], *look, bool(np.linalg.det(model) < 0)].append(model)
        self.batches = [Batch(gl, path.parent, scene, key, models) for key, models in groups.items()]

    def uniforms(self, orbit_degrees: float) -> dict[str, bytes]:
        view = view_matrix(self.scene["camera"], orbit_degrees)
        projection = projection_matrix(self.scene["camera"], self.size[0] / self.size[1])
        values = {"view": columns(view), "projection": columns(projection)}
        for i, light in enumerate(self.scene["light"]):
            if "position" in light:
                values[f"position{i}"] = columns((view @ [*light["position"], 1])[:3])
            if "direction" in light:
                values[f"direction{i}"] = columns(view[:3, :3] @ unit(light["direction"]))
        return values

    def draw(self, uniforms: dict[str, bytes], prepass: bool) -> None:
        self.target.use()
        self.target.clear(*self.scene["image"]["background"], 1.0)
        self.gl.depth_func = "<"
        if prepass:
            self.target.color_mask = (False,) * 4
            for batch in self.batches:
                if batch.is_solid:
                    batch.draw(self.gl, batch.depth_only, uniforms)
            self.target.color_mask = (True,) * 4
        for batch in self.batches:
            self.gl.depth_func = "==" if prepass and batch.is_solid else "<"
            batch.draw(self.gl, batch.shaded, uniforms)
        if self.resolved is not self.target:
            self.gl.copy_framebuffer(self.resolved, self.target)
        self.gl.finish()


def median_frame_ms(path: Path, frames: int, prepass: bool) -> float:
    """Shader compilation, upload and read-back stay outside the clock."""
    peer = Peer(path)
    print(peer.gl.info["GL_RENDERER"], peer.gl.info["GL_VERSION"])
    for _ in range(2):
        peer.draw(peer.uniforms(0), prepass)
    times = []
    for uniforms in [peer.uniforms(frame) for frame in range(frames)]:
        start = time.perf_counter()
        peer.draw(uniforms, prepass)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


if __name__ == "__main__":
    print(median_frame_ms(Path(sys.argv[1]), int(sys.argv[2]), "prepass" in sys.argv[3:]))
