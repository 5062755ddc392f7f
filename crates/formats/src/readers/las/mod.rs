//! LAS 1.0 to 1.4, with points of the formats 0 to 10, and LAZ.

#[cfg(feature = "laz")]
mod laz;

use std::borrow::Cow;
use std::path::Path;

use glam::DVec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Numbers;
use softshade_core::parallel;

use super::points::Points;
use super::scalar::Scalar;
use crate::asset::Asset;
use crate::files::Files;

/// By format: a record's least length, and where its time and its colour begin.
const FORMATS: [(usize, Option<usize>, Option<usize>); 11] = [
    (20, None, None),
    (28, Some(20), None),
    (26, None, Some(20)),
    (34, Some(20), Some(28)),
    (57, Some(20), None),
    (63, Some(20), Some(28)),
    (30, Some(22), None),
    (36, Some(22), Some(30)),
    (38, Some(22), Some(30)),
    (59, Some(22), None),
    (67, Some(22), Some(30)),
];

struct Header {
    /// Where the points begin.
    start: usize,
    format: usize,
    is_compressed: bool,
    record_length: usize,
    count: u64,
    scale: DVec3,
    offset: DVec3,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let at = |place: usize, scalar: Scalar| scalar.read(bytes.get(place..)?, false);
        let vector = |place: usize| {
            Some(DVec3::new(at(place, Scalar::F64)?, at(place + 8, Scalar::F64)?, at(place + 16, Scalar::F64)?))
        };
        let has_long_count = at(25, Scalar::U8)? >= 4.0 && at(94, Scalar::U16)? >= 255.0;
        let long_count = if has_long_count { at(247, Scalar::I64)? } else { 0.0 };
        Some(Self {
            start: at(96, Scalar::U32)? as usize,
            format: usize::from(bytes.get(104)? & 0x3f),
            is_compressed: bytes[104] >= 0x40,
            record_length: at(105, Scalar::U16)? as usize,
            count: long_count.max(at(107, Scalar::U32)?) as u64,
            scale: vector(131)?,
            offset: vector(155)?,
        })
    }
}

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let fault = |cause: String| Error::malformed(path, None, cause);
    if !bytes.starts_with(b"LASF") {
        return Err(fault("is not a LAS file: it does not begin with LASF".into()));
    }
    let header = Header::parse(bytes).filter(|header| header.start <= bytes.len());
    let header @ Header { format, record_length, count, .. } =
        header.ok_or_else(|| fault("is cut short in its header".into()))?;
    let (least, ..) = FORMATS.get(format).ok_or_else(|| fault(format!("has points of the unknown format {format}")))?;
    if record_length < *least {
        return Err(fault(format!("has records of {record_length} bytes, and format {format} needs {least}")));
    }
    files.admit_triangles(path, count)?;
    let (length, body) = (count.saturating_mul(record_length as u64), &bytes[header.start..]);
    let records: Cow<'_, [u8]> = if header.is_compressed {
        files.unpack(path, length.max(count.saturating_mul(Points::BYTES_EACH)))?;
        decompress(path, bytes, &header)?.into()
    } else {
        let lack = || fault(format!("is cut short: it holds {} of its {count} points", body.len() / record_length));
        body.get(..length as usize).ok_or_else(lack)?.into()
    };
    let points = points(&header, &records);
    let mut drawn =
        Vec::from_iter((0..).zip(records.chunks(record_length)).filter(|(_, it)| !is_noise(format, it)).map(|it| it.0));
    drop(records);
    if drawn.is_empty() {
        drawn.extend(0..count as u32);
    }
    let noise = count - drawn.len() as u64;
    let unused = (noise > 0).then(|| format!("{noise} points that are classed as noise, or withheld"));
    Ok(Asset { unused: unused.into_iter().collect(), ..points.into_asset_of(drawn, files, path)? })
}

/// Such points lie far over or under a survey.
fn is_noise(format: usize, record: &[u8]) -> bool {
    let (class, is_withheld) =
        if format < 6 { (record[15] & 31, record[15] & 128 != 0) } else { (record[16], record[15] & 4 != 0) };
    is_withheld || class == 7 || class == 18
}

#[cfg(feature = "laz")]
fn decompress(path: &Path, bytes: &[u8], header: &Header) -> Result<Vec<u8>> {
    laz::decompress(bytes, header)
        .map_err(|cause| Error::malformed(path, None, format_args!("is a LAZ file that {cause}")))
}

#[cfg(not(feature = "laz"))]
fn decompress(path: &Path, _: &[u8], _: &Header) -> Result<Vec<u8>> {
    Err(super::foreign::left_out(path, "is a LAZ file", "laz"))
}

fn points(header: &Header, records: &[u8]) -> Points {
    let (count, (_, time, color)) = (header.count as usize, FORMATS[header.format]);
    let at = |nth: usize, place: usize, scalar: Scalar| {
        scalar.read(&records[nth * header.record_length + place..], false).unwrap_or_default()
    };
    let triple = |nth: usize, place: usize, scalar: Scalar| {
        DVec3::from([0, 1, 2].map(|part| at(nth, place + part * scalar.size(), scalar)))
    };
    let colors = |place| {
        parallel::from_fn(count, |nth| triple(nth, place, Scalar::U16).extend(0.0).to_array().map(|part| part as f32))
    };

    // Each field's place, and its lowest bit and number of bits there.
    let fields = match header.format {
        ..6 => [(12, 0, 16), (15, 0, 5), (14, 0, 3), (14, 3, 3), (18, 0, 16)],
        _ => [(12, 0, 16), (16, 0, 8), (14, 0, 4), (14, 4, 4), (20, 0, 16)],
    };
    let field = |(place, lowest, bits): (usize, u32, u32)| {
        Numbers::Single(parallel::from_fn(count, |nth| {
            (at(nth, place, Scalar::U16) as u32 >> lowest & ((1 << bits) - 1)) as f32
        }))
    };
    let names = ["intensity", "classification", "return_number", "number_of_returns", "point_source_id"];
    let times =
        time.map(|place| ("gps_time", Numbers::Double(parallel::from_fn(count, |nth| at(nth, place, Scalar::F64)))));
    Points {
        positions: parallel::from_fn(count, |nth| triple(nth, 0, Scalar::I32) * header.scale + header.offset),
        normals: Vec::new(),
        colors: color.map(colors).unwrap_or_default(),
        properties: names
            .into_iter()
            .zip(fields.map(field))
            .chain(times)
            .map(|(name, numbers)| (name.into(), numbers.into()))
            .collect(),
    }
}
