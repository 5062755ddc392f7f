//! Trigonometry in degrees, with the same bits on every platform.

use glam::{DMat3, DVec3};

/// Sine and cosine. Quarter turns are exact, so a turned cube stays square to the pixel grid.
pub(crate) fn sin_cos(degrees: f64) -> (f64, f64) {
    let within_turn = degrees % 360.0;
    let quarters = (within_turn / 90.0).round();
    let (sin, cos) = libm::sincos((within_turn - 90.0 * quarters).to_radians());
    match (quarters as i32).rem_euclid(4) {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

pub(crate) fn cos(degrees: f64) -> f64 {
    sin_cos(degrees).1
}

#[doc(hidden)]
pub fn tan(degrees: f64) -> f64 {
    let (sin, cos) = sin_cos(degrees);
    sin / cos
}

#[doc(hidden)]
pub fn atan2(y: f64, x: f64) -> f64 {
    libm::atan2(y, x).to_degrees()
}

/// A counter-clockwise turn about a unit axis, by Rodrigues' formula.
#[doc(hidden)]
pub fn rotation(axis: DVec3, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos(degrees);
    let turn = |v: DVec3| {
        let along = axis * axis.dot(v);
        along + (v - along) * cos + axis.cross(v) * sin
    };
    DMat3::from_cols(turn(DVec3::X), turn(DVec3::Y), turn(DVec3::Z))
}
