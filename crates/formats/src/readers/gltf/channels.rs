//! An animation's channels. One that is broken is left out with a warning, and the rest still play.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use softshade_core::error::Result;

use super::buffers::Buffers;
use super::document::{self, Animation, Checked, Document, label, pick};
use super::{accessors, targets};
use crate::animation::{Channel, Interpolation, Keyframes, Property};
use crate::files::Files;
use crate::text::excerpt;

pub(super) fn read(
    files: &mut Files,
    path: &Path,
    document: &Document,
    buffers: &Buffers<'_>,
    number: usize,
    animation: &Animation,
) -> Result<Vec<Channel>> {
    let used: BTreeSet<usize> = animation.samplers.iter().flat_map(|sampler| [sampler.input, sampler.output]).collect();
    for elements in used.into_iter().flat_map(|accessor| accessors::cost(document, accessor)) {
        files.unpack(path, elements.saturating_mul(32))?;
    }
    let mut reader = Reader { document, buffers, animation, times: HashMap::new(), values: HashMap::new() };
    let (mut channels, mut faults) = (Vec::new(), BTreeSet::new());
    for channel in &animation.channels {
        match reader.channel(channel) {
            Ok(channel) => channels.extend(channel),
            Err(fault) => _ = faults.insert(fault),
        }
    }
    let kind = format!("skipped a channel of {}, as it", label("animation", number + 1, Some(&animation.name)));
    files.warn_of(path, &kind, &Vec::from_iter(faults));
    Ok(channels)
}

/// Reads each accessor once, however many channels share it.
struct Reader<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    animation: &'a Animation,
    times: HashMap<usize, Checked<Arc<[f32]>>>,
    /// By accessor, and the numbers in each of its elements.
    values: HashMap<(usize, usize), Checked<Arc<[f32]>>>,
}

impl Reader<'_> {
    /// `None` if it has nothing to move.
    fn channel(&mut self, document::Channel { sampler, target }: &document::Channel) -> Checked<Option<Channel>> {
        let Some((node, property)) = targets::of(target)? else { return Ok(None) };
        let parts = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights | Property::MorphWeight(_) | Property::Visibility => 1,
        };
        let mesh = pick(&self.document.nodes, node, "node")?.mesh.and_then(|mesh| self.document.meshes.get(mesh));
        let sampler = pick(&self.animation.samplers, *sampler, "sampler")?;
        let interpolation = match sampler.interpolation.as_str() {
            "STEP" => Interpolation::Step,
            "LINEAR" | "" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::Cubic,
            other => return Err(format!("has the unknown interpolation {}", excerpt(other))),
        };
        let (times, values) = (self.times(sampler.input)?, self.values(sampler.output, parts)?);
        let per_number = times.len() * interpolation.values_per_key();
        let width = match property {
            Property::MorphWeights if mesh.is_none() => return Ok(None),
            Property::MorphWeights if values.len().is_multiple_of(per_number) => values.len() / per_number,
            Property::MorphWeights => {
                mesh.and_then(|mesh| mesh.primitives.first()).map_or(0, |first| first.targets.len())
            }
            _ => parts,
        };
        if values.len() < per_number * width.max(1) {
            return Err(format!("has too few values in accessor {} for its {} keys", sampler.output, times.len()));
        }
        Ok(Some(Channel { node, property, keyframes: Keyframes { interpolation, width, times, values } }))
    }

    fn times(&mut self, accessor: usize) -> Checked<Arc<[f32]>> {
        let read = || {
            let times = numbers::<1>(self.document, self.buffers, accessor)?;
            let is_sound = !times.is_empty() && times.is_sorted();
            is_sound.then_some(times).ok_or_else(|| format!("has no rising times in accessor {accessor}"))
        };
        self.times.entry(accessor).or_insert_with(read).clone()
    }

    fn values(&mut self, accessor: usize, parts: usize) -> Checked<Arc<[f32]>> {
        let read = [numbers::<1>, numbers::<3>, numbers::<4>][parts.saturating_sub(2)];
        self.values.entry((accessor, parts)).or_insert_with(|| read(self.document, self.buffers, accessor)).clone()
    }
}

fn numbers<const N: usize>(document: &Document, buffers: &Buffers<'_>, accessor: usize) -> Checked<Arc<[f32]>> {
    let elements = accessors::read(document, buffers, accessor, |element: [f64; N]| element.map(|part| part as f32))?;
    let finite = Some(elements.as_flattened()).filter(|numbers| numbers.iter().all(|number| number.is_finite()));
    finite.map(Arc::from).ok_or_else(|| format!("has a number that is not finite in accessor {accessor}"))
}
