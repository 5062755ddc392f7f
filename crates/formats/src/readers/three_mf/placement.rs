//! Build items and components.

use std::rc::Rc;

use glam::DAffine3;

use super::xml::{Checked, Tag};

/// A build item or a component.
#[derive(Clone)]
pub(super) struct Placement {
    pub object: Rc<str>,
    /// Set if the object is in another part: that part's [`key`].
    pub part: Option<Rc<str>>,
    pub transform: DAffine3,
    /// As a slicer has it, from 1.
    pub filament: Option<u16>,
}

impl Placement {
    pub fn of(tag: &Tag<'_>) -> Checked<Self> {
        let [object, part, written] = tag.attributes(["objectid", "path", "transform"])?;
        // Both are looked up again for every instance.
        if [&object, &part].into_iter().flatten().any(|name| name.len() > 1024) {
            return Err("an `objectid` or `path` is over 1024 bytes long".into());
        }
        Ok(Self {
            object: object.unwrap_or_default().into(),
            part: part.map(|part| key(&part).into()),
            transform: transform(written.as_deref()).ok_or("a transform needs twelve numbers")?,
            filament: None,
        })
    }
}

/// Part names compare without case, escapes or a leading slash.
pub(super) fn key(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

/// 3MF writes a 4×3 matrix row by row, for row vectors. Those are our columns.
fn transform(written: Option<&str>) -> Option<DAffine3> {
    let Some(written) = written else { return Some(DAffine3::IDENTITY) };
    let numbers: Vec<f64> = written.split_ascii_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    Some(DAffine3::from_cols_array(&numbers.try_into().ok()?))
}
