//! The plane that cuts a scene open.

use std::fmt;
use std::str::FromStr;

use glam::{DVec3, DVec4};

use super::{Camera, Framing, LARGEST, Scene, Subject, check_direction};
use crate::error::{Error, Result, require};
use crate::snapshot::snapshot;

/// Cuts away all where `normal · position` is greater than `offset`, and caps the closed solids that it passes through.
/// If that cut would face away from the default view, the other side goes.
///
/// ```
/// use softshade::Section;
///
/// # std::env::set_current_dir("../..").unwrap();
/// let mut scene = softshade::load("scenes/torus.toml")?.scene;
/// scene.section = Some(Section::through_middle([0.0, 0.0, 1.0]));
/// assert_eq!("-y=3.5".parse::<Section>()?, Section::new([0.0, -1.0, 0.0], -3.5));
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// Toward the side that is cut away. It need not be of unit length.
    pub normal: [f64; 3],
    /// With none, the plane goes through the middle of what the scene's camera frames.
    pub offset: Option<f64>,
}

impl Section {
    /// The plane where `normal · position` is `offset`.
    pub fn new(normal: impl Into<[f64; 3]>, offset: f64) -> Self {
        Self { normal: normal.into(), offset: Some(offset) }
    }

    /// A plane through the middle of the model, wherever that is.
    pub fn through_middle(normal: impl Into<[f64; 3]>) -> Self {
        Self { normal: normal.into(), offset: None }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_direction("section", self.normal)?;
        let offset = self.offset.unwrap_or_default();
        require(offset.abs() <= LARGEST, "section", format_args!("must lie within ±{LARGEST:e}, not at {offset:?}"))
    }
}

impl Scene {
    /// The section's plane as A, B, C and D, where Ax + By + Cz = D, and (A, B, C) is of unit length and points to the
    /// side that the scene's own view has cut away.
    pub fn section_plane(&self) -> Option<[f64; 4]> {
        self.section_plane_for([&self.camera])
    }

    /// A cut that would face away from the default view shows nothing, so there the other side goes. The same side
    /// must go in all views, and where one has a place or a bearing, that is the side that was asked for.
    pub(crate) fn section_plane_for<'a>(&self, cameras: impl IntoIterator<Item = &'a Camera>) -> Option<[f64; 4]> {
        let plane = DVec4::from(self.section_as_given()?);
        let is_default = |camera: &Camera| {
            let is_placed = camera.position.is_some() || camera.azimuth.or(camera.elevation).is_some();
            !is_placed && camera.frame != Framing::All
        };
        let turns = !self.sheet
            && cameras.into_iter().all(is_default)
            && self.cut_faces_away(plane.into())
            && self.is_crossed_by(plane.into());
        Some(if turns { 0.0 - plane } else { plane }.into())
    }

    /// With the side that was asked for.
    pub(super) fn section_as_given(&self) -> Option<[f64; 4]> {
        let Section { normal, offset } = self.section?;
        let (normal, length) = DVec3::from(normal).normalize_and_length();
        let middle = || normal.dot(Subject::framed_by(self, &self.camera).centre());
        Some(normal.extend(offset.map_or_else(middle, |offset| offset / length)).into())
    }

    /// Whether a plane, as [`section_plane`](Self::section_plane) gives it, has vertices on both sides.
    pub fn is_crossed_by(&self, [a, b, c, offset]: [f64; 4]) -> bool {
        let normal = DVec3::new(a, b, c);
        (-self.support(-normal)..=self.support(normal)).contains(&offset)
    }

    /// Whether the camera looks at the back of what such a plane cuts open. The scene must be [valid](Self::validate).
    pub fn cut_faces_away(&self, [a, b, c, offset]: [f64; 4]) -> bool {
        let (normal, fitted) = (DVec3::new(a, b, c), self.fit_camera(&self.camera, self.size));
        let level = if fitted.perspective { offset } else { normal.dot(fitted.target) };
        normal.dot(fitted.position) - level < -0.01 * fitted.position.distance(fitted.target)
    }
}

/// Reads `x`, `x=3.5` or `A,B,C,D`. With a minus, as in `-x=3.5`, the plane is the same and the other side goes.
impl FromStr for Section {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let along_axis = || {
            let (axis, place) = text.split_once('=').map_or((text, None), |(axis, place)| (axis, Some(place)));
            let axis = axis.trim().to_ascii_lowercase();
            let sign = if axis.starts_with('-') { -1.0 } else { 1.0 };
            let nth = AXES.iter().position(|&name| name == axis.strip_prefix(['+', '-']).unwrap_or(&axis))?;
            let offset = if let Some(place) = place { Some(sign * number(place)?) } else { None };
            Some(Self { normal: (sign * DVec3::AXES[nth] + 0.0).into(), offset })
        };
        let by_numbers = || match text.split(',').map(number).collect::<Option<Vec<_>>>()?[..] {
            [a, b, c] => Some(Self::through_middle([a, b, c])),
            [a, b, c, d] => Some(Self::new([a, b, c], d)),
            _ => None,
        };
        let forms = "an axis as in x or -x, a place on one as in x=3.5, or a plane A,B,C,D";
        let section = along_axis().or_else(by_numbers);
        let section =
            section.ok_or_else(|| Error::invalid("section", format_args!("must be {forms}, not {text:?}")))?;
        section.check().map(|()| section)
    }
}

const AXES: [&str; 3] = ["x", "y", "z"];

/// As it is read.
impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.normal;
        let Some(nth) = DVec3::AXES.iter().position(|&axis| axis == DVec3::from(self.normal).abs()) else {
            write!(f, "{a},{b},{c}")?;
            return self.offset.map_or(Ok(()), |offset| write!(f, ",{offset}"));
        };
        let sign = self.normal[nth];
        write!(f, "{}{}", if sign < 0.0 { "-" } else { "" }, AXES[nth])?;
        self.offset.map_or(Ok(()), |offset| write!(f, "={}", sign * offset + 0.0))
    }
}

snapshot!(struct Section { normal, offset });
