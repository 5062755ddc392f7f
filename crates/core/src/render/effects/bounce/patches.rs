//! Surfels that lie together on one surface. Each patch has two *sides*, numbered 2n and 2n + 1.

use glam::Vec3;

use crate::mesh::DisjointSets;
use crate::parallel;
use crate::render::effects::occlusion::Surfels;
use crate::render::effects::sky::{Detail, Receiver};

#[derive(Default)]
pub(super) struct Patches {
    /// In surfels.
    pub width: usize,
    pub of_surfel: Vec<u32>,
    /// The surfels of each in turn, and where each one's begin.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// Of the first side.
    pub normals: Vec<Vec3>,
    /// In the lattice's coordinates: each patch's, and each surfel's.
    pub centres: Vec<Vec3>,
    pub places: Vec<Vec3>,
    /// The patches that each one touches.
    neighbours: Vec<Vec<u32>>,
    /// By side: the share of the sky's light that arrives, and the share of the view that surfaces cover.
    pub sky: Vec<Vec3>,
    pub cover: Vec<f32>,
    is_indoors: bool,
}

impl Patches {
    pub fn new(surfels: &Surfels, receivers: &[Receiver], detail: Detail, is_sky_lit: bool) -> Self {
        let (width, is_indoors) = (width(surfels, receivers.len(), detail, is_sky_lit), detail.is_indoors());
        // A floor that runs on under a wall has a patch on either side of it.
        let mut keys = surfels.squares(width);
        let is_enclosed = |own: usize, side| u32::from(surfels.cover(own, side) > 0.9);
        parallel::for_each_run(&mut keys, |first, run| {
            (first..).zip(run).for_each(|(own, key)| *key = *key << 2 | is_enclosed(own, 0) << 1 | is_enclosed(own, 1));
        });
        let mut sets = DisjointSets::new(keys.len());
        for (own, &[_, right, _, below]) in (0..).zip(surfels.links()) {
            for other in [right, below].into_iter().filter(|&other| keys[other as usize] == keys[own as usize]) {
                sets.join(&[own, other]);
            }
        }
        let (mut of_surfel, mut starts) = (vec![u32::MAX; keys.len()], vec![0]);
        for own in 0..keys.len() {
            let root = sets.root(own as u32) as usize;
            if of_surfel[root] == u32::MAX {
                of_surfel[root] = starts.len() as u32 - 1;
                starts.push(0);
            }
            of_surfel[own] = of_surfel[root];
            starts[of_surfel[own] as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|patch| starts[patch] += starts[patch - 1]);
        let (mut members, mut next) = (keys, starts.clone());
        for (own, &patch) in (0..).zip(&of_surfel) {
            members[next[patch as usize] as usize] = own;
            next[patch as usize] += 1;
        }

        let count = starts.len() - 1;
        let places =
            parallel::map_slice(receivers, |receiver| surfels.place_of(receiver.position.as_dvec3()).as_vec3());
        let mut patches = Self { width, of_surfel, members, starts, places, is_indoors, ..Self::default() };
        let mean = |side: usize, of: &dyn Fn(usize) -> Vec3| {
            patches.members(side).iter().map(|&own| of(own as usize)).sum::<Vec3>() / patches.area(side)
        };
        let touching = |patch: usize| {
            let mut found = Vec::new();
            for other in patches.members(2 * patch).iter().flat_map(|&own| surfels.touching(own as usize, receivers)) {
                if !found.contains(&patches.of_surfel[other]) {
                    found.push(patches.of_surfel[other]);
                }
            }
            found
        };
        (patches.neighbours, patches.centres, patches.normals, patches.sky, patches.cover) = (
            parallel::map_runs(count, |run| Vec::from_iter(run.map(touching))).into_iter().flatten().collect(),
            parallel::from_fn(count, |patch| mean(2 * patch, &|own| patches.places[own])),
            parallel::from_fn(count, |patch| mean(2 * patch, &|own| receivers[own].normal).normalize_or(Vec3::Y)),
            parallel::from_fn(2 * count, |side| mean(side, &|own| surfels.sky(own, side % 2))),
            parallel::from_fn(2 * count, |side| mean(side, &|own| Vec3::splat(surfels.cover(own, side % 2))).x),
        );
        patches
    }

    pub fn members(&self, side: usize) -> &[u32] {
        &self.members[self.starts[side / 2] as usize..self.starts[side / 2 + 1] as usize]
    }

    pub fn area(&self, side: usize) -> f32 {
        self.members(side).len() as f32
    }

    /// The share of its rays that a side is worth. From outside, few cameras see deep into a crevice.
    pub fn exposure(&self, side: usize) -> f32 {
        if self.is_indoors { 1.0 } else { (8.0 * (1.0 - self.cover[side])).clamp(0.1, 1.0) }
    }

    /// Patch after patch.
    pub fn all_members(&self) -> &[u32] {
        &self.members
    }

    /// A patch, and then those within a distance that can be reached along its surface. `is_found` has a `false` for each
    /// patch, before and after.
    pub fn find_around(&self, patch: usize, distance: f32, found: &mut Vec<usize>, is_found: &mut [bool]) {
        /// In a thicket there could be thousands.
        const MOST: usize = 150;
        found.clear();
        found.push(patch);
        is_found[patch] = true;
        let (centre, mut next) = (self.centres[patch], 0);
        while let Some(&from) = found.get(next).filter(|_| found.len() < MOST) {
            // Without a branch, which would be a toss-up.
            let mut count = found.len();
            found.resize(count + self.neighbours[from].len(), 0);
            for other in self.neighbours[from].iter().map(|&other| other as usize) {
                let is_new = !is_found[other] & (self.centres[other].distance_squared(centre) < distance * distance);
                (found[count], is_found[other]) = (other, is_found[other] | is_new);
                count += usize::from(is_new);
            }
            found.truncate(count);
            next += 1;
        }
        found.iter().for_each(|&other| is_found[other] = false);
    }

    /// Each side counts by its area and its own light, so that the insides of solids do not.
    pub fn mean_where_lit(&self, light: &[Vec3]) -> Vec3 {
        let weights = (0..light.len()).map(|side| self.area(side) * light[side].max_element().sqrt());
        let (sum, total) = weights
            .zip(light)
            .fold((Vec3::ZERO, 0.0), |(sum, total), (weight, light)| (sum + weight * light, total + weight));
        sum / total.max(f32::MIN_POSITIVE)
    }
}

/// Of the normals.
pub(super) fn sign_of(side: usize) -> f32 {
    [1.0, -1.0][side % 2]
}

/// In surfels. Where what shows is mostly open to the sky that lights it, bounces add little, and patches are wider.
fn width(surfels: &Surfels, count: usize, detail: Detail, is_sky_lit: bool) -> usize {
    let covers = (0..2 * count).step_by(7).map(|side| surfels.cover(side / 2, side % 2));
    let (covered, shown) =
        covers.fold((0.0, 0.0), |(covered, shown), cover| (covered + cover * (1.0 - cover), shown + 1.0 - cover));
    match (detail.texels as usize / 28).saturating_sub(1).max(3) {
        _ if detail.is_indoors() => 5,
        narrow if is_sky_lit && covered < 0.15 * shown => 2 * narrow,
        narrow => narrow,
    }
}
