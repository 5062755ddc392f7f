//! Building each mesh once, in the pose in which the file was saved, and giving it to its nodes with their materials.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::DAffine3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Mesh;
use softshade_core::parallel;
use softshade_core::scene::Object;

use super::geometry::{Geometry, triangle_count};
use super::nodes::{self, number};
use super::transforms::geometry_offset;
use super::{deformers, materials, title};
use crate::asset::{Anchor, Asset, NodeMesh, Tree};
use crate::files::Files;
use crate::text::short_name;

struct Built {
    /// `None` if it has nothing to draw.
    mesh: Option<Mesh>,
    material_slots: Vec<usize>,
    unusable_faces: usize,
    /// Its number among the meshes that have a skin or blend shapes.
    deformable: Option<usize>,
}

/// The node of this number, with its mesh.
pub(super) fn instance(file: &ufbx::Scene, node: usize) -> Option<(&ufbx::Node, &ufbx::Mesh)> {
    Some((&file.nodes[node], file.nodes[node].mesh.as_deref()?))
}

pub(super) fn geometry(path: &Path, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Geometry> {
    Geometry::read(mesh, materials::uv_set(node))
        .map_err(|cause| Error::malformed(path, None, format_args!("the mesh {} {cause}", title(&mesh.element))))
}

/// Also gives the first node of each mesh that a clip may deform.
pub(super) fn read(
    files: &mut Files,
    path: &Path,
    file: &ufbx::SceneRoot,
    mut tree: Tree,
) -> Result<(Asset, Vec<usize>)> {
    let instances = Vec::from_iter(tree.drawn_nodes.iter().filter_map(|&node| instance(file, node)));
    // By the number of each mesh, the first node that shows it.
    let mut firsts = BTreeMap::new();
    for (node, mesh) in &instances {
        let objects = mesh.materials.len().min(mesh.num_faces).max(1) as u64;
        tree.count(files, path, number(&node.element), objects, triangle_count(mesh))?;
        firsts.entry(number(&mesh.element)).or_insert(number(&node.element));
    }
    for mesh in firsts.keys().map(|&mesh| &file.meshes[mesh]) {
        deformers::costs(mesh, |_| false).try_for_each(|bytes| files.unpack(path, bytes))?;
        let weights = deformers::default_weights(mesh);
        if weights.iter().any(|&weight| weight != 0.0) {
            deformers::costs(mesh, |nth| weights[nth] != 0.0).try_for_each(|bytes| files.unpack(path, bytes))?;
        }
    }

    let built =
        parallel::map(&firsts, |(&mesh, &node)| Ok((mesh, posed(path, &file.nodes[node], &file.meshes[mesh], &tree)?)));
    let mut built: BTreeMap<usize, Built> = built.into_iter().collect::<Result<_>>()?;
    files.warn_of_unusable_faces(path, built.values().map(|built| built.unusable_faces).sum());
    let mut deformable = Vec::new();
    for (number, built) in built.iter_mut().filter(|(_, built)| built.mesh.is_some()) {
        let mesh = &file.meshes[*number];
        if deformers::skin_deformer(mesh).is_some() || !deformers::default_weights(mesh).is_empty() {
            built.deformable = Some(deformable.len());
            deformable.push(firsts[number]);
        }
    }

    let materials_of = |node: &ufbx::Node, mesh: &ufbx::Mesh| -> Vec<Option<usize>> {
        let of_slot = |&slot: &usize| node.materials.get(slot).or(mesh.materials.get(slot));
        let slots = built[&number(&mesh.element)].material_slots.iter();
        slots.map(|slot| of_slot(slot).map(|material| number(&material.element))).collect()
    };
    let used = instances.iter().flat_map(|(node, mesh)| materials_of(node, mesh)).flatten();
    let used = Vec::from_iter(BTreeSet::from_iter(used));
    let materials = materials::read(files, path, file, &used)?;

    let mut meshes = Vec::from_iter(file.nodes.iter().map(|_| Vec::new()));
    for (node, mesh) in instances {
        let Built { mesh: Some(made), deformable, .. } = &built[&number(&mesh.element)] else { continue };
        let (anchor, offset) = match deformers::skin_deformer(mesh) {
            Some(_) => (Anchor::Joints, DAffine3::IDENTITY),
            None => (Anchor::Node, geometry_offset(node)),
        };
        meshes[number(&node.element)] = vec![NodeMesh {
            object: Object { name: short_name(nodes::name(node)), ..Object::new(made.clone()) },
            materials: materials_of(node, mesh).into_iter().map(|number| used.binary_search(&number?).ok()).collect(),
            anchor,
            offsets: vec![offset],
            deformable: *deformable,
        }];
    }
    Ok((Asset { materials, ..Asset::new(tree, meshes) }, deformable))
}

fn posed(path: &Path, node: &ufbx::Node, mesh: &ufbx::Mesh, tree: &Tree) -> Result<Built> {
    let mut geometry = geometry(path, node, mesh)?;
    let material_slots = std::mem::take(&mut geometry.material_slots);
    let joints = deformers::skin(node, mesh, &tree.first_place).map(|skin| skin.pose(|place| tree.world[place]));
    let weights = deformers::default_weights(mesh);
    let raw_mesh = if joints.is_none() && weights.iter().all(|&weight| weight == 0.0) {
        geometry.into_raw_mesh()
    } else {
        deformers::raw_mesh(mesh, geometry, &weights, joints.as_deref())
    };
    Ok(Built { unusable_faces: raw_mesh.unusable_faces(), mesh: raw_mesh.build()?, material_slots, deformable: None })
}
