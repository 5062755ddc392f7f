//! `render --compare`: the four shading modes in one picture.

use softshade::{JobError, MAX_SIDE, Painter, Picture, Renderer, Scene, Shading, View};

use crate::cli::text;

const MODES: [Shading; 4] = [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative];

/// Each panel has the view's size.
#[derive(Debug)]
pub struct ShadingModes;

impl Painter for ShadingModes {
    /// The four panels, and the one that is being drawn.
    fn pictures(&self) -> u64 {
        5
    }

    fn paint(&self, renderer: &mut Renderer, scene: &Scene, view: &View) -> Result<Picture, JobError> {
        let [width, height] = view.size;
        let widest = MAX_SIDE / MODES.len() as u32;
        if width > widest {
            let cause = format!("--compare sets four pictures side by side, so each may be {widest} wide, not {width}");
            return Err(JobError::Refused(cause));
        }
        let mut sheet = Picture::new([MODES.len() as u32 * width, height])?;
        let mut scene = scene.clone();
        (scene.camera, scene.size) = (view.camera.clone(), view.size);
        for (nth, mode) in MODES.into_iter().enumerate() {
            scene.objects.iter_mut().for_each(|object| object.shading = mode);
            let mut panel = renderer.render(&scene)?;
            let font = if width < 320 { text::SMALL } else { text::LARGE };
            font.paragraph(&mut text::Page::new(panel.pixels_mut(), scene.size), &mode.to_string(), 6);
            let places = sheet.pixels_mut().chunks_mut(width as usize).skip(nth).step_by(MODES.len());
            places.zip(panel.pixels().chunks(width as usize)).for_each(|(place, row)| place.copy_from_slice(row));
        }
        Ok(sheet)
    }
}
