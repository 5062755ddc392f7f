//! The sets of materials that a model offers, such as the colours that a shoe is sold in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Cull, Material, Scene};
use crate::error::{Error, Result};
use crate::names::nearest;

/// One object's part in its model's variants.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Variants {
    /// All of the model's.
    pub names: Arc<Vec<String>>,
    /// In any variant that is not among the `others`.
    pub default: Variant,
    /// Each with the place of its name.
    pub others: Vec<(usize, Variant)>,
}

#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Variant {
    pub material: Arc<Material>,
    pub cull: Cull,
}

impl Variants {
    pub fn materials_mut(&mut self) -> impl Iterator<Item = &mut Arc<Material>> {
        let others = self.others.iter_mut().map(|(_, variant)| variant);
        others.chain([&mut self.default]).map(|variant| &mut variant.material)
    }
}

impl Scene {
    /// The names of the material variants that its glTF models offer, in their files' order.
    pub fn variants(&self) -> Vec<&str> {
        let (mut lists, mut names) = (HashSet::new(), HashSet::new());
        let all = self.objects.iter().filter_map(|object| Some(&object.variants.as_ref()?.names));
        let all = all.filter(|list| lists.insert(Arc::as_ptr(list))).flat_map(|list| list.iter());
        all.map(String::as_str).filter(|&name| names.insert(name)).collect()
    }

    /// Objects that shared a material share what is made of it.
    #[doc(hidden)]
    pub fn change_materials(&mut self, change: impl Fn(&Material) -> Material) {
        let mut made = HashMap::new();
        for material in self.objects.iter_mut().flat_map(|object| &mut object.materials) {
            // The old one is held, so that no other can take its address.
            let (_, new) =
                made.entry(Arc::as_ptr(material)).or_insert_with(|| (material.clone(), Arc::new(change(material))));
            *material = new.clone();
        }
    }

    /// Gives the objects their materials in one of the [`variants`](Self::variants), or with `None` those that they
    /// were loaded with. No file is read again. A model that lacks the variant stays as it is.
    ///
    /// # Errors
    /// If no model has it.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<()> {
        name.map_or(Ok(()), |name| check_name(name, &self.variants()))?;
        let mut places = HashMap::new();
        for object in &mut self.objects {
            let Some(Variants { names, default, others }) = object.variants.as_deref() else { continue };
            let find = || names.iter().position(|known| Some(known.as_str()) == name);
            let place = *places.entry(Arc::as_ptr(names)).or_insert_with(find);
            if others.is_empty() || (name.is_some() && place.is_none()) {
                continue;
            }
            let chosen = others.iter().find(|(other, _)| Some(*other) == place).map_or(default, |(_, chosen)| chosen);
            object.materials = vec![chosen.material.clone()];
            // Where the variants agree, a choice of the user's stands.
            if others.iter().any(|(_, other)| other.cull != default.cull) {
                object.cull = chosen.cull;
            }
        }
        Ok(())
    }
}

fn check_name(name: &str, known: &[&str]) -> Result<()> {
    if known.contains(&name) {
        return Ok(());
    }
    let cause = match nearest(name, known.iter().copied()) {
        Some(nearest) => {
            format!("is {name:?}, which the file lacks; the nearest of its {} is {nearest:?}", known.len())
        }
        None => format!("is {name:?}, but the file has no material variants"),
    };
    Err(Error::invalid("variant", cause))
}
