//! Saying why a section does not show.

use glam::DVec3;
use softshade::{Scene, Section};

/// `has_one_view` if the scene's own camera is the only one.
pub fn advice(scene: &Scene, has_one_view: bool) -> Option<String> {
    let (section, plane) = (scene.section?, scene.section_plane()?);
    if !scene.is_crossed_by(plane) {
        let [min, max] = scene.bounds()?.map(DVec3::from);
        return Some(format!("the section {section} misses the model, which reaches from {min} to {max}"));
    }
    let mut other_half = Section::through_middle(0.0 - DVec3::from(section.normal));
    other_half.offset = section.offset.map(|offset| -offset);
    (has_one_view && scene.cut_faces_away(plane))
        .then(|| format!("the cut faces away from the camera; --section {other_half} keeps the other side"))
}
