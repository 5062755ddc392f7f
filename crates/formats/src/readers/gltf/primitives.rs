//! From a primitive in a pose to a mesh.

use glam::{DVec3, Vec2};
use softshade_core::mesh::{Faces, Smoothing};
use softshade_core::picture::unit_range;
use softshade_core::scene::Slot;

use super::accessors;
use super::attributes::Reader;
use super::buffers::Buffers;
use super::document::{Attributes, Checked, Document, Node, Primitive};
use super::surfaces::Surface;
use super::{pose, splats};
use crate::animation::{self, BindPose, Deformer, Joint, Vertices};
use crate::asset::RawMesh;

/// What a material asks of its meshes.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The file's numbers for the two sets of coordinates that are kept.
    pub uv_sets: [usize; 2],
    /// Which of those a normal map reads.
    pub normal_map_uvs: Option<usize>,
    /// glTF's default material is opaque, and the studio's, which stands in for it, blends.
    pub opaque_colors: bool,
}

impl From<&Surface> for Needs {
    fn from(Surface { material, uv_sets, variants, .. }: &Surface) -> Self {
        let mut materials = material.iter().chain(variants.values().flat_map(|variant| &variant.material));
        let normal_map =
            materials.find_map(|material| material.map(Slot::Normal).or(material.map(Slot::ClearcoatNormal)));
        Self { uv_sets: *uv_sets, normal_map_uvs: normal_map.map(|map| map.uv_set), opaque_colors: material.is_none() }
    }
}

pub(super) struct Posed<'a> {
    /// Its mesh's number.
    pub mesh: usize,
    pub primitive: &'a Primitive,
    pub skin: Option<usize>,
    pub morph_weights: &'a [f32],
}

impl<'a> Posed<'a> {
    /// The `nth` primitive of a node's mesh.
    pub fn new(document: &'a Document, node: &'a Node, mesh: usize, nth: usize, skin: Option<usize>) -> Self {
        let written = &document.meshes[mesh];
        Self {
            mesh,
            primitive: &written.primitives[nth],
            skin,
            morph_weights: node.weights.as_ref().unwrap_or(&written.weights),
        }
    }

    /// About how many triangles, lines or points it has.
    pub fn face_count(&self, document: &Document) -> Checked<u64> {
        let corners = self.primitive.indices.as_ref().or(self.primitive.attributes.get("POSITION"));
        let corners = corners.map_or(Ok(0), |&accessor| accessors::cost(document, accessor))?;
        Ok(if self.primitive.mode.unwrap_or(4) == 4 { corners / 3 } else { corners })
    }

    /// How many elements are read for it, and at least one for each accessor.
    pub fn element_count(&self, document: &Document) -> Checked<u64> {
        let morphs = self.morphs().flat_map(|(target, _)| target.values());
        let mut all = self.primitive.attributes.values().chain(&self.primitive.indices).chain(morphs);
        all.try_fold(0u64, |sum, &accessor| Ok(sum.saturating_add(accessors::cost(document, accessor)?.max(1))))
    }

    pub fn morphs(&self) -> impl Iterator<Item = (&'a Attributes, f64)> + use<'a> {
        let weighted = self.primitive.targets.iter().zip(self.morph_weights);
        weighted.filter(|(_, weight)| **weight != 0.0).map(|(target, &weight)| (target, weight.into()))
    }

    /// In the default pose. Also names the attributes that were too short to use.
    pub fn raw_mesh(
        &self,
        document: &Document,
        buffers: &Buffers<'_>,
        needs: Needs,
        joints: Option<&[Joint]>,
    ) -> Checked<(RawMesh, Vec<String>)> {
        let splatting = self.primitive.extensions.splatting.as_ref();
        if let Some(spz) = splatting.and_then(|splatting| splatting.extensions.spz.as_ref()) {
            return Ok((splats::decompress(buffers, spz.buffer_view, self.face_count(document)?)?, Vec::new()));
        }
        let (mut reader, positions) = Reader::new(document, buffers, self.primitive, self.element_count(document)?)?;
        if positions.is_empty() {
            return Ok((RawMesh::new(positions, Faces::new(vec![0], Vec::new())), Vec::new()));
        }
        if let Some(splatting) = splatting {
            return Ok((splats::raw_mesh(&mut reader, positions, splatting)?, reader.too_short));
        }
        let (mut vertices, mut faces) = unposed(&mut reader, positions, needs)?;
        self.morphs().try_for_each(|(target, weight)| pose::morph(&mut vertices, &reader, target, weight))?;
        if let Some(joints) = joints {
            animation::skin(&mut vertices, &mut faces, &pose::influences(&mut reader, joints)?, joints);
        }
        vertices.attach_to(&mut faces);
        Ok((RawMesh::new(vertices.positions, faces), reader.too_short))
    }

    /// For any pose. The joints are those of the default one.
    pub fn deformer(
        &self,
        document: &Document,
        buffers: &Buffers<'_>,
        needs: Needs,
        joints: Option<&[Joint]>,
    ) -> Checked<Deformer> {
        let (mut reader, positions) = Reader::new(document, buffers, self.primitive, self.element_count(document)?)?;
        let (vertices, faces) = unposed(&mut reader, positions, needs)?;
        let targets = self.primitive.targets.iter().map(|target| pose::morph_target(&reader, target));
        let targets = targets.collect::<Checked<_>>()?;
        let influences = joints.map(|joints| pose::influences(&mut reader, joints)).transpose()?;
        Ok(Deformer::new(BindPose::new(vertices, faces), targets, influences.zip(joints), needs.normal_map_uvs))
    }
}

fn unposed(reader: &mut Reader<'_>, positions: Vec<DVec3>, needs: Needs) -> Checked<(Vertices, Faces)> {
    let tangents = reader.attribute("TANGENT", |[x, y, z, sign]| (DVec3::new(x, y, z), sign as f32))?;
    let (tangents, handedness) = tangents.into_iter().unzip();
    let vertices = Vertices { positions, normals: reader.attribute("NORMAL", DVec3::from)?, tangents, handedness };

    let mut faces = faces(reader.primitive.mode.unwrap_or(4), &reader.indices()?)?;
    faces.smoothing = vec![Smoothing::Faceted; faces.len()];
    // glTF's v runs down from the top, and ours up from the bottom.
    let mut uvs =
        |set: usize| reader.attribute(&format!("TEXCOORD_{set}"), |[u, v]| Vec2::new(u as f32, (1.0 - v) as f32));
    let [first_set, second_set] = needs.uv_sets;
    faces.uvs = faces.per_vertex(uvs(first_set)?);
    if second_set != first_set {
        faces.second_uvs = uvs(second_set)?;
    }
    faces.colors = reader.attribute("COLOR_0", |color: [f64; 4]| color.map(|part| unit_range(part as f32)))?;
    if needs.opaque_colors {
        faces.colors.iter_mut().for_each(|color| color[3] = 1.0);
    }
    Ok((vertices, faces))
}

fn faces(mode: u32, indices: &[u32]) -> Checked<Faces> {
    let closing =
        indices.last().zip(indices.first()).filter(|_| indices.len() > 2).map(|(&last, &first)| [last, first]);
    Ok(match mode {
        0 => Faces::from_polygons(indices.chunks(1)),
        1 => Faces::from_polygons(indices.chunks_exact(2)),
        2 => Faces::from_polygons(indices.windows(2).chain(closing.as_ref().map(|line| &line[..]))),
        3 => Faces::from_polygons(indices.windows(2)),
        4 => Faces::from_polygons(indices.chunks_exact(3)),
        5 => Faces::from_polygons(
            indices.windows(3).enumerate().map(|(nth, three)| [three[0], three[1 + nth % 2], three[2 - nth % 2]]),
        ),
        6 => Faces::from_polygons(indices.windows(2).skip(1).map(|edge| [edge[0], edge[1], indices[0]])),
        _ => return Err(format!("has a primitive of the unknown mode {mode}")),
    })
}
