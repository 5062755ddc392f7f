//! The colours of a thin film, by Belcour and Barla (2017), as glTF's extension for iridescence has them.
//!
//! Light that has gone to and fro in the film lags behind what its top mirrors. Their interference is a Fourier series in
//! that lag, and each term's colour is the transform of the eye's sensitivity, which a few Gaussians fit.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec3};

use super::pbr::fifth_power;
use crate::simd::*;

/// A film on a surface, as it is seen from one side.
pub(super) struct Film<S: Simd> {
    ior: F32s<S>,
    /// What its top mirrors.
    top: F32s<S>,
    /// Schlick's weight at its bottom.
    grazing: F32s<S>,
    /// The colours of the first two terms, for a bottom that does not turn the phase over.
    terms: [Vec3s<S>; 2],
}

impl<S: Simd> Film<S> {
    /// The thickness is in nanometres.
    #[inline(always)]
    pub fn new(simd: S, ior: f32, thickness: F32s<S>, cosine: F32s<S>) -> Self {
        // A film that thins away stops bending light.
        let ior = (thickness / 0.03).saturate().fma(ior - 1.0, 1.0);
        let inner_cosine = (cosine.fma(cosine, -1.0) / (ior * ior) + 1.0).at_least(0.0).sqrt();
        let (f0, lag) = (head_on(ior, F32s::splat(simd, 1.0)), ior * thickness * inner_cosine * 2.0);
        Self {
            ior,
            top: f0.lerp(F32s::splat(simd, 1.0), fifth_power(-cosine + 1.0)),
            grazing: fifth_power(-inner_cosine + 1.0),
            // The top turns the phase over, and so the sign of every odd term.
            terms: [-sensitivity(simd, lag), sensitivity(simd, lag * 2.0)],
        }
    }

    /// Over a surface with this F₀.
    #[inline(always)]
    pub fn reflectance(&self, f0: Vec3s<S>) -> Vec3s<S> {
        let (one, parts) = (F32s::splat(f0.x.token(), 1.0), |it: Vec3s<S>| [it.x, it.y, it.z]);
        let [x, y, z] = unrolled!(3, |part| {
            let root = parts(f0)[part].at_least(0.0).at_most(0.9999).sqrt();
            let base_ior = (one + root) / (one - root);
            let bottom = head_on(base_ior, self.ior).lerp(one, self.grazing);
            let (through, round_trip) = (one - self.top, (self.top * bottom).at_least(1e-5).at_most(0.9999));
            let returned = through * through * bottom / (one - round_trip);
            let amplitude = round_trip.sqrt().copysign(base_ior - self.ior);
            let series = parts(self.terms[1])[part].fma(amplitude, parts(self.terms[0])[part]) * amplitude;
            (series * 2.0).fma(returned - through, self.top + returned).at_least(0.0)
        });
        Vec3s::new(x, y, z)
    }
}

#[inline(always)]
fn head_on<S: Simd>(inner: F32s<S>, outer: F32s<S>) -> F32s<S> {
    let ratio = (inner - outer) / (inner + outer);
    ratio * ratio
}

/// For a lag in nanometres, in linear sRGB.
#[simd]
fn sensitivity<S: Simd>(simd: S, lag: F32s<S>) -> Vec3s<S> {
    /// Height, and mean and variance of the wave number per metre: for X, Y and Z, and X's second peak.
    const GAUSSIANS: [[f32; 3]; 4] = [
        [5.4856e-13, 1.681e6, 4.3278e9],
        [4.4201e-13, 1.7953e6, 9.3046e9],
        [5.2481e-13, 2.2084e6, 6.6121e9],
        [9.747e-14, 2.2399e6, 4.5282e9],
    ];
    const TO_SRGB: Mat3 = Mat3::from_cols_array(&[
        3.240_454, -0.969_266, 0.055_643, -1.537_139, 1.876_011, -0.204_026, -0.498_531, 0.041_556, 1.057_225,
    ]);
    let (phase, mut peaks) = (lag * (TAU * 1e-9), [F32s::splat(simd, 0.0); 4]);
    for (peak, [height, mean, variance]) in peaks.iter_mut().zip(GAUSSIANS) {
        let fading = exp2((phase * phase * (-variance * std::f32::consts::LOG2_E)).at_least(-60.0));
        *peak = precise::cos(phase * mean) * fading * (height * (2.0 * PI * variance).sqrt() / 1.0685e-7);
    }
    Vec3s::new(peaks[0] + peaks[3], peaks[1], peaks[2]).transform(&TO_SRGB, Vec3::ZERO)
}
