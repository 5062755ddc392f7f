//! How scalars become colours.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::{Framing, ScalarField, Scene};
use crate::error::{Result, require};
use crate::mesh::{Scalars, Summary};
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
    /// the map. By default they are the least and greatest finite value or, for [`Colormap::BlueRed`], lie evenly
    /// about zero.
    pub range: Option<[f64; 2]>,
    /// Gives each value a colour of its own, if all are whole numbers that repeat, there are up to 30, and the map and
    /// the range are at their defaults. It is on by default.
    pub classes: bool,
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
        Self { colormap: Colormap::default(), range: None, classes: true, nan_color, colorbar: false, title: None }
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
    /// Blue, white, red: for values on both sides of zero.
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
    fn range_for(&self, Summary { least, greatest, .. }: Summary) -> [f64; 2] {
        let farthest = greatest.max(-least);
        self.range.unwrap_or(if self.colormap == Colormap::BlueRed && farthest > 0.0 {
            [-farthest, farthest]
        } else if least < greatest {
            [least, greatest]
        } else if least == greatest && least != 0.0 {
            [least - least.abs() / 2.0, least + least.abs() / 2.0]
        } else {
            [-1.0, 1.0]
        })
    }
}

/// What a scene's scalars come to on its scale.
pub(crate) struct Coloring {
    /// The values at the map's start and end.
    pub range: [f64; 2],
    pub has_nan: bool,
    /// Rising. If there are any, they take the map's place.
    pub classes: Vec<f64>,
}

impl Coloring {
    /// On the map, from 0 to 1; or among the classes, where NaN comes last.
    #[inline(always)]
    pub fn place_of(&self, value: f64) -> f32 {
        let Self { range: [start, end], classes, .. } = self;
        if classes.is_empty() {
            return ((value - start) / (end - start)) as f32;
        }
        classes.iter().position(|&class| class == value).unwrap_or(classes.len()) as f32
    }

    /// In sRGB: Tableau's ten, and then those lighter and darker. Small numbers have the same colours in any scene.
    pub fn class_color(&self, nth: usize) -> [u8; 3] {
        let are_small = self.classes.iter().all(|class| (0.0..Scalars::MOST_CLASSES as f64).contains(class));
        let place = if are_small { self.classes[nth] as usize } else { nth };
        colorous::TABLEAU10[place % 10].into_array().map(|level| [level, level / 2 + 128, level / 2][place / 10])
    }
}

impl Scene {
    /// The values at the start and end of the colour map, given or found, if any object is coloured by a scalar.
    ///
    /// # Errors
    /// If an object's scalar does not fit its mesh.
    pub fn color_range(&self) -> Result<Option<[f64; 2]>> {
        Ok(self.coloring()?.map(|coloring| coloring.range))
    }

    /// `None` if no object is coloured by a scalar.
    pub(crate) fn coloring(&self) -> Result<Option<Coloring>> {
        let (scale, mut all, shown) = (&self.color_scale, None, LazyCell::new(|| self.worth_showing()));
        let mut classes =
            (scale.classes && scale.colormap == Colormap::default() && scale.range.is_none()).then(Vec::new);
        let mut of_subject = BTreeMap::new();
        for (number, object) in (1..).zip(&self.objects) {
            let Some(color_by) = &object.color_by else { continue };
            let field = color_by.field(object).map_err(|error| error.within(format_args!("object.{number}")))?;
            let mut summary = if object.framed || object.visible { field.summary(object) } else { Summary::EMPTY };
            classes = classes.zip(field.classes()).map(|(mut classes, own)| {
                for &class in own.iter().filter(|_| summary.least <= summary.greatest) {
                    _ = classes
                        .binary_search_by(|known: &f64| known.total_cmp(&class))
                        .map_err(|place| classes.insert(place, class));
                }
                classes
            });
            classes.take_if(|classes| classes.len() > Scalars::MOST_CLASSES);
            // A scanner's few saturated returns would leave the rest one colour.
            if let (ScalarField::Vertices(values, _), Some(name)) = (&field, color_by.name())
                && name.eq_ignore_ascii_case("intensity")
                && summary.least < summary.greatest
            {
                summary = values.summary_without_outliers();
            }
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
        let classes = classes.unwrap_or_default();
        Ok(all.map(|all| Coloring { range: scale.range_for(all), has_nan: all.has_nan, classes }))
    }
}

snapshot!(struct ColorScale { colormap, range, classes, nan_color, colorbar, title });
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
