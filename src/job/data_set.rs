//! A job as a folder that nerfstudio reads.

use std::io::ErrorKind;
use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::render::{Output, Renderer};

use super::saving::save;
use super::writer::Writer;
use super::{Job, OutputFiles, Pattern};
use crate::views::CameraFormat;

impl Job<'_> {
    /// Writes `images/VIEW.png` for each view, and last of all `transforms.json`, so a folder that has one is whole.
    /// Any `archived` outputs go into `data/VIEW.npz`. With a [scale](OutputFiles::depth_scale), depth goes into
    /// `depth/VIEW.png`.
    ///
    /// # Errors
    /// As for [`save`](Self::save). Cameras that the file cannot hold are refused before anything is drawn.
    pub fn save_data_set(
        &self,
        renderer: &mut Renderer,
        folder: &Path,
        archived: &[Output],
        depth_scale: Option<f64>,
    ) -> Result<()> {
        let mut files =
            OutputFiles { depth_scale, ..OutputFiles::new(Pattern::in_folder(folder, "images/{view}.png")) };
        files.data.extend(depth_scale.map(|_| (Output::Depth, Pattern::in_folder(folder, "depth/{view}.png"))));
        files.data.extend(archived.iter().map(|&output| (output, Pattern::in_folder(folder, "data/{view}.npz"))));
        let (layout, listing) = (self.layout(&files)?, folder.join("transforms.json"));
        let writer = Writer::new(self, &layout);
        let json = writer.camera_file(&listing, CameraFormat::Nerf)?;
        if let Some(cause) = std::fs::remove_file(&listing).err().filter(|cause| cause.kind() != ErrorKind::NotFound) {
            return Err(Error::write(&listing, cause));
        }
        writer.run(renderer)?;
        Ok(save(&listing, &|file| file.write_all(json.as_bytes()))?)
    }
}
