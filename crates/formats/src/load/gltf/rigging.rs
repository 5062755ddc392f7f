//! A glTF's rig, which is read from the kept file when a pose is first asked for.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use softshade_core::error::{Error, Result};

use super::buffers::{Buffers, Storage};
use super::document::{Checked, Document, pick};
use super::nodes::Tree;
use super::objects::{self, Appearance};
use super::plan::Plan;
use super::primitives::{Needs, Posed};
use super::staging::Staging;
use super::{accessors, channels, pose, targets};
use crate::load::limits::Limits;
use crate::load::sources::Sources;
use crate::rig::{AnimationSource, Attachment, Channels, Deformer, Property, RiggedMesh, RiggedModel, Skin};

pub(super) struct KeptGltf {
    pub path: PathBuf,
    pub limits: Limits,
    pub document: Document,
    pub storage: Storage,
    /// For each of the plan's distinct primitives; `None` if it has nothing to draw.
    pub needs: Vec<Option<Needs>>,
}

/// One of the plan's distinct primitives, and the node whose channels morph it.
type Deformable = (usize, Option<usize>);

impl AnimationSource for KeptGltf {
    fn model(&self) -> Result<RiggedModel> {
        let Self { path, document, .. } = self;
        let fault = |cause| Error::malformed(path, None, cause);
        let (sources, buffers) = (&mut Sources::without_files(self.limits), &Buffers::new(document, &self.storage));
        let tree = Tree::new(sources, path, document)?;
        let Staging { cameras, lights } = Staging::new(sources, path, document, &tree)?;
        let (cameras, lights) =
            (cameras.iter().map(|placed| placed.2).collect(), lights.iter().map(|placed| placed.2).collect());
        let plan = &Plan::new(sources, path, document, &tree, buffers)?;

        let skin = |&number: &usize| pose::skin(document, buffers, &tree, &document.skins[number]);
        let skins: Vec<Skin> = plan.skins.iter().map(skin).collect::<Checked<_>>().map_err(fault)?;
        let (objects, deformables) = self.attachments(&tree, buffers, plan).map_err(fault)?;
        let meshes = self.meshes(sources, &tree, buffers, plan, &skins, &deformables)?;
        Ok(RiggedModel { hierarchy: tree.hierarchy, skins, meshes, objects, cameras, lights })
    }

    fn channels(&self, clip: usize) -> Result<Channels> {
        let Self { path, document, .. } = self;
        let (mut sources, buffers) = (Sources::without_files(self.limits), Buffers::new(document, &self.storage));
        let animation =
            pick(&document.animations, clip, "animation").map_err(|cause| Error::malformed(path, None, cause))?;
        let list = channels::read(&mut sources, path, document, &buffers, clip, animation)?;
        Ok(Channels { list, warnings: sources.warnings })
    }

    fn subjects(&self, clip: usize) -> Vec<usize> {
        let channels = self.document.animations[clip].channels.iter();
        let number = |(node, property): (usize, Property)| node.wrapping_mul(2) + usize::from(property.morphs());
        channels.filter_map(|channel| targets::of(&channel.target).ok()?).map(number).collect()
    }
}

impl KeptGltf {
    fn needs(&self, distinct: usize) -> Option<Needs> {
        *self.needs.get(distinct)?
    }

    fn attachments(
        &self,
        tree: &Tree,
        buffers: &Buffers<'_>,
        plan: &Plan<'_>,
    ) -> Checked<(Vec<Attachment>, Vec<Deformable>)> {
        let morphed = targets::nodes_with_animated(&self.document, Property::morphs);
        let (mut attachments, mut deformables, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let attach = |Appearance { node, place, distinct, copies, .. }: Appearance<'_>| {
            let (posed, Some(_)) = (&plan.distinct[distinct], self.needs(distinct)) else { return };
            let morphed_by = Some(node).filter(|node| morphed.contains(node) && !posed.primitive.targets.is_empty());
            let mesh = (posed.skin.is_some() || morphed_by.is_some()).then(|| {
                *numbers.entry((distinct, morphed_by)).or_insert_with(|| {
                    deformables.push((distinct, morphed_by));
                    deformables.len() - 1
                })
            });
            let is_skinned = posed.skin.is_some();
            attachments.extend(copies.iter().map(|&offset| Attachment { place, is_skinned, offset, mesh }));
        };
        objects::each_appearance(&self.document, tree, buffers, plan, attach)?;
        Ok((attachments, deformables))
    }

    /// The skins are the plan's, in its order.
    fn meshes(
        &self,
        sources: &mut Sources,
        tree: &Tree,
        buffers: &Buffers<'_>,
        plan: &Plan<'_>,
        skins: &[Skin],
        deformables: &[Deformable],
    ) -> Result<Vec<RiggedMesh>> {
        let fault = |cause| Error::malformed(&self.path, None, cause);
        let skin_numbers = Vec::from_iter(plan.skins.iter().copied());
        let skin_of = |posed: &Posed<'_>| skin_numbers.binary_search(&posed.skin?).ok();
        let joints = Vec::from_iter(skins.iter().map(|skin| skin.pose(|place| tree.world[place])));

        let needed = BTreeMap::from_iter(deformables.iter().filter_map(|&(nth, _)| Some((nth, self.needs(nth)?))));
        for &distinct in needed.keys() {
            let offsets = plan.distinct[distinct]
                .primitive
                .targets
                .iter()
                .flat_map(|target| target.values().map(Some).chain([None]));
            for accessor in offsets {
                let count =
                    accessor.map_or(Ok(0), |&accessor| accessors::cost(&self.document, accessor)).map_err(fault)?;
                sources.unpack(&self.path, count.saturating_add(8).saturating_mul(12))?;
            }
        }
        let read = |(&distinct, &needs): (&usize, &Needs)| {
            let posed = &plan.distinct[distinct];
            let deformer =
                posed.deformer(&self.document, buffers, needs, skin_of(posed).map(|skin| &joints[skin][..]))?;
            let weights = posed.morph_weights.iter().take(posed.primitive.targets.len());
            Ok((distinct, (Arc::new(deformer), weights.map(|&weight| f64::from(weight)).collect())))
        };
        let read: Vec<Checked<_>> = needed.par_iter().map(read).collect();
        let read: BTreeMap<usize, (Arc<Deformer>, Arc<[f64]>)> =
            read.into_iter().collect::<Checked<_>>().map_err(fault)?;

        let mesh = |&(distinct, morphed_by): &Deformable| {
            let (deformer, default_weights) = read[&distinct].clone();
            sources.unpack(&self.path, deformer.pose_bytes())?;
            let skin = skin_of(&plan.distinct[distinct]);
            Ok(RiggedMesh { deformer, skin, default_weights, morphed_by, default_pose: Default::default() })
        };
        deformables.iter().map(mesh).collect()
    }
}
