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

use std::borrow::Cow;
use std::sync::Arc;

use crate::error::Result;
use crate::scene::{Camera, Object, Scene};
pub(crate) use part::Part;
use plane::Plane;

/// The outcome of the last section, kept until the objects or the plane change.
pub(crate) struct Cut {
    plane: Plane,
    sources: Vec<Object>,
    parts: Vec<Part>,
}

/// A scene, and what is drawn of it.
pub(crate) struct CutScene<'a> {
    pub whole: &'a Scene,
    pub drawn: Cow<'a, Scene>,
    /// One for each object that is drawn, or none if there is no section.
    pub parts: &'a [Part],
}

impl<'a> CutScene<'a> {
    /// Makes what is kept right for a valid scene, as these cameras are to see it.
    pub fn new<'c>(
        kept: &'a mut Option<Cut>,
        whole: &'a Scene,
        cameras: impl IntoIterator<Item = &'c Camera>,
    ) -> Result<Self> {
        let Some(plane) = whole.section_plane_for(cameras).filter(|_| !whole.objects.is_empty()) else {
            *kept = None;
            return Ok(Self { whole, drawn: Cow::Borrowed(whole), parts: &[] });
        };
        let plane = Plane::new(whole, plane);
        let cut = kept.take().filter(|cut| cut.plane == plane && cut_alike(&cut.sources, &whole.objects));
        let parts = &kept.insert(cut.map_or_else(|| Cut::new(whole, plane), Ok)?).parts;
        let objects = parts.iter().map(|part| part.object(&whole.objects[part.source as usize])).collect();
        Ok(Self { whole, drawn: Cow::Owned(Scene { objects, section: None, ..whole.clone() }), parts })
    }
}

impl Cut {
    fn new(scene: &Scene, plane: Plane) -> Result<Self> {
        let (mut parts, rims) = slice::slice(&scene.objects, &plane)?;
        parts.extend(caps::caps(&scene.objects, &plane, &regions::fill(rims))?);
        Ok(Self { plane, sources: scene.objects.clone(), parts })
    }
}

fn cut_alike(a: &[Object], b: &[Object]) -> bool {
    let alike = |(a, b): (&Object, &Object)| {
        let same_materials = a.materials.len() == b.materials.len()
            && a.materials.iter().zip(&b.materials).all(|(a, b)| Arc::ptr_eq(a, b) || a == b);
        (&a.mesh, a.transform, a.normals, &a.color_by) == (&b.mesh, b.transform, b.normals, &b.color_by)
            && same_materials
    };
    a.len() == b.len() && a.iter().zip(b).all(alike)
}
