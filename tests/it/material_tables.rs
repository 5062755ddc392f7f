//! A scene file's keys for glass, coats, sheen and the other layers.

use softshade::*;

use crate::compare::{painted, png};
use crate::support::*;

fn folder(keys: &str) -> Folder {
    let scene = format!("[material.m]\n{keys}\n[[object]]\nshape = 'cube'\nmaterial = 'm'");
    let level =
        |folder: Folder, level: u8| folder.with(&format!("{level}.png"), png(&painted([1, 1], |_, _| [level; 4])));
    (0..10).fold(Folder::new().with("s.toml", scene), level)
}

fn material(keys: &str) -> Material {
    Material::clone(&folder(keys).load("s.toml").scene.objects[0].materials[0])
}

#[test]
fn every_number_and_colour_reaches_its_field_and_implies_pbr() {
    type Set = fn(&mut Material);
    let cases: [(&str, Set); 13] = [
        ("occlusion_strength = 0.5", |m| m.occlusion_strength = 0.5),
        ("ior = 2", |m| m.ior = 2.0),
        ("specular_weight = 0.5", |m| m.specular_weight = 0.5),
        ("specular_tint = [2, 0, 0]", |m| m.specular_tint = [2.0, 0.0, 0.0].into()),
        ("clearcoat = 1", |m| m.clearcoat = 1.0),
        ("clearcoat_roughness = 0.5", |m| m.clearcoat_roughness = 0.5),
        ("clearcoat_normal_scale = 3", |m| m.clearcoat_normal_scale = 3.0),
        ("sheen = '#ffffff'", |m| m.sheen = Color::WHITE),
        ("sheen_roughness = 0.5", |m| m.sheen_roughness = 0.5),
        ("transmission = 1", |m| (m.transmission, m.diffuse) = (1.0, Color::WHITE)),
        ("thickness = 2", |m| m.thickness = 2.0),
        ("attenuation_color = [0, 1, 0]", |m| m.attenuation_color = [0.0, 1.0, 0.0].into()),
        ("attenuation_distance = 4", |m| m.attenuation_distance = 4.0),
    ];
    for (key, set) in cases {
        let mut expected = material("reflection = 'pbr'");
        set(&mut expected);
        assert_eq!(material(key), expected, "{key}");
    }
}

#[test]
fn every_map_reaches_its_field_and_shows_without_its_factor() {
    let keys = "occlusion specular_weight specular_tint clearcoat clearcoat_roughness clearcoat_normal sheen \
        sheen_roughness transmission thickness";
    let lines = keys.split(' ').enumerate().map(|(level, key)| format!("{key}_map = '{level}.png'\n"));
    let m = material(&(lines.collect::<String>() + "wrap = 'clamp'"));
    assert_eq!([m.clearcoat, m.clearcoat_roughness, m.sheen_roughness, m.transmission, m.thickness], [1.0; 5]);
    assert_eq!((m.sheen, m.reflection), (Color::WHITE, Reflection::Pbr));
    let maps = [
        m.occlusion_map,
        m.specular_weight_map,
        m.specular_tint_map,
        m.clearcoat_map,
        m.clearcoat_roughness_map,
        m.clearcoat_normal_map,
        m.sheen_map,
        m.sheen_roughness_map,
        m.transmission_map,
        m.thickness_map,
    ];
    for (level, map) in (0..).zip(maps.map(Option::unwrap)) {
        assert_eq!((map.picture().pixel(0, 0)[0], map.wrap), (level, [Wrap::Clamp; 2]));
    }
}

#[test]
fn a_fault_names_its_line_and_key() {
    for (key, expected) in [
        ("ior = 0.5", "material.m.ior"),
        ("sheen = [255, 128, 0]", "#rrggbb"),
        ("sheen_map = 'lost.png'", "material.m.sheen_map"),
        ("sheen_map = 3", "string"),
        ("clearcote_map = '1.png'", "`clearcoat_map`"),
    ] {
        assert_mentions(&folder(key).refusal("s.toml"), &["s.toml:2:", expected]);
    }
}
