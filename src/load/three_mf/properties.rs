//! What a triangle's corners can refer to: base materials, colours, places in textures, and layers of those.

use std::collections::HashMap;

use glam::Vec2;

use super::placement::key;
use super::xml::{Checked, Tag};
use crate::load::statements::number;
use crate::load::text::excerpt;
use crate::scene::{Filter, Wrap};

/// sRGB and alpha.
pub(super) type Rgba = [u8; 4];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Base(Rgba),
    /// Its alpha only mixes it with the layers beneath.
    Color(Rgba),
    /// The texture is a place in [`Properties::textures`].
    Texel {
        texture: u32,
        uv: Vec2,
    },
}

pub(super) struct TextureFile {
    /// Its [`key`] in the archive.
    pub name: String,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    /// Whether it stands for other layers too.
    pub is_layer: bool,
}

/// Those of one part.
#[derive(Default)]
pub(super) struct Properties {
    /// Each is there twice: by itself, and then as a layer.
    pub textures: Vec<TextureFile>,
    texture_of_id: HashMap<String, u32>,
    /// An entry that refers to nothing is `None`. The last group is the one being read.
    groups: Vec<Vec<Option<Property>>>,
    group_of_id: HashMap<String, usize>,
    open_texture: Option<u32>,
    /// From the bottom: each layer's group, and whether it multiplies what lies beneath.
    open_layers: Vec<(Option<usize>, bool)>,
}

impl Properties {
    /// More layers than this are past any use, and each costs time for every entry.
    const MOST_LAYERS: usize = 16;

    pub fn group(&self, id: &str) -> Option<&[Option<Property>]> {
        Some(&self.groups[*self.group_of_id.get(id)?])
    }

    /// Takes in an element, if it is one of its own.
    pub fn read(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let entry = match tag.start.local_name().as_ref() {
            "texture2d" => return self.texture(tag),
            "basematerials" | "colorgroup" | "texture2dgroup" | "multiproperties" => return self.open_group(tag),
            kind @ ("base" | "color") => {
                let written =
                    tag.attributes(["displaycolor", "color"])?.into_iter().flatten().next().unwrap_or_default();
                let color = rgba(written.trim()).ok_or_else(|| format!("{} is no colour", excerpt(&written)))?;
                Some(if kind == "base" { Property::Base(color) } else { Property::Color(color) })
            }
            "tex2coord" => {
                let uv = tag.attributes(["u", "v"])?.map(|word| number(word?.trim()));
                let texel = |(texture, (u, v))| Property::Texel { texture, uv: Vec2::new(u as f32, v as f32) };
                self.open_texture.zip(uv[0].zip(uv[1])).map(texel)
            }
            "multi" => self.flatten(&tag.attributes(["pindices"])?.into_iter().flatten().collect::<String>()),
            _ => return Ok(()),
        };
        if let Some(group) = self.groups.last_mut() {
            group.push(entry);
        }
        Ok(())
    }

    fn texture(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let [id, path, along_u, along_v, filter] =
            tag.attributes(["id", "path", "tilestyleu", "tilestylev", "filter"])?.map(Option::unwrap_or_default);
        let wrap = [along_u, along_v].map(|style| match &*style {
            "mirror" => Wrap::Mirror,
            "clamp" | "none" => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        let filter = if filter == "nearest" { Filter::Nearest } else { Filter::Trilinear };
        self.texture_of_id.insert(id.into(), self.textures.len() as u32);
        self.textures.extend([false, true].map(|is_layer| TextureFile { name: key(&path), wrap, filter, is_layer }));
        Ok(())
    }

    fn open_group(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let [id, texture, layers, methods] =
            tag.attributes(["id", "texid", "pids", "blendmethods"])?.map(Option::unwrap_or_default);
        self.open_texture = self.texture_of_id.get(&*texture).copied();
        // The bottom layer has no method.
        let methods = ["mix"].into_iter().chain(methods.split_ascii_whitespace()).chain(std::iter::repeat("mix"));
        let layer = |(id, method): (&str, &str)| (self.group_of_id.get(id).copied(), method == "multiply");
        self.open_layers = layers.split_ascii_whitespace().zip(methods).take(Self::MOST_LAYERS).map(layer).collect();
        self.group_of_id.insert(id.into(), self.groups.len());
        self.groups.push(Vec::new());
        Ok(())
    }

    /// Layers of colour are mixed. The topmost texture stands for all layers.
    fn flatten(&mut self, places: &str) -> Option<Property> {
        let places = places.split_ascii_whitespace().map(|place| place.parse().ok()).chain(std::iter::repeat(Some(0)));
        let mut flat = None;
        for (&(group, multiplies), place) in self.open_layers.iter().zip(places) {
            let Some(layer) =
                group.zip(place).and_then(|(group, place): (usize, usize)| *self.groups[group].get(place)?)
            else {
                continue;
            };
            flat = Some(match (flat, layer) {
                (None, _) => layer,
                (Some(_), Property::Texel { texture, uv }) | (Some(Property::Texel { texture, uv }), _) => {
                    Property::Texel { texture: texture | 1, uv }
                }
                (
                    Some(Property::Base(under) | Property::Color(under)),
                    Property::Base(over) | Property::Color(over),
                ) => Property::Color(blend(under, over, multiplies)),
            });
        }
        flat
    }
}

fn blend(under: Rgba, over: Rgba, multiplies: bool) -> Rgba {
    let ([red, green, blue, _], alpha) =
        (std::array::from_fn(|nth| [under[nth], over[nth]].map(u32::from)), u32::from(over[3]));
    let [red, green, blue] = [red, green, blue].map(|[under, over]| {
        let times_255 = if multiplies { under * over } else { under * (255 - alpha) + over * alpha };
        ((times_255 + 127) / 255) as u8
    });
    [red, green, blue, u8::MAX]
}

/// `#RRGGBB` or `#RRGGBBAA`.
pub(super) fn rgba(written: &str) -> Option<Rgba> {
    let digits = written.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value << 8 | 0xff).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}
