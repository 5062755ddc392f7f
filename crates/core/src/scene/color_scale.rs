//! How scalars become colours.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::{Framing, ScalarField, Scene};
use crate::error::{Result, require};
use crate::mesh::Summary;
use crate::names::named;
use crate::picture::Color;
use crate::snapshot::snapshot;

/// How the scalars that objects are [coloured by](super::ColorBy) become colours. One scale serves them all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColorScale {
    /// The default is viridis.
    pub colormap: Colormap,
    /// The values at the map's start and end; those beyond take the nearer end's colour. The greater first reverses
    /// the map. By default they are the least and greatest finite value.
    pub range: Option<[f64; 2]>,
    /// Of a face that has NaN for its value, or at any corner. The default is a middle grey.
    pub nan_color: Color,
    /// Draws the scale at the right of the picture, if any object is coloured by it. A fitted camera leaves room.
    pub colorbar: bool,
    /// Written over the colour bar, in place of the scalar's name.
    pub title: Option<String>,
}

impl Default for ColorScale {
    fn default() -> Self {
        let nan_color = Color::srgb(0x99, 0x99, 0x99);
        Self { colormap: Colormap::default(), range: None, nan_color, colorbar: false, title: None }
    }
}

/// A run of colours for a range of values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colormap {
    /// Purple, green, yellow. Its lightness rises evenly, as does that of the next five.
    #[default]
    Viridis,
    /// Blue, magenta, yellow.
    Plasma,
    /// Black, red, yellow.
    Inferno,
    /// Black, magenta, cream.
    Magma,
    /// Blue, grey, yellow: nearly the same to colour-blind eyes.
    Cividis,
    /// Black to white.
    Grey,
    /// A smooth rainbow, for telling values apart more than for ordering them.
    Turbo,
    /// Blue, white, red: for values on both sides of a middle.
    BlueRed,
}

named!(Colormap, "colormap", {
    "viridis" => Viridis, "plasma" => Plasma, "inferno" => Inferno, "magma" => Magma, "cividis" => Cividis,
    "grey" => Grey, "turbo" => Turbo, "blue-red" => BlueRed,
});

impl Colormap {
    /// In sRGB, at a place from 0 to 1.
    pub(crate) fn at(self, place: f64) -> [u8; 3] {
        let (gradient, place) = match self {
            Self::Viridis => (colorous::VIRIDIS, place),
            Self::Plasma => (colorous::PLASMA, place),
            Self::Inferno => (colorous::INFERNO, place),
            Self::Magma => (colorous::MAGMA, place),
            Self::Cividis => (colorous::CIVIDIS, place),
            Self::Grey => (colorous::GREYS, 1.0 - place),
            Self::Turbo => (colorous::TURBO, place),
            Self::BlueRed => (colorous::RED_BLUE, 1.0 - place),
        };
        gradient.eval_continuous(place).into_array()
    }
}

impl ColorScale {
    const LONGEST_TITLE: usize = 200;
    /// How far from the picture's right edge a colour bar with short labels reaches.
    const COLORBAR_EMS: f32 = 5.5;

    /// The size of the colour bar's lettering in a picture, in pixels.
    pub(crate) fn colorbar_em([width, height]: [u32; 2]) -> f32 {
        (width.min(height) as f32 / 40.0).max(10.0).round()
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(range @ [start, end]) = self.range {
            require(
                (end - start).is_normal(),
                "color_range",
                format_args!("must be two finite, unequal numbers, not {range:?}"),
            )?;
        }
        let is_short = self.title.as_ref().is_none_or(|title| title.chars().count() <= Self::LONGEST_TITLE);
        require(is_short, "colorbar_title", format_args!("may have up to {} letters", Self::LONGEST_TITLE))?;
        self.nan_color.check("nan_color")
    }

    /// The range, given or else around these values. A constant lies in its middle.
    pub(crate) fn range_for(&self, Summary { least, greatest, .. }: Summary) -> [f64; 2] {
        self.range.unwrap_or(if least < greatest {
            [least, greatest]
        } else if least == greatest && least != 0.0 {
            [least - least.abs() / 2.0, least + least.abs() / 2.0]
        } else {
            [-1.0, 1.0]
        })
    }
}

impl Scene {
    /// The values at the start and end of the colour map, given or found, if any object is coloured by a scalar.
    ///
    /// # Errors
    /// If an object's scalar does not fit its mesh.
    pub fn color_range(&self) -> Result<Option<[f64; 2]>> {
        Ok(self.scalar_summary()?.map(|summary| self.color_scale.range_for(summary)))
    }

    /// Of all that objects are coloured by.
    pub(crate) fn scalar_summary(&self) -> Result<Option<Summary>> {
        let (mut all, shown) = (None, LazyCell::new(|| self.worth_showing()));
        let mut of_subject = BTreeMap::new();
        for (number, object) in (1..).zip(&self.objects) {
            let Some(color_by) = &object.color_by else { continue };
            let field = color_by.field(object).map_err(|error| error.within(format_args!("object.{number}")))?;
            let mut summary = field.summary(object);
            // A far stray would leave the subject one colour.
            if let ScalarField::Coordinate { axis, .. } = field
                && shown.framing == Framing::Subject
            {
                (summary.least, summary.greatest) = *of_subject
                    .entry(axis.max_position())
                    .or_insert_with(|| (-shown.support(-axis), shown.support(axis)));
            }
            all = Some(summary.union(all.unwrap_or(Summary::EMPTY)));
        }
        Ok(all)
    }

    /// The share of a picture's width, about its middle, that a colour bar leaves free.
    pub(crate) fn width_beside_colorbar(&self, size: [u32; 2]) -> f64 {
        if !self.color_scale.colorbar || self.objects.iter().all(|object| object.color_by.is_none()) {
            return 1.0;
        }
        let taken = ColorScale::COLORBAR_EMS * ColorScale::colorbar_em(size);
        (1.0 - 2.0 * f64::from(taken) / f64::from(size[0])).max(0.4)
    }
}

snapshot!(struct ColorScale { colormap, range, nan_color, colorbar, title });
snapshot!(
    enum Colormap {
        Viridis,
        Plasma,
        Inferno,
        Magma,
        Cividis,
        Grey,
        Turbo,
        BlueRed,
    }
);
