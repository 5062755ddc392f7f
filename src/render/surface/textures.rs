//! What varies within a material: its textures, and the mesh's colours.

use glam::Vec3;

use super::planes::Plane;
use super::point::BATCH;
use super::sampler::{FetchScratch, Footprint, Sampler};
use crate::mesh::Style;
use crate::picture::Encoding;
use crate::render::geometry::ScreenProjection;
use crate::render::screen::SUBPIXELS;
use crate::scene::{Material, Texture};
use crate::simd::*;

/// Sixteen points of the screen, each on its triangle, at which planes can be read.
#[derive(Clone, Copy)]
pub(crate) struct Interpolator<S: Simd> {
    /// From the planes' origin.
    local: [F32s<S>; 2],
    /// The plane of 1 / w, which all others are divided by.
    divisor: Plane<S>,
    w: F32s<S>,
}

impl<S: Simd> Interpolator<S> {
    #[inline(always)]
    pub fn new(local: [F32s<S>; 2], divisor: Plane<S>) -> Self {
        Self {
            local,
            divisor,
            w: divisor.at(local[0], local[1]).at_least(ScreenProjection::LEAST_INVERSE_DEPTH).recip(),
        }
    }

    #[inline(always)]
    pub fn read(&self, plane: &Plane<S>) -> F32s<S> {
        plane.at(self.local[0], self.local[1]) * self.w
    }

    /// From the first three.
    #[inline(always)]
    pub fn read_vector(&self, planes: &[Plane<S>; 4]) -> Vec3s<S> {
        Vec3s::new(self.read(&planes[0]), self.read(&planes[1]), self.read(&planes[2]))
    }

    #[inline(always)]
    pub fn footprint(&self, [u, v]: &[Plane<S>; 2]) -> Footprint<S> {
        let at = [self.read(u), self.read(v)];
        // The quotient rule needs no neighbouring lanes, which may hold other triangles.
        let per_pixel = self.w * SUBPIXELS as f32;
        let across =
            [at[0].fma(-self.divisor.per_x, u.per_x) * per_pixel, at[1].fma(-self.divisor.per_x, v.per_x) * per_pixel];
        let down =
            [at[0].fma(-self.divisor.per_y, u.per_y) * per_pixel, at[1].fma(-self.divisor.per_y, v.per_y) * per_pixel];
        Footprint { at, across, down }
    }
}

/// The factors on a material's colours at sixteen points.
#[derive(Clone, Copy)]
pub(crate) struct TexelFactors<S: Simd> {
    pub base: Vec3s<S>,
    pub specular: Vec3s<S>,
    pub emission: Vec3s<S>,
    /// Roughness in y, and metallic in z.
    pub finish: Vec3s<S>,
}

impl<S: Simd> TexelFactors<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let white = Vec3s::splat(simd, Vec3::ONE);
        Self { base: white, specular: white, emission: white, finish: white }
    }
}

/// What a material's maps show at a batch of points. Those that it lacks stay white.
pub(crate) struct TintBatch<S: Simd> {
    pub base: [Vec3s<S>; BATCH],
    specular: [Vec3s<S>; BATCH],
    emission: [Vec3s<S>; BATCH],
    pub finish: [Vec3s<S>; BATCH],
    pub normal: [Vec3s<S>; BATCH],
}

impl<S: Simd> TintBatch<S> {
    #[inline(always)]
    pub fn white(simd: S) -> Self {
        let white = [Vec3s::splat(simd, Vec3::ONE); BATCH];
        Self { base: white, specular: white, emission: white, finish: white, normal: white }
    }

    #[inline(always)]
    pub fn get(&self, nth: usize) -> TexelFactors<S> {
        TexelFactors {
            base: self.base[nth],
            specular: self.specular[nth],
            emission: self.emission[nth],
            finish: self.finish[nth],
        }
    }
}

/// A material's maps, as far as a mesh has the coordinates for them.
pub(crate) struct TextureBindings<'a> {
    base: Option<Sampler<'a>>,
    specular: Option<Sampler<'a>>,
    emission: Option<Sampler<'a>>,
    finish: Option<Sampler<'a>>,
    pub normal: Option<Sampler<'a>>,
    normal_scale: f32,
    /// The factors of opacity: the texture's alpha, and the opacity map.
    alphas: [Option<Sampler<'a>>; 2],
    pub vertex_colors: bool,
    pub vertex_alpha: bool,
}

impl<'a> TextureBindings<'a> {
    pub fn new(material: &'a Material, style: &Style, bends_normals: bool) -> Self {
        let usable = |map: &'a Option<Texture>| map.as_ref().filter(|_| style.has_uvs);
        let sampler = |map, encoding| usable(map).map(|texture| Sampler::new(texture, encoding));
        let has_alpha = |texture: &&Texture| texture.image.is_translucent();
        let may_see_through = material.transparency != crate::scene::Transparency::Opaque;
        let alpha = |texture: &'a Texture| {
            Sampler::new(texture, if has_alpha(&texture) { Encoding::Alpha } else { Encoding::Linear })
        };
        Self {
            base: sampler(&material.texture, Encoding::Srgb),
            specular: sampler(&material.specular_map, Encoding::Srgb),
            emission: sampler(&material.emission_map, Encoding::Srgb),
            finish: sampler(&material.metallic_roughness_map, Encoding::Linear),
            normal: if bends_normals { sampler(&material.normal_map, Encoding::Linear) } else { None },
            normal_scale: material.normal_scale,
            alphas: [usable(&material.texture).filter(has_alpha), usable(&material.opacity_map)]
                .map(|map| map.filter(|_| may_see_through).map(alpha)),
            vertex_colors: material.vertex_colors && style.has_colors,
            vertex_alpha: material.vertex_colors && style.has_alpha && may_see_through,
        }
    }

    /// The maps that shading reads.
    fn maps(&self) -> [&Option<Sampler<'a>>; 5] {
        [&self.base, &self.specular, &self.emission, &self.finish, &self.normal]
    }

    pub fn reads_uvs(&self) -> bool {
        self.maps().iter().any(|map| map.is_some())
    }

    pub fn reads_uv_set(&self, set: usize) -> bool {
        self.maps().into_iter().flatten().any(|map| map.uv_set() == set)
    }

    pub fn has_base_map(&self) -> bool {
        self.base.is_some()
    }

    pub fn reads_uvs_for_alpha(&self) -> bool {
        self.alphas.iter().any(Option::is_some)
    }

    /// The factor on roughness where light is evaluated away from the pixels: the mean of its map.
    pub fn mean_roughness_factor(&self) -> f32 {
        self.finish.as_ref().map_or(1.0, Sampler::mean_green)
    }

    /// From the footprints in each set of texture coordinates.
    pub fn read_maps<S: Simd>(
        &self,
        simd: S,
        footprints: [&[Footprint<S>]; 2],
        texels: &mut TintBatch<S>,
        fetches: &mut FetchScratch,
    ) {
        let TintBatch { base, specular, emission, finish, normal } = texels;
        for (map, colors) in self.maps().into_iter().zip([base, specular, emission, finish, normal]) {
            if let Some(sampler) = map {
                sampler.sample(simd, footprints[sampler.uv_set()], colors, fetches);
            }
        }
    }

    /// As MikkTSpace asks, the normal and tangent are used as interpolated, without normalising.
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

    /// `uvs` holds u and v of each set.
    #[inline(always)]
    pub fn alpha<S: Simd>(
        &self,
        interpolator: &Interpolator<S>,
        uvs: &[[Plane<S>; 2]; 2],
        vertex_alpha: &Plane<S>,
        fetches: &mut FetchScratch,
    ) -> F32s<S> {
        let simd = interpolator.w.token();
        let mut alpha =
            if self.vertex_alpha { interpolator.read(vertex_alpha).saturate() } else { F32s::splat(simd, 1.0) };
        for sampler in self.alphas.iter().flatten() {
            let mut texels = [Vec3s::splat(simd, Vec3::ZERO)];
            sampler.sample(simd, &[interpolator.footprint(&uvs[sampler.uv_set()])], &mut texels, fetches);
            alpha *= texels[0].x;
        }
        alpha
    }
}
