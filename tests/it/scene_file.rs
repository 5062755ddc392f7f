//! Scene files.

use softshade::*;

use crate::compare::{painted, png};
use crate::formats::color_of;
use crate::obj::{FACES, VERTICES};
use crate::support::*;

fn folder(scene: &str) -> Folder {
    Folder::new().with("s.toml", scene).with("models/wedge.obj", format!("{VERTICES}{FACES}"))
}

#[test]
fn every_key_reaches_the_scene() {
    let scene = folder(
        r##"
        image = { size = [64.0, 48], samples = 8.0, background = "transparent" }
        camera = { position = [0, 1, 4], target = [0, 0.5, 0], up = [0, 0, 1], fov = 50, near = 0.1, far = 100 }
        [material.clay]
        emission = "#ff0000"
        ambient = [0, 1, 0]
        diffuse = [0.7, 0.35, 0.2]
        specular = [1, 1, 1]
        shininess = 12
        reflection = "phong"
        [[light]]
        type = "spot"
        color = [1, 0, 1]
        intensity = 5
        position = [1, 2, 2]
        direction = [-1, -2, -2]
        falloff = "quadratic"
        range = 9
        cone = [8, 16]
        [[object]]
        shape = "torus"
        segments = [5, 4]
        material = "clay"
        shading = "Gouraud"
        cull = "back"
        scale = [1, 2, 3]
        rotate = [90, 90, 0]
        translate = [10, 0, 0]
        crease_angle = 45
        weighting = "area"
        "##,
    )
    .load("s.toml")
    .scene;
    assert_eq!((scene.size, scene.samples, scene.background), ([64, 48], 8, Background::Transparent));
    let mut camera = Camera::look_at([0.0, 1.0, 4.0], [0.0, 0.5, 0.0]);
    (camera.up, camera.near, camera.far, camera.projection) =
        (None, Some(0.1), Some(100.0), Projection::Perspective { fov: 50.0 });
    assert_eq!((scene.camera, scene.up), (camera, [0.0, 0.0, 1.0]));
    let spot = Light::spot([1.0, 2.0, 2.0], [-1.0, -2.0, -2.0], [8.0, 16.0]).with_falloff(Falloff::Quadratic);
    assert_eq!(scene.lights, [spot.with_color([1.0, 0.0, 1.0]).with_intensity(5.0).with_range(9.0)]);

    let object = &scene.objects[0];
    let mut clay = Material::matte([0.7, 0.35, 0.2]).with_highlight(Color::WHITE, 12.0);
    (clay.name, clay.vertex_colors) = ("clay".into(), false);
    (clay.emission, clay.ambient, clay.reflection) =
        ([1.0, 0.0, 0.0].into(), Some([0.0, 1.0, 0.0].into()), Reflection::Phong);
    assert_eq!((&*object.materials[0], object.shading, object.cull), (&clay, Shading::Gouraud, Cull::Back));
    assert_eq!(object.normals, NormalOptions::default().with_crease_angle(45.0).with_weighting(Weighting::Area));
    assert_eq!(object.mesh.triangle_count(), 40);
    // Y is doubled, turned about X onto Z, turned about Y onto X, and moved.
    assert_eq!(object.transform.apply([0.0, 1.0, 0.0]), [12.0, 0.0, 0.0]);
}

#[test]
fn a_file_named_twice_is_loaded_once_and_fit_fills_the_unit_ball() {
    let loaded = folder("[[object]]\nmesh = 'models/wedge.obj'\n[[object]]\nmesh = '.\\models\\wedge.obj'\nfit = true")
        .load("s.toml");
    let [plain, fitted] = &loaded.scene.objects[..] else { panic!("expected two objects") };
    assert!(plain.mesh == fitted.mesh && loaded.files.len() == 2);
    assert_eq!(fitted.transform.apply([1.0, 0.75, 0.5]), [0.0; 3]);
    assert!((glam::DVec3::from(fitted.transform.apply([0.0; 3])).length() - 1.0).abs() < 1e-12);
}

#[test]
fn a_template_puts_the_input_in_place_of_its_empty_object() {
    let folder = folder(
        "[image]\nsize = [9, 9]\n[[object]]\nshape = 'plane'\n[[object]]\nshading = 'flat'\n[[object]]\nshape = 'cube'",
    );
    let scene = Loader::new().with_template(folder.path("s.toml")).load(folder.path("models/wedge.obj")).unwrap().scene;
    assert_eq!(scene.objects.iter().map(|object| &object.name).collect::<Vec<_>>(), ["plane", "wedge.obj", "cube"]);
    assert_eq!((scene.size, scene.objects[1].shading), ([9, 9], Shading::Flat));
    assert_mentions(&folder.refusal("s.toml"), &["s.toml:5:", "mesh = ", "--scene"]);
}

#[test]
fn a_fault_is_reported_with_its_line_and_cause() {
    for (tail, expected) in [
        ("shadng = 'flat'", &[":3:", "`shadng`", "`shading`"][..]),
        ("[image]\nsampels = 4", &[":4:", "`sampels`", "`samples`"]),
        ("[[image]]", &[":3:", "one [image]"]),
        ("[image]\nsize = { width = 3 }", &[":4:", "a width and a height"]),
        ("[camera]\nfov = 0", &[":4:", "camera.fov"]),
        ("[camera]\northographic_height = 2\northographic = false", &[":5:", "is false"]),
        ("[camra]", &[":3:", "`camera`"]),
        ("shading = 'smooth'", &[":3:", "flat, gouraud, phong"]),
        ("scale = [1, 2]", &[":3:", "3 numbers"]),
        ("scale = 0", &[":3:", "scale"]),
        ("translate = [inf, 0, 0]", &[":3:", "translate"]),
        ("crease_angle = 200", &[":3:", "0 to 180"]),
        ("segments = 2", &[":3:", "at least"]),
        ("material = 'cley'\n[material.clay]", &[":3:", "\"clay\""]),
        ("mesh = 'a.obj'", &[":2:", "keep one"]),
        ("[[object]]\nmesh = 'lost.obj'", &[":4:", "lost.obj"]),
        ("[[object]]\nmesh = \"C:\\models\\a.obj\"", &[":4:", "single quotes"]),
        ("[image]\nsize = [0, 10]", &[":4:", "0x10"]),
        ("[image]\nsamples = 2.5", &[":4:", "whole number"]),
        ("[image]\nbackground = #ffffff", &[":4:", "needs quotes"]),
        ("[camera]\ntarget = [1, 2, 3]\nposition = [1, 2, 3]", &[":5:", "on the target"]),
        ("[camera]\nposition = [1, 2, 3]\nazimuth = 3", &[":5:", "keep one"]),
        ("[material.'a.b']\n\ndiffuse = [-1, 0, 0]", &[":5:", "diffuse"]),
        ("[light]\ntype = 'ambient'", &[":3:", "[[light]]"]),
        ("[[light]]\ntype = 'ambient'\nrange = 2", &[":5:", "range"]),
        ("[[light]]\ntype = 'point'", &[":3:", "position"]),
        ("[[light]]\ntype = 'ambient'\n[[light]]\ntype = 'ambient'\ncone = [1, 2]", &[":7:", "cone"]),
    ] {
        let message = folder(&format!("[[object]]\nshape = 'torus'\n{tail}\n")).refusal("s.toml");
        assert_mentions(&message, &[&["s.toml"], expected].concat());
    }
    assert_mentions(&folder("").refusal("s.toml"), &["s.toml", "nothing to draw"]);
}

#[test]
fn a_template_with_objects_of_its_own_keeps_its_up_axis() {
    let stl = "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet\nendsolid";
    for (template, up) in
        [("[[object]]\nfit = true", [0.0, 0.0, 1.0]), ("[[object]]\nshape = 'plane'", [0.0, 1.0, 0.0])]
    {
        let folder = Folder::new().with("t.toml", template).with("m.stl", stl);
        let loaded = softshade::Loader::new().with_template(folder.path("t.toml")).load(folder.path("m.stl"));
        assert_eq!(loaded.unwrap().scene.up, up);
    }
}

#[test]
fn habits_from_other_programs_are_named() {
    for (text, mention) in [
        ("[image]\nbackground = [40, 40, 40]", "#rrggbb"),
        ("[material.a]\ndiffuse = [200, 100, 50]", "#rrggbb"),
        ("[material.a]\ncolor = [1, 0, 0]", "`diffuse`"),
        ("[[object]]\nposition = [1, 0, 0]", "`translate`"),
    ] {
        let folder = Folder::new().with("s.toml", format!("{text}\n[[object]]\nshape = 'cube'"));
        assert_mentions(&folder.refusal("s.toml"), &["s.toml:2", mention]);
    }
}

fn in_template(folder: Folder, model: &str, keys: &str) -> Loaded {
    let folder = folder.with("t.toml", format!("[material.look]\n{keys}\n[[object]]\nmaterial = 'look'"));
    Loader::new().with_template(folder.path("t.toml")).load(folder.path(model)).unwrap()
}

#[test]
fn unlit_vertex_colours_show_as_they_are() {
    let color = |vertex: &str, keys: &str| {
        let model = format!("v -9 -9 0 {vertex}\nv 9 -9 0 {vertex}\nv 0 9 0 {vertex}\nf 1 2 3");
        color_of(in_template(Folder::new().with("m.obj", model), "m.obj", keys))
    };
    assert_eq!(color("1 0.4 0", "unlit = true"), [255, 102, 0, 255]);
    assert_pixel(color("", "unlit = true"), [0.7; 3]);
    assert_pixel(color("1 0 0", "unlit = true\nvertex_colors = false"), [0.7; 3]);
}

#[test]
fn an_inheriting_material_changes_only_the_keys_that_it_gives() {
    let folder = Folder::new()
        .with("m.obj", format!("mtllib m.mtl\n{VERTICES}usemtl a\n{FACES}usemtl b\nf 1 2 3"))
        .with("m.mtl", "newmtl a\nKd 1 0 0\nKs 1 1 1\nnewmtl b\nmap_Kd -s 2 2 -clamp on t.png")
        .with("t.png", png(&painted([1, 1], |_, _| [0, 0, 255, 255])));
    let own = folder.load("m.obj").scene.objects.remove(0).materials;
    let keys = "inherit = true\nshininess = 7\nuv_scale = 3\nfilter = 'nearest'\nmin_filter = 'bilinear'";
    let changed = in_template(folder, "m.obj", keys).scene.objects.remove(0).materials;
    assert_eq!(changed.len(), 3);
    for (own, changed) in own.iter().zip(changed) {
        let mut expected = Material::clone(own);
        expected.shininess = 7.0;
        if let Some(texture) = &mut expected.texture {
            texture.filter = softshade::Filters { magnified: Filter::Nearest, minified: Filter::Bilinear };
            texture.transform = [[6.0, 0.0, 0.0], [0.0, 6.0, 0.0]];
        }
        assert_eq!(*changed, expected);
    }
}

#[test]
fn a_key_under_the_wrong_table_is_shown_its_place() {
    let folder = Folder::new().with("s.toml", "[image]\nenvironment = 'studio'\n[[object]]\nshape = 'cube'");
    assert_mentions(&folder.refusal("s.toml"), &["s.toml:2", "`map` under [environment]"]);
}
