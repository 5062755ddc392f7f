//! Pixels of numbers whose type is known only at run time, and their exact files.

use std::io::{self, Write};

/// The type of the numbers in an [`Output`](crate::render::Output).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// `u8`
    U8,
    /// `u32`
    U32,
    /// `f32`
    F32,
}

impl Element {
    pub(crate) fn bytes(self) -> usize {
        if self == Self::U8 { 1 } else { 4 }
    }

    pub(crate) fn extensions(self) -> &'static [&'static str] {
        if self == Self::F32 { &["npy", "npz", "exr", "png"] } else { &["npy", "npz", "png"] }
    }
}

/// Rows from the top, with up to four numbers a pixel. The bytes need not be aligned.
pub(crate) struct Array<'a> {
    /// How many pictures follow one another, if that is an axis of its own.
    pub layers: Option<usize>,
    pub size: [u32; 2],
    pub element: Element,
    pub channels: usize,
    pub bytes: &'a [u8],
}

impl Array<'_> {
    pub(super) fn pixels(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.channels * self.element.bytes())
    }

    /// NumPy's format 1.0. Both of our architectures are little-endian.
    pub(crate) fn write_npy(&self, file: &mut dyn Write) -> io::Result<()> {
        let [width, height] = self.size;
        let element = match self.element {
            Element::U8 => "|u1",
            Element::U32 => "<u4",
            Element::F32 => "<f4",
        };
        let last_axis = if self.channels > 1 { format!(", {}", self.channels) } else { String::new() };
        let layers = self.layers.map(|layers| format!("{layers}, ")).unwrap_or_default();
        let description = format!(
            "{{'descr': '{element}', 'fortran_order': False, 'shape': ({layers}{height}, {width}{last_axis}), }}"
        );
        // The header is padded to 128 bytes, 118 of them after its length.
        file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(file, "{description:117}")?;
        file.write_all(self.bytes)
    }

    /// A compressed archive of named arrays, as `numpy.savez_compressed` writes.
    #[cfg(feature = "npz")]
    pub(crate) fn write_npz(arrays: &[(String, Array<'_>)], file: &mut dyn Write) -> io::Result<()> {
        use zip::write::{SimpleFileOptions, ZipWriter};

        // Higher levels take several times as long, and find little more in floats.
        let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
        let options = options.compression_level(Some(2)).system(zip::System::Unix);
        let mut archive = ZipWriter::new(io::Cursor::new(Vec::new()));
        for (name, array) in arrays {
            archive.start_file(format!("{name}.npy"), options.large_file(array.bytes.len() >= 1 << 31))?;
            array.write_npy(&mut archive)?;
        }
        file.write_all(archive.finish()?.get_ref())
    }

    #[cfg(not(feature = "npz"))]
    pub(crate) fn write_npz(_: &[(String, Array<'_>)], _: &mut dyn Write) -> io::Result<()> {
        super::require_feature("npz")
    }
}

/// A pixel's floats, with zero for those that it lacks.
pub(super) fn floats<const N: usize>(pixel: &[u8]) -> [f32; N] {
    std::array::from_fn(|nth| pixel.as_chunks().0.get(nth).map_or(0.0, |&bytes| f32::from_ne_bytes(bytes)))
}
