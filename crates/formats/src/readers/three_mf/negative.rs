//! Cutting a slicer's negative volumes out of the parts of their object.
//!
//! Manifold does the Boolean, and tells which triangle each one of its result lies on. All else follows from that.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{DAffine3, DVec3, Vec3};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{BooleanEngine, MeshGL64};
use softshade_core::mesh::blend;

use super::normals::uncut_normals;
use super::paint::{Corner, Piece};
use super::shell::{Shell, is_sound};

const FAILED: &str = "the Boolean failed";

/// A negative volume.
#[derive(Clone)]
pub(super) struct Cutter {
    /// For messages.
    pub title: String,
    shell: Shell,
}

impl Cutter {
    pub fn new(title: String, positions: &[DVec3], triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        Self { title, shell: Shell::new(positions, triangles) }
    }

    pub fn placed(mut self, transform: DAffine3) -> Self {
        self.shell.positions.iter_mut().for_each(|position| *position = transform.transform_point3(*position));
        self
    }

    pub fn triangle_count(&self) -> usize {
        self.shell.triangles.len()
    }
}

pub(super) struct Carver<'a> {
    /// The vertices of the pieces that go in, and then of those that come out.
    pub positions: Vec<DVec3>,
    /// The normals of each piece that is laid open.
    pub walls: Vec<[Vec3; 3]>,
    /// What could not be cut, and why.
    pub faults: &'a mut Vec<String>,
}

impl Carver<'_> {
    /// What is left of one part.
    pub fn carve(&mut self, part: &[Piece], cutters: &[Cutter]) -> Vec<Piece> {
        let shell = Shell::new(&self.positions, part.iter().map(|piece| piece.corners.map(|corner| corner.vertex)));
        let [min, max] = shell.bounds();
        let reaches = |cutter: &&Cutter| {
            let [from, to] = cutter.shell.bounds();
            !(from.cmpge(max).any() || to.cmple(min).any())
        };
        let cutters: Vec<&Cutter> = cutters.iter().filter(reaches).collect();
        // Slicers hold positions as `f32`, so a volume that was set flush with a face misses it by a few units in the
        // last place. No layer is that thin, but as a skin over the hole it would hide it.
        let margin = 16.0 * f64::from(f32::EPSILON) * min.abs().max(max.abs()).max_element();
        let left = catch_unwind(AssertUnwindSafe(|| {
            if !shell.is_in_range() {
                return Err("the part has a position out of range");
            }
            let (tools, walls) = self.tools(&cutters, margin, part.len());
            union(&tools).map(|tool| Ok((subtract(shell, &tool)?, walls))).transpose()
        }));
        match left.unwrap_or(Err(FAILED)) {
            Ok(Some((left, walls))) => return self.pieces(&left, part, &walls),
            Ok(None) => {}
            Err(cause) => self.faults.extend(cutters.iter().map(|cutter| format!("{} ({cause})", cutter.title))),
        }
        part.into()
    }

    /// The solids of the cutters that are closed, and all their faces, which are numbered from `first_face`.
    fn tools(&mut self, cutters: &[&Cutter], margin: f64, first_face: usize) -> (Vec<Manifold>, Vec<Wall>) {
        let (mut tools, mut walls) = (Vec::new(), Vec::new());
        for Cutter { title, shell } in cutters {
            if !shell.is_in_range() {
                self.faults.push(format!("{title} (it has a position out of range)"));
                continue;
            }
            let shell = shell.clone().outward().grown(margin);
            let Some(tool) = shell.solid((first_face + walls.len()) as u64) else {
                self.faults.push(format!("{title} (it is no closed solid)"));
                continue;
            };
            let normals = uncut_normals(&shell.positions, shell.triangles.iter().copied());
            let wall = |(&triangle, normals)| Wall { corners: shell.corners(triangle), normals };
            walls.extend(shell.triangles.iter().zip(normals).map(wall));
            tools.push(tool);
        }
        (tools, walls)
    }

    fn pieces(&mut self, left: &MeshGL64, part: &[Piece], walls: &[Wall]) -> Vec<Piece> {
        let first = self.positions.len() as u32;
        self.positions.extend(left.vert_properties.chunks_exact(left.num_prop.max(3) as usize).map(DVec3::from_slice));
        let at = |vertex: u32| self.positions[vertex as usize];
        let piece = |(vertices, &face): (&[u64; 3], &u64)| {
            let vertices = vertices.map(|vertex| first + vertex as u32);
            if let Some(source) = part.get(face as usize) {
                let [a, b, c] = source.corners;
                let corner = |vertex: u32| {
                    let [u, v, w] = barycentrics(at(vertex), [a, b, c].map(|corner| at(corner.vertex))).into();
                    Corner { vertex, weights: a.weights * u + b.weights * v + c.weights * w }
                };
                return Some(Piece { corners: vertices.map(corner), ..*source });
            }
            let (Wall { corners, normals }, wall) = (walls.get(face as usize - part.len())?, self.walls.len() as u32);
            self.walls.push(vertices.map(|vertex| -blend(*normals, barycentrics(at(vertex), *corners).into())));
            let corners = vertices.map(|vertex| Corner { vertex, weights: Vec3::X });
            Some(Piece { corners, filament: 0, wall: Some(wall), ..part[0] })
        };
        left.tri_verts.as_chunks().0.iter().zip(&left.face_id).filter_map(piece).collect()
    }
}

/// One of a cutter's triangles.
struct Wall {
    corners: [DVec3; 3],
    normals: [Vec3; 3],
}

fn subtract(part: Shell, tool: &Manifold) -> Result<MeshGL64, &'static str> {
    let part = part.outward();
    // The robust engine can take minutes over a sculpture that passes through itself, which the other cuts well enough.
    let manifold = Some(Manifold::from_mesh_gl64(&part.mesh(0))).filter(is_sound);
    let is_plain = manifold.is_some() && !tool.has_self_intersections();
    let part = manifold.or_else(|| part.solid(0)).ok_or("the part is no closed solid")?;
    let left = part.difference_with_engine(tool, if is_plain { BooleanEngine::Exact } else { BooleanEngine::Auto });
    if is_sound(&left) { Ok(left.get_mesh_gl64(-1)) } else { Err(FAILED) }
}

/// By halves, so that a thousand holes do not cost a thousand passes over all of them.
fn union(solids: &[Manifold]) -> Option<Manifold> {
    if solids.len() < 2 {
        return solids.first().cloned();
    }
    let (first, second) = solids.split_at(solids.len() / 2);
    Some(union(first)?.union_with_engine(&union(second)?, BooleanEngine::Auto))
}

/// Of a point on a triangle.
fn barycentrics(point: DVec3, corners: [DVec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)).max(DVec3::ZERO);
    Some((areas / areas.element_sum()).as_vec3()).filter(|weights| weights.is_finite()).unwrap_or(Vec3::X)
}
