//! The built-in environment, laid out as a photographer would for the default three-quarter view.
//!
//! Metal reads as metal by the contrast in what it mirrors, so bright boxes with clear edges stand against darker
//! walls. The key is high and to the left, so that the top and the two sides of a box get three tones.

use glam::{Vec2, Vec3};

use super::Panorama;
use crate::angle;
use crate::parallel;

const WIDTH: usize = 512;

struct SoftBox {
    /// In degrees, as a camera's: counter-clockwise from the front, and upward.
    bearing: [f64; 2],
    /// Half its width and height, at distance 1.
    half_size: [f32; 2],
    radiance: [f32; 3],
}

const SOFT_BOXES: [SoftBox; 5] = [
    // Key.
    SoftBox { bearing: [-22.0, 42.0], half_size: [0.5, 0.36], radiance: [3.5, 3.45, 3.35] },
    // High behind, for the sheen on level tops.
    SoftBox { bearing: [210.0, 42.0], half_size: [0.6, 0.3], radiance: [1.2, 1.2, 1.2] },
    // Fill.
    SoftBox { bearing: [88.0, 14.0], half_size: [0.28, 0.45], radiance: [1.3, 1.33, 1.4] },
    // Strips behind, which draw the outline of dark things and glass.
    SoftBox { bearing: [152.0, 18.0], half_size: [0.09, 0.5], radiance: [3.0, 3.05, 3.15] },
    SoftBox { bearing: [-98.0, 16.0], half_size: [0.11, 0.5], radiance: [3.0, 3.0, 3.0] },
];

pub(super) fn panorama() -> Panorama {
    let turn = |at: usize| angle::sin_cos((at as f64 + 0.5) * 360.0 / WIDTH as f64);
    let longitudes: Vec<(f64, f64)> = (0..WIDTH).map(turn).collect();
    let boxes = SOFT_BOXES.map(|light| (light.axes(), light));
    let pixel = |nth: usize| {
        let ((sin, cos), (level, up)) = (longitudes[nth % WIDTH], longitudes[nth / WIDTH]);
        let direction = Vec3::new((-cos * level) as f32, up as f32, (-sin * level) as f32);
        let boxes = boxes.iter().map(|(axes, light)| light.radiance(Vec3::from(axes.map(|axis| axis.dot(direction)))));
        (Vec3::splat(room(direction.y)) + boxes.sum::<Vec3>()).to_array()
    };
    Panorama::new(WIDTH, &parallel::from_fn(WIDTH * WIDTH / 2, pixel))
}

/// By the height of a direction: a lit floor that fades toward the walls, and walls that brighten upward.
fn room(height: f32) -> f32 {
    0.22 + 0.5 * smoothstep(-0.02, -0.3, height) + 0.28 * smoothstep(0.0, 0.6, height)
}

impl SoftBox {
    /// Toward its right, its top and its middle.
    fn axes(&self) -> [Vec3; 3] {
        let [(sin, cos), (rise, run)] = self.bearing.map(angle::sin_cos).map(|(sin, cos)| (sin as f32, cos as f32));
        let (right, middle) = (Vec3::new(cos, 0.0, -sin), Vec3::new(sin * run, rise, cos * run));
        [right, middle.cross(right), middle]
    }

    /// In a direction given along its axes. It is brightest in the middle, as a real one is.
    fn radiance(&self, direction: Vec3) -> Vec3 {
        const EDGE: f32 = 0.03;
        if (direction.truncate().abs() - (Vec2::from(self.half_size) + 2.0 * EDGE) * direction.z).max_element() > 0.0 {
            return Vec3::ZERO;
        }
        let (on_panel, half_size) = (direction.truncate().abs() / direction.z.max(1e-3), Vec2::from(self.half_size));
        let inside = (half_size - on_panel).to_array().map(|margin| smoothstep(-EDGE, EDGE, margin));
        let hot_spot = (1.15 - 0.22 * (on_panel / half_size).length_squared()).max(0.0);
        Vec3::from(self.radiance) * inside[0] * inside[1] * hot_spot
    }
}

fn smoothstep(from: f32, to: f32, at: f32) -> f32 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
