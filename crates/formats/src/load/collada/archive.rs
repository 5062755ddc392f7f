//! ZAE and KMZ: a ZIP archive of a COLLADA file and its textures.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::Path;

use softshade_core::error::{Error, Result};
use zip::ZipArchive;

use crate::load::sources::Sources;
use crate::load::text::excerpt;

pub(super) struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Each entry's, in lower case.
    names: Vec<String>,
    /// By whole name, and by its last part.
    entries: HashMap<String, usize>,
    /// The folder of the COLLADA file.
    folder: String,
}

impl<'a> Archive<'a> {
    pub fn open(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| Error::malformed(path, None, format_args!("is no whole ZAE or KMZ archive: {cause}")))?;
        let name = |nth| Some(plain(zip.name_for_index(nth)?.ok()?.as_ref()));
        let names: Vec<String> = (0..zip.len()).map(|nth| name(nth).unwrap_or_default()).collect();
        let all = || names.iter().map(String::as_str).zip(0..names.len()).rev();
        let entries = all().map(|(name, nth)| (last_part(name), nth)).chain(all());
        let entries = entries.map(|(name, nth)| (name.into(), nth)).collect();
        Ok(Self { path, zip, names, entries, folder: String::new() })
    }

    /// The entry that the manifest names, or else the first COLLADA file. Names are then sought from its folder.
    pub fn enter(&mut self, named: Option<&str>) -> Result<usize> {
        let first = || self.names.iter().position(|name| is_model(name));
        let entry = named.and_then(|name| self.find(name)).or_else(first);
        let entry = entry.ok_or_else(|| Error::malformed(self.path, None, "is an archive with no .dae file in it"))?;
        let name = &self.names[entry];
        self.folder = name[..name.len() - last_part(name).len()].into();
        Ok(entry)
    }

    /// The COLLADA files beside this one, which a KMZ would place on the globe.
    pub fn other_models(&self, entry: usize) -> Vec<String> {
        let is_kmz = self.names.iter().any(|name| name.ends_with(".kml"));
        let others = self.names.iter().enumerate().filter(|&(nth, name)| is_kmz && nth != entry && is_model(name));
        others.map(|(_, name)| excerpt(name)).collect()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = plain(name);
        self.entries.get(&format!("{}{name}", self.folder)).or(self.entries.get(last_part(&name))).copied()
    }

    pub fn unpack(&mut self, sources: &mut Sources, entry: usize) -> Result<Vec<u8>> {
        let fault = |cause: &dyn std::fmt::Display| {
            Error::malformed(self.path, None, format_args!("cannot unpack {}: {cause}", excerpt(&self.names[entry])))
        };
        let packed = self.zip.by_index(entry).map_err(|cause| fault(&cause))?;
        let (size, mut bytes) = (packed.size(), Vec::new());
        sources.unpack(self.path, size)?;
        // One byte more, so that the reader reaches the end and tests the checksum.
        packed.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| fault(&cause))?;
        if bytes.len() as u64 > size { Err(fault(&"it is larger than the archive states")) } else { Ok(bytes) }
    }
}

fn is_model(name: &str) -> bool {
    name.ends_with(".dae") && !name.starts_with("__macosx/")
}

fn plain(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches("./").to_lowercase()
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
