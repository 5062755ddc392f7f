//! What the tests share.

use std::fs;
use std::path::PathBuf;

use softshade::{
    Camera, Color, Loaded, Material, Mesh, Object, Output, Picture, Projection, Renderer, Scene, SimdLevel,
};

pub fn render(scene: &Scene) -> Picture {
    Renderer::new().render(scene).unwrap()
}

/// At every SIMD level that this CPU has, each with another number of threads, and so another size of tile.
#[track_caller]
pub fn assert_same_everywhere(scene: &Scene) {
    let expected = render(scene);
    for (level, threads) in [SimdLevel::Auto, SimdLevel::Avx2, SimdLevel::Baseline].into_iter().zip([1, 3, 7]) {
        let mut renderer = Renderer::with_simd(level).unwrap_or_default();
        // A copy has nothing prepared.
        let copy = Scene::from_bytes(&scene.to_bytes()).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| renderer.render(&copy)).unwrap() == expected, "{level} on {threads} threads");
    }
}

/// The 8-bit sRGB level of a linear value, unrounded.
pub fn level(linear: f64) -> f64 {
    let linear = linear.clamp(0.0, 1.0);
    255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn linear(level: u8) -> f64 {
    let encoded = f64::from(level) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Holds a pixel to the nearest level of a linear colour.
#[track_caller]
pub fn assert_pixel(pixel: [u8; 4], expected: [f64; 3]) {
    let levels = expected.map(level);
    assert!((0..3).all(|part| (f64::from(pixel[part]) - levels[part]).abs() <= 0.55), "{pixel:?} is not {levels:.2?}");
}

pub fn middle(picture: &Picture) -> [u8; 4] {
    picture.pixel(picture.size()[0] / 2, picture.size()[1] / 2)
}

/// How many pixels differ by more than `levels` in some channel.
pub fn count_differences(a: &Picture, b: &Picture, levels: u8) -> usize {
    assert_eq!(a.size(), b.size());
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| (0..4).any(|part| a[part].abs_diff(b[part]) > levels)).count()
}

/// A rectangle at height `z` that faces +Z.
pub fn rectangle([left, bottom]: [f32; 2], [right, top]: [f32; 2], z: f32) -> Mesh {
    let corners = [[left, bottom, z], [right, bottom, z], [right, top, z], [left, top, z]];
    Mesh::builder(&corners)
        .faces([[0, 1, 2, 3]])
        .uvs(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
        .build()
        .unwrap()
}

/// A material that shows this colour under any light.
pub fn glowing(color: impl Into<Color>) -> Material {
    let mut material = Material::matte(Color::BLACK);
    material.emission = color.into();
    material
}

/// One sample per pixel on black, looking down -Z from z = 10, one unit to a pixel, with the origin in the middle.
pub fn flat_view(size: [u32; 2], objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new(objects);
    (scene.size, scene.samples, scene.background) = (size, 1, Color::BLACK.into());
    scene.camera = Camera::look_at([0.0, 0.0, 10.0], [0.0; 3]);
    scene.camera.projection = Projection::Orthographic { height: Some(size[1].into()) };
    scene
}

/// A temporary folder of files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    pub fn load(&self, name: &str) -> Loaded {
        softshade::load(self.path(name)).unwrap()
    }

    /// A small picture of a file, which must not be blank.
    #[track_caller]
    pub fn picture(&self, name: &str) -> Picture {
        let mut scene = self.load(name).scene;
        scene.size = [64, 48];
        let picture = render(&scene);
        assert!(picture.pixels().iter().any(|&pixel| pixel != picture.pixel(0, 0)), "{name} is blank");
        picture
    }

    /// The message with which a file is refused, without the folder's own path.
    #[track_caller]
    pub fn refusal(&self, name: &str) -> String {
        let message = softshade::load(self.path(name)).expect_err("it should be refused").to_string();
        message.replace(&*self.path("").to_string_lossy(), "")
    }
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} should mention {parts:?}");
}

/// One of the scenes under `scenes/`.
pub fn gallery(name: &str) -> Scene {
    softshade::load(format!("scenes/{name}.toml")).unwrap().scene
}

/// In degrees.
pub fn angle_between(a: impl Into<glam::Vec3>, b: impl Into<glam::Vec3>) -> f64 {
    let (a, b) = (a.into().as_dvec3(), b.into().as_dvec3());
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The position and normal at each corner of each triangle.
pub fn corners(mesh: &Mesh, options: softshade::NormalOptions) -> Vec<(glam::Vec3, glam::Vec3)> {
    let (positions, normals) = (mesh.positions().collect::<Vec<_>>(), mesh.normals(options).unwrap());
    let corner = |nth, vertex: u32, weights: glam::Vec3| {
        (glam::DVec3::from(positions[vertex as usize]).as_vec3(), normals.at(nth, weights).into())
    };
    let of_triangle = |(nth, triangle): (usize, softshade::Triangle)| {
        [0, 1, 2].map(|which| corner(nth, triangle.vertices[which], glam::Vec3::AXES[which]))
    };
    mesh.triangles().enumerate().flat_map(of_triangle).collect()
}

/// One data output of a scene's own view, row by row.
pub trait Data {
    fn data<T: bytemuck::Pod>(&mut self, scene: &Scene, output: Output) -> Vec<T>;

    fn depths(&mut self, scene: &Scene) -> Vec<f32> {
        self.data(scene, Output::Depth)
    }

    fn normals(&mut self, scene: &Scene) -> Vec<[f32; 3]> {
        self.data(scene, Output::Normals)
    }

    fn ids(&mut self, scene: &Scene) -> Vec<u32> {
        self.data(scene, Output::Ids)
    }

    fn faces(&mut self, scene: &Scene) -> Vec<u32> {
        self.data(scene, Output::Faces)
    }
}

impl Data for Renderer {
    fn data<T: bytemuck::Pod>(&mut self, scene: &Scene, output: Output) -> Vec<T> {
        bytemuck::pod_collect_to_vec(self.render_images(scene, &[scene.view()], &[output]).unwrap()[0][0].bytes())
    }
}

pub fn widened(positions: &[[f32; 3]]) -> Vec<[f64; 3]> {
    positions.iter().map(|position| position.map(f64::from)).collect()
}
