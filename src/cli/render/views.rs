//! Several views of one scene: a turntable, or the cameras of a file.

use std::path::PathBuf;

use anyhow::Result;
use softshade::{CameraFile, Scene, Setting, Settings, View};

use crate::cli::share::area;

#[derive(clap::Args)]
#[command(next_help_heading = "Several views")]
pub struct ViewArgs {
    /// So many views, evenly around the up axis: numbered PNGs, or one .gif or .apng
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    turntable: Option<u32>,
    /// The views of a file, each with a size, K and an OpenCV world-to-camera matrix
    #[arg(long, value_name = "FILE.json", conflicts_with = "turntable", conflicts_with_all = set_by_a_camera_file())]
    pub cameras: Option<PathBuf>,
    /// Write the views that are drawn as a file for --cameras
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["orthographic", "orthographic_height"])]
    pub write_cameras: Option<PathBuf>,
    /// An animation's frames per second
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..=50))]
    pub fps: u16,
}

fn set_by_a_camera_file() -> impl Iterator<Item = &'static str> {
    let camera = Settings::all().iter().filter(|setting| setting.heading() == "Camera").map(Setting::name);
    camera.filter(|name| !["near", "far"].contains(name)).chain(["size"])
}

impl ViewArgs {
    pub fn read(&self) -> Result<Views> {
        Ok(match (self.turntable, &self.cameras) {
            (Some(count), _) => Views::Turntable(count as usize),
            (None, Some(path)) => Views::Listed(CameraFile::open(path)?),
            (None, None) => Views::Own,
        })
    }
}

pub enum Views {
    /// The scene's own one.
    Own,
    Turntable(usize),
    Listed(CameraFile),
}

impl Views {
    pub fn len(&self) -> usize {
        match self {
            Self::Own => 1,
            Self::Turntable(count) => *count,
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

    pub fn of(&self, scene: &Scene) -> Result<Vec<View>> {
        Ok(match self {
            Self::Own => {
                let mut view = scene.view();
                view.name = self.name(0);
                vec![view]
            }
            Self::Turntable(count) => scene.turntable_views(*count)?,
            Self::Listed(file) => file.views_in(scene),
        })
    }

    fn listed(&self) -> &[View] {
        if let Self::Listed(file) = self { file.views() } else { &[] }
    }
}
