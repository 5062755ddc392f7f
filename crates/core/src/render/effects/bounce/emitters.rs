//! The triangles that give off light, to aim rays at. Rays that go their own way would seldom find a small one.

use glam::{DVec3, Vec3};

use crate::parallel;
use crate::render::effects::sky::SkySpace;
use crate::render::mesh_point::MeshPoint;
use crate::render::surface::LUMINANCE;
use crate::scene::Object;

#[derive(Default)]
pub(super) struct Emitters {
    /// Objects and their triangles.
    triangles: Vec<(usize, u32)>,
    /// The running sum of their brightness times their area, in sky space.
    powers: Vec<f64>,
}

impl Emitters {
    pub fn new(objects: &[Object], space: &SkySpace) -> Self {
        let mut emitters = Self::default();
        let glows =
            |(_, object): &(usize, &Object)| object.materials.iter().any(|it| it.unlit || it.emission.0 != Vec3::ZERO);
        for (nth, object) in objects.iter().enumerate().filter(glows) {
            let powers = parallel::from_fn(object.mesh.triangle_count(), |triangle| {
                let point = MeshPoint::new(object, triangle as u32, Vec3::X);
                let area = point.position_and_normal()[1].length() / (2.0 * space.texel * space.texel);
                area * f64::from(brightness(&point))
            });
            for (triangle, power) in (0..).zip(powers).filter(|&(_, power)| power > 0.0 && power.is_finite()) {
                emitters.triangles.push((nth, triangle));
                emitters.powers.push(emitters.power() + power);
            }
        }
        emitters
    }

    pub fn power(&self) -> f64 {
        self.powers.last().copied().unwrap_or(0.0)
    }

    /// From three numbers between 0 and 1. There must be an emitter.
    pub fn point<'a>(&self, objects: &'a [Object], [which, u, v]: [f32; 3]) -> MeshPoint<'a> {
        let nth = self.powers.partition_point(|&sum| sum <= f64::from(which) * self.power());
        let ((object, triangle), root) = (self.triangles[nth.min(self.triangles.len() - 1)], u.sqrt());
        MeshPoint::new(&objects[object], triangle, Vec3::new(1.0 - root, root * v, root * (1.0 - v)))
    }

    /// How likely such a point is, per solid angle, from so far off and with this normal.
    pub fn density(&self, point: &MeshPoint<'_>, way: DVec3, normal: DVec3) -> f32 {
        let cosine = way.dot(normal).abs() / (way.length() * normal.length());
        (f64::from(brightness(point)) / self.power() * way.length_squared() / cosine.max(1e-6)) as f32
    }
}

/// Of the point's whole triangle, by its middle.
fn brightness(point: &MeshPoint<'_>) -> f32 {
    point.at(Vec3::splat(1.0 / 3.0)).emission().dot(LUMINANCE)
}
