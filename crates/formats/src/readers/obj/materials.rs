//! From an OBJ's `usemtl` and `mtllib` lines to its materials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::scene::Material;

use super::mtl::{self, Entry};
use crate::asset::derived_maps::DerivedMaps;
use crate::asset::{WrittenMaterial, renumber_materials};
use crate::files::{Files, Image};
use crate::readers::statements::without_comment;
use crate::text::excerpt;

/// The names in order of first use, numbered from 1. Number 0 is for faces that name none.
#[derive(Default)]
pub(super) struct MaterialNames {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl MaterialNames {
    pub fn number(&mut self, name: &str) -> u32 {
        // Blender writes `(null)` for a face without a material.
        if without_comment(name).is_empty() || name == "(null)" {
            return 0;
        }
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as u32
        })
    }

    /// Forgets the names that no face takes. Number 0 keeps its meaning.
    pub fn keep_used(&mut self, of_face: &mut Vec<u32>) {
        of_face.push(0);
        let used = renumber_materials(of_face, self.names.len() + 1);
        of_face.pop();
        self.names = used[1..].iter().map(|number| std::mem::take(&mut self.names[number - 1])).collect();
    }

    /// The material of each number.
    pub fn resolve<'a>(
        &self,
        files: &mut Files,
        model: &Path,
        libraries: impl Iterator<Item = &'a String>,
        has_vertex_colors: bool,
    ) -> Result<Vec<WrittenMaterial>> {
        let warnings_before = files.warnings.len();
        let mut entries = Vec::new();
        for path in find_libraries(files, model, libraries) {
            files.libraries.push(path.clone());
            match mtl::read(files, &path, model) {
                Ok(read) => entries.extend(read),
                Err(error @ Error::Read { .. }) => files.warn(model, error.to_string(), 1),
                Err(error) => return Err(error),
            }
        }
        let already_explained = entries.is_empty() && files.warnings.len() > warnings_before;
        mtl::mend_invisibility(files, model, &mut entries);

        // Where a name is defined twice, the first wins.
        let index = |key: fn(&str) -> String| {
            entries.iter().rev().map(|entry| (key(&entry.name), entry)).collect::<HashMap<_, _>>()
        };
        let (exactly, loosely) = (index(str::to_owned), index(loose));
        // Scanners write one material and never name it.
        let unnamed = entries.first().filter(|_| entries.len() == 1 && self.numbers.is_empty());
        let named: Vec<Option<&Entry>> =
            self.names.iter().map(|name| exactly.get(name).or_else(|| loosely.get(&loose(name))).copied()).collect();
        if !already_explained {
            let undefined: Vec<String> = self
                .names
                .iter()
                .zip(&named)
                .filter(|(_, entry)| entry.is_none())
                .map(|(name, _)| excerpt(name))
                .collect();
            files.warn_of(model, "no library defines the material", &undefined);
        }
        let used = || std::iter::once(unnamed).chain(named.iter().copied());
        let mut seen = HashSet::new();
        let distinct: Vec<&Entry> = used().flatten().filter(|&entry| seen.insert(std::ptr::from_ref(entry))).collect();
        let ignored: Vec<String> = distinct.iter().flat_map(|entry| entry.ignored()).collect();
        files.warn_of(model, "ignored the material statement", &ignored);
        let maps = distinct.into_iter().flat_map(Entry::maps);
        let images = Vec::from_iter(maps.map(|map| Image::File(map.written.as_str().into(), map.path.clone())));
        files.read_images(model, &images, Vec::new())?;

        let names =
            std::iter::once(unnamed.map_or("", |entry| &entry.name)).chain(self.names.iter().map(String::as_str));
        let mut derived = DerivedMaps::default();
        let material = |(entry, name): (Option<&Entry>, &str)| {
            let mut written = match entry {
                Some(entry) => entry.material(files, &mut derived, model, has_vertex_colors)?,
                None => Material::studio_for(has_vertex_colors).into(),
            };
            written.material.name = name.into();
            Ok(written)
        };
        used().zip(names).map(material).collect()
    }
}

/// A name without case, quotes or a comment. 3ds Max's `Material #25` has no comment: no space follows its `#`.
fn loose(name: &str) -> String {
    name.split("# ").next().unwrap_or(name).trim().trim_matches('"').to_lowercase()
}

/// A line holds one name, perhaps with spaces in it, or several names.
fn find_libraries<'a>(files: &mut Files, model: &Path, lines: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
    let (mut libraries, mut paths) = (Vec::new(), HashSet::new());
    let (mut seen, mut lost) = (HashSet::new(), Vec::new());
    for line in lines.filter(|line| !without_comment(line).is_empty() && seen.insert(*line)) {
        let names = without_comment(line);
        let whole = files.find(model, line).or_else(|| files.find(model, names));
        let words: Vec<&str> =
            if names.contains('"') { names.split('"').collect() } else { names.split_whitespace().collect() };
        let words = words.into_iter().filter(|word| whole.is_none() && !word.trim().is_empty());
        let mut found: Vec<(&str, Option<PathBuf>)> = words.map(|word| (word, files.find(model, word))).collect();
        if found.iter().all(|(_, path)| path.is_none()) {
            found = vec![(names, whole)];
        }
        for (name, path) in found {
            match path {
                Some(path) if paths.insert(files.identity(&path)) => libraries.push(path),
                Some(_) => {}
                None => lost.push(files.sought(name)),
            }
        }
    }
    files.warn_of(model, "cannot find the material library", &lost);
    libraries
}
