//! COLLADA's effects and textures, and what each exporter means by them.

use softshade::*;

use crate::collada::{TEXTURED, picture, shaded};
use crate::compare::{painted, png};
use crate::formats::*;
use crate::support::*;

fn material(text: &str) -> Material {
    Material::clone(&from_bytes("m.dae", text).scene.objects[0].materials[0])
}

#[test]
fn an_effect_gives_its_colours_and_opacity() {
    let phong = "<phong><emission><param ref='tint'/></emission><ambient><color>1 1 1 1</color></ambient><diffuse><color>1 0.4 0 1</color></diffuse>\
        <specular><color>0.5 0.5 0.5 1</color></specular><shininess><float>50</float></shininess></phong>";
    let mut expected = Material::matte([1.0, 0.4, 0.0]).with_highlight(Color::grey(0.5), 50.0);
    (expected.name, expected.reflection) = ("Red & rough".into(), Reflection::Phong);
    (expected.emission, expected.ambient) = ([0.0, 1.0, 0.0].into(), Some(expected.diffuse));
    assert_eq!(material(&shaded(phong)), expected);
    let from_sketchup = shaded("<lambert><diffuse><color>1 0.4 0 1</color></diffuse></lambert>")
        .replace("<asset>", "<asset><contributor><authoring_tool>SketchUp 21</authoring_tool></contributor>");
    assert_eq!(color_of(from_bytes("m.dae", from_sketchup)), [255, 102, 0, 255]);

    for (mode, color, factor, opacity) in [
        ("A_ONE", "0 0 0 0.5", 0.5, 0.25),
        ("RGB_ZERO", "0 0 0 1", 1.0, 1.0),
        ("RGB_ZERO", "1 1 1 1", 0.25, 0.75),
        ("", "1 1 1 1", 0.0, 1.0),
    ] {
        let terms = format!(
            "<transparent opaque='{mode}'><color>{color}</color></transparent><transparency><float>{factor}</float></transparency>"
        );
        let text = shaded(&format!("<lambert>{terms}</lambert>"));
        assert_eq!(material(&text).opacity, opacity, "{terms}");
        assert_eq!(warnings(&from_bytes("m.dae", text)).contains("drew as opaque"), factor == 0.0);
    }
}

#[test]
fn a_texture_is_found_however_it_is_named_and_follows_its_bound_set() {
    let hex: String = picture().iter().map(|byte| format!("{byte:02x} ")).collect();
    for (from, to, file) in [
        ("", "", "meshes/t.png"),
        ("texture=\"sampler\"", "texture=\"i\"", "meshes/t.png"),
        ("<source>surface</source>", "<instance_image url='#i'/>", "meshes/t.png"),
        ("t.png", "<ref>maps/oak%20&amp;%20ash.png</ref>", "meshes/maps/oak & ash.png"),
        ("t.png", r"file:///C:\Users\me\T.PNG", "meshes/t.png"),
        ("t.png", "package://robot/meshes/t.png", "meshes/t.png"),
        ("", "", "materials/textures/t.png"),
        ("t.png", &format!("<hex format='png'>{hex}</hex>"), "unused.png"),
    ] {
        let folder = Folder::new().with("meshes/m.dae", shaded(TEXTURED).replace(from, to)).with(file, picture());
        let loaded = folder.load("meshes/m.dae");
        assert_eq!((warnings(&loaded).as_str(), color_of(loaded)), ("", [255, 0, 0, 255]), "{to}");
    }
    let folder = Folder::new().with("meshes/m.dae", shaded(TEXTURED)).with("materials/textures/t.png", picture());
    let rooted = Loader::new().with_root(folder.path("meshes")).load(folder.path("meshes/m.dae")).unwrap();
    assert_mentions(&warnings(&rooted), &["cannot find the texture \"t.png\" within"]);
}

fn by(tool: &str, text: String) -> String {
    text.replace("<asset>", &format!("<asset><contributor><authoring_tool>{tool}</authoring_tool></contributor>"))
}

/// With this pixel as `t.png`.
fn mapped(text: String, pixel: [u8; 4]) -> Loaded {
    Folder::new().with("m.dae", text).with("t.png", png(&painted([1, 1], |_, _| pixel))).load("m.dae")
}

#[test]
fn a_highlight_has_the_level_that_3ds_max_states_or_likely_had() {
    let blinn = |grey: f32, shininess: f32, more: &str| {
        shaded(&format!(
            "<blinn><diffuse><color>0 0 0 1</color></diffuse><specular><color>{grey} {grey} {grey} 1</color></specular>\
            <shininess><float>{shininess}</float></shininess></blinn>{more}"
        ))
    };
    let level = "<extra><technique><spec_level><float>0.5</float></spec_level></technique></extra>";
    for (text, expected) in [
        (blinn(0.9, 25.0, ""), 0.9 / 16.0),
        (by("OpenCOLLADA for 3ds Max", blinn(1.0, 25.0, "")), 1.0 / 16.0),
        (by("Feeling ColladaMax", blinn(0.9, 25.0, level)), 0.45),
        (blinn(1.0, 25.0, ""), 1.0),
    ] {
        assert_eq!(material(&text).specular, Color::grey(expected));
    }
    let black = material(&blinn(0.25, 0.5, ""));
    assert_eq!((black.diffuse, black.specular, black.shininess), (Color::grey(0.01), Color::grey(0.25), 64.0));
}

#[test]
fn a_diffuse_texture_tints_emission_and_its_alpha_counts_where_the_material_is_transparent() {
    let with = |terms: &str| shaded(&TEXTURED.replace("</lambert>", &format!("{terms}</lambert>")));
    let first = |text| Material::clone(&mapped(text, [255, 0, 0, 51]).scene.objects[0].materials[0]);
    let glowing = first(with("<emission><color>0.5 0.5 0.5 1</color></emission>"));
    assert_eq!((glowing.emission, &glowing.emission_map), (Color::grey(0.5), &glowing.texture));

    let again = |mode| format!("<transparent opaque='{mode}'><texture texture='sampler'/></transparent>");
    for (text, expected) in [
        (with(""), Transparency::Opaque),
        (with("<transparency><float>0</float></transparency>"), Transparency::Opaque),
        (with("<transparency><float>0.5</float></transparency>"), Transparency::Blend),
        (with(&again("A_ONE")), Transparency::Blend),
        (with(&again("RGB_ZERO")), Transparency::Blend),
        (by("SketchUp 21", with("")), Transparency::Blend),
    ] {
        assert_eq!((first(text.clone()).transparency, first(text).opacity_map), (expected, None));
    }
}

#[test]
fn transparency_runs_the_way_that_its_mode_or_its_exporter_has_it() {
    let early = "<lambert><transparent><color>1 1 1 1</color></transparent><transparency><float>0.25</float></transparency></lambert>";
    assert_eq!(
        [shaded(early), by("FBX COLLADA exporter", shaded(early))].map(|text| material(&text).opacity),
        [0.25, 0.75]
    );
    for (mode, pixel) in [("RGB_ZERO", [51, 51, 51, 255]), ("A_ZERO", [0, 0, 0, 51])] {
        let text = shaded(&format!(
            "<lambert><transparent opaque='{mode}'><texture texture='sampler'/></transparent></lambert>"
        ));
        let map = mapped(text, pixel).scene.objects[0].materials[0].opacity_map.clone().unwrap();
        assert_eq!(map.picture().pixel(0, 0), [204, 204, 204, 255], "{mode}");
    }
}

#[test]
fn the_maps_of_3ds_max_have_their_amounts_and_a_lost_one_gives_no_highlight() {
    let map = |name: &str, amount: f32| {
        format!(
            "<{name}><texture texture='sampler'><extra><technique><amount>{amount}</amount></technique></extra></texture></{name}>"
        )
    };
    let text = shaded(&format!(
        "<blinn><specular><color>1 1 1 1</color></specular></blinn><extra><technique>{}{}</technique></extra>",
        map("specularLevel", 0.5),
        map("bump", 0.25)
    ));
    assert_eq!(material(&text).specular, Color::BLACK);
    let found = mapped(text, [9, 9, 9, 255]).scene.objects[0].materials[0].clone();
    assert_eq!((found.specular, found.specular_map.is_some(), found.normal_scale), (Color::grey(0.5), true, 0.25));
}

#[test]
fn a_constant_shows_the_diffuse_colour_that_it_is_given() {
    let text = shaded("<constant><diffuse><color>1 0 0 1</color></diffuse></constant>");
    assert_eq!(color_of(from_bytes("m.dae", text)), [255, 0, 0, 255]);
}
