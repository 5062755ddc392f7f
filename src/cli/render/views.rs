//! Several views of one scene: a turntable, a sphere, the cameras of a file, or the frames of a clip.

use std::path::PathBuf;

use anyhow::Result;
use softshade::{ActsOn, AnimatedPicture, CameraFile, CameraFormat, Setting, Settings, Timing, Views};

use crate::cli::output::say;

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
    /// The views of a file: a list of OpenCV cameras, a NeRF transforms.json, or a COLMAP model's folder
    #[arg(long, value_name = "FILE", conflicts_with_all = set_by_a_camera_file())]
    cameras: Option<PathBuf>,
    /// Write the views that are drawn as a file for --cameras
    #[arg(long, value_name = "FILE.json")]
    pub write_cameras: Option<PathBuf>,
    /// That file's format: opencv, or nerf for a transforms.json [default: opencv]
    #[arg(long, value_name = "FORMAT", requires = "write_cameras")]
    pub camera_format: Option<CameraFormat>,
    /// Play the model's clip, or its shaders' time, in so many frames, from one camera that crops none; with other views, it loops over those
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    /// Frames per second, such as 25, 29.97 or 30000/1001. Alone, it plays the model's clip at that rate [default: 25, or the pace of --frames]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    pub fps: Option<f64>,
}

fn set_by_a_camera_file() -> impl Iterator<Item = &'static str> {
    let camera = Settings::all().iter().filter(|setting| setting.acts_on() == ActsOn::Camera).map(Setting::name);
    camera.filter(|name| !["up", "near", "far"].contains(name)).chain(["turntable", "sphere"])
}

/// A number, or a fraction as ffmpeg takes one.
fn parse_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().ok().zip(seconds.parse::<f64>().ok()).map(|(frames, seconds)| frames / seconds);
    let least = AnimatedPicture::MIN_FPS;
    rate.filter(|rate| (least..=1000.0).contains(rate))
        .ok_or_else(|| format!("must be from {least} to 1000, written as 25, 29.97 or 30000/1001"))
}

impl ViewArgs {
    /// `size` is that of `--size`.
    pub fn read(&self, size: Option<[u32; 2]>) -> Result<(Views, Option<Timing>)> {
        let views = match (&self.cameras, self.turntable, self.sphere) {
            (Some(path), ..) => {
                let file =
                    size.map_or_else(|| CameraFile::open(path), |size| CameraFile::open_with_size(path, size))?;
                file.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
                Views::File(file)
            }
            (_, Some(count), _) => Views::Turntable(count as usize),
            (.., Some(count)) => Views::Sphere(count as usize),
            _ => Views::Own,
        };
        // A rate is that of some frames. Where nothing else gives any, they are the clip's.
        let at_rate = self.fps.filter(|_| matches!(views, Views::Own)).map(Timing::Rate);
        let counted = |count| self.fps.map_or(Timing::Frames(count), |fps| Timing::FramesAtRate(count, fps));
        Ok((views, self.frames.map(|count| counted(count as usize)).or(at_rate)))
    }
}
