//! Judging a whole cluster or object by its bounds, without touching a vertex.
//!
//! Every test here errs on the side of drawing, by more than rounding can move a vertex.

use glam::{Vec2, Vec3};

use super::instance::{ClusterInstance, Instance, Viewpoint};
use super::pass::Pass;
use super::pass::PassKind;
use super::projection::ScreenProjection;
use super::stroke_size::StrokeSize;
use crate::mesh::{ClusterBounds, Primitive};
use crate::render::eye_space::HalfSpace;
use crate::render::screen::{Rect, SUBPIXELS};

/// A cluster up to this many pixels across is projected again by each tile that it touches. Beyond
/// that, the repeated work outweighs storing its triangles.
const COMPACT: f32 = 256.0;
/// Many of a shadow map's tiles are never drawn, so it pays to leave more to them.
const COMPACT_IN_SHADOW_MAP: f32 = 512.0;

pub(super) enum ScreenExtent {
    Nothing,
    /// Small on screen or made of discs, and in no need of clipping.
    Compact {
        rect: Rect,
        nearest: f32,
    },
    Wide,
}

pub(crate) fn instance_in_view(pass: &Pass<'_>, instance: &Instance<'_>) -> bool {
    let bounds = &instance.mesh.bounds;
    let submeshes = instance.mesh.topology.clusters.submeshes.iter();
    let widest_stroke = submeshes.map(|submesh| instance.greatest_stroke_radius(submesh.primitive)).fold(0.0, f32::max);
    !matches!(
        screen_extent(
            pass,
            instance,
            bounds.centre(),
            bounds.half_size(),
            StrokeSize::OnScreen(widest_stroke),
            COMPACT
        ),
        ScreenExtent::Nothing
    )
}

pub(super) fn cluster_extent(pass: &Pass<'_>, item: ClusterInstance) -> ScreenExtent {
    let (instance, cluster) = pass.cluster(item);
    let bounds = &instance.mesh.geometry.bounds[item.cluster as usize];
    // A stroke has a width only on the screen, and so casts no shadow.
    let bodiless = matches!(pass.kind, PassKind::Shadow { .. }) && cluster.primitive != Primitive::Triangle;
    if bodiless || instance.viewpoint.is_some_and(|viewpoint| faces_away(bounds, viewpoint)) {
        return ScreenExtent::Nothing;
    }
    let mut is_clipped = false;
    if let Some(HalfSpace { normal, offset }) = pass.clip {
        let eye_box = EyeBox::new(instance, bounds.centre, bounds.half_size);
        if eye_box.greatest(normal) < -offset {
            return ScreenExtent::Nothing;
        }
        is_clipped = eye_box.greatest(-normal) > offset;
    }
    let extent = |compact| {
        screen_extent(pass, instance, bounds.centre, bounds.half_size, instance.stroke_size(item.cluster), compact)
    };
    if !instance.has_discs(cluster) {
        return extent(if is_clipped {
            0.0
        } else if matches!(pass.kind, PassKind::Shadow { .. }) {
            COMPACT_IN_SHADOW_MAP
        } else {
            COMPACT
        });
    }
    // Discs are never clipped, and the bins hold only triangles.
    match extent(f32::INFINITY) {
        ScreenExtent::Wide => ScreenExtent::Compact { rect: pass.grid.picture, nearest: f32::INFINITY },
        bounded => bounded,
    }
}

/// Whether lines so many pixels wide along a cluster's edges may touch the picture, whichever way it faces.
pub(crate) fn cluster_in_view(pass: &Pass<'_>, item: ClusterInstance, width: f32) -> bool {
    let instance = &pass.instances[item.instance as usize];
    let (bounds, radius) =
        (&instance.mesh.geometry.bounds[item.cluster as usize], (width / 2.0 + 1.0) * SUBPIXELS as f32);
    !matches!(
        screen_extent(pass, instance, bounds.centre, bounds.half_size, StrokeSize::OnScreen(radius), COMPACT),
        ScreenExtent::Nothing
    )
}

fn faces_away(bounds: &ClusterBounds, viewpoint: Viewpoint) -> bool {
    // Snapping can turn over a triangle that is seen almost edge on, so leave those to be tested singly.
    let sine = bounds.cone_sine + 0.02;
    match viewpoint {
        Viewpoint::Along(direction) => direction.dot(bounds.cone_axis) > sine,
        Viewpoint::At(eye) => {
            let sight = bounds.centre - eye;
            let least_along_axis = sight.dot(bounds.cone_axis) - bounds.half_size.dot(bounds.cone_axis.abs());
            least_along_axis > sine * (sight.length() + bounds.half_size.length())
        }
    }
}

fn screen_extent(
    pass: &Pass<'_>,
    instance: &Instance<'_>,
    centre: Vec3,
    half_size: Vec3,
    strokes: StrokeSize,
    compact: f32,
) -> ScreenExtent {
    let projection = &pass.projection;
    let eye_box = EyeBox::new(instance, centre, half_size);
    let (least_depth, greatest_depth) = (-eye_box.greatest(Vec3::Z), eye_box.greatest(Vec3::NEG_Z));
    let nearest = if projection.perspective { least_depth.max(projection.near).recip() } else { -least_depth };
    let (stroke_radius, biased) = (strokes.radius(projection, nearest), strokes.biased(projection, nearest));
    if greatest_depth < projection.near || biased <= projection.beyond_far {
        return ScreenExtent::Nothing;
    }
    if least_depth < projection.near {
        return if projection.perspective && stroke_radius == 0.0 && outside_frustum(projection, &eye_box) {
            ScreenExtent::Nothing
        } else {
            ScreenExtent::Wide
        };
    }

    // Measure from the ray through the box's centre, so that its depth does not widen it.
    let (slope, scale) = if projection.perspective {
        (eye_box.centre.truncate() / -eye_box.centre.z, nearest)
    } else {
        (Vec2::ZERO, 1.0)
    };
    let spread = Vec2::new(eye_box.spread(Vec3::new(1.0, 0.0, slope.x)), eye_box.spread(Vec3::new(0.0, 1.0, slope.y)));
    let middle =
        projection.centre + projection.focal * if projection.perspective { slope } else { eye_box.centre.truncate() };
    let radius = projection.focal.abs() * spread * scale + stroke_radius + 2.0;

    let subpixels = SUBPIXELS as f32;
    let (least, greatest) = (
        (middle - radius - pass.sample_pattern.max_offset as f32) / subpixels,
        (middle + radius - pass.sample_pattern.min_offset as f32) / subpixels,
    );
    let last_pixel = Vec2::new(pass.grid.picture.right.into(), pass.grid.picture.bottom.into());
    if greatest.cmplt(Vec2::ZERO).any() || least.cmpgt(last_pixel).any() {
        return ScreenExtent::Nothing;
    }
    if !radius.cmple(Vec2::splat(compact / 2.0 * subpixels)).all() || !middle.is_finite() {
        return ScreenExtent::Wide;
    }
    let round_up = |at: f32| at as u16 + u16::from(f32::from(at as u16) < at);
    let greatest = greatest.min(last_pixel);
    let rect =
        Rect { left: round_up(least.x), top: round_up(least.y), right: greatest.x as u16, bottom: greatest.y as u16 };
    if rect.left > rect.right || rect.top > rect.bottom {
        ScreenExtent::Nothing
    } else {
        ScreenExtent::Compact { rect, nearest: biased }
    }
}

fn outside_frustum(projection: &ScreenProjection, eye_box: &EyeBox<'_>) -> bool {
    // Each side is a plane through the eye: screen position times depth is linear in eye space.
    let x_times_depth = |from: f32| Vec3::new(projection.focal.x, 0.0, from - projection.centre.x);
    let y_times_depth = |from: f32| Vec3::new(0.0, projection.focal.y, from - projection.centre.y);
    let inward = [
        x_times_depth(0.0),
        -x_times_depth(2.0 * projection.middle.x),
        y_times_depth(0.0),
        -y_times_depth(2.0 * projection.middle.y),
    ];
    inward.into_iter().any(|normal| eye_box.greatest(normal) < 0.0)
}

/// A box of the mesh's space, seen in eye space.
struct EyeBox<'a> {
    linear: &'a glam::Mat3,
    centre: Vec3,
    half_size: Vec3,
    /// How far rounding may move a point along each axis of eye space.
    rounding: Vec3,
}

impl<'a> EyeBox<'a> {
    fn new(instance: &'a Instance<'_>, centre: Vec3, half_size: Vec3) -> Self {
        let magnitude = instance.linear.abs() * (centre.abs() + half_size) + instance.offset.abs();
        Self {
            linear: &instance.linear,
            centre: instance.linear * centre + instance.offset,
            half_size,
            rounding: 8.0 * f32::EPSILON * magnitude,
        }
    }

    /// How far `direction · point` strays within the box from its value at the centre.
    fn spread(&self, direction: Vec3) -> f32 {
        self.linear.transpose_mul_vec3(direction).abs().dot(self.half_size) + direction.abs().dot(self.rounding)
    }

    fn greatest(&self, direction: Vec3) -> f32 {
        direction.dot(self.centre) + self.spread(direction)
    }
}
