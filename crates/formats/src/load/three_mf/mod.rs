//! 3MF: a ZIP archive of XML parts, whose build items place objects that may be made of others.

mod filaments;
mod layers;
mod materials;
mod negative;
mod normals;
mod package;
mod paint;
mod part;
mod placement;
mod project;
mod properties;
mod shell;
mod slicer;
mod surface;
mod xml;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use softshade_core::error::Result;
use softshade_core::scene::Transform;

use super::limits::within;
use super::model::Model;
use super::sources::Sources;
use super::text::excerpt;
use package::{Package, Prepared};
use placement::Placement;
use surface::Coat;

struct Visit {
    placement: Placement,
    /// The part that it is in.
    referrer: Rc<str>,
    depth: u64,
    /// In place of the object that it names.
    carved: Option<Rc<Prepared>>,
}

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: &[u8]) -> Result<Model> {
    let mut package = Package::open(sources, path, bytes)?;
    let root: Rc<str> = package.root()?.into();
    let volumes = package.slicer_notes()?;

    // Depth first, with a stack of our own: a stranger's file may nest deeper than the thread's.
    let items = package.part(&root, volumes)?.items.clone();
    let items =
        items.into_iter().rev().map(|placement| Visit { placement, referrer: root.clone(), depth: 1, carved: None });
    let mut pending: Vec<Visit> = items.collect();
    let (mut objects, mut visits, mut materials) = (Vec::new(), 0, 0);
    let mut other_parts = BTreeSet::new();
    // By the address of the object that they make up, which the package keeps.
    let mut carved_components = HashMap::new();
    while let Some(Visit { placement, referrer, depth, carved }) = pending.pop() {
        within(path, "node_depth", depth, package.sources.limits.node_depth)?;
        let prepared = carved.map_or_else(|| package.object(&placement, &referrer), Ok)?;
        let part = placement.part.unwrap_or(referrer);
        let Prepared { resource, object, open_material, .. } = &*prepared;
        let filament = placement.filament.or(resource.filament);
        visits += resource.components.len() as u64 + 1;
        package.sources.admit_objects(path, visits / 2)?;
        // Slicers keep modifiers and support blockers as parts of type `other`.
        if resource.is_aid && depth > 1 {
            other_parts.insert(resource.name.clone());
            continue;
        }
        if let Some(object) = object {
            materials += object.materials.len() as u64;
            package.sources.admit_objects(path, materials)?;
            package.sources.count_triangles(path, object.mesh.triangle_count() as u64)?;
            let mut object = object.clone().with_transform(Transform(placement.transform));
            if let (&Some(nth), Some(filament)) = (open_material, filament) {
                object.materials[nth] = package.materials.of(Coat::Filament(filament), &[]);
            }
            objects.push(object);
        }
        let address = Rc::as_ptr(&prepared);
        if !resource.negative_parts.is_empty() && !carved_components.contains_key(&address) {
            carved_components.insert(address, package.carved_components(resource, &part)?);
        }
        let carved = carved_components.get(&address);
        pending.extend(resource.components.iter().enumerate().rev().map(|(nth, component)| Visit {
            placement: Placement {
                transform: placement.transform * component.transform,
                filament: component.filament.or(filament),
                ..component.clone()
            },
            referrer: part.clone(),
            depth: depth + 1,
            carved: carved.map(|carved| carved[nth].clone()),
        }));
    }
    let other_parts = other_parts.iter().map(|name| format!("part {}", excerpt(name)));
    Ok(Model { unused: package.aids.into_iter().chain(other_parts).collect(), ..Model::new(objects) })
}
