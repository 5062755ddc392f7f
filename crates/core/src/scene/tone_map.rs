//! How light beyond white is brought into a picture.

use crate::names::named;

/// A curve from the light that a surface sends to the colour that is shown. It acts on each lit fragment, before
/// samples are averaged, and leaves the background, unlit materials and aids alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Each channel is clipped at white.
    #[default]
    None,
    /// Khronos PBR Neutral: base colours stay true, and only highlights are compressed.
    Neutral,
    /// The look of film, with more contrast: Stephen Hill's fit of ACES.
    Aces,
}

named!(ToneMap, "tone_map", { "none" => None, "neutral" => Neutral, "aces" => Aces });
