//! PrusaSlicer 3, which keeps its notes, its colours and its paint as JSON.
//!
//! Each volume is an object of its own, whose one component is the mesh.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::filaments::{Extruder, Filaments};
use super::slicer::{Notes, Volume, Volumes};

pub(super) const PROJECT: &str = "metadata/prusaslicer3_project.json";
pub(super) const PAINT: &str = "metadata/slic3r_facets_annotation.json";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    objects: Vec<Entry>,
    /// One for each printer.
    config_containers: Vec<Container>,
}

/// An object or a volume.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    id: u64,
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "object_settings", alias = "volume_settings")]
    settings: Value,
    volumes: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    configuration: Value,
    virtual_extruders: Vec<Extruder>,
}

/// What other slicers' notes have said already stands.
pub(super) fn read(json: &str, volumes: &mut Volumes, filaments: &mut Filaments) -> serde_json::Result<()> {
    let Project { objects, config_containers } = serde_json::from_str(json)?;
    let filament = |entry: &Entry| entry.settings["extruder"].as_u64().and_then(|nth| u16::try_from(nth).ok());
    for object in objects {
        let volume = |it: &Entry| Volume::part(it.id.to_string(), it.kind.clone(), filament(it).unwrap_or(0));
        let filament = filament(&object).filter(|&nth| nth > 0);
        volumes.add(object.id.to_string(), Notes { filament, volumes: object.volumes.iter().map(volume).collect() });
    }
    if let Some(Container { configuration, virtual_extruders }) = config_containers.into_iter().next() {
        let lists = [
            &configuration["project_settings"]["extruder_colour"],
            &configuration["printer_settings"]["extruder_colour"],
            &configuration["filament_settings"]["filament_colour"],
        ];
        for list in lists.into_iter().filter_map(Value::as_array) {
            filaments.fill(list.iter().map(|written| written.as_str().unwrap_or_default()));
        }
        filaments.add_virtual(virtual_extruders);
    }
    Ok(())
}

#[derive(Deserialize)]
pub(super) struct Facet {
    pub triangle: usize,
    #[serde(rename = "dividing")]
    pub code: String,
}

/// By the id of a volume.
pub(super) fn paint(json: &str) -> serde_json::Result<HashMap<String, Vec<Facet>>> {
    #[derive(Deserialize)]
    struct Painted {
        id: u64,
        #[serde(default, rename = "mmSegmentationFacets")]
        facets: Vec<Facet>,
    }
    let all: Vec<Painted> = serde_json::from_str(json)?;
    Ok(all.into_iter().filter(|it| !it.facets.is_empty()).map(|it| (it.id.to_string(), it.facets)).collect())
}
