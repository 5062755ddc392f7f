//! A shader with its uniforms' values, for one view and one object.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use glam::{DAffine3, DMat4, DVec2, DVec4};

use crate::error::{Error, Result};
use crate::picture::{Encoding, Picture};
use crate::render::eye_space::EyeSpace;
use crate::render::surface::sampler::{Reading, Sampler};
use crate::scene::{Camera, Material, Texture, Transform, Uniform};
use crate::shader::{Kernel, Program, Shader, TIME};

/// The uniforms that a view sets, as in OpenGL.
#[derive(Clone, Copy, Default)]
pub(crate) struct ViewUniforms {
    pub view: DAffine3,
    pub projection: DMat4,
    pub resolution: [u32; 2],
    time: f64,
}

impl ViewUniforms {
    pub fn new(eye: &EyeSpace, camera: &Camera, time: f64) -> Self {
        /// Nothing is clipped at limits that the camera lacks. They lie so many times nearer and farther than what is seen.
        const RANGE: f64 = 128.0;
        let far = camera.far.unwrap_or(RANGE * eye.unit.max(camera.near.unwrap_or(0.0)));
        let near = camera.near.unwrap_or(if eye.perspective { eye.unit.min(far) / RANGE } else { 0.0 });
        let half = DVec2::from(eye.size.map(f64::from)) * DVec2::new(0.5, -0.5);
        let (scale, centre) = (eye.focal / half, eye.centre / half + DVec2::new(-1.0, 1.0));
        let (sum, span) = (near + far, near - far);
        let [scale_z, offset] = match eye.perspective {
            true => [DVec4::new(-centre.x, -centre.y, sum / span, -1.0), DVec4::Z * 2.0 * near * far / span],
            false => [DVec4::Z * 2.0 / span, DVec4::new(centre.x, centre.y, sum / span, 1.0)],
        };
        let scale = scale / if eye.perspective { 1.0 } else { eye.unit };
        Self {
            view: DAffine3::from_mat3_translation(eye.rotation, eye.rotation * -eye.position),
            projection: DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, scale_z, offset),
            resolution: eye.size,
            time,
        }
    }

    /// Row by row.
    fn numbers(&self, name: &str, model: &Transform) -> Option<Vec<f64>> {
        let rows = |matrix: DMat4| matrix.transpose().to_cols_array().into();
        Some(match name {
            "model" => rows(model.0.into()),
            "view" => rows(self.view.into()),
            "projection" => rows(self.projection),
            "normal_matrix" => {
                let to_eye = Transform(self.view * model.0);
                to_eye
                    .inverse()
                    .map_or(to_eye.for_normals().transpose(), |inverse| inverse.0.matrix3)
                    .to_cols_array()
                    .into()
            }
            "resolution" | "iResolution" | "u_resolution" => self.resolution.map(f64::from).into(),
            _ if TIME.contains(&name) => vec![self.time],
            _ => return None,
        })
    }
}

pub(crate) struct Binding {
    pub program: Arc<Program>,
    /// For the program's two kernels.
    kernels: [UniformRows; 2],
    /// Those that are read.
    pub(super) samplers: Vec<Option<(Sampler, Texture)>>,
    /// The line of a loop that did not end, plus 1.
    pub(super) stuck_at: AtomicU32,
}

pub(super) struct UniformRows {
    /// Tells a machine whether it holds them already.
    pub id: u64,
    pub rows: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub(crate) struct BoundKernel<'a> {
    pub(super) binding: &'a Binding,
    pub kernel: &'a Kernel,
    pub(super) uniforms: &'a UniformRows,
}

impl Binding {
    pub fn new(Shader(program): &Shader, material: &Material, model: &Transform, view: &ViewUniforms) -> Self {
        static BOUND: AtomicU64 = AtomicU64::new(1);
        let mut slots = vec![0; program.interface.slots];
        for uniform in &program.interface.uniforms {
            slots[uniform.slots()].iter_mut().zip(&uniform.defaults).for_each(|(slot, &bits)| *slot = bits);
            let given = if let Some(Uniform::Numbers(given)) = material.uniforms.get(&uniform.name) {
                Some(given.clone())
            } else {
                None
            };
            let of_view =
                || view.numbers(&uniform.name, model).filter(|numbers| numbers.len() <= uniform.slots().len());
            given.or_else(of_view).into_iter().for_each(|numbers| uniform.store(&numbers, &mut slots));
        }
        let sampler = |((name, first_slot), &is_read): (&(String, usize), &bool)| {
            let white = || Texture::new(Picture::from_parts([1, 1], vec![[u8::MAX; 4]]));
            let texture = material.picture_for(name).cloned().unwrap_or_else(white);
            slots[*first_slot..][..2].copy_from_slice(&texture.picture().size().map(|side| (side as f32).to_bits()));
            let color = [0, 1, 2].map(|part| Reading { texture: &texture, encoding: Encoding::Displayed, part });
            let alpha = texture.image.is_translucent().then_some(Reading { encoding: Encoding::Alpha, ..color[0] });
            is_read
                .then(|| Sampler::new(&Vec::from_iter(color.into_iter().chain(alpha))))
                .map(|sampler| (sampler, texture.clone()))
        };
        let samplers = program.interface.samplers.iter().zip(&program.reads_sampler).map(sampler).collect();
        let rows = |kernel: &Kernel| UniformRows { id: BOUND.fetch_add(1, Relaxed), rows: kernel.uniform_rows(&slots) };
        let kernels = [rows(&program.main), rows(&program.coverage)];
        Self { program: program.clone(), kernels, samplers, stuck_at: AtomicU32::new(0) }
    }

    pub fn main(&self) -> BoundKernel<'_> {
        BoundKernel { binding: self, kernel: &self.program.main, uniforms: &self.kernels[0] }
    }

    pub fn coverage(&self) -> BoundKernel<'_> {
        BoundKernel { binding: self, kernel: &self.program.coverage, uniforms: &self.kernels[1] }
    }

    /// After it has run.
    pub fn check(&self) -> Result<()> {
        let cause = "has a loop that does not end: it was stopped after some millions of steps for one pixel or vertex";
        let stuck = |line: u32| Err(Error::malformed(self.program.name.as_ref(), line as usize, cause));
        self.stuck_at.load(Relaxed).checked_sub(1).map_or(Ok(()), stuck)
    }
}
