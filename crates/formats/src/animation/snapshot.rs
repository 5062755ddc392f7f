//! An animator as bytes. All of its clips are read for that, so that the copy needs no file.

use softshade_core::error::{Error, Result};
use softshade_core::snapshot::{Reader, Snapshot, Writer, damaged, snapshot};

use super::clip::Selection;
use super::instance::{Instance, Moment};
use super::source::AnimatedModel;
use super::{
    AnimationSource, Animator, Attachment, BindPose, Channel, Channels, DeformableMesh, Deformers, Hierarchy,
    Influences, Interpolation, Keyframes, Local, MorphTarget, Place, Property, SceneGraph, Skin, Trs, Vertices,
};

snapshot!(struct Animator { instances, robots, seconds });
snapshot!(struct Instance { model, first_object, placements, chosen, shown, to_cameras } if instance_is_sound);
snapshot!(struct Moment { clip, seconds });
snapshot!(
    enum Selection {
        One(clip),
        All,
    }
);

snapshot!(struct SceneGraph { hierarchy, objects, cameras, lights } if graph_is_sound);
snapshot!(struct Deformers { skins, meshes } if deformers_are_sound);
snapshot!(struct DeformableMesh { deformer, skin, default_weights, morphed_by, default_pose });
snapshot!(struct Attachment { place, is_skinned, offset, mesh });
snapshot!(struct Hierarchy { nodes, places });
snapshot!(struct Local { matrix, trs, is_visible, inherits_visibility });
snapshot!(struct Trs { translation, rotation, scale });
snapshot!(struct Place { node, parent });

snapshot!(struct Skin { joints });
snapshot!(struct Influences { joints, weights });
snapshot!(struct BindPose { vertices, faces } if bind_pose_is_sound);
snapshot!(struct Vertices { positions, normals, tangents, handedness });
snapshot!(struct MorphTarget { positions, normals, tangents });

snapshot!(struct Channels { list, warnings });
snapshot!(struct Channel { node, property, keyframes } if channel_is_sound);
snapshot!(struct Keyframes { interpolation, times, width, values });
snapshot!(
    enum Property {
        Translation,
        Rotation,
        Scale,
        MorphWeights,
        MorphWeight(target),
        Visibility,
    }
);
snapshot!(
    enum Interpolation {
        Step,
        Linear,
        Cubic,
    }
);

impl Snapshot for AnimatedModel {
    fn write(&self, writer: &mut Writer) {
        self.clips.write(writer);
        self.triangle_counts.write(writer);
        self.graph.write(writer);
        write_outcome(self.deformers(), writer);
        (0..self.clips.len()).for_each(|clip| write_outcome(self.clip(clip), writer));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (clips, triangle_counts): (Vec<_>, Vec<_>) = reader.read()?;
        let graph: SceneGraph = reader.read()?;
        let (deformers, of_deformers) = read_outcome::<Deformers>(reader)?;
        let (channels, of_clips): (Vec<Option<Channels>>, _) =
            clips.iter().map(|_| read_outcome(reader)).collect::<Result<_>>()?;
        let fit = |Deformers { skins, meshes }: &Deformers| {
            skins.iter().flat_map(|skin| &skin.joints).all(|&(place, _)| place < graph.hierarchy.places.len())
                && graph.objects.iter().all(|object| object.mesh < Some(meshes.len()))
        };
        let mut all_channels = channels.iter().flatten().flat_map(|channels| &channels.list);
        let is_sound = all_channels.all(|channel| channel.node < graph.hierarchy.nodes.len())
            && graph.objects.len() == triangle_counts.len()
            && deformers.iter().all(fit);
        if !is_sound {
            return Err(damaged());
        }
        let faults = Box::new(Faults { of_deformers, of_clips });
        Ok(Self::new(clips, triangle_counts, graph, faults).with_read(deformers, channels))
    }
}

/// Why parts of the file could not be read. A broken clip fails when it is played, in the copy as in the original.
struct Faults {
    of_deformers: String,
    of_clips: Vec<String>,
}

impl AnimationSource for Faults {
    fn deformers(&self, _: &Hierarchy) -> Result<Deformers> {
        Err(Error::invalid("animation", format_args!("cannot be played: {}", self.of_deformers)))
    }

    fn channels(&self, clip: usize) -> Result<Channels> {
        Err(Error::invalid("animation", format_args!("cannot be played: {}", self.of_clips[clip])))
    }

    /// Only a first choice of clip asks, and a copy comes with its choice made.
    fn subjects(&self, _: usize) -> Vec<usize> {
        Vec::new()
    }
}

fn write_outcome(outcome: Result<&impl Snapshot>, writer: &mut Writer) {
    outcome.is_ok().write(writer);
    match outcome {
        Ok(value) => value.write(writer),
        Err(fault) => fault.to_string().write(writer),
    }
}

/// The value, or else the fault.
fn read_outcome<T: Snapshot>(reader: &mut Reader<'_>) -> Result<(Option<T>, String)> {
    Ok(if reader.read()? { (Some(reader.read()?), String::new()) } else { (None, reader.read()?) })
}

fn instance_is_sound(Instance { model, placements, chosen, shown, .. }: &Instance) -> bool {
    let is_there = |moment: &Moment| !matches!(moment.clip, Selection::One(clip) if clip >= model.clips.len());
    !placements.is_empty() && shown.iter().chain([chosen]).all(is_there)
}

fn graph_is_sound(
    SceneGraph { hierarchy: Hierarchy { nodes, places }, objects, cameras, lights }: &SceneGraph,
) -> bool {
    let mut named = objects.iter().map(|object| &object.place).chain(cameras).chain(lights);
    places.iter().enumerate().all(|(nth, place)| place.node < nodes.len() && place.parent < Some(nth))
        && named.all(|&place| place < places.len())
        && !objects.is_empty()
}

fn deformers_are_sound(Deformers { skins, meshes }: &Deformers) -> bool {
    meshes.iter().all(|DeformableMesh { skin, deformer, .. }| {
        skin.is_none_or(|skin| skins.get(skin).is_some_and(|skin| deformer.fits_joints(skin.joints.len())))
    })
}

fn bind_pose_is_sound(BindPose { vertices, faces }: &BindPose) -> bool {
    let Vertices { positions, normals, tangents, handedness } = vertices;
    [normals.len(), tangents.len()].iter().all(|length| [0, positions.len()].contains(length))
        && handedness.len() == tangents.len()
        && faces.are_sound(positions.len())
}

fn channel_is_sound(Channel { property, keyframes, .. }: &Channel) -> bool {
    let Keyframes { interpolation, times, width, values } = keyframes;
    let parts = match property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::MorphWeights => *width,
        Property::MorphWeight(_) | Property::Visibility => 1,
    };
    !times.is_empty()
        && *width >= parts
        && values.len() >= (times.len() * interpolation.values_per_key()).saturating_mul(*width)
}
