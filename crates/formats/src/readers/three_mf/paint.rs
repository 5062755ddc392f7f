//! Triangles that a slicer's brush has painted with filaments, and cut up to follow its outline.
//!
//! PrusaSlicer, Bambu Studio and OrcaSlicer write one code: hex digits, read from the last, that walk a tree depth
//! first. A digit's low two bits say how many sides of the triangle are halved. If some are, its high two bits name
//! the corner that the pattern starts from, and the children follow, last first. If none is, they are its filament,
//! with 0 for the part's own; 3 means that the next digits add to it, up to the first that is not `F`.
//! PrusaSlicer differs past the sixteenth filament: after an `E`, two digits, the low one first, count on from 17.

use foldhash::HashMap;
use glam::{DVec3, Vec3};

/// Halving so often leaves less than an `f32` can tell apart, whichever sides are halved.
const DEEPEST: usize = 64;

/// For one, two and three halved sides, each child's corners. 0 to 2 are the parent's, and 3 to 5 the middles of
/// the sides that start at those.
const CHILDREN: [&[[usize; 3]]; 3] =
    [&[[0, 1, 4], [4, 2, 0]], &[[0, 3, 5], [3, 1, 5], [1, 2, 5]], &[[0, 3, 5], [3, 1, 4], [4, 2, 5], [3, 4, 5]]];

#[derive(Clone, Copy)]
pub(super) enum Node {
    Leaf { filament: u16 },
    Split { halved_sides: u8, first_corner: u8 },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Bambu,
    Prusa,
}

/// Appends a code's tree. If it is not exactly one tree, appends nothing and says so.
pub(super) fn decode(code: &str, dialect: Dialect, nodes: &mut Vec<Node>) -> bool {
    let (start, mut digits) =
        (nodes.len(), code.chars().rev().map(|digit| digit.to_digit(16).map(|value| value as u8)));
    let is_sound = decode_node(&mut || digits.next()?, dialect, DEEPEST, nodes).is_some() && digits.next().is_none();
    if !is_sound {
        nodes.truncate(start);
    }
    is_sound
}

fn decode_node(
    next: &mut impl FnMut() -> Option<u8>,
    dialect: Dialect,
    levels_left: usize,
    nodes: &mut Vec<Node>,
) -> Option<()> {
    let digit = next()?;
    let (halved_sides, high) = (digit & 3, digit >> 2);
    if halved_sides > 0 {
        nodes.push(Node::Split { halved_sides, first_corner: high % 3 });
        return (0..=halved_sides).try_for_each(|_| decode_node(next, dialect, levels_left.checked_sub(1)?, nodes));
    }
    let (mut filament, mut goes_on) = (u16::from(high), high == 3);
    while goes_on {
        let more = next()?;
        (filament, goes_on) = (filament.checked_add(more.into())?, more == 15);
    }
    if dialect == Dialect::Prusa && filament == 17 {
        filament += u16::from(next()?) + 16 * u16::from(next()?);
    }
    nodes.push(Node::Leaf { filament });
    Some(())
}

/// A corner of a piece of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub vertex: u32,
    /// Barycentric, in the whole triangle.
    pub weights: Vec3,
}

/// All or part of one of an object's triangles.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub triangle: u32,
    pub corners: [Corner; 3],
    /// Of its paint, or 0.
    pub filament: u16,
    /// If a negative volume has laid it open, its place among the normals of such walls. It then takes only its
    /// colour from the triangle.
    pub wall: Option<u32>,
}

/// Cuts a mesh's triangles as their trees say, with no cracks between the pieces.
///
/// A side that is halved on one of its triangles alone would leave a T-junction, through which single samples see
/// the inside of the model. So all midpoints are made first, and a piece is then cut further at any that lie on it.
pub(super) struct Subdivider {
    pub positions: Vec<DVec3>,
    /// By a side's vertices, the lesser first.
    midpoints: HashMap<[u32; 2], u32>,
    /// A side has two triangles in a sound mesh. In one where thousands share it, they do not all get cut.
    cuts_left: usize,
}

impl Subdivider {
    pub fn new<'a>(positions: Vec<DVec3>, triangles: impl Iterator<Item = ([u32; 3], &'a [Node])>) -> Self {
        let mut subdivider = Self { positions, midpoints: HashMap::default(), cuts_left: 0 };
        for (vertices, tree) in triangles.filter(|(_, tree)| tree.len() > 1) {
            subdivider.walk(whole(vertices), &mut tree.iter(), &mut |_, _, _| {});
        }
        subdivider.cuts_left = 2 * subdivider.midpoints.len();
        subdivider
    }

    /// Gives each piece of one of those triangles, with its filament. An empty tree is an unpainted triangle.
    pub fn cut(&mut self, vertices: [u32; 3], tree: &[Node], mut emit: impl FnMut([Corner; 3], u16)) {
        let mut pending = Vec::new();
        self.walk(whole(vertices), &mut tree.iter(), &mut |subdivider, leaf, filament| {
            let mut next = Some(leaf);
            while let Some(piece) = next {
                match subdivider.halves(piece) {
                    Some(halves) => pending.extend(halves),
                    None => emit(piece, filament),
                }
                next = pending.pop();
            }
        });
    }

    fn walk(
        &mut self,
        mut corners: [Corner; 3],
        nodes: &mut std::slice::Iter<'_, Node>,
        visit: &mut impl FnMut(&mut Self, [Corner; 3], u16),
    ) {
        match nodes.next().copied().unwrap_or(Node::Leaf { filament: 0 }) {
            Node::Leaf { filament } => visit(self, corners, filament),
            Node::Split { halved_sides, first_corner } => {
                corners.rotate_left(first_corner.into());
                for child in CHILDREN[usize::from(halved_sides) - 1].iter().rev() {
                    let child = child.map(|place| match place {
                        0..3 => corners[place],
                        _ => self.middle(corners[place - 3], corners[(place - 2) % 3]),
                    });
                    self.walk(child, nodes, visit);
                }
            }
        }
    }

    /// The two sides of a piece that has a midpoint on one of its sides.
    fn halves(&mut self, [a, b, c]: [Corner; 3]) -> Option<[[Corner; 3]; 2]> {
        let cuts_left = self.cuts_left.checked_sub(1)?;
        let is_halved = |[from, to, _]: &[Corner; 3]| self.midpoints.contains_key(&side(*from, *to));
        let [from, to, opposite] = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(is_halved)?;
        self.cuts_left = cuts_left;
        let middle = self.middle(from, to);
        Some([[from, middle, opposite], [middle, to, opposite]])
    }

    fn middle(&mut self, from: Corner, to: Corner) -> Corner {
        let positions = &mut self.positions;
        let vertex = *self.midpoints.entry(side(from, to)).or_insert_with(|| {
            positions.push(positions[from.vertex as usize].midpoint(positions[to.vertex as usize]));
            positions.len() as u32 - 1
        });
        Corner { vertex, weights: from.weights.midpoint(to.weights) }
    }
}

fn whole(vertices: [u32; 3]) -> [Corner; 3] {
    [0, 1, 2].map(|nth| Corner { vertex: vertices[nth], weights: Vec3::AXES[nth] })
}

fn side(from: Corner, to: Corner) -> [u32; 2] {
    [from.vertex.min(to.vertex), from.vertex.max(to.vertex)]
}
