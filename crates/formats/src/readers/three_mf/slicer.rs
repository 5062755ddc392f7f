//! What slicers note beside the model: which filament prints each mesh, and which meshes only steer them.
//!
//! PrusaSlicer joins an object's volumes into one mesh, and lists their ranges of triangles. Bambu Studio
//! and OrcaSlicer make each a component, and list those as parts.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use quick_xml::NsReader;
use quick_xml::events::Event;

use super::xml::{Checked, Tag};
use crate::text::excerpt;
use softshade_core::sort;

pub(super) const VOLUME_LISTS: [&str; 2] = ["metadata/slic3r_pe_model.config", "metadata/model_settings.config"];

#[derive(Default)]
pub(super) struct Volume {
    /// A part's object.
    id: String,
    triangles: Option<RangeInclusive<usize>>,
    kind: String,
    name: String,
    /// From 1, or 0 for its object's.
    pub filament: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Printed,
    /// It is cut from all of its object's parts.
    Negative,
    /// It only steers the slicer.
    Aid,
}

impl Volume {
    pub fn part(id: String, kind: String, filament: u16) -> Self {
        Self { id, kind, filament, ..Self::default() }
    }

    pub fn role(&self) -> Role {
        match self.kind.as_str() {
            "" | "ModelPart" | "normal_part" => Role::Printed,
            "NegativeVolume" | "negative_part" => Role::Negative,
            _ => Role::Aid,
        }
    }

    /// Of one that is not printed.
    pub fn title(&self) -> String {
        let kind = match self.kind.as_str() {
            "ParameterModifier" | "modifier_part" => "modifier".into(),
            "NegativeVolume" | "negative_part" => "negative volume".into(),
            "SupportBlocker" | "support_blocker" => "support blocker".into(),
            "SupportEnforcer" | "support_enforcer" => "support enforcer".into(),
            other => excerpt(other),
        };
        if self.name.is_empty() { kind } else { format!("{kind} {}", excerpt(&self.name)) }
    }
}

/// Those on one object.
#[derive(Default)]
pub(super) struct Notes {
    pub filament: Option<u16>,
    pub volumes: Vec<Volume>,
}

/// By the id of an object in the main part.
#[derive(Default)]
pub(super) struct Volumes(HashMap<String, Notes>);

impl Volumes {
    pub fn read(&mut self, xml: &str) -> Checked<()> {
        let mut reader = NsReader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut object, mut filament, mut volumes, mut open) = (String::new(), None, Vec::new(), None);
        loop {
            match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(start) => {
                    let [id, first, last, subtype, key, value] = Tag { start: &start, namespaces: reader.resolver() }
                        .attributes(["id", "firstid", "lastid", "subtype", "key", "value"])?
                        .map(|value| value.unwrap_or_default().into_owned());
                    match (start.local_name().as_ref(), key.as_str(), &mut open) {
                        ("object", ..) => (object, filament) = (id, None),
                        ("volume" | "part", ..) => {
                            let triangles = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| first..=last);
                            open = Some(Volume { id, triangles, kind: subtype, ..Volume::default() });
                        }
                        ("metadata", "extruder", Some(volume)) => volume.filament = value.trim().parse().unwrap_or(0),
                        ("metadata", "extruder", None) => filament = value.trim().parse().ok().filter(|&nth| nth > 0),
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
                    "object" => {
                        let notes = self.0.entry(std::mem::take(&mut object)).or_default();
                        notes.volumes.append(&mut volumes);
                        notes.filament = filament.or(notes.filament);
                    }
                    _ => {}
                },
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    /// Unless it has some.
    pub fn add(&mut self, object: String, notes: Notes) {
        self.0.entry(object).or_insert(notes);
    }

    pub fn has_negative_parts(&self) -> bool {
        let mut volumes = self.0.values().flat_map(|notes| &notes.volumes);
        volumes.any(|volume| volume.role() == Role::Negative && volume.triangles.is_none())
    }

    pub fn take(&mut self, object: &str) -> Notes {
        self.0.remove(object).unwrap_or_default()
    }
}

impl Notes {
    /// The place among the volumes of each of the object's triangles, or one past them if it is in none.
    pub fn of_triangles(&self, count: usize) -> Vec<u32> {
        let ranged =
            |(place, volume): (u32, &Volume)| Some((volume.role(), volume.triangles.clone()?.into_inner(), place));
        let mut ranges: Vec<_> = (0..).zip(&self.volumes).filter_map(ranged).collect();
        // In order, so that ranges which overlap cost no more than the triangles. What is not printed wins.
        sort::by(&mut ranges, Ord::cmp);
        let mut places = vec![self.volumes.len() as u32; count];
        for same_role in ranges.chunk_by(|a, b| a.0 == b.0) {
            let mut done = 0;
            for &(_, (first, last), place) in same_role {
                let start = first.clamp(done, count);
                done = last.saturating_add(1).clamp(start, count);
                places[start..done].fill(place);
            }
        }
        places
    }

    /// The volume of each of its components, given by id.
    pub fn of_parts<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Vec<Option<&Volume>> {
        let by_id: HashMap<&str, &Volume> =
            self.volumes.iter().rev().map(|volume| (volume.id.as_str(), volume)).collect();
        let volume = |(nth, id): (usize, &str)| {
            // One mesh may serve as a part and as a modifier, and then only the order tells them apart.
            let volume = self.volumes.get(nth).filter(|volume| volume.id == id).or_else(|| by_id.get(id).copied());
            volume.filter(|volume| volume.triangles.is_none())
        };
        ids.enumerate().map(volume).collect()
    }
}

/// Cura marks an aid by a setting in the object's own metadata.
pub(super) fn cura_aid(setting: &str) -> Option<&'static str> {
    match setting.trim_start_matches("cura:") {
        "anti_overhang_mesh" => Some("support blocker"),
        "cutting_mesh" | "infill_mesh" => Some("modifier"),
        _ => None,
    }
}
