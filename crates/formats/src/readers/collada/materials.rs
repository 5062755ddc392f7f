//! Materials, and how an instance binds them to its mesh.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use softshade_core::error::Result;
use softshade_core::picture::Color;
use softshade_core::scene::{Material, Slot, Texture};

use super::effects::Effect;
use super::exporter::Exporter;
use crate::asset::WrittenMaterial;
use crate::asset::derived_maps::Remap;
use crate::files::Files;
use crate::readers::xml::Element;
use crate::text::{excerpt, short_name};

/// An instance's `<instance_material>` elements, by symbol.
pub(super) struct Bindings<'a>(HashMap<String, Binding<'a>>);

struct Binding<'a> {
    target: Cow<'a, str>,
    /// The place of its material, if that was found.
    material: Option<usize>,
    uv_set: Option<usize>,
}

impl Bindings<'_> {
    /// Which set of coordinates the material's first map wants.
    pub fn uv_set(&self, symbol: &str) -> Option<usize> {
        self.0.get(symbol)?.uv_set
    }
}

/// The materials and effects that have been asked for, by their elements' places.
pub(super) struct Library<'a> {
    exporter: Exporter,
    /// Each one's name, and the place of its effect.
    materials: BTreeMap<usize, (String, Option<usize>)>,
    effects: BTreeMap<usize, Option<Effect<'a>>>,
    lost: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(root: Element<'a>) -> Self {
        Self { exporter: Exporter::of(root), materials: BTreeMap::new(), effects: BTreeMap::new(), lost: Vec::new() }
    }

    pub fn bindings(&mut self, instance: Element<'a>) -> Result<Bindings<'a>> {
        let mut bindings = HashMap::new();
        let lists = instance.all("bind_material").flat_map(|all| all.all("technique_common"));
        for binding in lists.flat_map(|list| list.all("instance_material")) {
            let target = binding.attribute("target");
            let material = self.add(binding, &target)?;
            let effect = material.and_then(|place| self.effects[&self.materials[&place].1?].as_ref());
            let channel = effect.and_then(|effect| effect.maps.first()).map(|map| &map.channel);
            let input = binding.all("bind_vertex_input").find(|input| Some(&input.attribute("semantic")) == channel);
            let uv_set = input.and_then(|input| input.attribute("input_set").parse().ok());
            bindings.insert(short_name(&binding.attribute("symbol")), Binding { target, material, uv_set });
        }
        Ok(Bindings(bindings))
    }

    /// The place of a symbol's material. Exporters leave out the binding of a symbol that is its material's id, and
    /// the symbol of a mesh's only material.
    pub fn bound(&mut self, instance: Element<'a>, bindings: &Bindings<'a>, symbol: &str) -> Result<Option<usize>> {
        let only = bindings.0.values().next().filter(|_| symbol.is_empty() && bindings.0.len() == 1);
        match bindings.0.get(symbol).or(only) {
            Some(Binding { material: None, target, .. }) => self.lost.push(format!("material {}", excerpt(target))),
            Some(binding) => return Ok(binding.material),
            None => return self.add(instance, symbol),
        }
        Ok(None)
    }

    fn add(&mut self, referrer: Element<'a>, url: &str) -> Result<Option<usize>> {
        let Some(material) = referrer.document.find("material", url) else { return Ok(None) };
        if !self.materials.contains_key(&material.place) {
            let url = material.child("instance_effect").map(|effect| effect.attribute("url")).unwrap_or_default();
            let effect = material.document.find("effect", &url);
            if let Some(effect) = effect.filter(|effect| !self.effects.contains_key(&effect.place)) {
                self.effects.insert(effect.place, Effect::read(effect, self.exporter)?);
            }
            if effect.is_none_or(|effect| self.effects[&effect.place].is_none()) {
                self.lost.push(format!("the common profile of effect {}", excerpt(&url)));
            }
            self.materials.insert(material.place, (short_name(&material.title()), effect.map(|effect| effect.place)));
        }
        Ok(Some(material.place))
    }

    /// Each once.
    pub fn images(&self) -> Vec<Element<'a>> {
        let maps = self.effects.values().flatten().flat_map(|effect| &effect.maps);
        let images: BTreeMap<_, _> = maps.flat_map(|map| &map.image).map(|&image| (image.place, image)).collect();
        images.into_values().collect()
    }

    /// `pictures` are by the places of their images. Gives the materials' places, in order, and the materials.
    pub fn finish(
        mut self,
        files: &mut Files,
        path: &Path,
        pictures: &HashMap<usize, Texture>,
    ) -> Result<(Vec<usize>, Vec<WrittenMaterial>)> {
        let (mut places, mut finished) = (Vec::new(), Vec::new());
        let (mut invisible, mut unread) = (Vec::new(), Vec::new());
        for (place, (name, effect)) in self.materials {
            let Some(effect) = effect.and_then(|effect| self.effects[&effect].as_ref()) else { continue };
            invisible.extend(effect.was_invisible.then(|| excerpt(&name)));
            unread.extend(effect.unread.iter().map(|term| format!("<{term}> in {}", excerpt(&name))));
            let mut material = Material { name, ..effect.material.clone() };
            for map in &effect.maps {
                let image = map.image.as_ref().map_err(|name| self.lost.push(format!("image {}", excerpt(name))));
                let Some(picture) = image.ok().and_then(|image| pictures.get(&image.place)).cloned() else {
                    // Without its map, the highlight would be at its brightest all over.
                    if map.slot == Slot::Specular {
                        material.specular = Color::BLACK;
                    }
                    continue;
                };
                add_map(&mut material, map.slot, map.place(picture));
            }
            let to_opacity = material.opacity_map.as_ref().map_or(Remap::NONE, |map| effect.to_opacity(map));
            files.unpack(path, size_of::<Material>() as u64)?;
            places.push(place);
            finished.push(WrittenMaterial { to_opacity, ..material.into() });
        }
        files.warn_of(path, "cannot find", &self.lost);
        files.warn_of(path, "drew as opaque the wholly transparent material", &invisible);
        files.warn_of(path, "ignored the texture of", &unread);
        Ok((places, finished))
    }
}

/// A term has a colour or a texture, never both.
fn add_map(material: &mut Material, slot: Slot, map: Texture) {
    match slot {
        // Scanners store a picture's colours a second time at the vertices.
        Slot::BaseColor => (material.diffuse, material.vertex_colors) = (Color::WHITE, false),
        Slot::Emission => material.emission = Color::WHITE,
        _ => {}
    }
    *material.map_mut(slot) = Some(map);
}
