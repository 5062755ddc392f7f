//! Ambient occlusion, kept on the surfaces.
//!
//! The lattice's lines along each axis are *columns*. Wherever one meets a surface that faces that axis lies a *surfel*,
//! which holds the light on both its sides, and is linked to its four neighbours. That is a layered depth cube (Lischinski
//! and Rappoport 1998). A fragment finds the nearest surfel in its column, and mixes it with three of those neighbours.

mod columns;
mod lookup;
mod sampling;
mod seams;
mod surfels;

use columns::{axis_and_place, column_count, column_number};
pub(crate) use lookup::EyeOcclusion;
use sampling::{Candidate, JOBS, Placed};
pub(crate) use surfels::{Bounced, Surfels};

use super::sky::{self, Lattice, Links, MirrorWeights, Receiver, SkyMaps};
use crate::error::Result;
use crate::scene::Object;
use crate::simd::Cpu;
use crate::{memory, parallel, sort};

/// Where surfaces are layered so deep that they would have more for each square texel of a map, the lattice is coarser.
const MOST_CANDIDATES: f64 = 8.0;
/// For a candidate, its surfel, its links and its light while that is filtered.
const BYTES_EACH: usize = 180;

/// With `for_bounce`, it also gives where each surfel lies.
pub(super) fn bake(cpu: Cpu, objects: &[Object], sky: &SkyMaps, for_bounce: bool) -> Result<(Surfels, Vec<Receiver>)> {
    let normals = objects.iter().map(Object::vertex_normals).collect::<Result<Vec<_>>>()?;
    let placed =
        objects.iter().zip(&normals).map(|(object, normals)| Placed::new(object, normals.as_ref(), &sky.space));
    let (placed, mut step) = (Vec::from_iter(placed), Lattice::FINEST_STEP);
    // The coarsest lattice has few columns, but each job may meet them all.
    let most = ((MOST_CANDIDATES * 4.0 * sky.space.half_size.length_squared()) as usize).max(JOBS << 10);
    memory::reserve_each(most / 2, BYTES_EACH)?;
    let (lattice, jobs) = loop {
        let lattice = Lattice::new(&sky.space, step);
        match sampling::candidates(&placed, &lattice, if lattice.side > 4 { most } else { usize::MAX }) {
            Some(jobs) => break (lattice, jobs),
            None => step *= 1.5,
        }
    };

    let surfels = choose(&jobs);
    let mut starts = vec![0; column_count(lattice.side) + 1];
    surfels.iter().for_each(|surfel| starts[surfel.column as usize + 1] += 1);
    (1..starts.len()).for_each(|column| starts[column] += starts[column - 1]);
    let heights = parallel::map_slice(&surfels, |surfel| surfel.height);
    let links = parallel::from_fn(surfels.len(), |own| links_of(own, &surfels, (&starts, &heights), &lattice));
    let weights = if for_bounce { MirrorWeights::SolidAngle } else { MirrorWeights::Brightness };
    let mut lights = sky.light_on(surfels.len(), &|nth| surfels[nth].receiver, |_| true, weights);
    let columns = parallel::map_slice(&surfels, |surfel| surfel.column);
    let receivers = Vec::from_iter(surfels.iter().filter(|_| for_bounce).map(|surfel| surfel.receiver));
    drop(surfels);
    drop(jobs);
    let crossing = |own: usize, gap: f32| {
        let is_near =
            |&other: &usize| columns.get(other) == Some(&columns[own]) && (heights[other] - heights[own]).abs() < gap;
        [-2, -1, 1, 2].map(|step| Some(own.wrapping_add_signed(step)).filter(is_near).unwrap_or(own))
    };
    seams::mend(sky.space.detail, &mut lights, &links, crossing);
    sky::smooth(cpu, sky.space.detail, &mut lights, &links);
    Ok((Surfels { lattice, starts, heights, links, lights, bounced: Default::default() }, receivers))
}

/// One candidate for each surface in each column, by column and then by height.
fn choose(jobs: &[Vec<Candidate>]) -> Vec<&Candidate> {
    /// Within half a step. In a thicket there could be thousands.
    const MOST_CROSSING: usize = 3;
    let candidates = Vec::from_iter(jobs.iter().flatten());
    let mut order = parallel::from_fn(candidates.len(), |nth| u64::from(candidates[nth].column) << 32 | nth as u64);
    sort::in_parallel(&mut order);
    let same_column = |a: &u64, b: &u64| a >> 32 == b >> 32;
    let of_run = |run: &[u64]| {
        let (mut chosen, mut best_first) = (Vec::<&Candidate>::with_capacity(run.len()), Vec::new());
        for column in run.chunk_by(same_column) {
            let by_miss =
                |&key: &u64| u64::from(candidates[key as u32 as usize].miss.to_bits()) << 32 | key & 0xffff_ffff;
            best_first.clear();
            best_first.extend(column.iter().map(by_miss));
            best_first.sort_unstable();
            let start = chosen.len();
            for candidate in best_first.iter().map(|&key| candidates[key as u32 as usize]) {
                let above = start + chosen[start..].partition_point(|other| other.height < candidate.height);
                let nearby =
                    &chosen[above.saturating_sub(MOST_CROSSING).max(start)..chosen.len().min(above + MOST_CROSSING)];
                let crossing = nearby.iter().filter(|better| (better.height - candidate.height).abs() < 0.5).count();
                if crossing < MOST_CROSSING && !nearby.iter().any(|better| is_same_surface(better, candidate)) {
                    chosen.insert(above, candidate);
                }
            }
        }
        chosen
    };
    parallel::map(parallel::whole_groups(&order, same_column), of_run).concat()
}

/// The two faces of a thin wedge must stay apart, or one would get the other's buried side.
fn is_same_surface(better: &Candidate, other: &Candidate) -> bool {
    let gap = if other.miss > 0.0 { 0.7 } else { 0.25 };
    (better.height - other.height).abs() < gap && better.receiver.face_normal.dot(other.receiver.face_normal) > 0.9
}

/// In each neighbouring column, the surfel that lies nearest to this one's plane, if it carries the surface on.
fn links_of(own: usize, surfels: &[&Candidate], (starts, heights): (&[u32], &[f32]), lattice: &Lattice) -> Links {
    let (Candidate { column, height, receiver, .. }, side) = (surfels[own], lattice.side);
    let (axis, [across, down]) = axis_and_place(side, *column);
    let places =
        [[across.wrapping_sub(1), down], [across + 1, down], [across, down.wrapping_sub(1)], [across, down + 1]];
    let link = |place: [usize; 2]| {
        let column = (place[0] < side && place[1] < side).then(|| column_number(side, axis, place) as usize)?;
        let (start, end) = (starts[column] as usize, starts[column + 1] as usize);
        let first = start + heights[start..end].partition_point(|&other| other < height - 3.0);
        let (mut best, mut least) = (None, f32::INFINITY);
        for nth in (first..end).take_while(|&nth| heights[nth] < height + 3.0) {
            let other = surfels[nth];
            let way = other.receiver.position - receiver.position;
            // On a curve, the chord is at a right angle to the mean of the normals.
            let off_plane = way.dot(receiver.face_normal + other.receiver.face_normal).abs() / 2.0;
            let is_alike = receiver.face_normal.dot(other.receiver.face_normal) > 0.5;
            if is_alike && off_plane < least.min(0.3 * (way.length() + lattice.step as f32)) {
                (best, least) = (Some(nth), off_plane);
            }
        }
        best
    };
    let mut links = [own as u32; 4];
    for (found, place) in links.iter_mut().zip(places) {
        *found = link(place).unwrap_or(own) as u32;
    }
    links
}
