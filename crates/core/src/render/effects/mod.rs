//! What shading cannot tell from a fragment alone.
//!
//! An effect has a *pass*, which takes a frame and returns a value, and a *lookup*, by which tiles read that value.
//! This file lists them: [`draw`] runs the passes, and shading calls the methods of [`Effects`]. Shadows are looked up
//! light by light, so they come with the frame's lighting.

pub(super) mod baked;
mod bounce;
pub(super) mod edges;
mod eye_dome;
mod fog;
pub(super) mod glass;
mod ground;
mod mirror;
mod occlusion;
pub(super) mod shadows;
mod sky;
pub(super) mod splats;

use edges::Lines;
use eye_dome::EyeDome;
use fog::Fog;
use glass::{BareTiles, Refracted};
use ground::EyeGround;
use mirror::Reflection;
use occlusion::EyeOcclusion;
use shadows::ShadowMaps;
use splats::ScreenSplats;

use super::frame::Frame;
use super::geometry::ScreenProjection;
use super::outputs::OutputSlice;
use super::setup::Request;
use super::surface::MaterialState;
use super::workers::Workers;
use crate::error::Result;
use crate::simd::*;

/// What a frame's effects have made. Each is `None` where it is off, and then costs nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects<'a> {
    pub occlusion: Option<&'a EyeOcclusion<'a>>,
    pub ground: Option<&'a EyeGround<'a>>,
    eye_dome: Option<&'a EyeDome>,
    fog: Option<&'a Fog>,
    reflection: Option<&'a Reflection>,
    pub splats: Option<&'a ScreenSplats>,
    pub behind_glass: Option<&'a Refracted>,
    /// Tiles that need only be copied.
    pub bare_tiles: Option<BareTiles<'a>>,
    /// Those that the tiles are to find the hidden parts of.
    pub lines: Option<&'a Lines>,
}

/// Draws a frame with the effects that its scene asks for.
pub(super) fn draw(
    workers: &mut Workers,
    request: Request<'_>,
    plain: Frame<'_>,
    shadow_maps: &ShadowMaps,
    mut targets: Vec<OutputSlice<'_>>,
) -> Result<()> {
    let splats = ScreenSplats::project(workers.cpu, &plain, request.supersample)?;
    let effects = Effects::of_splats(&splats);
    if !plain.outputs.has_color() {
        workers.draw_picture(&Frame { effects, ..plain }, targets);
        return Ok(());
    }
    let (prepared, scene) = (request.prepared, &*request.prepared.scene);
    let occlusion = prepared.baked.map(|baked| baked.occlusion(plain.eye, request.supersample)).transpose()?.flatten();
    let ground = prepared
        .baked
        .filter(|_| request.shows_ground)
        .and_then(|it| it.ground(plain.eye, request.supersample, scene.vignette));
    let eye_dome = eye_dome::draw(workers, request, plain)?;
    let (fog, reflection) = (Fog::of(scene, &plain), mirror::draw(workers, request, plain, shadow_maps)?);
    let effects = Effects {
        fog: fog.as_ref(),
        reflection: reflection.as_ref(),
        occlusion: occlusion.as_ref(),
        ground: ground.as_ref(),
        eye_dome: eye_dome.as_ref(),
        ..effects
    };

    // All of the above show through glass.
    let behind_glass = glass::draw(workers, Frame { effects, ..plain })?;
    let lines = Lines::find(scene, &plain)?;
    let mut effects = Effects { lines: lines.as_ref().filter(|_| plain.warp.is_none()), ..effects };
    if let Some(behind) = &behind_glass {
        let bare_tiles = behind.bare_tiles(&Frame { effects, ..plain });
        effects = Effects { behind_glass: Some(&behind.refracted), bare_tiles, ..effects };
    }
    workers.draw_picture(&Frame { effects, ..plain }, targets.iter_mut().map(OutputSlice::reborrow).collect());
    if let Some(lines) = lines {
        lines.ink(workers, &plain, targets);
    }
    Ok(())
}

impl<'a> Effects<'a> {
    pub fn of_splats(splats: &'a Option<ScreenSplats>) -> Self {
        Self { splats: splats.as_ref(), ..Self::default() }
    }

    /// Such a material must keep off the fast path, which does not call [`color`](Self::color).
    pub fn changes_color_of(&self, material: &MaterialState) -> bool {
        self.eye_dome.is_some() && material.takes_eye_dome
            || self.fog.is_some()
            || self.reflection.is_some() && material.reflectance > 0.0
    }

    /// What becomes of the linear light that leaves some points of eye space, before tone mapping. For glass, that is
    /// its own light, without what shows through.
    #[inline(always)]
    pub fn color<S: Simd>(
        &self,
        simd: S,
        projection: &ScreenProjection,
        material: &MaterialState,
        position: Vec3s<S>,
        mut color: Vec3s<S>,
    ) -> Vec3s<S> {
        if let Some(eye_dome) = self.eye_dome.filter(|_| material.takes_eye_dome) {
            color = color * eye_dome.light(simd, projection, position);
        }
        if let Some(reflection) = self.reflection.filter(|_| material.reflectance > 0.0) {
            color = reflection.on(simd, projection, material.reflectance, position, color);
        }
        if let Some(fog) = self.fog {
            color = fog.over(simd, position, color);
        }
        color
    }
}
