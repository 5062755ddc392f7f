//! Finding and decoding images: beside the file, in its archive, or within it as hexadecimal text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::scene::Texture;

use super::archive::Package;
use crate::files::{Files, Image};
use crate::readers::xml::Element;
use crate::text::excerpt;

/// By the places of their elements. One that is missing or broken is a warning.
pub(super) fn read(
    files: &mut Files,
    path: &Path,
    mut package: Option<Package<'_>>,
    elements: &[Element<'_>],
) -> Result<HashMap<usize, Texture>> {
    // Each image, the elements that show it, and by entry the place of one from the archive.
    let (mut images, mut shown, mut unpacked, mut faults) = (Vec::new(), Vec::new(), HashMap::new(), Vec::new());
    for element in elements {
        let start = element.child("init_from");
        let name = file_name(start.map_or("", |start| start.child("ref").unwrap_or(start).text()));
        let image = if let Some(hex) = element.child("data").or(start.and_then(|start| start.child("hex"))) {
            let name = format!("image {}.{}", excerpt(&element.title()), hex.attribute("format"));
            Image::Embedded(name.trim_end_matches('.').into(), from_hex(hex.text()).into())
        } else if let Some((entry, package)) =
            package.as_mut().and_then(|package| Some((package.find(&name)?, package)))
        {
            if let Some(&nth) = unpacked.get(&entry) {
                shown.push((element.place, nth));
                continue;
            }
            let bytes = match package.archive.unpack(files, &entry) {
                Err(fault @ Error::Malformed { .. }) => {
                    faults.push(fault.to_string());
                    Vec::new()
                }
                other => other?,
            };
            unpacked.insert(entry, images.len());
            Image::Embedded(name.into(), bytes.into())
        } else {
            let found = find(files, path, &name);
            Image::File(name.into(), found)
        };
        shown.push((element.place, images.len()));
        images.push(image);
    }
    let textures = files.read_images(path, &images, faults)?;
    Ok(shown.into_iter().filter_map(|(place, nth)| Some((place, textures[nth].clone()?))).collect())
}

/// From a URL, or from a path that should have been one.
pub(super) fn file_name(url: &str) -> String {
    let path = url.strip_prefix("file://").or(url.strip_prefix("file:")).unwrap_or(url);
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into()
}

/// Exporters begin a relative path with a slash. Gazebo's models keep textures in a folder of their own, and do not say so.
fn find(files: &Files, model: &Path, name: &str) -> Option<PathBuf> {
    files
        .find(model, name)
        .or_else(|| files.find_as_written(model, name.trim_start_matches(['/', '\\'])))
        .or_else(|| files.find_in(model, &["../materials/textures"], name))
}

fn from_hex(text: &str) -> Vec<u8> {
    let digits: Vec<u8> = text.chars().filter_map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect()
}
