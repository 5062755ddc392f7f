//! Rays, for lidar and visibility.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use glam::DVec3;

use super::hit::{Hit, Surface};
use super::mesh_point::MeshPoint;
use super::prepared::Prepared;
use super::scene_tree::SceneTree;
use crate::error::Result;
use crate::scene::{Object, Transparency};
use crate::simd::*;

/// A scene that is ready for rays, from [`Renderer::ray_caster`](super::Renderer::ray_caster). Threads can share it.
pub struct RayCaster<'a> {
    cpu: Cpu,
    prepared: Prepared<'a>,
    tree: SceneTree,
    /// By object, with whether it has a cut-out.
    surfaces: Vec<(OnceLock<Surface>, bool)>,
}

impl<'a> RayCaster<'a> {
    pub(super) fn new(cpu: Cpu, prepared: Prepared<'a>) -> Result<Self> {
        let objects = &prepared.scene.objects;
        let tree = SceneTree::new(objects, |object| object.visible)?;
        objects.iter().filter(|object| object.visible).try_for_each(|object| object.vertex_normals().map(drop))?;
        let has_cutout = |it: &Object| it.materials.iter().any(|it| matches!(it.transparency, Transparency::Cutout(_)));
        let surfaces = objects.iter().map(|object| (OnceLock::new(), has_cutout(object))).collect();
        Ok(Self { cpu, prepared, tree, surfaces })
    }

    /// The first triangle that a ray meets, on either side, at a distance within the range. Blended surfaces stop it, and
    /// cut-outs where they are whole. The direction may have any length; with none, nothing is met.
    pub fn cast(&self, origin: [f64; 3], direction: [f64; 3], distances: RangeInclusive<f64>) -> Option<Hit> {
        let ray =
            [Some(DVec3::from(origin)).filter(|origin| origin.is_finite())?, DVec3::from(direction).try_normalize()?];
        let (range, objects) = ([distances.start().max(0.0), *distances.end()], &self.prepared.scene.objects);
        let is_whole =
            |point: MeshPoint<'_>| point.material.transparency == Transparency::Blend || point.opacity() > 0.0;
        let stops = |nth: usize, triangle, weights| {
            !self.surfaces[nth].1 || is_whole(MeshPoint::new(&objects[nth], triangle, weights))
        };
        let (nth, triangle) = dispatch!(self.cpu, simd => self.tree.nearest(simd, ray, range, &stops))?;
        let object = &objects[nth];
        let surface = self.surfaces[nth].0.get_or_init(|| Surface::of(object, object.vertex_normals().ok().flatten()));
        Some(Hit::new((nth, object), surface, ray, triangle, None).in_source(self.prepared.parts, triangle))
    }
}

impl fmt::Debug for RayCaster<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RayCaster").field("objects", &self.surfaces.len()).finish_non_exhaustive()
    }
}
