//! The specification as a program: one ray per sample against every triangle, in `f64`.
//!
//! It shares no code with the renderer, and has no tiles, clipping, snapping or SIMD.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, DVec3, DVec4};
use softshade::{Falloff, Filter, Picture, Reflection, Shading, Transparency, Wrap};

use crate::support::linear;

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
    pub ambient: DVec3,
    pub lamps: Vec<Lamp>,
    pub triangles: Vec<Triangle>,
}

pub struct Lamp {
    pub color: DVec3,
    /// `None` for a directional light.
    pub position: Option<DVec3>,
    pub direction: DVec3,
    pub falloff: Falloff,
    /// Inner and outer half-angle in degrees, for a spot.
    pub cone: Option<[f64; 2]>,
}

pub struct Surface {
    pub emission: DVec3,
    pub ambient: DVec3,
    pub diffuse: DVec3,
    pub specular: DVec3,
    pub shininess: f64,
    pub reflection: Reflection,
    pub shading: Shading,
    pub cull_back: bool,
    pub texture: Option<Map>,
    pub opacity: f64,
    pub transparency: Transparency,
}

/// Counter-clockwise from the front.
pub struct Triangle {
    pub positions: [DVec3; 3],
    pub normals: [DVec3; 3],
    pub uvs: [DVec2; 3],
    pub surface: Rc<Surface>,
}

struct Hit {
    weights: DVec3,
    position: DVec3,
    back: bool,
}

impl Reference {
    /// The linear colour of a pixel, with everything on screen nudged by a fraction of a pixel.
    pub fn pixel(&self, corner: DVec2, nudge: DVec2) -> DVec3 {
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
                let alpha = self.alpha(&self.triangles[number], sample);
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
            color += weight * self.shade(triangle, point).clamp(DVec3::ZERO, DVec3::ONE);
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

    fn alpha(&self, triangle: &Triangle, sample: DVec2) -> f64 {
        let alpha = triangle.surface.opacity * self.texel(triangle, sample).w;
        match triangle.surface.transparency {
            Transparency::Blend => alpha,
            Transparency::Cutout(threshold) => f64::from(alpha >= threshold.into()),
            _ => 1.0,
        }
    }

    /// The texture at a point of the screen, filtered by how fast its coordinates change there.
    fn texel(&self, triangle: &Triangle, screen: DVec2) -> DVec4 {
        const STEP: f64 = 1e-4;
        let Some(texture) = &triangle.surface.texture else { return DVec4::ONE };
        let uv = |screen| {
            let (weights, [a, b, c]) = (self.meet(triangle, screen).weights, triangle.uvs);
            a * weights.x + b * weights.y + c * weights.z
        };
        texture.sample(uv(screen), DVec2::AXES.map(|axis| (uv(screen + STEP * axis) - uv(screen)) / STEP))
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
        let (start, direction) =
            if self.perspective { (DVec3::ZERO, offset.extend(-1.0)) } else { (offset.extend(0.0), DVec3::NEG_Z) };
        let [a, b, c] = triangle.positions;
        let normal = (b - a).cross(c - a);
        let position = start + direction * (a - start).dot(normal) / direction.dot(normal);
        let weight =
            |from: DVec3, to: DVec3| (from - position).cross(to - position).dot(normal) / normal.length_squared();
        Hit {
            weights: DVec3::new(weight(b, c), weight(c, a), weight(a, b)),
            position,
            back: direction.dot(normal) > 0.0,
        }
    }

    fn shade(&self, triangle: &Triangle, screen: DVec2) -> DVec3 {
        let Triangle { positions: positions @ [a, b, c], normals, surface, .. } = triangle;
        let (hit, tint) = (self.meet(triangle, screen), self.texel(triangle, screen).truncate());
        let side = if hit.back { -1.0 } else { 1.0 };
        let face_normal = (b - a).cross(c - a);
        let blend = |corner: &dyn Fn(usize) -> DVec3| (0..3).map(|nth| corner(nth) * hit.weights[nth]).sum::<DVec3>();
        let light = |position: DVec3, normal: DVec3| self.light(surface, tint, position, side * normal.normalize());
        match surface.shading {
            Shading::Flat => light((a + b + c) / 3.0, face_normal),
            Shading::Gouraud => blend(&|nth| light(positions[nth], normals[nth])),
            Shading::Phong => light(hit.position, blend(&|nth| normals[nth].normalize())),
            _ => light(hit.position, face_normal),
        }
    }

    fn light(&self, surface: &Surface, tint: DVec3, position: DVec3, normal: DVec3) -> DVec3 {
        let to_viewer = if self.perspective { -position.normalize() } else { DVec3::Z };
        let mut color = surface.emission + tint * surface.ambient * self.ambient;
        for lamp in &self.lamps {
            let offset = lamp.position.map_or(-lamp.direction.normalize(), |lamp| lamp - position);
            let to_light = offset.normalize();
            let falloff = match lamp.falloff {
                Falloff::Linear => 1.0 / offset.length(),
                Falloff::Quadratic => 1.0 / offset.length_squared(),
                _ => 1.0,
            };
            let spot = lamp.cone.map_or(1.0, |cone| {
                let [inner, outer] = cone.map(|degrees| degrees.to_radians().cos());
                (((-to_light).dot(lamp.direction.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
            });
            let lobe = match surface.reflection {
                Reflection::Phong => (-to_light).reflect(normal).dot(to_viewer),
                _ => normal.dot((to_light + to_viewer).normalize()),
            };
            if normal.dot(to_light) > 0.0 {
                let answer = tint * surface.diffuse * normal.dot(to_light)
                    + surface.specular * lobe.max(0.0).powf(surface.shininess);
                color += lamp.color * falloff * spot * answer;
            }
        }
        color
    }
}

/// A texture: linear light and straight alpha at every scale, each with the bottom row first.
pub struct Map {
    levels: Vec<([usize; 2], Vec<DVec4>)>,
    wrap: [Wrap; 2],
    filter: Filter,
}

impl Map {
    /// Each level is half the last, rounded down, and each texel is the mean of the area under it.
    /// Alpha is stored in 11 bits, which a cut-out's threshold can tell.
    pub fn new(picture: &Picture, wrap: [Wrap; 2], filter: Filter) -> Self {
        let size = picture.size().map(|side| side as usize);
        let stored = |texel: DVec4| texel.with_w((texel.w * 2047.0).round() / 2047.0);
        let texel = |&[r, g, b, a]: &[u8; 4]| DVec4::new(linear(r), linear(g), linear(b), f64::from(a) / 255.0);
        let largest = (size, picture.pixels().rchunks(size[0]).flatten().map(texel).map(stored).collect());
        let halved = |(size, texels): &([usize; 2], Vec<DVec4>)| {
            let half = size.map(|side| (side / 2).max(1));
            let overlap = |axis: usize, small: usize, large: usize| {
                let scale = half[axis] as f64 / size[axis] as f64;
                let [from, to] = [large, large + 1].map(|edge| (edge as f64 * scale - small as f64).clamp(0.0, 1.0));
                to - from
            };
            let mean = |new: usize| {
                let area = |old| overlap(0, new % half[0], old % size[0]) * overlap(1, new / half[0], old / size[0]);
                texels.iter().enumerate().map(|(old, texel)| area(old) * texel).sum()
            };
            (half != *size).then(|| (half, (0..half[0] * half[1]).map(mean).map(stored).collect()))
        };
        Self { levels: std::iter::successors(Some(largest), halved).collect(), wrap, filter }
    }

    /// `gradients` are the changes in `uv` per pixel, across and down.
    fn sample(&self, uv: DVec2, gradients: [DVec2; 2]) -> DVec4 {
        let size = DVec2::from(self.levels[0].0.map(|side| side as f64));
        let [across, down] = gradients.map(|gradient| (gradient * size).length());
        let level = across.max(down).log2().clamp(0.0, self.levels.len() as f64 - 1.0);
        match self.filter {
            Filter::Nearest => self.texel(0, (uv * size).floor()),
            Filter::Bilinear => self.bilinear(0, uv),
            _ => self.bilinear(level as usize, uv).lerp(self.bilinear(level.ceil() as usize, uv), level.fract()),
        }
    }

    fn bilinear(&self, level: usize, uv: DVec2) -> DVec4 {
        let place = uv * DVec2::from(self.levels[level].0.map(|side| side as f64)) - 0.5;
        let (first, weights) = (place.floor(), place.fract_gl());
        let row = |left: DVec2| self.texel(level, left).lerp(self.texel(level, left + DVec2::X), weights.x);
        row(first).lerp(row(first + DVec2::Y), weights.y)
    }

    /// At a whole column and row, which may lie outside the level.
    fn texel(&self, level: usize, place: DVec2) -> DVec4 {
        let (size, texels) = &self.levels[level];
        let [column, row] = [0, 1].map(|axis| {
            let (nth, side) = (place[axis] as i64, size[axis] as i64);
            match self.wrap[axis] {
                Wrap::Repeat => nth.rem_euclid(side),
                Wrap::Mirror => nth.rem_euclid(2 * side).min((-1 - nth).rem_euclid(2 * side)),
                _ => nth.clamp(0, side - 1),
            }
        });
        texels[row as usize * size[0] + column as usize]
    }
}
