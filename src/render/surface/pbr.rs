//! The metallic-roughness BRDF of the glTF specification, times π so that white light on white is white.
//!
//! It is Lambert's diffuse term under a Cook-Torrance microfacet lobe, with the GGX distribution D, Smith's
//! visibility term V, and Schlick's Fresnel term. With Schlick's weight s = (1 - v·h)⁵, it comes to
//!
//! ```text
//! 0.96 (1 - metallic) base (1 - s)  +  F₀ π D V (1 - s)  +  π D V s,    F₀ = mix(0.04, base, metallic)
//! ```
//!
//! The three terms' light is summed apart from their colours, as diffuse, specular and grazing light. So it
//! can be evaluated at the corners, for flat and Gouraud shading, and still meet a texture at each pixel.

use glam::Vec3;

use super::light::LightSample;
use super::point::LightAccumulator;
use crate::simd::*;

/// A perfect mirror would show a light of no size in no pixel.
pub(super) const LEAST_ROUGHNESS: f32 = 0.05;

/// Adds one light.
#[inline(always)]
pub(super) fn reflect<S: Simd, const N: usize>(
    light: &LightSample<S, N>,
    roughness: Interleaved<S, N>,
    points: &mut LightAccumulator<S, N>,
) {
    // The half vector's cosines follow from the others: |l + v| = 2 v·h, and n·h = (n·l + n·v) / |l + v|.
    let (n_dot_l, n_dot_v) = (light.n_dot_l.at_least(0.0), points.n_dot_v.at_least(1e-4));
    let v_dot_h_squared = (light.half_length_squared(points) * 0.25).at_least(1e-8);
    let n_dot_h_squared = ((n_dot_l + n_dot_v) * (n_dot_l + n_dot_v) / (v_dot_h_squared * 4.0)).at_most(1.0);

    // GGX: π D = α² / ggx².
    let alpha = roughness * roughness;
    let (alpha_squared, rest) = (alpha * alpha, alpha.fma(-alpha, 1.0));
    let ggx = n_dot_h_squared.fma(alpha_squared, -n_dot_h_squared + 1.0);

    // Smith, with masking and shadowing apart: V = 1 / smith.
    let smith = (n_dot_l + (n_dot_l * n_dot_l).fma(rest, alpha_squared).sqrt())
        * (n_dot_v + (n_dot_v * n_dot_v).fma(rest, alpha_squared).sqrt());
    let lobe = alpha_squared / (ggx * ggx * smith);

    // Schlick.
    let grazing = fifth_power(-v_dot_h_squared.sqrt() + 1.0);
    let head_on = light.irradiance.fma(-grazing, light.irradiance);
    points.diffuse_light = light.color.fma(head_on, points.diffuse_light);
    points.specular_light = light.color.fma(head_on * lobe, points.specular_light);
    points.grazing_light = light.color.fma(light.irradiance * grazing * lobe, points.grazing_light);
}

/// Adds what the surface mirrors of its surroundings, without which metal is black but for its
/// highlights. They are the ambient light, and in the studio also a bright ceiling over a dim floor.
#[inline(always)]
pub(super) fn mirror_surroundings<S: Simd, const N: usize>(
    ambient: Vec3,
    studio: bool,
    roughness: Interleaved<S, N>,
    points: &mut LightAccumulator<S, N>,
) {
    let simd = roughness.token();
    let mut light = InterleavedVec3::splat(simd, ambient);
    if studio {
        let mirrored =
            points.normal.scale(points.n_dot_v * 2.0) - points.twice_to_viewer.scale(Interleaved::splat(simd, 0.5));
        // Roughness blurs the horizon.
        let above = ((mirrored.y + 0.3) / roughness.fma(2.0, 0.12) + 0.5).saturate();
        let sky = above * above * above.fma(-2.0, 3.0) * mirrored.x.fma(-0.25, mirrored.y.fma(0.15, 0.5));
        light = InterleavedVec3::splat(simd, Vec3::new(0.96, 0.98, 1.0)).fma(sky + 0.05, light);
    }
    let grazing = fifth_power(-points.n_dot_v.saturate() + 1.0) * (-roughness + 1.0);
    points.specular_light = light.fma(-grazing + 1.0, points.specular_light);
    points.grazing_light = light.fma(grazing, points.grazing_light);
}

#[inline(always)]
fn fifth_power<S: Simd, const N: usize>(x: Interleaved<S, N>) -> Interleaved<S, N> {
    (x * x) * (x * x) * x
}
