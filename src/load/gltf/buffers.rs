//! Where a glTF's bytes are: in a GLB's chunk, in a data URI, or in a file beside it. Never at a URL.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::document::{Checked, Document, pick};
use super::meshopt;
use crate::error::{Error, Result};
use crate::load::sources::Sources;

/// The JSON, and a GLB's binary chunk.
pub(super) fn split_container(bytes: &[u8]) -> Checked<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| word(at).and_then(|length| bytes.get(at + 8..at + 8 + length)).ok_or("is cut short");
    match word(4) {
        _ if !bytes.starts_with(b"glTF") => Ok((bytes, None)),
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

pub(super) fn locate(sources: &Sources, model: &Path, uri: &str) -> Location {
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
    Location::File(sources.finder.find(model, &unescaped).or_else(|| sources.finder.find(model, uri)))
}

pub(super) struct Buffers<'a> {
    document: &'a Document,
    /// Empty for one that only stands in for compressed data.
    whole: Vec<Cow<'a, [u8]>>,
    /// By view.
    decompressed: Vec<Option<Vec<u8>>>,
    /// Of both.
    pub total_bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn load(
        sources: &mut Sources,
        path: &Path,
        document: &'a Document,
        embedded: Option<&'a [u8]>,
    ) -> Result<Self> {
        let fault = |cause| Error::malformed(path, None, cause);
        let mut buffers = Self { document, whole: Vec::new(), decompressed: Vec::new(), total_bytes: 0 };
        let used: HashSet<usize> = document
            .buffer_views
            .iter()
            .map(|view| view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer))
            .collect();
        for (number, buffer) in document.buffers.iter().enumerate() {
            buffers.whole.push(
                match buffer
                    .uri
                    .as_deref()
                    .filter(|_| used.contains(&number))
                    .map(|uri| (uri, locate(sources, path, uri)))
                {
                    None => embedded.filter(|_| number == 0).unwrap_or_default().into(),
                    Some((_, Location::Inline(bytes))) => bytes.map_err(fault)?.into(),
                    Some((_, Location::File(Some(file)))) => sources.read(&file)?.into(),
                    Some((uri, Location::File(None))) => {
                        let reason = if uri.contains("://") { "; softshade fetches no URL" } else { "" };
                        return Err(fault(format!("cannot find its buffer {}{reason}", sources.finder.sought(uri))));
                    }
                },
            );
        }
        for packed in document.buffer_views.iter().map(|view| view.extensions.meshopt.as_ref()) {
            let decompressed = packed.map(|packed| {
                sources.unpack(path, (packed.count as u64).saturating_mul(packed.byte_stride as u64))?;
                buffers
                    .slice(packed.buffer, packed.byte_offset, packed.byte_length)
                    .and_then(|bytes| meshopt::decode(packed, bytes))
                    .map_err(fault)
            });
            buffers.decompressed.push(decompressed.transpose()?);
        }
        let decompressed = buffers.decompressed.iter().flatten().map(Vec::len);
        buffers.total_bytes = buffers.whole.iter().map(|buffer| buffer.len()).chain(decompressed).sum();
        Ok(buffers)
    }

    pub fn view(&self, number: usize) -> Checked<&[u8]> {
        let view = pick(&self.document.buffer_views, number, "buffer view")?;
        self.decompressed[number]
            .as_deref()
            .map_or_else(|| self.slice(view.buffer, view.byte_offset, view.byte_length), Ok)
    }

    fn slice(&self, buffer: usize, offset: usize, length: usize) -> Checked<&[u8]> {
        let whole = pick(&self.whole, buffer, "buffer")?;
        let part = whole.get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| {
            format!(
                "wants {length} bytes from byte {offset} of buffer {buffer}, which has {}; is it cut short?",
                whole.len()
            )
        })
    }
}
