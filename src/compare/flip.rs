//! LDR-FLIP (Andersson et al. 2020): how different two pictures look when flipped between.
//!
//! Colours are blurred as the eye blurs them and compared in a perceptual space. That error is then
//! magnified wherever edges or points differ. All filters are separable, and are run band by band.

use std::f32::consts::{PI, SQRT_2};
use std::ops::Range;

use glam::{Mat3, Vec2, Vec3};
use softshade_core::parallel;
use softshade_core::picture::{Picture, srgb_to_linear};

/// A 4K screen 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f32 = 67.0;
/// Three standard deviations of the widest filter.
const RADIUS: usize = 10;

type Kernel = [f32; 2 * RADIUS + 1];

/// Each pixel's error, from 0 to 1. The pictures must have the same size.
pub(super) fn errors(expected: &Picture, actual: &Picture) -> Vec<f32> {
    const BAND: usize = 64;
    let width = expected.size()[0] as usize;
    let eye = Eye::new();
    // FLIP knows no alpha. A change that hides against one backdrop shows against the other.
    let translucent = [expected, actual].iter().any(|picture| !picture.is_opaque());
    let backdrops = if translucent { &[0.0, 1.0][..] } else { &[0.0] };

    let mut errors = vec![0.0f32; expected.pixels().len()];
    parallel::for_each(errors.chunks_mut(BAND * width).enumerate(), |(band, errors)| {
        let rows = band * BAND..band * BAND + errors.len() / width;
        for &backdrop in backdrops {
            let [ours, theirs] = [expected, actual].map(|picture| eye.see(picture, rows.clone(), backdrop));
            for (error, (ours, theirs)) in errors.iter_mut().zip(ours.iter().zip(&theirs)) {
                *error = error.max(eye.error(ours, theirs));
            }
        }
    });
    errors
}

/// What the eye makes of one pixel.
#[derive(PartialEq)]
struct Percept {
    /// Linear RGB after blurring.
    color: Vec3,
    /// How much it is an edge, and how much a point.
    features: Vec2,
}

struct Eye {
    linear: [f32; 256],
    /// From linear RGB to XYZ over the white point.
    to_xyz: Mat3,
    /// From linear RGB to luminance, red-green and blue-yellow: YCxCz without its scales, which blurring ignores.
    to_opponent: Mat3,
    luminance_blur: Kernel,
    red_green_blur: Kernel,
    /// Two Gaussians, each with its share.
    blue_yellow_blur: [(Kernel, f32); 2],
    /// A Gaussian and its first and second derivative.
    feature_kernels: [Kernel; 3],
    /// The colour distance from green to blue, the greatest there is.
    greatest_distance: f32,
}

impl Eye {
    fn new() -> Self {
        let srgb = Mat3::from_cols_array(&[
            0.412_386_6,
            0.212_636_8,
            0.019_330_6,
            0.357_591_5,
            0.715_183,
            0.119_197_2,
            0.180_450_5,
            0.072_180_2,
            0.950_372_6,
        ]);
        let to_xyz = Mat3::from_diagonal((srgb * Vec3::ONE).recip()) * srgb;
        let opponent = Mat3::from_cols_array(&[0., 1., 0., 1., -1., 1., 0., 0., -1.]);

        // The contrast sensitivity functions, as a √(π/b) exp(-π² x² / b) with x in degrees.
        let sensitivity =
            |b: f32| kernel(|x| libm::expf(-(PI * x / PIXELS_PER_DEGREE) * (PI * x / PIXELS_PER_DEGREE) / b));
        let volume = |a: f32, b: f32| {
            a * (PI / b).sqrt() * sensitivity(b).iter().sum::<f32>() * sensitivity(b).iter().sum::<f32>()
        };
        let (wide, narrow) = (volume(34.1, 0.04), volume(13.5, 0.025));

        // An edge looks 0.082° wide.
        let deviation = 0.5 * 0.082 * PIXELS_PER_DEGREE;
        let gaussian = |x: f32| {
            if x.abs() > (3.0 * deviation).ceil() { 0.0 } else { libm::expf(-x * x / (2.0 * deviation * deviation)) }
        };
        let feature_kernels = [
            kernel(gaussian),
            kernel(|x| -x * gaussian(x)),
            kernel(|x| (x * x / (deviation * deviation) - 1.0) * gaussian(x)),
        ];

        let mut eye = Self {
            linear: std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0)),
            to_xyz,
            to_opponent: opponent * to_xyz,
            luminance_blur: normalized(sensitivity(0.0047)),
            red_green_blur: normalized(sensitivity(0.0053)),
            blue_yellow_blur: [(0.04, wide), (0.025, narrow)]
                .map(|(b, share)| (normalized(sensitivity(b)), share / (wide + narrow))),
            feature_kernels: feature_kernels.map(normalized),
            greatest_distance: 0.0,
        };
        eye.greatest_distance = eye.distance(Vec3::Y, Vec3::Z);
        eye
    }

    fn see(&self, picture: &Picture, rows: Range<usize>, backdrop: f32) -> Vec<Percept> {
        let [width, height] = picture.size().map(|side| side as usize);
        // With a margin all round, in which the picture's border repeats.
        let within = |padded: usize, length: usize| padded.saturating_sub(RADIUS).min(length - 1);
        let mut channels = [(); 3].map(|()| Vec::with_capacity((rows.len() + 2 * RADIUS) * (width + 2 * RADIUS)));
        for y in rows.start..rows.end + 2 * RADIUS {
            let row = &picture.pixels()[within(y, height) * width..][..width];
            for [red, green, blue, alpha] in (0..width + 2 * RADIUS).map(|x| row[within(x, width)]) {
                let color = Vec3::from([red, green, blue].map(|level| self.linear[usize::from(level)]));
                let opponent = self.to_opponent * Vec3::splat(backdrop).lerp(color, f32::from(alpha) / 255.0);
                channels.iter_mut().zip(opponent.to_array()).for_each(|(channel, value)| channel.push(value));
            }
        }

        let stride = width + 2 * RADIUS;
        let blur = |channel: &[f32], kernel| convolve(&convolve(channel, kernel, stride), kernel, 1);
        let (luminance, red_green) =
            (blur(&channels[0], &self.luminance_blur), blur(&channels[1], &self.red_green_blur));
        let [(wide, wide_share), (narrow, narrow_share)] =
            self.blue_yellow_blur.each_ref().map(|(kernel, share)| (blur(&channels[2], kernel), *share));
        let [smooth, slope, bend] = &self.feature_kernels;
        let [smooth_down, slope_down, bend_down] =
            [smooth, slope, bend].map(|kernel| convolve(&channels[0], kernel, stride));
        let edges = [convolve(&smooth_down, slope, 1), convolve(&slope_down, smooth, 1)];
        let points = [convolve(&smooth_down, bend, 1), convolve(&bend_down, smooth, 1)];

        let to_rgb = self.to_opponent.inverse();
        let percept = |nth: usize| Percept {
            color: (to_rgb
                * Vec3::new(luminance[nth], red_green[nth], wide[nth] * wide_share + narrow[nth] * narrow_share))
            .clamp(Vec3::ZERO, Vec3::ONE),
            features: [&edges, &points].map(|[across, down]| Vec2::new(across[nth], down[nth]).length()).into(),
        };
        (0..rows.len()).flat_map(|y| y * stride..y * stride + width).map(percept).collect()
    }

    fn error(&self, ours: &Percept, theirs: &Percept) -> f32 {
        if ours == theirs {
            return 0.0;
        }
        // The first 40% of the range of distances takes 95% of the range of errors.
        let share = self.distance(ours.color, theirs.color) / self.greatest_distance;
        let color_error = if share < 0.4 { share * (0.95 / 0.4) } else { 0.95 + (share - 0.4) * (0.05 / 0.6) };
        let feature_error = ((ours.features - theirs.features).abs().max_element() / SQRT_2).sqrt();
        libm::powf(color_error, 1.0 - feature_error).min(1.0)
    }

    /// The HyAB distance in L*a*b*, with Hunt's adjustment: colours fade in the dark.
    fn distance(&self, a: Vec3, b: Vec3) -> f32 {
        let lab = |rgb: Vec3| {
            const KNEE: f32 = 6.0 / 29.0;
            let Vec3 { x, y, z } = (self.to_xyz * rgb)
                .map(|t| if t > KNEE * KNEE * KNEE { libm::cbrtf(t) } else { t / (3.0 * KNEE * KNEE) + 4.0 / 29.0 });
            let lightness = 116.0 * y - 16.0;
            (lightness, 0.01 * lightness * Vec2::new(500.0 * (x - y), 200.0 * (y - z)))
        };
        let ((light_a, chroma_a), (light_b, chroma_b)) = (lab(a), lab(b));
        libm::powf((light_a - light_b).abs() + chroma_a.distance(chroma_b), 0.7)
    }
}

fn kernel(weight: impl Fn(f32) -> f32) -> Kernel {
    // Weights that are as good as zero are made so, and are then skipped.
    std::array::from_fn(|tap| {
        Some(weight(tap as f32 - RADIUS as f32)).filter(|weight| weight.abs() > 1e-7).unwrap_or(0.0)
    })
}

/// Positive weights then sum to 1, and negative ones to -1.
fn normalized(kernel: Kernel) -> Kernel {
    let total = |sign: f32| kernel.iter().map(|weight| (weight * sign).max(0.0)).sum::<f32>();
    kernel.map(|weight| if weight == 0.0 { 0.0 } else { weight / total(weight.signum()) })
}

/// Along rows for a step of 1, and down columns for a step of one row. The result lacks the far margin.
fn convolve(values: &[f32], kernel: &Kernel, step: usize) -> Vec<f32> {
    const IN_CACHE: usize = 1024;
    let mut sums = vec![0.0; values.len() - 2 * RADIUS * step];
    for (chunk, sums) in sums.chunks_mut(IN_CACHE).enumerate() {
        for (tap, weight) in kernel.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            sums.iter_mut()
                .zip(&values[chunk * IN_CACHE + tap * step..])
                .for_each(|(sum, value)| *sum += weight * value);
        }
    }
    sums
}
