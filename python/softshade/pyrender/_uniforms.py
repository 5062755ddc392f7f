"""What pyrender gives a user's shader: its defines and its uniforms."""

import math
from typing import Any

import numpy as np

from ._attributes import Array
from .light import DirectionalLight, PointLight, SpotLight
from .primitive import Primitive
from .scene import Scene, world_poses

_MAPS = {
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
    "base_color": "baseColorTexture",
    "metallic_roughness": "metallicRoughnessTexture",
}
_KINDS = {"directional": DirectionalLight, "spot": SpotLight, "point": PointLight}
_MOST_LIGHTS = 4


def defines(primitive: Primitive) -> dict[str, int]:
    geometry = primitive._prepared()
    has = {"NORMAL": geometry.has_normals, "TEXCOORD_0": primitive.texcoord_0, "COLOR_0": primitive.color_0}
    attributes = [*(name for name, given in has.items() if given is not None and given is not False), "INST_M"]
    return {
        **{f"{name}_LOC": place for place, name in enumerate(attributes, 1)},
        **{f"MAX_{kind.upper()}_LIGHTS": _MOST_LIGHTS for kind in _KINDS},
        **{f"HAS_{name.upper()}_TEX": 1 for name, field in _MAPS.items() if getattr(primitive.material, field)},
        "USE_METALLIC_MATERIAL": 1,
    }


def of_material(primitive: Primitive) -> dict[str, Any]:
    source = primitive.material
    maps = {f"{name}_texture": getattr(source, field) for name, field in _MAPS.items()}
    own = {
        "base_color_factor": source.baseColorFactor,
        "emissive_factor": source.emissiveFactor,
        "metallic_factor": source.metallicFactor,
        "roughness_factor": source.roughnessFactor,
        **{name: texture._sampled() for name, texture in maps.items() if texture and texture._sampled()},
    }
    return {f"material.{name}": value for name, value in own.items()}


def of_scene(scene: Scene, camera_pose: Array, to_eye: Array) -> dict[str, Any]:
    offered: dict[str, Any] = {"V": to_eye, "cam_pos": camera_pose[:3, 3], "ambient_light": scene.ambient_light}
    lamps = [(node.light, pose) for node, pose in world_poses(scene, scene.light_nodes).items() if node.light]
    for name, kind in _KINDS.items():
        own = [(light, pose) for light, pose in lamps if isinstance(light, kind)][:_MOST_LIGHTS]
        offered[f"n_{name}_lights"] = len(own)
        for nth, (light, pose) in enumerate(own):
            members = {"color": light.color, "intensity": light.intensity}
            members |= {"position": pose[:3, 3], "direction": np.negative(pose[:3, 2])}
            if isinstance(light, SpotLight):
                inner, outer = math.cos(light.innerConeAngle), math.cos(light.outerConeAngle)
                scale = 1 / max(inner - outer, 0.001)
                members |= {"light_angle_scale": scale, "light_angle_offset": -outer * scale}
            offered |= {f"{name}_lights[{nth}].{member}": value for member, value in members.items()}
    return offered
