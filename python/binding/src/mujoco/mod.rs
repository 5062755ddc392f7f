//! The native half of `softshade.mujoco`: what MuJoCo's OpenGL renderer would draw, as a scene with fixed-function light.
//!
//! A context copies its model's [`assets`]. For each frame, the [`stage`] turns the [`records`] of an `mjvScene` into
//! objects, of [`shapes`] and [`deformables`] with [`materials`], under [`lights`]. That is a [`shot`].

mod arrays;
mod assets;
mod deformables;
mod lights;
mod materials;
mod records;
mod shapes;
mod sheets;
mod shot;
mod stage;

use std::sync::Mutex;

use numpy::PyReadwriteArray1;
use pyo3::prelude::*;
use softshade::Renderer;

use crate::error::Result;
use crate::pool::{self, lock};
use arrays::Rows;
use assets::{Assets, Lazy, Triangles};
use deformables::{Flex, Skin, SkinFaces};
use records::{Flags, Frustum, Geom, GivenLayout, Lamp, Layout, Visual, kind, vector};
use shot::Shot;
use stage::{Given, Stage};

#[pyclass(frozen, module = "softshade._native")]
pub struct MujocoContext {
    geoms: Layout,
    lamps: Layout,
    stage: Mutex<Stage>,
    /// With memory for a picture.
    renderer: Mutex<(Renderer, Vec<[u8; 4]>)>,
}

#[pyclass(frozen, module = "softshade._native")]
pub struct MujocoShot(Mutex<Shot>);

#[pymethods]
impl MujocoContext {
    #[new]
    fn new(
        visual: Visual,
        layouts: [GivenLayout; 2],
        materials: Vec<(i32, bool, [f32; 2])>,
        skins: Vec<SkinFaces>,
    ) -> Self {
        let ([geoms, lamps], assets) = (layouts, Assets { materials, ..Assets::default() });
        let (stage, renderer) = (Stage::new(visual, assets, skins).into(), Mutex::default());
        Self { geoms: Geom::layout(geoms), lamps: Lamp::layout(lamps), stage, renderer }
    }

    fn set_mesh(&self, dataid: i32, triangles: Triangles) {
        lock(&self.stage).assets.meshes.insert((kind::MESH, dataid), Lazy::new(move || triangles.mesh()));
    }

    fn set_plane(&self, dataid: i32, lines: [Vec<f32>; 2], half_size: [f32; 2]) {
        let Stage { visual, assets, .. } = &mut *lock(&self.stage);
        let visual = visual.clone();
        assets.meshes.insert((kind::PLANE, dataid), Lazy::new(move || shapes::plane(&lines, half_size, &visual)));
    }

    fn set_height_field(&self, dataid: i32, heights: Rows<f32>, counts: [usize; 2], size: [f32; 4]) {
        let Stage { visual, assets, .. } = &mut *lock(&self.stage);
        let (visual, is_sound) =
            (visual.clone(), counts[0].min(counts[1]) > 1 && heights.0.len() == counts[0] * counts[1]);
        let make = move || shapes::height_field(&heights.0, counts, size, &visual);
        assets.meshes.extend(is_sound.then(|| ((kind::HFIELD, dataid), Lazy::new(make))));
    }

    fn set_texture(&self, id: i32, kind: i32, size: [u32; 2], channels: usize, is_srgb: bool, bytes: Rows<u8>) {
        let Stage { assets, materials, .. } = &mut *lock(&self.stage);
        assets.textures.insert(id, (kind, Lazy::new(move || assets::texture(size, channels, is_srgb, &bytes.0))));
        *materials = Default::default();
    }

    /// `records` are the bytes of the geoms and of the lights. Also names what cannot be drawn of them.
    fn shot(
        &self,
        py: Python<'_>,
        records: (&[u8], &[u8]),
        deformables: (Vec<Flex>, Vec<Skin>),
        flags: Flags,
        camera: ([f32; 3], Frustum),
        size: [u32; 2],
    ) -> Result<(MujocoShot, Vec<String>)> {
        let (geoms, lamps) = (Geom::read_all(records.0, &self.geoms), Lamp::read_all(records.1, &self.lamps));
        let is_known =
            |geom: &&Geom| matches!(geom.r#type, kind::PLANE..=kind::SDF | kind::ARROW..=kind::DISC | kind::NONE);
        let mut left_out = Vec::from_iter(
            geoms.iter().filter(|geom| !is_known(geom)).map(|geom| format!("geoms of type {}", geom.r#type)),
        );
        left_out.extend((!flags.segment && geoms.iter().any(|geom| geom.label != 0)).then(|| "text labels".into()));
        let ((flexes, skins), (head, frustum)) = (deformables, camera);
        let given = Given { geoms, lamps, flexes, skins, flags, head: vector(head) };
        let shot = pool::run(py, || lock(&self.stage).shot(&given, frustum, size))?;
        Ok((MujocoShot(shot.into()), left_out))
    }

    /// Each array has the shot's size.
    fn draw(
        &self,
        py: Python<'_>,
        shot: &MujocoShot,
        mut rgb: Option<PyReadwriteArray1<'_, u8>>,
        mut depth: Option<PyReadwriteArray1<'_, f32>>,
    ) -> Result<()> {
        let rgb = rgb.as_mut().map(|array| array.as_slice_mut()).transpose().map_err(PyErr::from)?;
        let depth = depth.as_mut().map(|array| array.as_slice_mut()).transpose().map_err(PyErr::from)?;
        pool::run(py, || {
            let (mut shot, (renderer, rgba)) = (lock(&shot.0), &mut *lock(&self.renderer));
            rgb.map_or(Ok(()), |rgb| shot.color(renderer, rgba, rgb.as_chunks_mut().0))?;
            depth.map_or(Ok(()), |depth| shot.depth(renderer, depth))
        })
    }
}
