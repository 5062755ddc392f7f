//! What a triangle's corners can refer to: base materials, colours, places in textures, and layers of those.

use std::collections::HashMap;

use glam::Vec2;
use softshade_core::scene::{Filter, Wrap};

use super::layers::{Layer, Layers, Rgba, blend};
use super::placement::key;
use super::xml::{Checked, Tag};
use crate::readers::statements::number;
use crate::text::excerpt;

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

#[derive(Clone)]
pub(super) struct TextureFile {
    /// Its [`key`] in the archive.
    pub name: String,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    pub layers: Layers,
}

/// Those of one part.
#[derive(Default)]
pub(super) struct Properties {
    /// Each is there by itself, and again for each set of layers that it is among.
    pub textures: Vec<TextureFile>,
    /// For each that is there by itself, the places of the others.
    layered: HashMap<u32, Vec<u32>>,
    texture_of_id: HashMap<String, u32>,
    /// An entry that refers to nothing is `None`. The last group is the one being read.
    groups: Vec<Vec<Option<Property>>>,
    group_of_id: HashMap<String, usize>,
    open_texture: Option<u32>,
    /// From the bottom: each layer's group, and whether it multiplies what lies beneath.
    open_layers: Vec<(Option<usize>, bool)>,
    /// The base materials that a composite is mixed from.
    open_ingredients: Vec<Option<Rgba>>,
}

impl Properties {
    /// More layers than this are past any use, and each costs time for every entry.
    const MOST_LAYERS: usize = 16;
    /// Each set of layers takes a copy of its texture, and a scan may have a set for each vertex.
    const MOST_COPIES: usize = 16;

    pub fn group(&self, id: &str) -> Option<&[Option<Property>]> {
        Some(&self.groups[*self.group_of_id.get(id)?])
    }

    /// Takes in an element, if it is one of its own.
    pub fn read(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let entry = match tag.start.local_name().as_ref() {
            "texture2d" => return self.texture(tag),
            "basematerials" | "colorgroup" | "texture2dgroup" | "multiproperties" | "compositematerials" => {
                return self.open_group(tag);
            }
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
            "composite" => {
                let [shares] = tag.attributes(["values"])?.map(Option::unwrap_or_default);
                let shares = shares.split_ascii_whitespace().map(|share| number(share).unwrap_or_default());
                let shares = self.open_ingredients.iter().zip(shares.chain(std::iter::repeat(0.0)));
                mix(shares.filter_map(|(&color, share)| Some((color?, share)))).map(Property::Base)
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
        self.textures.push(TextureFile { name: key(&path), wrap, filter, layers: Layers::default() });
        Ok(())
    }

    fn open_group(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let [id, texture, layers, methods, bases, places] = tag
            .attributes(["id", "texid", "pids", "blendmethods", "matid", "matindices"])?
            .map(Option::unwrap_or_default);
        let ingredient = |place: &str| match self.group(&bases)?.get(place.parse::<usize>().ok()?)? {
            &Some(Property::Base(color)) => Some(color),
            _ => None,
        };
        self.open_ingredients = places.split_ascii_whitespace().take(Self::MOST_LAYERS).map(ingredient).collect();
        self.open_texture = self.texture_of_id.get(&*texture).copied();
        // The bottom layer has no method.
        let methods = ["mix"].into_iter().chain(methods.split_ascii_whitespace()).chain(std::iter::repeat("mix"));
        let layer = |(id, method): (&str, &str)| (self.group_of_id.get(id).copied(), method == "multiply");
        self.open_layers = layers.split_ascii_whitespace().zip(methods).take(Self::MOST_LAYERS).map(layer).collect();
        self.group_of_id.insert(id.into(), self.groups.len());
        self.groups.push(Vec::new());
        Ok(())
    }

    /// Layers of colour are blended with each other, or into the topmost texture.
    fn flatten(&mut self, places: &str) -> Option<Property> {
        let places = places.split_ascii_whitespace().map(|place| place.parse().ok()).chain(std::iter::repeat(Some(0)));
        let (mut layers, mut texel) = (Layers::default(), None);
        let mut under = None;
        for (&(group, multiplies), place) in self.open_layers.iter().zip(places) {
            let entry = group.zip(place).and_then(|(group, place): (usize, usize)| *self.groups[group].get(place)?);
            match entry {
                None => {}
                Some(Property::Texel { texture, uv }) => {
                    let is_partial = texel.replace((texture, uv)).is_some();
                    let under = under.map(|color| Layer { color, multiplies });
                    layers = Layers { under, over: Vec::new(), is_partial };
                }
                Some(Property::Base(color) | Property::Color(color)) if texel.is_some() => {
                    layers.over.push(Layer { color, multiplies });
                }
                Some(Property::Base(_)) if self.open_layers.len() == 1 => return entry,
                Some(Property::Base(color) | Property::Color(color)) => {
                    under = Some(under.map_or(color, |under| blend(under, color, multiplies)));
                }
            }
        }
        let Some((texture, uv)) = texel else { return under.map(Property::Color) };
        Some(Property::Texel { texture: self.among(texture, layers), uv })
    }

    /// The place of a texture with these layers.
    fn among(&mut self, texture: u32, mut layers: Layers) -> u32 {
        let copies = self.layered.entry(texture).or_default();
        let find =
            |layers: &Layers| copies.iter().copied().find(|&copy| self.textures[copy as usize].layers == *layers);
        if copies.len() >= Self::MOST_COPIES && find(&layers).is_none() {
            layers = Layers { is_partial: true, ..Layers::default() };
        }
        find(&layers).unwrap_or_else(|| {
            copies.push(self.textures.len() as u32);
            self.textures.push(TextureFile { layers, ..self.textures[texture as usize].clone() });
            self.textures.len() as u32 - 1
        })
    }
}

/// Each colour with its share, in any unit. If none has a share, all count the same.
pub(super) fn mix(shares: impl Iterator<Item = (Rgba, f64)> + Clone) -> Option<Rgba> {
    let is_shared = shares.clone().any(|(_, share)| share > 0.0);
    let shares = shares.map(|(color, share)| (color, if is_shared { share.max(0.0) } else { 1.0 }));
    let total: f64 = shares.clone().map(|(_, share)| share).sum();
    let part = |nth: usize| shares.clone().map(|(color, share)| f64::from(color[nth]) * share / total).sum::<f64>();
    (total > 0.0).then(|| std::array::from_fn(|nth| (part(nth) + 0.5) as u8))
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
