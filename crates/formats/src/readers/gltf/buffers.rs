//! Where a glTF's bytes are: in a GLB's chunk, in a data URI, or in a file beside it. Never at a URL.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use softshade_core::error::{Error, Result};

use super::document::{Checked, Document, pick};
use crate::files::Files;

/// Where the JSON is, and a GLB's binary chunk.
pub(super) fn split_container(bytes: &[u8]) -> Checked<(Range<usize>, Option<Range<usize>>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| {
        word(at).map(|length| at + 8..at + 8 + length).filter(|chunk| chunk.end <= bytes.len()).ok_or("is cut short")
    };
    match word(4) {
        _ if !bytes.starts_with(b"glTF") => Ok((0..bytes.len(), None)),
        Some(version) if version != 2 => Err(format!("is glTF {version}, and softshade reads glTF 2")),
        _ => {
            let json = chunk(12)?;
            let next = 20 + json.len();
            Ok((json, (bytes.get(next + 4..next + 8) == Some(b"BIN\0")).then(|| chunk(next)).transpose()?))
        }
    }
}

pub(super) enum Location {
    Inline(Checked<Vec<u8>>),
    /// `None` if there is no such file.
    File(Option<PathBuf>),
}

pub(super) fn locate(files: &Files, model: &Path, uri: &str) -> Location {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let bytes: Cow<'_, [u8]> = percent_encoding::percent_decode_str(data).into();
        let decoded = if kind.ends_with("base64") { BASE64.decode(bytes) } else { Ok(bytes.into()) };
        return Location::Inline(decoded.map_err(|cause| format!("has a broken data URI: {cause}")));
    }
    // Not every exporter escapes its names.
    let unescaped = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    Location::File(files.find(model, &unescaped).or_else(|| files.find(model, uri)))
}

/// All of a glTF's bytes, which an animated one keeps.
pub(super) struct Storage {
    /// The glTF or GLB itself.
    pub file: Vec<u8>,
    /// Where in the file the first buffer is, if it is there.
    pub embedded: Option<Range<usize>>,
    /// Empty for that one, and for one that only stands in for compressed data.
    pub whole: Vec<Vec<u8>>,
    /// By view.
    pub decompressed: Vec<Option<Vec<u8>>>,
}

impl Storage {
    pub fn load(
        files: &mut Files,
        path: &Path,
        document: &Document,
        file: Vec<u8>,
        mut embedded: Option<Range<usize>>,
    ) -> Result<Self> {
        let fault = |cause| Error::malformed(path, None, cause);
        let used: HashSet<usize> = document
            .buffer_views
            .iter()
            .map(|view| view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer))
            .collect();
        let mut whole = Vec::new();
        for (number, buffer) in document.buffers.iter().enumerate() {
            let uri = buffer.uri.as_deref().filter(|_| used.contains(&number));
            embedded.take_if(|_| number == 0 && uri.is_some());
            whole.push(match uri.map(|uri| (uri, locate(files, path, uri))) {
                None => Vec::new(),
                Some((_, Location::Inline(bytes))) => bytes.map_err(fault)?,
                Some((_, Location::File(Some(file)))) => files.read(&file)?,
                Some((uri, Location::File(None))) => {
                    let reason = if uri.contains("://") { "; softshade fetches no URL" } else { "" };
                    return Err(fault(format!("cannot find its buffer {}{reason}", files.sought(uri))));
                }
            });
        }
        let decompressed = vec![None; document.buffer_views.len()];
        let storage = Self { file, embedded, whole, decompressed };
        #[cfg(feature = "meshopt")]
        let storage = storage.decompress(files, path, document)?;
        Ok(storage)
    }

    #[cfg(feature = "meshopt")]
    fn decompress(mut self, files: &mut Files, path: &Path, document: &Document) -> Result<Self> {
        for (number, view) in document.buffer_views.iter().enumerate() {
            let Some(packed) = &view.extensions.meshopt else { continue };
            files.unpack(path, (packed.count as u64).saturating_mul(packed.byte_stride as u64))?;
            let bytes = self.slice(packed.buffer, packed.byte_offset, packed.byte_length);
            let bytes = bytes.and_then(|bytes| super::meshopt::decode(packed, bytes));
            self.decompressed[number] = Some(bytes.map_err(|cause| Error::malformed(path, None, cause))?);
        }
        Ok(self)
    }

    fn buffer(&self, number: usize) -> Checked<&[u8]> {
        let own = pick(&self.whole, number, "buffer")?;
        Ok(self.embedded.clone().filter(|_| number == 0).and_then(|chunk| self.file.get(chunk)).unwrap_or(own))
    }

    fn slice(&self, buffer: usize, offset: usize, length: usize) -> Checked<&[u8]> {
        let whole = self.buffer(buffer)?;
        let part = whole.get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| {
            format!(
                "wants {length} bytes from byte {offset} of buffer {buffer}, which has {}; is it cut short?",
                whole.len()
            )
        })
    }
}

pub(super) struct Buffers<'a> {
    document: &'a Document,
    storage: &'a Storage,
    /// Of the buffers, and of what was decompressed from them.
    pub total_bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, storage: &'a Storage) -> Self {
        let whole = (0..storage.whole.len()).flat_map(|number| storage.buffer(number)).map(<[u8]>::len);
        Self { document, storage, total_bytes: whole.chain(storage.decompressed.iter().flatten().map(Vec::len)).sum() }
    }

    pub fn view(&self, number: usize) -> Checked<&[u8]> {
        let view = pick(&self.document.buffer_views, number, "buffer view")?;
        pick(&self.storage.decompressed, number, "buffer view")?
            .as_deref()
            .map_or_else(|| self.storage.slice(view.buffer, view.byte_offset, view.byte_length), Ok)
    }
}
