//! Finding where the lattice's columns meet the scene's surfaces.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3};

use super::columns::column_number;
use crate::mesh::{MeshData, Normals, Primitive, indices};
use crate::parallel;
use crate::render::effects::sky::{Lattice, Receiver, SkySpace};
use crate::scene::{Object, PointSize, Shading};

/// The point of a triangle that lies nearest to a column.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub column: u32,
    /// Where the triangle's plane meets the column, in the lattice's coordinates.
    pub height: f32,
    /// Its distance from the column, squared. Zero if the column passes through the triangle.
    pub miss: f32,
    /// With normals that point up the column.
    pub receiver: Receiver,
}

/// The clusters are cut into so many jobs whatever the threads, since repeats are dropped within a job.
pub(super) const JOBS: usize = 128;
/// A triangle meets the columns along each axis that its normal has this much of, against the one that it has most of.
/// A fragment then finds it, though its own normal is a little off.
const LEAST_SLOPE: f64 = 0.8;

/// An object in sky space.
pub(super) struct Placed<'a> {
    object: &'a Object,
    to_sky: DAffine3,
    normals: Option<(&'a Normals, DMat3)>,
}

impl<'a> Placed<'a> {
    pub fn new(object: &'a Object, normals: Option<&'a Normals>, space: &SkySpace) -> Self {
        let origin = space.point(object.transform.0.transform_point3(object.mesh.0.origin));
        let to_sky = DAffine3::from_mat3_translation(space.rotation * object.transform.0.matrix3 / space.texel, origin);
        Self { object, to_sky, normals: normals.map(|it| (it, space.rotation * object.transform.for_normals())) }
    }

    fn mesh(&self) -> &'a MeshData {
        &self.object.mesh.0
    }
}

/// Each job's. `None` if there are more than `most` in all.
pub(super) fn candidates(objects: &[Placed<'_>], lattice: &Lattice, most: usize) -> Option<Vec<Vec<Candidate>>> {
    let clusters = |placed: &Placed<'_>| placed.mesh().topology.clusters.list.len();
    let ends = Vec::from_iter(
        objects.iter().map(clusters).scan(0, |end, count| Some(*end + count).inspect(|&sum| *end = sum)),
    );
    let (total, found) = (ends.last().copied().unwrap_or_default(), AtomicUsize::new(0));
    let per_job = total.div_ceil(JOBS).max(1);
    let job = |first: usize| {
        let mut sampler =
            Sampler { lattice, list: Vec::new(), recent: vec![(u64::MAX, 0); 1 << 12], found: &found, most };
        for number in first..total.min(first + per_job) {
            let nth = ends.partition_point(|&end| end <= number);
            sampler.add_cluster(&objects[nth], number - (ends[nth] - clusters(&objects[nth])))?;
        }
        sampler.list.shrink_to_fit();
        Some(sampler.list)
    };
    parallel::map((0..total).step_by(per_job), job).into_iter().collect()
}

struct Sampler<'a> {
    lattice: &'a Lattice,
    list: Vec<Candidate>,
    /// A cache from a column, a winding and a rounded height to a place in the list. Most repeats come close together.
    recent: Vec<(u64, u32)>,
    found: &'a AtomicUsize,
    most: usize,
}

/// A triangle in sky space, or a stroke.
struct Triangle {
    corners: [DVec3; 3],
    /// Of any length.
    face_normal: DVec3,
    normals: Option<[DVec3; 3]>,
    /// Columns that pass it within so many steps count.
    reach: f64,
}

impl Sampler<'_> {
    fn add_cluster(&mut self, placed: &Placed<'_>, number: usize) -> Option<()> {
        let (object, mesh) = (placed.object, placed.mesh());
        let (clusters, cluster) = (&mesh.topology.clusters, &mesh.topology.clusters.list[number]);
        let submesh = &clusters.submeshes[cluster.submesh as usize];
        if !submesh.lit || object.material(submesh.material).unlit || object.shading == Shading::Normals {
            return Some(());
        }
        let radius = match (cluster.primitive, object.point_size) {
            (Primitive::Point, PointSize::Auto) => f64::from(object.mesh.point_radii()[number]),
            _ => 0.0,
        };
        let radius = radius * placed.to_sky.matrix3.x_axis.length() / self.lattice.step;
        let reach = if cluster.primitive == Primitive::Triangle { 0.5 } else { (1.5 + radius).min(8.0) };
        let to_sky = |vertex: &[f32; 4]| placed.to_sky.transform_point3(Vec3::from_slice(vertex).as_dvec3());
        let vertices = Vec::from_iter(mesh.geometry.vertices[indices(&cluster.vertices)].iter().map(to_sky));
        let mut counted = self.list.len();
        for nth in indices(&cluster.triangles) {
            let [a, b, c, _] = clusters.local_vertices[nth];
            let corners = [vertices[usize::from(a)], vertices[usize::from(b)], vertices[usize::from(c)]];
            let normals = placed.normals.map(|(normals, matrix)| {
                normals.of_triangle()[nth].map(|at| matrix * Vec3::from_slice(&normals.values[at as usize]).as_dvec3())
            });
            let face_normal = match cluster.primitive {
                Primitive::Triangle => (corners[1] - corners[0]).cross(corners[2] - corners[0]),
                _ => normals.map_or(DVec3::ZERO, |normals| normals[0]),
            };
            let triangle = Triangle { corners, face_normal, normals, reach };
            for axis in (0..3).filter(|&axis| face_normal[axis].abs() > LEAST_SLOPE * face_normal.abs().max_element()) {
                self.add_triangle(&triangle, axis);
            }
            if self.list.len() > counted + 1024 || nth + 1 == cluster.triangles.end as usize {
                let added = self.list.len() - std::mem::replace(&mut counted, self.list.len());
                (self.found.fetch_add(added, Relaxed) + added <= self.most).then_some(())?;
            }
        }
        Some(())
    }

    /// Scan conversion, row by row.
    fn add_triangle(&mut self, triangle: &Triangle, axis: usize) {
        let (lattice, [across, down], reach) = (self.lattice, [(axis + 1) % 3, (axis + 2) % 3], triangle.reach);
        let flat @ [a, b, c] = triangle.corners.map(|corner| DVec2::new(corner[across], corner[down]));
        let lines = |axis: usize, least: f64, most: f64| {
            // A cast rounds down, and holds NaN at zero.
            let first = (lattice.coordinate(axis, least) - reach + 1.0) as usize;
            first..((lattice.coordinate(axis, most) + reach + 1.0) as usize).min(lattice.side)
        };
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let (rows, columns) = (lines(down, least.y, most.y), lines(across, least.x, most.x));
        for row in rows.clone() {
            let columns = if rows.len() > 2 && columns.len() > 2 {
                let [least, most] = span(flat, [-reach, reach].map(|way| lattice.position(down, row as f64 + way)));
                lines(across, least, most)
            } else {
                columns.clone()
            };
            for column in columns {
                let at = DVec2::new(lattice.position(across, column as f64), lattice.position(down, row as f64));
                self.add(triangle, axis, column_number(lattice.side, axis, [column, row]), at, nearest(flat, at));
            }
        }
    }

    fn add(&mut self, triangle: &Triangle, axis: usize, column: u32, at: DVec2, (weights, miss): (DVec3, f64)) {
        let mix = |[a, b, c]: [DVec3; 3]| a * weights.x + b * weights.y + c * weights.z;
        let position = mix(triangle.corners);
        let [across, down] = [(axis + 1) % 3, (axis + 2) % 3];
        let (slope, way) = (triangle.face_normal, DVec2::new(position[across], position[down]) - at);
        let rise = (slope[across] * way.x + slope[down] * way.y) / slope[axis];
        let height = self.lattice.coordinate(axis, position[axis]) + (rise / self.lattice.step).clamp(-1.5, 1.5);
        let key = u64::from(column) << 17 | u64::from(slope[axis] > 0.0) << 16 | (3.0 * height + 8.0) as u64;
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize;
        let known = Some(self.recent[slot]).filter(|&(known, _)| known == key).map(|(_, place)| place as usize);
        if known.is_some_and(|place| self.list[place].miss <= miss as f32) || !position.as_vec3().is_finite() {
            return;
        }
        let face_normal = (triangle.face_normal * triangle.face_normal[axis].signum()).normalize();
        let normal = triangle.normals.and_then(|normals| mix(normals).try_normalize()).unwrap_or(face_normal);
        let normal = normal * normal.dot(face_normal).signum();
        let receiver =
            Receiver { position: position.as_vec3(), normal: normal.as_vec3(), face_normal: face_normal.as_vec3() };
        let candidate = Candidate { column, height: height as f32, miss: miss as f32, receiver };
        match known {
            Some(place) => self.list[place] = candidate,
            None => {
                self.recent[slot] = (key, self.list.len() as u32);
                self.list.push(candidate);
            }
        }
    }
}

/// The least and greatest x of a triangle between two values of y.
fn span([a, b, c]: [DVec2; 3], [top, bottom]: [f64; 2]) -> [f64; 2] {
    let (mut least, mut most) = (f64::MAX, f64::MIN);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if from.y != to.y && from.y.max(to.y) >= top && from.y.min(to.y) <= bottom {
            let slope = (to.x - from.x) / (to.y - from.y);
            let [start, end] = [from.y, to.y].map(|y| from.x + (y.max(top).min(bottom) - from.y) * slope);
            (least, most) = (least.min(start.min(end)), most.max(start.max(end)));
        }
    }
    if least <= most { [least, most] } else { [1e30, -1e30] }
}

/// The barycentric weights of the triangle's point that is nearest to another, and the square of their distance.
#[inline]
fn nearest(corners: [DVec2; 3], point: DVec2) -> (DVec3, f64) {
    let [a, b, c] = [corners[0] - point, corners[1] - point, corners[2] - point];
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    if areas.element_sum() != 0.0 && (areas.min_element() >= 0.0 || areas.max_element() <= 0.0) {
        return (areas / areas.element_sum(), 0.0);
    }
    let on_side = |from: DVec2, to: DVec2| {
        let along = (from.dot(from - to) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0);
        (along, (from + (to - from) * along).length_squared())
    };
    let ((ab, to_ab), (bc, to_bc), (ca, to_ca)) = (on_side(a, b), on_side(b, c), on_side(c, a));
    if to_ab <= to_bc.min(to_ca) {
        (DVec3::new(1.0 - ab, ab, 0.0), to_ab)
    } else if to_bc <= to_ca {
        (DVec3::new(0.0, 1.0 - bc, bc), to_bc)
    } else {
        (DVec3::new(ca, 0.0, 1.0 - ca), to_ca)
    }
}
