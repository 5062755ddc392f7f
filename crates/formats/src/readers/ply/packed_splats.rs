//! PlayCanvas's compressed splats. Each is four words of fractions, of the ranges that its *chunk* of 256 has.

use std::f32::consts::SQRT_2;
use std::path::Path;

use glam::Vec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Splat, Splats};

use super::body::Body;
use super::header::{Element, Header};
use super::splats::higher_harmonics;
use crate::asset::RawMesh;

const CHUNK: usize = 256;

pub(super) fn are_in(header: &Header) -> bool {
    header.elements.iter().any(|element| element.find(&["packed_position"]).is_some())
}

pub(super) fn read(path: &Path, header: &Header, body: &mut Body<'_>) -> Result<RawMesh> {
    let fault =
        |cause: &str| Error::malformed(path, None, format_args!("holds compressed Gaussian splats, but {cause}"));
    let (mut chunks, mut packed, mut factors, mut terms) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for element in &header.elements {
        if element.name == "chunk" {
            let ends = |names| ["min", "max"].map(|end| named(element, end, names));
            let ranges = [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]].map(ends);
            if ranges[..2].as_flattened().contains(&None) {
                return Err(fault("its chunks lack the range of their positions or scales"));
            }
            body.rows(element, |row| {
                let value = |places: [usize; 3]| Vec3::from(places.map(|place| row.get(place) as f32));
                chunks.push(ranges.map(|[min, max]| [min.map_or(Vec3::ZERO, value), max.map_or(Vec3::ONE, value)]));
                Ok(())
            })?;
        } else if let Some(words) =
            element.take([&["packed_position"], &["packed_scale"], &["packed_color"], &["packed_rotation"]])
        {
            body.rows(element, |row| {
                packed.push(words.map(|word| row.get(word) as u32));
                Ok(())
            })?;
        } else {
            let places = if element.name == "sh" && terms == 0 { higher_harmonics(element) } else { Vec::new() };
            terms += places.len();
            body.rows(element, |row| {
                factors.extend(places.iter().map(|places| places.map(|place| row.get(place) as u8)));
                Ok(())
            })?;
        }
    }
    if chunks.len() < packed.len().div_ceil(CHUNK) || factors.len() != terms * packed.len() {
        return Err(fault("not as many chunks or harmonics as they need"));
    }

    let (mut positions, mut splats, mut harmonics) =
        (Vec::with_capacity(packed.len()), Splats::new(1 + terms), Vec::new());
    for (nth, &[position, scale, color, rotation]) in packed.iter().enumerate() {
        let within = |range: usize, fractions: [f32; 3]| {
            let [min, max] = chunks[nth / CHUNK][range];
            min + (max - min) * Vec3::from(fractions)
        };
        harmonics.clear();
        harmonics.push(Splats::mean_of(within(2, fractions(color >> 8, [8; 3])).into()));
        harmonics.extend(
            factors[nth * terms..][..terms].iter().map(|bytes| bytes.map(|byte| (f32::from(byte) + 0.5) / 32.0 - 4.0)),
        );
        let mut rotation =
            Splat::quaternion(rotation as usize >> 30, fractions(rotation, [10; 3]).map(|part| (part - 0.5) * SQRT_2));
        rotation.rotate_left(1);
        let scale = within(1, fractions(scale, [11, 10, 11])).to_array().map(libm::expf);
        positions.push(within(0, fractions(position, [11, 10, 11])).as_dvec3());
        splats.push(Splat { rotation, scale, opacity: f32::from(color as u8) / 255.0, harmonics: &harmonics });
    }
    Ok(RawMesh::new(positions, splats.into_faces()))
}

fn named(chunk: &Element, end: &str, names: [&str; 3]) -> Option<[usize; 3]> {
    let [x, y, z] = names.map(|name| format!("{end}_{name}"));
    chunk.take([&[&x], &[&y], &[&z]])
}

/// From a word's low bits, so many for each, with the last lowest.
fn fractions(word: u32, [x, y, z]: [u32; 3]) -> [f32; 3] {
    [(y + z, x), (z, y), (0, z)]
        .map(|(shift, bits)| (word >> shift & ((1 << bits) - 1)) as f32 / ((1 << bits) - 1) as f32)
}
