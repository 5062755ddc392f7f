//! LAZ's compression, by the `laz` crate. That takes memory on a file's word, and panics on some damage, so
//! both are checked for first.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazItem, LazItemType, LazVlr};

use super::Header;

const CUT_SHORT: &str = "is cut short";
const DAMAGED: &str = "is damaged";

/// The records as a LAS file would hold them.
pub(super) fn decompress(bytes: &[u8], header: &Header) -> Result<Vec<u8>, &'static str> {
    let description = description(&bytes[..header.start]).ok_or("does not describe its compression")?;
    let vlr = LazVlr::from_buffer(description).map_err(|_| "has an unknown kind of compression")?;
    let size_of = |item: &LazItem| Some(size_and_layers(item).0).filter(|&size| size == usize::from(item.size()));
    if vlr.items().iter().map(size_of).sum::<Option<usize>>() != Some(header.record_length) {
        return Err(DAMAGED);
    }
    let (is_chunked, body) = (description[0] != 1, &bytes[header.start..]);
    if !is_chunked && (vlr.uses_variable_size_chunks() || !begins_soundly(body, header.record_length)) {
        return Err(DAMAGED);
    }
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

/// Of one group of a record's fields.
fn size_and_layers(item: &LazItem) -> (usize, usize) {
    match item.item_type() {
        LazItemType::Point10 => (20, 0),
        LazItemType::GpsTime => (8, 0),
        LazItemType::RGB12 => (6, 0),
        LazItemType::WavePacket13 => (29, 0),
        LazItemType::Byte(count) => (count.into(), 0),
        LazItemType::Point14 => (30, 9),
        LazItemType::RGB14 => (6, 1),
        LazItemType::RGBNIR14 => (8, 2),
        LazItemType::WavePacket14 => (29, 1),
        LazItemType::Byte14(count) => (count.into(), count.into()),
    }
}

/// An arithmetic code is a fraction below 1, so it never starts with all ones.
fn begins_soundly(bytes: &[u8], code: usize) -> bool {
    number::<4>(bytes, code) != Some(0xffff_ffff)
}

/// Whether a chunk holds the codes that it claims. After the first point comes one code, or else a count, the layers'
/// lengths, and a code for each layer.
fn is_sound(chunk: &[u8], record_length: usize, layers: usize) -> bool {
    if layers == 0 {
        return begins_soundly(chunk, record_length);
    }
    let lengths = record_length + 4;
    let end = (0..layers).try_fold(lengths + 4 * layers, |code, layer| {
        let length = number::<4>(chunk, lengths + 4 * layer)?;
        (length == 0 || begins_soundly(chunk, code)).then_some(code + length)
    });
    end.is_some_and(|end| end <= chunk.len())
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
    number::<4>(bytes, place + 4)
        .filter(|&count| count <= rest.len() / 8 + 1 && begins_soundly(bytes, place + 8))
        .ok_or(DAMAGED)?;
    let table =
        ChunkTable::read(&mut Cursor::new(&bytes[place..]), vlr.uses_variable_size_chunks()).map_err(|_| CUT_SHORT)?;

    let layers = vlr.items().iter().map(|item| size_and_layers(item).1).sum();
    let (mut left, mut chunks) = (header.count, Vec::new());
    for &ChunkTableEntry { point_count, byte_count } in &table {
        let point_count = left.min(if vlr.uses_variable_size_chunks() { point_count } else { vlr.chunk_size().into() });
        let chunk = rest.split_off(..byte_count as usize).ok_or(DAMAGED)?;
        if point_count > 0 && !is_sound(chunk, header.record_length, layers) {
            return Err(DAMAGED);
        }
        chunks.push(ChunkTableEntry { point_count, byte_count });
        left -= point_count;
    }
    if left == 0 { Ok(chunks) } else { Err("holds fewer points than its header says") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_of_all_ones_is_damage_in_any_layer() {
        let point = [0xff; 20];
        assert!(is_sound(&[&point[..], &[0xff, 0xff, 0xff, 0xfe]].concat(), 20, 0));
        assert!(!is_sound(&[&point[..], &[0xff; 4]].concat(), 20, 0));

        let counts = [2, 4, 0, 4].map(u32::to_le_bytes).concat();
        let layered = |codes: &[[u8; 4]]| is_sound(&[&point[..], &counts, codes.as_flattened()].concat(), 20, 3);
        assert!(layered(&[[7; 4], [7; 4]]));
        assert!(!layered(&[[0xff; 4], [7; 4]]) && !layered(&[[7; 4], [0xff; 4]]) && !layered(&[[7; 4]]));
    }
}
