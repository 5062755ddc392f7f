//! Fitting a light's shadow maps to the scene.
//!
//! One map over everything would waste its texels on a wide floor. So objects are taken smallest
//! first, and each group that is much smaller than the next gets a map to itself. Every map is drawn
//! with all objects, and a point uses the finest that holds it.

use glam::{DMat3, DVec2, DVec3};

use crate::angle;
use crate::render::eye_space::EyeSpace;
use crate::scene::{Emitter, Object};
use crate::sort;

/// Texels left around what a map is fitted to, for the filter and its offset.
const MARGIN: f64 = 8.0;
/// A perspective map wider than this slope has too uneven texels, and gives way to a cube of six.
const WIDEST: f64 = 1.5;

/// The most texels along a map's side, for a picture of this size.
pub(super) fn longest_side(picture: [u32; 2]) -> u32 {
    (2 * picture[0].max(picture[1])).clamp(512, 4096)
}

/// Finest first. `emitter` is in the scene's space.
pub(super) fn shadow_views(objects: &[Object], emitter: Emitter, side: f64) -> Vec<EyeSpace> {
    let mut views = Vec::new();
    for group in groups(objects) {
        let (position, spot) = match emitter {
            Emitter::Ambient => break,
            Emitter::Directional { direction } => {
                views.push(parallel_view(&group, direction, side));
                continue;
            }
            Emitter::Point { position } => (position, None),
            Emitter::Spot { position, direction, cone } => {
                (position, (cone[1] < 90.0).then(|| (direction, angle::tan(cone[1]))))
            }
        };
        let (centre, radius) = ball(&group);
        let around = (radius + centre.distance(position)).max(f64::MIN_POSITIVE);
        let toward = looking_along(centre - position);
        let fitted =
            slopes(&group, position, toward).filter(|[least, most]| least.abs().max(most.abs()).max_element() < WIDEST);
        match (fitted, spot.filter(|&(_, slope)| slope < WIDEST)) {
            (Some([least, most]), spot) if spot.is_none_or(|(_, slope)| (most - least).max_element() < 2.0 * slope) => {
                views.push(view(position, toward, around, true, [least, most], side));
            }
            // These hold all that the light reaches, so no coarser map is needed.
            (_, Some((direction, slope))) => {
                views.push(view(
                    position,
                    looking_along(direction),
                    around,
                    true,
                    [DVec2::splat(-slope), DVec2::splat(slope)],
                    side,
                ));
                break;
            }
            _ => {
                let faces = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                views.extend(faces.map(|axis| {
                    view(position, looking_along(axis), around, true, [DVec2::NEG_ONE, DVec2::ONE], side / 2.0)
                }));
                break;
            }
        }
    }
    views
}

/// Up to three groups, each holding the one before.
fn groups(objects: &[Object]) -> Vec<Vec<&Object>> {
    let mut objects: Vec<(&Object, [DVec3; 2])> =
        objects.iter().map(|object| (object, object.loose_bounds())).collect();
    sort::by(&mut objects, |(_, a), (_, b)| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1])));
    // A flat object cannot shade itself, so each shadow on it or from it lies within another's outline.
    objects.pop_if(|(largest, _)| largest.mesh.0.bounds.half_size().min_element() == 0.0);

    let mut bounds = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let size_so_far = |(_, [min, max]): &(&Object, [DVec3; 2])| {
        bounds = [bounds[0].min(*min), bounds[1].max(*max)];
        bounds[0].distance(bounds[1])
    };
    let sizes: Vec<f64> = objects.iter().map(size_so_far).collect();
    let dwarfed =
        |&count: &usize| objects.get(count).is_none_or(|(_, [min, max])| min.distance(*max) > 2.0 * sizes[count - 1]);
    let counts: Vec<usize> = (1..=objects.len()).filter(dwarfed).collect();
    counts[counts.len().saturating_sub(3)..]
        .iter()
        .map(|&count| objects[..count].iter().map(|(object, _)| *object).collect())
        .collect()
}

fn ball(group: &[&Object]) -> (DVec3, f64) {
    let [min, max] = extent(group, DMat3::IDENTITY, DVec3::ZERO);
    (min.midpoint(max), min.distance(max) / 2.0)
}

/// The group's box in a turned space whose origin is `from`.
fn extent(group: &[&Object], rotation: DMat3, from: DVec3) -> [DVec3; 2] {
    let support = |direction: DVec3| {
        group.iter().fold(f64::NEG_INFINITY, |best, object| object.support(direction, best)) - direction.dot(from)
    };
    [-1.0, 1.0].map(|sign| DVec3::from([0, 1, 2].map(|axis| sign * support(sign * rotation.row(axis)))))
}

fn looking_along(direction: DVec3) -> DMat3 {
    let back = -direction.normalize_or(DVec3::Z);
    let (right, top) = back.any_orthonormal_pair();
    DMat3::from_cols(right, top, back).transpose()
}

fn parallel_view(group: &[&Object], direction: DVec3, side: f64) -> EyeSpace {
    let ((centre, radius), rotation) = (ball(group), looking_along(direction));
    let unit = radius.max(f64::MIN_POSITIVE);
    view(centre, rotation, unit, false, extent(group, rotation, centre).map(|corner| corner.truncate() / unit), side)
}

/// The least and greatest x and y over depth, unless the group reaches behind the light.
fn slopes(group: &[&Object], position: DVec3, rotation: DMat3) -> Option<[DVec2; 2]> {
    let [min, max] = extent(group, rotation, position);
    let at_both_depths = |corner: DVec3| (corner.truncate() / -min.z, corner.truncate() / -max.z);
    let ((a, b), (c, d)) = (at_both_depths(min), at_both_depths(max));
    (max.z < 0.0).then(|| [a.min(b), c.max(d)])
}

/// A map with square texels over a window of the light's view.
fn view(
    position: DVec3,
    rotation: DMat3,
    unit: f64,
    perspective: bool,
    [least, most]: [DVec2; 2],
    side: f64,
) -> EyeSpace {
    let focal = (side - 2.0 * MARGIN) / (most - least).max_element().max(1e-6);
    EyeSpace {
        size: ((most - least) * focal + 2.0 * MARGIN)
            .to_array()
            .map(|texels| (texels.ceil() as u32).clamp(8, side as u32)),
        position,
        rotation,
        unit,
        perspective,
        focal: DVec2::new(focal, -focal),
        centre: DVec2::new(-least.x, most.y) * focal + MARGIN,
        near: if perspective { 1e-5 } else { -1e30 },
        far: f64::INFINITY,
    }
}
