//! MuJoCo's primitives. Light is found at the vertices, so its look rests on where those lie.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};
use softshade::{Mesh, Result};

use super::records::Visual;
use super::sheets::{Sheets, Vertex};

/// Each reaches from -1 to 1, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Plane,
    Sphere,
    /// A capsule's ends, which sit on a tube's.
    TopDome,
    BottomDome,
    Tube,
    Cylinder,
    /// From 0 to 1 along Z.
    Cone,
    Box,
    /// Its top has the second material.
    MirrorBox,
    /// From the origin to 1 along X and Y.
    Triangle,
    /// With the bits of its hole's radius.
    Disc(u32),
    /// From 0 to 1 along Z.
    Line,
    LineBox,
    /// A cylinder whose axis is Y, as a cube map's up is.
    Sky,
    /// A band from 0 to 1 along Z, which is opaque a little way up.
    Haze,
}

impl Shape {
    pub fn mesh(self, visual: &Visual) -> Result<Mesh> {
        let (mut sheets, &Visual { slices, stacks, quads, .. }) = (Sheets::default(), visual);
        let (slices, stacks, quads) = (slices.max(3), stacks.max(2), quads.max(1));
        let mut lathe = Lathe { sheets: &mut sheets, slices };
        match self {
            Self::Sphere => lathe.dome(stacks / 2, 1.0, 0.0, [0.5, 0.0]).dome(stacks / 2, -1.0, 0.0, [1.0, 0.5]).done(),
            Self::TopDome => lathe.dome(stacks / 2, 1.0, 1.0, [1.0, 0.0]).done(),
            Self::BottomDome => lathe.dome(stacks / 2, -1.0, -1.0, [1.0, 0.0]).done(),
            Self::Tube => lathe.tube(stacks).done(),
            Self::Cylinder => {
                lathe.tube(stacks).ring(stacks / 2, 0.0, -1.0, -1.0).ring(stacks / 2, 0.0, 1.0, 1.0).done()
            }
            Self::Cone => lathe.cone(stacks).ring(stacks, 0.0, 0.0, -1.0).done(),
            Self::Disc(hole) => {
                lathe.ring(1, f32::from_bits(hole), 0.0, 1.0).ring(1, f32::from_bits(hole), 0.0, -1.0).done()
            }
            Self::Plane => side(&mut sheets, quads, [Vec3::X, Vec3::Y, Vec3::Z], 0.0),
            Self::Box | Self::MirrorBox => {
                let [x, y, z] = Vec3::AXES;
                for axes @ [.., normal] in [[x, y, z], [x, y, -z], [y, z, x], [y, z, -x], [x, z, -y], [x, z, y]] {
                    sheets.material = u16::from(self == Self::MirrorBox && normal == z);
                    side(&mut sheets, quads, axes, 1.0);
                }
            }
            Self::Triangle => {
                let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
                let uvs = if visual.has_primitive_uvs {
                    [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]
                } else {
                    corners.map(|[x, y, _]| [x, y])
                };
                return Mesh::builder(&corners).faces([[0, 1, 2]]).uvs(&uvs).build();
            }
            Self::Line => return Mesh::builder(&[[0.0; 3], [0.0, 0.0, 1.0]]).faces([[0, 1]]).build(),
            Self::LineBox => {
                let corners: [_; 8] =
                    std::array::from_fn(|corner| [0, 1, 2].map(|axis| [-1.0, 1.0][corner >> axis & 1]));
                let edges =
                    (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
                return Mesh::builder(&corners).faces(edges).build();
            }
            Self::Sky => return sky(slices),
            Self::Haze => return haze(slices, visual.haze),
        }
        sheets.mesh(visual.has_primitive_uvs)
    }
}

/// A square with a picture's right, top and normal, at a distance along that.
fn side(sheets: &mut Sheets, quads: u32, [right, top, normal]: [Vec3; 3], distance: f32) {
    let is_reversed = right.cross(top).dot(normal) < 0.0;
    sheets.add([quads; 2], |column, row| {
        let at = Vec2::new(column as f32, if is_reversed { quads - row } else { row } as f32) / quads as f32;
        let position = right * (2.0 * at.x - 1.0) + top * (2.0 * at.y - 1.0) + normal * distance;
        Vertex { position, normal, uv: Vec2::new(at.x, 1.0 - at.y) }
    });
}

/// Turns outlines about Z.
struct Lathe<'a> {
    sheets: &'a mut Sheets,
    slices: u32,
}

impl Lathe<'_> {
    /// `vertex` gets the unit vector from the axis, and how far round and along the outline it is, from 0 to 1.
    fn turn(&mut self, stacks: u32, vertex: impl Fn(Vec2, f32, f32) -> Vertex) -> &mut Self {
        let slices = self.slices;
        self.sheets.add([slices, stacks], |slice, stack| {
            vertex(outward(slice, slices), slice as f32 / slices as f32, stack as f32 / stacks as f32)
        });
        self
    }

    /// The upper or lower half of a ball whose centre is at a height. `rows` are the texture's, from below.
    fn dome(&mut self, stacks: u32, side: f32, height: f32, rows: [f32; 2]) -> &mut Self {
        self.turn(stacks, |outward, round, along| {
            let from_equator = if side > 0.0 { along } else { 1.0 - along };
            let (rise, radius) = if from_equator == 1.0 { (1.0, 0.0) } else { libm::sincosf(FRAC_PI_2 * from_equator) };
            let normal = (outward * radius + 0.0).extend(side * rise);
            Vertex {
                position: normal + Vec3::Z * height,
                normal,
                uv: Vec2::new(round, rows[0] + (rows[1] - rows[0]) * along),
            }
        })
    }

    fn tube(&mut self, stacks: u32) -> &mut Self {
        self.turn(stacks, |outward, round, along| Vertex {
            position: outward.extend(2.0 * along - 1.0),
            normal: outward.extend(0.0),
            uv: Vec2::new(round, 1.0 - along),
        })
    }

    fn cone(&mut self, stacks: u32) -> &mut Self {
        self.turn(stacks, |outward, round, along| Vertex {
            position: (outward * (1.0 - along)).extend(along),
            normal: outward.extend(1.0),
            uv: Vec2::new(round, 1.0 - along),
        })
    }

    /// Flat, about a hole, at a height, and facing up or down.
    fn ring(&mut self, stacks: u32, hole: f32, height: f32, facing: f32) -> &mut Self {
        self.turn(stacks, |outward, _, along| {
            let at = outward * (hole + (1.0 - hole) * if facing > 0.0 { 1.0 - along } else { along });
            Vertex { position: at.extend(height), normal: Vec3::Z * facing, uv: at * 0.5 + 0.5 }
        })
    }

    fn done(&self) {}
}

/// The last slice ends just where the first begins.
fn outward(slice: u32, slices: u32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(TAU * (slice % slices) as f32 / slices as f32);
    Vec2::new(cosine, sine)
}

/// Quads between rings of so many vertices.
fn bands(slices: u32, rings: u32) -> impl Iterator<Item = [u32; 4]> {
    (0..slices * (rings - 1)).map(move |own| {
        let next = own - own % slices + (own + 1) % slices;
        [own, next, next + slices, own + slices]
    })
}

fn sky(slices: u32) -> Result<Mesh> {
    let ring = |height: f32| (0..slices).map(move |slice| outward(slice, slices)).map(move |at| [at.x, height, -at.y]);
    let caps = [0, slices].map(|first| Vec::from_iter(first..first + slices));
    Mesh::builder(&Vec::from_iter(ring(-1.0).chain(ring(1.0))))
        .faces(bands(slices, 2).map(Vec::from).chain(caps))
        .build()
}

/// It leans from the ground, at `width` within the sky, up to the horizon. It is opaque where it hides the sky's foot.
fn haze(slices: u32, width: f32) -> Result<Mesh> {
    let lean = libm::atan2f(1.0, width);
    let opaque_at = FRAC_1_SQRT_2 * width * libm::sinf(lean) / libm::sinf(0.75 * PI - lean);
    let ring = |(height, alpha): (f32, f32)| {
        (0..slices).map(move |slice| {
            (
                (outward(slice, slices) * (1.0 - width * (1.0 - height))).extend(height).to_array(),
                [1.0, 1.0, 1.0, alpha],
            )
        })
    };
    let (positions, colors): (Vec<_>, Vec<_>) =
        [(0.0, 0.0), (opaque_at, 1.0), (1.0, 0.0)].into_iter().flat_map(ring).unzip();
    Mesh::builder(&positions).faces(bands(slices, 3)).colors(&colors).build()
}

/// A model's plane, on lines along X and Y. Where it is endless, its texture coordinates count in two units.
pub fn plane([columns, rows]: &[Vec<f32>; 2], half_size: [f32; 2], visual: &Visual) -> Result<Mesh> {
    let along = |at: f32, half: f32| if half > 0.0 { 0.5 + at / (2.0 * half) } else { at / 2.0 };
    let vertex = |column: u32, row: u32| {
        let (x, y) = (columns[column as usize], rows[row as usize]);
        Vertex {
            position: Vec3::new(x, y, 0.0),
            normal: Vec3::Z,
            uv: Vec2::new(along(x, half_size[0]), along(-y, half_size[1])),
        }
    };
    Sheets::default()
        .add([columns, rows].map(|lines| lines.len().saturating_sub(1) as u32), vertex)
        .mesh(visual.has_primitive_uvs)
}

/// A faceted terrain on a box. `size` is its half-width, half-length, greatest height and depth.
pub fn height_field(heights: &[f32], [columns, rows]: [usize; 2], size: [f32; 4], visual: &Visual) -> Result<Mesh> {
    let (mut sheets, [half_width, half_length, top, depth]) = (Sheets::default(), size);
    let place = |line: usize, lines: usize| 2.0 * line as f32 / (lines - 1) as f32 - 1.0;
    let at = |[column, row]: [usize; 2]| {
        Vec3::new(
            half_width * place(column, columns),
            half_length * place(row, rows),
            top * heights[row * columns + column],
        )
    };
    for (column, row) in (1..rows).flat_map(|row| (1..columns).map(move |column| (column, row))) {
        sheets.add_triangle([[column - 1, row], [column - 1, row - 1], [column, row]].map(at));
        sheets.add_triangle([[column - 1, row - 1], [column, row - 1], [column, row]].map(at));
    }
    type Along<'a> = &'a dyn Fn(usize) -> [usize; 2];
    let walls: [(Vec3, usize, Along<'_>); 4] = [
        (Vec3::NEG_Y, columns, &|step| [step, 0]),
        (Vec3::X, rows, &|step| [columns - 1, step]),
        (Vec3::Y, columns, &|step| [columns - 1 - step, rows - 1]),
        (Vec3::NEG_X, rows, &|step| [0, rows - 1 - step]),
    ];
    for (normal, steps, along) in walls {
        sheets.add([steps as u32 - 1, 1], |step, row| {
            let rim = at(along(step as usize));
            Vertex { position: if row == 0 { rim.with_z(-depth) } else { rim }, normal, uv: Vec2::ZERO }
        });
    }
    side(&mut sheets, visual.quads.max(1), [Vec3::X * half_width, Vec3::Y * half_length, Vec3::NEG_Z], depth);
    sheets.mesh(false)
}
