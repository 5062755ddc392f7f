//! A fragment shader's inputs: planes from triangles' corners, and values from those planes.

use glam::{DMat4, DVec3, Mat3, Vec3};

use super::binding::{Binding, BoundKernel, ViewUniforms};
use super::machine::Machine;
use crate::render::screen::SUBPIXELS;
use crate::render::surface::corners::Corners;
use crate::render::surface::planes::{Barycentrics, Plane};
use crate::scene::{DefaultVarying, Material};
use crate::shader::{Input, Interpolation, Pixel, Shader};
use crate::simd::*;

/// Where a fragment shader's varyings come from.
pub(crate) struct Varyings {
    sources: Vec<(Source, Interpolation)>,
    view: ViewUniforms,
    /// Whether a vertex shader has left them with the mesh.
    are_stored: bool,
}

#[derive(Clone, Copy)]
enum Source {
    /// With the number of its part.
    Default(DefaultVarying, usize),
    /// A place among each vertex's numbers. The first of those is its weight.
    Stored(usize),
}

/// For sixteen triangles: the plane that the others are divided by, the facing, and then each varying's.
#[derive(Default)]
pub(crate) struct VaryingPlanes(Vec<[Stored<f32>; 3]>);

/// Sixteen fragments.
pub(crate) struct Fragments<S: Simd> {
    /// From the planes' origin, in subpixels.
    pub local: [F32s<S>; 2],
    /// Their pixels' columns and rows in the picture.
    pub pixel: [F32s<S>; 2],
    /// How `local` changes along the picture's rows and then down its columns, in pixels.
    pub steps: [F32s<S>; 4],
    pub covered: Mask<S>,
}

impl VaryingPlanes {
    const FIRST_VARYING: usize = 2;

    pub fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, nth: usize) -> Plane<S> {
        let [per_x, per_y, at_origin] = &self.0[nth];
        Plane { per_x: per_x.load(simd), per_y: per_y.load(simd), at_origin: at_origin.load(simd) }
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, plane: Plane<S>) {
        self.0.push([plane.per_x.into(), plane.per_y.into(), plane.at_origin.into()]);
    }
}

impl Varyings {
    pub fn new(Shader(program): &Shader, material: &Material, view: &ViewUniforms) -> Self {
        let are_stored = material.vertex_shader.is_some();
        let source = |(nth, varying)| match DefaultVarying::of(varying).filter(|_| !are_stored) {
            Some(default) => (Source::Default(default, varying.part as usize), varying.interpolation),
            None => (Source::Stored(1 + nth), varying.interpolation),
        };
        Self { sources: program.interface.varyings.iter().enumerate().map(source).collect(), view: *view, are_stored }
    }

    /// `is_smooth` tells whether the corners have normals of their own.
    #[simd]
    pub fn set_up<S: Simd>(
        &self,
        simd: S,
        corners: &Corners<'_, S>,
        barycentrics: &Barycentrics<S>,
        is_smooth: bool,
        planes: &mut VaryingPlanes,
    ) {
        // Each vector is read once for all of its parts, which lie together.
        let one = F32s::splat(simd, 1.0);
        let (mut latest, mut vectors) = (None, [[one; 4]; 3]);
        let mut weights = [one; 3];
        if self.are_stored {
            (latest, vectors) = (Some(Err(0)), corners.stored_varyings(simd, 0));
            weights = unrolled!(3, |corner| vectors[corner][0]);
        }
        planes.0.clear();
        planes.push(if self.are_stored { barycentrics.interpolate(weights) } else { barycentrics.total });
        planes.push(Plane::constant(corners.facing));
        for &(source, interpolation) in &self.sources {
            let (vector, part) = match source {
                Source::Default(varying, part) => (Ok(varying), part),
                Source::Stored(place) => (Err(place / 4), place % 4),
            };
            if latest.replace(vector) != Some(vector) {
                vectors = match vector {
                    Ok(varying) => self.default_varying(simd, corners, varying, is_smooth),
                    Err(group) => corners.stored_varyings(simd, group),
                };
            }
            let factors = match interpolation {
                Interpolation::NoPerspective => corners.clip_ws(simd),
                _ => weights,
            };
            planes.push(match interpolation {
                Interpolation::Flat => Plane::constant(vectors[corners.provoking()][part]),
                _ => barycentrics.interpolate(unrolled!(3, |corner| vectors[corner][part] * factors[corner])),
            });
        }
    }

    /// From the mesh's own space, so that it is the same in every pass and through every lens.
    #[simd]
    fn default_varying<S: Simd>(
        &self,
        simd: S,
        corners: &Corners<'_, S>,
        varying: DefaultVarying,
        is_smooth: bool,
    ) -> [[F32s<S>; 4]; 3] {
        let (model, view) = (corners.instance.transform, self.view.view);
        let [zero, one] = [F32s::splat(simd, 0.0), F32s::splat(simd, 1.0)];
        let to_space = match varying {
            DefaultVarying::Uv => {
                let uvs = corners.uvs(simd);
                return unrolled!(3, |corner| [uvs[corner][0], uvs[corner][1], zero, one]);
            }
            DefaultVarying::Color if corners.instance.mesh.topology.faces.colors.is_empty() => return [[one; 4]; 3],
            DefaultVarying::Color => {
                let colors = corners.colors(simd);
                return unrolled!(3, |corner| levels_from_linear(Vec3s::truncate(colors[corner]))
                    .extend(colors[corner][3]));
            }
            DefaultVarying::WorldNormal | DefaultVarying::EyeNormal => {
                let (turn, backward) = match varying {
                    DefaultVarying::EyeNormal => (view.matrix3 * model.for_normals(), Vec3::Z),
                    _ => (model.for_normals(), view.matrix3.row(2).as_vec3().normalize()),
                };
                let (normals, turn) = (corners.normals_in_mesh(simd, is_smooth), turn.as_mat3());
                return unrolled!(3, |corner| {
                    // A point or a line may have none, and then faces the viewer.
                    let normal = normals[corner].transform(&turn, Vec3::ZERO).normalize();
                    Vec3s::select(normal.dot(normal).simd_gt(0.5), normal, Vec3s::splat(simd, backward)).extend(zero)
                });
            }
            DefaultVarying::WorldPosition => DMat4::from(model.0),
            DefaultVarying::EyePosition => DMat4::from(view * model.0),
            DefaultVarying::ClipPosition => self.view.projection * DMat4::from(view * model.0),
        };
        let to_space = to_space * DMat4::from_translation(corners.instance.mesh.origin);
        let [x, y, z, offset] = [0, 1, 2, 3].map(|column| to_space.col(column).truncate().as_vec3());
        let (linear, last_row) = (Mat3::from_cols(x, y, z), to_space.row(3));
        let (positions, for_w) =
            (corners.stored_positions(simd), Vec3s::splat(simd, DVec3::from_slice(&last_row.to_array()).as_vec3()));
        unrolled!(3, |corner| positions[corner]
            .transform(&linear, offset)
            .extend(positions[corner].dot(for_w) + last_row.w as f32))
    }

    /// Writes one vector of a kernel's inputs. `plane` gives each lane's from [those that were set up](VaryingPlanes).
    #[inline(always)]
    pub fn load<S: Simd>(
        &self,
        simd: S,
        (machine, kernel, vector): (&mut Machine, BoundKernel<'_>, usize),
        fragments: &Fragments<S>,
        plane: impl Fn(usize) -> Plane<S>,
    ) {
        let Fragments { local: [x, y], pixel: [column, row], steps, covered } = *fragments;
        let centre = [column + 0.5, -row + (self.view.resolution[1] as f32 - 0.5)];
        let zero = F32s::splat(simd, 0.0);
        // To the other pixel of the quad, rightward and upward.
        let sides = unrolled!(2, |axis| (centre[axis] * 0.5).floor().fma(4.0, centre[axis].fma(-2.0, 2.0)));
        let (mut points, mut ws, mut latest) = ([[x, y]; 3], [None; 3], (u32::MAX, Plane::constant(zero)));
        let mut divisor = None;
        for &(input, pixel, row) in &kernel.kernel.inputs {
            let lanes = match input {
                Input::Varying(nth) => {
                    let at = pixel as usize;
                    if latest.0 != nth {
                        latest = (nth, plane(VaryingPlanes::FIRST_VARYING + nth as usize));
                    }
                    if ws[at].is_none() {
                        if at > 0 {
                            let step = sides[at - 1] * if at == 1 { SUBPIXELS as f32 } else { -SUBPIXELS as f32 };
                            points[at] = [steps[2 * at - 2].fma(step, x), steps[2 * at - 1].fma(step, y)];
                        }
                        if divisor.is_none() {
                            divisor = Some(plane(0));
                        }
                        ws[at] = divisor.map(
                            #[inline(always)]
                            |divisor: Plane<S>| divisor.at(points[at][0], points[at][1]).recip(),
                        );
                    }
                    match (self.sources[nth as usize].1, ws[at]) {
                        (Interpolation::Smooth, Some(w)) => latest.1.at(points[at][0], points[at][1]) * w,
                        (Interpolation::Flat, _) => latest.1.at_origin,
                        _ => latest.1.at(points[at][0], points[at][1]),
                    }
                }
                Input::Coordinate(axis) if pixel as u8 == axis + 1 => {
                    centre[usize::from(axis)] + sides[usize::from(axis)]
                }
                Input::Coordinate(axis) => centre[usize::from(axis)],
                Input::FrontFacing => plane(1).at_origin.simd_gt(0.0).to_vector().bitcast(),
                Input::Covered => covered.to_vector().bitcast(),
            };
            machine.write(row, vector, lanes);
        }
    }
}

const _: () = assert!(Pixel::Beside as u8 == 1 && Pixel::AboveOrBelow as u8 == 2, "these count the axes from 1");

/// A fragment shader as a material has it.
pub(crate) struct BoundShader {
    pub binding: Binding,
    pub varyings: Varyings,
}
