//! Turning the default view toward the face of a flat subject.

use glam::{DMat3, DVec2, DVec3};

use super::Subject;
use crate::angle;
use crate::scene::{Camera, Framing, framing};

/// A subject is flat if its thickness is under the first of these shares of its width. The turn fades out toward
/// the second, so that like models get like views.
const FLAT: [f64; 2] = [0.12, 0.3];
/// A flat subject is seen from no farther off its normal than this, in degrees: the default view of an upright one.
const OBLIQUE: f64 = 36.0;

impl Subject<'_> {
    /// The camera with a bearing that shows a flat subject's face, if it is ours to choose and there is need.
    pub(in crate::scene) fn facing(&self, camera: &Camera) -> Option<Camera> {
        let is_free = camera.position.is_none() && camera.azimuth.or(camera.elevation).is_none();
        if self.framing != Framing::Subject || !is_free || self.scene.objects.is_empty() {
            return None;
        }
        let (compass @ [_, up, _], back) = (camera.compass(), framing::axes(camera, None)[2]);
        // Most flat things lie level, and a sample of vertices can miss a plain board under a detailed knob.
        let axes = [Some(compass), principal_axes(&self.sample())].into_iter().flatten();
        let (flatness, normal) =
            axes.map(|axes| (self.flatness(axes), axes[1])).reduce(|a, b| if b.0 > a.0 + 0.1 { b } else { a })?;

        // The upper face or, if it stands upright, the nearer one.
        let side = if normal.dot(up).abs() > 0.2 { normal.dot(up) } else { normal.dot(back) };
        let normal = normal * side.signum();
        let off_normal = angle::atan2(back.cross(normal).length(), back.dot(normal));
        let turn = flatness * (off_normal - OBLIQUE);
        let axis = back.cross(normal).try_normalize().filter(|_| turn > 0.0)?;
        let (azimuth, elevation) = camera.bearing(Some(angle::rotation(axis, turn) * back));
        Some(Camera { azimuth: Some(azimuth), elevation: Some(elevation), ..camera.clone() })
    }

    /// Its thickness and width across the direction in which it is longest, unless it is a mere line.
    pub fn cross_section(&self) -> Option<DVec2> {
        let [_, thickness, width] =
            principal_axes(&self.sample())?.map(|axis| self.support(axis) + self.support(-axis));
        Some(DVec2::new(thickness, width))
    }

    /// From 0 to 1, across the second axis. A rod is not flat.
    fn flatness(&self, axes: [DVec3; 3]) -> f64 {
        let [length, thickness, width] = axes.map(|axis| self.support(axis) + self.support(-axis));
        let ([flat, round], share) = (FLAT, thickness / length.min(width));
        if share < round { ((round - share) / (round - flat)).min(1.0) } else { 0.0 }
    }
}

/// The directions in which points spread most, least, and in between; `None` if they lie on a line.
fn principal_axes(points: &[DVec3]) -> Option<[DVec3; 3]> {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let scale = points.iter().map(|&point| (point - mean).abs().max_element()).fold(0.0, f64::max);
    let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let covariance: DMat3 = points.iter().map(|&point| outer((point - mean) / scale)).sum();
    // The adjugate has the same eigenvectors in the opposite order, and exists where the inverse does not.
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = covariance;
    let least = dominant_eigenvector(DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)))?;
    let between = least.cross(dominant_eigenvector(covariance)?).try_normalize()?;
    Some([between.cross(least), least, between])
}

/// Power iteration by squaring, for a symmetric matrix with no negative eigenvalue.
fn dominant_eigenvector(matrix: DMat3) -> Option<DVec3> {
    let squared = |matrix: DMat3, _| {
        let unit = matrix / (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z);
        unit * unit
    };
    let power = (0..8).fold(matrix, squared);
    (0..3).map(|nth| power.col(nth)).max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()
}
