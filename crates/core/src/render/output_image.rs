//! Any output of a view, in memory of its own.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result, require};
use crate::memory;
use crate::output::write_whole;
use crate::picture::{Array, Picture, PictureFormat, check_depth_scale, check_size, require_feature};
use crate::render::{Buffer, Output, Renderer};
use crate::scene::{Scene, View};

/// One [`Output`] of one view.
#[derive(Clone, PartialEq, Eq)]
pub struct OutputImage {
    output: Output,
    size: [u32; 2],
    bytes: Vec<u8>,
}

impl OutputImage {
    /// Takes pixels that are laid out as in a [`Buffer`].
    ///
    /// # Errors
    /// If a side is zero or over [`MAX_SIDE`](crate::picture::MAX_SIDE), or the bytes are not exactly the image's.
    pub fn from_bytes(output: Output, size: [u32; 2], bytes: Vec<u8>) -> Result<Self> {
        check_size(size)?;
        let (held, needed) = (bytes.len(), size[0] as usize * size[1] as usize * output.pixel_bytes());
        let fits = if output == Output::Amodal { held.is_multiple_of(needed) } else { held == needed };
        require(fits, "bytes", format_args!("must be {needed} for {output} at this size, not {held}"))?;
        Ok(Self { output, size, bytes })
    }

    /// Which output it is.
    pub fn output(&self) -> Output {
        self.output
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Rows from the top, with [numbers](Output::element) in the CPU's byte order.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The colour as it is, or data made fit to look at.
    pub fn into_picture(self) -> Picture {
        if let Some(preview) = self.output.preview() {
            return preview.picture(&self.array());
        }
        let pixels = bytemuck::try_cast_vec(self.bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Picture::from_parts(self.size, pixels)
    }

    /// Saves it by the [extension](Output::extensions): the picture as `.png`, `.jpg` or `.webp`, all else as `.npy`,
    /// `.npz` or a `.png` to look at, and floats also as `.exr`. Linear colour has straight alpha in a `.npy`, and
    /// premultiplied alpha in an `.exr`, as that format demands.
    ///
    /// # Errors
    /// If the extension is none of those, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        self.check_extension(&extension).map_err(|cause| Error::write(path, cause))?;
        write_whole(path, |file| self.write(&extension, file))
    }

    /// Writes the bytes of the file that [`save`](Self::save) makes under an extension, such as `"exr"`.
    ///
    /// # Errors
    /// If the output has no such format, and those of the writer.
    pub fn write(&self, extension: &str, mut writer: impl Write) -> io::Result<()> {
        self.check_extension(extension)?;
        match (PictureFormat::of_extension(extension), self.output.preview()) {
            (Some(format), Some(preview)) => preview.picture(&self.array()).write(format, writer),
            (Some(format), None) => self.clone().into_picture().write(format, writer),
            #[cfg(feature = "exr")]
            (None, _) if extension.eq_ignore_ascii_case("exr") => self.array().write_exr(&mut writer),
            (None, _) if extension.eq_ignore_ascii_case("npz") => Array::write_npz(&[self.named_array()], &mut writer),
            (None, _) => self.array().write_npy(&mut writer),
        }
    }

    fn check_extension(&self, extension: &str) -> io::Result<()> {
        let is_among = |output: Output| output.extensions().iter().any(|known| extension.eq_ignore_ascii_case(known));
        if is_among(self.output) {
            return require_feature(extension);
        }
        let wants_floats = self.output == Output::Color && is_among(Output::Linear);
        let or = if wants_floats { "; for floats, draw the output `linear`" } else { "" };
        let cause = format!("end the name with one of .{}{or}", self.output.extensions().join(", ."));
        Err(io::Error::new(io::ErrorKind::InvalidInput, cause))
    }

    /// Saves any outputs in one compressed NumPy archive, each under its name, such as `depth` or `camera_normals`.
    ///
    /// # Errors
    /// If an output comes twice, or the file cannot be written.
    pub fn save_npz<'a>(path: impl AsRef<Path>, images: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let arrays = Vec::from_iter(images.into_iter().map(Self::named_array));
        write_whole(path, |file| Array::write_npz(&arrays, file))
    }

    /// Saves depth as a 16-bit grey PNG with `scale` levels to a scene unit: 1000 gives millimetres of a scene in
    /// metres. Level 0 is nothing. The file states the scale in the text chunk `depth scale`.
    ///
    /// # Errors
    /// If this is not depth, a level would pass 65535 or be negative, or the file cannot be written.
    pub fn save_depth_png(&self, path: impl AsRef<Path>, scale: f64) -> Result<()> {
        require(self.output == Output::Depth, "depth_scale", format_args!("is for depth, not {}", self.output))?;
        check_depth_scale(scale)?;
        write_whole(path, |file| self.array().write_depth_png(scale, file))
    }

    fn named_array(&self) -> (String, Array<'_>) {
        (self.output.to_string().replace('-', "_"), self.array())
    }

    fn array(&self) -> Array<'_> {
        let &Self { output, size, ref bytes } = self;
        let layers = (output == Output::Amodal).then(|| bytes.len() / (size[0] as usize * size[1] as usize));
        Array { layers, size, element: output.element(), channels: output.channels(), bytes }
    }
}

impl Renderer {
    /// Like [`render_views`](Self::render_views), into new images: for each view, one for each output in the order given.
    ///
    /// ```
    /// use softshade::{Output, Renderer};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let scene = softshade::load("scenes/torus.toml")?.scene;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # std::env::set_current_dir(&folder).unwrap();
    /// let images = Renderer::new().render_images(&scene, &[scene.view()], &[Output::Color, Output::Depth])?;
    /// images[0][1].save("depth.npy")?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `render_views`.
    pub fn render_images(
        &mut self,
        scene: &Scene,
        views: &[View],
        outputs: &[Output],
    ) -> Result<Vec<Vec<OutputImage>>> {
        // With no buffers this only checks, so that no memory is taken for a size that is refused.
        self.render_views(scene, views, [])?;
        let pixels: usize = views.iter().map(View::pixel_count).sum();
        // Several views are copied out of their stack, and an encoder may copy one again.
        let pixel_bytes = |output: Output| output.pixel_bytes() * output.layers(scene);
        memory::reserve_each(
            pixels,
            outputs.iter().copied().map(pixel_bytes).sum::<usize>() * if views.len() > 1 { 3 } else { 2 },
        )?;
        let mut stacks: Vec<_> =
            outputs.iter().map(|&output| (output, vec![0; pixels * pixel_bytes(output)])).collect();
        self.render_views(scene, views, stacks.iter_mut().map(|(output, bytes)| Buffer::from_bytes(*output, bytes)))?;

        let mut start = 0;
        let images_of = |view: &View| {
            let range = start..start + view.pixel_count();
            start = range.end;
            let image = |(output, stack): &mut (Output, Vec<u8>)| {
                let bytes = match views {
                    [_] => std::mem::take(stack),
                    _ => stack[range.start * pixel_bytes(*output)..range.end * pixel_bytes(*output)].to_vec(),
                };
                OutputImage { output: *output, size: view.size, bytes }
            };
            stacks.iter_mut().map(image).collect()
        };
        Ok(views.iter().map(images_of).collect())
    }
}

impl fmt::Debug for OutputImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OutputImage").field("output", &self.output).field("size", &self.size).finish_non_exhaustive()
    }
}
