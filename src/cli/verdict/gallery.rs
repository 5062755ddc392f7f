//! The pictures of a report: the worst in full, then thumbnails, then none, so that a browser can open it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::Result;
use image::{ImageBuffer, Rgba, imageops};
use softshade::Picture;

use super::outcome::{Rank, Verdict};

// Base64 adds a third to these.
const FULL_BYTES: usize = 12_000_000;
const THUMBNAIL_BYTES: usize = 3_000_000;
const THUMBNAIL_SIDE: u32 = 160;

/// PNGs, each with its role.
pub(super) type Figures = Vec<(&'static str, Vec<u8>)>;

pub struct Gallery {
    pub(super) full: Album,
    pub(super) thumbnails: Album,
}

impl Gallery {
    pub fn new() -> Self {
        Self { full: Album::new(FULL_BYTES), thumbnails: Album::new(THUMBNAIL_BYTES) }
    }

    /// Takes the pictures out of a finished verdict.
    pub fn take(&self, mut verdict: Verdict) -> Result<Verdict> {
        let pictures = std::mem::take(&mut verdict.pictures);
        let telling = pictures.iter().find(|(role, _)| *role == "diff").or(pictures.first());
        let Some((role, telling)) = telling else { return Ok(verdict) };
        verdict.has_pictures = true;
        self.thumbnails.offer(verdict.rank(), || Ok(vec![(*role, png(&thumbnail(telling)?)?)]))?;
        self.full
            .offer(verdict.rank(), || pictures.iter().map(|(role, picture)| Ok((*role, png(picture)?))).collect())?;
        Ok(verdict)
    }
}

/// Holds the longest run of the worst that fits, in whatever order they come. The very worst always fits.
pub(super) struct Album {
    most_bytes: usize,
    pages: Mutex<Pages>,
}

#[derive(Default)]
struct Pages {
    kept: BTreeMap<Rank, Figures>,
    bytes: usize,
    worst_left_out: Option<Rank>,
}

impl Album {
    fn new(most_bytes: usize) -> Self {
        Self { most_bytes, pages: Mutex::default() }
    }

    fn offer(&self, rank: Rank, encode: impl FnOnce() -> Result<Figures>) -> Result<()> {
        let has_place = |pages: &Pages| pages.worst_left_out.as_ref().is_none_or(|left_out| rank < *left_out);
        let bytes = |figures: &Figures| figures.iter().map(|(_, png)| png.len()).sum::<usize>();
        if !has_place(&self.pages()) {
            return Ok(());
        }
        let figures = encode()?;
        let mut pages = self.pages();
        if has_place(&pages) {
            pages.bytes += bytes(&figures);
            pages.kept.insert(rank, figures);
        }
        while pages.bytes > self.most_bytes
            && pages.kept.len() > 1
            && let Some((rank, figures)) = pages.kept.pop_last()
        {
            pages.bytes -= bytes(&figures);
            pages.worst_left_out = Some(rank);
        }
        Ok(())
    }

    pub fn remove(&self, verdict: &Verdict) -> Option<Figures> {
        self.pages().kept.remove(&verdict.rank())
    }

    fn pages(&self) -> std::sync::MutexGuard<'_, Pages> {
        self.pages.lock().expect("nothing that holds the lock panics")
    }
}

fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    picture.write(softshade::PictureFormat::Png, &mut png)?;
    Ok(png)
}

fn thumbnail(picture: &Picture) -> Result<Picture> {
    let [width, height] = picture.size();
    let size = [width, height].map(|side| (side * THUMBNAIL_SIDE).div_ceil(width.max(height).max(THUMBNAIL_SIDE)));
    let whole = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, picture.pixels().as_flattened());
    let shrunk = imageops::thumbnail(&whole.expect("it has all its pixels"), size[0], size[1]);
    let mut thumbnail = Picture::new(size)?;
    thumbnail.pixels_mut().as_flattened_mut().copy_from_slice(&shrunk);
    Ok(thumbnail)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::verdict::outcome::Status;

    #[test]
    fn an_album_keeps_the_same_worst_in_any_order_and_always_the_very_worst() {
        let mut random = fastrand::Rng::with_seed(1);
        for (most_bytes, expected) in [(100, &["a", "b"][..]), (10, &["a"]), (151, &["a", "b", "c", "d"])] {
            for _ in 0..20 {
                let mut offers = [("a", 40), ("b", 50), ("c", 60), ("d", 1)];
                random.shuffle(&mut offers);
                let album = Album::new(most_bytes);
                for (name, bytes) in offers {
                    let rank = Verdict::new(name.as_ref(), Status::Differs, "").rank();
                    album.offer(rank, || Ok(vec![(name, vec![0; bytes])])).unwrap();
                }
                assert_eq!(Vec::from_iter(album.pages().kept.values().map(|figures| figures[0].0)), expected);
            }
        }
    }
}
