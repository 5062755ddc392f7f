//! One call of `mjr_render`. It is drawn when its pixels are read, so that only those which are wanted cost anything.

use glam::{DVec2, DVec3};
use softshade::{Buffer, Camera, Projection, Renderer, Result, Scene, View};

use super::records::{Flags, Frustum, vector};

/// The world is drawn mirrored and upside down. Then rows run upward as OpenGL's do, and each sample lies where its does.
pub const FLIP: DVec3 = DVec3::new(1.0, -1.0, 1.0);

pub struct Shot {
    pub scene: Scene,
    /// The objects that leave no depth.
    pub blended: Vec<usize>,
    pub frustum: Frustum,
    pub flags: Flags,
}

impl Shot {
    /// Three bytes to a pixel.
    pub fn color(&mut self, renderer: &mut Renderer, rgba: &mut Vec<[u8; 4]>, rgb: &mut [[u8; 3]]) -> Result<()> {
        let views = [self.view(DVec2::ZERO)];
        if self.flags.depth {
            let mut depths = vec![0.0; rgb.len()];
            self.depth(renderer, &mut depths)?;
            rgb.iter_mut().zip(depths).for_each(|(pixel, depth)| *pixel = [(255.0 * depth + 0.5) as u8; 3]);
        } else if self.flags.segment {
            let mut labels = vec![0; rgb.len()];
            renderer.render_views(&self.scene, &views, [Buffer::labels(&mut labels)])?;
            let color = if self.flags.idcolor { id_color } else { scattered_color };
            rgb.iter_mut().zip(labels).for_each(|(pixel, label)| *pixel = color(label));
        } else {
            rgba.resize(rgb.len(), [0; 4]);
            renderer.render_views(&self.scene, &views, [Buffer::color(rgba)])?;
            rgb.iter_mut().zip(rgba).for_each(|(pixel, &mut [red, green, blue, _])| *pixel = [red, green, blue]);
        }
        Ok(())
    }

    /// As the depth buffer holds it: from 1 at the near plane to 0 at the far one.
    pub fn depth(&mut self, renderer: &mut Renderer, depths: &mut [f32]) -> Result<()> {
        // Of several samples, OpenGL reads the first.
        let first_sample = match self.scene.samples {
            4 if !self.flags.segment => DVec2::new(-0.125, -0.375),
            8 if !self.flags.segment => DVec2::new(0.0625, -0.1875),
            _ => DVec2::ZERO,
        };
        self.blended.iter().for_each(|&nth| self.scene.objects[nth].visible = false);
        let drawn = renderer.render_views(&self.scene, &[self.view(first_sample)], [Buffer::depth(depths)]);
        self.blended.iter().for_each(|&nth| self.scene.objects[nth].visible = true);

        let Frustum { frustum_near: near, frustum_far: far, orthographic, .. } = self.frustum;
        let (per_depth, near, far) = ((far - near).recip() as f32, near as f32, far as f32);
        for depth in depths {
            let nearness = (far - *depth) * per_depth * if orthographic == 0 { near / *depth } else { 1.0 };
            *depth = if *depth > 0.0 { nearness.clamp(0.0, 1.0) } else { 0.0 };
        }
        drawn
    }

    /// Each pixel shows what lies at an offset from its centre.
    fn view(&self, offset: DVec2) -> View {
        let Frustum { frustum_bottom: bottom, frustum_top: top, frustum_near: near, frustum_far: far, .. } =
            self.frustum;
        let Frustum { pos, forward, up, frustum_center: centre, frustum_width, orthographic, .. } = self.frustum;
        let size = DVec2::from(self.scene.size.map(f64::from));
        let width = if frustum_width == 0.0 { (top - bottom) * size.x / size.y } else { 2.0 * frustum_width };
        let pixels_per_unit = size / DVec2::new(width, top - bottom);
        let axis = DVec2::new(width / 2.0 - centre, -bottom) * pixels_per_unit - offset;

        let (mut position, forward, up) = (vector(pos), vector(forward).normalize(), vector(up));
        let projection = if orthographic == 0 {
            Projection::Pinhole {
                fx: pixels_per_unit.x * near,
                fy: pixels_per_unit.y * near,
                cx: axis.x - 0.5,
                cy: axis.y - 0.5,
            }
        } else {
            let (right, aside) = (forward.cross(up).normalize(), (size / 2.0 - axis) / pixels_per_unit);
            position += right * aside.x + right.cross(forward) * aside.y;
            Projection::Orthographic { height: Some(top - bottom) }
        };
        let camera = Camera::look_at(FLIP * position, FLIP * (position + forward * (near * far).sqrt()));
        View::new(
            Camera { up: Some((-FLIP * up).into()), projection, near: Some(near), far: Some(far), ..camera },
            self.scene.size,
        )
    }
}

fn id_color(label: u32) -> [u8; 3] {
    let [red, green, blue, _] = label.to_le_bytes();
    [red, green, blue]
}

/// From the Halton sequence.
fn scattered_color(label: u32) -> [u8; 3] {
    let radical_inverse = |base: u32| {
        let digits = std::iter::successors(Some(label + 9), |rest| Some(rest / base).filter(|&rest| rest > 0));
        digits
            .fold((0.0, 1.0), |(sum, place), rest| {
                (sum + (rest % base) as f32 * place / base as f32, place / base as f32)
            })
            .0
    };
    if label == 0 { [0; 3] } else { [2, 3, 5].map(|base| (255.0 * (0.1 + 0.8 * radical_inverse(base)) + 0.5) as u8) }
}
