//! A geom's colours and texture, as a material.

use std::collections::HashMap;
use std::sync::Arc;

use softshade::{Color, Mapping, Material, Texture, Transparency};
use softshade_core::picture::srgb_to_linear;

use super::assets::Assets;
use super::records::{Geom, Visual, kind};

/// MuJoCo's colours are displayed levels.
pub fn color(levels: [f32; 3]) -> Color {
    levels.map(|level| srgb_to_linear(if level > 0.0 { level.min(1e3) } else { 0.0 })).into()
}

/// All that a material is made from.
#[derive(Clone, Copy)]
pub struct Finish {
    rgb: [f32; 3],
    /// Absent if it is opaque.
    alpha: Option<f32>,
    emission: f32,
    specular: f32,
    shininess: f32,
    pub reflectance: f32,
    pub texture: Option<(i32, Laying)>,
    is_line: bool,
}

#[derive(Clone, Copy)]
pub enum Laying {
    /// The scale and then the offset of the mesh's coordinates.
    Flat([f32; 4]),
    Cube([f32; 3]),
}

impl Finish {
    pub fn of(geom: &Geom, alpha: Option<f32>, assets: &Assets, visual: &Visual) -> Self {
        let &Geom { rgba: [red, green, blue, _], emission, specular, shininess, .. } = geom;
        let is_line = [kind::LINE, kind::LINEBOX].contains(&geom.r#type);
        let texture = texture_of(geom, assets, visual).filter(|_| !is_line);
        Self { rgb: [red, green, blue], alpha, emission, specular, shininess, reflectance: 0.0, texture, is_line }
    }

    fn key(&self) -> [u32; 14] {
        let (id, [a, b, c, d]) = match self.texture {
            Some((id, Laying::Flat(numbers))) => (id, numbers),
            Some((id, Laying::Cube([x, y, z]))) => (id, [x, y, z, 0.0]),
            None => (-1, [0.0; 4]),
        };
        let (Self { rgb: [red, green, blue], emission, specular, shininess, reflectance, .. }, alpha) =
            (*self, self.alpha.unwrap_or(-1.0));
        [
            red,
            green,
            blue,
            alpha,
            emission,
            specular,
            shininess,
            reflectance,
            id as f32,
            a,
            b,
            c,
            d,
            self.is_line.into(),
        ]
        .map(f32::to_bits)
    }

    fn material(&self, assets: &Assets) -> Material {
        let share = |number: f32| if number > 0.0 { number.min(1.0) } else { 0.0 };
        let mut material = Material {
            emission: color(self.rgb.map(|level| if self.is_line { 0.0 } else { level * self.emission })),
            specular: color([self.specular; 3]),
            shininess: 128.0 * share(self.shininess),
            reflectance: share(self.reflectance),
            // MuJoCo draws each such geom twice.
            opacity: self.alpha.map_or(1.0, |alpha| 1.0 - (1.0 - share(alpha)) * (1.0 - share(alpha))),
            transparency: if self.alpha.is_some() { Transparency::Blend } else { Transparency::Opaque },
            ..Material::matte(color(self.rgb))
        };
        if let Some((id, laying)) = self.texture {
            material.texture = assets.textures.get(&id).and_then(|(_, texture)| texture.get()).cloned();
            match (laying, &mut material.texture) {
                (Laying::Cube(scale), _) => (material.mapping, material.cube_scale) = (Mapping::Cube, scale),
                // OpenGL's rows count from a picture's first, and ours from its last.
                (Laying::Flat([across, down, left, top]), Some(Texture { transform, .. })) => {
                    *transform = [[across, 0.0, left], [0.0, -down, 1.0 - top]];
                }
                _ => {}
            }
        }
        material
    }
}

fn texture_of(geom: &Geom, assets: &Assets, visual: &Visual) -> Option<(i32, Laying)> {
    let of_material = assets.materials.get(usize::try_from(geom.matid).ok()?).copied();
    let (id, is_uniform, repeats) =
        if geom.texid >= 0 { (geom.texid, geom.texuniform != 0, geom.texrepeat) } else { of_material? };
    if assets.textures.get(&id)?.0 != Assets::FLAT_TEXTURE {
        return Some((id, Laying::Cube(if is_uniform { geom.size } else { [1.0; 3] })));
    }
    let repeats = repeats.map(|count| if count.abs() < 1e12 { count } else { 1.0 });
    let size = [0, 1].map(|axis| if geom.size[axis] > 0.0 { geom.size[axis] } else { 1.0 });
    let is_deformable = [kind::FLEX, kind::SKIN].contains(&geom.r#type);
    let is_projected = [kind::MESH, kind::SDF, kind::HFIELD, kind::DISC].contains(&geom.r#type);
    let laying = if visual.has_primitive_uvs && (geom.texcoord != 0 || !is_projected) {
        let [across, down] = [0, 1].map(|axis| {
            (if repeats[axis] > 0.0 { repeats[axis] } else { 1.0 })
                * if is_uniform && !is_deformable { size[axis] } else { 1.0 }
        });
        let is_endless = geom.r#type == kind::PLANE && geom.size[0].min(geom.size[1]) <= 0.0;
        if is_endless { [across, down, -0.5, -0.5] } else { [across, down, 0.0, 0.0] }
    } else if geom.texcoord != 0 {
        [1.0, 1.0, 0.0, 0.0]
    } else {
        // Projected along Z. A primitive's coordinates count in its size, and those of the model's own in its units.
        let [across, down] = [0, 1].map(|axis| {
            0.5 * repeats[axis] * if is_uniform { size[axis] } else { 1.0 }
                / if geom.dataid >= 0 { size[axis] } else { 1.0 }
        });
        [across, -down, -0.5, -0.5]
    };
    Some((id, Laying::Flat(laying)))
}

/// The materials of the last frame and of this one. Geoms that share one are shaded together.
#[derive(Default)]
pub struct Materials {
    last: HashMap<[u32; 14], Arc<Material>>,
    current: HashMap<[u32; 14], Arc<Material>>,
}

impl Materials {
    pub fn begin_frame(&mut self) {
        self.last = std::mem::take(&mut self.current);
    }

    pub fn get(&mut self, finish: &Finish, assets: &Assets) -> Arc<Material> {
        let kept = |key: &_| self.last.remove(key).unwrap_or_else(|| finish.material(assets).into());
        self.current.entry(finish.key()).or_insert_with_key(kept).clone()
    }
}
