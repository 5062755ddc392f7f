//! Choosing a clip.

use softshade_core::error::Error;

/// Which of a model's animations is meant, for [`Loaded::pose`](crate::load::Loaded::pose).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clip {
    /// The first of this name, where `Run` also finds `Armature|Run`. If there is none, digits are taken as a number,
    /// and `all` as [`All`](Self::All).
    Name(String),
    /// Its place in the file, from 1.
    Number(usize),
    /// Every clip at once, for as long as the longest. Where two move the same thing, the earlier has it.
    All,
}

/// What a model plays.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Selection {
    /// By its index.
    One(usize),
    All,
}

impl From<&str> for Clip {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for Clip {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl Clip {
    pub(super) fn among<T>(&self, clips: &[(String, T)]) -> Option<Selection> {
        match self {
            Self::Name(wanted) => {
                let named = clips.iter().position(|(name, _)| name == wanted);
                let ending = || clips.iter().position(|(name, _)| name.rsplit('|').next() == Some(wanted));
                let other = || if wanted == "all" { Some(Self::All) } else { wanted.parse().ok().map(Self::Number) };
                named.or_else(ending).map(Selection::One).or_else(|| other()?.among(clips))
            }
            Self::Number(number) => number.checked_sub(1).filter(|&index| index < clips.len()).map(Selection::One),
            Self::All => Some(Selection::All),
        }
    }

    pub(super) fn not_among<T>(&self, clips: &[(String, T)]) -> Error {
        const MOST: usize = 20;
        let wanted = match self {
            Self::Name(name) if name.parse::<usize>().is_ok() => name.clone(),
            Self::Name(name) => format!("{name:?}"),
            Self::Number(number) => number.to_string(),
            Self::All => "all".into(),
        };
        let listed: Vec<_> = (1..=MOST).zip(clips).map(|(number, (name, _))| format!("{number} {name:?}")).collect();
        let known = match clips.len() {
            0 => "no animation".into(),
            1..=MOST => format!("only {}", listed.join(", ")),
            count => format!("only {} and {} more", listed.join(", "), count - MOST),
        };
        Error::invalid("animation", format_args!("is {wanted}, but the model has {known}"))
    }
}
