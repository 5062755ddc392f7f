//! Light that bounces, by radiosity over the surfels of [occlusion](super::occlusion).
//!
//! Each surfel knows how much of its view is *covered* by other surfaces. What is left to find is the mean radiance of
//! those. It changes slowly along a surface, so few rays find it, and its product with the cover still has all the
//! surfels' detail. A white object under a uniform sky has one radiance everywhere, and so vanishes exactly.
//!
//! 1. [`patches`]: group the surfels by some tens.
//! 2. [`direct`]: find the sky's and the lamps' light on each patch.
//! 3. [`rays`]: find the patches that each one sees, and the light of the [`emitters`].
//! 4. [`solve`]: pass the light along those rays until it settles. If it is noisy, cast more, and do so again.
//! 5. [`spread`]: hand it back to the surfels.

mod direct;
mod emitters;
mod patches;
mod rays;
mod solve;
mod spread;

use glam::Vec3;

pub(in crate::render) use direct::Sources;
use patches::Patches;
use rays::{Gathered, Tracer};
use solve::Solution;
use spread::Spreading;

use super::occlusion::{Bounced, Surfels};
use super::sky::{Receiver, SkyMaps};
use crate::error::Result;
use crate::memory;
use crate::render::surface::LUMINANCE;

/// From a whole patch, to begin with.
const RAYS: f32 = 16.0;
/// The standard error that a patch's light may have, against the light itself. Spreading leaves a third of it, and
/// textures hide twice as much.
const NOISE: f32 = 0.035;
const MOST_RAYS: f32 = 3e6;

pub(super) fn bake(sources: &Sources<'_>, sky: &SkyMaps, surfels: &Surfels, receivers: &[Receiver]) -> Result<Bounced> {
    let patches = Patches::new(surfels, receivers, sky.space.detail, sources.is_sky_lit());
    let mut tracer = Tracer::new(sources, sky, surfels, receivers, &patches)?;
    let direct = direct::light(sources, sky, &tracer, &patches);
    tracer.aim_at_emitters_if_brighter_than(patches.mean_where_lit(&direct));

    // Most sides that are dark lie inside a solid, and a few rays tell that.
    let rays_by = |light: &[Vec3], factor: f32| {
        let dark = 0.004 * patches.mean_where_lit(light).dot(LUMINANCE);
        let rays =
            |side: usize| if light[side].dot(LUMINANCE) > dark { RAYS * factor * patches.exposure(side) } else { 2.0 };
        Vec::from_iter((0..light.len()).map(|side| rays(side) * patches.area(side) / patches.width.pow(2) as f32))
    };
    let mut gathered = Vec::from_iter(direct.iter().map(|_| Gathered::default()));
    tracer.cast(&mut gathered, &rays_by(&direct, 1.0));
    let first = Solution::new(&patches, &direct, &gathered, direct.clone());

    let affordable = MOST_RAYS / rays_by(&first.irradiance, 1.0).iter().sum::<f32>().max(1.0);
    let materials = || sources.objects.iter().flat_map(|object| &object.materials);
    let noise = if materials().all(|material| material.texture.is_some()) && !sky.space.detail.is_indoors() {
        2.0 * NOISE
    } else {
        NOISE
    };
    let wanted = first.variance(&patches, &gathered, RAYS) / (noise * noise);
    let factor = wanted.min(affordable).clamp(1.0, 64.0);
    let rays = rays_by(&first.irradiance, factor);
    memory::reserve_each(rays.iter().sum::<f32>() as usize, Gathered::BYTES_PER_RAY)?;
    tracer.cast(&mut gathered, &rays);
    let solution = Solution::new(&patches, &direct, &gathered, first.irradiance);

    let has_mirrors = materials().any(|material| material.metallic > 0.0 && material.roughness < 0.5);
    let typical = if has_mirrors { solution.typical(&patches, &gathered) } else { Vec::new() };
    let glow = Vec::from_iter(gathered.iter().filter(|_| tracer.aims()).map(Gathered::glow));
    let radius = patches.width as f32 * (2.0 * (wanted / factor).sqrt()).clamp(2.0, 4.0);
    let trust = gathered.iter().map(|own| own.hits as f32 + 0.1 * own.aimed as f32 + 0.01).collect();
    let spreading = Spreading { trust, lights: [&solution.seen, &typical, &glow], radius };
    Ok(spread::to_surfels(sky.cpu, (surfels, receivers), &patches, &spreading))
}
