//! The colours of a slicer project's filaments, which count from 1.

use std::num::NonZeroU16;

use serde::Deserialize;

use super::layers::Rgba;
use super::properties::{mix, rgba};

pub(super) const PRUSA_SETTINGS: &str = "metadata/slic3r_pe.config";
pub(super) const PRUSA_MIXES: &str = "metadata/prusa_slicer_full_spectrum.json";
pub(super) const BAMBU_SETTINGS: &str = "metadata/project_settings.config";

/// For the filaments after the first, in a model that was saved without its printer's settings.
const STAND_INS: [u32; 7] = [0xd94a3d, 0x3b7dd8, 0x4caf50, 0xf2c230, 0x8e5bbf, 0x2fb5b5, 0x44444c];

#[derive(Default)]
pub(super) struct Filaments(Vec<Option<Rgba>>);

impl Filaments {
    /// PrusaSlicer shows an extruder's colour, or where that is empty, the colour of the filament in it.
    pub fn of_prusa(settings: &str) -> Self {
        let [extruders, filaments] = ["extruder_colour", "filament_colour"].map(|wanted| {
            let pairs = settings.lines().filter_map(|line| line.trim_start_matches([';', ' ']).split_once('='));
            let list = pairs.filter(|(key, _)| key.trim() == wanted).map(|(_, list)| list).next();
            list.map_or_else(Vec::new, |list| list.split(';').map(color).collect())
        });
        let nth = |nth: usize| [&extruders, &filaments].into_iter().find_map(|colors| *colors.get(nth)?);
        Self((0..extruders.len().max(filaments.len())).map(nth).collect())
    }

    /// Also OrcaSlicer's. Their `extruder_colour` is never shown.
    pub fn of_bambu(settings: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Settings {
            #[serde(default)]
            filament_colour: Vec<String>,
        }
        let Settings { filament_colour } = serde_json::from_str(settings)?;
        Ok(Self(filament_colour.iter().map(|written| color(written)).collect()))
    }

    /// PrusaSlicer's virtual extruders, which print a colour as alternate layers of others.
    pub fn add_mixes(&mut self, json: &str) -> serde_json::Result<()> {
        let Mixes { physical_extruders, virtual_extruders } = serde_json::from_str(json)?;
        // A project that is meant for any printer has its real filaments' colours here alone.
        for Extruder { id, color: written, .. } in physical_extruders {
            let slot = self.slot(id);
            *slot = slot.or(written.as_deref().and_then(color));
        }
        self.add_virtual(virtual_extruders);
        Ok(())
    }

    pub fn add_virtual(&mut self, extruders: Vec<Extruder>) {
        for Extruder { id, color: written, components } in extruders {
            let share = |share: &Share| Some((self.color(share.extruder)?, share.ratio.unwrap_or(1.0)));
            *self.slot(id) = written.as_deref().and_then(color).or_else(|| mix(components.iter().filter_map(share)));
        }
    }

    /// Gives those that have no colour one from this list.
    pub fn fill<'a>(&mut self, list: impl Iterator<Item = &'a str>) {
        for (id, written) in (1..=u16::MAX).filter_map(NonZeroU16::new).zip(list) {
            let slot = self.slot(id);
            *slot = slot.or(color(written));
        }
    }

    fn slot(&mut self, filament: NonZeroU16) -> &mut Option<Rgba> {
        let count = usize::from(filament.get());
        self.0.resize(self.0.len().max(count), None);
        &mut self.0[count - 1]
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// `None` for the studio's. A number that the project lacks means its first filament, as in the slicers.
    pub fn color(&self, filament: u16) -> Option<Rgba> {
        let nth = usize::from(filament.max(1)) - 1;
        let stand_in = || Some((STAND_INS[nth.checked_sub(1)? % STAND_INS.len()] << 8 | 0xff).to_be_bytes());
        match self.0.get(nth) {
            None if self.0.first().is_some_and(Option::is_some) => self.0[0],
            listed => listed.copied().flatten().or_else(stand_in),
        }
    }
}

#[derive(Deserialize)]
struct Mixes {
    #[serde(default)]
    physical_extruders: Vec<Extruder>,
    #[serde(default)]
    virtual_extruders: Vec<Extruder>,
}

#[derive(Deserialize)]
pub(super) struct Extruder {
    id: NonZeroU16,
    color: Option<String>,
    #[serde(default)]
    components: Vec<Share>,
}

#[derive(Deserialize)]
struct Share {
    extruder: u16,
    /// A gradient has none.
    ratio: Option<f64>,
}

/// Opaque: a clear filament prints as a solid that hides what is behind it.
fn color(written: &str) -> Option<Rgba> {
    rgba(written.trim().trim_matches('"')).map(|[red, green, blue, _]| [red, green, blue, u8::MAX])
}
