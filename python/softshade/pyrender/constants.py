"""Flags and numbers that scripts name."""

DEFAULT_Z_NEAR = 0.05
DEFAULT_Z_FAR = 100.0
DEFAULT_SCENE_SCALE = 2.0
# Of each kind.
MAX_N_LIGHTS = 4

# These have no effect here.
TARGET_OPEN_GL_MAJOR, TARGET_OPEN_GL_MINOR = 4, 1
MIN_OPEN_GL_MAJOR, MIN_OPEN_GL_MINOR = 3, 3
FLOAT_SZ = UINT_SZ = 4
SHADOW_TEX_SZ = 2048
TEXT_PADDING = 20


class RenderFlags:
    """Bits to combine with `|`, for `OffscreenRenderer.render`."""

    NONE = 0
    DEPTH_ONLY = 1 << 0
    OFFSCREEN = 1 << 1
    FLIP_WIREFRAME = 1 << 2
    ALL_WIREFRAME = 1 << 3
    ALL_SOLID = 1 << 4
    SHADOWS_DIRECTIONAL = 1 << 5
    SHADOWS_POINT = 1 << 6
    SHADOWS_SPOT = 1 << 7
    SHADOWS_ALL = SHADOWS_DIRECTIONAL | SHADOWS_POINT | SHADOWS_SPOT
    VERTEX_NORMALS = 1 << 8
    FACE_NORMALS = 1 << 9
    SKIP_CULL_FACES = 1 << 10
    RGBA = 1 << 11
    FLAT = 1 << 12
    SEG = 1 << 13


class TextAlign:
    """For a `Viewer`'s captions."""

    CENTER, CENTER_LEFT, CENTER_RIGHT = range(3)
    BOTTOM_LEFT, BOTTOM_RIGHT, BOTTOM_CENTER = range(3, 6)
    TOP_LEFT, TOP_RIGHT, TOP_CENTER = range(6, 9)


class GLTF:
    """glTF's numbers for filters, wraps and primitive modes."""

    NEAREST = 9728
    LINEAR = 9729
    NEAREST_MIPMAP_NEAREST = 9984
    LINEAR_MIPMAP_NEAREST = 9985
    NEAREST_MIPMAP_LINEAR = 9986
    LINEAR_MIPMAP_LINEAR = 9987

    REPEAT = 10497
    CLAMP_TO_EDGE = 33071
    MIRRORED_REPEAT = 33648

    POINTS = 0
    LINES = 1
    LINE_LOOP = 2
    LINE_STRIP = 3
    TRIANGLES = 4
    TRIANGLE_STRIP = 5
    TRIANGLE_FAN = 6


class BufFlags:
    """A primitive's arrays, as bits."""

    POSITION = 0
    NORMAL, TANGENT, TEXCOORD_0, TEXCOORD_1, COLOR_0, JOINTS_0, WEIGHTS_0 = (1 << bit for bit in range(7))


class TexFlags:
    """A material's maps, as bits."""

    NONE = 0
    NORMAL, OCCLUSION, EMISSIVE, BASE_COLOR = (1 << bit for bit in range(4))
    METALLIC_ROUGHNESS, DIFFUSE, SPECULAR_GLOSSINESS = (1 << bit for bit in range(4, 7))


class ProgramFlags:
    """The kinds of shader program, as bits."""

    NONE = 0
    USE_MATERIAL, VERTEX_NORMALS, FACE_NORMALS = (1 << bit for bit in range(3))
