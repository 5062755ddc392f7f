//! Each direction of the sky casts a hard, faint shadow, and in a dark corner those show as bands. An edge-avoiding
//! à-trous filter (Dammertz et al. 2010) evens them out, along the surface.

use super::visibility::SideLight;
use crate::parallel;
use crate::simd::*;

/// A point's neighbours on its surface: before and after it along one axis, and then along the other. Where it has
/// none, it names itself.
pub(crate) type Links = [u32; 4];

/// The greatest bend that one direction causes in each part of a side's light. A sharper one, as where an object meets
/// the ground, stays.
const STREAKS: SideLight = [0.03, 0.03, 0.03, 0.1, 0.1, 0.1, 0.1, 1.0];

/// Bands widen with the scene, and so should `longest_step`.
/// `crossing` names the points of other surfaces that pass through each point, if surfaces can cross.
pub(crate) fn smooth(
    cpu: Cpu,
    longest_step: f64,
    lights: &mut Vec<[SideLight; 2]>,
    links: &[Links],
    crossing: Option<&(dyn Fn(usize) -> Links + Sync)>,
) {
    let (mut smoothed, mut far) = (bytemuck::zeroed_vec(lights.len()), Vec::new());
    if let Some(crossing) = crossing {
        (0..2).for_each(|_| lift_all(lights, crossing, &mut smoothed));
    }
    for _ in 0..2 {
        lift_all(lights, &|own| links[own], &mut smoothed);
    }
    // The last round takes out the pattern that the long steps leave.
    let longer = [2, 4, 8].into_iter().filter(|&step| f64::from(step) <= longest_step);
    for step in [1].into_iter().chain(longer).chain([1]) {
        if step > 1 {
            far = doubled(if step == 2 { links } else { &far });
        }
        let links = if step == 1 { links } else { &far };
        parallel::for_each_run(&mut smoothed, |first, run| {
            dispatch!(cpu, simd => smooth_run(simd, lights, first, &links[first..], run));
        });
        std::mem::swap(lights, &mut smoothed);
    }
}

/// Where a surface runs on inside another solid, its points are black, and would show as a ragged seam. So a point
/// between two brighter ones is lifted toward the darker of them, unless that is black too. The brighter alone would
/// let light through a thin wall.
fn lift_all(
    lights: &mut Vec<[SideLight; 2]>,
    links: &(dyn Fn(usize) -> Links + Sync),
    spare: &mut Vec<[SideLight; 2]>,
) {
    const LEAST_RATIO: f32 = 0.85;
    const BLACK: f32 = 0.985;
    parallel::for_each_run(spare, |first, run| {
        for (own, lifted) in (first..).zip(run) {
            let links = links(own);
            *lifted = lights[own];
            for (side, lifted) in lifted.iter_mut().enumerate() {
                for &[before, after] in links.as_chunks().0 {
                    // By green, as near enough to brightness.
                    let (before, after) = (&lights[before as usize][side], &lights[after as usize][side]);
                    let takes_before = (before[1] > after[1]) != (before[1].max(after[1]) > BLACK);
                    let other = std::hint::select_unpredictable(takes_before, before, after);
                    if 1.0 - lifted[1] < LEAST_RATIO * (1.0 - other[1]) {
                        lifted.iter_mut().zip(other).for_each(|(part, other)| *part = LEAST_RATIO * other);
                        lifted[..4].iter_mut().for_each(|part| *part += 1.0 - LEAST_RATIO);
                    }
                }
            }
        }
    });
    std::mem::swap(lights, spare);
}

/// The neighbours' neighbours.
fn doubled(links: &[Links]) -> Vec<Links> {
    parallel::from_fn(links.len(), |own| {
        std::array::from_fn(|way| {
            let near = links[own][way];
            Some(links[near as usize][way]).filter(|&far| far != near).unwrap_or(own as u32)
        })
    })
}

/// A vector holds the parts of one point's two sides.
#[simd]
fn smooth_run<S: Simd>(simd: S, lights: &[[SideLight; 2]], first: usize, links: &[Links], run: &mut [[SideLight; 2]]) {
    let per_streak = F32s::from_slice(simd, [STREAKS; 2].as_flattened()).recip();
    for ((own, links), smoothed) in (first as u32..).zip(links).zip(run) {
        let light = F32s::from_slice(simd, lights[own as usize].as_flattened());
        let mut sum = light;
        // Opposite neighbours count as a pair, so that a slope is left as it is.
        for pair in links.as_chunks::<2>().0.iter().filter(|pair| !pair.contains(&own)) {
            let [before, after] = unrolled!(2, |nth| F32s::from_slice(simd, lights[pair[nth] as usize].as_flattened()));
            let bend = (before + after) * 0.5 - light;
            let streaks = bend * per_streak;
            sum += bend * (1.0 / 3.0) / (streaks * streaks + 1.0);
        }
        sum.store_slice(smoothed.as_flattened_mut());
    }
}
