//! Channels of same-sized pictures at every scale, laid out for filtering.
//!
//! A texel holds all the channels side by side, so that a material's maps cost one address and one cache miss. Three
//! share a word. Colour is kept as the square root of linear light: that is as fine as 8-bit sRGB everywhere, and one
//! multiplication undoes it.
//!
//! Each level is cut into pages, which are [made](pages) when they are first read. A thumbnail reads little of the
//! largest levels, and no picture reads what lies on the far side of a model.

mod pages;

use std::sync::{Arc, OnceLock};

use super::Picture;
use crate::lazy::made_once;
use crate::parallel;

/// What a picture's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Encoding {
    Srgb,
    /// Plain numbers, as in a normal map.
    Linear,
    /// Displayed levels, which are mixed as they are and halved as OpenGL's drivers halve them.
    Displayed,
    /// Alpha as a plain number, in place of any channel.
    Alpha,
}

/// One byte of each of a picture's pixels.
#[derive(Clone)]
pub(crate) struct Channel {
    pub picture: Arc<Picture>,
    pub byte: usize,
    pub is_srgb: bool,
    /// Whether a side of odd length is halved by a bilinear fetch, and not by a box.
    pub is_resampled: bool,
}

impl Channel {
    pub fn new(picture: &Arc<Picture>, part: usize, encoding: Encoding) -> Self {
        let byte = if encoding == Encoding::Alpha { 3 } else { part };
        Self {
            picture: picture.clone(),
            byte,
            is_srgb: encoding == Encoding::Srgb,
            is_resampled: encoding == Encoding::Displayed,
        }
    }
}

impl PartialEq for Channel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.picture, &other.picture)
            && (self.byte, self.is_srgb, self.is_resampled) == (other.byte, other.is_srgb, other.is_resampled)
    }
}

pub(crate) struct Mipmap {
    /// Those in sRGB come first, and fill whole words.
    pub channels: Vec<Channel>,
    /// To a texel.
    pub words: usize,
    /// Largest first.
    pub levels: Vec<Level>,
    /// The words are kept as floats, which is what vectors are gathered from.
    pages: Vec<OnceLock<Box<[f32]>>>,
    has_small_levels: OnceLock<()>,
}

/// Rows run from the top. Around the texels lies a border of one, taken from the far side, and pages overlap by one.
/// So the four to be mixed always lie together, even across a repeat's seam.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// Without the border.
    pub size: [usize; 2],
    pub first_page: usize,
}

impl Level {
    /// From the first texel of a page to that of the next.
    pub const PAGE_STEP: usize = 63;

    /// Across and down.
    #[inline(always)]
    pub fn pages(&self) -> [usize; 2] {
        [self.size[0] / Self::PAGE_STEP + 1, self.size[1] / Self::PAGE_STEP + 1]
    }

    /// In texels.
    #[inline(always)]
    pub fn page_width(&self) -> usize {
        (self.size[0] + 2).min(Self::PAGE_STEP + 1)
    }

    fn end(&self) -> usize {
        self.first_page + self.pages()[0] * self.pages()[1]
    }

    fn halved(&self) -> Option<Self> {
        (self.size != [1, 1]).then(|| Self { size: self.size.map(|side| (side / 2).max(1)), first_page: self.end() })
    }
}

impl Mipmap {
    /// Two texels then fill a register of AVX2.
    pub const MOST_CHANNELS: usize = 12;
    /// Up to this level, pages are made straight from the pictures, and so need no others.
    const LAST_DIRECT_LEVEL: usize = 2;

    /// In a word, each channel's lowest bit and greatest value. Plain numbers are as fine in one place as in another, so
    /// what shares a mipmap does not show in a picture. Theirs is 4 × 255, which keeps a picture's own levels exact.
    #[inline(always)]
    pub const fn fields(is_srgb: bool) -> [(u32, u32); 3] {
        if is_srgb { [(0, 2047), (11, 2047), (22, 1023)] } else { [(0, 1020), (10, 1020), (20, 1020)] }
    }

    /// The bits of a field with this greatest value.
    #[inline(always)]
    pub const fn mask(most: u32) -> u32 {
        u32::MAX >> most.leading_zeros()
    }

    pub fn new(channels: Vec<Channel>) -> Self {
        let largest = Level { size: channels[0].picture.size().map(|side| side as usize), first_page: 0 };
        let levels: Vec<Level> = std::iter::successors(Some(largest), Level::halved).collect();
        let pages = vec![OnceLock::new(); levels[levels.len() - 1].end()];
        Self { words: channels.len().div_ceil(3), channels, levels, pages, has_small_levels: OnceLock::new() }
    }

    /// A float4 of padding follows the last texel.
    #[inline(always)]
    pub fn page(&self, number: usize) -> &[f32] {
        self.pages[number].get_or_init(|| pages::make(self, number))
    }

    /// Empty if it is not.
    #[inline(always)]
    pub fn page_if_made(&self, number: usize) -> &[f32] {
        self.pages[number].get().map_or(&[], |page| page)
    }

    /// On all threads. A model's outline reads the smallest levels, which rest on all the others from the last direct
    /// one on. Left to a tile, they would be made by one thread while the rest waited.
    pub fn make_small_levels(&self) {
        made_once(&self.has_small_levels, || {
            for level in self.levels.iter().skip(Self::LAST_DIRECT_LEVEL) {
                parallel::for_each(level.first_page..level.end(), |number| _ = self.page(number));
            }
        });
    }

    /// Of a channel of plain numbers. The last level is one texel, and so is its border.
    pub fn mean(&self, channel: usize) -> f32 {
        let (shift, most) = Self::fields(false)[channel % 3];
        (self.page(self.pages.len() - 1)[channel / 3].to_bits() >> shift & Self::mask(most)) as f32 / most as f32
    }
}
