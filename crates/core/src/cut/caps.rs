//! The hatched faces that close cut solids.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use glam::{DVec2, Vec2, Vec3};

use super::paint::Paint;
use super::part::{Part, PartKind};
use super::plane::Plane;
use super::regions::Region;
use crate::error::Result;
use crate::mesh::{Faces, Mesh};
use crate::parallel;
use crate::picture::{Color, Picture};
use crate::scene::{ColorBy, Material, Object, Texture, Transparency};

/// Hatch lines along the longest side of the model.
const HATCH_LINES: f64 = 60.0;
/// A cap is this share of its solid's colour.
const TONE: f32 = 0.7;
/// And at least this bright, or the hatching would not show on a black part.
const DARKEST: f32 = 0.06;

/// One for each object that has most of the rim of any solid.
pub(super) fn caps(objects: &[Object], plane: &Plane, regions: &[Region]) -> Result<Vec<Part>> {
    let paints: Vec<Paint<'_>> = parallel::map(regions, |region| Paint::of(&region.rim, objects));
    let (mut by_object, mut materials) = (BTreeMap::<u32, Vec<Cap<'_>>>::new(), HashMap::default());
    for (nth, (region, paint)) in regions.iter().zip(paints).enumerate() {
        let material = materials.entry(Arc::as_ptr(paint.material)).or_insert_with(|| hatched(paint.material)).clone();
        // As in a drawing, parts are told apart by the slant of their hatching.
        let slant = DVec2::new(1.0, if nth % 2 == 0 { 1.0 } else { -1.0 }).normalize();
        let color = (TONE * paint.color).min(Vec3::ONE);
        let color = color + (DARKEST - color.max_element()).max(0.0);
        by_object.entry(paint.object).or_default().push(Cap { region, material, color, slant });
    }
    parallel::map(by_object, |(source, caps)| {
        join(&objects[source as usize], &caps, plane).map(|kind| Part { source, kind })
    })
    .into_iter()
    .collect()
}

struct Cap<'a> {
    region: &'a Region,
    material: Arc<Material>,
    color: Vec3,
    /// Across the hatch lines.
    slant: DVec2,
}

fn join(source: &Object, caps: &[Cap<'_>], plane: &Plane) -> Result<PartKind> {
    let position = |point: DVec2| plane.offset_to(point).as_vec3();
    let (mut positions, mut uvs, mut faces) = (Vec::new(), Vec::new(), Faces::new(vec![0], Vec::new()));
    let (mut materials, mut numbers) = (Vec::new(), HashMap::default());
    for Cap { region, material, color, slant } in caps {
        let number = *numbers.entry(Arc::as_ptr(material)).or_insert_with(|| {
            materials.push(material.clone());
            materials.len() as u32 - 1
        });
        for triangle in &region.triangles {
            faces.vertex_of_corner.extend(triangle.map(|point| positions.len() as u32 + point));
            faces.starts.push(faces.vertex_of_corner.len() as u32);
            faces.materials.push(number);
        }
        for &point in &region.points {
            positions.push(position(point));
            uvs.push(Vec2::new((point.dot(*slant) * HATCH_LINES / plane.model_size) as f32, 0.0));
            faces.colors.push(color.extend(1.0).into());
        }
    }
    faces.uvs = faces.per_vertex(uvs);
    faces.normals = faces.per_vertex(vec![plane.normal.as_vec3(); positions.len()]);

    // Of all scalars, only a coordinate is known inside a solid.
    let color_by = source.color_by.clone().filter(|by| matches!(by, ColorBy::X | ColorBy::Y | ColorBy::Z));
    let object = Object { materials, color_by, ..Object::new(Mesh::from_faces(plane.origin, positions, faces)?) };
    let outline = caps.iter().flat_map(|cap| &cap.region.outline).map(|side| side.map(position)).collect();
    Ok(PartKind::Cap { object: Box::new(object), outline })
}

/// A sawn face is matte, whatever the finish of its solid.
fn hatched(solid: &Material) -> Arc<Material> {
    static HATCH: LazyLock<Texture> = LazyLock::new(|| {
        let row = (0..32).map(|texel| if texel < 6 { [140, 140, 140, 255] } else { [255; 4] });
        Texture::new(Picture::from_parts([32, 1], row.collect()))
    });
    let opacity = if solid.transparency == Transparency::Blend { solid.opacity } else { 1.0 };
    Arc::new(Material { texture: Some(HATCH.clone()), unlit: solid.unlit, opacity, ..Material::matte(Color::WHITE) })
}
