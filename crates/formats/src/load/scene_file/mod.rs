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

use softshade_core::error::Result;
use softshade_core::scene::Scene;

use super::model::Model;
use super::sources::Sources;
use super::text::text;
use crate::rig::Rig;
use document::Document;
use files::ReadModel;
use objects::{Cast, ObjectTable, Placer};
use tables::SceneTable;

/// With an `input`, the file is a template, and its object with no geometry stands for the input's objects.
pub(super) fn read(
    sources: &mut Sources,
    path: &Path,
    bytes: &[u8],
    input: Option<(Scene, Rig)>,
    read_model: ReadModel,
) -> Result<Model> {
    let text = text(bytes);
    let document = Document { path, text: &text };
    let table = SceneTable::read(&document)?;
    build(sources, path, table, input, read_model).map_err(|error| document.locate(error))
}

fn build(
    sources: &mut Sources,
    path: &Path,
    table: SceneTable,
    input: Option<(Scene, Rig)>,
    read_model: ReadModel,
) -> Result<Model> {
    let mut scene = Scene::default();
    // A template's floor and props stand as it has them, whichever way is up in the input's format.
    scene.up = input
        .as_ref()
        .filter(|_| table.object.iter().all(ObjectTable::stands_for_input))
        .map_or(&scene, |input| &input.0)
        .up;
    let shared = settings::read(sources, path, table.settings).map_err(settings::as_written)?;
    shared.apply(&mut scene).map_err(settings::as_written)?;
    for (number, light) in (1..).zip(table.light) {
        scene.lights.push(light.light().map_err(|error| error.within(format_args!("light.{number}")))?);
    }
    scene.validate()?;

    let materials = paint::build(sources, path, table.material)?;
    let input = input.map(|(input, rig)| Cast { objects: input.objects, rig });
    let Cast { objects, rig } =
        Placer::new(sources, path, materials, &shared, read_model).place_all(table.object, input)?;
    scene.objects = objects;
    Ok(Model { rig, ..scene.into() })
}
