"""What a frame takes from an `mjvScene` besides its records: flags, cameras, flexes and skins."""

from types import SimpleNamespace
from typing import Any

import mujoco
import numpy as np

from softshade._arguments import Array

from ._model import as_bytes

_DRAWN = ("shadow", "reflection", "skybox", "fog", "haze", "depth", "segment", "idcolor", "cull_face")
# Older releases lack some.
_FLAG_PLACES = {name.removeprefix("mjRND_").lower(): flag.value for name, flag in mujoco.mjtRndFlag.__members__.items()}
_LENGTHS = [f"frustum_{side}" for side in ("center", "width", "bottom", "top", "near", "far")]


def flags(scene: Any) -> SimpleNamespace:
    given = [*scene.flags.tolist(), 0]
    return SimpleNamespace(
        **{name: bool(given[_FLAG_PLACES.get(name, -1)]) for name in (*_DRAWN, "wireframe", "additive")}
    )


def cameras(scene: Any) -> tuple[list[float], list[Any]]:
    """Where the head is, and one frustum or, for stereo, the left eye's and the right's."""
    head = _in_model(scene, mujoco.mjv_averageCamera(*scene.camera))
    return head.pos, [_in_model(scene, eye) for eye in scene.camera] if scene.stereo else [head]


def _in_model(scene: Any, camera: Any) -> Any:
    if not scene.enabletransform:
        return camera
    to_model = np.empty(4)
    mujoco.mju_negQuat(to_model, scene.rotate.astype(float))

    def turned(vector: Array) -> Array:
        result = np.empty(3)
        mujoco.mju_rotVecQuat(result, vector.astype(float), to_model)
        return result

    return SimpleNamespace(
        pos=turned(camera.pos - scene.translate) / scene.scale,
        forward=turned(camera.forward),
        up=turned(camera.up),
        orthographic=camera.orthographic,
        **{name: getattr(camera, name) / scene.scale for name in _LENGTHS},
    )


def deformables(scene: Any) -> tuple[list[Any], list[Any]]:
    return [_flex(scene, nth) for nth in range(scene.nflex)], [_skin(scene, nth) for nth in range(scene.nskin)]


def _flex(scene: Any, nth: int) -> SimpleNamespace:
    vertices = scene.flexvert.reshape(-1, 3)[scene.flexvertadr[nth] :][: scene.flexvertnum[nth]]
    edges = scene.flexedge.reshape(-1, 2)[scene.flexedgeadr[nth] :][: scene.flexedgenum[nth]]
    is_bare = not (scene.flexskinopt and scene.flexfaceused[nth])

    def of_faces(array: Array, width: int) -> Array:
        return as_bytes(array.reshape(-1, 3 * width)[scene.flexfaceadr[nth] :][: scene.flexfaceused[nth]])

    return SimpleNamespace(
        balls=as_bytes(vertices if is_bare and scene.flexvertopt else []),
        rods=as_bytes(vertices[edges] if is_bare and scene.flexedgeopt else []),
        corners=of_faces(scene.flexface, 3),
        normals=of_faces(scene.flexnormal, 3),
        uvs=of_faces(scene.flextexcoord, 2),
    )


def _skin(scene: Any, nth: int) -> tuple[Array, ...]:
    own = slice(scene.skinvertadr[nth], scene.skinvertadr[nth] + scene.skinvertnum[nth])
    return tuple(as_bytes(array.reshape(-1, 3)[own]) for array in (scene.skinvert, scene.skinnormal))
