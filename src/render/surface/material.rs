//! A material under a frame's ambient light, with a kind of shading.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;

use super::phong::Highlight;
use super::point::SurfacePoint;
use super::textures::{AlphaSources, TexelFactors, TextureBindings};
use crate::mesh::{Normals, Primitive, Submesh};
use crate::render::geometry::{ClusterInstance, Pass, PassKind};
use crate::render::outputs::{Output, OutputSet};
use crate::scene::{Material, Object, Reflection, Shading, Slot, Transparency};
use crate::simd::*;

/// A frame's distinct material states.
#[derive(Default)]
pub(crate) struct MaterialStates<'a> {
    list: Vec<MaterialState<'a>>,
    /// For each object in turn, the material state of each of its mesh's submeshes.
    of_submesh: Vec<u32>,
    known: HashMap<(usize, Shading, Submesh), u32>,
    any_blend: bool,
}

impl<'a> MaterialStates<'a> {
    /// Gives the instance's `first_material`. Makes now what the mesh will need, so that no tile has to.
    pub fn add(
        &mut self,
        object: &'a Object,
        normals: Option<&Normals>,
        outputs: OutputSet,
        ambient_light: Vec3,
    ) -> usize {
        let (first, mesh) = (self.of_submesh.len(), &*object.mesh.0);
        for submesh in &mesh.topology.clusters.submeshes {
            let source = object.material(submesh.material);
            let key = (Arc::as_ptr(source).addr(), object.shading, Submesh { material: 0, ..*submesh });
            let number = *self.known.entry(key).or_insert_with(|| {
                self.list.push(MaterialState::new(source, object.shading, submesh, outputs, ambient_light));
                self.list.len() as u32 - 1
            });
            self.of_submesh.push(number);

            let MaterialState { textures, data_textures, alpha, alpha_mode, .. } = &self.list[number as usize];
            self.any_blend |= *alpha_mode == AlphaMode::Blend;
            if textures.reads_uvs() || data_textures.reads_uvs() || alpha.reads_uvs() {
                mesh.topology.uvs();
            }
            if let Some((map, normals)) = textures.get(Slot::Normal).or(data_textures.get(Slot::Normal)).zip(normals) {
                normals.tangents(mesh, map.uv_set());
            }
        }
        first
    }

    #[inline(always)]
    pub fn number(&self, pass: &Pass<'_>, item: ClusterInstance) -> u32 {
        let (instance, cluster) = pass.cluster(item);
        self.of_submesh[instance.first_material + cluster.submesh as usize]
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
    /// Whether vertex normals are interpolated, where the mode leaves that open.
    pub smooth: bool,
    pub textures: TextureBindings<'a>,
    /// Those that the frame's data outputs read.
    pub data_textures: TextureBindings<'a>,
    pub alpha: AlphaSources<'a>,
    alpha_mode: AlphaMode,
    emission: Vec3,
    /// Already multiplied by the ambient light.
    ambient: Vec3,
    pub diffuse: Vec3,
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
    fn new(source: &'a Material, shading: Shading, submesh: &Submesh, outputs: OutputSet, ambient_light: Vec3) -> Self {
        let smooth = submesh.lit && shading.reads_vertex_normals();
        let is_surface = submesh.primitive == Primitive::Triangle;
        let mode = match shading {
            // A stroke has no face to take a normal from.
            _ if !is_surface && !smooth => ShadingMode::Unlit,
            Shading::Normals => ShadingMode::Normals,
            _ if source.unlit => ShadingMode::Unlit,
            Shading::Flat => ShadingMode::Flat,
            Shading::Gouraud => ShadingMode::Gouraud,
            Shading::Phong => ShadingMode::Phong,
            Shading::Derivative => ShadingMode::Derivative,
        };
        let takes_normal_map = is_surface && matches!(shading, Shading::Phong | Shading::Normals);
        let textures = TextureBindings::new(source, submesh, |slot| {
            outputs.contains(Output::Color) && (slot != Slot::Normal || takes_normal_map)
        });
        let mut data_textures = TextureBindings::new(source, submesh, |slot| match slot {
            Slot::BaseColor => outputs.contains(Output::Albedo),
            Slot::Normal => outputs.has_normals() && takes_normal_map,
            _ => false,
        });
        data_textures.uv_sets[0] |= outputs.contains(Output::Uv) && submesh.has_uvs;
        let alpha = AlphaSources::new(source, submesh);
        let ambient = source.ambient.unwrap_or(source.diffuse).0 * ambient_light;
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
        self.phong_color(simd, point, TexelFactors::NONE)
    }

    #[inline(always)]
    pub fn phong_color<S: Simd>(&self, simd: S, point: &SurfacePoint<S>, texels: TexelFactors<'_, S>) -> Vec3s<S> {
        let matte = point.diffuse_light.mul_add(Vec3s::splat(simd, self.diffuse), Vec3s::splat(simd, self.ambient));
        let (specular, emission) = (
            Vec3s::splat(simd, self.specular) * texels.get(simd, Slot::Specular),
            Vec3s::splat(simd, self.emission) * texels.get(simd, Slot::Emission),
        );
        matte.mul_add(texels.get(simd, Slot::BaseColor), point.specular_light.mul_add(specular, emission))
    }

    /// The same for the metallic-roughness model, whose terms [`pbr`](super::pbr) gives.
    #[inline(always)]
    pub fn pbr_color<S: Simd>(
        &self,
        simd: S,
        pbr: PbrParameters,
        point: &SurfacePoint<S>,
        texels: TexelFactors<'_, S>,
    ) -> Vec3s<S> {
        const DIELECTRIC_F0: f32 = 0.04;
        let (metallic, base) = (
            texels.get(simd, Slot::MetallicRoughness).z * pbr.metallic,
            Vec3s::splat(simd, self.diffuse) * texels.get(simd, Slot::BaseColor),
        );
        let matte =
            point.diffuse_light.mul_add(base, Vec3s::splat(simd, self.ambient) * texels.get(simd, Slot::BaseColor));
        let dielectric = Vec3s::splat(simd, Vec3::splat(DIELECTRIC_F0));
        let f0 = (base - dielectric).fma(metallic, dielectric);
        let gloss = point.specular_light.mul_add(
            f0,
            Vec3s::splat(simd, self.emission).mul_add(texels.get(simd, Slot::Emission), point.grazing_light),
        );
        matte.fma((-metallic + 1.0) * (1.0 - DIELECTRIC_F0), gloss)
    }
}
