//! Points of a surface, and the light that reaches them.

use glam::Vec3;

use crate::simd::*;

/// How many vectors of points go through each step of shading before the next step begins: enough to
/// keep the CPU busy, few enough for its first cache. It is a whole number of interleaved groups.
pub(crate) const BATCH: usize = 8;

/// Sixteen points in eye space.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint<S: Simd> {
    pub position: Vec3s<S>,
    /// Of any length, on the side that the viewer sees.
    pub normal: Vec3s<S>,
    pub diffuse_light: Vec3s<S>,
    pub specular_light: Vec3s<S>,
    /// These two are for the metallic-roughness model. Grazing light is the specular light that Fresnel's term
    /// leaves untinted by F₀.
    pub grazing_light: Vec3s<S>,
    pub roughness: F32s<S>,
}

impl<S: Simd> SurfacePoint<S> {
    #[inline(always)]
    pub fn dark(simd: S) -> Self {
        let zero = Vec3s::splat(simd, Vec3::ZERO);
        Self {
            position: zero,
            normal: zero,
            diffuse_light: zero,
            specular_light: zero,
            grazing_light: zero,
            roughness: zero.x,
        }
    }
}

/// Points while their light is summed.
pub(super) struct LightAccumulator<S: Simd, const N: usize> {
    pub position: InterleavedVec3<S, N>,
    /// Of unit length, or zero.
    pub normal: InterleavedVec3<S, N>,
    /// 2 v, with v the unit vector toward the viewer.
    pub twice_to_viewer: InterleavedVec3<S, N>,
    /// normal · v
    pub n_dot_v: Interleaved<S, N>,
    pub diffuse_light: InterleavedVec3<S, N>,
    pub specular_light: InterleavedVec3<S, N>,
    pub grazing_light: InterleavedVec3<S, N>,
}

impl<S: Simd, const N: usize> LightAccumulator<S, N> {
    #[inline(always)]
    pub fn new(simd: S, points: &[SurfacePoint<S>; N], perspective: bool) -> Self {
        let position = InterleavedVec3::new(unrolled!(N, |nth| points[nth].position));
        let normal = InterleavedVec3::new(unrolled!(N, |nth| points[nth].normal));
        let normal = normal.scale(normal.length_over(f32::MIN_POSITIVE).recip());
        let twice_to_viewer = if perspective {
            position.scale(Interleaved::splat(simd, -2.0) / position.length_over(f32::MIN_POSITIVE))
        } else {
            InterleavedVec3::splat(simd, 2.0 * Vec3::Z)
        };
        let dark = InterleavedVec3::splat(simd, Vec3::ZERO);
        let n_dot_v = normal.dot(twice_to_viewer) * 0.5;
        Self {
            position,
            normal,
            twice_to_viewer,
            n_dot_v,
            diffuse_light: dark,
            specular_light: dark,
            grazing_light: dark,
        }
    }
}
