//! The settings that colour by a scalar.

use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Mesh, Scalars};
use softshade_core::picture::Color;
use softshade_core::scene::{ColorBy, Object};

use super::from_value::{FromValue, ReadFile, must_be, surface_color};
use super::npy;
use super::setting::{ActsOn, Edit, Setting};
use super::value::{Value, ValueKind};

pub(super) fn rows() -> Vec<Setting> {
    vec![
        Setting::of_model("color_by", ActsOn::Objects, color_by)
            .at("object.color_by")
            .about("NAME", "Colour by a scalar: x, y, z, a scan's property such as intensity or class, or a .npy with a value per vertex or face")
            .excludes(&["color"], "what colour the objects have"),
        Setting::of_scene("colormap", |scene, map| (scene.color_scale.colormap, scene.color_scale.classes) = (map, false))
            .at("image.colormap")
            .about("MAP", "viridis, plasma, inferno, magma, cividis, grey, turbo or blue-red [default: viridis]"),
        Setting::of_scene("color_range", |scene, range| scene.color_scale.range = Some(range))
            .at("image.color_range")
            .about("MIN,MAX", "The values at the map's ends; MAX,MIN reverses it [default: the least and greatest]"),
        Setting::of_scene("classes", |scene, on| scene.color_scale.classes = on)
            .at("image.classes")
            .about("", "Give a few whole numbers distinct colours, as is done unless a map or a range is given"),
        Setting::of_scene("nan_color", |scene, NanColor(color)| scene.color_scale.nan_color = color)
            .at("image.nan_color")
            .about("COLOR", "The colour of values that are NaN [default: #999999]"),
        Setting::of_scene("colorbar", |scene, on| scene.color_scale.colorbar = on)
            .at("image.colorbar")
            .about("", "Draw the colour map with its values, or the classes"),
        Setting::of_scene("colorbar_title", |scene, Title(title)| scene.color_scale.title = Some(title))
            .at("image.colorbar_title")
            .about("TEXT", "Write this over the colour bar [default: the scalar's name]"),
    ]
}

enum Source {
    Named(ColorBy),
    /// For the vertices or the faces, in the order of the model's file.
    Listed(Scalars),
}

impl FromValue for Source {
    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let misfit =
            || must_be("x, y, z, a property's name, a .npy file, or one number for each vertex or face", value);
        match value {
            Value::Text(name) if name.to_ascii_lowercase().ends_with(".npy") => {
                let fault = |cause| Error::invalid("the value", format_args!("names {name:?}, which {cause}"));
                npy::read(&files(name)?.1).map(Self::Listed).map_err(fault)
            }
            Value::Text(name) => Ok(Self::Named(name.as_str().into())),
            Value::List(items) => {
                let number = |item: &Value| match *item {
                    Value::Number(number) => Some(number),
                    Value::Bool(on) => Some(f64::from(on)),
                    _ => None,
                };
                items.iter().map(number).collect::<Option<_>>().map(Self::Listed).ok_or_else(misfit)
            }
            _ => Err(misfit()),
        }
    }
}

/// Colours the objects that it fits, so that a template's floor keeps its own look. It must fit one.
fn color_by(edit: &mut Edit<'_>, source: &Source) -> Result<()> {
    let (mut fits_any, mut misfit) = (false, None);
    for object in &mut edit.scene.objects {
        match fitted(source, object) {
            Ok(color_by) => (object.color_by, fits_any) = (Some(color_by), true),
            // The most detailed is the one that was meant.
            Err(error) if misfit.as_ref().is_none_or(|&(faces, _)| object.mesh.faces().len() > faces) => {
                misfit = Some((object.mesh.faces().len(), error));
            }
            Err(_) => {}
        }
    }
    misfit.filter(|_| !fits_any).map_or(Ok(()), |(_, error)| Err(error))
}

fn fitted(source: &Source, object: &Object) -> Result<ColorBy> {
    match source {
        Source::Named(color_by) => color_by.field(object).map(|_| color_by.clone()),
        Source::Listed(values) => by_count(values, &object.mesh),
    }
}

fn by_count(values: &Scalars, mesh: &Mesh) -> Result<ColorBy> {
    let (vertices, faces) = (mesh.positions().len(), mesh.faces().len());
    match values.values().len() {
        count if count == vertices => Ok(ColorBy::Vertices(values.clone())),
        count if count == faces => Ok(ColorBy::Faces(values.clone())),
        count => Err(Error::invalid(
            "color_by",
            format_args!("has {count} values, but the mesh has {vertices} vertices and {faces} faces"),
        )),
    }
}

#[derive(Clone)]
struct NanColor(Color);

impl FromValue for NanColor {
    const KIND: ValueKind = ValueKind::Color;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        surface_color(value, files).map(Self)
    }
}

#[derive(Clone)]
struct Title(String);

impl FromValue for Title {
    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        if let Value::Text(text) = value { Ok(Self(text.clone())) } else { Err(must_be("text in quotes", value)) }
    }
}
