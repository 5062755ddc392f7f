//! What varies within a material: its textures, and the mesh's colours.

use glam::Vec3;

use super::cube_map::CubeMap;
use super::interpolator::{Footprint, Interpolator};
use super::planes::Plane;
use super::point::BATCH;
use super::sampler::{FetchScratch, Placement, Reading, Sampler, TexelRow};
use crate::mesh::Submesh;
use crate::picture::{Encoding, Mipmap};
use crate::render::color_space::ColorSpace;
use crate::scene::{Mapping, Material, Slot, Texture, Transparency};
use crate::simd::*;

/// For each slot, where its red lies among a [`TexelBatch`]'s rows, or would if it were read.
type SlotRows = [u8; Slot::ALL.len()];

/// The first three rows are white, and the next three are for the base colour under vertex colours.
const WHITE: u8 = 0;
const TINTED: u8 = 3;
const SAMPLED: usize = 6;
/// So many that each slot could have three.
const ROWS: usize = SAMPLED + 3 * Slot::ALL.len();

/// The maps and vertex attributes that shading reads, as far as a mesh has the coordinates for them.
pub(crate) struct TextureBindings {
    /// One for each group of maps that lie alike.
    samplers: Vec<Sampler>,
    rows: SlotRows,
    /// The set of texture coordinates that the tangents follow, if a normal map or anisotropy needs them.
    pub tangent_uv_set: Option<usize>,
    /// Which sets of texture coordinates are interpolated.
    pub uv_sets: [bool; 2],
    /// Set if directions take the place of the first.
    pub cube: Option<CubeMap>,
    pub vertex_colors: bool,
    /// Whether those are places on the frame's colour ramp.
    pub scalars: bool,
    normal_scale: f32,
    clearcoat_normal_scale: f32,
}

impl TextureBindings {
    /// Vertex colours go with the base colour. Alpha is the rasterizer's matter.
    pub fn new(material: &Material, submesh: &Submesh, space: ColorSpace, wanted: impl Fn(Slot) -> bool) -> Self {
        let is_cube = material.mapping == Mapping::Cube;
        let is_laid =
            |slot: Slot| if is_cube { slot == Slot::BaseColor } else { submesh.has_uvs && slot != Slot::Opacity };
        let map = |slot: Slot| material.map(slot).filter(|_| is_laid(slot) && wanted(slot));
        let colors = Slot::ALL.into_iter().filter(|slot| slot.encoding() == Encoding::Srgb);
        let slots = colors.chain(Slot::ALL.into_iter().filter(|slot| slot.encoding() != Encoding::Srgb));
        let mut alike = Vec::<Vec<(Slot, &Texture)>>::new();
        for (slot, texture) in slots.filter_map(|slot| Some((slot, map(slot)?))) {
            let has_room = |group: &&mut Vec<(Slot, &Texture)>| {
                let channels: usize = group.iter().map(|(slot, _)| slot.parts().len()).sum();
                Placement::of(group[0].1) == Placement::of(texture)
                    && channels + slot.parts().len() <= Mipmap::MOST_CHANNELS
            };
            match alike.iter_mut().find(has_room) {
                Some(group) => group.push((slot, texture)),
                None => alike.push(vec![(slot, texture)]),
            }
        }
        let together = |group: &[_]| {
            if group.len() > 1 && Sampler::may_interleave(&readings(group, space)) { group.len() } else { 1 }
        };
        let (mut samplers, mut rows, mut first) = (Vec::new(), [WHITE; _], SAMPLED);
        for group in alike.iter().flat_map(|group| group.chunks(together(group))) {
            let (sampler, mut row) = (Sampler::new(&readings(group, space)), first);
            for &(slot, _) in group {
                rows[slot as usize] = (row - slot.parts().start) as u8;
                row += slot.parts().len();
            }
            first += sampler.row_count();
            samplers.push(sampler);
        }
        let is_brushed = material.anisotropy > 0.0 && is_laid(Slot::Anisotropy) && wanted(Slot::Anisotropy);
        let brushed_set = is_brushed.then(|| map(Slot::Anisotropy).map_or(0, |texture| texture.uv_set));
        Self {
            uv_sets: [0, 1].map(|set| samplers.iter().any(|sampler| sampler.uv_set() == set)),
            tangent_uv_set: map(Slot::Normal)
                .or(map(Slot::ClearcoatNormal))
                .map(|texture| texture.uv_set)
                .or(brushed_set),
            cube: map(Slot::BaseColor).filter(|_| is_cube).map(|texture| CubeMap::new(texture, material.cube_scale)),
            rows,
            samplers,
            vertex_colors: material.vertex_colors && submesh.has_colors && wanted(Slot::BaseColor),
            scalars: false,
            normal_scale: material.normal_scale,
            clearcoat_normal_scale: material.clearcoat_normal_scale,
        }
    }

    #[inline(always)]
    pub fn has(&self, slot: Slot) -> bool {
        self.rows[slot as usize] != WHITE
    }

    /// Of red, green or blue in a map of plain numbers; 1 if there is none.
    pub fn mean(&self, slot: Slot, part: usize) -> f32 {
        let rows = self.samplers.iter().flat_map(|sampler| (0..sampler.row_count()).map(move |row| (sampler, row)));
        let found = (SAMPLED..).zip(rows).find(|&(row, _)| row == usize::from(self.rows[slot as usize]) + part);
        found.map_or(1.0, |(_, (sampler, reading))| sampler.mean(reading))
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
        texels.slots = self.rows;
        let mut first = SAMPLED;
        for sampler in &self.samplers {
            sampler.sample(simd, footprints[sampler.uv_set()], &mut texels.rows[first..], fetches);
            first += sampler.row_count();
        }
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

fn readings<'a>(maps: &[(Slot, &'a Texture)], space: ColorSpace) -> Vec<Reading<'a>> {
    let of_map = |&(slot, texture): &(Slot, _)| {
        let encoding = if slot.encoding() == Encoding::Srgb { space.encoding() } else { slot.encoding() };
        slot.parts().map(move |part| Reading { texture, encoding, part })
    };
    maps.iter().flat_map(of_map).collect()
}

/// What each slot's map shows at a batch of points.
pub(crate) struct TexelBatch {
    rows: Box<[TexelRow; ROWS]>,
    slots: SlotRows,
}

impl Default for TexelBatch {
    fn default() -> Self {
        Self { rows: Box::new([[Stored([1.0; LANES]); BATCH]; _]), slots: [WHITE; _] }
    }
}

impl TexelBatch {
    #[inline(always)]
    pub fn factors(&self, nth: usize) -> TexelFactors<'_> {
        TexelFactors(Some((self, nth)))
    }

    /// Multiplies the base colour of the first so many vectors.
    #[inline(always)]
    pub fn tint_base_color<S: Simd>(&mut self, simd: S, tints: &[Vec3s<S>]) {
        for (nth, &tint) in (0..BATCH).zip(tints) {
            let StoredVec3(color) = (self.factors(nth).get(simd, Slot::BaseColor) * tint).into();
            self.rows[TINTED.into()..].iter_mut().zip(color).for_each(|(row, part)| row[nth] = part);
        }
        self.slots[Slot::BaseColor as usize] = TINTED;
    }
}

/// The factors on a material's values at sixteen points.
#[derive(Clone, Copy)]
pub(crate) struct TexelFactors<'a>(Option<(&'a TexelBatch, usize)>);

impl TexelFactors<'_> {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn has(&self, slot: Slot) -> bool {
        self.0.is_some_and(|(batch, _)| batch.slots[slot as usize] != WHITE)
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, slot: Slot) -> Vec3s<S> {
        match self.0 {
            Some((batch, nth)) => {
                let first = usize::from(batch.slots[slot as usize]).min(ROWS - 3);
                let [x, y, z] = unrolled!(3, |part| batch.rows[first + part][nth % BATCH].load(simd));
                Vec3s::new(x, y, z)
            }
            None => Vec3s::splat(simd, Vec3::ONE),
        }
    }
}

/// The factors of a material's alpha.
pub(crate) struct AlphaSources {
    pub opacity: f32,
    /// The base colour's alpha, and the opacity map.
    pub maps: [Option<Sampler>; 2],
    pub vertex_alpha: bool,
}

impl AlphaSources {
    pub fn new(material: &Material, submesh: &Submesh) -> Self {
        let counts = material.transparency != Transparency::Opaque;
        let bind = |slot: Slot| {
            let texture =
                material.map(slot).filter(|_| counts && submesh.has_uvs && material.mapping == Mapping::Uv)?;
            let encoding = if texture.image.is_translucent() { Encoding::Alpha } else { Encoding::Linear };
            let has_alpha = encoding == Encoding::Alpha || slot == Slot::Opacity;
            has_alpha.then(|| Sampler::new(&[Reading { texture, encoding, part: 0 }]))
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
