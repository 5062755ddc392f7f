//! Several views of one scene: a turntable, or the cameras of a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use softshade::{Camera, Projection, Scene};

use crate::cli::share::area;

#[derive(clap::Args)]
#[command(next_help_heading = "Several views")]
pub struct ViewArgs {
    /// So many views, evenly around the up axis: numbered PNGs, or one .gif or .apng
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    turntable: Option<u32>,
    /// The views of a file, each with a size, K and an OpenCV world-to-camera matrix
    #[arg(long, value_name = "FILE.json", conflicts_with_all = [
        "turntable", "size", "camera", "up", "azimuth", "elevation", "zoom", "fov", "orthographic", "intrinsics", "world_to_camera",
    ])]
    pub cameras: Option<PathBuf>,
    /// Write the views that are drawn as a file for --cameras
    #[arg(long, value_name = "FILE.json", conflicts_with = "orthographic")]
    pub write_cameras: Option<PathBuf>,
    /// An animation's frames per second
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..=50))]
    pub fps: u16,
}

impl ViewArgs {
    pub fn read(&self) -> Result<Views> {
        Ok(match (self.turntable, &self.cameras) {
            (Some(count), _) => Views::Turntable(count as usize),
            (None, Some(path)) => Views::Listed(from_json(path).with_context(|| path.display().to_string())?),
            (None, None) => Views::Own,
        })
    }
}

pub enum Views {
    /// The scene's own one.
    Own,
    Turntable(usize),
    Listed(Vec<View>),
}

#[derive(Clone)]
pub struct View {
    pub name: String,
    size: [u32; 2],
    camera: Camera,
}

impl View {
    pub fn of<'a>(&self, scene: &'a mut Scene) -> &'a Scene {
        (scene.size, scene.camera) = (self.size, self.camera.clone());
        scene
    }
}

impl Views {
    pub fn len(&self) -> usize {
        match self {
            Self::Own => 1,
            Self::Turntable(count) => *count,
            Self::Listed(views) => views.len(),
        }
    }

    pub fn name(&self, nth: usize) -> String {
        if let Self::Listed(views) = self { views[nth].name.clone() } else { numbered(nth, self.len()) }
    }

    /// The pixels of the largest view that has a size of its own.
    pub fn most_pixels(&self) -> u64 {
        let Self::Listed(views) = self else { return 0 };
        views.iter().map(|view| area(view.size)).max().unwrap_or(0)
    }

    pub fn share_a_size(&self) -> bool {
        !matches!(self, Self::Listed(views) if views.iter().any(|view| view.size != views[0].size))
    }

    pub fn of(&self, scene: &Scene) -> Result<Vec<View>> {
        let cameras = match self {
            Self::Own => vec![scene.camera.clone()],
            Self::Turntable(count) => scene.turntable(*count)?,
            Self::Listed(views) => {
                let mut views = views.clone();
                for View { camera, .. } in &mut views {
                    (camera.near, camera.far) = (scene.camera.near, scene.camera.far);
                }
                return Ok(views);
            }
        };
        let view = |(nth, camera)| View { name: self.name(nth), size: scene.size, camera };
        Ok(cameras.into_iter().enumerate().map(view).collect())
    }
}

/// Padded, so that names sort as numbers do.
fn numbered(nth: usize, count: usize) -> String {
    format!("{nth:0digits$}", digits = (count - 1).to_string().len().max(3))
}

/// A view in a file. Datasets add keys of their own, which are passed over.
#[derive(Deserialize)]
#[serde(expecting = "a view, with size, K and world_to_camera")]
struct Entry {
    name: Option<String>,
    size: [f64; 2],
    #[serde(rename = "K")]
    intrinsics: Matrix,
    world_to_camera: Matrix,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a matrix must be a list of rows, or of numbers row by row")]
enum Matrix {
    Rows(Vec<Vec<f64>>),
    Flat(Vec<f64>),
}

impl Matrix {
    /// Empty if a row has another length.
    fn numbers(&self, columns: usize) -> Vec<f64> {
        match self {
            Self::Rows(rows) if rows.iter().all(|row| row.len() == columns) => rows.concat(),
            Self::Rows(_) => Vec::new(),
            Self::Flat(numbers) => numbers.clone(),
        }
    }
}

fn from_json(path: &Path) -> Result<Vec<View>> {
    let bytes = std::fs::read(path)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    ensure!(text.trim_start().starts_with('['), "must be a list of views, in [ and ]");
    let entries: Vec<Entry> = serde_json::from_str(&text)?;
    ensure!(!entries.is_empty(), "lists no view");
    let view = |(nth, entry): (usize, &Entry)| {
        let name = entry.name.clone().unwrap_or_else(|| numbered(nth, entries.len()));
        entry.view(&name).with_context(|| format!("view {name:?}"))
    };
    let views: Vec<View> = entries.iter().enumerate().map(view).collect::<Result<_>>()?;
    let mut names = std::collections::HashSet::new();
    if let Some(again) = views.iter().find(|view| !names.insert(&view.name)) {
        bail!("two views are named {:?}", again.name);
    }
    Ok(views)
}

impl Entry {
    fn view(&self, name: &str) -> Result<View> {
        let is_file_name = !["", ".", ".."].contains(&name) && !name.contains(['/', '\\', '\0']);
        ensure!(is_file_name, "its name goes into file names, so it cannot be empty or a path");
        let [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] = self.intrinsics.numbers(3)[..] else {
            bail!("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], row by row and with no skew");
        };
        let pose = self.world_to_camera.numbers(4);
        let ([a, b, c] | [a, b, c, [0.0, 0.0, 0.0, 1.0]], []) = pose.as_chunks() else {
            bail!("world_to_camera must be 3 or 4 rows of 4, row by row, with [0, 0, 0, 1] as the fourth");
        };
        ensure!(self.size.iter().all(|side| side.fract() == 0.0), "size must be whole numbers of pixels");

        let mut trial = Scene::default();
        trial.size = self.size.map(|side| side as u32);
        trial.camera = Camera::default().with_world_to_camera([*a, *b, *c])?;
        trial.camera.projection = Projection::Pinhole { fx, fy, cx, cy };
        trial.validate()?;
        Ok(View { name: name.into(), size: trial.size, camera: trial.camera })
    }
}

/// A view to a line.
pub fn to_json(scene: &mut Scene, views: &[View]) -> Result<String> {
    let line = |view: &View| {
        let scene = view.of(scene);
        let [fx, fy, cx, cy] =
            scene.intrinsics()?.context("an orthographic camera has no K, so --write-cameras cannot write it")?;
        let [a, b, c] = scene.world_to_camera()?;
        Ok(format!(
            r#"  {{"name": {}, "size": {:?}, "K": {:?}, "world_to_camera": {:?}}}"#,
            serde_json::to_string(&view.name)?,
            view.size,
            [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]],
            [a, b, c, [0.0, 0.0, 0.0, 1.0]],
        ))
    };
    Ok(format!("[\n{}\n]\n", views.iter().map(line).collect::<Result<Vec<_>>>()?.join(",\n")))
}
