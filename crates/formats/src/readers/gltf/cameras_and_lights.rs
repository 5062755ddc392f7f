//! A glTF's own cameras and lights, each with its place in the tree.

use std::collections::BTreeSet;
use std::path::Path;

use softshade_core::error::Result;
use softshade_core::picture::unit_range;
use softshade_core::scene::{Camera, Falloff, Light, Projection};

use super::document::{self, Document, Node, color, label};
use crate::asset::Tree;
use crate::files::Files;
use crate::text::short_name;

pub(super) fn cameras(
    files: &mut Files,
    path: &Path,
    document: &Document,
    tree: &Tree,
) -> Result<Vec<(usize, String, Camera)>> {
    let named = named(files, path, document, tree, "camera", document.cameras.len(), |node| node.camera)?;
    let camera = |(node, place, number): (&Node, usize, usize)| {
        let written = &document.cameras[number];
        let (lens, projection, aspect) = match (&written.perspective, &written.orthographic) {
            (Some(lens), _) => (lens, Projection::Perspective { fov: lens.yfov.to_degrees() }, lens.aspect_ratio),
            (_, Some(lens)) => {
                (lens, Projection::Orthographic { height: Some(2.0 * lens.ymag.abs()) }, (lens.xmag / lens.ymag).abs())
            }
            _ => return None,
        };
        let camera = Camera {
            projection,
            aspect: Some(aspect).filter(|aspect| (1e-6..=1e6).contains(aspect)),
            near: Some(lens.znear).filter(|&near| near > 0.0),
            far: lens.zfar,
            ..Camera::default()
        };
        Some((place, node.name.as_deref().or(written.name.as_deref()).map(short_name).unwrap_or_default(), camera))
    };
    Ok(named.into_iter().filter_map(camera).collect())
}

pub(super) fn lights(files: &mut Files, path: &Path, document: &Document, tree: &Tree) -> Result<Vec<(usize, Light)>> {
    let all = &document.extensions.punctual.lights;
    let light_of = |node: &Node| node.extensions.punctual.as_ref().map(|named| named.light);
    let named = named(files, path, document, tree, "light", all.len(), light_of)?.into_iter();
    Ok(named.filter(|&(_, place, _)| tree.visible[place]).map(|(_, place, nth)| (place, light(&all[nth]))).collect())
}

/// In its node's space.
fn light(written: &document::Light) -> Light {
    let (position, direction) = ([0.0; 3], [0.0, 0.0, -1.0]);
    let outer = written.spot.outer_cone_angle.map_or(45.0, f64::to_degrees).clamp(0.01, 90.0);
    let mut light = match written.r#type.as_str() {
        "directional" => Light::directional(direction),
        "spot" => {
            Light::spot(position, direction, [written.spot.inner_cone_angle.to_degrees().clamp(0.0, outer), outer])
        }
        _ => Light::point(position),
    };
    light.range = Some(written.range).filter(|&range| range > 0.0 && written.r#type != "directional");
    let (color, intensity) =
        (color::<3>(&written.color, 1.0).map(unit_range), written.intensity.unwrap_or(1.0).max(0.0));
    light.with_falloff(Falloff::Quadratic).with_color(color).with_intensity(intensity)
}

/// The scene's nodes that name one of `count` things, each with its place and that number. A missing thing is a warning.
fn named<'a>(
    files: &mut Files,
    path: &Path,
    document: &'a Document,
    tree: &Tree,
    kind: &str,
    count: usize,
    named_by: fn(&Node) -> Option<usize>,
) -> Result<Vec<(&'a Node, usize, usize)>> {
    let nodes = tree.in_scene.iter().map(|&(node, place)| (&document.nodes[node], place));
    let (found, missing): (Vec<_>, Vec<_>) = nodes
        .filter_map(|(node, place)| Some((node, place, named_by(node)?)))
        .partition(|&(.., number)| number < count);
    files.admit_objects(path, found.len() as u64)?;
    let missing = BTreeSet::from_iter(missing.into_iter().map(|(.., number)| number));
    files.warn_of(path, "cannot find", &Vec::from_iter(missing.into_iter().map(|number| label(kind, number, None))));
    Ok(found)
}
