//! Everything about one view that is settled before any thread starts on it.

use super::eye_space::EyeSpace;
use super::geometry::{Instance, Pass, PassKind};
use super::outputs::{Output, OutputSet};
use super::surface::{Lighting, MaterialState, MaterialStates, ShadingMode};
use crate::error::Result;
use crate::picture::PixelFormat;
use crate::scene::{Aids, Background, Cull, Object, Scene, View};

/// What is to be drawn. The scene and the view must be valid.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub scene: &'a Scene,
    /// Drawn in colour, but not framed: the lines of the normals aid.
    pub extras: &'a [Object],
    pub view: &'a View,
    pub format: PixelFormat,
    pub threads: usize,
}

pub(super) struct Frame<'a> {
    pub outputs: OutputSet,
    pub eye: EyeSpace,
    /// The pass that is binned: the colour pass if there is one. A pixel's centre lies amid its samples, so
    /// the same bins serve the data pass.
    pub pass: Pass<'a>,
    pub data_pass: Pass<'a>,
    pub lighting: Lighting,
    pub materials: MaterialStates<'a>,
    pub aids: Aids,
    pub background: Background,
    pub format: PixelFormat,
}

impl<'a> Frame<'a> {
    /// Also makes the normals, tangents and mipmaps that these outputs read, if they are not there yet.
    pub fn new(Request { scene, extras, view, format, threads }: Request<'a>, outputs: OutputSet) -> Result<Self> {
        let has_color = outputs.contains(Output::Color);
        let (aids, extras) = if has_color { (scene.aids, extras) } else { (Aids::default(), &[][..]) };
        let pose = scene.pose(&view.camera, view.size);
        let eye = EyeSpace::new(scene, &view.camera, &pose, view.size);
        let lighting = Lighting::new(scene, &pose, &eye, has_color);

        let mut materials = MaterialStates::default();
        let mut instances = Vec::with_capacity(scene.objects.len() + extras.len());
        for object in scene.objects.iter().chain(extras) {
            let normals = if has_color || outputs.has_normals() { object.vertex_normals()? } else { None };
            let first_material = materials.add(object, normals.as_ref(), outputs, lighting.ambient);
            let cull = if aids.backfaces { Cull::None } else { object.cull };
            instances.push(Instance::new(object, normals, &eye, cull, first_material));
        }
        let data_pass = Pass::new(PassKind::Data, &eye, instances, threads);
        let pass = if has_color { data_pass.in_color(scene.samples) } else { data_pass.clone() };
        Ok(Self { outputs, eye, pass, data_pass, lighting, materials, aids, background: scene.background, format })
    }

    /// Whether the colour pass finds the very fragments that the data pass would.
    pub fn data_shares_fragments(&self) -> bool {
        self.pass.kind == PassKind::Color && self.pass.sample_pattern.count() == 1 && !self.materials.any_blend()
    }

    /// Whether a material is one Phong colour, under light that no shadow breaks.
    pub fn takes_fast_path(&self, material: &MaterialState<'_>) -> bool {
        let general = material.textures.reads_uvs()
            || material.textures.vertex_colors
            || material.pbr.is_some()
            || material.mode == ShadingMode::Normals;
        !general && (material.mode == ShadingMode::Unlit || self.lighting.casting().is_empty())
    }

    /// Whether fragments are painted over after shading.
    pub fn paints_aids(&self) -> bool {
        self.aids.wireframe || self.aids.backfaces
    }
}
