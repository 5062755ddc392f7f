//! Exact data about each pixel's centre.

use super::Renderer;
use super::frame::Frame;
use super::geometry::ScenePrimitive;
use super::pick::Hit;
use super::raster::VisibilityBuffer;
use super::shade::ShadingScratch;
use super::tiles::strips_of;
use crate::error::Result;
use crate::picture::DataImage;
use crate::scene::Scene;
use crate::simd::{Quad, dispatch};

/// These all describe the nearest surface at each pixel's centre that passes its cut-out, blended or
/// not. They never mix surfaces, whatever the scene's samples, and never show an aid. Each fails if
/// the scene is not [valid](Scene::validate).
#[allow(clippy::missing_errors_doc, reason = "said once, above")]
impl Renderer {
    /// The distance along the view axis, in scene units.
    pub fn depth(&mut self, scene: &Scene) -> Result<DataImage<f32>> {
        self.probe(scene, |frame, [.., depth]| (f64::from(depth) * frame.view.unit) as f32)
    }

    /// The unit normals that shading uses, in the scene's space, on the side that is seen.
    pub fn normals(&mut self, scene: &Scene) -> Result<DataImage<[f32; 3]>> {
        self.probe(scene, |_, [x, y, z, _]| [x, y, z].map(|part| part + 0.0))
    }

    /// The object's place in [`Scene::objects`], from 1.
    pub fn object_ids(&mut self, scene: &Scene) -> Result<DataImage<u32>> {
        self.number(scene, |_, source| source.instance)
    }

    /// The face's place in its file or builder, from 1.
    pub fn face_ids(&mut self, scene: &Scene) -> Result<DataImage<u32>> {
        self.number(scene, |frame, source| {
            let instances = &frame.pass.instances;
            instances[source.instance as usize].mesh.topology.triangles[source.file_triangle(instances) as usize].face
        })
    }

    /// All about one pixel, counted from the top left. Outside the picture there is nothing.
    pub fn pick(&mut self, scene: &Scene, pixel @ [x, y]: [u32; 2]) -> Result<Option<Hit>> {
        let frame = Frame::for_data(scene)?;
        if x >= scene.size[0] || y >= scene.size[1] {
            return Ok(None);
        }
        let pass = &frame.pass;
        let tile = pass.grid.tile(x as usize / pass.grid.tile_side(), y as usize / pass.grid.tile_side());
        let source =
            self.workers.one_tile(pass, &frame.materials, tile).source_at(x as u16 - tile.left, y as u16 - tile.top);
        source
            .map(|source| Hit::new(scene, &frame.view, pixel, source, source.file_triangle(&pass.instances) as usize))
            .transpose()
    }

    /// `value` is given the normal and the eye-space depth.
    fn probe<T: Datum>(&mut self, scene: &Scene, value: fn(&Frame<'_>, Quad) -> T) -> Result<DataImage<T>> {
        let cpu = self.workers.cpu;
        self.data(scene, |frame, shading, visibility, rows| {
            let film = dispatch!(cpu, simd => shading.shade(simd, frame, visibility));
            fill(visibility, rows, |column, row, _| value(frame, film.recorded(column, row)));
        })
    }

    fn number(&mut self, scene: &Scene, from_zero: fn(&Frame<'_>, ScenePrimitive) -> u32) -> Result<DataImage<u32>> {
        self.data(scene, |frame, _, visibility, rows| {
            fill(visibility, rows, |_, _, source| from_zero(frame, source) + 1)
        })
    }

    fn data<T: Datum>(
        &mut self,
        scene: &Scene,
        finish: impl Fn(&Frame<'_>, &mut ShadingScratch, &VisibilityBuffer, &mut [&mut [T]]) + Sync,
    ) -> Result<DataImage<T>> {
        let frame = Frame::for_data(scene)?;
        let [width, height] = scene.size.map(|side| side as usize);
        let mut values = vec![T::default(); width * height];
        let strips = strips_of(values.chunks_mut(width), frame.pass.grid);
        self.workers.run(&frame.pass, &frame.materials, strips, T::default(), |shading, visibility, rows| {
            finish(&frame, shading, visibility, rows)
        });
        Ok(DataImage { size: scene.size, values })
    }
}

trait Datum: Copy + Default + Send + Sync {}
impl<T: Copy + Default + Send + Sync> Datum for T {}

/// Sets the pixels that show a surface.
fn fill<T>(visibility: &VisibilityBuffer, rows: &mut [&mut [T]], value: impl Fn(u16, u16, ScenePrimitive) -> T) {
    for (row, values) in (0..).zip(rows) {
        for (column, place) in (0..).zip(&mut **values) {
            if let Some(source) = visibility.source_at(column, row) {
                *place = value(column, row, source);
            }
        }
    }
}
