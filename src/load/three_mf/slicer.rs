//! What slicers note beside the model: which meshes only steer them, and are never printed.
//!
//! PrusaSlicer joins an object's volumes into one mesh, and lists their ranges of triangles. Bambu Studio
//! and OrcaSlicer make each a component, and list those as parts.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use quick_xml::NsReader;
use quick_xml::events::Event;

use super::xml::{Checked, Tag};
use crate::load::text::excerpt;

pub(super) const VOLUME_LISTS: [&str; 2] = ["metadata/slic3r_pe_model.config", "metadata/model_settings.config"];
pub(super) const PRINT_SETTINGS: [&str; 2] = ["metadata/slic3r_pe.config", "metadata/project_settings.config"];
pub(super) const COLOR_SETTINGS: [&str; 2] = ["extruder_colour", "filament_colour"];

pub(super) const LEFT_OUT: &str = "left out what only steers the slicer:";
pub(super) const IGNORED_COLORS: &str = "ignored the slicer's colours in";

#[derive(Default)]
pub(super) struct Volume {
    /// A part's object.
    id: String,
    triangles: Option<RangeInclusive<usize>>,
    kind: String,
    name: String,
}

impl Volume {
    /// What to call it, unless it is printed.
    fn as_aid(&self) -> Option<String> {
        let kind = match self.kind.as_str() {
            "" | "ModelPart" | "normal_part" => return None,
            "ParameterModifier" | "modifier_part" => "modifier".into(),
            "NegativeVolume" | "negative_part" => "negative volume".into(),
            "SupportBlocker" | "support_blocker" => "support blocker".into(),
            "SupportEnforcer" | "support_enforcer" => "support enforcer".into(),
            other => excerpt(other),
        };
        Some(if self.name.is_empty() { kind } else { format!("{kind} {}", excerpt(&self.name)) })
    }
}

/// By the id of an object in the main part.
#[derive(Default)]
pub(super) struct Volumes(HashMap<String, Vec<Volume>>);

impl Volumes {
    pub fn read(&mut self, xml: &str) -> Checked<()> {
        let mut reader = NsReader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut object, mut volumes, mut open) = (String::new(), Vec::new(), None);
        loop {
            match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(start) => {
                    let [id, first, last, subtype, key, value] = Tag { start: &start, namespaces: reader.resolver() }
                        .attributes(["id", "firstid", "lastid", "subtype", "key", "value"])?
                        .map(|value| value.unwrap_or_default().into_owned());
                    match (start.local_name().as_ref(), key.as_str(), &mut open) {
                        ("object", ..) => object = id,
                        ("volume" | "part", ..) => {
                            let triangles = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| first..=last);
                            open = Some(Volume { id, triangles, kind: subtype, name: String::new() });
                        }
                        ("metadata", "name", Some(volume)) => volume.name = value,
                        ("metadata", "volume_type" | "part_type", Some(volume)) => volume.kind = value,
                        // All that the earliest versions wrote.
                        ("metadata", "modifier", Some(volume)) if value == "1" && volume.kind.is_empty() => {
                            volume.kind = "ParameterModifier".into();
                        }
                        _ => {}
                    }
                }
                Event::End(end) => match end.local_name().as_ref() {
                    "volume" | "part" => volumes.extend(open.take()),
                    "object" => self.0.entry(std::mem::take(&mut object)).or_default().append(&mut volumes),
                    _ => {}
                },
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    pub fn take(&mut self, object: &str) -> Vec<Volume> {
        self.0.remove(object).unwrap_or_default()
    }
}

/// Whether each of an object's triangles is printed. Names the volumes that are not in `aids`.
pub(super) fn printed_triangles(volumes: &[Volume], count: usize, aids: &mut Vec<String>) -> Vec<bool> {
    let mut ranges = Vec::new();
    for (range, aid) in volumes.iter().filter_map(|volume| volume.triangles.clone().zip(volume.as_aid())) {
        ranges.push(range.into_inner());
        aids.push(aid);
    }
    // In order, so that ranges which overlap cost no more than the triangles.
    ranges.sort_unstable();
    let mut printed = Vec::with_capacity(count);
    for (first, last) in ranges {
        printed.resize(first.clamp(printed.len(), count), true);
        printed.resize(last.saturating_add(1).clamp(printed.len(), count), false);
    }
    printed.resize(count, true);
    printed
}

/// Whether each of an object's components, given by id, is printed. Names those that are not in `aids`.
pub(super) fn printed_parts<'a>(
    volumes: &[Volume],
    ids: impl Iterator<Item = &'a str>,
    aids: &mut Vec<String>,
) -> Vec<bool> {
    let by_id: HashMap<&str, &Volume> = volumes.iter().rev().map(|volume| (volume.id.as_str(), volume)).collect();
    let is_printed = |(nth, id): (usize, &str)| {
        // One mesh may serve as a part and as a modifier, and then only the order tells them apart.
        let volume = volumes.get(nth).filter(|volume| volume.id == id).or_else(|| by_id.get(id).copied());
        let aid = volume.filter(|volume| volume.triangles.is_none()).and_then(Volume::as_aid);
        aid.map(|aid| aids.push(aid)).is_none()
    };
    ids.enumerate().map(is_printed).collect()
}

/// Cura marks an aid by a setting in the object's own metadata.
pub(super) fn cura_aid(setting: &str) -> Option<&'static str> {
    match setting.trim_start_matches("cura:") {
        "anti_overhang_mesh" => Some("support blocker"),
        "cutting_mesh" | "infill_mesh" => Some("modifier"),
        _ => None,
    }
}
