//! 3MF: a ZIP archive of XML parts, whose build items place objects that may be made of others.

mod filaments;
mod materials;
mod package;
mod paint;
mod part;
mod placement;
mod properties;
mod slicer;
mod surface;
mod xml;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::limits::within;
use super::sources::Sources;
use super::text::excerpt;
use crate::error::{Error, Result};
use crate::scene::{Object, Transform};
use package::{Package, Prepared};
use placement::Placement;
use slicer::Volumes;
use surface::Coat;

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: &[u8]) -> Result<Vec<Object>> {
    let mut package = Package::open(sources, path, bytes)?;
    let root: Rc<str> = package.root()?.into();
    let volumes = package.slicer_notes()?;

    // Depth first, with a stack of our own: a stranger's file may nest deeper than the thread's.
    let items = package.part(&root, volumes)?.items.clone();
    let mut pending: Vec<(Placement, Rc<str>, u64)> =
        items.into_iter().rev().map(|item| (item, root.clone(), 1)).collect();
    let (mut objects, mut visits, mut materials) = (Vec::new(), 0, 0);
    let mut aids = BTreeSet::new();
    while let Some((placement, referrer, depth)) = pending.pop() {
        within(path, "node_depth", depth, package.sources.limits.node_depth)?;
        let part = placement.part.unwrap_or(referrer);
        let missing = || {
            Error::malformed(
                path,
                None,
                format_args!("names object {}, which {part} does not hold", excerpt(&placement.object)),
            )
        };
        let prepared =
            package.part(&part, Volumes::default())?.objects.get(&*placement.object).ok_or_else(missing)?.clone();
        let Prepared { resource, object, open_material } = &*prepared;
        let filament = placement.filament.or(resource.filament);
        visits += resource.components.len() as u64 + 1;
        within(path, "objects", visits / 2, package.sources.limits.objects)?;
        // Slicers keep modifiers and support blockers as parts of type `other`.
        if resource.is_aid && depth > 1 {
            aids.insert(resource.name.clone());
            continue;
        }
        if let Some(object) = object {
            materials += object.materials.len() as u64;
            within(path, "objects", materials, package.sources.limits.objects)?;
            package.sources.count_triangles(path, object.mesh.triangle_count() as u64)?;
            let mut object = object.clone().with_transform(Transform(placement.transform));
            if let (&Some(nth), Some(filament)) = (open_material, filament) {
                object.materials[nth] = package.materials.of(Coat::Filament(filament), &[]);
            }
            objects.push(object);
        }
        let within_parent = |component: &Placement| Placement {
            transform: placement.transform * component.transform,
            filament: component.filament.or(filament),
            ..component.clone()
        };
        pending.extend(
            resource.components.iter().rev().map(|component| (within_parent(component), part.clone(), depth + 1)),
        );
    }
    let aids: Vec<String> = aids.iter().map(|name| format!("part {}", excerpt(name))).collect();
    package.sources.warn_of(path, slicer::LEFT_OUT, &aids);
    Ok(objects)
}
