//! Shading several times a pixel: the colour is drawn so many times wider and higher, and averaged in linear light.

use std::borrow::Cow;

use super::color_space::ColorSpace;
use super::outputs::{Output, OutputSlice};
use super::setup::Request;
use super::shade::{in_format, straight_unclipped};
use crate::error::{Result, require};
use crate::picture::MAX_SIDE;
use crate::scene::{Camera, PointSize, Scene, View};
use crate::simd::*;
use crate::{memory, parallel};

/// The targets are the radiance, or else the picture in one form or both. `draw_view` draws one view's passes.
pub(super) fn draw(
    cpu: Cpu,
    request: Request<'_>,
    factor: u32,
    targets: Vec<OutputSlice<'_>>,
    draw_view: impl FnOnce(Request<'_>, Vec<OutputSlice<'_>>) -> Result<()>,
) -> Result<()> {
    let (Request { prepared, view, format, .. }, times) = (request, factor as usize);
    let size = view.size.map(|side| side * factor);
    require(size.iter().all(|&side| side <= MAX_SIDE), "supersample", format_args!("makes a side over {MAX_SIDE}"))?;
    memory::reserve_each(view.pixel_count() * times * times, size_of::<Float4>())?;

    let own = view.camera.scaled_to(view.size).standing_in(prepared.whole);
    let fitted = prepared.whole.fit_camera(&own, view.size).camera(&own);
    let view = &View::new(Camera { calibrated_size: Some(view.size), ..fitted }.scaled_to(size).into_owned(), size);
    let prepared = &prepared.with_scene(Cow::Owned(with_wider_strokes(&prepared.scene, factor as f32)));
    let (mut large, width) = (bytemuck::zeroed_vec::<Float4>(view.pixel_count()), size[0] as usize);
    let output = targets[0].output.max(Output::Linear);
    let slice =
        OutputSlice { output, bytes: bytemuck::cast_slice_mut(&mut large), row_bytes: width * size_of::<Float4>() };
    draw_view(Request { prepared, view, supersample: factor, ..request }, vec![slice])?;

    for OutputSlice { output, bytes, row_bytes } in targets {
        parallel::for_each(bytes.chunks_mut(row_bytes).zip(large.chunks(width * times)), |(row, large)| {
            let runs = row[..width / times * output.pixel_bytes()].chunks_mut(LANES * output.pixel_bytes());
            dispatch!(cpu, simd => for (first, run) in (0..).step_by(LANES).zip(runs) {
                let parts = mean(simd, large, times, first);
                if output == Output::Color {
                    let pixels = in_format(ColorSpace::Linear.encode_straight(unrolled!(4, |part| parts[part].saturate())), format);
                    run.copy_from_slice(&bytemuck::cast_slice(&pixels.to_array())[..run.len()]);
                } else {
                    let pixels = interleave(unrolled!(4, |part| parts[part].to_array()));
                    run.copy_from_slice(&bytemuck::cast_slice(&pixels)[..run.len()]);
                }
            });
        });
    }
    Ok(())
}

fn with_wider_strokes(scene: &Scene, factor: f32) -> Scene {
    let mut scene = scene.clone();
    scene.edge_width *= factor;
    for object in &mut scene.objects {
        object.line_width *= factor;
        if let PointSize::Pixels(pixels) = &mut object.point_size {
            *pixels *= factor;
        }
    }
    scene
}

/// Sixteen pixels from the `first` on, from so many rows that have so many for each. Alpha is straight in both.
#[simd]
fn mean<S: Simd>(simd: S, rows: &[Float4], times: usize, first: usize) -> [F32s<S>; 4] {
    let mut sum = [F32s::splat(simd, 0.0); 4];
    for row in rows.chunks(rows.len() / times) {
        for within in 0..times {
            let parts = gather!(simd, |lane| &row[((first + lane) * times + within).min(row.len() - 1)]);
            sum = Vec3s::truncate(parts).fma(parts[3], Vec3s::truncate(sum)).extend(sum[3] + parts[3]);
        }
    }
    Vec3s::truncate(straight_unclipped(sum)).extend(sum[3] / (times * times) as f32)
}
