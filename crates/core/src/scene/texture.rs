//! Pictures laid over a surface.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::error::{Result, require};
use crate::names::named;
use crate::picture::{Channel, Encoding, Mipmap, Picture};

/// A picture, and how it is laid over a mesh's texture coordinates, whose (0, 0) is its bottom left.
///
/// Cloning it is cheap, and clones share the picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    #[doc(hidden)]
    pub image: Image,
    /// What lies beyond the picture's edges, along u and along v.
    pub wrap: [Wrap; 2],
    /// How texels are mixed.
    pub filter: Filters,
    /// Each row gives a new coordinate as `a u + b v + c`.
    pub transform: [[f32; 3]; 2],
    /// Which of a mesh's two sets of coordinates it uses: 0, or 1 for a glTF's `TEXCOORD_1`.
    pub uv_set: usize,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The same again.
    #[default]
    Repeat,
    /// The edge's texels.
    Clamp,
    /// Its mirror image.
    Mirror,
}

named!(Wrap, "wrap", { "repeat" => Repeat, "clamp" => Clamp, "mirror" => Mirror });

/// How texels are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly, in linear light, over mipmaps, so that distant detail does not shimmer.
    #[default]
    Trilinear,
    /// Not at all: the nearest texel of the full-size picture.
    Nearest,
    /// Smoothly, but from the full-size picture alone.
    Bilinear,
}

named!(Filter, "filter", { "trilinear" => Trilinear, "nearest" => Nearest, "bilinear" => Bilinear });

/// A texture's two filters. A [`Filter`] converts into this, for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filters {
    /// Where texels are larger than pixels.
    pub magnified: Filter,
    /// Where they are smaller.
    pub minified: Filter,
}

impl From<Filter> for Filters {
    fn from(filter: Filter) -> Self {
        Self { magnified: filter, minified: filter }
    }
}

impl Texture {
    #[doc(hidden)]
    pub const UNTRANSFORMED: [[f32; 3]; 2] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

    /// A repeating, smoothly filtered texture.
    pub fn new(picture: Picture) -> Self {
        Self {
            image: Image::new(picture),
            wrap: Default::default(),
            filter: Filters::default(),
            transform: Self::UNTRANSFORMED,
            uv_set: 0,
        }
    }

    /// The texture of a picture file.
    ///
    /// # Errors
    /// As for [`Picture::open`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Picture::open(path).map(Self::new)
    }

    /// The picture that it shows.
    pub fn picture(&self) -> &Picture {
        self.image.picture()
    }

    /// One of the full-size picture's four bytes over 255, as it is magnified.
    pub(crate) fn value_at(&self, [u, v]: [f32; 2], byte: usize) -> f32 {
        let [columns, rows] = self.texels_around([u, v], self.filter.magnified);
        let along_row = |(y, weight): (u32, f32)| {
            columns.map(|(x, share)| f32::from(self.picture().pixel(x, y)[byte]) * share * weight)
        };
        rows.map(along_row).as_flattened().iter().sum::<f32>() / 255.0
    }

    pub(crate) fn nearest_to(&self, uv: [f32; 2]) -> [u8; 4] {
        let [x, y] = self.in_texels(uv);
        // A cast rounds toward zero.
        let floor = |at: f32| i64::from(at as i32) - i64::from(at < 0.0);
        self.picture().pixel(self.wrapped(0, floor(x)), self.wrapped(1, floor(y)))
    }

    /// From the picture's top left corner.
    fn in_texels(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let ([[a, b, c], [d, e, f]], [width, height]) = (self.transform, self.picture().size());
        [(a * u + b * v + c) * width as f32, (1.0 - (d * u + e * v + f)) * height as f32]
    }

    fn wrapped(&self, axis: usize, texel: i64) -> u32 {
        let side = i64::from(self.picture().size()[axis]);
        (match self.wrap[axis] {
            _ if (0..side).contains(&texel) => texel,
            Wrap::Repeat => texel.rem_euclid(side),
            Wrap::Clamp => texel.clamp(0, side - 1),
            Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
        }) as u32
    }

    /// Two columns and two rows, with their weights.
    fn texels_around(&self, [u, v]: [f32; 2], filter: Filter) -> [[(u32, f32); 2]; 2] {
        [0, 1].map(|axis| {
            let at = self.in_texels([u, v])[axis] - 0.5;
            let at = if filter == Filter::Nearest { (at + 0.5).floor() } else { at };
            let (before, weight) = (i64::from(at.floor() as i32), at - at.floor());
            [(self.wrapped(axis, before), 1.0 - weight), (self.wrapped(axis, before + 1), weight)]
        })
    }

    pub(super) fn check(&self, setting: &str) -> Result<()> {
        require(self.uv_set < 2, setting, "must use one of a mesh's two sets of coordinates")?;
        require(
            self.transform.as_flattened().iter().all(|number| number.is_finite()),
            setting,
            "must have a finite transform",
        )
    }
}

#[derive(Clone)]
#[doc(hidden)]
pub struct Image(Arc<ImageData>);

struct ImageData {
    picture: Arc<Picture>,
    translucent: bool,
    /// Those whose first channel is this picture's.
    mipmaps: Mutex<Vec<KeptMipmap>>,
    /// How many mipmaps have been made with it.
    uses: AtomicU32,
}

struct KeptMipmap {
    mipmap: Arc<Mipmap>,
    images: Vec<Weak<ImageData>>,
}

impl Image {
    pub fn new(picture: Picture) -> Self {
        let translucent = !picture.is_opaque();
        Self(Arc::new(ImageData { picture: Arc::new(picture), translucent, mipmaps: Mutex::default(), uses: 0.into() }))
    }

    pub fn picture(&self) -> &Picture {
        &self.0.picture
    }

    pub fn is_translucent(&self) -> bool {
        self.0.translucent
    }

    /// Of a part of each of some images, which have one size. It is kept with the first.
    pub(crate) fn mipmap(parts: &[(&Self, usize, Encoding)]) -> Arc<Mipmap> {
        let (channels, mut kept) = (channels_of(parts), parts[0].0.mipmaps());
        if let Some(known) = kept.iter().find(|known| known.mipmap.channels == channels) {
            return known.mipmap.clone();
        }
        let mut images = Vec::from_iter(parts.iter().map(|(image, ..)| &image.0));
        images.dedup_by(|a, b| Arc::ptr_eq(a, b));
        images.iter().for_each(|image| _ = image.uses.fetch_add(1, Relaxed));
        let mipmap = Arc::new(Mipmap::new(channels));
        kept.push(KeptMipmap { mipmap: mipmap.clone(), images: images.into_iter().map(Arc::downgrade).collect() });
        mipmap
    }

    /// Not if one is in several mipmaps already: m colours under n normal maps must not take m × n.
    pub(crate) fn may_interleave(parts: &[(&Self, usize, Encoding)]) -> bool {
        const MOST_USES: u32 = 4;
        parts.iter().all(|(image, ..)| image.0.uses.load(Relaxed) < MOST_USES) || {
            let channels = channels_of(parts);
            parts[0].0.mipmaps().iter().any(|known| known.mipmap.channels == channels)
        }
    }

    /// Those with an image that is gone are dropped.
    fn mipmaps(&self) -> MutexGuard<'_, Vec<KeptMipmap>> {
        let mut kept = self.0.mipmaps.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|known| known.images.iter().all(|image| image.strong_count() > 0));
        kept
    }
}

fn channels_of(parts: &[(&Image, usize, Encoding)]) -> Vec<Channel> {
    parts.iter().map(|&(image, part, encoding)| Channel::new(&image.0.picture, part, encoding)).collect()
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.picture == other.0.picture
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.picture.fmt(f)
    }
}
