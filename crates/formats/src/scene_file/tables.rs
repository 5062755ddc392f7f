//! A scene file's tables. Settings and maps are picked out of them by name, and serde reads the rest.

use std::collections::BTreeMap;

use softshade_core::error::Result;
use softshade_core::scene::Slot;
use toml::Spanned;
use toml::de::DeValue;

use super::document::Document;
use super::lights::LightTable;
use super::materials::MaterialTable;
use super::objects::ObjectTable;
use super::settings::{self, Keys, OBJECT};
use super::values::Read;

#[derive(Default)]
pub(super) struct SceneTable {
    /// From `[image]`, `[camera]` and their like.
    pub settings: Keys,
    pub material: BTreeMap<String, MaterialTable>,
    pub light: Vec<LightTable>,
    pub object: Vec<ObjectTable>,
}

impl SceneTable {
    pub fn read(document: &Document<'_>) -> Result<Self> {
        let (mut scene, tables) = (Self::default(), settings::tables());
        for (name, mut value) in document.parse()? {
            match name.get_ref().as_ref() {
                "material" => scene.material = materials(document, value)?,
                "light" => scene.light = document.read(value, &[])?,
                OBJECT => scene.object = objects(document, value)?,
                table if tables.contains(table) => {
                    scene.settings.extend(take_settings(document, table, &mut value)?);
                    let Some(rest) = value.get_ref().as_table() else {
                        return Err(document.fault(name.span().start, format_args!("expected one [{table}] table")));
                    };
                    if let Some(unknown) = rest.keys().next() {
                        return Err(document.unknown_key(unknown.span().start, unknown.get_ref(), &keys(table)));
                    }
                }
                unknown => {
                    let known = Vec::from_iter(tables.into_iter().chain(["material", "light"]));
                    return Err(document.unknown_key(name.span().start, unknown, &known));
                }
            }
        }
        Ok(scene)
    }
}

fn objects(document: &Document<'_>, mut list: Spanned<DeValue<'_>>) -> Result<Vec<ObjectTable>> {
    let mut taken = Vec::new();
    if let DeValue::Array(tables) = list.get_mut() {
        taken = tables.iter_mut().map(|table| take_settings(document, OBJECT, table)).collect::<Result<_>>()?;
    }
    let mut objects: Vec<ObjectTable> = document.read(list, &keys(OBJECT))?;
    objects.iter_mut().zip(taken).for_each(|(object, settings)| object.settings = settings);
    Ok(objects)
}

fn materials(document: &Document<'_>, mut all: Spanned<DeValue<'_>>) -> Result<BTreeMap<String, MaterialTable>> {
    let mut taken = BTreeMap::new();
    if let DeValue::Table(tables) = all.get_mut() {
        for (name, table) in tables.iter_mut() {
            taken.insert(name.get_ref().to_string(), take_maps(document, table)?);
        }
    }
    let mut materials: BTreeMap<String, MaterialTable> = document.read(all, &Slot::ALL.map(Slot::name))?;
    materials.values_mut().zip(taken.into_values()).for_each(|(material, maps)| material.maps = maps);
    Ok(materials)
}

fn take_maps(document: &Document<'_>, table: &mut Spanned<DeValue<'_>>) -> Result<Vec<(Slot, String)>> {
    let DeValue::Table(table) = table.get_mut() else { return Ok(Vec::new()) };
    let given = Slot::ALL.into_iter().filter_map(|slot| Some((slot, table.remove(slot.name())?)));
    given.map(|(slot, file)| Ok((slot, document.read(file, &[])?))).collect()
}

fn take_settings(document: &Document<'_>, name: &str, table: &mut Spanned<DeValue<'_>>) -> Result<Keys> {
    let DeValue::Table(table) = table.get_mut() else { return Ok(Keys::new()) };
    let given = settings::keys_of(name).filter_map(|(key, setting)| Some((setting, table.remove(key)?)));
    given.map(|(setting, value)| document.read(value, &[]).map(|Read(value)| (setting, value))).collect()
}

fn keys(table: &str) -> Vec<&'static str> {
    settings::keys_of(table).map(|(key, _)| key).collect()
}
