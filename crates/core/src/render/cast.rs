//! Rays, for lidar and visibility. Each mesh has a tree of its own, and a small one over the objects leads to those.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use foldhash::HashSet;
use glam::{DAffine3, DVec3, Vec3};

use super::hit::{Hit, Surface};
use super::prepared::Prepared;
use crate::error::Result;
use crate::mesh::{Bounds, Bvh, Mesh};
use crate::scene::{Mapping, Object, Transparency};
use crate::simd::*;
use crate::{memory, parallel};

/// A scene that is ready for rays, from [`Renderer::ray_caster`](super::Renderer::ray_caster). Threads can share it.
pub struct RayCaster<'a> {
    cpu: Cpu,
    prepared: Prepared<'a>,
    /// In the order of the tree's leaves.
    targets: Vec<Target>,
    tree: Option<Bvh>,
}

struct Target {
    object: usize,
    mesh: Mesh,
    to_mesh: DAffine3,
    has_cutout: bool,
    surface: OnceLock<Surface>,
}

impl<'a> RayCaster<'a> {
    pub(super) fn new(cpu: Cpu, prepared: Prepared<'a>) -> Result<Self> {
        let objects = &prepared.scene.objects;
        let solid = Vec::from_iter(
            (0..objects.len()).filter(|&nth| objects[nth].visible && objects[nth].mesh.triangle_count() > 0),
        );
        let corners = Vec::from_iter(solid.iter().map(|&nth| objects[nth].loose_bounds()));
        let Some([least, greatest]) = corners.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            return Ok(Self { cpu, prepared, targets: Vec::new(), tree: None });
        };
        let centre = least.midpoint(greatest);
        let bounds = |corners: &[DVec3; 2]| Bounds {
            min: (corners[0] - centre).as_vec3(),
            max: (corners[1] - centre).as_vec3(),
        };
        let (tree, order) = Bvh::new(&Vec::from_iter(corners.iter().map(bounds)), centre, 1);
        let targets: Vec<_> =
            order.iter().map(|&nth| Target::new(solid[nth as usize], objects)).collect::<Result<_>>()?;

        let mut seen = HashSet::default();
        let cold = Vec::from_iter(
            targets
                .iter()
                .map(|target| &target.mesh)
                .filter(|mesh| mesh.made_ray_tree().is_none() && seen.insert(*mesh)),
        );
        memory::reserve_each(cold.iter().map(|mesh| mesh.triangle_count()).sum(), Mesh::RAY_TREE_BYTES)?;
        parallel::for_each(cold, |mesh| _ = mesh.ray_tree());
        solid.iter().try_for_each(|&nth| objects[nth].vertex_normals().map(drop))?;
        Ok(Self { cpu, prepared, targets, tree: Some(tree) })
    }

    /// The first triangle that a ray meets, on either side, at a distance within the range. Blended surfaces stop it, and
    /// cut-outs where they are whole. The direction may have any length; with none, nothing is met.
    pub fn cast(&self, origin: [f64; 3], direction: [f64; 3], distances: RangeInclusive<f64>) -> Option<Hit> {
        let ray @ [origin, _] = [origin.into(), DVec3::from(direction).try_normalize()?];
        let range = [distances.start().max(0.0), *distances.end()];
        let tree = self.tree.as_ref().filter(|_| origin.is_finite())?;
        let (target, triangle) = dispatch!(self.cpu, simd => self.nearest(simd, tree, ray, range))?;
        let object = &self.prepared.scene.objects[target.object];
        let surface = target.surface.get_or_init(|| Surface::of(object, object.vertex_normals().ok().flatten()));
        Some(Hit::new((target.object, object), surface, ray, triangle, None).in_source(self.prepared.parts, triangle))
    }

    #[simd]
    fn nearest<S: Simd>(
        &self,
        simd: S,
        tree: &Bvh,
        [origin, direction]: [DVec3; 2],
        [near, mut far]: [f64; 2],
    ) -> Option<(&Target, u32)> {
        let (ray, mut nearest) = (tree.local_ray(origin, direction), None::<(&Target, u32)>);
        tree.traverse(
            simd,
            &ray,
            ray.length_at(far),
            #[inline(always)]
            |leaf| {
                let target @ Target { to_mesh, .. } = &self.targets[leaf];
                let object = &self.prepared.scene.objects[target.object];
                let counts = |triangle, weights| !target.has_cutout || is_whole(object, triangle, weights);
                let in_mesh = [to_mesh.transform_point3(origin), to_mesh.transform_vector3(direction)];
                let Some(tree) = target.mesh.made_ray_tree() else { return ray.length_at(far) };
                let found = tree.nearest(simd, in_mesh, [near, far], &counts);
                // At one distance, the earlier object wins.
                if let Some((distance, triangle)) = found
                    && nearest.is_none_or(|(before, _)| (distance, target.object) < (far, before.object))
                {
                    (nearest, far) = (Some((target, triangle)), distance);
                }
                ray.length_at(far)
            },
        );
        nearest
    }
}

impl Target {
    fn new(nth: usize, objects: &[Object]) -> Result<Self> {
        let Object { mesh, transform, materials, .. } = &objects[nth];
        let (mesh, to_mesh) = match transform.inverse() {
            Some(inverse) => (mesh.clone(), inverse.0),
            // No ray can be taken into the space of a mesh that was flattened.
            None => {
                let placed = Vec::from_iter(mesh.positions().map(|position| transform.apply(position)));
                (mesh.deform(&placed).build()?, DAffine3::IDENTITY)
            }
        };
        let has_cutout = materials.iter().any(|material| matches!(material.transparency, Transparency::Cutout(_)));
        Ok(Self { object: nth, mesh, to_mesh, has_cutout, surface: OnceLock::new() })
    }
}

/// Whether a point passes its material's alpha test. A ray has no footprint, so maps are read at their full size.
fn is_whole(object: &Object, triangle: u32, weights: Vec3) -> bool {
    let topology = &object.mesh.0.topology;
    let (faces, triangle) = (&topology.faces, &topology.triangles[triangle as usize]);
    let material = object.material(faces.material(triangle.face as usize));
    let Transparency::Cutout(threshold) = material.transparency else { return true };
    let mixed =
        |value: &dyn Fn(usize) -> f32| weights.dot(triangle.corners.map(|corner| value(corner as usize)).into());
    let mut alpha = material.opacity;
    if material.vertex_colors && !faces.colors.is_empty() {
        alpha *= mixed(&|corner| faces.colors[faces.vertex_of_corner[corner] as usize][3]);
    }
    let has_uvs = material.mapping == Mapping::Uv && faces.uvs.get(triangle.corners[0] as usize).is_some();
    let maps = [(&material.texture, false), (&material.opacity_map, true)].into_iter().filter(|_| has_uvs);
    for (map, may_be_red) in maps.filter_map(|(map, may_be_red)| Some((map.as_ref()?, may_be_red))) {
        let uv = [0, 1].map(|axis| mixed(&|corner| faces.uv(map.uv_set, corner)[axis]));
        alpha *= map.value_at(uv, if may_be_red && !map.image.is_translucent() { 0 } else { 3 });
    }
    alpha >= threshold
}

impl fmt::Debug for RayCaster<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RayCaster").field("objects", &self.targets.len()).finish_non_exhaustive()
    }
}
