//! A glTF's deformers and clips, which are read from the kept file when a pose is first asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use softshade_core::error::{Error, Result};
use softshade_core::parallel;

use super::buffers::{Buffers, Storage};
use super::document::{Checked, Document, pick};
use super::primitives::{Needs, Posed};
use super::{accessors, channels, pose, targets};
use crate::animation::{AnimationSource, Channels, DeformableMesh, Deformers, Hierarchy, Property, Skin};
use crate::files::{Files, Limits};

pub(super) struct GltfAnimation {
    pub path: PathBuf,
    pub limits: Limits,
    pub document: Document,
    pub storage: Storage,
    pub deformables: Vec<Deformable>,
}

/// The `nth` primitive of a node's mesh, which has a skin or is morphed.
pub(super) struct Deformable {
    /// Its number among the plan's distinct primitives, each of which has one deformer.
    pub distinct: usize,
    pub node: usize,
    pub mesh: usize,
    pub nth: usize,
    pub skin: Option<usize>,
    pub needs: Needs,
    pub morphed_by: Option<usize>,
}

impl AnimationSource for GltfAnimation {
    fn deformers(&self, hierarchy: &Hierarchy) -> Result<Deformers> {
        let Self { path, document, deformables, .. } = self;
        let fault = |cause| Error::malformed(path, None, cause);
        let (mut files, buffers) = (Files::none(self.limits), &Buffers::new(document, &self.storage));
        let (first_place, world) = (hierarchy.first_places(), hierarchy.at_rest());
        let skin_numbers = Vec::from_iter(BTreeSet::from_iter(deformables.iter().filter_map(|each| each.skin)));
        let skin_of = |each: &Deformable| skin_numbers.binary_search(&each.skin?).ok();
        let skin = |&number: &usize| pose::skin(document, buffers, &first_place, &document.skins[number]);
        let skins: Vec<Skin> = skin_numbers.iter().map(skin).collect::<Checked<_>>().map_err(fault)?;
        let joints = Vec::from_iter(skins.iter().map(|skin| skin.pose(|place| world[place])));

        let posed =
            |each: &Deformable| Posed::new(document, &document.nodes[each.node], each.mesh, each.nth, each.skin);
        let needed = BTreeMap::from_iter(deformables.iter().map(|each| (each.distinct, each)));
        for target in needed.values().flat_map(|each| &posed(each).primitive.targets) {
            for accessor in target.values().map(Some).chain([None]) {
                let count = accessor.map_or(Ok(0), |&accessor| accessors::cost(document, accessor)).map_err(fault)?;
                files.unpack(path, count.saturating_add(8).saturating_mul(12))?;
            }
        }
        let read = parallel::map(needed, |(distinct, each)| {
            let posed = posed(each);
            let deformer =
                posed.deformer(document, buffers, each.needs, skin_of(each).map(|skin| &joints[skin][..]))?;
            let weights = posed.morph_weights.iter().take(posed.primitive.targets.len());
            Ok((distinct, (Arc::new(deformer), Arc::from_iter(weights.map(|&weight| f64::from(weight))))))
        });
        let read: BTreeMap<_, _> = read.into_iter().collect::<Checked<_>>().map_err(fault)?;

        let mesh = |each: &Deformable| {
            let ((deformer, default_weights), skin) = (read[&each.distinct].clone(), skin_of(each));
            files.unpack(path, deformer.pose_bytes())?;
            Ok(DeformableMesh {
                deformer,
                skin,
                default_weights,
                morphed_by: each.morphed_by,
                default_pose: Default::default(),
            })
        };
        Ok(Deformers { meshes: deformables.iter().map(mesh).collect::<Result<_>>()?, skins })
    }

    fn channels(&self, clip: usize) -> Result<Channels> {
        let Self { path, document, .. } = self;
        let (mut files, buffers) = (Files::none(self.limits), Buffers::new(document, &self.storage));
        let animation =
            pick(&document.animations, clip, "animation").map_err(|cause| Error::malformed(path, None, cause))?;
        let list = channels::read(&mut files, path, document, &buffers, clip, animation)?;
        Ok(Channels { list, warnings: files.warnings })
    }

    fn subjects(&self, clip: usize) -> Vec<usize> {
        let channels = self.document.animations[clip].channels.iter();
        let number = |(node, property): (usize, Property)| node.wrapping_mul(2) + usize::from(property.morphs());
        channels.filter_map(|channel| targets::of(&channel.target).ok()?).map(number).collect()
    }
}
