//! Exposure, and the curves of [`ToneMap`].

use glam::{Mat3, Vec3};

use crate::scene::{Scene, ToneMap};
use crate::simd::*;

#[derive(Clone, Copy)]
pub(crate) struct ToneMapping {
    pub gain: f32,
    curve: ToneMap,
}

impl ToneMapping {
    /// `None` if it would change nothing.
    pub fn of(scene: &Scene) -> Option<Self> {
        ((scene.exposure != 0.0 || scene.tone_map != ToneMap::None) && !scene.fixed_function)
            .then(|| Self { gain: libm::exp2f(scene.exposure), curve: scene.tone_map })
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, light: Vec3s<S>) -> Vec3s<S> {
        self.compress(simd, light * F32s::splat(simd, self.gain))
    }

    /// Adds light to a colour that is mapped already, as that behind glass is. It counts for as much as it would
    /// move the curve there, so a background stays itself, and a reflection fades against white.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, light: Vec3s<S>, mapped: Vec3s<S>) -> Vec3s<S> {
        self.compress(simd, light.fma(F32s::splat(simd, self.gain), mapped)) - self.compress(simd, mapped) + mapped
    }

    /// To some light, and more that is exposed already.
    #[inline(always)]
    pub fn apply_with<S: Simd>(&self, simd: S, light: Vec3s<S>, exposed: Vec3s<S>) -> Vec3s<S> {
        self.compress(simd, light.fma(F32s::splat(simd, self.gain), exposed))
    }

    #[simd]
    fn compress<S: Simd>(&self, simd: S, light: Vec3s<S>) -> Vec3s<S> {
        let light = light.at_least(Vec3s::splat(simd, Vec3::ZERO)).at_most(Vec3s::splat(simd, Vec3::splat(1e9)));
        match self.curve {
            ToneMap::None => light,
            ToneMap::Neutral => khronos_neutral(simd, light),
            ToneMap::Aces => aces(simd, light),
        }
    }
}

#[inline(always)]
fn khronos_neutral<S: Simd>(simd: S, light: Vec3s<S>) -> Vec3s<S> {
    /// What a non-metal mirrors. It is taken off, with a soft toe, so that base colours come out as they are.
    const F0: f32 = 0.04;
    const KNEE: f32 = 0.8 - F0;
    const DESATURATION: f32 = 0.15;
    let darkest = light.min_element().at_most(2.0 * F0);
    let color = light - Vec3s::grey(darkest * darkest.fma(-0.25 / F0, 1.0));

    // Past the knee, the peak bends toward 1, and the colour toward white.
    let peak = color.max_element().at_least(KNEE);
    let new_peak = F32s::splat(simd, -(1.0 - KNEE) * (1.0 - KNEE)) / (peak + (1.0 - 2.0 * KNEE)) + 1.0;
    let kept = (peak - new_peak).fma(DESATURATION, 1.0).recip();
    Vec3s::grey(new_peak).lerp(color * (new_peak / peak), kept)
}

/// Into ACES's working space, through a rational fit of its reference and output transforms, and back. As in most
/// viewers, light is first raised by 1 / 0.6, to keep the middle grey.
#[inline(always)]
fn aces<S: Simd>(simd: S, light: Vec3s<S>) -> Vec3s<S> {
    const INPUT: Mat3 =
        Mat3::from_cols_array(&[0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777]);
    const OUTPUT: Mat3 =
        Mat3::from_cols_array(&[1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602]);
    let Vec3s { x, y, z } = (light * F32s::splat(simd, 1.0 / 0.6)).transform(&INPUT, Vec3::ZERO);
    let mut parts = [x, y, z];
    for v in &mut parts {
        *v = v.fma(*v + 0.024_578_6, -0.000_090_537) / v.fma(v.fma(0.983_729, 0.432_951), 0.238_081);
    }
    Vec3s::new(parts[0], parts[1], parts[2]).transform(&OUTPUT, Vec3::ZERO)
}
