"""trimesh's geometry and materials as arguments for ours. It goes by their attributes, and never imports trimesh."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._material import Material
from ._texture import Texture, texture

_UNSET_GREY = (102, 102, 102, 255)


def _is(value: object, *names: str) -> bool:
    return any(kind.__module__.startswith("trimesh.") and kind.__name__ in names for kind in type(value).__mro__)


def is_geometry(value: object) -> bool:
    return _is(value, "Trimesh", "PointCloud", "Path")


def is_scene(value: object) -> bool:
    return _is(value, "Scene")


def instances(scene: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, geometry and world transform of each node that has something to draw."""
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        geometry = scene.geometry.get(name)
        if is_geometry(geometry) and len(geometry.vertices):
            yield str(node), geometry, transform


def mesh_arguments(geometry: Any) -> dict[str, Any]:
    if _is(geometry, "Path"):
        return _path_arguments(geometry)
    visual, arguments = geometry.visual, {"vertices": geometry.vertices}
    if _is(geometry, "PointCloud"):
        return arguments | {"colors": geometry.colors if len(geometry.colors) else None}

    arguments["faces"] = geometry.faces if len(geometry.faces) else None
    # As trimesh's exporters do, take normals only if they were loaded or asked for. Its own blur every sharp edge.
    if "vertex_normals" in geometry._cache:
        arguments["normals"] = geometry.vertex_normals
    if visual.kind == "vertex":
        arguments["colors"] = visual.vertex_colors
    elif visual.kind == "face":
        arguments["face_colors"] = visual.face_colors
    elif visual.kind == "texture":
        arguments["uv"] = None if visual.uv is None or not len(visual.uv) else visual.uv[:, :2]
        arguments["face_materials"] = visual.face_materials
        # These come from glTF, whose colours are linear in every type.
        if "color" in visual.vertex_attributes:
            colors = np.asarray(visual.vertex_attributes["color"])
            arguments["colors"] = colors / np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else colors
    return arguments


def _path_arguments(path: Any) -> dict[str, Any]:
    curves = [entity.discrete(path.vertices) for entity in path.entities]
    vertices = np.concatenate(curves) if curves else np.zeros((0, 3))
    lengths = [len(curve) for curve in curves]
    starts = np.delete(np.arange(len(vertices)), np.cumsum(lengths, dtype=int) - 1)
    return {
        "vertices": np.pad(vertices, ((0, 0), (0, 3 - vertices.shape[1]))),
        "faces": starts[:, None] + (0, 1),
        "colors": None if path.colors is None else np.repeat(path.colors, lengths, axis=0),
    }


def _is_placeholder(material: Any) -> bool:
    """trimesh gives a model with texture coordinates and no material a small, dark grey picture."""
    image = getattr(material, "image", None)
    return getattr(image, "size", None) == (2, 2) and np.array_equal(
        np.asarray(image), np.full((2, 2, 4), (100, 100, 100, 255))
    )


class Materials:
    """Converts each material and picture once, however many meshes share it."""

    def __init__(self) -> None:
        # By identity, since trimesh hashes a material's pixels. Each holds its source, whose id is then not reused.
        self._made: dict[int, tuple[Any, Any]] = {}

    def of(self, geometry: Any) -> list[Material] | None:
        """None if it has only colours, or nothing."""
        material = getattr(getattr(geometry, "visual", None), "material", None)
        if material is None or _is_placeholder(material):
            return None
        return [self._once(each, self._material) for each in getattr(material, "materials", [material])] or None

    def _once(self, source: Any, convert: Any) -> Any:
        if id(source) not in self._made:
            self._made[id(source)] = source, convert(source)
        return self._made[id(source)][1]

    def _texture(self, image: Any) -> Texture | None:
        return None if image is None else self._once(image, lambda image: texture("a trimesh's texture", image))

    def _material(self, source: Any) -> Material:
        fields = self._pbr(source) if _is(source, "PBRMaterial") else self._phong(source)
        return Material(name=str(source.name or ""), vertex_colors=True, **fields)

    def _pbr(self, source: Any) -> dict[str, Any]:
        """What is None has glTF's default."""
        # trimesh keeps the linear factor in bytes.
        base = np.ones(4) if source.baseColorFactor is None else source.baseColorFactor / 255
        cutoff = 0.5 if source.alphaCutoff is None else source.alphaCutoff
        return {
            "diffuse": base[:3],
            "opacity": base[3],
            "metallic": 1 if source.metallicFactor is None else source.metallicFactor,
            "roughness": 1 if source.roughnessFactor is None else source.roughnessFactor,
            "emission": (0, 0, 0) if source.emissiveFactor is None else source.emissiveFactor,
            "transparency": {"BLEND": "blend", "MASK": cutoff}.get(source.alphaMode, "opaque"),
            "texture": self._texture(source.baseColorTexture),
            "normal_map": self._texture(source.normalTexture),
            "emission_map": self._texture(source.emissiveTexture),
            "occlusion_map": self._texture(source.occlusionTexture),
            "metallic_roughness_map": self._texture(source.metallicRoughnessTexture),
        }

    def _phong(self, source: Any) -> dict[str, Any]:
        """An MTL's numbers, in bytes. trimesh fills in a dark grey for those that are left out."""
        diffuse, specular = (None if tuple(c) == _UNSET_GREY else c / 255 for c in (source.diffuse, source.specular))
        return {
            "diffuse": None if diffuse is None else diffuse[:3],
            "opacity": None if diffuse is None else diffuse[3],
            "specular": None if specular is None else specular[:3],
            "shininess": source.glossiness,
            "texture": self._texture(source.image),
        }
