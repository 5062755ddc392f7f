//! `render`'s options for depth, normals and numbers.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use softshade::{DataImage, Renderer, Scene};

use crate::cli::output::{has_extension, writing};

#[derive(clap::Args)]
#[command(next_help_heading = "Data, taken at pixel centres (0 where there is nothing)")]
pub struct DataArgs {
    /// Distance along the view axis in scene units: .npy, .exr, or .png to look at
    #[arg(long, value_name = "FILE")]
    output_depth: Option<PathBuf>,
    /// Unit shading normals in world space: .npy, .exr or .png
    #[arg(long, value_name = "FILE")]
    output_normals: Option<PathBuf>,
    /// The object's number, from 1, as `info` lists it: .npy or .png
    #[arg(long, value_name = "FILE")]
    output_ids: Option<PathBuf>,
    /// The face's number in its file, from 1: .npy or .png
    #[arg(long, value_name = "FILE")]
    output_faces: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub enum Channel {
    Depth,
    Normals,
    Ids,
    Faces,
}

impl DataArgs {
    /// Refuses a wrong extension before anything is drawn.
    pub fn wanted(&self) -> Result<Vec<(Channel, &PathBuf)>> {
        let (floats, integers): (&[&str], &[&str]) = (&["npy", "exr", "png"], &["npy", "png"]);
        let mut wanted = Vec::new();
        for (channel, path, formats) in [
            (Channel::Depth, &self.output_depth, floats),
            (Channel::Normals, &self.output_normals, floats),
            (Channel::Ids, &self.output_ids, integers),
            (Channel::Faces, &self.output_faces, integers),
        ] {
            let Some(path) = path else { continue };
            let known = formats.iter().any(|format| has_extension(path, format));
            ensure!(
                known,
                "will not write {}: the extension picks the format, and must be one of {}",
                path.display(),
                formats.join(", ")
            );
            wanted.push((channel, path));
        }
        Ok(wanted)
    }
}

impl Channel {
    pub fn draw(self, renderer: &mut Renderer, scene: &Scene) -> Result<Data> {
        Ok(match self {
            Self::Depth => Data::Depths(renderer.depth(scene)?),
            Self::Normals => Data::Normals(renderer.normals(scene)?),
            Self::Ids => Data::Numbers(renderer.object_ids(scene)?),
            Self::Faces => Data::Numbers(renderer.face_ids(scene)?),
        })
    }
}

pub enum Data {
    Depths(DataImage<f32>),
    Normals(DataImage<[f32; 3]>),
    Numbers(DataImage<u32>),
}

impl Data {
    pub fn save(self, path: &Path) -> Result<()> {
        writing(path, || match self {
            Self::Depths(image) => image.save(path),
            Self::Normals(image) => image.save(path),
            Self::Numbers(image) => image.save(path),
        })
    }
}
