//! Saying where in a scene file a fault lies.

use std::path::Path;

use serde::de::DeserializeOwned;
use softshade_core::error::{Error, Result};
use softshade_core::names::nearest;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::settings::{Setting, Settings};

pub(super) struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl<'a> Document<'a> {
    pub fn parse(&self) -> Result<DeTable<'a>> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| self.reworded(&error, &[]))
    }

    /// `other_keys` are known here too, though not to serde.
    pub fn read<T: DeserializeOwned>(&self, value: Spanned<DeValue<'_>>, other_keys: &[&str]) -> Result<T> {
        let start = value.span().start;
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| match error.span() {
            Some(_) => self.reworded(&error, other_keys),
            None => self.fault(start, self.reword(error.message(), Some(start), other_keys)),
        })
    }

    pub fn fault(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        Error::malformed(self.path, self.line_at(offset), cause)
    }

    pub fn unknown_key(&self, offset: usize, typed: &str, known: &[&str]) -> Error {
        self.fault(offset, unknown_key(typed, known.iter().copied()))
    }

    /// Turns an invalid setting, such as `light.2.cone`, into an error with that key's line.
    pub fn locate(&self, error: Error) -> Error {
        let Error::Invalid { setting, .. } = &error else { return error };
        let root =
            DeTable::parse(self.text).map(|table| Spanned::new(table.span(), DeValue::Table(table.into_inner())));
        let offset = root.ok().and_then(|root| deepest(root.get_ref(), setting));
        Error::malformed(self.path, offset.map(|offset| self.line_at(offset)), &error)
    }

    fn reworded(&self, error: &toml::de::Error, other_keys: &[&str]) -> Error {
        let offset = error.span().map(|span| span.start);
        let cause = self.reword(error.message(), offset, other_keys);
        Error::malformed(self.path, offset.map(|offset| self.line_at(offset)), cause)
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Puts serde's and toml's messages in the terms of someone who is typing a scene.
    fn reword(&self, message: &str, offset: Option<usize>, other_keys: &[&str]) -> String {
        let line = offset.and_then(|offset| self.text.lines().nth(self.line_at(offset) - 1)).unwrap_or_default().trim();
        let mut quoted = message.split('`').skip(1).step_by(2);
        if message.starts_with("unknown field")
            && let Some(typed) = quoted.next()
        {
            unknown_key(typed, quoted.chain(other_keys.iter().copied()))
        } else if let Some(name) = ["object", "light"].into_iter().find(|name| line.starts_with(&format!("[{name}]"))) {
            format!("write [[{name}]], with double brackets: a scene can have several")
        } else if message.contains("escape") || message.contains("unicode") {
            format!("{message}; write a path with / or in 'single quotes'")
        } else if line.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with('#')) {
            "a colour needs quotes, as in \"#rrggbb\"; without them the # starts a comment".into()
        } else {
            format!("{message}, in {}", crate::text::excerpt(line))
        }
    }
}

fn unknown_key<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let meant = meant(typed, known.clone());
    let elsewhere = Settings::all().iter().find(|setting| setting.name() == typed).and_then(Setting::key);
    if let Some((table, key)) = elsewhere.and_then(|key| key.split_once('.')).filter(|_| meant.is_none()) {
        let header = if table == "object" { "[[object]]".into() } else { format!("[{table}]") };
        return format!("unknown key `{typed}` here; write `{key}` under {header}");
    }
    let known = meant.or_else(|| nearest(typed, known)).unwrap_or_default();
    format!("unknown key `{typed}`; the nearest known key is `{known}`")
}

/// What other programs' words mean here, where spelling is no guide.
fn meant<'a>(typed: &str, mut known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let synonyms: &[&str] = match typed {
        "color" | "colour" => &["color", "diffuse", "material", "background"],
        "position" | "location" => &["position", "translate"],
        "file" | "path" | "model" => &["mesh"],
        _ => &[],
    };
    known.find(|key| synonyms.contains(key))
}

/// Where the value at a dotted path starts, or else the last table on the way there.
fn deepest(value: &DeValue<'_>, path: &str) -> Option<usize> {
    // A material's name may itself hold dots.
    let mut splits = path.match_indices('.').map(|(at, _)| (&path[..at], &path[at + 1..])).chain([(path, "")]);
    splits.find_map(|(first, rest)| {
        let child = value.get(first).or_else(|| value.get(first.parse::<usize>().ok()?.checked_sub(1)?))?;
        Some(deepest(child.get_ref(), rest).unwrap_or(child.span().start))
    })
}
