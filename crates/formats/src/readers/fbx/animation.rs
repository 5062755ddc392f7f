//! An FBX's deformers and clips, which are read from the kept file when a pose is first asked for.

use std::path::PathBuf;
use std::sync::Arc;

use softshade_core::error::Result;

use super::clips::{self, Take};
use super::meshes::{geometry, instance};
use super::nodes::number;
use super::{deformers, materials};
use crate::animation::{AnimationSource, Channels, DeformableMesh, Deformers, Hierarchy};
use crate::files::{Files, Limits};

pub(super) struct FbxAnimation {
    pub path: PathBuf,
    pub limits: Limits,
    pub file: ufbx::SceneRoot,
    /// The first node of each mesh that has a skin or blend shapes.
    pub deformable: Vec<usize>,
    pub takes: Vec<Take>,
}

impl AnimationSource for FbxAnimation {
    fn deformers(&self, hierarchy: &Hierarchy) -> Result<Deformers> {
        let (path, mut files) = (&self.path, Files::none(self.limits));
        let (first_place, world) = (hierarchy.first_places(), hierarchy.at_rest());
        let (mut skins, mut meshes) = (Vec::new(), Vec::new());
        for (node, mesh) in self.deformable.iter().filter_map(|&node| instance(&self.file, node)) {
            deformers::costs(mesh, |_| true).try_for_each(|bytes| files.unpack(path, bytes))?;
            let skin = deformers::skin(node, mesh, &first_place);
            let joints = skin.as_ref().map(|skin| skin.pose(|place| world[place]));
            let (geometry, has_normal_map) = (geometry(path, node, mesh)?, materials::has_normal_map(node));
            meshes.push(DeformableMesh {
                deformer: Arc::new(deformers::deformer(mesh, geometry, joints.as_deref(), has_normal_map)),
                skin: skin.is_some().then_some(skins.len()),
                default_weights: deformers::default_weights(mesh).into(),
                morphed_by: Some(number(&node.element)),
                default_pose: Default::default(),
            });
            skins.extend(skin);
        }
        Ok(Deformers { skins, meshes })
    }

    fn channels(&self, clip: usize) -> Result<Channels> {
        let mut files = Files::none(self.limits);
        let list = clips::channels(&mut files, &self.path, &self.file, &self.takes[clip], &self.deformable)?;
        Ok(Channels { list, warnings: files.warnings })
    }

    fn subjects(&self, clip: usize) -> Vec<usize> {
        let layers = self.file.anim_stacks[self.takes[clip].stack].layers.iter();
        layers.flat_map(|layer| layer.anim_props.iter()).map(|prop| prop.element.element_id as usize).collect()
    }
}
