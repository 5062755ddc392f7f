"""A trimesh as a primitive, with the materials that pyrender gives it."""

import copy
from typing import Any

import numpy as np

from .material import MetallicRoughnessMaterial
from .primitive import Primitive
from .texture import Texture


def primitive_of(mesh: Any, material: MetallicRoughnessMaterial | None, smooth: bool) -> Primitive:
    if not hasattr(type(mesh), "face_normals"):
        raise TypeError(f"mesh must be a trimesh.Trimesh or a list of them, not {type(mesh).__name__}")
    visual, faces = mesh.visual, np.asarray(mesh.faces)

    def per_vertex(rows: Any) -> Any:
        return None if rows is None else np.array(rows) if smooth else np.asarray(rows)[faces.ravel()]

    primitive = Primitive(
        per_vertex(mesh.vertices),
        indices=faces if smooth else None,
        texcoord_0=per_vertex(visual.uv) if visual.kind == "texture" else None,
        material=_material(visual) if material is None else _copy(material),
    )
    if not smooth:
        primitive.normals = np.repeat(mesh.face_normals, 3, axis=0)
    elif "vertex_normals" in mesh._cache:
        primitive.normals = mesh.vertex_normals
    else:
        # trimesh would take longer over them than we take over the frame.
        primitive._is_smooth = True

    if material is None and visual.kind == "vertex":
        primitive.color_0 = per_vertex(visual.vertex_colors)
    elif material is None and visual.kind == "face":
        if smooth:
            raise ValueError("a mesh with face colours needs smooth=False")
        primitive.color_0 = np.repeat(visual.face_colors, 3, axis=0)
    return primitive


def _copy(material: MetallicRoughnessMaterial) -> MetallicRoughnessMaterial:
    copied = copy.copy(material)
    for name, value in vars(material).items():
        if isinstance(value, np.ndarray | Texture):
            vars(copied)[name] = value.copy() if isinstance(value, np.ndarray) else value._copy()
    return copied


def _material(visual: Any) -> MetallicRoughnessMaterial:
    source: Any = getattr(visual, "material", None) if visual.kind == "texture" else None
    if hasattr(source, "baseColorFactor"):
        names = ["baseColorFactor", "metallicFactor", "roughnessFactor", "emissiveFactor", "alphaCutoff", "doubleSided"]
        names += [f"{slot}Texture" for slot in ("baseColor", "metallicRoughness", "normal", "occlusion", "emissive")]
        fields = {name: getattr(source, name) for name in names}
    elif hasattr(source, "diffuse"):
        fields = {
            "baseColorFactor": source.diffuse,
            "baseColorTexture": source.image,
            "roughnessFactor": _roughness(source.kwargs.get("Ns", 1)),
        }
    else:
        grey = 1.0 if visual.kind in ("vertex", "face") else 0.3
        fields = {"baseColorFactor": (grey, grey, grey, 1.0), "metallicFactor": 0.2, "roughnessFactor": 0.8}
    return MetallicRoughnessMaterial(alphaMode="BLEND", **fields)


def _roughness(shininess: Any) -> float:
    """Of the microfacet lobe that is as wide as an MTL's highlight."""
    return float((2 / (float(np.ravel(shininess)[0]) + 2)) ** 0.25)
