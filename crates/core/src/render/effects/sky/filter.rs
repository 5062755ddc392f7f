//! Each direction of the sky casts a hard, faint shadow, and in a dark corner those show as bands. An edge-avoiding
//! à-trous filter (Dammertz et al. 2010) evens them out, along the surface.

use super::visibility::SideLight;
use crate::parallel;
use crate::simd::*;

/// A point's neighbours on its surface: before and after it along one axis, and then along the other. Where it has
/// none, it names itself.
pub(crate) type Links = [u32; 4];

/// In points. The last round takes out the pattern that the long steps leave.
const STEPS: [usize; 5] = [1, 2, 4, 8, 1];
/// The greatest bend that one direction causes in each part of a side's light. A sharper one, as where an object meets
/// the ground, stays.
const STREAKS: SideLight = [0.03, 0.03, 0.03, 0.1, 0.1, 0.1, 0.1, 1.0];

pub(crate) fn smooth(cpu: Cpu, lights: &mut Vec<[SideLight; 2]>, links: &[Links]) {
    let (mut smoothed, mut far) = (bytemuck::zeroed_vec(lights.len()), Vec::new());
    for _ in 0..2 {
        parallel::for_each_run(&mut smoothed, |first, run| {
            (first..)
                .zip(run)
                .for_each(|(own, lifted)| *lifted = [0, 1].map(|side| lift(lights, own, side, &links[own])));
        });
        std::mem::swap(lights, &mut smoothed);
    }
    for step in STEPS {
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

/// Where a surface runs on inside another solid, its points are black, and would show as a ragged seam. So none may be
/// much darker than its brightest neighbour.
#[inline]
fn lift(lights: &[[SideLight; 2]], own: usize, side: usize, links: &Links) -> SideLight {
    const LEAST_RATIO: f32 = 0.8;
    // By green, as near enough to brightness.
    let mut brightest = &lights[own][side];
    for other in links.iter().map(|&link| &lights[link as usize][side]) {
        brightest = std::hint::select_unpredictable(other[1] < brightest[1], other, brightest);
    }
    if 1.0 - lights[own][side][1] >= LEAST_RATIO * (1.0 - brightest[1]) {
        return lights[own][side];
    }
    std::array::from_fn(|part| LEAST_RATIO * brightest[part] + if part < 4 { 1.0 - LEAST_RATIO } else { 0.0 })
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
