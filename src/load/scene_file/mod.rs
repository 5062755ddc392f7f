//! Scene files, in TOML.

mod document;
mod files;
mod materials;
mod objects;
mod tables;
mod values;

use std::path::Path;

use super::sources::Sources;
use super::text::text;
use crate::error::Result;
use crate::scene::{Background, Scene};
use document::Document;
use files::ReadModel;
use objects::{ObjectTable, Placer};
use tables::SceneTable;

/// With an `input`, the file is a template, and its object with no geometry stands for the input's objects.
pub(super) fn read(
    sources: &mut Sources,
    path: &Path,
    bytes: &[u8],
    input: Option<Scene>,
    read_model: ReadModel,
) -> Result<Scene> {
    let text = text(bytes);
    let document = Document { path, text: &text };
    let table: SceneTable = document.parse()?;
    build(sources, path, table, input, read_model).map_err(|error| document.locate(error))
}

fn build(
    sources: &mut Sources,
    path: &Path,
    table: SceneTable,
    input: Option<Scene>,
    read_model: ReadModel,
) -> Result<Scene> {
    let mut scene = Scene::default();
    table.image.apply(&mut scene);
    scene.validate().map_err(|error| error.within("image"))?;
    if let Background::Color(color) = scene.background {
        color.check_scale("image.background")?;
    }
    // A template's floor and props stand as it has them, whichever way is up in the input's format.
    let up =
        input.as_ref().filter(|_| table.object.iter().all(ObjectTable::stands_for_input)).unwrap_or(&scene).camera.up;
    scene.camera = table.camera.camera(up).map_err(|error| error.within("camera"))?;
    for (number, light) in (1..).zip(table.light) {
        scene.lights.push(light.light().map_err(|error| error.within(format_args!("light.{number}")))?);
    }
    scene.validate()?;

    let materials = materials::build(sources, path, table.material)?;
    scene.objects =
        Placer::new(sources, path, materials, read_model).place_all(table.object, input.map(|input| input.objects))?;
    Ok(scene)
}
