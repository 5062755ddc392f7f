//! Which material state each cluster of each instance has.

use std::sync::Arc;

use foldhash::HashMap;

use super::material::{AlphaMode, MaterialSettings, MaterialState, ShadingMode};
use crate::error::Result;
use crate::mesh::{Normals, Primitive, Submesh};
use crate::render::geometry::{ClusterInstance, Pass};
use crate::scene::{Object, Shading};

/// A frame's distinct material states.
#[derive(Default)]
pub(crate) struct MaterialStates {
    list: Vec<MaterialState>,
    /// For each object in turn, the material state of each of its mesh's submeshes.
    of_submesh: Vec<u32>,
    /// Where each object starts in that list.
    first_of_objects: Vec<usize>,
    /// By the material's address, whether scalars replace it or eye-dome lighting is asked for, and last what
    /// matters of the object: the bits of its scale, or its place if a shader reads its transform.
    known: HashMap<(usize, [bool; 2], Shading, Submesh, u64), u32>,
    any_blend: bool,
}

impl MaterialStates {
    /// With no more than decides where they block light.
    pub fn for_shadows(objects: &[Object], all_pbr: bool) -> Self {
        let (mut states, settings) = (Self::default(), MaterialSettings { all_pbr, unit: 1.0, ..Default::default() });
        objects.iter().for_each(|object| _ = states.add(object, None, &settings));
        states
    }

    /// Gives the instance's `first_material`. Makes now what the mesh will need, so that no tile has to.
    pub fn add(&mut self, object: &Object, normals: Option<&Normals>, settings: &MaterialSettings) -> usize {
        let (first, mesh) = (self.of_submesh.len(), &*object.mesh.0);
        for submesh in &mesh.topology.clusters.submeshes {
            let source = object.material(submesh.material);
            let scale =
                if source.thickness > 0.0 { libm::cbrt(object.transform.0.matrix3.determinant().abs()) } else { 1.0 };
            let has_scalars = object.color_by.is_some();
            let is_plain = !has_scalars && !source.unlit && source.texture.is_none();
            let eye_dome = settings.eye_dome || object.eye_dome && is_plain;
            let shader = source.shader.as_ref().filter(|_| !has_scalars && object.shading != Shading::Normals);
            let is_own = shader.is_some_and(|shader| shader.reads("model") || shader.reads("normal_matrix"));
            let key = (
                Arc::as_ptr(source).addr(),
                [has_scalars, eye_dome],
                object.shading,
                Submesh { material: 0, ..*submesh },
                if is_own { first as u64 } else { scale.to_bits() },
            );
            let number = *self.known.entry(key).or_insert_with(|| {
                let mut state = match shader {
                    Some(shader) => MaterialState::of_shader(shader, source, object, submesh, settings),
                    None if has_scalars => MaterialState::of_scalars(source, object.shading, submesh, settings),
                    None => MaterialState::new(source, object.shading, submesh, scale, settings),
                };
                state.takes_eye_dome =
                    eye_dome && state.primitive == Primitive::Point && state.mode == ShadingMode::Unlit;
                self.list.push(state);
                self.list.len() as u32 - 1
            });
            self.of_submesh.push(number);

            let MaterialState { textures, data_textures, alpha, alpha_mode, .. } = &self.list[number as usize];
            self.any_blend |= *alpha_mode == AlphaMode::Blend;
            if shader.is_some_and(|shader| shader.inputs().any(|name| name == "uv"))
                || submesh.has_uvs && (textures.reads_uvs() || data_textures.reads_uvs() || alpha.reads_uvs())
            {
                mesh.topology.uvs();
            }
            if let Some((uv_set, normals)) = textures.tangent_uv_set.or(data_textures.tangent_uv_set).zip(normals) {
                normals.tangents(mesh, uv_set);
            }
        }
        self.first_of_objects.push(first);
        first
    }

    pub fn first_of_objects(&self) -> &[usize] {
        &self.first_of_objects
    }

    #[inline(always)]
    pub fn number(&self, pass: &Pass<'_>, item: ClusterInstance) -> u32 {
        let (instance, cluster) = pass.cluster(item);
        self.of_submesh[instance.first_material + cluster.submesh as usize]
    }

    pub fn get(&self, number: u32) -> &MaterialState {
        &self.list[number as usize]
    }

    /// After drawing: whether every shader's loops ended.
    pub fn check(&self) -> Result<()> {
        self.list.iter().filter_map(|material| material.shader.as_ref()).try_for_each(|shader| shader.binding.check())
    }

    pub fn any_blend(&self) -> bool {
        self.any_blend
    }

    pub fn any_pbr(&self) -> bool {
        self.list.iter().any(|material| material.pbr.is_some())
    }

    pub fn any_takes_eye_dome(&self) -> bool {
        self.list.iter().any(|material| material.takes_eye_dome)
    }

    pub fn any_reflect(&self) -> bool {
        self.list.iter().any(|material| material.reflectance > 0.0)
    }

    pub fn any_glass(&self) -> bool {
        self.list.iter().any(MaterialState::is_glass)
    }
}
