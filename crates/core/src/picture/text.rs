//! Lettering and rules on a finished picture, in Noto Sans.
//!
//! Outlines are not hinted, and their coverage comes from sums, products and square roots alone, so it is the same on
//! every CPU. Places are in pixels from the top left corner, and whatever falls outside the canvas is dropped.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use glam::Vec2;

use super::{Canvas, PixelFormat};

static TYPEFACE: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(notosans::REGULAR_TTF).expect("it is a sound font"));

/// The height of capitals and digits, in ems.
pub(crate) const CAP_HEIGHT: f32 = 0.714;

/// 8-bit sRGB.
#[doc(hidden)]
pub type Ink = [u8; 3];

/// Which point of a line of text stands at its anchor.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct TextStyle {
    /// The em, in pixels.
    pub size: f32,
    pub ink: Ink,
    pub align: Align,
}

impl TextStyle {
    /// In pixels. All digits are equally wide.
    pub fn width(&self, text: &str) -> f32 {
        let font = self.font();
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// This style, made smaller if the text would be wider than that.
    pub fn within(self, text: &str, width: f32) -> Self {
        Self { size: self.size * (width / self.width(text)).clamp(0.0, 1.0), ..self }
    }

    fn font(&self) -> PxScaleFont<&'static FontRef<'static>> {
        // The crate's scale is the height from descender to ascender.
        TYPEFACE.as_scaled(self.size * TYPEFACE.height_unscaled() / TYPEFACE.units_per_em().unwrap_or(1000.0))
    }
}

impl Canvas<'_> {
    /// Writes one line, with the middle of its capitals level with the anchor.
    #[doc(hidden)]
    pub fn write(&mut self, text: &str, anchor: Vec2, style: TextStyle) {
        let lead = match style.align {
            Align::Left => 0.0,
            Align::Centre => style.width(text) / 2.0,
            Align::Right => style.width(text),
        };
        // A baseline between two rows would blur every letter's foot.
        let (font, mut pen) = (style.font(), (anchor + Vec2::new(-lead, CAP_HEIGHT * style.size / 2.0)).round());
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(font.scale, (pen.x, pen.y))) {
                let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y);
                outline.draw(|x, y, coverage| self.blend(corner + Vec2::new(x as f32, y as f32), style.ink, coverage));
            }
            pen.x += font.h_advance(id);
        }
    }

    /// Fills a rectangle. A pixel that its edge crosses is covered in part.
    #[doc(hidden)]
    pub fn fill(&mut self, corners @ [least, greatest]: [Vec2; 2], ink: Ink) {
        self.paint(corners, ink, |centre| {
            (greatest.min(centre + 0.5) - least.max(centre - 0.5)).max(Vec2::ZERO).element_product()
        });
    }

    /// From a column on, every pixel becomes one colour, or clear.
    pub(crate) fn clear_from(&mut self, column: u32, ink: Option<Ink>) {
        let row_end = 4 * self.size[0] as usize;
        self.bytes.chunks_mut(self.row_bytes).for_each(|row| row[4 * column as usize..row_end].fill(0));
        ink.inspect(|&ink| self.fill([Vec2::new(column as f32, 0.0), Vec2::MAX], ink));
    }

    /// Draws any shape within a rectangle, from how much it covers of the pixel with a given centre.
    #[doc(hidden)]
    pub fn paint(&mut self, [least, greatest]: [Vec2; 2], ink: Ink, coverage: impl Fn(Vec2) -> f32) {
        let along = |axis: usize| least[axis] as u32..(greatest[axis].ceil() as u32).min(self.size[axis]);
        let (columns, rows) = (along(0), along(1));
        for centre in rows.flat_map(|y| columns.clone().map(move |x| Vec2::new(x as f32, y as f32) + 0.5)) {
            self.blend(centre, ink, coverage(centre));
        }
    }

    /// A grey that can be read on what is at a place: dark on light, light on dark, and between them on nothing.
    #[doc(hidden)]
    pub fn ink_for(&self, place: Vec2) -> Ink {
        let Some(at) = self.offset(place).filter(|at| self.bytes[at + 3] >= 128) else { return [0x77; 3] };
        // Red and blue weigh alike, so that the pixel format cannot matter.
        let lightness: u32 = self.bytes[at..].iter().zip([1, 4, 1]).map(|(&level, k)| k * u32::from(level)).sum();
        if lightness > 6 * 128 { [0x22; 3] } else { [0xe8; 3] }
    }

    /// Mixes encoded values, as type is designed for: in linear light, dark letters look thin and light ones fat.
    fn blend(&mut self, place: Vec2, mut ink: Ink, coverage: f32) {
        let Some(at) = self.offset(place).filter(|_| coverage >= 0.5 / 255.0) else { return };
        if self.format == PixelFormat::Bgra8 {
            ink.reverse();
        }
        let (pixel, over) = (&mut self.bytes[at..at + 4], coverage.min(1.0));
        let under = f32::from(pixel[3]) / 255.0 * (1.0 - over);
        for (level, ink) in pixel.iter_mut().zip(ink) {
            *level = ((f32::from(ink) * over + f32::from(*level) * under) / (over + under) + 0.5) as u8;
        }
        pixel[3] = (255.0 * (over + under) + 0.5) as u8;
    }

    /// Of the pixel that a place is in.
    fn offset(&self, Vec2 { x, y }: Vec2) -> Option<usize> {
        let is_inside = x >= 0.0 && y >= 0.0 && (x as u32) < self.size[0] && (y as u32) < self.size[1];
        is_inside.then(|| y as usize * self.row_bytes + 4 * x as usize)
    }
}

/// A number to so many significant digits of `scale`, without trailing zeros, and with an exponent if `scale` is
/// very large or small.
#[doc(hidden)]
pub fn figure(number: f64, scale: f64, digits: i32) -> String {
    let exponent = if scale.is_normal() { libm::log10(scale.abs()).floor() as i32 } else { 0 };
    let rounded = |number: f64, decimals: i32| {
        let decimals = decimals.max(0) as usize;
        format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0
    };
    if (-4..9).contains(&exponent) {
        return rounded(number, digits - 1 - exponent).to_string();
    }
    let mantissa = rounded(number / libm::exp10(exponent.into()), digits - 1);
    if mantissa == 0.0 { "0".into() } else { format!("{mantissa}e{exponent}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::Picture;

    fn written(text: &str, anchor: [f32; 2], align: Align) -> Picture {
        let mut picture = Picture::new([200, 120]).unwrap();
        picture.canvas().write(text, anchor.into(), TextStyle { size: 100.0, ink: [9, 99, 199], align });
        picture
    }

    #[test]
    fn a_capital_is_as_high_as_the_typeface_says_and_stands_about_its_anchor() {
        let picture = written("H", [100.0, 60.0], Align::Centre);
        let inked = || (0..200 * 120).filter(|&nth| picture.pixels()[nth][3] > 0);
        // 71.4 rows up from a baseline at 60 + 35.7, rounded.
        assert_eq!([inked().min().unwrap() / 200, inked().max().unwrap() / 200], [24, 95]);
        let columns = || inked().map(|nth| nth % 200);
        assert!((columns().min().unwrap() + columns().max().unwrap()).abs_diff(199) <= 1);
        assert!(inked().all(|nth| picture.pixels()[nth][..3] == [9, 99, 199]), "alpha is straight");
        assert!(inked().any(|nth| picture.pixels()[nth][3] < 200), "edges are smooth");
    }

    #[test]
    fn text_over_the_edge_is_cut_off() {
        let whole = written("Hg", [0.0, 60.0], Align::Left);
        let cut = written("Hg", [-32.0, 0.0], Align::Left);
        assert!((0..60).all(|y| (0..168).all(|x| cut.pixel(x, y)[3].abs_diff(whole.pixel(x + 32, y + 60)[3]) <= 1)));
        assert!(written("Hg", [0.0, 60.0], Align::Right).pixels().iter().all(|pixel| pixel[3] == 0));
    }

    #[test]
    fn a_rectangle_covers_its_area() {
        let mut picture = Picture::from_pixels([3, 1], [[0, 0, 0, 255]; 3]).unwrap();
        picture.canvas().fill([Vec2::new(0.75, -5.0), Vec2::new(2.0, 5.0)], [200, 100, 0]);
        assert_eq!(picture.pixels(), [[50, 25, 0, 255], [200, 100, 0, 255], [0, 0, 0, 255]]);
    }

    #[test]
    fn figures_drop_what_is_noise_at_their_scale() {
        for (number, scale, text) in [
            (120.649_998, 120.65, "120.65"),
            (3.000_001, 120.0, "3"),
            (-1e-9, 1.0, "0"),
            (1_234_567.4, 1e6, "1234567"),
            (2.5e-7, 3e-7, "2.5e-7"),
            (0.0, 0.0, "0"),
        ] {
            assert_eq!(figure(number, scale, 5), text);
        }
    }
}
