//! What shows through glass, by screen-space refraction: the refracted ray goes as far as the material is thick,
//! and reads a picture of all that lies behind, blurred by roughness.

use glam::Vec3;

use super::pyramid::Pyramid;
use crate::render::geometry::ScreenProjection;
use crate::render::surface::{FetchScratch, Footprint, Sampler, SurfacePoint};
use crate::scene::Material;
use crate::simd::*;

/// All that lies behind some glass, with premultiplied alpha.
pub(crate) enum Refracted {
    /// With its *glare*, if it has any: the exposed light that its tone map and clipping have taken.
    Picture(Sampler, Option<Pyramid>),
    Radiance(Pyramid),
}

/// That, along some rays.
#[derive(Clone, Copy)]
pub(crate) struct SeenThrough<S: Simd> {
    pub parts: [F32s<S>; 4],
    /// With the share of the picture that it is for.
    pub glare: Option<[F32s<S>; 4]>,
}

/// Glass's inside, in eye space.
pub(crate) struct Volume {
    /// For red, green and blue.
    inverse_iors: [f32; 3],
    thickness: f32,
    /// log₂ of what is left after the whole thickness, by Beer and Lambert's law.
    log_transmittance: Vec3,
    /// How much of the surface's roughness blurs. An index of 1 bends nothing.
    blur: f32,
}

impl Volume {
    /// `scale` is from the mesh's units to the scene's, and `unit` is eye space's.
    pub fn new(material: &Material, scale: f64, unit: f64) -> Self {
        let (ior, thickness) = (material.ior.max(1.0), f64::from(material.thickness) * scale);
        let distances = (thickness / f64::from(material.attenuation_distance)).min(1e6) as f32;
        Self {
            // The extension's dispersion is 20 over the Abbe number.
            inverse_iors: [-1.0, 0.0, 1.0]
                .map(|way: f32| (ior + way * (ior - 1.0) * 0.025 * material.dispersion).max(1.0).recip()),
            thickness: (thickness / unit).min(1e6) as f32,
            log_transmittance: material.attenuation_color.0.map(|left| libm::log2f(left.clamp(1e-9, 1.0)) * distances),
            blur: (2.0 * ior - 2.0).min(1.0),
        }
    }

    /// `thickness` is the map's factor.
    #[inline(always)]
    pub fn attenuation<S: Simd>(&self, thickness: F32s<S>) -> Vec3s<S> {
        let [x, y, z] = unrolled!(3, |part| exp2((thickness * self.log_transmittance[part]).at_least(-60.0)));
        Vec3s::new(x, y, z)
    }

    /// The ray is a point, the way to the viewer, and the thickness map's factor.
    #[inline(always)]
    pub fn seen_through<S: Simd>(
        &self,
        simd: S,
        behind: &Refracted,
        projection: &ScreenProjection,
        ray: (&SurfacePoint<S>, Vec3s<S>, F32s<S>),
        fetches: &mut FetchScratch,
    ) -> SeenThrough<S> {
        let [red, green, blue] = self.inverse_iors;
        let mut seen = self.along(simd, green, behind, projection, ray, fetches);
        if red != blue && self.thickness > 0.0 {
            let [red, blue] = unrolled!(2, |nth| self.along(simd, [red, blue][nth], behind, projection, ray, fetches));
            (seen.parts[0], seen.parts[2]) = (red.parts[0], blue.parts[2]);
            if let (Some(glare), Some(red), Some(blue)) = (&mut seen.glare, red.glare, blue.glare) {
                (glare[0], glare[2]) = (red[0], blue[2]);
            }
        }
        seen
    }

    #[simd]
    fn along<S: Simd>(
        &self,
        simd: S,
        eta: f32,
        behind: &Refracted,
        projection: &ScreenProjection,
        (point, to_viewer, thickness): (&SurfacePoint<S>, Vec3s<S>, F32s<S>),
        fetches: &mut FetchScratch,
    ) -> SeenThrough<S> {
        // Snell's law. Going into the denser side, there is no total reflection.
        let normal = point.normal.normalize();
        let cosine = normal.dot(to_viewer).saturate();
        let inner_cosine = cosine.fma(cosine, -1.0).fma(eta * eta, 1.0).at_least(0.0).sqrt();
        let refracted = normal.fma(cosine * eta - inner_cosine, to_viewer * F32s::splat(simd, -eta));
        let [x, y, ..] = projection.project(simd, refracted.fma(thickness * self.thickness, point.position));
        let (u, v) = (x * (0.5 / projection.middle.x), y.fma(-0.5 / projection.middle.y, 1.0));

        // The blur's width doubles with each tenth of roughness, up to the whole picture. Four taps of half that
        // width hide the mipmap's blocks.
        let half_width = (exp2(point.roughness * (10.0 * self.blur)) - 1.0).at_least(0.0) * (0.5 / 1024.0);
        let aspect = (projection.middle.x / projection.middle.y).sqrt();
        let (across, down, zero) = (half_width / aspect, half_width * aspect, F32s::splat(simd, 0.0));
        const TAPS: [[f32; 2]; 4] = [[-0.25, -0.6], [0.6, -0.25], [0.25, 0.6], [-0.6, 0.25]];
        let taps = unrolled!(4, |nth| Footprint {
            uv: [across.fma(TAPS[nth][0], u), down.fma(TAPS[nth][1], v)],
            ddx: [across, zero],
            ddy: [zero, down],
        });
        match behind {
            Refracted::Radiance(radiance) => SeenThrough { parts: radiance.mean_of_taps(simd, &taps), glare: None },
            Refracted::Picture(picture, None) => {
                SeenThrough { parts: picture.mean_of_taps(simd, &taps, fetches), glare: None }
            }
            Refracted::Picture(picture, Some(glare)) => SeenThrough {
                parts: picture.mean_of_taps(simd, &taps, fetches),
                glare: Some(glare.mean_of_taps(simd, &taps)),
            },
        }
    }
}
