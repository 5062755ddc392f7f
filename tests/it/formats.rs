//! STL, PLY and 3MF, and what all formats share.

use softshade::*;

use crate::compare::{painted, png};
use crate::obj::{FACES, VERTICES};
use crate::samples::*;
use crate::support::*;

#[track_caller]
pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Loaded {
    Loader::new().load_bytes(name, bytes).unwrap()
}

#[track_caller]
pub fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    Loader::new().load_bytes(name, bytes).expect_err("it should be refused").to_string()
}

pub fn warnings(loaded: &Loaded) -> String {
    loaded.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

/// Culled, so that a wrong winding shows.
#[track_caller]
pub fn assert_is_the_wedge(mut scene: Scene, case: &str) {
    let mut wedge = Scene::new([Object::new(Mesh::new(&POINTS, &triangles()).unwrap())]);
    for scene in [&mut scene, &mut wedge] {
        (scene.size, scene.camera) = ([64, 48], Camera::look_at([3.0, 3.0, 4.0], [1.0, 0.7, 0.5]));
        scene.objects.iter_mut().for_each(|object| (object.cull, object.shading) = (Cull::Back, Shading::Derivative));
    }
    assert_eq!(count_differences(&render(&scene), &render(&wedge), 1), 0, "{case}");
}

#[test]
fn stl_reads_as_programs_write_it() {
    let text = ascii_stl();
    let mut uncounted = binary_stl("part");
    uncounted[80] = 0;
    let variants: [(&str, Vec<u8>); 9] = [
        ("ASCII", text.clone().into()),
        ("upper case with CRLF", text.to_uppercase().replace('\n', "\r\n").into()),
        ("two solids", text.replacen("endfacet\n", "endfacet\nendsolid\nsolid\n", 1).into()),
        ("NaN normals", text.replace("normal 0 0 0", "normal nan -nan(ind) -1.#IND00").into()),
        ("one line", text.replace(" vertex wedge", "").replace('\n', " ").into()),
        ("binary", binary_stl("part")),
        ("binary that starts with solid", binary_stl("solid part\n")),
        ("trailing bytes", [binary_stl("solid part"), b"\0\r\n".into()].concat()),
        ("a count of zero", uncounted),
    ];
    for (case, bytes) in variants {
        let scene = from_bytes("m.STL", bytes).scene;
        assert_eq!((scene.up, scene.objects[0].mesh.positions().len()), ([0.0, 0.0, 1.0], 8), "{case}");
        assert_is_the_wedge(scene, case);
    }
}

#[test]
fn stl_and_3mf_crease_at_30_degrees_and_ply_at_80() {
    // Two faces 45° apart.
    let corners = ["0 0 0", "0 0 1", "1 0 0", "0 0 1", "0 0 0", "-1 -1 0"];
    let stl = format!(
        "solid\n{}endsolid",
        corners.chunks(3).map(|face| format!("vertex {}\nendloop\n", face.join("\nvertex "))).collect::<String>()
    );
    let ply = format!(
        "ply\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\nelement face 2\nproperty list uchar int vertex_index\nend_header\n{}\n3 0 1 2 3 3 4 5",
        corners.join("\n")
    );
    assert_eq!([stl, ply].map(|text| from_bytes("m", text).scene.objects[0].vertex_count().unwrap()), [6, 4]);
}

#[test]
fn ply_reads_as_programs_write_it() {
    let (text, binary) = (ascii_ply(), binary_ply(false));
    let body = binary.len() - 8 * 12 - 6 * 17;
    let strips: String = QUADS.map(|[a, b, c, d]| format!(" {a} {b} {d} {c} -1")).concat();
    let variants: [(&str, Vec<u8>); 8] = [
        ("ASCII", text.replace("1.5", "+.15e1").into()),
        ("little-endian", binary.clone()),
        ("big-endian doubles", binary_ply(true)),
        (
            "a CRLF header",
            [String::from_utf8_lossy(&binary[..body]).replace('\n', "\r\n").as_bytes(), &binary[body..]].concat(),
        ),
        ("data that starts with a line feed", [&binary[..body], b"\n", &binary[body + 1..]].concat()),
        ("free text and Latin-1", [b"ply\nMade by \xe9\n\n", &text.as_bytes()[4..]].concat()),
        (
            "another element first",
            text.replace("element vertex", "element camera 1\nproperty list int int k\nelement vertex")
                .replace("end_header\n", "end_header\n2 7 7\n")
                .into(),
        ),
        ("strips", (text.split("4 3 2 1 0").next().unwrap().replace("face 6", "tristrips 1") + "30" + &strips).into()),
    ];
    for (case, bytes) in variants {
        assert_is_the_wedge(from_bytes("m.ply", bytes).scene, case);
    }
}

/// The colour at the origin, of a file that covers it.
pub fn color_of(loaded: Loaded) -> [u8; 4] {
    let mut scene = flat_view([1, 1], loaded.scene.objects);
    scene.lights = vec![Light::ambient()];
    middle(&render(&scene))
}

#[test]
fn vertex_and_face_colours_are_srgb_on_any_scale() {
    let ply = |vertex: &str, values: &str, face: &str, tail: &str| {
        let properties = |kind: &str| {
            ["red", "green", "blue", "alpha"]
                .map(|name| if kind.is_empty() { String::new() } else { format!("property {kind} {name}\n") })
                .concat()
        };
        let faces = if tail.is_empty() {
            String::new()
        } else {
            format!("element face 1\nproperty list uchar int vertex_indices\n{}", properties(face))
        };
        format!(
            "ply\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n{}{faces}end_header\n-9 -9 0 {values}\n9 -9 0 {values}\n0 0.1 0 {values}\n{tail}",
            properties(vertex)
        )
    };
    for (case, text) in [
        ("PLY bytes", ply("uchar", "255 102 0 255", "", "3 0 1 2")),
        ("PLY floats, with an alpha of zero throughout", ply("float", "1 0.4 0 0", "", "3 0 1 2")),
        ("PLY to 65535", ply("ushort", "65535 26214 0 65535", "", "3 0 1 2")),
        ("PLY bytes with a sign", ply("char", "-1 102 0 -1", "", "3 0 1 2")),
        ("PLY faces", ply("", "", "uchar", "3 0 1 2 255 102 0 255")),
        ("a PLY point cloud", ply("uchar", "255 102 0 255", "", "")),
        ("an OBJ point cloud, to 255, with one plain vertex", "v 0 0 0 255 102 0\nv 9 9 9".into()),
        ("an OBJ line, with alpha", "v -9 0 0 1 0.4 0 1\nv 9 0 0 1 0.4 0 1\nv 0 9 0 1 1 1 1\nl -3 -2 -1".into()),
    ] {
        assert_eq!(color_of(from_bytes("m", text)), [255, 102, 0, 255], "{case}");
    }
}

#[test]
fn textures_are_found_however_obj_and_ply_name_them() {
    // Red at the bottom left.
    let picture = png(&painted([2, 2], |x, y| if (x, y) == (0, 1) { [255, 0, 0, 255] } else { [0, 0, 255, 255] }));
    let obj = "mtllib m.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0.25 0.25\nf 1/1 2/1 3/1";
    for (statements, file) in [
        ("Kd 1 1 1\nmap_Kd t.png", "t.png"),
        ("map_kd -s 1 1 1 -bm 0.5 wood  grain.png -o 0 0 0 -clamp on", "wood  grain.png"),
        ("Kd 0 0 0\nTr 1\nmap_Kd D:\\Art Work\\maps\\t.png # note", "t.png"),
        ("d 1\nTr 0.5\nmap_Kd Maps\\T.JPG", "maps/t.jpg"),
    ] {
        let folder =
            Folder::new().with("m.obj", obj).with("m.mtl", format!("newmtl a\n{statements}")).with(file, &picture);
        assert_eq!(color_of(folder.load("m.obj")), [255, 0, 0, 255], "{statements}");
    }
    let ply = |vertex: &str, uv: &str, face: &str, uvs: &str| {
        let header = format!(
            "ply\ncomment TextureFile T.png\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n{vertex}element face 1\nproperty list uchar int vertex_indices\n{face}"
        );
        format!("{header}end_header\n-9 -9 0 {uv}\n9 -9 0 {uv}\n0 9 0 {uv}\n3 0 1 2 {uvs}")
    };
    for text in [
        ply("property float s\nproperty float t\n", ".25 .25", "", ""),
        ply("", "", "property list uchar float texcoord\n", "6 .25 .25 .25 .25 .25 .25"),
    ] {
        assert_eq!(color_of(Folder::new().with("m.ply", text).with("t.png", &picture).load("m.ply")), [255, 0, 0, 255]);
    }
    let broken = Folder::new()
        .with("m.obj", obj)
        .with("m.mtl", "newmtl a\nmap_Kd t.png\nmap_Ks lost.png")
        .with("t.png", &picture[..50])
        .load("m.obj");
    assert_mentions(
        &broken.warnings.iter().map(ToString::to_string).collect::<String>(),
        &["lost.png", "t.png", "cut short"],
    );
}

#[test]
fn a_3mf_places_components_from_other_parts_with_their_colours() {
    let leaf = format!(
        r##"<basematerials id="5"><base displaycolor="#000000"/><base displaycolor="#FF6600FF"/></basematerials><object id="1" pid="5" pindex="1" name="a &amp; b">{}</object>"##,
        three_mf_mesh()
    );
    let assembly = r#"<object id="1"><components><component p:path="/3D/Objects/leaf%201.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/></components></object>"#;
    let build = r#"<item objectid="1" transform="0 -1 0 1 0 0 0 0 1 0 5 0"/><item objectid="1"/>"#;
    let mut scene = from_bytes(
        "m",
        archive(&[
            ("3D/main.model", three_mf_part(assembly, build)),
            ("3D/Objects/leaf 1.model", three_mf_part(&leaf, "")),
        ]),
    )
    .scene;
    let second = scene.objects.pop().unwrap();
    assert_eq!((second.name.as_str(), second.materials[0].diffuse), ("a & b", Color::srgb(255, 102, 0)));
    assert!(second.mesh == scene.objects[0].mesh && second.transform.apply([1.0, 0.0, 0.0]) == [5.0, 1.0, 0.0]);
    scene.objects[0].materials = vec![Material::studio().into()];
    assert_is_the_wedge(scene, "the item undoes the component's transform");
}

fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("m.obj", format!("{VERTICES}vt 0 1\nvn 0 0 1\ns 1\nf 1/1/1 2/1/1 3/1/1\n{FACES}l 1 2\n").into()),
        ("m.stl", ascii_stl().into()),
        ("m.stl", binary_stl("part")),
        ("m.ply", ascii_ply().into()),
        ("m.ply", binary_ply(false)),
        ("m.3mf", archive(&[("3D/3dmodel.model", three_mf_model())])),
        ("m.gltf", crate::gltf::textured(serde_json::json!({ "index": 0 })).text().into()),
        ("m.glb", Gltf::wedge().glb()),
        #[cfg(feature = "fbx")]
        ("m.fbx", crate::fbx::whole().into()),
        ("m.dae", crate::collada::shaded(crate::collada::TEXTURED).into()),
        ("m.off", crate::off::wedge().into()),
        ("m.xyz", crate::xyz::PLAIN.replace('\n', " 0 0.6 0.8 9 9 9\n").into()),
        ("m.toml", std::fs::read("scenes/shadows-point.toml").unwrap()),
    ]
}

#[test]
fn content_tells_the_format_where_the_name_does_not() {
    for (name, bytes) in every_format() {
        assert_eq!(
            from_bytes("download", bytes.clone()).scene.bounds(),
            from_bytes(name, bytes).scene.bounds(),
            "{name}"
        );
    }
    assert_mentions(&refusal("m.fbx", "Kaydara FBX Binary"), &["m.fbx", "FBX"]);
}

#[test]
fn a_damaged_file_gives_a_picture_or_an_error() {
    let (mut random, mut renderer, mut drawn) = (fastrand::Rng::with_seed(3), Renderer::new(), 0);
    let mut limits = Limits::default();
    limits.triangles = 50_000;
    for (name, whole) in every_format().into_iter().chain([("xml.3mf", three_mf_model().into())]) {
        for _ in 0..150 {
            let mut bytes = whole.clone();
            for _ in 0..random.u8(1..4) {
                let place = random.usize(..bytes.len());
                match random.u8(..8) {
                    0 => bytes.truncate(place + 1),
                    1 => drop(bytes.splice(
                        place..place,
                        random.choice(["e38", "e-40", "99999999999", "-", "nan"]).unwrap().bytes(),
                    )),
                    2 | 3 => bytes[place] = random.u8(..),
                    _ => {
                        bytes[place] = if bytes[place].is_ascii_digit() { random.u8(b'0'..=b'9') } else { bytes[place] }
                    }
                }
            }
            // The archive's checksum would keep damage from ever reaching the XML.
            if name == "xml.3mf" {
                bytes = archive(&[("a.model", String::from_utf8_lossy(&bytes).into())]);
            }
            match Loader::new().with_limits(limits).load_bytes(name, bytes) {
                Ok(Loaded { mut scene, .. }) => {
                    scene.size = [24, 16];
                    drawn += usize::from(renderer.render(&scene).is_ok());
                }
                Err(error) => assert_mentions(&error.to_string(), &[name]),
            }
        }
    }
    assert!(drawn > 200, "only {drawn} were drawn");
}

#[test]
fn a_broken_file_is_refused_with_its_cause_and_no_count_is_believed() {
    let mut boastful = binary_stl("part");
    boastful[80..84].fill(0xff);
    boastful.push(0);
    let looped = r#"<object id="1"><components><component objectid="2"/></components></object><object id="2"><components><component objectid="1"/></components></object>"#;
    let three_mf = |xml: String| archive(&[("a.model", xml)]);
    let cases: [(&str, Vec<u8>, &[&str]); 9] = [
        ("m.stl", boastful, &["4294967295 triangles and holds 12"]),
        ("m.stl", ascii_stl().replace("1.5e0", "1,5").into(), &["m.stl:4:", "decimal comma"]),
        ("m.stl", b"solid a\nendsolid a".into(), &["nothing to draw"]),
        ("m.ply", ascii_ply().replace("vertex 8", "vertex 999999999999999").into(), &["cut short"]),
        ("m.ply", ascii_ply().replace("4 3 2 1 0", "4 3 2 1 8").into(), &["m.ply:18:", "vertex 8"]),
        ("m.ply", binary_ply(true)[..400].into(), &["cut short", "face"]),
        ("m.3mf", three_mf(three_mf_model().replace("v1=\"4\"", "v1=\"40\"")), &["line 3", "\"40\""]),
        ("m.3mf", three_mf(three_mf_model().replace("production", "beamlattice")), &["beamlattice"]),
        ("m.3mf", three_mf(three_mf_part(looped, r#"<item objectid="1"/>"#)), &["node depth"]),
    ];
    for (name, bytes, expected) in cases {
        assert_mentions(&refusal(name, bytes), &[&[name], expected].concat());
    }
}

#[test]
fn each_limit_refuses_just_past_its_value() {
    let mut nested = crate::gltf::textured(serde_json::json!({ "index": 0 }));
    nested.json["nodes"] = serde_json::json!([{ "children": [1, 2] }, { "mesh": 0 }, { "mesh": 0 }]);
    type Set = fn(&mut Limits, u64);
    let cases: [(&str, Set, u64, &str, Vec<u8>); 6] = [
        ("triangles", |limits, value| limits.triangles = value, 4, "m.gltf", nested.text().into()),
        ("objects", |limits, value| limits.objects = value, 2, "m.gltf", nested.text().into()),
        ("node_depth", |limits, value| limits.node_depth = value, 2, "m.gltf", nested.text().into()),
        ("texture_pixels", |limits, value| limits.texture_pixels = value, 4, "m.gltf", nested.text().into()),
        ("triangles", |limits, value| limits.triangles = value, 12, "m.stl", binary_stl("")),
        (
            "unpacked_bytes",
            |limits, value| limits.unpacked_bytes = value,
            three_mf_model().len() as u64 + 81,
            "m.3mf",
            archive(&[("a.model", three_mf_model())]),
        ),
    ];
    for (expected, set, value, name, bytes) in cases {
        let under = |value| {
            let mut limits = Limits::default();
            set(&mut limits, value);
            Loader::new().with_limits(limits).load_bytes(name, bytes.clone()).map(drop)
        };
        assert!(
            matches!((under(value), under(value - 1)), (Ok(()), Err(Error::TooLarge { limit, .. })) if limit == expected),
            "{expected}: {:?}",
            under(0)
        );
    }
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_root_and_nothing_but_a_regular_file_is_read() {
    let folder = Folder::new().with("secret.mtl", "newmtl a\nKd 1 0 0").with("root/own.mtl", "newmtl a");
    std::os::unix::fs::symlink(folder.path("secret.mtl"), folder.path("root/link.mtl")).unwrap();
    let obj = |library: &str| format!("mtllib {library}\n{VERTICES}{FACES}");
    let libraries_read = |loader: &Loader, library: &str| {
        std::fs::write(folder.path("root/m.obj"), obj(library)).unwrap();
        loader.load(folder.path("root/m.obj")).unwrap().files.len() - 1
    };
    let (open, rooted) = (Loader::new(), Loader::new().with_root(folder.path("root")));
    let wide = Loader::new().with_root(folder.path(""));
    for library in ["../secret.mtl", "link.mtl", &folder.path("secret.mtl").to_string_lossy()] {
        assert_eq!([&wide, &open, &rooted].map(|loader| libraries_read(loader, library)), [1, 0, 0], "{library}");
        assert!(from_bytes("m.obj", obj(library)).files.is_empty());
    }
    assert_eq!((libraries_read(&rooted, "../root/own.mtl"), libraries_read(&open, "/dev/zero")), (1, 0));
    assert!(rooted.load(folder.path("root/link.mtl")).is_err());
}

#[cfg(feature = "cli")]
#[test]
fn the_command_reads_standard_input_and_can_be_strict() {
    let folder =
        Folder::new().with("m.stl", binary_stl("")).with("m.obj", format!("mtllib lost.mtl\n{VERTICES}{FACES}"));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_softshade"));
    let piped = command
        .args(["render", "-", "-o", "-", "--size", "30x20"])
        .stdin(std::fs::File::open(folder.path("m.stl")).unwrap())
        .output()
        .unwrap();
    assert!(piped.stdout == folder.succeed("render m.stl -o - --size 30x20"));
    assert_mentions(&folder.fail("render m.obj --strict"), &["lost.mtl", "--strict"]);
    assert_mentions(&folder.fail("info m.stl --max-triangles 11"), &["m.stl", "12", "--max-triangles"]);
}

#[test]
fn a_ply_with_two_kinds_of_face_is_refused() {
    let list = "element face 1\nproperty list uchar int vertex_indices\n";
    let [xyz, rgb] = [["x", "y", "z"], ["red", "green", "blue"]]
        .map(|names| names.map(|name| format!("property uchar {name}\n")).concat());
    let text =
        format!("ply\nformat ascii 1.0\nelement vertex 1\n{xyz}{list}{rgb}{list}end_header\n0 0 0\n1 0 9 9 9\n1 0\n");
    assert_mentions(&Folder::new().with("m.ply", text).refusal("m.ply"), &["m.ply", "element face"]);
}

#[test]
fn a_binary_stl_of_whole_triangles_is_drawn_whole_whatever_its_count() {
    for count in [5, 36, u32::MAX] {
        let mut bytes = binary_stl("solid COLOR=");
        bytes[80..84].copy_from_slice(&count.to_le_bytes());
        let loaded = from_bytes("m.stl", bytes);
        assert_mentions(&warnings(&loaded), &["the 12 triangles", &format!("states {count}")]);
        assert_is_the_wedge(loaded.scene, "miscounted");
    }
    let padded = from_bytes("m.stl", [binary_stl("part"), vec![0; 100]].concat());
    assert_eq!(padded.scene.objects[0].mesh.triangle_count(), 12);
}

#[test]
fn other_formats_are_refused_by_name_with_a_way_out_and_without_noise() {
    let cases: [(&str, &[u8], &[&str]); 10] = [
        ("m.3ds", b"MM\x10\0\0\0", &["a 3D Studio", "assimp export"]),
        ("m.usda", b"#usda 1.0\n", &["a USD", "GLB"]),
        ("m.stl", b"DBRep_DrawableShape\n", &["an OpenCASCADE", "FreeCAD"]),
        ("m", b"PXR-USDC\0\x08", &["a USD", "Blender"]),
        ("m.USDZ", b"PK\x03\x04\0\0", &["a USD"]),
        ("m.xml", b"<?xml version=\"1.0\"?>\n<!-- a > b --><amf>", &["an AMF"]),
        ("m.blend", b"\x28\xb5\x2f\xfd\0\nv \x01", &["a Blender", "GLB"]),
        ("m", b"\x89PNG\r\n\x1a\n\0", &["binary data"]),
        ("m.obj", b"\x64\x86\x03\0\xff\xfe", &["binary data"]),
        ("m.ply", b"\xff\xd8\xff\xe0", &["binary data"]),
    ];
    for (name, bytes, expected) in cases {
        let message = refusal(name, bytes);
        assert_mentions(&message, expected);
        assert!(message.chars().all(|c| c == ' ' || c.is_ascii_graphic()), "{message:?}");
    }
}

#[cfg(unix)]
#[test]
fn no_path_reveals_whether_a_folder_outside_the_root_exists() {
    use std::os::unix::fs::symlink;
    let model = format!("{VERTICES}{FACES}");
    let folder =
        Folder::new().with("root/m.obj", &model).with("root/t.toml", "[image]").with("root/in/own.mtl", "newmtl a");
    symlink("../private", folder.path("root/door")).unwrap();
    symlink("../private/../root", folder.path("root/round")).unwrap();
    symlink("root", folder.path("alias")).unwrap();
    let rooted = Loader::new().with_root(folder.path("root"));
    let outcomes = || {
        let ways = ["../private/../root", "../PRIVATE/../root", "door/../root", "round"];
        let absolute = folder.path("private/../root").to_string_lossy().into_owned();
        let mut outcomes = Vec::new();
        for way in ways.into_iter().chain([absolute.as_str()]) {
            let there = folder.path("root").join(way);
            let loads = [
                rooted.load(there.join("m.obj")),
                rooted.clone().with_template(there.join("t.toml")).load(folder.path("root/m.obj")),
                rooted.load_bytes("a.obj", format!("mtllib {way}/in/own.mtl\n{model}")),
                rooted.load_bytes("a.toml", format!("[[object]]\nmesh = '{way}/m.obj'")),
            ];
            outcomes.extend(loads.map(|load| load.map(|loaded| warnings(&loaded)).map_err(|error| error.to_string())));
        }
        outcomes
    };
    let without = outcomes();
    std::fs::create_dir(folder.path("private")).unwrap();
    assert_eq!(outcomes(), without);

    // The caller's own ways to the root stay open.
    for (root, input) in [("root", "alias"), ("alias", "root/in/.."), ("private/../root", "private/../root")] {
        Loader::new().with_root(folder.path(root)).load(folder.path(input).join("m.obj")).unwrap();
    }
}

#[test]
fn an_archive_is_told_by_what_it_holds() {
    let zip = |names: &[&str]| {
        let model = crate::collada::shaded("");
        crate::print_colors::zip(names.iter().map(|&name| (name, model.as_bytes())))
    };
    for name in ["m.kmz", "m.zip", "m.3mf", "m"] {
        assert_eq!(from_bytes(name, zip(&["doc.kml", "models/a.dae"])).scene.objects.len(), 1, "{name}");
    }
    assert_mentions(&warnings(&from_bytes("m.kmz", zip(&["doc.kml", "a.dae", "b.dae"]))), &["b.dae"]);
    for (names, expected) in [
        (&["doc.kml"][..], "no COLLADA model"),
        (&["a.usdc", "0/a.png"], "a USD"),
        (&["Document.xml", "a.brp"], "a FreeCAD"),
        (&["parts/A.STL"], "open \"parts/A.STL\""),
        (&["_rels/.rels", "xl/workbook.xml"], "as CSV"),
        (&["a.png"], "no model"),
    ] {
        assert_mentions(&refusal("m.zip", zip(names)), &[expected]);
    }
}

#[test]
fn a_binary_stl_from_a_pipe_has_no_count_and_no_name() {
    let mut bytes = binary_stl("OpenSCAD Model\n");
    bytes[80..84].fill(0);
    let loaded = from_bytes("-", bytes);
    assert_eq!(warnings(&loaded), "");
    assert_is_the_wedge(loaded.scene, "streamed");
}

#[test]
fn each_listed_extension_is_either_read_or_refused_by_name() {
    for extension in UNREAD_MODEL_EXTENSIONS {
        assert_mentions(&refusal(&format!("m.{extension}"), "1 2 3\n4 5 6"), &["which softshade does not read"]);
        assert!(!MODEL_EXTENSIONS.contains(extension));
    }
    assert_mentions(&refusal("m.txt", "# vtk DataFile Version 2.0\n1 2 3"), &["a VTK"]);
}
