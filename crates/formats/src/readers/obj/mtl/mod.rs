//! MTL material libraries.
//!
//! tobj's reader panics on the legal `Kd 0.5`, and loses a whole library over one rare line.

mod maps;
mod material;

use std::path::Path;

use glam::Vec3;
use softshade_core::error::{Error, Result};

use crate::files::Files;
use crate::readers::statements::{Statements, not_a_number, number, without_comment};
use crate::text::{excerpt, text};
use maps::{Map, Role};

/// A material as its file states it.
#[derive(Default)]
pub(super) struct Entry {
    pub name: String,
    is_from_blender: bool,
    emission: Option<Vec3>,
    ambient: Option<Vec3>,
    diffuse: Option<Vec3>,
    specular: Option<Vec3>,
    shininess: Option<f32>,
    illumination: Option<f32>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    clearcoat: Option<f32>,
    clearcoat_roughness: Option<f32>,
    sheen: Option<f32>,
    ior: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    /// By role.
    maps: [Option<Map>; Role::COUNT],
    transmission: Option<Vec3>,
    /// The statements that are not read: each keyword, and the rest of its line.
    unread: Vec<(String, String)>,
}

pub(super) fn read(files: &mut Files, path: &Path, model: &Path) -> Result<Vec<Entry>> {
    let bytes = files.read(path)?;
    let mut entries: Vec<Entry> = Vec::new();
    let text = text(&bytes);
    let is_from_blender = text.starts_with("# Blender");
    for statement in Statements::new(&text) {
        let (written, rest) = statement.split();
        let keyword = written.to_ascii_lowercase();
        if keyword == "newmtl" {
            entries.push(Entry { name: rest.into(), is_from_blender, ..Entry::default() });
        } else if let Some(entry) = entries.last_mut()
            && let Some(role) = Role::of(&keyword, rest, is_from_blender)
        {
            entry.maps[role as usize] = Map::parse(rest, files, path, model);
        } else if let Some(entry) = entries.last_mut()
            && !entry.set(written, rest).map_err(|cause| Error::malformed(path, statement.line, cause))?
        {
            files.warn(path, format!("skipped a `{keyword}` line that holds no usable value"), 1);
        }
    }
    Ok(entries)
}

/// Some exporters write `d 0` for opaque. Nobody means every material to be invisible.
pub(super) fn mend_invisibility(files: &mut Files, model: &Path, entries: &mut [Entry]) {
    if entries.iter().all(|entry| entry.dissolve == Some(0.0)) {
        entries.iter_mut().for_each(|entry| entry.dissolve = Some(1.0));
        files.warn(model, "drew its materials opaque, though every one says `d 0`", usize::from(!entries.is_empty()));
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
            "pc" => (None, Some(&mut self.clearcoat)),
            "pcr" => (None, Some(&mut self.clearcoat_roughness)),
            "ps" => (None, Some(&mut self.sheen)),
            "ni" if number(without_comment(rest)).is_some() => (None, Some(&mut self.ior)),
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

    fn map(&self, role: Role) -> Option<&Map> {
        self.maps[role as usize].as_ref()
    }

    /// The statements that are not read and would have changed the look. Exporters write the neutral ones
    /// on everything.
    pub fn ignored(&self) -> impl Iterator<Item = String> {
        let matters = |(keyword, value): &&(String, String)| match keyword.to_ascii_lowercase().as_str() {
            // They qualify other statements.
            "ni" | "anisor" | "sharpness" => false,
            "map_ka" => self.map(Role::Diffuse).is_none_or(|diffuse| !value.contains(&diffuse.written)),
            _ => !value.split_ascii_whitespace().all(|word| number(word) == Some(0.0)),
        };
        let neutral = [0.0, 1.0, self.dissolve.unwrap_or(1.0)].map(Vec3::splat);
        let filter =
            self.transmission.filter(|filter| !neutral.contains(filter) && self.filter().is_none()).map(|_| "Tf");
        let options = self.maps().filter(|map| map.is_turbulent).map(|_| "-t");
        self.unread
            .iter()
            .filter(matters)
            .map(|(keyword, _)| keyword.as_str())
            .chain(filter)
            .chain(options)
            .map(excerpt)
    }
}
