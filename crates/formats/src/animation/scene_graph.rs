//! All that one file says about how its objects hang together.

use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use softshade_core::lazy::made_once;
use softshade_core::mesh::Mesh;
use softshade_core::parallel;

use super::deformer::Deformer;
use super::hiding::HIDDEN;
use super::hierarchy::{Channel, Hierarchy};
use super::skinning::Skin;

/// Every index in it is in range.
pub(crate) struct SceneGraph {
    pub hierarchy: Hierarchy,
    /// One for each of the model's objects, in their order.
    pub objects: Vec<Attachment>,
    /// The place of each of the file's cameras.
    pub cameras: Vec<usize>,
    /// The place of each of its lights.
    pub lights: Vec<usize>,
}

/// What changes a model's meshes. Every index in it is in range.
pub(crate) struct Deformers {
    pub skins: Vec<Skin>,
    pub meshes: Vec<DeformableMesh>,
}

/// A mesh that a skin or morph targets can change. Objects that always look alike share one.
pub(crate) struct DeformableMesh {
    pub deformer: Arc<Deformer>,
    pub skin: Option<usize>,
    pub default_weights: Arc<[f64]>,
    /// The node whose channels set its morph weights.
    pub morphed_by: Option<usize>,
    /// For the clips that leave it alone.
    pub default_pose: OnceLock<Option<Mesh>>,
}

impl DeformableMesh {
    /// The defaults, with those of these targets changed.
    fn weights(&self, changes: &[(usize, f64)]) -> Vec<f64> {
        let mut weights = self.default_weights.to_vec();
        weights.resize(self.deformer.target_count(), 0.0);
        for &(target, weight) in changes {
            weights.get_mut(target).into_iter().for_each(|own| *own = weight);
        }
        weights
    }
}

/// How an object hangs in the hierarchy.
pub(crate) struct Attachment {
    pub place: usize,
    /// If so, its joints alone move it, and its place only shows or hides it.
    pub is_skinned: bool,
    /// From the mesh to that place.
    pub offset: DAffine3,
    /// One of the deformable meshes.
    pub mesh: Option<usize>,
}

impl Attachment {
    /// Both lists are by place.
    pub fn transform(&self, world: &[DAffine3], visible: &[bool]) -> DAffine3 {
        if !visible[self.place] {
            return HIDDEN;
        }
        (if self.is_skinned { DAffine3::IDENTITY } else { world[self.place] }) * self.offset
    }
}

/// A model at one moment.
pub(super) struct ModelPose {
    /// Each one's transform, and its mesh if that can change.
    pub objects: Vec<(DAffine3, Option<Mesh>)>,
    pub cameras: Vec<DAffine3>,
    pub lights: Vec<DAffine3>,
}

impl SceneGraph {
    /// The objects' alone.
    pub(super) fn transforms(&self, channels: &[Channel], seconds: f64) -> Vec<DAffine3> {
        let nodes = self.hierarchy.pose(channels, seconds);
        self.objects.iter().map(|attachment| attachment.transform(&nodes.world, &nodes.visible)).collect()
    }

    /// `None` if an object, or all of a mesh, is at no finite position.
    pub(super) fn pose(&self, deformers: &Deformers, channels: &[Channel], seconds: f64) -> Option<ModelPose> {
        let nodes = self.hierarchy.pose(channels, seconds);
        let pose_skin = |skin: &Skin| {
            (skin.pose(|place| nodes.world[place]), skin.joints.iter().any(|&(place, _)| nodes.moved[place]))
        };
        let skins: Vec<_> = deformers.skins.iter().map(pose_skin).collect();
        let pose_mesh = |mesh: &DeformableMesh| {
            let weights = mesh.morphed_by.and_then(|node| nodes.morph_weights.get(&node)).map(|set| mesh.weights(set));
            let (joints, moved) = mesh.skin.map(|skin| (&skins[skin].0[..], skins[skin].1)).unzip();
            let pose = || mesh.deformer.pose(weights.as_deref().unwrap_or(&mesh.default_weights), joints).ok();
            if weights.is_some() || moved == Some(true) { pose() } else { made_once(&mesh.default_pose, pose).clone() }
        };
        let meshes: Vec<Mesh> = parallel::map(&deformers.meshes, pose_mesh).into_iter().collect::<Option<_>>()?;
        let object = |attachment: &Attachment| {
            let transform = Some(attachment.transform(&nodes.world, &nodes.visible)).filter(DAffine3::is_finite)?;
            Some((transform, attachment.mesh.map(|mesh| meshes[mesh].clone())))
        };
        let [cameras, lights] =
            [&self.cameras, &self.lights].map(|places| places.iter().map(|&place| nodes.world[place]).collect());
        Some(ModelPose { objects: self.objects.iter().map(object).collect::<Option<_>>()?, cameras, lights })
    }
}
