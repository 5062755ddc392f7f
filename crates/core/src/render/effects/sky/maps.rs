//! What blocks the light from all around: a depth map along each direction of the sky.

use std::f32::consts::SQRT_2;

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::directions::SkyLight;
use super::space::SkySpace;
use crate::parallel;
use crate::render::effects::shadows::Casters;
use crate::render::eye_space::EyeSpace;
use crate::render::raster::VisibilityBuffer;
use crate::render::strips::{Attachment, Rows};
use crate::render::workers::{EmptyTiles, Workers};
use crate::simd::*;

pub(crate) struct SkyMaps {
    pub cpu: Cpu,
    pub space: SkySpace,
    pub(super) maps: Vec<SkyMap>,
}

/// An orthographic view along one direction of the sky.
pub(super) struct SkyMap {
    /// In sky space: along its rows, down its columns, and toward the light.
    axes: [Vec3; 3],
    /// The light that this direction stands for.
    pub power: Vec3,
    pub solid_angle: f32,
    size: [u32; 2],
    /// For each texel, the highest surface as an [`encode_height`]. Zero for none.
    heights: Vec<u16>,
}

impl SkyMaps {
    /// The maps are fitted to the space's box, and all objects are drawn into them.
    pub(in crate::render) fn draw(cpu: Cpu, casters: Casters<'_>, space: SkySpace, lights: &[SkyLight]) -> Self {
        // Each job has its own workers, and so is long enough to pay for them.
        let per_job = lights.len().div_ceil(8 * parallel::threads()).max(1);
        let runs = parallel::map(lights.chunks(per_job).enumerate(), |(job, lights)| {
            let mut workers = Workers::new(cpu);
            // Stochastic transparency: a surface that takes a part of the light is drawn into that part of the maps.
            let thresholds = (job * per_job..).map(|nth| (nth as f32 * SQRT_2 + 0.5).fract());
            let draw = |(light, threshold)| SkyMap::draw(&mut workers, casters, &space, light, threshold);
            Vec::from_iter(lights.iter().zip(thresholds).map(draw))
        });
        Self { cpu, space, maps: runs.into_iter().flatten().collect() }
    }

    /// The fraction of all directions in which a point of sky space sees the sky.
    pub fn openness(&self, point: Vec3) -> f32 {
        let blocked = |map: &SkyMap| {
            let mut lookups = [
                dispatch!(self.cpu, simd => map.locate(simd, Vec3s::splat(simd, point), Vec3s::splat(simd, map.to_light()))),
            ];
            map.fetch(&mut lookups);
            dispatch!(self.cpu, simd => lookups[0].blocked(simd)[0])
        };
        1.0 - self.maps.iter().map(blocked).sum::<f32>() / self.maps.len() as f32
    }
}

impl SkyMap {
    fn draw(workers: &mut Workers, casters: Casters<'_>, space: &SkySpace, light: &SkyLight, threshold: f32) -> Self {
        let (cpu, view) = (workers.cpu, view_along(light.direction, space));
        let (pass, row_bytes) = (casters.pass(&view, threshold, 1), 2 * view.size[0] as usize);
        let mut heights = vec![0; (view.size[0] * view.size[1]) as usize];
        let attachment = Attachment {
            bytes: bytemuck::cast_slice_mut(&mut heights),
            row_bytes,
            pixel_bytes: 2,
            clear_value: [0; 4],
        };
        workers.run(&pass, vec![attachment], EmptyTiles::Cleared, &|scratch, tile, attachments| {
            dispatch!(cpu, simd => {
                scratch.rasterizer.draw_opaque(simd, &pass, casters.materials, tile);
                store_heights(simd, &scratch.rasterizer.visibility, &mut attachments[0]);
            });
        });
        let axes = [view.rotation.row(0), -view.rotation.row(1), view.rotation.row(2)];
        Self {
            axes: axes.map(|axis| (space.rotation * axis).as_vec3()),
            power: light.power,
            solid_angle: light.solid_angle,
            size: view.size,
            heights,
        }
    }

    #[inline(always)]
    pub fn to_light(&self) -> Vec3 {
        self.axes[2]
    }

    /// For points on faces with these unit normals, on the side that is toward the light.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, simd: S, point: Vec3s<S>, normal: Vec3s<S>) -> Lookup {
        /// What lies within so many texels above a face does not shade it. That covers decals, and the slight
        /// folds between the faces of a smooth mesh.
        const CLEARANCE: f32 = 0.7;
        let [width, height] = self.size.map(|side| side as f32);
        let x = point.dot(Vec3s::splat(simd, self.axes[0])) + (width - 1.0) / 2.0;
        let y = point.dot(Vec3s::splat(simd, self.axes[1])) + height / 2.0;
        let inside = x.simd_ge(0.0) & x.simd_lt(width - 1.0) & y.simd_ge(0.0) & y.simd_lt(height);
        // Receiver-plane depth bias: each texel is held against the face's own plane there.
        let [across, down, up] = unrolled!(3, |axis| normal.dot(Vec3s::splat(simd, self.axes[axis])));
        let per_up = up.abs().at_least(0.01).recip();
        let (right_weight, signed) = (x - x.floor(), per_up.copysign(up));
        let rise = across.fma(right_weight, down * (y - y.floor() - 0.5));
        let left = rise.fma(signed, per_up.fma(CLEARANCE, point.dot(Vec3s::splat(simd, self.axes[2]))));
        // Outside the map, nothing is higher.
        let own = unrolled!(2, |nth| {
            let height = encode_height([left, across.fma(-signed, left)][nth]);
            inside.select(height, F32s::splat(simd, 65535.0)).to_int::<I32s<S>>().into()
        });
        Lookup {
            pairs: y.floor().fma(width, x.floor()).only(inside).to_int::<I32s<S>>().bitcast::<U32s<S>>().into(),
            right_weight: right_weight.only(inside).into(),
            own,
            is_any_inside: inside.any_true(),
        }
    }

    /// Many at once, so that their loads overlap.
    #[inline(never)]
    pub fn fetch(&self, lookups: &mut [Lookup]) {
        for lookup in lookups.iter_mut().filter(|lookup| lookup.is_any_inside) {
            for pair in &mut lookup.pairs.0 {
                let texels = &self.heights[*pair as usize..*pair as usize + 2];
                *pair = u32::from(texels[0]) | u32::from(texels[1]) << 16;
            }
        }
    }
}

/// Sixteen points on their way through percentage-closer filtering. Two texels are enough, since the maps' rows run
/// every way.
#[derive(Clone, Copy, Default)]
pub(super) struct Lookup {
    /// The left one's place, and once they are fetched, both heights.
    pairs: Stored<u32>,
    right_weight: Stored<f32>,
    /// The face's heights at the two.
    own: [Stored<i32>; 2],
    is_any_inside: bool,
}

impl Lookup {
    #[inline(always)]
    pub fn blocked<S: Simd>(&self, simd: S) -> F32s<S> {
        let (pair, right_weight) = (self.pairs.load(simd), self.right_weight.load(simd));
        (-right_weight + 1.0).only((pair & 0xffff).bitcast::<I32s<S>>().simd_gt(self.own[0].load(simd)))
            + right_weight.only((pair >> 16).bitcast::<I32s<S>>().simd_gt(self.own[1].load(simd)))
    }
}

/// Texels toward the light, in 1/128ths from 1 to 65535. What lies beyond keeps its side of all that lies within.
#[inline(always)]
fn encode_height<S: Simd>(height: F32s<S>) -> F32s<S> {
    height.fma(128.0, 32768.0).at_least(1.0).at_most(65535.0)
}

/// From the light, just around the box. Its unit is a texel, so inverse depth is height.
fn view_along(to_light: DVec3, space: &SkySpace) -> EyeSpace {
    const MARGIN: f64 = 4.0;
    let (right, top) = to_light.any_orthonormal_pair();
    let size = [right, top].map(|axis| (2.0 * (space.rotation * axis).abs().dot(space.half_size) + MARGIN).ceil());
    EyeSpace {
        size: size.map(|side| side as u32),
        picture: size.map(|side| side as u32),
        rotation: DMat3::from_cols(right, top, to_light).transpose(),
        centre: DVec2::from(size) / 2.0,
        ..space.as_eye_space()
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
