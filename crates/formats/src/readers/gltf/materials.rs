//! One material's factors and maps.

use softshade_core::picture::{Color, unit_range};
use softshade_core::scene::{Material, Slot, Texture, Transparency};

use super::document::{self, TextureUse, color};
use crate::text::short_name;

pub(super) fn material(written: &document::Material, texture: impl Fn(&TextureUse) -> Option<Texture>) -> Material {
    let mut material = factors(written);
    for (slot, map) in maps(written) {
        match texture(map) {
            Some(texture) => *material.map_mut(slot) = Some(texture),
            None => do_without(&mut material, slot),
        }
    }
    material
}

/// All the textures that a material uses, the main ones first.
pub(super) fn maps(material: &document::Material) -> impl Iterator<Item = (Slot, &TextureUse)> {
    let pbr = &material.pbr_metallic_roughness;
    let document::MaterialExtensions { specular_glossiness, specular, clearcoat, sheen, transmission, volume, .. } =
        &material.extensions;
    let document::MaterialExtensions { diffuse_transmission, iridescence, anisotropy, .. } = &material.extensions;
    let [base, metallic_roughness, weight, tint] = match specular_glossiness {
        Some(old) => [&old.diffuse_texture, &None, &None, &old.specular_glossiness_texture],
        None => [
            &pbr.base_color_texture,
            &pbr.metallic_roughness_texture,
            &specular.specular_texture,
            &specular.specular_color_texture,
        ],
    };
    let all = [
        (Slot::BaseColor, base),
        (Slot::MetallicRoughness, metallic_roughness),
        (Slot::Normal, &material.normal_texture),
        (Slot::Emission, &material.emissive_texture),
        (Slot::Transmission, &transmission.transmission_texture),
        (Slot::SpecularTint, tint),
        (Slot::Occlusion, &material.occlusion_texture),
        (Slot::SpecularWeight, weight),
        (Slot::Clearcoat, &clearcoat.clearcoat_texture),
        (Slot::ClearcoatRoughness, &clearcoat.clearcoat_roughness_texture),
        (Slot::ClearcoatNormal, &clearcoat.clearcoat_normal_texture),
        (Slot::Sheen, &sheen.sheen_color_texture),
        (Slot::SheenRoughness, &sheen.sheen_roughness_texture),
        (Slot::Thickness, &volume.thickness_texture),
        (Slot::DiffuseTransmission, &diffuse_transmission.diffuse_transmission_texture),
        (Slot::DiffuseTransmissionColor, &diffuse_transmission.diffuse_transmission_color_texture),
        (Slot::Iridescence, &iridescence.iridescence_texture),
        (Slot::IridescenceThickness, &iridescence.iridescence_thickness_texture),
        (Slot::Anisotropy, &anisotropy.anisotropy_texture),
    ];
    all.into_iter().filter_map(|(slot, map)| Some((slot, map.as_ref()?)))
}

/// Without its map, a factor of 1 would make the whole surface glow, or turn it to metal, glass or velvet.
fn do_without(material: &mut Material, slot: Slot) {
    match slot {
        Slot::Emission => material.emission = Color::BLACK,
        Slot::MetallicRoughness => material.metallic = 0.0,
        Slot::Transmission => material.transmission = 0.0,
        Slot::Sheen => material.sheen = Color::BLACK,
        Slot::SpecularTint if material.ior == 0.0 => (material.ior, material.roughness) = (1.5, 0.5),
        _ => {}
    }
}

/// All but the maps. A number out of its range is brought within it.
fn factors(written: &document::Material) -> Material {
    let (pbr, extensions) = (&written.pbr_metallic_roughness, &written.extensions);
    let document::MaterialExtensions { specular, clearcoat, sheen, transmission, volume, .. } = extensions;
    let document::MaterialExtensions { dispersion, diffuse_transmission, iridescence, anisotropy, .. } = extensions;
    let share = |factor: Option<f32>| unit_range(factor.unwrap_or(1.0));
    let tint = |written, default| Color::from(color::<3>(written, default).map(unit_range));
    let bright = |part: f32| part.clamp(0.0, Color::BRIGHTEST);
    let tilt = |map: &Option<TextureUse>| map.as_ref().and_then(|map| map.scale).unwrap_or(1.0).clamp(-1e6, 1e6);

    let base = extensions.specular_glossiness.as_ref().map_or(&pbr.base_color_factor, |old| &old.diffuse_factor);
    let [.., opacity] = color::<4>(base, 1.0).map(unit_range);
    let (transparency, opacity) = match (written.alpha_mode.as_str(), written.alpha_cutoff.unwrap_or(0.5)) {
        ("BLEND", _) => (Transparency::Blend, opacity),
        // No alpha reaches such a cutoff.
        ("MASK", cutoff) if cutoff > 1.0 => (Transparency::Cutout(1.0), 0.0),
        ("MASK", cutoff) => (Transparency::Cutout(unit_range(cutoff)), opacity),
        _ => (Transparency::Opaque, opacity),
    };
    let unlit = extensions.unlit.is_some();
    let glow = if unlit { 0.0 } else { extensions.emissive.emissive_strength.unwrap_or(1.0).clamp(0.0, f32::MAX) };
    let material = Material {
        name: short_name(&written.name),
        emission: color::<3>(&written.emissive_factor, 0.0).map(|part| bright(bright(part) * glow)).into(),
        unlit,
        opacity,
        transparency,
        normal_scale: tilt(&written.normal_texture),
        occlusion_strength: share(written.occlusion_texture.as_ref().and_then(|map| map.strength)),
        ior: extensions.ior.ior.map_or(1.5, |ior| if ior == 0.0 { 0.0 } else { ior.clamp(1.0, 1e6) }),
        specular_weight: share(specular.specular_factor),
        specular_tint: color::<3>(&specular.specular_color_factor, 1.0).map(bright).into(),
        clearcoat: unit_range(clearcoat.clearcoat_factor),
        clearcoat_roughness: unit_range(clearcoat.clearcoat_roughness_factor),
        clearcoat_normal_scale: tilt(&clearcoat.clearcoat_normal_texture),
        sheen: tint(&sheen.sheen_color_factor, 0.0),
        sheen_roughness: unit_range(sheen.sheen_roughness_factor),
        transmission: unit_range(transmission.transmission_factor),
        thickness: volume.thickness_factor.clamp(0.0, f32::MAX),
        attenuation_color: tint(&volume.attenuation_color, 1.0),
        attenuation_distance: Some(volume.attenuation_distance).filter(|&far| far > 0.0).unwrap_or(f32::INFINITY),
        dispersion: dispersion.dispersion.clamp(0.0, 1e6),
        diffuse_transmission: unit_range(diffuse_transmission.diffuse_transmission_factor),
        diffuse_transmission_color: tint(&diffuse_transmission.diffuse_transmission_color_factor, 1.0),
        iridescence: unit_range(iridescence.iridescence_factor),
        iridescence_ior: iridescence.iridescence_ior.unwrap_or(1.3).clamp(1.0, 1e6),
        iridescence_thickness: [
            iridescence.iridescence_thickness_minimum.unwrap_or(100.0),
            iridescence.iridescence_thickness_maximum.unwrap_or(400.0),
        ]
        .map(|nanometres| nanometres.clamp(0.0, 1e6)),
        anisotropy: unit_range(anisotropy.anisotropy_strength),
        anisotropy_rotation: anisotropy.anisotropy_rotation.to_degrees().clamp(-1e6, 1e6),
        ..Material::pbr(tint(base, 1.0), share(pbr.metallic_factor), share(pbr.roughness_factor))
    };
    match &extensions.specular_glossiness {
        // Khronos's own conversion, which loses nothing.
        Some(old) => Material {
            metallic: 0.0,
            roughness: 1.0 - share(old.glossiness_factor),
            ior: 0.0,
            specular_weight: 1.0,
            specular_tint: tint(&old.specular_factor, 1.0),
            ..material
        },
        None => material,
    }
}
