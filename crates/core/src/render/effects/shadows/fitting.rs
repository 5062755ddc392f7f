//! Fitting a light's shadow maps to the scene.
//!
//! One map over everything would waste its texels on a wide floor. So objects are taken smallest
//! first, and each group that is much smaller than the next gets a map to itself. Every map is drawn
//! with all objects, and a point uses the finest that holds it.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DMat3, DVec2, DVec3};

use crate::angle;
use crate::render::eye_space::EyeSpace;
use crate::scene::{Emitter, Object, Shading, ShadowFrustum};
use crate::{parallel, sort};

/// Texels left around what a map is fitted to, for the filter and its offset.
const MARGIN: f64 = 8.0;
/// A perspective map wider than this slope has too uneven texels, and gives way to a cube of six.
const WIDEST: f64 = 1.5;

/// A map has at least so many texels along its longer side: in a small picture, the bias would show.
const LEAST_SIDE: f64 = 192.0;
const MOST_SIDE: f64 = 4096.0;

/// A texel is at most this share of a pixel, since it is stretched where light falls at a slant.
const FINER: f64 = 0.7;

/// How fine a view's maps are.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Resolution {
    /// The most texels along a map's side.
    side: f64,
    /// In scene units. The view cannot resolve a finer one.
    texel: f64,
}

impl Resolution {
    /// It goes by the middle of each group, so that it stays the same as a camera orbits, and in steps, so that it
    /// stays the same for views that are much alike.
    pub fn of(groups: &Groups, eye: &EyeSpace) -> Self {
        let nearest = |&(centre, radius): &(DVec3, f64)| (eye.position.distance(centre) - 0.5 * radius).max(0.0);
        let pixel = eye.pixel_size(groups.balls.iter().map(nearest).fold(f64::MAX, f64::min));
        let (fraction, exponent) = libm::frexp(FINER * pixel);
        let step = [0.5, FRAC_1_SQRT_2].into_iter().rfind(|&step| step <= fraction).unwrap_or(0.0);
        Self {
            side: f64::from(2 * eye.picture[0].max(eye.picture[1])).clamp(512.0, MOST_SIDE),
            texel: libm::ldexp(step, exponent),
        }
    }

    fn halved(self) -> Self {
        Self { side: self.side / 2.0, ..self }
    }
}

/// Up to three groups of objects, each holding the one before.
pub(super) struct Groups {
    /// The objects' numbers, smallest first.
    order: Vec<usize>,
    counts: Vec<usize>,
    /// Around each group's loose box.
    balls: Vec<(DVec3, f64)>,
    /// Flat and Gouraud shading spread a spot's light past its cone, so its maps must reach there too.
    spill_light: bool,
}

/// Finest first. `emitter` is in the scene's space.
pub(super) fn shadow_views(
    objects: &[Object],
    groups: &Groups,
    emitter: Emitter,
    resolution: Resolution,
) -> Vec<EyeSpace> {
    let mut views = Vec::new();
    for &count in &groups.counts {
        let group = Vec::from_iter(groups.order[..count].iter().map(|&nth| &objects[nth]));
        let (position, spot) = match emitter {
            Emitter::Ambient => break,
            Emitter::Directional { direction } => {
                views.push(parallel_view(&group, direction, resolution));
                continue;
            }
            Emitter::Point { position } => (position, None),
            Emitter::Spot { position, direction, cone } => {
                (position, (cone[1] < 90.0 && !groups.spill_light).then(|| (direction, angle::tan(cone[1]))))
            }
        };
        let (centre, radius) = ball(&group);
        let around = (radius + centre.distance(position)).max(f64::MIN_POSITIVE);
        let toward = looking_along(centre - position);
        let fitted =
            slopes(&group, position, toward).filter(|[least, most]| least.abs().max(most.abs()).max_element() < WIDEST);
        match (fitted, spot.filter(|&(_, slope)| slope < WIDEST)) {
            (Some([least, most]), spot) if spot.is_none_or(|(_, slope)| (most - least).max_element() < 2.0 * slope) => {
                views.push(view(position, toward, around, true, [least, most], resolution));
            }
            // These hold all that the light reaches, so no coarser map is needed.
            (_, Some((direction, slope))) => {
                views.push(view(
                    position,
                    looking_along(direction),
                    around,
                    true,
                    [DVec2::splat(-slope), DVec2::splat(slope)],
                    resolution,
                ));
                break;
            }
            _ => {
                let faces = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                views.extend(faces.map(|axis| {
                    view(position, looking_along(axis), around, true, [DVec2::NEG_ONE, DVec2::ONE], resolution.halved())
                }));
                break;
            }
        }
    }
    views
}

/// The one map of a light whose shadows are kept to a window. Only the pages that are read cost anything, so it may be
/// far larger than the casters.
pub(super) fn frustum_view(
    groups: &Groups,
    emitter: Emitter,
    ShadowFrustum { position, up, half_width, near }: ShadowFrustum,
    resolution: Resolution,
) -> Option<EyeSpace> {
    /// All that the filter needs.
    const BORDER: f64 = 2.0;
    let &(centre, radius) = groups.balls.first()?;
    let (position, direction, perspective) = match emitter {
        Emitter::Directional { direction } => (position.into(), direction, false),
        Emitter::Spot { position, direction, .. } => (position, direction, true),
        _ => return None,
    };
    let back = -direction.normalize();
    let right = DVec3::from(up).cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    let unit = if perspective { centre.distance(position).max(radius).max(near) } else { half_width };
    let half_width = if perspective { half_width } else { 1.0 };
    let inner = (2.0 * half_width * unit / resolution.texel).ceil().clamp(LEAST_SIDE, MOST_SIDE - 2.0 * BORDER);
    let (size, focal) = ([(inner + 2.0 * BORDER) as u32; 2], inner / (2.0 * half_width));
    Some(EyeSpace {
        size,
        picture: size,
        position,
        rotation: DMat3::from_cols(right, back.cross(right), back).transpose(),
        unit,
        perspective,
        focal: DVec2::new(focal, -focal),
        centre: DVec2::splat(inner / 2.0 + BORDER),
        near: near / unit,
        far: f64::INFINITY,
    })
}

impl Groups {
    pub fn of(objects: &[Object], has_ground: bool) -> Self {
        let boxes = Vec::from_iter(objects.iter().map(Object::loose_bounds));
        let (size, mut order) = (|nth: usize| boxes[nth][0].distance(boxes[nth][1]), Vec::from_iter(0..objects.len()));
        order.retain(|&nth| objects[nth].visible && objects[nth].casts_shadow);
        sort::by(&mut order, |&a, &b| size(a).total_cmp(&size(b)));
        // A flat object cannot shade itself, so each shadow on it or from it lies within another's outline.
        // But the ground has no outline.
        order.pop_if(|&mut largest| !has_ground && objects[largest].mesh.0.bounds.half_size().min_element() == 0.0);
        let [mut min, mut max] = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let mut groups = Vec::new();
        for (count, &nth) in (1..).zip(&order) {
            (min, max) = (min.min(boxes[nth][0]), max.max(boxes[nth][1]));
            let is_dwarfed = order.get(count).is_none_or(|&next| size(next) > 2.0 * min.distance(max));
            groups.extend(is_dwarfed.then(|| (count, (min.midpoint(max), min.distance(max) / 2.0))));
        }
        let (counts, balls) = groups.split_off(groups.len().saturating_sub(3)).into_iter().unzip();
        let spill_light = objects.iter().any(|object| matches!(object.shading, Shading::Flat | Shading::Gouraud));
        Self { order, counts, balls, spill_light }
    }
}

fn ball(group: &[&Object]) -> (DVec3, f64) {
    let [min, max] = extent(group, DMat3::IDENTITY, DVec3::ZERO);
    (min.midpoint(max), min.distance(max) / 2.0)
}

/// The group's box in a turned space whose origin is `from`.
fn extent(group: &[&Object], rotation: DMat3, from: DVec3) -> [DVec3; 2] {
    let support = |direction: DVec3| Object::support_of(group.iter().copied(), direction) - direction.dot(from);
    let sides = [-1.0, 1.0].into_iter().flat_map(|sign| [0, 1, 2].map(|axis| (sign, axis)));
    let found = parallel::map(sides, |(sign, axis)| sign * support(sign * rotation.row(axis)));
    [DVec3::from_slice(&found), DVec3::from_slice(&found[3..])]
}

fn looking_along(direction: DVec3) -> DMat3 {
    let back = -direction.normalize_or(DVec3::Z);
    let (right, top) = back.any_orthonormal_pair();
    DMat3::from_cols(right, top, back).transpose()
}

fn parallel_view(group: &[&Object], direction: DVec3, resolution: Resolution) -> EyeSpace {
    let ((centre, radius), rotation) = (ball(group), looking_along(direction));
    let unit = radius.max(f64::MIN_POSITIVE);
    view(
        centre,
        rotation,
        unit,
        false,
        extent(group, rotation, centre).map(|corner| corner.truncate() / unit),
        resolution,
    )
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
    Resolution { side, texel }: Resolution,
) -> EyeSpace {
    // The unit is the greatest depth under perspective, where texels are largest.
    let [finest, coarsest] =
        [side, LEAST_SIDE].map(|side| (side - 2.0 * MARGIN) / (most - least).max_element().max(1e-6));
    let focal = (unit / texel).max(coarsest).min(finest);
    let size =
        ((most - least) * focal + 2.0 * MARGIN).to_array().map(|texels| (texels.ceil() as u32).clamp(8, side as u32));
    EyeSpace {
        size,
        picture: size,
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
