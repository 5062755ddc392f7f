//! The web viewers' `.splat`: 32 bytes for each Gaussian splat, and no header.

use std::path::Path;

use glam::DVec3;
use softshade_core::error::{Error, Result};
use softshade_core::mesh::{Splat, Splats};

use crate::asset::{Asset, RawMesh};
use crate::files::Files;

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Asset> {
    let (rows, []) = bytes.as_chunks::<32>() else {
        let cause =
            format_args!("is cut short, or no splat file: its {} bytes are no whole number of rows of 32", bytes.len());
        return Err(Error::malformed(path, None, cause));
    };
    files.admit_triangles(path, rows.len() as u64)?;
    let (mut positions, mut splats) = (Vec::with_capacity(rows.len()), Splats::new(1));
    for row in rows {
        let [x, y, z, scale @ .., color, rotation]: [[u8; 4]; 8] = bytemuck::cast(*row);
        let ([red, green, blue, opacity], mut rotation) =
            (color.map(|byte| f32::from(byte) / 255.0), rotation.map(|byte| f32::from(byte) - 128.0));
        rotation.rotate_left(1);
        positions.push(DVec3::from([x, y, z].map(|bytes| f32::from_le_bytes(bytes).into())));
        splats.push(Splat {
            rotation,
            scale: scale.map(f32::from_le_bytes),
            opacity,
            harmonics: &[Splats::mean_of([red, green, blue])],
        });
    }
    Ok(Asset::of_object(RawMesh::new(positions, splats.into_faces()).into_object(files, path)?).with_y_down())
}
