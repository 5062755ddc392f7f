//! Everything about a frame that is settled before any thread starts on it.

use super::eye_space::EyeSpace;
use super::geometry::PassKind;
use super::geometry::{Instance, Pass};
use super::surface::{Lighting, MaterialState, MaterialStates, ShadingMode};
use crate::error::Result;
use crate::scene::{Aids, Cull, Object, Scene};

pub(super) struct Frame<'a> {
    pub view: EyeSpace,
    pub pass: Pass<'a>,
    pub lighting: Lighting,
    pub materials: MaterialStates<'a>,
    pub aids: Aids,
}

impl<'a> Frame<'a> {
    /// The scene must be valid. `extras` are drawn too, but not framed.
    pub fn for_picture(scene: &'a Scene, size: [u32; 2], extras: &'a [Object]) -> Result<Self> {
        Self::new(scene, size, PassKind::Color, extras)
    }

    /// One sample at each pixel's centre, and no aids.
    pub fn for_data(scene: &'a Scene) -> Result<Self> {
        scene.validate()?;
        Self::new(scene, scene.size, PassKind::Data, &[])
    }

    fn new(scene: &'a Scene, size: [u32; 2], kind: PassKind, extras: &'a [Object]) -> Result<Self> {
        let pose = scene.pose(&scene.camera, size);
        let view = EyeSpace::new(scene, &scene.camera, &pose, size);
        let (samples, aids) = if kind == PassKind::Color { (scene.samples, scene.aids) } else { (1, Aids::default()) };
        let lighting = Lighting::new(scene, &pose, &view, kind == PassKind::Color);
        let mut materials = MaterialStates::default();
        let mut instances = Vec::with_capacity(scene.objects.len() + extras.len());
        for object in scene.objects.iter().chain(extras) {
            let cull = if aids.backfaces { Cull::None } else { object.cull };
            instances.push(Instance::new(object, &view, cull, materials.add(object, kind, lighting.ambient))?);
        }
        Ok(Self { pass: Pass::new(&view, instances, samples, kind), view, lighting, materials, aids })
    }

    /// Whether a material is one colour under light that no shadow breaks, and so can take the short way.
    pub fn takes_fast_path(&self, material: &MaterialState<'_>) -> bool {
        let varies = material.textures.reads_uvs()
            || material.textures.vertex_colors
            || material.pbr.is_some()
            || material.mode == ShadingMode::Normals;
        !varies && (material.mode == ShadingMode::Unlit || self.lighting.casting().is_empty())
    }

    /// Whether fragments are painted over after shading.
    pub fn paints_aids(&self) -> bool {
        self.aids.wireframe || self.aids.backfaces
    }
}
