//! What a ray meets first. Each mesh has a tree of its own, and a small one over the objects leads to those.

use foldhash::HashSet;
use glam::{DAffine3, DVec3, Vec3};

use crate::error::Result;
use crate::mesh::{Bounds, Bvh, Mesh};
use crate::scene::Object;
use crate::simd::*;
use crate::{memory, parallel};

pub(super) struct SceneTree {
    /// In the order of the tree's leaves.
    targets: Vec<Target>,
    tree: Option<Bvh>,
}

struct Target {
    object: usize,
    mesh: Mesh,
    to_mesh: DAffine3,
}

/// Whether a ray stops at an object's triangle, with these barycentric weights.
pub(super) type Stops<'a> = &'a dyn Fn(usize, u32, Vec3) -> bool;

impl SceneTree {
    /// Of those objects that count and have triangles.
    pub fn new(objects: &[Object], counts: fn(&Object) -> bool) -> Result<Self> {
        let solid = Vec::from_iter(
            (0..objects.len()).filter(|&nth| counts(&objects[nth]) && objects[nth].mesh.triangle_count() > 0),
        );
        let corners = Vec::from_iter(solid.iter().map(|&nth| objects[nth].loose_bounds()));
        let Some([least, greatest]) = corners.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            return Ok(Self { targets: Vec::new(), tree: None });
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
        let meshes = targets.iter().map(|target| &target.mesh);
        let cold = Vec::from_iter(meshes.filter(|mesh| mesh.made_ray_tree().is_none() && seen.insert(*mesh)));
        memory::reserve_each(cold.iter().map(|mesh| mesh.triangle_count()).sum(), Mesh::RAY_TREE_BYTES)?;
        parallel::for_each(cold, |mesh| _ = mesh.ray_tree());
        Ok(Self { targets, tree: Some(tree) })
    }

    /// The object and its triangle, with the ray's parameter in a range. The origin must be finite.
    #[simd]
    pub fn nearest<S: Simd>(
        &self,
        simd: S,
        [origin, direction]: [DVec3; 2],
        [near, mut far]: [f64; 2],
        stops: Stops<'_>,
    ) -> Option<(usize, u32)> {
        let tree = self.tree.as_ref()?;
        let (ray, mut nearest) = (tree.local_ray(origin, direction), None::<(usize, u32)>);
        tree.traverse(
            simd,
            &ray,
            ray.length_at(far),
            #[inline(always)]
            |leaf| {
                let Target { object, mesh, to_mesh } = &self.targets[leaf];
                let in_mesh = [to_mesh.transform_point3(origin), to_mesh.transform_vector3(direction)];
                let Some(tree) = mesh.made_ray_tree() else { return ray.length_at(far) };
                let found =
                    tree.nearest(simd, in_mesh, [near, far], &|triangle, weights| stops(*object, triangle, weights));
                // At one distance, the earlier object wins.
                if let Some((distance, triangle)) = found
                    && nearest.is_none_or(|(before, _)| (distance, *object) < (far, before))
                {
                    (nearest, far) = (Some((*object, triangle)), distance);
                }
                ray.length_at(far)
            },
        );
        nearest
    }
}

impl Target {
    fn new(nth: usize, objects: &[Object]) -> Result<Self> {
        let Object { mesh, transform, .. } = &objects[nth];
        let (mesh, to_mesh) = match transform.inverse() {
            Some(inverse) => (mesh.clone(), inverse.0),
            // No ray can be taken into the space of a mesh that was flattened.
            None => {
                let placed = Vec::from_iter(mesh.positions().map(|position| transform.apply(position)));
                (mesh.deform(&placed).build()?, DAffine3::IDENTITY)
            }
        };
        Ok(Self { object: nth, mesh, to_mesh })
    }
}
