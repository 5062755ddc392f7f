//! A flat mirror: the frame is drawn again from the eye's own image, without what lies behind the mirror. Each point of
//! the mirror then shows the pixel that it has in both pictures.

use glam::DVec3;

use super::shadows::{Casters, ShadowMaps};
use crate::error::Result;
use crate::mesh::Primitive;
use crate::picture::{Canvas, Picture, PixelFormat};
use crate::render::color_space::ColorSpace;
use crate::render::eye_space::HalfSpace;
use crate::render::frame::Frame;
use crate::render::geometry::{ScreenProjection, instance_in_view};
use crate::render::outputs::{Output, OutputSet, OutputSlice};
use crate::render::screen::SUBPIXELS;
use crate::render::setup::{Mirror, Request, Setup};
use crate::render::surface::Lighting;
use crate::render::workers::Workers;
use crate::scene::{Cull, Object};
use crate::simd::*;

pub(crate) struct Reflection {
    picture: Picture,
    plane: HalfSpace,
    space: ColorSpace,
}

/// `None` if the view has no mirror, or is a mirror's own.
pub(super) fn draw(
    workers: &mut Workers,
    request: Request<'_>,
    frame: Frame<'_>,
    maps: &ShadowMaps,
) -> Result<Option<Reflection>> {
    if request.mirror.is_some() || !frame.materials.any_reflect() {
        return Ok(None);
    }
    let objects = &request.prepared.scene.objects;
    let in_view =
        |&(nth, object): &(usize, &Object)| object.visible && instance_in_view(frame.pass, &frame.pass.instances[nth]);
    let Some(mirror) =
        objects.iter().enumerate().filter(in_view).find_map(|(nth, object)| mirror_of(nth, object, &frame))
    else {
        return Ok(None);
    };
    let request = Request { mirror: Some(mirror), shows_ground: false, format: PixelFormat::Rgba8, ..request };
    let setup = Setup::new(request, OutputSet::COLOR)?;
    let shadows = match setup.lights.iter().any(|light| light.shadows) {
        true => maps.seen_from(&setup.eye, workers, Casters { objects, materials: &setup.materials }, request.threads),
        false => Vec::new(),
    };
    let lighting = Lighting::new(&setup.lights, shadows, &setup.ambience, &setup.eye);

    let mut picture = Picture::new(frame.eye.size)?;
    let Canvas { bytes, row_bytes, .. } = picture.canvas();
    let mirrored = Frame { tone_mapping: None, ..Frame::new(request, &setup, &lighting) };
    super::draw(workers, request, mirrored, maps, vec![OutputSlice { output: Output::Color, bytes, row_bytes }])?;
    Ok(Some(Reflection { picture, plane: frame.eye.plane_to_eye(mirror.plane), space: frame.color_space }))
}

/// In the plane of its first triangle that reflects, if the eye sees that.
fn mirror_of(nth: usize, object: &Object, frame: &Frame<'_>) -> Option<Mirror> {
    object.materials.iter().find(|material| material.reflectance > 0.0)?;
    let (mesh, faces) = (&object.mesh.0, &object.mesh.0.topology.faces);
    mesh.topology.triangles.iter().find_map(|triangle| {
        let (face, to_scene) = (triangle.face as usize, &object.transform.0);
        let reflectance = object.material(faces.material(face)).reflectance;
        let [a, b, c] = triangle.corners.map(|corner| {
            to_scene.transform_point3(
                mesh.origin + mesh.positions[faces.vertex_of_corner[corner as usize] as usize].as_dvec3(),
            )
        });
        let front = (b - a).cross(c - a).try_normalize()? * if object.transform.mirrors() { -1.0 } else { 1.0 };
        let to_eye =
            if frame.eye.perspective { frame.eye.position - a } else { frame.eye.rotation.transpose() * DVec3::Z };
        let is_seen = object.cull == Cull::None || front.dot(to_eye) > 0.0;
        (reflectance > 0.0 && faces.primitive(face) == Primitive::Triangle && is_seen).then(|| Mirror {
            object: nth,
            plane: [front * front.dot(to_eye).signum(), a],
            reflectance,
        })
    })
}

impl Reflection {
    /// The colour of points with a reflectance. Those off the mirror's plane keep their own.
    #[simd]
    pub(super) fn on<S: Simd>(
        &self,
        simd: S,
        projection: &ScreenProjection,
        reflectance: f32,
        position: Vec3s<S>,
        color: Vec3s<S>,
    ) -> Vec3s<S> {
        let (on_screen, size) = (projection.project(simd, position), self.picture.size());
        let [column, row]: [I32s<S>; 2] = unrolled!(2, |axis| {
            (on_screen[axis] * (SUBPIXELS as f32).recip()).at_least(0.0).at_most((size[axis] - 1) as f32).to_int()
        });
        let places = Stored::from((row * size[0] as i32 + column).bitcast::<U32s<S>>());
        let seen = self.space.decode(look_up(simd, self.picture.pixels(), &places));
        let height = position.dot(Vec3s::splat(simd, self.plane.normal)) + self.plane.offset;
        let weight = seen[3].only(height.abs().simd_lt(position.length().fma(1e-3, 1e-4)));
        match self.space {
            ColorSpace::Linear => color.lerp(Vec3s::truncate(seen), weight * reflectance),
            // Its colours were dimmed as it was drawn.
            ColorSpace::Display => Vec3s::truncate(seen).fma(weight, color),
        }
    }
}
