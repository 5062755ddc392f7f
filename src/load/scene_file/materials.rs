//! A scene file's `[material.NAME]` tables.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::files;
use super::values::{OneOr, Read, given};
use crate::error::{Error, Result};
use crate::load::sources::Sources;
use crate::load::text::short_name;
use crate::picture::Color;
use crate::scene::{Filter, Material, Object, Reflection, Texture, Transparency, Wrap};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a name, such as [material.clay]")]
pub(super) struct MaterialTable {
    inherit: Option<bool>,
    emission: Option<Read<Color>>,
    ambient: Option<Read<Color>>,
    diffuse: Option<Read<Color>>,
    specular: Option<Read<Color>>,
    shininess: Option<Read<f32>>,
    reflection: Option<Read<Reflection>>,
    metallic: Option<Read<f32>>,
    roughness: Option<Read<f32>>,
    metallic_roughness_map: Option<String>,
    unlit: Option<bool>,
    vertex_colors: Option<bool>,
    opacity: Option<Read<f32>>,
    cutout: Option<Read<f32>>,
    texture: Option<String>,
    specular_map: Option<String>,
    emission_map: Option<String>,
    normal_map: Option<String>,
    opacity_map: Option<String>,
    normal_scale: Option<Read<f32>>,
    wrap: Option<Read<OneOr<Wrap, 2>>>,
    filter: Option<Read<Filter>>,
    min_filter: Option<Read<Filter>>,
    uv_scale: Option<Read<OneOr<f32, 2>>>,
    uv_offset: Option<Read<[f32; 2]>>,
}

pub(super) fn build(
    sources: &mut Sources,
    scene_file: &Path,
    tables: BTreeMap<String, MaterialTable>,
) -> Result<BTreeMap<String, Paint>> {
    let in_table = |name: &str, error: Error| error.within(format_args!("material.{name}"));
    let find = |(name, table): (&String, &MaterialTable)| {
        table.find_maps(sources, scene_file).map_err(|error| in_table(name, error))
    };
    let paths: Vec<[Option<PathBuf>; 6]> = tables.iter().map(find).collect::<Result<_>>()?;
    if let Some(fault) =
        sources.read_textures(paths.iter().flatten().flatten().map(PathBuf::as_path))?.into_iter().next()
    {
        return Err(fault);
    }
    let paint = |((name, table), paths): ((String, MaterialTable), [Option<PathBuf>; 6])| {
        let maps = paths.map(|path| sources.texture(&path?));
        let paint = Paint { name: name.clone(), table, maps, made: HashMap::new() };
        let material = paint.over(&Material::default());
        material.check().and(material.diffuse.check_scale("diffuse")).map_err(|error| in_table(&name, error))?;
        Ok((name, paint))
    };
    tables.into_iter().zip(paths).map(paint).collect()
}

impl MaterialTable {
    fn find_maps(&self, sources: &Sources, scene_file: &Path) -> Result<[Option<PathBuf>; 6]> {
        let find = |key, written: &Option<String>| {
            written.as_deref().map(|written| files::find(sources, scene_file, key, written)).transpose()
        };
        Ok([
            find("texture", &self.texture)?,
            find("specular_map", &self.specular_map)?,
            find("emission_map", &self.emission_map)?,
            find("normal_map", &self.normal_map)?,
            find("opacity_map", &self.opacity_map)?,
            find("metallic_roughness_map", &self.metallic_roughness_map)?,
        ])
    }
}

/// A material table with its pictures read.
pub(super) struct Paint {
    name: String,
    table: MaterialTable,
    maps: [Option<Texture>; 6],
    /// By the address of the material that it was laid over, which is held so that no other can take its place.
    made: HashMap<usize, [Arc<Material>; 2]>,
}

impl Paint {
    pub fn apply(&mut self, object: &mut Object) {
        static BLANK: LazyLock<[Arc<Material>; 2]> =
            LazyLock::new(|| [Material::default(), Material::matte(Color::WHITE)].map(Arc::new));
        if !self.inherits() {
            // Unlit vertex colours show as they are, not times the default grey.
            let shows_colors = self.table.unlit == Some(true)
                && self.table.vertex_colors != Some(false)
                && !object.mesh.0.topology.faces.colors.is_empty();
            object.materials = vec![BLANK[usize::from(shows_colors)].clone()];
        }
        for material in &mut object.materials {
            let address = Arc::as_ptr(material).addr();
            if !self.made.contains_key(&address) {
                self.made.insert(address, [material.clone(), Arc::new(self.over(material))]);
            }
            *material = self.made[&address][1].clone();
        }
    }

    fn inherits(&self) -> bool {
        self.table.inherit == Some(true)
    }

    /// `base`, changed by the keys that are given.
    fn over(&self, base: &Material) -> Material {
        let Self { table, maps: [texture, specular_map, emission_map, normal_map, opacity_map, finish_map], .. } = self;
        let map =
            |own: &Option<Texture>, base: &Option<Texture>| own.as_ref().or(base.as_ref()).map(|map| self.place(map));
        // A colour or factor that is left out lets its map show as it is.
        let color =
            |key, map: &Option<Texture>, base| given(key).unwrap_or(if map.is_some() { Color::WHITE } else { base });
        let factor = |key, base| given(key).unwrap_or(if finish_map.is_some() { 1.0 } else { base });
        let implies_pbr = table.metallic.is_some() || table.roughness.is_some() || finish_map.is_some();
        let keeps_color = table.diffuse.is_none() && texture.is_none();
        let transparency = match (given(table.cutout), base.transparency) {
            (Some(threshold), _) => Transparency::Cutout(threshold),
            (None, Transparency::Opaque) if table.opacity.is_some() || opacity_map.is_some() => Transparency::Blend,
            (None, inherited) => inherited,
        };
        Material {
            name: short_name(if self.inherits() { &base.name } else { &self.name }),
            vertex_colors: table.vertex_colors.unwrap_or(if self.inherits() {
                base.vertex_colors
            } else {
                table.diffuse.is_none()
            }),
            emission: color(table.emission, emission_map, base.emission),
            ambient: given(table.ambient).or(base.ambient.filter(|_| keeps_color)),
            diffuse: color(table.diffuse, texture, base.diffuse),
            specular: color(table.specular, specular_map, base.specular),
            shininess: given(table.shininess).unwrap_or(base.shininess),
            reflection: given(table.reflection).unwrap_or(if implies_pbr { Reflection::Pbr } else { base.reflection }),
            metallic: factor(table.metallic, base.metallic),
            roughness: factor(table.roughness, base.roughness),
            metallic_roughness_map: map(finish_map, &base.metallic_roughness_map),
            unlit: table.unlit.unwrap_or(base.unlit),
            normal_scale: given(table.normal_scale).unwrap_or(base.normal_scale),
            opacity: given(table.opacity).unwrap_or(base.opacity),
            transparency,
            texture: map(texture, &base.texture),
            specular_map: map(specular_map, &base.specular_map),
            emission_map: map(emission_map, &base.emission_map),
            normal_map: map(normal_map, &base.normal_map),
            opacity_map: map(opacity_map, &base.opacity_map),
            ..base.clone()
        }
    }

    /// The table's scale and offset follow any that the map has.
    fn place(&self, map: &Texture) -> Texture {
        let table = &self.table;
        let (scale, offset) =
            (given(table.uv_scale).map_or([1.0; 2], OneOr::spread), given(table.uv_offset).unwrap_or_default());
        let row = |axis: usize| {
            let [a, b, c] = map.transform[axis].map(|part| part * scale[axis]);
            [a, b, c + offset[axis]]
        };
        Texture {
            wrap: given(table.wrap).map_or(map.wrap, OneOr::spread),
            filter: given(table.filter).unwrap_or(map.filter),
            min_filter: given(table.min_filter).or(map.min_filter.filter(|_| table.filter.is_none())),
            transform: [row(0), row(1)],
            ..map.clone()
        }
    }
}
