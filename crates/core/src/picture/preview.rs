//! Making data fit to look at.

use glam::Vec3;

use super::array::{self, Array, Element};
use super::color::encode_srgb;
use super::{Picture, linear_to_srgb, unit_range};

/// How numbers become colours. A pixel of zeros is black.
#[derive(Clone, Copy)]
pub(crate) enum Preview {
    /// Nearer is brighter.
    Depth,
    /// From -1 to 1.
    Direction,
    /// From 0 to 1.
    Fraction,
    /// From 0 to 1, and again.
    Repeating,
    /// Linear light, with its alpha if it has any.
    Light,
    /// Within the box around all.
    Place,
    /// Each `u32` has a colour of its own.
    Label,
    Mask,
    /// Each set of masks that overlap has a colour of its own.
    Layers,
}

impl Preview {
    pub fn picture(self, array: &Array<'_>) -> Picture {
        if let Self::Layers = self {
            let mut sets = vec![0_u32; array.size[0] as usize * array.size[1] as usize];
            for (number, masks) in (1_u32..).zip(array.bytes.chunks(sets.len())) {
                let covered = sets.iter_mut().zip(masks).filter(|&(_, &mask)| mask != 0);
                covered.for_each(|(set, _)| *set = set.wrapping_mul(31).wrapping_add(number));
            }
            return Self::Label.picture(&Array { element: Element::U32, bytes: bytemuck::cast_slice(&sets), ..*array });
        }
        if array.channels == 4 {
            return Picture::from_parts(array.size, array.pixels().map(array::floats).map(encode_srgb).collect());
        }
        let floats = array::floats::<3>;
        let is_drawn = |pixel: &[u8]| match self {
            Self::Label | Self::Mask => pixel.iter().any(|&byte| byte != 0),
            _ => floats(pixel) != [0.0; 3],
        };
        let drawn = array.pixels().filter(|pixel| is_drawn(pixel)).map(|pixel| Vec3::from(floats(pixel)));
        let (least, most) = match self {
            Self::Depth | Self::Place => {
                drawn.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(least, most), at| (least.min(at), most.max(at)))
            }
            _ => Default::default(),
        };
        let level = |fraction: f32| (255.0 * unit_range(fraction) + 0.5) as u8;
        let color = |pixel: &[u8]| match self {
            Self::Depth => [255 - (215.0 * (floats(pixel)[0] - least.x) / (most.x - least.x)) as u8; 3],
            Self::Direction => floats(pixel).map(|part| (127.5 * part + 128.0) as u8),
            Self::Fraction => floats(pixel).map(level),
            Self::Repeating => floats(pixel).map(|part| level(part - part.floor())),
            Self::Light => floats(pixel).map(|part| level(linear_to_srgb(part))),
            Self::Place => ((Vec3::from(floats(pixel)) - least) / (most - least)).to_array().map(level),
            // Steps of an irrational share of the range keep neighbouring numbers far apart.
            Self::Label => [0xd1b5_4a33u32, 0xabc9_8389, 0x8cb9_2ba7]
                .map(|step| 64 + (step.wrapping_mul(bytemuck::pod_read_unaligned(pixel)) >> 24) as u8 / 4 * 3),
            Self::Mask | Self::Layers => [u8::MAX; 3],
        };
        let colors = array.pixels().map(|pixel| if is_drawn(pixel) { color(pixel) } else { [0; 3] });
        Picture::from_parts(array.size, colors.map(|[red, green, blue]| [red, green, blue, u8::MAX]).collect())
    }
}
