//! A splat's colour in one direction.

use crate::mesh::Splats;
use crate::simd::*;

/// In displayed levels over 255, for a unit direction from the eye in the mesh's space.
#[simd]
pub(super) fn color<S: Simd>(simd: S, factors: &[[[i16; LANES]; 3]], Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    // The real harmonics, by degree and then by order, with the Condon–Shortley phase.
    let harmonics: [F32s<S>; Splats::MOST_TERMS] = [
        F32s::splat(simd, Splats::MEAN_HARMONIC),
        y * -0.488_602_5,
        z * 0.488_602_5,
        x * -0.488_602_5,
        x * y * 1.092_548_4,
        y * z * -1.092_548_4,
        (zz * 3.0 - 1.0) * 0.315_391_57,
        x * z * -1.092_548_4,
        (xx - yy) * 0.546_274_2,
        y * (xx * 3.0 - yy) * -0.590_043_6,
        x * y * z * 2.890_611_4,
        y * (zz * 5.0 - 1.0) * -0.457_045_8,
        z * (zz * 5.0 - 3.0) * 0.373_176_34,
        x * (zz * 5.0 - 1.0) * -0.457_045_8,
        z * (xx - yy) * 1.445_305_7,
        x * (xx - yy * 3.0) * -0.590_043_6,
    ];
    let zero = Vec3s::grey(F32s::splat(simd, 0.0));
    let mut sum = zero;
    for (harmonic, steps) in harmonics.into_iter().zip(factors) {
        let [red, green, blue] = unrolled!(3, |part| {
            let mut widened = Stored([0; LANES]);
            for (wide, &narrow) in widened.0.iter_mut().zip(&steps[part]) {
                *wide = i32::from(narrow);
            }
            widened.load(simd).to_float::<F32s<S>>()
        });
        sum = Vec3s::new(red, green, blue).fma(harmonic, sum);
    }
    sum.fma(F32s::splat(simd, Splats::HARMONIC_STEP), Vec3s::grey(F32s::splat(simd, 0.5))).at_least(zero)
}
