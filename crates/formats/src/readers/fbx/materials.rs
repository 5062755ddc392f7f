//! Materials. FBX has Lambert and Phong, and each program adds its own metallic-roughness, which ufbx brings to one form.

use std::path::Path;

use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::picture::{Color, unit_range};
use softshade_core::scene::{Material, Reflection, Texture, Transparency};
use ufbx::MaterialMap;

use super::textures::Pictures;
use crate::asset::derived_maps::{DerivedMaps, Remap};
use crate::asset::{WrittenMaterial, mend};
use crate::files::Files;
use crate::text::{excerpt, short_name};

/// One for each number in `used`.
pub(super) fn read(files: &mut Files, path: &Path, file: &ufbx::Scene, used: &[usize]) -> Result<Vec<WrittenMaterial>> {
    let all = || used.iter().map(|&number| &file.materials[number]);
    let pictures = Pictures::read(files, path, file, all().flat_map(|written| Maps::of(written).all()))?;
    let mut derived = DerivedMaps::default();
    let materials = all().map(|written| material(files, path, written, &pictures, &mut derived));
    let mut materials: Vec<Material> = materials.collect::<Result<_>>()?;
    // Some exporters have it the wrong way round. Nobody means every material to be invisible.
    if !materials.is_empty() && materials.iter().all(|material| material.opacity == 0.0) {
        materials.iter_mut().for_each(|material| material.opacity = 1.0);
        files.warn(path, "drew its materials opaque, though every one is wholly transparent", 1);
    }
    files.warn_of(path, "ignored the texture of", &Vec::from_iter(all().flat_map(unread_maps)));
    Ok(materials.into_iter().map(WrittenMaterial::from).collect())
}

/// The name of the coordinates that a node's first texture wants.
pub(super) fn uv_set(node: &ufbx::Node) -> &str {
    let first = node.materials.iter().find_map(|material| Maps::of(material).all().next());
    first.map_or("", |texture| &texture.uv_set)
}

pub(super) fn has_normal_map(node: &ufbx::Node) -> bool {
    node.materials.iter().any(|material| Maps::of(material).normal.is_some())
}

/// The textures of a material that are drawn.
struct Maps<'a> {
    base: Option<&'a ufbx::Texture>,
    specular: Option<&'a ufbx::Texture>,
    emission: Option<&'a ufbx::Texture>,
    opacity: Option<&'a ufbx::Texture>,
    /// Or heights.
    normal: Option<&'a ufbx::Texture>,
    /// Or glossiness.
    roughness: Option<&'a ufbx::Texture>,
    metallic: Option<&'a ufbx::Texture>,
    occlusion: Option<&'a ufbx::Texture>,
}

impl<'a> Maps<'a> {
    fn of(ufbx::Material { fbx, pbr, features, .. }: &'a ufbx::Material) -> Self {
        let first = |maps: &[&'a MaterialMap]| {
            maps.iter().filter(|map| map.texture_enabled).find_map(|map| picture_of(map.texture.as_deref()?))
        };
        let is_pbr = features.pbr.enabled;
        Self {
            base: first(&[&pbr.base_color, &fbx.diffuse_color]),
            specular: first(&[&pbr.specular_color, &pbr.specular_factor]).filter(|_| !features.metalness.enabled),
            emission: first(&[&pbr.emission_color]),
            opacity: first(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
            normal: first(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
            roughness: first(&[&pbr.roughness, &pbr.glossiness]),
            metallic: first(&[&pbr.metalness]).filter(|_| is_pbr),
            occlusion: first(&[&pbr.ambient_occlusion]).filter(|_| is_pbr),
        }
    }

    fn all(self) -> impl Iterator<Item = &'a ufbx::Texture> {
        let Self { base, specular, emission, opacity, normal, roughness, metallic, occlusion } = self;
        [base, specular, emission, opacity, normal, roughness, metallic, occlusion].into_iter().flatten()
    }
}

/// Of layers, or of a graph of shader nodes, the first picture stands for all.
fn picture_of(texture: &ufbx::Texture) -> Option<&ufbx::Texture> {
    texture.file_textures.first().map(|first| &**first)
}

fn unread_maps(written: &ufbx::Material) -> impl Iterator<Item = String> {
    let is_drawn = |texture: &ufbx::Texture| {
        let is_same = |picture: &ufbx::Texture| Maps::of(written).all().any(|map| map.file_index == picture.file_index);
        texture.file_textures.len() == 1 && picture_of(texture).is_some_and(is_same)
    };
    let unread = written.textures.iter().filter(move |link| !is_drawn(&link.texture));
    unread.map(|link| format!("{} in {}", excerpt(&link.material_prop), excerpt(&written.element.name)))
}

fn material(
    files: &mut Files,
    path: &Path,
    written: &ufbx::Material,
    pictures: &Pictures,
    derived: &mut DerivedMaps,
) -> Result<Material> {
    let (ufbx::Material { fbx, pbr, features, .. }, maps) = (written, Maps::of(written));
    let [texture, specular_map, emission_map, opacity_map, normal_map, roughness_map, metallic_map] =
        [maps.base, maps.specular, maps.emission, maps.opacity, maps.normal, maps.roughness, maps.metallic]
            .map(|map| pictures.get(map?));

    // Maya writes black under a texture, which should not show when that is lost.
    let base = tinted(&pbr.base_color, &pbr.base_factor, &texture)
        .filter(|&color| maps.base.is_none() || color != Color::BLACK);
    let mut material = Material::matte(base.unwrap_or(Material::default().diffuse));
    material.name = short_name(&written.element.name);
    let emission = tinted(&pbr.emission_color, &pbr.emission_factor, &emission_map);
    material.emission = emission.filter(|_| maps.emission.is_some() == emission_map.is_some()).unwrap_or(Color::BLACK);
    let specular = tinted(&pbr.specular_color, &pbr.specular_factor, &specular_map).unwrap_or(Color::BLACK);

    if features.pbr.enabled {
        let share = |map: &MaterialMap| unit_range(map.value_vec4.x as f32);
        let has_roughness = pbr.roughness.has_value || pbr.glossiness.has_value;
        material.reflection = Reflection::Pbr;
        material.metallic = if metallic_map.is_some() { 1.0 } else { share(&pbr.metalness) };
        material.roughness =
            roughness_map.as_ref().map_or(if has_roughness { share(&pbr.roughness) } else { 0.5 }, |_| 1.0);
        (material.clearcoat, material.clearcoat_roughness) = (share(&pbr.coat_factor), share(&pbr.coat_roughness));
        material.transmission = share(&pbr.transmission_factor);
        material.occlusion_map = maps.occlusion.and_then(|map| pictures.get(map));
        let roughness_map = match roughness_map {
            Some(map) if pbr.glossiness.texture.is_some() => {
                Some(derived.remapped(files, path, map, Remap::INVERSE)?)
            }
            map => map,
        };
        material.metallic_roughness_map = derived.metallic_roughness(files, path, [roughness_map, metallic_map])?;
        if !features.metalness.enabled {
            (material.ior, material.specular_tint, material.specular_tint_map) = (0.0, specular, specular_map);
        }
    } else if features.specular.enabled {
        mend::set_highlight(&mut material, specular, fbx.specular_exponent.value_vec4.x as f32);
        material.specular_map = specular_map;
        if let Some(gloss) = roughness_map.filter(|_| material.specular != Color::BLACK) {
            mend::make_metallic_roughness(&mut material);
            material.roughness = 1.0;
            material.metallic_roughness_map = Some(derived.remapped(files, path, gloss, Remap::INVERSE)?);
        }
    }

    material.opacity = if maps.opacity.is_some() { 1.0 } else { opacity(written) };
    // A colour texture's alpha often holds gloss or a mask, and counts only in a material that is transparent.
    if maps.opacity.is_none() && material.opacity == 1.0 {
        material.transparency = Transparency::Opaque;
    }
    (material.opacity_map, material.normal_map) = (opacity_map, normal_map);
    if fbx.bump_factor.has_value && fbx.bump_factor.value_vec4.x.is_finite() && takes_bump_factor(written) {
        material.normal_scale = fbx.bump_factor.value_vec4.x.clamp(-1e3, 1e3) as f32;
    }
    // Beside a texture, vertex colours are a game's masks.
    material.vertex_colors = maps.base.is_none();
    (material.texture, material.emission_map) = (texture, emission_map);
    Ok(material)
}

/// A map in a program's own slot, such as Stingray's, is not scaled by it.
fn takes_bump_factor(ufbx::Material { fbx, .. }: &ufbx::Material) -> bool {
    fbx.normal_map.texture.is_some() || fbx.bump.texture.is_some()
}

/// A texture takes the place of its colour, or of its factor if that is where it is connected. `None` if there is
/// neither colour nor texture.
fn tinted(color: &MaterialMap, factor: &MaterialMap, texture: &Option<Texture>) -> Option<Color> {
    let product = match texture {
        Some(_) if color.texture.is_none() && factor.texture.is_some() && color.has_value => rgb(color),
        Some(_) => DVec3::splat(if factor.has_value { factor.value_vec4.x } else { 1.0 }),
        None => Some(rgb(color) * factor.value_vec4.x).filter(|_| color.has_value)?,
    };
    product.is_finite().then(|| Color(product.as_vec3().clamp(Vec3::ZERO, Vec3::splat(1e6))))
}

fn rgb(&MaterialMap { value_vec4: ufbx::Vec4 { x, y, z, .. }, value_components, .. }: &MaterialMap) -> DVec3 {
    if value_components == 1 { DVec3::splat(x) } else { DVec3::new(x, y, z) }
}

/// Maya varies the colour of transparency and 3ds Max its factor. Most exporters also write the outcome, as `Opacity`.
fn opacity(ufbx::Material { element, fbx, pbr, features, .. }: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&element.props, "Opacity").map(|prop| prop.value_vec4.x);
    let (factor, color) = (fbx.transparency_factor.value_vec4.x, rgb(&fbx.transparency_color).element_sum() / 3.0);
    let transparency = if color == 0.0 && factor < 1.0 { factor } else { factor * color };
    let opacity = match stated {
        _ if pbr.opacity.has_value => pbr.opacity.value_vec4.x,
        _ if features.pbr.enabled => 1.0,
        Some(opacity) => opacity,
        // Others leave both at one on what is opaque.
        None if transparency >= 1.0 => 1.0,
        None => 1.0 - transparency,
    };
    unit_range(opacity as f32)
}
