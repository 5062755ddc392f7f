//! A metallic-roughness material's layers, put together as Khronos's glTF Sample Renderer does.
//!
//! From the bottom: a diffuse or transmitting base; the mirror of a non-metal over it, or metal in place of both;
//! a thin film on those mirrors; sheen; and a clear coat. Each layer takes its Fresnel share of the light, and leaves the rest to those below.

use glam::Vec3;

use super::ambient::Occlusion;
use super::dfg::{self, Albedo};
use super::lighting::{Layer, Lighting};
use super::pbr::{LEAST_ROUGHNESS, fifth_power};
use super::point::SurfacePoint;
use super::textures::TexelFactors;
use super::thin_film::Film;
use crate::angle;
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
    is_solid: bool,
    pub diffuse_transmission: f32,
    diffuse_transmission_color: Vec3,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: [f32; 2],
    pub anisotropy: f32,
    /// Its cosine and sine.
    anisotropy_rotation: [f32; 2],
}

/// Sixteen points whose direct light has been summed, and what else their colour depends on.
pub(crate) struct PbrPoint<'a, S: Simd> {
    pub point: &'a SurfacePoint<S>,
    /// Read only under a clear coat.
    pub coat_normal: Vec3s<S>,
    /// Present where shadows fall.
    pub face_normal: Option<&'a Vec3s<S>>,
    pub occlusion: Occlusion<S>,
    /// On the far side, where light comes through and anything blocks it.
    pub occlusion_behind: Option<&'a Occlusion<S>>,
    /// For anisotropy: the tangent, and the bitangent's sign.
    pub tangent: &'a [F32s<S>; 4],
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
            is_solid: material.thickness > 0.0,
            diffuse_transmission: material.diffuse_transmission,
            diffuse_transmission_color: material.diffuse_transmission_color.0,
            iridescence: material.iridescence,
            iridescence_ior: material.iridescence_ior,
            iridescence_thickness: material.iridescence_thickness,
            anisotropy: material.anisotropy,
            anisotropy_rotation: <[f64; 2]>::from(angle::sin_cos(90.0 - f64::from(material.anisotropy_rotation)))
                .map(|part| part as f32),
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

        let occlusion =
            at.occlusion.at_most((texels.get(simd, Slot::Occlusion).x - 1.0).fma(self.occlusion_strength, 1.0));
        let (mut mirror_normal, mut specular_light, mut grazing_light) =
            (normal, point.specular_light, point.grazing_light);
        if self.anisotropy > 0.0 {
            [mirror_normal, specular_light, grazing_light] = self.brushed(simd, lighting, at);
        }

        // The light from all around.
        let [irradiance, mirrored] = ambient.both(simd, [normal, to_viewer.mirrored_about(mirror_normal)], roughness);
        let (irradiance, mirrored) = (occlusion.irradiance(irradiance), occlusion.mirrored(mirrored));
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
        let lit_around = irradiance * Vec3s::splat(simd, self.ambient_color) * tint;
        let mut scattered = direct * base + lit_around * (white - fresnel);
        if self.diffuse_transmission > 0.0 {
            let share = texels.get(simd, Slot::DiffuseTransmission).x * self.diffuse_transmission;
            scattered = scattered.lerp(self.scattered_through(simd, lighting, at) * (white - fresnel), share);
        }
        let highlight = specular_light.mul_add(f0, grazing_light) * (weight * gain);
        let dielectric = scattered.fma(-transmission + 1.0, mirrored.mul_add(fresnel, highlight));
        let mut radiance = Radiance { light: dielectric, transmittance: Vec3s::splat(simd, Vec3::ZERO) };
        if self.transmission > 0.0 {
            radiance.transmittance = base.saturate() * (white - fresnel) * transmission.fma(-metallic, transmission);
            if self.is_solid {
                // Its far face is not drawn, and mirrors as much again.
                radiance.transmittance = radiance.transmittance * (white - fresnel);
            }
        }
        if self.metallic > 0.0 {
            let f0 = [base.x, base.y, base.z];
            let [x, y, z] =
                unrolled!(3, |nth| multiple_scattering(f0[nth].saturate(), white.x, roughness, grazing, &albedo));
            let fresnel = Vec3s::new(x, y, z);
            let metal = mirrored.mul_add(fresnel, specular_light.mul_add(base, grazing_light) * gain);
            radiance.light = dielectric.lerp(metal, metallic);
        }

        if self.iridescence > 0.0 {
            let bare = scattered / (white - fresnel).at_least(Vec3s::splat(simd, Vec3::splat(1e-3)));
            let below = Radiance { light: bare * (-transmission + 1.0), transmittance: base.saturate() * transmission };
            let lobe = (specular_light + grazing_light).fma(gain, mirrored);
            self.add_film(simd, at, (n_dot_v, metallic), [f0, base, lobe], &below, &mut radiance);
        }
        if self.sheen != Vec3::ZERO {
            let beyond = occlusion.irradiance(ambient.irradiance(simd, to_viewer.mirrored_about(normal)));
            let irradiance = irradiance.lerp(beyond, F32s::splat(simd, 0.3));
            self.add_sheen(simd, lighting, at, (n_dot_v, irradiance), &mut radiance);
        }
        radiance.light = Vec3s::splat(simd, self.emission).mul_add(texels.get(simd, Slot::Emission), radiance.light);
        if self.clearcoat > 0.0 {
            self.add_clearcoat(simd, lighting, at, (to_viewer, &occlusion), &mut radiance);
        }
        radiance
    }

    /// The normal that the surroundings are mirrored about, and the lamps' specular and grazing light.
    #[simd]
    fn brushed<S: Simd>(&self, simd: S, lighting: &Lighting<'_>, at: &PbrPoint<'_, S>) -> [Vec3s<S>; 3] {
        let (PbrPoint { point, tangent, .. }, [cos, sin]) = (at, self.anisotropy_rotation);
        let (normal, to_viewer) = (point.normal.normalize(), lighting.to_viewer(simd, point.position));
        let (texel, zero) = (at.texels.get(simd, Slot::Anisotropy), F32s::splat(simd, 0.0));
        let [x, y] = if at.texels.has(Slot::Anisotropy) {
            [texel.x.fma(2.0, -1.0), texel.y.fma(2.0, -1.0)]
        } else {
            [texel.x, zero]
        };
        let bitangent = normal.cross(Vec3s::truncate(**tangent));
        let along =
            bitangent.cross(normal).fma(x * cos - y * sin, bitangent * ((x * sin + y * cos) * tangent[3])).normalize();
        let (strength, roughness) = (texel.z * self.anisotropy, point.roughness.at_least(LEAST_ROUGHNESS));
        let alphas = [(roughness * roughness).lerp(zero + 1.0, strength * strength), roughness * roughness];
        let [specular, grazing] = lighting.on_brushed(simd, point, (along, alphas), at.face_normal);

        // Each groove is a cylinder, which mirrors as if it faced the viewer.
        let (groove, kept) = (normal.cross(along), strength.fma(point.roughness - 1.0, 1.0));
        let facing = groove.cross(to_viewer).cross(groove);
        [facing.lerp(normal, (kept * kept) * (kept * kept)).normalize(), specular, grazing]
    }

    /// What a thin wall scatters of the light on its far side.
    #[simd]
    fn scattered_through<S: Simd>(&self, simd: S, lighting: &Lighting<'_>, at: &PbrPoint<'_, S>) -> Vec3s<S> {
        let back = SurfacePoint { normal: -at.point.normal.normalize(), ..*at.point };
        let behind = -*at.face_normal.unwrap_or(&at.point.normal);
        let face_normal = at.face_normal.and(Some(&behind));
        let mut around = lighting.ambience.pbr.irradiance(simd, back.normal);
        if let Some(occlusion) = at.occlusion_behind {
            around = occlusion.irradiance(around);
        }
        let color =
            Vec3s::splat(simd, self.diffuse_transmission_color) * at.texels.get(simd, Slot::DiffuseTransmissionColor);
        (around + lighting.on_layer(simd, Layer::Diffuse, &back, face_normal)) * color
    }

    /// Its reflectance takes the place of Fresnel's term, over a non-metal and over a metal. `below` is the base alone.
    #[simd]
    fn add_film<S: Simd>(
        &self,
        simd: S,
        at: &PbrPoint<'_, S>,
        (n_dot_v, metallic): (F32s<S>, F32s<S>),
        [f0, metal_f0, lobe]: [Vec3s<S>; 3],
        below: &Radiance<S>,
        radiance: &mut Radiance<S>,
    ) {
        let [thinnest, thickest] = self.iridescence_thickness;
        let thickness = at.texels.get(simd, Slot::IridescenceThickness).y.fma(thickest - thinnest, thinnest);
        let share = (at.texels.get(simd, Slot::Iridescence).x * self.iridescence).only(thickness.simd_gt(0.0));
        let film = Film::new(simd, self.iridescence_ior, thickness, n_dot_v);
        let (mut mirrored, mut kept) = (film.reflectance(f0), -metallic + 1.0);
        kept *= -mirrored.max_element().at_most(1.0) + 1.0;
        if self.metallic > 0.0 {
            mirrored = mirrored.lerp(film.reflectance(metal_f0), metallic);
        }
        radiance.light = radiance.light.lerp(below.light.fma(kept, lobe * mirrored), share);
        radiance.transmittance = radiance.transmittance.lerp(below.transmittance * kept, share);
    }

    /// Its lobe is so wide that irradiance serves for the light from all around: mostly that on the surface, and some about
    /// the mirror direction, where Khronos's renderer reads it.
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
        (to_viewer, occlusion): (Vec3s<S>, &Occlusion<S>),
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
        let direct = if let Some([_, bounced]) = occlusion.bounced { direct + bounced } else { direct };
        radiance.light = radiance.light.lerp(mirrored.fma(occlusion.specular, direct), weight);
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
