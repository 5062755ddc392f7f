//! The transforms that a node lists.

use glam::{DAffine3, DMat3, DMat4, DVec3};
use softshade_core::angle;
use softshade_core::error::Result;

use crate::readers::xml::Element;

pub(super) const KINDS: [&str; 6] = ["matrix", "translate", "rotate", "scale", "lookat", "skew"];

pub(super) fn step(element: Element<'_>) -> Result<DAffine3> {
    let numbers = element.numbers()?;
    let vector = |at: usize| DVec3::from_slice(&numbers[at..]);
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err(element.fault("holds a number that is not finite"));
    }
    Ok(match (element.name(), numbers.len()) {
        (_, 0) => DAffine3::IDENTITY,
        ("translate", 3) => DAffine3::from_translation(vector(0)),
        ("scale", 3) => DAffine3::from_scale(vector(0)),
        ("rotate", 4) => DAffine3::from_mat3(
            vector(0).try_normalize().map_or(DMat3::IDENTITY, |axis| angle::rotation(axis, numbers[3])),
        ),
        ("lookat", 9) => {
            let back = (vector(0) - vector(3)).normalize_or(DVec3::Z);
            let right = vector(6).cross(back).normalize_or(back.any_orthonormal_vector());
            DAffine3::from_cols(right, back.cross(right), back, vector(0))
        }
        ("skew", 7) => DAffine3::from_mat3(skew(numbers[0], vector(1), vector(4)).unwrap_or(DMat3::IDENTITY)),
        ("matrix" | "bind_shape_matrix", 16) => from_rows(&numbers.as_chunks().0[0]),
        (_, count) => return Err(element.fault(format_args!("cannot be made of {count} numbers"))),
    })
}

pub(super) fn from_rows(numbers: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(numbers).transpose())
}

/// RenderMan's: points shift along one axis until the other has turned by the angle. `None` if no shift does that.
fn skew(degrees: f64, turned: DVec3, along: DVec3) -> Option<DMat3> {
    let along = along.try_normalize()?;
    let across = turned.reject_from_normalized(along).try_normalize()?;
    let before = angle::atan2(turned.dot(along), turned.dot(across));
    let shift = ((before + degrees).abs() < 90.0).then(|| angle::tan(before + degrees) - angle::tan(before))?;
    let [x, y, z] = DVec3::AXES.map(|axis| axis + along * (shift * axis.dot(across)));
    Some(DMat3::from_cols(x, y, z))
}
