//! Telling a file's format.

use std::path::Path;

use softshade_core::error::{Error, Result};

use super::foreign::{Foreign, after_prolog};
use super::statements::Statements;
use super::{off, pcd, stl, xyz};
use crate::text::{beginning, text};

/// The extensions, in lower case, that surely mean a model which [`load`](crate::load) reads. It also reads point
/// tables under names that say less, such as `.csv` and `.txt`.
pub const MODEL_EXTENSIONS: &[&str] = &[
    "3mf", "dae", "fbx", "glb", "gltf", "kmz", "las", "laz", "obj", "off", "pcd", "ply", "pts", "ptx", "splat", "spz",
    "step", "stl", "stp", "urdf", "xyz", "xyzn", "xyzrgb", "zae",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Scene,
    Obj,
    Stl,
    Ply,
    ThreeMf,
    Gltf,
    Fbx,
    Collada,
    Off,
    Xyz,
    Pcd,
    Las,
    Splat,
    Spz,
    Step,
    Urdf,
    Shader,
}

impl Format {
    /// Roughly, while a file is parsed, beside the file itself and all that counts as unpacked.
    pub fn bytes_taken_per_byte(self, bytes: &[u8]) -> usize {
        match self {
            Self::Gltf if bytes.starts_with(b"glTF") => 0,
            Self::ThreeMf | Self::Fbx | Self::Spz | Self::Step => 0,
            Self::Stl | Self::Collada => 2,
            Self::Gltf | Self::Obj | Self::Off | Self::Las | Self::Splat => 4,
            Self::Ply if memchr::memmem::find(&bytes[..bytes.len().min(4096)], b"f_rest_44").is_some() => 2,
            Self::Ply | Self::Xyz | Self::Pcd => 6,
            _ => 16,
        }
    }

    /// By extension in any case, and then by content. An unmistakable signature beats a wrong extension.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: String| Err(Error::malformed(path, None, cause));
        let start = text(&bytes[..bytes.len().min(1 << 16)]);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let first_line = start.trim_start().lines().next().unwrap_or_default().trim();
        let is_stl = stl::has_binary_length(bytes);
        // IFC is written in STEP's syntax.
        let is_ifc = first_line.starts_with("ISO-10303-21") && start.contains("(('IFC");
        let (signed, named) = (
            if is_ifc { Foreign::by_extension("ifc") } else { Foreign::by_signature(&start) },
            Foreign::by_extension(&extension),
        );
        let is_binary = start.contains('\0');
        // The guesses below could mistake binary data or an archive for a format of ours.
        if let Some(foreign) =
            signed.or(named.filter(|_| is_binary && !bytes.starts_with(b"glTF") && !bytes.starts_with(b"ply")))
            && !is_stl
        {
            return refuse(foreign.refusal());
        }
        if bytes.starts_with(b"PK\x03\x04") && !is_stl {
            #[cfg(any(feature = "3mf", feature = "collada"))]
            if let Some(format) = super::zipped::format_of(bytes) {
                return format.or_else(refuse);
            }
            return match extension.as_str() {
                "dae" | "zae" | "kmz" => Ok(Self::Collada),
                "3mf" => Ok(Self::ThreeMf),
                _ if cfg!(any(feature = "3mf", feature = "collada")) => {
                    refuse("is a ZIP archive that is damaged or cut short".into())
                }
                _ => refuse(
                    "is a ZIP archive, and this softshade was built without the features `3mf` and `collada`".into(),
                ),
            };
        }
        Ok(match extension.as_str() {
            _ if bytes.is_empty() => return refuse("is empty, so there is nothing to draw".into()),
            "stl" if is_stl => Self::Stl,
            _ if first_line.starts_with("version https://git-lfs") => {
                return refuse("is a Git LFS pointer; fetch the file with `git lfs pull`".into());
            }
            _ if bytes.starts_with(b"glTF") => Self::Gltf,
            _ if first_line.eq_ignore_ascii_case("ply") => Self::Ply,
            _ if bytes.starts_with(b"LASF") && is_binary && !is_stl => Self::Las,
            _ if bytes.starts_with(b"NGSP") && !is_stl => Self::Spz,
            _ if first_line.starts_with("ISO-10303-21") && !is_stl => Self::Step,
            _ if pcd::has_signature(&start) && !is_stl => Self::Pcd,
            _ if !is_stl && ["Kaydara FBX Binary", "; FBX "].iter().any(|mark| first_line.starts_with(mark)) => {
                Self::Fbx
            }
            _ if after_prolog(&start).starts_with("<COLLADA") && !is_stl => Self::Collada,
            _ if after_prolog(&start).starts_with("<robot") && !is_stl => Self::Urdf,
            "urdf" | "xacro" if first_line.starts_with('<') => Self::Urdf,
            "toml" => Self::Scene,
            "frag" | "fs" | "fsh" | "glsl" if !is_binary => Self::Shader,
            "vert" | "vs" | "vsh" if !is_binary => {
                return refuse(
                    "is a vertex shader; open the fragment shader of its name, or give it as `vertex_shader`".into(),
                );
            }
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "pcd" => Self::Pcd,
            "las" | "laz" => Self::Las,
            "splat" => Self::Splat,
            "spz" => Self::Spz,
            "step" | "stp" => Self::Step,
            "3mf" => Self::ThreeMf,
            "gltf" | "glb" => Self::Gltf,
            "fbx" if is_binary && !is_stl => Self::Fbx,
            "dae" | "zae" if first_line.starts_with('<') => Self::Collada,
            _ if is_stl || first_line.to_lowercase().starts_with("solid") => Self::Stl,
            _ if is_binary && stl::was_streamed(bytes) => Self::Stl,
            _ if first_line.starts_with('{') => Self::Gltf,
            _ if start.contains("[[object]]") => Self::Scene,
            _ if Statements::new(&start).any(|statement| statement.split().0 == "v") => Self::Obj,
            _ if extension == "fbx" || start.contains("FBXHeaderExtension:") => Self::Fbx,
            _ if !is_binary && off::has_keyword(&start) => Self::Off,
            "off" if !is_binary || off::has_keyword(&start) => Self::Off,
            "xyz" | "xyzn" | "xyzrgb" | "pts" | "ptx" if !is_binary => Self::Xyz,
            _ if !is_binary && named.is_none() && xyz::looks_like_points(&start) => Self::Xyz,
            _ => {
                let content = beginning(if is_binary { "\0" } else { first_line });
                let unknown = || {
                    format!(
                        "is no OBJ, STL, PLY, 3MF, glTF, FBX, COLLADA, OFF, STEP, XYZ, PCD, LAS, URDF or scene file: {content}"
                    )
                };
                return refuse(named.map_or_else(unknown, Foreign::refusal));
            }
        })
    }
}
