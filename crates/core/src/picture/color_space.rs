//! What a picture file's numbers mean, and bringing them to sRGB.
//!
//! moxcms only parses profiles here. Its transforms round differently from one CPU to the next.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3};
use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve};

use super::color::{linear_to_srgb, srgb_to_linear, unit_range};
use crate::parallel;

/// The chromaticities of red, green, blue and white.
pub(super) type Primaries = [[f64; 2]; 4];

const D65: [f64; 2] = [0.3127, 0.329];
const BT_709: Primaries = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65];
const BT_2020: Primaries = [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65];
const DISPLAY_P3: Primaries = [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65];
/// The white of ICC's connection space, in XYZ.
const D50: DVec3 = DVec3::new(0.9642, 1.0, 0.8249);

/// Any but sRGB.
#[derive(Clone, PartialEq)]
pub(crate) struct ColorSpace {
    curves: [Curve; 3],
    /// In linear light.
    to_srgb: Mat3,
}

impl ColorSpace {
    /// `None` for sRGB. So that the picture still shows, also for a profile that is damaged or has no primaries.
    pub(super) fn of_icc(profile: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(profile).ok()?;
        let curve = |curve: Option<ToneReprCurve>| Curve::of_icc(curve?);
        match profile.color_space {
            DataColorSpace::Gray => Self::new(std::array::repeat(curve(profile.gray_trc)?), Mat3::IDENTITY),
            DataColorSpace::Rgb => {
                let colorants = [profile.red_colorant, profile.green_colorant, profile.blue_colorant];
                let [red, green, blue] = colorants.map(|xyz| DVec3::new(xyz.x, xyz.y, xyz.z));
                let curves = [curve(profile.red_trc)?, curve(profile.green_trc)?, curve(profile.blue_trc)?];
                Self::new(curves, (to_xyz(BT_709).inverse() * DMat3::from_cols(red, green, blue)).as_mat3())
            }
            _ => None,
        }
    }

    /// By its chunks, in the order of precedence that PNG gives them.
    pub(super) fn of_png(info: &png::Info<'_>) -> Option<Self> {
        let coded = info.coding_independent_code_points;
        if let Some((primaries, curve)) = coded.and_then(|code| of_h273(code.color_primaries, code.transfer_function)) {
            return Self::new(std::array::repeat(curve), to_srgb(primaries));
        }
        if info.icc_profile.is_some() || info.srgb.is_some() {
            return Self::of_icc(info.icc_profile.as_deref()?);
        }
        // A gamma of 2.2 is how programs say sRGB.
        let gamma = info.gama_chunk.map(|gamma| 1.0 / gamma.into_value()).filter(|gamma| (gamma - 2.2).abs() > 0.05);
        let primaries = info.chrm_chunk.map_or(BT_709, |chunk| {
            [chunk.red, chunk.green, chunk.blue, chunk.white].map(|(x, y)| [x, y].map(|part| part.into_value().into()))
        });
        Self::new(
            std::array::repeat(gamma.filter(|it| it.is_finite()).map_or(Curve::Srgb, Curve::power)),
            to_srgb(primaries),
        )
    }

    fn new(curves: [Curve; 3], to_srgb: Mat3) -> Option<Self> {
        // The many profiles of sRGB differ by their rounding, which should not move a picture's levels.
        let is_srgb_curve = |curve: &Curve| {
            let mut levels = (0..=32).map(|step| step as f32 / 32.0);
            levels.all(|level| (linear_to_srgb(curve.linear(level)) - level).abs() < 0.5 / 255.0)
        };
        let is_srgb = to_srgb.abs_diff_eq(Mat3::IDENTITY, 0.003) && curves.iter().all(is_srgb_curve);
        (!is_srgb && to_srgb.determinant().is_normal()).then_some(Self { curves, to_srgb })
    }

    /// To sRGB, which clips the colours that lie outside it. `T` is 8 or 16 bits wide.
    pub(super) fn convert<T: Copy + Into<u16> + TryFrom<u16> + Send>(&self, pixels: &mut [[T; 4]]) {
        let white = u16::MAX >> (16 - 8 * size_of::<T>());
        let fraction = |level: f32| level / f32::from(white);
        let table = |curve: &Curve| Vec::from_iter((0..=white).map(|level| curve.linear(fraction(level.into()))));
        let linear = self.curves.each_ref().map(table);
        // The light at which each level gives way to the next.
        let steps = Vec::from_iter((0..white).map(|level| srgb_to_linear(fraction(f32::from(level) + 0.5))));
        parallel::for_each_run(pixels, |_, pixels| {
            for pixel in pixels {
                let light =
                    self.to_srgb * Vec3::from([0, 1, 2].map(|part| linear[part][usize::from(pixel[part].into())]));
                for (level, light) in pixel.iter_mut().zip(light.to_array()) {
                    *level = T::try_from(steps.partition_point(|&step| step <= light) as u16).unwrap_or(*level);
                }
            }
        });
    }
}

/// From linear light in these primaries to linear sRGB. White stays white.
pub(super) fn to_srgb(primaries: Primaries) -> Mat3 {
    let matrix = (to_xyz(BT_709).inverse() * to_xyz(primaries)).as_mat3();
    if !matrix.is_finite() || matrix.abs_diff_eq(Mat3::IDENTITY, 0.003) { Mat3::IDENTITY } else { matrix }
}

/// To XYZ, with white adapted to D50 by Bradford's transform.
fn to_xyz(primaries: Primaries) -> DMat3 {
    const TO_CONES: DMat3 =
        DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);
    let [red, green, blue, white] = primaries.map(DVec2::from).map(|xy| xy.extend(1.0 - xy.x - xy.y));
    let (unscaled, white) = (DMat3::from_cols(red, green, blue), white / white.y);
    let adapt = TO_CONES.inverse() * DMat3::from_diagonal((TO_CONES * D50) / (TO_CONES * white)) * TO_CONES;
    adapt * unscaled * DMat3::from_diagonal(unscaled.inverse() * white)
}

/// By the code points of ITU-T H.273.
fn of_h273(primaries: u8, transfer: u8) -> Option<(Primaries, Curve)> {
    let primaries = match primaries {
        1 => BT_709,
        9 => BT_2020,
        12 => DISPLAY_P3,
        _ => return None,
    };
    let curve = match transfer {
        // Video's curves are those of cameras. On a desktop, it is shown as sRGB is.
        1 | 6 | 13..=15 => Curve::Srgb,
        4 => Curve::power(2.2),
        5 => Curve::power(2.8),
        8 => Curve::power(1.0),
        16 => Curve::PerceptualQuantizer,
        _ => return None,
    };
    Some((primaries, curve))
}

/// From a stored value to linear light.
#[derive(Clone, PartialEq)]
enum Curve {
    Srgb,
    /// ICC's most general form: (ax + b)^γ + e from d on, and cx + f below. In the order γ, a to f.
    Parametric([f32; 7]),
    /// At even steps; two or more.
    Table(Vec<u16>),
    /// SMPTE ST 2084, with white at the 203 cd/m² of BT.2408.
    PerceptualQuantizer,
}

impl Curve {
    fn power(gamma: f32) -> Self {
        Self::Parametric([gamma, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    fn of_icc(curve: ToneReprCurve) -> Option<Self> {
        Some(match curve {
            ToneReprCurve::Lut(table) => match table[..] {
                [] => Self::power(1.0),
                [gamma] => Self::power(f32::from(gamma) / 256.0),
                _ => Self::Table(table),
            },
            ToneReprCurve::Parametric(parameters) => match parameters[..] {
                [gamma] => Self::power(gamma),
                [gamma, a, b] => Self::Parametric([gamma, a, b, 0.0, -b / a, 0.0, 0.0]),
                [gamma, a, b, floor] => Self::Parametric([gamma, a, b, 0.0, -b / a, floor, floor]),
                [gamma, a, b, c, d] => Self::Parametric([gamma, a, b, c, d, 0.0, 0.0]),
                _ => Self::Parametric(parameters.try_into().ok()?),
            },
        })
    }

    /// Both run from 0 to 1.
    fn linear(&self, x: f32) -> f32 {
        unit_range(match *self {
            Self::Srgb => srgb_to_linear(x),
            Self::Parametric([gamma, a, b, _, d, e, _]) if x >= d => libm::powf(a * x + b, gamma) + e,
            Self::Parametric([_, _, _, c, _, _, f]) => c * x + f,
            Self::Table(ref table) => {
                let place = x * (table.len() - 1) as f32;
                let below = (place as usize).min(table.len() - 2);
                let [from, to] = [below, below + 1].map(|nth| f32::from(table[nth]));
                (from + (to - from) * (place - below as f32)) / 65535.0
            }
            Self::PerceptualQuantizer => {
                let root = libm::powf(x, 32.0 / 2523.0);
                let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
                libm::powf(ratio, 8192.0 / 1305.0) * (10_000.0 / 203.0)
            }
        })
    }
}
