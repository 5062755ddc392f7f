//! The care with which jobs write their files, for programs that write others beside them.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use softshade_core::output::write_whole;

use super::error::{JobError, Result, refuse_unless};

/// Shared by all that have a temporary file on disk.
static TEMPORARY_FILES: RwLock<()> = RwLock::new(());

/// Does something, such as ending the program on a signal, at a moment when no job has a temporary file on disk.
pub fn between_writes(action: impl FnOnce()) {
    let _alone = TEMPORARY_FILES.write();
    action();
}

/// Keeps [`between_writes`] waiting while `write` runs. So that must end by itself, which writing to a pipe need not.
pub fn with_temporary_file<T>(write: impl FnOnce() -> T) -> T {
    let _shared = TEMPORARY_FILES.read();
    write()
}

/// Like [`with_temporary_file`], unless this output is a pipe or a device, which has none.
pub fn writing<T>(output: &Path, write: impl FnOnce() -> T) -> T {
    if output.metadata().is_ok_and(|existing| !existing.is_file()) { write() } else { with_temporary_file(write) }
}

/// Like [`write_whole`], within [`writing`]. `-` is standard output.
///
/// # Errors
/// As for `write_whole`.
pub fn save(output: &Path, content: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if is_standard_stream(output) {
        let mut stdout = io::stdout().lock();
        return content(&mut stdout).and_then(|()| stdout.flush()).map_err(JobError::io("write to", "standard output"));
    }
    Ok(writing(output, || write_whole(output, content))?)
}

/// Makes the folders that lead to a file.
///
/// # Errors
/// If one cannot be made.
pub fn make_folder_for(file: &Path) -> Result<()> {
    let folder = file.with_file_name("");
    std::fs::create_dir_all(&folder).map_err(JobError::io("make the folder", folder))
}

/// Whether this is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether this is something to write to, and no file to replace: `-`, an open descriptor, a device or a pipe.
pub fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|open| path.starts_with(open))
        || path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Keeps an output off the files that it is made from.
///
/// # Errors
/// If it is one of them under any name.
pub fn protect(inputs: &[PathBuf], output: &Path) -> Result<()> {
    refuse_input(output, &|place| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == place)))
}

/// `is_input` is asked about a canonical path, and only if the output is there already.
pub(super) fn refuse_input(output: &Path, is_input: &dyn Fn(&Path) -> bool) -> Result<()> {
    let cause = format_args!("will not write {}: it is an input, or a file that an input refers to", output.display());
    refuse_unless(!output.canonicalize().is_ok_and(|place| is_input(&place)), cause)
}

/// Keeps a stranger's links from steering an output. Those in the [root](crate::Loader::with_root) came with the inputs,
/// and those elsewhere are the user's own. Ask before anything is written, made or removed there.
///
/// # Errors
/// If the way to the output leads through a link in the root.
pub fn refuse_links(root: &Path, output: &Path) -> Result<()> {
    // No system follows more.
    const MOST_LINKS: usize = 64;
    let Ok(root) = root.canonicalize() else { return Ok(()) };
    let link_in_root = || {
        let mut path = std::path::absolute(output)?;
        for _ in 0..MOST_LINKS {
            let Some((link, rest)) = first_link(&path) else { break };
            let folder = link.with_file_name("").canonicalize()?;
            if folder.starts_with(&root) {
                return Ok(Some(link));
            }
            path = folder.join(link.read_link()?).join(rest);
        }
        Ok(None)
    };
    let link = link_in_root().map_err(JobError::io("write", output))?;
    link.map_or(Ok(()), |link| Err(JobError::Link(output.into(), link)))
}

/// The first link on the way along an absolute path, and what follows it.
fn first_link(path: &Path) -> Option<(PathBuf, &Path)> {
    let (mut here, mut parts) = (PathBuf::new(), path.components());
    loop {
        match parts.next()? {
            // By hand, since the folder that it leaves may be yet to be made.
            Component::ParentDir => _ = here.pop(),
            part => here.push(part),
        }
        if here.is_symlink() {
            return Some((here, parts.as_path()));
        }
    }
}

/// Whether a name ends with any of these extensions, in any case.
pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}
