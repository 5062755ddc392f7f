//! ZAE and KMZ: a ZIP archive of a COLLADA file and its textures.

use std::path::Path;

use softshade_core::error::{Error, Result};

use super::images::file_name;
use crate::files::{Archive, Files};
use crate::readers::xml::Document;
use crate::text::{excerpt, xml_text};

pub(super) struct Package<'a> {
    pub archive: Archive<'a>,
    /// The name of the COLLADA file: the one that the manifest names, or else the first.
    pub model: String,
}

impl<'a> Package<'a> {
    pub fn open(files: &mut Files, path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let mut archive = Archive::open(path, bytes, "ZAE or KMZ", key)?;
        let manifest = archive.find("", "manifest.xml").map(String::from);
        let named = manifest.map(|name| archive.unpack(files, &name)).transpose()?.and_then(|manifest| {
            let manifest = xml_text(&manifest);
            let manifest = Document::parse(files, path, &manifest).ok()?;
            archive.find("", &key(&file_name(manifest.root().text().split('#').next()?)))
        });
        let names = archive.names.iter().map(String::as_str);
        let models = names.clone().filter(|name| name.ends_with(".dae") && !name.starts_with("__macosx/"));
        let model = named.or(models.clone().next());
        let model = model.ok_or_else(|| Error::malformed(path, None, "is an archive with no .dae file in it"))?;
        // A KMZ would place the others on the globe.
        let is_kmz = names.into_iter().any(|name| name.ends_with(".kml"));
        let others = models.filter(|&name| is_kmz && name != model).map(excerpt);
        files.warn_of(path, "drew its first model alone, without", &Vec::from_iter(others));
        Ok(Self { model: model.into(), archive })
    }

    /// The name of the entry that the model means.
    pub fn find(&self, written: &str) -> Option<String> {
        self.archive.find(&self.model, &key(written)).map(String::from)
    }
}

fn key(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches("./").to_lowercase()
}
