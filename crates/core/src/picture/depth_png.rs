//! Depth as a 16-bit grey PNG, as depth cameras' data sets have it.

use std::io::{self, Write};

use super::array::{Array, floats};
use crate::error::{Result, require};

/// The keyword of the text chunk that holds the levels to a scene unit.
const SCALE_KEYWORD: &str = "depth scale";

#[doc(hidden)]
pub fn check_depth_scale(scale: f64) -> Result<()> {
    require(scale > 0.0 && scale.is_normal(), "depth_scale", format_args!("must be finite and over 0, not {scale:?}"))
}

impl Array<'_> {
    /// For one float a pixel. Depths that 16 bits cannot hold are an error, since clamping would falsify them.
    pub(crate) fn write_depth_png(&self, scale: f64, file: &mut dyn Write) -> io::Result<()> {
        let depths = || self.pixels().map(|pixel| f64::from(floats::<1>(pixel)[0]));
        let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        let (farthest, most) = (depths().fold(0.0, f64::max), f64::from(u16::MAX));
        if (farthest * scale).round() > most {
            let fitting = libm::exp10(libm::log10(most / farthest).floor()) as f32;
            return refuse(format!(
                "a depth of {} times the depth scale passes 65535; use a scale of {fitting}, or fit the model",
                farthest as f32
            ));
        }
        if !depths().all(|depth| depth >= 0.0) {
            return refuse("a PNG cannot hold depths behind the camera; use .npy, or a `near` of 0 or more".into());
        }

        let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk(SCALE_KEYWORD.into(), scale.to_string())?;
        // Zero is kept for nothing.
        let level = |depth: f64| ((depth * scale).round() as u16).max((depth > 0.0).into());
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&Vec::from_iter(depths().flat_map(|depth| level(depth).to_be_bytes())))?;
        Ok(writer.finish()?)
    }
}
