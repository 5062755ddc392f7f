//! The second sum of the split-sum approximation: how much of a uniform light each lobe returns.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use crate::picture::CellImage;
use crate::simd::*;

const SIDE: usize = 32;
/// The integrals are sums over half vectors: so many rings, and so many steps round half of each.
const RINGS: usize = 24;
const STEPS: usize = 4;

/// Scale and bias, in 16 bits each.
static GGX: LazyLock<CellImage> = LazyLock::new(|| {
    table(ggx_half_vectors, |view, roughness, half_vectors| {
        let [scale, bias] =
            ggx_albedo(view, roughness, half_vectors).to_array().map(|part| (part * 65535.0 + 0.5) as u32);
        scale | bias << 16
    })
});

static SHEEN: LazyLock<CellImage> =
    LazyLock::new(|| table(charlie_half_vectors, |view, _, half_vectors| charlie_albedo(view, half_vectors).to_bits()));

/// Across is √(n·v), which keeps detail at grazing angles, and down is roughness.
fn table(half_vectors: fn(f32) -> Vec<Vec3>, texel: fn(Vec3, f32, &[Vec3]) -> u32) -> CellImage {
    let texels = (0..SIDE).flat_map(|row| {
        let roughness = row as f32 / (SIDE - 1) as f32;
        let half_vectors = half_vectors(roughness);
        (0..SIDE).map(move |column| {
            let root = (column as f32 / (SIDE - 1) as f32).max(0.02);
            texel(Vec3::new((1.0 - root * root * root * root).sqrt(), 0.0, root * root), roughness, &half_vectors)
        })
    });
    CellImage::new(SIDE, &Vec::from_iter(texels))
}

/// GGX returns F₀ × `scale` + F₉₀ × `bias`.
pub(super) struct Albedo<S: Simd> {
    pub scale: F32s<S>,
    pub bias: F32s<S>,
}

#[inline(always)]
pub(super) fn albedo<S: Simd>(simd: S, n_dot_v: F32s<S>, roughness: F32s<S>) -> Albedo<S> {
    let quad = GGX.quad(simd, [n_dot_v.sqrt(), roughness]);
    let [scale, bias] = unrolled!(2, |half| {
        let bits =
            unrolled!(4, |corner| if half == 0 { quad.texels[corner] & 0xffff } else { quad.texels[corner] >> 16 });
        quad.mix(unrolled!(4, |corner| bits[corner].bitcast::<I32s<S>>().to_float())) * (1.0 / 65535.0)
    });
    Albedo { scale, bias }
}

#[inline(always)]
pub(super) fn sheen_albedo<S: Simd>(simd: S, n_dot_v: F32s<S>, roughness: F32s<S>) -> F32s<S> {
    SHEEN.quad(simd, [n_dot_v.sqrt(), roughness]).float()
}

/// From each ring's cosine, by the ring's place in 0..1.
fn half_vectors(cosine: impl Fn(f32) -> f32) -> Vec<Vec3> {
    let ring = |nth: usize| {
        let cosine = cosine((nth as f32 + 0.5) / RINGS as f32);
        let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
        // Odd rings are staggered.
        let around = move |step: usize| {
            libm::sincosf(PI * (step as f32 + 0.25) / STEPS as f32 + (nth % 2) as f32 * FRAC_PI_2 / STEPS as f32)
        };
        (0..STEPS).map(around).map(move |(sin, cos)| Vec3::new(sine * cos, sine * sin, cosine))
    };
    (0..RINGS).flat_map(ring).collect()
}

/// Distributed as D n·h.
fn ggx_half_vectors(roughness: f32) -> Vec<Vec3> {
    let alpha = roughness * roughness;
    half_vectors(|u| ((1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u)).sqrt())
}

/// Distributed as the sheen lobe's D n·h.
fn charlie_half_vectors(roughness: f32) -> Vec<Vec3> {
    let alpha = (roughness * roughness).max(super::pbr::LEAST_SHEEN_ALPHA);
    half_vectors(|u| (1.0 - libm::powf(u, 2.0 * alpha / (2.0 * alpha + 1.0))).sqrt())
}

/// For each half vector that gives a light above the surface: n·l, v·h, and the weight of V in the mean.
fn reflections(view: Vec3, half_vectors: &[Vec3]) -> impl Iterator<Item = (f32, f32, f32)> {
    half_vectors.iter().filter_map(move |half| {
        let v_dot_h = view.dot(*half);
        let n_dot_l = 2.0 * v_dot_h * half.z - view.z;
        (n_dot_l > 0.0).then(|| (n_dot_l, v_dot_h, 4.0 * n_dot_l * v_dot_h / half.z / half_vectors.len() as f32))
    })
}

fn ggx_albedo(view: Vec3, roughness: f32, half_vectors: &[Vec3]) -> Vec2 {
    let alpha_squared = roughness * roughness * roughness * roughness;
    let root = |cosine: f32| (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt();
    let term = |(n_dot_l, v_dot_h, weight): (f32, f32, f32)| {
        let (visibility, m) = (0.5 / (n_dot_l * root(view.z) + view.z * root(n_dot_l)), 1.0 - v_dot_h);
        let schlick = m * m * m * m * m;
        Vec2::new(1.0 - schlick, schlick) * visibility * weight
    };
    let sum: Vec2 = reflections(view, half_vectors).map(term).sum();
    sum / sum.element_sum().max(1.0)
}

fn charlie_albedo(view: Vec3, half_vectors: &[Vec3]) -> f32 {
    let term = |(n_dot_l, _, weight): (f32, f32, f32)| weight / (4.0 * (n_dot_l + view.z - n_dot_l * view.z));
    reflections(view, half_vectors).map(term).sum::<f32>().min(1.0)
}
