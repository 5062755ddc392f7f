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

use super::{Camera, Framing, Object, Projection, Scene, Transform};
use crate::mesh::indices;
use parts::{Aabb, Part};

/// A subject is a speck if the scene is this many times its size.
const SPECK: f64 = 6.0;

/// What a camera is fitted to.
#[doc(hidden)]
pub struct Subject<'a> {
    scene: &'a Scene,
    /// Turns the scene's directions into upright space, where Y is up.
    to_upright: DMat3,
    /// In upright space; `None` if nothing is left out.
    region: Option<Aabb>,
    /// `All` or `Subject`.
    pub framing: Framing,
}

impl Scene {
    /// Like [`bounds`](Self::bounds), without the far strays, wide floors and shadow planes that
    /// [`Framing::Subject`] leaves out.
    pub fn subject_bounds(&self) -> Option<[[f64; 3]; 2]> {
        (!self.objects.is_empty()).then(|| self.subject().bounds().map(Into::into))
    }

    /// Whether far strays or a wide floor make the scene many times the size of its subject, so that [`Framing::Auto`]
    /// leaves them out. It is quick where the answer is plainly no.
    pub fn subject_is_speck(&self) -> bool {
        Subject::if_speck(self, self.compass()).is_some()
    }

    /// What a fit and a sphere of views go by: the subject only if it is a speck, and that is not ruled out.
    pub(crate) fn worth_showing(&self) -> Subject<'_> {
        let speck = (self.camera.frame != Framing::All).then(|| Subject::if_speck(self, self.compass()));
        speck.flatten().unwrap_or_else(|| Subject::all(self))
    }

    /// Whatever the camera's framing is.
    #[doc(hidden)]
    pub fn subject(&self) -> Subject<'_> {
        Subject::find(self, self.compass())
    }
}

impl<'a> Subject<'a> {
    pub fn framed_by(scene: &'a Scene, camera: &Camera) -> Self {
        let compass = scene.compass();
        let has_own_height = matches!(camera.projection, Projection::Orthographic { height: Some(_) });
        let is_placed = camera.position.or(camera.target).is_some() || camera.zoom != 1.0 || has_own_height;
        match camera.frame {
            Framing::Subject => Self::find(scene, compass),
            Framing::Auto if !is_placed || has_splats(scene) => {
                Self::if_speck(scene, compass).unwrap_or_else(|| Self::all(scene))
            }
            Framing::Auto | Framing::All => Self::all(scene),
        }
    }

    fn if_speck(scene: &'a Scene, compass: DMat3) -> Option<Self> {
        if has_splats(scene) {
            return Some(Self::find(scene, compass));
        }
        let size = |[min, max]: [DVec3; 2]| (max - min).max_element();
        let loose = scene.framed().map(Object::loose_bounds).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        // Taking a heavy scene apart would add a few percent to the time of every ordinary picture.
        if vertex_count(scene) > 100_000 && SPECK * interquartile_range(&Self::all(scene).sample()) > size(loose) {
            return None;
        }
        let subject = Self::find(scene, compass);
        (subject.region.is_some() && SPECK * size(subject.bounds()) < size(Self::all(scene).bounds()))
            .then_some(subject)
    }

    pub fn all(scene: &'a Scene) -> Self {
        Self { scene, to_upright: DMat3::IDENTITY, region: None, framing: Framing::All }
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
        let region = (kept.len() < count || has_splats(scene)).then(|| parts::around(&kept).padded());
        Self { scene, to_upright, region, framing: Framing::Subject }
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

    /// Scales and moves a scene until this lies in the unit ball around the origin.
    pub fn fit_to_unit_ball(&self) -> Transform {
        let (centre, radius) = (self.centre(), self.farthest_from(self.centre()));
        Transform::IDENTITY.translated(-centre).scaled([if radius > 0.0 { 1.0 / radius } else { 1.0 }; 3])
    }

    /// The distance from a point to its farthest vertex.
    pub fn farthest_from(&self, point: DVec3) -> f64 {
        let of_object = |object: &Object| {
            let Some(region) = self.region else { return object.mesh.farthest_from(point, &object.transform.0) };
            let (mesh, placement) = (&*object.mesh.0, placement(object, self.to_upright));
            let vertices = mesh.topology.clusters.source_vertices.iter();
            let placed = vertices.map(|&vertex| placement.transform_point3(mesh.positions[vertex as usize].as_dvec3()));
            placed.filter(|&at| region.contains(at)).map(|at| at.distance(self.to_upright * point)).fold(0.0, f64::max)
        };
        self.scene.framed().map(of_object).fold(0.0, f64::max)
    }

    /// Along up: that of its lowest vertex, unless the scene holds the ground still.
    pub fn ground_level(&self) -> f64 {
        self.scene.ground_level.unwrap_or_else(|| -self.support(-self.scene.compass().y_axis))
    }

    /// The support function: the greatest `direction · position` of any of its vertices.
    pub fn support(&self, direction: DVec3) -> f64 {
        let Some(region) = self.region else { return self.scene.support(direction) };
        let (direction, mut best) = (self.to_upright * direction, f64::NEG_INFINITY);
        for object in self.scene.framed() {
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
        for object in self.scene.framed() {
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

/// Every capture has floaters.
fn has_splats(scene: &Scene) -> bool {
    scene.framed().any(|object| object.mesh.has_splats())
}

fn vertex_count(scene: &Scene) -> usize {
    scene.framed().map(|object| object.mesh.0.topology.clusters.source_vertices.len()).sum()
}

/// Along the axis where it is greatest.
fn interquartile_range(points: &[DVec3]) -> f64 {
    let along = |axis: usize| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        let [lower, upper] =
            [1, 3].map(|quarter| *values.select_nth_unstable_by(quarter * points.len() / 4, f64::total_cmp).1);
        upper - lower
    };
    (0..3).map(along).fold(0.0, f64::max)
}
