//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Writes a file so that it appears whole or not at all, as every file that softshade saves does.
///
/// The content goes to a hidden file beside `path`, which is then renamed. A file that is replaced keeps
/// its mode. A device, a pipe, or an open descriptor such as `/dev/stdout` is written to, and not replaced.
///
/// # Errors
/// Those of `content`, or if the file cannot be written. Whatever was there before is then unharmed.
pub fn write_whole(path: impl AsRef<Path>, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    let fill = |file: &File| {
        let mut buffered = BufWriter::new(Watched { file, fault: None });
        let filled = content(&mut buffered).and_then(|()| buffered.flush());
        filled.map_err(|error| buffered.get_ref().fault.map_or(error, io::Error::from_raw_os_error))
    };
    let write = || {
        #[cfg(unix)]
        if names_a_descriptor(path) {
            return fill(&open_descriptor(path)?);
        }
        let existing = path.metadata().ok();
        // A rename would replace a link or a device such as /dev/null, not write to it.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        let create =
            |name: &Path| existing.as_ref().map_or_else(|| File::create_new(name), |old| create_like(name, old));
        let draft = tempfile::Builder::new().prefix(".softshade-").make_in(folder, create)?;
        fill(draft.as_file())?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|cause| Error::write(path, cause))
}

/// Remembers what the system said. Encoders pass on only its text, and a full disk must stay known as one.
struct Watched<'a> {
    file: &'a File,
    fault: Option<i32>,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes);
        self.fault = written.as_ref().err().and_then(io::Error::raw_os_error);
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A new file with the mode of an old one, and its owner and group as far as we may give them.
#[cfg(unix)]
fn create_like(path: &Path, old: &Metadata) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};

    let file = File::options().write(true).create_new(true).mode(old.mode() & 0o777).open(path)?;
    _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
    // This gives back what the umask took. File systems without modes refuse it.
    _ = file.set_permissions(old.permissions());
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: &Metadata) -> io::Result<File> {
    File::create_new(path)
}

/// Whether the path leads, through any links, to an entry of `/dev/fd` or `/proc/PID/fd`.
#[cfg(unix)]
fn names_a_descriptor(path: &Path) -> bool {
    const MOST_LINKS: usize = 40;
    let follow = |link: &std::path::PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow)
        .take(MOST_LINKS)
        .filter_map(|step| step.parent().filter(|folder| folder.ends_with("fd"))?.canonicalize().ok())
        .any(|folder| folder == Path::new("/dev/fd") || folder.starts_with("/proc"))
}

/// Linux opens such a name anew, with a position of its own, so what is printed later would overwrite ours.
/// A standard stream is therefore shared, and any other descriptor appended to.
#[cfg(unix)]
fn open_descriptor(path: &Path) -> io::Result<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let identity = |file: Metadata| (file.dev(), file.ino());
    let wanted = identity(path.metadata()?);
    _ = io::stdout().flush();
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let stream = File::from(stream.try_clone_to_owned()?);
        if identity(stream.metadata()?) == wanted {
            return Ok(stream);
        }
    }
    File::options().append(true).open(path)
}
