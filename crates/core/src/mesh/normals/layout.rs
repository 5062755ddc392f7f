//! Which corners share a normal.

use std::sync::OnceLock;

use bytemuck::TransparentWrapper;
use foldhash::HashMap;
use glam::Vec3;

use super::face_normals::{FaceNormal, face_normals};
use super::fans::{FaceOfCorner, FanFinder, Member, Surroundings};
use super::opposed::opposed_corners;
use super::options::NormalOptions;
use super::rules::{Rule, Rules, rules};
use super::weighting::{Directions, FanSummer};
use crate::mesh::MeshData;
use crate::mesh::points::{CornersByPoint, weld};
use crate::mesh::tangent_fans::TangentFans;
use crate::parallel;
use crate::simd::Float4;

/// Normals are numbered: first the file's, then one per fan, then the negations that reversed faces need.
pub(super) struct Layout {
    pub options: NormalOptions,
    pub rules: Rules,
    pub of_corner: Vec<u32>,
    /// `of_corner` for each triangle in cluster order, which is how the renderer reads it.
    pub of_triangle: Vec<[u32; 3]>,
    /// For each set of texture coordinates, once the mesh is deformed.
    pub tangent_fans: [OnceLock<TangentFans>; 2],
    kept_count: usize,
    face_of_corner: FaceOfCorner,
    members: Vec<Member>,
    /// Where each fan begins in `members`, and then their number.
    fan_starts: Vec<u32>,
    /// The normals whose negations come last.
    negated: Vec<u32>,
}

impl Layout {
    /// Also gives the face normals that it went by.
    pub fn new(mesh: &MeshData, options: NormalOptions) -> (Self, Vec<FaceNormal>) {
        let faces = &mesh.topology.faces;
        let rules = rules(faces, options);
        let keeps_any = rules.any(|rule| rule == Rule::Keep);
        let mut layout = Self {
            options,
            of_corner: if keeps_any { faces.normals.of_corner.clone() } else { vec![0; faces.vertex_of_corner.len()] },
            of_triangle: Vec::new(),
            tangent_fans: Default::default(),
            kept_count: if keeps_any { faces.normals.values.len() } else { 0 },
            face_of_corner: FaceOfCorner::default(),
            members: Vec::new(),
            fan_starts: Vec::new(),
            negated: Vec::new(),
            rules,
        };
        layout.of_corner.resize(faces.vertex_of_corner.len(), 0);
        let mut normals = Vec::new();
        if layout.rules.any(Rule::generates) {
            // Sorting the corners takes one thread, and the others have this to do meanwhile.
            let meanwhile = || parallel::join(|| FaceOfCorner::new(faces), || face_normals(mesh, &layout.rules));
            let (points, found) = parallel::join(|| layout.corners_by_point(mesh), meanwhile);
            (layout.face_of_corner, normals) = found;
            layout.members = layout.find_fans(mesh, &normals, points);
            layout.number_fans();
        }
        if keeps_any && !faces.trusts_normals {
            layout.negate_kept(&opposed_corners(mesh, &layout.rules));
        }
        let of_triangle = |&nth: &u32| {
            let ([a, b, c], numbers) = (mesh.topology.triangles[nth as usize].corners, &layout.of_corner);
            [numbers[a as usize], numbers[b as usize], numbers[c as usize]]
        };
        layout.of_triangle = parallel::map_slice(&mesh.topology.clusters.source_triangles, of_triangle);
        (layout, normals)
    }

    /// Whether any normal is not the file's.
    pub fn generates(&self) -> bool {
        !self.members.is_empty()
    }

    /// Of the faces whose normals are generated. Also gives each vertex's point.
    fn corners_by_point(&self, mesh: &MeshData) -> (CornersByPoint, Vec<u32>) {
        let (faces, point_of_vertex) = (&mesh.topology.faces, weld(&mesh.positions));
        let with_point = |corner: usize| (corner, point_of_vertex[faces.vertex_of_corner[corner] as usize]);
        let by_point = if self.rules.any(|rule| !rule.generates()) {
            let generated = (0..faces.len()).filter(|&face| self.rules[face].generates());
            CornersByPoint::new(mesh.positions.len(), generated.flat_map(|face| faces.corners(face)).map(with_point))
        } else {
            CornersByPoint::new(mesh.positions.len(), (0..faces.vertex_of_corner.len()).map(with_point))
        };
        (by_point, point_of_vertex)
    }

    fn find_fans(
        &self,
        mesh: &MeshData,
        face_normals: &[FaceNormal],
        (CornersByPoint { starts, corners }, point_of_vertex): (CornersByPoint, Vec<u32>),
    ) -> Vec<Member> {
        const POINTS_PER_JOB: usize = 2048;
        let faces = &mesh.topology.faces;
        let mut members: Vec<Member> = corners.into_iter().map(Member::wrap).collect();

        let around = Surroundings {
            faces,
            positions: &mesh.positions,
            point_of_vertex: &point_of_vertex,
            face_of_corner: &self.face_of_corner,
            face_normals,
            rules: &self.rules,
            crease_cosine: Surroundings::crease_cosine(self.options.crease_angle.unwrap_or(faces.default_crease_angle)),
        };
        let mut rest = &mut members[..];
        let jobs = (0..mesh.positions.len())
            .step_by(POINTS_PER_JOB)
            .map(|first| &starts[first..=mesh.positions.len().min(first + POINTS_PER_JOB)])
            .filter_map(|starts| {
                Some((starts, rest.split_off_mut(..(starts[starts.len() - 1] - starts[0]) as usize)?))
            });
        parallel::for_each(jobs, |(starts, members)| {
            let mut finder = FanFinder::default();
            for point in starts.windows(2).filter(|point| point[0] < point[1]) {
                finder.arrange(&around, &mut members[(point[0] - starts[0]) as usize..(point[1] - starts[0]) as usize]);
            }
        });
        members
    }

    fn number_fans(&mut self) {
        let firsts = (0..).zip(&self.members).filter(|(_, member)| member.is_first()).map(|(start, _)| start);
        self.fan_starts = firsts.chain([self.members.len() as u32]).collect();
        let first_negation = self.kept_count + self.fan_starts.len() - 1;
        for (number, fan) in (self.kept_count as u32..).zip(self.fan_starts.windows(2)) {
            let negation = (first_negation + self.negated.len()) as u32;
            let members = &self.members[fan[0] as usize..fan[1] as usize];
            for member in members {
                self.of_corner[member.corner()] = if member.is_reversed() { negation } else { number };
            }
            if members.iter().any(|member| member.is_reversed()) {
                self.negated.push(number);
            }
        }
    }

    fn negate_kept(&mut self, corners: &[u32]) {
        let first_negation = self.kept_count + self.fan_starts.len().saturating_sub(1);
        let mut negations = HashMap::default();
        for &corner in corners {
            let number = &mut self.of_corner[corner as usize];
            *number = *negations.entry(*number).or_insert_with_key(|&kept| {
                self.negated.push(kept);
                (first_negation + self.negated.len() - 1) as u32
            });
        }
    }

    /// The normals themselves, for the mesh's present positions.
    pub fn values(&self, mesh: &MeshData, face_normals: &[FaceNormal]) -> Vec<Float4> {
        let padded = |Vec3 { x, y, z }| [x, y, z, 0.0];
        let mut values = vec![[0.0; 4]; self.kept_count + self.fan_starts.len().saturating_sub(1)];
        let (kept, generated) = values.split_at_mut(self.kept_count);
        parallel::for_each_run(kept, |first, kept| {
            for (value, &normal) in kept.iter_mut().zip(&mesh.own_normals()[first..]) {
                // A unit normal keeps its bits, so that a saved mesh renders exactly like its source.
                let is_unit = (normal.length_squared() - 1.0).abs() <= 4.0 * f32::EPSILON;
                *value =
                    padded(if is_unit { normal } else { normal.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3() });
            }
        });
        parallel::for_each_run(generated, |first, generated| {
            let mut summer = FanSummer {
                mesh,
                face_of_corner: &self.face_of_corner,
                face_normals,
                weighting: self.options.weighting.unwrap_or_default(),
                counted: Directions::default(),
            };
            for (value, fan) in generated.iter_mut().zip(self.fan_starts[first..].windows(2)) {
                *value = padded(summer.normal(&self.members[fan[0] as usize..fan[1] as usize]));
            }
        });
        for &number in &self.negated {
            values.push(values[number as usize].map(|part| -part));
        }
        values
    }
}
