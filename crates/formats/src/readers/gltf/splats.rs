//! `KHR_gaussian_splatting`, and the names and logarithmic scales of its drafts.

use glam::DVec3;
use softshade_core::mesh::{Splat, Splats};

use super::attributes::Reader;
use super::buffers::Buffers;
use super::document::{Checked, Splatting};
use crate::asset::RawMesh;

pub(super) fn raw_mesh(reader: &mut Reader<'_>, positions: Vec<DVec3>, extension: &Splatting) -> Checked<RawMesh> {
    let [rotations, scales, opacities] =
        ["ROTATION", "SCALE", "OPACITY"].map(|name| [format!("KHR_gaussian_splatting:{name}"), format!("_{name}")]);
    let (rotations, mut scales) = (first_of::<4>(reader, &rotations)?, first_of::<3>(reader, &scales)?);
    let (mut opacities, mut factors) = (first_of::<1>(reader, &opacities)?, Vec::new());
    for (degree, order) in (0..4).flat_map(|degree| (0..=2 * degree).map(move |order| (degree, order))) {
        factors.push(first_of::<3>(reader, &[format!("KHR_gaussian_splatting:SH_DEGREE_{degree}_COEF_{order}")])?);
    }
    if factors[0].is_empty() || opacities.is_empty() {
        let colors = first_of::<4>(reader, &["COLOR_0".into()])?;
        factors[0] = colors.iter().map(|&[red, green, blue, _]| Splats::mean_of([red, green, blue])).collect();
        opacities = if opacities.is_empty() { colors.iter().map(|color| [color[3]]).collect() } else { opacities };
    }
    factors.truncate(factors.iter().take_while(|factors| !factors.is_empty()).count());
    if rotations.is_empty() || scales.is_empty() || factors.is_empty() {
        return Err("has Gaussian splats that lack a rotation, a scale or a colour".into());
    }
    if scales.as_flattened().iter().any(|&scale| scale < 0.0) {
        scales.as_flattened_mut().iter_mut().for_each(|scale| *scale = libm::expf(*scale));
    }

    let (mut splats, mut harmonics) = (Splats::new(factors.len()), Vec::new());
    splats.are_linear = extension.color_space.starts_with("lin");
    for nth in 0..positions.len() {
        harmonics.clear();
        harmonics.extend(factors.iter().map(|factors| factors[nth]));
        splats.push(Splat {
            rotation: rotations[nth],
            scale: scales[nth],
            opacity: opacities[nth][0],
            harmonics: &harmonics,
        });
    }
    Ok(RawMesh::new(positions, splats.into_faces()))
}

/// The accessors have no data, and say how many there may be.
#[cfg(feature = "spz")]
pub(super) fn decompress(buffers: &Buffers<'_>, view: usize, most: u64) -> Checked<RawMesh> {
    let bytes = buffers.view(view)?;
    let header = crate::readers::spz::Header::parse(bytes)?;
    if header.count as u64 > most {
        return Err(format!("has {} compressed splats for {most} positions", header.count));
    }
    header.decode(bytes)
}

#[cfg(not(feature = "spz"))]
pub(super) fn decompress(_: &Buffers<'_>, _: usize, _: u64) -> Checked<RawMesh> {
    Err("is compressed with SPZ, and this softshade was built without the feature `spz`".into())
}

/// Empty if it has none of these attributes.
fn first_of<const N: usize>(reader: &mut Reader<'_>, names: &[String]) -> Checked<Vec<[f32; N]>> {
    let name = names.iter().find(|name| reader.primitive.attributes.contains_key(*name));
    name.map_or(Ok(Vec::new()), |name| reader.attribute(name, |parts: [f64; N]| parts.map(|part| part as f32)))
}
