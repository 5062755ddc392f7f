//! From a scene to pixels.
//!
//! A frame has two parallel phases:
//!
//! 1. [`geometry`] culls each mesh's clusters, and lists for each tile what may touch it.
//! 2. One job per tile finds the nearest triangle at every sample ([`raster`]), and then lights
//!    each visible fragment once ([`shade`]). A tile's buffers stay in cache throughout.
//!
//! No result depends on the tile size, or on which thread did what in which order. That is why
//! the picture is the same at every thread count.

mod data;
mod eye_space;
mod frame;
mod geometry;
mod normal_lines;
mod pick;
mod raster;
mod screen;
mod shade;
mod shadow_fitting;
mod shadows;
mod surface;
mod tiles;
mod workers;

use std::fmt;

use frame::Frame;
pub use pick::Hit;
use tiles::strips_of;
use workers::Workers;

use crate::error::Result;
use crate::picture::{Canvas, Picture};
use crate::scene::Scene;
use crate::simd::{Cpu, SimdLevel, dispatch};

/// Draws scenes. It keeps its buffers between frames, and works in the caller's rayon pool.
pub struct Renderer {
    workers: Workers,
    /// The memory of the last frame's shadow maps.
    spare_maps: Vec<Vec<f32>>,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl Renderer {
    /// A renderer that uses the widest instructions this CPU has.
    pub fn new() -> Self {
        Self { workers: Workers::new(Cpu::widest()), spare_maps: Vec::new() }
    }

    /// A renderer held to one instruction set.
    ///
    /// # Errors
    /// If this CPU lacks it.
    pub fn with_simd(level: SimdLevel) -> Result<Self> {
        Ok(Self { workers: Workers::new(Cpu::new(level)?), ..Self::new() })
    }

    /// The instruction set in use; never [`SimdLevel::Auto`].
    pub fn simd(&self) -> SimdLevel {
        self.workers.cpu.level()
    }

    /// Draws a new picture of the scene's size.
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate), or its shadow maps would pass 2 GiB.
    pub fn render(&mut self, scene: &Scene) -> Result<Picture> {
        let mut picture = Picture::new(scene.size)?;
        self.render_into(scene, picture.canvas())?;
        Ok(picture)
    }

    /// Draws over every pixel of a canvas, whose size takes the place of the scene's.
    ///
    /// # Errors
    /// As for [`render`](Self::render). The canvas is then untouched.
    pub fn render_into(&mut self, scene: &Scene, canvas: Canvas<'_>) -> Result<()> {
        scene.validate()?;
        let extras = normal_lines::normal_lines(scene)?;
        let mut frame = Frame::for_picture(scene, canvas.size, &extras)?;
        shadows::cast(&mut self.workers, scene, &mut frame, &mut self.spare_maps)?;

        let (cpu, Canvas { bytes, row_bytes, format, .. }) = (self.workers.cpu, canvas);
        let strips = strips_of(bytes.chunks_mut(row_bytes).map(|row| row.as_chunks_mut().0), frame.pass.grid);
        let background_only = dispatch!(cpu, simd => shade::background_pixel(simd, scene.background, format));
        self.workers.run(&frame.pass, &frame.materials, strips, background_only, |shading, visibility, rows| {
            dispatch!(cpu, simd => shading.shade(simd, &frame, visibility).resolve(simd, scene.background, format, rows));
        });

        let maps = frame.lighting.casting_mut().iter_mut().flat_map(|lamp| lamp.shadow_maps.drain(..));
        self.spare_maps = maps.map(|map| map.inverse_depth).rev().collect();
        Ok(())
    }

    /// Makes now what the first frame would otherwise have to: normals, tangents and mipmaps. They stay
    /// with their meshes and textures.
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate).
    pub fn prepare(&mut self, scene: &Scene) -> Result<()> {
        scene.validate()?;
        Frame::for_picture(scene, scene.size, &[]).map(drop)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("simd", &self.simd()).finish_non_exhaustive()
    }
}
