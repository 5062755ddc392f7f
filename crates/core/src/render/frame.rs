//! Everything about one view that is settled before any thread starts on it.

use std::sync::Arc;

use glam::Vec3;

use super::edges::Lines;
use super::eye_space::EyeSpace;
use super::geometry::{Instance, Pass, PassKind};
use super::outputs::{Output, OutputSet};
use super::surface::{
    ColorRamp, EyeDome, EyeGround, EyeOcclusion, GroundShadow, Lighting, MaterialSettings, MaterialState,
    MaterialStates, ShadingMode, ShadowPages, SkyMaps, ToneMapping,
};
use crate::cut::{CutScene, Part};
use crate::error::Result;
use crate::picture::{Encoding, PixelFormat};
use crate::scene::{Aids, Background, Cull, Filter, Object, Scene, Texture, View, Wrap};
use crate::simd::Cpu;

/// What is to be drawn. The scene and the view must be valid.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// With its section made.
    pub scene: &'a Scene,
    /// Before that. Framing and the colour scale go by it, so that they hold still as the plane moves.
    pub whole: &'a Scene,
    /// Where each object is in the whole scene. Empty if there is no section.
    pub parts: &'a [Part],
    /// Drawn in colour, but not framed: the lines of the normals aid.
    pub extras: &'a [Object],
    /// The scene's, where it asks for them and colour is drawn.
    pub occlusion: Option<&'a SkyMaps>,
    pub ground: Option<&'a GroundShadow>,
    /// Those that other views share with this one.
    pub shadows: &'a [Arc<ShadowPages<'a>>],
    pub view: &'a View,
    pub format: PixelFormat,
    pub threads: usize,
}

impl<'a> Request<'a> {
    /// With nothing but the scene's objects, in RGBA, on all threads.
    pub fn new(cut: &'a CutScene<'_>, view: &'a View) -> Self {
        let (scene, whole, parts) = (&*cut.drawn, cut.whole, cut.parts);
        let (format, threads) = (PixelFormat::Rgba8, rayon::current_num_threads());
        Self { scene, whole, parts, extras: &[], occlusion: None, ground: None, shadows: &[], view, format, threads }
    }
}

pub(super) struct Frame<'a> {
    pub outputs: OutputSet,
    pub eye: EyeSpace,
    /// The pass that is binned: the colour pass if there is one. A pixel's centre lies amid its samples, so
    /// the same bins serve the data pass.
    pub pass: Pass<'a>,
    pub data_pass: Pass<'a>,
    pub lighting: Lighting<'a>,
    pub materials: Arc<MaterialStates<'a>>,
    pub parts: &'a [Part],
    pub aids: Aids,
    /// If any object is coloured by a scalar.
    pub color_ramp: Option<ColorRamp>,
    pub occlusion: Option<EyeOcclusion<'a>>,
    pub ground: Option<EyeGround<'a>>,
    /// It is drawn by a pass of its own.
    pub eye_dome: Option<EyeDome>,
    pub tone_mapping: Option<ToneMapping>,
    pub backdrop: Backdrop,
    /// The picture that glass refracts, with premultiplied alpha. It is drawn by passes of its own.
    pub behind_glass: Option<Texture>,
    /// Those that the tiles are to find the hidden parts of.
    pub lines: Option<Lines>,
    pub format: PixelFormat,
}

/// What lies behind the objects and the ground.
pub(super) enum Backdrop {
    /// A colour, or nothing.
    Plain(Option<Vec3>),
    Environment,
    Photograph(Texture),
}

impl Backdrop {
    fn new(scene: &Scene, size: [u32; 2]) -> Self {
        match &scene.background {
            Background::Backdrop(photograph) => {
                // At its own size, not even rounding may mix in a neighbour.
                let filter =
                    if photograph.image.picture().size() == size { Filter::Nearest } else { Filter::Trilinear };
                photograph.image.mipmap(Encoding::Srgb);
                Self::Photograph(Texture { filter: filter.into(), wrap: [Wrap::Clamp; 2], ..photograph.clone() })
            }
            Background::Color(color) => Self::Plain(Some(color.0.min(Vec3::ONE))),
            Background::Transparent => Self::Plain(None),
            Background::Environment => Self::Environment,
        }
    }
}

impl<'a> Frame<'a> {
    /// Also makes the normals, tangents and mipmaps that these outputs read, if they are not there yet.
    pub fn new(cpu: Cpu, request: Request<'a>, outputs: OutputSet) -> Result<Self> {
        let Request { scene, whole, extras, view, format, threads, .. } = request;
        let has_color = outputs.has_color();
        let (aids, extras) = if has_color { (scene.aids, extras) } else { (Aids::default(), &[][..]) };
        let pose = whole.pose(&view.camera, view.size);
        let eye = EyeSpace::new(scene, &view.camera, &pose, view.size);
        let mut lighting = Lighting::new(scene, &pose, &eye, has_color);

        let settings = MaterialSettings {
            outputs,
            ambient_light: lighting.ambient.constant,
            all_pbr: scene.pbr,
            eye_dome: scene.eye_dome,
            unit: eye.unit,
        };
        let color_ramp = whole.scalar_summary()?.map(|values| ColorRamp::new(&scene.color_scale, values));
        let mut materials = MaterialStates::default();
        let mut instances = Vec::with_capacity(scene.objects.len() + extras.len());
        for object in scene.objects.iter().chain(extras) {
            let normals = if has_color || outputs.has_normals() { object.vertex_normals()? } else { None };
            let first_material = materials.add(object, normals.as_ref(), &settings);
            let cull = if aids.backfaces { Cull::None } else { object.cull };
            let mut instance = Instance::new(object, normals, &eye, cull, first_material);
            if let Some((color_by, ramp)) = object.color_by.as_ref().zip(color_ramp.as_ref()) {
                instance.scalars = Some(Box::new((color_by.field(object)?, ramp.range)));
            }
            instances.push(instance);
        }
        if has_color && materials.any_pbr() {
            lighting.add_studio_for_pbr(scene, &pose);
        }
        let data_pass = Pass::new(PassKind::Data, &eye, instances, threads);
        let pass = if has_color { data_pass.in_color(scene.samples) } else { data_pass.clone() };
        Ok(Self {
            outputs,
            pass,
            data_pass,
            lighting,
            materials: Arc::new(materials),
            parts: request.parts,
            aids,
            color_ramp,
            occlusion: request.occlusion.filter(|_| has_color).and_then(|maps| EyeOcclusion::new(cpu, maps, &eye)),
            ground: request.ground.filter(|_| has_color).map(|shadow| EyeGround::new(shadow, &eye, scene.vignette)),
            eye_dome: None,
            tone_mapping: ToneMapping::of(scene),
            backdrop: if has_color { Backdrop::new(scene, view.size) } else { Backdrop::Plain(None) },
            behind_glass: None,
            lines: None,
            format,
            eye,
        })
    }

    /// Whether the colour pass finds the very fragments that the data pass would.
    pub fn data_shares_fragments(&self) -> bool {
        self.pass.kind == PassKind::Color && self.pass.sample_pattern.count() == 1 && !self.materials.any_blend()
    }

    /// Whether a material is one Phong colour, under lights that no shadow breaks and no curve bends.
    pub fn takes_fast_path(&self, material: &MaterialState<'_>) -> bool {
        let general = material.textures.reads_uvs()
            || material.textures.vertex_colors
            || material.pbr.is_some()
            || material.mode == ShadingMode::Normals
            || self.eye_dome.is_some() && material.takes_eye_dome;
        let plain_light =
            self.lighting.casting().is_empty() && self.tone_mapping.is_none() && !self.has_varying_ambient(material);
        !general && (material.mode == ShadingMode::Unlit || plain_light)
    }

    /// Whether what a material returns of the light from all around depends on the pixel.
    pub fn has_varying_ambient(&self, material: &MaterialState<'_>) -> bool {
        material.pbr.is_some() || material.is_lit() && (self.lighting.ambient.has_map() || self.occlusion.is_some())
    }

    /// Its colour or none, if every pixel has the same, and only bytes are wanted of it.
    pub fn plain_background(&self) -> Option<Option<Vec3>> {
        match self.backdrop {
            Backdrop::Plain(color) if self.ground.is_none() && !self.outputs.contains(Output::Linear) => Some(color),
            _ => None,
        }
    }

    /// Whether fragments are painted over after shading.
    pub fn paints_aids(&self) -> bool {
        self.aids.wireframe || self.aids.backfaces
    }
}
