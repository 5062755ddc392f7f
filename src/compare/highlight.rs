//! Pictures that show where two others differ.

use glam::Vec3;
use softshade_core::picture::Picture;

const DIFFERING: [u8; 4] = [255, 0, 0, 255];
const TOLERATED: [u8; 4] = [255, 210, 0, 255];
const FRAME: [u8; 4] = [0, 255, 255, 255];

pub(super) fn draw(actual: &Picture, size @ [width, height]: [u32; 2], differences: &[u8], tolerance: u8) -> Picture {
    let places = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).zip(differences);
    // Frames grow with the picture, so that they still show once it is shrunk to fit a screen.
    let side = (width.max(height) / 96).max(4);
    let columns = width.div_ceil(side) as usize + 4;
    let cell = |x: u32, y: u32| (y / side) as usize * columns + (x / side) as usize;
    let mut changed = vec![false; columns * (height.div_ceil(side) as usize + 4)];
    places()
        .filter(|&(_, &difference)| difference > tolerance)
        .for_each(|((x, y), _)| changed[cell(x + 2 * side, y + 2 * side)] = true);
    // Cells here are offset by one where those above are by two, so each looks at its neighbours all round.
    let near_change = |nth: usize| (0..9).any(|step| changed.get(nth + step / 3 * columns + step % 3) == Some(&true));
    let framed: Vec<bool> = (0..changed.len()).map(near_change).collect();
    let thickness = side.div_ceil(6);

    let paint = |((x, y), &difference): ((u32, u32), &u8)| {
        let (cx, cy) = (x + side, y + side);
        let around = [(cx - thickness, cy), (cx + thickness, cy), (cx, cy - thickness), (cx, cy + thickness)];
        if difference > tolerance {
            DIFFERING
        } else if difference > 0 {
            TOLERATED
        } else if framed[cell(cx, cy)] && around.iter().any(|&(x, y)| !framed[cell(x, y)]) {
            FRAME
        } else {
            let [red, green, blue, alpha] = actual.pixel(x, y).map(u32::from);
            let grey = (24 + (2 * red + 5 * green + blue) * alpha / (255 * 20)) as u8;
            [grey, grey, grey, 255]
        }
    };
    Picture::from_parts(size, places().map(paint).collect())
}

pub(super) fn heat_map(size: [u32; 2], errors: &[f32]) -> Picture {
    const RAMP: [[f32; 3]; 5] =
        [[0., 0., 0.], [85., 15., 125.], [200., 45., 105.], [255., 150., 70.], [255., 255., 225.]];
    let color = |error: &f32| {
        let along = error * (RAMP.len() - 1) as f32;
        let step = (along as usize).min(RAMP.len() - 2);
        let [red, green, blue] =
            Vec3::from(RAMP[step]).lerp(RAMP[step + 1].into(), along - step as f32).round().to_array();
        [red as u8, green as u8, blue as u8, 255]
    };
    Picture::from_parts(size, errors.iter().map(color).collect())
}
