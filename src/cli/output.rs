//! Results, messages and output files.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use softshade::{Loaded, Picture};

use super::signals;

pub const BAD_INPUT: u8 = 2;

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// A bar on standard error, if that is a terminal and there is more than one step. Messages go above it.
pub struct Progress;

impl Progress {
    pub fn start(steps: usize) -> Self {
        BAR.set_length(steps as u64);
        Self::show();
        Self
    }

    /// For steps that were not known at the start.
    pub fn extend(&self, steps: usize) {
        BAR.inc_length(steps as u64);
        Self::show();
    }

    fn show() {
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

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn has_any_extension(path: &Path, wanted: &[&str]) -> bool {
    wanted.iter().any(|extension| has_extension(path, extension))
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

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether this is something to write to, and no file to replace: `-`, an open descriptor, a device or a pipe.
pub fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|open| path.starts_with(open))
        || path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Refuses an output that is one of the inputs under any name.
pub fn protect(inputs: &[PathBuf], output: &Path) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    refuse_input(inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)), output)
}

pub fn refuse_input(is_input: bool, output: &Path) -> Result<()> {
    ensure!(!is_input, "will not write {}: it is an input, or a file that an input refers to", output.display());
    Ok(())
}

/// Refuses a place that a picture should not go, before any time is spent drawing it.
pub fn check_picture_place(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if !is_standard_stream(output) {
        return protect(inputs, output);
    }
    ensure!(!io::stdout().is_terminal(), "will not write a picture to a terminal; redirect it, or name a file with -o");
    Ok(())
}

/// Like [`check_picture_place`], and the name must be a PNG's.
pub fn check_png_path(inputs: &[PathBuf], output: &Path) -> Result<()> {
    check_picture_place(inputs, output)?;
    ensure!(
        is_stream(output) || has_extension(output, "png"),
        "will not write {}: this picture is a PNG, so end the name with .png",
        output.display()
    );
    Ok(())
}

/// Every output is written inside this, so that no signal leaves its draft behind.
pub fn writing<T>(output: &Path, write: impl FnOnce() -> softshade::Result<T>) -> Result<T> {
    // A pipe has no draft, and one that nobody reads must not keep the program alive.
    let is_pipe = output.metadata().is_ok_and(|existing| !existing.is_file());
    Ok(if is_pipe { write() } else { signals::held_off(write) }?)
}

pub fn save(picture: &Picture, output: &Path) -> Result<()> {
    save_with(output, |file| picture.write(softshade::PictureFormat::Png, file))
}

pub fn save_bytes(output: &Path, bytes: &[u8]) -> Result<()> {
    save_with(output, |file| file.write_all(bytes))
}

pub fn save_with(output: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if is_standard_stream(output) {
        let mut stdout = io::stdout().lock();
        return content(&mut stdout).and_then(|()| stdout.flush()).context("cannot write to standard output");
    }
    writing(output, || softshade::write_whole(output, content))
}

pub fn make_folder_for(file: &Path) -> Result<()> {
    let folder = file.with_file_name("");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}
