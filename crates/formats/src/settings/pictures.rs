//! Settings whose value names a picture file.

use std::sync::Mutex;

use softshade_core::environment::Environment;
use softshade_core::error::Result;
use softshade_core::picture::{Encoded, check_size};
use softshade_core::scene::Texture;

use super::from_value::{FromValue, ReadFile, must_be};
use super::value::Value;

impl FromValue for Environment {
    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        /// A batch reads its template anew for each model, and must not prefilter the map for each.
        static LATEST: Mutex<Option<(Vec<u8>, Environment)>> = Mutex::new(None);
        // Never waited for: a forked child would wait for ever.
        let latest = || LATEST.try_lock().ok();

        let name = match value {
            Value::Environment(environment) => return Ok(environment.clone()),
            Value::Text(name) => name,
            _ => return Err(must_be("a picture's path, or \"studio\"", value)),
        };
        if name.eq_ignore_ascii_case("studio") {
            return Ok(Self::studio());
        }
        let (path, bytes) = files(name)?;
        if let Some((_, known)) = latest().as_deref().and_then(Option::as_ref).filter(|(known, _)| *known == bytes) {
            return Ok(known.clone());
        }
        let environment = Self::decode(&path, Encoded::new(&path, &bytes)?)?;
        if let Some(mut latest) = latest() {
            *latest = Some((bytes, environment.clone()));
        }
        Ok(environment)
    }
}

/// A picture to draw over.
#[derive(Clone)]
pub(super) struct Photograph(pub Texture);

impl FromValue for Photograph {
    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let name = match value {
            Value::Texture(texture) => return check_size(texture.picture().size()).map(|()| Self(texture.clone())),
            Value::Text(name) => name,
            _ => return Err(must_be("a picture's path", value)),
        };
        let (path, bytes) = files(name)?;
        let encoded = Encoded::new(&path, &bytes)?;
        check_size(encoded.size)?;
        Ok(Self(Texture::new(encoded.decode_photograph()?.picture)))
    }
}
