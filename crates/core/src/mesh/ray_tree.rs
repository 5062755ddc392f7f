//! A mesh's triangles as rays meet them, sixteen at a time.
//!
//! The test is Woop, Benthin and Wald's (2013): corners are sheared so that the ray runs along an axis, and then it is a
//! rasterizer's edge test. The signs are exact, so no ray slips between neighbours.

use glam::{DVec3, Vec3};

use super::bvh::Bvh;
use super::{Bounds, Mesh};
use crate::lazy::made_once;
use crate::parallel;
use crate::simd::*;

pub(crate) struct RayTree {
    bvh: Bvh,
    /// The last repeats a triangle if it has too few.
    leaves: Vec<[StoredVec3; 3]>,
    /// Each lane's triangle, in file order.
    triangles: Vec<u32>,
}

impl Mesh {
    /// What a tree takes at its peak.
    pub(crate) const RAY_TREE_BYTES: usize = 90;

    /// It stays with the mesh. `None` if that has only lines and points.
    pub(crate) fn ray_tree(&self) -> Option<&RayTree> {
        (self.triangle_count() > 0).then(|| made_once(&self.0.ray_tree, || RayTree::new(self)))
    }

    #[inline(always)]
    pub(crate) fn made_ray_tree(&self) -> Option<&RayTree> {
        self.0.ray_tree.get()
    }
}

impl RayTree {
    fn new(whole: &Mesh) -> Self {
        let (mesh, centre) = (&*whole.0, whole.0.bounds.centre());
        let corners = |triangle: usize| {
            let vertex = |corner: u32| mesh.topology.faces.vertex_of_corner[corner as usize] as usize;
            mesh.topology.triangles[triangle].corners.map(|corner| mesh.positions[vertex(corner)] - centre)
        };
        let bounds = |triangle| corners(triangle).map(Bounds::point).into_iter().fold(Bounds::EMPTY, Bounds::union);
        let boxes = parallel::map_runs(whole.triangle_count(), |run| Vec::from_iter(run.map(bounds))).concat();
        let (bvh, mut triangles) = Bvh::new(&boxes, mesh.origin + centre.as_dvec3(), LANES);
        triangles.resize(triangles.len().next_multiple_of(LANES), triangles[triangles.len() - 1]);
        let leaf = |nth: usize| {
            let lanes: [_; LANES] = std::array::from_fn(|lane| corners(triangles[nth * LANES + lane] as usize));
            [0, 1, 2].map(|corner| StoredVec3::from_fn(|lane| lanes[lane][corner]))
        };
        let leaves = parallel::map_runs(triangles.len() / LANES, |run| Vec::from_iter(run.map(leaf))).concat();
        Self { bvh, leaves, triangles }
    }

    /// The first triangle that a ray meets with its parameter in a range, from either side, and that parameter. Of
    /// several there, it is the earliest. `counts` may turn one down, by its barycentric weights.
    #[simd]
    pub fn nearest<S: Simd>(
        &self,
        simd: S,
        [origin, direction]: [DVec3; 2],
        [near, far]: [f64; 2],
        counts: &dyn Fn(u32, Vec3) -> bool,
    ) -> Option<(f64, u32)> {
        let ray = self.bvh.local_ray(origin, direction);
        let along = ray.direction.abs().max_position();
        let (across, shear) = ([(along + 1) % 3, (along + 2) % 3], -ray.direction / ray.direction[along]);
        let (least, mut nearest) = (ray.length_at(near), (ray.length_at(far), u32::MAX));
        self.bvh.traverse(
            simd,
            &ray,
            nearest.0,
            #[inline(always)]
            |leaf| {
                let [a, b, c] = unrolled!(3, |corner| {
                    let parts = &self.leaves[leaf][corner].0;
                    let depth = parts[along].load(simd) - ray.origin[along];
                    let [x, y] = unrolled!(2, |nth| {
                        depth.fma(shear[across[nth]], parts[across[nth]].load(simd) - ray.origin[across[nth]])
                    });
                    Vec3s::new(x, y, depth)
                });
                let [u, v, w] = unrolled!(3, |corner| {
                    let (from, to) = [(b, c), (c, a), (a, b)][corner];
                    F32s::difference_of_products(from.x, to.y, from.y, to.x)
                });
                let inside = u.at_most(v).at_most(w).simd_ge(0.0) | u.at_least(v).at_least(w).simd_le(0.0);
                if inside.any_true() {
                    // A triangle with no area gives NaN.
                    let sum = u + v + w;
                    let length = u.fma(a.z, v.fma(b.z, w * c.z)) / (sum * ray.direction[along]);
                    for lane in set_bits((inside & length.simd_ge(least) & length.simd_le(nearest.0)).bits()) {
                        let found = (length[lane], self.triangles[leaf * LANES + lane]);
                        if found < nearest && counts(found.1, Vec3::new(u[lane], v[lane], w[lane]) / sum[lane]) {
                            nearest = found;
                        }
                    }
                }
                nearest.0
            },
        );
        (nearest.1 != u32::MAX).then(|| (ray.parameter_at(nearest.0), nearest.1))
    }
}
