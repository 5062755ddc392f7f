//! MTL materials, as their exporters mean them.

use softshade::*;

use crate::compare::{painted, png};
use crate::formats::warnings;
use crate::support::*;

/// `t.png` is one pixel, of the levels 51, 102, 153 and 204.
#[track_caller]
fn from_library(library: &str) -> Material {
    let obj = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    let picture = png(&painted([1, 1], |_, _| [51, 102, 153, 204]));
    let loaded = Folder::new().with("m.obj", obj).with("m.mtl", library).with("t.png", picture).load("m.obj");
    assert_eq!(warnings(&loaded), "");
    Material::clone(&loaded.scene.objects[0].materials[0])
}

#[track_caller]
fn material(statements: &str) -> Material {
    from_library(&format!("newmtl m\n{statements}"))
}

fn texel(map: Option<Texture>) -> [u8; 4] {
    map.unwrap().picture().pixel(0, 0)
}

#[test]
fn a_highlight_neither_washes_the_colour_out_nor_is_lost() {
    let highlight = |statements| {
        let Material { specular, shininess, .. } = material(statements);
        (specular, shininess)
    };
    assert_eq!(highlight("Ks 0.2\nNs 0.5"), (Color::grey(0.2), 64.0));
    assert_eq!(highlight("Ks 0.9\nNs 25"), (Color::grey(0.9 / 16.0), 25.0));
    assert_eq!(highlight("Ks 0.9\nNs 200"), (Color::grey(0.9), 200.0));
    assert_eq!(highlight("Ks 0\nNs 2\nmap_Ks t.png").0, Color::BLACK);
    assert_eq!(highlight("map_Ks t.png").0, Color::WHITE);
}

#[test]
fn black_paint_returns_some_light_unless_it_glows() {
    assert_eq!(material("Kd 0 0 0\nKa 1 1 1").diffuse, Color::grey(0.01));
    assert_eq!(material("Kd 0 0 0\nKe 1 0 0").diffuse, Color::BLACK);
}

#[test]
fn map_ns_is_gloss_but_blenders_is_roughness() {
    let glossy = material("Ks 0.5\nmap_Ns t.png");
    assert_eq!((glossy.reflection, glossy.roughness, glossy.metallic), (Reflection::Pbr, 1.0, 0.0));
    assert_eq!(texel(glossy.metallic_roughness_map)[1], 255 - 102);
    assert_eq!(material("Ks 0\nmap_Ns t.png").reflection, Reflection::BlinnPhong);

    let blenders = |statements| from_library(&format!("# Blender 4.2.0 MTL File: 'None'\nnewmtl m\n{statements}"));
    assert_eq!(texel(blenders("map_Ns t.png").metallic_roughness_map)[1], 102);
    let metal = blenders("Ns 250\nmap_refl t.png");
    assert_eq!((metal.roughness, metal.metallic, texel(metal.metallic_roughness_map)), (0.5, 1.0, [0, 255, 153, 255]));
}

#[test]
fn options_choose_a_maps_channel_and_range() {
    assert_eq!(texel(material("map_d -imfchan b t.png").opacity_map), [153, 153, 153, 255]);
    assert_eq!(texel(material("map_Pr -imfchan m t.png").metallic_roughness_map)[1], 204);
    assert_eq!(texel(material("map_Kd -mm 0.2 2 t.png").texture), [153, 255, 255, 204]);
    assert_eq!(material("bump -bm 2 -mm 0 0.25 t.png").normal_scale, 0.5);
}

#[test]
fn a_filter_is_glass_where_light_refracts_and_opacity_from_maya() {
    let glass = material("illum 7\nKd 0 0 0\nTf 0.1 0.2 0.2\nNi 1.33");
    assert_eq!((glass.reflection, glass.transmission, glass.roughness, glass.ior), (Reflection::Pbr, 1.0, 0.0, 1.33));
    assert_eq!(glass.diffuse, [0.5, 1.0, 1.0].into());
    assert_eq!(
        ["illum 4\nTf 0.25", "illum 4\nTf 1 1 1", "illum 7\nd 0.5\nTf 0.5"].map(|each| material(each).opacity),
        [0.25, 1.0, 0.5]
    );
    let coated = material("Pc 1\nPcr 0.25\nPs 0.5");
    assert_eq!((coated.clearcoat, coated.clearcoat_roughness, coated.sheen), (1.0, 0.25, Color::grey(0.5)));
}

#[test]
fn a_texture_tints_a_constant_emission_but_not_blenders() {
    let statements = "newmtl m\nKe 1 1 1\nmap_Kd t.png";
    assert_eq!(texel(from_library(statements).emission_map), [51, 102, 153, 204]);
    assert_eq!(from_library(&format!("# Blender MTL File\n{statements}")).emission_map, None);
}
