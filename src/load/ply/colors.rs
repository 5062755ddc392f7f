//! A PLY's colours, which are sRGB on whatever scale their type or their values suggest.

use rayon::prelude::*;

use super::body::Row;
use super::header::Element;
use crate::picture::{srgb_to_linear, unit_range};
use crate::simd::Float4;

#[derive(Default)]
pub(super) struct Colors {
    /// The places of red, green and blue.
    channels: Option<[usize; 3]>,
    alpha: Option<usize>,
    in_bytes: bool,
    values: Vec<Float4>,
}

impl Colors {
    pub fn of(element: &Element) -> Self {
        let channels = element.take([
            &["red", "diffuse_red", "r"],
            &["green", "diffuse_green", "g"],
            &["blue", "diffuse_blue", "b"],
        ]);
        let alpha = channels.and_then(|_| element.take_one(&["alpha", "diffuse_alpha", "a"]));
        let in_bytes = channels.is_some_and(|[red, ..]| element.properties[red].scalar.size() == 1);
        Self { channels, alpha, in_bytes, values: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn push(&mut self, row: &Row) {
        let Some([red, green, blue]) = self.channels else { return };
        self.values.push(
            [Some(red), Some(green), Some(blue), self.alpha].map(|part| part.map_or(0.0, |part| row.get(part) as f32)),
        );
    }

    pub fn into_linear(mut self) -> Vec<Float4> {
        let greatest = |parts: std::ops::Range<usize>| {
            self.values.iter().flat_map(|color| &color[parts.clone()]).fold(0.0f32, |most, &part| most.max(part))
        };
        let whole = |greatest: f32| match greatest {
            256.0.. => 65535.0,
            _ if self.in_bytes || greatest >= 2.0 => 255.0,
            _ => 1.0,
        };
        // Some programs write an alpha of zero, or of one byte-step, on everything.
        let (white, most_opaque) = (whole(greatest(0..3)), greatest(3..4));
        let opaque = if most_opaque <= 1.0 { 1.0 } else { whole(most_opaque) };
        self.values.par_iter_mut().for_each(|color| {
            color[..3].iter_mut().for_each(|part| *part = srgb_to_linear(unit_range(*part / white)));
            color[3] = if most_opaque == 0.0 { 1.0 } else { unit_range(color[3] / opaque) };
        });
        self.values
    }
}
