//! Finding and decoding images: beside the file, in its archive, or within it as hexadecimal text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::scene::Texture;

use super::archive::Archive;
use super::xml::Element;
use crate::load::sources::Sources;
use crate::load::text::excerpt;

/// By the places of their elements. One that is missing or broken is a warning.
pub(super) fn read(
    sources: &mut Sources,
    path: &Path,
    mut archive: Option<Archive<'_>>,
    images: &[Element<'_>],
) -> Result<HashMap<usize, Texture>> {
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    // Each picture in memory, the images that show it, and by entry those from the archive.
    let (mut inline, mut shown, mut unpacked) = (Vec::new(), Vec::new(), HashMap::new());
    for image in images {
        let start = image.child("init_from");
        if let Some(hex) = image.child("data").or(start.and_then(|start| start.child("hex"))) {
            shown.push((image.place, inline.len()));
            let name = format!("image {}.{}", excerpt(&image.title()), hex.attribute("format"));
            inline.push((PathBuf::from(name.trim_end_matches('.')), from_hex(hex.text())));
            continue;
        }
        let name = file_name(start.map_or("", |start| start.child("ref").unwrap_or(start).text()));
        match archive.as_mut().and_then(|archive| Some((archive.find(&name)?, archive))) {
            Some((entry, _)) if unpacked.contains_key(&entry) => shown.push((image.place, unpacked[&entry])),
            Some((entry, archive)) => {
                let bytes = match archive.unpack(sources, entry) {
                    Err(fault @ Error::Malformed { .. }) => {
                        faults.push(fault.to_string());
                        Vec::new()
                    }
                    other => other?,
                };
                shown.push((image.place, *unpacked.entry(entry).or_insert(inline.len())));
                inline.push((name.into(), bytes));
            }
            None => files.push((image.place, find(sources, path, &name), name)),
        }
    }

    sources.read_optional_textures(path, files.iter().map(|(_, file, name)| (name.as_str(), file.as_deref())))?;
    let decoded = sources.decode(&Vec::from_iter(inline.iter().map(|(name, bytes)| (name.as_path(), &bytes[..]))))?;
    faults.extend(decoded.iter().filter_map(|texture| texture.as_ref().err()).map(Error::to_string));
    sources.warn_of(path, "skipped the texture", &faults);
    let from_files = files.iter().filter_map(|(place, file, _)| Some((*place, sources.texture(file.as_ref()?)?)));
    let from_memory = shown.into_iter().filter_map(|(place, nth)| Some((place, decoded[nth].as_ref().ok()?.clone())));
    Ok(from_files.chain(from_memory).collect())
}

/// From a URL, or from a path that should have been one.
pub(super) fn file_name(url: &str) -> String {
    let path = url.strip_prefix("file://").or(url.strip_prefix("file:")).unwrap_or(url);
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into()
}

/// Exporters begin a relative path with a slash. Gazebo's models keep textures in a folder of their own, and do not say so.
fn find(sources: &Sources, model: &Path, name: &str) -> Option<PathBuf> {
    let in_gazebo = format!("../materials/textures/{}", name.rsplit(['/', '\\']).next()?);
    let others = [name.trim_start_matches(['/', '\\']), &in_gazebo];
    let finder = &sources.finder;
    finder.find(model, name).or_else(|| others.into_iter().find_map(|name| finder.find_as_written(model, name)))
}

fn from_hex(text: &str) -> Vec<u8> {
    let digits: Vec<u8> = text.chars().filter_map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect()
}
