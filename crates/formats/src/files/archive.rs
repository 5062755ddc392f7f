//! The entries of a ZIP archive, such as a 3MF, a ZAE or a KMZ.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::Path;

use softshade_core::error::{Error, Result};
use zip::ZipArchive;

use super::{Files, last_part};
use crate::text::excerpt;

pub(crate) struct Archive<'a> {
    /// Each entry's, as its format compares them.
    pub names: Vec<String>,
    path: &'a Path,
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The first entry of each name, and of each last part of one.
    by_name: HashMap<String, usize>,
    by_last_part: HashMap<String, usize>,
}

impl<'a> Archive<'a> {
    /// `kind` names the format, and `key` makes equal the names that it takes for the same.
    pub fn open(path: &'a Path, bytes: &'a [u8], kind: &str, key: fn(&str) -> String) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| Error::malformed(path, None, format_args!("is no whole {kind} archive: {cause}")))?;
        let name = |nth| Some(key(zip.name_for_index(nth)?.ok()?.as_ref()));
        let names = Vec::from_iter((0..zip.len()).map(|nth| name(nth).unwrap_or_default()));
        let index = |part: fn(&str) -> &str| {
            names.iter().enumerate().rev().map(|(nth, name)| (part(name).into(), nth)).collect()
        };
        let (by_name, by_last_part) = (index(|name| name), index(last_part));
        Ok(Self { names, path, zip, by_name, by_last_part })
    }

    pub fn holds(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The name of the entry that another one names: as written, from its folder, and then by the last part anywhere.
    pub fn find(&self, referrer: &str, name: &str) -> Option<&str> {
        let (folder, last) = (&referrer[..referrer.len() - last_part(referrer).len()], last_part(name));
        let whole = self.by_name.get(&format!("{folder}{name}")).or(self.by_name.get(last));
        Some(&self.names[*whole.or(self.by_last_part.get(last))?])
    }

    pub fn unpack(&mut self, files: &mut Files, name: &str) -> Result<Vec<u8>> {
        let fault = |cause: &dyn Display| {
            Error::malformed(self.path, None, format_args!("cannot unpack {}: {cause}", excerpt(name)))
        };
        let nth = *self.by_name.get(name).ok_or_else(|| fault(&"the archive has no such part"))?;
        let entry = self.zip.by_index(nth).map_err(|cause| fault(&cause))?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        files.unpack(self.path, size)?;
        // One byte more, so that the reader reaches the end and tests the checksum.
        entry.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| fault(&cause))?;
        if bytes.len() as u64 > size { Err(fault(&"it is larger than the archive states")) } else { Ok(bytes) }
    }
}
