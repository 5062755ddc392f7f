//! Filling in what a camera leaves out, so that every vertex is in view.

use glam::{DVec2, DVec3};

use super::{Camera, Projection, Scene};
use crate::angle;

/// The share of the picture's width or height that fitted objects span.
const FILL: f64 = 0.88;

/// A camera with nothing left out.
pub(super) struct Pose {
    pub position: DVec3,
    pub target: DVec3,
    /// Unit vectors toward the picture's right, its top, and the viewer.
    pub axes: [DVec3; 3],
    /// Half the picture's height before zoom: in scene units if orthographic, else at distance 1.
    pub half_height: f64,
}

impl Pose {
    pub fn camera(&self, described: &Camera) -> Camera {
        let [_, top, back] = self.axes;
        let (projection, aspect) = match described.projection {
            Projection::Orthographic { .. } => {
                (Projection::Orthographic { height: Some(2.0 * self.half_height) }, None)
            }
            perspective => (perspective, described.aspect),
        };
        Camera {
            position: Some(self.position.into()),
            target: Some(self.target.into()),
            up: if level_right(described, back).is_some() { described.up } else { top.into() },
            azimuth: None,
            elevation: None,
            projection,
            aspect,
            ..described.clone()
        }
    }
}

pub(super) fn fit(scene: &Scene, [width, height]: [u32; 2]) -> Pose {
    let camera = &scene.camera;
    let aspect = DVec2::new(f64::from(width) / f64::from(height), 1.0);
    let widening = camera.aspect.map_or(1.0, |meant| (meant / aspect.x).max(1.0));
    let mut target = camera.target.map_or_else(|| scene.centre(), DVec3::from);
    let offset = camera.position.map(|position| DVec3::from(position) - target).filter(|offset| offset.length() > 0.0);
    let axes @ [right, top, back] = axes(camera, offset);
    let reach = |from: DVec3, direction: DVec3| {
        if scene.objects.is_empty() { 1.0 } else { scene.reach(direction) - direction.dot(from) }
    };
    // How far the objects reach past the target both ways along a picture axis, leaning toward the viewer.
    let sides =
        |from: DVec3, axis: DVec3, lean: f64| (reach(from, axis + lean * back), reach(from, lean * back - axis));

    let slopes = match camera.projection {
        Projection::Perspective { fov } => FILL * angle::tan(fov / 2.0) * widening * aspect,
        Projection::Pinhole { fx, fy, cx, cy } => {
            let (centre, size) = (DVec2::new(cx, cy) + 0.5, DVec2::new(width.into(), height.into()));
            FILL * centre.min(size - centre).max(DVec2::ONE) / DVec2::new(fx, fy)
        }
        Projection::Orthographic { .. } => DVec2::ZERO,
    };
    if camera.position.is_none() && camera.target.is_none() {
        let off_centre = |axis: DVec3, lean: f64| {
            let (ahead, behind) = sides(target, axis, lean);
            axis * (ahead - behind) / 2.0
        };
        target += off_centre(right, slopes.x) + off_centre(top, slopes.y);
    }
    let extents = || {
        let ((a, b), (c, d)) = (sides(target, right, slopes.x), sides(target, top, slopes.y));
        DVec2::new(a.max(b), c.max(d))
    };
    let or_one = |length: f64| if length > 0.0 { length } else { 1.0 };

    let half_height = match camera.projection {
        Projection::Perspective { fov } => angle::tan(fov / 2.0) * widening,
        Projection::Pinhole { fy, .. } => f64::from(height) / 2.0 / fy,
        Projection::Orthographic { height: Some(height) } => height / 2.0 * widening,
        Projection::Orthographic { height: None } => or_one((extents() / aspect).max_element() / FILL),
    };
    let distance = match (offset, camera.projection) {
        (Some(offset), _) => offset.length(),
        (None, Projection::Perspective { .. } | Projection::Pinhole { .. }) => {
            or_one((extents() / slopes).max_element().max(1.05 * reach(target, back)))
        }
        (None, Projection::Orthographic { .. }) => 2.0 * or_one(reach(target, back).max(0.0) + extents().length()),
    };
    let position = match (camera.position, camera.azimuth.or(camera.elevation)) {
        (Some(position), _) if offset.is_none() => {
            target = DVec3::from(position) - back * distance;
            position.into()
        }
        (Some(position), None) => position.into(),
        _ => target + back * distance,
    };
    Pose { position, target, axes, half_height }
}

pub(super) fn turntable(scene: &Scene, views: usize) -> Vec<Camera> {
    let mut turned = scene.clone();
    turned.camera.target.get_or_insert_with(|| scene.centre().into());
    let start = turned.camera.clone();
    let pose = |nth: usize| {
        turned.camera = start.orbited(360.0 * nth as f64 / views as f64);
        fit(&turned, scene.size)
    };
    let poses: Vec<Pose> = (0..views).map(pose).collect();
    let distance = poses.iter().map(|pose| pose.position.distance(pose.target)).fold(0.0, f64::max);
    let half_height = poses.iter().map(|pose| pose.half_height).fold(0.0, f64::max);
    let widened = |pose: Pose| Pose { position: pose.target + pose.axes[2] * distance, half_height, ..pose };
    poses.into_iter().map(|pose| widened(pose).camera(&scene.camera)).collect()
}

fn axes(camera: &Camera, offset: Option<DVec3>) -> [DVec3; 3] {
    let [east, up, front] = camera.compass();
    let (azimuth, elevation) = camera.bearing(offset);
    let turn = angle::rotation(up, azimuth);
    let (rise, run) = angle::sin_cos(elevation);
    let back = match offset {
        Some(offset) if camera.azimuth.or(camera.elevation).is_none() => offset.normalize(),
        _ => turn * front * run + up * rise,
    };
    // From straight above or below, the azimuth still says which way the picture is turned.
    let right = level_right(camera, back).unwrap_or(turn * east);
    [right, back.cross(right), back]
}

fn level_right(camera: &Camera, back: DVec3) -> Option<DVec3> {
    let right = camera.compass()[1].cross(back);
    (right.length() > 1e-9).then(|| right.normalize())
}
