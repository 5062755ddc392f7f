//! Shadows, as rays from a point to a lamp.
//!
//! A renderer may answer with any mix of the rays that start within the *footprint*, a ball about the point. That
//! allows for its map's texels, its filter and its bias. The ball is measured in the picture's pixels, so the rule
//! knows nothing of maps. A face never shades its own lit side, however near.

use glam::{DVec2, DVec3};

use super::surface::Hit;
use super::{Estimate, Lamp, Reference, Triangle};

/// The footprint's radius in pixels. Where a map's texels are as large as pixels, a filter three texels wide reaches
/// about three, and so does the bias that such a filter needs.
const FOOTPRINT: f64 = 6.0;

impl Reference {
    /// At the darkest, whether some ray of the footprint may be blocked. At the brightest, whether all must be.
    pub(super) fn is_in_shadow(&self, receiver: &Triangle, hit: &Hit, lamp: &Lamp, estimate: Estimate) -> bool {
        let (point, radius) = (hit.position, FOOTPRINT * self.pixel_width(hit.position));
        let blocks = |caster: &Triangle| {
            // Either side casts, even one that is culled.
            let to_lamp = lamp.seen_from(caster.positions[0]);
            let lit_side = caster.face_normal().normalize() * caster.face_normal().dot(to_lamp).signum();
            let behind = match std::ptr::eq(caster, receiver) {
                true => f64::INFINITY.copysign(-lit_side.dot(self.to_viewer(point))),
                false => lit_side.dot(caster.positions[0] - point),
            };
            // The rays that meet the caster are those that start at a depth over 0.
            let depth = behind.min(within_outline(caster, lamp, point));
            let is_solid = |offset: DVec3| is_solid(caster, lamp, point + radius * offset);
            match estimate {
                Estimate::Exact => depth > 0.0 && is_solid(DVec3::ZERO),
                Estimate::Brightest => depth > radius && ball().all(is_solid),
                // Near its outline, a caster may be seen so nearly edge on that any of its texels counts.
                Estimate::Darkest if depth < radius => depth > -radius && caster.surface.alpha(1.0) >= 0.5,
                Estimate::Darkest => ball().any(is_solid),
            }
        };
        lamp.shadows && self.triangles.iter().any(blocks)
    }
}

/// How far a point lies inside the three planes through the lamp and the caster's edges.
fn within_outline(caster: &Triangle, lamp: &Lamp, point: DVec3) -> f64 {
    let [a, b, c] = caster.positions;
    let inside = |from: DVec3, to: DVec3, opposite: DVec3| {
        let across = (to - from).cross(lamp.seen_from(from)).normalize();
        across.dot(point - from) * across.dot(opposite - from).signum()
    };
    inside(a, b, c).min(inside(b, c, a)).min(inside(c, a, b))
}

/// Whether the caster stops a ray that meets it. A cut-out does where it is whole, and a blended surface where its
/// opacity is at least 0.5.
fn is_solid(caster: &Triangle, lamp: &Lamp, start: DVec3) -> bool {
    let uv = || caster.uv(&caster.meet(start, lamp.seen_from(start)));
    let texel = caster.surface.texture.as_ref().map_or(1.0, |map| map.sample(uv(), [DVec2::ZERO; 2]).w);
    caster.surface.alpha(texel) >= 0.5
}

/// The unit ball's centre, and 26 points on it. They find any hole that is not much smaller than the ball.
fn ball() -> impl Iterator<Item = DVec3> {
    (0..27).map(|nth| (DVec3::from([nth % 3, nth / 3 % 3, nth / 9].map(f64::from)) - 1.0).normalize_or_zero())
}
