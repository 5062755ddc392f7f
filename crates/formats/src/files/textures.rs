//! Decoding the pictures that a model names or holds.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use softshade_core::error::{Error, Result};
use softshade_core::picture::{Decoded, Encoded};
use softshade_core::scene::Texture;
use softshade_core::{parallel, sort};

use super::Files;

/// Where a model's picture is.
pub(crate) enum Image<'a> {
    /// Its name as written, and the file if that was found.
    File(Cow<'a, str>, Option<PathBuf>),
    /// In the model or its archive, with a name for messages.
    Embedded(PathBuf, Cow<'a, [u8]>),
}

impl Files {
    /// A texture for each image. One that is missing or broken is a warning, and the model still renders. `faults` are
    /// those of the embedded images that the reader could not get at.
    pub fn read_images(
        &mut self,
        model: &Path,
        images: &[Image<'_>],
        mut faults: Vec<String>,
    ) -> Result<Vec<Option<Texture>>> {
        let (mut found, mut lost, mut embedded) = (Vec::new(), BTreeSet::new(), Vec::new());
        for image in images {
            match image {
                Image::File(_, Some(path)) => found.push(path.as_path()),
                Image::File(written, None) => _ = lost.insert(self.sought(written)),
                Image::Embedded(name, bytes) => embedded.push((name.as_path(), &bytes[..])),
            }
        }
        self.warn_of(model, "cannot find the texture", &Vec::from_iter(lost));
        let unusable = self.read_textures(&found)?;
        self.warn_of(model, "skipped the texture", &Vec::from_iter(unusable.iter().map(Error::to_string)));

        let mut decoded = self.decode(&embedded)?.into_iter();
        let textures = Vec::from_iter(images.iter().map(|image| match image {
            Image::File(_, path) => self.texture(path.as_ref()?),
            Image::Embedded(..) => decoded.next()?.map_err(|fault| faults.push(fault.to_string())).ok(),
        }));
        self.warn_of(model, "skipped the texture", &faults);
        Ok(textures)
    }

    /// Reads each texture file that has not been read yet. Gives the faults of those that are unusable.
    pub fn read_textures(&mut self, paths: &[&Path]) -> Result<Vec<Error>> {
        let (mut read, mut faults) = (Vec::new(), Vec::new());
        for &path in paths {
            if !self.textures.contains_key(path) {
                self.textures.insert(path.into(), None);
                match self.read(path) {
                    Ok(bytes) => read.push((path, bytes)),
                    Err(refusal @ (Error::TooLarge { .. } | Error::OutOfMemory { .. })) => return Err(refusal),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        let decoded = self.decode(&Vec::from_iter(read.iter().map(|(path, bytes)| (*path, &bytes[..]))))?;
        for ((path, _), texture) in read.iter().zip(decoded) {
            self.textures.insert(path.into(), texture.map_err(|fault| faults.push(fault)).ok());
        }
        Ok(faults)
    }

    /// That of a file which has been read.
    pub fn texture(&self, path: &Path) -> Option<Texture> {
        self.textures.get(path)?.clone()
    }

    /// Decodes pictures on all cores. One past a limit fails them all; a broken one fails only itself.
    fn decode(&mut self, pictures: &[(&Path, &[u8])]) -> Result<Vec<Result<Texture>>> {
        self.tally.settle();
        let headers: Vec<Result<Encoded<'_>>> =
            pictures.iter().map(|&(path, bytes)| Encoded::new(path, bytes)).collect();
        for (encoded, (path, _)) in headers.iter().zip(pictures) {
            encoded.as_ref().map_or(Ok(()), |encoded| self.admit_picture(path, encoded, 4))?;
        }
        // The largest go first, so that none is left to run alone at the end.
        let mut jobs: Vec<_> = headers.into_iter().enumerate().collect();
        sort::by_key(&mut jobs, |&(nth, _)| Reverse(pictures[nth].1.len()));
        let decode =
            |encoded: Result<Encoded<'_>>| encoded?.decode().map(|Decoded { picture, .. }| Texture::new(picture));
        let mut done = parallel::map(jobs, |(nth, encoded)| (nth, decode(encoded)));
        sort::by_key(&mut done, |&(nth, _)| nth);
        self.tally.settle();
        let unless_out_of_memory = |(_, texture)| match texture {
            Err(lack @ Error::OutOfMemory { .. }) => Err(lack),
            texture => Ok(texture),
        };
        done.into_iter().map(unless_out_of_memory).collect()
    }
}
