//! Drawing shadow maps: the geometry and raster phases from a light, with no shading.

use super::eye_space::EyeSpace;
use super::frame::Frame;
use super::geometry::PassKind;
use super::geometry::{Instance, Pass};
use super::shadow_fitting::shadow_views;
use super::surface::ShadowMap;
use super::tiles::strips_of;
use super::workers::Workers;
use crate::error::{Result, require};
use crate::scene::{Cull, Scene};

/// Over all of a frame's maps: 2 GiB, and room for 128 lights at the default picture size.
const MOST_TEXELS: u64 = 1 << 29;

/// Gives each light that casts shadows its maps. Their memory comes from `spare`.
pub(super) fn cast(
    workers: &mut Workers,
    scene: &Scene,
    frame: &mut Frame<'_>,
    spare: &mut Vec<Vec<f32>>,
) -> Result<()> {
    for (nth, views) in plan(scene, frame)?.into_iter().enumerate() {
        let maps = views
            .iter()
            .map(|view| draw(workers, scene, frame, view, spare.pop().unwrap_or_default()))
            .collect::<Result<_>>()?;
        frame.lighting.casting_mut()[nth].shadow_maps = maps;
    }
    Ok(())
}

/// Each casting light's views. Too many texels are refused before any is drawn.
fn plan(scene: &Scene, frame: &Frame<'_>) -> Result<Vec<Vec<EyeSpace>>> {
    let (lights, mut texels) = (frame.lighting.casting(), 0);
    let mut planned = Vec::new();
    for light in lights {
        let views = shadow_views(scene, light.emitter, frame.view.size);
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

fn draw(
    workers: &mut Workers,
    scene: &Scene,
    frame: &Frame<'_>,
    view: &EyeSpace,
    mut inverse_depth: Vec<f32>,
) -> Result<ShadowMap> {
    // A face casts its shadow whichever side the light is on.
    let instances = scene
        .objects
        .iter()
        .zip(&frame.pass.instances)
        .map(|(object, seen)| Instance::new(object, view, Cull::None, seen.first_style));
    let pass = Pass::new(view, instances.collect::<Result<_>>()?, 1, PassKind::Shadow);
    let [width, height] = view.size.map(|side| side as usize);
    inverse_depth.resize(width * height, 0.0);
    workers.run(
        &pass,
        &frame.materials,
        strips_of(inverse_depth.chunks_mut(width), pass.grid),
        pass.projection.beyond_far,
        |_, visibility, rows| {
            visibility.copy_inverse_depth(pass.projection.beyond_far, rows);
        },
    );
    Ok(ShadowMap {
        linear: (view.rotation * frame.view.rotation.transpose() * (frame.view.unit / view.unit)).as_mat3(),
        offset: view.point_to_eye(frame.view.position).as_vec3(),
        projection: pass.projection,
        size: view.size,
        inverse_depth,
    })
}
