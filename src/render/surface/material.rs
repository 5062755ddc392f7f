//! A material under a frame's ambient light, with a kind of shading.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;

use super::phong::Highlight;
use super::point::SurfacePoint;
use super::textures::{TexelFactors, TextureBindings};
use crate::mesh::{Primitive, Style};
use crate::render::geometry::PassKind;
use crate::render::geometry::{ClusterInstance, Pass};
use crate::scene::{Material, Object, Reflection, Shading, Transparency};
use crate::simd::*;

/// A frame's distinct material states.
#[derive(Default)]
pub(crate) struct MaterialStates<'a> {
    list: Vec<MaterialState<'a>>,
    /// For each object in turn, the material state of each of its mesh's styles.
    of_style: Vec<u32>,
    known: HashMap<(usize, Shading, Style), u32>,
    any_blend: bool,
}

impl<'a> MaterialStates<'a> {
    /// Gives the instance's `first_style`. Makes now what the mesh will need, so that no tile has to.
    pub fn add(&mut self, object: &'a Object, kind: PassKind, ambient_light: Vec3) -> usize {
        let (first, mesh) = (self.of_style.len(), &*object.mesh.0);
        for style in &mesh.topology.clusters.styles {
            let source = object.material(style.material);
            let key = (Arc::as_ptr(source).addr(), object.shading, Style { material: 0, ..*style });
            let number = *self.known.entry(key).or_insert_with(|| {
                self.list.push(MaterialState::new(source, object.shading, style, kind, ambient_light));
                self.list.len() as u32 - 1
            });
            self.of_style.push(number);
            self.any_blend |= self.get(number).alpha_mode == AlphaMode::Blend;

            let textures = &self.get(number).textures;
            if textures.reads_uvs() || textures.reads_uvs_for_alpha() {
                mesh.topology.uvs();
            }
            if let Some(map) = &textures.normal
                && let Ok(Some(normals)) = object.vertex_normals()
            {
                normals.tangents(mesh, map.uv_set());
            }
        }
        first
    }

    #[inline(always)]
    pub fn number(&self, pass: &Pass<'_>, item: ClusterInstance) -> u32 {
        let (instance, cluster) = pass.cluster(item);
        self.of_style[instance.first_style + cluster.style as usize]
    }

    pub fn get(&self, number: u32) -> &MaterialState<'a> {
        &self.list[number as usize]
    }

    pub fn any_blend(&self) -> bool {
        self.any_blend
    }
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
}

/// How the rasterizer treats a material.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    Cutout(f32),
    Blend,
}

/// Fragments with the same material state are shaded together, whichever objects they belong to.
pub(crate) struct MaterialState<'a> {
    pub mode: ShadingMode,
    pub primitive: Primitive,
    /// Whether vertex normals are interpolated, where the method leaves that open.
    pub smooth: bool,
    pub textures: TextureBindings<'a>,
    pub opacity: f32,
    alpha_mode: AlphaMode,
    emission: Vec3,
    /// Already multiplied by the ambient light.
    ambient: Vec3,
    diffuse: Vec3,
    specular: Vec3,
    pub(super) highlight: Option<Highlight>,
    /// Set for the metallic-roughness model.
    pub pbr: Option<PbrParameters>,
}

#[derive(Clone, Copy)]
pub(crate) struct PbrParameters {
    pub metallic: f32,
    pub roughness: f32,
}

impl<'a> MaterialState<'a> {
    fn new(source: &'a Material, shading: Shading, style: &Style, kind: PassKind, ambient_light: Vec3) -> Self {
        let smooth = style.lit && shading.reads_vertex_normals();
        let is_surface = style.primitive == Primitive::Triangle;
        let mode = match shading {
            _ if kind == PassKind::Data => ShadingMode::Normals,
            // A stroke has no face to take a normal from.
            _ if !is_surface && !smooth => ShadingMode::Unlit,
            Shading::Normals => ShadingMode::Normals,
            _ if source.unlit => ShadingMode::Unlit,
            Shading::Flat => ShadingMode::Flat,
            Shading::Gouraud => ShadingMode::Gouraud,
            Shading::Phong => ShadingMode::Phong,
            Shading::Derivative => ShadingMode::Derivative,
        };
        let textures =
            TextureBindings::new(source, style, is_surface && matches!(shading, Shading::Phong | Shading::Normals));
        let whole = source.opacity == 1.0 && !textures.vertex_alpha && !textures.reads_uvs_for_alpha();
        let ambient = source.ambient.unwrap_or(source.diffuse).0 * ambient_light;
        Self {
            mode,
            primitive: style.primitive,
            smooth,
            textures,
            opacity: source.opacity,
            alpha_mode: match source.transparency {
                Transparency::Cutout(threshold) if !whole => AlphaMode::Cutout(threshold),
                Transparency::Blend if !whole => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            emission: source.emission.0,
            ambient: if mode == ShadingMode::Unlit { source.diffuse.0 } else { ambient },
            diffuse: source.diffuse.0,
            specular: source.specular.0,
            pbr: (source.reflection == Reflection::Pbr && mode != ShadingMode::Unlit)
                .then_some(PbrParameters { metallic: source.metallic, roughness: source.roughness }),
            highlight: (source.specular.0 != Vec3::ZERO).then(|| Highlight::new(source.reflection, source.shininess)),
        }
    }

    /// How many of diffuse, specular and grazing light its colour depends on.
    pub fn light_terms(&self) -> usize {
        if self.pbr.is_some() { 3 } else { 2 }
    }

    pub fn alpha_mode_in(&self, kind: PassKind) -> AlphaMode {
        match (self.alpha_mode, kind) {
            (AlphaMode::Blend, PassKind::Data) => AlphaMode::Opaque,
            // A map holds one depth, so a blended surface casts a whole shadow or none.
            (AlphaMode::Blend, PassKind::Shadow) => AlphaMode::Cutout(0.5),
            (alpha_mode, _) => alpha_mode,
        }
    }

    /// The colour of a point that has been illuminated, unclamped.
    #[inline(always)]
    pub fn color<S: Simd>(&self, simd: S, point: &SurfacePoint<S>) -> Vec3s<S> {
        self.phong_color(simd, point, &TexelFactors::none(simd))
    }

    #[inline(always)]
    pub fn phong_color<S: Simd>(&self, simd: S, point: &SurfacePoint<S>, texels: &TexelFactors<S>) -> Vec3s<S> {
        let matte = point.diffuse_light.mul_add(Vec3s::splat(simd, self.diffuse), Vec3s::splat(simd, self.ambient));
        let (specular, emission) =
            (Vec3s::splat(simd, self.specular) * texels.specular, Vec3s::splat(simd, self.emission) * texels.emission);
        matte.mul_add(texels.base, point.specular_light.mul_add(specular, emission))
    }

    /// The same for the metallic-roughness model, whose terms [`pbr`](super::pbr) gives.
    #[inline(always)]
    pub fn pbr_color<S: Simd>(
        &self,
        simd: S,
        pbr: PbrParameters,
        point: &SurfacePoint<S>,
        texels: &TexelFactors<S>,
    ) -> Vec3s<S> {
        const DIELECTRIC: f32 = 0.04;
        let (metallic, base) = (texels.finish.z * pbr.metallic, Vec3s::splat(simd, self.diffuse) * texels.base);
        let matte = point.diffuse_light.mul_add(base, Vec3s::splat(simd, self.ambient) * texels.base);
        let dielectric = Vec3s::splat(simd, Vec3::splat(DIELECTRIC));
        let head_on = (base - dielectric).fma(metallic, dielectric);
        let gloss = point
            .specular_light
            .mul_add(head_on, Vec3s::splat(simd, self.emission).mul_add(texels.emission, point.grazing_light));
        matte.fma((-metallic + 1.0) * (1.0 - DIELECTRIC), gloss)
    }
}
