//! MuJoCo's lamps.

use glam::DVec3;
use softshade::{FixedFunctionTerms, Light, ShadowFrustum};
use softshade_core::angle;

use super::materials::color;
use super::records::{Lamp, Visual, vector};
use super::shot::FLIP;

const SPOT: u8 = 0;
const DIRECTIONAL: u8 = 1;
/// OpenGL's limit.
const MOST: usize = 8;

/// The others are for other renderers, and OpenGL's leaves them out too.
pub fn drawn(lamps: &[Lamp]) -> impl Iterator<Item = &Lamp> {
    let is_sound =
        |lamp: &&Lamp| vector(lamp.pos).length() < 1e12 && (1e-12..1e12).contains(&vector(lamp.dir).length());
    lamps.iter().filter(|lamp| [SPOT, DIRECTIONAL].contains(&lamp.r#type)).take(MOST).filter(is_sound)
}

impl Lamp {
    /// A point on the side that it shines from.
    pub fn source(&self) -> DVec3 {
        vector(self.pos) - if self.r#type == SPOT { DVec3::ZERO } else { vector(self.dir) * 1e9 }
    }
}

/// `near` is the camera's, which a shadow map takes too. It is absent where shadows are off.
pub fn lights(lamps: &[Lamp], visual: &Visual, near: Option<f64>) -> Vec<Light> {
    let ambient = if drawn(lamps).next().is_some() { 0.0 } else { 0.3 };
    let lamps = drawn(lamps).map(|lamp| light(lamp, visual, near.filter(|_| lamp.castshadow != 0)));
    lamps.chain([Light::ambient().with_color(color([ambient; 3]))]).collect()
}

fn light(lamp: &Lamp, visual: &Visual, near: Option<f64>) -> Light {
    let within = |number: f32, most: f32| if number > 0.0 { number.min(most) } else { 0.0 };
    let (position, direction, cutoff) =
        (FLIP * vector(lamp.pos), FLIP * vector(lamp.dir), f64::from(within(lamp.cutoff, 180.0)).max(1e-6));
    let (light, half_width) = match lamp.r#type {
        SPOT => (Light::spot(position, direction, [cutoff; 2]), angle::tan((cutoff * visual.shadow_scale).min(80.0))),
        _ => (Light::directional(direction), visual.shadow_clip),
    };
    let light = light.with_color(color(lamp.diffuse)).with_fixed_function(FixedFunctionTerms {
        ambient: Some(color(lamp.ambient)),
        specular: Some(color(lamp.specular)),
        attenuation: Some(lamp.attenuation.map(|term| within(term, 1e12))),
        exponent: within(lamp.exponent, 128.0),
    });
    let Some(near) = near.filter(|_| half_width > 1e-12) else { return light };
    // The window's sides go by X, unless the lamp shines nearly along that.
    let across_x = direction.normalize().cross(DVec3::X);
    let up = if across_x.length() > 0.1 { across_x } else { direction.cross(DVec3::Y) };
    light.with_shadows(true).with_shadow_frustum(ShadowFrustum {
        position: position.into(),
        up: up.into(),
        half_width,
        near,
    })
}
