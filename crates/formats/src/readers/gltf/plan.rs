//! Which meshes to build. It comes first, so that a file past a limit is refused before any is built.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use softshade_core::error::{Error, Result};

use super::accessors;
use super::buffers::Buffers;
use super::document::{Attributes, Document, Node, Primitive, label, pick};
use super::nodes;
use super::primitives::Posed;
use crate::asset::Tree;
use crate::files::Files;

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Each primitive once for each pose that it is shown in.
    pub distinct: Vec<Posed<'a>>,
    /// By node: the places in `distinct` of its mesh's primitives.
    pub of_node: HashMap<usize, Vec<usize>>,
    /// Those that pose something.
    pub skins: BTreeSet<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(
        files: &mut Files,
        path: &Path,
        document: &'a Document,
        tree: &mut Tree,
        buffers: &Buffers<'_>,
    ) -> Result<Self> {
        let fault = |cause| Error::malformed(path, None, cause);
        let (mut plan, mut known, mut budget) = (Self::default(), Known::default(), Budget::new(buffers));
        for number in tree.drawn_nodes.clone() {
            let node = &document.nodes[number];
            let Some(mesh) = node.mesh else { continue };
            let primitives = &pick(&document.meshes, mesh, "mesh").map_err(fault)?.primitives;
            let copies = nodes::copy_count(document, node).map_err(fault)?;
            tree.count(files, path, number, copies.saturating_mul(primitives.len() as u64), 0)?;

            let already = plan.distinct.len();
            let places =
                plan.of_node.entry(number).or_insert_with(|| known.places(document, node, mesh, &mut plan.distinct));
            for &place in &*places {
                let faces = plan.distinct[place].face_count(document).map_err(fault)?;
                tree.count(files, path, number, 0, faces.saturating_mul(copies))?;
            }
            for posed in &plan.distinct[already..] {
                let weights = posed.morph_weights.len().min(posed.primitive.targets.len()) as u64;
                let bytes = budget.charge(posed.element_count(document).map_err(fault)?, Budget::MESH + weights);
                files.unpack(path, bytes)?;
                plan.skins.extend(posed.skin);
            }
        }
        for accessor in plan.skins.iter().filter_map(|&skin| document.skins[skin].inverse_bind_matrices) {
            files.unpack(path, budget.charge(0, accessors::cost(document, accessor).map_err(fault)?))?;
        }
        let missing = known.missing_skins.iter().map(|&skin| label("skin", skin, None));
        files.warn_of(path, "cannot find", &Vec::from_iter(missing));
        Ok(plan)
    }
}

/// Lets nodes that pose a primitive alike share its mesh.
#[derive(Default)]
struct Known<'a> {
    /// A number for each list of morph weights that a node states, by its bits.
    weights: HashMap<Vec<u32>, usize>,
    /// By mesh, primitive, skin and weights.
    places: HashMap<(usize, usize, Option<usize>, Option<usize>), usize>,
    /// OpenCASCADE writes a part's mesh anew for each of its instances.
    plain: HashMap<PlainPrimitive<'a>, usize>,
    missing_skins: BTreeSet<usize>,
}

/// All there is to a primitive that nothing poses or extends.
#[derive(PartialEq, Eq, Hash)]
struct PlainPrimitive<'a> {
    attributes: &'a Attributes,
    indices: Option<usize>,
    material: Option<usize>,
    mode: Option<u32>,
}

impl<'a> Known<'a> {
    fn places(
        &mut self,
        document: &'a Document,
        node: &'a Node,
        mesh: usize,
        distinct: &mut Vec<Posed<'a>>,
    ) -> Vec<usize> {
        let next = self.weights.len();
        let own_weights = node
            .weights
            .as_ref()
            .map(|weights| *self.weights.entry(bytemuck::cast_slice(weights).into()).or_insert(next));
        let mut places = Vec::new();
        for (nth, primitive) in document.meshes[mesh].primitives.iter().enumerate() {
            let has_joints = ["JOINTS_0", "WEIGHTS_0"].iter().all(|name| primitive.attributes.contains_key(*name));
            let mut skin = node.skin.filter(|_| has_joints);
            self.missing_skins.extend(skin.take_if(|skin| *skin >= document.skins.len()));
            let key = (mesh, nth, skin, own_weights.filter(|_| !primitive.targets.is_empty()));
            places.push(*self.places.entry(key).or_insert_with(|| {
                let (Primitive { attributes, indices, material, mode, targets, extensions }, mut place) =
                    (primitive, distinct.len());
                let is_extended = extensions.draco.is_some()
                    || extensions.splatting.is_some()
                    || !extensions.variants.mappings.is_empty();
                if skin.is_none() && targets.is_empty() && !is_extended {
                    let plain = PlainPrimitive { attributes, indices: *indices, material: *material, mode: *mode };
                    place = *self.plain.entry(plain).or_insert(place);
                }
                distinct.extend((place == distinct.len()).then(|| Posed::new(document, node, mesh, nth, skin)));
                place
            }));
        }
        places
    }
}

/// Turns accessors' elements into unpacked bytes.
///
/// Meshes that the buffers could hold take memory in proportion to the file, so only what is read counts. Past that,
/// the file is making copies, by poses or by shared accessors, and all that they take counts.
struct Budget {
    /// In elements.
    backed: u64,
}

impl Budget {
    /// Bytes for an element as it is read, and in a finished mesh with its clusters and normals.
    const READ: u64 = 12;
    const BUILT: u64 = 64;
    /// What the smallest mesh takes, in elements.
    const MESH: u64 = 64;

    fn new(buffers: &Buffers<'_>) -> Self {
        // Draco, the densest form, holds a few elements to the byte.
        Self { backed: 8 * buffers.total_bytes as u64 }
    }

    /// `overhead` is other work, in elements' worth, which counts only for copies.
    fn charge(&mut self, elements: u64, overhead: u64) -> u64 {
        let all = elements.saturating_add(overhead);
        let copied = all.saturating_sub(self.backed);
        self.backed = self.backed.saturating_sub(all);
        elements.saturating_mul(Self::READ).max(copied.saturating_mul(Self::BUILT))
    }
}
