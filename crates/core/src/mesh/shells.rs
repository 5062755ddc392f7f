//! Telling closed solids from open surfaces.
//!
//! A *shell* is the triangles of a mesh that hang together by their edges. One solid may be several shells: glTF
//! splits it by material, and CAD exporters by face, with cracks between. So shells are joined along their borders,
//! and a solid counts as closed if the holes that remain have next to no area.

use foldhash::HashMap;
use glam::DVec3;

use super::disjoint_sets::DisjointSets;
use super::edges::adjacency::{HalfEdge, by_edge, half_edges, is_border, stitch, without_slivers};
use super::{Mesh, MeshData};
use crate::lazy::made_once;

/// The most that a closed solid's holes may measure, as a share of its surface.
const LEAK: f64 = 1e-3;

pub(super) struct Shells {
    /// By triangle in file order.
    of_triangle: Vec<u32>,
    areas: Vec<f64>,
    /// Each has its shell in place of its triangle.
    borders: Vec<HalfEdge>,
}

impl Mesh {
    /// A deformed mesh has those of its rest pose.
    fn shells(&self) -> &Shells {
        let Mesh(rest) = self.0.deformed.as_ref().map_or(self, |deformed| &deformed.rest_pose);
        made_once(&rest.shells, || Shells::find(rest))
    }
}

impl Shells {
    fn find(mesh: &MeshData) -> Self {
        let (count, mut borders) = (mesh.topology.triangles.len(), Vec::new());
        let mut sets = DisjointSets::new(count);
        let material =
            |half: &HalfEdge| mesh.topology.faces.material(mesh.triangle(half.triangle as usize).face as usize);
        for edge in by_edge(&half_edges(mesh)) {
            if is_border(edge) {
                borders.push(edge[0]);
            }
            // Where parts touch, an even number of sheets meet, and only materials tell the parts apart. An odd
            // number is a fin on a solid, which holds together by its other edges.
            let sheets = without_slivers(edge).len();
            for (nth, half) in edge.iter().enumerate().filter(|_| sheets <= 2 || sheets.is_multiple_of(2)) {
                let mut earlier = edge[..nth].iter().rev().take(8);
                if let Some(other) = earlier.find(|other| sheets <= 2 || material(other) == material(half)) {
                    sets.join(&[half.triangle, other.triangle]);
                }
            }
        }

        let (mut of_triangle, mut areas) = (vec![0; count], Vec::new());
        let in_file = |triangle: u32| mesh.topology.clusters.source_triangles[triangle as usize] as usize;
        for triangle in 0..count as u32 {
            // A root is the lowest of its set, and so is met first.
            let shell = match sets.root(triangle) {
                root if root == triangle => {
                    areas.push(0.0);
                    areas.len() as u32 - 1
                }
                root => of_triangle[in_file(root)],
            };
            let [a, b, c] = mesh.vertices_of(triangle as usize).map(|vertex| mesh.position(vertex));
            areas[shell as usize] += (b - a).cross(c - a).length() / 2.0;
            of_triangle[in_file(triangle)] = shell;
        }
        borders.iter_mut().for_each(|half| half.triangle = of_triangle[in_file(half.triangle)]);
        Self { of_triangle, areas, borders }
    }
}

/// The closed solids of meshes that lie in one space.
pub(crate) struct Solids<'a> {
    /// Each mesh's shells, and where those begin among all.
    meshes: Vec<(&'a Shells, u32)>,
    of_shell: Vec<Option<u32>>,
}

impl<'a> Solids<'a> {
    pub fn find(meshes: &[&'a Mesh]) -> Self {
        let (mut numbered, mut areas) = (Vec::new(), Vec::<f64>::new());
        let (mut points, mut borders) = (Vec::new(), Vec::new());
        for mesh in meshes {
            let (shells, first) = (mesh.shells(), areas.len() as u32);
            for half in &shells.borders {
                let ends = [0, 1].map(|end| points.len() as u32 + end);
                points.extend(half.ends.map(|end| mesh.0.origin - meshes[0].0.origin + mesh.0.position(end)));
                borders.push(HalfEdge { ends, triangle: first + half.triangle, ..*half });
            }
            areas.extend(&shells.areas);
            numbered.push((shells, first));
        }
        let tolerance = meshes.iter().map(|mesh| mesh.0.tolerance()).fold(0.0, f64::max);
        let borders = stitch(&borders, |point| points[point as usize], tolerance);

        let mut sets = DisjointSets::new(areas.len());
        let holes = join_along(&borders, &points, &mut sets);
        let mut spare_area = vec![0.0; areas.len()];
        (0..).zip(&areas).for_each(|(shell, area)| spare_area[sets.root(shell) as usize] += LEAK * area);
        holes.into_iter().for_each(|(shell, area)| spare_area[sets.root(shell) as usize] -= area);
        let solid = |shell: u32| Some(sets.root(shell)).filter(|&solid| spare_area[solid as usize] > 0.0);
        Self { meshes: numbered, of_shell: (0..areas.len() as u32).map(solid).collect() }
    }

    /// The solid that a triangle, in file order, of one of the meshes belongs to. `None` on an open surface.
    pub fn of(&self, mesh: usize, triangle: u32) -> Option<u32> {
        let (shells, first) = self.meshes[mesh];
        self.of_shell[(first + shells.of_triangle[triangle as usize]) as usize]
    }
}

/// Joins the shells that share a border or a hole. Gives each hole's area, with a shell beside it.
fn join_along(stitched: &[HalfEdge], points: &[DVec3], shells: &mut DisjointSets) -> Vec<(u32, f64)> {
    let (mut loops, mut open) = (DisjointSets::new(points.len()), Vec::new());
    for edge in by_edge(stitched) {
        edge.iter().for_each(|half| shells.join(&[half.triangle, edge[0].triangle]));
        let excess: f64 = edge.iter().map(|half| if half.backward { -1.0 } else { 1.0 }).sum();
        if excess != 0.0 {
            loops.join(&edge[0].ends);
            open.push((edge[0], excess));
        }
    }
    // The two lips of a crack run against each other, and their area vectors cancel.
    let (mut holes, mut hole_of_root) = (Vec::new(), HashMap::default());
    for (half, excess) in open {
        let root = loops.root(half.ends[0]);
        let hole = *hole_of_root.entry(root).or_insert_with(|| {
            holes.push((half.triangle, DVec3::ZERO));
            holes.len() - 1
        });
        let [from, to] = half.ends.map(|end| points[end as usize] - points[root as usize]);
        holes[hole].1 += excess * from.cross(to) / 2.0;
        shells.join(&[holes[hole].0, half.triangle]);
    }
    holes.into_iter().map(|(shell, area)| (shell, area.length())).collect()
}
