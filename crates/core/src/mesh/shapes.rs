//! Built-in shapes, with their true normals.

use glam::DVec3;

use super::Mesh;
use crate::angle::sin_cos;
use crate::error::{Result, require};
use crate::memory;
use crate::names::named;

/// A shape centred on the origin that reaches from -1 to 1 along its longest axis, with Y up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Segments divide each side both ways.
    Cube,
    /// Segments run around the equator, then from pole to pole.
    Sphere,
    /// A ring around Y, whose tube has radius 0.3. Segments run around the ring, then the tube.
    Torus,
    /// Along Y, with caps. Segments run around it, then along it.
    Cylinder,
    /// A square floor that faces up. Segments run along X, then Z.
    Plane,
    /// One slat of a window blind: along X, 0.5 wide, arched upward through 60°. Segments run
    /// across the arch, then along X.
    Slat,
}

named!(Shape, "shape", {
    "cube" => Cube, "sphere" => Sphere, "torus" => Torus, "cylinder" => Cylinder, "plane" => Plane, "slat" => Slat,
});

impl Shape {
    /// The most cells, as the product of both segment counts, that a shape may have.
    const MAX_CELLS: u64 = 1 << 24;

    /// The shape, divided finely enough to look round.
    pub fn mesh(self) -> Mesh {
        self.tessellate(self.default_segments()).build().expect("a small grid is a valid mesh")
    }

    /// The shape with a chosen number of segments in each of its two directions.
    ///
    /// # Errors
    /// If they are too few to enclose the shape, or make over 16,777,216 cells.
    pub fn mesh_with_segments(self, segments: [u32; 2]) -> Result<Mesh> {
        memory::reserve(self.cells(segments)?.saturating_mul(160))?;
        self.tessellate(segments).build()
    }

    /// About how many quads these segments make, if they are allowed.
    #[doc(hidden)]
    pub fn cells(self, segments: [u32; 2]) -> Result<u64> {
        let fewest = self.fewest_segments();
        let enough = segments[0] >= fewest[0] && segments[1] >= fewest[1];
        require(enough, "segments", format_args!("must be at least {fewest:?} for this shape, not {segments:?}"))?;
        let sides = if self == Self::Cube { 6 } else { 1 };
        let cells = (u64::from(segments[0]) * u64::from(segments[1])).saturating_mul(sides);
        require(cells <= Self::MAX_CELLS, "segments", format_args!("may make {} cells, not {cells}", Self::MAX_CELLS))?;
        Ok(cells)
    }

    /// Both segment counts, given the first.
    #[doc(hidden)]
    pub fn segments_from(self, first: u32) -> [u32; 2] {
        match self {
            Self::Cube | Self::Plane => [first, first],
            Self::Sphere | Self::Torus => [first, (first / 2).max(self.fewest_segments()[1])],
            Self::Cylinder | Self::Slat => [first, 1],
        }
    }

    #[doc(hidden)]
    pub fn default_segments(self) -> [u32; 2] {
        self.segments_from(match self {
            Self::Cube | Self::Plane => 1,
            Self::Sphere | Self::Torus | Self::Cylinder => 96,
            Self::Slat => 16,
        })
    }

    fn fewest_segments(self) -> [u32; 2] {
        match self {
            Self::Cube | Self::Plane | Self::Slat => [1, 1],
            Self::Sphere => [3, 2],
            Self::Torus => [3, 3],
            Self::Cylinder => [3, 1],
        }
    }

    fn tessellate(self, segments: [u32; 2]) -> Patches {
        let mut patches = Patches::default();
        match self {
            Self::Cube => {
                let [x, y, z] = DVec3::AXES;
                for (right, up) in [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)] {
                    let normal = right.cross(up);
                    patches.add(segments, |u, v| (normal + right * centred(u) + up * centred(v), normal));
                }
            }
            Self::Sphere => patches.add(segments, |u, v| {
                let normal = tilted(outward(u), 180.0 * v - 90.0);
                (normal, normal)
            }),
            Self::Torus => patches.add(segments, |u, v| {
                let normal = tilted(outward(u), 360.0 * v - 180.0);
                (0.7 * outward(u) + 0.3 * normal, normal)
            }),
            Self::Cylinder => {
                patches.add(segments, |u, v| (outward(u) + DVec3::Y * centred(v), outward(u)));
                patches.add([segments[0], 1], |u, v| (outward(u) * (1.0 - v) + DVec3::Y, DVec3::Y));
                patches.add([segments[0], 1], |u, v| (outward(u) * v - DVec3::Y, DVec3::NEG_Y));
            }
            Self::Plane => patches.add(segments, |u, v| (DVec3::new(centred(u), 0.0, -centred(v)), DVec3::Y)),
            Self::Slat => patches.add(segments, |u, v| {
                let normal = tilted(DVec3::Z, 120.0 - 60.0 * u);
                (0.5 * (normal - DVec3::Y) + DVec3::X * centred(v), normal)
            }),
        }
        patches
    }
}

/// From 0..1 to -1..1.
fn centred(fraction: f64) -> f64 {
    2.0 * fraction - 1.0
}

/// A level direction that goes once around Y, with the seam at the back.
fn outward(turns: f64) -> DVec3 {
    let (sin, cos) = sin_cos(360.0 * turns);
    DVec3::new(-sin, 0.0, -cos)
}

/// A level direction, raised toward Y.
fn tilted(level: DVec3, degrees: f64) -> DVec3 {
    let (sin, cos) = sin_cos(degrees);
    level * cos + DVec3::Y * sin
}

#[derive(Default)]
struct Patches {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    cells: Vec<Cell>,
}

/// A quad, or a triangle where one side has no length.
struct Cell {
    vertices: [u32; 4],
    count: usize,
}

impl AsRef<[u32]> for Cell {
    fn as_ref(&self) -> &[u32] {
        &self.vertices[..self.count]
    }
}

impl Patches {
    /// Adds a grid over the unit square. `surface` gives the position and normal at (u, v).
    fn add(&mut self, [columns, rows]: [u32; 2], surface: impl Fn(f64, f64) -> (DVec3, DVec3)) {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (u, v) = (f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
            let (position, normal) = surface(u, v);
            self.positions.push(position.as_vec3().into());
            self.normals.push(normal.as_vec3().into());
            self.uvs.push([u as f32, v as f32]);
        }
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let a = first + row * (columns + 1) + column;
            let [b, c, d] = [a + 1, a + columns + 2, a + columns + 1];
            let coincide = |a: u32, b: u32| self.positions[a as usize] == self.positions[b as usize];
            self.cells.push(if coincide(a, b) {
                Cell { vertices: [a, c, d, b], count: 3 }
            } else {
                Cell { vertices: [a, b, c, d], count: if coincide(c, d) { 3 } else { 4 } }
            });
        }
    }

    fn build(self) -> Result<Mesh> {
        Mesh::builder(&self.positions).faces(self.cells).normals(&self.normals).uvs(&self.uvs).build()
    }
}
