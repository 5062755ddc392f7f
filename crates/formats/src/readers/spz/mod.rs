//! Niantic's SPZ, versions 2 to 4: Gaussian splats in small integers, one attribute after another. Up to version 3 the whole
//! file is gzipped, and from then on each attribute is a Zstandard stream.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use glam::DVec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Splat, Splats};
use softshade_core::parallel;

use crate::asset::{Asset, RawMesh};
use crate::files::Files;

type Checked<T> = std::result::Result<T, String>;

const DAMAGED: &str = "holds SPZ data that is damaged or cut short";

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let fault = |cause| Error::malformed(path, None, cause);
    let header = Header::parse(bytes).map_err(fault)?;
    files.admit_triangles(path, header.count as u64)?;
    files.unpack(path, (header.count * Splats::BYTES_EACH) as u64)?;
    Ok(Asset::of_object(header.decode(bytes).map_err(fault)?.into_object(files, path)?))
}

pub(super) struct Header {
    version: u32,
    pub count: usize,
    terms: usize,
    fraction_bits: u8,
    is_antialiased: bool,
    /// From version 4 on: where the streams' lengths are listed.
    contents: usize,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Checked<Self> {
        let (mut start, is_plain) = ([0; 20], bytes.starts_with(b"NGSP"));
        let outcome = if is_plain {
            { bytes }.read_exact(&mut start)
        } else {
            MultiGzDecoder::new(bytes).read_exact(&mut start[..16])
        };
        let [magic, version, count, [degree, fraction_bits, flags, _], contents]: [[u8; 4]; 5] = bytemuck::cast(start);
        let [version, count, contents] = [version, count, contents].map(u32::from_le_bytes);
        match version {
            _ if outcome.is_err() || magic != *b"NGSP" => Err("has no SPZ header".into()),
            ..2 | 5.. => Err(format!("is SPZ of version {version}, and softshade reads 2 to 4")),
            _ if degree > 4 || fraction_bits > 30 || is_plain != (version == 4) => Err(DAMAGED.into()),
            _ => Ok(Self {
                version,
                count: count as usize,
                terms: (usize::from(degree) + 1).pow(2),
                fraction_bits,
                is_antialiased: flags & 1 == 1,
                contents: contents as usize,
            }),
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Checked<RawMesh> {
        const RUN: usize = 1 << 14;
        let widths = [9, 1, 3, 3, if self.version == 2 { 3 } else { 4 }, 3 * (self.terms - 1)];
        let attributes = self.attributes(bytes, widths.map(|width| width * self.count)).ok_or(DAMAGED)?;
        let of = |attribute: usize, nth: usize| &attributes[attribute][nth * widths[attribute]..][..widths[attribute]];
        let triple = |bytes: &[u8]| [0, 1, 2].map(|part| f32::from(bytes[part]));

        let runs = parallel::map((0..self.count).step_by(RUN), |first| {
            let (mut splats, mut harmonics) = (Splats::new(self.terms), Vec::new());
            for nth in first..self.count.min(first + RUN) {
                harmonics.clear();
                harmonics.push(triple(of(2, nth)).map(|byte| (byte / 255.0 - 0.5) / 0.15));
                harmonics.extend(of(5, nth).chunks(3).map(|bytes| triple(bytes).map(|byte| byte / 128.0 - 1.0)));
                let scale = triple(of(3, nth)).map(|byte| libm::expf(byte / 16.0 - 10.0));
                splats.push(Splat {
                    rotation: rotation(of(4, nth)),
                    scale,
                    opacity: f32::from(of(1, nth)[0]) / 255.0,
                    harmonics: &harmonics,
                });
            }
            splats
        });
        let mut splats = Splats::concat(runs);
        splats.are_antialiased = self.is_antialiased;
        let coordinate = |bytes: &[u8]| {
            f64::from(i32::from_le_bytes([0, bytes[0], bytes[1], bytes[2]]) >> 8) / f64::from(1 << self.fraction_bits)
        };
        let positions =
            parallel::from_fn(self.count, |nth| DVec3::from([0, 3, 6].map(|start| coordinate(&of(0, nth)[start..]))));
        Ok(RawMesh::new(positions, splats.into_faces()))
    }

    /// Positions, opacities, colours, scales, rotations and harmonics.
    fn attributes(&self, bytes: &[u8], lengths: [usize; 6]) -> Option<Vec<Vec<u8>>> {
        let next = |stream: &mut dyn Read, length: usize| {
            let mut content = Vec::new();
            (stream.take(length as u64).read_to_end(&mut content).ok()? == length).then_some(content)
        };
        if self.version < 4 {
            let mut whole = MultiGzDecoder::new(bytes);
            next(&mut whole, 16)?;
            return lengths.into_iter().map(|length| next(&mut whole, length)).collect();
        }
        let (contents, mut rest) = bytes.get(self.contents..)?.split_at_checked(16 * usize::from(bytes[15]))?;
        let mut streams = contents
            .as_chunks::<8>()
            .0
            .iter()
            .step_by(2)
            .map(|&length| rest.split_off(..u64::from_le_bytes(length) as usize));
        let streams = lengths.map(|length| (streams.next().flatten(), length));
        let decoded = parallel::map(streams, |(stream, length)| match length {
            0 => Some(Vec::new()),
            _ => next(&mut ruzstd::StreamingDecoder::new(stream?).ok()?, length),
        });
        decoded.into_iter().collect()
    }
}

/// Three bytes are x, y and z. Four hold the place of the largest part, and the others in ten bits each.
fn rotation(bytes: &[u8]) -> [f32; 4] {
    let (largest, others) = match bytes.first_chunk().map(|&bytes| u32::from_le_bytes(bytes)) {
        Some(bits) => {
            let part =
                |bits: u32| (bits & 511) as f32 / 511.0 * if bits & 512 == 0 { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
            (bits as usize >> 30, [20, 10, 0].map(|shift| part(bits >> shift)))
        }
        None => (3, [0, 1, 2].map(|part| f32::from(bytes[part]) / 127.5 - 1.0)),
    };
    Splat::quaternion(largest, others)
}
