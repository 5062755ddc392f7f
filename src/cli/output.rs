//! Results, messages and output files.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use softshade::saving::{self, has_extension, is_standard_stream, is_stream, protect};
use softshade::{Loaded, Picture};

pub const BAD_INPUT: u8 = 2;

static BAR: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden()));

/// A bar on standard error, if that is a terminal and there is more than one step. Messages go above it.
pub struct Progress;

impl Progress {
    pub fn extend(&self, steps: usize) {
        BAR.inc_length(steps as u64);
        if BAR.is_hidden() && BAR.length() > Some(1) {
            BAR.set_style(
                ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("it is well formed"),
            );
            BAR.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    pub fn advance(&self, steps: usize) {
        BAR.inc(steps as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        BAR.finish_and_clear();
    }
}

/// A message on standard error. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn say(message: impl Display) {
    _ = BAR.suspend(|| writeln!(io::stderr(), "{message}"));
}

pub fn warn(loaded: &Loaded) {
    loaded.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
}

/// A result on standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(result: impl Display) -> Result<()> {
    match BAR.suspend(|| writeln!(io::stdout(), "{result}")) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// Refuses a place that a picture should not go, before any time is spent drawing it.
pub fn check_picture_place(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if !is_standard_stream(output) {
        return Ok(protect(inputs, output)?);
    }
    ensure!(!io::stdout().is_terminal(), "will not write a picture to a terminal; redirect it, or name a file with -o");
    Ok(())
}

/// Like [`check_picture_place`], and the name must be a PNG's.
pub fn check_png_path(inputs: &[PathBuf], output: &Path) -> Result<()> {
    check_picture_place(inputs, output)?;
    ensure!(
        is_stream(output) || has_extension(output, &["png"]),
        "will not write {}: this picture is a PNG, so end the name with .png",
        output.display()
    );
    Ok(())
}

pub fn save(picture: &Picture, output: &Path) -> Result<()> {
    Ok(saving::save(output, &|file| picture.write(softshade::PictureFormat::Png, file))?)
}
