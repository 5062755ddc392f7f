//! Drawing shadow maps: the geometry and raster phases from a light, with no shading.

use super::eye_space::EyeSpace;
use super::frame::Frame;
use super::geometry::{Instance, Pass, PassKind};
use super::shadow_fitting::shadow_views;
use super::strips::Attachment;
use super::surface::ShadowMap;
use super::workers::{EmptyTiles, Workers};
use crate::error::{Result, require};
use crate::scene::{Cull, Scene};
use crate::simd::dispatch;

/// Over all of a frame's maps: 2 GiB, and room for 128 lights at the default picture size.
const MOST_TEXELS: u64 = 1 << 29;

/// Gives each light that casts shadows its maps.
pub(super) fn draw_maps(workers: &mut Workers, scene: &Scene, frame: &mut Frame<'_>) -> Result<()> {
    for (nth, views) in plan(scene, frame)?.into_iter().enumerate() {
        let maps = views.iter().map(|view| draw_map(workers, scene, frame, view)).collect();
        frame.lighting.casting_mut()[nth].shadow_maps = maps;
    }
    Ok(())
}

/// Keeps the maps' memory for the next frame, which most likely wants the same sizes in the same order.
pub(super) fn recycle_maps(workers: &mut Workers, frame: &mut Frame<'_>) {
    let maps = frame.lighting.casting_mut().iter_mut().flat_map(|light| light.shadow_maps.drain(..));
    workers.spare_shadow_maps = maps.map(|map| map.inverse_depth).rev().collect();
}

/// Each casting light's views. Too many texels are refused before any is drawn.
fn plan(scene: &Scene, frame: &Frame<'_>) -> Result<Vec<Vec<EyeSpace>>> {
    let (lights, mut texels) = (frame.lighting.casting(), 0);
    let mut planned = Vec::new();
    for light in lights {
        let views = shadow_views(scene, light.emitter, frame.eye.size);
        texels += views.iter().map(|view| u64::from(view.size[0]) * u64::from(view.size[1])).sum::<u64>();
        require(
            texels <= MOST_TEXELS,
            "shadows",
            format_args!(
                "from {} lights need over {} GiB of maps, the limit; let at most {} cast them, or draw a smaller picture",
                lights.len(),
                (4 * MOST_TEXELS) >> 30,
                planned.len()
            ),
        )?;
        planned.push(views);
    }
    Ok(planned)
}

/// The frame's objects from a light. A face casts its shadow whichever side the light is on.
pub(super) fn shadow_pass<'a>(
    scene: &'a Scene,
    frame: &Frame<'_>,
    light: &EyeSpace,
    threshold: f32,
    threads: usize,
) -> Pass<'a> {
    let seen = scene.objects.iter().zip(&*frame.pass.instances);
    let instances = seen.map(|(object, seen)| Instance::new(object, None, light, Cull::None, seen.first_material));
    Pass::new(PassKind::Shadow { threshold }, light, instances.collect(), threads)
}

fn draw_map(workers: &mut Workers, scene: &Scene, frame: &Frame<'_>, light: &EyeSpace) -> ShadowMap {
    let (cpu, pass) = (workers.cpu, shadow_pass(scene, frame, light, 0.5, frame.pass.grid.threads));
    let mut inverse_depth = workers.spare_shadow_maps.pop().unwrap_or_default();
    inverse_depth.resize(pass.grid.picture.area(), 0.0);
    let attachment = Attachment {
        bytes: bytemuck::cast_slice_mut(&mut inverse_depth),
        row_bytes: size_of::<f32>() * pass.grid.picture.width(),
        pixel_bytes: size_of::<f32>(),
        clear_value: pass.projection.beyond_far.to_ne_bytes(),
    };
    workers.run(&pass, vec![attachment], EmptyTiles::Cleared, &|scratch, tile, attachments| {
        dispatch!(cpu, simd => {
            scratch.rasterizer.draw_opaque(simd, &pass, &frame.materials, tile);
            attachments[0].clear(simd);
        });
        let visibility = &scratch.rasterizer.visibility;
        for block in visibility.used.block_rows().flatten() {
            attachments[0].store_block(block, &visibility.block(block)[0].inverse_depth.0);
        }
    });
    ShadowMap {
        linear: (light.rotation * frame.eye.rotation.transpose() * (frame.eye.unit / light.unit)).as_mat3(),
        offset: light.point_to_eye(frame.eye.position).as_vec3(),
        projection: pass.projection,
        size: light.size,
        inverse_depth,
    }
}
