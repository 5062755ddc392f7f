//! One job, from its views to its files.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use softshade_core::error::require;
use softshade_core::picture::{AnimatedPicture, Picture};
use softshade_core::render::{Output, OutputImage, Renderer};
use softshade_core::scene::{Scene, View};
use softshade_core::{parallel, sort};

use super::error::{JobError, Result, refuse_unless};
use super::layout::{Input, Layout, check_names};
use super::pipeline::Pipeline;
use super::saving::{is_stream, make_folder_for, save, writing};
use super::stream::Stream;
use super::{FileFormat, Job, OutputFiles, Pattern};
use crate::views::{CameraFile, CameraFormat, DataSetFiles, Playback};

impl Job<'_> {
    /// Draws the views and writes their files. Each group of views is drawn while the one before it is encoded.
    ///
    /// # Errors
    /// Before anything is drawn, if two outputs would be one file, or one has no known format or no folder. Later, as
    /// for [`render`](Self::render), or if a file cannot be written.
    pub fn save(&self, renderer: &mut Renderer, files: &OutputFiles) -> Result<()> {
        Writer::new(self, &self.layout(files)?).run(renderer)
    }

    /// Checked against this job's views.
    pub(super) fn layout<'f>(&self, files: &'f OutputFiles) -> Result<Layout<'f>> {
        require(!self.views.is_empty(), "views", "must hold at least one")?;
        let (layout, lone) = (Layout::new(files, &self.views)?, [Input::default()]);
        let cause = "{name} stands for the name of a batch's input, and a lone scene has none";
        refuse_unless(!layout.patterns().any(|pattern| pattern.mentions("{name}")), cause)?;
        let names = Vec::from_iter(self.views.iter().map(|view| view.name.clone()));
        check_names(&names)?;
        layout.refuse_missing_folders(&lone, &names)?;
        layout.refuse_collisions(&lone.each_ref(), &names)?;
        Ok(layout)
    }
}

pub(super) struct Writer<'a> {
    pub job: &'a Job<'a>,
    pub layout: &'a Layout<'a>,
    /// What `{name}` stands for.
    pub name: &'a Path,
    /// Whether a file is to be written, and not left as it is.
    pub wants: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Sees each picture that is drawn.
    pub inspect: &'a (dyn Fn(&Picture) + Sync),
    pub inputs_in_hand: usize,
    /// Whether any file was written.
    pub wrote: AtomicBool,
}

/// What is wanted of one view.
struct Drawn<'a> {
    view: &'a View,
    picture: Option<Picture>,
    drawing: Option<String>,
    data: Vec<OutputImage>,
}

/// What is still to be drawn of a view.
#[derive(PartialEq)]
struct Wanted {
    picture: bool,
    data: Vec<Output>,
}

impl<'a> Writer<'a> {
    pub fn new(job: &'a Job<'a>, layout: &'a Layout<'a>) -> Self {
        let (name, wrote) = (Path::new(""), false.into());
        Self { job, layout, name, wants: &|_| true, inspect: &|_| (), inputs_in_hand: 1, wrote }
    }

    pub fn run(&self, renderer: &mut Renderer) -> Result<()> {
        let files = self.layout.files;
        if let Some((pattern, format)) = &files.cameras {
            let path = pattern.fill(self.name, "");
            let json = self.camera_file(&path, *format)?;
            if !(self.wants)(&path) && std::fs::read(&path).is_ok_and(|earlier| earlier != json.as_bytes()) {
                return Err(JobError::OtherViews(path));
            }
            self.write_bytes(pattern, json.as_bytes())?;
        }
        let mut animation = self.begin_animation(renderer)?;
        self.write_views(renderer, animation.as_mut())?;
        animation.map_or(Ok(()), |animation| self.write_bytes(&files.picture, &animation.finish()?))
    }

    /// The text of one at this path, which names the other files if its format can.
    pub fn camera_file(&self, path: &Path, format: CameraFormat) -> Result<String> {
        let (OutputFiles { picture, data, depth_scale, .. }, views) = (self.layout.files, &self.job.views);
        let of_views = |pattern: &Pattern| views.iter().map(|view| pattern.fill(self.name, &view.name)).collect();
        // nerfstudio reads no other kind, and a PNG without a scale is only to look at.
        let is_listed = |depth: &Pattern| depth.has_extension(if depth_scale.is_some() { "png" } else { "npy" });
        let depth = data.iter().find(|(output, pattern)| *output == Output::Depth && is_listed(pattern));
        let files = DataSetFiles {
            cameras: if is_stream(path) { "".into() } else { path.into() },
            pictures: of_views(picture),
            depths: depth.map(|(_, pattern)| of_views(pattern)).unwrap_or_default(),
            depth_scale: *depth_scale,
        };
        Ok(CameraFile::to_text_with_files(self.job.scene, views, format, &files)?)
    }

    fn begin_animation(&self, renderer: &mut Renderer) -> Result<Option<AnimatedPicture>> {
        let FileFormat::Animated(format) = self.layout.format else { return Ok(None) };
        if !(self.wants)(&self.layout.files.picture.fill(self.name, "")) {
            return Ok(None);
        }
        let possible = |fps: f64| fps.clamp(AnimatedPicture::MIN_FPS, AnimatedPicture::MAX_FPS.into());
        let fps = self.layout.files.fps.or(self.job.playback.and_then(Playback::pace).map(possible)).unwrap_or(25.0);
        let peek = |nth: usize| -> Result<Picture> {
            let drawn = self.draw(renderer, nth..nth + 1, &Wanted { picture: true, data: Vec::new() })?.pop();
            Ok(drawn.and_then(|drawn| drawn.picture).expect("it was wanted"))
        };
        AnimatedPicture::new(format, self.job.views.len(), fps, peek).map(Some)
    }

    fn write_views(&self, renderer: &mut Renderer, mut animation: Option<&mut AnimatedPicture>) -> Result<()> {
        let views = &self.job.views;
        let most_pixels = views.iter().map(View::pixel_count).max().unwrap_or(0) as u64;
        let pipeline = Pipeline::new(most_pixels.saturating_mul(self.layout.pixel_bytes()), self.inputs_in_hand);
        let wanted = Vec::from_iter(views.iter().map(|view| self.wanted_of(view, animation.is_some())));
        // The views of a group share their outputs, some of which may be there already.
        let runs = wanted.chunk_by(PartialEq::eq).flat_map(|run| run.chunks(pipeline.group));
        let groups = runs.scan(0, |end, run| Some((std::mem::replace(end, *end + run.len())..*end, &run[0])));
        let pipe = self.layout.streams(views.len()).then(|| self.layout.files.picture.fill(self.name, ""));
        let mut stream = pipe.as_deref().map(Stream::open).transpose()?;

        let store = |group: Vec<Drawn<'_>>| {
            let pictures = || group.iter().filter_map(|drawn| drawn.picture.as_ref());
            pictures().for_each(self.inspect);
            let saved: Vec<Result<()>> = parallel::map(&group, |drawn| self.write_view(drawn, pipe.is_none()));
            saved.into_iter().collect::<Result<()>>()?;
            if let Some(stream) = &mut stream {
                let encoded = |drawn: &Drawn<'_>| {
                    let mut file = Vec::new();
                    self.encode(drawn, &mut file).map(|()| file)
                };
                stream.add(parallel::map(&group, encoded))?;
                self.wrote.store(true, Relaxed);
            }
            if let Some(animation) = &mut animation {
                pictures().try_for_each(|picture| animation.add(picture))?;
            }
            self.job.advance(group.len());
            Ok(())
        };
        pipeline.run(groups, |(numbers, wanted)| self.draw(renderer, numbers, wanted), store)
    }

    fn wanted_of(&self, view: &View, is_animating: bool) -> Wanted {
        let Layout { files, format, .. } = self.layout;
        let wants = |pattern: &Pattern| (self.wants)(&pattern.fill(self.name, &view.name));
        let picture = if format.is_animated() { is_animating } else { wants(&files.picture) };
        let mut data = Vec::from_iter(files.data.iter().filter(|(_, pattern)| wants(pattern)).map(|it| it.0));
        data.extend((picture && format.is_linear()).then_some(Output::Linear));
        sort::by(&mut data, Ord::cmp);
        data.dedup();
        Wanted { picture, data }
    }

    /// The views of these numbers. While a clip plays, each has a scene of its own.
    fn draw(&self, renderer: &mut Renderer, numbers: Range<usize>, wanted: &Wanted) -> Result<Vec<Drawn<'a>>> {
        let (mut drawn, at_once) = (Vec::new(), if self.job.playback.is_some() { 1 } else { numbers.len() });
        for first in numbers.step_by(at_once) {
            let views = &self.job.views[first..first + at_once];
            drawn.append(&mut self.draw_scene(renderer, &*self.job.scene_of(first)?, views, wanted)?);
        }
        Ok(drawn)
    }

    fn draw_scene(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        views: &'a [View],
        wanted: &Wanted,
    ) -> Result<Vec<Drawn<'a>>> {
        renderer.interrupt().check()?;
        let (painter, is_data) = (&self.layout.files.painter, wanted.data.contains(&Output::Color));
        let is_drawing = wanted.picture && self.layout.format == FileFormat::Svg;
        let mut outputs = wanted.data.clone();
        outputs.extend((wanted.picture && !is_drawing && painter.is_none() && !is_data).then_some(Output::Color));
        let images = renderer.render_images(scene, views, &outputs)?;
        let drawn = |(view, mut data): (&'a View, Vec<OutputImage>)| {
            let picture = match painter {
                _ if !wanted.picture || is_drawing => None,
                Some(painter) => Some(painter.paint(renderer, scene, view)?),
                // Colour sorts first.
                None if is_data => data.first().cloned().map(OutputImage::into_picture),
                None => data.pop().map(OutputImage::into_picture),
            };
            Ok(Drawn {
                view,
                picture,
                drawing: is_drawing.then(|| renderer.render_svg(scene, view)).transpose()?,
                data,
            })
        };
        views.iter().zip(images).map(drawn).collect()
    }

    fn write_view(&self, drawn @ Drawn { view, picture, drawing, data }: &Drawn<'_>, with_picture: bool) -> Result<()> {
        let Layout { files, format, .. } = self.layout;
        for (held, pattern) in &self.layout.data {
            let images = Vec::from_iter(data.iter().filter(|image| held.contains(&image.output())));
            let Some(image) = images.first() else { continue };
            let scale = files.depth_scale.filter(|_| image.output() == Output::Depth && pattern.has_extension("png"));
            let save = |path: &Path| match scale {
                Some(scale) => image.save_depth_png(path, scale),
                None if pattern.has_extension("npz") => OutputImage::save_npz(path, images.iter().copied()),
                None => image.save(path),
            };
            self.write(pattern, &view.name, &|path| Ok(writing(path, || save(path))?))?;
        }
        if with_picture && (picture.is_some() || drawing.is_some()) && !format.is_animated() {
            self.write(&files.picture, &view.name, &|path| save(path, &|file| self.encode(drawn, file)))?;
        }
        Ok(())
    }

    /// A view's picture, as a file of its own.
    fn encode(&self, Drawn { picture, drawing, data, .. }: &Drawn<'_>, file: &mut dyn Write) -> io::Result<()> {
        match (self.layout.format, picture, data.iter().find(|image| image.output() == Output::Linear)) {
            (FileFormat::Still(format), Some(picture), _) => match self.layout.files.quality {
                Some(quality) => picture.write_jpeg(quality, file),
                None => picture.write(format, file),
            },
            (FileFormat::Svg, ..) => file.write_all(drawing.as_deref().unwrap_or_default().as_bytes()),
            (format, _, Some(linear)) => linear.write(format.extension(), file),
            _ => Ok(()),
        }
    }

    fn write_bytes(&self, pattern: &Pattern, bytes: &[u8]) -> Result<()> {
        self.write(pattern, "", &|path| save(path, &|file| file.write_all(bytes)))
    }

    fn write(&self, pattern: &Pattern, view: &str, save: &dyn Fn(&Path) -> Result<()>) -> Result<()> {
        let path = pattern.fill(self.name, view);
        if (self.wants)(&path) {
            make_folder_for(&path).and_then(|()| save(&path))?;
            self.wrote.store(true, Relaxed);
        }
        Ok(())
    }
}
