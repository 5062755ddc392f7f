//! A scene file's `[material.NAME]` tables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use softshade_core::error::{Error, Result};
use softshade_core::picture::Color;
use softshade_core::scene::{Filter, Mapping, Reflection, Slot, Texture, Uniform, Wrap};
use softshade_core::shader::Shader;

use super::paths;
use super::values::{OneOr, Read};
use crate::files::Files;
use crate::settings::{FromValue, Source, Uniforms, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a name, such as [material.clay]")]
pub(super) struct MaterialTable {
    pub inherit: Option<bool>,
    pub emission: Option<Read<Color>>,
    pub ambient: Option<Read<Color>>,
    pub diffuse: Option<Read<Color>>,
    pub specular: Option<Read<Color>>,
    pub shininess: Option<Read<f32>>,
    pub reflection: Option<Read<Reflection>>,
    pub metallic: Option<Read<f32>>,
    pub roughness: Option<Read<f32>>,
    pub unlit: Option<bool>,
    pub vertex_colors: Option<bool>,
    pub opacity: Option<Read<f32>>,
    pub cutout: Option<Read<f32>>,
    pub normal_scale: Option<Read<f32>>,
    pub mapping: Option<Read<Mapping>>,
    pub cube_scale: Option<Read<[f32; 3]>>,
    pub reflectance: Option<Read<f32>>,

    pub occlusion_strength: Option<Read<f32>>,
    pub ior: Option<Read<f32>>,
    pub specular_weight: Option<Read<f32>>,
    pub specular_tint: Option<Read<Color>>,
    pub clearcoat: Option<Read<f32>>,
    pub clearcoat_roughness: Option<Read<f32>>,
    pub clearcoat_normal_scale: Option<Read<f32>>,
    pub sheen: Option<Read<Color>>,
    pub sheen_roughness: Option<Read<f32>>,
    pub transmission: Option<Read<f32>>,
    pub thickness: Option<Read<f32>>,
    pub attenuation_color: Option<Read<Color>>,
    pub attenuation_distance: Option<Read<f32>>,
    pub dispersion: Option<Read<f32>>,
    pub diffuse_transmission: Option<Read<f32>>,
    pub diffuse_transmission_color: Option<Read<Color>>,
    pub iridescence: Option<Read<f32>>,
    pub iridescence_ior: Option<Read<f32>>,
    pub iridescence_thickness: Option<Read<OneOr<f32, 2>>>,
    pub anisotropy: Option<Read<f32>>,
    pub anisotropy_rotation: Option<Read<f32>>,

    pub shader: Option<Read<Value>>,
    pub vertex_shader: Option<Read<Value>>,
    pub uniforms: Option<Read<Value>>,

    /// Each map's file, as it is written.
    #[serde(skip)]
    pub maps: Vec<(Slot, String)>,
    pub wrap: Option<Read<OneOr<Wrap, 2>>>,
    pub filter: Option<Read<Filter>>,
    pub min_filter: Option<Read<Filter>>,
    pub uv_scale: Option<Read<OneOr<f32, 2>>>,
    pub uv_offset: Option<Read<[f32; 2]>>,
}

/// A table's pictures, by slot.
pub(super) type Maps = [Option<Texture>; Slot::ALL.len()];

pub(super) fn in_table(name: &str, error: Error) -> Error {
    error.within(format_args!("material.{name}"))
}

/// For each table in turn. All are decoded at once.
pub(super) fn read_maps(
    files: &mut Files,
    scene_file: &Path,
    tables: &BTreeMap<String, MaterialTable>,
) -> Result<Vec<Maps>> {
    let find = |(name, table): (&String, &MaterialTable)| {
        let mut paths = [const { None }; Slot::ALL.len()];
        for (slot, written) in &table.maps {
            let path = paths::find(files, scene_file, slot.name(), written);
            paths[*slot as usize] = Some(path.map_err(|error| in_table(name, error))?);
        }
        Ok(paths)
    };
    let paths: Vec<_> = tables.iter().map(find).collect::<Result<_>>()?;
    match files
        .read_textures(&Vec::from_iter(paths.iter().flatten().flatten().map(PathBuf::as_path)))?
        .into_iter()
        .next()
    {
        Some(fault) => Err(fault),
        None => Ok(paths.into_iter().map(|paths| paths.map(|path| files.texture(&path?))).collect()),
    }
}

/// What a table's keys for shaders come to.
pub(super) struct Shaders {
    pub fragment: Option<Shader>,
    pub vertex: Option<Shader>,
    pub uniforms: Vec<(String, Uniform)>,
}

pub(super) fn read_shaders(files: &mut Files, scene_file: &Path, table: &MaterialTable) -> Result<Shaders> {
    fn read<T: FromValue>(
        files: &mut Files,
        scene_file: &Path,
        key: &'static str,
        value: &Option<Read<Value>>,
    ) -> Result<Option<T>> {
        let read = |Read(value): &Read<Value>| {
            T::from_value(value, &mut |written| paths::read(files, scene_file, key, written))
        };
        value.as_ref().map(read).transpose().map_err(|error| error.renamed(|_| Some(key)))
    }
    Ok(Shaders {
        fragment: read(files, scene_file, "shader", &table.shader)?.map(|Source::<false>(shader)| shader),
        vertex: read(files, scene_file, "vertex_shader", &table.vertex_shader)?.map(|Source::<true>(shader)| shader),
        uniforms: read(files, scene_file, "uniforms", &table.uniforms)?.map_or(Vec::new(), |Uniforms(all)| all),
    })
}
