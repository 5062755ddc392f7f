//! Eye-dome lighting (Boucheny 2009): shape from depth alone. A point is the darker, the more steeply its neighbours
//! on the screen rise in front of it. So slopes are shaded, and nearer things get a dark rim behind them.

use crate::error::Result;
use crate::memory;
use crate::render::eye_space::EyeSpace;
use crate::render::frame::Frame;
use crate::render::geometry::ScreenProjection;
use crate::render::outputs::{Output, OutputSet, OutputSlice};
use crate::render::screen::SUBPIXELS;
use crate::render::setup::{Request, Setup};
use crate::render::workers::Workers;
use crate::simd::*;

/// In pixels, each with its quarter turns. The near ring draws outlines, and the far one sees past a scan's noise.
const NEIGHBOURS: [[isize; 2]; 4] = [[3, 0], [2, 2], [7, 0], [5, 5]];
const BORDER: usize = 7;
/// A steeper rise counts as this, or all that shows through a gap would be black.
const STEEPEST: f32 = 2.0;
/// The stops of light that a mean slope of 1 takes.
const STRENGTH: f32 = 2.25;

pub(crate) struct EyeDome {
    /// In eye space at each pixel's centre, and infinite where there is nothing, as in the border around them.
    depths: Vec<f32>,
    size: [u32; 2],
    stride: usize,
}

/// Draws the view's depth, if any of its points take this light.
pub(super) fn draw(workers: &mut Workers, request: Request<'_>, frame: Frame<'_>) -> Result<Option<EyeDome>> {
    if !frame.materials.any_takes_eye_dome() {
        return Ok(None);
    }
    memory::reserve_each(frame.pass.grid.picture.area(), 2 * size_of::<f32>())?;
    let mut depths = vec![0.0_f32; frame.pass.grid.picture.area()];
    let (bytes, row_bytes) = (bytemuck::cast_slice_mut(&mut depths), 4 * frame.eye.size[0] as usize);
    // The frame's own geometry may hold aids.
    let setup = Setup::new(request, OutputSet::from_iter([Output::Depth]))?;
    let target = OutputSlice { output: Output::Depth, bytes, row_bytes };
    workers.draw_frame(&Frame::new(request, &setup, frame.lighting), vec![target]);
    Ok(Some(EyeDome::new(&depths, frame.eye)))
}

impl EyeDome {
    /// From the view's depth output.
    fn new(output: &[f32], eye: &EyeSpace) -> Self {
        let [width, height] = eye.size.map(|side| side as usize);
        let stride = width + 2 * BORDER;
        let mut depths = vec![f32::INFINITY; stride * (height + 2 * BORDER)];
        for (row, drawn) in depths.chunks_mut(stride).skip(BORDER).zip(output.chunks(width)) {
            for (depth, &drawn) in row[BORDER..].iter_mut().zip(drawn).filter(|&(_, &drawn)| drawn != 0.0) {
                *depth = (f64::from(drawn) / eye.unit) as f32;
            }
        }
        Self { depths, size: eye.size, stride }
    }

    /// The share of its colour that a point of eye space keeps. Its own depth counts, and not its pixel's, which keeps
    /// edges smooth.
    #[simd]
    pub fn light<S: Simd>(&self, simd: S, projection: &ScreenProjection, position: Vec3s<S>) -> F32s<S> {
        let (on_screen, depth) = (projection.project(simd, position), -position.z);
        let [column, row] = unrolled!(2, |axis| {
            let pixel = on_screen[axis] * (SUBPIXELS as f32).recip();
            pixel.at_least(0.0).at_most((self.size[axis] - 1) as f32).to_int::<I32s<S>>() + BORDER as i32
        });
        let places = Stored::from(row * self.stride as i32 + column);
        let magnification = if projection.perspective { depth.recip() } else { F32s::splat(simd, 1.0) };
        let pixels_per_unit = magnification * (projection.focal.x / SUBPIXELS as f32);

        let mut slopes = F32s::splat(simd, 0.0);
        for [x, y] in NEIGHBOURS {
            let per_unit = pixels_per_unit * ((x * x + y * y) as f32).sqrt().recip();
            for [right, down] in [[x, y], [-y, x], [-x, -y], [y, -x]] {
                let (way, mut theirs) = (down * self.stride as isize + right, Stored::<f32>::default());
                for (theirs, &place) in theirs.0.iter_mut().zip(&places.0) {
                    *theirs = self.depths[(place as isize + way) as usize];
                }
                slopes += ((depth - theirs.load(simd)) * per_unit).at_least(0.0).at_most(STEEPEST);
            }
        }
        exp2(slopes * (-STRENGTH / (4 * NEIGHBOURS.len()) as f32))
    }
}
