//! A metallic-roughness material's layers, put together as Khronos's glTF Sample Renderer does.
//!
//! From the bottom: a diffuse or transmitting base; the mirror of a non-metal over it, or metal in place of both;
//! sheen; and a clear coat. Each layer takes its Fresnel share of the light, and leaves the rest to those below.

use glam::Vec3;

use super::ambient::Occlusion;
use super::dfg::{self, Albedo};
use super::lighting::{Layer, Lighting};
use super::pbr::fifth_power;
use super::point::SurfacePoint;
use super::textures::TexelFactors;
use crate::scene::{Material, Reflection, Slot};
use crate::simd::*;

pub(crate) struct PbrParameters {
    base_color: Vec3,
    /// The base colour under ambient light.
    ambient_color: Vec3,
    emission: Vec3,
    metallic: f32,
    pub roughness: f32,
    /// Of a non-metal.
    f0: Vec3,
    specular_weight: f32,
    /// Whether that or its map may be under 1.
    has_weak_mirror: bool,
    /// Whether `f0` has three equal parts, and no map.
    has_grey_mirror: bool,
    occlusion_strength: f32,
    pub clearcoat: f32,
    clearcoat_roughness: f32,
    sheen: Vec3,
    sheen_roughness: f32,
    pub transmission: f32,
}

/// Sixteen points whose direct light has been summed, and what else their colour depends on.
pub(crate) struct PbrPoint<'a, S: Simd> {
    pub point: &'a SurfacePoint<S>,
    /// Read only under a clear coat.
    pub coat_normal: Vec3s<S>,
    /// Present where shadows fall.
    pub face_normal: Option<&'a Vec3s<S>>,
    pub occlusion: Occlusion<S>,
    pub texels: TexelFactors<'a>,
}

/// What leaves a surface toward the eye is `light`, plus `transmittance` times what lies behind it.
pub(crate) struct Radiance<S: Simd> {
    pub light: Vec3s<S>,
    pub transmittance: Vec3s<S>,
}

impl PbrParameters {
    /// A Phong material becomes a plain non-metal, with a highlight of about the same width.
    pub fn new(material: &Material) -> Self {
        if material.reflection != Reflection::Pbr {
            let has_highlight = material.specular.0 != Vec3::ZERO;
            let roughness =
                if has_highlight { super::phong::roughness_of(material.reflection, material.shininess) } else { 0.65 };
            let plain = Material {
                reflection: Reflection::Pbr,
                roughness,
                emission: material.emission,
                ..Material::matte(material.diffuse)
            };
            return Self::new(&plain);
        }
        let (reflectance, tint) = ((material.ior - 1.0) / (material.ior + 1.0), material.specular_tint.0);
        Self {
            base_color: material.diffuse.0,
            ambient_color: material.ambient.unwrap_or(material.diffuse).0,
            emission: material.emission.0,
            metallic: material.metallic,
            roughness: material.roughness,
            f0: reflectance * reflectance * tint,
            specular_weight: material.specular_weight,
            has_weak_mirror: material.specular_weight < 1.0 || material.specular_weight_map.is_some(),
            has_grey_mirror: tint.min_element() == tint.max_element() && material.specular_tint_map.is_none(),
            occlusion_strength: material.occlusion_strength,
            clearcoat: material.clearcoat,
            clearcoat_roughness: material.clearcoat_roughness,
            sheen: material.sheen.0,
            sheen_roughness: material.sheen_roughness,
            transmission: material.transmission,
        }
    }

    #[simd]
    pub fn shade<S: Simd>(&self, simd: S, lighting: &Lighting<'_>, at: &PbrPoint<'_, S>) -> Radiance<S> {
        let PbrPoint { point, texels, .. } = at;
        let (white, ambient) = (Vec3s::splat(simd, Vec3::ONE), &lighting.ambience.pbr);
        let (normal, to_viewer) = (point.normal.normalize(), lighting.to_viewer(simd, point.position));
        let (n_dot_v, roughness) = (normal.dot(to_viewer).saturate(), point.roughness);
        let tint = texels.get(simd, Slot::BaseColor);
        let base = Vec3s::splat(simd, self.base_color) * tint;
        let metallic = texels.get(simd, Slot::MetallicRoughness).z * self.metallic;
        let f0 = (Vec3s::splat(simd, self.f0) * texels.get(simd, Slot::SpecularTint)).saturate();
        let weight = texels.get(simd, Slot::SpecularWeight).x * self.specular_weight;
        let transmission = texels.get(simd, Slot::Transmission).x * self.transmission;

        // A baked map and true visibility tell of the same hollows, so the darker stands.
        let baked = (texels.get(simd, Slot::Occlusion).x - 1.0).fma(self.occlusion_strength, 1.0);
        let occlusion = Occlusion {
            diffuse: at.occlusion.diffuse.at_most(Vec3s::grey(baked)),
            specular: at.occlusion.specular.at_most(baked),
        };

        // The light from all around.
        let [irradiance, mirrored] = ambient.both(simd, [normal, to_viewer.mirrored_about(normal)], roughness);
        let (irradiance, mirrored) = (irradiance * occlusion.diffuse, mirrored * occlusion.specular);
        let (albedo, grazing) = (dfg::albedo(simd, n_dot_v, roughness), fifth_power(-n_dot_v + 1.0));
        let red = multiple_scattering(f0.x, weight, roughness, grazing, &albedo);
        let [green, blue] = match self.has_grey_mirror {
            true => [red; 2],
            false => unrolled!(2, |nth| multiple_scattering([f0.y, f0.z][nth], weight, roughness, grazing, &albedo)),
        };
        let fresnel = Vec3s::new(red, green, blue);

        // The base, under both kinds of light.
        let gain = F32s::splat(simd, lighting.ambience.pbr_gain);
        let mut direct = point.diffuse_light * gain * (white - f0 * weight);
        if self.has_weak_mirror {
            direct = lighting.on_layer(simd, Layer::GrazingDiffuse, point, at.face_normal).fma(-weight + 1.0, direct);
        }
        let scattered = direct * base + irradiance * Vec3s::splat(simd, self.ambient_color) * tint * (white - fresnel);
        let highlight = point.specular_light.mul_add(f0, point.grazing_light) * (weight * gain);
        let dielectric = scattered.fma(-transmission + 1.0, mirrored.mul_add(fresnel, highlight));
        let mut radiance = Radiance { light: dielectric, transmittance: Vec3s::splat(simd, Vec3::ZERO) };
        if self.transmission > 0.0 {
            radiance.transmittance = base.saturate() * (white - fresnel) * transmission.fma(-metallic, transmission);
        }
        if self.metallic > 0.0 {
            let f0 = [base.x, base.y, base.z];
            let [x, y, z] =
                unrolled!(3, |nth| multiple_scattering(f0[nth].saturate(), white.x, roughness, grazing, &albedo));
            let fresnel = Vec3s::new(x, y, z);
            let metal = mirrored.mul_add(fresnel, point.specular_light.mul_add(base, point.grazing_light) * gain);
            radiance.light = dielectric.lerp(metal, metallic);
        }

        if self.sheen != Vec3::ZERO {
            self.add_sheen(simd, lighting, at, (n_dot_v, irradiance), &mut radiance);
        }
        radiance.light = Vec3s::splat(simd, self.emission).mul_add(texels.get(simd, Slot::Emission), radiance.light);
        if self.clearcoat > 0.0 {
            self.add_clearcoat(simd, lighting, at, (to_viewer, occlusion.specular), &mut radiance);
        }
        radiance
    }

    /// Its lobe is so wide that irradiance serves for the light from all around.
    #[simd]
    fn add_sheen<S: Simd>(
        &self,
        simd: S,
        lighting: &Lighting<'_>,
        at: &PbrPoint<'_, S>,
        (n_dot_v, irradiance): (F32s<S>, Vec3s<S>),
        radiance: &mut Radiance<S>,
    ) {
        let color = (Vec3s::splat(simd, self.sheen) * at.texels.get(simd, Slot::Sheen)).saturate();
        let roughness = at.texels.get(simd, Slot::SheenRoughness).x * self.sheen_roughness;
        let albedo = dfg::sheen_albedo(simd, n_dot_v, roughness);
        let direct = lighting.on_layer(simd, Layer::Sheen, &SurfacePoint { roughness, ..*at.point }, at.face_normal);
        let below = color.max_element().fma(-albedo, 1.0);
        radiance.light = radiance.light.fma(below, irradiance.fma(albedo, direct) * color);
        radiance.transmittance = radiance.transmittance * below;
    }

    #[simd]
    fn add_clearcoat<S: Simd>(
        &self,
        simd: S,
        lighting: &Lighting<'_>,
        at: &PbrPoint<'_, S>,
        (to_viewer, occlusion): (Vec3s<S>, F32s<S>),
        radiance: &mut Radiance<S>,
    ) {
        /// Of an index of 1.5.
        const F0: f32 = 0.04;
        let normal = at.coat_normal.normalize();
        let roughness = at.texels.get(simd, Slot::ClearcoatRoughness).y * self.clearcoat_roughness;
        let fresnel = fifth_power(-normal.dot(to_viewer).saturate() + 1.0).fma(1.0 - F0, F0);
        let weight = at.texels.get(simd, Slot::Clearcoat).x * self.clearcoat * fresnel;
        let direct =
            lighting.on_layer(simd, Layer::Clearcoat, &SurfacePoint { normal, roughness, ..*at.point }, at.face_normal);
        let mirrored = lighting.ambience.pbr.radiance(simd, to_viewer.mirrored_about(normal), roughness);
        radiance.light = radiance.light.lerp(mirrored.fma(occlusion, direct), weight);
        radiance.transmittance = radiance.transmittance * (-weight + 1.0);
    }
}

/// The share of the light from all around that the GGX lobe returns, with Fdez-Agüera's terms for the light that
/// bounces more than once among the microfacets. Without them, rough metal is too dark.
#[inline(always)]
fn multiple_scattering<S: Simd>(
    f0: F32s<S>,
    weight: F32s<S>,
    roughness: F32s<S>,
    grazing: F32s<S>,
    albedo: &Albedo<S>,
) -> F32s<S> {
    let fresnel = f0.lerp(f0.at_least(-roughness + 1.0), grazing);
    let once = fresnel.fma(albedo.scale, albedo.bias) * weight;
    // Each further bounce returns this much of what the one before did: a geometric series.
    let mean_fresnel = f0.fma(20.0 / 21.0, 1.0 / 21.0);
    once / mean_fresnel.fma(weight * (albedo.scale + albedo.bias - 1.0), 1.0)
}
