//! Laying a material table over an object's own materials.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use softshade_core::error::Result;
use softshade_core::picture::Color;
use softshade_core::scene::{Filters, Material, Object, Reflection, Slot, Texture, Transparency, Variants};

use super::materials::{Maps, MaterialTable, Shaders, in_table, read_maps, read_shaders};
use super::values::{OneOr, Read, given};
use crate::files::Files;
use crate::text::short_name;

/// A material table with its pictures read.
pub(super) struct Paint {
    name: String,
    table: MaterialTable,
    maps: Maps,
    shaders: Shaders,
    /// By the address of what it was laid over, which is held so that nothing else can take its place.
    made: HashMap<usize, [Arc<Material>; 2]>,
    made_variants: HashMap<usize, [Arc<Variants>; 2]>,
}

pub(super) fn build(
    files: &mut Files,
    scene_file: &Path,
    tables: BTreeMap<String, MaterialTable>,
) -> Result<BTreeMap<String, Paint>> {
    let maps = read_maps(files, scene_file, &tables)?;
    let paint = |((name, table), maps): ((String, MaterialTable), Maps)| {
        let shaders = read_shaders(files, scene_file, &table).map_err(|error| in_table(&name, error))?;
        let paint =
            Paint { name: name.clone(), table, maps, shaders, made: HashMap::new(), made_variants: HashMap::new() };
        paint.check().map_err(|error| in_table(&name, error))?;
        Ok((name, paint))
    };
    tables.into_iter().zip(maps).map(paint).collect()
}

impl Paint {
    /// Tells how many materials of variants it went through, as those take memory too.
    pub fn apply(&mut self, object: &mut Object) -> usize {
        static BLANK: LazyLock<[Arc<Material>; 2]> =
            LazyLock::new(|| [Material::default(), Material::matte(Color::WHITE)].map(Arc::new));
        if !self.inherits() {
            // Glass, and unlit vertex colours, are not dimmed by the default grey.
            let shows_colors = self.table.unlit == Some(true)
                && self.table.vertex_colors != Some(false)
                && !object.mesh.0.topology.faces.colors.is_empty();
            let is_glass = given(self.table.transmission).map_or(self.has(Slot::Transmission), |share| share > 0.0);
            object.materials = vec![BLANK[usize::from(shows_colors || is_glass)].clone()];
            object.variants = None;
        }
        object.materials.iter_mut().for_each(|material| *material = self.shared_over(material));

        let Some(variants) = &mut object.variants else { return 0 };
        let (address, mut count) = (Arc::as_ptr(variants).addr(), 0);
        if !self.made_variants.contains_key(&address) {
            let mut painted = Variants::clone(variants);
            for material in painted.materials_mut() {
                (*material, count) = (self.shared_over(material), count + 1);
            }
            self.made_variants.insert(address, [variants.clone(), Arc::new(painted)]);
        }
        *variants = self.made_variants[&address][1].clone();
        count
    }

    fn check(&self) -> Result<()> {
        let material = self.over(&Material::default());
        material.check()?;
        material.diffuse.check_scale("diffuse")?;
        material.sheen.check_scale("sheen")?;
        material.diffuse_transmission_color.check_scale("diffuse_transmission_color")?;
        material.attenuation_color.check_scale("attenuation_color")
    }

    fn inherits(&self) -> bool {
        self.table.inherit == Some(true)
    }

    fn has(&self, slot: Slot) -> bool {
        self.maps[slot as usize].is_some()
    }

    fn shared_over(&mut self, base: &Arc<Material>) -> Arc<Material> {
        let address = Arc::as_ptr(base).addr();
        if !self.made.contains_key(&address) {
            self.made.insert(address, [base.clone(), Arc::new(self.over(base))]);
        }
        self.made[&address][1].clone()
    }

    /// `base`, changed by the keys that are given.
    fn over(&self, base: &Material) -> Material {
        let table = &self.table;
        let keeps_color = table.diffuse.is_none() && !self.has(Slot::BaseColor);
        let gives_opacity = table.opacity.is_some() || self.has(Slot::Opacity);
        let mut material = Material {
            name: short_name(if self.inherits() { &base.name } else { &self.name }),
            vertex_colors: table.vertex_colors.unwrap_or(if self.inherits() {
                base.vertex_colors
            } else {
                table.diffuse.is_none()
            }),
            emission: self.color(table.emission, Slot::Emission).unwrap_or(base.emission),
            ambient: given(table.ambient).or(base.ambient.filter(|_| keeps_color)),
            diffuse: self.color(table.diffuse, Slot::BaseColor).unwrap_or(base.diffuse),
            specular: self.color(table.specular, Slot::Specular).unwrap_or(base.specular),
            shininess: given(table.shininess).unwrap_or(base.shininess),
            unlit: table.unlit.unwrap_or(base.unlit),
            normal_scale: given(table.normal_scale).unwrap_or(base.normal_scale),
            mapping: given(table.mapping).unwrap_or(base.mapping),
            cube_scale: given(table.cube_scale).unwrap_or(base.cube_scale),
            reflectance: given(table.reflectance).unwrap_or(base.reflectance),
            opacity: given(table.opacity).unwrap_or(base.opacity),
            transparency: match (given(table.cutout), base.transparency) {
                (Some(threshold), _) => Transparency::Cutout(threshold),
                (None, Transparency::Opaque) if gives_opacity => Transparency::Blend,
                (None, inherited) => inherited,
            },
            shader: self.shaders.fragment.clone().or_else(|| base.shader.clone()),
            vertex_shader: self.shaders.vertex.clone().or_else(|| base.vertex_shader.clone()),
            ..base.clone()
        };
        material.uniforms.extend(self.shaders.uniforms.iter().cloned());
        let implied = if self.set_pbr_terms(&mut material) { Reflection::Pbr } else { base.reflection };
        material.reflection = given(table.reflection).unwrap_or(implied);
        for (slot, own) in Slot::ALL.into_iter().zip(&self.maps) {
            *material.map_mut(slot) = own.as_ref().or(base.map(slot)).map(|map| self.place(map));
        }
        material
    }

    /// Tells whether the table gives any.
    fn set_pbr_terms(&self, material: &mut Material) -> bool {
        let table = &self.table;
        let numbers = [
            (&mut material.metallic, self.factor(table.metallic, Slot::MetallicRoughness)),
            (&mut material.roughness, self.factor(table.roughness, Slot::MetallicRoughness)),
            (&mut material.occlusion_strength, self.factor(table.occlusion_strength, Slot::Occlusion)),
            (&mut material.ior, given(table.ior)),
            (&mut material.specular_weight, self.factor(table.specular_weight, Slot::SpecularWeight)),
            (&mut material.clearcoat, self.factor(table.clearcoat, Slot::Clearcoat)),
            (&mut material.clearcoat_roughness, self.factor(table.clearcoat_roughness, Slot::ClearcoatRoughness)),
            (&mut material.clearcoat_normal_scale, self.factor(table.clearcoat_normal_scale, Slot::ClearcoatNormal)),
            (&mut material.sheen_roughness, self.factor(table.sheen_roughness, Slot::SheenRoughness)),
            (&mut material.transmission, self.factor(table.transmission, Slot::Transmission)),
            (&mut material.thickness, self.factor(table.thickness, Slot::Thickness)),
            (&mut material.attenuation_distance, given(table.attenuation_distance)),
            (&mut material.dispersion, given(table.dispersion)),
            (&mut material.diffuse_transmission, self.factor(table.diffuse_transmission, Slot::DiffuseTransmission)),
            (&mut material.iridescence, self.factor(table.iridescence, Slot::Iridescence)),
            (&mut material.iridescence_ior, given(table.iridescence_ior)),
            (&mut material.anisotropy, self.factor(table.anisotropy, Slot::Anisotropy)),
            (&mut material.anisotropy_rotation, given(table.anisotropy_rotation)),
        ];
        let colors = [
            (&mut material.specular_tint, self.color(table.specular_tint, Slot::SpecularTint)),
            (&mut material.sheen, self.color(table.sheen, Slot::Sheen)),
            (&mut material.attenuation_color, given(table.attenuation_color)),
            (
                &mut material.diffuse_transmission_color,
                self.color(table.diffuse_transmission_color, Slot::DiffuseTransmissionColor),
            ),
        ];
        let film = [(&mut material.iridescence_thickness, given(table.iridescence_thickness).map(OneOr::spread))];
        set_given(numbers) | set_given(colors) | set_given(film)
    }

    /// A colour that is left out lets its map show as it is.
    fn color(&self, key: Option<Read<Color>>, slot: Slot) -> Option<Color> {
        given(key).or(self.has(slot).then_some(Color::WHITE))
    }

    /// And so does a factor.
    fn factor(&self, key: Option<Read<f32>>, slot: Slot) -> Option<f32> {
        given(key).or(self.has(slot).then_some(1.0))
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
        let filter = given(table.filter).map_or(map.filter, Filters::from);
        Texture {
            wrap: given(table.wrap).map_or(map.wrap, OneOr::spread),
            filter: Filters { minified: given(table.min_filter).unwrap_or(filter.minified), ..filter },
            transform: [row(0), row(1)],
            ..map.clone()
        }
    }
}

/// Tells whether any value is given.
fn set_given<T, const N: usize>(fields: [(&mut T, Option<T>); N]) -> bool {
    let is_any_given = fields.iter().any(|(_, value)| value.is_some());
    for (field, value) in fields {
        if let Some(value) = value {
            *field = value;
        }
    }
    is_any_given
}
