//! An MTL's texture statements.

use std::path::{Path, PathBuf};

use crate::load::references::Finder;
use crate::load::statements::without_comment;
use crate::scene::{Texture, Wrap};

pub(crate) struct Map {
    pub written: String,
    /// `None` if it was not found.
    pub path: Option<PathBuf>,
    pub strength: f32,
    /// Options that would have changed the look.
    pub ignored: Vec<&'static str>,
    scale: [f32; 2],
    offset: [f32; 2],
    clamp: bool,
}

impl Map {
    /// Options stand before or after a name that may hold spaces. `None` if there is no name.
    pub fn parse(statement: &str, finder: &Finder, library: &Path, model: &Path) -> Option<Self> {
        let mut map = Self {
            written: String::new(),
            path: None,
            strength: 1.0,
            ignored: Vec::new(),
            scale: [1.0; 2],
            offset: [0.0; 2],
            clamp: false,
        };
        // Each word keeps the space after it, so that a name is put together as it was.
        let mut words = statement.split_inclusive([' ', '\t']).peekable();
        while let Some(word) = words.next() {
            let option = word.trim().to_ascii_lowercase();
            let mut numbers = Vec::new();
            let (most_numbers, takes_word) = match option.as_str() {
                "-s" | "-o" | "-t" => (3, false),
                "-mm" => (2, false),
                "-bm" | "-boost" | "-texres" => (1, false),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => (0, true),
                _ => {
                    map.written += word;
                    continue;
                }
            };
            while numbers.len() < most_numbers
                && let Some(word) =
                    words.next_if(|word| word.trim().is_empty() || word.trim().parse().is_ok_and(f32::is_finite))
            {
                numbers.extend(word.trim().parse::<f32>());
            }
            let value = if takes_word { words.find(|word| !word.trim().is_empty()) } else { None };
            match option.as_str() {
                "-s" => map.scale.iter_mut().zip(numbers).for_each(|(part, number)| *part = number),
                "-o" => map.offset.iter_mut().zip(numbers).for_each(|(part, number)| *part = number),
                "-bm" => map.strength = numbers.first().map_or(1.0, |strength| strength.clamp(-1e3, 1e3)),
                "-clamp" => map.clamp = value.is_some_and(|value| value.trim().eq_ignore_ascii_case("on")),
                "-mm" if ![0.0, 1.0].starts_with(&numbers) => map.ignored.push("-mm"),
                "-t" if numbers.iter().any(|&number| number != 0.0) => map.ignored.push("-t"),
                "-imfchan" if value.is_some_and(|value| !matches!(value.trim(), "l" | "m")) => {
                    map.ignored.push("-imfchan")
                }
                _ => {}
            }
        }
        map.written = map.written.trim().into();
        let names = [&map.written, without_comment(&map.written)];
        map.path = names.iter().find_map(|name| finder.find(library, name).or_else(|| finder.find(model, name)));
        (!names[1].is_empty()).then_some(map)
    }

    pub fn place(&self, texture: Texture) -> Texture {
        let transform = [[self.scale[0], 0.0, self.offset[0]], [0.0, self.scale[1], self.offset[1]]];
        Texture { transform, wrap: [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2], ..texture }
    }
}
