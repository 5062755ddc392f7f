//! A PLY's colours, which are sRGB on whatever scale their type or their values suggest.

use softshade_core::simd::Float4;

use super::body::Row;
use super::header::Element;
use crate::readers::scalar::Scalar;
use crate::readers::vertex_colors::into_linear;

#[derive(Default)]
pub(super) struct Colors {
    /// The places of red, green and blue.
    channels: Option<[usize; 3]>,
    alpha: Option<usize>,
    in_bytes: bool,
    /// What a negative value has wrapped around from, or 0.
    wrap: f32,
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
        let scalar = channels.map(|[red, ..]| element.properties[red].scalar);
        let wrap = match scalar {
            Some(Scalar::I8) => 256.0,
            Some(Scalar::I16) => 65536.0,
            _ => 0.0,
        };
        Self { channels, alpha, in_bytes: scalar.is_some_and(|scalar| scalar.size() == 1), wrap, values: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn push(&mut self, row: &Row) {
        let Some([red, green, blue]) = self.channels else { return };
        // Some programs declare their unsigned numbers as `char` or `short`.
        let unsigned = |value: f32| if value < 0.0 { value + self.wrap } else { value };
        let value = |part: Option<usize>| part.map_or(0.0, |part| unsigned(row.get(part) as f32));
        self.values.push([Some(red), Some(green), Some(blue), self.alpha].map(value));
    }

    pub fn into_linear(self) -> Vec<Float4> {
        into_linear(self.values, self.in_bytes)
    }
}
