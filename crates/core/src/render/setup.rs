//! One view of a prepared scene: its objects, materials and lights in eye space. Nothing is drawn yet.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::color_space::ColorSpace;
use super::eye_space::EyeSpace;
use super::geometry::{Instance, Pass, PassKind, Warp};
use super::lens::{Face, Optics};
use super::outputs::OutputSet;
use super::prepared::Prepared;
use super::surface::{Ambience, ColorRamp, MaterialSettings, MaterialStates, Reading, Sampler, ViewUniforms};
use super::warm_up::warm_up;
use crate::error::Result;
use crate::parallel;
use crate::picture::PixelFormat;
use crate::scene::{Aids, Background, Cull, Filter, Light, Object, Scene, Texture, View, Wrap};
use crate::simd::Cpu;

/// What is to be drawn. The view must be valid.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub prepared: &'a Prepared<'a>,
    pub view: &'a View,
    /// Which of its lens's, if that is no plain pinhole.
    pub face: Option<&'a Face>,
    /// Set for the picture that it shows.
    pub mirror: Option<Mirror>,
    pub shows_ground: bool,
    /// How many of the view's pixels go across one of the finished picture.
    pub supersample: u32,
    pub format: PixelFormat,
    pub threads: usize,
}

/// A flat surface that shows the scene.
#[derive(Clone, Copy)]
pub(super) struct Mirror {
    pub object: usize,
    /// The unit normal on the eye's side, and a point.
    pub plane: [DVec3; 2],
    pub reflectance: f32,
}

impl<'a> Request<'a> {
    /// In RGBA, on all threads.
    pub fn new(prepared: &'a Prepared<'a>, view: &'a View) -> Self {
        Self {
            prepared,
            view,
            face: None,
            mirror: None,
            shows_ground: true,
            supersample: 1,
            format: PixelFormat::Rgba8,
            threads: parallel::threads(),
        }
    }

    /// Its lens's, or none for a plain pinhole.
    pub fn faces(&self, cpu: Cpu) -> Result<Option<Arc<[Face]>>> {
        let View { camera, size, .. } = self.view;
        let optics = || Optics::new(camera, &self.prepared.whole.fit_camera(camera, *size), *size);
        camera.is_warped().then(|| self.prepared.lenses.get(cpu, &optics())).transpose()
    }
}

pub(super) struct Setup<'a> {
    pub outputs: OutputSet,
    pub eye: EyeSpace,
    /// The pass that is binned: the colour pass if there is one. A pixel's centre lies amid its samples, so
    /// the same bins serve the data pass.
    pub pass: Pass<'a>,
    pub data_pass: Pass<'a>,
    /// Those two are the face's own, and this takes them to the picture.
    pub warp: Option<Warp<'a>>,
    pub materials: MaterialStates,
    /// If any object is coloured by a scalar.
    pub color_ramp: Option<ColorRamp>,
    /// These four are empty without colour.
    pub lights: Vec<Light>,
    pub ambience: Ambience,
    pub backdrop: Backdrop,
    pub aids: Aids,
}

impl<'a> Setup<'a> {
    /// Also makes the normals, tangents, mipmaps and prefiltered light that these outputs read, if they are not there.
    pub fn new(request: Request<'a>, outputs: OutputSet) -> Result<Self> {
        let Request { prepared: Prepared { scene, whole, normal_lines, .. }, view, face, mirror, threads, .. } =
            request;
        let fitted = whole.fit_camera(&view.camera, view.size);
        let camera = EyeSpace::new(scene, &view.camera, &fitted, view.size);
        let limits = view.camera.near.or(view.camera.far).map(|_| [camera.near as f32, camera.far as f32]);
        let warp =
            face.filter(|_| mirror.is_none()).map(|face| Warp { face, limits: limits.filter(|_| face.has_limits()) });
        let eye = face.map_or_else(|| camera.clone(), |face| face.eye(&camera));
        let eye = mirror.map_or_else(|| eye.clone(), |mirror| eye.mirrored(mirror.plane));
        let has_color = outputs.has_color();
        let (aids, extras, mut lights) =
            if has_color { (scene.aids, *normal_lines, scene.lights_in_effect(&fitted)) } else { Default::default() };
        let (space, dimming) =
            (ColorSpace::of(scene), mirror.filter(|_| scene.fixed_function).map(|it| it.reflectance));
        lights.iter_mut().for_each(|light| light.shadows &= dimming.is_none());

        let settings = MaterialSettings {
            outputs,
            ambient_light: Ambience::constant_of(&lights, space),
            fixed_function: scene.fixed_function,
            dimming,
            all_pbr: scene.pbr,
            eye_dome: scene.eye_dome,
            unit: eye.unit,
            view: ViewUniforms::new(&camera, &view.camera, whole.time),
        };
        let color_ramp = whole.coloring()?.map(|coloring| ColorRamp::new(&scene.color_scale, coloring));
        let reads_normals = has_color || outputs.has_normals();
        if reads_normals {
            warm_up(scene, &settings);
        }
        let object = |nth: usize| scene.objects.get(nth).unwrap_or_else(|| &extras[nth - scene.objects.len()]);
        let place = |nth: usize| {
            let object: &'a Object = object(nth);
            let normals = if reads_normals { object.vertex_normals()? } else { None };
            let cull = if aids.backfaces { Cull::None } else { object.cull };
            let mut instance = Instance::new(object, normals, &eye, cull, 0);
            if let Some((color_by, ramp)) = object.color_by.as_ref().zip(color_ramp.as_ref()) {
                instance.scalars = Some(Box::new((color_by.field(object)?, ramp.coloring.clone())));
            }
            Ok(instance.drawn_if(mirror.is_none_or(|mirror| object.casts_reflection && mirror.object != nth)))
        };
        let count = scene.objects.len() + extras.len();
        let runs = parallel::map_runs(count, |run| run.map(place).collect::<Result<Vec<_>>>());
        let (mut materials, mut instances) = (MaterialStates::default(), Vec::with_capacity(count));
        for run in runs {
            instances.append(&mut run?);
        }
        for (nth, instance) in instances.iter_mut().enumerate() {
            instance.first_material = materials.add(object(nth), instance.normals.as_ref(), &settings);
        }

        let clip = mirror.map(|mirror| eye.plane_to_eye(mirror.plane));
        let data_pass = Pass { clip, ..Pass::new(PassKind::Data, &eye, instances, threads) };
        let (pass, ambience, backdrop) = if has_color {
            let ambience = Ambience::new(scene, &fitted, &eye, settings.ambient_light, materials.any_pbr());
            let backdrop =
                if dimming.is_some() { Backdrop::Plain(Some(Vec3::ZERO)) } else { Backdrop::new(scene, view.size) };
            (data_pass.in_color(scene.samples), ambience, backdrop)
        } else {
            (data_pass.clone(), Ambience::default(), Backdrop::Plain(None))
        };
        Ok(Self { outputs, eye, pass, data_pass, warp, materials, color_ramp, lights, ambience, backdrop, aids })
    }
}

/// What lies behind the objects and the ground.
pub(super) enum Backdrop {
    /// A colour, or nothing.
    Plain(Option<Vec3>),
    Environment,
    Photograph(Sampler),
}

impl Backdrop {
    fn new(scene: &Scene, size: [u32; 2]) -> Self {
        let space = ColorSpace::of(scene);
        match &scene.background {
            Background::Backdrop(photograph) => {
                // At its own size, not even rounding may mix in a neighbour.
                let filter =
                    if photograph.image.picture().size() == size { Filter::Nearest } else { Filter::Trilinear };
                let texture = Texture { filter: filter.into(), wrap: [Wrap::Clamp; 2], ..photograph.clone() };
                Self::Photograph(Sampler::new(&[0, 1, 2].map(|part| Reading {
                    texture: &texture,
                    encoding: space.encoding(),
                    part,
                })))
            }
            Background::Color(color) => Self::Plain(Some(space.color(*color).min(Vec3::ONE))),
            Background::Transparent => Self::Plain(None),
            Background::Environment => Self::Environment,
        }
    }
}
