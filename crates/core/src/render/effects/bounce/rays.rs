//! What each side of a patch sees, by rays that are distributed as the cosine.

use std::cell::Cell;
use std::f32::consts::{PI, TAU};

use foldhash::HashMap;
use glam::{DMat3, DVec3, Vec3};

use super::direct::Sources;
use super::emitters::Emitters;
use super::patches::{Patches, sign_of};
use crate::error::Result;
use crate::parallel;
use crate::render::effects::occlusion::Surfels;
use crate::render::effects::sky::{Receiver, SkyMaps};
use crate::render::mesh_point::MeshPoint;
use crate::render::scene_tree::SceneTree;
use crate::render::surface::{AmbientLight, LUMINANCE, glass_shadow_density};
use crate::scene::{Material, Object, Reflection, Slot};
use crate::simd::*;

/// How far off a surface rays start, in texels. A thin panel's surfel may lie on its other face.
const CLEARANCE: f32 = 0.7;
/// In place of a side, for light that is known already.
pub(super) const SKY: u32 = u32::MAX;

/// What a side's rays have met.
#[derive(Default)]
pub(super) struct Gathered {
    pub rays: u32,
    pub hits: u32,
    /// Each side that passes light on to this one, with the share that it passes, once for each hit.
    pub sources: Vec<(u32, Vec3)>,
    /// The sum of what the rays found of the emitters, and of the squares of its brightness.
    pub emitted: Vec3,
    pub emitted_squares: f32,
    /// The rays that were aimed at emitters, if any are. What was emitted is then light of its own, and no part of what the
    /// hits give.
    pub aimed: u32,
}

impl Gathered {
    pub const BYTES_PER_RAY: usize = 2 * size_of::<(u32, Vec3)>();

    /// The emitters' irradiance over π, where they are aimed at.
    pub fn glow(&self) -> Vec3 {
        if self.aimed > 0 { self.emitted / self.aimed as f32 } else { Vec3::ZERO }
    }

    /// What the hits give off, where they are not.
    pub fn emitted_by_hits(&self) -> Vec3 {
        if self.aimed > 0 { Vec3::ZERO } else { self.emitted }
    }

    fn add_emitted(&mut self, light: Vec3) {
        self.emitted += light;
        self.emitted_squares += light.dot(LUMINANCE) * light.dot(LUMINANCE);
    }
}

pub(super) struct Tracer<'a> {
    sources: &'a Sources<'a>,
    sky: &'a SkyMaps,
    surfels: &'a Surfels,
    receivers: &'a [Receiver],
    patches: &'a Patches,
    tree: SceneTree,
    /// In sky space.
    pub around: AmbientLight,
    /// By the address of each glass, the share of the light that its shadow takes.
    densities: HashMap<usize, f32>,
    /// By object: whether any ray may pass through it.
    has_gaps: Vec<bool>,
    emitters: Option<Emitters>,
}

impl<'a> Tracer<'a> {
    pub fn new(
        sources: &'a Sources<'a>,
        sky: &'a SkyMaps,
        surfels: &'a Surfels,
        receivers: &'a [Receiver],
        patches: &'a Patches,
    ) -> Result<Self> {
        let mut densities = HashMap::default();
        for glass in sources.objects.iter().flat_map(|object| &object.materials).filter(|it| is_glass(it)) {
            densities.entry(address(glass)).or_insert_with(|| glass_shadow_density(glass));
        }
        let has_gaps = |it: &Material| is_glass(it) || it.may_have_alpha();
        let has_alpha = |object: &Object| object.mesh.0.topology.clusters.submeshes.iter().any(|it| it.has_alpha);
        let has_gaps = sources
            .objects
            .iter()
            .map(|object| has_alpha(object) || object.materials.iter().any(|it| has_gaps(it)))
            .collect();
        let tree = SceneTree::new(sources.objects, |object| object.casts_shadow)?;
        let to_map = sources.environment.map_or(DMat3::IDENTITY, |(_, to_map)| to_map) * sky.space.rotation.transpose();
        let around = AmbientLight::new(sources.ambient, sources.environment.map(|(map, _)| map.clone()), to_map);
        Ok(Self { around, sources, sky, surfels, receivers, patches, tree, densities, has_gaps, emitters: None })
    }

    /// Aiming doubles the rays, and a few lit buttons in daylight are not worth it.
    pub fn aim_at_emitters_if_brighter_than(&mut self, direct: Vec3) {
        let received = f64::from(direct.dot(LUMINANCE)) * self.receivers.len() as f64;
        self.emitters =
            Some(Emitters::new(self.sources.objects, &self.sky.space)).filter(|it| it.power() > 0.03 * received);
    }

    pub fn aims(&self) -> bool {
        self.emitters.is_some()
    }

    /// Until each side has so many. One that sees little but the sky needs fewer, and its neighbours tell it the rest.
    pub fn cast(&self, gathered: &mut [Gathered], rays: &[f32]) {
        const JOB: usize = 64;
        parallel::for_each(gathered.chunks_mut(JOB).enumerate(), |(job, run)| {
            for (side, gathered) in (job * JOB..).zip(run) {
                let need = if self.aims() { 1.0 } else { (4.0 * self.patches.cover[side] - 0.04).clamp(0.0, 1.0) };
                for nth in gathered.rays..(need * rays[side]).ceil() as u32 {
                    self.add_ray(side, nth, gathered);
                    self.emitters.iter().for_each(|emitters| self.add_aimed_ray(emitters, side, nth, gathered));
                    gathered.rays += 1;
                }
            }
        });
    }

    /// Where a side's ray begins: just off one of its surfels, with the normals on that side.
    pub fn start(&self, side: usize, nth: u32) -> Receiver {
        let members = self.patches.members(side);
        let member = members[(sequence(side, nth, 2) * members.len() as f32) as usize % members.len()];
        let Receiver { position, normal, face_normal } = self.receivers[member as usize];
        let (normal, face_normal) = (normal * sign_of(side), face_normal * sign_of(side));
        Receiver { position: position + CLEARANCE * face_normal, normal, face_normal }
    }

    /// Whether nothing that casts a lamp's shadow lies on the way.
    pub fn reaches(&self, from: Vec3, way: Vec3, is_endless: bool) -> bool {
        self.first_hit(from, way, if is_endless { f64::INFINITY } else { 1.0 }, 0.5).is_none()
    }

    pub fn sees_sky(&self, side: usize) -> bool {
        (0..32).map(|nth| self.ray(side, nth)).any(|(start, way)| self.reaches(start.position, way, true))
    }

    fn ray(&self, side: usize, nth: u32) -> (Receiver, Vec3) {
        let (start, outward, (sin, cos)) =
            (self.start(side, nth), sequence(side, nth, 0), libm::sincosf(TAU * sequence(side, nth, 1)));
        let (right, top) = start.normal.any_orthonormal_pair();
        (
            start,
            above(
                (right * cos + top * sin) * outward.sqrt() + start.normal * (1.0 - outward).sqrt(),
                start.face_normal,
            ),
        )
    }

    fn add_ray(&self, side: usize, nth: u32, gathered: &mut Gathered) {
        let (start, way) = self.ray(side, nth);
        let Some(point) = self.first_hit(start.position, way, f64::INFINITY, sequence(side, nth, 3)) else { return };
        gathered.hits += 1;
        let emission = point.emission();
        if emission != Vec3::ZERO {
            gathered
                .add_emitted(emission * self.emitters.as_ref().map_or(1.0, |it| self.balance(it, &start, &point).1));
        }
        let sources = self.sources_of(point, way, side as u32);
        gathered.sources.extend(sources.into_iter().filter(|&(_, share)| share != Vec3::ZERO));
    }

    /// What lights a point that a ray has met. Polished metal sends the ray on. Where no patch is found, `own` stands in.
    fn sources_of(&self, mut point: MeshPoint<'a>, mut way: Vec3, own: u32) -> [(u32, Vec3); 2] {
        const MOST_MIRRORS: usize = 4;
        let (space, mut carried, mut mirrors) = (&self.sky.space, Vec3::ONE, 0);
        loop {
            let [at, normal] = point.position_and_normal();
            let (at, normal) = (space.point(at), space.rotation * normal);
            let met = self.surfels.side_at(at, normal * -normal.dot(way.as_dvec3()).signum());
            let shares = self.shares_of(&point).map(|share| share * carried);
            let Some((surfel, side)) = met.filter(|_| mirrors < MOST_MIRRORS && is_mirror(&point)) else {
                let met = met.map_or(own, |(surfel, side)| 2 * self.patches.of_surfel[surfel] + side as u32);
                return [(met, shares[0]), (met ^ 1, shares[1])];
            };
            let Receiver { normal, face_normal, .. } = self.receivers[surfel];
            way = above(way.reflect(normal), face_normal * sign_of(side));
            (carried, mirrors) = (shares[0], mirrors + 1);
            let from = at.as_vec3() + face_normal * (CLEARANCE * sign_of(side));
            let Some(next) = self.first_hit(from, way, f64::INFINITY, 0.5) else {
                return [(SKY, carried * self.sky_along(way)), (SKY, Vec3::ZERO)];
            };
            point = next;
        }
    }

    /// It is blurred, or a sun would make a spot of each ray that found it.
    fn sky_along(&self, way: Vec3) -> Vec3 {
        const ROUGHNESS: f32 = 0.33;
        let light: StoredVec3 = dispatch!(self.sky.cpu, simd => self.around.radiance(simd, Vec3s::splat(simd, way), F32s::splat(simd, ROUGHNESS)).into());
        light.lane(0)
    }

    fn add_aimed_ray(&self, emitters: &Emitters, side: usize, nth: u32, gathered: &mut Gathered) {
        let start = self.start(side, nth);
        let point = emitters.point(self.sources.objects, [3, 0, 1].map(|dimension| sequence(side, nth, dimension)));
        let (way, weight) = self.balance(emitters, &start, &point);
        // It stops short of the emitter itself.
        if weight > 0.0 && way.dot(start.face_normal) > 0.0 && self.first_hit(start.position, way, 0.999, 0.5).is_none()
        {
            gathered.add_emitted(point.emission() * (point.opacity() * weight));
        }
        gathered.aimed += 1;
    }

    /// The way to a point of an emitter, and what its light counts for by Veach's balance heuristic. That is the same for
    /// both kinds of ray.
    fn balance(&self, emitters: &Emitters, start: &Receiver, point: &MeshPoint<'_>) -> (Vec3, f32) {
        let ([at, normal], space) = (point.position_and_normal(), &self.sky.space);
        let way = space.point(at) - start.position.as_dvec3();
        let cosine_density = way.as_vec3().normalize_or_zero().dot(start.normal) / PI;
        let weight = cosine_density / (cosine_density + emitters.density(point, way, space.rotation * normal));
        (way.as_vec3(), if cosine_density > 0.0 && weight.is_finite() { weight } else { 0.0 })
    }

    /// In sky space. As in the sky's maps, a surface that takes a part of the light stops that part of the rays.
    fn first_hit(&self, from: Vec3, way: Vec3, far: f64, threshold: f32) -> Option<MeshPoint<'a>> {
        let (space, objects, latest) = (&self.sky.space, self.sources.objects, Cell::new(Vec3::ZERO));
        let to_scene = |vector: Vec3| -> DVec3 { space.rotation.transpose() * vector.as_dvec3() * space.texel };
        let stops = |object: usize, triangle, weights| {
            let point = || MeshPoint::new(&objects[object], triangle, weights);
            let stops = !self.has_gaps[object] || point().opacity() * self.density(point().material) > threshold;
            latest.set(if stops { weights } else { latest.get() });
            stops
        };
        let ray = [space.centre + to_scene(from), to_scene(way)];
        let (object, triangle) = dispatch!(self.sky.cpu, simd => self.tree.nearest(simd, ray, [0.0, far], &stops))?;
        Some(MeshPoint::new(&objects[object], triangle, latest.get()))
    }

    fn density(&self, material: &Material) -> f32 {
        self.densities.get(&address(material)).copied().unwrap_or(1.0)
    }

    /// What a point passes on of the light on the side that is seen, and on the other. What it mirrors counts as scattered.
    fn shares_of(&self, point: &MeshPoint<'_>) -> [Vec3; 2] {
        /// What a non-metal mirrors, over all angles.
        const MIRRORED: f32 = 0.07;
        let (material, base) = (point.material, point.base_color().min(Vec3::ONE));
        if material.unlit {
            return [Vec3::ZERO; 2];
        }
        if material.reflection != Reflection::Pbr {
            return [base.lerp(Vec3::ONE, if self.sources.all_pbr { MIRRORED } else { 0.0 }), Vec3::ZERO];
        }
        let share = |factor: f32, slot, part: usize| if factor > 0.0 { factor * point.texel(slot)[part] } else { 0.0 };
        let dielectric = 1.0 - share(material.metallic, Slot::MetallicRoughness, 2);
        let clear = share(material.transmission, Slot::Transmission, 0);
        let translucent = share(material.diffuse_transmission, Slot::DiffuseTransmission, 0) * (1.0 - clear);
        let mirrored = MIRRORED * material.specular_weight;
        let reflected = base.lerp((base * (1.0 - clear - translucent)).lerp(Vec3::ONE, mirrored), dielectric);
        let tint = material.diffuse_transmission_color.0 * point.texel(Slot::DiffuseTransmissionColor);
        let transmitted = (base * clear + tint.min(Vec3::ONE) * translucent) * (dielectric * (1.0 - mirrored));
        // The rays that glass stops answer for all that it does, less what those that went through have brought.
        let density = self.density(material);
        let shares = [reflected, (transmitted - (1.0 - density)).max(Vec3::ZERO)];
        let whole = (shares[0] + shares[1]).max(Vec3::splat(density));
        shares.map(|share| share / whole)
    }
}

/// A smooth normal may send a ray under its own face.
fn above(way: Vec3, face_normal: Vec3) -> Vec3 {
    way - face_normal * (2.0 * way.dot(face_normal)).min(0.0)
}

fn is_mirror(point: &MeshPoint<'_>) -> bool {
    let &Material { reflection, metallic, roughness, unlit, .. } = point.material;
    let is_polished_metal = |texel: Vec3| metallic * texel.z > 0.5 && roughness * texel.y < 0.4;
    reflection == Reflection::Pbr && !unlit && metallic > 0.5 && is_polished_metal(point.texel(Slot::MetallicRoughness))
}

fn is_glass(material: &Material) -> bool {
    material.reflection == Reflection::Pbr && material.transmission > 0.0 && !material.unlit
}

fn address(material: &Material) -> usize {
    std::ptr::from_ref(material).addr()
}

/// From 0 to 1, in one of four dimensions: a Kronecker sequence, any beginning of which is evenly spread. The first two
/// steps are Roberts's, and the others √2 and √3. Each side starts at another place.
fn sequence(side: usize, nth: u32, dimension: usize) -> f32 {
    const STEPS: [u32; 4] = [0xc13f_a9a9, 0x91e1_0da5, 0x6a09_e667, 0xbb67_ae85];
    let start = (side as u32 / 2).wrapping_mul(97).wrapping_add(nth);
    (start.wrapping_mul(STEPS[dimension]) >> 8) as f32 / (1 << 24) as f32
}
