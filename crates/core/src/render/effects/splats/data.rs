//! The data outputs, where splats are at least half opaque before any mesh.

use glam::{DQuat, DVec3, Vec2, Vec3};

use super::ScreenSplats;
use super::layer::{NO_SPLAT, SplatLayer};
use crate::picture::{srgb_to_linear, unit_range};
use crate::render::frame::Frame;
use crate::render::geometry::Instance;
use crate::render::outputs::Output;
use crate::render::raster::VisibilityBuffer;
use crate::render::screen::{Rect, SUBPIXELS, block_and_lane};
use crate::render::strips::Rows;
use crate::simd::LANES;

impl SplatLayer {
    /// The instance and the vertex that a pixel of the tile shows. `visibility` is that of the data pass.
    pub fn shown_at(
        &self,
        splats: &ScreenSplats,
        visibility: &VisibilityBuffer,
        pixel: [usize; 2],
    ) -> Option<(usize, usize)> {
        self.splat_at(splats, visibility, pixel).map(|splat| splats.source(splat))
    }

    fn splat_at(&self, splats: &ScreenSplats, visibility: &VisibilityBuffer, [column, row]: [usize; 2]) -> Option<u32> {
        let (block, lane) = block_and_lane(column, row);
        let splat = Some(self.medians[block].0[lane]).filter(|&splat| splat != NO_SPLAT)?;
        let is_hidden = visibility.primitive_at(column as u16, row as u16).is_some()
            && visibility.block(block)[0].inverse_depth.0[lane] >= splats.ellipses()[splat as usize].inverse_depth;
        (!is_hidden).then_some(splat)
    }

    /// Over the meshes' data, in the tile's rows of each data output.
    pub fn write_data(
        &self,
        frame: &Frame<'_>,
        splats: &ScreenSplats,
        (tile, visibility): (Rect, &VisibilityBuffer),
        attachments: &mut [Rows<'_>],
    ) {
        let (eye, on_face, outputs) =
            (frame.eye, frame.pass.face_tile(tile), Vec::from_iter(frame.outputs.data().iter()));
        let (to_scene, unit) = (eye.rotation.transpose().as_mat3(), eye.unit as f32);
        let to_camera = frame.pass.warp.and_then(|warp| warp.face.to_camera()).unwrap_or_default();
        for pixel @ [column, row] in
            (0..tile.height()).flat_map(|row| (0..tile.width()).map(move |column| [column, row]))
        {
            let Some(splat) = self.splat_at(splats, visibility, pixel) else { continue };
            let (ellipse, (nth, vertex), (block, lane)) =
                (&splats.ellipses()[splat as usize], splats.source(splat), block_and_lane(column, row));
            let centre = match &on_face {
                Some(on_face) => on_face.centre_of(block * LANES + lane) / SUBPIXELS as f32,
                None => Vec2::new(f32::from(tile.left) + column as f32, f32::from(tile.top) + row as f32) + 0.5,
            };
            let (sideways, instance) =
                ((centre - eye.centre.as_vec2()) / eye.focal.as_vec2(), &frame.pass.instances[nth]);
            let (point, away) = match eye.perspective {
                true => (sideways.extend(-1.0) / ellipse.inverse_depth, sideways.extend(-1.0)),
                false => (sideways.extend(ellipse.inverse_depth), Vec3::NEG_Z),
            };
            for (output, rows) in outputs.iter().zip(&mut *attachments) {
                let (number, vector) =
                    (|value: u32| [value, 0, 0], |value: Vec3| (value + 0.0).to_array().map(f32::to_bits));
                let words = match output {
                    Output::Mask => number(1),
                    Output::Ids => number(frame.parts.get(nth).map_or(nth as u32, |part| part.source) + 1),
                    Output::Faces => number(vertex as u32 + 1),
                    Output::Labels => number(instance.label),
                    Output::Depth => number((-(to_camera * point).z * unit).to_bits()),
                    Output::Range => number((if eye.perspective { point.length() } else { -point.z } * unit).to_bits()),
                    Output::Positions => vector(to_scene * point * unit + eye.position.as_vec3()),
                    Output::Normals => vector(to_scene * normal(instance, vertex, away)),
                    Output::CameraNormals => {
                        vector(to_camera * normal(instance, vertex, away) * Vec3::new(1.0, -1.0, -1.0))
                    }
                    Output::Albedo => vector(ellipse.color.map(|level| srgb_to_linear(unit_range(level))).into()),
                    Output::Barycentrics => vector(Vec3::X),
                    _ => [0; 3],
                };
                let size = output.pixel_bytes();
                rows.rows[row][column * size..][..size]
                    .copy_from_slice(&words.map(u32::to_le_bytes).as_flattened()[..size]);
            }
        }
    }
}

/// In eye space: the splat's shortest axis, against a direction.
fn normal(instance: &Instance<'_>, vertex: usize, away: Vec3) -> Vec3 {
    let Some((splats, _)) = instance.mesh.splats() else { return Vec3::ZERO };
    let (shapes, lane) = (&splats.shapes[vertex / LANES], vertex % LANES);
    let shortest = Vec3::from(shapes.scale.each_ref().map(|scales| scales[lane])).abs().min_position();
    let [x, y, z, w] = shapes.rotation.each_ref().map(|parts| f64::from(parts[lane]));
    let axis = (DQuat::from_xyzw(x, y, z, w) * DVec3::AXES[shortest]).as_vec3();
    let normal = (instance.normal_matrix * axis).normalize_or_zero();
    normal * -normal.dot(away).signum()
}
