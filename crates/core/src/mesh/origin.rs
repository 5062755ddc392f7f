//! Choosing the point that a mesh's `f32` positions are measured from.

use glam::{DVec3, Vec3};

use super::Mesh;
use crate::parallel;

#[doc(hidden)]
pub trait Position: Copy + Into<DVec3> + Sync {}

impl Position for DVec3 {}
impl Position for [f64; 3] {}

impl Mesh {
    /// An origin, and the positions relative to it. Those too large for an `f32` become infinite.
    #[doc(hidden)]
    pub fn about_origin(positions: &[impl Position]) -> (DVec3, Vec<Vec3>) {
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let bounds = parallel::map_runs(positions.len(), |run| {
            let all = positions[run].iter().map(|&position| -> DVec3 { position.into() });
            all.filter(|position| position.as_vec3().is_finite()).map(|position| [position; 2]).fold(empty, union)
        });
        let origin = Self::origin_for(bounds.into_iter().fold(empty, union), positions);
        (origin, parallel::map_slice(positions, |&position| (position.into() - origin).as_vec3()))
    }

    /// The origin for a mesh with this box, and with these positions or a fair sample of them.
    ///
    /// It is zero, unless that would cost the box over four bits of detail. A far stray stretches the box and hides
    /// that cost, so where the bulk of the positions would still lose eight bits, the origin goes to them.
    #[doc(hidden)]
    pub fn origin_for([min, max]: [DVec3; 2], positions: &[impl Position]) -> DVec3 {
        let centre = min.midpoint(max);
        let origin = if centre.abs().max_element() > 16.0 * (max - min).max_element() { centre } else { DVec3::ZERO };
        let is_far = |&[min, max]: &[DVec3; 2]| {
            min != max && (min.midpoint(max) - origin).abs().max_element() > 256.0 * (max - min).max_element()
        };
        bulk(positions).filter(is_far).map_or(origin, |[min, max]| min.midpoint(max))
    }
}

/// The box between the quartiles. Zero has no say: scanners write it for no return, even for most of a scan.
fn bulk(positions: &[impl Position]) -> Option<[DVec3; 2]> {
    const SAMPLES: usize = 128;
    // An odd step does not follow one column of the usual grids.
    let spread = positions.iter().step_by((positions.len() / SAMPLES) | 1).map(|&position| position.into());
    let mut sample: Vec<DVec3> = spread.filter(|&at| at != DVec3::ZERO && at.as_vec3().is_finite()).collect();
    let last = sample.len().checked_sub(1)?;
    let quartiles = [last / 4, last - last / 4].map(|rank| {
        [0, 1, 2].map(|axis| sample.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis])
    });
    Some(quartiles.map(DVec3::from))
}
