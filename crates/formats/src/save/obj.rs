//! The text of an OBJ file.

use std::io::{self, Write};

use glam::{DVec3, Vec2};
use softshade_core::mesh::{Normals, Primitive};
use softshade_core::picture::linear_to_srgb;
use softshade_core::scene::{Object, Transform};

pub(super) fn write(
    out: &mut dyn Write,
    libraries: &[String],
    objects: &[Object],
    normals: &[Normals],
) -> io::Result<()> {
    for library in libraries {
        writeln!(out, "mtllib {}", one_line(library))?;
    }
    let mut writer = Writer { out, first: [1; 3], material: "" };
    for (object, normals) in objects.iter().zip(normals) {
        writeln!(writer.out, "o {}", one_line(&object.name))?;
        writer.vertices(object, normals)?;
        writer.faces(object, normals)?;
        let mesh = &object.mesh.0;
        let counts = [mesh.needed_vertices(), mesh.topology.faces.uvs.values.len(), normals.values.len()];
        writer.first = [0, 1, 2].map(|kind| writer.first[kind] + counts[kind]);
    }
    Ok(())
}

/// A name must not be able to start a statement of its own.
pub(super) fn one_line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || c == '\\', "_")
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The numbers of this object's first `v`, `vt` and `vn`.
    first: [usize; 3],
    material: &'a str,
}

impl<'a> Writer<'a> {
    /// Numbers take the fewest digits that read back as the same bits.
    fn vertices(&mut self, object: &Object, normals: &Normals) -> io::Result<()> {
        let moved = object.transform != Transform::IDENTITY;
        let mesh = &object.mesh.0;
        for (vertex, position) in mesh.positions[..mesh.needed_vertices()].iter().enumerate() {
            let position = DVec3::from(object.transform.apply((mesh.origin + position.as_dvec3()).to_array()));
            // Such a vertex is in no face that is written.
            let position = if position.is_finite() { position } else { object.mesh.0.origin };
            match position.as_vec3() {
                short if short.as_dvec3() == position => write!(self.out, "v {} {} {}", short.x, short.y, short.z)?,
                _ => write!(self.out, "v {} {} {}", position.x, position.y, position.z)?,
            }
            for &part in object.mesh.0.topology.faces.colors.get(vertex).map_or(&[][..], |color| &color[..3]) {
                write!(self.out, " {}", linear_to_srgb(part))?;
            }
            writeln!(self.out)?;
        }
        for Vec2 { x, y } in &object.mesh.0.topology.faces.uvs.values {
            writeln!(self.out, "vt {x} {y}")?;
        }
        let for_normals = object.transform.for_normals();
        for normal in normals.values.iter().map(|normal| glam::Vec3::from_slice(normal)) {
            let normal =
                if moved { (for_normals * normal.as_dvec3()).normalize_or(DVec3::Y).as_vec3() } else { normal } + 0.0;
            writeln!(self.out, "vn {} {} {}", normal.x, normal.y, normal.z)?;
        }
        Ok(())
    }

    fn faces(&mut self, object: &'a Object, normals: &Normals) -> io::Result<()> {
        let faces = &object.mesh.0.topology.faces;
        for triangle in &object.mesh.0.topology.triangles {
            let material = &object.material(faces.material(triangle.face as usize)).name;
            if std::mem::replace(&mut self.material, material) != material {
                writeln!(
                    self.out,
                    "usemtl {}",
                    if material.is_empty() { "(null)".into() } else { one_line(material) }
                )?;
            }
            let [a, b, c] = triangle.corners.map(|corner| corner as usize);
            let primitive = faces.primitive(triangle.face as usize);
            let (keyword, corners): (_, &[usize]) = match primitive {
                Primitive::Point => ("p", &[a]),
                Primitive::Line => ("l", &[a, b]),
                Primitive::Triangle if object.transform.mirrors() => ("f", &[a, c, b]),
                Primitive::Triangle => ("f", &[a, b, c]),
            };
            write!(self.out, "{keyword}")?;
            for &corner in corners {
                write!(self.out, " {}", self.first[0] + faces.vertex_of_corner[corner] as usize)?;
                if primitive == Primitive::Triangle || faces.has_usable_normals(triangle.face as usize) {
                    write!(self.out, "/")?;
                    if faces.uvs.get(corner).is_some() {
                        write!(self.out, "{}", self.first[1] + faces.uvs.of_corner[corner] as usize)?;
                    }
                    write!(self.out, "/{}", self.first[2] + normals.number_of_corner(corner))?;
                }
            }
            writeln!(self.out)?;
        }
        Ok(())
    }
}
