//! A glTF's own cameras and lights. Both look along their node's -Z.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use glam::{DAffine3, DVec3};
use softshade_core::error::Result;
use softshade_core::picture::unit_range;
use softshade_core::scene::{Camera, Falloff, Light, Projection, Scene, Subject};

use super::document::{self, Document, Node, color, label};
use super::nodes::Tree;
use crate::load::sources::Sources;
use crate::load::text::short_name;

/// A camera or a light as written, its node, that node's place, and where that is.
pub(super) type Placed<'a, T> = (&'a T, &'a Node, usize, &'a DAffine3);

pub(super) struct Staging<'a> {
    pub cameras: Vec<Placed<'a, document::Camera>>,
    pub lights: Vec<Placed<'a, document::Light>>,
}

impl<'a> Staging<'a> {
    pub fn new(sources: &mut Sources, path: &Path, document: &'a Document, tree: &'a Tree) -> Result<Self> {
        let mut cameras = placed(sources, path, document, tree, "camera", &document.cameras, |node| node.camera)?;
        cameras.retain(|(written, ..)| written.perspective.is_some() || written.orthographic.is_some());
        let light_of = |node: &Node| node.extensions.punctual.as_ref().map(|named| named.light);
        let mut lights =
            placed(sources, path, document, tree, "light", &document.extensions.punctual.lights, light_of)?;
        lights.retain(|&(_, _, place, _)| tree.visible[place]);
        Ok(Self { cameras, lights })
    }
}

/// The items of `list` that the scene's nodes name. One that is not there is a warning.
fn placed<'a, T>(
    sources: &mut Sources,
    path: &Path,
    document: &'a Document,
    tree: &'a Tree,
    kind: &str,
    list: &'a [T],
    named_by: fn(&Node) -> Option<usize>,
) -> Result<Vec<Placed<'a, T>>> {
    let (mut found, mut missing) = (Vec::new(), BTreeSet::new());
    for (node, place) in tree.in_scene.iter().map(|&(node, place)| (&document.nodes[node], place)) {
        let Some(number) = named_by(node) else { continue };
        match list.get(number) {
            Some(written) => found.push((written, node, place, &tree.world[place])),
            None => _ = missing.insert(number),
        }
    }
    sources.admit_objects(path, found.len() as u64)?;
    sources.warn_of(path, "cannot find", &Vec::from_iter(missing.into_iter().map(|number| label(kind, number, None))));
    Ok(found)
}

pub(super) fn cameras(placed: &[Placed<'_, document::Camera>], scene: &Scene) -> Vec<(String, Camera)> {
    let mut cameras = Vec::new();
    let centre = LazyCell::new(|| Subject::all(scene).centre());
    for (written, node, _, placement) in placed {
        let (lens, projection, aspect) = match (&written.perspective, &written.orthographic) {
            (Some(lens), _) => (lens, Projection::Perspective { fov: lens.yfov.to_degrees() }, lens.aspect_ratio),
            (_, Some(lens)) => {
                (lens, Projection::Orthographic { height: Some(2.0 * lens.ymag.abs()) }, (lens.xmag / lens.ymag).abs())
            }
            _ => continue,
        };
        let (position, forward) = (placement.translation, -placement.z_axis.normalize_or(DVec3::Z));
        let distance = Some(centre.distance(position)).filter(|&distance| distance > 0.0).unwrap_or(1.0);
        let camera = Camera {
            up: Some(placement.y_axis.normalize_or(DVec3::Y).into()),
            projection,
            aspect: Some(aspect).filter(|aspect| (1e-6..=1e6).contains(aspect)),
            near: Some(lens.znear).filter(|&near| near > 0.0),
            far: lens.zfar,
            ..Camera::look_at(position, position + forward * distance)
        };
        cameras.push((node.name.as_deref().or(written.name.as_deref()).map(short_name).unwrap_or_default(), camera));
    }
    cameras
}

/// glTF's lights are in lux and candela, and it has no exposure. They are scaled together so that
/// their light at the model's centre sums to 1.5, where 1 lights white to white.
///
/// A range does not dim a light in that sum, or one that ends near the centre would be made blinding. But one that
/// ends short of the whole model is left out of it.
pub(super) fn lights(placed: &[Placed<'_, document::Light>], scene: &Scene) -> Vec<Light> {
    let bounds = LazyCell::new(|| scene.bounds().unwrap_or_default().map(DVec3::from));
    let (mut lights, mut total) = (Vec::new(), 0.0);
    for (written, _, _, placement) in placed {
        let (position, direction) = (placement.translation, -placement.z_axis.normalize_or(DVec3::Z));
        let outer = written.spot.outer_cone_angle.map_or(45.0, f64::to_degrees).clamp(0.01, 90.0);
        let distance = position.distance(bounds[0].midpoint(bounds[1])).max(bounds[0].distance(bounds[1]) / 4.0);
        let (mut light, mut weakening) = match written.r#type.as_str() {
            "directional" => (Light::directional(direction), 1.0),
            "spot" => (
                Light::spot(position, direction, [written.spot.inner_cone_angle.to_degrees().clamp(0.0, outer), outer]),
                distance * distance,
            ),
            _ => (Light::point(position), distance * distance),
        };
        if written.range > 0.0 && written.r#type != "directional" {
            light = light.with_range(written.range);
            if position.distance(position.max(bounds[0]).min(bounds[1])) >= written.range {
                weakening = f64::INFINITY;
            }
        }
        let intensity = written.intensity.unwrap_or(1.0).max(0.0);
        total += f64::from(intensity) / weakening;
        let color = color::<3>(&written.color, 1.0).map(unit_range);
        lights.push(light.with_falloff(Falloff::Quadratic).with_color(color).with_intensity(intensity));
    }
    if total > 0.0 {
        lights.iter_mut().for_each(|light| light.intensity = (f64::from(light.intensity) * 1.5 / total) as f32);
    }
    lights
}
