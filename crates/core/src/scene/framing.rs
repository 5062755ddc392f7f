//! Filling in what a camera leaves out, so that every vertex of its subject is in view.

use std::cell::LazyCell;
use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3};

use super::subject::Subject;
use super::{Camera, Framing, Lens, Projection, Scene};
use crate::angle;

/// A camera with nothing left out.
#[doc(hidden)]
pub struct FittedCamera {
    pub position: DVec3,
    pub target: DVec3,
    /// The scene's unit up vector.
    pub up: DVec3,
    /// Unit vectors toward the picture's right, its top, and the viewer.
    pub axes: [DVec3; 3],
    pub perspective: bool,
    /// Half the picture's height before zoom: in scene units if orthographic, else at distance 1.
    half_height: f64,
    /// Pixels per scene unit across and down, at distance 1 under perspective, with the zoom applied.
    pub focal: DVec2,
    /// Where the view axis meets the picture, in pixels from its corner.
    pub centre: DVec2,
    /// With the zoom applied.
    pub skew: f64,
    /// The camera's, or `Subject` where `Auto` came to that.
    framing: Framing,
}

impl FittedCamera {
    pub fn eye_to_scene(&self) -> DMat3 {
        let [right, top, back] = self.axes;
        DMat3::from_cols(right, top, back)
    }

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
            up: if level_right(described, back).is_some() { described.up } else { Some(top.into()) },
            azimuth: None,
            elevation: None,
            projection,
            aspect,
            frame: self.framing,
            ..described.clone()
        }
    }
}

pub(super) fn fit(scene: &Scene, camera: &Camera, size: [u32; 2]) -> FittedCamera {
    // A camera that leaves nothing out, as the window's, never asks what the subject is.
    let subject = LazyCell::new(|| Subject::framed_by(scene, camera));
    let facing = if camera.position.is_none() { subject.facing(camera) } else { None };
    fit_to(scene, &|| &*subject, facing.as_ref().unwrap_or(camera), size)
}

/// A tight fit of the view frustum, from the subject's support function.
///
/// 1. The bearing gives the picture's axes, and the lens the slopes of the frustum's four side planes.
/// 2. Each plane is slid in until it touches a vertex, which takes one support query along its normal.
/// 3. The target goes midway between opposite planes, and the eye back to where the wider pair meets.
///
/// A position or target that the camera gives stands, and the rest is fitted around it.
fn fit_to<'a>(
    scene: &Scene,
    subject: &dyn Fn() -> &'a Subject<'a>,
    camera: &Camera,
    [width, height]: [u32; 2],
) -> FittedCamera {
    let size = DVec2::new(width.into(), height.into());
    let aspect = size / size.y;
    let widening = camera.aspect.map_or(1.0, |meant| (meant / aspect.x).max(1.0));
    let mut target = camera.target.map_or_else(|| subject().centre(), DVec3::from);
    let offset = camera.position.map(|position| DVec3::from(position) - target).filter(|offset| offset.length() > 0.0);

    // Axes and slopes.
    let fill = 1.0 - 2.0 * camera.margin;
    let fill = DVec2::new(fill.min(scene.width_beside_colorbar([width, height])), fill);
    let axes @ [right, top, back] = axes(camera, offset);
    // A fisheye's angle is less than its slope, and so errs on the side of showing all.
    let half_view = |fov: f64| if camera.lens == Lens::Pinhole { angle::tan(fov / 2.0) } else { fov * (PI / 360.0) };
    let slopes = match camera.projection {
        _ if camera.lens == Lens::Equirectangular => DVec2::ONE,
        Projection::Perspective { fov } => fill * half_view(fov) * widening * aspect,
        Projection::Pinhole { fx, fy, cx, cy } => {
            let centre = DVec2::new(cx, cy) + 0.5;
            fill * centre.min(size - centre).max(DVec2::ONE) / DVec2::new(fx, fy)
        }
        Projection::Orthographic { .. } => DVec2::ZERO,
    };

    // Where the two touching planes of a picture axis cross it, counted both ways from a point.
    let support = |from: DVec3, direction: DVec3| {
        if scene.objects.is_empty() { 1.0 } else { subject().support(direction) - direction.dot(from) }
    };
    let side_planes =
        |from: DVec3, axis: DVec3, slope: f64| (support(from, axis + slope * back), support(from, slope * back - axis));

    // Centre the target between them.
    if camera.position.is_none() && camera.target.is_none() {
        let off_centre = |axis: DVec3, slope: f64| {
            let (ahead, behind) = side_planes(target, axis, slope);
            axis * (ahead - behind) / 2.0
        };
        target += off_centre(right, slopes.x) + off_centre(top, slopes.y);
    }
    let extents = || {
        let ((a, b), (c, d)) = (side_planes(target, right, slopes.x), side_planes(target, top, slopes.y));
        DVec2::new(a.max(b), c.max(d))
    };
    let or_one = |length: f64| if length > 0.0 { length } else { 1.0 };

    // Widen the lens, or back the eye away, until both pairs fit.
    let half_height = match camera.projection {
        Projection::Perspective { fov } => half_view(fov) * widening,
        Projection::Pinhole { fy, .. } => size.y / 2.0 / fy,
        Projection::Orthographic { height: Some(height) } => height / 2.0 * widening,
        Projection::Orthographic { height: None } => or_one((extents() / aspect / fill).max_element()),
    };
    let perspective = !matches!(camera.projection, Projection::Orthographic { .. });
    let distance = match offset {
        Some(offset) => offset.length(),
        None if perspective => or_one((extents() / slopes).max_element().max(1.05 * support(target, back))),
        None => {
            let clear = 2.0 * or_one(support(target, back).max(0.0) + extents().length());
            // Nothing behind the eye is drawn, and a floor runs on toward it.
            let floor = if subject().framing == Framing::All { 0.0 } else { scene.support(back) - back.dot(target) };
            clear.max((1.05 * floor).min(16.0 * clear))
        }
    };
    let position = match (camera.position, camera.azimuth.or(camera.elevation)) {
        (Some(position), _) if offset.is_none() => {
            target = DVec3::from(position) - back * distance;
            position.into()
        }
        (Some(position), None) => position.into(),
        _ => target + back * distance,
    };
    let (focal, centre) = match camera.projection {
        _ if camera.lens == Lens::Equirectangular => (size / DVec2::new(TAU, PI), size / 2.0),
        // OpenCV's pixel (0, 0) has its centre at (0, 0), and ours at (0.5, 0.5).
        Projection::Pinhole { fx, fy, cx, cy } => (DVec2::new(fx, fy), DVec2::new(cx, cy) + 0.5),
        _ => (DVec2::splat(size.y / 2.0 / half_height), size / 2.0),
    };
    let up = camera.compass()[1];
    // A fitted camera must go on to give the ground and a section the subject that it was fitted to.
    let is_of_subject = camera.position.is_none() && subject().framing == Framing::Subject;
    let framing = if is_of_subject { Framing::Subject } else { camera.frame };
    let (focal, skew) = (camera.zoom * focal, camera.zoom * camera.skew);
    FittedCamera { position, target, up, axes, perspective, half_height, focal, centre, skew, framing }
}

pub(super) fn turntable(scene: &Scene, views: usize) -> Vec<Camera> {
    let camera = scene.camera.scaled_to(scene.size).standing_in(scene);
    let subject = Subject::framed_by(scene, &camera);
    let mut start = subject.facing(&camera).unwrap_or_else(|| camera.clone());
    start.target.get_or_insert_with(|| subject.centre().into());
    let fit_view =
        |nth: usize| fit_to(scene, &|| &subject, &start.orbited(360.0 * nth as f64 / views as f64), scene.size);
    let cameras: Vec<FittedCamera> = (0..views).map(fit_view).collect();
    let distance = cameras.iter().map(|fitted| fitted.position.distance(fitted.target)).fold(0.0, f64::max);
    let half_height = cameras.iter().map(|fitted| fitted.half_height).fold(0.0, f64::max);
    let widened = |fitted: FittedCamera| FittedCamera {
        position: fitted.target + fitted.axes[2] * distance,
        half_height,
        ..fitted
    };
    cameras.into_iter().map(|fitted| widened(fitted).camera(&camera)).collect()
}

/// The columns are the right, top and back of the default view, where Y is up.
pub(crate) fn default_view_axes() -> DMat3 {
    let [right, top, back] = axes(&Camera::default(), None);
    DMat3::from_cols(right, top, back)
}

pub(super) fn axes(camera: &Camera, offset: Option<DVec3>) -> [DVec3; 3] {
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
