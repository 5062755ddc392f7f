//! Running vertex shaders.
//!
//! Their clip coordinates are taken back into the mesh's space, and make a new mesh that holds the varyings too. From
//! there on it is an object like any other, so bounds, shadows, data and picking all see it where it has been put.

use glam::{DMat4, DVec4, Vec3};

use super::surface::{Binding, Machine, ViewUniforms};
use crate::error::Result;
use crate::mesh::{NormalOptions, VertexList, Weighting};
use crate::parallel;
use crate::scene::{Attribute, Material, Object, Shading, Transform};
use crate::shader::{Input, POSITION, WIDTH};
use crate::simd::*;

/// `reads_normals` tells whether any output but colour does.
pub(super) fn moved(
    cpu: Cpu,
    object: &Object,
    list: &VertexList,
    view: &ViewUniforms,
    reads_normals: bool,
) -> Result<Object> {
    let transform = if object.transform.inverse().is_some() { object.transform } else { Transform::IDENTITY };
    let to_mesh = DMat4::from_translation(-list.mesh.0.origin) * DMat4::from((view.view * transform.0).inverse());
    let varying_count = |material: &Material| material.shader.as_ref().map_or(0, |it| it.0.interface.varyings.len());
    let groups = object.materials.iter().map(|material| (1 + varying_count(material)).div_ceil(4)).max().unwrap_or(1);
    let (mut positions, mut varyings) =
        (list.mesh.0.positions.clone(), vec![[1.0; 4]; groups * list.mesh.0.positions.len()]);

    for (number, vertices) in &list.materials {
        let material = object.material(*number);
        let Some(shader) = &material.vertex_shader else { continue };
        let wanted =
            material.shader.iter().flat_map(|it| &it.0.interface.varyings).map(|it| (it.name.as_str(), it.part));
        let wanted = (0..4).map(|part| (POSITION, part)).chain(wanted);
        let stage = VertexShading {
            binding: Binding::new(shader, material, &object.transform, view),
            outputs: wanted.filter_map(|(name, part)| shader.0.output_of(name, part)).collect(),
            list,
            to_eye: view.projection.inverse(),
            to_mesh,
        };
        let run = parallel::run_length(vertices.len()).next_multiple_of(WIDTH * LANES);
        let runs = positions[vertices.clone()]
            .chunks_mut(run)
            .zip(varyings[groups * vertices.start..groups * vertices.end].chunks_mut(groups * run));
        parallel::for_each((vertices.start..).step_by(run).zip(runs), |(first, (positions, varyings))| {
            dispatch!(cpu, simd => stage.shade(simd, first, positions, varyings));
        });
        stage.binding.check()?;
    }
    // Those that the mesh had do not follow its new shape.
    let normals =
        NormalOptions { weighting: object.normals.weighting.or(Some(Weighting::default())), ..object.normals };
    let shading = if object.has_only_shaders() && !reads_normals { Shading::Flat } else { object.shading };
    let mesh = list.mesh.with_varyings(positions, varyings);
    Ok(Object { mesh, transform, normals, shading, color_by: None, ..object.clone() })
}

struct VertexShading<'a> {
    binding: Binding,
    /// The clip coordinates, and then the fragment shader's varyings.
    outputs: Vec<usize>,
    list: &'a VertexList,
    to_eye: DMat4,
    to_mesh: DMat4,
}

impl VertexShading<'_> {
    #[simd]
    fn shade<S: Simd>(&self, simd: S, first: usize, positions: &mut [Vec3], varyings: &mut [Float4]) {
        let (kernel, mut machine) = (self.binding.main(), Machine::default());
        let (per_vertex, attributes) = (4 * varyings.len() / positions.len(), &self.binding.program.interface.varyings);
        let attributes = Vec::from_iter(attributes.iter().map(|it| (Attribute::named(&it.name), it.part as usize)));
        machine.bind(kernel);
        let batches =
            positions.chunks_mut(WIDTH * LANES).zip(varyings.as_flattened_mut().chunks_mut(WIDTH * LANES * per_vertex));
        for (first, (positions, varyings)) in (first..).step_by(WIDTH * LANES).zip(batches) {
            let vectors = positions.len().div_ceil(LANES);
            for (&(input, _, row), vector) in
                kernel.kernel.inputs.iter().flat_map(|it| (0..vectors).map(move |vector| (it, vector)))
            {
                let mut lanes = Stored([if input == Input::Covered { f32::from_bits(u32::MAX) } else { 0.0 }; LANES]);
                if let Input::Varying(nth) = input
                    && let (Some(attribute), part) = attributes[nth as usize]
                {
                    for (lane, value) in lanes.0.iter_mut().enumerate() {
                        *value = self.list.attributes[first + (vector * LANES + lane).min(positions.len() - 1)]
                            [attribute as usize][part];
                    }
                }
                machine.write(row, vector, lanes.load(simd));
            }
            machine.run(simd, kernel, vectors);
            for (vector, (positions, varyings)) in
                positions.chunks_mut(LANES).zip(varyings.chunks_mut(LANES * per_vertex)).enumerate()
            {
                let clip = unrolled!(4, |part| machine
                    .read(simd, kernel.kernel.outputs[self.outputs[part]], vector)
                    .to_array());
                for (lane, (position, own)) in positions.iter_mut().zip(varyings.chunks_mut(per_vertex)).enumerate() {
                    (*position, own[0]) =
                        self.unprojected(DVec4::from(unrolled!(4, |part| f64::from(clip[part][lane]))));
                }
                for (place, &output) in (1..).zip(&self.outputs[4..]) {
                    let lanes = machine.read(simd, kernel.kernel.outputs[output], vector).to_array();
                    varyings.chunks_mut(per_vertex).zip(lanes).for_each(|(own, value)| own[place] = value);
                }
            }
        }
    }

    /// A point, and its weight in interpolation. That is 1 unless the shader has chosen a depth apart from its w.
    #[inline(always)]
    fn unprojected(&self, clip: DVec4) -> (Vec3, f32) {
        // The triangles at the eye itself are seen edge on.
        let eye = if clip.is_finite() { self.to_eye * clip } else { DVec4::W };
        let rounding = 1e-6 * (self.to_eye.row(3).abs().dot(clip.abs()));
        let weight = if (eye.w - 1.0).abs() > rounding && eye.w > 1e-9 { eye.w.recip() } else { 1.0 };
        let position = self.to_mesh.transform_point3(eye.truncate() * weight).as_vec3();
        (position.clamp(Vec3::splat(-1e15), Vec3::splat(1e15)), weight as f32)
    }
}
