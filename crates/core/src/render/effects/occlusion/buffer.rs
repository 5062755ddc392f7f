//! The occlusion of a view's nearest opaque surfaces, as a picture that can be filtered.
//!
//! Each direction of the sky casts a hard, faint shadow, and in a dark corner those show as bands. An edge-avoiding
//! à-trous filter (Dammertz et al. 2010) evens them out. The picture need be no finer than the sky's maps, and
//! shading reads it by joint bilateral upsampling.

use crate::parallel;
use crate::render::geometry::ScreenProjection;
use crate::render::screen::SUBPIXELS;
use crate::simd::*;

/// The parts of an [`Occlusion`](crate::render::surface::Occlusion); then the face's normal and the inverse depth. All are zero where
/// there is no lit surface.
pub(crate) type OcclusionTexel = [Float4; 2];

/// In texels, up to the rows' padding. The short steps come last, and take out the pattern that the long ones leave.
const STEPS: [usize; 6] = [16, 11, 7, 4, 2, 1];
/// The greatest bend that one direction causes in each part. Fewer count toward a mirror's.
const STREAKS: [f32; 4] = [0.016, 0.016, 0.016, 0.06];

pub(crate) struct OcclusionBuffer {
    projection: ScreenProjection,
    size: [u32; 2],
    /// Of the sky's maps, in eye space.
    sky_texel: f32,
    /// Rows are whole vectors long, and end in enough empty texels that the filter never reaches the next.
    stride: usize,
    /// With an empty row below the last.
    texels: Vec<OcclusionTexel>,
}

impl OcclusionBuffer {
    pub fn empty(projection: ScreenProjection, size: [u32; 2], sky_texel: f32) -> Self {
        let stride = (size[0] as usize).next_multiple_of(LANES) + LANES;
        let texels = vec![[[0.0; 4]; 2]; stride * (size[1] as usize + 1)];
        Self { projection, size, sky_texel, stride, texels }
    }

    /// All rows, and the length of one.
    pub fn bytes_mut(&mut self) -> (&mut [u8], usize) {
        let drawn = &mut self.texels[..self.stride * self.size[1] as usize];
        (bytemuck::cast_slice_mut(drawn), self.stride * size_of::<OcclusionTexel>())
    }

    pub fn filter(&mut self, cpu: Cpu) {
        let mut filtered = vec![[[0.0; 4]; 2]; self.texels.len()];
        for step in STEPS {
            parallel::for_each(filtered.chunks_mut(self.stride).enumerate(), |(y, row)| {
                dispatch!(cpu, simd => self.filter_row(simd, y * self.stride, step, row));
            });
            std::mem::swap(&mut self.texels, &mut filtered);
        }
    }

    /// Opposite neighbours count as a pair, so that a slope is left as it is.
    #[simd]
    fn filter_row<S: Simd>(&self, simd: S, start: usize, step: usize, row: &mut [OcclusionTexel]) {
        for (first, filtered) in (start..).step_by(LANES).zip(row.as_chunks_mut::<LANES>().0) {
            let sources = &self.texels[first..first + LANES];
            if sources.iter().all(|[_, surface]| *surface == [0.0; 4]) {
                continue;
            }
            let [own, surface @ [.., inverse_depth]] = self.sixteen(simd, first);
            let per_depth =
                if self.projection.perspective { inverse_depth * inverse_depth } else { F32s::splat(simd, 1.0) };
            let mut parts = own;
            for way in [1, self.stride - 1, self.stride, self.stride + 1].map(|way| way * step) {
                if first < way || first + way + LANES > self.texels.len() {
                    continue;
                }
                let ([before, surface_before], [after, surface_after]) =
                    (self.sixteen(simd, first - way), self.sixteen(simd, first + way));
                let normal = Vec3s::truncate(surface);
                let cosine =
                    normal.dot(Vec3s::truncate(surface_before)).at_most(normal.dot(Vec3s::truncate(surface_after)));
                let off_plane = (surface_before[3] + surface_after[3]).fma(0.5, -inverse_depth).abs();
                let alike = cosine.simd_gt(0.8) & off_plane.simd_lt(per_depth * (2.0 * self.sky_texel));
                for (part, value) in parts.iter_mut().enumerate() {
                    let bend = (before[part] + after[part]).fma(0.5, -own[part]);
                    let streaks = bend * STREAKS[part].recip();
                    *value += (bend * 0.2 / streaks.fma(streaks, 1.0)).only(alike);
                }
            }
            filtered.copy_from_slice(sources);
            scatter!(simd, parts, |lane, float4| filtered[lane][0] = float4);
        }
    }

    #[inline(always)]
    fn sixteen<S: Simd>(&self, simd: S, first: usize) -> [[F32s<S>; 4]; 2] {
        let texels: &[OcclusionTexel; LANES] = self.texels[first..].first_chunk().expect("rows are whole vectors");
        [gather!(simd, |lane| &texels[lane][0]), gather!(simd, |lane| &texels[lane][1])]
    }

    /// Mixes those of the four texels around each point that lie on its face. The mask tells where any does.
    #[simd]
    pub fn look_up<S: Simd>(&self, simd: S, position: Vec3s<S>, face_normal: Vec3s<S>) -> ([F32s<S>; 4], Mask<S>) {
        const TEXEL: f32 = SUBPIXELS as f32;
        let on_screen = self.projection.project(simd, position);
        let [x, y] = unrolled!(2, |axis| {
            on_screen[axis].fma(TEXEL.recip(), -0.5).at_least(0.0).at_most((self.size[axis] - 1) as f32)
        });
        let (left, top, zero) = (x.floor(), y.floor(), F32s::splat(simd, 0.0));
        let first = Stored::from(top.to_int::<I32s<S>>() * self.stride as i32 + left.to_int::<I32s<S>>());
        let (mut sum, mut total) = ([zero; 4], zero);
        for corner in 0..4 {
            let (texels, mut texel) = (&self.texels[corner / 2 * self.stride + corner % 2..], [[zero; 4]; 2]);
            gather_several(
                simd,
                &mut texel,
                #[inline(always)]
                |lane| texels[first.0[lane] as u32 as usize].each_ref(),
            );
            let ([parts, surface], column, row) = (texel, left + (corner % 2) as f32, top + (corner / 2) as f32);
            let there = self.projection.unproject((column + 0.5) * TEXEL, (row + 0.5) * TEXEL, surface[3]);
            let same_face = face_normal.dot(Vec3s::truncate(surface)).simd_gt(0.5)
                & face_normal.dot(there - position).abs().simd_lt(self.sky_texel);
            // Never zero, so that a texel counts when the nearer ones lie on other faces.
            let bilinear = (-(x - column).abs() + 1.0).fma(-(y - row).abs() + 1.0, 1e-3);
            let weight = bilinear.only(same_face);
            (sum, total) = (unrolled!(4, |part| parts[part].fma(weight, sum[part])), total + weight);
        }
        (unrolled!(4, |part| (sum[part] / total).saturate()), total.simd_gt(0.0))
    }
}
