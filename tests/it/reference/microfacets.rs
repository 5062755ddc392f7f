//! The lobes of the glTF specification's appendix B and of `KHR_materials_sheen`, and integrals over them.
//!
//! `n`, `v` and `l` are unit vectors: the normal, toward the viewer and toward the light. `h` is halfway between the
//! last two.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

/// Schlick's Fresnel term.
pub fn fresnel(f0: DVec3, cosine: f64) -> DVec3 {
    f0 + (1.0 - f0) * (1.0 - cosine.clamp(0.0, 1.0)).powi(5)
}

/// GGX's D.
pub fn distribution(roughness: f64, n_dot_h: f64) -> f64 {
    let alpha_squared = roughness.powi(4);
    alpha_squared / (PI * (n_dot_h.powi(2) * (alpha_squared - 1.0) + 1.0).powi(2))
}

/// The specular BRDF without its Fresnel term: D G / (4 n·l n·v), with Smith's height-correlated G.
pub fn ggx(roughness: f64, [n, v, l]: [DVec3; 3]) -> f64 {
    let lambda = |cosine: f64| ((1.0 + roughness.powi(4) * (cosine.powi(-2) - 1.0)).sqrt() - 1.0) / 2.0;
    let smith = 1.0 / (1.0 + lambda(n.dot(v)) + lambda(n.dot(l)));
    distribution(roughness, n.dot((l + v).normalize())) * smith / (4.0 * n.dot(l) * n.dot(v))
}

/// The sheen BRDF: the Charlie distribution, with Ashikhmin's visibility term.
pub fn charlie(roughness: f64, [n, v, l]: [DVec3; 3]) -> f64 {
    let (exponent, sine) = (roughness.powi(-2), n.cross((l + v).normalize()).length());
    (2.0 + exponent) * sine.powf(exponent) / TAU / (4.0 * (n.dot(l) + n.dot(v) - n.dot(l) * n.dot(v)))
}

/// The integral of `f(l)` × n·l over the hemisphere. Its steps are closest in the GGX lobe of this roughness.
pub fn integral(roughness: f64, n: DVec3, v: DVec3, f: impl Fn(DVec3) -> DVec3) -> DVec3 {
    const STEPS: u32 = 400;
    let (tangent, bitangent) = n.any_orthonormal_pair();
    let step = |nth: u32| {
        // A golden-angle spiral of half vectors, whose density is D n·h.
        let share = (f64::from(nth) + 0.5) / f64::from(STEPS);
        let (sin, cos) = (f64::from(nth) * PI * (3.0 - 5f64.sqrt())).sin_cos();
        let slope = roughness.powi(2) * (share / (1.0 - share)).sqrt();
        let h = (n + slope * (cos * tangent + sin * bitangent)).normalize();
        let (l, density) = ((-v).reflect(h), distribution(roughness, n.dot(h)) * n.dot(h) / (4.0 * v.dot(h)));
        if n.dot(l) > 0.0 { f(l) * n.dot(l) / density } else { DVec3::ZERO }
    };
    (0..STEPS).map(step).sum::<DVec3>() / f64::from(STEPS)
}
