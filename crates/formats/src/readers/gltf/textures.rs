//! Images, and how samplers and transforms lay them over a surface.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use softshade_core::error::Result;
use softshade_core::scene::{Filter, Filters, Texture, Wrap};

use super::buffers::{Buffers, Location, locate};
use super::document::{Checked, Document, Sampler, TextureUse, pick};
use crate::files::{Files, Image};

/// By number.
pub(super) struct Images(BTreeMap<usize, Texture>);

impl Images {
    /// One that is missing or broken is a warning.
    pub fn decode<'a>(
        files: &mut Files,
        path: &Path,
        document: &Document,
        buffers: &Buffers<'_>,
        maps: impl Iterator<Item = &'a TextureUse>,
    ) -> Result<Self> {
        let (mut wanted, mut faults) = (BTreeSet::new(), Vec::new());
        for texture in maps.map(|map| map.index).collect::<BTreeSet<_>>() {
            match image_of(document, texture) {
                Ok(image) => wanted.extend(image),
                Err(cause) => faults.push(format!("{} (the file {cause})", texture.cast_signed())),
            }
        }

        let (mut numbers, mut images, mut bytes_in_views) = (Vec::new(), Vec::new(), 0);
        for number in wanted {
            let (image, name) = (&document.images[number], format!("{} (image {number})", path.display()));
            let uri = image.uri.as_deref().unwrap_or_default();
            let embedded = |bytes| Image::Embedded(PathBuf::from(&name), bytes);
            let image = match image.buffer_view {
                Some(view) => {
                    buffers.view(view).inspect(|bytes| bytes_in_views += bytes.len()).map(Cow::from).map(embedded)
                }
                None => match locate(files, path, uri) {
                    Location::Inline(bytes) => bytes.map(Cow::from).map(embedded),
                    Location::File(file) => Ok(Image::File(uri.into(), file)),
                },
            };
            numbers.extend(image.is_ok().then_some(number));
            images.extend(image.map_err(|cause| faults.push(format!("{name}: {cause}"))));
        }
        // Any number of images can name the same bytes, and each is read through.
        files.unpack(path, bytes_in_views.saturating_sub(buffers.total_bytes) as u64)?;
        let textures = files.read_images(path, &images, faults)?;
        Ok(Self(numbers.into_iter().zip(textures).filter_map(|(number, texture)| Some((number, texture?))).collect()))
    }

    /// `None` if it has no image, or needs coordinates other than those of `uv_sets`.
    pub fn texture(&self, document: &Document, map: &TextureUse, uv_sets: [usize; 2]) -> Option<Texture> {
        let image = self.0.get(&image_of(document, map.index).ok()??)?.clone();
        let sampler = document.textures[map.index].sampler.and_then(|sampler| document.samplers.get(sampler));
        let &Sampler { mag_filter, min_filter, wrap_s, wrap_t } = sampler.unwrap_or(&Sampler::default());
        let placed = &map.extensions.transform;
        let ([width, height], [right, down], (sin, cos)) =
            (placed.scale.unwrap_or([1.0; 2]), placed.offset, libm::sincosf(placed.rotation));
        let magnified = if mag_filter == gl::NEAREST { Filter::Nearest } else { Filter::Trilinear };
        let minified = match min_filter {
            gl::NEAREST => Filter::Nearest,
            gl::LINEAR => Filter::Bilinear,
            gl::NEAREST_MIPMAP_NEAREST..=gl::LINEAR_MIPMAP_LINEAR => Filter::Trilinear,
            _ => magnified,
        };
        Some(Texture {
            wrap: [wrap_s, wrap_t].map(|mode| match mode {
                gl::CLAMP_TO_EDGE => Wrap::Clamp,
                gl::MIRRORED_REPEAT => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            filter: Filters { magnified, minified },
            // The extension's matrix, between a flip of v on either side.
            transform: [
                [cos * width, -sin * height, sin * height + right],
                [sin * width, cos * height, 1.0 - cos * height - down],
            ],
            uv_set: uv_sets.iter().position(|&set| set == map.uv_set())?,
            ..image
        })
    }
}

/// OpenGL's numbers, which samplers use.
mod gl {
    pub const NEAREST: u32 = 9728;
    pub const LINEAR: u32 = 9729;
    pub const NEAREST_MIPMAP_NEAREST: u32 = 9984;
    pub const LINEAR_MIPMAP_LINEAR: u32 = 9987;
    pub const CLAMP_TO_EDGE: u32 = 33071;
    pub const MIRRORED_REPEAT: u32 = 33648;
}

/// `None` if only an unknown extension gives it one.
pub(super) fn image_of(document: &Document, texture: usize) -> Checked<Option<usize>> {
    let texture = pick(&document.textures, texture, "texture")?;
    // A KTX2 is made for a GPU's memory, and is coarser than any fallback.
    let image = texture.extensions.webp.source.or(texture.source).or(texture.extensions.basisu.source);
    image.map(|image| pick(&document.images, image, "image").map(|_| image)).transpose()
}
