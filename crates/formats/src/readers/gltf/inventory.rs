//! What a sound file holds beside its picture. None of it is a fault, so it is listed and not warned of.

use std::collections::{BTreeSet, HashSet};

use super::accessors;
use super::buffers::Buffers;
use super::document::{Animation, Document, label};
use super::materials;
use super::nodes::{self, COPY_ATTRIBUTES};
use super::plan::Plan;
use super::pose::MORPHED;
use super::surfaces::Surfaces;
use super::textures::image_of;
use crate::asset::{LeftOut, Tree};
use crate::text::{excerpt, short_name};

/// Each one's name, and the time of its last keyframe.
pub(super) fn animations(document: &Document, buffers: &Buffers<'_>) -> Vec<(String, f64)> {
    let describe = |animation: &Animation| {
        let ends = animation.samplers.iter().filter_map(|sampler| accessors::last(document, buffers, sampler.input));
        let seconds = ends.filter(|end| end.is_finite()).fold(0.0, f64::max);
        // The file's times are `f32`, and its 0.1 should not become 0.10000000149.
        (short_name(&animation.name), (seconds as f32).to_string().parse().unwrap_or(seconds))
    };
    document.animations.iter().map(describe).collect()
}

pub(super) fn unused(
    document: &Document,
    tree: &Tree,
    scene: usize,
    plan: &Plan<'_>,
    surfaces: &Surfaces,
) -> Vec<String> {
    let other_scenes = document.scenes.iter().enumerate().filter(|&(number, _)| number != scene);
    let mut unused: Vec<String> =
        other_scenes.map(|(number, scene)| label("scene", number, scene.name.as_deref())).collect();
    unused.extend(BTreeSet::from_iter(tree.left_out.iter().map(|&LeftOut { node, helper, .. }| {
        let name = nodes::name(document, node).unwrap_or_default();
        helper.map_or_else(|| label("hidden node", node, Some(name)), |helper| helper.describe(name))
    })));
    let shown: HashSet<usize> = tree.in_scene.iter().filter_map(|&(node, _)| document.nodes[node].mesh).collect();
    let other_meshes = document.meshes.iter().enumerate().filter(|(number, _)| !shown.contains(number));
    unused.extend(other_meshes.map(|(number, mesh)| label("mesh", number, mesh.name.as_deref())));
    unused.extend(maps(document, surfaces));
    unused.extend(attributes(document, plan, surfaces).iter().map(|(kind, name)| format!("{kind} {}", excerpt(name))));
    unused
}

fn maps(document: &Document, surfaces: &Surfaces) -> Vec<String> {
    let in_use = surfaces.keys().flatten().filter_map(|&number| Some((number, document.materials.get(number)?)));
    in_use
        .filter(|(_, material)| materials::maps(material).any(|(_, map)| image_of(document, map.index) == Ok(None)))
        .map(|(number, material)| {
            format!("texture with no image of {}", label("material", number, Some(&material.name)))
        })
        .collect()
}

/// Each kind and name once.
fn attributes<'a>(document: &'a Document, plan: &Plan<'a>, surfaces: &Surfaces) -> BTreeSet<(&'static str, &'a str)> {
    let (mut unused, mut seen) = (BTreeSet::new(), HashSet::new());
    // A primitive may have many poses, and is gone through for its first.
    for posed in plan.distinct.iter().filter(|posed| seen.insert(std::ptr::from_ref(posed.primitive))) {
        let uv_sets = surfaces[&posed.primitive.material].uv_sets;
        let is_read = |name: &str| match name.split_once('_') {
            Some(("TEXCOORD", set)) => set.parse().is_ok_and(|set| uv_sets.contains(&set)),
            Some(("JOINTS" | "WEIGHTS", _)) => posed.skin.is_some(),
            _ => MORPHED.contains(&name) || name == "COLOR_0" || posed.primitive.extensions.splatting.is_some(),
        };
        let own = posed.primitive.attributes.keys().map(String::as_str);
        unused.extend(own.filter(|name| !is_read(name)).map(|name| ("attribute", name)));
        let morphed = posed.morphs().flat_map(|(target, _)| target.keys().map(String::as_str));
        unused.extend(morphed.filter(|name| !MORPHED.contains(name)).map(|name| ("morph of attribute", name)));
    }
    let instancing = plan.of_node.keys().filter_map(|&node| document.nodes[node].extensions.instancing.as_ref());
    let of_copies = instancing.flat_map(|instancing| instancing.attributes.keys().map(String::as_str));
    unused.extend(of_copies.filter(|name| !COPY_ATTRIBUTES.contains(name)).map(|name| ("instance attribute", name)));
    unused
}
