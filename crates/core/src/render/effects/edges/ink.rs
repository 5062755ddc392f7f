//! Drawing the visible parts of lines over a finished picture.
//!
//! A pixel's coverage is the greatest that any line gives it, so joints and doubled lines are no darker than the
//! rest, and the order of lines cannot matter.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Lines;
use super::spans::Span;
use crate::parallel;
use crate::picture::PixelFormat;
use crate::render::color_space::ColorSpace;
use crate::render::frame::Frame;
use crate::render::lens::FaceTile;
use crate::render::outputs::{Output, OutputSlice};
use crate::render::screen::{LANE_COLUMN, LANE_ROW, Rect, SUBPIXELS, TILE_BLOCKS, TilePlane, column_and_row};
use crate::render::shade::{straight, straight_unclipped};
use crate::render::strips::{Attachment, Rows, Strips};
use crate::render::workers::Workers;
use crate::simd::*;

/// The share of an edge's ink that these lines have, in linear light.
const TANGENT_INK: f32 = 0.5;
const HIDDEN_INK: f32 = 0.7;

/// How much ink each pixel of a tile takes. All zero between tiles.
struct Coverage {
    blocks: Box<TilePlane<f32>>,
    is_inked: [bool; TILE_BLOCKS],
}

impl Lines {
    /// Into those of the targets that hold colour, which come first.
    pub fn ink(&self, workers: &mut Workers, frame: &Frame<'_>, targets: Vec<OutputSlice<'_>>) {
        let (cpu, format) = (workers.cpu, frame.format);
        // Probes need samples on a grid, which the picture of a lens did not have.
        if frame.warp.is_some() {
            self.probe(workers, frame);
        }
        let pass = frame.warp.map_or_else(|| frame.pass.clone(), |warp| frame.pass.through(warp));
        let outputs: Vec<Output> = targets.iter().map(|target| target.output).filter(|it| it.is_color()).collect();
        let attachments = targets.into_iter().take(outputs.len()).map(|OutputSlice { output, bytes, row_bytes }| {
            Attachment { bytes, row_bytes, pixel_bytes: output.pixel_bytes(), clear_value: [0; 4] }
        });
        let strips = Strips::new(attachments.collect(), pass.tiles());
        parallel::share_out(0..self.grid.threads, strips.count(), |_, jobs| {
            let mut coverage = Coverage { blocks: Box::new([Stored::default(); _]), is_inked: [false; _] };
            for strip in jobs.filter_map(|job| strips.take(job)) {
                strip.draw(
                    cpu,
                    |_| false,
                    |tile, attachments| {
                        dispatch!(cpu, simd => {
                            self.cover(simd, tile, pass.face_tile(tile).as_ref(), &mut coverage);
                            self.composite(simd, &mut coverage, format, &outputs, attachments);
                        });
                    },
                );
            }
        });
    }

    #[simd]
    fn cover<S: Simd>(&self, simd: S, tile: Rect, on_face: Option<&FaceTile<'_>>, coverage: &mut Coverage) {
        let (column, row): (F32s<S>, F32s<S>) = (LANE_COLUMN.load(simd).to_float(), LANE_ROW.load(simd).to_float());
        // A line thinner than a pixel is a fainter one of that width.
        let (reach, strength) = (self.width.max(1.0) / 2.0 + 0.5, self.width.min(1.0));
        let Some(on_screen) = on_face.map_or(Some(tile), |on_face| on_face.footprint(self.grid.picture)) else {
            return;
        };
        for span in self.spans_in(on_screen) {
            let Some(rect) = on_face.map_or(Some(span.rect), |on_face| on_face.pixels_under(simd, span.rect)) else {
                continue;
            };
            let (visible, weight) = (span.visible(), if span.line.is_tangent { TANGENT_INK } else { 1.0 });
            let dashes = if self.shows_hidden && !span.line.is_tangent { dashes(span) & !visible } else { 0 };
            let dashes = runs(span, dashes).map(|run| (run, HIDDEN_INK * strength));
            for ([from, to], strength) in runs(span, visible).map(|run| (run, weight * strength)).chain(dashes) {
                let along = to - from;
                let per_length = along / along.length_squared().max(1e-12);
                for blocks in rect.within(tile).block_rows() {
                    for block in blocks {
                        let [left, top] = column_and_row((block * LANES) as u32);
                        let corner = Vec2::new(f32::from(tile.left) + left as f32, f32::from(tile.top) + top as f32);
                        let offset = corner + 0.5 - from;
                        // Most blocks of a diagonal's box lie too far from it.
                        if on_face.is_none()
                            && (offset + 1.5).perp_dot(along).abs()
                                > reach * along.length() + 1.5 * along.abs().element_sum()
                        {
                            continue;
                        }
                        let ([x, y], own) = match on_face {
                            Some(on_face) => {
                                let centres = on_face.centres(simd, block);
                                (
                                    unrolled!(2, |axis| centres[axis].fma(1.0 / SUBPIXELS as f32, -from[axis])),
                                    on_face.own(block),
                                )
                            }
                            None => ([column + offset.x, row + offset.y], lanes_of(LANES)),
                        };
                        let fraction = (x * per_length.x + y * per_length.y).saturate();
                        let (x, y) = (x - fraction * along.x, y - fraction * along.y);
                        let ink =
                            (-(x * x + y * y).sqrt() + reach).saturate().only(Mask::from_bitmask(simd, own.into()))
                                * strength;
                        coverage.blocks[block] = ink.at_least(coverage.blocks[block].load(simd)).into();
                        coverage.is_inked[block] = true;
                    }
                }
            }
        }
    }

    /// In linear light. Leaves the coverage blank.
    #[simd]
    fn composite<S: Simd>(
        &self,
        simd: S,
        coverage: &mut Coverage,
        format: PixelFormat,
        outputs: &[Output],
        attachments: &mut [Rows<'_>],
    ) {
        for block in 0..TILE_BLOCKS {
            if !std::mem::take(&mut coverage.is_inked[block]) {
                continue;
            }
            let ink = std::mem::take(&mut coverage.blocks[block]).load(simd);
            let inked = ink.simd_gt(0.0);
            for (&output, rows) in outputs.iter().zip(&mut *attachments).filter(|_| inked.any_true()) {
                if output != Output::Color {
                    let before = gather_float4s(simd, &rows.load_block(block));
                    let mixed = over(simd, self.color, ink, before);
                    let after = if output == Output::Linear { straight(mixed) } else { straight_unclipped(mixed) };
                    let parts = unrolled!(4, |part| inked.select(after[part], before[part]).to_array());
                    rows.store_block(block, &interleave(parts));
                } else {
                    let before = Stored::<u32>(rows.load_block(block)).load(simd);
                    let color = if format == PixelFormat::Rgba8 { self.color } else { self.color.zyx() };
                    let after = ColorSpace::Linear.encode_straight(straight(over(
                        simd,
                        color,
                        ink,
                        ColorSpace::Linear.decode(before),
                    )));
                    rows.store_block(block, &inked.select(after, before).to_array());
                }
            }
        }
    }
}

/// The probes that lie on a dash. Those go by the picture's columns or rows, so that they run on from line to line, and
/// lines that lie on each other have the same.
fn dashes(span: &Span) -> u32 {
    let axis = (span.ends[1] - span.ends[0]).truncate().abs().max_position();
    let is_dash = |probe: &u32| span.at(*probe as f32 + 0.5)[axis] as u32 % 10 < 6;
    (0..span.probes).filter(is_dash).fold(0, |bits, probe| bits | 1 << probe)
}

/// The ends of each stretch of probes that show. Beside a hidden probe it ends at its own last one, so that its round end
/// stays within the line of the contour that hides it.
#[inline(always)]
fn runs(span: &Span, mut visible: u32) -> impl Iterator<Item = [Vec2; 2]> {
    std::iter::from_fn(move || {
        let first = (visible != 0).then_some(visible.trailing_zeros())?;
        let end = first + (visible >> first).trailing_ones();
        visible = visible >> end << end;
        let from = if first == 0 { 0.0 } else { first as f32 + 0.5 };
        let to = if end == span.probes { end as f32 } else { end as f32 - 0.5 };
        Some([span.at(from).truncate(), span.at(to).truncate()])
    })
}

/// The pixels' alpha is straight, and the result's premultiplied.
#[inline(always)]
fn over<S: Simd>(simd: S, color: Vec3, ink: F32s<S>, pixels: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let behind = pixels[3] * (-ink + 1.0);
    (Vec3s::splat(simd, color) * ink + Vec3s::truncate(pixels) * behind).extend((ink + behind).saturate())
}
