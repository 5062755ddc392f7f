//! Building each mesh once, in the pose in which the file was saved, and placing it with its node's materials.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::DAffine3;
use rayon::prelude::*;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Mesh;
use softshade_core::scene::{Object, Transform};

use super::geometry::{Geometry, triangle_count};
use super::nodes::{self, number};
use super::showing::Showing;
use super::transforms::geometry_offset;
use super::{deformers, materials, title};
use crate::load::back_to_back;
use crate::load::sources::Sources;
use crate::load::text::short_name;
use crate::rig::{HIDDEN, tuck_away_hidden};

struct Built {
    /// `None` if it has nothing to draw.
    mesh: Option<Mesh>,
    material_slots: Vec<usize>,
    unusable_faces: usize,
}

/// The node of this number, with its mesh.
pub(super) fn instance(file: &ufbx::Scene, node: usize) -> Option<(&ufbx::Node, &ufbx::Mesh)> {
    Some((&file.nodes[node], file.nodes[node].mesh.as_deref()?))
}

/// By the number of each mesh, the first of these nodes that shows it.
pub(super) fn first_instances(file: &ufbx::Scene, nodes: &[usize]) -> BTreeMap<usize, usize> {
    nodes.iter().rev().filter_map(|&node| Some((number(&instance(file, node)?.1.element), node))).collect()
}

pub(super) fn geometry(path: &Path, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Geometry> {
    Geometry::read(mesh, materials::uv_set(node))
        .map_err(|cause| Error::malformed(path, None, format_args!("the mesh {} {cause}", title(&mesh.element))))
}

/// The number of each object's node, and the objects.
pub(super) fn build(
    sources: &mut Sources,
    path: &Path,
    file: &ufbx::SceneRoot,
    Showing { hierarchy, nodes: shown, .. }: &Showing,
) -> Result<(Vec<usize>, Vec<Object>)> {
    let instances = || shown.iter().filter_map(|&node| instance(file, node));
    let mut object_count = 0;
    for (_, mesh) in instances() {
        object_count += mesh.materials.len().min(mesh.num_faces).max(1) as u64;
        sources.admit_objects(path, object_count)?;
        sources.count_triangles(path, triangle_count(mesh))?;
    }
    let firsts = first_instances(file, shown);
    for mesh in firsts.keys().map(|&mesh| &file.meshes[mesh]) {
        deformers::costs(mesh, |_| false).try_for_each(|bytes| sources.unpack(path, bytes))?;
        let weights = deformers::default_weights(mesh);
        if weights.iter().any(|&weight| weight != 0.0) {
            deformers::costs(mesh, |nth| weights[nth] != 0.0).try_for_each(|bytes| sources.unpack(path, bytes))?;
        }
    }

    let (world, visible) = (hierarchy.at_rest(), hierarchy.visible_at_rest());
    let build =
        |(&mesh, &node): (&usize, &usize)| Ok((mesh, posed(path, &file.nodes[node], &file.meshes[mesh], &world)?));
    let built: Vec<Result<_>> = firsts.par_iter().map(build).collect();
    let built: BTreeMap<usize, Built> = built.into_iter().collect::<Result<_>>()?;
    sources.warn_of_unusable_faces(path, built.values().map(|built| built.unusable_faces).sum());

    let materials_of = |node: &ufbx::Node, mesh: &ufbx::Mesh| -> Vec<Option<usize>> {
        let of_slot = |&slot: &usize| node.materials.get(slot).or(mesh.materials.get(slot));
        let slots = built[&number(&mesh.element)].material_slots.iter();
        slots.map(|slot| of_slot(slot).map(|material| number(&material.element))).collect()
    };
    let used: BTreeSet<usize> = instances().flat_map(|(node, mesh)| materials_of(node, mesh)).flatten().collect();
    let materials = materials::read(sources, path, file, &used)?;

    let place = |(node, mesh): (&ufbx::Node, &ufbx::Mesh)| {
        let plain = Object::new(built[&number(&mesh.element)].mesh.clone()?);
        let material = |number: Option<usize>| number.map_or(&plain.materials[0], |number| &materials[&number]).clone();
        let placement = match deformers::skin_deformer(mesh) {
            _ if !visible[number(&node.element)] => HIDDEN,
            // The joints alone place it.
            Some(_) => DAffine3::IDENTITY,
            None => world[number(&node.element)] * geometry_offset(node),
        };
        let object = Object {
            name: short_name(nodes::name(node)),
            materials: materials_of(node, mesh).into_iter().map(material).collect(),
            transform: Transform(placement),
            ..plain
        };
        Some((number(&node.element), object))
    };
    let (nodes, mut objects): (_, Vec<_>) = instances().filter_map(place).unzip();
    tuck_away_hidden(&mut objects);
    // A rig builds its meshes anew, with all their faces.
    if file.skin_deformers.is_empty() && file.blend_deformers.is_empty() {
        back_to_back::show_one_side(&mut objects);
    }
    Ok((nodes, objects))
}

fn posed(path: &Path, node: &ufbx::Node, mesh: &ufbx::Mesh, world: &[DAffine3]) -> Result<Built> {
    let mut geometry = geometry(path, node, mesh)?;
    let material_slots = std::mem::take(&mut geometry.material_slots);
    let joints = deformers::skin(node, mesh).map(|skin| skin.pose(|place| world[place]));
    let weights = deformers::default_weights(mesh);
    let draft = if joints.is_none() && weights.iter().all(|&weight| weight == 0.0) {
        geometry.into_draft()
    } else {
        deformers::draft(mesh, geometry, &weights, joints.as_deref())
    };
    Ok(Built { unusable_faces: draft.unusable_faces(), mesh: draft.build()?, material_slots })
}
