//! Lenses that are no plain pinhole, and intrinsics at another size than their own.

use std::borrow::Cow;

use glam::DVec2;

use super::{Camera, Projection, Scene};
use crate::error::{Result, require};
use crate::names::named;

/// How a ray's direction becomes a place in the picture. The formulas are OpenCV's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lens {
    /// The distance from the principal point goes with the tangent of the angle from the axis.
    #[default]
    Pinhole,
    /// It goes with that angle itself, so the lens may see behind itself.
    Fisheye,
    /// A panorama of all directions, with longitude across and latitude down. Its middle looks along the axis.
    Equirectangular,
}

named!(Lens, "lens", { "pinhole" => Pinhole, "fisheye" => Fisheye, "equirectangular" => Equirectangular });

impl Camera {
    /// Whether it bends or shears what a pinhole would see.
    #[doc(hidden)]
    pub fn is_warped(&self) -> bool {
        self.lens != Lens::Pinhole || self.skew != 0.0 || self.distortion != [0.0; 8]
    }

    /// From a list of any length, as OpenCV gives.
    #[doc(hidden)]
    pub fn distortion_of(list: &[f64]) -> Result<[f64; 8]> {
        let cause = "has thin-prism or tilt terms, past the eighth, and those cannot be drawn";
        require(list.iter().skip(8).all(|&term| term == 0.0), "distortion", cause)?;
        Ok(std::array::from_fn(|nth| list.get(nth).map_or(0.0, |term| term + 0.0)))
    }

    /// With its intrinsics scaled from their [own size](Self::calibrated_size) to this one. A picture of another shape
    /// shows all of the original in its middle.
    #[doc(hidden)]
    pub fn scaled_to(&self, size: [u32; 2]) -> Cow<'_, Self> {
        let (Projection::Pinhole { fx, fy, cx, cy }, Some(own)) = (self.projection, self.calibrated_size) else {
            return Cow::Borrowed(self);
        };
        if own == size {
            return Cow::Borrowed(self);
        }
        let [old, new] = [own, size].map(|size| DVec2::from(size.map(f64::from)));
        let scale = if is_same_shape(own, size) { new / old } else { DVec2::splat((new / old).min_element()) };
        let centre = (DVec2::new(cx, cy) + 0.5 - old / 2.0) * scale + new / 2.0 - 0.5;
        Cow::Owned(Self {
            projection: Projection::Pinhole { fx: fx * scale.x, fy: fy * scale.y, cx: centre.x, cy: centre.y },
            skew: self.skew * scale.x,
            calibrated_size: Some(size),
            ..self.clone()
        })
    }

    /// A picture of another shape could be meant as a crop or as a stretch.
    pub(super) fn check_size(&self, size @ [width, height]: [u32; 2]) -> Result<()> {
        let own = self.calibrated_size.filter(|_| matches!(self.projection, Projection::Pinhole { .. }));
        let own @ [own_width, own_height] = own.unwrap_or(size);
        require(
            own_width > 0 && own_height > 0 && is_same_shape(own, size),
            "size",
            format_args!(
                "is {width}x{height}, and the camera's intrinsics are for {own_width}x{own_height}; keep that shape, or \
                 give intrinsics for the new size"
            ),
        )
    }

    /// For intrinsics that were given with no size. At the default one, a principal point far from the middle shows
    /// that they were made for another.
    #[doc(hidden)]
    pub fn check_unsized(&self, size @ [width, height]: [u32; 2]) -> Result<()> {
        let (Projection::Pinhole { cx, cy, .. }, None) = (self.projection, self.calibrated_size) else { return Ok(()) };
        let off_middle = (DVec2::new(cx, cy) + 0.5) / DVec2::from(size.map(f64::from)) - 0.5;
        require(
            size != Scene::default().size || off_middle.abs().max_element() < 0.1,
            "intrinsics",
            format_args!(
                "have their principal point at {cx:?}, {cy:?}, far from the middle of the default {width}x{height} picture; \
                 give the size that they were made for along with them"
            ),
        )
    }

    pub(super) fn check_lens(&self) -> Result<()> {
        let Self { lens, skew, distortion, projection, .. } = *self;
        let is_distorted = distortion != [0.0; 8];
        require(
            distortion.iter().all(|coefficient| coefficient.abs() <= 1e9),
            "distortion",
            format_args!("must be numbers within ±1e9, not {distortion:?}"),
        )?;
        match projection {
            Projection::Pinhole { fx, .. } => {
                require(
                    skew.abs() <= 10.0 * fx,
                    "intrinsics",
                    format_args!("must have a skew within ±10 fx, not {skew:?}"),
                )?;
                require(lens != Lens::Equirectangular, "intrinsics", "mean nothing to an equirectangular lens")?;
            }
            _ => require(skew == 0.0, "skew", "is given, but there are no intrinsics")?,
        }
        if let Projection::Orthographic { .. } = projection {
            require(lens == Lens::Pinhole, "lens", format_args!("is {lens}, and cannot be orthographic too"))?;
            require(!is_distorted, "distortion", "means nothing to an orthographic camera")?;
        }
        match lens {
            Lens::Pinhole => Ok(()),
            Lens::Fisheye => {
                require(distortion[4..] == [0.0; 4], "distortion", "of a fisheye is k1 to k4, and no more")
            }
            Lens::Equirectangular => require(!is_distorted, "distortion", "means nothing to an equirectangular lens"),
        }
    }
}

/// But for the rounding of a side to whole pixels.
#[doc(hidden)]
pub fn is_same_shape(a: [u32; 2], b: [u32; 2]) -> bool {
    let ([a_width, a_height], [b_width, b_height]) = (a.map(u64::from), b.map(u64::from));
    (a_width * b_height).abs_diff(b_width * a_height) < a_width.max(a_height).max(b_width).max(b_height)
}
