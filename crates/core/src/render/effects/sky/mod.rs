//! What blocks the light from all around: a depth map along each direction of the sky. Occlusion and the ground
//! read these.

mod directions;
mod lookup;

use std::f32::consts::SQRT_2;

use glam::{DMat3, DVec2, DVec3};

use directions::SkyLight;
pub(crate) use directions::sample;
use lookup::{OcclusionMap, encode_height};
pub(crate) use lookup::{Receiver, SkyMaps};

use super::shadows::Casters;
use crate::error::Result;
use crate::render::eye_space::EyeSpace;
use crate::render::raster::VisibilityBuffer;
use crate::render::strips::{Attachment, Rows};
use crate::render::workers::{self, EmptyTiles, Workers};
use crate::scene::Object;
use crate::simd::*;

/// Across the box's diagonal. Heights in a map span 512 texels, and all maps together take up to 100 MB.
const TEXELS: f64 = 448.0;

/// Each map draws every triangle, so heavy scenes get fewer.
pub(crate) fn map_count(objects: &[Object]) -> usize {
    match objects.iter().map(|object| object.mesh.triangle_count()).sum::<usize>() {
        ..1_000_000 => 256,
        1_000_000..8_000_000 => 128,
        _ => 64,
    }
}

/// The maps are fitted to a box, and all objects are drawn into them.
pub(in crate::render) fn draw(
    teams: &mut Vec<Workers>,
    casters: Casters<'_>,
    [min, max]: [DVec3; 2],
    lights: &[SkyLight],
) -> Result<SkyMaps> {
    let (centre, texel) = (min.midpoint(max), (min.distance(max) / TEXELS).max(1e-60));
    let cpu = teams[0].cpu;
    let views: Vec<EyeSpace> =
        lights.iter().map(|light| view_along(light.direction, centre, (max - min) / texel, texel)).collect();
    let blank = |(light, view): (&SkyLight, &EyeSpace)| OcclusionMap {
        axes: [view.rotation.row(0), -view.rotation.row(1), view.rotation.row(2)].map(|axis| axis.as_vec3()),
        power: light.power,
        size: view.size,
        heights: vec![0; 2 * (view.size[0] * view.size[1]) as usize],
    };
    let mut maps: Vec<OcclusionMap> = lights.iter().zip(&views).map(blank).collect();
    workers::side_by_side(teams, maps.iter_mut().zip(&views).enumerate(), |workers, (nth, (map, view))| {
        // Stochastic transparency: a surface that takes a part of the light is drawn into that part of the maps.
        let pass = casters.pass(view, (nth as f32 * SQRT_2 + 0.5).fract(), 1);
        let heights = Attachment {
            bytes: &mut map.heights,
            row_bytes: 2 * view.size[0] as usize,
            pixel_bytes: 2,
            clear_value: [0; 4],
        };
        workers.run(&pass, vec![heights], EmptyTiles::Cleared, &|scratch, tile, attachments| {
            dispatch!(cpu, simd => {
                scratch.rasterizer.draw_opaque(simd, &pass, casters.materials, tile);
                store_heights(simd, &scratch.rasterizer.visibility, &mut attachments[0]);
            });
        });
        Ok(())
    })?;
    Ok(SkyMaps { maps, centre, texel })
}

/// From the light, just around a box of this size in texels. Its unit is a texel, so inverse depth is height.
fn view_along(to_light: DVec3, centre: DVec3, box_size: DVec3, texel: f64) -> EyeSpace {
    const MARGIN: f64 = 4.0;
    let (right, top) = to_light.any_orthonormal_pair();
    let size = [right, top].map(|axis| (axis.abs().dot(box_size) + MARGIN).ceil());
    EyeSpace {
        size: size.map(|side| side as u32),
        position: centre,
        rotation: DMat3::from_cols(right, top, to_light).transpose(),
        unit: texel,
        perspective: false,
        focal: DVec2::new(1.0, -1.0),
        centre: DVec2::from(size) / 2.0,
        near: -1e30,
        far: f64::INFINITY,
    }
}

/// The rows are zero to begin with.
#[simd]
fn store_heights<S: Simd>(simd: S, visibility: &VisibilityBuffer, rows: &mut Rows<'_>) {
    for block in visibility.used.block_rows().flatten() {
        let samples = &visibility.block(block)[0];
        let drawn = samples.inverse_depth.load(simd).simd_gt(f32::NEG_INFINITY);
        if drawn.any_true() {
            let heights = encode_height(samples.inverse_depth.load(simd)).only(drawn).to_int::<I32s<S>>().to_array();
            rows.store_block(block, &unrolled!(LANES, |lane| heights[lane] as u16));
        }
    }
}
