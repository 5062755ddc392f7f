//! The numbers and poses in a URDF's attributes.

use std::path::Path;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use softshade_core::angle::rotation;
use softshade_core::error::{Error, Result};

use crate::readers::xml::{Element, decimal};
use crate::text::excerpt;

pub fn is_xacro(path: &Path) -> Error {
    Error::malformed(path, None, "has xacro macros; expand them with `xacro FILE > robot.urdf` (`pip install xacro`)")
}

/// `None` if the attribute is missing. As in PyBullet, commas may part the numbers, and spare ones are passed over.
pub fn numbers<const N: usize>(element: Element<'_>, name: &str) -> Result<Option<[f64; N]>> {
    let written = element.attribute(name);
    // ROS's launcher puts in a variable's value, or else the default that follows its name.
    let default =
        written.trim().strip_prefix("$(optenv ").and_then(|rest| rest.strip_suffix(')')?.trim().split_once(' '));
    let text = default.map_or(written.trim(), |(_, default)| default);
    if text.contains('$') {
        return Err(is_xacro(element.document.path));
    }
    let parted = |at: &[char]| -> Option<[f64; N]> {
        let words =
            text.split(|letter: char| letter.is_whitespace() || at.contains(&letter)).filter(|word| !word.is_empty());
        let numbers = words.take(N).map(|word| decimal(word).filter(|number| number.abs() < 1e30));
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let fault = || element.fault(format_args!("has {} for its `{name}`, which takes {N} number(s)", excerpt(text)));
    (!text.is_empty()).then(|| parted(&[]).or_else(|| parted(&[','])).ok_or_else(fault)).transpose()
}

pub fn needed<const N: usize>(element: Element<'_>, name: &str) -> Result<[f64; N]> {
    numbers(element, name)?.ok_or_else(|| element.fault(format_args!("has no `{name}`")))
}

/// That of an element's `<origin>`.
pub fn origin(element: Element<'_>) -> Result<DAffine3> {
    let Some(origin) = element.child("origin") else { return Ok(DAffine3::IDENTITY) };
    let [roll, pitch, yaw] = numbers(origin, "rpy")?.unwrap_or_default().map(f64::to_degrees);
    let turn = match numbers(origin, "quat_xyzw")?.map(DQuat::from_array).filter(|turn| turn.length() > 0.0) {
        Some(turn) => DMat3::from_quat(turn.normalize()),
        None => rotation(DVec3::Z, yaw) * rotation(DVec3::Y, pitch) * rotation(DVec3::X, roll),
    };
    Ok(DAffine3::from_mat3_translation(turn, numbers(origin, "xyz")?.unwrap_or_default().into()))
}
