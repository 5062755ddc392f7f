//! From a Gaussian in space to one on the screen, by the projection's derivative at its centre (Zwicker et al. 2001).

use std::f32::consts::LOG2_E;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3};

use super::harmonics;
use crate::mesh::{Shapes, SplatCloud, Splats};
use crate::render::eye_space::HalfSpace;
use crate::render::frame::Frame;
use crate::render::geometry::Instance;
use crate::simd::*;

/// The logarithm of 1/255, the least alpha that counts.
pub(super) const FAINTEST: f32 = -7.994_353;
/// Added to the variance on the screen, in square pixels, so that no splat falls between them.
const DILATION: f32 = 0.3;

/// In pixels. At (x, y) from the centre, the logarithm of alpha to base 2 is
/// `log_opacity - (across (x - shear y))² - (down y)²`. In this form, a needle loses nothing to cancellation.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ellipse {
    pub centre: [f32; 2],
    pub shear: f32,
    pub across: f32,
    pub down: f32,
    pub log_opacity: f32,
    /// Left, top, right and bottom of the pixels that it may touch.
    pub bounds: [u16; 4],
    pub color: [f32; 3],
    pub inverse_depth: f32,
}

pub(super) struct Projector<'a> {
    splats: &'a Splats,
    cloud: &'a SplatCloud,
    positions: &'a [Vec3],
    /// From the mesh's space to eye space, and back for directions.
    linear: Mat3,
    offset: Vec3,
    to_mesh: Mat3,
    perspective: bool,
    focal: Vec2,
    centre: Vec2,
    size: Vec2,
    depths: [f32; 2],
    clip: Option<HalfSpace>,
    dilation: f32,
    has_color: bool,
}

impl<'a> Projector<'a> {
    pub fn new(frame: &Frame<'_>, instance: &Instance<'a>, supersample: u32) -> Option<Self> {
        let ((splats, cloud), eye) = (instance.mesh.splats()?, frame.eye);
        // Training drops what is within 0.2 of a camera, so anything may float there. A small capture has other units.
        let untrained = (0.1 * cloud.core.half_size().length()).min(0.2) * instance.scale();
        let near = if eye.perspective { untrained.max(eye.near as f32) } else { eye.near as f32 };
        Some(Self {
            splats,
            cloud,
            positions: &instance.mesh.positions,
            linear: instance.linear,
            offset: instance.offset,
            to_mesh: (instance.linear.as_dmat3().inverse() * f64::from(instance.scale())).as_mat3(),
            perspective: eye.perspective,
            focal: eye.focal.as_vec2(),
            centre: eye.centre.as_vec2(),
            size: eye.size.map(|side| side as f32).into(),
            depths: [near, eye.far as f32],
            clip: frame.pass.clip,
            dilation: DILATION * supersample.pow(2) as f32,
            has_color: frame.outputs.has_color() || frame.outputs.has_surface_attributes(),
        })
    }

    pub fn blocks(&self) -> usize {
        self.splats.shapes.len()
    }

    /// Gives those of a block that may show. A number that is not finite fails one of the tests.
    #[simd]
    pub fn project<S: Simd>(&self, simd: S, block: usize, ellipses: &mut [Ellipse; LANES]) -> Bits {
        let mut positions = StoredVec3::default();
        for (lane, &position) in self.positions[block * LANES..].iter().take(LANES).enumerate() {
            positions.set_lane(lane, position);
        }
        let point = positions.load(simd).transform(&self.linear, self.offset);
        let mut shows = (-point.z).simd_ge(self.depths[0]) & (-point.z).simd_le(self.depths[1]);
        if let Some(HalfSpace { normal, offset }) = self.clip {
            shows &= point.dot(Vec3s::splat(simd, normal)).simd_ge(-offset);
        }
        if shows.bits() & self.cloud.drawn[block] == 0 {
            return 0;
        }

        // How the screen's x, and its y, change along each of the splat's three axes.
        let (shapes, one) = (&self.splats.shapes[block], F32s::splat(simd, 1.0));
        let per_depth = if self.perspective { -point.z.recip() } else { one };
        let ([a, b, c], slopes) = (axes(simd, shapes), [point.x * per_depth, point.y * per_depth]);
        let [a, b, c] = unrolled!(3, |axis| [a, b, c][axis].transform(&self.linear, Vec3::ZERO));
        let centre = unrolled!(2, |nth| slopes[nth].fma(self.focal[nth], self.centre[nth]));
        let [along_x, along_y] = unrolled!(2, |nth| {
            // Far off the picture the derivative grows without bound, and would smear the splat back over it.
            let held = centre[nth].at_least(-0.15 * self.size[nth]).at_most(1.15 * self.size[nth]) - self.centre[nth];
            let sideways = [Vec3s::new(a.x, b.x, c.x), Vec3s::new(a.y, b.y, c.y)][nth] * (one * self.focal[nth]);
            if self.perspective { Vec3s::new(a.z, b.z, c.z).fma(held, sideways) * per_depth } else { sideways }
        });

        // The covariance, whose determinant is that of Lagrange's identity.
        let ([xx, yy], area) =
            (unrolled!(2, |nth| [along_x, along_y][nth].dot([along_x, along_y][nth])), along_x.cross(along_y));
        let determinant = (xx + yy + self.dilation).fma(self.dilation, area.dot(area));
        let variances = [xx + self.dilation, yy + self.dilation];
        let fading = if self.splats.are_antialiased { (area.dot(area) / determinant).sqrt() } else { one };
        let log_opacity = precise::log2(Stored(shapes.opacity).load(simd) * fading);

        let reach = (log_opacity - FAINTEST) * (2.0 / LOG2_E);
        shows &= reach.simd_gt(0.0) & determinant.simd_lt(1e30);
        let [[left, right], [top, bottom]]: [[I32s<S>; 2]; 2] = unrolled!(2, |nth| {
            let radius = (variances[nth] * reach).sqrt();
            let (first, last) = (centre[nth] - radius, centre[nth] + radius);
            shows &= first.simd_lt(self.size[nth]) & last.simd_ge(0.0);
            unrolled!(2, |end| [first, last][end].at_least(0.0).at_most(self.size[nth] - 1.0).to_int::<I32s<S>>())
        });
        let shown = shows.bits() & self.cloud.drawn[block];
        if shown == 0 {
            return 0;
        }

        let away = if self.perspective { point } else { Vec3s::splat(simd, Vec3::NEG_Z) };
        let terms = if self.has_color { self.splats.terms } else { 0 };
        let factors = &self.splats.harmonics[block * self.splats.terms..][..terms];
        let color = harmonics::color(simd, factors, away.transform(&self.to_mesh, Vec3::ZERO).normalize());
        let color = if self.splats.are_linear { levels_from_linear(color) } else { color };
        let (across, down) =
            ((variances[1] / determinant * (LOG2_E / 2.0)).sqrt(), (variances[1].recip() * (LOG2_E / 2.0)).sqrt());
        let records: &mut [[Float4; 3]; LANES] = bytemuck::cast_mut(ellipses);
        let parts = [
            [centre[0], centre[1], along_x.dot(along_y) / variances[1], across],
            [down, log_opacity, (left | top << 16).bitcast(), (right | bottom << 16).bitcast()],
            color.extend(if self.perspective { per_depth } else { point.z }),
        ];
        for (nth, parts) in parts.into_iter().enumerate() {
            scatter!(simd, parts, |lane, float4| records[lane][nth] = float4);
        }
        shown
    }
}

/// In the mesh's space, each a standard deviation long.
#[inline(always)]
fn axes<S: Simd>(simd: S, shapes: &Shapes) -> [Vec3s<S>; 3] {
    let [x, y, z, w] = unrolled!(4, |part| Stored(shapes.rotation[part]).load(simd));
    let halves = [
        Vec3s::new(-(y * y + z * z) + 0.5, x * y + w * z, x * z - w * y),
        Vec3s::new(x * y - w * z, -(x * x + z * z) + 0.5, y * z + w * x),
        Vec3s::new(x * z + w * y, y * z - w * x, -(x * x + y * y) + 0.5),
    ];
    unrolled!(3, |axis| halves[axis] * (Stored(shapes.scale[axis]).load(simd) * 2.0))
}
