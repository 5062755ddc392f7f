//! Mending the light along the lines where surfaces meet.
//!
//! A surfel that lies inside another solid is black, and one on a thin wall's foot sees both sides of that wall. Left
//! so, they would show as a ragged dark seam, or a bright one. Both are a point or two wide.

use crate::parallel;
use crate::render::effects::sky::{Detail, Links, SideLight, WHOLE};

/// The fraction of the light up to which a point counts as buried.
const BLACK: f32 = 0.015;

type Lights = Vec<[SideLight; 2]>;

/// `crossing` gives surfels of other surfaces that pass within so many steps of one, or else itself.
pub(super) fn mend(
    detail: Detail,
    lights: &mut Lights,
    links: &[Links],
    crossing: impl Fn(usize, f32) -> [usize; 4] + Sync,
) {
    let mut spare = bytemuck::zeroed_vec(lights.len());
    let mut round = |lights: &mut Lights, mended: &(dyn Fn(&Lights, usize, usize) -> SideLight + Sync)| {
        parallel::for_each_run(&mut spare, |first, run| {
            (first..).zip(run).for_each(|(own, sides)| *sides = [mended(lights, own, 0), mended(lights, own, 1)]);
        });
        std::mem::swap(lights, &mut spare);
    };
    // A whole room is as dim as what is buried, and bounced light fills its seams.
    if detail.is_indoors() {
        return round(lights, &|lights, own, side| without_leak(lights, links, own, side));
    }
    round(lights, &|lights, own, side| {
        // A fragment cannot tell these apart by their heights. In a narrow groove, it may take the back of the other wall.
        let [back, front] = [side, side ^ 1].map(|side| brightness(&lights[own][side]));
        let gap = if back < 0.15 && (0.2..0.7).contains(&front) { 1.0 } else { 0.5 };
        let others = crossing(own, gap).into_iter().filter(|&other| other != own);
        others.fold(lights[own][side], |light, other| lifted(light, &lights[other][side]))
    });
    round(lights, &|lights, own, side| without_leak(lights, links, own, side));
    round(lights, &|lights, own, side| closed(lights, links, own, side));
    round(lights, &|lights, own, side| closed(lights, links, own, side));
}

/// By green, as near enough.
fn brightness(light: &SideLight) -> f32 {
    1.0 - f32::from(light[1]) / WHOLE
}

/// Near the end of its surface, a point takes the light from farther in if it is brighter than the way there suggests.
fn without_leak(lights: &Lights, links: &[Links], own: usize, side: usize) -> SideLight {
    let step = |from: usize, way: usize| Some(links[from][way] as usize).filter(|&to| to != from);
    let two_steps = |from: usize, way: usize| step(step(from, way)?, way);
    let mut light = &lights[own][side];
    for way in (0..4).filter(|&way| two_steps(own, way ^ 1).is_none()) {
        let Some((near, far)) = two_steps(own, way).and_then(|near| Some((near, two_steps(near, way)?))) else {
            continue;
        };
        let (near, far) = (&lights[near][side], &lights[far][side]);
        let expected = brightness(near) + 2.0 * (brightness(near) - brightness(far)).max(0.0);
        // No leak is that bright. It is a face that stands just out of a solid.
        let stands_out = brightness(light) > 0.25 + 2.0 * brightness(near);
        if brightness(light) > 1.1 * expected && !stands_out {
            light = near;
        }
    }
    *light
}

/// Not much darker than both neighbours along an axis, unless one is buried. The brighter alone would let light through
/// a thin wall.
fn closed(lights: &Lights, links: &[Links], own: usize, side: usize) -> SideLight {
    let mut light = lights[own][side];
    for &[before, after] in links[own].as_chunks().0 {
        let (before, after) = (&lights[before as usize][side], &lights[after as usize][side]);
        let is_buried = brightness(before).min(brightness(after)) < BLACK;
        let takes_before = (brightness(before) > brightness(after)) == is_buried;
        light = lifted(light, std::hint::select_unpredictable(takes_before, before, after));
    }
    light
}

#[inline]
fn lifted(mut light: SideLight, other: &SideLight) -> SideLight {
    const LEAST_RATIO: f32 = 0.85;
    if brightness(&light) < LEAST_RATIO * brightness(other) {
        for (nth, (part, &other)) in light.iter_mut().zip(other).enumerate() {
            *part = (LEAST_RATIO * f32::from(other)
                + if !(4..7).contains(&nth) { (1.0 - LEAST_RATIO) * WHOLE } else { 0.0 }) as i16;
        }
    }
    light
}
