//! An MTL's texture statements.

use std::path::{Path, PathBuf};

use softshade_core::scene::{Texture, Wrap};

use crate::asset::derived_maps::Remap;
use crate::files::Files;
use crate::readers::statements::without_comment;

/// What a map is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Diffuse,
    Specular,
    Emission,
    Opacity,
    Normals,
    Bumps,
    Roughness,
    Glossiness,
    Metallic,
}

impl Role {
    pub const COUNT: usize = Self::Metallic as usize + 1;

    /// Blender writes its roughness as `map_Ns`, and its metallic as a reflection map.
    pub fn of(keyword: &str, rest: &str, is_from_blender: bool) -> Option<Self> {
        Some(match keyword {
            "map_kd" => Self::Diffuse,
            "map_ks" => Self::Specular,
            "map_ke" => Self::Emission,
            "map_d" => Self::Opacity,
            "norm" | "map_kn" => Self::Normals,
            "bump" | "map_bump" => Self::Bumps,
            "map_pr" => Self::Roughness,
            "map_ns" if is_from_blender || rest.to_ascii_lowercase().contains("rough") => Self::Roughness,
            "map_ns" => Self::Glossiness,
            "map_pm" => Self::Metallic,
            "refl" | "map_refl" if is_from_blender => Self::Metallic,
            _ => return None,
        })
    }
}

pub(crate) struct Map {
    pub written: String,
    /// `None` if it was not found.
    pub path: Option<PathBuf>,
    pub strength: f32,
    pub remap: Remap,
    /// Whether it has `-t`, which is not applied.
    pub is_turbulent: bool,
    scale: [f32; 2],
    offset: [f32; 2],
    clamp: bool,
}

impl Map {
    /// Options stand before or after a name that may hold spaces. `None` if there is no name.
    pub fn parse(statement: &str, files: &Files, library: &Path, model: &Path) -> Option<Self> {
        let mut map = Self {
            written: String::new(),
            path: None,
            strength: 1.0,
            remap: Remap::NONE,
            is_turbulent: false,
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
                "-mm" => [&mut map.remap.base, &mut map.remap.gain]
                    .into_iter()
                    .zip(numbers)
                    .for_each(|(part, number)| *part = number),
                "-t" => map.is_turbulent = numbers.iter().any(|&number| number != 0.0),
                "-imfchan" => {
                    let is_named = |name: &&str| value.is_some_and(|value| value.trim().eq_ignore_ascii_case(name));
                    map.remap.channel = ["r", "g", "b", "m"].iter().position(is_named);
                }
                _ => {}
            }
        }
        map.written = map.written.trim().into();
        let names = [&map.written, without_comment(&map.written)];
        map.path = names.iter().find_map(|name| files.find(library, name).or_else(|| files.find(model, name)));
        (!names[1].is_empty()).then_some(map)
    }

    pub fn place(&self, texture: Texture) -> Texture {
        let transform = [[self.scale[0], 0.0, self.offset[0]], [0.0, self.scale[1], self.offset[1]]];
        Texture { transform, wrap: [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2], ..texture }
    }
}
