//! What to draw: plain data, with no files behind it.

mod camera;
mod color_by;
mod color_scale;
mod explode;
mod fit;
mod framing;
mod legend;
mod lens;
mod light;
mod material;
mod object;
mod orbit;
mod rig;
mod section;
mod shaders;
mod snapshot;
mod sphere;
mod subject;
mod texture;
mod tone_map;
mod transform;
mod turntable;
mod unit;
mod variants;
mod view;

use glam::{DMat3, DVec3, Vec3};

pub use camera::{Camera, Framing, Projection};
pub use color_by::{ColorBy, ScalarField};
pub(crate) use color_scale::Coloring;
pub use color_scale::{ColorScale, Colormap};
pub use framing::FittedCamera;
pub(crate) use framing::default_view_axes;
pub(crate) use legend::Legend;
pub use lens::{Lens, is_same_shape};
pub(crate) use light::ShadowLight;
pub use light::{Emitter, Falloff, FixedFunctionTerms, Light, LightKind, ShadowFrustum};
pub use material::{Mapping, Material, Reflection, Slot, Transparency};
pub use object::{Cull, Object, PointSize, Shading};
pub use orbit::Orbit;
pub use rig::LightRig;
pub use section::Section;
pub use shaders::Uniform;
pub(crate) use shaders::{Attribute, DefaultVarying};
pub use subject::Subject;
pub(crate) use texture::Image;
pub use texture::{Filter, Filters, Texture, Wrap};
pub use tone_map::ToneMap;
pub use transform::Transform;
pub use unit::Unit;
pub use variants::{Variant, Variants};
pub use view::View;

use crate::angle;
use crate::environment::Environment;
use crate::error::{Result, require};
use crate::picture::{Color, check_size};

/// Objects, lights, a camera, and the picture to make of them.
///
/// Every field has a default that gives a good picture, so a scene needs only objects.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The picture's width and height in pixels. The default is 1024×768.
    pub size: [u32; 2],
    /// Samples per pixel, for smooth edges: 1, 4 (the default) or 8.
    pub samples: u32,
    /// Shades so many times across and down each pixel, for highlights and normal maps that sparkle: from 1, the default,
    /// to 4. With `None` it is 2 in a picture of up to 640×640, and 1 in a larger one.
    pub supersample: Option<u32>,
    /// What shows where there is no object.
    pub background: Background,
    /// Where the scene is seen from.
    pub camera: Camera,
    /// With none, and no environment, there is a studio rig.
    pub lights: Vec<Light>,
    /// Swings the studio's key light, or else the first light that is not ambient, around the camera's
    /// target: by so many degrees counter-clockwise about up, and then upward.
    pub key_light: [f64; 2],
    /// Turns on shadows for the studio rig, or for all of the lights.
    pub shadows: bool,
    /// At equal depth, an earlier object hides a later one.
    pub objects: Vec<Object>,
    /// Drawn over the objects, for looking into a mesh.
    pub aids: Aids,
    /// Which way is up, +Y by default: for the camera, the rig, the environment and the ground. It never moves an object.
    pub up: [f64; 3],
    /// What its coordinates count, if that is known: for a sheet's lettering, and the scale of a drawing.
    pub unit: Option<Unit>,
    /// Keeps the studio rig where it stands for the default view, so that a point is lit alike in every view.
    /// By default it follows the camera.
    pub fixed_rig: bool,
    /// Light from all around, beside that of `lights`.
    pub environment: Option<Environment>,
    /// In stops: 1 doubles the light. The default is 0.
    pub exposure: f32,
    /// What becomes of light beyond white.
    pub tone_map: ToneMap,
    /// Ambient and environment light count only from the directions that no surface blocks.
    pub occlusion: bool,
    /// With `occlusion`, the surfaces that block light also give their own: what they scatter of the sky's and the lamps',
    /// over all bounces, and what they emit.
    pub bounce: bool,
    /// An unseen floor, level with the lowest vertex, that shows only the shadow on it.
    pub ground: bool,
    /// Fades that shadow out toward the picture's edges, so that the picture sits on a page without a seam.
    pub vignette: bool,
    /// Draws Phong materials as non-metals of the metallic-roughness model, with their shininess as roughness.
    pub pbr: bool,
    /// Lights and blends as OpenGL's fixed-function pipeline does: in displayed levels, at the vertices, clamped there,
    /// and then times the texture. Of the materials, only the Blinn-Phong terms, `texture`, opacity and `reflectance`
    /// count, and back faces are lit as their fronts are. Lamps have [terms of their own](FixedFunctionTerms). Blended
    /// surfaces cast whole shadows and take none. There is no environment light, occlusion or tone map.
    pub fixed_function: bool,
    /// The depths along the view axis, in scene units, between which surfaces fade evenly into `fog_color`.
    pub fog: Option<[f64; 2]>,
    /// The default is black.
    pub fog_color: Color,
    /// The seconds that [shaders](Material::shader) get as `time`.
    pub time: f64,
    /// Eye-dome lighting: points that have no normals are darkened by what stands in front of them nearby.
    pub eye_dome: bool,
    /// For the objects that are [coloured by a scalar](Object::color_by).
    pub color_scale: ColorScale,
    /// The lights that stand in where there are none, and no environment.
    pub rig: LightRig,
    /// Lines along the visible creases, borders and silhouettes. Data outputs do not show them.
    pub edges: bool,
    /// Their width in pixels, up to 32. The default is 1.5.
    pub edge_width: f32,
    /// The default is nearly black.
    pub edge_color: Color,
    /// With `edges`, lighter lines where two faces of a CAD model meet smoothly, as along a fillet.
    pub tangent_edges: bool,
    /// With `edges`, the hidden ones too, dashed.
    pub hidden_lines: bool,
    /// That of the [wireframe](Aids::wireframe) in pixels, up to 32. The default is 1.
    pub wireframe_width: f32,
    /// The default is a dark blue.
    pub wireframe_color: Color,
    /// Along up, in place of the lowest vertex's. It holds the ground still under what jumps.
    #[doc(hidden)]
    pub ground_level: Option<f64>,
    /// Divides the picture among six labelled orthographic views at one scale, the camera's own view, and the
    /// overall dimensions.
    pub sheet: bool,
    /// Cuts the objects open. The camera is still fitted to the whole of them.
    pub section: Option<Section>,
}

/// Aids for looking into a mesh. All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Aids {
    /// The visible edges of the polygons, over the shading.
    pub wireframe: bool,
    /// A short line along each normal that the shading uses.
    pub normals: bool,
    /// Faces seen from behind in magenta, even those that would be culled.
    pub backfaces: bool,
}

/// What shows where there is no object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// An opaque colour.
    Color(Color),
    /// Nothing: the picture gets straight alpha.
    Transparent,
    /// The scene's [`Environment`], which it must have.
    Environment,
    /// A [photograph](crate::picture::Picture::open_photograph) to draw over. It is stretched over the picture.
    Backdrop(Texture),
}

impl From<Color> for Background {
    fn from(color: Color) -> Self {
        Self::Color(color)
    }
}

/// Reads `transparent`, `environment`, or whatever [`Color`] reads.
impl std::str::FromStr for Background {
    type Err = crate::error::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "transparent" => Ok(Self::Transparent),
            "environment" => Ok(Self::Environment),
            _ => text.parse().map(Self::Color),
        }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            size: [1024, 768],
            samples: 4,
            supersample: Some(1),
            background: Color::srgb(0x26, 0x26, 0x2e).into(),
            camera: Camera::default(),
            lights: Vec::new(),
            key_light: [0.0; 2],
            shadows: false,
            objects: Vec::new(),
            aids: Aids::default(),
            up: DVec3::Y.into(),
            unit: None,
            fixed_rig: false,
            environment: None,
            exposure: 0.0,
            tone_map: ToneMap::default(),
            occlusion: false,
            bounce: false,
            ground: false,
            vignette: false,
            pbr: false,
            fixed_function: false,
            fog: None,
            fog_color: Color::BLACK,
            time: 0.0,
            eye_dome: false,
            color_scale: ColorScale::default(),
            rig: LightRig::default(),
            edges: false,
            edge_width: 1.5,
            edge_color: Color::srgb(0x14, 0x14, 0x18),
            tangent_edges: false,
            hidden_lines: false,
            wireframe_width: 1.0,
            // Dark enough to show on white, and blue enough to show on black.
            wireframe_color: Color(Vec3::new(0.0, 0.02, 0.12)),
            ground_level: None,
            sheet: false,
            section: None,
        }
    }
}

impl Scene {
    /// A scene of these objects, with everything else at its default.
    pub fn new(objects: impl IntoIterator<Item = Object>) -> Self {
        Self { objects: objects.into_iter().collect(), ..Self::default() }
    }

    /// The least and greatest corner of the box around all [framed](Object::framed) objects, if there are any.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let along = |sign: f64| DVec3::AXES.map(|axis| sign * self.support(sign * axis) + 0.0);
        (!self.objects.is_empty()).then(|| [along(-1.0), along(1.0)])
    }

    /// The scene's own camera and size.
    pub fn view(&self) -> View {
        View::new(self.camera.standing_in(self), self.size)
    }

    /// The camera with its position, target and lens worked out, so that it stays put when objects change.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn fitted_camera(&self) -> Result<Camera> {
        self.validate()?;
        Ok(self.fit_camera(&self.camera, self.size).camera(&self.camera.standing_in(self)))
    }

    /// The fitted camera's OpenCV pose, as [`Camera::with_world_to_camera`] takes it.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn world_to_camera(&self) -> Result<[[f64; 4]; 3]> {
        self.validate()?;
        let FittedCamera { position, axes: [right, top, back], .. } = self.fit_camera(&self.camera, self.size);
        Ok([right, -top, -back].map(|axis| (axis.extend(-axis.dot(position)) + 0.0).into()))
    }

    /// The camera's fx, fy, cx and cy, as in [`Projection::Pinhole`], with its zoom applied. An
    /// orthographic camera and a panorama have none.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn intrinsics(&self) -> Result<Option<[f64; 4]>> {
        self.validate()?;
        let FittedCamera { perspective, focal, centre, .. } = self.fit_camera(&self.camera, self.size);
        Ok((perspective && self.camera.lens != Lens::Equirectangular).then_some([
            focal.x,
            focal.y,
            centre.x - 0.5,
            centre.y - 0.5,
        ]))
    }

    /// Checks every value, as rendering does first.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::error::Error::Invalid) names the first value that cannot be used.
    pub fn validate(&self) -> Result<()> {
        check_size(self.size)?;
        require([1, 4, 8].contains(&self.samples), "samples", format_args!("must be 1, 4 or 8, not {}", self.samples))?;
        let factor = self.supersample.unwrap_or(1);
        require((1..=4).contains(&factor), "supersample", format_args!("must be from 1 to 4, not {factor}"))?;
        match &self.background {
            Background::Color(color) => color.check("background")?,
            Background::Transparent => {}
            Background::Environment => {
                let cause = "cannot show the environment, as there is none; give an `environment`, such as studio";
                require(self.environment.is_some(), "background", cause)?;
            }
            Background::Backdrop(photograph) => {
                require(!self.sheet, "sheet", "has seven views, and a backdrop is for one")?;
                photograph.check("backdrop")?;
            }
        }
        require(self.key_light.iter().all(|degrees| degrees.is_finite()), "key_light", "must be two finite angles")?;
        self.camera.check().map_err(|error| error.within("camera"))?;
        self.camera.check_size(self.size)?;
        check_direction("up", self.up)?;
        require(
            self.exposure.abs() <= 32.0,
            "exposure",
            format_args!("must be from -32 to 32 stops, not {:?}", self.exposure),
        )?;
        self.environment.as_ref().map_or(Ok(()), Environment::check).map_err(|error| error.within("environment"))?;
        self.color_scale.check()?;
        let fog @ [start, end] = self.fog.unwrap_or([0.0, 1.0]);
        require(
            start < end && (end - start).is_finite(),
            "fog",
            format_args!("must start before it ends, not {fog:?}"),
        )?;
        self.fog_color.check("fog_color")?;
        require(self.time.is_finite(), "time", "must be finite")?;
        for (setting, pixels) in [("edge_width", self.edge_width), ("wireframe_width", self.wireframe_width)] {
            require(
                pixels > 0.0 && pixels <= 32.0,
                setting,
                format_args!("must be over 0 and up to 32 pixels, not {pixels:?}"),
            )?;
        }
        self.edge_color.check("edge_color")?;
        self.wireframe_color.check("wireframe_color")?;
        require(self.ground_level.is_none_or(f64::is_finite), "ground", "must be at a finite level")?;
        self.section.as_ref().map_or(Ok(()), Section::check)?;
        for (number, light) in (1..).zip(&self.lights) {
            light.check().map_err(|error| error.within(format_args!("light.{number}")))?;
        }
        let mut checked = Default::default();
        for (number, object) in (1..).zip(&self.objects) {
            object.check_besides(&mut checked).map_err(|error| error.within(format_args!("object.{number}")))?;
        }
        Ok(())
    }

    /// A camera with all that it leaves out fitted to the objects. Both must be valid.
    #[doc(hidden)]
    pub fn fit_camera(&self, camera: &Camera, size: [u32; 2]) -> FittedCamera {
        framing::fit(self, &camera.scaled_to(size).standing_in(self), size)
    }

    /// The columns are the scene's right, up and front.
    #[doc(hidden)]
    pub fn compass(&self) -> DMat3 {
        let [right, up, front] = self.default_camera().compass();
        DMat3::from_cols(right, up, front)
    }

    /// Turns the scene's directions into those of its environment's map.
    pub(crate) fn scene_to_map(&self) -> DMat3 {
        let degrees = self.environment.as_ref().map_or(0.0, |environment| environment.rotation);
        angle::rotation(DVec3::Y, -degrees) * self.compass().transpose()
    }

    /// The sum of the ambient lights.
    pub(crate) fn ambient_light(lights: &[Light]) -> Vec3 {
        let ambient = lights.iter().filter(|light| light.emitter == Emitter::Ambient);
        ambient.map(|light| light.color.0 * light.intensity).sum()
    }

    fn default_camera(&self) -> Camera {
        Camera { up: Some(self.up), ..Camera::default() }
    }

    pub(crate) fn has_rig(&self) -> bool {
        self.lights.is_empty() && self.environment.is_none()
    }

    pub(crate) fn supersample_for(&self, [width, height]: [u32; 2]) -> u32 {
        self.supersample.unwrap_or(if width * height <= 640 * 640 && width.max(height) <= 4096 { 2 } else { 1 })
    }

    /// As they stand for its own camera. `None` if it has a rig.
    pub(crate) fn own_lamps(&self) -> Option<Vec<Light>> {
        let is_swung = self.key_light != [0.0; 2];
        let lights = || {
            if is_swung {
                self.lights_in_effect(&self.fit_camera(&self.camera, self.size))
            } else {
                self.unswung_lights(DMat3::IDENTITY)
            }
        };
        (!self.has_rig()).then(|| lights().into_iter().filter(|light| light.emitter != Emitter::Ambient).collect())
    }

    /// The lights that cast shadows, or none if a camera moves them.
    pub(crate) fn fixed_shadow_lights(&self) -> Vec<ShadowLight> {
        if self.has_rig() && !self.fixed_rig || self.key_light != [0.0; 2] {
            return Vec::new();
        }
        Self::shadow_lights(&self.unswung_lights(self.fixed_rig_to_scene()))
    }

    pub(crate) fn shadow_lights(lights: &[Light]) -> Vec<ShadowLight> {
        let casting = lights.iter().filter(|light| light.shadows && light.emitter != Emitter::Ambient);
        casting.map(|light| ShadowLight { emitter: light.emitter, frustum: light.shadow_frustum }).collect()
    }

    /// The axes of the camera that the studio rig is set up for.
    pub(crate) fn rig_to_scene(&self, fitted: &FittedCamera) -> DMat3 {
        if self.fixed_rig { self.fixed_rig_to_scene() } else { fitted.eye_to_scene() }
    }

    fn fixed_rig_to_scene(&self) -> DMat3 {
        let [right, top, back] = framing::axes(&self.default_camera(), None);
        DMat3::from_cols(right, top, back)
    }

    fn unswung_lights(&self, rig_to_scene: DMat3) -> Vec<Light> {
        let casting = |light: &Light| light.clone().with_shadows(light.shadows || self.shadows);
        let mut lights: Vec<Light> = self.lights.iter().map(casting).collect();
        if self.has_rig() {
            lights.extend(self.rig.lights(rig_to_scene, self.shadows));
        }
        lights
    }

    /// The scene's own lights or the studio rig, with `key_light` and `shadows` applied.
    pub(crate) fn lights_in_effect(&self, fitted: &FittedCamera) -> Vec<Light> {
        let mut lights = self.unswung_lights(self.rig_to_scene(fitted));
        let up = if self.fixed_rig { self.compass().y_axis } else { fitted.up };
        if let Some(key) =
            lights.iter_mut().find(|light| light.emitter != Emitter::Ambient).filter(|_| self.key_light != [0.0; 2])
        {
            key.emitter.swing(fitted.target, up, self.key_light);
        }
        lights
    }

    /// The support function: the greatest `direction · position` of any vertex.
    pub(crate) fn support(&self, direction: DVec3) -> f64 {
        Object::support_of(self.framed(), direction)
    }

    /// The objects that are [measured](Object::framed).
    pub(crate) fn framed(&self) -> impl Iterator<Item = &Object> + Clone {
        let is_any = self.objects.iter().any(|object| object.framed);
        self.objects.iter().filter(move |object| object.framed || !is_any)
    }
}

/// Coordinates and lengths may be this large: their cubes are still far from overflowing an `f64`.
const LARGEST: f64 = 1e40;

#[doc(hidden)]
pub fn check_vector(setting: &str, vector: [f64; 3]) -> Result<()> {
    let usable = vector.iter().all(|part| part.abs() <= LARGEST);
    require(usable, setting, format_args!("must have parts within ±{LARGEST:e}, not {vector:?}"))
}

fn check_direction(setting: &str, direction: [f64; 3]) -> Result<()> {
    check_vector(setting, direction)?;
    require(DVec3::from(direction).length() >= 1.0 / LARGEST, setting, "must not be zero")
}

fn check_positive(setting: &str, value: f64) -> Result<()> {
    require(value > 0.0, setting, format_args!("must be greater than 0, not {value:?}"))?;
    let usable = (1.0 / LARGEST..=LARGEST).contains(&value);
    require(usable, setting, format_args!("must be from {:e} to {LARGEST:e}, not {value:?}", 1.0 / LARGEST))
}
