//! What every reader gives, and the steps that make a scene of it.
//!
//! A reader first unfolds its file's nodes to a [`Tree`], which tells what is drawn and how often. It reads only those
//! meshes and materials, having counted them against the limits. Then [`Asset::flatten`] [mends](mend) the materials,
//! places the objects, cameras and lights in the default pose, and hands the tree to the animation.

mod back_to_back;
mod cameras_and_lights;
pub mod derived_maps;
mod flatten;
pub mod game_helpers;
pub mod mend;
mod raw_mesh;
mod tree;

use glam::DAffine3;
pub use mend::WrittenMaterial;
pub use raw_mesh::{RawMesh, renumber_materials};
use softshade_core::scene::{Camera, Light, Object, Unit};
pub use tree::{Graph, LeftOut, Node, Tree};

use crate::animation::AnimationSource;

#[derive(Default)]
pub struct Asset {
    pub tree: Tree,
    /// By node.
    pub meshes: Vec<Vec<NodeMesh>>,
    pub materials: Vec<WrittenMaterial>,
    /// Each with its place in the tree, its name and its lens.
    pub cameras: Vec<(usize, String, Camera)>,
    /// Each with its place in the tree. Intensities are in lux and candela.
    pub lights: Vec<(usize, Light)>,
    /// `None` in a format whose animation is not played.
    pub clips: Option<Clips>,
    /// If it is not +Y. Only the camera turns.
    pub up: Option<[f64; 3]>,
    /// Of the default view, if the usual one would show the model's back.
    pub azimuth: Option<f64>,
    /// A scale that the nodes' transforms lack.
    pub metres_per_unit: Option<f64>,
    /// That of the scene, after that scale.
    pub unit: Option<Unit>,
    /// Whether faces may be there twice, [back to back](back_to_back).
    pub may_double_faces: bool,
    /// As [`Loaded`](crate::loaded::Loaded) has them.
    pub properties: Vec<String>,
    pub unused: Vec<String>,
}

/// A mesh as a node shows it.
pub struct NodeMesh {
    /// In the default pose, and not yet placed.
    pub object: Object,
    /// Among the asset's, for each of the mesh's material numbers. If it is empty, the object's own stand, and its first
    /// stands for a `None`.
    pub materials: Vec<Option<usize>>,
    pub anchor: Anchor,
    /// From the mesh to its anchor. Each makes an object.
    pub offsets: Vec<DAffine3>,
    /// Its number among the meshes that the clips' source can deform.
    pub deformable: Option<usize>,
}

/// What places a mesh.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Node,
    /// Its skin has put it in the world, and its node only shows or hides it.
    Joints,
    /// Its skin has put it where its node first stands. In another place, it is a copy of that.
    JointsAtFirstPlace,
}

pub struct Clips {
    /// Each one's name, and its length in seconds. There may be none.
    pub list: Vec<(String, f64)>,
    pub source: Box<dyn AnimationSource>,
}

impl Asset {
    pub fn new(tree: Tree, meshes: Vec<Vec<NodeMesh>>) -> Self {
        Self { tree, meshes, ..Self::default() }
    }

    /// For a file that holds one mesh.
    pub fn of_object(object: impl Into<NodeMesh>) -> Self {
        Self::new(Tree::of_one_node(), vec![vec![object.into()]])
    }

    /// As in computer vision, where Y runs down the first camera's picture, and that camera looks along +Z.
    pub fn with_y_down(self) -> Self {
        Self { up: Some([0.0, -1.0, 0.0]), azimuth: Some(210.0), ..self }
    }

    /// As in CAD and 3D printing.
    pub fn with_z_up(self) -> Self {
        Self { up: Some([0.0, 0.0, 1.0]), ..self }
    }
}

impl From<Object> for NodeMesh {
    fn from(object: Object) -> Self {
        let offsets = vec![DAffine3::IDENTITY];
        Self { object, materials: Vec::new(), anchor: Anchor::Node, offsets, deformable: None }
    }
}
