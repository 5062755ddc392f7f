//! Occlusion as one view sees it: from its buffer where that knows the surface, and else from the sky's maps.

use glam::{Mat3, Vec3};

use super::buffer::OcclusionBuffer;
use crate::render::effects::sky::{Receiver, SkyMaps};
use crate::render::eye_space::EyeSpace;
use crate::render::surface::{BATCH, Occlusion, SurfacePoint};
use crate::simd::*;

pub(crate) struct EyeOcclusion<'a> {
    sky: &'a SkyMaps,
    /// From eye space to sky space.
    rotation: Mat3,
    scale: f32,
    offset: Vec3,
    perspective: bool,
    strength: f32,
    buffer: Option<OcclusionBuffer>,
}

impl<'a> EyeOcclusion<'a> {
    /// No light gets into a closed room, and there are no bounces to spread what gets into a nearly closed one. So
    /// as the eye loses sight of the sky, occlusion fades out, until there is `None`.
    pub fn new(cpu: Cpu, sky: &'a SkyMaps, eye: &EyeSpace) -> Option<Self> {
        let (offset, perspective) = (((eye.position - sky.centre) / sky.texel).as_vec3(), eye.perspective);
        let openness = if perspective { dispatch!(cpu, simd => sky.openness(simd, offset)) } else { 1.0 };
        let strength = ((openness - 0.05) / 0.2).min(1.0);
        let (rotation, scale) = (eye.rotation.transpose().as_mat3(), (eye.unit / sky.texel) as f32);
        (strength > 0.0).then_some(Self { sky, rotation, scale, offset, perspective, strength, buffer: None })
    }

    pub fn with_buffer(self, buffer: OcclusionBuffer) -> Self {
        Self { buffer: Some(buffer), ..self }
    }

    /// The width of a texel of the sky's maps, in eye space.
    pub fn texel(&self) -> f32 {
        self.scale.recip()
    }

    /// That on the screen, in the middle of the maps.
    pub fn pixels_per_texel(&self, eye: &EyeSpace) -> f64 {
        eye.focal.x / f64::from(if self.perspective { self.offset.length() } else { self.scale })
    }

    /// For shading up to a batch of points.
    #[simd]
    pub fn find<S: Simd>(
        &self,
        simd: S,
        points: &[SurfacePoint<S>],
        face_normals: &[Vec3s<S>],
        occlusions: &mut [Occlusion<S>; BATCH],
    ) {
        let strength = F32s::splat(simd, self.strength);
        for (nth, occlusion) in occlusions[..points.len()].iter_mut().enumerate() {
            let (mut parts, found) = match &self.buffer {
                Some(buffer) => buffer.look_up(simd, points[nth].position, face_normals[nth]),
                None => (occlusion.parts(), Mask::splat(simd, false)),
            };
            if !found.all_true() {
                self.trace(simd, &points[nth..=nth], &face_normals[nth..], std::slice::from_mut(occlusion));
                parts = unrolled!(4, |part| found.select(parts[part], occlusion.parts()[part]));
            }
            // Where the sky is blocked, a mirror shows what blocks it, which is no hole. Take it for a mid grey
            // that is lit as this point is.
            parts[3] = (-parts[3] + 1.0).fma(Vec3s::truncate(parts).min_element() * 0.5, parts[3]);
            *occlusion = Occlusion::from_parts(unrolled!(4, |part| (parts[part] - 1.0).fma(strength, 1.0)));
        }
    }

    /// Straight from the maps, for up to a batch of points.
    #[simd]
    pub fn trace<S: Simd>(
        &self,
        simd: S,
        points: &[SurfacePoint<S>],
        face_normals: &[Vec3s<S>],
        occlusions: &mut [Occlusion<S>],
    ) {
        let (zero, to_sky) = (Vec3s::splat(simd, Vec3::ZERO), self.rotation * self.scale);
        let mut receivers =
            [Receiver { position: zero, normal: zero, face_normal: zero, mirror_direction: zero }; BATCH];
        for ((receiver, point), face_normal) in receivers.iter_mut().zip(points).zip(face_normals) {
            let to_viewer = if self.perspective { -point.position.normalize() } else { Vec3s::splat(simd, Vec3::Z) };
            let normal = point.normal.normalize();
            *receiver = Receiver {
                position: point.position.transform(&to_sky, self.offset),
                normal: normal.transform(&self.rotation, Vec3::ZERO),
                face_normal: face_normal.transform(&self.rotation, Vec3::ZERO),
                mirror_direction: to_viewer.mirrored_about(normal).transform(&self.rotation, Vec3::ZERO),
            };
        }
        self.sky.occlusion(simd, &receivers[..points.len()], occlusions);
    }
}
