//! A picture as OpenGL's framebuffer would hold it, for the stand-ins.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::Result;
use crate::mesh::rows;
use crate::pool;

/// Takes each level of a picture with straight alpha through `curve`, and then mixes in the background as OpenGL does:
/// as bytes, and with its colour even where it has no alpha. `resolved` has three bytes to a pixel, or four.
#[pyfunction]
pub fn resolve(
    rgba: PyReadonlyArray1<'_, u8>,
    curve: &[u8],
    background: [u8; 4],
    mut resolved: PyReadwriteArray1<'_, u8>,
) -> Result<()> {
    let (py, pixels, resolved) = (rgba.py(), rows::<_, 4>(&rgba)?, resolved.as_slice_mut().map_err(PyErr::from)?);
    let curve = curve.try_into().map_err(PyErr::from)?;
    let write = if resolved.len() == 3 * pixels.len() { write::<3> } else { write::<4> };
    pool::run(py, || {
        write(pixels, curve, background, resolved);
        Ok(())
    })
}

fn write<const CHANNELS: usize>(pixels: &[[u8; 4]], curve: &[u8; 256], background: [u8; 4], resolved: &mut [u8]) {
    const JOB: usize = 1 << 16;
    let jobs = pixels.par_chunks(JOB).zip(resolved.as_chunks_mut::<CHANNELS>().0.par_chunks_mut(JOB));
    jobs.for_each(|(pixels, resolved)| {
        for (&pixel, resolved) in pixels.iter().zip(resolved) {
            resolved.copy_from_slice(&over(pixel, curve, background)[..CHANNELS]);
        }
    });
}

#[inline(always)]
fn over([red, green, blue, alpha]: [u8; 4], curve: &[u8; 256], background: [u8; 4]) -> [u8; 4] {
    if alpha == 0 {
        return background;
    }
    let color = [curve[usize::from(red)], curve[usize::from(green)], curve[usize::from(blue)], u8::MAX];
    if alpha == u8::MAX {
        return color;
    }
    let (share, rest) = (u16::from(alpha), u16::from(!alpha));
    std::array::from_fn(|nth| ((u16::from(color[nth]) * share + u16::from(background[nth]) * rest + 127) / 255) as u8)
}
