//! Saying why a section does not show.

use glam::{DVec3, DVec4};
use softshade::{Projection, Scene, Section};

/// `has_one_view` if the scene's own camera is the only one.
pub fn advice(scene: &Scene, has_one_view: bool) -> Option<String> {
    let (section, plane) = (scene.section?, DVec4::from(scene.section_plane()?));
    let ([min, max], normal) = (scene.bounds()?.map(DVec3::from), plane.truncate());
    if (normal.dot(min.midpoint(max)) - plane.w).abs() > normal.abs().dot(max - min) / 2.0 {
        return Some(format!("the section {section} misses the model, which reaches from {min} to {max}"));
    }
    let camera = scene.fitted_camera().ok().filter(|_| has_one_view)?;
    let (eye, target) = (DVec3::from(camera.position?), DVec3::from(camera.target?));
    let level = if matches!(camera.projection, Projection::Orthographic { .. }) { normal.dot(target) } else { plane.w };
    let mut other_half = Section::through_middle(0.0 - DVec3::from(section.normal));
    other_half.offset = section.offset.map(|offset| -offset);
    (normal.dot(eye) - level < -0.01 * eye.distance(target))
        .then(|| format!("the cut faces away from the camera; --section {other_half} keeps the other side"))
}
