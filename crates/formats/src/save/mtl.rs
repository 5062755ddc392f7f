//! A material library, and its pictures, for a model that did not come with one.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use softshade_core::picture::Picture;
use softshade_core::scene::{Material, Reflection, Transparency, Wrap};

use super::obj::one_line;

pub(super) struct Library<'a> {
    pub path: PathBuf,
    pub text: String,
    pub pictures: Vec<(PathBuf, &'a Picture)>,
}

impl<'a> Library<'a> {
    /// Beside `model`, under its name. The materials' names must differ.
    pub fn new(model: &Path, materials: impl Iterator<Item = &'a Material>) -> Self {
        let mut library = Self { path: model.with_extension("mtl"), text: String::new(), pictures: Vec::new() };
        materials.for_each(|material| library.add(material));
        library
    }

    fn add(&mut self, material: &'a Material) {
        _ = writeln!(self.text, "newmtl {}", one_line(&material.name));
        for (keyword, color) in [("Ke", material.emission), ("Kd", material.diffuse), ("Ks", material.specular)] {
            _ = writeln!(self.text, "{keyword} {} {} {}", color.0.x, color.0.y, color.0.z);
        }
        _ = writeln!(self.text, "Ns {}", material.shininess);
        if material.transparency != Transparency::Opaque {
            _ = writeln!(self.text, "d {}", material.opacity);
        }
        if material.reflection == Reflection::Pbr {
            // MTL has no map that holds both, and under one the factor is only a ceiling.
            let metallic = if material.metallic_roughness_map.is_some() { 0.0 } else { material.metallic };
            _ = writeln!(self.text, "Pm {metallic}\nPr {}", material.roughness);
        }
        let maps = [
            ("map_Kd", &material.texture),
            ("map_Ks", &material.specular_map),
            ("map_Ke", &material.emission_map),
            ("norm", &material.normal_map),
        ];
        for (keyword, texture) in
            maps.into_iter().filter_map(|(keyword, map)| Some((keyword, map.as_ref().filter(|map| map.uv_set == 0)?)))
        {
            let picture = texture.image.picture();
            let number = self
                .pictures
                .iter()
                .position(|(_, known)| std::ptr::eq(*known, picture))
                .unwrap_or(self.pictures.len());
            let path = self.path.with_extension(format!("{}.png", number + 1));
            let [[width, _, right], [_, height, up]] = texture.transform;
            let clamp = if texture.wrap == [Wrap::Clamp; 2] { "on" } else { "off" };
            let name = one_line(&path.file_name().unwrap_or_default().to_string_lossy());
            _ = writeln!(self.text, "{keyword} -s {width} {height} 1 -o {right} {up} 0 -clamp {clamp} {name}");
            if number == self.pictures.len() {
                self.pictures.push((path, picture));
            }
        }
    }
}
