//! Reading a whole file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use softshade_core::parallel;

/// Most of the time goes to the first touch of fresh memory, and threads can share that.
const PART: usize = 1 << 22;

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let length = path.metadata()?.len() as usize;
    if length < 2 * PART {
        return std::fs::read(path);
    }
    let mut bytes = vec![0; length];
    let parts = parallel::map(bytes.chunks_mut(PART).enumerate(), |(nth, part)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((nth * PART) as u64))?;
        file.read_exact(part)
    });
    parts.into_iter().collect::<io::Result<()>>().map(|()| bytes)
}
