//! What varies within a material: its textures, and the mesh's colours.

use std::ops::{Index, IndexMut};

use glam::Vec3;

use super::interpolator::{Footprint, Interpolator};
use super::planes::Plane;
use super::point::BATCH;
use super::sampler::{FetchScratch, Sampler};
use crate::mesh::Submesh;
use crate::picture::Encoding;
use crate::scene::{Material, Slot, Transparency};
use crate::simd::*;

/// The maps and vertex attributes that shading reads, as far as a mesh has the coordinates for them.
pub(crate) struct TextureBindings<'a> {
    samplers: [Option<Sampler<'a>>; Slot::ALL.len()],
    /// Which sets of texture coordinates are interpolated.
    pub uv_sets: [bool; 2],
    pub vertex_colors: bool,
    normal_scale: f32,
}

impl<'a> TextureBindings<'a> {
    /// Vertex colours go with the base colour. Alpha is the rasterizer's matter.
    pub fn new(material: &'a Material, submesh: &Submesh, wanted: impl Fn(Slot) -> bool) -> Self {
        let bind = |slot: Slot| {
            let texture =
                material.map(slot).filter(|_| submesh.has_uvs && slot.encoding() != Encoding::Alpha && wanted(slot));
            texture.map(|texture| Sampler::new(texture, slot.encoding()))
        };
        let samplers = Slot::ALL.map(bind);
        Self {
            uv_sets: [0, 1].map(|set| samplers.iter().flatten().any(|sampler| sampler.uv_set() == set)),
            samplers,
            vertex_colors: material.vertex_colors && submesh.has_colors && wanted(Slot::BaseColor),
            normal_scale: material.normal_scale,
        }
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<&Sampler<'a>> {
        self.samplers[slot as usize].as_ref()
    }

    pub fn reads_uvs(&self) -> bool {
        self.uv_sets != [false; 2]
    }

    /// Samples every map, from the footprints in each set of texture coordinates.
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        footprints: [&[Footprint<S>]; 2],
        texels: &mut TexelBatch<S>,
        fetches: &mut FetchScratch,
    ) {
        for (sampler, colors) in self.samplers.iter().zip(&mut texels.0) {
            if let Some(sampler) = sampler {
                sampler.sample(simd, footprints[sampler.uv_set()], colors, fetches);
            }
        }
    }

    /// Tangent-space normal mapping. As MikkTSpace asks, the normal and tangent are used as interpolated,
    /// without normalising. The normal comes still divided by w.
    #[inline(always)]
    pub fn apply_normal_map<S: Simd>(
        &self,
        interpolator: &Interpolator<S>,
        texel: Vec3s<S>,
        tangents: &[Plane<S>; 4],
        normal: Vec3s<S>,
    ) -> Vec3s<S> {
        let (simd, normal) = (interpolator.w.token(), normal * interpolator.w);
        let scale = Vec3::new(self.normal_scale, self.normal_scale, 1.0);
        let local = texel.mul_add(Vec3s::splat(simd, 2.0 * scale), Vec3s::splat(simd, -scale));
        let tangent = interpolator.read_vector(tangents);
        let bitangent = normal.cross(tangent) * interpolator.read(&tangents[3]);
        tangent.fma(local.x, bitangent.fma(local.y, normal * local.z))
    }
}

/// What each slot shows at a batch of points. One with no map stays white.
pub(crate) struct TexelBatch<S: Simd>([[Vec3s<S>; BATCH]; Slot::ALL.len()]);

impl<S: Simd> TexelBatch<S> {
    #[inline(always)]
    pub fn white(simd: S) -> Self {
        Self([[Vec3s::splat(simd, Vec3::ONE); _]; _])
    }

    #[inline(always)]
    pub fn factors(&self, nth: usize) -> TexelFactors<'_, S> {
        TexelFactors(Some((self, nth)))
    }
}

impl<S: Simd> Index<Slot> for TexelBatch<S> {
    type Output = [Vec3s<S>; BATCH];

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Self::Output {
        &self.0[slot as usize]
    }
}

impl<S: Simd> IndexMut<Slot> for TexelBatch<S> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Self::Output {
        &mut self.0[slot as usize]
    }
}

/// The factors on a material's values at sixteen points.
#[derive(Clone, Copy)]
pub(crate) struct TexelFactors<'a, S: Simd>(Option<(&'a TexelBatch<S>, usize)>);

impl<S: Simd> TexelFactors<'_, S> {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn get(&self, simd: S, slot: Slot) -> Vec3s<S> {
        match self.0 {
            Some((batch, nth)) => batch[slot][nth],
            None => Vec3s::splat(simd, Vec3::ONE),
        }
    }
}

/// The factors of a material's alpha.
pub(crate) struct AlphaSources<'a> {
    pub opacity: f32,
    /// The base colour's alpha, and the opacity map.
    maps: [Option<Sampler<'a>>; 2],
    pub vertex_alpha: bool,
}

impl<'a> AlphaSources<'a> {
    pub fn new(material: &'a Material, submesh: &Submesh) -> Self {
        let counts = material.transparency != Transparency::Opaque;
        let bind = |slot: Slot| {
            let texture = material.map(slot).filter(|_| counts && submesh.has_uvs)?;
            match texture.image.is_translucent() {
                true => Some(Sampler::new(texture, Encoding::Alpha)),
                false => (slot == Slot::Opacity).then(|| Sampler::new(texture, Encoding::Linear)),
            }
        };
        Self {
            opacity: material.opacity,
            maps: [Slot::BaseColor, Slot::Opacity].map(bind),
            vertex_alpha: counts && material.vertex_colors && submesh.has_alpha,
        }
    }

    pub fn reads_uvs(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    pub fn is_one(&self) -> bool {
        self.opacity == 1.0 && !self.vertex_alpha && !self.reads_uvs()
    }

    /// The product of all but the opacity. `uvs` holds u and v of each set.
    #[inline(always)]
    pub fn factor<S: Simd>(
        &self,
        simd: S,
        interpolator: &Interpolator<S>,
        uvs: &[[Plane<S>; 2]; 2],
        vertex_alpha: &Plane<S>,
        fetches: &mut FetchScratch,
    ) -> F32s<S> {
        let mut alpha =
            if self.vertex_alpha { interpolator.read(vertex_alpha).saturate() } else { F32s::splat(simd, 1.0) };
        for sampler in self.maps.iter().flatten() {
            let mut texels = [Vec3s::splat(simd, Vec3::ZERO)];
            sampler.sample(simd, &[interpolator.footprint(&uvs[sampler.uv_set()])], &mut texels, fetches);
            alpha *= texels[0].x;
        }
        alpha
    }
}
