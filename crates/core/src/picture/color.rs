//! Colours in linear light.

use std::str::FromStr;

use glam::Vec3;

use crate::error::{Error, Result, require};

/// Red, green and blue in linear light, where 1 is white.
///
/// ```
/// use softshade::Color;
///
/// assert_eq!("#ff0000".parse::<Color>()?, Color::linear(1.0, 0.0, 0.0));
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(#[doc(hidden)] pub Vec3);

impl Color {
    /// No light.
    pub const BLACK: Self = Self::grey(0.0);
    /// Full light.
    pub const WHITE: Self = Self::grey(1.0);

    /// Keeps products of a light, a material and a falloff finite.
    #[doc(hidden)]
    pub const BRIGHTEST: f32 = 1e9;

    /// For a colour that people type and that is not a light: 0 to 255 is a far likelier meaning than blinding.
    #[doc(hidden)]
    pub fn check_scale(self, setting: &str) -> Result<()> {
        let is_bytes = self.0.fract() == Vec3::ZERO && (8.0..=255.0).contains(&self.0.max_element());
        require(!is_bytes, setting, "has numbers from 0 to 1; for 0 to 255, write \"#rrggbb\"")
    }

    /// From linear components.
    pub const fn linear(red: f32, green: f32, blue: f32) -> Self {
        Self(Vec3::new(red, green, blue))
    }

    /// The same linear value in all three components.
    pub const fn grey(value: f32) -> Self {
        Self(Vec3::splat(value))
    }

    /// From 8-bit sRGB, as colour pickers give it.
    pub fn srgb(red: u8, green: u8, blue: u8) -> Self {
        [red, green, blue].map(|level| srgb_to_linear(f32::from(level) / 255.0)).into()
    }

    /// As a display takes it: on the sRGB curve, which goes on past 1.
    pub(crate) fn levels(self) -> Vec3 {
        self.0.map(linear_to_srgb)
    }

    #[doc(hidden)]
    pub fn check(self, setting: &str) -> Result<()> {
        let usable = self.0.to_array().iter().all(|part| (0.0..=Self::BRIGHTEST).contains(part));
        require(usable, setting, format_args!("must have parts from 0 to {:e}, not {}", Self::BRIGHTEST, self.0))
    }
}

/// Held to 0..1, with 0 for NaN.
#[doc(hidden)]
pub fn unit_range(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

#[doc(hidden)]
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

#[doc(hidden)]
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// From linear light and straight alpha, clamped.
pub(super) fn encode_srgb([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    let [red, green, blue] = [red, green, blue].map(|part| linear_to_srgb(unit_range(part)));
    [red, green, blue, unit_range(alpha)].map(|part| (255.0 * part + 0.5) as u8)
}

impl From<[f32; 3]> for Color {
    fn from(linear: [f32; 3]) -> Self {
        Self(linear.into())
    }
}

impl From<Color> for [f32; 3] {
    fn from(color: Color) -> Self {
        color.0.into()
    }
}

/// Reads `#rrggbb` or `#rgb` in sRGB, with or without the `#`; `r,g,b` in linear light; `black` or `white`.
impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_ascii_lowercase();
        let digits: Option<Vec<u8>> =
            plain.trim_start_matches('#').chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
        let numbers: Option<Vec<f32>> =
            plain.trim_matches(['[', ']']).split(',').map(|part| part.trim().parse().ok()).collect();
        match (plain.as_str(), digits.as_deref(), numbers.as_deref()) {
            ("black", ..) => Ok(Self::BLACK),
            ("white", ..) => Ok(Self::WHITE),
            (_, Some(&[r, g, b]), _) => Ok(Self::srgb(17 * r, 17 * g, 17 * b)),
            (_, Some(&[r1, r0, g1, g0, b1, b0]), _) => Ok(Self::srgb(16 * r1 + r0, 16 * g1 + g0, 16 * b1 + b0)),
            (_, _, Some(&[r, g, b])) => Self::linear(r, g, b).check_scale("a colour").map(|()| Self::linear(r, g, b)),
            _ => Err(Error::invalid(
                "a colour",
                format_args!("is \"#rrggbb\" in sRGB or three numbers in linear light, not {text:?}"),
            )),
        }
    }
}
