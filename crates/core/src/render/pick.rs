//! What lies under a pixel.

use glam::{DVec2, DVec3, Vec3};

use super::geometry::ScenePrimitive;
use super::lens::FaceTile;
use super::outputs::OutputSet;
use super::screen::{Grid, SUBPIXELS, block_and_lane};
use super::setup::{Request, Setup};
use super::workers::Workers;
use crate::cut::Part;
use crate::error::Result;
use crate::mesh::blend;
use crate::scene::Scene;
use crate::simd::LANES;

/// The surface at a pixel's centre, from [`Renderer::pick`](super::Renderer::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// A place in [`Scene::objects`].
    pub object: usize,
    /// The face's place in its file or builder, from 0; `None` on the cap of a [`Section`](crate::scene::Section).
    pub face: Option<usize>,
    /// A place in [`Mesh::triangles`](crate::mesh::Mesh::triangles); `None` on a line, a point or a cap.
    pub triangle: Option<usize>,
    /// Barycentric weights for the triangle's three vertices. On a line, the first two are for its ends.
    pub weights: [f32; 3],
    /// In the scene's coordinates.
    pub position: [f64; 3],
    /// The unit normal that shading uses, in the scene's coordinates, on the side that is seen, before any normal map.
    pub normal: [f32; 3],
    /// Whether the face is seen from behind.
    pub back: bool,
}

/// Rasterizes the pixel's tile to learn which triangle it shows, and then casts its ray at that one in `f64`.
pub(super) fn pick(workers: &mut Workers, request: Request<'_>, pixel @ [x, y]: [u32; 2]) -> Result<Option<Hit>> {
    let (size, faces) = (request.view.size, request.faces(workers.cpu)?);
    if x >= size[0] || y >= size[1] {
        return Ok(None);
    }
    let grid = Grid::new(size, request.threads);
    let tile = grid.tile(x as usize / grid.tile_side(), y as usize / grid.tile_side());
    let (column, row) = (usize::from(x as u16 - tile.left), usize::from(y as u16 - tile.top));
    let face = faces.iter().flat_map(|faces| &**faces).find(|face| FaceTile::new(face, tile).owns(column, row));
    if faces.is_some() && face.is_none() {
        return Ok(None);
    }
    let Setup { eye, pass, warp, materials, .. } = Setup::new(Request { face, ..request }, OutputSet::default())?;
    let (pass, (block, lane)) =
        (warp.map_or_else(|| pass.clone(), |warp| pass.through(warp)), block_and_lane(column, row));
    let centre = match pass.face_tile(tile) {
        Some(on_face) => on_face.centre_of(block * LANES + lane).as_dvec2() / f64::from(SUBPIXELS),
        None => DVec2::from(pixel.map(f64::from)) + 0.5,
    };
    let seen = workers.one_tile(&pass, &materials, tile).primitive_at(column as u16, row as u16);
    let Some(seen) = seen else { return Ok(None) };
    let triangle = seen.file_triangle(&pass.instances);
    let hit = Hit::new(&request.prepared.scene, eye.ray(centre), seen, triangle as usize)?;
    Ok(Some(request.prepared.parts.get(hit.object).map_or(hit, |part| hit.in_source(part, triangle))))
}

impl Hit {
    /// `triangle` counts in file order.
    fn new(scene: &Scene, (start, direction): (DVec3, DVec3), seen: ScenePrimitive, triangle: usize) -> Result<Self> {
        let object = &scene.objects[seen.instance as usize];
        let mesh = &object.mesh.0;
        let cut = &mesh.topology.triangles[triangle];
        let [a, b, c] = cut.corners.map(|corner| {
            let position = mesh.positions[mesh.topology.faces.vertex_of_corner[corner as usize] as usize];
            object.transform.0.transform_point3(mesh.origin + position.as_dvec3()) - start
        });

        let face_normal = (b - a).cross(c - a);
        let weights = if cut.is_stroke() {
            let (from_ray, along) = (a.reject_from(direction), (b - a).reject_from(direction));
            let fraction = (-from_ray.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            DVec3::new(1.0 - fraction, fraction, 0.0)
        } else {
            // Coverage is snapped and the ray is not, so it may pass a hair outside.
            let volumes = [(b, c), (c, a), (a, b)].map(|(from, to)| direction.dot(from.cross(to - from)));
            let weights =
                (DVec3::from(volumes) * direction.dot(face_normal).signum()).max(DVec3::splat(f64::MIN_POSITIVE));
            weights / weights.element_sum()
        };

        let side = if seen.id.is_back() { -1.0 } else { 1.0 };
        let normal = match object.vertex_normals()? {
            _ if cut.is_stroke() => -direction.normalize().as_vec3(),
            Some(normals) => {
                let placed =
                    normals.at_corners(triangle).map(|normal| object.transform.for_normals() * normal.as_dvec3());
                blend(placed.map(|normal| normal.normalize_or_zero().as_vec3()), weights.as_vec3().into()) * side
            }
            None => (face_normal * -direction.dot(face_normal).signum()).normalize_or(-direction.normalize()).as_vec3(),
        };
        Ok(Self {
            object: seen.instance as usize,
            face: Some(cut.face as usize),
            triangle: (!cut.is_stroke()).then_some(triangle),
            weights: weights.as_vec3().into(),
            position: (start + a * weights.x + b * weights.y + c * weights.z).into(),
            normal: normal.into(),
            back: seen.id.is_back(),
        })
    }

    /// With the numbers that the object had before a section cut it.
    fn in_source(self, part: &Part, triangle: u32) -> Self {
        let weights = part.source_weights(triangle).map(|to_source| (to_source * Vec3::from(self.weights)).into());
        Self {
            object: part.source as usize,
            face: self.face.and_then(|face| part.source_face(face as u32)).map(|face| face as usize),
            triangle: self.triangle.and(part.source_triangle(triangle)).map(|triangle| triangle as usize),
            weights: weights.unwrap_or(self.weights),
            ..self
        }
    }
}
