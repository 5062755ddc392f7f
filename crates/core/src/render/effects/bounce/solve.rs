//! Passing light from side to side until it settles, by Jacobi's iteration.

use glam::Vec3;

use super::patches::Patches;
use super::rays::{Gathered, SKY};
use crate::parallel;
use crate::render::surface::LUMINANCE;

/// By side.
pub(super) struct Solution {
    /// Over π.
    pub irradiance: Vec<Vec3>,
    /// The mean radiance of the surfaces that it sees.
    pub seen: Vec<Vec3>,
}

impl Solution {
    /// From a first guess at the irradiance.
    pub fn new(patches: &Patches, direct: &[Vec3], gathered: &[Gathered], mut irradiance: Vec<Vec3>) -> Self {
        /// Each is a bounce. Only a white room that is nearly closed needs so many.
        const MOST_ROUNDS: usize = 200;
        let mut seen = Vec::new();
        for _ in 0..MOST_ROUNDS {
            seen =
                parallel::map_slice(gathered, |own| radiances(own, &irradiance).sum::<Vec3>() + own.emitted_by_hits());
            // A side whose rays all missed sees what the others do, where they are as open.
            let open = (0..seen.len()).filter(|&side| patches.cover[side] < 0.5);
            let (sum, hits) = open.fold((Vec3::ZERO, 0_u64), |(sum, hits), side| {
                (sum + seen[side], hits + u64::from(gathered[side].hits))
            });
            let usual = if hits > 0 { sum / hits as f32 } else { 0.5 * patches.mean_where_lit(direct) };
            let (mut change, mut bounced) = (0.0, 0.0);
            for (side, (seen, irradiance)) in seen.iter_mut().zip(&mut irradiance).enumerate() {
                let (hits, cover) = (gathered[side].hits, patches.cover[side]);
                *seen = if hits > 0 { *seen / hits as f32 } else { usual * (2.0 - 2.0 * cover).min(1.0) };
                let next = direct[side] + gathered[side].glow() + *seen * cover;
                change += patches.area(side) * (next - *irradiance).abs().element_sum();
                bounced += patches.area(side) * (next - direct[side]).element_sum();
                *irradiance = next;
            }
            if change <= 0.001 * bounced {
                break;
            }
        }
        Self { irradiance, seen }
    }

    /// A mirror shows one of the surfaces that it sees, and not a mix of their colours. This is the mean of those that have
    /// the commonest hue, by a few rounds of mean shift.
    pub fn typical(&self, patches: &Patches, gathered: &[Gathered]) -> Vec<Vec3> {
        /// The squared distance between two hues that count half as one.
        const ALIKE: f32 = 0.003;
        let hue = |light: Vec3| light / light.element_sum().max(f32::MIN_POSITIVE);
        let round = |typical: Vec<Vec3>, _| {
            let change = |side: usize| (typical[side] - self.seen[side]) * patches.cover[side];
            let irradiance = parallel::from_fn(typical.len(), |side| self.irradiance[side] + change(side));
            parallel::from_fn(typical.len(), |side| {
                let (own, usual) = (&gathered[side], hue(typical[side]));
                if own.sources.len() != own.hits as usize || own.hits == 0 {
                    return self.seen[side];
                }

                let weighted = radiances(own, &irradiance)
                    .map(|light| (light, ALIKE / (hue(light).distance_squared(usual) + ALIKE)));
                let (sum, total) = weighted
                    .fold((Vec3::ZERO, 0.0), |(sum, total), (light, weight)| (sum + light * weight, total + weight));
                sum / total + own.emitted_by_hits() / own.hits as f32
            })
        };
        // Each hit has one vote on the first hue, however dim it is.
        let first = parallel::from_fn(gathered.len(), |side| {
            let hues: Vec3 = radiances(&gathered[side], &self.irradiance).map(hue).sum();
            if hues == Vec3::ZERO { self.seen[side] } else { hue(hues) * self.seen[side].element_sum() }
        });
        (0..4).fold(first, round)
    }

    /// The mean square of the relative error in a whole patch's light, if it casts so many rays.
    pub fn variance(&self, patches: &Patches, gathered: &[Gathered], rays: f32) -> f32 {
        let dim = 0.03 * patches.mean_where_lit(&self.irradiance).dot(LUMINANCE);
        let dim = dim * dim;
        let terms = parallel::from_fn(gathered.len(), |side| {
            let (own, square) = (&gathered[side], |light: Vec3| light.dot(LUMINANCE) * light.dot(LUMINANCE));
            let spread = |squares: f32, count: u32, mean: Vec3| {
                (squares - count as f32 * square(mean)).max(0.0) / (count.max(2) - 1) as f32
            };
            let (of_hits, of_glow) =
                if own.aimed > 0 { (0.0, own.emitted_squares) } else { (own.emitted_squares, 0.0) };
            let squares = radiances(own, &self.irradiance).map(square).sum::<f32>() + of_hits;
            let error = patches.cover[side] * spread(squares, own.hits, self.seen[side])
                + spread(of_glow, own.aimed, own.glow());
            // Against each side's own light, so that dim corners count, but for the black ones inside solids.
            let light = square(self.irradiance[side]);
            let weight = patches.area(side) * patches.exposure(side) * light / (light + dim);
            if light > 0.0 { [weight * error / (light * rays), weight] } else { [0.0; 2] }
        });
        let [error, light] = [0, 1].map(|nth| terms.iter().map(|term| term[nth]).sum::<f32>());
        if light > 0.0 { error / light } else { 0.0 }
    }
}

fn radiances(own: &Gathered, irradiance: &[Vec3]) -> impl Iterator<Item = Vec3> {
    own.sources.iter().map(|&(side, share)| if side == SKY { share } else { share * irradiance[side as usize] })
}
