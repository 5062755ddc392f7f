//! Building the planned meshes, and placing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::DAffine3;
use rayon::prelude::*;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Mesh;
use softshade_core::scene::{Cull, Object, Transform};

use super::buffers::Buffers;
use super::document::{Checked, Document, label};
use super::nodes::{self, Tree};
use super::plan::Plan;
use super::pose;
use super::primitives::Posed;
use super::surfaces::Surfaces;
use super::variants::Catalogue;
use crate::load::sources::Sources;
use crate::load::text::short_name;
use crate::rig::{HIDDEN, tuck_away_hidden};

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
    let joints_of = |&skin: &usize| {
        Ok((skin, pose::skin(document, buffers, tree, &document.skins[skin])?.pose(|place| tree.world[place])))
    };
    let joints: BTreeMap<_, _> = plan.skins.iter().map(joints_of).collect::<Checked<_>>().map_err(fault)?;
    let build = |posed: &Posed<'_>| -> Checked<_> {
        let joints = posed.skin.map(|skin| &joints[&skin][..]);
        let (draft, too_short) =
            posed.draft(document, buffers, (&surfaces[&posed.primitive.material]).into(), joints)?;
        Ok((too_short, draft.unusable_faces(), draft.build()))
    };
    let built: Vec<_> = plan.distinct.par_iter().map(build).collect();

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
    sources.warn_of_unusable_faces(path, unusable_faces);
    sources.warn_of(path, "skipped a primitive with nothing to draw in", &Vec::from_iter(empty));
    sources.warn_of(path, "found fewer values than vertices in, and so skipped,", &Vec::from_iter(too_short));
    Ok(meshes)
}

/// One primitive of a node, at one of that node's places.
pub(super) struct Appearance<'a> {
    pub node: usize,
    pub place: usize,
    /// Its number within its mesh.
    pub primitive: usize,
    /// Its number among the plan's distinct ones.
    pub distinct: usize,
    /// Each makes an object.
    pub copies: &'a [DAffine3],
}

/// In the order of the objects.
pub(super) fn each_appearance(
    document: &Document,
    tree: &Tree,
    buffers: &Buffers<'_>,
    plan: &Plan<'_>,
    mut visit: impl FnMut(Appearance<'_>),
) -> Checked<()> {
    for &(node, place) in &tree.drawn {
        let Some(primitives) = plan.of_node.get(&node).filter(|primitives| !primitives.is_empty()) else { continue };
        let copies = &nodes::copies(document, buffers, &document.nodes[node])?;
        for (primitive, &distinct) in primitives.iter().enumerate() {
            visit(Appearance { node, place, primitive, distinct, copies });
        }
    }
    Ok(())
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
    let is_miswound =
        Vec::from_iter(meshes.iter().map(|it| it.as_ref().is_some_and(Mesh::is_wound_against_its_normals)));
    each_appearance(document, tree, buffers, plan, |Appearance { node, place, primitive, distinct, copies }| {
        let (posed, Some(mesh)) = (&plan.distinct[distinct], &meshes[distinct]) else { return };
        let written = &document.meshes[posed.mesh];
        let name = document.nodes[node].name.as_deref().or(written.name.as_deref());
        let name = name.map_or_else(|| format!("node {node}"), short_name);
        let name = if written.primitives.len() > 1 { format!("{name}, primitive {primitive}") } else { name };
        let surface = &surfaces[&posed.primitive.material];
        let cull = if is_miswound[distinct] { Cull::None } else { surface.cull() };
        let mut object = Object { name, cull, ..Object::new(mesh.clone()) };
        if let Some(material) = &surface.material {
            object = object.with_material(material.clone());
        }
        object.variants = catalogue.variants_of(&object, posed.primitive, surface);
        let world = match posed.skin {
            _ if !tree.visible[place] => HIDDEN,
            // The joints alone place it.
            Some(_) => DAffine3::IDENTITY,
            None => tree.world[place],
        };
        objects.extend(copies.iter().map(|&copy| object.clone().with_transform(Transform(world * copy))));
    })?;
    tuck_away_hidden(&mut objects);
    Ok(objects)
}
