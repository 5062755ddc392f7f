//! What the keys do to the section.

use glam::{DVec3, DVec4};
use softshade::{Scene, Section};

/// None if there is one. Else a cut through the middle, across the axis that points most nearly at the viewer.
pub fn toggled(scene: &Scene) -> Option<Section> {
    let [_, _, forward] = scene.world_to_camera().ok().filter(|_| scene.section.is_none())?;
    let back = -DVec4::from(forward).truncate();
    let axis = back.abs().max_position();
    Some(Section::through_middle(DVec3::AXES[axis] * back[axis].signum()))
}

/// The section, so many steps deeper. A step is a round number near a fiftieth of the model.
pub fn moved(scene: &Scene, steps: f64) -> Option<Section> {
    let ([a, b, c, offset], [min, max]) = (scene.section_plane()?, scene.subject_bounds()?);
    let fiftieth = DVec3::new(a, b, c).abs().dot(DVec3::from(max) - DVec3::from(min)) / 50.0;
    let per_unit = libm::exp10(-libm::log10(fiftieth).floor());
    let step = (fiftieth * per_unit).round();
    let offset = ((offset * per_unit / step).round() - steps) * step / per_unit;
    offset.is_finite().then(|| Section::new([a, b, c], offset))
}
