//! Building the planned meshes, and giving them to their nodes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::mesh::Mesh;
use softshade_core::parallel;
use softshade_core::scene::{Cull, Object};

use super::animation::Deformable;
use super::buffers::Buffers;
use super::document::{Checked, Document, label};
use super::plan::Plan;
use super::primitives::Posed;
use super::surfaces::Surfaces;
use super::variants::VariantSets;
use super::{nodes, pose, targets};
use crate::animation::Property;
use crate::asset::{Anchor, NodeMesh, Tree};
use crate::files::Files;
use crate::text::short_name;

/// One for each of the plan's distinct primitives; `None` if it has nothing to draw.
pub(super) fn build(
    files: &mut Files,
    path: &Path,
    document: &Document,
    tree: &Tree,
    buffers: &Buffers<'_>,
    plan: &Plan<'_>,
    surfaces: &Surfaces,
) -> Result<Vec<Option<Mesh>>> {
    let fault = |cause| Error::malformed(path, None, cause);
    let joints_of = |&skin: &usize| {
        Ok((
            skin,
            pose::skin(document, buffers, &tree.first_place, &document.skins[skin])?.pose(|place| tree.world[place]),
        ))
    };
    let joints: BTreeMap<_, _> = plan.skins.iter().map(joints_of).collect::<Checked<_>>().map_err(fault)?;
    let build = |posed: &Posed<'_>| -> Checked<_> {
        let joints = posed.skin.map(|skin| &joints[&skin][..]);
        let (raw_mesh, too_short) =
            posed.raw_mesh(document, buffers, (&surfaces[&posed.primitive.material]).into(), joints)?;
        Ok((too_short, raw_mesh.unusable_faces(), raw_mesh.build()))
    };
    let built = parallel::map(&plan.distinct, build);

    let (mut meshes, mut unusable_faces) = (Vec::new(), 0);
    let (mut empty, mut too_short) = (BTreeSet::new(), BTreeSet::new());
    for (posed, built) in plan.distinct.iter().zip(built) {
        let (attributes, unusable, mesh) = built.map_err(fault)?;
        let mesh = mesh?;
        let label = || label("mesh", posed.mesh, document.meshes[posed.mesh].name.as_deref());
        too_short.extend(attributes.iter().map(|attribute| format!("{attribute} of {}", label())));
        empty.extend(mesh.is_none().then(label));
        unusable_faces += unusable;
        meshes.push(mesh);
    }
    files.warn_of_unusable_faces(path, unusable_faces);
    files.warn_of(path, "skipped a primitive with nothing to draw in", &Vec::from_iter(empty));
    files.warn_of(path, "found fewer values than vertices in, and so skipped,", &Vec::from_iter(too_short));
    Ok(meshes)
}

/// By node, one for each primitive. Also lists those that a clip may deform.
pub(super) fn of_nodes(
    document: &Document,
    tree: &Tree,
    buffers: &Buffers<'_>,
    plan: &Plan<'_>,
    surfaces: &Surfaces,
    built: &[Option<Mesh>],
) -> Checked<(Vec<Vec<NodeMesh>>, Vec<Deformable>)> {
    let mut meshes = Vec::from_iter(document.nodes.iter().map(|_| Vec::new()));
    let (mut variant_sets, mut deformables, mut numbers) = (VariantSets::new(document), Vec::new(), HashMap::new());
    let morphed = targets::nodes_with_animated(document, Property::morphs);
    let is_miswound =
        Vec::from_iter(built.iter().map(|it| it.as_ref().is_some_and(Mesh::is_wound_against_its_normals)));
    for &node in &tree.drawn_nodes {
        let Some(primitives) = plan.of_node.get(&node).filter(|primitives| !primitives.is_empty()) else { continue };
        let copies = nodes::copies(document, buffers, &document.nodes[node])?;
        meshes[node].reserve_exact(primitives.len());
        for (nth, &distinct) in primitives.iter().enumerate() {
            let (&Posed { mesh, primitive, skin, .. }, Some(made)) = (&plan.distinct[distinct], &built[distinct])
            else {
                continue;
            };
            let name = nodes::name(document, node).map_or_else(|| format!("node {node}"), short_name);
            let name = if primitives.len() > 1 { format!("{name}, primitive {nth}") } else { name };
            let surface = &surfaces[&primitive.material];
            let cull = if is_miswound[distinct] { Cull::None } else { surface.cull() };
            let mut object = Object { name, cull, ..Object::new(made.clone()) };
            if let Some(material) = &surface.material {
                object = object.with_material(material.clone());
            }
            object.variants = variant_sets.variants_of(&object, primitive, surface);

            let morphed_by = Some(node).filter(|node| morphed.contains(node) && !primitive.targets.is_empty());
            let deformable = (skin.is_some() || morphed_by.is_some()).then(|| {
                *numbers.entry((distinct, morphed_by)).or_insert_with(|| {
                    deformables.push(Deformable { distinct, node, mesh, nth, skin, needs: surface.into(), morphed_by });
                    deformables.len() - 1
                })
            });
            let anchor = if skin.is_some() { Anchor::Joints } else { Anchor::Node };
            meshes[node].push(NodeMesh { object, materials: Vec::new(), anchor, offsets: copies.clone(), deformable });
        }
    }
    Ok((meshes, deformables))
}
