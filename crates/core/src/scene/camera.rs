//! The camera as users describe it.

use glam::{DMat3, DVec3, DVec4};

use super::{Lens, Scene, check_direction, check_positive, check_vector};
use crate::angle;
use crate::error::{Result, require};
use crate::names::named;

/// Where the scene is seen from. Whatever is left as `None` is fitted, so that all objects are in
/// view from the front, right and above.
///
/// The front is +Z, or -Y when Z is up. Angles are in degrees.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Where the eye is.
    pub position: Option<[f64; 3]>,
    /// The point in the middle of the picture.
    pub target: Option<[f64; 3]>,
    /// Which way is up in the picture, for a camera that tilts. By default it is the [scene's](super::Scene::up).
    pub up: Option<[f64; 3]>,
    /// The eye's bearing from the front, counter-clockwise about up. It swings a given position about the target.
    pub azimuth: Option<f64>,
    /// The eye's angle above the target, from -90 to 90. It swings a given position about the target.
    pub elevation: Option<f64>,
    /// Magnification: 2 doubles the size of everything in the picture.
    pub zoom: f64,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// A pinhole, a fisheye or a panorama.
    pub lens: Lens,
    /// OpenCV's coefficients. A pinhole's are k1, k2, p1, p2, k3, k4, k5 and k6, and a fisheye's k1 to k4.
    pub distortion: [f64; 8],
    /// Goes with [intrinsics](Projection::Pinhole): a point's column gains `skew Y / Z`.
    pub skew: f64,
    /// The picture's size that the intrinsics were made for. At another size of that shape they are scaled, and a view
    /// of another shape is refused. With `None`, they hold at any size.
    pub calibrated_size: Option<[u32; 2]>,
    /// The width over height of the view that was meant. A narrower picture shows more above and below
    /// it, and so crops nothing. A pinhole's intrinsics stand as they are.
    pub aspect: Option<f64>,
    /// Nothing nearer than this along the view axis is drawn, or through a fisheye or a panorama, along the ray. By
    /// default that is next to nothing.
    pub near: Option<f64>,
    /// Nothing farther than this, measured alike, is drawn. By default there is no limit.
    pub far: Option<f64>,
    /// What is kept in view by whatever is fitted.
    pub frame: Framing,
    /// The share of the picture's width or height that fitting leaves free on each side. The default is 0.06.
    pub margin: f64,
    /// Where the position is fitted, the default lens becomes one of 20°, which distorts less.
    pub long_lens: bool,
}

/// What a camera is fitted to. All objects are drawn either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// As `Subject` if strays or a floor would leave the subject a speck, under a sixth of the whole, and the camera has
    /// no position, target, zoom or orthographic height. Otherwise as `All`.
    #[default]
    Auto,
    /// Every vertex.
    All,
    /// All but far strays, wide floors and shadow planes. A flat subject is also seen from nearer its face,
    /// unless the camera has a position, an azimuth or an elevation.
    Subject,
}

named!(Framing, "frame", { "auto" => Auto, "all" => All, "subject" => Subject });

/// How the scene is flattened into the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view in degrees; 35 by default.
        fov: f64,
    },
    /// Parallel lines stay parallel.
    Orthographic {
        /// The picture's height in scene units, or `None` to fit the objects.
        height: Option<f64>,
    },
    /// OpenCV's intrinsics, in pixels: a point (X, Y, Z) of the camera's space lands on column
    /// `fx X / Z + cx` and row `fy Y / Z + cy`. As in OpenCV, whole numbers are pixels' centres, so the
    /// middle of a picture 640 wide is `cx = 319.5`.
    Pinhole {
        /// The horizontal focal length.
        fx: f64,
        /// The vertical focal length.
        fy: f64,
        /// The principal point's column.
        cx: f64,
        /// The principal point's row.
        cy: f64,
    },
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: None,
            target: None,
            up: None,
            azimuth: None,
            elevation: None,
            zoom: 1.0,
            projection: Projection::Perspective { fov: 35.0 },
            lens: Lens::default(),
            distortion: [0.0; 8],
            skew: 0.0,
            calibrated_size: None,
            aspect: None,
            near: None,
            far: None,
            frame: Framing::Auto,
            margin: 0.06,
            long_lens: false,
        }
    }
}

impl Camera {
    /// How far a matrix's zeros and ones may be off. One that was inverted in `f32` is not exact.
    #[doc(hidden)]
    pub const MATRIX_ROUNDING: f64 = 1e-4;

    /// A camera at a fixed place, with the default lens and +Y up.
    pub fn look_at(position: impl Into<[f64; 3]>, target: impl Into<[f64; 3]>) -> Self {
        Self {
            position: Some(position.into()),
            target: Some(target.into()),
            up: Some(DVec3::Y.into()),
            ..Self::default()
        }
    }

    /// This camera at an OpenCV pose: the rows of `[R | t]`, which takes a point of the scene to the
    /// camera's space, where X is right, Y is down and Z is forward.
    ///
    /// # Errors
    /// If R is not a rotation.
    pub fn with_world_to_camera(self, rows: [[f64; 4]; 3]) -> Result<Self> {
        let [right, down, forward] = rows.map(|row| DVec3::from_slice(&row));
        let to_scene = DMat3::from_cols(right, down, forward);
        let is_rotation =
            (to_scene * to_scene.transpose()).abs_diff_eq(DMat3::IDENTITY, 2e-3) && to_scene.determinant() > 0.0;
        require(
            is_rotation,
            "world_to_camera",
            "must have a rotation in its first three columns, to three decimals or more and with no scale or mirror",
        )?;
        let position = to_scene.inverse().transpose() * -DVec3::from(rows.map(|row| row[3]));
        check_vector("world_to_camera", position.into())?;
        // Far enough that adding it to the position loses no precision.
        let target = position + forward * if position.length() < 1e-30 { 1.0 } else { position.length() };
        Ok(Self {
            position: Some(position.into()),
            target: Some(target.into()),
            up: Some((-down).into()),
            azimuth: None,
            elevation: None,
            ..self
        })
    }

    /// The three rows that [`with_world_to_camera`](Self::with_world_to_camera) takes, of a pose that may have a fourth.
    #[doc(hidden)]
    pub fn top_rows(rows: &[[f64; 4]]) -> Option<[[f64; 4]; 3]> {
        match *rows {
            [a, b, c] => Some([a, b, c]),
            [a, b, c, last] => DVec4::from(last).abs_diff_eq(DVec4::W, Self::MATRIX_ROUNDING).then_some([a, b, c]),
            _ => None,
        }
    }

    /// This camera, moved counter-clockwise about its up axis through its target.
    ///
    /// Start from [`Scene::fitted_camera`](crate::scene::Scene::fitted_camera): a camera that lacks a
    /// position or a target is fitted afresh at each bearing.
    #[must_use]
    pub fn orbited(&self, degrees: f64) -> Self {
        match (self.position, self.target, self.azimuth) {
            (Some(position), Some(target), None) => {
                let offset = DVec3::from(position) - DVec3::from(target);
                let turned = angle::rotation(self.up_or_y().normalize_or_zero(), degrees) * offset;
                Self { position: Some((DVec3::from(position) + (turned - offset)).into()), ..self.clone() }
            }
            _ => {
                let offset =
                    self.position.map(|position| DVec3::from(position) - DVec3::from(self.target.unwrap_or_default()));
                Self { azimuth: Some(self.bearing(offset).0 + degrees), ..self.clone() }
            }
        }
    }

    /// With the scene's up, unless it has its own, and with its long lens.
    pub(crate) fn standing_in(&self, scene: &Scene) -> Self {
        let is_default =
            self.position.is_none() && self.lens == Lens::Pinhole && self.projection == Self::default().projection;
        let projection =
            if self.long_lens && is_default { Projection::Perspective { fov: 20.0 } } else { self.projection };
        Self { up: self.up.or(Some(scene.up)), projection, long_lens: false, ..self.clone() }
    }

    /// Apart from any scene, +Y is up.
    pub(super) fn up_or_y(&self) -> DVec3 {
        self.up.map_or(DVec3::Y, DVec3::from)
    }

    /// The unit vectors toward the picture's right, its top, and the viewer. A position counts only with a target.
    #[doc(hidden)]
    pub fn axes(&self) -> [DVec3; 3] {
        let offset =
            self.position.zip(self.target).map(|(position, target)| DVec3::from(position) - DVec3::from(target));
        super::framing::axes(self, offset)
    }

    /// The unit vectors toward the scene's right, top and front.
    #[doc(hidden)]
    pub fn compass(&self) -> [DVec3; 3] {
        let up = self.up_or_y().normalize_or(DVec3::Y);
        let toward = if up.z.abs() > 0.9 { DVec3::NEG_Y * up.z.signum() } else { DVec3::Z };
        let right = up.cross(toward).normalize();
        [right, up, right.cross(up)]
    }

    /// Azimuth and elevation: as given, or else those of the eye's offset from the target, or else the default.
    #[doc(hidden)]
    pub fn bearing(&self, offset: Option<DVec3>) -> (f64, f64) {
        const THREE_QUARTER_VIEW: (f64, f64) = (30.0, 20.0);
        let (azimuth, elevation) = offset.map_or(THREE_QUARTER_VIEW, |offset| {
            let [right, up, front] = self.compass().map(|axis| axis.dot(offset) + 0.0);
            (angle::atan2(right, front), angle::atan2(up, libm::hypot(right, front)))
        });
        (self.azimuth.unwrap_or(azimuth), self.elevation.unwrap_or(elevation))
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_vector("position", self.position.unwrap_or_default())?;
        check_vector("target", self.target.unwrap_or_default())?;
        if let (Some(position), Some(target)) = (self.position, self.target) {
            let apart = DVec3::from(position).distance(target.into()) > 0.0;
            require(apart, "position", "is on the target, so the camera looks in no direction")?;
        }
        self.up.map_or(Ok(()), |up| check_direction("up", up))?;
        require(
            (0.0..=0.45).contains(&self.margin),
            "margin",
            format_args!("must be a share of the picture from 0 to 0.45, not {:?}", self.margin),
        )?;
        let aspect = self.aspect.unwrap_or(1.0);
        require((1e-6..=1e6).contains(&aspect), "aspect", format_args!("must be from 1e-6 to 1e6, not {aspect:?}"))?;
        let (azimuth, elevation) = self.bearing(None);
        require(azimuth.is_finite(), "azimuth", format_args!("must be a finite angle, not {azimuth}"))?;
        require(
            elevation.abs() <= 90.0,
            "elevation",
            format_args!("must be from -90 to 90 degrees, not {elevation:?}"),
        )?;
        require(
            (1e-6..=1e6).contains(&self.zoom),
            "zoom",
            format_args!("must be from 1e-6 to 1e6, not {:?}", self.zoom),
        )?;
        match self.projection {
            Projection::Perspective { fov } => {
                let widest = if self.lens == Lens::Pinhole { 179.0 } else { 360.0 };
                require(
                    (0.001..=widest).contains(&fov),
                    "fov",
                    format_args!("must be from 0.001 to {widest} degrees, not {fov:?}"),
                )?;
                check_positive("near", self.near.unwrap_or(1.0))?;
            }
            Projection::Pinhole { fx, fy, cx, cy } => {
                let usable = [fx, fy].iter().all(|focal| (0.01..=1e9).contains(focal))
                    && [cx, cy].iter().all(|centre| centre.abs() <= 65536.0);
                require(
                    usable,
                    "intrinsics",
                    format_args!(
                        "must be fx and fy from 0.01 to 1e9, and cx and cy within ±65536, not {:?}",
                        [fx, fy, cx, cy]
                    ),
                )?;
                check_positive("near", self.near.unwrap_or(1.0))?;
            }
            Projection::Orthographic { height } => {
                check_positive("orthographic_height", height.unwrap_or(1.0))?;
                require(self.near.is_none_or(f64::is_finite), "near", "must be finite")?;
            }
        }
        self.check_lens()?;
        let (near, far) = (self.near.unwrap_or(0.0), self.far.unwrap_or(f64::INFINITY));
        require(far > near, "far", format_args!("must be greater than {near:?}, not {far:?}"))
    }
}
