//! The blended samples that lie in front of a tile's opaque ones: an A-buffer, with a 4×4 block for each entry.

use crate::render::screen::TILE_BLOCKS;
use crate::simd::Stored;

/// For each block, a linked list of the blended triangles that show in it.
pub(crate) struct Layers {
    latest: [u32; TILE_BLOCKS],
    links: Vec<Link>,
    /// Each layer's first samples, its second, and so on.
    samples: Vec<LayerSamples>,
    capacity: usize,
    pub(super) overflowed: bool,
}

#[derive(Clone, Copy)]
struct Link {
    id: u32,
    earlier: u32,
}

/// One sample of each pixel of a block.
#[derive(Clone, Copy)]
pub(crate) struct LayerSamples {
    pub inverse_depth: Stored<f32>,
    /// Zero where the triangle does not show.
    pub alpha: Stored<f32>,
}

const END: u32 = u32::MAX;

impl Default for Layers {
    fn default() -> Self {
        Self { latest: [END; _], links: Vec::new(), samples: Vec::new(), capacity: 0, overflowed: false }
    }
}

impl Layers {
    /// In [`LayerSamples`]: 2 MB, or 64 layers over a whole tile at one sample.
    pub(super) const CAPACITY: usize = 1 << 14;

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    #[inline(always)]
    pub fn has_any_in(&self, block: usize) -> bool {
        self.latest[block] != END
    }

    pub(super) fn clear(&mut self, capacity: usize) {
        if !self.is_empty() {
            self.latest.fill(END);
        }
        self.links.clear();
        self.samples.clear();
        (self.capacity, self.overflowed) = (capacity, false);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, block: usize, id: u32, samples: &[LayerSamples]) {
        self.overflowed |= self.samples.len() >= self.capacity;
        if !self.overflowed {
            let earlier = std::mem::replace(&mut self.latest[block], self.links.len() as u32);
            self.links.push(Link { id, earlier });
            samples.iter().for_each(|&samples| self.samples.push(samples));
        }
    }

    /// A block's layers, latest first: each one's number and its triangle's id.
    #[inline(always)]
    pub fn in_block(&self, block: usize) -> impl Iterator<Item = (u32, u32)> {
        let mut next = self.latest[block];
        std::iter::from_fn(move || {
            let link = self.links.get(next as usize)?;
            Some((std::mem::replace(&mut next, link.earlier), link.id))
        })
    }

    /// Layer after layer, each with all of a pixel's samples.
    #[inline(always)]
    pub fn samples(&self) -> &[LayerSamples] {
        &self.samples
    }
}
