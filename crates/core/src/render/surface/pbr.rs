//! The lobes of the glTF specification's BRDF under one light, times π so that white light on white is white.
//!
//! The base is Lambert's diffuse term under a Cook-Torrance microfacet lobe, with the GGX distribution D, Smith's
//! height-correlated visibility term V, and Schlick's Fresnel term. With Schlick's weight s = (1 - v·h)⁵, it is
//!
//! ```text
//! (1 - F₀) diffuse (1 - s)  +  F₀ π D V (1 - s)  +  F₉₀ π D V s
//! ```
//!
//! The three terms' light is summed apart from their colours, as diffuse, specular and grazing light. So it
//! can be evaluated at the corners, for flat and Gouraud shading, and still meet a texture at each pixel.

use super::light::LightSample;
use super::point::LightAccumulator;
use crate::simd::*;

/// A perfect mirror would show a light of no size in no pixel.
pub(super) const LEAST_ROUGHNESS: f32 = 0.05;
/// Below this, sheen's lobe shrinks to the silhouette, and shows in no pixel.
pub(super) const LEAST_SHEEN_ALPHA: f32 = 0.005;

/// Adds one light to the base's three terms.
#[inline(always)]
pub(super) fn reflect<S: Simd, const N: usize>(
    light: &LightSample<S, N>,
    roughness: Interleaved<S, N>,
    points: &mut LightAccumulator<S, N>,
) {
    let cosines = Cosines::new(light, points);
    let (lobe, grazing) = (cosines.ggx(roughness), cosines.grazing());
    let head_on = light.irradiance.fma(-grazing, light.irradiance);
    points.diffuse_light = light.color.fma(head_on, points.diffuse_light);
    points.specular_light = light.color.fma(head_on * lobe, points.specular_light);
    points.grazing_light = light.color.fma(light.irradiance * grazing * lobe, points.grazing_light);
}

pub(super) struct Cosines<S: Simd, const N: usize> {
    n_dot_l: Interleaved<S, N>,
    n_dot_v: Interleaved<S, N>,
    v_dot_h_squared: Interleaved<S, N>,
    n_dot_h_squared: Interleaved<S, N>,
}

impl<S: Simd, const N: usize> Cosines<S, N> {
    /// The half vector's follow from the others: |l + v| = 2 v·h, and n·h = (n·l + n·v) / |l + v|.
    #[inline(always)]
    pub fn new(light: &LightSample<S, N>, points: &LightAccumulator<S, N>) -> Self {
        let (n_dot_l, n_dot_v) = (light.n_dot_l.at_least(0.0), points.n_dot_v.at_least(1e-4));
        let v_dot_h_squared = (light.half_length_squared(points) * 0.25).at_least(1e-8);
        // With n·v as it is, or a normal that faces away would mirror every light behind it.
        let sum = (n_dot_l + points.n_dot_v).at_least(0.0);
        let n_dot_h_squared = (sum * sum / (v_dot_h_squared * 4.0)).at_most(1.0);
        Self { n_dot_l, n_dot_v, v_dot_h_squared, n_dot_h_squared }
    }

    /// Schlick's weight.
    #[inline(always)]
    pub fn grazing(&self) -> Interleaved<S, N> {
        fifth_power(-self.v_dot_h_squared.sqrt() + 1.0)
    }

    /// π D V.
    #[inline(always)]
    pub fn ggx(&self, roughness: Interleaved<S, N>) -> Interleaved<S, N> {
        let &Self { n_dot_l, n_dot_v, n_dot_h_squared, .. } = self;
        // GGX: π D = α² / ggx².
        let alpha = roughness * roughness;
        let (alpha_squared, rest) = (alpha * alpha, alpha.fma(-alpha, 1.0));
        let ggx = n_dot_h_squared.fma(alpha_squared, -n_dot_h_squared + 1.0);
        // Smith: V = 1 / (2 smith).
        let smith = n_dot_l.fma(
            (n_dot_v * n_dot_v).fma(rest, alpha_squared).sqrt(),
            n_dot_v * (n_dot_l * n_dot_l).fma(rest, alpha_squared).sqrt(),
        );
        alpha_squared * 0.5 / (ggx * ggx * smith)
    }

    /// π D V for sheen: Estevez and Kulla's "Charlie" distribution, with Ashikhmin's visibility term.
    #[inline(always)]
    pub fn charlie(&self, roughness: Interleaved<S, N>) -> Interleaved<S, N> {
        let &Self { n_dot_l, n_dot_v, n_dot_h_squared, .. } = self;
        let (exponent, sine_squared) =
            ((roughness * roughness).at_least(LEAST_SHEEN_ALPHA).recip(), (-n_dot_h_squared + 1.0).at_least(1e-8));
        let power =
            Interleaved(unrolled!(N, |nth| exp2((log2(sine_squared.0[nth]) * exponent.0[nth] * 0.5).at_least(-60.0))));
        (exponent + 2.0) * power / (n_dot_l.fma(-n_dot_v, n_dot_l + n_dot_v) * 8.0)
    }
}

/// π D V, with α along the first and the second of three axes. The third is the normal.
#[inline(always)]
pub(super) fn anisotropic_ggx<S: Simd>(
    axes: [Vec3s<S>; 3],
    ways: [Vec3s<S>; 2],
    [along, across]: [F32s<S>; 2],
) -> F32s<S> {
    let [l, v] = unrolled!(2, |nth| Vec3s::new(
        ways[nth].dot(axes[0]),
        ways[nth].dot(axes[1]),
        ways[nth].dot(axes[2]).at_least(1e-4)
    ));
    let half = (l + v).normalize();
    let (slopes, stretch) = (
        Vec3s::new(half.x / along, half.y / across, half.z),
        Vec3s::new(along, across, F32s::splat(along.token(), 1.0)),
    );
    let (ggx, smith) = (slopes.dot(slopes), l.z.fma((v * stretch).length(), v.z * (l * stretch).length()));
    (along * across * ggx * ggx * smith * 2.0).recip()
}

#[inline(always)]
pub(super) fn fifth_power<T: Copy + std::ops::Mul<Output = T>>(x: T) -> T {
    (x * x) * (x * x) * x
}
