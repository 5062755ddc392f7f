//! Gaussian splats: points that each have a shape, an opacity, and a colour that changes with the view.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Bounds, Faces, Mesh, MeshData};
use crate::lazy::made_once;
use crate::parallel;
use crate::picture::{srgb_to_linear, unit_range};
use crate::simd::{Bits, LANES};
use crate::snapshot::snapshot;

/// One splat, as a reader gives it.
#[doc(hidden)]
pub struct Splat<'a> {
    /// A quaternion's x, y, z and w, of any length.
    pub rotation: [f32; 4],
    /// The standard deviation along each of its axes.
    pub scale: [f32; 3],
    pub opacity: f32,
    /// The red, green and blue factor of each spherical harmonic. Their sum, plus a half, is a displayed level over 255.
    pub harmonics: &'a [[f32; 3]],
}

impl Splat<'_> {
    /// The unit quaternion that has three of its parts, and the one that is left out at a place.
    pub fn quaternion(place: usize, [a, b, c]: [f32; 3]) -> [f32; 4] {
        let mut parts = [a, b, c, (1.0 - a * a - b * b - c * c).max(0.0).sqrt()];
        parts[place..].rotate_right(1);
        parts
    }
}

/// One for each vertex of a mesh, sixteen to a block.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Splats {
    count: usize,
    pub(crate) shapes: Vec<Shapes>,
    /// For each block, each harmonic's three factors in [steps](Self::HARMONIC_STEP).
    pub(crate) harmonics: Vec<[[i16; LANES]; 3]>,
    /// How many harmonics each has: 1, 4, 9 or 16.
    pub(crate) terms: usize,
    /// Whether they were trained to fade by as much as the pixel's filter spreads them (Yu et al. 2024).
    pub are_antialiased: bool,
    /// Whether the harmonics give linear light instead.
    pub are_linear: bool,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shapes {
    pub rotation: [[f32; LANES]; 4],
    pub scale: [[f32; LANES]; 3],
    pub opacity: [f32; LANES],
}

impl Splats {
    /// The harmonic of degree 0: 1 / (2 √π).
    pub const MEAN_HARMONIC: f32 = 0.282_094_8;
    /// Those up to degree 3.
    pub const MOST_TERMS: usize = 16;
    /// A thirtieth of a level, and 16 bits then reach five times white.
    pub(crate) const HARMONIC_STEP: f32 = 1.0 / 2048.0;
    /// With its vertex, at most.
    pub const BYTES_EACH: usize = 200;

    /// For splats of so many harmonics. Those that fill no whole degree are dropped, as are those past the third.
    pub fn new(terms: usize) -> Self {
        Self { terms: terms.clamp(1, Self::MOST_TERMS).isqrt().pow(2), ..Self::default() }
    }

    /// The factors of degree 0 for a colour's levels over 255.
    pub fn mean_of(levels: [f32; 3]) -> [f32; 3] {
        levels.map(|level| (level - 0.5) / Self::MEAN_HARMONIC)
    }

    /// One with a number that is not finite is kept, and never shows.
    pub fn push(&mut self, Splat { rotation, scale, opacity, harmonics }: Splat<'_>) {
        let (block, lane) = (self.count / LANES, self.count % LANES);
        if lane == 0 {
            self.shapes.push(Shapes::zeroed());
            self.harmonics.resize((block + 1) * self.terms, Zeroable::zeroed());
        }
        let (shapes, length) = (&mut self.shapes[block], rotation.iter().map(|part| part * part).sum::<f32>().sqrt());
        let unit = if length > 0.0 { rotation.map(|part| part / length) } else { [0.0, 0.0, 0.0, 1.0] };
        (0..4).for_each(|part| shapes.rotation[part][lane] = unit[part]);
        (0..3).for_each(|axis| shapes.scale[axis][lane] = scale[axis]);
        shapes.opacity[lane] = unit_range(opacity);
        for (steps, factors) in self.harmonics[block * self.terms..].iter_mut().zip(harmonics) {
            let rounded = |factor: f32| (factor / Self::HARMONIC_STEP + 0.5_f32.copysign(factor)) as i16;
            (0..3).for_each(|part| steps[part][lane] = rounded(factors[part]));
        }
        self.count += 1;
    }

    /// Of runs that have as many harmonics. All but the last must be of whole blocks.
    pub fn concat(runs: Vec<Self>) -> Self {
        let mut all = Self { terms: runs.first().map_or(1, |run| run.terms), ..Self::default() };
        all.shapes.reserve_exact(runs.iter().map(|run| run.shapes.len()).sum());
        all.harmonics.reserve_exact(all.shapes.capacity() * all.terms);
        for run in runs {
            all.count += run.count;
            all.shapes.extend(run.shapes);
            all.harmonics.extend(run.harmonics);
        }
        all
    }

    /// A point for each, in its mean colour.
    pub fn into_faces(self) -> Faces {
        let colors = parallel::from_fn(self.count, |nth| {
            let level =
                |steps: [i16; LANES]| f32::from(steps[nth % LANES]) * Self::HARMONIC_STEP * Self::MEAN_HARMONIC + 0.5;
            let linear = |level: f32| if self.are_linear { level } else { srgb_to_linear(level) };
            let [red, green, blue] =
                self.harmonics[nth / LANES * self.terms].map(|steps| linear(unit_range(level(steps))));
            [red, green, blue, 1.0]
        });
        let points = Faces::new((0..=self.count as u32).collect(), (0..self.count as u32).collect());
        Faces { colors, splats: Some(Arc::new(self)), ..points }
    }

    pub(super) fn are_sound(&self, vertices: usize) -> bool {
        self.count == vertices
            && self.shapes.len() == vertices.div_ceil(LANES)
            && [1, 4, 9, 16].contains(&self.terms)
            && self.harmonics.len() == self.shapes.len() * self.terms
    }
}

snapshot!(struct Shapes { rotation, scale, opacity });
snapshot!(struct Splats { count, shapes, harmonics, terms, are_antialiased, are_linear });

/// What follows from a mesh's splats and its positions together.
pub(crate) struct SplatCloud {
    /// By block, those that a face draws.
    pub drawn: Vec<Bits>,
    /// Around what was captured, without its floaters and its far surroundings.
    pub core: Bounds,
}

impl Mesh {
    /// Whether its points are Gaussian splats.
    pub fn has_splats(&self) -> bool {
        self.0.topology.faces.splats.is_some()
    }
}

impl MeshData {
    pub(crate) fn splats(&self) -> Option<(&Splats, &SplatCloud)> {
        let (faces, splats) = (&self.topology.faces, self.topology.faces.splats.as_deref()?);
        let cloud = || {
            let vertices =
                self.topology.triangles.iter().map(|point| faces.vertex_of_corner[point.corners[0] as usize] as usize);
            let mut drawn = vec![0; splats.shapes.len()];
            vertices.clone().for_each(|vertex| drawn[vertex / LANES] |= 1 << (vertex % LANES));
            // The faint ones are haze, and count for little.
            let weighted = |nth: usize| (self.positions[nth], splats.shapes[nth / LANES].opacity[nth % LANES] + 1e-3);
            let size = |nth: usize| {
                splats.shapes[nth / LANES].scale.iter().fold(0.0, |most, axis| axis[nth % LANES].max(most))
            };
            let mut sample = Vec::from_iter(vertices.step_by((splats.count / 20_000) | 1));
            sample.sort_by(|&a, &b| size(a).total_cmp(&size(b)));
            SplatCloud { drawn, core: core(&Vec::from_iter(sample.into_iter().map(weighted))) }
        };
        Some((splats, made_once(&self.splat_cloud, cloud)))
    }
}

/// There must be a point, and the smallest splats come first. Those are where the cameras came nearest. If they keep to a
/// spot, and the rest spreads far both ways, it is a capture of a place, and that spot is what was walked around.
fn core(points: &[(Vec3, f32)]) -> Bounds {
    const FEWEST_IN_A_PLACE: usize = 1000;
    let (whole, finest) = (without_floaters(points), &points[..points.len().div_ceil(5)]);
    let spot = along(finest, 0.5);
    let radius = quantile(finest, |at| at.distance(spot), 0.7);
    let wide_sides = whole.half_size().cmpgt(Vec3::splat(4.0 * radius)).bitmask().count_ones();
    if wide_sides >= 2 && points.len() >= FEWEST_IN_A_PLACE && radius > 0.0 {
        around(finest, spot, 1.3 * radius)
    } else {
        whole
    }
}

/// Shells grow from the ball that holds half of the weight, until one is nearly empty: there an object ends. Surroundings
/// go on far beyond that ball, and then it alone counts.
fn without_floaters(points: &[(Vec3, f32)]) -> Bounds {
    const SHELL: f32 = 1.25;
    const NEARLY_EMPTY: f32 = 0.01;
    const WIDEST_OBJECT: f32 = 5.0;
    let centre = along(points, 0.5);
    let weight =
        |radius: f32| points.iter().filter(|(at, _)| at.distance(centre) <= radius).map(|it| it.1).sum::<f32>();
    let (half, total) = (quantile(points, |at| at.distance(centre), 0.5), weight(f32::INFINITY));
    let radii = std::iter::successors(Some(half), |radius| Some(radius * SHELL)).take(16);
    let end = radii
        .take_while(|&radius| radius <= WIDEST_OBJECT * half)
        .find(|&radius| weight(radius * SHELL) - weight(radius) < NEARLY_EMPTY * total);
    around(points, centre, end.map_or(half, |end| end * SHELL))
}

/// Of nearly all within a ball.
fn around(points: &[(Vec3, f32)], centre: Vec3, radius: f32) -> Bounds {
    let kept = Vec::from_iter(points.iter().copied().filter(|(at, _)| at.distance(centre) <= radius));
    let [min, max] = [0.003, 0.997].map(|share| along(&kept, share));
    Bounds { min: min - 0.1 * (max - min), max: max + 0.1 * (max - min) }
}

/// On each axis.
fn along(points: &[(Vec3, f32)], share: f32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| quantile(points, |at| at[axis], share)))
}

/// The value that a share of the weight lies below.
fn quantile(points: &[(Vec3, f32)], value: impl Fn(Vec3) -> f32, share: f32) -> f32 {
    let mut values = Vec::from_iter(points.iter().map(|&(at, weight)| (value(at), weight)));
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * values.iter().map(|(_, weight)| weight).sum::<f32>();
    let reached = values.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.or(values.last()).map_or(0.0, |&(value, _)| value)
}
