//! Placing a file's own cameras and lights. `world` is by place.

use std::cell::LazyCell;

use glam::{DAffine3, DVec3};
use softshade_core::scene::{Camera, Light, LightKind, Scene, Subject};

use crate::animation::{aim, forward};

/// Each looks as far ahead as the model's centre is away.
pub(super) fn place_cameras(
    cameras: Vec<(usize, String, Camera)>,
    world: &[DAffine3],
    scene: &Scene,
) -> Vec<(String, Camera)> {
    let centre = LazyCell::new(|| Subject::all(scene).centre());
    let placed = |(place, name, mut camera): (usize, String, Camera)| {
        let distance = Some(centre.distance(world[place].translation)).filter(|&distance| distance > 0.0);
        aim(&mut camera, world[place], distance.unwrap_or(1.0));
        (name, camera)
    };
    cameras.into_iter().map(placed).collect()
}

/// They are in lux and candela, with no exposure. So they are scaled together until their light at the model's centre
/// sums to 1.5, where 1 lights white to white.
///
/// A range does not dim a light in that sum, or one that ends near the centre would be made blinding. But one that
/// ends short of the whole model is left out of it.
pub(super) fn place_lights(written: Vec<(usize, Light)>, world: &[DAffine3], scene: &Scene) -> Vec<Light> {
    let bounds = LazyCell::new(|| scene.bounds().unwrap_or_default().map(DVec3::from));
    let (mut lights, mut total) = (Vec::new(), 0.0);
    for (place, mut light) in written {
        let (position, [min, max]) = (world[place].translation, *bounds);
        light.emitter.place(position, forward(world[place]));
        let distance = position.distance(min.midpoint(max)).max(min.distance(max) / 4.0);
        let weakening = match light.range {
            Some(range) if position.distance(position.max(min).min(max)) >= range => f64::INFINITY,
            _ if light.kind() == LightKind::Directional => 1.0,
            _ => distance * distance,
        };
        total += f64::from(light.intensity) / weakening;
        lights.push(light);
    }
    if total > 0.0 {
        lights.iter_mut().for_each(|light| light.intensity = (f64::from(light.intensity) * 1.5 / total) as f32);
    }
    lights
}
