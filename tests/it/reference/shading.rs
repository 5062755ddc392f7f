//! A fragment's colour: the shading modes, the sum over the lamps, and Phong's model.

use glam::{DVec2, DVec3};
use softshade::{Material, Reflection, Shading};

use super::pbr::Pbr;
use super::surface::rgb;
use super::{Estimate, Lamp, Reference, Triangle};

impl Reference {
    pub(super) fn shade(&self, triangle: &Triangle, screen: DVec2, estimate: Estimate) -> DVec3 {
        let Triangle { positions: positions @ [a, b, c], normals, surface, .. } = triangle;
        let (hit, material) = (self.meet(triangle, screen), &surface.material);
        let blend = |corner: &dyn Fn(usize) -> DVec3| (0..3).map(|nth| corner(nth) * hit.weights[nth]).sum::<DVec3>();
        let facing = |normal: DVec3| normal.normalize() * if hit.back { -1.0 } else { 1.0 };
        let normal = facing(match surface.shading {
            Shading::Gouraud | Shading::Phong => blend(&|nth| normals[nth].normalize()),
            _ => triangle.face_normal(),
        });
        let (texel, to_viewer) = (|map: &_| self.texel(triangle, map, screen), self.to_viewer(hit.position));
        let tint = texel(&surface.texture).truncate();
        let pbr =
            (material.reflection == Reflection::Pbr).then(|| Pbr::new(surface, texel, normal, to_viewer, estimate));

        let lit = |lamp: &Lamp, position: DVec3, normal: DVec3| {
            let directions @ [_, _, to_light] = [normal, self.to_viewer(position), lamp.seen_from(position)];
            match &pbr {
                _ if normal.dot(to_light) <= 0.0 => DVec3::ZERO,
                Some(pbr) => lamp.light_at(position) * pbr.under_lamp(directions),
                None => lamp.light_at(position) * phong(material, tint, directions),
            }
        };
        // Whatever the mode, shadows and the light from all around are found at each pixel.
        let lamps = self.lamps.iter().filter(|lamp| !self.is_in_shadow(triangle, &hit, lamp, estimate));
        let direct = lamps.map(|lamp| match surface.shading {
            Shading::Flat => lit(lamp, (a + b + c) / 3.0, normal),
            Shading::Gouraud => blend(&|nth| lit(lamp, positions[nth], facing(normals[nth]))),
            _ => lit(lamp, hit.position, normal),
        });
        let ambient = tint * rgb(material.ambient.unwrap_or(material.diffuse));
        let rest = match &pbr {
            Some(pbr) => pbr.emission() + pbr.in_surroundings(&self.surroundings, ambient, normal, to_viewer),
            None => rgb(material.emission) + ambient * self.surroundings.ambient,
        };
        direct.sum::<DVec3>() + rest
    }
}

/// What a point returns of a lamp, from the unit vectors along its normal, to the viewer and to the lamp.
fn phong(material: &Material, tint: DVec3, [n, v, l]: [DVec3; 3]) -> DVec3 {
    let lobe = match material.reflection {
        Reflection::Phong => (-l).reflect(n).dot(v),
        _ => n.dot((l + v).normalize()),
    };
    tint * rgb(material.diffuse) * n.dot(l) + rgb(material.specular) * lobe.max(0.0).powf(material.shininess.into())
}
