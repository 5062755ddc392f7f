//! From a scene to pixels, by tiled deferred shading of a visibility buffer.
//!
//! What no camera changes is [`prepared`] once. A view's [`passes`] then [`setup`] its objects, and draw what its
//! [`effects`] will look up. That makes a [`frame`], which has two parallel phases ([`workers`]):
//!
//! 1. [`geometry`] culls each mesh's clusters, and lists for each tile what may touch it.
//! 2. Each [`tile`] finds the nearest triangle at every sample ([`raster`]), and then lights each visible
//!    fragment once ([`shade`], by the formulas in [`surface`]). Its buffers stay in cache throughout.
//!
//! No result depends on the tile size, or on which thread did what in which order. That is why
//! the picture is the same at every thread count.

mod amodal;
mod cast;
mod color_space;
mod effects;
mod eye_space;
mod finish;
mod frame;
mod geometry;
mod hit;
mod lens;
mod limits;
mod mesh_point;
mod normal_lines;
mod output_image;
mod outputs;
mod passes;
mod pick;
mod prepared;
mod raster;
mod scene_tree;
mod screen;
mod setup;
mod shade;
mod strips;
mod supersample;
mod surface;
mod tile;
mod vertex_stage;
mod views;
mod warm_up;
mod workers;

use std::fmt;
use std::sync::{Mutex, PoisonError};

pub use cast::RayCaster;
pub use hit::Hit;
pub use output_image::OutputImage;
pub use outputs::{Buffer, Output};
use outputs::{OutputSet, OutputSlice};
use prepared::Cache;
use setup::Request;
use workers::Workers;

use crate::error::{Result, require};
use crate::interrupt::Interrupt;
use crate::picture::{Canvas, Picture};
use crate::scene::{Scene, View};
use crate::simd::{Cpu, SimdLevel};

/// Draws scenes. It keeps its buffers between frames, and works in the caller's rayon pool.
pub struct Renderer {
    /// One, and more once views have been drawn side by side.
    teams: Vec<Workers>,
    cache: Cache,
    interrupt: Interrupt,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl Renderer {
    /// A renderer that uses the widest instructions this CPU has.
    pub fn new() -> Self {
        Self::on(Cpu::widest())
    }

    /// A renderer held to one instruction set.
    ///
    /// # Errors
    /// If this CPU lacks it.
    pub fn with_simd(level: SimdLevel) -> Result<Self> {
        Cpu::new(level).map(Self::on)
    }

    fn on(cpu: Cpu) -> Self {
        Self { teams: vec![Workers::new(cpu)], cache: Cache::default(), interrupt: Interrupt::default() }
    }

    /// This renderer with a way for another thread to stop it: before the next of a list of views, and anywhere in a
    /// `ModelComparison`.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    #[doc(hidden)]
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// The instruction set in use; never [`SimdLevel::Auto`].
    pub fn simd(&self) -> SimdLevel {
        self.teams[0].cpu.level()
    }

    /// Draws a new picture of the scene's size.
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate), its shadow maps would pass 2 GiB, blended surfaces
    /// cover the picture more than 1024 times over, or its section cuts over 2²⁴ triangles of repeated meshes.
    pub fn render(&mut self, scene: &Scene) -> Result<Picture> {
        let mut picture = Picture::new(scene.size)?;
        self.render_into(scene, picture.canvas())?;
        Ok(picture)
    }

    /// Draws over every pixel of a canvas, whose size takes the place of the scene's.
    ///
    /// # Errors
    /// As for [`render`](Self::render). The canvas is then untouched, unless it is a sheet's or a wide lens's.
    pub fn render_into(&mut self, scene: &Scene, canvas: Canvas<'_>) -> Result<()> {
        scene.validate()?;
        let Canvas { bytes, size, row_bytes, format } = canvas;
        let views = [View::new(scene.camera.clone(), size)];
        let prepared = self.cache.prepare(&self.teams[0], scene, &views, true)?;
        let request = Request { format, ..Request::new(&prepared, &views[0]) };
        passes::draw(&mut self.teams[0], request, vec![OutputSlice { output: Output::Color, bytes, row_bytes }])
    }

    /// Draws any outputs of any number of views. A view's outputs share its geometry, and small views are
    /// drawn side by side. The bytes are those that a call for each would give.
    ///
    /// ```
    /// use softshade::{Buffer, Renderer};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let mut scene = softshade::load("scenes/torus.toml")?.scene;
    /// scene.size = [64, 48];
    /// let views = scene.turntable_views(8)?;
    /// let (mut color, mut depth) = (vec![[0; 4]; 8 * 64 * 48], vec![0.0; 8 * 64 * 48]);
    /// Renderer::new().render_views(&scene, &views, [Buffer::color(&mut color), Buffer::depth(&mut depth)])?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`render`](Self::render); or if a view is not valid, an output comes twice, or a buffer is not
    /// exactly as long as all the views.
    pub fn render_views<'a>(
        &mut self,
        scene: &Scene,
        views: &[View],
        buffers: impl IntoIterator<Item = Buffer<'a>>,
    ) -> Result<()> {
        scene.validate()?;
        let buffers = views::sorted_and_checked(scene, views, buffers.into_iter().collect())?;
        let Some(first) = buffers.first().filter(|_| !views.is_empty()) else { return Ok(()) };
        let prepared = self.cache.prepare(&self.teams[0], scene, views, first.output.is_color())?;
        let draw = |workers: &mut Workers, threads, nth: usize, targets| {
            self.interrupt.check()?;
            passes::draw(workers, Request { threads, ..Request::new(&prepared, &views[nth]) }, targets)
        };
        views::draw(&mut self.teams, &prepared, views, buffers, &draw)
    }

    /// Like [`render_views`](Self::render_views), with the scene in another pose for each view. Small poses are drawn side
    /// by side, and the bytes are those of a loop.
    ///
    /// `pose` gets a view's number and a copy of the scene, which still has what it did for some earlier view. So it must
    /// set the same things each time.
    ///
    /// ```
    /// use softshade::{Buffer, Camera, Object, Renderer, Scene, Shape, Transform, View};
    ///
    /// let scene = Scene::new([Object::new(Shape::Torus.mesh())]);
    /// let views = vec![View::new(Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]), [32, 32]); 10];
    /// let mut masks = vec![0; 10 * 32 * 32];
    /// Renderer::new().render_poses(&scene, &views, [Buffer::mask(&mut masks)], &|nth, scene| {
    ///     scene.objects[0].transform = Transform::IDENTITY.rotated([9.0 * nth as f64, 0.0, 0.0]);
    ///     Ok(())
    /// })?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `render_views`; those of `pose`; or if it adds or removes an object.
    pub fn render_poses<'a>(
        &mut self,
        scene: &Scene,
        views: &[View],
        buffers: impl IntoIterator<Item = Buffer<'a>>,
        pose: &(dyn Fn(usize, &mut Scene) -> Result<()> + Sync),
    ) -> Result<()> {
        scene.validate()?;
        let buffers = views::sorted_and_checked(scene, views, buffers.into_iter().collect())?;
        let Some(first) = buffers.first().filter(|_| !views.is_empty()) else { return Ok(()) };
        let (has_color, idle) = (first.output.is_color(), Mutex::new(Vec::<(Scene, Cache)>::new()));
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let draw = |workers: &mut Workers, threads, nth: usize, targets| {
            self.interrupt.check()?;
            let stage = idle().pop();
            let (mut posed, mut cache) = stage.unwrap_or_else(|| (scene.clone(), Cache::default()));
            pose(nth, &mut posed)
                .and_then(|()| posed.validate())
                .map_err(|error| error.within(format_args!("pose.{}", nth + 1)))?;
            require(posed.objects.len() == scene.objects.len(), "pose", "must keep the number of objects")?;
            let prepared = cache.prepare(workers, &posed, &views[nth..=nth], has_color)?;
            passes::draw(workers, Request { threads, ..Request::new(&prepared, &views[nth]) }, targets)?;
            idle().push((posed, cache));
            Ok(())
        };
        let at_rest = self.cache.prepare(&self.teams[0], scene, views, false)?;
        views::draw(&mut self.teams, &at_rest, views, buffers, &draw)
    }

    /// Draws the [edges](Scene::edges) of a view, or of its sheet, as the text of an SVG file. Where the scene has a
    /// [unit](Scene::unit), the drawing is at true scale.
    ///
    /// ```
    /// use softshade::{Object, Renderer, Scene, Shape};
    ///
    /// let scene = Scene { hidden_lines: true, ..Scene::new([Object::new(Shape::Cube.mesh())]) };
    /// assert!(Renderer::new().render_svg(&scene, &scene.view())?.contains("stroke-dasharray"));
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the scene or the view is not valid, the lens bends lines, or no object has triangles.
    pub fn render_svg(&mut self, scene: &Scene, view: &View) -> Result<String> {
        scene.validate().and_then(|()| view.check())?;
        let has_triangles = scene.objects.iter().any(|object| object.mesh.triangle_count() > 0);
        require(has_triangles, "an SVG drawing", "shows the edges of surfaces, and the scene has none")?;
        let scene = Scene { edges: true, ..scene.clone() };
        let mut prepared = self.cache.prepare(&self.teams[0], &scene, std::slice::from_ref(view), false)?;
        if let Some(moved) = prepared.moved(self.teams[0].cpu, view, OutputSet::default())? {
            prepared.scene = std::borrow::Cow::Owned(moved.scene);
        }
        finish::svg::draw(&mut self.teams[0], Request::new(&prepared, view))
    }

    /// Readies a scene for rays. Each mesh's tree is built once and stays with it, however its objects move.
    ///
    /// ```
    /// use softshade::{Object, Renderer, Scene, Shape};
    ///
    /// let (scene, mut renderer) = (Scene::new([Object::new(Shape::Cube.mesh())]), Renderer::new());
    /// let hit = renderer.ray_caster(&scene)?.cast([0.0, 0.0, 5.0], [0.0, 0.0, -1.0], 0.0..=f64::INFINITY);
    /// assert_eq!(hit.map(|hit| hit.distance), Some(4.0));
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate).
    pub fn ray_caster<'a>(&'a mut self, scene: &'a Scene) -> Result<RayCaster<'a>> {
        scene.validate()?;
        let (cpu, views) = (self.teams[0].cpu, [scene.view()]);
        let mut prepared = self.cache.prepare(&self.teams[0], scene, &views, false)?;
        if let Some(moved) = prepared.moved(cpu, &views[0], [Output::Normals].into_iter().collect())? {
            prepared.scene = std::borrow::Cow::Owned(moved.scene);
        }
        RayCaster::new(cpu, prepared)
    }

    /// Makes now what the first frame would otherwise have to: normals, tangents, edges, small mipmaps and prefiltered
    /// light, which stay with their meshes, textures and environment; and occlusion and the section, which stay
    /// with the renderer.
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate).
    pub fn prepare(&mut self, scene: &Scene) -> Result<()> {
        scene.validate()?;
        let views = [scene.view()];
        let prepared = self.cache.prepare(&self.teams[0], scene, &views, true)?;
        passes::prepare(&self.teams[0], Request::new(&prepared, &views[0]), OutputSet::COLOR).map(drop)
    }

    /// All about one pixel, counted from the top left. Outside the picture there is nothing.
    ///
    /// # Errors
    /// If the scene is not [valid](Scene::validate).
    pub fn pick(&mut self, scene: &Scene, pixel: [u32; 2]) -> Result<Option<Hit>> {
        scene.validate()?;
        let views = [scene.view()];
        let prepared = self.cache.prepare(&self.teams[0], scene, &views, false)?;
        let pick = if scene.sheet { finish::sheet::pick } else { pick::pick };
        pick(&mut self.teams[0], Request::new(&prepared, &views[0]), pixel)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("simd", &self.simd()).finish_non_exhaustive()
    }
}
