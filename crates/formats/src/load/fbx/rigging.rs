//! An FBX's rig, which is read from the kept file when a pose is first asked for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;
use softshade_core::error::Result;

use super::clips::{self, Take};
use super::nodes::number;
use super::objects::{first_instances, geometry, instance};
use super::showing::Showing;
use super::transforms::geometry_offset;
use super::{deformers, materials};
use crate::load::limits::Limits;
use crate::load::sources::Sources;
use crate::rig::{AnimationSource, Attachment, Channels, RiggedMesh, RiggedModel};

pub(super) struct KeptFbx {
    pub path: PathBuf,
    pub limits: Limits,
    pub file: ufbx::SceneRoot,
    /// The node of each object.
    pub drawn: Vec<usize>,
    pub clips: Vec<Take>,
}

impl AnimationSource for KeptFbx {
    fn model(&self) -> Result<RiggedModel> {
        let Self { path, file, drawn, .. } = self;
        let mut sources = Sources::without_files(self.limits);
        let hierarchy = Showing::new(&mut sources, path, file).hierarchy;
        let world = hierarchy.at_rest();

        let (mut skins, mut meshes, mut rigged) = (Vec::new(), Vec::new(), HashMap::new());
        for (node, mesh) in first_instances(file, drawn).into_values().filter_map(|node| instance(file, node)) {
            let (skin, weights) = (deformers::skin(node, mesh), deformers::default_weights(mesh));
            if skin.is_none() && weights.is_empty() {
                continue;
            }
            deformers::costs(mesh, |_| true).try_for_each(|bytes| sources.unpack(path, bytes))?;
            let joints = skin.as_ref().map(|skin| skin.pose(|place| world[place]));
            let (geometry, has_normal_map) = (geometry(path, node, mesh)?, materials::has_normal_map(node));
            rigged.insert(number(&mesh.element), meshes.len());
            meshes.push(RiggedMesh {
                deformer: Arc::new(deformers::deformer(mesh, geometry, joints.as_deref(), has_normal_map)),
                skin: skin.is_some().then_some(skins.len()),
                default_weights: weights.into(),
                morphed_by: Some(number(&node.element)),
                default_pose: Default::default(),
            });
            skins.extend(skin);
        }

        let attach = |(node, mesh): (&ufbx::Node, &ufbx::Mesh)| {
            let mesh = rigged.get(&number(&mesh.element)).copied();
            let is_skinned = mesh.is_some_and(|mesh| meshes[mesh].skin.is_some());
            let offset = if is_skinned { DAffine3::IDENTITY } else { geometry_offset(node) };
            Attachment { place: number(&node.element), is_skinned, offset, mesh }
        };
        let objects = drawn.iter().filter_map(|&node| instance(file, node)).map(attach).collect();
        Ok(RiggedModel { hierarchy, skins, meshes, objects, cameras: Vec::new(), lights: Vec::new() })
    }

    fn channels(&self, clip: usize) -> Result<Channels> {
        let mut sources = Sources::without_files(self.limits);
        let list = clips::channels(&mut sources, &self.path, &self.file, &self.clips[clip], &self.drawn)?;
        Ok(Channels { list, warnings: sources.warnings })
    }

    fn subjects(&self, clip: usize) -> Vec<usize> {
        let layers = self.file.anim_stacks[self.clips[clip].stack].layers.iter();
        layers.flat_map(|layer| layer.anim_props.iter()).map(|prop| prop.element.element_id as usize).collect()
    }
}
