//! A material under a frame's ambient light, with a kind of shading.

use std::sync::LazyLock;

use glam::Vec3;

use super::ambient::{AmbientLight, Occlusion};
use super::pbr_material::PbrParameters;
use super::phong::Highlight;
use super::point::SurfacePoint;
use super::sampler::{Reading, Sampler};
use super::shader::{Binding, BoundShader, Varyings, ViewUniforms};
use super::textures::{AlphaSources, TexelFactors, TextureBindings};
use crate::mesh::{Primitive, Submesh};
use crate::render::color_space::ColorSpace;
use crate::render::effects::glass::Volume;
use crate::render::geometry::{Glass, Pass, PassKind};
use crate::render::outputs::{Output, OutputSet};
use crate::scene::{Material, Object, Reflection, Shading, Slot, Transparency};
use crate::shader::Shader;
use crate::simd::*;

/// What all of a frame's material states are made for.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialSettings {
    pub outputs: OutputSet,
    pub ambient_light: Vec3,
    /// Whether Phong materials become metallic-roughness ones.
    pub all_pbr: bool,
    pub eye_dome: bool,
    pub fixed_function: bool,
    /// A fixed-function mirror shows the others' colours times its reflectance, and their highlights whole.
    pub dimming: Option<f32>,
    /// Eye space's.
    pub unit: f64,
    pub view: ViewUniforms,
}

/// An object's shading, or no light at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShadingMode {
    Unlit,
    Flat,
    Gouraud,
    Phong,
    Derivative,
    Normals,
    FixedFunction,
    Shader,
}

/// How the rasterizer treats a material.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    Cutout(f32),
    Blend,
}

/// Fragments with the same material state are shaded together, whichever objects they belong to.
pub(crate) struct MaterialState {
    pub mode: ShadingMode,
    pub primitive: Primitive,
    /// Whether vertex normals are interpolated, where the mode leaves that open.
    pub smooth: bool,
    pub textures: TextureBindings,
    /// Those that the frame's data outputs read.
    pub data_textures: TextureBindings,
    pub alpha: AlphaSources,
    pub(super) alpha_mode: AlphaMode,
    /// The fraction of the light that its shadow takes, where it is whole.
    shadow_density: f32,
    emission: Vec3,
    pub(super) ambient: Vec3,
    /// That under the ambient lights, or the whole colour if it is unlit.
    ambient_term: Vec3,
    pub diffuse: Vec3,
    /// That in linear light, whatever the frame's colours count.
    pub albedo: Vec3,
    pub(super) specular: Vec3,
    pub(super) shininess: f32,
    pub reflectance: f32,
    pub(super) highlight: Option<Highlight>,
    /// Set for the metallic-roughness model.
    pub pbr: Option<PbrParameters>,
    /// Set where that transmits.
    pub volume: Option<Volume>,
    /// Only points that no light reaches do.
    pub takes_eye_dome: bool,
    pub shader: Option<Box<BoundShader>>,
}

impl MaterialState {
    /// `scale` is the object's.
    pub(super) fn new(
        source: &Material,
        shading: Shading,
        submesh: &Submesh,
        scale: f64,
        settings: &MaterialSettings,
    ) -> Self {
        let smooth = submesh.lit && shading.reads_vertex_normals();
        let is_surface = submesh.primitive == Primitive::Triangle;
        let mode = match shading {
            // A stroke has no face to take a normal from.
            _ if !is_surface && !smooth => ShadingMode::Unlit,
            Shading::Normals => ShadingMode::Normals,
            _ if source.unlit => ShadingMode::Unlit,
            _ if settings.fixed_function => ShadingMode::FixedFunction,
            Shading::Flat => ShadingMode::Flat,
            Shading::Gouraud => ShadingMode::Gouraud,
            Shading::Phong => ShadingMode::Phong,
            Shading::Derivative => ShadingMode::Derivative,
        };
        let is_lit = !matches!(mode, ShadingMode::Unlit | ShadingMode::Normals | ShadingMode::FixedFunction);
        let space = if settings.fixed_function { ColorSpace::Display } else { ColorSpace::Linear };
        let pbr =
            (is_lit && (source.reflection == Reflection::Pbr || settings.all_pbr)).then(|| PbrParameters::new(source));
        let transmission = pbr.as_ref().map_or(0.0, |pbr| pbr.transmission);

        let (outputs, takes_normal_map) =
            (settings.outputs, is_surface && matches!(shading, Shading::Phong | Shading::Normals));
        let textures = TextureBindings::new(source, submesh, space, |slot| {
            let has_layers = is_lit && source.reflection == Reflection::Pbr;
            outputs.has_color()
                && match slot {
                    Slot::BaseColor => true,
                    _ if settings.fixed_function => false,
                    Slot::Emission => true,
                    Slot::Specular => pbr.is_none(),
                    Slot::Normal => takes_normal_map,
                    Slot::ClearcoatNormal | Slot::Anisotropy => has_layers && takes_normal_map,
                    _ => has_layers,
                }
        });
        let mut data_textures = TextureBindings::new(source, submesh, ColorSpace::Linear, |slot| match slot {
            Slot::BaseColor => outputs.contains(Output::Albedo),
            Slot::Normal => outputs.has_normals() && takes_normal_map,
            _ => false,
        });
        data_textures.uv_sets[0] |= outputs.contains(Output::Uv) && submesh.has_uvs && data_textures.cube.is_none();

        let alpha = AlphaSources::new(source, submesh);
        let [emission, ambient, diffuse] = [source.emission, source.ambient.unwrap_or(source.diffuse), source.diffuse]
            .map(|color| space.color(color) * settings.dimming.unwrap_or(1.0));
        Self {
            mode,
            primitive: submesh.primitive,
            smooth,
            textures,
            data_textures,
            alpha_mode: match source.transparency {
                Transparency::Cutout(threshold) if !alpha.is_one() => AlphaMode::Cutout(threshold),
                Transparency::Blend if !alpha.is_one() => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            alpha,
            shadow_density: if transmission > 0.0 { glass_shadow_density(source) } else { 1.0 },
            emission,
            ambient,
            ambient_term: if mode == ShadingMode::Unlit { diffuse } else { ambient * settings.ambient_light },
            diffuse,
            albedo: source.diffuse.0,
            specular: space.color(source.specular),
            shininess: source.shininess,
            reflectance: source.reflectance,
            highlight: (source.specular.0 != Vec3::ZERO).then(|| Highlight::new(source.reflection, source.shininess)),
            pbr,
            volume: (transmission > 0.0).then(|| Volume::new(source, scale, settings.unit)),
            takes_eye_dome: false,
            shader: None,
        }
    }

    /// For an object that is coloured by a scalar: a white satin surface, with the material's own alpha.
    pub(super) fn of_scalars(own: &Material, shading: Shading, submesh: &Submesh, settings: &MaterialSettings) -> Self {
        static WHITE: LazyLock<[Material; 2]> =
            LazyLock::new(|| [false, true].map(|unlit| Material { unlit, ..Material::studio_for(true) }));
        let Self { alpha, alpha_mode, .. } = Self::new(own, shading, submesh, 1.0, settings);
        let colored = Submesh { has_colors: true, ..*submesh };
        let mut state = Self::new(&WHITE[usize::from(own.unlit)], shading, &colored, 1.0, settings);
        (state.textures.scalars, state.data_textures.scalars) = (true, true);
        Self { alpha, alpha_mode, ..state }
    }

    /// For a material that has a fragment shader. Its data outputs are those that it would have without.
    pub(super) fn of_shader(
        shader: &Shader,
        source: &Material,
        object: &Object,
        submesh: &Submesh,
        settings: &MaterialSettings,
    ) -> Self {
        let bare = Material { unlit: true, opacity: source.opacity, vertex_colors: false, ..Material::default() };
        let for_data = MaterialSettings { outputs: settings.outputs.data(), ..*settings };
        let Self { data_textures, albedo, .. } = Self::new(source, object.shading, submesh, 1.0, &for_data);
        let [has_alpha, discards] = shader.0.may_cover_partly();
        let has_alpha = (has_alpha || source.opacity < 1.0) && source.transparency != Transparency::Opaque;
        let alpha_mode = match source.transparency {
            Transparency::Blend if has_alpha => AlphaMode::Blend,
            // A discarded fragment's alpha is negative.
            Transparency::Cutout(threshold) if has_alpha => AlphaMode::Cutout(threshold),
            _ if discards => AlphaMode::Cutout(0.0),
            _ => AlphaMode::Opaque,
        };
        let binding = Binding::new(shader, source, &object.transform, &settings.view);
        let shader = Some(Box::new(BoundShader { binding, varyings: Varyings::new(shader, source, &settings.view) }));
        let unlit = Self::new(&bare, object.shading, submesh, 1.0, settings);
        Self { mode: ShadingMode::Shader, shader, alpha_mode, data_textures, albedo, ..unlit }
    }

    pub fn is_lit(&self) -> bool {
        !matches!(self.mode, ShadingMode::Unlit | ShadingMode::Normals | ShadingMode::Shader)
    }

    /// With no lamp.
    pub fn color_in_the_dark(&self) -> Vec3 {
        self.emission + self.ambient_term
    }

    pub fn is_glass(&self) -> bool {
        self.volume.is_some()
    }

    /// How many of diffuse, specular and grazing light its colour depends on.
    pub fn light_terms(&self) -> usize {
        if self.pbr.is_some() { 3 } else { 2 }
    }

    #[inline]
    pub fn alpha_mode_in(&self, pass: &Pass<'_>) -> AlphaMode {
        match (self.alpha_mode, pass.kind) {
            (AlphaMode::Blend, PassKind::Shadow { .. }) if self.mode == ShadingMode::FixedFunction => AlphaMode::Opaque,
            // A map holds one depth, so in each a surface casts a whole shadow or none.
            (_, PassKind::Shadow { threshold }) if threshold > self.shadow_density => AlphaMode::Cutout(f32::INFINITY),
            (AlphaMode::Blend, PassKind::Shadow { threshold }) => AlphaMode::Cutout(threshold / self.shadow_density),
            // Depth peeling rides on the alpha test.
            (AlphaMode::Opaque, _) | (AlphaMode::Blend, PassKind::Data) => {
                if pass.glass != Glass::Whole && self.is_glass() { AlphaMode::Cutout(0.0) } else { AlphaMode::Opaque }
            }
            (alpha_mode, _) => alpha_mode,
        }
    }

    /// The colour of a Phong point that has been illuminated, unclamped, with no maps.
    #[inline(always)]
    pub fn color<S: Simd>(&self, simd: S, point: &SurfacePoint<S>) -> Vec3s<S> {
        self.phong_color(simd, point, TexelFactors::NONE)
    }

    /// Where the ambient light is the same everywhere.
    #[inline(always)]
    pub fn phong_color<S: Simd>(&self, simd: S, point: &SurfacePoint<S>, texels: TexelFactors<'_>) -> Vec3s<S> {
        self.sum_phong_terms(
            simd,
            [Vec3s::splat(simd, self.ambient_term), point.diffuse_light, point.specular_light],
            texels,
        )
    }

    /// Where it is not.
    #[simd]
    pub fn phong_color_in<S: Simd>(
        &self,
        simd: S,
        ambient: &AmbientLight,
        (point, to_viewer): (&SurfacePoint<S>, Vec3s<S>),
        occlusion: &Occlusion<S>,
        texels: TexelFactors<'_>,
    ) -> Vec3s<S> {
        let (normal, mut specular_light) = (point.normal.normalize(), point.specular_light);
        if let Some(highlight) = self.highlight.as_ref().filter(|_| ambient.has_map()) {
            specular_light = highlight
                .of_environment(simd, ambient, to_viewer.mirrored_about(normal))
                .fma(occlusion.specular, specular_light);
        }
        let ambient_term = ambient.irradiance(simd, normal) * occlusion.diffuse * Vec3s::splat(simd, self.ambient);
        let diffuse_light = if let Some([bounced, _]) = occlusion.bounced {
            point.diffuse_light + bounced
        } else {
            point.diffuse_light
        };
        self.sum_phong_terms(simd, [ambient_term, diffuse_light, specular_light], texels)
    }

    #[inline(always)]
    fn sum_phong_terms<S: Simd>(
        &self,
        simd: S,
        [ambient_term, diffuse_light, specular_light]: [Vec3s<S>; 3],
        texels: TexelFactors<'_>,
    ) -> Vec3s<S> {
        let matte = diffuse_light.mul_add(Vec3s::splat(simd, self.diffuse), ambient_term);
        let specular = Vec3s::splat(simd, self.specular) * texels.get(simd, Slot::Specular);
        let emission = Vec3s::splat(simd, self.emission) * texels.get(simd, Slot::Emission);
        matte.mul_add(texels.get(simd, Slot::BaseColor), specular_light.mul_add(specular, emission))
    }
}

/// Even clear glass bends a part of the light away. Maps count by their mean.
pub(crate) fn glass_shadow_density(material: &Material) -> f32 {
    let mean = |slot: Slot, part| {
        let reading = |texture| Reading { texture, encoding: slot.encoding(), part };
        material.map(slot).map_or(1.0, |texture| Sampler::new(&[reading(texture)]).mean(0))
    };
    let metallic = material.metallic * mean(Slot::MetallicRoughness, 2);
    let clear = material.transmission * mean(Slot::Transmission, 0) * (1.0 - metallic);
    1.0 - 0.75 * clear * material.diffuse.0.max_element().min(1.0)
}
