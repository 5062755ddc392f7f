//! MTL material libraries.
//!
//! tobj's reader panics on the legal `Kd 0.5`, and loses a whole library over one rare line.

mod maps;

use std::path::Path;

use glam::Vec3;

use super::derived_maps::DerivedMaps;
use super::sources::Sources;
use super::statements::{Statements, not_a_number, number, without_comment};
use super::text::{excerpt, text};
use crate::error::{Error, Result};
use crate::picture::Color;
use crate::scene::{Material, Reflection, Texture};
use maps::Map;

/// A material as its file states it.
#[derive(Default)]
pub(super) struct Entry {
    pub name: String,
    emission: Option<Vec3>,
    ambient: Option<Vec3>,
    diffuse: Option<Vec3>,
    specular: Option<Vec3>,
    shininess: Option<f32>,
    illumination: Option<f32>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    /// In the order of [`MAP_KEYWORDS`].
    maps: [Option<Map>; 8],
    transmission: Option<Vec3>,
    /// The statements that are not read: each keyword, and the rest of its line.
    unread: Vec<(String, String)>,
}

const MAP_KEYWORDS: [&[&str]; 8] = [
    &["map_kd"],
    &["map_ks"],
    &["map_ke"],
    &["map_d"],
    &["norm", "map_kn"],
    &["bump", "map_bump"],
    &["map_pr"],
    &["map_pm"],
];

pub(super) fn read(sources: &mut Sources, path: &Path, model: &Path) -> Result<Vec<Entry>> {
    let bytes = sources.read(path)?;
    let mut entries: Vec<Entry> = Vec::new();
    for statement in Statements::new(&text(&bytes)) {
        let (written, rest) = statement.split();
        let keyword = written.to_ascii_lowercase();
        if keyword == "newmtl" {
            entries.push(Entry { name: rest.into(), ..Entry::default() });
        } else if let Some(entry) = entries.last_mut()
            && let Some(kind) = MAP_KEYWORDS.iter().position(|words| words.contains(&keyword.as_str()))
        {
            entry.maps[kind] = Map::parse(rest, &sources.finder, path, model);
        } else if let Some(entry) = entries.last_mut()
            && !entry.set(written, rest).map_err(|cause| Error::malformed(path, statement.line, cause))?
        {
            sources.warn(path, format!("skipped a `{keyword}` line that holds no usable value"), 1);
        }
    }
    Ok(entries)
}

/// Some exporters write `d 0` for opaque. Nobody means every material to be invisible.
pub(super) fn mend_invisibility(sources: &mut Sources, model: &Path, entries: &mut [Entry]) {
    if entries.iter().all(|entry| entry.dissolve == Some(0.0)) {
        entries.iter_mut().for_each(|entry| entry.dissolve = Some(1.0));
        sources.warn(model, "drew its materials opaque, though every one says `d 0`", usize::from(!entries.is_empty()));
    }
}

impl Entry {
    /// `false` if the keyword is known and its value cannot be used.
    fn set(&mut self, keyword: &str, rest: &str) -> std::result::Result<bool, String> {
        let (color, scalar) = match keyword.to_ascii_lowercase().as_str() {
            "ke" => (Some(&mut self.emission), None),
            "ka" => (Some(&mut self.ambient), None),
            "kd" => (Some(&mut self.diffuse), None),
            "ks" => (Some(&mut self.specular), None),
            "ns" => (None, Some(&mut self.shininess)),
            "illum" => (None, Some(&mut self.illumination)),
            "pm" => (None, Some(&mut self.metallic)),
            "pr" => (None, Some(&mut self.roughness)),
            "d" => (None, Some(&mut self.dissolve)),
            "tr" => (None, Some(&mut self.transparency)),
            "tf" if !rest.contains(|c: char| c == ',' || c.is_alphabetic()) => (Some(&mut self.transmission), None),
            _ => {
                self.unread.push((keyword.into(), without_comment(rest).into()));
                return Ok(true);
            }
        };
        let words = || without_comment(rest).split_ascii_whitespace().filter(|word| *word != "-halo");
        // Skipping these would quietly lose every colour in the file.
        if let Some(word) = words().find(|word| word.contains(',')) {
            return Err(not_a_number(word));
        }
        let usable = |word| number(word).filter(|value| value.is_finite()).map(|value| value.clamp(0.0, 1e6) as f32);
        match (words().map(usable).collect::<Option<Vec<f32>>>().as_deref(), color, scalar) {
            (Some(&[grey]), Some(color), _) => *color = Some(Vec3::splat(grey)),
            (Some(&[red, green, blue, ..]), Some(color), _) => *color = Some(Vec3::new(red, green, blue)),
            (Some(&[value, ..]), _, Some(scalar)) => *scalar = Some(value),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        self.maps.iter().flatten()
    }

    /// The statements that are not read and would have changed the look. Exporters write the neutral ones
    /// on everything.
    pub fn ignored(&self) -> impl Iterator<Item = String> {
        let matters = |(keyword, value): &&(String, String)| match keyword.to_ascii_lowercase().as_str() {
            // Only these two illumination models refract.
            "ni" => matches!(self.illumination, Some(6.0 | 7.0)) && number(value) != Some(1.0),
            // They qualify other statements.
            "pcr" | "anisor" | "sharpness" => false,
            "map_ka" => self.maps[0].as_ref().is_none_or(|diffuse| !value.contains(&diffuse.written)),
            _ => !value.split_ascii_whitespace().all(|word| number(word) == Some(0.0)),
        };
        // To the specification, `Tf 1 1 1` lets all light through, and to Maya and 3ds Max none. So it is not read.
        let neutral = [0.0, 1.0, self.dissolve.unwrap_or(1.0)].map(Vec3::splat);
        let filter = self.transmission.filter(|filter| !neutral.contains(filter)).map(|_| "Tf");
        let options = self.maps().flat_map(|map| map.ignored.iter().copied());
        self.unread
            .iter()
            .filter(matters)
            .map(|(keyword, _)| keyword.as_str())
            .chain(filter)
            .chain(options)
            .map(excerpt)
    }

    /// The textures must have been read.
    pub fn material(
        &self,
        sources: &mut Sources,
        derived: &mut DerivedMaps,
        model: &Path,
        has_vertex_colors: bool,
    ) -> Result<Material> {
        let picture = |map: &Map| sources.texture(map.path.as_ref()?);
        let [texture, specular_map, emission_map, opacity_map, normals, bumps, roughness_map, metallic_map] =
            self.maps.each_ref().map(|map| map.as_ref().and_then(|map| Some(map.place(picture(map)?))));
        let [.., norm, bump, _, _] = &self.maps;
        let metallic_roughness_map =
            derived.metallic_roughness(sources, model, [roughness_map.clone(), metallic_map.clone()])?;
        // Pix4D writes no colour beside a map, and Maya writes black. Both mean the map as it is.
        let under = |color: Option<Vec3>, map: &Option<Map>, found: &Option<Texture>, without: Vec3| match color
            .filter(|&color| color != Vec3::ZERO)
        {
            Some(color) => Color(color),
            None if found.is_some() => Color::WHITE,
            None => Color(color.filter(|_| map.is_none()).unwrap_or(without)),
        };
        let plain = Material::matte(if has_vertex_colors { Color::WHITE } else { Material::default().diffuse });
        let specular = under(self.specular, &self.maps[1], &specular_map, Vec3::ZERO);
        let mut material = Material {
            name: self.name.clone(),
            diffuse: under(self.diffuse, &self.maps[0], &texture, plain.diffuse.0),
            emission: under(self.emission, &self.maps[2], &emission_map, Vec3::ZERO),
            // MeshLab writes `Tr 1` on what is opaque.
            opacity: self
                .dissolve
                .or(self.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share))
                .map_or(1.0, |share| share.min(1.0)),
            // Blender names the colour texture again as `map_d`, and its alpha must count only once.
            opacity_map: opacity_map.filter(|map| texture.as_ref().is_none_or(|texture| texture.image != map.image)),
            normal_scale: if normals.is_some() { norm } else { bump }.as_ref().map_or(1.0, |map| map.strength),
            normal_map: normals.or_else(|| Some(derived.normals(bumps?))),
            texture,
            specular_map,
            emission_map,
            metallic_roughness_map,
            ..plain
        };
        // As with colours, a factor that is absent or zero leaves its map as it is.
        let factor = |factor: Option<f32>, map: Option<Texture>| {
            map.map_or(factor, |_| factor.filter(|&share| share > 0.0).or(Some(1.0)))
        };
        let (metallic, roughness) = (factor(self.metallic, metallic_map), factor(self.roughness, roughness_map));
        if metallic.or(roughness).is_some() {
            material.reflection = Reflection::Pbr;
            material.metallic = metallic.map_or(material.metallic, |share| share.min(1.0));
            material.roughness = roughness.map_or(material.roughness, |share| share.min(1.0));
        }
        // Exporters write `Ka 1 1 1` or `Ka 0 0 0` on everything. Neither may wash out or blacken the colour.
        material.ambient =
            self.ambient.filter(|&ambient| ambient != Vec3::ZERO).map(|ambient| Color(ambient.min(material.diffuse.0)));
        material.shininess = self.shininess.unwrap_or(material.shininess);
        // `Ns 0` is how exporters say fully rough. As an exponent it would add white all over.
        if material.shininess >= 1.0 && self.illumination.is_none_or(|model| model >= 2.0) {
            material.specular = specular;
        }
        Ok(material)
    }
}
