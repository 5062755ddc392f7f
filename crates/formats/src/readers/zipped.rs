//! Telling what a ZIP archive is by the names of its entries.

use std::io::Cursor;

use zip::ZipArchive;

use super::foreign::Foreign;
use super::format::{Format, MODEL_EXTENSIONS};
use crate::text::excerpt;

/// Or why it is refused. `None` if its entries cannot be listed.
pub(super) fn format_of(bytes: &[u8]) -> Option<Result<Format, String>> {
    let zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let names = (0..zip.len()).filter_map(|nth| Some(zip.name_for_index(nth)?.ok()?.to_string()));
    let entries: Vec<(String, String)> = names
        .filter(|name| !name.starts_with("__MACOSX/"))
        .map(|name| (name.rsplit_once('.').unwrap_or_default().1.to_lowercase(), name))
        .collect();
    let first_of = |extensions: &[&str]| entries.iter().find(|(extension, _)| extensions.contains(&&**extension));
    let holds = |wanted: &str| entries.iter().any(|(_, name)| name == wanted);
    let foreign = entries.iter().find_map(|(extension, name)| Some((Foreign::by_extension(extension)?, name)));

    Some(if first_of(&["model"]).is_some() {
        Ok(Format::ThreeMf)
    } else if first_of(&["dae"]).is_some() {
        Ok(Format::Collada)
    } else if let Some(freecad) = Foreign::by_extension("fcstd").filter(|_| holds("Document.xml")) {
        Err(freecad.refusal())
    } else if first_of(&["kml"]).is_some() {
        Err("is a KMZ file with no COLLADA model in it; softshade does not draw placemarks or overlays".into())
    } else if let Some((_, name)) = first_of(MODEL_EXTENSIONS) {
        Err(format!("is a ZIP archive; unpack it, and open {}", excerpt(name)))
    } else if let Some((foreign, name)) = foreign {
        Err(format!("is a ZIP archive, whose {} {}", excerpt(name), foreign.refusal()))
    } else if holds("xl/workbook.xml") || holds("content.xml") {
        Err("is a spreadsheet or another office document; save a table of points as CSV".into())
    } else if holds("_rels/.rels") && !holds("docProps/app.xml") {
        // Its main part may have any name.
        Ok(Format::ThreeMf)
    } else {
        Err("is a ZIP archive with no model in it".into())
    })
}
