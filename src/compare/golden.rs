//! Golden pictures in Rust tests.

use std::fs;
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::picture::Picture;

use super::{Comparison, Tolerance};

const UPDATE: &str = "SOFTSHADE_UPDATE";

/// Holds a picture against a golden PNG, exactly.
///
/// ```
/// # let scene = softshade::load("scenes/torus.toml")?.scene;
/// let picture = softshade::Renderer::new().render(&scene)?;
/// softshade::assert_golden(&picture, "golden/torus.png");
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// With `SOFTSHADE_UPDATE=1` in the environment, a golden that is missing or differs is written instead.
///
/// # Panics
/// If the golden is missing, unreadable or different. `NAME.actual.png` and `NAME.diff.png` are
/// first written beside it; a later pass removes them.
#[track_caller]
pub fn assert_golden(picture: &Picture, golden: impl AsRef<Path>) {
    assert_golden_within(picture, golden, Tolerance::EXACT);
}

/// Like [`assert_golden`], for pictures that come from a renderer that is not exact.
///
/// # Panics
/// As [`assert_golden`] does.
#[track_caller]
pub fn assert_golden_within(picture: &Picture, golden: impl AsRef<Path>, tolerance: Tolerance) {
    match check_golden(picture, golden, tolerance) {
        Ok(None) => {}
        Ok(Some(failure)) => panic!("{failure}"),
        Err(error) => panic!("{error}"),
    }
}

/// Like [`assert_golden_within`], but returns the message in place of panicking with it, for other test harnesses.
///
/// # Errors
/// If a picture cannot be written.
pub fn check_golden(picture: &Picture, golden: impl AsRef<Path>, tolerance: Tolerance) -> Result<Option<String>> {
    let update = std::env::var_os(UPDATE).is_some_and(|value| !["", "0", "false"].iter().any(|no| value == *no));
    let failure = hold(picture, golden.as_ref(), tolerance, update)?;
    Ok(failure.map(|failure| format!("{failure}\nIf the new picture is right, run again with {UPDATE}=1.")))
}

/// Says what is wrong, if anything.
fn hold(picture: &Picture, golden: &Path, tolerance: Tolerance, update: bool) -> Result<Option<String>> {
    let [actual, diff] = ["actual.png", "diff.png"].map(|extension| golden.with_extension(extension));
    for stale in [&actual, &diff] {
        _ = fs::remove_file(stale);
    }
    let save = |picture: &Picture, path: &Path| -> Result<PathBuf> {
        fs::create_dir_all(path.with_file_name("")).map_err(|cause| Error::write(path, cause))?;
        // A golden is exact, whatever its name.
        softshade_core::output::write_whole(path, |file| {
            picture.write(softshade_core::picture::PictureFormat::Png, file)
        })
        .map(|()| std::path::absolute(path).unwrap_or_else(|_| path.into()))
    };
    let failure = match Comparison::with_golden(golden, picture.clone(), tolerance) {
        Ok(comparison) if comparison.matches() => return Ok(None),
        _ if update => return save(picture, golden).map(|_| None),
        Ok(comparison) => format!(
            "{}: {comparison}\n  diff:   {}",
            golden.display(),
            save(&comparison.diff_picture(), &diff)?.display()
        ),
        Err(error) => error.to_string(),
    };
    Ok(Some(format!("{failure}\n  actual: {}", save(picture, &actual)?.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_golden_goes_from_missing_to_failing_to_updated() {
        let folder = tempfile::tempdir().unwrap();
        let golden = folder.path().join("new/a.b.png");
        let evidence = || ["a.b.actual.png", "a.b.diff.png"].map(|name| golden.with_file_name(name).exists());
        let mut picture = Picture::new([4, 4]).unwrap();
        let run = |picture: &Picture, update| hold(picture, &golden, Tolerance::EXACT, update).unwrap();

        assert!(run(&picture, false).is_some() && !golden.exists());
        assert_eq!((run(&picture, true), run(&picture, false), evidence()), (None, None, [false; 2]));
        picture.pixels_mut()[6] = [9; 4];
        assert!(run(&picture, false).unwrap().contains("at (2, 1)"));
        assert_eq!(evidence(), [true; 2]);
        assert_eq!((run(&picture, true), run(&picture, false), evidence()), (None, None, [false; 2]));
    }
}
