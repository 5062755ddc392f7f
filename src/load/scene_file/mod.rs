//! Scene files, in TOML.

mod document;
mod files;
mod lights;
mod materials;
mod objects;
mod paint;
mod settings;
mod tables;
mod values;

use std::path::Path;

use super::sources::Sources;
use super::text::text;
use crate::error::Result;
use crate::scene::Scene;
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
    let table = SceneTable::read(&document)?;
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
    // A template's floor and props stand as it has them, whichever way is up in the input's format.
    scene.camera.up =
        input.as_ref().filter(|_| table.object.iter().all(ObjectTable::stands_for_input)).unwrap_or(&scene).camera.up;
    let shared = settings::read(sources, path, table.settings).map_err(settings::as_written)?;
    shared.apply(&mut scene).map_err(settings::as_written)?;
    for (number, light) in (1..).zip(table.light) {
        scene.lights.push(light.light().map_err(|error| error.within(format_args!("light.{number}")))?);
    }
    scene.validate()?;

    let materials = paint::build(sources, path, table.material)?;
    scene.objects = Placer::new(sources, path, materials, &shared, read_model)
        .place_all(table.object, input.map(|input| input.objects))?;
    Ok(scene)
}
