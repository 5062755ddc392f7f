//! `KHR_materials_variants`: named sets of materials.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use softshade_core::scene::{Object, Variant, Variants};

use super::document::{Document, Primitive};
use super::surfaces::Surface;
use crate::text::short_name;

pub(super) struct VariantSets {
    names: Arc<Vec<String>>,
    /// A primitive may be shown many times.
    of_primitive: HashMap<*const Primitive, Arc<Variants>>,
}

impl VariantSets {
    pub fn new(document: &Document) -> Self {
        let mut taken = HashSet::new();
        let written = (1..).zip(&document.extensions.variants.variants);
        // Each must be one that can be chosen.
        let names = written.map(|(number, variant): (usize, _)| {
            let name = short_name(&variant.name);
            if name.is_empty() || !taken.insert(name.clone()) {
                format!("{name} {number}").trim_start().into()
            } else {
                name
            }
        });
        Self { names: Arc::new(names.collect()), of_primitive: HashMap::new() }
    }

    /// For an object that has its default material.
    pub fn variants_of(&mut self, object: &Object, primitive: &Primitive, surface: &Surface) -> Option<Arc<Variants>> {
        let variant = |material: usize| {
            let surface = surface.variants.get(&material)?;
            Some(Variant { material: surface.material.clone()?, cull: surface.cull() })
        };
        let make = || {
            let mappings = primitive.extensions.variants.mappings.iter();
            let pairs = mappings.flat_map(|mapping| mapping.variants.iter().map(|&place| (place, mapping.material)));
            Arc::new(Variants {
                names: self.names.clone(),
                default: Variant { material: object.materials[0].clone(), cull: object.cull },
                others: pairs.filter_map(|(place, material)| Some((place, variant(material)?))).collect(),
            })
        };
        (!self.names.is_empty()).then(|| self.of_primitive.entry(primitive).or_insert_with(make).clone())
    }
}
