//! Mending the light along the lines where surfaces meet.
//!
//! A surfel that lies inside another solid is black, and one on a thin wall's foot sees both sides of that wall. Left
//! so, they would show as a ragged dark seam, or a bright one. Both are a point or two wide, so they yield to a
//! morphological opening and closing.

use crate::parallel;
use crate::render::effects::sky::{Links, SideLight};

/// The fraction of the light up to which a point counts as buried.
const BLACK: f32 = 0.015;

type Lights = Vec<[SideLight; 2]>;

/// `crossing` gives two surfels of other surfaces that pass through one, or else itself.
pub(super) fn mend(lights: &mut Lights, links: &[Links], crossing: impl Fn(usize) -> [usize; 2] + Sync) {
    let mut spare = bytemuck::zeroed_vec(lights.len());
    let mut round = |lights: &mut Lights, mended: &(dyn Fn(&Lights, usize, usize) -> SideLight + Sync)| {
        parallel::for_each_run(&mut spare, |first, run| {
            (first..).zip(run).for_each(|(own, sides)| *sides = [mended(lights, own, 0), mended(lights, own, 1)]);
        });
        std::mem::swap(lights, &mut spare);
    };
    round(lights, &|lights, own, side| {
        let [below, above] = crossing(own);
        let others = lifted(lights[below][side], &lights[above][side]);
        lifted(lights[own][side], &others)
    });
    round(lights, &|lights, own, side| opened(lights, links, own, side));
    round(lights, &|lights, own, side| closed(lights, links, own, side));
    round(lights, &|lights, own, side| closed(lights, links, own, side));
}

/// By green, as near enough.
fn brightness(light: &SideLight) -> f32 {
    1.0 - light[1]
}

/// No brighter than what lies two points away: the brighter of both ways, or the one way that there is.
fn opened(lights: &Lights, links: &[Links], own: usize, side: usize) -> SideLight {
    let mut light = &lights[own][side];
    let far =
        |way: usize| Some(links[links[own][way] as usize][way] as usize).filter(|&far| far != links[own][way] as usize);
    for ways in [[0, 1], [2, 3]] {
        let other = match (far(ways[0]), far(ways[1])) {
            (Some(before), Some(after)) => brighter(&lights[before][side], &lights[after][side]),
            (Some(only), None) | (None, Some(only)) => &lights[only][side],
            (None, None) => continue,
        };
        // No leak is that bright. It is a face that stands just out of a solid.
        let stands_out = brightness(other) < BLACK && brightness(light) > 0.4;
        if brightness(light) > 1.15 * brightness(other) && !stands_out {
            light = other;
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

fn brighter<'a>(a: &'a SideLight, b: &'a SideLight) -> &'a SideLight {
    std::hint::select_unpredictable(brightness(a) > brightness(b), a, b)
}

#[inline]
fn lifted(mut light: SideLight, other: &SideLight) -> SideLight {
    const LEAST_RATIO: f32 = 0.85;
    if brightness(&light) < LEAST_RATIO * brightness(other) {
        light.iter_mut().zip(other).for_each(|(part, other)| *part = LEAST_RATIO * other);
        light[..4].iter_mut().for_each(|part| *part += 1.0 - LEAST_RATIO);
    }
    light
}
