"""The keywords that editors complete and type checkers know. python/write_keywords.py writes this file."""

# ruff: noqa: E501

from collections.abc import Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike

from ._arguments import Path, Switch
from ._colors import ColorLike, PictureLike
from ._environment import Environment
from ._shaders import ShaderLike
from ._texture import Texture


class LensKeywords(TypedDict, total=False):
    frame: str | None
    """Fit the view to all, to the subject without far strays and floors, or auto: to that if it is a speck."""
    zoom: SupportsFloat | None
    """Magnification: 2 doubles the size."""
    margin: SupportsFloat | None
    """Fit the model with this much of the picture free on each side [default: 0.06]."""
    lens: str | None
    """pinhole, fisheye, or equirectangular for a panorama [default: pinhole]."""
    fov: SupportsFloat | None
    """Vertical field of view [default: 35]."""
    orthographic: Switch | None
    """Keep parallel lines parallel."""
    orthographic_height: SupportsFloat | None
    """The same, with the picture this high in scene units [default: fitted]."""
    intrinsics: ArrayLike | None
    """An OpenCV lens, in pixels whose centres are whole numbers; a fifth number is the skew."""
    distortion: ArrayLike | None
    """OpenCV's k1,k2,p1,p2[,k3[,k4,k5,k6]], or a fisheye's k1,k2,k3,k4."""
    near: SupportsFloat | None
    """Draw nothing nearer than this along the view axis."""
    far: SupportsFloat | None
    """Draw nothing farther than this along the view axis."""


class CameraKeywords(LensKeywords, total=False):
    size: ArrayLike | None
    """Width and height in pixels [default: 1024x768]."""
    up: ArrayLike | None
    """Which way is up: x, y, z, one of those with a minus, or x,y,z."""
    azimuth: SupportsFloat | None
    """Bearing from the front, counter-clockwise about up [default: 30]."""
    elevation: SupportsFloat | None
    """Angle above the target, from -90 to 90 [default: 20]."""
    position: ArrayLike | None
    """Where the eye is [default: fitted]."""
    target: ArrayLike | None
    """The point in the middle of the picture [default: fitted]."""
    world_to_camera: ArrayLike | None
    """An OpenCV pose: the twelve numbers of [R | t], row by row."""


class OptionKeywords(CameraKeywords, total=False):
    animation: str | SupportsIndex | None
    """Pose by one of the file's clips: its name, its number from 1, or all [default: 1, or all if no two move the same thing]."""
    time: SupportsFloat | None
    """The moment of that clip, and the shaders' `time` [default: 0; with neither, the file's own pose]."""
    joints: Mapping[str, SupportsFloat | str] | str | None
    """Set a URDF's joints, in radians or metres; or in degrees, as in elbow=90deg [default: 0]."""
    variant: str | SupportsIndex | None
    """Use one of a glTF's material variants, by its name or its number from 1."""
    style: str | None
    """product, clay or cad: a finished look, each part of which other options override."""
    backdrop: Texture | PictureLike | None
    """Draw over a photograph, at its size."""
    samples: SupportsIndex | None
    """Samples per pixel: 1, 4 or 8 [default: 4]."""
    supersample: SupportsIndex | Literal["auto"] | None
    """Shade N×N times a pixel: 1 to 4, or auto for 2 in small pictures [default: 1]."""
    sheet: Switch | None
    """Six orthographic views at one scale, a three-quarter view, and the overall dimensions."""
    unit: str | None
    """What the coordinates count, for a sheet or a drawing: um, mm, cm, m, in or ft [default: the file's]."""
    shading: str | None
    """flat, gouraud, phong, derivative, or normals as colour [default: phong]."""
    cull: str | None
    """Faces to leave out: none or back [default: none]."""
    visible: Switch | None
    """Draw the objects, even those that a scene file hides."""
    label: SupportsFloat | None
    """The objects' value in the output `labels` [default: 0]."""
    casts_shadow: Switch | None
    """Let the objects block light, as they do by default."""
    casts_reflection: Switch | None
    """Let a mirror show the objects, as it does by default."""
    color: ColorLike | None
    """Paint every object: '#rrggbb' in sRGB, or r,g,b in linear light."""
    background: ColorLike | None
    """A colour, transparent, or environment [default: #26262e]."""
    file_lights: Switch | None
    """Use a glTF's own lights."""
    key_light: ArrayLike | None
    """Swing the key light by so many degrees about up, and then upward."""
    shadows: Switch | None
    """Cast shadows: from the studio rig, or from all of a scene's lights."""
    point_size: SupportsFloat | Literal["auto"] | None
    """The width of points, or auto to size them by their spacing [default: 3; for a bare cloud, auto]."""
    round_points: Switch | None
    """Draw points as discs."""
    line_width: SupportsFloat | None
    """The width of lines [default: 1.5]."""
    only: str | SupportsIndex | Sequence[str | SupportsIndex] | None
    """Draw just these objects: a name, a pattern with * or ?, or a number from 1."""
    hide: str | SupportsIndex | Sequence[str | SupportsIndex] | None
    """Leave these objects out."""
    explode: SupportsFloat | None
    """Move each part away from the middle, by so many times its distance from there."""
    edges: Switch | None
    """Draw lines along creases, borders and silhouettes."""
    hidden_lines: Switch | None
    """Draw the hidden ones too, dashed."""
    tangent_edges: Switch | None
    """Draw lighter ones where a STEP file's faces meet smoothly, as along a fillet."""
    edge_width: SupportsFloat | None
    """The width of those lines [default: 1.5]."""
    edge_color: ColorLike | None
    """Their colour [default: #141418]."""
    wireframe: Switch | None
    """Draw the visible edges of the polygons."""
    wireframe_width: SupportsFloat | None
    """The width of the wireframe [default: 1]."""
    wireframe_color: ColorLike | None
    """Its colour [default: dark blue]."""
    show_normals: Switch | None
    """Draw a short line along each normal."""
    show_backfaces: Switch | None
    """Paint faces seen from behind magenta, to expose reversed winding."""
    environment: Environment | PictureLike | None
    """Light from all around: an equirectangular .hdr, .exr or picture, or studio."""
    environment_rotation: SupportsFloat | None
    """Turn the environment counter-clockwise about up."""
    environment_intensity: SupportsFloat | None
    """Multiply the environment's light [default: 1]."""
    exposure: SupportsFloat | None
    """1 doubles the light, and -1 halves it [default: 0]."""
    tone_map: str | None
    """What becomes of light beyond white: none, neutral or aces [default: none]."""
    occlusion: Switch | None
    """Let surfaces block ambient and environment light."""
    bounce: Switch | None
    """Let light go on from surface to surface; it turns occlusion on."""
    ground: Switch | None
    """Catch the shadow on an unseen floor."""
    vignette: Switch | None
    """Fade that shadow out toward the picture's edges."""
    eye_dome: Switch | None
    """Shade points that have no normals by their depth: eye-dome lighting."""
    pbr: Switch | None
    """Draw Phong materials with the metallic-roughness model."""
    fixed_function: Switch | None
    """Light and blend as OpenGL's fixed-function pipeline does."""
    fog: ArrayLike | None
    """Fade surfaces into fog between these depths."""
    fog_color: ColorLike | None
    """Its colour [default: black]."""
    rig: str | None
    """The lights of a scene that has none: studio or cad [default: studio]."""
    fixed_rig: Switch | None
    """Keep the studio's lights in the world, and not with the camera."""
    color_by: Path | ArrayLike | None
    """Colour by a scalar: x, y, z, a scan's property such as intensity or class, or a .npy with a value per vertex or face."""
    colormap: str | None
    """viridis, plasma, inferno, magma, cividis, grey, turbo or blue-red [default: viridis]."""
    color_range: ArrayLike | None
    """The values at the map's ends; MAX,MIN reverses it [default: the least and greatest]."""
    classes: Switch | None
    """Give a few whole numbers distinct colours, as is done unless a map or a range is given."""
    nan_color: ColorLike | None
    """The colour of values that are NaN [default: #999999]."""
    colorbar: Switch | None
    """Draw the colour map with its values, or the classes."""
    colorbar_title: str | None
    """Write this over the colour bar [default: the scalar's name]."""
    shader: ShaderLike | None
    """Shade every object with a GLSL fragment shader."""
    vertex_shader: ShaderLike | None
    """Move every object with a GLSL vertex shader."""
    uniforms: Mapping[str, Any] | None
    """Set a uniform: to numbers with commas between them, a colour, or a picture's path."""
    fit: Switch | None
    """Centre the model, scale it into the unit ball, and stand it with +Y up."""
    section: ArrayLike | None
    """Cut away the greater side: x, x=3.5, -x for the lesser, or A,B,C,D for Ax+By+Cz > D."""
    crease_angle: SupportsFloat | None
    """Generate normals, keeping edges sharper than this many degrees."""
    weighting: str | None
    """Generate normals, weighting faces by: unique, angle or area."""


class MaterialKeywords(TypedDict, total=False):
    name: str | None
    """For people, and for saving."""
    ambient: ColorLike | None
    """For ambient light; None for diffuse."""
    specular: ColorLike | None
    """The colour of highlights. The default is black."""
    emission: ColorLike | None
    """Light that it gives off, which reaches others with `bounce`."""
    shininess: SupportsFloat | None
    """The highlight's exponent: 10 is broad, 100 is tight."""
    reflection: str | None
    """"blinn-phong", "phong", or "pbr" for the model of glTF."""
    metallic: SupportsFloat | None
    """For "pbr": from 0 to 1 for bare metal."""
    roughness: SupportsFloat | None
    """For "pbr": from 0 for polished to 1."""
    unlit: Switch | None
    """Shows diffuse and emission as they are, whatever the light."""
    vertex_colors: Switch | None
    """Whether a mesh's colours multiply diffuse and ambient."""
    opacity: SupportsFloat | None
    """From 0 for invisible to 1."""
    transparency: str | SupportsFloat | None
    """"blend", "opaque", or a threshold for cutting out."""
    normal_scale: SupportsFloat | None
    """Multiplies the normal map's tilt."""
    texture: Texture | PictureLike | None
    """Multiplies diffuse and ambient, and by its alpha the opacity. It is sRGB."""
    mapping: str | None
    """How texture is laid: by "uv", or as a "cube" map of six faces, one under another."""
    cube_scale: ArrayLike | None
    """Multiplies the directions in which a cube map is looked up."""
    reflectance: SupportsFloat | None
    """How much of the scene a flat surface mirrors: from 0, the default, to 1."""
    specular_map: Texture | PictureLike | None
    """Multiplies specular. It is sRGB."""
    emission_map: Texture | PictureLike | None
    """Multiplies emission. It is sRGB."""
    normal_map: Texture | PictureLike | None
    """Bends the normals. It is in MikkTSpace tangent space, with green toward +v."""
    opacity_map: Texture | PictureLike | None
    """Multiplies the opacity by its alpha or, if it has none, by its red."""
    metallic_roughness_map: Texture | PictureLike | None
    """Its green multiplies roughness, and its blue metallic."""
    shader: ShaderLike | None
    """A fragment shader: GLSL, or its path. It gives the colour."""
    vertex_shader: ShaderLike | None
    """A vertex shader, which moves the geometry."""
    uniforms: Mapping[str, Any] | None
    """For those, by name: numbers, arrays with matrices row by row, and pictures."""
    occlusion_map: Texture | PictureLike | None
    """Its red is how much ambient and environment light reaches a point."""
    occlusion_strength: SupportsFloat | None
    """From 0 for no effect to 1, the default."""
    ior: SupportsFloat | None
    """The index of refraction, which also sets how much a non-metal mirrors. The default is 1.5."""
    specular_weight: SupportsFloat | None
    """Multiplies all that a non-metal mirrors: from 0 to 1, the default."""
    specular_weight_map: Texture | PictureLike | None
    """Its alpha multiplies specular_weight."""
    specular_tint: ColorLike | None
    """Multiplies what a non-metal mirrors head on."""
    specular_tint_map: Texture | PictureLike | None
    """Multiplies specular_tint. It is sRGB."""
    clearcoat: SupportsFloat | None
    """A layer of varnish: from 0, the default, to 1."""
    clearcoat_map: Texture | PictureLike | None
    """Its red multiplies clearcoat."""
    clearcoat_roughness: SupportsFloat | None
    """From 0, the default, to 1."""
    clearcoat_roughness_map: Texture | PictureLike | None
    """Its green multiplies clearcoat_roughness."""
    clearcoat_normal_map: Texture | PictureLike | None
    """Bends the varnish's normals, which normal_map leaves alone."""
    clearcoat_normal_scale: SupportsFloat | None
    """Multiplies that map's tilt."""
    sheen: ColorLike | None
    """The colour of cloth's fuzz. The default is black, for none."""
    sheen_map: Texture | PictureLike | None
    """Multiplies sheen. It is sRGB."""
    sheen_roughness: SupportsFloat | None
    """From 0, the default, to 1."""
    sheen_roughness_map: Texture | PictureLike | None
    """Its alpha multiplies sheen_roughness."""
    transmission: SupportsFloat | None
    """How much light passes through: from 0, the default, to 1 for glass."""
    transmission_map: Texture | PictureLike | None
    """Its red multiplies transmission."""
    thickness: SupportsFloat | None
    """How far a refracted ray goes, in the mesh's units. The default is 0, for a thin wall."""
    thickness_map: Texture | PictureLike | None
    """Its green multiplies thickness."""
    attenuation_color: ColorLike | None
    """What is left of white light after attenuation_distance within."""
    attenuation_distance: SupportsFloat | None
    """In scene units. The default is infinite."""
    dispersion: SupportsFloat | None
    """How far solid glass parts the colours: 20 over its Abbe number. The default is 0."""
    diffuse_transmission: SupportsFloat | None
    """How much scattered light comes from the far side: from 0, the default, to 1."""
    diffuse_transmission_map: Texture | PictureLike | None
    """Its alpha multiplies diffuse_transmission."""
    diffuse_transmission_color: ColorLike | None
    """Tints that light. The default is white."""
    diffuse_transmission_color_map: Texture | PictureLike | None
    """Multiplies diffuse_transmission_color. It is sRGB."""
    iridescence: SupportsFloat | None
    """A thin film, as of soap: from 0, the default, to 1."""
    iridescence_map: Texture | PictureLike | None
    """Its red multiplies iridescence."""
    iridescence_ior: SupportsFloat | None
    """The film's index of refraction. The default is 1.3."""
    iridescence_thickness: ArrayLike | None
    """In nanometres: one number, or those where its map is 0 and 1. The default is (100, 400)."""
    iridescence_thickness_map: Texture | PictureLike | None
    """Its green chooses between those."""
    anisotropy: SupportsFloat | None
    """How far highlights are stretched along the tangent: from 0, the default, to 1."""
    anisotropy_rotation: SupportsFloat | None
    """Turns that direction toward the bitangent, in degrees."""
    anisotropy_map: Texture | PictureLike | None
    """Its red and green give the direction, and its blue multiplies anisotropy."""


class ObjectKeywords(TypedDict, total=False):
    name: str
    """For people."""
    visible: Switch
    """A hidden object keeps its number, and the camera is still fitted to it."""
    label: SupportsIndex
    """Its value in the output `labels`. The default is 0."""
    casts_shadow: Switch
    """Whether it blocks lamps and the sky."""
    framed: Switch
    """Whether the camera, a sheet's dimensions and the colour scale go by it."""
    casts_reflection: Switch
    """Whether a material's `reflectance` shows it."""
    shading: str
    """"flat", "gouraud", "phong", "derivative", or "normals" as colours."""
    cull: str
    """"none", or "back" to leave out faces that are seen from behind."""
    crease_angle: SupportsFloat | None
    """Has normals generated, as in `Mesh.normals`."""
    weighting: str | None
    """Has normals generated, as in `Mesh.normals`."""
    line_width: SupportsFloat
    """In pixels. The default is 1.5."""
    point_size: SupportsFloat | Literal["auto"]
    """In pixels, or "auto" to go by their spacing."""
    round_points: Switch
    """Draws points as discs."""
    color_by: str | ArrayLike | None
    """"x", "y", "z", a PLY property, or a value for each of the mesh's vertices or faces."""


class LightKeywords(TypedDict, total=False):
    color: ColorLike
    """"#rrggbb" in sRGB, or three numbers in linear light."""
    intensity: SupportsFloat
    """Multiplies the colour."""
    shadows: Switch
    """Whether it casts them."""
    ambient_color: ColorLike | None
    """Light on all that it reaches."""
    specular_color: ColorLike | None
    """For highlights; None for its colour."""
    attenuation: ArrayLike | None
    """In place of falloff, it is divided by a + b d + c d² at the distance d."""
    exponent: SupportsFloat
    """A spot light fades by this power of the cosine from its axis."""


class LampKeywords(LightKeywords, total=False):
    falloff: str
    """With distance: "none", "linear", or "quadratic" like a real lamp."""
    range: SupportsFloat | None
    """The distance at which it has faded out, as in glTF."""
