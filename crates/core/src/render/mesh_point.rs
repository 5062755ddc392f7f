//! A material at one point of a triangle, for rays. A ray has no footprint, so maps are read at their full size.

use std::sync::LazyLock;

use glam::{DVec3, Vec2, Vec3};

use crate::mesh::Faces;
use crate::picture::{Encoding, srgb_to_linear};
use crate::scene::{Mapping, Material, Object, Slot, Texture, Transparency};
use crate::simd::unrolled;

/// By sRGB level.
static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0)));

pub(super) struct MeshPoint<'a> {
    pub material: &'a Material,
    object: &'a Object,
    faces: &'a Faces,
    corners: [usize; 3],
    weights: Vec3,
}

impl<'a> MeshPoint<'a> {
    pub fn new(object: &'a Object, triangle: u32, weights: Vec3) -> Self {
        let (faces, triangle) = (&object.mesh.0.topology.faces, &object.mesh.0.topology.triangles[triangle as usize]);
        let (material, corners) = (object.material(faces.material(triangle.face as usize)), triangle.corners);
        Self { material, object, faces, corners: unrolled!(3, |nth| corners[nth] as usize), weights }
    }

    /// In the scene. The normal is the face's, of any length and on either side.
    pub fn position_and_normal(&self) -> [DVec3; 2] {
        let (mesh, to_scene) = (&self.object.mesh.0, &self.object.transform.0);
        let in_mesh =
            |corner: usize| mesh.origin + mesh.positions[self.faces.vertex_of_corner[corner] as usize].as_dvec3();
        let [a, b, c] = unrolled!(3, |nth| to_scene.transform_point3(in_mesh(self.corners[nth])));
        [a + (b - a) * f64::from(self.weights.y) + (c - a) * f64::from(self.weights.z), (b - a).cross(c - a)]
    }

    /// 0 or 1, unless it blends.
    pub fn opacity(&self) -> f32 {
        let alpha = || {
            let of_map = |slot| {
                let byte = |map: &Texture| if slot == Slot::Opacity && !map.image.is_translucent() { 0 } else { 3 };
                self.map(slot).map_or(1.0, |(map, uv)| map.value_at(uv, byte(map)))
            };
            self.material.opacity * self.vertex_color(3) * of_map(Slot::BaseColor) * of_map(Slot::Opacity)
        };
        match self.material.transparency {
            Transparency::Opaque => 1.0,
            Transparency::Blend => alpha(),
            Transparency::Cutout(threshold) => u8::from(alpha() >= threshold).into(),
        }
    }

    /// Another point of its triangle.
    pub fn at(&self, weights: Vec3) -> Self {
        Self { weights, ..*self }
    }

    /// An unlit surface gives off its colour.
    pub fn emission(&self) -> Vec3 {
        let Material { emission, unlit, .. } = self.material;
        let glow = if emission.0 == Vec3::ZERO { Vec3::ZERO } else { emission.0 * self.texel(Slot::Emission) };
        if *unlit { glow + self.base_color() } else { glow }
    }

    pub fn base_color(&self) -> Vec3 {
        self.material.diffuse.0 * self.texel(Slot::BaseColor) * Vec3::from(unrolled!(3, |part| self.vertex_color(part)))
    }

    /// The nearest, in linear light or as plain numbers. It is white where there is no map.
    pub fn texel(&self, slot: Slot) -> Vec3 {
        let Some((map, uv)) = self.map(slot) else { return Vec3::ONE };
        let [red, green, blue, alpha] = map.nearest_to(uv);
        match slot.encoding() {
            Encoding::Srgb => {
                Vec3::new(LINEAR[usize::from(red)], LINEAR[usize::from(green)], LINEAR[usize::from(blue)])
            }
            Encoding::Alpha => Vec3::splat(f32::from(alpha) / 255.0),
            _ => Vec3::new(red.into(), green.into(), blue.into()) / 255.0,
        }
    }

    fn vertex_color(&self, part: usize) -> f32 {
        let Faces { colors, vertex_of_corner, .. } = self.faces;
        if !self.material.vertex_colors || colors.is_empty() {
            return 1.0;
        }
        self.weights.dot(unrolled!(3, |nth| colors[vertex_of_corner[self.corners[nth]] as usize][part]).into())
    }

    fn map(&self, slot: Slot) -> Option<(&'a Texture, [f32; 2])> {
        let has_uvs = || self.material.mapping == Mapping::Uv && self.faces.uvs.get(self.corners[0]).is_some();
        let map = self.material.map(slot).filter(|_| has_uvs())?;
        let uv: Vec2 = (0..3).map(|nth| self.faces.uv(map.uv_set, self.corners[nth]) * self.weights[nth]).sum();
        Some((map, uv.into()))
    }
}
