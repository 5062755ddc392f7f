//! The shadow catcher: an unseen, endless floor. The sky's shadow on it is baked into a texture.

mod lookup;

use glam::{DVec3, Vec3};

pub(crate) use lookup::{EyeGround, GroundShadow};

use super::sky::{self, Lattice, MirrorWeights, Receiver, SkyMaps, WHOLE};
use crate::parallel;
use crate::picture::CellImage;
use crate::render::surface::LUMINANCE;
use crate::simd::Cpu;

/// `level` is along the scene's up.
pub(super) fn bake(cpu: Cpu, level: f64, sky: &SkyMaps) -> GroundShadow {
    let (space, lattice) = (sky.space, Lattice::new(&sky.space, Lattice::FINEST_STEP));
    let (side, height) = (lattice.side, (level - space.rotation.row(1).dot(space.centre)) / space.texel);
    let receiver = |nth: usize| {
        let [x, z] = [(0, nth % side), (2, nth / side)].map(|(axis, line)| lattice.position(axis, line as f64));
        Receiver { position: DVec3::new(x, height, z).as_vec3(), normal: Vec3::Y, face_normal: Vec3::Y }
    };
    let mut lights = sky.light_on(side * side, &receiver, |to_light| to_light.y > 0.0, MirrorWeights::Brightness);
    let links = parallel::from_fn(side * side, |nth| {
        let (x, z, last) = (nth % side, nth / side, side - 1);
        let places = [[x.saturating_sub(1), z], [last.min(x + 1), z], [x, z.saturating_sub(1)], [x, last.min(z + 1)]];
        places.map(|[x, z]| (z * side + x) as u32)
    });
    sky::smooth(cpu, space.detail, &mut lights, &links);
    let shadow = parallel::map_slice(&lights, |&[[red, green, blue, ..], _]| {
        (Vec3::new(red.into(), green.into(), blue.into()).dot(LUMINANCE) / WHOLE).to_bits()
    });
    GroundShadow { space, lattice, height, shadow: CellImage::new(side, &shadow) }
}
