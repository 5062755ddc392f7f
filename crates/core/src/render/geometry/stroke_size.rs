//! How large a cluster's lines or points are on the screen.

use super::projection::ScreenProjection;
use crate::render::screen::SUBPIXELS;

/// Radii on the screen are in subpixels.
#[derive(Clone, Copy)]
pub(crate) enum StrokeSize {
    /// The same radius at any depth. A triangle's is 0.
    OnScreen(f32),
    /// A radius in eye space, which shrinks with distance.
    InSpace(f32),
}

impl StrokeSize {
    /// The least and greatest radius that a size in space comes to. The least still covers some pixel's centre
    /// wherever it falls, and the greatest bounds the work when the eye is amid the points.
    pub const LEAST: f32 = 0.75 * SUBPIXELS as f32;
    pub const GREATEST: f32 = 32.0 * SUBPIXELS as f32;

    /// A stroke comes forward by this many times its radius, so that one lying on a surface shows whole.
    const DEPTH_BIAS: f32 = 2.0;

    /// It never falls as the inverse depth rises, so that of a cluster's nearest point bounds them all.
    #[inline(always)]
    pub fn radius(self, projection: &ScreenProjection, inverse_depth: f32) -> f32 {
        match self {
            Self::OnScreen(radius) => radius,
            Self::InSpace(radius) => {
                let magnification = projection.focal.x * if projection.perspective { inverse_depth } else { 1.0 };
                (radius * magnification).clamp(Self::LEAST, Self::GREATEST)
            }
        }
    }

    /// The inverse depth at which a stroke takes the depth test.
    #[inline(always)]
    pub fn biased(self, projection: &ScreenProjection, inverse_depth: f32) -> f32 {
        projection.bias(inverse_depth, Self::DEPTH_BIAS * self.radius(projection, inverse_depth))
    }
}
