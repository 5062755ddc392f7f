//! Telling a scene's subject from what lies around it.
//!
//! A file says nothing of which is which, and a floor or a stray is often in one mesh with the rest. So the scene
//! is taken apart into connected [`parts`], and [`strays`] and [`floors`] are left out by their boxes alone. Where
//! there is doubt a part stays, since a small picture is a lesser fault than a cropped one. The subject is then
//! every vertex in the box around what is left.

mod bearing;
mod floors;
mod parts;
mod strays;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::{Camera, Framing, Object, Scene};
use crate::mesh::indices;
use parts::{Aabb, Part};

/// A subject is a speck if the scene is this many times its size.
const SPECK: f64 = 6.0;

/// What a camera is fitted to.
pub(crate) struct Subject<'a> {
    scene: &'a Scene,
    /// Turns the scene's directions into upright space, where Y is up.
    to_upright: DMat3,
    /// In upright space; `None` if nothing is left out.
    region: Option<Aabb>,
}

impl Scene {
    /// Like [`bounds`](Self::bounds), without the far strays, wide floors and shadow planes that
    /// [`Framing::Subject`] leaves out.
    pub fn subject_bounds(&self) -> Option<[[f64; 3]; 2]> {
        (!self.objects.is_empty()).then(|| self.subject().bounds().map(Into::into))
    }

    /// Whether the camera is fitted to all of the scene, and that makes its subject a speck which
    /// [`Framing::Subject`] would show large. It is quick where the answer is plainly no.
    pub fn subject_is_speck(&self) -> bool {
        let Camera { position, target, zoom, frame, projection, .. } = self.camera;
        let has_own_height = matches!(projection, super::Projection::Orthographic { height: Some(_) });
        if frame != Framing::All || position.or(target).is_some() || zoom != 1.0 || has_own_height {
            return false;
        }
        let size = |[min, max]: [DVec3; 2]| (max - min).max_element();
        let loose = self.objects.iter().map(Object::loose_bounds).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let Some(loose) = loose else { return false };
        // Taking a heavy scene apart would add a few percent to the time of every ordinary picture.
        if vertex_count(self) > 100_000 && SPECK * interquartile_range(&Subject::all(self).sample()) > size(loose) {
            return false;
        }
        let subject = self.subject();
        subject.region.is_some() && SPECK * size(subject.bounds()) < size(Subject::all(self).bounds())
    }

    /// Whatever the camera's framing is.
    pub(crate) fn subject(&self) -> Subject<'_> {
        Subject::find(self, self.compass())
    }
}

impl<'a> Subject<'a> {
    pub fn framed_by(scene: &'a Scene, camera: &Camera) -> Self {
        let [right, up, front] = Camera { up: scene.up.unwrap_or(camera.up), ..Camera::default() }.compass();
        match camera.frame {
            Framing::All => Self::all(scene),
            Framing::Subject => Self::find(scene, DMat3::from_cols(right, up, front)),
        }
    }

    pub fn all(scene: &'a Scene) -> Self {
        Self { scene, to_upright: DMat3::IDENTITY, region: None }
    }

    /// Floors stay.
    pub fn without_strays(scene: &'a Scene) -> Self {
        Self::kept_by(scene, DMat3::IDENTITY, strays::left_out)
    }

    fn find(scene: &'a Scene, compass: DMat3) -> Self {
        Self::kept_by(scene, compass.transpose(), |all| floors::left_out(strays::left_out(all)))
    }

    fn kept_by(scene: &'a Scene, to_upright: DMat3, sift: impl FnOnce(Vec<Part>) -> Vec<Part>) -> Self {
        let all = parts::of(scene, to_upright);
        let count = all.len();
        let kept = sift(all);
        Self { scene, to_upright, region: (kept.len() < count).then(|| parts::around(&kept).padded()) }
    }

    /// The least and greatest corner of its box in the scene. There must be objects.
    pub fn bounds(&self) -> [DVec3; 2] {
        [-1.0, 1.0].map(|sign| DVec3::AXES.map(|axis| sign * self.support(sign * axis) + 0.0).into())
    }

    pub fn centre(&self) -> DVec3 {
        if self.scene.objects.is_empty() {
            return DVec3::ZERO;
        }
        let [min, max] = self.bounds();
        min.midpoint(max)
    }

    /// Along up: that of its lowest vertex, unless the scene holds the ground still.
    pub fn ground_level(&self) -> f64 {
        self.scene.ground_level.unwrap_or_else(|| -self.support(-self.scene.compass().y_axis))
    }

    /// The support function: the greatest `direction · position` of any of its vertices.
    pub fn support(&self, direction: DVec3) -> f64 {
        let Some(region) = self.region else { return self.scene.support(direction) };
        let (direction, mut best) = (self.to_upright * direction, f64::NEG_INFINITY);
        for object in &self.scene.objects {
            let (mesh, placement) = (&*object.mesh.0, placement(object, self.to_upright));
            for (cluster, bounds) in mesh.topology.clusters.list.iter().zip(&mesh.geometry.bounds) {
                let half_size = bounds.half_size + (bounds.centre.abs() + bounds.half_size) * f32::EPSILON;
                let shared = Aabb::placed(&placement, bounds.centre.as_dvec3(), half_size.as_dvec3()).within(region);
                if shared.is_some_and(|shared| shared.support(direction) > best) {
                    let vertices = mesh.geometry.vertices[indices(&cluster.vertices)].iter();
                    let placed = vertices.map(|vertex| placement.transform_point3(Vec3::from_slice(vertex).as_dvec3()));
                    best = placed.filter(|&at| region.contains(at)).map(|at| direction.dot(at)).fold(best, f64::max);
                }
            }
        }
        best
    }

    /// A few thousand of its vertices at most, taken evenly, in the scene's space.
    fn sample(&self) -> Vec<DVec3> {
        let (step, mut next, mut sample) = ((vertex_count(self.scene) / 2048) | 1, 0, Vec::new());
        for object in &self.scene.objects {
            let (mesh, placement) = (&*object.mesh.0, placement(object, DMat3::IDENTITY));
            let vertices = &mesh.topology.clusters.source_vertices;
            while let Some(&vertex) = vertices.get(next) {
                sample.push(placement.transform_point3(mesh.positions[vertex as usize].as_dvec3()));
                next += step;
            }
            next -= vertices.len();
        }
        sample.retain(|&at| self.region.is_none_or(|region| region.contains(self.to_upright * at)));
        sample
    }
}

/// From the positions as a mesh stores them to the scene, and then turned.
fn placement(object: &Object, turn: DMat3) -> DAffine3 {
    DAffine3::from_mat3(turn) * object.transform.0 * DAffine3::from_translation(object.mesh.0.origin)
}

fn vertex_count(scene: &Scene) -> usize {
    scene.objects.iter().map(|object| object.mesh.0.topology.clusters.source_vertices.len()).sum()
}

/// Along the axis where it is greatest.
fn interquartile_range(points: &[DVec3]) -> f64 {
    let along = |axis: usize| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values[3 * values.len() / 4] - values[values.len() / 4]
    };
    (0..3).map(along).fold(0.0, f64::max)
}
