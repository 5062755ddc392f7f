//! Building the planned meshes, and placing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::DAffine3;
use rayon::prelude::*;

use super::buffers::Buffers;
use super::document::{Checked, Document, label};
use super::nodes::{self, Tree};
use super::plan::Plan;
use super::pose;
use super::primitives::Posed;
use super::surfaces::Surfaces;
use super::variants::Catalogue;
use crate::error::{Error, Result};
use crate::load::sources::Sources;
use crate::load::text::short_name;
use crate::mesh::Mesh;
use crate::scene::{Object, Transform};

/// One for each of the plan's distinct primitives; `None` if it has nothing to draw.
pub(super) fn meshes(
    sources: &mut Sources,
    path: &Path,
    document: &Document,
    tree: &Tree,
    buffers: &Buffers<'_>,
    plan: &Plan<'_>,
    surfaces: &Surfaces,
) -> Result<Vec<Option<Mesh>>> {
    let fault = |cause| Error::malformed(path, None, cause);
    let joints_of = |&skin: &usize| Ok((skin, pose::joints(document, buffers, tree, &document.skins[skin])?));
    let joints: BTreeMap<_, _> = plan.skins.iter().map(joints_of).collect::<Checked<_>>().map_err(fault)?;
    let build = |posed: &Posed<'_>| -> Checked<_> {
        let joints = posed.skin.map(|skin| &joints[&skin][..]);
        let (draft, too_short) = posed.draft(document, buffers, &surfaces[&posed.primitive.material], joints)?;
        Ok((too_short, draft.unusable_faces(), draft.build()))
    };
    let built: Vec<_> = plan.distinct.par_iter().map(build).collect();

    let (mut meshes, mut unusable_faces) = (Vec::new(), 0);
    let (mut empty, mut too_short) = (BTreeSet::new(), BTreeSet::new());
    for (posed, built) in plan.distinct.iter().zip(built) {
        let (attributes, unusable, mesh) = built.map_err(fault)?;
        let label = || label("mesh", posed.mesh, document.meshes[posed.mesh].name.as_deref());
        too_short.extend(attributes.iter().map(|attribute| format!("{attribute} of {}", label())));
        empty.extend(mesh.is_none().then(label));
        unusable_faces += unusable;
        meshes.push(mesh);
    }
    sources.warn_of_unusable_faces(path, unusable_faces);
    sources.warn_of(path, "skipped a primitive with nothing to draw in", &Vec::from_iter(empty));
    sources.warn_of(path, "found fewer values than vertices in, and so skipped,", &Vec::from_iter(too_short));
    Ok(meshes)
}

pub(super) fn place(
    document: &Document,
    tree: &Tree,
    buffers: &Buffers<'_>,
    plan: &Plan<'_>,
    surfaces: &Surfaces,
    meshes: &[Option<Mesh>],
) -> Checked<Vec<Object>> {
    let (mut objects, mut catalogue) = (Vec::new(), Catalogue::new(document));
    for &(number, world) in &tree.shown {
        let node = &document.nodes[number];
        let Some(places) = plan.of_node.get(&number).filter(|places| !places.is_empty()) else { continue };
        let copies = nodes::copies(document, buffers, node)?;
        for (nth, &place) in places.iter().enumerate() {
            let (posed, Some(mesh)) = (&plan.distinct[place], &meshes[place]) else { continue };
            let name = node.name.as_deref().or(document.meshes[posed.mesh].name.as_deref());
            let name = name.map_or_else(|| format!("node {number}"), short_name);
            let name = if places.len() > 1 { format!("{name}, primitive {nth}") } else { name };
            let surface = &surfaces[&posed.primitive.material];
            let mut object = Object { name, cull: surface.cull(), ..Object::new(mesh.clone()) };
            if let Some(material) = &surface.material {
                object = object.with_material(material.clone());
            }
            object.variants = catalogue.variants_of(&object, posed.primitive, surface);
            // The joints alone place a skinned mesh.
            let placement = if posed.skin.is_some() { DAffine3::IDENTITY } else { world };
            objects.extend(copies.iter().map(|&copy| object.clone().with_transform(Transform(placement * copy))));
        }
    }
    Ok(objects)
}
