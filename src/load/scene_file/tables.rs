//! A scene file's tables, and what the simple ones mean.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::materials::MaterialTable;
use super::objects::ObjectTable;
use super::values::{LightKind, Pose, Read, given};
use crate::error::{Error, Result, require};
use crate::picture::Color;
use crate::scene::{Aids, Background, Camera, Falloff, Light, Projection, Scene};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SceneTable {
    pub image: ImageTable,
    pub camera: CameraTable,
    pub material: BTreeMap<String, MaterialTable>,
    pub light: Vec<LightTable>,
    pub object: Vec<ObjectTable>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "one [image] table")]
pub(super) struct ImageTable {
    size: Option<Read<[u32; 2]>>,
    samples: Option<Read<u32>>,
    background: Option<Read<Background>>,
    shadows: Option<bool>,
    key_light: Option<Read<[f64; 2]>>,
    wireframe: Option<bool>,
    show_normals: Option<bool>,
    show_backfaces: Option<bool>,
}

impl ImageTable {
    pub fn apply(self, scene: &mut Scene) {
        scene.size = given(self.size).unwrap_or(scene.size);
        scene.samples = given(self.samples).unwrap_or(scene.samples);
        scene.background = given(self.background).unwrap_or(scene.background);
        let [wireframe, normals, backfaces] =
            [self.wireframe, self.show_normals, self.show_backfaces].map(Option::unwrap_or_default);
        scene.shadows = self.shadows.unwrap_or_default();
        scene.key_light = given(self.key_light).unwrap_or_default();
        scene.aids = Aids { wireframe, normals, backfaces };
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "one [camera] table")]
pub(super) struct CameraTable {
    position: Option<Read<[f64; 3]>>,
    target: Option<Read<[f64; 3]>>,
    up: Option<Read<[f64; 3]>>,
    azimuth: Option<Read<f64>>,
    elevation: Option<Read<f64>>,
    zoom: Option<Read<f64>>,
    fov: Option<Read<f64>>,
    orthographic: Option<bool>,
    orthographic_height: Option<Read<f64>>,
    intrinsics: Option<Read<[f64; 4]>>,
    world_to_camera: Option<Read<Pose>>,
    near: Option<Read<f64>>,
    far: Option<Read<f64>>,
}

impl CameraTable {
    pub fn camera(self, default_up: [f64; 3]) -> Result<Camera> {
        let default = Camera::default();
        for (key, angle) in [("azimuth", &self.azimuth), ("elevation", &self.elevation)] {
            require(
                angle.is_none() || self.position.is_none(),
                key,
                "and `position` both say where the camera is; keep one",
            )?;
        }
        let height = given(self.orthographic_height);
        require(
            height.is_none() || self.orthographic != Some(false),
            "orthographic",
            "is false, but there is an `orthographic_height`",
        )?;
        let lenses = [
            given(self.fov).map(|fov| ("fov", Projection::Perspective { fov })),
            height.map(|height| ("orthographic_height", Projection::Orthographic { height: Some(height) })),
            (self.orthographic == Some(true) && height.is_none())
                .then_some(("orthographic", Projection::Orthographic { height })),
            given(self.intrinsics).map(|[fx, fy, cx, cy]| ("intrinsics", Projection::Pinhole { fx, fy, cx, cy })),
        ];
        let projection = match lenses.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => default.projection,
            [(_, only)] => only,
            [(first, _), (second, _), ..] => {
                return Err(Error::invalid(first, format_args!("and `{second}` both say what the lens is; keep one")));
            }
        };
        let placed = [&self.position, &self.target, &self.up].iter().any(|key| key.is_some())
            || self.azimuth.is_some()
            || self.elevation.is_some();
        require(
            !placed || self.world_to_camera.is_none(),
            "world_to_camera",
            "says where the camera is and how it is turned, so no other key may",
        )?;
        let camera = Camera {
            position: given(self.position),
            target: given(self.target),
            up: given(self.up).unwrap_or(default_up),
            azimuth: given(self.azimuth),
            elevation: given(self.elevation),
            zoom: given(self.zoom).unwrap_or(default.zoom),
            projection,
            aspect: None,
            near: given(self.near),
            far: given(self.far),
        };
        given(self.world_to_camera).into_iter().try_fold(camera, |camera, Pose(rows)| camera.with_world_to_camera(rows))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[light]] table")]
pub(super) struct LightTable {
    r#type: Option<Read<LightKind>>,
    color: Option<Read<Color>>,
    intensity: Option<Read<f32>>,
    position: Option<Read<[f64; 3]>>,
    direction: Option<Read<[f64; 3]>>,
    falloff: Option<Read<Falloff>>,
    range: Option<Read<f64>>,
    cone: Option<Read<[f64; 2]>>,
    shadows: Option<bool>,
}

impl LightTable {
    pub fn light(self) -> Result<Light> {
        use LightKind::{Ambient, Directional, Point, Spot};
        let kind = given(self.r#type)
            .ok_or_else(|| Error::invalid("type", "is missing: ambient, directional, point or spot"))?;
        let keys: [(&str, bool, &[LightKind]); 6] = [
            ("position", self.position.is_some(), &[Point, Spot]),
            ("direction", self.direction.is_some(), &[Directional, Spot]),
            ("falloff", self.falloff.is_some(), &[Point, Spot]),
            ("range", self.range.is_some(), &[Point, Spot]),
            ("cone", self.cone.is_some(), &[Spot]),
            ("shadows", self.shadows == Some(true), &[Directional, Point, Spot]),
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
            ..light
        })
    }
}
