//! A PLY's colours, which are sRGB on whatever scale their type or their values suggest.

use super::body::Row;
use super::header::Element;
use crate::load::vertex_colors::into_linear;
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

    pub fn into_linear(self) -> Vec<Float4> {
        into_linear(self.values, self.in_bytes)
    }
}
