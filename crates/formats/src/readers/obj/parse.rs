//! Having tobj parse the clean text, on several cores.
//!
//! A face may name any vertex of the file, so the text cannot simply be cut up. Each job gets a share of
//! the faces, the chunks that hold what those name, and a line of zeros in place of every other
//! vertex before them.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::filter::{Chunk, VertexFormat};
use super::indexed::Pages;
use softshade_core::{parallel, sort};

/// Faces stay in the file's order. A vertex that several jobs use comes once for each, and so the number
/// of jobs depends on the file alone, and not on the machine.
pub(super) fn parse(chunks: &[Chunk], format: VertexFormat) -> Result<Vec<tobj::Mesh>, tobj::LoadError> {
    /// More jobs would spend longer on the lines of zeros than they save.
    const MOST_JOBS: usize = 4;
    const LEAST_FACES: usize = 1 << 15;
    let total: usize = chunks.iter().map(|chunk| chunk.faces.len()).sum();
    let share = total.div_ceil((total / LEAST_FACES).clamp(1, MOST_JOBS));
    let (mut jobs, mut first, mut faces) = (Vec::new(), 0, 0);
    for (nth, chunk) in chunks.iter().enumerate() {
        faces += chunk.faces.len();
        if faces > 0 && (faces >= share || nth + 1 == chunks.len()) {
            jobs.push(first..nth + 1);
            (first, faces) = (nth + 1, 0);
        }
    }

    let run = |own: Range<usize>| {
        let options =
            tobj::LoadOptions { single_index: false, triangulate: false, ignore_points: false, ignore_lines: false };
        let mut text = Pieces { rest: text_for(chunks, own, format), piece: Cow::default(), read: 0 };
        tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default())).map(|(models, _)| models)
    };
    // The last job has the most lines to read, so it starts first.
    let mut done = parallel::map(jobs.into_iter().rev(), |own| (own.start, run(own)));
    sort::by_key(&mut done, |&(first, _)| first);
    let models: Vec<Vec<tobj::Model>> = done.into_iter().map(|(_, models)| models).collect::<Result<_, _>>()?;
    Ok(models.into_iter().flatten().map(|model| model.mesh).collect())
}

fn text_for<'a>(chunks: &'a [Chunk], own: Range<usize>, format: VertexFormat) -> impl Iterator<Item = Cow<'a, str>> {
    // For each chunk and each kind, the places in the file of what it holds.
    let mut before = [0; 3];
    let places = |chunk: &Chunk| {
        [0, 1, 2].map(|kind| {
            let start = before[kind];
            before[kind] += chunk.indexed[kind].count as i64;
            start..before[kind]
        })
    };
    let held: Vec<[Range<i64>; 3]> = chunks.iter().map(places).collect();
    let named = [0, 1, 2].map(|kind| {
        let named = own.clone().map(|nth| chunks[nth].indexed[kind].named(held[nth][kind].start));
        named.filter(|named| !named.is_empty()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    });

    let pages = [0, 1, 2]
        .map(|kind| own.clone().map(|nth| chunks[nth].indexed[kind].pages).fold(Pages::default(), Pages::union));

    // tobj numbers a model's vertices through hash maps, which are far quicker while they are small. So a
    // new model begins now and then, if the faces name only what has come before and share little of it.
    let indexed = |nth: usize| chunks[nth].indexed.iter().zip(&held[nth]);
    let looks_back = |nth| indexed(nth).all(|(indexed, held)| indexed.forward.reach <= held.end);
    let spread =
        |nth| indexed(nth).map(|(indexed, held)| indexed.named(held.start)).map(|named| named.end - named.start).max();
    let is_local = |&nth: &usize| spread(nth) <= Some(4 * chunks[nth].faces.len() as i64);
    let divisible = own.clone().all(looks_back) && own.clone().filter(is_local).count() > own.len() * 3 / 4;
    let counts_back = chunks[own.clone()].iter().flat_map(|chunk| &chunk.indexed).any(|indexed| indexed.counts_back);
    let position = if format.white.is_some() { "v 0 0 0 0 0 0\n" } else { "v 0 0 0\n" };
    chunks.iter().zip(held).enumerate().flat_map(move |(nth, (chunk, held))| {
        let is_named = |kind: usize| {
            let both = held[kind].start.max(named[kind].start)..held[kind].end.min(named[kind].end);
            !both.is_empty() && (counts_back || pages[kind].may_hold_any(&both))
        };
        let text = match ((0..3).any(is_named), chunk.faces.is_empty()) {
            (true, true) => chunk.clean_text().into(),
            (_, false) if own.contains(&nth) => chunk.clean_text().into(),
            (true, false) => chunk.clean_text().split_inclusive('\n').filter(|line| !line.starts_with('f')).collect(),
            (false, _) => {
                // Negative indices count back over everything before the faces.
                let needed = |kind: usize| held[kind].start < named[kind].end || nth < own.end && counts_back;
                let zeros =
                    [position, "vt 0 0\n", "vn 0 0 0\n"].into_iter().enumerate().filter(|&(kind, _)| needed(kind));
                zeros.map(|(kind, line)| line.repeat(chunk.indexed[kind].count)).collect()
            }
        };
        [text, if divisible && nth % 4 == 0 { "o next\n" } else { "" }.into()]
    })
}

/// Reads one piece of text after another.
struct Pieces<'a, I> {
    rest: I,
    piece: Cow<'a, str>,
    read: usize,
}

impl<'a, I: Iterator<Item = Cow<'a, str>>> BufRead for Pieces<'a, I> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.read == self.piece.len()
            && let Some(next) = self.rest.next()
        {
            (self.piece, self.read) = (next, 0);
        }
        Ok(&self.piece.as_bytes()[self.read..])
    }

    fn consume(&mut self, count: usize) {
        self.read += count;
    }
}

impl<'a, I: Iterator<Item = Cow<'a, str>>> Read for Pieces<'a, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
