//! Light from all around: a panorama of radiance, and its blurred copies for rough surfaces.
//!
//! Directions here are in the *map's space*, which has Y up.

mod octahedral;
mod panorama;
mod prefilter;
mod shared_exponent;
mod studio;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(crate) use panorama::Panorama;
pub(crate) use prefilter::Prefiltered;

use crate::error::{Error, Result, require};
use crate::lazy::made_once;
use crate::picture::{Encoded, MAX_SIDE};
use crate::simd::Cpu;

/// An equirectangular map of the light that arrives from every direction.
///
/// With Y up, direction (x, y, z) reads column ½ + atan2(z, x) / 2π and row acos(y) / π. The map turns with the
/// scene's up, and stays put when the camera moves. Cloning it is cheap, and clones share the work of prefiltering.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    map: Map,
    /// In degrees, counter-clockwise about up.
    pub rotation: f64,
    /// Multiplies the light. The default is 1.
    pub intensity: f32,
}

impl Environment {
    /// A photographer's studio: a grey sweep, with soft boxes above and around.
    pub fn studio() -> Self {
        static STUDIO: OnceLock<Environment> = OnceLock::new();
        made_once(&STUDIO, || Self::of(studio::panorama())).clone()
    }

    /// From radiance in linear light, row by row from the top. What is negative or NaN counts as none, and what is
    /// infinite as 65504, where half floats overflow, or as the brightest finite value if that is more.
    ///
    /// # Errors
    /// If a side is zero or over [`MAX_SIDE`], or the number of pixels is another.
    pub fn new(size @ [width, height]: [u32; 2], radiance: &[[f32; 3]]) -> Result<Self> {
        crate::picture::check_size(size)?;
        let (wanted, given) = (width as usize * height as usize, radiance.len());
        require(
            wanted == given,
            "radiance",
            format_args!("must have {wanted} pixels for {width}x{height}, not {given}"),
        )?;
        Ok(Self::of(Panorama::new(width as usize, radiance)))
    }

    /// Reads a Radiance `.hdr`, an OpenEXR file, a TIFF of floats, or any
    /// [photograph](crate::picture::Picture::open_photograph).
    ///
    /// # Errors
    /// If it is unreadable, or over [`MAX_SIDE`] along a side.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::read(path, cause))?;
        Self::decode(path, Encoded::new(path, &bytes)?)
    }

    #[doc(hidden)]
    pub fn decode(path: &Path, encoded: Encoded<'_>) -> Result<Self> {
        let [width, height] = encoded.size;
        if width.max(height) > MAX_SIDE {
            return Err(Error::malformed(
                path,
                None,
                format_args!("is {width}x{height}, and a map's side may be {MAX_SIDE}"),
            ));
        }
        let (size, radiance) = encoded.decode_radiance()?;
        Self::new(size, &radiance)
    }

    /// The map's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.map.0.panorama.size().map(|side| side as u32)
    }

    /// The map's pixels, as [`new`](Self::new) takes them.
    pub fn radiance(&self) -> impl Iterator<Item = [f32; 3]> {
        self.map.0.panorama.pixels()
    }

    fn of(panorama: Panorama) -> Self {
        Self { map: Map(Arc::new(MapData { panorama, prefiltered: OnceLock::new() })), rotation: 0.0, intensity: 1.0 }
    }

    pub(crate) fn panorama(&self) -> &Panorama {
        &self.map.0.panorama
    }

    /// Made on first use. Every CPU level gives the same bits, so the widest does it.
    pub(crate) fn prefiltered(&self) -> &Prefiltered {
        made_once(&self.map.0.prefiltered, || Prefiltered::new(Cpu::widest(), self.panorama()))
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(self.rotation.is_finite(), "rotation", format_args!("must be a finite angle, not {}", self.rotation))?;
        let intensity = self.intensity;
        require((0.0..=1e6).contains(&intensity), "intensity", format_args!("must be from 0 to 1e6, not {intensity:?}"))
    }
}

#[derive(Clone)]
struct Map(Arc<MapData>);

struct MapData {
    panorama: Panorama,
    prefiltered: OnceLock<Prefiltered>,
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.0.panorama, &other.0.panorama);
        Arc::ptr_eq(&self.0, &other.0) || a.size() == b.size() && a.pixels().eq(b.pixels())
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").field("size", &self.0.panorama.size()).finish_non_exhaustive()
    }
}
