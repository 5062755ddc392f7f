//! The kinds of random scene.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec2, DVec3};

use softshade::{Color, Shading};

use super::dice::Dice;
use super::stage::{Lens, Stage};
use crate::reference::Surface;

/// Scenes from earlier seeds are opaque and bare, which is a shading path of its own.
pub const FIRST_DRESSED_SEED: u64 = 48;

/// Phong materials, on triangles from under a pixel to far beyond the guard band.
pub fn phong(seed: u64, size: [u32; 2]) -> Stage {
    let dice = &mut Dice(Rng::with_seed(seed));
    // Often inside the objects, so that triangles cross the near plane and pass behind the eye.
    let eye = dice.vector(-1.0..1.0).normalize() * dice.number(0.5..4.0);
    let lens = Lens { perspective: seed % 4 != 3, half_height: 0.3..1.2, near: 0.01..0.8, far: 3.0..8.0 };
    let mut stage = Stage::new(dice, size, eye, lens);
    stage.add_ambient(dice.vector(0.0..0.2));
    add_lamps(dice, &mut stage);
    for _ in 0..dice.0.usize(1..5) {
        let mut surface = dice.phong_surface();
        if seed >= FIRST_DRESSED_SEED {
            surface = dice.dress(surface, &[[1, 1], [2, 2], [16, 16], [32, 4], [1, 8], [3, 3], [7, 12], [27, 11]]);
        }
        stage.add_scattered(dice, surface, &[(0.04, 60), (0.3, 30), (1.5, 6), (900.0, 2)]);
    }
    stage
}

/// Casters over a floor, all in view. Their holes are wider than a shadow's footprint.
pub fn shadows(seed: u64) -> Stage {
    let dice = &mut Dice(Rng::with_seed(seed));
    let mut stage = from_afar(dice, seed, [160, 120]);
    stage.add_ambient(dice.vector(0.0..0.1));
    for nth in 0..dice.0.usize(1..3) {
        // A lamp among the casters shines all round, and one above them only down.
        let position = (dice.vector(-1.0..1.0) + 1.5 * DVec3::Y) * dice.pick(&[0.8, 2.5]);
        let shadows = nth == 0 || dice.0.bool();
        stage.add_lamp(dice, position, shadows);
    }
    let surface = |dice: &mut Dice| if dice.0.u8(..4) == 0 { pbr_for_lamps(dice) } else { dice.phong_surface() };
    for _ in 0..3 {
        let bare = surface(dice);
        let caster = if dice.0.bool() { dice.dress(bare, &[[1, 1], [2, 1], [2, 2]]) } else { bare };
        // Equilateral, with either side up, and tilted by up to some 45°.
        let up = (dice.vector(-0.6..0.6) + DVec3::Y).normalize() * dice.pick(&[1.0, -1.0]);
        let turn = DQuat::from_rotation_arc(DVec3::Z, up) * DQuat::from_rotation_z(dice.number(0.0..TAU));
        let (size, middle) = (DVec3::splat(dice.number(1.3..2.2)), dice.vector(-1.5..1.5) * DVec3::new(1.0, 0.4, 1.0));
        let corners = [0.0, 1.0, 2.0].map(|nth| DVec2::from_angle(TAU * nth / 3.0));
        let corners = corners.map(|at| (at.extend(0.0), DVec3::Z + dice.vector(-0.3..0.3), 0.5 + 0.5 * at));
        stage.add_object(caster, DAffine3::from_scale_rotation_translation(size, turn, middle), &[corners]);
    }
    let floor =
        [[-9.0, 5.0], [9.0, 5.0], [0.0, -10.0]].map(|[x, z]| (DVec3::new(x, -1.0, z), DVec3::Y, DVec2::new(x, z)));
    stage.add_object(Surface { cull_back: false, ..dice.phong_surface() }, DAffine3::IDENTITY, &[floor]);
    stage
}

pub fn pbr_under_lamps(seed: u64) -> Stage {
    pbr(seed, [48, 32], pbr_for_lamps, add_lamps)
}

pub fn pbr_under_ambient_light(seed: u64) -> Stage {
    pbr(seed, [18, 12], Dice::pbr_surface, |dice, stage| stage.add_ambient(dice.vector(0.5..1.0)))
}

pub fn pbr_in_an_environment(seed: u64) -> Stage {
    pbr(seed, [24, 16], Dice::pbr_surface, |dice, stage| {
        stage.add_ambient(dice.vector(0.0..0.1));
        stage.add_environment(dice);
    })
}

fn pbr(seed: u64, size: [u32; 2], surface: fn(&mut Dice) -> Surface, light: fn(&mut Dice, &mut Stage)) -> Stage {
    let dice = &mut Dice(Rng::with_seed(seed));
    let mut stage = from_afar(dice, seed, size);
    light(dice, &mut stage);
    for _ in 0..4 {
        let surface = surface(dice);
        stage.add_scattered(dice, surface, &[(2.0, 2)]);
    }
    stage
}

/// What a weakened mirror leaves to the diffuse term is lit at each pixel, as the layers are. So under flat or Gouraud
/// shading, such a surface gets no diffuse term.
fn pbr_for_lamps(dice: &mut Dice) -> Surface {
    let mut surface = dice.pbr_surface();
    let is_weakened = surface.material.specular_weight < 1.0 || surface.specular_weight_map.is_some();
    if is_weakened && matches!(surface.shading, Shading::Flat | Shading::Gouraud) {
        surface.material.diffuse = Color::BLACK;
    }
    surface
}

/// From above, with about 2 units in view each way from the origin.
fn from_afar(dice: &mut Dice, seed: u64, size: [u32; 2]) -> Stage {
    let (eye, perspective) = ((dice.vector(-1.0..1.0) + 1.5 * DVec3::Y).normalize() * 6.0, seed % 4 != 3);
    let half_height = if perspective { 0.28..0.35 } else { 1.7..2.1 };
    Stage::new(dice, size, eye, Lens { perspective, half_height, near: 0.1..1.0, far: 20.0..30.0 })
}

fn add_lamps(dice: &mut Dice, stage: &mut Stage) {
    for _ in 0..dice.0.usize(1..5) {
        let position = dice.vector(-3.0..3.0);
        stage.add_lamp(dice, position, false);
    }
}
