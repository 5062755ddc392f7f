//! Random numbers, textures and materials.

use std::ops::Range;

use fastrand::Rng;
use glam::DVec3;
use softshade::*;

use crate::reference::Surface;

pub struct Dice(pub Rng);

impl Dice {
    pub fn number(&mut self, range: Range<f64>) -> f64 {
        range.start + self.0.f64() * (range.end - range.start)
    }

    /// Exact in `f32`, so that both renderers get the same numbers.
    pub fn vector(&mut self, range: Range<f64>) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.number(range.clone()))).as_vec3().as_dvec3()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn color(&mut self, range: Range<f64>) -> Color {
        color(self.vector(range))
    }

    /// From 0 to 1, and often one of those.
    fn share(&mut self) -> f32 {
        self.number(-0.2..1.2).clamp(0.0, 1.0) as f32
    }

    pub fn phong_surface(&mut self) -> Surface {
        let (emission, ambient, diffuse) = (self.color(0.0..0.1), self.color(0.0..1.0), self.color(0.0..1.0));
        let specular = color(self.vector(0.0..1.0) * self.pick(&[0.0, 1.0, 1.0]));
        let plain = Material::matte(diffuse).with_highlight(specular, self.pick(&[1.0, 7.5, 16.0, 40.0, 90.25]));
        let reflection = self.pick(&[Reflection::BlinnPhong, Reflection::Phong]);
        let shading = self.pick(&[Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative]);
        Surface::new(Material { emission, ambient: Some(ambient), reflection, ..plain }, shading, self.0.bool())
    }

    /// Adds blending or a cut-out, and mostly a texture of one of these sizes.
    pub fn dress(&mut self, Surface { mut material, shading, cull_back, .. }: Surface, sizes: &[[u32; 2]]) -> Surface {
        material.opacity = self.pick(&[0.2, 0.55, 0.85, 1.0, 1.0]);
        material.transparency =
            self.pick(&[Transparency::Blend, Transparency::Blend, Transparency::Cutout(0.4), Transparency::Opaque]);
        material.texture = (self.0.u8(..4) > 0).then(|| self.noise(sizes));
        Surface::new(material, shading, cull_back)
    }

    pub fn pbr_surface(&mut self) -> Surface {
        let mut material = Material::pbr(self.color(0.0..1.0), self.share(), self.share());
        (material.emission, material.transparency) = (self.color(0.0..0.03), Transparency::Opaque);
        material.ambient = self.0.bool().then(|| self.color(0.0..1.0));
        material.ior = self.pick(&[1.5, 1.5, 1.0, 1.33, 2.4, 0.0]);
        (material.texture, material.specular_tint_map) = (self.map(), self.map());
        if self.0.bool() {
            material.specular_tint = self.color(0.0..1.5);
        }
        if self.0.u8(..4) == 0 {
            (material.specular_weight, material.specular_weight_map) = (self.share(), self.map());
        }
        // Light that is found at the corners cannot follow a roughness map, and the layers are lit at each pixel.
        let shading =
            self.pick(&[Shading::Flat, Shading::Gouraud, Shading::Derivative, Shading::Phong, Shading::Phong]);
        if matches!(shading, Shading::Phong | Shading::Derivative) {
            material.metallic_roughness_map = self.map();
            if self.0.u8(..3) == 0 {
                (material.clearcoat, material.clearcoat_map) = (self.share(), self.map());
                (material.clearcoat_roughness, material.clearcoat_roughness_map) = (self.share(), self.map());
            }
            if self.0.u8(..4) == 0 {
                (material.sheen, material.sheen_map) = (self.color(0.0..1.0), self.map());
                (material.sheen_roughness, material.sheen_roughness_map) = (self.number(0.6..1.0) as f32, self.map());
                // A narrower lobe would slip between the steps of the reference's integral.
                if let Some(map) = &mut material.sheen_roughness_map {
                    let mut picture = map.picture().clone();
                    picture.pixels_mut().iter_mut().for_each(|pixel| pixel[3] |= 128);
                    *map = Texture::new(picture);
                }
            }
        }
        Surface::new(material, shading, false)
    }

    fn map(&mut self) -> Option<Texture> {
        self.0.bool().then(|| self.noise(&[[1, 1], [2, 2], [3, 3], [8, 4]]))
    }

    fn noise(&mut self, sizes: &[[u32; 2]]) -> Texture {
        let (mut picture, has_alpha) = (Picture::new(self.pick(sizes)).unwrap(), self.0.u8(..3) > 0);
        for pixel in picture.pixels_mut() {
            self.0.fill(pixel);
            pixel[3] = if has_alpha { self.pick(&[0, pixel[3], pixel[3], 255]) } else { 255 };
        }
        let mut texture = Texture::new(picture);
        texture.wrap = [(); 2].map(|()| self.pick(&[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]));
        texture.filter = self.pick(&[Filter::Trilinear, Filter::Trilinear, Filter::Bilinear, Filter::Nearest]).into();
        texture
    }
}

pub fn color(linear: DVec3) -> Color {
    linear.as_vec3().to_array().into()
}
