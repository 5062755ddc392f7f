//! Skins and morphs, in the pose in which the file was saved.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use softshade_core::error::Result;
use softshade_core::sort;

use super::arrays::Arrays;
use super::geometry::{self, input};
use super::nodes::{Instance, Layout};
use super::transforms;
use crate::animation::{self, BindPose, Influences, Joint, MorphTarget};
use crate::asset::RawMesh;
use crate::files::Files;
use crate::readers::xml::Element;
use crate::text::excerpt;

/// What an instance's controllers do to its geometry.
pub(super) struct Pose {
    /// By vertex, from the morph. It is empty without one.
    offsets: Vec<DVec3>,
    skin: Option<Skin>,
}

struct Skin {
    /// The last is the bind shape alone, which carries what no joint does.
    joints: Vec<Joint>,
    /// By vertex, the strongest first.
    influences: Vec<Vec<(u32, f64)>>,
}

impl Pose {
    /// `originals` are the file's vertices for those of the bind pose.
    pub fn apply(&self, bind_pose: BindPose, originals: &[usize]) -> RawMesh {
        let offset = |&vertex: &usize| self.offsets.get(vertex).copied().unwrap_or_default().as_vec3();
        let positions = if self.offsets.is_empty() { Vec::new() } else { originals.iter().map(offset).collect() };
        let target = MorphTarget { normals: bind_pose.normal_offsets(&positions), positions, tangents: Vec::new() };
        let BindPose { mut vertices, mut faces } = bind_pose;
        vertices.morph(&target, 1.0);
        if let Some(Skin { joints, influences }) = &self.skin {
            let unweighted = [(joints.len() as u32 - 1, 1.0)];
            let of = |vertex| {
                influences.get(vertex).filter(|own: &&Vec<_>| !own.is_empty()).map_or(&unweighted[..], |own| own)
            };
            let most = influences.iter().map(Vec::len).max().unwrap_or(0);
            let influences = Influences::in_fours(originals, most, |vertex, nth| of(vertex).get(nth).copied());
            animation::skin(&mut vertices, &mut faces, &influences, joints);
        }
        vertices.attach_to(&mut faces);
        RawMesh::new(vertices.positions, faces)
    }
}

/// A node's place in the document, and where it stands in the world.
type Bone = (usize, DAffine3);

/// The scene's nodes, by the names that skins know them by.
pub(super) struct Skeletons<'a> {
    /// By `sid`, `id` and `name`, each in the document's order.
    nodes: [HashMap<Cow<'a, str>, Vec<Bone>>; 3],
    pub lost: Vec<String>,
}

impl<'a> Skeletons<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let has_skins = layout.instances.iter().any(|instance| instance.controllers.skin.is_some());
        let world = |number: usize| layout.tree.world[layout.tree.first_place[number]];
        let by = |key| {
            let mut index = HashMap::<_, Vec<Bone>>::new();
            for (number, node) in layout.nodes.iter().enumerate().filter(|_| has_skins) {
                index.entry(node.attribute(key)).or_default().push((node.place, world(number)));
            }
            index.values_mut().for_each(|namesakes| sort::by_key(namesakes, |&(place, _)| place));
            index
        };
        Self { nodes: ["sid", "id", "name"].map(by), lost: Vec::new() }
    }

    /// `None` if no controller changes the instance.
    pub fn pose(&mut self, files: &mut Files, arrays: &mut Arrays, instance: &Instance<'a>) -> Result<Option<Pose>> {
        let offsets = instance.controllers.morph.map(|morph| self.morph(files, arrays, morph, instance.geometry));
        let offsets = offsets.transpose()?.unwrap_or_default();
        let skin = instance.controllers.skin.map(|skin| self.skin(files, skin, instance.element)).transpose()?;
        if skin.is_none() && offsets.is_empty() {
            return Ok(None);
        }
        // Each pose reads its geometry anew.
        files.unpack(instance.geometry.document.path, instance.geometry.byte_length())?;
        Ok(Some(Pose { offsets, skin }))
    }

    fn morph(
        &mut self,
        files: &mut Files,
        arrays: &mut Arrays,
        morph: Element<'a>,
        base: Element<'a>,
    ) -> Result<Vec<DVec3>> {
        let ids = array(files, morph, "targets", "MORPH_TARGET")?.map_or("", Element::text).split_ascii_whitespace();
        let weights = numbers(array(files, morph, "targets", "MORPH_WEIGHT")?)?;
        let mut positions = |geometry: Element<'a>| {
            files.unpack(morph.document.path, geometry.byte_length())?;
            geometry.child("mesh").map_or(Ok(Vec::new()), |mesh| geometry::positions(files, arrays, mesh))
        };
        let (mut offsets, is_relative) = (Vec::new(), morph.attribute("method") == "RELATIVE");
        for (id, weight) in ids.zip(weights).filter(|&(_, weight)| weight != 0.0) {
            let Some(target) = morph.document.find("geometry", id) else {
                self.lost.push(format!("morph target {}", excerpt(id)));
                continue;
            };
            let (base, target) = (positions(base)?, positions(target)?);
            offsets.resize(base.len(), DVec3::ZERO);
            for ((offset, base), target) in offsets.iter_mut().zip(base).zip(target) {
                *offset += weight * if is_relative { target } else { target - base };
            }
        }
        Ok(offsets)
    }

    fn skin(&mut self, files: &mut Files, skin: Element<'a>, instance: Element<'a>) -> Result<Skin> {
        let bind_shape = skin.child("bind_shape_matrix").map_or(Ok(DAffine3::IDENTITY), transforms::step)?;
        let roots = instance.all("skeleton").filter_map(|root| skin.document.find("node", root.text()));
        let roots = Vec::from_iter(roots);
        let names = array(files, skin, "joints", "JOINT")?.map_or("", Element::text).split_ascii_whitespace();
        let inverse_binds = numbers(array(files, skin, "joints", "INV_BIND_MATRIX")?)?;
        let mut joints = Vec::new();
        for (name, inverse_bind) in names.zip(inverse_binds.as_chunks().0) {
            files.unpack(skin.document.path, (size_of::<Joint>() + size_of_val(&roots[..])) as u64)?;
            let world = self.find(name, &roots);
            self.lost.extend(world.is_none().then(|| format!("joint {}", excerpt(name))));
            let from_bind_pose = world.map_or(DAffine3::IDENTITY, |world| world * transforms::from_rows(inverse_bind));
            joints.push(Joint::from(from_bind_pose * bind_shape));
        }
        let influences = influences(files, skin, joints.len() as u32)?;
        joints.push(bind_shape.into());
        Ok(Skin { joints, influences })
    }

    /// A `sid` need be unique only within a skeleton, so those that the instance names come first.
    fn find(&self, name: &str, roots: &[Element<'_>]) -> Option<DAffine3> {
        let namesakes = || self.nodes.iter().filter_map(|index| index.get(name));
        let within = |nodes: &[Bone], root: &Element<'_>| {
            let first = nodes.get(nodes.partition_point(|&(place, _)| place < root.place));
            first.filter(|(place, _)| root.span().contains(place)).copied()
        };
        let in_skeleton = namesakes().find_map(|nodes| roots.iter().find_map(|root| within(nodes, root)));
        in_skeleton.or_else(|| namesakes().next()?.first().copied()).map(|(_, world)| world)
    }
}

/// A joint that is not among the `joint_count`, such as -1, is the bind shape.
fn influences(files: &mut Files, skin: Element<'_>, joint_count: u32) -> Result<Vec<Vec<(u32, f64)>>> {
    let Some(table) = skin.child("vertex_weights") else { return Ok(Vec::new()) };
    let weights = numbers(array(files, skin, "vertex_weights", "WEIGHT")?)?;
    let [counts, indices] = ["vcount", "v"].map(|name| table.child(name));
    // Two bytes of text can make a vertex, with a list of its own.
    files.unpack(skin.document.path, 16 * table.byte_length())?;
    let [counts, indices] = [counts, indices].map(|list| list.map_or(Ok(Vec::new()), Element::indices));
    let offset = |semantic| input(table, semantic, None).map_or(Ok(None), |input| input.count("offset"));
    let (joint, weight) = (offset("JOINT")?.unwrap_or(0), offset("WEIGHT")?.unwrap_or(1));

    let indices = indices?;
    let mut pairs = indices
        .chunks_exact(joint.max(weight) + 1)
        .map(|pair| (pair[joint].min(joint_count), weights.get(pair[weight] as usize).copied().unwrap_or(0.0)));
    let of_vertex = |count: u32| {
        let mut own = Vec::from_iter(pairs.by_ref().take(count as usize).filter(|&(_, weight)| weight > 0.0));
        sort::by(&mut own, |a, b| b.1.total_cmp(&a.1));
        own
    };
    Ok(counts?.into_iter().map(of_vertex).collect())
}

/// The array behind an input in one of a controller's lists. Each instance reads it anew, so it counts as unpacked.
fn array<'a>(files: &mut Files, controller: Element<'a>, list: &'a str, semantic: &str) -> Result<Option<Element<'a>>> {
    let find = || {
        let url = input(controller.child(list)?, semantic, None)?.attribute("source");
        controller.source(&url)?.children().find(|child| child.name().ends_with("_array"))
    };
    let array = find();
    let bytes = 4 * array.map_or(0, Element::byte_length) + controller.byte_length();
    files.unpack(controller.document.path, bytes).map(|()| array)
}

fn numbers(array: Option<Element<'_>>) -> Result<Vec<f64>> {
    array.map_or(Ok(Vec::new()), Element::numbers)
}
