//! Joining the faces around one point into fans.
//!
//! Two faces join across an edge that ends at the point, unless the edge is a crease. A face that
//! is wound against its neighbour joins it turned over, so that a mesh with a few reversed faces
//! shades like the clean one instead of cancelling its own normals.

use glam::Vec3;

use super::face_normals::FaceNormal;
use super::rules::{Rule, Rules};
use crate::angle;
use crate::mesh::{Faces, Mesh, Smoothing};

/// A corner in a fan, with two flags in the top bits.
#[derive(Clone, Copy, Debug, bytemuck::TransparentWrapper)]
#[repr(transparent)]
pub(super) struct Member(u32);

impl Member {
    const FIRST: u32 = 1 << 31;
    const REVERSED: u32 = 1 << 30;

    pub fn corner(self) -> usize {
        self.0 as usize % Mesh::MAX_CORNERS
    }

    /// Whether a new fan begins here.
    pub fn is_first(self) -> bool {
        self.0 & Self::FIRST != 0
    }

    /// Whether the face is wound against the fan.
    pub fn is_reversed(self) -> bool {
        self.0 & Self::REVERSED != 0
    }
}

/// Empty if all faces are triangles.
#[derive(Default)]
pub(super) struct FaceOfCorner(Vec<u32>);

impl FaceOfCorner {
    pub fn new(faces: &Faces) -> Self {
        if faces.are_all_triangles() {
            return Self::default();
        }
        let mut of_corner = vec![0; faces.vertex_of_corner.len()];
        (0..faces.len()).for_each(|face| of_corner[faces.corners(face)].fill(face as u32));
        Self(of_corner)
    }

    #[inline]
    pub fn get(&self, corner: usize) -> usize {
        self.0.get(corner).map_or(corner / 3, |&face| face as usize)
    }
}

/// What all points share.
pub(super) struct Surroundings<'a> {
    pub faces: &'a Faces,
    pub positions: &'a [Vec3],
    pub point_of_vertex: &'a [u32],
    pub face_of_corner: &'a FaceOfCorner,
    pub face_normals: &'a [FaceNormal],
    pub rules: &'a Rules,
    pub crease_cosine: f32,
}

impl Surroundings<'_> {
    /// A twelve-sided prism must not be creased here and there at 30° by the rounding in its file.
    pub fn crease_cosine(degrees: f64) -> f32 {
        angle::cos((degrees + 0.01).min(180.0)) as f32 - 2.0 * f32::EPSILON
    }

    fn point(&self, corner: usize) -> u32 {
        self.point_of_vertex[self.faces.vertex_of_corner[corner] as usize]
    }

    /// Of two faces, by their unit normals.
    fn joins(&self, (a, rule): (Vec3, Rule), (b, other_rule): (Vec3, Rule), reversed: bool) -> bool {
        let cosine = if reversed { -a.dot(b) } else { a.dot(b) };
        // The two sides of a doubled sheet would sum to nothing.
        let back_to_back = cosine < -0.9999;
        rule == other_rule
            && !back_to_back
            && match rule {
                Rule::Generate(Smoothing::Unspecified) => cosine >= self.crease_cosine,
                Rule::Generate(Smoothing::Group(_)) => true,
                Rule::Generate(Smoothing::Faceted) | Rule::Keep | Rule::Unlit => false,
            }
    }
}

/// One of the point's corners.
#[derive(Clone, Copy)]
struct Side {
    member: Member,
    normal: Vec3,
    rule: Rule,
    /// A union-find link, and whether this face is reversed relative to that one.
    parent: u32,
    reversed: bool,
}

/// An edge that ends at the point, as one face sees it.
#[derive(Clone, Copy)]
struct Spoke {
    far_point: u32,
    side: u32,
    outgoing: bool,
}

/// Scratch memory for one point after another.
#[derive(Default)]
pub(super) struct FanFinder {
    sides: Vec<Side>,
    spokes: Vec<Spoke>,
}

impl FanFinder {
    /// Reorders one point's corners fan by fan, each in file order, and sets their flags.
    pub fn arrange(&mut self, around: &Surroundings<'_>, members: &mut [Member]) {
        if is_one_smooth_ring(around, members) {
            members[0].0 |= Member::FIRST;
            return;
        }
        self.collect(around, members);
        self.spokes.sort_unstable_by_key(|spoke| (spoke.far_point, spoke.side));
        let point = around.point(members[0].corner());
        for edge in self.spokes.chunk_by_mut(|a, b| a.far_point == b.far_point) {
            join_across(around, point, edge, &mut self.sides);
        }

        // A face without area has no say, and borrows the normal of one that has.
        let lender = self.sides.iter().position(|side| side.normal != Vec3::ZERO).unwrap_or(0);
        for side in 0..self.sides.len() {
            let has_area = self.sides[side].normal != Vec3::ZERO;
            let (root, reversed) = find(&mut self.sides, if has_area { side } else { lender } as u32);
            self.sides[side] = Side { parent: root, reversed, ..self.sides[side] };
        }
        self.sides.sort_unstable_by_key(|side| (side.parent, side.member.0));
        let mut fan = None;
        for (member, side) in members.iter_mut().zip(&self.sides) {
            let first = fan.replace(side.parent) != Some(side.parent);
            member.0 = side.member.0
                | if first { Member::FIRST } else { 0 }
                | if side.reversed { Member::REVERSED } else { 0 };
        }
    }

    fn collect(&mut self, around: &Surroundings<'_>, members: &[Member]) {
        self.sides.clear();
        self.spokes.clear();
        for (side, &member) in (0..).zip(members) {
            let corner = member.corner();
            let face = around.face_of_corner.get(corner);
            let normal = around.face_normals[face];
            self.sides.push(Side {
                member,
                normal: normal.unit,
                rule: around.rules[face],
                parent: side,
                reversed: false,
            });
            if !normal.exists() {
                continue;
            }
            let [previous, next] = neighbours(around.faces, face, corner);
            let here = around.point(corner);
            if around.point(previous) != here {
                self.spokes.push(Spoke { far_point: around.point(previous), side, outgoing: false });
            } else if side > 0 && members[side as usize - 1].corner() == previous {
                // The polygon names this point twice running.
                self.sides[side as usize].parent = side - 1;
            }
            if around.point(next) != here {
                self.spokes.push(Spoke { far_point: around.point(next), side, outgoing: true });
            } else if next < corner
                && let Ok(first) = members.binary_search_by_key(&next, |member| member.corner())
            {
                unite(&mut self.sides, first as u32, side, false);
            }
        }
    }
}

/// The usual point, which needs no union-find: a walk across its edges meets each face once, and no crease.
fn is_one_smooth_ring(around: &Surroundings<'_>, members: &[Member]) -> bool {
    const MOST_FACES: usize = 12;
    if !(3..=MOST_FACES).contains(&members.len()) {
        return false;
    }
    let here = around.point(members[0].corner());
    let (mut behind, mut ahead) = ([here; MOST_FACES], [here; MOST_FACES]);
    let mut facing = [(Vec3::ZERO, Rule::Keep); MOST_FACES];
    for (side, member) in members.iter().enumerate() {
        let face = around.face_of_corner.get(member.corner());
        let [previous, next] = neighbours(around.faces, face, member.corner());
        (behind[side], ahead[side]) = (around.point(previous), around.point(next));
        facing[side] = (around.face_normals[face].unit, around.rules[face]);
    }
    let mut across = [0; MOST_FACES];
    for side in 0..members.len() {
        // Where no face lies ahead this finds the first, and the test below fails.
        let next = (0..MOST_FACES)
            .fold(1_u32, |found, other| found | u32::from(behind[other] == ahead[side]) << other)
            .ilog2() as usize;
        let is_shared = ahead[side] != here && behind[next] == ahead[side];
        if !(is_shared && facing[side].0 != Vec3::ZERO && around.joins(facing[side], facing[next], false)) {
            return false;
        }
        across[side] = next;
    }
    let walk = std::iter::successors(Some(across[0]), |&side| Some(across[side]));
    walk.take(members.len()).position(|side| side == 0) == Some(members.len() - 1)
}

/// The corners before and after one, around its face.
pub(super) fn neighbours(faces: &Faces, face: usize, corner: usize) -> [usize; 2] {
    let ring = faces.corners(face);
    [
        if corner == ring.start { ring.end } else { corner } - 1,
        if corner + 1 == ring.end { ring.start } else { corner + 1 },
    ]
}

fn join_across(around: &Surroundings<'_>, point: u32, edge: &mut [Spoke], sides: &mut [Side]) {
    /// How many of the next faces around a crowded edge each is tried with, to keep the time linear.
    const REACH: usize = 8;
    if edge.len() > REACH {
        let axis =
            around.positions[edge[0].far_point as usize].as_dvec3() - around.positions[point as usize].as_dvec3();
        let (right, up) = axis.normalize_or(glam::DVec3::Z).any_orthonormal_pair();
        let bearing = |spoke: &Spoke| {
            let normal = sides[spoke.side as usize].normal.as_dvec3();
            (1e6 * angle::atan2(normal.dot(up), normal.dot(right))) as i64
        };
        edge.sort_by_cached_key(bearing);
    }
    let partners = (edge.len() / 2).min(REACH);
    for (nth, a) in edge.iter().enumerate().take(if edge.len() == 2 { 1 } else { edge.len() }) {
        for b in (1..=partners).map(|step| edge[(nth + step) % edge.len()]) {
            // Well-wound neighbours run along their edge in opposite directions. Only where an
            // edge has just two faces can anything else mean that one of them is reversed.
            let reversed = a.outgoing == b.outgoing;
            let facing = |spoke: &Spoke| (sides[spoke.side as usize].normal, sides[spoke.side as usize].rule);
            if (!reversed || edge.len() == 2) && around.joins(facing(a), facing(&b), reversed) {
                unite(sides, a.side, b.side, reversed);
            }
        }
    }
}

/// The root of a side's fan, and whether the side is reversed relative to it. Halves the path.
fn find(sides: &mut [Side], mut side: u32) -> (u32, bool) {
    let mut reversed = false;
    while sides[side as usize].parent != side {
        let parent = sides[sides[side as usize].parent as usize];
        let child = &mut sides[side as usize];
        (child.parent, child.reversed) = (parent.parent, child.reversed ^ parent.reversed);
        reversed ^= child.reversed;
        side = child.parent;
    }
    (side, reversed)
}

fn unite(sides: &mut [Side], a: u32, b: u32, reversed: bool) {
    let ((a, a_reversed), (b, b_reversed)) = (find(sides, a), find(sides, b));
    if a != b {
        let later = &mut sides[a.max(b) as usize];
        (later.parent, later.reversed) = (a.min(b), reversed ^ a_reversed ^ b_reversed);
    }
}
