//! Reading a whole file.

use std::io;
use std::path::Path;

/// Most of the time goes to the first touch of fresh memory, and threads can share that. They share one handle too, in
/// case the file is replaced meanwhile.
#[cfg(unix)]
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    use std::io::Read;
    use std::os::unix::fs::FileExt;
    const PART: usize = 1 << 22;

    let mut file = std::fs::File::open(path)?;
    let length = file.metadata()?.len() as usize;
    if length < 2 * PART {
        let mut bytes = Vec::new();
        return file.read_to_end(&mut bytes).map(|_| bytes);
    }
    let mut bytes = vec![0; length];
    let parts = bytes.chunks_mut(PART).zip((0..).step_by(PART));
    let read = softshade_core::parallel::map(parts, |(part, offset)| file.read_exact_at(part, offset));
    read.into_iter().collect::<io::Result<()>>().map(|()| bytes)
}

#[cfg(not(unix))]
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    std::fs::read(path)
}
