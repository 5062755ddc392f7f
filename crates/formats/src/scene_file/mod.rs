//! Scene files, in TOML.

mod document;
mod lights;
mod materials;
mod objects;
mod paint;
mod paths;
mod settings;
mod tables;
mod values;

use std::path::Path;

use softshade_core::error::Result;
use softshade_core::scene::Scene;

use crate::animation::Animator;
use crate::files::Files;
use crate::loaded::Loaded;
use crate::text::text;
use document::Document;
use objects::{Group, ObjectBuilder, ObjectTable};
use tables::SceneTable;

/// With an `input`, the file is a template, and its object with no geometry stands for the input's objects.
pub(crate) fn read(files: &mut Files, path: &Path, bytes: &[u8], input: Option<(Scene, Animator)>) -> Result<Loaded> {
    let text = text(bytes);
    let document = Document { path, text: &text };
    let table = SceneTable::read(&document)?;
    build(files, path, table, input).map_err(|error| document.locate(error))
}

fn build(files: &mut Files, path: &Path, table: SceneTable, input: Option<(Scene, Animator)>) -> Result<Loaded> {
    let mut scene = Scene::default();
    // A template's floor and props stand as it has them, whichever way is up in the input's format.
    scene.up = input
        .as_ref()
        .filter(|_| table.object.iter().all(ObjectTable::stands_for_input))
        .map_or(&scene, |input| &input.0)
        .up;
    let shared = settings::read(files, path, table.settings).map_err(settings::as_written)?;
    shared.apply_before_size(&mut (&mut scene).into()).map_err(settings::as_written)?;
    for (number, light) in (1..).zip(table.light) {
        scene.lights.push(light.light().map_err(|error| error.within(format_args!("light.{number}")))?);
    }
    scene.validate()?;

    let materials = paint::build(files, path, table.material)?;
    let input = input.map(|(input, animator)| Group { objects: input.objects, animator });
    let Group { objects, animator } =
        ObjectBuilder::new(files, path, materials, &shared).place_all(table.object, input)?;
    (scene.objects, scene.time) = (objects, animator.seconds.unwrap_or(0.0));
    Ok(Loaded { scene, animator, ..Loaded::default() })
}
