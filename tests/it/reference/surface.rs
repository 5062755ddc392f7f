//! Triangles, and what they are made of.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use softshade::{Color, Material, Shading, Texture, Transparency};

use super::texture::Map;
use crate::support::linear;

/// Counter-clockwise from the front.
pub struct Triangle {
    pub positions: [DVec3; 3],
    pub normals: [DVec3; 3],
    pub uvs: [DVec2; 3],
    pub surface: Rc<Surface>,
}

pub struct Hit {
    pub weights: DVec3,
    pub position: DVec3,
    pub back: bool,
}

impl Triangle {
    /// Of any length.
    pub fn face_normal(&self) -> DVec3 {
        let [a, b, c] = self.positions;
        (b - a).cross(c - a)
    }

    /// Where a ray meets the triangle's plane.
    pub fn meet(&self, start: DVec3, direction: DVec3) -> Hit {
        let ([a, b, c], normal) = (self.positions, self.face_normal());
        let position = start + direction * (a - start).dot(normal) / direction.dot(normal);
        let weight =
            |from: DVec3, to: DVec3| (from - position).cross(to - position).dot(normal) / normal.length_squared();
        Hit {
            weights: DVec3::new(weight(b, c), weight(c, a), weight(a, b)),
            position,
            back: direction.dot(normal) > 0.0,
        }
    }

    pub fn uv(&self, hit: &Hit) -> DVec2 {
        (0..3).map(|nth| self.uvs[nth] * hit.weights[nth]).sum()
    }
}

/// Of the material, only the plain numbers are read.
pub struct Surface {
    pub material: Material,
    pub shading: Shading,
    pub cull_back: bool,
    pub texture: Option<Map>,
    pub metallic_roughness_map: Option<Map>,
    pub specular_weight_map: Option<Map>,
    pub specular_tint_map: Option<Map>,
    pub clearcoat_map: Option<Map>,
    pub clearcoat_roughness_map: Option<Map>,
    pub sheen_map: Option<Map>,
    pub sheen_roughness_map: Option<Map>,
}

impl Surface {
    pub fn new(material: Material, shading: Shading, cull_back: bool) -> Self {
        let srgb = |texture: &Option<Texture>| Some(Map::new(texture.as_ref()?, linear));
        let plain = |texture: &Option<Texture>| Some(Map::new(texture.as_ref()?, |byte| f64::from(byte) / 255.0));
        Self {
            texture: srgb(&material.texture),
            metallic_roughness_map: plain(&material.metallic_roughness_map),
            specular_weight_map: plain(&material.specular_weight_map),
            specular_tint_map: srgb(&material.specular_tint_map),
            clearcoat_map: plain(&material.clearcoat_map),
            clearcoat_roughness_map: plain(&material.clearcoat_roughness_map),
            sheen_map: srgb(&material.sheen_map),
            sheen_roughness_map: plain(&material.sheen_roughness_map),
            material,
            shading,
            cull_back,
        }
    }

    /// How much it hides, given the alpha of its texture.
    pub fn alpha(&self, texel: f64) -> f64 {
        let alpha = f64::from(self.material.opacity) * texel;
        match self.material.transparency {
            Transparency::Blend => alpha,
            Transparency::Cutout(threshold) => f64::from(alpha >= threshold.into()),
            _ => 1.0,
        }
    }
}

pub fn rgb(color: Color) -> DVec3 {
    <[f32; 3]>::from(color).map(f64::from).into()
}
