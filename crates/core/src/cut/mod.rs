//! A scene with its [section](crate::scene::Section) made.
//!
//! The geometry is cut, once, and what is drawn is an ordinary scene. So shadows, occlusion, glass, picking and the
//! data outputs all see the cut model, and no frame pays for a clipping plane.
//!
//! 1. [`slice`](mod@slice) clips each object, and finds the rim of each closed solid.
//! 2. [`contours`] chains a rim's segments into closed contours.
//! 3. [`regions`] fills those, less cavities and the solids within.
//! 4. [`caps`] makes hatched objects of the regions, in the [`paint`] of their rims.

mod caps;
mod contours;
mod paint;
mod part;
mod plane;
mod regions;
mod slice;
mod unions;

use crate::error::Result;
use crate::scene::{Object, Scene};
pub(crate) use part::Part;
pub(crate) use plane::Plane;

/// What is left of valid objects, and then their caps.
pub(crate) fn parts(objects: &[Object], plane: &Plane) -> Result<Vec<Part>> {
    let (mut parts, rims) = slice::slice(objects, plane)?;
    parts.extend(caps::caps(objects, plane, &regions::fill(rims))?);
    Ok(parts)
}

/// With one object for each part.
pub(crate) fn scene_of(whole: &Scene, parts: &[Part]) -> Scene {
    let objects = parts.iter().map(|part| part.object(&whole.objects[part.source as usize])).collect();
    Scene { objects, section: None, ..whole.clone() }
}
