//! Linear light, or displayed levels.

use glam::Vec3;

use crate::picture::{Color, Encoding};
use crate::scene::{Object, Scene, Shading};
use crate::simd::*;

/// What a frame's colours count, from shading up to the film.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ColorSpace {
    #[default]
    Linear,
    /// The picture's own levels over 255, as in OpenGL's default framebuffer.
    Display,
}

impl ColorSpace {
    pub fn of(scene: &Scene) -> Self {
        let is_all_shaders = || {
            let is_shaded = |object: &Object| object.has_only_shaders() && object.shading != Shading::Normals;
            !scene.objects.is_empty() && scene.objects.iter().all(is_shaded) && !scene.aids.normals
        };
        if scene.fixed_function || is_all_shaders() { Self::Display } else { Self::Linear }
    }

    pub fn color(self, color: Color) -> Vec3 {
        if self == Self::Display { color.levels() } else { color.0 }
    }

    #[inline(always)]
    pub fn of_linear<S: Simd>(self, linear: Vec3s<S>) -> Vec3s<S> {
        if self == Self::Display { levels_from_linear(linear) } else { linear }
    }

    #[inline(always)]
    pub fn of_levels<S: Simd>(self, levels: Vec3s<S>) -> Vec3s<S> {
        if self == Self::Display { levels } else { linear_from_srgb(levels) }
    }

    /// How a picture of colours is read.
    pub fn encoding(self) -> Encoding {
        if self == Self::Display { Encoding::Displayed } else { Encoding::Srgb }
    }

    /// Each pixel's four bytes, red lowest, from colours in 0..1.
    #[inline(always)]
    pub fn encode<S: Simd>(self, color: Vec3s<S>, alpha: U32s<S>) -> U32s<S> {
        let parts = [color.x, color.y, color.z];
        let [red, green, blue]: [U32s<S>; 3] = match self {
            Self::Linear => unrolled!(3, |nth| encode_srgb8(parts[nth])),
            Self::Display => unrolled!(3, |nth| parts[nth].at_most(1.0).fma(255.0, 0.5).to_int::<I32s<S>>().bitcast()),
        };
        red | green << 8 | blue << 16 | alpha << 24
    }

    /// The same from a colour and its straight alpha.
    #[inline(always)]
    pub fn encode_straight<S: Simd>(self, parts @ [.., alpha]: [F32s<S>; 4]) -> U32s<S> {
        self.encode(Vec3s::truncate(parts), alpha.fma(255.0, 0.5).to_int::<I32s<S>>().bitcast())
    }

    /// The inverse.
    #[inline(always)]
    pub fn decode<S: Simd>(self, pixels: U32s<S>) -> [F32s<S>; 4] {
        let bytes: [F32s<S>; 4] =
            unrolled!(4, |part| (pixels >> (8 * part as u32) & 0xff).bitcast::<I32s<S>>().to_float::<F32s<S>>()
                / 255.0);
        self.of_levels(Vec3s::truncate(bytes)).extend(bytes[3])
    }
}
