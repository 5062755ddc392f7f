//! The window's pixels: the scene, and the text over it.

use std::time::Instant;

use anyhow::Result;
use softshade::{Background, Canvas, Cull, Mesh, Picture, PixelFormat, Projection, Renderer, Scene};

use super::input::HELP;
use super::viewer::{Split, Viewer};
use crate::cli::text::{Page, SMALL};

pub struct Painter {
    renderer: Renderer,
    size: [u32; 2],
    /// `0xAARRGGBB`.
    pixels: Vec<u32>,
    /// The right side of a split.
    spare: Vec<u32>,
    is_undersampled: bool,
}

impl Painter {
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, size: [1, 1], pixels: vec![0], spare: Vec::new(), is_undersampled: false }
    }

    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Draws only if something changed, and says whether it did.
    pub fn paint(&mut self, viewer: &mut Viewer, moving: bool) -> bool {
        if !(std::mem::take(&mut viewer.is_stale) || self.is_undersampled && !moving) {
            return false;
        }
        let mut scene = viewer.scene();
        self.is_undersampled = moving && scene.samples > 1;
        if self.is_undersampled {
            scene.samples = 1;
        }
        if scene.background == Background::Transparent {
            scene.background = Scene::default().background;
        }
        self.size = scene.size;
        self.pixels.resize(self.size[0] as usize * self.size[1] as usize, 0);
        let start = Instant::now();
        let drawn = draw(
            &mut self.renderer,
            &scene,
            viewer.split,
            bytemuck::cast_slice_mut(&mut self.pixels),
            &mut self.spare,
            PixelFormat::Bgra8,
        );
        let status = status(&scene, viewer, 1000.0 * start.elapsed().as_secs_f64());

        let mut page = Page::new(bytemuck::cast_slice_mut(&mut self.pixels), self.size);
        let mut top = SMALL.paragraph(&mut page, &status, 6);
        if viewer.shows_help {
            top = SMALL.paragraph(&mut page, HELP, top + 6);
        }
        top = SMALL.paragraph(&mut page, &viewer.message, top + 6);
        // Red, as this page has blue first.
        page.plate = [0x18, 0x18, 0xa0, 0xff];
        for error in viewer.error.iter().cloned().chain(drawn.err().map(|error| error.to_string())) {
            top = SMALL.paragraph(&mut page, &format!("error: {error}"), top + 6);
        }
        true
    }

    /// The view at full quality, without text.
    pub fn screenshot(&mut self, viewer: &Viewer) -> Result<Picture> {
        let scene = viewer.scene();
        let mut picture = Picture::new(scene.size)?;
        draw(&mut self.renderer, &scene, viewer.split, picture.pixels_mut(), &mut self.spare, PixelFormat::Rgba8)?;
        Ok(picture)
    }

    /// What is under a pixel, in words. Numbers count from 1, as in `info` and the data outputs.
    pub fn describe(&mut self, viewer: &Viewer, pixel: [u32; 2]) -> Result<String> {
        let scene = viewer.scene();
        let Some(hit) = self.renderer.pick(&scene, pixel)? else { return Ok(String::new()) };
        let (name, side) = (&scene.objects[hit.object].name, if hit.back { ", from behind" } else { "" });
        let face = hit.face.map_or("the section's cap".into(), |face| format!("face {}", face + 1));
        Ok(format!(
            "object {} ({name}), {face}{side}\nposition {:.5?}\nnormal   {:.3?}",
            hit.object + 1,
            hit.position,
            hit.normal
        ))
    }
}

fn draw(
    renderer: &mut Renderer,
    scene: &Scene,
    split: Option<Split>,
    pixels: &mut [[u8; 4]],
    spare: &mut Vec<u32>,
    format: PixelFormat,
) -> softshade::Result<()> {
    let width = scene.size[0] as usize;
    let mut render = |scene: &Scene, pixels: &mut [[u8; 4]]| {
        renderer.render_into(scene, Canvas::new(pixels.as_flattened_mut(), scene.size, 4 * width, format)?)
    };
    render(scene, pixels)?;
    let Some(split) = split else { return Ok(()) };
    let mut other = scene.clone();
    other.objects.iter_mut().for_each(|object| object.shading = split.right);
    spare.resize(pixels.len(), 0);
    let right: &mut [[u8; 4]] = bytemuck::cast_slice_mut(spare);
    render(&other, right)?;
    let divider = ((split.divider * width as f64) as usize).min(width - 1);
    for (row, right) in pixels.chunks_mut(width).zip(right.chunks(width)) {
        row[divider..].copy_from_slice(&right[divider..]);
        row[divider] = [u8::MAX; 4];
    }
    Ok(())
}

fn status(scene: &Scene, viewer: &Viewer, milliseconds: f64) -> String {
    let first = scene.objects.first();
    let mode = first.map(|first| {
        if scene.objects.iter().all(|object| object.shading == first.shading) {
            first.shading.to_string()
        } else {
            "mixed".into()
        }
    });
    let total = |count: fn(&Mesh) -> usize| scene.objects.iter().map(|object| count(&object.mesh)).sum::<usize>();
    let parts = [
        mode.map(|mode| viewer.split.map_or(mode.clone(), |split| format!("{mode} | {}", split.right))),
        first.and_then(|first| first.normals.crease_angle).map(|degrees| format!("crease {degrees}°")),
        first.filter(|first| first.cull == Cull::Back).map(|_| "culled".into()),
        matches!(scene.camera.projection, Projection::Orthographic { .. }).then(|| "orthographic".into()),
        (scene.key_light != [0.0; 2]).then(|| format!("key light {:.1?}", scene.key_light)),
        viewer.describe_clip(),
        Some(match total(Mesh::triangle_count) {
            0 => format!("{} points", total(|mesh| mesh.positions().len())),
            triangles => format!("{triangles} triangles"),
        }),
        Some(format!("{milliseconds:.1} ms")),
        Some("H for keys".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("   ")
}
