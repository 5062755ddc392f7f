//! From patches back to surfels. Each surfel takes a weighted mean of the patches around it on its own surface. The
//! weights go by its place and normal alone, so there is no seam where the lattice changes its axis.

use glam::Vec3;

use super::patches::Patches;
use crate::parallel;
use crate::render::effects::occlusion::Surfels;
use crate::render::effects::sky::Receiver;
use crate::simd::*;

/// What is spread, by side.
pub(super) struct Spreading<'a> {
    /// How much is known of each: its number of rays.
    pub trust: Vec<f32>,
    /// Any may be empty.
    pub lights: [&'a [Vec3]; 3],
    /// In the lattice's steps.
    pub radius: f32,
}

/// The same lights, for both sides of each surfel.
pub(super) fn to_surfels(
    cpu: Cpu,
    (surfels, receivers): (&Surfels, &[Receiver]),
    patches: &Patches,
    spreading: &Spreading<'_>,
) -> [Vec<[Float4; 2]>; 3] {
    let runs = parallel::map_runs(patches.normals.len(), |run| {
        let (mut lights, mut around) = ([const { Vec::new() }; 3], Vec::new());
        let mut is_found = vec![false; patches.normals.len()];
        for patch in run {
            patches.find_around(patch, spreading.radius + 0.7 * patches.width as f32, &mut around, &mut is_found);
            for members in patches.members(2 * patch).chunks(LANES) {
                let member = |lane: usize| members[lane.min(members.len() - 1)] as usize;
                let points = Points {
                    places: StoredVec3::from_fn(|lane| patches.places[member(lane)]),
                    normals: StoredVec3::from_fn(|lane| receivers[member(lane)].normal),
                    covers: [0, 1].map(|side| Stored(std::array::from_fn(|lane| surfels.cover(member(lane), side)))),
                };
                let means =
                    [0, 1].map(|side| dispatch!(cpu, simd => mean(simd, patches, spreading, &around, &points, side)));
                for (nth, lights) in lights.iter_mut().enumerate().filter(|&(nth, _)| !spreading.lights[nth].is_empty())
                {
                    let float4 = |Vec3 { x, y, z }| [x, y, z, 0.0];
                    lights
                        .extend((0..members.len()).map(|lane| [0, 1].map(|side| float4(means[side][nth].lane(lane)))));
                }
            }
        }
        lights
    });
    std::array::from_fn(|nth| {
        let mut lights = bytemuck::zeroed_vec(if spreading.lights[nth].is_empty() { 0 } else { receivers.len() });
        for (&surfel, &light) in patches.all_members().iter().zip(runs.iter().flat_map(|run| &run[nth])) {
            lights[surfel as usize] = light;
        }
        lights
    })
}

struct Points {
    places: StoredVec3,
    normals: StoredVec3,
    covers: [Stored<f32>; 2],
}

/// The first of those around is the points' own patch.
#[simd]
fn mean<S: Simd>(
    simd: S,
    patches: &Patches,
    spreading: &Spreading<'_>,
    around: &[usize],
    points: &Points,
    side: usize,
) -> [StoredVec3; 3] {
    let (mut sums, mut total) = ([Vec3s::splat(simd, Vec3::ZERO); 3], F32s::splat(simd, 0.0));
    for &patch in around {
        let normal = patches.normals[patch];
        let other = 2 * patch + (side ^ usize::from(normal.dot(patches.normals[around[0]]) < 0.0));
        let way = points.places.load(simd) - Vec3s::splat(simd, patches.centres[patch]);
        let near = way.dot(way).fma(-(spreading.radius * spreading.radius).recip(), 1.0).at_least(0.0);
        let facing = points.normals.load(simd).dot(Vec3s::splat(simd, normal));
        // One that is covered far more or less lies beyond a wall.
        let step = (points.covers[side].load(simd) - patches.cover[other]) * 5.0;
        let [near, facing, step] = unrolled!(3, |nth| [near, facing, step][nth] * [near, facing, step][nth]);
        let weight = near * (facing * facing) * (facing * facing) / step.fma(step, 1.0);
        let weight = weight.fma(spreading.trust[other], if patch == around[0] { 1e-6 } else { 0.0 });
        for (sum, lights) in sums.iter_mut().zip(spreading.lights).filter(|(_, lights)| !lights.is_empty()) {
            *sum = Vec3s::splat(simd, lights[other]).fma(weight, *sum);
        }
        total += weight;
    }
    let [a, b, c] = unrolled!(3, |nth| sums[nth] * total.recip());
    [a.into(), b.into(), c.into()]
}
