//! A folder for each format, whose `read` makes an [`Asset`] of a file's bytes. The files here tell a file's
//! [`format`](mod@format), or serve several readers.

#[cfg(feature = "collada")]
mod collada;
#[cfg(feature = "fbx")]
mod fbx;
mod foreign;
mod format;
mod glsl;
#[cfg(feature = "gltf")]
mod gltf;
mod las;
mod obj;
mod off;
mod pcd;
mod ply;
mod points;
mod scalar;
mod splat;
#[cfg(feature = "spz")]
mod spz;
mod statements;
#[cfg(feature = "step")]
mod step;
mod stl;
#[cfg(feature = "3mf")]
mod three_mf;
#[cfg(feature = "urdf")]
mod urdf;
mod vertex_colors;
#[cfg(any(feature = "collada", feature = "urdf"))]
mod xml;
mod xyz;
#[cfg(any(feature = "3mf", feature = "collada"))]
mod zipped;

use std::path::Path;

pub use foreign::UNREAD_MODEL_EXTENSIONS;
pub(crate) use format::Format;
pub use format::MODEL_EXTENSIONS;
pub(crate) use glsl::compile;
use softshade_core::error::{Error, Result};
use softshade_core::memory;
#[cfg(feature = "step")]
pub use step::set_own_python;

use crate::asset::Asset;
use crate::files::Files;
use crate::loaded::Loaded;
use crate::text::text;

pub(crate) fn load_model(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
    match Format::of(path, &bytes)? {
        // A robot is made of other models.
        #[cfg(feature = "urdf")]
        Format::Urdf => files.near(path, |files| urdf::read(files, path, &bytes, load_part)),
        Format::Shader => files.near(path, |files| glsl::read(files, path, &bytes)),
        _ => files.near(path, |files| load_part(files, path, bytes)),
    }
}

fn load_part(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
    read(files, path, bytes)?.flatten(files, path)
}

fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    let format = Format::of(path, &bytes)?;
    memory::reserve_each(bytes.len(), format.bytes_taken_per_byte(&bytes))?;
    match format {
        Format::Obj => obj::read(files, path, bytes),
        Format::Stl => stl::read(files, path, bytes).map(Asset::with_z_up),
        Format::Ply => ply::read(files, path, bytes),
        Format::Off => off::read(files, path, &text(&bytes)).map(Asset::with_z_up),
        Format::Xyz => xyz::read(files, path, &text(&bytes)).map(Asset::with_z_up),
        Format::Pcd => pcd::read(files, path, &bytes),
        Format::Las => las::read(files, path, &bytes).map(Asset::with_z_up),
        Format::Splat => splat::read(files, path, &bytes),
        #[cfg(feature = "spz")]
        Format::Spz => spz::read(files, path, &bytes),
        #[cfg(not(feature = "spz"))]
        Format::Spz => Err(foreign::left_out(path, "is an SPZ file", "spz")),
        #[cfg(feature = "step")]
        Format::Step => step::read(files, path, &bytes),
        #[cfg(not(feature = "step"))]
        Format::Step => Err(foreign::left_out(path, "is a STEP file", "step")),
        #[cfg(feature = "3mf")]
        Format::ThreeMf => three_mf::read(files, path, &bytes).map(Asset::with_z_up),
        #[cfg(not(feature = "3mf"))]
        Format::ThreeMf => Err(foreign::left_out(path, "is a 3MF file", "3mf")),
        #[cfg(feature = "gltf")]
        Format::Gltf => gltf::read(files, path, bytes),
        #[cfg(not(feature = "gltf"))]
        Format::Gltf => Err(foreign::left_out(path, "is a glTF file", "gltf")),
        #[cfg(feature = "fbx")]
        Format::Fbx => fbx::read(files, path, bytes),
        #[cfg(not(feature = "fbx"))]
        Format::Fbx => Err(foreign::left_out(path, "is an FBX file", "fbx")),
        #[cfg(feature = "collada")]
        Format::Collada => collada::read(files, path, &bytes),
        #[cfg(not(feature = "collada"))]
        Format::Collada => Err(foreign::left_out(path, "is a COLLADA file", "collada")),
        Format::Urdf if cfg!(feature = "urdf") => {
            Err(Error::malformed(path, None, "is a robot, and a link's mesh must be a model"))
        }
        Format::Urdf => Err(foreign::left_out(path, "is a URDF file", "urdf")),
        Format::Shader => Err(Error::malformed(path, None, "is a shader, and a `mesh` must be a model")),
        Format::Scene => Err(Error::malformed(path, None, "is a scene file, and an object's `mesh` must be a model")),
    }
}
