//! Several views of one scene: a turntable, a sphere, the cameras of a file, or the frames of a clip.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use softshade::{CameraFile, CameraFormat, Playback, Scene, Setting, Settings, View, Warning};

use crate::cli::output::say;
use crate::cli::share::area;

#[derive(clap::Args)]
#[command(next_help_heading = "Several views")]
pub struct ViewArgs {
    /// So many views, evenly around the up axis: numbered PNGs, or one .gif or .apng
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    turntable: Option<u32>,
    /// So many views, evenly over all directions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    #[arg(conflicts_with_all = ["turntable", "elevation"])]
    sphere: Option<u32>,
    /// The views of a file: a list of OpenCV cameras, or a NeRF transforms.json
    #[arg(long, value_name = "FILE.json", conflicts_with_all = set_by_a_camera_file())]
    pub cameras: Option<PathBuf>,
    /// Write the views that are drawn as a file for --cameras
    #[arg(long, value_name = "FILE.json")]
    pub write_cameras: Option<PathBuf>,
    /// That file's format: opencv, or nerf for a transforms.json [default: opencv]
    #[arg(long, value_name = "FORMAT", requires = "write_cameras")]
    pub camera_format: Option<CameraFormat>,
    /// Play the model's clip in so many frames, from one camera that crops none; with other views, it loops over those
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub frames: Option<u32>,
    /// Frames per second, such as 25, 29.97 or 30000/1001. Alone, it plays the model's clip at that rate [default: 25, or the pace of --frames]
    #[arg(long, value_name = "N", value_parser = super::playing::parse_rate)]
    pub fps: Option<f64>,
}

fn set_by_a_camera_file() -> impl Iterator<Item = &'static str> {
    let camera = Settings::all().iter().filter(|setting| setting.heading() == "Camera").map(Setting::name);
    camera.filter(|name| !["up", "near", "far"].contains(name)).chain(["turntable", "sphere"])
}

impl ViewArgs {
    /// `size` is that of `--size`.
    pub fn read(&self, size: Option<[u32; 2]>) -> Result<Views> {
        let Some(path) = &self.cameras else {
            let turntable = self.turntable.map(|count| Views::Turntable(count as usize));
            let sphere = self.sphere.map(|count| Views::Sphere(count as usize));
            let clip = self.frames.map(|count| Views::Frames(count as usize)).or(self.fps.map(Views::AtRate));
            return Ok(turntable.or(sphere).or(clip).unwrap_or(Views::Own));
        };
        let file = size.map_or_else(|| CameraFile::open(path), |size| CameraFile::open_with_size(path, size))?;
        file.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
        Ok(Views::Listed(file.into()))
    }
}

#[derive(Clone)]
pub enum Views {
    /// The scene's own one.
    Own,
    Turntable(usize),
    Sphere(usize),
    Listed(Arc<CameraFile>),
    Frames(usize),
    /// `--fps` alone: the scene's own view, until an input turns out to have a clip.
    AtRate(f64),
}

impl Views {
    pub fn len(&self) -> usize {
        match self {
            Self::Own | Self::AtRate(_) => 1,
            Self::Turntable(count) | Self::Sphere(count) | Self::Frames(count) => *count,
            Self::Listed(file) => file.views().len(),
        }
    }

    pub fn name(&self, nth: usize) -> String {
        self.listed().get(nth).map_or_else(|| View::numbered_name(nth, self.len()), |view| view.name.clone())
    }

    /// The pixels of the largest view that has a size of its own.
    pub fn most_pixels(&self) -> u64 {
        self.listed().iter().map(|view| area(view.size)).max().unwrap_or(0)
    }

    pub fn share_a_size(&self) -> bool {
        self.listed().windows(2).all(|pair| pair[0].size == pair[1].size)
    }

    /// Whether their number is known only once an input is read.
    pub fn depend_on_input(&self) -> bool {
        matches!(self, Self::AtRate(_))
    }

    pub fn of(&self, scene: &Scene, playback: Option<&Playback>) -> Result<Vec<View>> {
        let scene = playback.map_or(scene, Playback::sweep);
        Ok(match self {
            Self::Own | Self::AtRate(_) => {
                let mut view = scene.view();
                view.name = self.name(0);
                vec![view]
            }
            Self::Frames(_) => playback.map(Playback::views).unwrap_or_default().to_vec(),
            Self::Turntable(count) => scene.turntable_views(*count)?,
            Self::Sphere(count) => scene.sphere_views(*count)?,
            Self::Listed(file) => file.views_in(scene),
        })
    }

    pub fn warnings(&self) -> &[Warning] {
        if let Self::Listed(file) = self { file.warnings() } else { &[] }
    }

    fn listed(&self) -> &[View] {
        if let Self::Listed(file) = self { file.views() } else { &[] }
    }
}
