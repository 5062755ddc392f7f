"""Flags and numbers that scripts name."""

DEFAULT_Z_NEAR = 0.05
DEFAULT_Z_FAR = 100.0
# Of each kind.
MAX_N_LIGHTS = 4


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
