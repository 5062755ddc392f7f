//! The colour of a solid, as it shows along its rim.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::slice::{Rim, Segment};
use crate::picture::Color;
use crate::scene::{Material, Object, Texture, Wrap};

pub(super) struct Paint<'a> {
    /// The object and the material that have most of the rim's length.
    pub object: u32,
    pub material: &'a Arc<Material>,
    /// The mean along that part, with textures and vertex colours.
    pub color: Vec3,
}

impl<'a> Paint<'a> {
    pub fn of(rim: &Rim, objects: &'a [Object]) -> Self {
        // For each object and material, a length, and the integral of colour along it.
        let mut sums: BTreeMap<(u32, u32), (f64, glam::DVec3)> = BTreeMap::new();
        for segment in &rim.segments {
            let (number, color) = color_at(&objects[segment.object as usize], segment);
            let (length, sum) =
                (segment.ends[0].distance(segment.ends[1]), sums.entry((segment.object, number)).or_default());
            *sum = (sum.0 + length, sum.1 + color.as_dvec3() * length);
        }
        let longest = sums.into_iter().max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
        let ((object, number), (length, color)) = longest.expect("a rim has segments");
        Self { object, material: objects[object as usize].material(number), color: (color / length).as_vec3() }
    }
}

/// The material's number, and its colour in the middle of the segment's triangle.
fn color_at(object: &Object, segment: &Segment) -> (u32, Vec3) {
    let topology = &object.mesh.0.topology;
    let (faces, triangle) = (&topology.faces, &topology.triangles[segment.triangle as usize]);
    let number = faces.material(triangle.face as usize).min(object.materials.len() as u32 - 1);
    let (material, corners) = (object.material(number), triangle.corners.map(|corner| corner as usize));

    let mut color = material.diffuse.0;
    if material.vertex_colors && !faces.colors.is_empty() {
        let at_corners = corners.map(|corner| Vec3::from_slice(&faces.colors[faces.vertex_of_corner[corner] as usize]));
        color *= at_corners.into_iter().sum::<Vec3>() / 3.0;
    }
    if let Some(texture) = &material.texture {
        color *= nearest_texel(
            texture,
            corners.map(|corner| faces.uv(texture.uv_set, corner)).into_iter().sum::<Vec2>() / 3.0,
        );
    }
    (number, color)
}

fn nearest_texel(texture: &Texture, uv: Vec2) -> Vec3 {
    let wrapped = |axis: usize| {
        let coordinate = Vec3::from(texture.transform[axis]).dot(uv.extend(1.0));
        match texture.wrap[axis] {
            Wrap::Repeat => coordinate.rem_euclid(1.0),
            Wrap::Clamp => coordinate,
            Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
        }
    };
    let ([width, height], place) =
        (texture.picture().size(), |share: f32, side: u32| ((share * side as f32) as u32).min(side - 1));
    let [red, green, blue, _] = texture.picture().pixel(place(wrapped(0), width), place(1.0 - wrapped(1), height));
    Color::srgb(red, green, blue).0
}
