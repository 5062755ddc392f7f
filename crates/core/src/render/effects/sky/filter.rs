//! Each direction of the sky casts a hard, faint shadow, and in a dark corner those show as bands. An edge-avoiding
//! à-trous filter (Dammertz et al. 2010) evens them out, along the surface.

use super::space::Detail;
use super::visibility::{SideLight, WHOLE, load_sides, rounded};
use crate::parallel;
use crate::simd::*;

/// A point's neighbours on its surface: before and after it along one axis, and then along the other. Where it has
/// none, it names itself.
pub(crate) type Links = [u32; 4];

/// The greatest bend that a direction causes in each part of a side's light, if it were the only one. A sharper bend, as
/// where an object meets the ground, stays.
const STREAKS: [f32; 8] = [3.2, 3.2, 3.2, 12.0, 12.0, 12.0, 12.0, 3.2];

pub(crate) fn smooth(cpu: Cpu, detail: Detail, lights: &mut Vec<[SideLight; 2]>, links: &[Links]) {
    let (mut smoothed, streaks) =
        (bytemuck::zeroed_vec(lights.len()), STREAKS.map(|it| WHOLE * it / detail.directions as f32));
    let mut round = |links: &[Links]| {
        parallel::for_each_run(&mut smoothed, |first, run| {
            dispatch!(cpu, simd => smooth_run(simd, lights, (first, &links[first..]), streaks, run));
        });
        std::mem::swap(lights, &mut smoothed);
    };
    let mut far = Vec::new();
    for _ in 1..detail.rounds {
        far = doubled(if far.is_empty() { links } else { &far });
        round(&far);
    }
    drop(far);
    // The short steps take out the pattern that the long ones leave.
    if detail.rounds > 3 {
        round(&doubled(links));
    }
    round(links);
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
fn smooth_run<S: Simd>(
    simd: S,
    lights: &[[SideLight; 2]],
    (first, links): (usize, &[Links]),
    streaks: [f32; 8],
    run: &mut [[SideLight; 2]],
) {
    let per_streak = F32s::from_slice(simd, [streaks; 2].as_flattened()).recip();
    for ((own, links), smoothed) in (first as u32..).zip(links).zip(run) {
        let light = load_sides(simd, &lights[own as usize]);
        let mut sum = light;
        // Opposite neighbours count as a pair, so that a slope is left as it is.
        for pair in links.as_chunks::<2>().0.iter().filter(|pair| !pair.contains(&own)) {
            let [before, after] = unrolled!(2, |nth| load_sides(simd, &lights[pair[nth] as usize]));
            let bend = (before + after) * 0.5 - light;
            let streaks = bend * per_streak;
            sum += bend * 0.4 / (streaks * streaks + 1.0);
        }
        *smoothed = bytemuck::cast(rounded(sum));
    }
}
