//! Where each pixel's ray meets the face that draws it.

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3};

use super::optics::{Optics, Rays};
use crate::error::Result;
use crate::picture::MAX_SIDE;
use crate::render::eye_space::EyeSpace;
use crate::render::screen::{BLOCK, LANE_COLUMN, LANE_ROW, PATCH, SUBPIXELS};
use crate::scene::Lens;
use crate::simd::*;
use crate::{memory, parallel};

/// One face serves for slopes up to this, which is 60°. Beyond, it would be far larger than the picture.
const WIDEST: f32 = 1.75;

/// A pinhole's view of some of the picture's pixels.
pub(crate) struct Face {
    /// Of the picture.
    pub picture: [u32; 2],
    /// Set on the first face, if some pixels are on none.
    pub clears_picture: bool,
    /// From the camera's eye space to the face's, if it is one of a cube.
    turn: Option<DMat3>,
    lens: Lens,
    focal: DVec2,
    size: [u32; 2],
    /// Where its axis meets it, in subpixels.
    pub(super) centre: Vec2,
    /// Row by row over the picture. Absent where no pixel is this face's.
    pub(super) patches: Vec<Option<Box<FacePatch>>>,
}

/// 4×4 blocks of pixels. Positions are in subpixels from the face's axis.
#[derive(Default)]
pub(super) struct FacePatch {
    /// For each block, x and y of each pixel's centre. Pixels of other faces repeat one of this face's.
    pub centres: [[Stored<f32>; 2]; LANES],
    /// For each block, the pixels that are this face's.
    pub own: [Bits; LANES],
    /// The rest have a block to a lane. How x and y change along a row, and then down a column.
    pub steps: [Stored<f32>; 4],
    /// Left, top, right and bottom around all samples. A block that has none has them crossed.
    pub boxes: [Stored<f32>; 4],
    /// Around those.
    pub bounds: [f32; 4],
}

pub(super) const NO_BOUNDS: [f32; 4] = [f32::MAX, f32::MAX, f32::MIN, f32::MIN];

pub(super) fn union(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// What all faces of a lens share.
struct Layout<'a> {
    rays: &'a Rays,
    picture: [u32; 2],
    turns: Vec<DMat3>,
    focal: DVec2,
}

pub(super) fn faces_of(cpu: Cpu, optics: &Optics) -> Result<Vec<Face>> {
    memory::reserve_each(optics.pixel_count(), 12)?;
    let rays = Rays::new(optics)?;
    let layout = Layout::new(cpu, &rays, optics);
    let [columns, rows] = optics.size.map(|side| (side as usize).div_ceil(PATCH));
    let row_of_patches = |row: usize| {
        let (mut of_faces, mut is_blind) = (Vec::from_iter(layout.turns.iter().map(|_| Vec::new())), false);
        for column in 0..columns {
            is_blind |= dispatch!(cpu, simd => layout.add_patch(simd, [column, row], &mut of_faces));
        }
        (of_faces, is_blind)
    };
    let mut rows = parallel::map(0..rows, row_of_patches);
    let mut is_blind = rows.iter().any(|&(_, is_blind)| is_blind);
    if is_blind && optics.lens == Lens::Pinhole {
        return Err(optics.folding());
    }

    let mut faces = Vec::new();
    for (nth, &turn) in layout.turns.iter().enumerate() {
        let patches = Vec::from_iter(rows.iter_mut().flat_map(|(of_faces, _)| std::mem::take(&mut of_faces[nth])));
        let bounds = patches.iter().flatten().map(|patch| patch.bounds).reduce(union);
        // With no ray at all, a face must still clear the picture.
        let Some(bounds) = bounds.or(is_blind.then_some([0.0; 4])) else { continue };
        let [left, top, right, bottom] = bounds.map(|at| (at / SUBPIXELS as f32).floor());
        faces.push(Face {
            picture: optics.size,
            clears_picture: std::mem::take(&mut is_blind),
            turn: (layout.turns.len() > 1).then_some(turn),
            lens: optics.lens,
            focal: layout.focal,
            size: [right - left, bottom - top].map(|side| (side as u32).saturating_add(1).min(MAX_SIDE)),
            centre: -Vec2::new(left, top) * SUBPIXELS as f32,
            patches,
        });
    }
    Ok(faces)
}

impl<'a> Layout<'a> {
    /// A face's pixels are as large as those in the middle of the picture, so that lines keep their width.
    fn new(cpu: Cpu, rays: &'a Rays, optics: &Optics) -> Self {
        let [least, most] = dispatch!(cpu, simd => slopes(simd, rays, optics.size));
        let is_narrow = optics.lens != Lens::Equirectangular && least.abs().max(most.abs()).max_element() <= WIDEST;
        let room = 0.9 * f64::from(MAX_SIDE);
        let (turns, focal) = if is_narrow {
            (vec![DMat3::IDENTITY], optics.focal.min(room / (most - least).as_dvec2()))
        } else {
            let looking_along = |axis: DVec3| {
                let top = if axis.y == 0.0 { DVec3::Y } else { DVec3::Z };
                DMat3::from_cols(axis.cross(top), top, -axis).transpose()
            };
            let axes = [DVec3::NEG_Z, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z];
            (axes.map(looking_along).into(), DVec2::splat(optics.focal.max_element().clamp(32.0, room / 2.0)))
        };
        Self { rays, picture: optics.size, turns, focal }
    }

    /// Adds a patch to each face's row. True if some pixel has no ray.
    #[simd]
    fn add_patch<S: Simd>(&self, simd: S, place: [usize; 2], of_faces: &mut [Vec<Option<Box<FacePatch>>>]) -> bool {
        let (cells, mut is_blind) = ([LANE_COLUMN, LANE_ROW], false);
        of_faces.iter_mut().for_each(|row| row.push(None));
        // For each face, the centre of one of its pixels in each block.
        let mut probes = [[Stored([0.5; LANES]); 2]; 6];
        for block in 0..LANES {
            let pixel = unrolled!(2, |axis| {
                let first = place[axis] * PATCH + cells[axis].0[block] as usize * BLOCK;
                cells[axis].load(simd).to_float::<F32s<S>>() + (first as f32 + 0.5)
            });
            let [width, height] = self.picture.map(|side| side as f32);
            let shown = pixel[0].simd_lt(width) & pixel[1].simd_lt(height);
            let (ray, has_ray) =
                self.rays.through(simd, [pixel[0].at_most(width - 0.5), pixel[1].at_most(height - 0.5)]);
            is_blind |= (shown & !has_ray).any_true();
            let (mut left, greatest) = (shown & has_ray, ray.x.abs().at_least(ray.y.abs()).at_least(ray.z.abs()));
            for ((turn, row), probes) in self.turns.iter().zip(&mut *of_faces).zip(&mut probes) {
                if !left.any_true() {
                    break;
                }
                let turned = ray.transform(&turn.as_mat3(), Vec3::ZERO);
                let own = if self.turns.len() > 1 { left & (-turned.z).simd_ge(greatest) } else { left };
                left &= !own;
                let Some(lane) = [5, 10].into_iter().find(|&lane| own.test(lane)).or(set_bits(own.bits()).next())
                else {
                    continue;
                };
                let (patch, at) = (row.last_mut().expect("it was added").get_or_insert_default(), self.project(turned));
                patch.own[block] = own.bits();
                for axis in 0..2 {
                    let centres = own.select(at[axis], F32s::splat(simd, at[axis][lane]));
                    (patch.centres[block][axis], probes[axis].0[block]) = (centres.into(), pixel[axis][lane]);
                    (patch.boxes[axis].0[block], patch.boxes[2 + axis].0[block]) =
                        (centres.reduce_min(), centres.reduce_max());
                }
            }
        }
        for ((turn, row), probes) in self.turns.iter().zip(of_faces).zip(&probes) {
            if let Some(Some(patch)) = row.last_mut() {
                self.find_steps(simd, turn, probes, patch);
            }
        }
        is_blind
    }

    /// By differences within each block's probe. Then widens the boxes from pixels' centres to their samples.
    #[inline(always)]
    fn find_steps<S: Simd>(&self, simd: S, turn: &DMat3, [x, y]: &[Stored<f32>; 2], patch: &mut FacePatch) {
        const WAY: f32 = 0.25;
        /// Only in a panorama of a few pixels could a step be longer.
        const LONGEST: f32 = 256.0 * SUBPIXELS as f32;
        let (x, y) = (x.load(simd), y.load(simd));
        let [here, right, below] = unrolled!(3, |nth| {
            let ray = self.rays.through(simd, [[x, y], [x + WAY, y], [x, y + WAY]][nth]).0;
            self.project(ray.transform(&turn.as_mat3(), Vec3::ZERO))
        });
        let steps = unrolled!(4, |nth| {
            (([right, below][nth / 2][nth % 2] - here[nth % 2]) / WAY).at_least(-LONGEST).at_most(LONGEST)
        });
        let is_own = Stored(patch.own).load(simd).simd_ne(0);
        for (side, edges) in patch.boxes.iter_mut().enumerate() {
            // Snapping moves a sample by up to a subpixel.
            let reach = (steps[side % 2].abs() + steps[2 + side % 2].abs()).fma(0.5, 2.0);
            let widened = edges.load(simd) + if side < 2 { -reach } else { reach };
            let widened = is_own.select(widened, F32s::splat(simd, NO_BOUNDS[side]));
            (*edges, patch.steps[side]) = (widened.into(), steps[side].only(is_own).into());
            patch.bounds[side] = if side < 2 { widened.reduce_min() } else { widened.reduce_max() };
        }
    }

    #[inline(always)]
    fn project<S: Simd>(&self, ray: Vec3s<S>) -> [F32s<S>; 2] {
        let (focal, depth) = ((self.focal * f64::from(SUBPIXELS)).as_vec2(), (-ray.z).at_least(1e-6));
        [ray.x * focal.x / depth, ray.y * -focal.y / depth]
    }
}

/// The least and greatest, of 4×4 rays that span the picture. Those that point backward are steep.
#[simd]
fn slopes<S: Simd>(simd: S, rays: &Rays, size: [u32; 2]) -> [Vec2; 2] {
    let spread = |cells: Stored<i32>, side: u32| Stored(cells.0.map(|cell| cell as f32 * side as f32 / 3.0));
    let (ray, _) = rays.through(simd, [spread(LANE_COLUMN, size[0]).load(simd), spread(LANE_ROW, size[1]).load(simd)]);
    let is_ahead = ray.z.simd_lt(0.0);
    let [x, y] = unrolled!(2, |axis| is_ahead.select([ray.x, ray.y][axis] / -ray.z, F32s::splat(simd, f32::MAX)));
    [Vec2::new(x.reduce_min(), y.reduce_min()), Vec2::new(x.reduce_max(), y.reduce_max())]
}

impl Face {
    /// From the camera's. On a cube, the near and far planes are only bounds, and the rasterizer applies the
    /// [limits](Self::limits).
    pub fn eye(&self, camera: &EyeSpace) -> EyeSpace {
        let has_limits = self.has_limits();
        EyeSpace {
            size: self.size,
            rotation: self.turn.map_or(camera.rotation, |turn| turn * camera.rotation),
            focal: self.focal * DVec2::new(1.0, -1.0),
            centre: self.centre.as_dvec2() / f64::from(SUBPIXELS),
            near: if has_limits { camera.near / 4.0 } else { camera.near },
            far: if has_limits { f64::INFINITY } else { camera.far },
            ..camera.clone()
        }
    }

    /// Turns the face's eye space into the camera's, if those differ.
    pub fn to_camera(&self) -> Option<glam::Mat3> {
        self.turn.map(|turn| turn.transpose().as_mat3())
    }

    /// Whether the camera's near and far are measured otherwise than along the face's axis.
    pub fn has_limits(&self) -> bool {
        self.turn.is_some() || self.lens != Lens::Pinhole
    }

    /// The camera's near and far as inverse depths, along the rays through points at depth 1.
    #[inline(always)]
    pub fn limits<S: Simd>(&self, [near, far]: [f32; 2], through: Vec3s<S>) -> [F32s<S>; 2] {
        let ahead = Vec3s::splat(through.x.token(), -self.turn.unwrap_or(DMat3::IDENTITY).z_axis.as_vec3());
        let stretch = if self.lens == Lens::Pinhole { through.dot(ahead) } else { through.length() };
        [stretch / near, stretch / far]
    }
}
