//! Pictures and other outputs: files, textures, previews and comparisons.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use softshade::{AnimatedFormat, AnimatedPicture, Color, Element, Output, OutputImage, Picture, Tolerance};

use crate::error::Result;
use crate::mesh::slice;
use crate::parts::Texture;
use crate::pool;

/// An output's name, its width and height, and its bytes.
type Image<'py> = (String, [u32; 2], PyReadonlyArray1<'py, u8>);
pub type Pixels<'py> = Bound<'py, PyArray3<u8>>;
/// Levels, pixels and the mean FLIP error.
type Allowed = (u8, u64, Option<f64>);

fn image((output, size, bytes): &Image<'_>) -> Result<OutputImage> {
    Ok(OutputImage::from_bytes(output.parse()?, *size, slice(bytes)?.to_vec())?)
}

pub fn pixels(py: Python<'_>, picture: Picture) -> Result<Pixels<'_>> {
    let [width, height] = picture.size().map(|side| side as usize);
    Ok(picture.into_pixels().into_flattened().into_pyarray(py).reshape([height, width, 4])?)
}

fn tolerance((levels, pixels, flip): Allowed) -> Tolerance {
    let mut tolerance = Tolerance::new(levels, pixels);
    tolerance.flip = flip;
    tolerance
}

/// Each output's name, NumPy type, number of channels and help.
#[pyfunction]
pub fn outputs() -> Vec<(String, &'static str, usize, &'static str)> {
    let dtype = |output: Output| match output.element() {
        _ if matches!(output, Output::Mask | Output::Amodal) => "bool",
        Element::U8 => "uint8",
        // No number reaches 2³¹, and PyTorch indexes with no unsigned type.
        Element::U32 => "int32",
        _ => "float32",
    };
    let row =
        |&output: &Output| (output.to_string().replace('-', "_"), dtype(output), output.channels(), output.help());
    Output::ALL.iter().map(row).collect()
}

/// Each 8-bit sRGB level in linear light.
#[pyfunction]
pub fn srgb_levels() -> Vec<f32> {
    (0..=u8::MAX).map(|level| <[f32; 3]>::from(Color::srgb(level, 0, 0))[0]).collect()
}

/// The picture in a file, or in `content` under that name.
#[pyfunction]
pub fn open_picture<'py>(py: Python<'py>, path: PathBuf, content: Option<&[u8]>) -> Result<Pixels<'py>> {
    let open = || content.map_or_else(|| Picture::open(&path), |content| Picture::from_bytes(&path, content));
    pixels(py, pool::run(py, open)?)
}

/// The same, upright and in sRGB.
#[pyfunction]
pub fn open_photograph<'py>(py: Python<'py>, path: PathBuf, content: Option<&[u8]>) -> Result<Pixels<'py>> {
    let in_memory = |content| Picture::photograph_from_bytes(&path, content);
    pixels(py, pool::run(py, || content.map_or_else(|| Picture::open_photograph(&path), in_memory))?)
}

#[pyfunction]
pub fn texture_of(picture: Image<'_>) -> Result<Texture> {
    Ok(Texture(softshade::Texture::new(image(&picture)?.into_picture())))
}

#[pyfunction]
pub fn texture_pixels<'py>(py: Python<'py>, texture: &Texture) -> Result<Pixels<'py>> {
    pixels(py, texture.0.picture().clone())
}

/// The same for textures that share a picture.
#[pyfunction]
pub fn picture_address(texture: &Texture) -> usize {
    std::ptr::from_ref(texture.0.picture()).addr()
}

#[pyfunction]
pub fn preview<'py>(py: Python<'py>, output: Image<'_>) -> Result<Pixels<'py>> {
    let image = image(&output)?;
    pixels(py, pool::run(py, || Ok(image.into_picture()))?)
}

/// Copies RGBA to RGB, which NumPy does a byte at a time.
#[pyfunction]
pub fn without_alpha(rgba: PyReadonlyArray1<'_, u8>, mut rgb: PyReadwriteArray1<'_, u8>) -> PyResult<()> {
    let (py, rgba, rgb) = (rgba.py(), slice(&rgba)?, rgb.as_slice_mut()?);
    py.detach(|| {
        // Four pixels fill three words.
        let ((from, from_rest), (to, to_rest)) = (rgba.as_chunks::<16>(), rgb.as_chunks_mut::<12>());
        for (from, to) in from.iter().zip(to) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|nth| u32::from_le_bytes(from.as_chunks().0[nth]) & 0xff_ffff);
            to.copy_from_slice([a | b << 24, b >> 8 | c << 16, c >> 16 | d << 8].map(u32::to_le_bytes).as_flattened());
        }
        for (from, to) in from_rest.chunks_exact(4).zip(to_rest.chunks_exact_mut(3)) {
            to.copy_from_slice(&from[..3]);
        }
    });
    Ok(())
}

#[pyfunction]
pub fn png(py: Python<'_>, output: Image<'_>) -> Result<Vec<u8>> {
    let (image, mut bytes) = (image(&output)?, Vec::new());
    pool::run(py, || Ok(image.into_picture().write(softshade::PictureFormat::Png, &mut bytes)))?
        .map_err(PyErr::from)?;
    Ok(bytes)
}

#[pyfunction]
pub fn save_output(py: Python<'_>, output: Image<'_>, path: PathBuf, quality: Option<u8>) -> Result<()> {
    let (image, format) = (image(&output)?, softshade::PictureFormat::of(&path));
    quality.map_or(Ok(()), |quality| softshade::PictureFormat::check_quality(format, quality))?;
    pool::run(py, || match quality {
        Some(quality) => softshade::write_whole(path, |file| image.into_picture().write_jpeg(quality, file)),
        None => image.save(path),
    })
}

#[pyfunction]
pub fn save_depth_png(py: Python<'_>, depth: Image<'_>, path: PathBuf, scale: f64) -> Result<()> {
    let image = image(&depth)?;
    pool::run(py, || image.save_depth_png(path, scale))
}

#[pyfunction]
pub fn save_npz(py: Python<'_>, outputs: Vec<Image<'_>>, path: PathBuf) -> Result<()> {
    let mut images = outputs.iter().map(image).collect::<Result<Vec<_>>>()?;
    // In the command's order, for the command's bytes.
    images.sort_by_key(OutputImage::output);
    pool::run(py, || OutputImage::save_npz(path, &images))
}

#[pyfunction]
pub fn animated_picture(py: Python<'_>, frames: Vec<Image<'_>>, is_gif: bool, fps: f64) -> Result<Vec<u8>> {
    let images = frames.iter().map(image).collect::<Result<Vec<_>>>()?;
    let format = if is_gif { AnimatedFormat::Gif } else { AnimatedFormat::Apng };
    pool::run_interruptibly(py, move |_| {
        AnimatedPicture::encode(format, &images.into_iter().map(OutputImage::into_picture).collect::<Vec<_>>(), fps)
    })
}

/// The file appears whole or not at all.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> Result<()> {
    pool::run(py, || softshade::write_whole(path, |file| file.write_all(content)))
}

#[pyfunction]
pub fn golden_failure(py: Python<'_>, picture: Image<'_>, golden: PathBuf, allowed: Allowed) -> Result<Option<String>> {
    let image = image(&picture)?;
    pool::run(py, || softshade::check_golden(&image.into_picture(), golden, tolerance(allowed)))
}

#[pyclass(frozen, module = "softshade._native")]
pub struct Comparison(softshade::Comparison);

#[pymethods]
impl Comparison {
    #[new]
    fn new(py: Python<'_>, expected: Image<'_>, actual: Image<'_>, allowed: Allowed) -> Result<Self> {
        let [expected, actual] = [image(&expected)?, image(&actual)?].map(OutputImage::into_picture);
        pool::run(py, || Ok(Self(softshade::Comparison::new(expected, actual, tolerance(allowed)))))
    }

    #[staticmethod]
    fn of_files(py: Python<'_>, expected: PathBuf, actual: PathBuf, allowed: Allowed) -> Result<Self> {
        pool::run(py, || softshade::Comparison::of_files(expected, actual, tolerance(allowed)).map(Self))
    }

    /// Whether they match, how many pixels differ, by how much at most, where, and all that in words.
    #[expect(clippy::type_complexity, reason = "Python names the parts")]
    fn summary(&self, py: Python<'_>) -> Result<(bool, u64, u8, Option<[[u32; 2]; 2]>, String)> {
        let Self(it) = self;
        pool::run(py, || Ok((it.matches(), it.differing_pixels(), it.max_difference(), it.region(), it.to_string())))
    }

    fn flip_mean(&self, py: Python<'_>) -> Result<Option<f64>> {
        pool::run(py, || Ok(self.0.flip_mean()))
    }

    fn diff_picture<'py>(&self, py: Python<'py>) -> Result<Pixels<'py>> {
        pixels(py, pool::run(py, || Ok(self.0.diff_picture()))?)
    }

    fn flip_picture<'py>(&self, py: Python<'py>) -> Result<Option<Pixels<'py>>> {
        pool::run(py, || Ok(self.0.flip_picture()))?.map(|picture| pixels(py, picture)).transpose()
    }
}
