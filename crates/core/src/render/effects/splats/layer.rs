//! A tile's splats, composited front to back.
//!
//! Meshes are shaded apart, in linear light. Where they cover a pixel, the splats in front of them have a second sum, and
//! the pixel is that one over the meshes, beside the sum of all over the background.

use arrayvec::ArrayVec;

use super::ScreenSplats;
use super::projection::{Ellipse, FAINTEST};
use crate::render::color_space::ColorSpace;
use crate::render::frame::Frame;
use crate::render::lens::FaceTile;
use crate::render::raster::VisibilityBuffer;
use crate::render::screen::{BLOCK, BLOCKS_ACROSS, LANE_COLUMN, LANE_NUMBER, LANE_ROW, Rect, SUBPIXELS, TILE_BLOCKS};
use crate::simd::*;

const MOST_ALPHA: f32 = 0.99;
/// A pixel that lets less through is opaque: what is left could add a quarter of a level.
const LEAST_TRANSMITTANCE: f32 = 1.0 / 1024.0;
pub(super) const NO_SPLAT: u32 = u32::MAX;

/// One thread's memory for one tile after another. Each list is by block.
#[derive(Default)]
pub(crate) struct SplatLayer {
    /// Red, green and blue times alpha, in displayed levels, and then the transmittance.
    all: Vec<[Stored<f32>; 4]>,
    before_meshes: Vec<[Stored<f32>; 4]>,
    /// The meshes' inverse depth, or infinity where there is none.
    mesh_depths: Vec<Stored<f32>>,
    /// The splat that took each pixel past half opaque.
    pub(super) medians: Vec<Stored<u32>>,
    /// For each row of blocks: those that have a mesh, and those that still let light through.
    has_meshes: [Bits; BLOCKS_ACROSS],
    open: [Bits; BLOCKS_ACROSS],
}

/// What a frame wants of its splats.
#[derive(Clone, Copy)]
struct Wanted {
    color: bool,
    medians: bool,
}

impl SplatLayer {
    /// Before each tile.
    pub fn clear(&mut self) {
        let clear = [0.0, 0.0, 0.0, 1.0].map(|part| Stored([part; LANES]));
        self.all.clear();
        self.all.resize(TILE_BLOCKS, clear);
        self.before_meshes.resize(TILE_BLOCKS, clear);
        self.mesh_depths.resize(TILE_BLOCKS, Stored::default());
        self.medians.clear();
        self.medians.resize(TILE_BLOCKS, Stored([NO_SPLAT; LANES]));
        self.has_meshes = Default::default();
    }

    /// Notes each pixel's nearest sample, where it has no depth yet.
    #[simd]
    pub fn hide_behind<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, visibility: &VisibilityBuffer) {
        let (nothing, no_depth) =
            (F32s::splat(simd, frame.pass.projection.beyond_far), F32s::splat(simd, f32::INFINITY));
        for block in visibility.used.block_rows().flatten() {
            let mut nearest = nothing;
            for samples in visibility.block(block) {
                nearest = nearest.at_least(samples.inverse_depth.load(simd));
            }
            let (is_covered, row, bit) =
                (nearest.simd_gt(nothing), block / BLOCKS_ACROSS, 1 << (block % BLOCKS_ACROSS));
            if is_covered.any_true() {
                let known = if self.has_meshes[row] & bit == 0 { no_depth } else { self.mesh_depths[block].load(simd) };
                self.mesh_depths[block] = (is_covered & known.simd_eq(no_depth)).select(nearest, known).into();
                (self.before_meshes[block], self.has_meshes[row]) = (self.all[block], self.has_meshes[row] | bit);
            }
        }
    }

    #[simd]
    pub fn composite<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, splats: &ScreenSplats, tile: Rect) {
        let on_face = frame.pass.face_tile(tile);
        let Some(pixels) = on_face.as_ref().map_or(Some(tile), |it| it.footprint(frame.pass.grid.picture)) else {
            return;
        };
        let wanted = Wanted {
            color: frame.outputs.has_color(),
            medians: frame.outputs.data().iter().count() > 0 || !frame.outputs.has_color(),
        };
        self.open = Default::default();
        self.open[..tile.height().div_ceil(BLOCK)].fill(lanes_of(tile.width().div_ceil(BLOCK)));

        // The ellipses lie all over memory, so a batch is fetched before it is drawn.
        let (mut sorted, ellipses) = (splats.cells.over(&splats.levels, pixels), splats.ellipses());
        while self.open != [0; BLOCKS_ACROSS] {
            let batch = ArrayVec::<u32, 64>::from_iter(sorted.by_ref().take(64));
            for &splat in &batch {
                prefetch_all(simd, &ellipses[splat as usize..][..1]);
            }
            for &splat in &batch {
                let ellipse = &ellipses[splat as usize];
                let [left, top, right, bottom] = ellipse.bounds;
                match (&on_face, Rect { left, top, right, bottom }) {
                    (_, bounds) if !bounds.overlaps(pixels) => {}
                    (Some(on_face), _) => self.draw_through_lens(simd, (splat, ellipse), on_face, wanted),
                    (None, bounds) => self.draw(simd, (splat, ellipse), bounds.within(tile), tile, wanted),
                }
            }
            if !batch.is_full() {
                break;
            }
        }
    }

    /// Which blocks it touches does not depend on the tile, so neither does a pixel at its very rim.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        splat @ (_, ellipse): (u32, &Ellipse),
        within: Rect,
        tile: Rect,
        wanted: Wanted,
    ) {
        const SIDE: f32 = BLOCK as f32;
        let &Ellipse { centre, shear, across, down, log_opacity, .. } = ellipse;
        let (corner, [left, top, right, bottom]) = (
            [tile.left, tile.top].map(|edge| i32::from(edge) / BLOCK as i32),
            [within.left, within.top, within.right, within.bottom].map(|at| usize::from(at) / BLOCK),
        );

        // A row of blocks to a lane: the ellipse is widest in its line that is nearest to the centre.
        let first =
            ((LANE_NUMBER.load(simd).bitcast::<I32s<S>>() + corner[1]).to_float::<F32s<S>>() * SIDE + 0.5) - centre[1];
        let (last, one) = (first + (SIDE - 1.0), I32s::splat(simd, 1));
        let nearest = first.at_least(0.0).at_most(last) * down;
        let half_width = (-nearest * nearest + (log_opacity - FAINTEST)).at_least(0.0).sqrt() / across;
        let ends =
            [(first * shear).at_most(last * shear) - half_width, (first * shear).at_least(last * shear) + half_width];
        let [from, to] = unrolled!(2, |end| {
            let pixel = (ends[end] + (centre[0] + [0.5, -0.5][end])).at_least(0.0).at_most(65536.0).to_int::<I32s<S>>();
            (pixel >> BLOCK.ilog2()) - corner[0]
        });
        let [from, past] = [from.at_least(left as i32).at_most(16), (to + one).at_most(right as i32 + 1).at_least(0)]
            .map(Stored::from);

        let [columns, rows] = unrolled!(2, |axis| [LANE_COLUMN, LANE_ROW][axis].load(simd).to_float::<F32s<S>>() + 0.5);
        for row in top..bottom + 1 {
            let row = row % BLOCKS_ACROSS;
            let y = (rows + (corner[1] + row as i32) as f32 * SIDE) - centre[1];
            let (middle, peak) = (y.fma(shear, centre[0]), (y * down).fma(y * -down, log_opacity));
            for column in set_bits(self.open[row] & ((1 << past.0[row]) - 1) & !((1 << from.0[row]) - 1)) {
                let x = (columns + (corner[0] + column as i32) as f32 * SIDE - middle) * across;
                self.blend(simd, splat, [column, row], x.fma(-x, peak), wanted);
            }
        }
    }

    #[simd]
    fn draw_through_lens<S: Simd>(&mut self, simd: S, splat: (u32, &Ellipse), on_face: &FaceTile<'_>, wanted: Wanted) {
        let &Ellipse { centre, shear, across, down, log_opacity, bounds: [left, top, right, bottom], .. } = splat.1;
        let bounds = [left, top, right + 1, bottom + 1].map(|at| f32::from(at) * SUBPIXELS as f32);
        for patch in set_bits(FaceTile::meeting(&on_face.patch_boxes(simd), bounds)) {
            for place in set_bits(FaceTile::meeting(&on_face.block_boxes(simd, patch), bounds)) {
                let block = FaceTile::block(patch, place);
                let (column, row) = (block % BLOCKS_ACROSS, block / BLOCKS_ACROSS % BLOCKS_ACROSS);
                if self.open[row] >> column & 1 == 1 {
                    let at = on_face.centres(simd, block);
                    let [x, y] = unrolled!(2, |axis| at[axis] / SUBPIXELS as f32 - centre[axis]);
                    let (x, y) = (y.fma(-shear, x) * across, y * down);
                    self.blend(simd, splat, [column, row], x.fma(-x, y.fma(-y, log_opacity)), wanted);
                }
            }
        }
    }

    #[inline(always)]
    fn blend<S: Simd>(
        &mut self,
        simd: S,
        (splat, ellipse): (u32, &Ellipse),
        [column, row]: [usize; 2],
        log_alpha: F32s<S>,
        wanted: Wanted,
    ) {
        let block = row * BLOCKS_ACROSS + column;
        let alpha = exp2(log_alpha).only(log_alpha.simd_ge(FAINTEST)).at_most(MOST_ALPHA);
        let before = self.all[block][3].load(simd);
        let weight = alpha * before;
        let is_open = (before - weight).simd_ge(if wanted.color { LEAST_TRANSMITTANCE } else { 0.5 });
        let after = (before - weight).only(is_open);
        self.all[block][3] = after.into();
        self.open[row] &= !(Bits::from(!is_open.any_true()) << column);
        if wanted.medians {
            self.medians[block].store_where(before.simd_ge(0.5) & after.simd_lt(0.5), U32s::splat(simd, splat));
        }
        if wanted.color {
            let sums = &mut self.all[block];
            for (sum, part) in sums.iter_mut().zip(ellipse.color) {
                *sum = weight.fma(part, sum.load(simd)).into();
            }
            if self.has_meshes[row] >> column & 1 == 1 {
                let is_before = self.mesh_depths[block].load(simd).simd_lt(ellipse.inverse_depth);
                for (kept, sum) in self.before_meshes[block].iter_mut().zip(sums) {
                    kept.store_where(is_before, sum.load(simd));
                }
            }
        }
    }

    /// The splats that lie before a block's meshes, over those. Both are premultiplied, in the frame's colours.
    #[inline(always)]
    pub fn over_meshes<S: Simd>(&self, simd: S, space: ColorSpace, block: usize, meshes: [F32s<S>; 4]) -> [F32s<S>; 4] {
        if self.has_meshes[block / BLOCKS_ACROSS] >> (block % BLOCKS_ACROSS) & 1 == 0 {
            return meshes;
        }
        let (coverage, sums) = (meshes[3], &self.before_meshes[block]);
        let opaque = (Vec3s::truncate(meshes) * coverage.at_least(1e-9).recip()).extend(F32s::splat(simd, 1.0));
        let (mixed, is_touched) = (over(simd, space, sums, opaque), sums[3].load(simd).simd_lt(1.0));
        unrolled!(4, |part| is_touched.select(mixed[part] * coverage, meshes[part]))
    }

    /// The same for all of them, and the background.
    #[inline(always)]
    pub fn over_background<S: Simd>(
        &self,
        simd: S,
        space: ColorSpace,
        block: usize,
        behind: [F32s<S>; 4],
    ) -> [F32s<S>; 4] {
        let is_touched = self.all[block][3].load(simd).simd_lt(1.0);
        let mixed = if is_touched.any_true() { over(simd, space, &self.all[block], behind) } else { behind };
        unrolled!(4, |part| is_touched.select(mixed[part], behind[part]))
    }
}

#[simd]
fn over<S: Simd>(simd: S, space: ColorSpace, sums: &[Stored<f32>; 4], under: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let sums = unrolled!(4, |part| sums[part].load(simd));
    let straight = Vec3s::truncate(under) * under[3].at_least(1e-9).recip();
    let levels = if space == ColorSpace::Linear { levels_from_linear(straight) } else { straight };
    let alpha = sums[3].fma(under[3] - 1.0, 1.0);
    let mixed = levels.fma(sums[3] * under[3], Vec3s::truncate(sums)) * alpha.at_least(1e-9).recip();
    (space.of_levels(mixed.saturate()) * alpha).extend(alpha)
}
