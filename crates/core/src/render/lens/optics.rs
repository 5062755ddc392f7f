//! From a place in the picture to its ray: OpenCV's formulas, inverted by Newton's method.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::DVec2;

use crate::error::{Error, Result};
use crate::scene::{Camera, FittedCamera, Lens};
use crate::simd::*;

/// All that decides a view's rays in its eye space.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Optics {
    pub lens: Lens,
    pub size: [u32; 2],
    pub focal: DVec2,
    centre: DVec2,
    skew: f64,
    distortion: [f64; 8],
}

/// Optics that do not fold the picture over. A *radius* is a pinhole's slope from the axis, or a fisheye's angle.
pub(super) struct Rays {
    optics: Optics,
    distortion: [f32; 8],
    /// Distortion grows with the radius up to here.
    greatest_radius: f32,
    /// The radii that are distorted to sixteen evenly spaced ones, from 0 to `reach`.
    first_guesses: Stored<f32>,
    reach: f32,
}

impl Optics {
    pub fn new(camera: &Camera, fitted: &FittedCamera, size: [u32; 2]) -> Self {
        let (&Camera { lens, distortion, .. }, &FittedCamera { focal, centre, skew, .. }) = (camera, fitted);
        Self { lens, size, focal, centre, skew, distortion }
    }

    pub fn pixel_count(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    fn distorted(&self, radius: f64) -> f64 {
        let ([k1, k2, a, b, k3, k4, k5, k6], squared) = (self.distortion, radius * radius);
        let series = |terms: &[f64]| terms.iter().rfold(0.0, |sum, term| (sum + term) * squared) + 1.0;
        match self.lens {
            Lens::Fisheye => radius * series(&[k1, k2, a, b]),
            _ => radius * series(&[k1, k2, k3]) / series(&[k4, k5, k6]),
        }
    }

    /// The distorted radius of the farthest corner.
    fn corner_radius(&self) -> f64 {
        let radius = |corner: [u32; 2]| {
            let offset = DVec2::from(corner.map(f64::from)) - self.centre;
            let y = offset.y / self.focal.y;
            DVec2::new((offset.x - self.skew * y) / self.focal.x, y).length()
        };
        [[0, 0], [self.size[0], 0], [0, self.size[1]], self.size].map(radius).into_iter().fold(0.0, f64::max)
    }

    pub(super) fn folding(&self) -> Error {
        let [width, height] = self.size;
        let cause = format!(
            "folds the picture over: some of its {width}x{height} pixels have no ray, or several; check the order of \
             the coefficients, and that they were made for these intrinsics"
        );
        Error::invalid("distortion", cause).within("camera")
    }
}

impl Rays {
    /// Walks outward until the picture's corners are passed, with room to spare for the tangential terms.
    pub fn new(optics: &Optics) -> Result<Self> {
        let (corner, is_fisheye) = (optics.corner_radius(), optics.lens == Lens::Fisheye);
        let last = if is_fisheye { f64::from(PI) } else { 1e6 };
        let (mut walked, mut radius) = (vec![(0.0, 0.0)], 0.0);
        while radius < last && walked[walked.len() - 1].1 < 1.5 * corner {
            radius = f64::min(radius + (corner.min(1.0) + radius) / 512.0, last);
            let (distorted, before) = (optics.distorted(radius), walked[walked.len() - 1].1);
            if distorted <= before || !distorted.is_finite() {
                break;
            }
            walked.push((radius, distorted));
        }
        let (greatest_radius, reach) = walked[walked.len() - 1];
        // Past the point straight behind it, a fisheye has seen all that there is.
        if reach < corner * (1.0 - f64::from(CORNER_SLACK)) && !(is_fisheye && greatest_radius == last) {
            return Err(optics.folding());
        }
        let reach = reach.min(corner);
        let guess = |nth: usize| {
            let wanted = reach * nth as f64 / (LANES - 1) as f64;
            let after = walked.partition_point(|&(_, distorted)| distorted < wanted).clamp(1, walked.len() - 1);
            let ((a, at_a), (b, at_b)) = (walked[after - 1], walked[after]);
            (a + (b - a) * (wanted - at_a) / (at_b - at_a)) as f32
        };
        Ok(Self {
            optics: *optics,
            distortion: optics.distortion.map(|coefficient| coefficient as f32),
            greatest_radius: greatest_radius as f32,
            first_guesses: Stored(std::array::from_fn(guess)),
            reach: reach as f32,
        })
    }

    /// Directions in eye space, through points that count in pixels from the picture's corner; and which of the points
    /// have one.
    #[simd]
    pub fn through<S: Simd>(&self, simd: S, [column, row]: [F32s<S>; 2]) -> (Vec3s<S>, Mask<S>) {
        let Optics { lens, focal, centre, skew, .. } = self.optics;
        let y = (row - centre.y as f32) / focal.y as f32;
        let x = y.fma(-skew as f32, column - centre.x as f32) / focal.x as f32;
        if lens == Lens::Equirectangular {
            let ([across, ahead], [down, level]) = (sin_cos(x), sin_cos(y));
            return (
                Vec3s::new(across * level, -down, -ahead * level),
                x.abs().simd_le(PI) & y.abs().simd_le(FRAC_PI_2),
            );
        }
        let distorted = x.fma(x, y * y).at_least(f32::MIN_POSITIVE).sqrt();
        let guess = self.first_guess(simd, distorted);
        if lens == Lens::Fisheye {
            let [sine, cosine] = sin_cos(self.fisheye_angle(distorted, guess));
            return (Vec3s::new(x * sine / distorted, -y * sine / distorted, -cosine), distorted.simd_le(self.reach));
        }
        let (mut slopes, mut found) = ([x, y], Mask::splat(simd, false));
        for step in 0..=4 {
            let inward = 1.0 - CORNER_SLACK / 4.0 * step as f32;
            let guess = if step == 0 { guess } else { self.first_guess(simd, distorted * (inward - CORNER_SLACK)) };
            let (next, is_found) =
                self.pinhole_slopes([x * inward, y * inward], [x * guess / distorted, y * guess / distorted]);
            (slopes, found) = ([found.select(slopes[0], next[0]), found.select(slopes[1], next[1])], found | is_found);
            if found.all_true() {
                break;
            }
        }
        (Vec3s::new(slopes[0], -slopes[1], F32s::splat(simd, -1.0)), found)
    }

    #[inline(always)]
    fn first_guess<S: Simd>(&self, simd: S, distorted: F32s<S>) -> F32s<S> {
        let place = (distorted * ((LANES - 1) as f32 / self.reach)).at_most((LANES - 1) as f32);
        let (before, guesses) = (place.floor().at_most((LANES - 2) as f32), self.first_guesses.load(simd));
        let lane: U32s<S> = before.to_int::<I32s<S>>().bitcast();
        permute(guesses, lane).lerp(permute(guesses, lane + 1), place - before)
    }

    #[inline(always)]
    fn fisheye_angle<S: Simd>(&self, distorted: F32s<S>, mut angle: F32s<S>) -> F32s<S> {
        let ([k1, k2, k3, k4, ..], wanted) = (self.distortion, distorted.at_most(self.reach));
        for _ in 0..MOST_STEPS {
            let miss = angle.fma(polynomial(angle * angle, [1.0, k1, k2, k3, k4]), -wanted);
            let slope = polynomial(angle * angle, [1.0, 3.0 * k1, 5.0 * k2, 7.0 * k3, 9.0 * k4]);
            angle = (angle - miss / slope).at_least(0.0).at_most(self.greatest_radius);
            if miss.abs().simd_le(NEAR_ENOUGH).all_true() {
                break;
            }
        }
        angle
    }

    #[inline(always)]
    fn pinhole_slopes<S: Simd>(&self, wanted: [F32s<S>; 2], [mut x, mut y]: [F32s<S>; 2]) -> ([F32s<S>; 2], Mask<S>) {
        let [k1, k2, p1, p2, k3, k4, k5, k6] = self.distortion;
        let tolerance = (wanted[0].abs() + wanted[1].abs() + 1.0) * NEAR_ENOUGH;
        let mut found = Mask::splat(x.token(), false);
        for _ in 0..MOST_STEPS {
            let (squared, twice_xy) = (x.fma(x, y * y), x * y * 2.0);
            let per_divisor = polynomial(squared, [1.0, k4, k5, k6]).recip();
            let scale = polynomial(squared, [1.0, k1, k2, k3]) * per_divisor;
            let miss_x = x.fma(scale, twice_xy.fma(p1, (x * x).fma(2.0, squared).fma(p2, -wanted[0])));
            let miss_y = y.fma(scale, twice_xy.fma(p2, (y * y).fma(2.0, squared).fma(p1, -wanted[1])));

            // The Jacobian is symmetric. `growth` is twice the scale's derivative by the squared radius.
            let divisor_growth = polynomial(squared, [2.0 * k4, 4.0 * k5, 6.0 * k6]);
            let growth = scale.fma(-divisor_growth, polynomial(squared, [2.0 * k1, 4.0 * k2, 6.0 * k3])) * per_divisor;
            let xx = (x * x).fma(growth, x.fma(6.0 * p2, y.fma(2.0 * p1, scale)));
            let yy = (y * y).fma(growth, x.fma(2.0 * p2, y.fma(6.0 * p1, scale)));
            let xy = (x * y).fma(growth, x.fma(2.0 * p1, y * (2.0 * p2)));
            let determinant = xx.fma(yy, -(xy * xy));

            found = (miss_x.abs() + miss_y.abs()).simd_le(tolerance) & determinant.simd_gt(0.0);
            let (step_x, step_y) = (miss_x.fma(yy, -(miss_y * xy)), miss_y.fma(xx, -(miss_x * xy)));
            (x, y) = (x - step_x / determinant, y - step_y / determinant);
            let within = (x.fma(x, y * y).sqrt().recip() * self.greatest_radius).at_most(1.0);
            (x, y) = (x * within, y * within);
            if found.all_true() {
                break;
            }
        }
        ([x, y], found)
    }
}

/// Calibration seldom sees the very corners, so a sound fit may turn back just short of them. Within this share of the
/// radius, a pinhole's pixel takes the nearest ray that there is.
const CORNER_SLACK: f32 = 0.02;
const MOST_STEPS: usize = 32;
/// One more step follows, and squares the error.
const NEAR_ENOUGH: f32 = 1e-4;
