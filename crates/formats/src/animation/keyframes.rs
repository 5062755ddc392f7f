//! Keyframes, and the value between them.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// A Hermite spline. Each key has three values: its slope coming in, itself, and its slope going out.
    Cubic,
}

impl Interpolation {
    pub fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

/// Before the first key and after the last, the value holds still.
#[derive(Clone)]
pub(crate) struct Keyframes {
    pub interpolation: Interpolation,
    /// In seconds: at least one, and never falling.
    pub times: Arc<[f32]>,
    /// The numbers in each value.
    pub width: usize,
    /// Enough for all keys.
    pub values: Arc<[f32]>,
}

/// A moment between two keys, which are the same key outside their range.
struct Interval {
    keys: [usize; 2],
    seconds: f64,
    /// From 0 to 1.
    fraction: f64,
}

impl Keyframes {
    pub(super) fn numbers(&self, time: f32) -> Vec<f64> {
        let interval = self.interval(time);
        (0..self.width).map(|part| self.interpolate(&interval, part)).collect()
    }

    pub(super) fn vector(&self, time: f32) -> DVec3 {
        let interval = self.interval(time);
        [0, 1, 2].map(|part| self.interpolate(&interval, part)).into()
    }

    /// A quaternion of any length.
    pub(super) fn rotation(&self, time: f32) -> DQuat {
        let interval = self.interval(time);
        if self.interpolation != Interpolation::Linear {
            return DQuat::from_array([0, 1, 2, 3].map(|part| self.interpolate(&interval, part)));
        }
        let unit = |key| DVec4::from([0, 1, 2, 3].map(|part| self.value(key, part))).normalize_or(DVec4::W);
        let [from, to] = interval.keys.map(unit);
        DQuat::from_vec4(slerp(from, to, interval.fraction))
    }

    fn value(&self, nth: usize, part: usize) -> f64 {
        self.values[nth * self.width + part].into()
    }

    fn interval(&self, time: f32) -> Interval {
        let next = self.times.partition_point(|&key| key <= time);
        let keys = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(self.times[key]));
        let seconds = end - start;
        Interval { keys, seconds, fraction: if seconds > 0.0 { (f64::from(time) - start) / seconds } else { 0.0 } }
    }

    fn interpolate(&self, &Interval { keys: [from, to], seconds, fraction: t }: &Interval, part: usize) -> f64 {
        let value = |nth| self.value(nth, part);
        match self.interpolation {
            Interpolation::Step => value(from),
            Interpolation::Linear => value(from) + t * (value(to) - value(from)),
            Interpolation::Cubic => {
                let [start, slope_out, slope_in, end] = [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(value);
                let from_slopes = seconds * t * (1.0 - t) * ((1.0 - t) * slope_out - t * slope_in);
                start + t * t * (3.0 - 2.0 * t) * (end - start) + from_slopes
            }
        }
    }
}

/// Spherical linear interpolation the short way round, up to a scale. glam's takes its sines from the platform.
fn slerp(from: DVec4, to: DVec4, t: f64) -> DVec4 {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    let angle = libm::acos(from.dot(to).min(1.0));
    if angle < 1e-6 { from.lerp(to, t) } else { from * libm::sin((1.0 - t) * angle) + to * libm::sin(t * angle) }
}
