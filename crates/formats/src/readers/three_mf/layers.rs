//! Layers of colour, and those that lie under and over a texture.

/// sRGB and alpha.
pub(super) type Rgba = [u8; 4];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layer {
    pub color: Rgba,
    /// Whether the upper of it and its neighbour multiplies the lower, or else is mixed in by its alpha.
    pub multiplies: bool,
}

/// Those that go with a texture.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Layers {
    pub under: Option<Layer>,
    /// From the bottom.
    pub over: Vec<Layer>,
    /// Whether there are more, such as a second texture, which are not drawn.
    pub is_partial: bool,
}

impl Layers {
    pub fn is_alone(&self) -> bool {
        self.under.is_none() && self.over.is_empty()
    }

    pub fn flatten(&self, texel: Rgba) -> Rgba {
        let flat = self.under.map_or(texel, |under| blend(under.color, texel, under.multiplies));
        self.over.iter().fold(flat, |flat, over| blend(flat, over.color, over.multiplies))
    }
}

pub(super) fn blend(under: Rgba, over: Rgba, multiplies: bool) -> Rgba {
    let ([red, green, blue, _], alpha) =
        (std::array::from_fn(|nth| [under[nth], over[nth]].map(u32::from)), u32::from(over[3]));
    let [red, green, blue] = [red, green, blue].map(|[under, over]| {
        let times_255 = if multiplies { under * over } else { under * (255 - alpha) + over * alpha };
        ((times_255 + 127) / 255) as u8
    });
    [red, green, blue, u8::MAX]
}
