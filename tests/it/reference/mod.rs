//! The specification as a program: one ray per sample against every triangle, in `f64`.
//!
//! It shares no code with the renderer, and has no tiles, clipping, snapping, shadow maps, tables or SIMD.
//! This file finds what a pixel shows, and `shading.rs` its colour.

mod lamp;
mod microfacets;
mod pbr;
mod shading;
mod shadow;
mod surface;
mod surroundings;
mod texture;

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, DVec4};

pub use lamp::Lamp;
use surface::Hit;
pub use surface::{Surface, Triangle};
pub use surroundings::Surroundings;
use texture::Map;

/// Everything is in eye space: the eye is at the origin and looks along -Z.
pub struct Reference {
    pub size: DVec2,
    pub samples: usize,
    pub perspective: bool,
    /// Half the picture's height; at depth 1 under perspective.
    pub half_height: f64,
    pub near: f64,
    pub far: f64,
    pub background: DVec3,
    pub surroundings: Surroundings,
    pub lamps: Vec<Lamp>,
    pub triangles: Vec<Triangle>,
}

/// A renderer may filter shadows and tabulate integrals. The two bounds say how far that may take a pixel.
#[derive(Clone, Copy, PartialEq)]
pub enum Estimate {
    Darkest = -1,
    Exact = 0,
    Brightest = 1,
}

impl Estimate {
    /// A tolerance, signed toward more light.
    fn leeway(self, tolerance: f64) -> f64 {
        f64::from(self as i8) * tolerance
    }
}

impl Reference {
    /// The linear colour of a pixel, with everything on screen nudged by a fraction of a pixel.
    pub fn pixel(&self, corner: DVec2, nudge: DVec2, estimate: Estimate) -> DVec3 {
        let sixteenths: &[[f64; 2]] = match self.samples {
            1 => &[[8., 8.]],
            4 => &[[6., 2.], [14., 6.], [2., 10.], [10., 14.]],
            _ => &[[9., 5.], [7., 11.], [13., 9.], [5., 3.], [3., 13.], [1., 7.], [11., 15.], [15., 1.]],
        };
        // For each triangle that shows, its weight in the pixel and the samples at which it does.
        let mut fragments: BTreeMap<usize, (f64, Vec<DVec2>)> = BTreeMap::new();
        let mut color = DVec3::ZERO;
        for sample in sixteenths.iter().map(|&offset| corner + nudge + DVec2::from(offset) / 16.0) {
            let mut transmittance = 1.0 / sixteenths.len() as f64;
            for number in self.front_to_back(sample) {
                let triangle = &self.triangles[number];
                let alpha = triangle.surface.alpha(self.texel(triangle, &triangle.surface.texture, sample).w);
                if alpha > 0.0 && transmittance > 0.0 {
                    let (weight, samples) = fragments.entry(number).or_default();
                    *weight += alpha * transmittance;
                    samples.push(sample);
                    transmittance *= 1.0 - alpha;
                }
            }
            color += transmittance * self.background;
        }
        // Alpha is found at every sample, but a triangle is shaded once a pixel.
        for (number, (weight, samples)) in fragments {
            let (triangle, middle) = (&self.triangles[number], samples.iter().sum::<DVec2>() / samples.len() as f64);
            let point = self.shading_point(triangle, corner + nudge + 0.5, middle);
            color += weight * self.shade(triangle, point, estimate).clamp(DVec3::ZERO, DVec3::ONE);
        }
        color
    }

    /// The triangles along a sample's ray. At equal depth, the earlier comes first.
    fn front_to_back(&self, sample: DVec2) -> impl Iterator<Item = usize> {
        let hits = self.triangles.iter().map(|triangle| self.meet(triangle, sample)).enumerate();
        let drawn = hits.filter(|(number, hit)| {
            let culled = hit.back && self.triangles[*number].surface.cull_back;
            hit.weights.min_element() >= 0.0 && (self.near..=self.far).contains(&-hit.position.z) && !culled
        });
        let mut drawn: Vec<(usize, Hit)> = drawn.collect();
        drawn.sort_by(|(_, a), (_, b)| b.position.z.total_cmp(&a.position.z));
        drawn.into_iter().map(|(number, _)| number)
    }

    /// A map at a point of the screen, filtered by how fast its coordinates change there.
    fn texel(&self, triangle: &Triangle, map: &Option<Map>, screen: DVec2) -> DVec4 {
        const STEP: f64 = 1e-4;
        let Some(map) = map else { return DVec4::ONE };
        let uv = |screen| triangle.uv(&self.meet(triangle, screen));
        map.sample(uv(screen), DVec2::AXES.map(|axis| (uv(screen + STEP * axis) - uv(screen)) / STEP))
    }

    /// The first point inside the triangle on the way from the pixel's centre to the middle of its samples.
    fn shading_point(&self, triangle: &Triangle, mut outside: DVec2, mut inside: DVec2) -> DVec2 {
        for _ in 0..16 {
            let halfway = outside.midpoint(inside);
            let hit = self.meet(triangle, halfway);
            // Beyond the plane's horizon, a ray meets it behind the eye.
            let is_inside = hit.weights.min_element() >= 0.0 && (hit.position.z < 0.0 || !self.perspective);
            *(if is_inside { &mut inside } else { &mut outside }) = halfway;
        }
        inside
    }

    /// Where the ray through a point of the screen meets the triangle's plane.
    fn meet(&self, triangle: &Triangle, screen: DVec2) -> Hit {
        let offset = (2.0 * screen - self.size) / self.size.y * self.half_height * DVec2::new(1.0, -1.0);
        match self.perspective {
            true => triangle.meet(DVec3::ZERO, offset.extend(-1.0)),
            false => triangle.meet(offset.extend(0.0), DVec3::NEG_Z),
        }
    }

    fn to_viewer(&self, position: DVec3) -> DVec3 {
        if self.perspective { -position.normalize() } else { DVec3::Z }
    }

    /// The width of a pixel at a point's depth.
    fn pixel_width(&self, position: DVec3) -> f64 {
        2.0 * self.half_height / self.size.y * if self.perspective { -position.z } else { 1.0 }
    }
}
