//! Building each geometry once, and placing it with its instance's materials.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use softshade_core::error::Result;
use softshade_core::scene::{Object, Transform};

use super::archive::Archive;
use super::arrays::Arrays;
use super::controllers::Skeletons;
use super::geometry::{self, Geometry};
use super::images;
use super::materials::Library;
use super::nodes::Layout;
use super::xml::Element;
use crate::load::back_to_back;
use crate::load::model::Draft;
use crate::load::sources::Sources;
use crate::load::text::excerpt;

pub(super) fn build<'a>(
    sources: &mut Sources,
    root: Element<'a>,
    archive: Option<Archive<'_>>,
    layout: &Layout<'a>,
    metres_per_unit: f64,
) -> Result<Vec<Object>> {
    let path = root.document.path;
    let mut copies = vec![0u64; layout.instances.len()];
    layout.placements.iter().for_each(|&(instance, _)| copies[instance] += 1);

    // All is read and counted before any mesh is built.
    let (mut library, mut arrays, mut skeletons) = (Library::new(root), Arrays::default(), Skeletons::new(layout));
    let (mut geometries, mut numbers) = (Vec::<Geometry>::new(), HashMap::new());
    let (mut instances, mut object_count, mut not_meshes) = (Vec::new(), 0u64, Vec::new());
    for (instance, copies) in layout.instances.iter().zip(copies) {
        if copies == 0 {
            instances.push(None);
            continue;
        }
        let (bindings, pose) = (library.bindings(instance.element)?, skeletons.pose(sources, &mut arrays, instance)?);
        let key = (instance.geometry.place, pose.as_ref().map(|_| instance.element.place));
        if let Entry::Vacant(number) = numbers.entry(key) {
            let mesh = instance.geometry.child("mesh");
            not_meshes.extend(mesh.is_none().then(|| excerpt(&instance.geometry.title())));
            number.insert(mesh.map(|_| geometries.len()));
            let read = |mesh| geometry::read(sources, &mut arrays, mesh, pose, |symbol| bindings.uv_set(symbol));
            geometries.extend(mesh.map(read).transpose()?);
        }
        let Some(number) = numbers[&key] else {
            instances.push(None);
            continue;
        };
        let Geometry { symbols, triangles, .. } = &geometries[number];
        object_count = object_count.saturating_add(copies.saturating_mul(symbols.len() as u64));
        sources.admit_objects(path, object_count)?;
        sources.count_triangles(path, copies.saturating_mul(*triangles))?;
        let materials = symbols.iter().map(|symbol| library.bound(instance.element, &bindings, symbol));
        instances.push(Some((number, materials.collect::<Result<Vec<_>>>()?)));
    }
    sources.warn_of(path, "skipped the spline or solid", &not_meshes);
    sources.warn_of(path, "cannot find", &skeletons.lost);

    let pictures = images::read(sources, path, archive, &library.images())?;
    let materials = library.finish(sources, path, &pictures)?;
    let drafts: Vec<Draft> = geometries.into_iter().map(|geometry| geometry.draft).collect();
    sources.warn_of_unusable_faces(path, drafts.iter().map(Draft::unusable_faces).sum());
    let plain: Vec<Option<Object>> =
        drafts.into_par_iter().map(|draft| Ok(draft.build()?.map(Object::new))).collect::<Result<_>>()?;

    let to_metres = DAffine3::from_scale(DVec3::splat(metres_per_unit));
    let place = |&(instance, world): &(usize, DAffine3)| {
        let (number, bound) = instances[instance].as_ref()?;
        let plain = plain[*number].as_ref()?;
        let material = |place: &Option<usize>| {
            place.and_then(|place| materials.get(&place)).unwrap_or(&plain.materials[0]).clone()
        };
        Some(Object {
            name: layout.instances[instance].name.clone(),
            materials: bound.iter().map(material).collect(),
            transform: Transform(to_metres * world),
            ..plain.clone()
        })
    };
    let mut objects = Vec::from_iter(layout.placements.iter().filter_map(place));
    back_to_back::show_one_side(&mut objects);
    Ok(objects)
}
