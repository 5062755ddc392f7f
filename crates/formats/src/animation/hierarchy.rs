//! Nodes, the channels that move them, and where they are at a given time.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::keyframes::Keyframes;

/// Scales, then rotates, then translates.
#[derive(Clone, Copy)]
pub(crate) struct Trs {
    pub translation: DVec3,
    /// Of any length. Zero does not rotate.
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub fn matrix(&self) -> DAffine3 {
        let rotation = DVec4::from(self.rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        DAffine3::from_scale_rotation_translation(self.scale, rotation, self.translation)
    }
}

/// A node relative to its parent, in the default pose.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub matrix: DAffine3,
    /// What channels start from. It lacks any shear that the matrix has.
    pub trs: Trs,
    pub is_visible: bool,
    /// Whether it is hidden along with its parent.
    pub inherits_visibility: bool,
}

impl Local {
    pub fn of_matrix(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { matrix, ..Trs { translation, rotation, scale }.into() }
    }
}

impl From<Trs> for Local {
    fn from(trs: Trs) -> Self {
        Self { matrix: trs.matrix(), trs, is_visible: true, inherits_visibility: true }
    }
}

/// One place of a node in the hierarchy. A node that has several parents has a place under each.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub node: usize,
    /// An earlier place.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// That of one morph target.
    MorphWeight(usize),
    /// One number, which is over zero while the node shows.
    Visibility,
}

impl Property {
    pub fn morphs(self) -> bool {
        matches!(self, Self::MorphWeights | Self::MorphWeight(_))
    }
}

/// Its keys are as wide as its property.
#[derive(Clone)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub keyframes: Keyframes,
}

#[derive(Default)]
pub(crate) struct Hierarchy {
    pub nodes: Vec<Local>,
    pub places: Vec<Place>,
}

/// The hierarchy at one moment.
pub(super) struct NodePose {
    /// By place.
    pub world: Vec<DAffine3>,
    /// By place: whether a channel moves it or an ancestor.
    pub moved: Vec<bool>,
    /// By place.
    pub visible: Vec<bool>,
    /// By node, for those that a channel morphs: each target that it sets, and its weight.
    pub morph_weights: HashMap<usize, Vec<(usize, f64)>>,
}

impl Hierarchy {
    /// Where each place is in the default pose.
    pub fn at_rest(&self) -> Vec<DAffine3> {
        self.pose(&[], 0.0).world
    }

    /// By node.
    pub fn first_places(&self) -> Vec<usize> {
        let mut firsts = vec![0; self.nodes.len()];
        self.places.iter().enumerate().rev().for_each(|(nth, place)| firsts[place.node] = nth);
        firsts
    }

    /// Whether each place shows, if these nodes do.
    pub fn visible_places(&self, is_visible: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut visible = Vec::<bool>::with_capacity(self.places.len());
        for &Place { node, parent } in &self.places {
            let parent = parent.filter(|_| self.nodes[node].inherits_visibility);
            visible.push(is_visible(node) && parent.is_none_or(|parent| visible[parent]));
        }
        visible
    }

    /// Whether each place shows in the default pose.
    pub fn visible_at_rest(&self) -> Vec<bool> {
        self.visible_places(|node| self.nodes[node].is_visible)
    }

    /// Forward kinematics. What no channel sets keeps its default.
    pub(super) fn pose(&self, channels: &[Channel], seconds: f64) -> NodePose {
        // Keys' times are `f32`, and 0.4 must reach a step that a file has at 0.4.
        let time = seconds as f32;
        let (mut animated, mut morph_weights) = (vec![None; self.nodes.len()], HashMap::<_, Vec<_>>::new());
        let mut is_visible = Vec::from_iter(self.nodes.iter().map(|node| node.is_visible));
        for &Channel { node, property, ref keyframes } in channels {
            let (trs, default) = (&mut animated[node], self.nodes[node].trs);
            match property {
                Property::Translation => trs.get_or_insert(default).translation = keyframes.vector(time),
                Property::Rotation => trs.get_or_insert(default).rotation = keyframes.rotation(time),
                Property::Scale => trs.get_or_insert(default).scale = keyframes.vector(time),
                Property::MorphWeights => {
                    morph_weights.entry(node).or_default().extend(keyframes.numbers(time).into_iter().enumerate());
                }
                Property::MorphWeight(target) => {
                    morph_weights.entry(node).or_default().push((target, keyframes.numbers(time)[0]));
                }
                Property::Visibility => is_visible[node] = keyframes.numbers(time)[0] > 0.0,
            }
        }
        let (mut world, mut moved) = (Vec::<DAffine3>::new(), Vec::<bool>::new());
        for &Place { node, parent } in &self.places {
            let local = animated[node].as_ref().map_or(self.nodes[node].matrix, Trs::matrix);
            world.push(parent.map_or(DAffine3::IDENTITY, |parent| world[parent]) * local);
            moved.push(animated[node].is_some() || parent.is_some_and(|parent| moved[parent]));
        }
        NodePose { world, moved, visible: self.visible_places(|node| is_visible[node]), morph_weights }
    }
}
