//! Drawing shadow maps: the geometry and raster phases from a lamp, with no shading.

use super::crew::Crew;
use super::frame::Frame;
use super::geometry::{Instance, Stage};
use super::surface::ShadowMap;
use super::tiles::strips_of;
use crate::error::{Result, require};
use crate::scene::{Cull, Purpose, Scene, View, shadow_views};

/// Over all of a frame's maps: 2 GiB, and room for 128 lamps at the default picture size.
const MOST_TEXELS: u64 = 1 << 29;

/// Gives each lamp that casts shadows its maps. Their memory comes from `spare`.
pub(super) fn cast(crew: &mut Crew, scene: &Scene, frame: &mut Frame<'_>, spare: &mut Vec<Vec<f32>>) -> Result<()> {
    for (nth, views) in plan(scene, frame)?.into_iter().enumerate() {
        let maps = views
            .iter()
            .map(|view| draw(crew, scene, frame, view, spare.pop().unwrap_or_default()))
            .collect::<Result<_>>()?;
        frame.lighting.casting_mut()[nth].shadow_maps = maps;
    }
    Ok(())
}

/// Each casting lamp's views. Too many texels are refused before any is drawn.
fn plan(scene: &Scene, frame: &Frame<'_>) -> Result<Vec<Vec<View>>> {
    let (lamps, mut texels) = (frame.lighting.casting(), 0);
    let mut planned = Vec::new();
    for lamp in lamps {
        let views = shadow_views(scene, lamp.emitter, frame.view.size);
        texels += views.iter().map(|view| u64::from(view.size[0]) * u64::from(view.size[1])).sum::<u64>();
        require(
            texels <= MOST_TEXELS,
            "shadows",
            format_args!(
                "from {} lights need over {} GiB of maps, the limit; let at most {} cast them, or draw a smaller picture",
                lamps.len(),
                (4 * MOST_TEXELS) >> 30,
                planned.len()
            ),
        )?;
        planned.push(views);
    }
    Ok(planned)
}

fn draw(crew: &mut Crew, scene: &Scene, frame: &Frame<'_>, view: &View, mut nearness: Vec<f32>) -> Result<ShadowMap> {
    // A face casts its shadow whichever side the lamp is on.
    let instances = scene
        .objects
        .iter()
        .zip(&frame.stage.instances)
        .map(|(object, seen)| Instance::new(object, view, Cull::None, seen.first_style));
    let stage = Stage::new(view, instances.collect::<Result<_>>()?, 1, Purpose::Shadow);
    let [width, height] = view.size.map(|side| side as usize);
    nearness.resize(width * height, 0.0);
    crew.run(
        &stage,
        &frame.looks,
        strips_of(nearness.chunks_mut(width), stage.grid),
        stage.lens.beyond_far,
        |_, visibility, rows| {
            visibility.copy_nearness(stage.lens.beyond_far, rows);
        },
    );
    Ok(ShadowMap {
        linear: (view.rotation * frame.view.rotation.transpose() * (frame.view.unit / view.unit)).as_mat3(),
        offset: view.point_to_eye(frame.view.position).as_vec3(),
        lens: stage.lens,
        size: view.size,
        nearness,
    })
}
