"""What a context copies from its model: its settings, and its assets."""

from types import SimpleNamespace
from typing import Any

import mujoco
import numpy as np

from softshade import _native
from softshade._arguments import Array, flat

from ._records import layouts

_SRGB = 2


def as_bytes(array: Any, dtype: type = np.float32) -> Array:
    return flat(array, dtype).view(np.uint8)


def native_context(model: Any) -> _native.MujocoContext:
    textures = model.mat_texid[:, mujoco.mjtTextureRole.mjTEXROLE_RGB].tolist()
    materials = [*zip(textures, map(bool, model.mat_texuniform), model.mat_texrepeat.tolist(), strict=True)]
    context = _native.MujocoContext(_visual(model), layouts(), materials, [_skin(model, n) for n in range(model.nskin)])
    for nth, geom in enumerate(np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE.value).tolist()):
        context.set_plane(nth, [_grid(model, geom, axis) for axis in (0, 1)], model.geom_size[geom, :2].tolist())
    for count, upload in (model.nmesh, upload_mesh), (model.nhfield, upload_height_field), (model.ntex, upload_texture):
        for nth in range(count):
            upload(context, model, nth)
    return context


def upload_mesh(context: _native.MujocoContext, model: Any, nth: int) -> None:
    def own(array: Array, kind: str) -> Array:
        first = getattr(model, f"mesh_{kind}adr")[nth]
        return array[first:][: getattr(model, f"mesh_{kind}num")[nth] if first >= 0 else 0]

    vertices, nothing = as_bytes(own(model.mesh_vert, "vert")), as_bytes([])
    corners, normal_of, uv_of = (
        as_bytes(own(array, "face"), np.int32)
        for array in (model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord)
    )
    normals, uvs = as_bytes(own(model.mesh_normal, "normal")), as_bytes(own(model.mesh_texcoord, "texcoord"))
    context.set_mesh(2 * nth, (vertices, corners, normals, normal_of, uvs, uv_of))
    if model.mesh_graphadr[nth] >= 0:
        # A convex hull's graph has its two counts, three numbers for each vertex and face, and then the faces.
        graph = model.mesh_graph[model.mesh_graphadr[nth] :]
        hull = graph[2 + 3 * (graph[0] + graph[1]) :][: 3 * graph[1]]
        context.set_mesh(2 * nth + 1, (vertices, as_bytes(hull, np.int32), *[nothing] * 4))


def upload_height_field(context: _native.MujocoContext, model: Any, nth: int) -> None:
    columns, rows = int(model.hfield_ncol[nth]), int(model.hfield_nrow[nth])
    heights = model.hfield_data[model.hfield_adr[nth] :][: columns * rows]
    context.set_height_field(nth, as_bytes(heights), [columns, rows], model.hfield_size[nth].tolist())


def upload_texture(context: _native.MujocoContext, model: Any, nth: int) -> None:
    width, height, channels = (int(array[nth]) for array in (model.tex_width, model.tex_height, model.tex_nchannel))
    # Any other is a map for another renderer.
    if model.tex_adr[nth] >= 0 and channels in (3, 4):
        is_srgb = hasattr(model, "tex_colorspace") and bool(model.tex_colorspace[nth] == _SRGB)
        levels = model.tex_data[model.tex_adr[nth] :][: width * height * channels]
        context.set_texture(nth, int(model.tex_type[nth]), [width, height], channels, is_srgb, levels)


def _visual(model: Any) -> SimpleNamespace:
    quality, lengths, extent = model.vis.quality, model.vis.map, model.stat.extent
    return SimpleNamespace(
        slices=max(quality.numslices, 0),
        stacks=max(quality.numstacks, 0),
        quads=max(quality.numquads, 0),
        samples=max(quality.offsamples, 0),
        line_width=model.vis.global_.linewidth,
        has_shadows=quality.shadowsize > 0,
        shadow_clip=extent * lengths.shadowclip,
        shadow_scale=lengths.shadowscale,
        fog=[extent * lengths.fogstart, extent * lengths.fogend],
        fog_color=model.vis.rgba.fog[:3].tolist(),
        haze=lengths.haze,
        haze_color=model.vis.rgba.haze[:3].tolist(),
        has_primitive_uvs=[int(part) for part in mujoco.mj_versionString().split(".")[:2]] >= [3, 12],
    )


def _skin(model: Any, nth: int) -> tuple[Array, Array]:
    faces, first_uv = model.skin_face[model.skin_faceadr[nth] :][: model.skin_facenum[nth]], model.skin_texcoordadr[nth]
    uvs = model.skin_texcoord[first_uv:][: model.skin_vertnum[nth] if first_uv >= 0 else 0]
    return as_bytes(faces, np.int32), as_bytes(uvs)


def _grid(model: Any, geom: int, axis: int) -> list[float]:
    """Where a plane is cut along one axis. That shows, since light is worked out at the vertices."""
    cells, half = mujoco.mjMAXPLANEGRID, float(model.geom_size[geom, axis])
    if half > 0:
        step = max(float(model.geom_size[geom, 2]), half / (cells - 2))
        count = int(half / step) // 2 * 2
        return [-half, *((2 * nth - count) * step for nth in range(count + 1)), half]
    # An endless one reaches past the sky, and follows the camera in whole repeats of its texture.
    span, material = 2.1 * model.vis.map.zfar * model.stat.extent, model.geom_matid[geom]
    repeats = float(model.mat_texrepeat[material, axis]) if material >= 0 else 0
    period = 2 / repeats if repeats > 0 else span / (cells - 2)
    return [(span + 2 * period) / cells * (nth - cells // 2) for nth in range(cells + 1)]
