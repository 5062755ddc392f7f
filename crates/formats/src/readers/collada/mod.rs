//! COLLADA 1.4 and 1.5, bare or in a ZAE archive. Each instance of a geometry becomes an object.
//!
//! Broken geometry is refused. Whatever else is broken is left out with a warning. Elements refer to one another by
//! id, and any number may name the same one, so each is read once and kept by its place in the document.

mod archive;
mod arrays;
mod controllers;
mod effects;
mod exporter;
mod geometry;
mod images;
mod materials;
mod meshes;
mod nodes;
mod polygons;
mod transforms;

use std::collections::HashSet;
use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::scene::Unit;

use super::xml::{Document, Element, decimal};
use crate::asset::Asset;
use crate::files::Files;
use crate::text::{excerpt, xml_text};
use archive::Package;
use nodes::Layout;

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    if !bytes.starts_with(b"PK\x03\x04") {
        return read_document(files, path, &xml_text(bytes), None);
    }
    let mut package = Package::open(files, path, bytes)?;
    let bytes = package.archive.unpack(files, &package.model)?;
    read_document(files, path, &xml_text(&bytes), Some(package))
}

fn read_document(files: &mut Files, path: &Path, text: &str, package: Option<Package<'_>>) -> Result<Asset> {
    let document = Document::parse(files, path, text.trim_start_matches('\u{feff}'))?;
    let root = document.root();
    if root.name() != "COLLADA" {
        let cause = format_args!("is not a COLLADA file: its root element is {}", excerpt(root.name()));
        return Err(Error::malformed(path, None, cause));
    }
    let named = root.all("scene").flat_map(|scene| scene.all("instance_visual_scene")).next();
    let scene = named.and_then(|scene| document.find("visual_scene", &scene.attribute("url")));
    let scene = scene.or_else(|| library(root, "library_visual_scenes", "visual_scene").next());
    let layout = match scene {
        Some(scene) => Layout::of_scene(files, scene)?,
        None => Layout::of_geometries(files, path, library(root, "library_geometries", "geometry").collect())?,
    };

    let asset = |name| root.child("asset")?.child(name);
    let metres = asset("unit").and_then(|unit| decimal(unit.attribute("meter").trim()));
    let metres_per_unit = metres.filter(|metres| metres.is_normal() && *metres > 0.0).or(Some(1.0));
    let up = match asset("up_axis").map_or("", Element::text).to_ascii_uppercase().as_str() {
        "X_UP" => Some([1.0, 0.0, 0.0]),
        "Z_UP" => Some([0.0, 0.0, 1.0]),
        _ => None,
    };
    let unused = unused(root, scene, &layout);
    Ok(Asset {
        up,
        metres_per_unit,
        unit: Some(Unit::Metre),
        unused,
        may_double_faces: true,
        ..meshes::read(files, root, package, layout)?
    })
}

fn library<'a>(root: Element<'a>, library: &'a str, kind: &'a str) -> impl Iterator<Item = Element<'a>> {
    root.all(library).flat_map(move |library| library.all(kind))
}

/// What a sound file holds beside its picture.
fn unused(root: Element<'_>, scene: Option<Element<'_>>, layout: &Layout<'_>) -> Vec<String> {
    let used = layout.instances.iter().map(|instance| instance.geometry).chain(scene);
    let used: HashSet<usize> = used.map(|element| element.place).collect();
    let kinds = [
        ("library_visual_scenes", "visual_scene"),
        ("library_geometries", "geometry"),
        ("library_cameras", "camera"),
        ("library_lights", "light"),
        ("library_animations", "animation"),
    ];
    let all = kinds.into_iter().flat_map(|(list, kind)| library(root, list, kind));
    all.filter(|element| !used.contains(&element.place))
        .map(|element| format!("{} {}", element.name().replace('_', " "), excerpt(&element.title())))
        .chain(layout.left_out.iter().cloned())
        .collect()
}
