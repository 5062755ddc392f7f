//! One tile of the picture, on a face.

use glam::Vec2;

use super::face::{Face, FacePatch, NO_BOUNDS, union};
use crate::render::screen::{
    BLOCK, BLOCKS_ACROSS, LANE_COLUMN, LANE_ROW, PATCH, Rect, SUBPIXELS, TILE, block_and_lane,
};
use crate::render::strips::Rows;
use crate::simd::*;

/// Positions are in subpixels on the face. Blocks are numbered within the tile, and patches in its 4×4 grid of them.
pub(crate) struct FaceTile<'a> {
    pub face: &'a Face,
    tile: Rect,
    patches: [Option<&'a FacePatch>; LANES],
    /// Each patch's left, top, right and bottom, from the face's axis.
    boxes: [Stored<f32>; 4],
    /// Around those.
    bounds: [f32; 4],
}

impl<'a> FaceTile<'a> {
    pub fn new(face: &'a Face, tile: Rect) -> Self {
        let columns = (face.picture[0] as usize).div_ceil(PATCH);
        let patches: [Option<&FacePatch>; LANES] = std::array::from_fn(|patch| {
            let (left, top) = (usize::from(tile.left) + patch % 4 * PATCH, usize::from(tile.top) + patch / 4 * PATCH);
            let is_within = left <= tile.right.into() && top <= tile.bottom.into();
            is_within.then(|| face.patches[top / PATCH * columns + left / PATCH].as_deref()).flatten()
        });
        let bounds = patches.map(|patch| patch.map_or(NO_BOUNDS, |patch| patch.bounds));
        let boxes = std::array::from_fn(|side| Stored(bounds.map(|bounds| bounds[side])));
        Self { face, tile, patches, boxes, bounds: bounds.into_iter().fold(NO_BOUNDS, union) }
    }

    /// For the planes of attributes: near the tile's samples, and the same whatever the size of tiles.
    pub fn plane_origin(face: &Face, tile: Rect) -> [f32; 2] {
        let [left, top] = [tile.left, tile.top].map(|edge| edge / TILE as u16 * TILE as u16);
        let last = |first: u16, side: u32| (first + TILE as u16 - 1).min((side - 1) as u16);
        let largest = Rect { left, top, right: last(left, face.picture[0]), bottom: last(top, face.picture[1]) };
        let [left, top, right, bottom] = FaceTile::new(face, largest).bounds;
        (Vec2::new(left / 2.0 + right / 2.0, top / 2.0 + bottom / 2.0).floor() + face.centre).into()
    }

    /// The face's pixels that hold all samples, if the tile has any on it.
    pub fn footprint(&self, face_picture: Rect) -> Option<Rect> {
        let last = [face_picture.right, face_picture.bottom];
        let [left, top, right, bottom] = std::array::from_fn(|side| {
            (((self.bounds[side] + self.face.centre[side % 2]) / SUBPIXELS as f32) as u16).min(last[side % 2])
        });
        (self.bounds != NO_BOUNDS).then_some(Rect { left, top, right, bottom })
    }

    /// The pixels of a block that this face draws.
    #[inline(always)]
    pub fn own(&self, block: usize) -> Bits {
        self.find(block).map_or(0, |(patch, place)| patch.own[place])
    }

    pub fn owns(&self, column: usize, row: usize) -> bool {
        let (block, lane) = block_and_lane(column, row);
        self.own(block) >> lane & 1 == 1
    }

    /// Lets `draw` write all of the tile's rows, and keeps what it wrote for this face's pixels alone.
    pub fn draw_own_pixels(&self, cpu: Cpu, attachments: &mut [Rows<'_>], draw: impl FnOnce(&mut [Rows<'_>])) {
        let owned: u32 = self.patches.iter().flatten().flat_map(|patch| patch.own).map(Bits::count_ones).sum();
        if owned as usize == self.tile.area() {
            return draw(attachments);
        }
        if self.face.clears_picture {
            attachments.iter_mut().for_each(|rows| dispatch!(cpu, simd => rows.clear(simd)));
        }
        if owned > 0 {
            let before = Vec::from_iter(attachments.iter().map(Rows::to_vec));
            draw(attachments);
            for (rows, before) in attachments.iter_mut().zip(&before) {
                rows.restore(before, |column, row| !self.owns(column, row));
            }
        }
    }

    #[inline(always)]
    fn find(&self, block: usize) -> Option<(&'a FacePatch, usize)> {
        let (column, row) = (block % BLOCKS_ACROSS, block / BLOCKS_ACROSS % BLOCKS_ACROSS);
        Some((self.patches[row / 4 * 4 + column / 4]?, row % 4 * 4 + column % 4))
    }

    /// The block at a place in a patch.
    #[inline(always)]
    pub fn block(patch: usize, place: usize) -> usize {
        (patch / 4 * 4 + place / 4) * BLOCKS_ACROSS + patch % 4 * 4 + place % 4
    }

    #[inline(always)]
    pub fn centres<S: Simd>(&self, simd: S, block: usize) -> [F32s<S>; 2] {
        let found = self.find(block);
        unrolled!(2, |axis| match found {
            Some((patch, place)) => patch.centres[place][axis].load(simd) + self.face.centre[axis],
            None => F32s::splat(simd, 0.0),
        })
    }

    /// Of a pixel that is numbered as sixteen times its block, plus its lane.
    #[inline(always)]
    pub fn centre_of(&self, pixel: usize) -> Vec2 {
        let centres = self.find(pixel / LANES).map(|(patch, place)| &patch.centres[place]);
        centres.map_or(Vec2::ZERO, |[x, y]| Vec2::new(x.0[pixel % LANES], y.0[pixel % LANES]) + self.face.centre)
    }

    /// How x and y change from a pixel of a block to the next in its row, and then to the one below.
    #[inline(always)]
    pub fn steps(&self, block: usize) -> Float4 {
        self.find(block).map_or([0.0; 4], |(patch, place)| unrolled!(4, |nth| patch.steps[nth].0[place]))
    }

    /// Left, top, right and bottom of each of a patch's blocks.
    #[inline(always)]
    pub fn block_boxes<S: Simd>(&self, simd: S, patch: usize) -> [F32s<S>; 4] {
        unrolled!(4, |side| match self.patches[patch % LANES] {
            Some(patch) => patch.boxes[side].load(simd) + self.face.centre[side % 2],
            None => F32s::splat(simd, NO_BOUNDS[side]),
        })
    }

    #[inline(always)]
    pub fn patch_boxes<S: Simd>(&self, simd: S) -> [F32s<S>; 4] {
        unrolled!(4, |side| self.boxes[side].load(simd) + self.face.centre[side % 2])
    }

    /// Which of sixteen boxes meet another.
    #[inline(always)]
    pub fn meeting<S: Simd>([left, top, right, bottom]: &[F32s<S>; 4], other: [f32; 4]) -> Bits {
        (left.simd_le(other[2]) & top.simd_le(other[3]) & right.simd_ge(other[0]) & bottom.simd_ge(other[1])).bits()
    }

    /// The picture's pixels within the tile whose samples may lie in a rectangle of the face's pixels.
    #[simd]
    pub fn pixels_under<S: Simd>(&self, simd: S, rect: Rect) -> Option<Rect> {
        let on_face = [rect.left, rect.top, rect.right + 1, rect.bottom + 1].map(|at| f32::from(at) * SUBPIXELS as f32);
        let (mut columns, mut rows) = (0_u32, 0_u32);
        for patch in set_bits(Self::meeting(&self.patch_boxes(simd), on_face)) {
            let blocks = Self::meeting(&self.block_boxes(simd, patch), on_face);
            for line in 0..4 {
                columns |= (blocks >> (4 * line) & 0b1111) << (4 * LANE_COLUMN.0[patch]);
                rows |= u32::from(blocks >> (4 * line) & 0b1111 != 0) << (4 * LANE_ROW.0[patch] + line);
            }
        }
        let span = |blocks: u32| {
            (blocks.trailing_zeros() as u16 * BLOCK as u16, (blocks.ilog2() as u16 + 1) * BLOCK as u16 - 1)
        };
        let ((left, right), (top, bottom)) = (columns != 0).then(|| (span(columns), span(rows)))?;
        Rect { left, top, right, bottom }.on_screen(self.tile).intersection(self.tile)
    }
}
