//! The formats that a build can leave out.

use std::io;

/// Refuses an extension whose feature, of the same name, is off.
pub(crate) fn require_feature(extension: &str) -> io::Result<()> {
    let features = [
        ("exr", cfg!(feature = "exr")),
        ("ktx2", cfg!(feature = "ktx2")),
        ("npz", cfg!(feature = "npz")),
        ("tiff", cfg!(feature = "tiff")),
        ("webp", cfg!(feature = "webp")),
    ];
    match features.into_iter().find(|&(name, is_on)| !is_on && extension.eq_ignore_ascii_case(name)) {
        Some((name, _)) => {
            Err(io::Error::new(io::ErrorKind::Unsupported, format!("this build lacks the `{name}` feature")))
        }
        None => Ok(()),
    }
}
