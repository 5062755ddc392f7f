//! Release 1's public API. This file stops compiling if any of it goes or changes, so lines here are added to,
//! never changed.

#![allow(clippy::type_complexity, reason = "signatures are spelt out")]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use softshade::{
    Aids, Background, Camera, Canvas, Color, Comparison, Cull, DataImage, Error, Falloff, Filter, Hit, Light, Limits,
    Loaded, Loader, MAX_SIDE, Material, Mesh, MeshBuilder, NormalOptions, Normals, Object, PICTURE_REVISION, Picture,
    PixelFormat, Projection, Reflection, Renderer, Result, Scene, Shading, Shape, SimdLevel, Texture, Tolerance,
    Transform, Transparency, Triangle, Warning, Weighting, Wrap,
};

macro_rules! implement {
    ($($type:ty),+: $($bounds:tt)+) => {{
        fn holds<T: $($bounds)+>() {}
        $(holds::<$type>();)+
    }};
}

macro_rules! fields {
    ($type:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        $(let _: fn(&mut $type) -> &mut $kind = |value| &mut value.$field;)+
    };
}

macro_rules! signatures {
    ($($function:expr => $signature:ty;)+) => {
        $(let _: $signature = $function;)+
    };
}

// Each of these converts in one way only, so a parameter that takes it is still as general as it was.
struct Like<T>(T);

impl From<Like<[f64; 3]>> for [f64; 3] {
    fn from(like: Like<[f64; 3]>) -> Self {
        like.0
    }
}

impl From<Like<[f32; 3]>> for [f32; 3] {
    fn from(like: Like<[f32; 3]>) -> Self {
        like.0
    }
}

impl AsRef<Path> for Like<PathBuf> {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

type Vector = Like<[f64; 3]>;
type Name = Like<PathBuf>;
type Rgb = [f32; 3];
type Rows = [[f64; 4]; 3];

#[test]
fn traits() {
    implement!(Aids, Background, Camera, Canvas<'static>, Color, Comparison, Cull, DataImage<f32>, Error, Falloff,
        Filter, Hit, Light, Limits, Loaded, Loader, Material, Mesh, MeshBuilder, NormalOptions, Normals, Object,
        Picture, PixelFormat, Projection, Reflection, Renderer, Scene, Shading, Shape, SimdLevel, Texture, Tolerance,
        Transform, Transparency, Triangle, Warning, Weighting, Wrap: Debug + Send + Sync + Unpin + 'static);
    implement!(Aids, Background, Camera, Color, Comparison, Cull, DataImage<f32>, Falloff, Filter, Hit, Light, Limits,
        Loaded, Loader, Material, Mesh, MeshBuilder, NormalOptions, Normals, Object, Picture, PixelFormat, Projection,
        Reflection, Renderer, Scene, Shading, Shape, SimdLevel, Texture, Tolerance, Transform, Transparency, Triangle,
        Warning, Weighting, Wrap: UnwindSafe + RefUnwindSafe);
    implement!(Loaded, Loader, MeshBuilder, Normals, Object, Scene: Clone);
    implement!(Camera, DataImage<f32>, DataImage<Rgb>, DataImage<u32>, Light, Material, Texture: Clone + PartialEq);
    implement!(Mesh, Picture, Warning: Clone + Eq);
    implement!(Background, Color, Hit, NormalOptions, Projection, Tolerance, Transform, Transparency: Copy + PartialEq);
    implement!(Aids, Cull, Falloff, Filter, Limits, PixelFormat, Reflection, Shading, Shape, SimdLevel, Triangle,
        Weighting, Wrap: Copy + Eq);
    implement!(Mesh, Shading, Shape, Weighting: Hash);
    implement!(Aids, Camera, Cull, Falloff, Filter, Limits, Loader, Material, NormalOptions, Reflection, Renderer,
        Scene, Shading, SimdLevel, Tolerance, Transform, Transparency, Weighting, Wrap: Default);
    implement!(Cull, Falloff, Filter, Reflection, Shading, Shape, SimdLevel, Weighting, Wrap: FromStr<Err = Error> + Display);
    implement!(Background, Color: FromStr<Err = Error>);
    implement!(Comparison, Warning: Display);
    implement!(Error: std::error::Error);
    implement!(Color: From<Rgb>);
    implement!(Rgb, Background: From<Color>);
}

#[test]
fn fields() {
    fields!(Aids { wireframe: bool, normals: bool, backfaces: bool });
    fields!(Camera {
        position: Option<[f64; 3]>, target: Option<[f64; 3]>, up: [f64; 3], azimuth: Option<f64>, elevation: Option<f64>,
        zoom: f64, projection: Projection, near: Option<f64>, far: Option<f64>,
    });
    fields!(Hit {
        object: usize, face: usize, triangle: Option<usize>, weights: [f32; 3], position: [f64; 3], normal: [f32; 3],
        back: bool,
    });
    fields!(Limits { triangles: u64, objects: u64, texture_pixels: u64, unpacked_bytes: u64, node_depth: u64 });
    fields!(Loaded {
        scene: Scene, warnings: Vec<Warning>, files: Vec<PathBuf>, cameras: Vec<(String, Camera)>, lights: Vec<Light>,
    });
    fields!(Material {
        name: String, emission: Color, ambient: Option<Color>, diffuse: Color, specular: Color, shininess: f32,
        reflection: Reflection, metallic: f32, roughness: f32, metallic_roughness_map: Option<Texture>, unlit: bool,
        texture: Option<Texture>, vertex_colors: bool, specular_map: Option<Texture>, emission_map: Option<Texture>,
        normal_map: Option<Texture>, normal_scale: f32, opacity: f32, opacity_map: Option<Texture>,
        transparency: Transparency,
    });
    fields!(NormalOptions { crease_angle: Option<f64>, weighting: Option<Weighting> });
    fields!(Object {
        name: String, mesh: Mesh, materials: Vec<Arc<Material>>, transform: Transform, shading: Shading, cull: Cull,
        normals: NormalOptions, line_width: f32, point_size: f32,
    });
    fields!(Scene {
        size: [u32; 2], samples: u32, background: Background, camera: Camera, lights: Vec<Light>, key_light: [f64; 2],
        shadows: bool, objects: Vec<Object>, aids: Aids,
    });
    fields!(Texture { wrap: [Wrap; 2], filter: Filter, transform: [[f32; 3]; 2] });
    fields!(Tolerance { levels: u8, pixels: u64, flip: Option<f64> });
    fields!(Triangle { face: usize, vertices: [u32; 3] });
    fields!(Warning { path: PathBuf, message: String, count: usize });
}

#[test]
fn variants() {
    /// The words in order. A cast gives each variant's place, so that is held too.
    macro_rules! choices {
        ($type:ident: $($variant:ident),+ = $words:literal) => {
            assert_eq!([$($type::$variant.to_string()),+].join(" "), $words);
            assert!($words.split(' ').map(|word| word.parse::<$type>().unwrap()).eq([$($type::$variant),+]));
            assert!([$($type::$variant as usize),+].into_iter().enumerate().all(|(place, cast)| place == cast));
        };
    }
    choices!(Cull: None, Back = "none back");
    choices!(Falloff: None, Linear, Quadratic = "none linear quadratic");
    choices!(Filter: Trilinear, Nearest = "trilinear nearest");
    choices!(Reflection: BlinnPhong, Phong, Pbr = "blinn-phong phong pbr");
    choices!(Shading: Flat, Gouraud, Phong, Derivative, Normals = "flat gouraud phong derivative normals");
    choices!(Shape: Cube, Sphere, Torus, Cylinder, Plane, Slat = "cube sphere torus cylinder plane slat");
    choices!(SimdLevel: Auto, Avx512, Avx2, Baseline = "auto avx512 avx2 baseline");
    choices!(Weighting: Unique, Angle, Area = "unique angle area");
    choices!(Wrap: Repeat, Clamp, Mirror = "repeat clamp mirror");

    _ = [PixelFormat::Rgba8, PixelFormat::Bgra8];
    _ = [Background::Color(Color::BLACK), Background::Transparent];
    _ = [Transparency::Blend, Transparency::Cutout(0.5f32), Transparency::Opaque];
    _ = [
        Projection::Perspective { fov: 1f64 },
        Projection::Orthographic { height: Some(1f64) },
        Projection::Pinhole { fx: 1f64, fy: 1f64, cx: 1f64, cy: 1f64 },
    ];
    _ = |error: Error| match error {
        Error::Read { path, cause, .. } | Error::Write { path, cause, .. } => {
            drop::<(PathBuf, io::Error)>((path, cause))
        }
        Error::Malformed { path, line, cause, .. } => drop::<(PathBuf, Option<usize>, String)>((path, line, cause)),
        Error::TooLarge { path, limit, asked, allowed, .. } => {
            drop::<(PathBuf, &'static str, u64, u64)>((path, limit, asked, allowed));
        }
        Error::Invalid { setting, cause, .. } => drop::<(String, String)>((setting, cause)),
        _ => {}
    };
}

#[test]
fn constants() {
    const _: [u32; 2] = [MAX_SIDE, PICTURE_REVISION];
    const _: [Tolerance; 3] = [Tolerance::EXACT, Tolerance::new(1u8, 1u64), Tolerance::perceptual(1f64)];
    const COLORS: [Color; 4] = [Color::BLACK, Color::WHITE, Color::grey(0f32), Color::linear(1f32, 1f32, 1f32)];
    assert_eq!(COLORS[..2], COLORS[2..]);
    assert_eq!((Transform::IDENTITY, Tolerance::EXACT), Default::default());
}

#[test]
fn files_and_pictures() {
    signatures! {
        std::convert::identity => fn(Result<u8>) -> std::result::Result<u8, Error>;
        softshade::load => fn(Name) -> Result<Loaded>;
        softshade::write_whole => fn(Name, Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>) -> Result<()>;
        softshade::assert_golden => fn(&Picture, Name);
        softshade::assert_golden_within => fn(&Picture, Name, Tolerance);

        Loader::new => fn() -> Loader;
        Loader::with_template => fn(Loader, String) -> Loader;
        Loader::with_root => fn(Loader, String) -> Loader;
        Loader::with_limits => fn(Loader, Limits) -> Loader;
        Loader::load => fn(&Loader, Name) -> Result<Loaded>;
        Loader::load_bytes => fn(&Loader, Name, String) -> Result<Loaded>;
        Loaded::save_obj => fn(&Loaded, Name) -> Result<()>;

        Picture::new => fn([u32; 2]) -> Result<Picture>;
        Picture::open => fn(Name) -> Result<Picture>;
        Picture::size => fn(&Picture) -> [u32; 2];
        Picture::pixels => fn(&Picture) -> &[[u8; 4]];
        Picture::pixels_mut => fn(&mut Picture) -> &mut [[u8; 4]];
        Picture::pixel => fn(&Picture, u32, u32) -> [u8; 4];
        Picture::canvas => fn(&mut Picture) -> Canvas<'_>;
        Picture::save => fn(&Picture, Name) -> Result<()>;
        Picture::write_png => fn(&Picture, Box<dyn Write>) -> io::Result<()>;
        Canvas::new => fn(&'static mut [u8], [u32; 2], usize, PixelFormat) -> Result<Canvas<'static>>;
        Color::srgb => fn(u8, u8, u8) -> Color;

        DataImage::size => fn(&DataImage<Name>) -> [u32; 2];
        DataImage::values => fn(&DataImage<Name>) -> &[Name];
        DataImage::into_values => fn(DataImage<Name>) -> Vec<Name>;
        DataImage::<f32>::save => fn(&DataImage<f32>, Name) -> Result<()>;
        DataImage::<Rgb>::save => fn(&DataImage<Rgb>, Name) -> Result<()>;
        DataImage::<u32>::save => fn(&DataImage<u32>, Name) -> Result<()>;

        Comparison::new => fn(Picture, Picture, Tolerance) -> Comparison;
        Comparison::of_files => fn(Name, String, Tolerance) -> Result<Comparison>;
        Comparison::with_golden => fn(Name, Picture, Tolerance) -> Result<Comparison>;
        Comparison::matches => fn(&Comparison) -> bool;
        Comparison::expected => fn(&Comparison) -> &Picture;
        Comparison::actual => fn(&Comparison) -> &Picture;
        Comparison::differing_pixels => fn(&Comparison) -> u64;
        Comparison::pixels_over => fn(&Comparison, u8) -> u64;
        Comparison::max_difference => fn(&Comparison) -> u8;
        Comparison::region => fn(&Comparison) -> Option<[[u32; 2]; 2]>;
        Comparison::changed_revision => fn(&Comparison) -> Option<[u32; 2]>;
        Comparison::diff_picture => fn(&Comparison) -> Picture;
        Comparison::flip_mean => fn(&Comparison) -> Option<f64>;
        Comparison::flip_picture => fn(&Comparison) -> Option<Picture>;
    }
}

#[test]
fn meshes() {
    signatures! {
        Mesh::new => fn(&[[f32; 3]], &[[u32; 3]]) -> Result<Mesh>;
        Mesh::builder => fn(&[[f32; 3]]) -> MeshBuilder;
        Mesh::with_positions => fn(&Mesh, &[[f32; 3]]) -> Result<Mesh>;
        |mesh| Box::new(mesh.positions()) => fn(&Mesh) -> Box<dyn ExactSizeIterator<Item = [f64; 3]> + Send + '_>;
        |mesh| Box::new(mesh.triangles()) => fn(&Mesh) -> Box<dyn ExactSizeIterator<Item = Triangle> + Send + '_>;
        Mesh::triangle_count => fn(&Mesh) -> usize;
        Mesh::normals => fn(&Mesh, NormalOptions) -> Result<Normals>;
        MeshBuilder::faces::<Vec<u32>> => fn(MeshBuilder, Option<Vec<u32>>) -> MeshBuilder;
        MeshBuilder::normals => fn(MeshBuilder, &[[f32; 3]]) -> MeshBuilder;
        MeshBuilder::uvs => fn(MeshBuilder, &[[f32; 2]]) -> MeshBuilder;
        MeshBuilder::colors => fn(MeshBuilder, &[[f32; 4]]) -> MeshBuilder;
        MeshBuilder::materials => fn(MeshBuilder, &[u16]) -> MeshBuilder;
        MeshBuilder::build => fn(MeshBuilder) -> Result<Mesh>;
        Normals::at => fn(&Normals, usize, Like<[f32; 3]>) -> [f32; 3];
        NormalOptions::with_crease_angle => fn(NormalOptions, f64) -> NormalOptions;
        NormalOptions::with_weighting => fn(NormalOptions, Weighting) -> NormalOptions;
        Shape::mesh => fn(Shape) -> Mesh;
        Shape::mesh_with_segments => fn(Shape, [u32; 2]) -> Result<Mesh>;
    }
}

#[test]
fn scenes_and_the_renderer() {
    signatures! {
        Scene::new => fn(Option<Object>) -> Scene;
        Scene::bounds => fn(&Scene) -> Option<[[f64; 3]; 2]>;
        Scene::fitted_camera => fn(&Scene) -> Result<Camera>;
        Scene::turntable => fn(&Scene, usize) -> Result<Vec<Camera>>;
        Scene::world_to_camera => fn(&Scene) -> Result<Rows>;
        Scene::intrinsics => fn(&Scene) -> Result<Option<[f64; 4]>>;
        Scene::validate => fn(&Scene) -> Result<()>;

        Camera::look_at => fn(Vector, [f64; 3]) -> Camera;
        Camera::look_at => fn([f64; 3], Vector) -> Camera;
        Camera::with_world_to_camera => fn(Camera, Rows) -> Result<Camera>;
        Camera::orbited => fn(&Camera, f64) -> Camera;

        Light::ambient => fn() -> Light;
        Light::directional => fn(Vector) -> Light;
        Light::point => fn(Vector) -> Light;
        Light::spot => fn(Vector, Vector, [f64; 2]) -> Light;
        Light::with_color => fn(Light, Rgb) -> Light;
        Light::with_intensity => fn(Light, f32) -> Light;
        Light::with_falloff => fn(Light, Falloff) -> Light;
        Light::with_shadows => fn(Light, bool) -> Light;

        Material::matte => fn(Rgb) -> Material;
        Material::matte => fn(Color) -> Material;
        Material::studio => fn() -> Material;
        Material::textured => fn(Texture) -> Material;
        Material::with_highlight => fn(Material, Rgb, f32) -> Material;
        Texture::new => fn(Picture) -> Texture;
        Texture::open => fn(Name) -> Result<Texture>;

        Object::new => fn(Mesh) -> Object;
        Object::with_material => fn(Object, Material) -> Object;
        Object::with_material => fn(Object, Arc<Material>) -> Object;
        Object::with_transform => fn(Object, Transform) -> Object;
        Object::with_shading => fn(Object, Shading) -> Object;
        Object::vertex_count => fn(&Object) -> Result<usize>;

        Transform::from_rows => fn(Rows) -> Transform;
        Transform::scaled => fn(Transform, Vector) -> Transform;
        Transform::rotated => fn(Transform, Vector) -> Transform;
        Transform::translated => fn(Transform, Vector) -> Transform;
        Transform::then => fn(Transform, Transform) -> Transform;
        Transform::apply => fn(&Transform, Vector) -> [f64; 3];

        Renderer::new => fn() -> Renderer;
        Renderer::with_simd => fn(SimdLevel) -> Result<Renderer>;
        Renderer::simd => fn(&Renderer) -> SimdLevel;
        Renderer::render => fn(&mut Renderer, &Scene) -> Result<Picture>;
        Renderer::render_into => fn(&mut Renderer, &Scene, Canvas<'_>) -> Result<()>;
        Renderer::prepare => fn(&mut Renderer, &Scene) -> Result<()>;
        Renderer::depth => fn(&mut Renderer, &Scene) -> Result<DataImage<f32>>;
        Renderer::normals => fn(&mut Renderer, &Scene) -> Result<DataImage<[f32; 3]>>;
        Renderer::object_ids => fn(&mut Renderer, &Scene) -> Result<DataImage<u32>>;
        Renderer::face_ids => fn(&mut Renderer, &Scene) -> Result<DataImage<u32>>;
        Renderer::pick => fn(&mut Renderer, &Scene, [u32; 2]) -> Result<Option<Hit>>;
    }
}
