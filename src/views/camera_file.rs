//! Files that list views.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result, require};
use crate::output::write_whole;
use crate::scene::{Camera, Projection, Scene, View};

/// The views of a file, as `--cameras` reads them and `--write-cameras` writes them.
///
/// ```
/// use softshade::{CameraFile, CameraFormat};
///
/// let scene = softshade::load("scenes/torus.toml")?.scene;
/// let text = CameraFile::to_text(&scene, &scene.turntable_views(8)?, CameraFormat::OpenCv)?;
/// let views = CameraFile::parse("cameras.json", &text)?.views_in(&scene);
/// assert_eq!(views[7].name, "007");
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct CameraFile {
    views: Vec<View>,
}

/// How a [`CameraFile`] is written. Reading knows the format by the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraFormat {
    /// A JSON list, with a `name`, `size`, `K` and `world_to_camera` for each view.
    #[default]
    OpenCv,
}

impl CameraFile {
    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, lists no view, or has one that is not valid or whose name is not a file's name of its own.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::read(path, cause))?;
        Self::parse(path, &encoding_rs::UTF_8.decode(&bytes).0)
    }

    /// Reads a file that is in memory. `name` is for messages.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(name: impl AsRef<Path>, text: &str) -> Result<Self> {
        let views = read_opencv(text.trim_start_matches('\u{feff}')).and_then(check_names);
        views.map(|views| Self { views }).map_err(|cause| Error::malformed(name.as_ref(), None, cause))
    }

    /// The views as the file has them. Those without a name are [numbered](View::numbered_name).
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// The views, each with the near and far limits of a scene's own camera.
    pub fn views_in(&self, scene: &Scene) -> Vec<View> {
        let mut views = self.views.clone();
        for View { camera, .. } in &mut views {
            (camera.near, camera.far) = (scene.camera.near, scene.camera.far);
        }
        views
    }

    /// The text of a file of these views, with whatever their cameras leave out fitted to the scene.
    ///
    /// # Errors
    /// If the scene or a view is not valid, or the format cannot hold one of the cameras.
    pub fn to_text(scene: &Scene, views: &[View], format: CameraFormat) -> Result<String> {
        match format {
            CameraFormat::OpenCv => write_opencv(scene, views),
        }
    }

    /// Saves [that text](Self::to_text), in a file that appears whole or not at all.
    ///
    /// # Errors
    /// As for `to_text`, or if the file cannot be written.
    pub fn save(path: impl AsRef<Path>, scene: &Scene, views: &[View], format: CameraFormat) -> Result<()> {
        let text = Self::to_text(scene, views, format)?;
        write_whole(path, |file| file.write_all(text.as_bytes()))
    }
}

fn check_names(views: Vec<View>) -> std::result::Result<Vec<View>, String> {
    let mut names = HashSet::new();
    for View { name, .. } in &views {
        if ["", ".", ".."].contains(&name.as_str()) || name.contains(['/', '\\', '\0']) {
            return Err(format!("view {name:?}: its name goes into file names, so it cannot be empty or a path"));
        }
        if !names.insert(name) {
            return Err(format!("two views are named {name:?}"));
        }
    }
    if views.is_empty() { Err("lists no view".into()) } else { Ok(views) }
}

/// Datasets add keys of their own, which are passed over.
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

fn read_opencv(text: &str) -> std::result::Result<Vec<View>, String> {
    if !text.trim_start().starts_with('[') {
        return Err("must be a list of views, in [ and ]".into());
    }
    let entries: Vec<Entry> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let view = |(nth, entry): (usize, &Entry)| {
        let name = entry.name.clone().unwrap_or_else(|| View::numbered_name(nth, entries.len()));
        entry.view(&name).map_err(|error| format!("view {name:?}: {error}"))
    };
    entries.iter().enumerate().map(view).collect()
}

impl Entry {
    fn view(&self, name: &str) -> Result<View> {
        let [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] = self.intrinsics.numbers(3)[..] else {
            let cause = "must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], row by row and with no skew";
            return Err(Error::invalid("K", cause));
        };
        let pose = self.world_to_camera.numbers(4);
        let (&([a, b, c] | [a, b, c, [0.0, 0.0, 0.0, 1.0]]), []) = pose.as_chunks() else {
            let cause = "must be 3 or 4 rows of 4, row by row, with [0, 0, 0, 1] as the fourth";
            return Err(Error::invalid("world_to_camera", cause));
        };
        require(self.size.iter().all(|side| side.fract() == 0.0), "size", "must be whole numbers of pixels")?;

        let lens = Camera { projection: Projection::Pinhole { fx, fy, cx, cy }, ..Camera::default() };
        let camera = lens.with_world_to_camera([a, b, c])?;
        let view = View { name: name.into(), camera, size: self.size.map(|side| side as u32) };
        view.check().map(|()| view)
    }
}

/// A view to a line.
fn write_opencv(scene: &Scene, views: &[View]) -> Result<String> {
    let mut scene = scene.clone();
    let line = |(nth, view): (usize, &View)| {
        (scene.camera, scene.size) = (view.camera.clone(), view.size);
        let no_lens = || Error::invalid("an orthographic camera", "has no K, so a camera file cannot hold it");
        let ([fx, fy, cx, cy], [a, b, c]) = (scene.intrinsics()?.ok_or_else(no_lens)?, scene.world_to_camera()?);
        let name = if view.name.is_empty() { View::numbered_name(nth, views.len()) } else { view.name.clone() };
        Ok(format!(
            r#"  {{"name": {}, "size": {:?}, "K": {:?}, "world_to_camera": {:?}}}"#,
            serde_json::Value::from(name),
            view.size,
            [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]],
            [a, b, c, [0.0, 0.0, 0.0, 1.0]],
        ))
    };
    Ok(format!("[\n{}\n]\n", views.iter().enumerate().map(line).collect::<Result<Vec<_>>>()?.join(",\n")))
}
