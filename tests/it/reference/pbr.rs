//! The metallic-roughness model of glTF, layered as Khronos's Sample Renderer does it: a diffuse base under a
//! non-metal's mirror, or metal in place of both; then sheen; then a clear coat.

use std::f64::consts::PI;

use glam::{DVec3, DVec4};

use super::microfacets::{charlie, fresnel, ggx, integral};
use super::surface::rgb;
use super::texture::Map;
use super::{Estimate, Surface, Surroundings};

/// A perfect mirror would show a lamp, which has no size, in no pixel.
const LEAST_ROUGHNESS: f64 = 0.05;
/// How far a renderer's table may be off in the share of light that sheen returns.
const SHEEN_TOLERANCE: f64 = 0.02;

/// A material at one point, with its maps applied.
pub struct Pbr {
    base_color: DVec3,
    emission: DVec3,
    metallic: f64,
    roughness: f64,
    /// What a non-metal mirrors head on, before its weight.
    f0: DVec3,
    specular_weight: f64,
    sheen: DVec3,
    sheen_roughness: f64,
    /// The share of an even light that white sheen returns.
    sheen_albedo: f64,
    /// The clear coat's share of the light, by its Fresnel term.
    coat: f64,
    coat_roughness: f64,
    estimate: Estimate,
    /// Multiplies the tolerances. Within 6° of grazing, integrals change too fast for a small table or a short sum.
    grazing: f64,
}

impl Pbr {
    pub fn new(
        surface: &Surface,
        texel: impl Fn(&Option<Map>) -> DVec4,
        n: DVec3,
        v: DVec3,
        estimate: Estimate,
    ) -> Self {
        let material = &surface.material;
        let (ior, metallic_roughness) = (f64::from(material.ior), texel(&surface.metallic_roughness_map));
        let specular_tint = rgb(material.specular_tint) * texel(&surface.specular_tint_map).truncate();
        let sheen = rgb(material.sheen) * texel(&surface.sheen_map).truncate();
        let sheen_roughness = f64::from(material.sheen_roughness) * texel(&surface.sheen_roughness_map).w;
        let sheen_albedo = || integral(1.0, n, v, |l| DVec3::splat(charlie(sheen_roughness, [n, v, l]))).x.min(1.0);
        let clearcoat = f64::from(material.clearcoat) * texel(&surface.clearcoat_map).x;
        Self {
            base_color: rgb(material.diffuse) * texel(&surface.texture).truncate(),
            emission: rgb(material.emission),
            metallic: f64::from(material.metallic) * metallic_roughness.z,
            roughness: f64::from(material.roughness) * metallic_roughness.y,
            f0: (((ior - 1.0) / (ior + 1.0)).powi(2) * specular_tint).min(DVec3::ONE),
            specular_weight: f64::from(material.specular_weight) * texel(&surface.specular_weight_map).w,
            sheen,
            sheen_roughness,
            sheen_albedo: if sheen == DVec3::ZERO { 0.0 } else { sheen_albedo() },
            coat: clearcoat * fresnel(DVec3::splat(0.04), n.dot(v)).x,
            coat_roughness: f64::from(material.clearcoat_roughness) * texel(&surface.clearcoat_roughness_map).y,
            estimate,
            grazing: (0.1 / n.dot(v)).clamp(1.0, 20.0),
        }
    }

    pub fn emission(&self) -> DVec3 {
        self.emission * (1.0 - self.coat)
    }

    /// The BRDF times n·l, and times π so that intensity 1 lights white to white.
    pub fn under_lamp(&self, directions @ [n, v, l]: [DVec3; 3]) -> DVec3 {
        if n.dot(v) <= 0.0 {
            return self.undefined();
        }
        let lobe = |roughness: f64| DVec3::splat(ggx(roughness.max(LEAST_ROUGHNESS), directions));
        let (specular, v_dot_h) = (lobe(self.roughness), v.dot((l + v).normalize()));
        let dielectric = mix(self.base_color / PI, specular, self.specular_weight * fresnel(self.f0, v_dot_h));
        let metal = specular * fresnel(self.base_color, v_dot_h);
        let sheen = if self.sheen == DVec3::ZERO { 0.0 } else { charlie(self.sheen_roughness, directions) };
        self.layered(dielectric, metal, DVec3::splat(sheen), lobe(self.coat_roughness)) * n.dot(l) * PI
    }

    /// Karis's split sum, with both sums as integrals. `ambient` stands for the base colour in the diffuse term.
    pub fn in_surroundings(&self, surroundings: &Surroundings, ambient: DVec3, n: DVec3, v: DVec3) -> DVec3 {
        if surroundings.is_dark() {
            return DVec3::ZERO;
        } else if n.dot(v) <= 0.0 {
            return self.undefined();
        }
        let mirrored = |roughness: f64| surroundings.mean_about((-v).reflect(n), roughness.max(1e-3));
        let (irradiance, specular) = (surroundings.mean_about(n, 1.0), mirrored(self.roughness));
        let dielectric = mix(ambient * irradiance, specular, self.albedo(self.f0, self.specular_weight, n, v));
        let metal = specular * self.albedo(self.base_color, 1.0, n, v);
        let sheen = irradiance * (self.sheen_albedo + self.leeway(SHEEN_TOLERANCE));
        let coat = if self.coat == 0.0 { DVec3::ZERO } else { mirrored(self.coat_roughness) };
        self.layered(dielectric, metal, sheen, coat) * (1.0 + self.leeway(surroundings.tolerance()))
    }

    /// The share of an even light that the GGX lobe returns, as Fdez-Agüera has it.
    fn albedo(&self, f0: DVec3, weight: f64, n: DVec3, v: DVec3) -> DVec3 {
        let roughness = self.roughness.max(1e-3);
        let scattered_once = |f0: DVec3| {
            integral(roughness, n, v, |l| fresnel(f0, v.dot((l + v).normalize())) * ggx(roughness, [n, v, l]))
        };
        // He lets F₀ itself rise toward grazing angles, the more the smoother the surface is.
        let raised = f0 + (1.0 - roughness - f0).max(DVec3::ZERO) * (1.0 - n.dot(v)).powi(5);
        // What even a white lobe loses bounces again and again, each time with the mean Fresnel term.
        let (lost, mean_fresnel) = (1.0 - scattered_once(DVec3::ONE), f0 + (1.0 - f0) / 21.0);
        weight * scattered_once(raised) / (1.0 - weight * mean_fresnel * lost)
    }

    /// From the light that each layer would return by itself.
    fn layered(&self, dielectric: DVec3, metal: DVec3, white_sheen: DVec3, coat: DVec3) -> DVec3 {
        let under_sheen = 1.0 - self.sheen.max_element() * (self.sheen_albedo - self.leeway(SHEEN_TOLERANCE));
        (dielectric.lerp(metal, self.metallic) * under_sheen + self.sheen * white_sheen).lerp(coat, self.coat)
    }

    fn leeway(&self, tolerance: f64) -> f64 {
        self.estimate.leeway(tolerance * self.grazing)
    }

    /// A vertex normal can face away from the viewer, where a BRDF has no meaning. Any light passes there.
    fn undefined(&self) -> DVec3 {
        DVec3::splat(self.estimate.leeway(1e9).max(0.0))
    }
}

fn mix(base: DVec3, layer: DVec3, share: DVec3) -> DVec3 {
    base + (layer - base) * share
}
