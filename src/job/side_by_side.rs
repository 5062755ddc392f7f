//! Several models in one picture.

use std::sync::{Mutex, PoisonError};

use glam::Vec2;
use softshade_core::error::{Result, require};
use softshade_core::picture::text::{Align, TextStyle};
use softshade_core::picture::{Color, MAX_SIDE, Picture};
use softshade_core::render::Renderer;
use softshade_core::scene::{Background, Scene, View};

use super::{JobError, Painter};

/// Models to compare: each in a panel with a caption, all with one camera, one scale and one colour range.
///
/// ```
/// use softshade::{Object, Renderer, Scene, Shape, SideBySide};
///
/// let model = |shape: Shape| (shape.to_string(), Scene::new([Object::new(shape.mesh())]));
/// let figure = SideBySide::new([model(Shape::Cube), model(Shape::Torus)], None)?;
/// let picture = figure.render(&Renderer::new(), &figure.scene().view())?;
/// assert_eq!(picture.size()[0], 2 * 1024);
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// As the [painter](super::OutputFiles::painter) of a job on its [scene](Self::scene), it makes turntables too.
#[derive(Debug)]
pub struct SideBySide {
    /// With every model's objects.
    all: Scene,
    has_colorbar: bool,
    /// The same with only one model's visible. Each has a renderer, to keep what it has prepared from view to view.
    panels: Vec<(String, Scene, Mutex<Option<Renderer>>)>,
    columns: usize,
}

impl SideBySide {
    const MOST_MODELS: usize = 64;

    /// Each model comes with its caption. All but the objects is taken from the first. By default a row has up to four.
    ///
    /// # Errors
    /// If there is no model or over 64, no column, or a scene that is not [valid](Scene::validate).
    pub fn new(models: impl IntoIterator<Item = (String, Scene)>, columns: Option<usize>) -> Result<Self> {
        let (models, most) = (Vec::from_iter(models), Self::MOST_MODELS);
        let count = models.len();
        require(
            (1..=most).contains(&count),
            "models",
            format_args!("side by side must number from 1 to {most}, not {count}"),
        )?;
        require(columns != Some(0), "columns", "must be at least 1")?;
        models.iter().try_for_each(|(_, scene)| scene.validate())?;
        let objects = models.iter().flat_map(|(_, scene)| scene.objects_in_unit_of(&models[0].1)).collect();
        let mut all = Scene { objects, ..models[0].1.clone() };
        let has_colorbar = std::mem::take(&mut all.color_scale.colorbar);
        all.validate()?;
        let mut first = 0;
        let panel = |(caption, model): (String, Scene)| {
            let (mut scene, own) = (all.clone(), first..first + model.objects.len());
            scene.objects.iter_mut().enumerate().for_each(|(nth, object)| object.visible &= own.contains(&nth));
            first = own.end;
            (caption, scene, Mutex::default())
        };
        let panels = models.into_iter().map(panel).collect();
        Ok(Self { all, has_colorbar, panels, columns: columns.unwrap_or(count.div_ceil(count.div_ceil(4))).min(count) })
    }

    /// All models together, to fit views to.
    pub fn scene(&self) -> &Scene {
        &self.all
    }

    /// Each panel has the view's size, and is drawn by a renderer like this one.
    ///
    /// # Errors
    /// As for [`Renderer::render`], or if the whole would pass [`MAX_SIDE`].
    pub fn render(&self, like: &Renderer, view: &View) -> Result<Picture> {
        let ([width, height], mut page) = (view.size, self.all.clone());
        let em = (width.min(height) as f32 / 20.0).max(11.0).round();
        let row_height = height + if self.panels.iter().all(|panel| panel.0.is_empty()) { 0 } else { 2 * em as u32 };
        page.color_scale.colorbar = self.has_colorbar;
        // The colour bar's lettering is nearly as large as the captions.
        let for_legend = [(32.0 * em) as u32, height * self.panels.len().div_ceil(self.columns) as u32];
        let size = [
            self.columns as u32 * width + page.legend_width(for_legend),
            self.panels.len().div_ceil(self.columns) as u32 * row_height,
        ];
        let cause =
            format_args!("makes the pictures side by side {}×{} in all, and the limit is {MAX_SIDE}", size[0], size[1]);
        require(size[0].max(size[1]) <= MAX_SIDE, "size", cause)?;
        let is_plain = matches!(page.background, Background::Color(_) | Background::Transparent);
        let background = if is_plain { page.background.clone() } else { Color::WHITE.into() };
        let mut picture = Renderer::with_simd(like.simd())?.render(&Scene { size, background, ..Scene::default() })?;

        for (nth, (caption, scene, kept)) in (0..).zip(&self.panels) {
            like.interrupt().check()?;
            let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
            let renderer = kept.take().map_or_else(|| Renderer::with_simd(like.simd()), Ok)?;
            let panel = kept.insert(renderer).render(&Scene {
                camera: view.camera.clone(),
                size: view.size,
                ..scene.clone()
            })?;
            let [left, top] = [nth % self.columns as u32 * width, nth / self.columns as u32 * row_height];
            let rows = picture.pixels_mut().chunks_mut(size[0] as usize).skip(top as usize);
            for (row, drawn) in rows.zip(panel.pixels().chunks(width as usize)) {
                row[left as usize..][..drawn.len()].copy_from_slice(drawn);
            }
            let (mut canvas, place) =
                (picture.canvas(), Vec2::new(left as f32 + width as f32 / 2.0, (top + height) as f32 + 0.8 * em));
            let style = TextStyle { size: em, ink: canvas.ink_for(place), align: Align::Centre };
            canvas.write(caption, place, style.within(caption, 0.95 * width as f32));
        }
        picture.canvas().draw_legend(&page, for_legend);
        Ok(picture)
    }
}

impl Painter for SideBySide {
    fn paint(&self, renderer: &mut Renderer, _: &Scene, view: &View) -> std::result::Result<Picture, JobError> {
        Ok(self.render(renderer, view)?)
    }

    fn pictures(&self) -> u64 {
        self.panels.len() as u64 + 2
    }
}
