//! STEP. A [`converter`] tessellates it into glTF, of which each part becomes one object, in the file's own [`unit`](mod@unit).

mod converter;
mod unit;

use std::path::Path;
use std::sync::Arc;

pub use converter::set_own_python;
use foldhash::HashMap;
use glam::{DVec3, Vec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Faces, Mesh};
use softshade_core::scene::{Material, Object, Unit};

use super::gltf;
use crate::asset::{Asset, NodeMesh, RawMesh};
use crate::files::Files;
use crate::text::text;

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let (fault, text) = (|cause: &str| Error::malformed(path, None, cause), text(bytes));
    if !text.contains("ISO-10303-21") {
        return Err(fault("is not a STEP file: it does not begin with ISO-10303-21"));
    }
    if !text.contains("END-ISO-10303-21") {
        return Err(fault("is cut short: there is no END-ISO-10303-21"));
    }
    let glb = converter::tessellate(text.as_bytes(), files.wants_fine_surfaces).map_err(|cause| fault(&cause))?;
    if glb.is_empty() {
        return Err(fault("is damaged, or has no surfaces that STEP's converter can read"));
    }
    files.unpack(path, glb.len() as u64)?;
    let Asset { mut tree, mut meshes, .. } = gltf::read(files, path, glb)?;

    let unit = unit::find(&text).unwrap_or(Unit::Millimetre);
    let (per_metre, mut parts) = (1000.0 / unit.millimetres(), HashMap::<Mesh, Option<Object>>::default());
    tree.world.iter_mut().for_each(|place| place.translation *= per_metre);
    for primitives in meshes.iter_mut().filter(|primitives| !primitives.is_empty()) {
        let Object { name, mesh, .. } = &primitives[0].object;
        if !parts.contains_key(mesh) {
            parts.insert(mesh.clone(), part(primitives, per_metre)?);
        }
        let name = name.strip_suffix(", primitive 0").unwrap_or(name).into();
        *primitives = Vec::from_iter(parts[mesh].clone().map(|part| Object { name, ..part }.into()));
    }
    Ok(Asset { unit: Some(unit), ..Asset::new(tree, meshes) }.with_z_up())
}

/// glTF has a primitive for each of a part's colours. Only together are they a closed solid.
fn part(primitives: &[NodeMesh], scale: f64) -> Result<Option<Object>> {
    let (mut positions, mut normals, mut polygons, mut numbers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (number, NodeMesh { object: Object { mesh, .. }, .. }) in (0..).zip(primitives) {
        let first = positions.len() as u32;
        polygons.extend(mesh.faces().map(|face| Vec::from_iter(face.iter().map(|vertex| first + vertex))));
        numbers.resize(polygons.len(), number);
        positions.extend(mesh.positions().map(|position| DVec3::from(position) * scale));
        normals.extend(mesh.vertex_normals().into_iter().flatten().map(Vec3::from));
        normals.resize(positions.len(), Vec3::ZERO);
    }
    let mut faces = Faces::from_polygons(polygons);
    (faces.normals, faces.materials) = (faces.per_vertex(normals), numbers);
    (faces.default_crease_angle, faces.are_cad_patches) = (Faces::CAD_CREASE_ANGLE, true);

    // STEP has colours alone, which glTF's defaults would make rough metal.
    let paint = |primitive: &NodeMesh| {
        let &Material { ref name, diffuse, opacity, .. } = &*primitive.object.materials[0];
        Arc::new(Material { name: name.clone(), diffuse, opacity, ..Material::studio() })
    };
    let mesh = RawMesh::new(positions, faces).build()?;
    Ok(mesh.map(|mesh| Object { materials: primitives.iter().map(paint).collect(), ..Object::new(mesh) }))
}
