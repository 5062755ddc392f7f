//! Animation stacks, or takes. FBX animates Euler angles about pivots, in layers; ufbx finds the times at which plain
//! keys can follow that.

use std::collections::HashMap;
use std::path::Path;

use softshade_core::error::Result;
use softshade_core::sort;

use super::deformers::{blend_channels, shape_weights};
use super::meshes::instance;
use super::nodes::number;
use super::transforms::{self, vector};
use super::{allocator, refusal};
use crate::animation::{Channel, Interpolation, Keyframes, Property};
use crate::files::Files;
use crate::text::short_name;

pub(super) struct Take {
    pub name: String,
    pub seconds: f64,
    pub stack: usize,
    /// On the file's own time line.
    start: f64,
}

/// Without the empty take that most exporters write.
pub(super) fn list(files: &mut Files, path: &Path, file: &ufbx::Scene) -> Result<Vec<Take>> {
    let join = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.max(d)];
    let span_of_keys = |layer: &ufbx::AnimLayer| {
        let curves = layer.anim_props.iter().flat_map(|prop| prop.anim_value.curves.iter().flatten());
        curves.filter_map(|curve| Some([curve.keyframes.first()?.time, curve.keyframes.last()?.time])).reduce(join)
    };
    let spans: Vec<_> = (&file.anim_layers).into_iter().map(span_of_keys).collect();
    let take = |stack: &ufbx::AnimStack| {
        let keys = stack.layers.iter().filter_map(|layer| spans[number(&layer.element)]).reduce(join)?;
        let [start, end] = if stack.time_end > stack.time_begin { [stack.time_begin, stack.time_end] } else { keys };
        let seconds = Some(end - start).filter(|seconds| (0.0..1e12).contains(seconds))?;
        Some(Take { name: short_name(&stack.element.name), seconds, stack: number(&stack.element), start })
    };
    files.unpack(path, 256 * file.anim_stacks.len() as u64)?;
    Ok((&file.anim_stacks).into_iter().filter_map(take).collect())
}

/// `deformable` has a node for each mesh that may be morphed.
pub(super) fn channels(
    files: &mut Files,
    path: &Path,
    file: &ufbx::Scene,
    take: &Take,
    deformable: &[usize],
) -> Result<Vec<Channel>> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(files),
        result_allocator: allocator(files),
        resample_rate: 60.0,
        max_keyframe_segments: 256,
        ..Default::default()
    };
    let anim = &*file.anim_stacks[take.stack].anim;
    let baked = ufbx::bake_anim(file, anim, options).map_err(|fault| refusal(files, path, &fault))?;
    files.unpack(path, baked.metadata.result_memory_used as u64)?;

    let mut channels = Vec::new();
    for keys in baked.nodes.iter().filter(|keys| !file.nodes[keys.typed_id as usize].is_root) {
        let node = &file.nodes[keys.typed_id as usize];
        let translation = |time| (time, transforms::local(node, Some((anim, time))).translation.to_array());
        let rotation = |time| (time, transforms::rotation(node, Some((anim, time))).to_array());
        let scales = keys.scale_keys.iter().map(|key| (key.time, vector(&key.value).to_array()));
        for (property, keyframes) in [
            (Property::Translation, take.keyframes(keys.translation_keys.iter().map(|key| translation(key.time)))),
            (Property::Rotation, take.keyframes(keys.rotation_keys.iter().map(|key| rotation(key.time)))),
            (Property::Scale, take.keyframes(scales)),
        ] {
            channels.extend(keyframes.map(|keyframes| Channel { node: keys.typed_id as usize, property, keyframes }));
        }
    }

    let props = || baked.elements.iter().flat_map(|keys| keys.props.iter().map(|prop| (keys.element_id, prop)));
    let sliders = props().filter(|(_, prop)| prop.name == "DeformPercent");
    let sliders: Sliders<'_> = sliders.map(|(element, prop)| (element, prop.keys.as_ref())).collect();
    for (node, mesh) in deformable.iter().filter_map(|&node| Some((node, instance(file, node)?.1))) {
        let keyframes = morph_keyframes(files, path, take, mesh, &sliders)?;
        channels.extend(keyframes.map(|keyframes| Channel { node, property: Property::MorphWeights, keyframes }));
    }
    for (element, prop) in props().filter(|(_, prop)| prop.name == "Visibility") {
        let element = &file.elements[element as usize];
        let keyframes = take.keyframes(prop.keys.iter().map(|key| (key.time, [key.value.x])));
        let keyframes = keyframes.filter(|_| element.type_ == ufbx::ElementType::Node);
        channels.extend(keyframes.map(|keyframes| Channel {
            node: number(element),
            property: Property::Visibility,
            keyframes,
        }));
    }
    Ok(channels)
}

/// By the element of each blend channel, its weight in percent.
type Sliders<'a> = HashMap<u32, &'a [ufbx::BakedVec3]>;

/// A channel takes all of a mesh's weights at the same times.
fn morph_keyframes(
    files: &mut Files,
    path: &Path,
    take: &Take,
    mesh: &ufbx::Mesh,
    sliders: &Sliders<'_>,
) -> Result<Option<Keyframes>> {
    let keys_of = |channel: &ufbx::BlendChannel| sliders.get(&channel.element.element_id).copied().unwrap_or_default();
    let (mut times, mut width) = (Vec::new(), 0);
    for channel in blend_channels(mesh) {
        let (keys, shapes) = (keys_of(channel), &channel.keyframes);
        files.unpack(path, (8 * keys.len() as u64).saturating_mul(shapes.len() as u64 + 2))?;
        width += shapes.len().max(1) as u64;
        times.extend(keys.iter().map(|key| key.time));
        // Where the slider passes a shape, the weights change course.
        for [from, to] in keys.array_windows().filter(|_| shapes.len() > 1) {
            let stops = shapes.iter().map(|shape| 100.0 * shape.target_weight).chain([0.0]);
            let fractions = stops.map(|stop| (stop - from.value.x) / (to.value.x - from.value.x));
            times.extend(fractions.filter(|t| (0.0..1.0).contains(t)).map(|t| from.time + t * (to.time - from.time)));
        }
    }
    sort::by(&mut times, f64::total_cmp);
    times.dedup();
    files.unpack(path, (8 * width).saturating_mul(times.len() as u64))?;
    let weights_at = |time: f64| {
        blend_channels(mesh).flat_map(move |channel| match keys_of(channel) {
            [] => shape_weights(channel, channel.weight),
            keys => shape_weights(channel, ufbx::evaluate_baked_vec3(keys, time).x / 100.0),
        })
    };
    Ok(take.keyframes(times.into_iter().map(|time| (time, weights_at(time)))))
}

impl Take {
    /// From each key's time in the file, and its numbers. `None` if there are none.
    fn keyframes(&self, keys: impl Iterator<Item = (f64, impl IntoIterator<Item = f64>)>) -> Option<Keyframes> {
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (time, numbers) in keys {
            times.push(((time - self.start) as f32).max(times.last().copied().unwrap_or(f32::MIN)).min(f32::MAX));
            values.extend(numbers.into_iter().map(|number| number as f32));
        }
        let width = values.len().checked_div(times.len()).filter(|&width| width > 0)?;
        Some(Keyframes { interpolation: Interpolation::Linear, times: times.into(), width, values: values.into() })
    }
}
