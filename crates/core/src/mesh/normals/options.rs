//! What a caller may choose about generated normals.

use crate::error::{Result, require};
use crate::names::named;

/// How to make normals. With neither field set, the file's normals and smoothing groups are used;
/// with either, normals are generated whatever the file says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NormalOptions {
    /// Edges whose faces differ by more than this many degrees stay sharp. The default is 80.
    pub crease_angle: Option<f64>,
    /// How much each face counts toward a vertex's normal.
    pub weighting: Option<Weighting>,
}

impl NormalOptions {
    /// These options with a crease angle, in degrees from 0 to 180.
    #[must_use]
    pub fn with_crease_angle(self, degrees: f64) -> Self {
        Self { crease_angle: Some(degrees), ..self }
    }

    /// These options with a weighting.
    #[must_use]
    pub fn with_weighting(self, weighting: Weighting) -> Self {
        Self { weighting: Some(weighting), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let degrees = self.crease_angle.unwrap_or_default();
        require(
            (0.0..=180.0).contains(&degrees),
            "crease_angle",
            format_args!("must be from 0 to 180 degrees, not {degrees}"),
        )
    }
}

/// How much each face around a vertex counts toward its normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weighting {
    /// Each distinct direction once, so that cutting a flat side into more faces changes nothing.
    #[default]
    Unique,
    /// By the face's angle at the vertex.
    Angle,
    /// By the face's area, so that large faces stay flat and small bevels take the bend.
    Area,
}

named!(Weighting, "weighting", { "unique" => Unique, "angle" => Angle, "area" => Area });
