//! The words that scene files and the command line use for choices.

/// Gives an enum `FromStr` and `Display` from one list of words.
#[doc(hidden)]
#[macro_export]
macro_rules! __named {
    ($choice:ty, $setting:literal, { $($word:literal => $variant:ident),* $(,)? }) => {
        impl std::str::FromStr for $choice {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                match text.trim().to_ascii_lowercase().replace('_', "-").as_str() {
                    $($word => Ok(Self::$variant),)*
                    _ => Err($crate::names::unknown($setting, text, &[$($word),*])),
                }
            }
        }

        impl std::fmt::Display for $choice {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)* })
            }
        }
    };
}
#[doc(hidden)]
pub use __named as named;

#[doc(hidden)]
pub fn unknown(setting: &str, text: &str, words: &[&str]) -> crate::error::Error {
    crate::error::Error::invalid(setting, format_args!("must be one of {}, not {text:?}", words.join(", ")))
}

/// The known word that a mistyped one is most like.
#[doc(hidden)]
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness =
        |word: &str| strsim::jaro_winkler(&typed, word) + strsim::normalized_damerau_levenshtein(&typed, word);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
