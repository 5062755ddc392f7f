//! Files that list views.

mod calibration;
mod colmap;
mod distortion;
mod matrix;
mod nerf;
mod opencv;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result, Warning, require};
use softshade_core::names::named;
use softshade_core::output::write_whole;
use softshade_core::scene::{Scene, View, is_same_shape};

use calibration::Calibration;

/// The views of a file, as `--cameras` reads them and `--write-cameras` writes them.
///
/// ```
/// use softshade::{CameraFile, CameraFormat};
///
/// let scene = softshade::load("scenes/torus.toml")?.scene;
/// let text = CameraFile::to_text(&scene, &scene.sphere_views(8)?, CameraFormat::Nerf)?;
/// let views = CameraFile::parse("transforms.json", &text)?.views_in(&scene);
/// assert_eq!(views[7].name, "007");
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CameraFile {
    views: Vec<View>,
    warnings: Vec<Warning>,
    /// If it was read from disk.
    path: Option<PathBuf>,
}

impl PartialEq for CameraFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.views, &self.warnings) == (&other.views, &other.warnings)
    }
}

/// How a [`CameraFile`] is written. Reading knows the format by the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraFormat {
    /// A JSON list, with a `name`, `size`, `K` or `orthographic_height`, and `world_to_camera` for each view.
    #[default]
    OpenCv,
    /// A `transforms.json`, as nerfstudio and NeRF read it.
    Nerf,
}

named!(CameraFormat, "format", { "opencv" => OpenCv, "nerf" => Nerf });

/// Where a data set's files are, for its camera file to say. Each path is absolute, or from the current folder.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataSetFiles {
    /// The camera file itself. NeRF's own readers add `.png` to a picture's path and nerfstudio's does not, so it is
    /// left off in the files that NeRF's read: `transforms_train.json` and the like.
    pub cameras: PathBuf,
    /// One for each view. With none, a view's is its name and `.png`, beside the camera file.
    pub pictures: Vec<PathBuf>,
    /// One for each view, or none.
    pub depths: Vec<PathBuf>,
    /// The levels to a scene unit, if the depths are [16-bit PNGs](crate::OutputImage::save_depth_png).
    pub depth_scale: Option<f64>,
}

impl CameraFile {
    /// Reads a file; or a COLMAP model, given its folder or any of its files.
    ///
    /// # Errors
    /// If it cannot be read, lists no view, or has one that is not valid or whose name is not a file's name of its own.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), None)
    }

    /// Reads a file's views at a size. Where it states none, as NeRF's own do not, [`open`](Self::open) takes the size of
    /// the pictures in its folder, and without those 800×800.
    ///
    /// # Errors
    /// As for `open`, or if it states a size of another shape.
    pub fn open_with_size(path: impl AsRef<Path>, size: [u32; 2]) -> Result<Self> {
        Self::read(path.as_ref(), Some(size))
    }

    /// Reads a file that is in memory. `name` is for messages.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(name: impl AsRef<Path>, text: &str) -> Result<Self> {
        Self::from_text(name.as_ref(), text.trim_start_matches('\u{feff}'), None, None)
    }

    /// The views as the file has them. Those without a name are [numbered](View::numbered_name).
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// What the views leave out of the file, such as a distortion of an unknown kind.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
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
    /// If the scene or a view is not valid, or the format cannot hold the cameras.
    pub fn to_text(scene: &Scene, views: &[View], format: CameraFormat) -> Result<String> {
        Self::to_text_with_files(scene, views, format, &DataSetFiles::default())
    }

    /// Like [`to_text`](Self::to_text), and names each view's files if the format can.
    ///
    /// # Errors
    /// As for `to_text`, or if there are not as many files as views.
    pub fn to_text_with_files(
        scene: &Scene,
        views: &[View],
        format: CameraFormat,
        files: &DataSetFiles,
    ) -> Result<String> {
        for (setting, count) in [("pictures", files.pictures.len()), ("depths", files.depths.len())] {
            let cause = format_args!("must number {}, as the views do, not {count}", views.len());
            require([0, views.len()].contains(&count), setting, cause)?;
        }
        require(!scene.sheet, "sheet", "has seven cameras in one picture, and a camera file can give it but one")?;
        files.depth_scale.map_or(Ok(()), softshade_core::picture::check_depth_scale)?;
        let views = Calibration::of_views(scene, views)?;
        match format {
            CameraFormat::OpenCv => Ok(opencv::write(&views, files.depth_scale)),
            CameraFormat::Nerf => nerf::write(&views, files),
        }
    }

    /// Saves [that text](Self::to_text), in a file that appears whole or not at all.
    ///
    /// # Errors
    /// As for `to_text`, or if the file cannot be written.
    pub fn save(path: impl AsRef<Path>, scene: &Scene, views: &[View], format: CameraFormat) -> Result<()> {
        let files = DataSetFiles { cameras: path.as_ref().into(), ..DataSetFiles::default() };
        let text = Self::to_text_with_files(scene, views, format, &files)?;
        write_whole(path, |file| file.write_all(text.as_bytes()))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn read(path: &Path, size: Option<[u32; 2]>) -> Result<Self> {
        if let Some(path) = colmap::find(path) {
            let views = check(colmap::read(&path)?, size).map_err(|cause| Error::malformed(&path, None, cause))?;
            return Ok(Self { views, warnings: Vec::new(), path: Some(path) });
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::read(path, cause))?;
        Self::from_text(path, &encoding_rs::UTF_8.decode(&bytes).0, size, Some(&path.with_file_name(".")))
    }

    fn from_text(path: &Path, text: &str, size: Option<[u32; 2]>, folder: Option<&Path>) -> Result<Self> {
        let read = match text.trim_start().chars().next() {
            Some('[') => opencv::read(text),
            Some('{') => nerf::read(text, size, folder),
            _ => Err("must be a list of views, in [ and ], a transforms.json or a COLMAP model".into()),
        };
        let malformed = |cause| Error::malformed(path, None, cause);
        let (views, warning) = read.map_err(malformed)?;
        let warnings = Vec::from_iter(warning.map(|message| Warning { path: path.into(), message, count: 1 }));
        Ok(Self { views: check(views, size).map_err(malformed)?, warnings, path: folder.map(|_| path.into()) })
    }
}

/// The views and any warning, or else what is wrong.
type Read = std::result::Result<(Vec<View>, Option<String>), String>;

fn check(mut views: Vec<View>, wanted_size: Option<[u32; 2]>) -> std::result::Result<Vec<View>, String> {
    let mut names = HashSet::new();
    for View { name, camera, size } in &mut views {
        if ["", ".", ".."].contains(&name.as_str()) || name.contains(['/', '\\', '\0']) {
            return Err(format!("view {name:?}: its name goes into file names, so it cannot be empty or a path"));
        }
        if !names.insert(name.clone()) {
            return Err(format!("two views are named {name:?}"));
        }
        let (wanted, [width, height]) = (wanted_size.unwrap_or(*size), *size);
        if !is_same_shape(wanted, *size) {
            return Err(format!(
                "view {name:?} has a size of its own, {width}x{height}, so give none of another shape"
            ));
        }
        (*camera, *size) = (camera.scaled_to(wanted).into_owned(), wanted);
    }
    if views.is_empty() { Err("lists no view".into()) } else { Ok(views) }
}
