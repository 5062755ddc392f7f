//! All that a tile reads. It only borrows, and never changes: a pass that wants another frame makes one from it.

use glam::Vec3;

use super::color_space::ColorSpace;
use super::effects::Effects;
use super::eye_space::EyeSpace;
use super::geometry::{Pass, PassKind, Warp};
use super::outputs::{Output, OutputSet};
use super::setup::{Backdrop, Request, Setup};
use super::surface::{ColorRamp, Lighting, MaterialState, MaterialStates, ShadingMode, ToneMapping};
use crate::cut::Part;
use crate::picture::PixelFormat;
use crate::scene::Aids;

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub outputs: OutputSet,
    pub format: PixelFormat,
    pub color_space: ColorSpace,
    pub eye: &'a EyeSpace,
    pub pass: &'a Pass<'a>,
    pub data_pass: &'a Pass<'a>,
    /// Effects draw their pictures without it, on the face.
    pub warp: Option<Warp<'a>>,
    pub parts: &'a [Part],
    pub materials: &'a MaterialStates,
    pub color_ramp: Option<&'a ColorRamp>,
    pub lighting: &'a Lighting<'a>,
    pub backdrop: &'a Backdrop,
    pub effects: Effects<'a>,
    pub tone_mapping: Option<ToneMapping>,
    pub aids: Aids,
    pub wire_width: f32,
    pub wire_color: Vec3,
}

impl<'a> Frame<'a> {
    /// With no effects but the lighting's shadows.
    pub fn new(request: Request<'a>, setup: &'a Setup<'a>, lighting: &'a Lighting<'a>) -> Self {
        Self {
            outputs: setup.outputs,
            format: request.format,
            color_space: ColorSpace::of(&request.prepared.scene),
            eye: &setup.eye,
            pass: &setup.pass,
            data_pass: &setup.data_pass,
            warp: setup.warp,
            parts: request.prepared.parts,
            materials: &setup.materials,
            color_ramp: setup.color_ramp.as_ref(),
            lighting,
            backdrop: &setup.backdrop,
            effects: Effects::default(),
            tone_mapping: ToneMapping::of(&request.prepared.scene)
                .filter(|_| !setup.outputs.contains(Output::Radiance)),
            aids: setup.aids,
            wire_width: request.prepared.scene.wireframe_width * request.supersample as f32,
            wire_color: ColorSpace::of(&request.prepared.scene).color(request.prepared.scene.wireframe_color),
        }
    }

    /// Such a frame has no other form of the colour.
    pub fn is_radiance(&self) -> bool {
        self.outputs.contains(Output::Radiance)
    }

    /// Whether the colour pass finds the very fragments that the data pass would.
    pub fn data_shares_fragments(&self) -> bool {
        self.pass.kind == PassKind::Color && self.pass.sample_pattern.count() == 1 && !self.materials.any_blend()
    }

    /// Whether a material is one Phong colour, under lights that no shadow breaks and no curve bends.
    pub fn takes_fast_path(&self, material: &MaterialState) -> bool {
        let general = material.textures.reads_uvs()
            || material.textures.vertex_colors
            || material.pbr.is_some()
            || matches!(material.mode, ShadingMode::Normals | ShadingMode::FixedFunction | ShadingMode::Shader)
            || self.effects.changes_color_of(material);
        let plain_light =
            self.lighting.casting().is_empty() && self.tone_mapping.is_none() && !self.has_varying_ambient(material);
        !general && (material.mode == ShadingMode::Unlit || plain_light)
    }

    /// Whether what a material returns of the light from all around depends on the pixel.
    pub fn has_varying_ambient(&self, material: &MaterialState) -> bool {
        material.pbr.is_some()
            || material.is_lit() && (self.lighting.ambience.phong.has_map() || self.effects.occlusion.is_some())
    }

    /// Whether the film's colours are wanted before they are rounded to bytes.
    pub fn keeps_linear(&self) -> bool {
        self.outputs.has_floats() || self.effects.splats.is_some()
    }

    /// Its colour or none, if every pixel has the same, and only bytes are wanted of it.
    pub fn plain_background(&self) -> Option<Option<Vec3>> {
        match *self.backdrop {
            Backdrop::Plain(color) if self.effects.ground.is_none() && !self.keeps_linear() => Some(color),
            _ => None,
        }
    }

    /// Whether fragments are painted over after shading.
    pub fn paints_aids(&self) -> bool {
        self.aids.wireframe || self.aids.backfaces
    }
}
