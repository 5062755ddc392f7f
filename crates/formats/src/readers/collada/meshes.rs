//! Building each geometry once, and giving it to its nodes with each instance's materials.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use softshade_core::error::Result;
use softshade_core::parallel;
use softshade_core::scene::Object;

use super::archive::Package;
use super::arrays::Arrays;
use super::controllers::Skeletons;
use super::geometry::{self, Geometry};
use super::images;
use super::materials::Library;
use super::nodes::Layout;
use crate::asset::{Anchor, Asset, NodeMesh};
use crate::files::Files;
use crate::readers::xml::Element;
use crate::text::excerpt;

pub(super) fn read<'a>(
    files: &mut Files,
    root: Element<'a>,
    package: Option<Package<'_>>,
    layout: Layout<'a>,
) -> Result<Asset> {
    let (mut library, mut arrays, mut skeletons) = (Library::new(root), Arrays::default(), Skeletons::new(&layout));
    let (path, Layout { mut tree, nodes, mut instances, .. }) = (root.document.path, layout);
    instances.retain(|instance| tree.draws(instance.node));

    // All is read and counted before any mesh is built.
    let (mut geometries, mut numbers) = (Vec::<Geometry>::new(), HashMap::new());
    let (mut bound, mut not_meshes) = (Vec::new(), Vec::new());
    for instance in instances {
        let (bindings, pose) = (library.bindings(instance.element)?, skeletons.pose(files, &mut arrays, &instance)?);
        let key = (instance.geometry.place, pose.as_ref().map(|_| instance.element.place));
        if let Entry::Vacant(number) = numbers.entry(key) {
            let mesh = instance.geometry.child("mesh");
            not_meshes.extend(mesh.is_none().then(|| excerpt(&instance.geometry.title())));
            number.insert(mesh.map(|_| geometries.len()));
            let read = |mesh| geometry::read(files, &mut arrays, mesh, pose, |symbol| bindings.uv_set(symbol));
            geometries.extend(mesh.map(read).transpose()?);
        }
        let Some(number) = numbers[&key] else { continue };
        let Geometry { symbols, triangles, .. } = &geometries[number];
        tree.count(files, path, instance.node, symbols.len() as u64, *triangles)?;
        let materials = symbols.iter().map(|symbol| library.bound(instance.element, &bindings, symbol));
        let materials = materials.collect::<Result<Vec<_>>>()?;
        bound.push((instance, number, materials));
    }
    files.warn_of(path, "skipped the spline or solid", &not_meshes);
    files.warn_of(path, "cannot find", &skeletons.lost);

    let pictures = images::read(files, path, package, &library.images())?;
    let (places, materials) = library.finish(files, path, &pictures)?;
    files.warn_of_unusable_faces(path, geometries.iter().map(|geometry| geometry.raw_mesh.unusable_faces()).sum());
    let built = parallel::map(geometries, |geometry| Ok(geometry.raw_mesh.build()?.map(Object::new)));
    let built: Vec<Option<Object>> = built.into_iter().collect::<Result<_>>()?;

    let mut meshes = Vec::from_iter(nodes.iter().map(|_| Vec::new()));
    for (instance, number, bound) in bound {
        let Some(object) = built[number].clone() else { continue };
        meshes[instance.node].push(NodeMesh {
            materials: bound.into_iter().map(|place| places.binary_search(&place?).ok()).collect(),
            anchor: instance.controllers.skin.map_or(Anchor::Node, |_| Anchor::JointsAtFirstPlace),
            ..Object { name: instance.name, ..object }.into()
        });
    }
    Ok(Asset { materials, ..Asset::new(tree, meshes) })
}
