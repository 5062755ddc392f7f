//! LAZ's compression, by the `laz` crate. That takes memory on a file's word, so each such number is checked first.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazItemType, LazVlr};

use super::Header;

const CUT_SHORT: &str = "is cut short";
const DAMAGED: &str = "is damaged";

/// The records as a LAS file would hold them.
pub(super) fn decompress(bytes: &[u8], header: &Header) -> Result<Vec<u8>, &'static str> {
    let description = description(&bytes[..header.start]).ok_or("does not describe its compression")?;
    let vlr = LazVlr::from_buffer(description).map_err(|_| "has an unknown kind of compression")?;
    if vlr.items_size() != header.record_length as u64 {
        return Err(DAMAGED);
    }
    let (is_chunked, body) = (description[0] != 1, &bytes[header.start..]);
    let chunks = if is_chunked { chunks(bytes, header, &vlr)? } else { Vec::new() };
    let mut records = vec![0; header.count as usize * header.record_length];
    let outcome = catch_unwind(AssertUnwindSafe(|| match is_chunked {
        true => laz::par_decompress(&body[8..], &mut records, &vlr, &chunks),
        false => laz::decompress_buffer(body, &mut records, vlr.clone()),
    }));
    if matches!(outcome, Ok(Ok(()))) { Ok(records) } else { Err(DAMAGED) }
}

fn number<const N: usize>(bytes: &[u8], place: usize) -> Option<usize> {
    let digits: &[u8; N] = bytes.get(place..)?.first_chunk()?;
    Some(digits.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// It is one of the records of variable length that follow the header.
fn description(before_points: &[u8]) -> Option<&[u8]> {
    let mut rest = before_points.get(number::<2>(before_points, 94)?..)?;
    loop {
        let record = rest.split_off(..54 + number::<2>(rest, 20)?)?;
        if record[2..].starts_with(b"laszip encoded") {
            return Some(&record[54..]);
        }
    }
}

/// Those that hold the header's number of points.
fn chunks(bytes: &[u8], header: &Header, vlr: &LazVlr) -> Result<Vec<ChunkTableEntry>, &'static str> {
    // A writer that could not go back has put the table's place last.
    let places = [header.start, bytes.len().saturating_sub(8)].into_iter().filter_map(|at| number::<8>(bytes, at));
    let mut places = places.filter(|place| (header.start + 8..bytes.len()).contains(place));
    let place = places.next().ok_or(CUT_SHORT)?;
    let mut rest = &bytes[header.start + 8..place];
    number::<4>(bytes, place + 4).filter(|&count| count <= rest.len() / 8 + 1).ok_or(DAMAGED)?;
    let table =
        ChunkTable::read(&mut Cursor::new(&bytes[place..]), vlr.uses_variable_size_chunks()).map_err(|_| CUT_SHORT)?;

    let layers_of = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 0,
    };
    let (layers, mut left, mut chunks): (usize, _, _) =
        (vlr.items().iter().map(layers_of).sum(), header.count, Vec::new());
    for &ChunkTableEntry { point_count, byte_count } in &table {
        let point_count = left.min(if vlr.uses_variable_size_chunks() { point_count } else { vlr.chunk_size().into() });
        let chunk = rest.split_off(..byte_count as usize).ok_or(DAMAGED)?;
        // The layers' lengths follow the first point and a count.
        let length = |layer: usize| number::<4>(chunk, header.record_length + 4 + 4 * layer);
        if point_count > 0 {
            (0..layers).map(length).sum::<Option<usize>>().filter(|&sum| sum <= chunk.len()).ok_or(DAMAGED)?;
        }
        chunks.push(ChunkTableEntry { point_count, byte_count });
        left -= point_count;
    }
    if left == 0 { Ok(chunks) } else { Err("holds fewer points than its header says") }
}
