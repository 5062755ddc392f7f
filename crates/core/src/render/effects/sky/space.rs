//! *Sky space* has the compass's axes, its origin in the middle of the subject, and a texel of the maps as its unit.

use glam::{DMat3, DVec2, DVec3};

use crate::render::eye_space::EyeSpace;
use crate::simd::*;

#[derive(Clone, Copy)]
pub(crate) struct SkySpace {
    /// From the scene's directions.
    pub rotation: DMat3,
    /// The origin and the unit, in the scene.
    pub centre: DVec3,
    pub texel: f64,
    /// Of the subject's box.
    pub half_size: DVec3,
    pub detail: Detail,
}

/// How finely the sky's light is found.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// Across the box's diagonal.
    pub texels: f64,
    pub directions: usize,
    /// The filter's steps are the first so many powers of two. Bands are the wider, the more texels there are.
    pub rounds: usize,
}

impl Detail {
    pub const ALL: [Self; 6] = [
        Self { texels: 56.0, directions: 144, rounds: 2 },
        Self { texels: 80.0, directions: 144, rounds: 2 },
        Self { texels: 112.0, directions: 200, rounds: 3 },
        Self { texels: 160.0, directions: 200, rounds: 4 },
        Self { texels: 224.0, directions: 200, rounds: 4 },
        Self { texels: 316.0, directions: 200, rounds: 5 },
    ];

    /// For bounced light in a room, whose windows few directions would find.
    pub const INDOORS: Self = Self { texels: 200.0, directions: 987, rounds: 4 };

    pub fn is_indoors(self) -> bool {
        self.texels == Self::INDOORS.texels
    }

    /// The place of the first whose texels are no wider than two and a half pixels.
    pub fn for_view([min, max]: [DVec3; 2], eye: &EyeSpace, supersample: u32) -> usize {
        let pixels = min.distance(max) / eye.pixel_size(eye.position.distance(min.midpoint(max)));
        let pixels = pixels.min(3.0 * f64::from(eye.picture[0].max(eye.picture[1]))) / f64::from(supersample);
        Self::ALL.partition_point(|detail| 2.5 * detail.texels < pixels).min(Self::ALL.len() - 1)
    }

    /// Each map draws every triangle, so heavy scenes get fewer.
    pub fn for_triangles(self, triangles: usize) -> Self {
        let most = match triangles {
            ..1_000_000 => usize::MAX,
            1_000_000..8_000_000 => 144,
            _ => 55,
        };
        Self { directions: self.directions.min(most), ..self }
    }
}

impl SkySpace {
    pub fn new(compass: DMat3, [min, max]: [DVec3; 2], detail: Detail) -> Self {
        let (rotation, texel) = (compass.transpose(), (min.distance(max) / detail.texels).max(1e-60));
        Self {
            rotation,
            centre: min.midpoint(max),
            texel,
            half_size: rotation.abs() * (max - min) / (2.0 * texel),
            detail,
        }
    }

    /// For lights and maps, which know no other.
    pub fn as_eye_space(&self) -> EyeSpace {
        EyeSpace {
            size: [1; 2],
            picture: [1; 2],
            position: self.centre,
            rotation: self.rotation,
            unit: self.texel,
            perspective: false,
            focal: DVec2::new(1.0, -1.0),
            centre: DVec2::ZERO,
            near: -1e30,
            far: f64::INFINITY,
        }
    }

    pub fn point(&self, in_scene: DVec3) -> DVec3 {
        self.rotation * (in_scene - self.centre) / self.texel
    }
}

/// Whole coordinates from 0 to `side - 1` cover all of sky space. They are evenly spaced within the subject's box, and
/// ever farther apart outside it, where shadows grow soft.
#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub side: usize,
    /// In texels, within the box.
    pub step: f64,
    half_size: DVec3,
    /// All that lies beyond the box is squeezed into so many texels.
    margin: f64,
}

impl Lattice {
    /// The maps are filtered, and hold nothing finer.
    pub const FINEST_STEP: f64 = 1.0;

    pub fn new(space: &SkySpace, step: f64) -> Self {
        let (half_size, margin) = (space.half_size + 1.0, 0.5 * space.half_size.length() + 1.0);
        Self { side: 2 * ((half_size.max_element() + margin) / step).ceil() as usize + 2, step, half_size, margin }
    }

    fn middle(&self) -> f64 {
        (self.side - 1) as f64 / 2.0
    }

    /// From sky space, along one axis.
    #[inline]
    pub fn coordinate(&self, axis: usize, at: f64) -> f64 {
        let beyond = at.abs() - self.half_size[axis];
        let squeezed = || (self.half_size[axis] + self.margin * beyond / (beyond + self.margin)).copysign(at);
        (if beyond > 0.0 { squeezed() } else { at }) * self.step.recip() + self.middle()
    }

    /// The inverse. Coordinates past the margin lie far off.
    #[inline]
    pub fn position(&self, axis: usize, coordinate: f64) -> f64 {
        let at = (coordinate - self.middle()) * self.step;
        let squeezed = (at.abs() - self.half_size[axis]).min(0.999 * self.margin);
        let beyond = || (self.half_size[axis] + self.margin * squeezed / (self.margin - squeezed)).copysign(at);
        if squeezed > 0.0 { beyond() } else { at }
    }

    /// [`coordinate`](Self::coordinate) for sixteen points. Even for NaN, it is from 0 to `side - 1`.
    #[inline(always)]
    pub fn coordinates<S: Simd>(&self, axis: usize, at: F32s<S>) -> F32s<S> {
        let (half, margin) = (self.half_size[axis] as f32, self.margin as f32);
        let beyond = (at.abs() - half).at_least(0.0).at_most(1e9);
        let squeezed = (beyond / (beyond + margin)).fma(margin, at.abs().at_most(half));
        squeezed.copysign(at).fma(self.step.recip() as f32, self.middle() as f32)
    }
}
