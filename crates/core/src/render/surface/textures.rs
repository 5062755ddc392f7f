//! What varies within a material: its textures, and the mesh's colours.

use glam::Vec3;

use super::interpolator::{Footprint, Interpolator};
use super::planes::Plane;
use super::point::BATCH;
use super::sampler::{FetchScratch, Sampler};
use crate::mesh::Submesh;
use crate::picture::Encoding;
use crate::scene::{Material, Slot, Transparency};
use crate::simd::*;
use crate::sort;

/// The maps and vertex attributes that shading reads, as far as a mesh has the coordinates for them.
pub(crate) struct TextureBindings<'a> {
    samplers: [Option<Sampler<'a>>; Slot::ALL.len()],
    /// A bit for each of those that is there.
    bound: u32,
    /// The same bits in groups, whose maps have the same texels under any point.
    groups: Vec<u32>,
    /// Which sets of texture coordinates are interpolated.
    pub uv_sets: [bool; 2],
    pub vertex_colors: bool,
    /// Whether those are places on the frame's colour ramp.
    pub scalars: bool,
    normal_scale: f32,
    clearcoat_normal_scale: f32,
}

impl<'a> TextureBindings<'a> {
    /// Vertex colours go with the base colour. Alpha is the rasterizer's matter.
    pub fn new(material: &'a Material, submesh: &Submesh, wanted: impl Fn(Slot) -> bool) -> Self {
        let bind = |slot: Slot| {
            let texture = material.map(slot).filter(|_| submesh.has_uvs && slot != Slot::Opacity && wanted(slot));
            let sampler = Sampler::new(texture?, slot.encoding());
            Some(if slot == Slot::Occlusion { sampler.red_only() } else { sampler })
        };
        let samplers = Slot::ALL.map(bind);
        let slots_where = |holds: &dyn Fn(&Sampler<'a>) -> bool| {
            samplers.iter().rev().fold(0, |bits, sampler| bits << 1 | u32::from(sampler.as_ref().is_some_and(holds)))
        };
        let mut groups: Vec<u32> =
            samplers.iter().flatten().map(|first| slots_where(&|other| other.lies_like(first))).collect();
        sort::by(&mut groups, Ord::cmp);
        groups.dedup();
        Self {
            uv_sets: [0, 1].map(|set| samplers.iter().flatten().any(|sampler| sampler.uv_set() == set)),
            bound: slots_where(&|_| true),
            groups,
            samplers,
            vertex_colors: material.vertex_colors && submesh.has_colors && wanted(Slot::BaseColor),
            scalars: false,
            normal_scale: material.normal_scale,
            clearcoat_normal_scale: material.clearcoat_normal_scale,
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
        texels: &mut TexelBatch,
        fetches: &mut FetchScratch,
    ) {
        texels.filled = self.bound;
        for &group in &self.groups {
            let slots =
                || (0..Slot::ALL.len()).take_while(|slot| group >> slot != 0).filter(|slot| group >> slot & 1 == 1);
            let members = || slots().filter_map(|slot| Some((slot, self.samplers[slot].as_ref()?)));
            let Some((_, first)) = members().next() else { continue };
            let footprints = footprints[first.uv_set()];
            first.locate(simd, footprints, fetches);
            members().for_each(|(_, sampler)| sampler.prefetch(simd, fetches));
            for (slot, sampler) in members() {
                sampler.read(simd, fetches, &mut texels.texels[slot][..footprints.len()]);
            }
        }
    }

    /// The normal map whose texture coordinates the tangents follow.
    pub fn tangent_map(&self) -> Option<&Sampler<'a>> {
        self.get(Slot::Normal).or(self.get(Slot::ClearcoatNormal))
    }

    /// Tangent-space normal mapping. As MikkTSpace asks, the normal and tangent are used as interpolated,
    /// without normalising. The normal comes still divided by w.
    #[inline(always)]
    pub fn apply_normal_map<S: Simd>(
        &self,
        interpolator: &Interpolator<S>,
        (texels, slot): (TexelFactors<'_>, Slot),
        tangents: &[Plane<S>; 4],
        normal: Vec3s<S>,
    ) -> Vec3s<S> {
        let (simd, normal) = (interpolator.w.token(), normal * interpolator.w);
        let tilt = if slot == Slot::Normal { self.normal_scale } else { self.clearcoat_normal_scale };
        let scale = Vec3::new(tilt, tilt, 1.0);
        let local = texels.get(simd, slot).mul_add(Vec3s::splat(simd, 2.0 * scale), Vec3s::splat(simd, -scale));
        let tangent = interpolator.read_vector(tangents);
        let bitangent = normal.cross(tangent) * interpolator.read(&tangents[3]);
        tangent.fma(local.x, bitangent.fma(local.y, normal * local.z))
    }
}

/// What each slot's map shows at a batch of points.
#[derive(Default)]
pub(crate) struct TexelBatch {
    texels: Box<[[StoredVec3; BATCH]; Slot::ALL.len()]>,
    /// A bit for each slot that was filled. The others are white.
    filled: u32,
}

impl TexelBatch {
    #[inline(always)]
    pub fn factors(&self, nth: usize) -> TexelFactors<'_> {
        TexelFactors(Some((self, nth)))
    }

    /// The base colour's slot must then be set for every vector.
    #[inline(always)]
    pub fn set_base_color(&mut self, nth: usize, color: StoredVec3) {
        self.texels[Slot::BaseColor as usize][nth] = color;
        self.filled |= 1 << Slot::BaseColor as u32;
    }
}

/// The factors on a material's values at sixteen points.
#[derive(Clone, Copy)]
pub(crate) struct TexelFactors<'a>(Option<(&'a TexelBatch, usize)>);

impl TexelFactors<'_> {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, slot: Slot) -> Vec3s<S> {
        match self.0 {
            Some((batch, nth)) if batch.filled >> slot as u32 & 1 == 1 => batch.texels[slot as usize][nth].load(simd),
            _ => Vec3s::splat(simd, Vec3::ONE),
        }
    }
}

/// The factors of a material's alpha.
pub(crate) struct AlphaSources<'a> {
    pub opacity: f32,
    /// The base colour's alpha, and the opacity map.
    pub maps: [Option<Sampler<'a>>; 2],
    pub vertex_alpha: bool,
}

impl<'a> AlphaSources<'a> {
    pub fn new(material: &'a Material, submesh: &Submesh) -> Self {
        let counts = material.transparency != Transparency::Opaque;
        let bind = |slot: Slot| {
            let texture = material.map(slot).filter(|_| counts && submesh.has_uvs)?;
            match texture.image.is_translucent() {
                true => Some(Sampler::new(texture, Encoding::Alpha)),
                false => (slot == Slot::Opacity).then(|| Sampler::new(texture, Encoding::Linear).red_only()),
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
}
