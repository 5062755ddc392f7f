//! From an MTL's statements to the material that its exporter meant.

use std::path::Path;

use glam::Vec3;
use softshade_core::error::Result;
use softshade_core::picture::Color;
use softshade_core::scene::{Material, Texture};

use super::Entry;
use super::maps::Role;
use crate::asset::derived_maps::{DerivedMaps, Remap};
use crate::asset::{WrittenMaterial, mend};
use crate::files::Files;

/// What a `Tf` stands for. To the specification 1 lets all light through, and to Maya and 3ds Max none.
pub(super) enum Filter {
    Opacity(f32),
    Glass { transmission: f32, tint: Vec3 },
}

impl Entry {
    /// The textures must have been read.
    pub fn material(
        &self,
        files: &mut Files,
        derived: &mut DerivedMaps,
        model: &Path,
        has_vertex_colors: bool,
    ) -> Result<WrittenMaterial> {
        let mut find = |role| self.texture(role, files, derived, model);
        let (texture, specular_map, emission_map) =
            (find(Role::Diffuse)?, find(Role::Specular)?, find(Role::Emission)?);
        let (opacity_map, normals, bumps) = (find(Role::Opacity)?, find(Role::Normals)?, find(Role::Bumps)?);
        let (roughness_map, gloss_map, metallic_map) =
            (find(Role::Roughness)?, find(Role::Glossiness)?, find(Role::Metallic)?);

        // Pix4D writes no colour beside a map, and Maya writes black. Both mean the map as it is.
        let under = |color: Option<Vec3>, role, found: &Option<Texture>, without: Vec3| match color {
            Some(color) if color != Vec3::ZERO => Color(color),
            _ if found.is_some() => Color::WHITE,
            _ => Color(color.filter(|_| self.map(role).is_none()).unwrap_or(without)),
        };
        let plain = Material::matte(if has_vertex_colors { Color::WHITE } else { Material::default().diffuse });
        let specular = self.specular.unwrap_or(if specular_map.is_some() { Vec3::ONE } else { Vec3::ZERO });
        let has_bump_map = normals.is_none();
        let mut material = Material {
            name: self.name.clone(),
            diffuse: under(self.diffuse, Role::Diffuse, &texture, plain.diffuse.0),
            emission: under(self.emission, Role::Emission, &emission_map, Vec3::ZERO),
            opacity: self.opacity().unwrap_or(1.0),
            opacity_map,
            normal_scale: match normals {
                Some(_) => self.map(Role::Normals).map_or(1.0, |map| map.strength),
                None => self.map(Role::Bumps).map_or(1.0, |map| map.strength * map.remap.gain.clamp(-1e3, 1e3)),
            },
            normal_map: normals.or(bumps),
            texture,
            specular_map,
            emission_map,
            ..plain
        };
        // Exporters write `Ka 1 1 1` or `Ka 0 0 0` on everything. Neither may wash out or blacken the colour.
        material.ambient =
            self.ambient.filter(|&ambient| ambient != Vec3::ZERO).map(|ambient| Color(ambient.min(material.diffuse.0)));
        if self.illumination.is_none_or(|model| model >= 2.0) {
            let shininess = self.shininess.unwrap_or(material.shininess);
            mend::set_highlight(&mut material, Color(specular), shininess);
        }

        let gloss_map = gloss_map.filter(|_| roughness_map.is_none() && material.specular != Color::BLACK);
        let from_gloss = gloss_map.map(|map| derived.remapped(files, model, map, Remap::INVERSE)).transpose()?;
        let maps = [roughness_map.or(from_gloss), metallic_map];
        self.add_physical_terms(&mut material, maps.each_ref().map(Option::is_some));
        material.metallic_roughness_map = derived.metallic_roughness(files, model, maps)?;
        Ok(WrittenMaterial { has_bump_map, emits_own_color: self.is_from_blender, ..material.into() })
    }

    /// With its options applied.
    fn texture(
        &self,
        role: Role,
        files: &mut Files,
        derived: &mut DerivedMaps,
        model: &Path,
    ) -> Result<Option<Texture>> {
        let found = self.map(role).and_then(|map| Some((map, files.texture(map.path.as_ref()?)?)));
        let Some((map, picture)) = found else { return Ok(None) };
        // An opacity map's alpha is read unasked, and a picture that has none keeps its matte in its grey.
        let reads_alpha = role != Role::Opacity && picture.image.is_translucent();
        let channel = map.remap.channel.filter(|&channel| channel < 3 || reads_alpha);
        let remap = match role {
            Role::Diffuse | Role::Specular | Role::Emission => Remap { channel: None, ..map.remap },
            Role::Normals => Remap::NONE,
            Role::Bumps => Remap { channel, ..Remap::NONE },
            _ => Remap { channel, ..map.remap },
        };
        derived.remapped(files, model, map.place(picture), remap).map(Some)
    }

    /// Those of the metallic-roughness model, any of which selects it.
    fn add_physical_terms(&self, material: &mut Material, [has_roughness_map, has_metallic_map]: [bool; 2]) {
        // As with colours, a factor that is absent or zero leaves its map as it is.
        let factor = |factor: Option<f32>, has_map: bool| match factor {
            None | Some(0.0) if has_map => Some(1.0),
            _ => factor.map(|share| share.min(1.0)),
        };
        let (metallic, roughness) =
            (factor(self.metallic, has_metallic_map), factor(self.roughness, has_roughness_map));
        let [clearcoat, sheen] = [self.clearcoat, self.sheen].map(|share| share.unwrap_or(0.0).min(1.0));
        let mut smooth = material.roughness;
        match self.filter() {
            Some(Filter::Opacity(opacity)) => material.opacity = opacity,
            Some(Filter::Glass { transmission, tint }) => {
                (material.transmission, material.diffuse, smooth) = (transmission, Color(tint), 0.0);
                material.ior = self.ior.filter(|&ior| ior > 1.0).unwrap_or(material.ior);
            }
            None => {}
        }
        if metallic.or(roughness).is_none() && clearcoat + sheen + material.transmission == 0.0 {
            return;
        }
        mend::make_metallic_roughness(material);
        // Blender's `Ns` is 1000 × (1 − roughness)².
        let from_shininess =
            self.shininess.filter(|_| self.is_from_blender).map(|ns| 1.0 - (ns / 1000.0).min(1.0).sqrt());
        material.roughness = roughness.or(from_shininess).unwrap_or(smooth);
        material.metallic = metallic.unwrap_or(0.0);
        (material.clearcoat, material.sheen) = (clearcoat, Color::grey(sheen));
        material.clearcoat_roughness = self.clearcoat_roughness.unwrap_or(0.0).min(1.0);
    }

    /// MeshLab writes `Tr 1` on what is opaque.
    fn opacity(&self) -> Option<f32> {
        let from_transparency = self.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share);
        self.dissolve.or(from_transparency).map(|share| share.min(1.0))
    }

    /// `None` where the rest of the material does not tell which way `Tf` runs, or `d` has said it all.
    pub(super) fn filter(&self) -> Option<Filter> {
        let filter =
            self.transmission.filter(|&filter| filter != Vec3::ZERO && self.opacity().is_none_or(|d| d == 1.0))?;
        let (mean, greatest) = ((filter.element_sum() / 3.0).min(1.0), filter.max_element());
        match self.illumination {
            _ if self.is_from_blender => {
                Some(Filter::Glass { transmission: mean, tint: self.diffuse.unwrap_or(Vec3::ONE) })
            }
            // The two models that refract. Its hue is the glass's whichever way it runs.
            Some(6.0 | 7.0) => Some(Filter::Glass { transmission: 1.0, tint: filter / greatest }),
            // Maya writes this model on everything, and never a `d`.
            Some(4.0) if self.opacity().is_none() => Some(Filter::Opacity(mean)),
            _ => None,
        }
    }
}
