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

use softshade_core::error::{Error, Result};

use crate::asset::{Asset, Graph, Node, NodeMesh};
use crate::files::Files;
use crate::text::excerpt;
use package::{BuiltObject, Package};
use placement::Placement;
use surface::MaterialKey;

/// A build item or a component, whose object is yet to be looked up.
struct Reference {
    node: usize,
    /// With the filament that it inherits, if it has none.
    placement: Placement,
    /// The part that it is in.
    referrer: Rc<str>,
    /// In place of the object that it names.
    carved: Option<Rc<BuiltObject>>,
}

/// Each item and component is a node, and a component is one more for each filament that it inherits.
pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let mut package = Package::open(files, path, bytes)?;
    let root: Rc<str> = package.root()?.into();
    let volumes = package.slicer_notes()?;
    let (items, unit) = package.part(&root, volumes).map(|part| (part.items.clone(), part.unit))?;

    let (item_count, mut nodes) = (items.len(), Vec::from_iter(items.iter().map(|item| Node::at(item.transform))));
    let item = |(node, placement)| Reference { node, placement, referrer: root.clone(), carved: None };
    let mut pending = Vec::from_iter(items.into_iter().enumerate().rev().map(item));
    let (mut shown, mut other_parts, mut size) = (Vec::new(), BTreeSet::new(), 0);
    // By the address of the object that they make up, which the package keeps.
    let (mut first_components, mut carved_components) = (HashMap::new(), HashMap::new());
    while let Some(Reference { node, placement, referrer, carved }) = pending.pop() {
        let built = carved.map_or_else(|| package.object(&placement, &referrer), Ok)?;
        let (resource, address) = (&built.resource, Rc::as_ptr(&built));
        let (part, filament) = (placement.part.unwrap_or(referrer), placement.filament.or(resource.filament));
        size += resource.components.len() as u64 + 1;
        package.files.admit_objects(path, size / 2)?;
        // Slicers keep modifiers and support blockers as parts of type `other`.
        if resource.is_aid && node >= item_count {
            other_parts.insert(resource.name.clone());
            continue;
        }
        nodes[node].has_mesh = built.object.is_some();
        shown.push((node, built.clone(), filament));

        if !resource.negative_parts.is_empty() && !carved_components.contains_key(&address) {
            carved_components.insert(address, package.carved_components(resource, &part)?);
        }
        let first = *first_components.entry((address, filament)).or_insert_with(|| {
            let first = nodes.len();
            nodes.extend(resource.components.iter().map(|component| Node::at(component.transform)));
            pending.extend(resource.components.iter().enumerate().rev().map(|(nth, component)| Reference {
                node: first + nth,
                placement: Placement { filament: component.filament.or(filament), ..component.clone() },
                referrer: part.clone(),
                carved: carved_components.get(&address).map(|carved| carved[nth].clone()),
            }));
            first
        });
        nodes[node].children = (first..first + resource.components.len()).collect();
    }

    let (mut meshes, deepest) = (Vec::from_iter(nodes.iter().map(|_| Vec::new())), package.files.limits.node_depth);
    let endless = |_| Error::too_large(path, "node_depth", deepest.saturating_add(1), deepest);
    let mut tree = Graph::new(nodes).unfold(package.files, path, &endless)?;
    for (node, built, filament) in shown {
        let Some(mut object) = built.object.clone() else { continue };
        tree.count(package.files, path, node, object.materials.len() as u64, object.mesh.triangle_count() as u64)?;
        if let Some((nth, filament)) = built.open_material.zip(filament) {
            object.materials[nth] = package.materials.of(MaterialKey::Filament(filament), &[]);
        }
        meshes[node] = vec![NodeMesh::from(object)];
    }
    let other_parts = other_parts.iter().map(|name| format!("part {}", excerpt(name)));
    Ok(Asset { unit, unused: package.aids.into_iter().chain(other_parts).collect(), ..Asset::new(tree, meshes) })
}
