//! A scene file's `[[light]]` tables.

use serde::Deserialize;
use softshade_core::error::{Error, Result, require};
use softshade_core::picture::Color;
use softshade_core::scene::{Falloff, FixedFunctionTerms, Light};

use super::values::{Read, given};

#[derive(Clone, Copy, PartialEq, Eq)]
enum LightType {
    Ambient,
    Directional,
    Point,
    Spot,
}

softshade_core::names::named!(LightType, "type", { "ambient" => Ambient, "directional" => Directional, "point" => Point, "spot" => Spot });

impl crate::settings::Word for LightType {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[light]] table")]
pub(super) struct LightTable {
    r#type: Option<Read<LightType>>,
    color: Option<Read<Color>>,
    intensity: Option<Read<f32>>,
    position: Option<Read<[f64; 3]>>,
    direction: Option<Read<[f64; 3]>>,
    falloff: Option<Read<Falloff>>,
    range: Option<Read<f64>>,
    cone: Option<Read<[f64; 2]>>,
    shadows: Option<bool>,
    ambient: Option<Read<Color>>,
    specular: Option<Read<Color>>,
    attenuation: Option<Read<[f32; 3]>>,
    exponent: Option<Read<f32>>,
}

impl LightTable {
    pub fn light(self) -> Result<Light> {
        use LightType::{Ambient, Directional, Point, Spot};
        let kind = given(self.r#type)
            .ok_or_else(|| Error::invalid("type", "is missing: ambient, directional, point or spot"))?;
        let keys: [(&str, bool, &[LightType]); 10] = [
            ("position", self.position.is_some(), &[Point, Spot]),
            ("direction", self.direction.is_some(), &[Directional, Spot]),
            ("falloff", self.falloff.is_some(), &[Point, Spot]),
            ("range", self.range.is_some(), &[Point, Spot]),
            ("cone", self.cone.is_some(), &[Spot]),
            ("shadows", self.shadows == Some(true), &[Directional, Point, Spot]),
            ("ambient", self.ambient.is_some(), &[Directional, Point, Spot]),
            ("specular", self.specular.is_some(), &[Directional, Point, Spot]),
            ("attenuation", self.attenuation.is_some(), &[Point, Spot]),
            ("exponent", self.exponent.is_some(), &[Spot]),
        ];
        for (key, present, kinds) in keys {
            require(!present || kinds.contains(&kind), key, format_args!("means nothing to a light of type {kind}"))?;
        }
        let needed = |key, vector| {
            given(vector).ok_or_else(|| Error::invalid(key, format_args!("is missing, and a {kind} light needs it")))
        };
        let light = match kind {
            Ambient => Light::ambient(),
            Directional => Light::directional(needed("direction", self.direction)?),
            Point => Light::point(needed("position", self.position)?),
            Spot => Light::spot(
                needed("position", self.position)?,
                needed("direction", self.direction)?,
                given(self.cone).unwrap_or([0.0, 45.0]),
            ),
        };
        Ok(Light {
            color: given(self.color).unwrap_or(light.color),
            intensity: given(self.intensity).unwrap_or(light.intensity),
            falloff: given(self.falloff).unwrap_or(light.falloff),
            range: given(self.range),
            shadows: self.shadows.unwrap_or(light.shadows),
            fixed_function: FixedFunctionTerms {
                ambient: given(self.ambient),
                specular: given(self.specular),
                attenuation: given(self.attenuation),
                exponent: given(self.exponent).unwrap_or_default(),
            },
            ..light
        })
    }
}
