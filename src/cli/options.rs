//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use softshade::{Background, Camera, Color, Cull, Loaded, Projection, Renderer, Scene, Shading, SimdLevel, Weighting};

use super::fence::Fence;
use super::input::InputArgs;
use super::output::warn;
use super::share::{Share, area};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Machine {
    /// Threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Instruction set: auto, avx512, avx2 or baseline. It never changes the picture
    #[arg(long, global = true, value_name = "LEVEL", default_value = "auto")]
    simd: SimdLevel,
}

impl Machine {
    pub fn start(&self) -> Result<Renderer> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        // This thread works too, so that a frame does not begin and end with a hand-over.
        pool.use_current_thread().build_global().context("cannot start threads")?;
        Ok(Renderer::with_simd(self.simd)?)
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Normals")]
pub struct MeshArgs {
    /// Generate normals, keeping edges sharper than this many degrees
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    crease_angle: Option<f64>,
    /// Generate normals, weighting faces by: unique, angle or area
    #[arg(long)]
    weighting: Option<Weighting>,
    #[command(flatten)]
    input: InputArgs,
}

impl MeshArgs {
    pub fn load(&self, input: &Path) -> Result<Loaded> {
        let mut loaded = self.input.load(input, None, Share::WHOLE)?;
        self.apply(&mut loaded.scene);
        check(&loaded.scene).map(|()| loaded)
    }

    pub fn fence(&self) -> Fence {
        self.input.fence()
    }

    fn apply(&self, scene: &mut Scene) {
        for object in &mut scene.objects {
            object.normals.crease_angle = self.crease_angle.or(object.normals.crease_angle);
            object.normals.weighting = self.weighting.or(object.normals.weighting);
        }
    }
}

/// These override the scene file.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct SceneArgs {
    /// A scene file whose object with neither `mesh` nor `shape` stands for the input
    #[arg(long, value_name = "TEMPLATE.toml")]
    scene: Option<PathBuf>,
    /// Width and height in pixels [default: 1024x768]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Samples per pixel: 1, 4 or 8 [default: 4]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// flat, gouraud, phong, derivative, or normals as colour [default: phong]
    #[arg(long, value_name = "MODE")]
    shading: Option<Shading>,
    /// Faces to leave out: none or back [default: none]
    #[arg(long, value_name = "FACES")]
    cull: Option<Cull>,
    /// Paint every object: '#rrggbb' in sRGB, or r,g,b in linear light
    #[arg(long)]
    color: Option<Color>,
    /// A colour, or transparent [default: #26262e]
    #[arg(long, value_name = "COLOR")]
    background: Option<Background>,
    /// Use a glTF's own lights
    #[arg(long)]
    file_lights: bool,
    /// Swing the key light by so many degrees about up, and then upward
    #[arg(long, value_name = "AROUND,UP", value_parser = numbers::<2>, allow_hyphen_values = true)]
    key_light: Option<[f64; 2]>,
    /// Cast shadows: from the studio rig, or from all of a scene's lights
    #[arg(long)]
    shadows: bool,
    /// The side of points [default: 3]
    #[arg(long, value_name = "PIXELS")]
    point_size: Option<f32>,
    /// The width of lines [default: 1.5]
    #[arg(long, value_name = "PIXELS")]
    line_width: Option<f32>,
    /// Draw the visible edges of the polygons
    #[arg(long)]
    wireframe: bool,
    /// Draw a short line along each normal
    #[arg(long)]
    show_normals: bool,
    /// Paint faces seen from behind magenta, to expose reversed winding
    #[arg(long)]
    show_backfaces: bool,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    mesh: MeshArgs,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Camera")]
struct CameraArgs {
    /// Use a glTF's own camera, by its name or its number from 1
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Which way is up: x, y, z, one of those with a minus, or x,y,z
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    up: Option<[f64; 3]>,
    /// Bearing from the front, counter-clockwise about up [default: 30]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    azimuth: Option<f64>,
    /// Angle above the target, from -90 to 90 [default: 20]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    elevation: Option<f64>,
    /// Magnification: 2 doubles the size
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    zoom: Option<f64>,
    /// Vertical field of view [default: 35]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f64>,
    /// Keep parallel lines parallel
    #[arg(long, conflicts_with = "fov")]
    orthographic: bool,
    /// An OpenCV lens, in pixels whose centres are whole numbers
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>, conflicts_with_all = ["fov", "orthographic"])]
    intrinsics: Option<[f64; 4]>,
    /// An OpenCV pose: the twelve numbers of [R | t], row by row
    #[arg(long, value_name = "NUMBERS", value_parser = pose, allow_hyphen_values = true, conflicts_with_all = ["up", "azimuth", "elevation"])]
    world_to_camera: Option<Camera>,
}

impl SceneArgs {
    /// Reads the input, applies the options, and prints the warnings.
    pub fn load(&self, input: &Path) -> Result<Loaded> {
        self.load_within(input, Share::WHOLE, 1)
    }

    /// Like [`Self::load`] in a batch. The share must also hold so many pictures of the scene's size.
    pub fn load_within(&self, input: &Path, share: Share, pictures: u64) -> Result<Loaded> {
        self.check()?;
        share.admit(input, pictures * self.size.map_or(0, area))?;
        let mut loaded = self.mesh.input.load(input, self.scene.as_deref(), share)?;
        if let Some(wanted) = &self.camera.camera {
            let by_number = wanted.parse::<usize>().ok().and_then(|number| loaded.cameras.get(number.checked_sub(1)?));
            let chosen = loaded.cameras.iter().find(|(name, _)| name == wanted).or(by_number);
            let missing = || {
                format!(
                    "{} has no camera {wanted:?}; `info` lists the {} that it has",
                    input.display(),
                    loaded.cameras.len()
                )
            };
            loaded.scene.camera = chosen.with_context(missing)?.1.clone();
        }
        if self.file_lights {
            anyhow::ensure!(!loaded.lights.is_empty(), "{} has no lights of its own", input.display());
            loaded.scene.lights.clone_from(&loaded.lights);
        }
        self.apply(&mut loaded.scene);
        check(&loaded.scene)?;
        share.admit(input, pictures * area(loaded.scene.size))?;
        warn(&loaded);
        Ok(loaded)
    }

    /// The input and all that it refers to.
    pub fn files_of(&self, input: &Path, share: Share) -> Result<Vec<PathBuf>> {
        Ok(self.mesh.input.load(input, self.scene.as_deref(), share)?.files)
    }

    pub fn fence(&self) -> Fence {
        self.mesh.fence()
    }

    pub fn template(&self) -> Option<&Path> {
        self.scene.as_deref()
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// Refuses a bad option before any file is read.
    pub fn check(&self) -> Result<()> {
        if let Some(template) = &self.scene {
            template.metadata().with_context(|| format!("cannot read {}", template.display()))?;
        }
        let mut trial = Scene::new([softshade::Object::new(softshade::Shape::Plane.mesh())]);
        self.apply(&mut trial);
        check(&trial)
    }

    fn apply(&self, scene: &mut Scene) {
        scene.size = self.size.unwrap_or(scene.size);
        scene.samples = self.samples.unwrap_or(scene.samples);
        scene.background = self.background.unwrap_or(scene.background);
        scene.key_light = self.key_light.unwrap_or(scene.key_light);
        scene.shadows |= self.shadows;
        scene.aids.wireframe |= self.wireframe;
        scene.aids.normals |= self.show_normals;
        scene.aids.backfaces |= self.show_backfaces;
        self.camera.apply(scene);
        self.mesh.apply(scene);
        let paint = self.color.map(|color| {
            let mut material = softshade::Material::studio();
            (material.diffuse, material.vertex_colors) = (color, false);
            Arc::new(material)
        });
        for object in &mut scene.objects {
            object.shading = self.shading.unwrap_or(object.shading);
            object.cull = self.cull.unwrap_or(object.cull);
            object.point_size = self.point_size.unwrap_or(object.point_size);
            object.line_width = self.line_width.unwrap_or(object.line_width);
            if let Some(paint) = &paint {
                object.materials = vec![paint.clone()];
            }
        }
    }
}

impl CameraArgs {
    fn apply(&self, scene: &mut Scene) {
        let camera = &mut scene.camera;
        camera.up = self.up.unwrap_or(camera.up);
        camera.azimuth = self.azimuth.or(camera.azimuth);
        camera.elevation = self.elevation.or(camera.elevation);
        camera.zoom = self.zoom.unwrap_or(camera.zoom);
        if let Some(posed) = &self.world_to_camera {
            (camera.position, camera.target, camera.up, camera.azimuth, camera.elevation) =
                (posed.position, posed.target, posed.up, None, None);
        }
        if let Some([fx, fy, cx, cy]) = self.intrinsics {
            camera.projection = Projection::Pinhole { fx, fy, cx, cy };
        } else if let Some(fov) = self.fov {
            camera.projection = Projection::Perspective { fov };
        } else if self.orthographic && !matches!(camera.projection, Projection::Orthographic { .. }) {
            camera.projection = Projection::Orthographic { height: None };
        }
    }
}

/// The scene was valid as loaded, so a fault lies with an option. Names it as the user typed it.
fn check(scene: &Scene) -> Result<()> {
    scene.validate().map_err(|error| match &error {
        softshade::Error::Invalid { setting, cause, .. } => match setting.rsplit('.').next().unwrap_or(setting) {
            "near" => error.into(),
            "diffuse" => anyhow!("--color {cause}"),
            key => anyhow!("--{} {cause}", key.replace('_', "-")),
        },
        _ => error.into(),
    })
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    width
        .trim()
        .parse()
        .and_then(|width| Ok([width, height.trim().parse()?]))
        .map_err(|_| "write a width and a height, as in 1920x1080")
}

fn axis(text: &str) -> Result<[f64; 3], &'static str> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    match text.trim_start_matches(['+', '-']) {
        "x" | "X" => Ok([sign, 0.0, 0.0]),
        "y" | "Y" => Ok([0.0, sign, 0.0]),
        "z" | "Z" => Ok([0.0, 0.0, sign]),
        _ => numbers(text).map_err(|_| "write x, y or z, perhaps with a minus, or three numbers as in 0,0,1"),
    }
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N]> {
    let parts: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parts.and_then(|parts| parts.try_into().ok()).with_context(|| format!("write {N} numbers with commas between them"))
}

fn pose(text: &str) -> Result<Camera> {
    let numbers: [f64; 12] = numbers(text)?;
    Ok(Camera::default().with_world_to_camera([0, 1, 2].map(|row| numbers.as_chunks().0[row]))?)
}
