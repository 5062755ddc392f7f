//! From morph weights and joints to a mesh.

use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::mesh::{Faces, Mesh};
use softshade_core::parallel;
use softshade_core::simd::Float4;
use softshade_core::snapshot::snapshot;

use super::bind_pose::{self, BindPose};
use super::skinning::{Blend, Influences, Joint, mirrored_vertices, rewind_mirrored};
use super::vertices::{MorphTarget, Vertex, packed};

pub(crate) struct Deformer {
    bind_pose: BindPose,
    /// Those of the file. Any further ones are copies, made for their tangents.
    vertex_count: usize,
    /// The vertex that each copy is of, if the tangents were generated.
    originals: Option<Vec<u32>>,
    targets: Vec<MorphTarget>,
    /// Empty without a skin.
    influences: Vec<Influences>,
    /// The vertices that the default pose mirrors, as most clips do too.
    mirrored: Vec<bool>,
    /// The bind pose, wound for those. The default pose would not do: it may scale a part to nothing.
    rest_pose: Option<Mesh>,
}

/// By vertex.
struct Posed {
    positions: Vec<[f64; 3]>,
    normals: Option<Vec<Vec3>>,
    tangents: Option<Vec<Float4>>,
}

impl Deformer {
    /// A skin comes with its joints in the default pose. `normal_map_uvs` is the set of texture coordinates of the
    /// mesh's normal map, if it has one.
    pub fn new(
        mut bind_pose: BindPose,
        targets: Vec<MorphTarget>,
        skin: Option<(Vec<Influences>, &[Joint])>,
        normal_map_uvs: Option<usize>,
    ) -> Self {
        let (vertex_count, mut originals) = (bind_pose.vertices.positions.len(), None);
        // Tangents belong with normals: where those are generated for each pose, so are they.
        if bind_pose.vertices.tangents.is_empty()
            && !bind_pose.vertices.normals.is_empty()
            && let Some(uv_set) = normal_map_uvs
        {
            originals = bind_pose.generate_tangents(uv_set).ok();
        }
        let (influences, joints) = skin.unwrap_or_default();
        let mirrored = mirrored_vertices(&influences, joints, vertex_count);
        let mut deformer = Self { bind_pose, vertex_count, originals, targets, influences, mirrored, rest_pose: None };
        deformer.rest_pose = deformer.bind_pose.mesh(deformer.wound(&deformer.mirrored)).ok();
        deformer
    }

    /// About how much memory one pose takes.
    pub fn pose_bytes(&self) -> u64 {
        4096 + 96 * self.bind_pose.vertices.positions.len() as u64
    }

    pub(super) fn target_count(&self) -> usize {
        self.targets.len()
    }

    pub(super) fn pose(&self, morph_weights: &[f64], joints: Option<&[Joint]>) -> Result<Mesh> {
        let Posed { positions, normals, tangents } = self.vertices(morph_weights, joints);
        let mirrored = mirrored_vertices(&self.influences, joints.unwrap_or_default(), self.vertex_count);
        if let Some(rest_pose) = self.rest_pose.as_ref().filter(|_| mirrored == self.mirrored) {
            let mut deformation = rest_pose.deform(&positions);
            if deformation.is_finite() {
                (deformation.normals, deformation.tangents) = (normals, tangents);
                return deformation.build_pose();
            }
        }
        // The faces themselves change: some turn over, or lose a corner to infinity.
        let mut faces = self.wound(&mirrored);
        (faces.normals, faces.tangents) = (faces.per_vertex(normals.unwrap_or_default()), tangents.unwrap_or_default());
        bind_pose::build(&positions, faces)
    }

    fn vertices(&self, weights: &[f64], joints: Option<&[Joint]>) -> Posed {
        const JOB: usize = 1024;
        let morphs: Vec<_> = self.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0).collect();
        let pose = |nth: usize| {
            let original = self.original(nth);
            let morph = |vertex, &(target, &weight): &(&MorphTarget, &f64)| target.apply(original, weight, vertex);
            let mut vertex = morphs.iter().fold(self.bind_pose.vertices.get(nth), morph);
            if self.originals.is_some() && !morphs.is_empty() {
                vertex = orthogonalized(vertex);
            }
            joints.map_or(vertex, |joints| Blend::at(original, &self.influences, joints).apply(vertex))
        };

        let at_rest = &self.bind_pose.vertices;
        let count = at_rest.positions.len();
        let (mut positions, mut normals, mut tangents) =
            (vec![[0.0; 3]; count], vec![Vec3::ZERO; count], vec![[0.0; 4]; count]);
        let jobs = positions.chunks_mut(JOB).zip(normals.chunks_mut(JOB)).zip(tangents.chunks_mut(JOB));
        parallel::for_each(jobs.enumerate(), |(job, ((positions, normals), tangents))| {
            for nth in 0..positions.len() {
                let vertex = pose(job * JOB + nth);
                positions[nth] = vertex.position.into();
                normals[nth] = vertex.normal.unwrap_or_default().as_vec3();
                tangents[nth] = packed(vertex.tangent.unwrap_or_default());
            }
        });
        Posed {
            positions,
            normals: (!at_rest.normals.is_empty()).then_some(normals),
            tangents: (!at_rest.tangents.is_empty()).then_some(tangents),
        }
    }

    #[inline]
    fn original(&self, vertex: usize) -> usize {
        let copy = self.originals.as_ref().zip(vertex.checked_sub(self.vertex_count));
        copy.map_or(vertex, |(originals, nth)| originals[nth] as usize)
    }

    fn wound(&self, mirrored: &[bool]) -> Faces {
        let mut faces = self.bind_pose.faces.clone();
        if !mirrored.is_empty() {
            rewind_mirrored(&mut faces, |vertex| mirrored[self.original(vertex)]);
        }
        faces
    }
}

/// Gram-Schmidt. A generated tangent has no offsets of its own, and so follows its normal.
fn orthogonalized(vertex: Vertex) -> Vertex {
    let normal = vertex.normal.unwrap_or_default().normalize_or_zero();
    let follow = |(tangent, sign): (DVec3, f32)| (tangent.reject_from_normalized(normal).normalize_or(tangent), sign);
    Vertex { tangent: vertex.tangent.map(follow), ..vertex }
}

snapshot!(struct Deformer {
    bind_pose, vertex_count, originals, targets, influences, mirrored, rest_pose,
} if Deformer::is_sound);

impl Deformer {
    pub(super) fn fits_joints(&self, count: usize) -> bool {
        let mut all =
            self.influences.iter().flat_map(|set| set.joints.iter().flatten().zip(set.weights.iter().flatten()));
        !all.any(|(&joint, &weight)| weight > 0.0 && joint as usize >= count)
    }

    fn is_sound(&self) -> bool {
        let (count, originals) = (self.vertex_count, self.originals.as_deref().unwrap_or_default());
        self.bind_pose.vertices.positions.len().checked_sub(originals.len()) == Some(count)
            && originals.iter().all(|&original| (original as usize) < count)
            && self.influences.iter().all(|set| set.joints.len().min(set.weights.len()) >= count)
    }
}
