//! What a context copies from its model. Most of a robot's meshes are for collisions and never drawn, so each asset is
//! made when a geom first shows it.

use std::collections::HashMap;
use std::sync::OnceLock;

use glam::{DVec3, Vec2, Vec3};
use pyo3::prelude::*;
use softshade::{Mesh, Picture, Texture};
use softshade_core::lazy::made_once;
use softshade_core::mesh::{CornerAttribute, Faces};
use softshade_core::picture::srgb_to_linear;

use super::arrays::Rows;
use super::records::kind;

/// Nothing is drawn of one that cannot be made, as of a mesh with no faces.
pub struct Lazy<T> {
    made: OnceLock<Option<T>>,
    make: Box<dyn Fn() -> softshade::Result<T> + Send + Sync>,
}

impl<T> Lazy<T> {
    pub fn new(make: impl Fn() -> softshade::Result<T> + Send + Sync + 'static) -> Self {
        Self { made: OnceLock::new(), make: Box::new(make) }
    }

    pub fn get(&self) -> Option<&T> {
        made_once(&self.made, || (self.make)().ok()).as_ref()
    }

    pub fn is_made(&self) -> bool {
        self.made.get().is_some()
    }
}

#[derive(Default)]
pub struct Assets {
    /// By a geom's type and `dataid`, or a skin's number.
    pub meshes: HashMap<(i32, i32), Lazy<Mesh>>,
    /// Each with its `mjtTexture`.
    pub textures: HashMap<i32, (i32, Lazy<Texture>)>,
    /// Each material's texture, whether that is uniform, and its repeats.
    pub materials: Vec<(i32, bool, [f32; 2])>,
}

impl Assets {
    pub const FLAT_TEXTURE: i32 = 0;
    const SKYBOX: i32 = 2;

    pub fn mesh(&self, kind: i32, dataid: i32) -> Option<&Lazy<Mesh>> {
        self.meshes.get(&(if kind == kind::SDF { kind::MESH } else { kind }, dataid))
    }

    pub fn skybox(&self) -> Option<&Texture> {
        self.textures.iter().filter(|(_, (kind, _))| *kind == Self::SKYBOX).min_by_key(|(id, _)| **id)?.1.1.get()
    }
}

/// Each corner has a vertex, and may have a normal and texture coordinates, by numbers of their own.
#[derive(FromPyObject)]
pub struct Triangles(Rows<[f32; 3]>, Rows<u32>, Rows<[f32; 3]>, Rows<u32>, Rows<[f32; 2]>, Rows<u32>);

impl Triangles {
    /// Without texture coordinates, a corner whose normal strays from its face's takes the face's.
    pub fn mesh(&self) -> softshade::Result<Mesh> {
        const LEAST_COSINE: f32 = 0.8;
        let Self(Rows(positions), Rows(corners), Rows(normals), Rows(normal_of), Rows(uvs), Rows(uv_of)) = self;
        let positions = Vec::from_iter(positions.iter().copied().map(Vec3::from));
        let is_sound = corners.iter().all(|&vertex| positions.get(vertex as usize).is_some_and(|at| at.is_finite()));
        softshade_core::error::require(is_sound, "a mesh", "must have finite vertices")?;

        let mut faces = Faces::from_polygons(corners.as_chunks::<3>().0);
        let mut shading =
            CornerAttribute { values: Vec::from_iter(normals.iter().copied().map(Vec3::from)), of_corner: Vec::new() };
        for (face, vertices) in corners.as_chunks::<3>().0.iter().enumerate() {
            let [a, b, c] = vertices.map(|vertex| positions[vertex as usize]);
            let (of_face, mut added) = ((b - a).cross(c - a).normalize_or(Vec3::Z), None);
            for corner in 3 * face..3 * face + 3 {
                let stands = |&&own: &&u32| {
                    normals
                        .get(own as usize)
                        .is_some_and(|&own| !uvs.is_empty() || of_face.dot(own.into()) >= LEAST_COSINE)
                };
                let add = || {
                    shading.values.push(of_face);
                    shading.values.len() as u32 - 1
                };
                let number =
                    normal_of.get(corner).filter(stands).copied().unwrap_or_else(|| *added.get_or_insert_with(add));
                shading.of_corner.push(number);
            }
        }
        faces.uvs = match uvs.is_empty() {
            true => faces.per_vertex(positions.iter().map(|position| position.truncate()).collect()),
            false => {
                CornerAttribute { values: uvs.iter().copied().map(Vec2::from).collect(), of_corner: uv_of.clone() }
            }
        };
        (faces.normals, faces.trusts_normals) = (shading, true);
        Mesh::from_faces(DVec3::ZERO, positions, faces)
    }
}

/// OpenGL takes an sRGB picture to linear light, and MuJoCo then shows that as it is.
pub fn texture(size: [u32; 2], channels: usize, is_srgb: bool, bytes: &[u8]) -> softshade::Result<Texture> {
    let shown: [u8; 256] = std::array::from_fn(|level| (255.0 * srgb_to_linear(level as f32 / 255.0) + 0.5) as u8);
    let mut pixels: Vec<[u8; 4]> = match channels {
        3 => bytes.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect(),
        _ => bytes.as_chunks().0.to_vec(),
    };
    if is_srgb {
        pixels.iter_mut().flat_map(|pixel| &mut pixel[..3]).for_each(|level| *level = shown[usize::from(*level)]);
    }
    softshade_core::error::require(
        pixels.len() == size[0] as usize * size[1] as usize && !pixels.is_empty(),
        "a texture",
        "must have pixels",
    )?;
    Ok(Texture::new(Picture::from_parts(size, pixels)))
}
