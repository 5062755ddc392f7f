//! The aid that shows normals, as extra objects made of lines.

use glam::{DVec3, Vec3};

use crate::error::Result;
use crate::mesh::{Faces, Mesh};
use crate::picture::Color;
use crate::scene::{Material, Object, Shading};
use crate::sort;

pub(super) fn normal_lines(objects: &[Object]) -> Result<Vec<Object>> {
    objects.iter().filter(|object| object.visible && object.mesh.triangle_count() > 0).map(lines_of).collect()
}

/// One line per vertex normal, or per triangle where the shading uses none.
fn lines_of(object: &Object) -> Result<Object> {
    let mesh = &object.mesh.0;
    let normals = object.vertex_normals()?;
    let centre = mesh.bounds.centre();
    let placed = |vertex: u32| object.transform.0.matrix3 * (mesh.positions[vertex as usize] - centre).as_dvec3();

    let mut roots: Vec<((u32, usize), DVec3, DVec3)> = Vec::new();
    let mut area = 0.0;
    for (nth, triangle) in mesh.topology.triangles[..object.mesh.triangle_count()].iter().enumerate() {
        let vertices = triangle.corners.map(|corner| mesh.topology.faces.vertex_of_corner[corner as usize]);
        let [a, b, c] = vertices.map(placed);
        let area_vector = (b - a).cross(c - a);
        area += area_vector.length() / 2.0;
        if let Some(normals) = &normals {
            for (vertex, corner) in vertices.into_iter().zip(triangle.corners) {
                let normal = object.transform.for_normals() * normals.of_corner(corner as usize).as_dvec3();
                roots.push(((vertex, normals.number_of_corner(corner as usize)), placed(vertex), normal));
            }
        } else {
            roots.push((
                (0, nth),
                (a + b + c) / 3.0,
                if object.transform.mirrors() { -area_vector } else { area_vector },
            ));
        }
    }
    sort::by_key(&mut roots, |&(key, ..)| key);
    roots.dedup_by_key(|&mut (key, ..)| key);

    // About as long as the lines are apart, so that a fine mesh does not turn to fur.
    let size = (object.transform.0.matrix3 * mesh.bounds.half_size().as_dvec3()).length().max(area.sqrt() / 3.0);
    let length = (area / roots.len() as f64).sqrt().clamp(0.015 * size, 0.15 * size);
    let ends = roots.iter().flat_map(|&(_, root, normal)| [root, root + normal.normalize_or_zero() * length]);
    let positions: Vec<Vec3> = ends.map(|end| end.as_vec3()).collect();
    let faces = Faces::from_polygons((0..roots.len() as u32).map(|nth| [2 * nth, 2 * nth + 1]));
    let origin = object.transform.0.transform_point3(mesh.origin + centre.as_dvec3());

    let lines = Object::new(Mesh::from_faces(origin, positions, faces)?)
        .with_material(Material::matte(Color::srgb(0x20, 0xd0, 0xff)));
    Ok(Object { line_width: 1.0, shading: Shading::Flat, ..lines })
}
