//! COLLADA.

use softshade::*;

use crate::compare::{painted, png};
use crate::formats::*;
use crate::samples::*;
use crate::support::*;

const VERTEX: &str = r##"<input semantic="VERTEX" source="#v" offset="0"/>"##;
const INSTANCE: &str = r##"<instance_geometry url="#g"/>"##;

fn words<T: ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|number| number.to_string() + " ").collect()
}

fn source(id: &str, stride: usize, numbers: &str) -> String {
    format!(
        r##"<source id="{id}"><float_array id="{id}-a">{numbers}</float_array><technique_common><accessor source="#{id}-a" stride="{stride}"/></technique_common></source>"##
    )
}

/// `mesh` follows the positions, and `libraries` the mesh.
fn document(positions: &str, mesh: &str, libraries: &str, nodes: &str) -> String {
    let positions = source("p", 3, positions);
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset></asset>
<library_geometries><geometry id="g"><mesh>{positions}<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{mesh}</mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"##
    )
}

fn polylist() -> String {
    format!("<polylist>{VERTEX}<vcount>4 4 4 4 4 4</vcount><p>{}</p></polylist>", words(QUADS.as_flattened()))
}

fn wedge_in(libraries: &str, nodes: &str) -> String {
    document(&words(POINTS.as_flattened()), &polylist(), libraries, nodes)
}

fn wedge() -> String {
    wedge_in("", &format!("<node>{INSTANCE}</node>"))
}

/// A triangle over the origin, whose second set of coordinates is on the bottom left of `t.png`.
pub fn shaded(shader: &str) -> String {
    let mesh = format!(
        r##"{}<triangles material="paint">{VERTEX}<input semantic="TEXCOORD" source="#uv" offset="1" set="0"/>
<input semantic="TEXCOORD" source="#uv" offset="2" set="1"/><p>0 0 1 1 0 1 2 0 1</p></triangles>"##,
        source("uv", 2, "0.75 0.75 0.25 0.25")
    );
    let libraries = format!(
        r##"<library_images><image id="i"><init_from>t.png</init_from></image></library_images>
<library_materials><material id="g" name="Red &amp; rough"><instance_effect url="#e"/></material></library_materials>
<library_effects><effect id="e"><profile_COMMON><newparam sid="tint"><float4>0 1 0 1</float4></newparam>
<newparam sid="surface"><surface><init_from>i</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source><wrap_t>CLAMP</wrap_t></sampler2D></newparam>
<technique>{shader}</technique></profile_COMMON></effect></library_effects>"##
    );
    let node = r##"<node><rotate>0 0 1 0</rotate><instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="paint" target="#g">
<bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="1"/></instance_material></technique_common></bind_material></instance_geometry></node>"##;
    document("-9 -9 0 9 -9 0 0 9 0", &mesh, &libraries, node)
}

pub const TEXTURED: &str = r#"<lambert><diffuse><texture texture="sampler" texcoord="UV"/></diffuse></lambert>"#;

/// With some of all that is read.
pub fn whole() -> String {
    let more = format!(
        r##"{}<polygons>{VERTEX}<input semantic="COLOR" source="#c" offset="0"/><ph><p>0 1 2</p><h>3 4 5</h></ph></polygons>
<polylist>{VERTEX}<input semantic="NORMAL" source="#c" offset="0"/><vcount>4</vcount><p>0 1 2 3</p></polylist>
<tristrips>{VERTEX}<p>0 1 2 3</p></tristrips><lines>{VERTEX}<p>0 1</p></lines></mesh>"##,
        source("c", 3, &"1 0 0 ".repeat(6))
    );
    let nodes = r##"<node id="n"><lookat>1 2 3 0 2 3 0 1 0</lookat><scale>1 2 1</scale><instance_controller url="#k"/></node>
<node><matrix>1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1</matrix><instance_node url="#n"/></node></visual_scene>"##;
    shaded(TEXTURED)
        .replace("0 9 0", "0 9 0 -1 -1 0 1 -1 0 0 1 0")
        .replace("</mesh>", &more)
        .replace("</visual_scene>", nodes)
        .replace("<asset>", r##"<controller id="k"><morph source="#g"/></controller><asset><unit meter="0.1"/>"##)
        .replace(
            "</lambert>",
            "<emission><color>1 0 0 1</color></emission><transparency><float>0.5</float></transparency></lambert>",
        )
}

/// Red at the bottom left.
pub fn picture() -> Vec<u8> {
    png(&painted([2, 2], |x, y| if (x, y) == (0, 1) { [255, 0, 0, 255] } else { [0, 0, 255, 255] }))
}

#[track_caller]
fn assert_reads_as_the_wedge(text: String, case: &str) {
    let loaded = from_bytes("m.dae", text);
    assert_eq!(warnings(&loaded), "", "{case}");
    assert_is_the_wedge(loaded.scene, case);
}

#[test]
fn every_kind_of_polygon_gives_the_same_solid() {
    let each = |kind: &str, order: [usize; 4]| {
        let lists = QUADS.map(|quad| format!("<p>{}</p>", words(order.map(|nth| quad[nth])))).concat();
        format!("<{kind}>{VERTEX}{lists}</{kind}>")
    };
    let after_normals = words(triangles().as_flattened().iter().flat_map(|&vertex| [0, vertex]));
    for mesh in [
        polylist(),
        each("polygons", [0, 1, 2, 3]),
        each("trifans", [0, 1, 2, 3]),
        each("tristrips", [0, 1, 3, 2]),
        format!(
            r#"<triangles/><triangles><input semantic="TEXTANGENT" offset="0"/>{}<p>{after_normals}</p></triangles>"#,
            VERTEX.replace('0', "1")
        ),
    ] {
        assert_reads_as_the_wedge(wedge().replace(&polylist(), &mesh), &mesh);
    }
    let lines = format!("<lines>{VERTEX}<p>0 1 2 3</p></lines><linestrips>{VERTEX}<p>4 5 6</p></linestrips>");
    let mesh = from_bytes("m.dae", wedge().replace(&polylist(), &lines)).scene.objects.remove(0).mesh;
    assert_eq!(Vec::from_iter(mesh.lines()), [[0, 1], [2, 3], [4, 5], [5, 6]]);
}

#[test]
fn a_polygon_keeps_its_hole_and_its_winding() {
    let mesh = format!("<polygons>{VERTEX}<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph></polygons>");
    let positions = "-3 -3 0 3 -3 0 3 3 0 -3 3 0 -1 -1 0 1 -1 0 1 1 0 -1 1 0";
    let mut objects = from_bytes("m.dae", document(positions, &mesh, "", INSTANCE)).scene.objects;
    objects[0].cull = Cull::Back;
    let ids = Renderer::new().faces(&flat_view([8, 8], objects));
    assert_eq!(ids.iter().filter(|&&id| id != 0).count(), 6 * 6 - 2 * 2);
}

#[test]
fn it_reads_as_programs_write_it() {
    let text = wedge();
    let padded = source("p", 4, &words(POINTS.iter().flat_map(|&[x, y, z]| [9.0, x, y, z]))).replace(
        "stride=\"4\"/>",
        r#"stride="4" count="99"><param/><param name="X"/><param name="Y"/><param name="Z"/></accessor>"#,
    );
    for (case, text) in [
        ("a byte order mark, comments and CRLF", format!("\u{feff}{}", text.replace('\n', "<!-- - -->\r\n"))),
        ("decimal commas", text.replace("1.5", "1,5")),
        ("a comment and CDATA within numbers", text.replace("<p>3 2 ", "<p>3 <!-- --><![CDATA[2]]>&#32;")),
        ("an unnamed param, and a wrong count", text.replace(&source("p", 3, &words(POINTS.as_flattened())), &padded)),
        ("a prefix", text.replace("<node>", "<c:node name='R&D'>").replace("</node>", "</c:node>")),
        ("no <scene>", text.replace(r##"<instance_visual_scene url="#s"/>"##, "")),
        ("no visual scene", text.replace("library_visual_scenes", "extra").replace("id=\"s\"", "")),
    ] {
        assert_reads_as_the_wedge(text, case);
    }
}

#[test]
fn transforms_compose_through_nodes_instances_and_the_unit() {
    // Each node undoes the one within it.
    let library = format!(
        r#"<library_nodes><node id="n" name="arm"><translate>3 0 0</translate><rotate>0 0 2 90</rotate><scale>2 1 1</scale>{INSTANCE}</node></library_nodes>"#
    );
    let undo = "<matrix>0 500 0 0  -1000 0 0 3000  0 0 1000 0  0 0 0 1</matrix><instance_node url='#n'/>";
    let text = wedge_in(&library, &format!("<node>{undo}</node>"))
        .replace("<asset>", "<asset><unit meter='0.001'/><up_axis> Z_UP </up_axis>");
    let scene = from_bytes("m.dae", text.clone()).scene;
    assert_eq!((scene.up, scene.objects[0].name.as_str()), ([0.0, 0.0, 1.0], "arm"));
    assert_reads_as_the_wedge(text, "a tree");

    let turned = "<node><lookat>1 2 3  0 2 3  0 1 0</lookat><instance_node url='#n'/></node>";
    let objects = from_bytes("m.dae", wedge_in(&library, &format!("<node>{undo}</node>{turned}"))).scene.objects;
    assert!(objects[0].mesh == objects[1].mesh);
    assert_eq!(objects[1].transform.apply([0.0; 3]), [1.0, 2.0, 0.0]);
}

/// Of each object, in the scene.
fn first_vertices(loaded: &Loaded) -> Vec<[f64; 3]> {
    let first = |object: &Object| object.transform.apply(object.mesh.positions().next().unwrap());
    loaded.scene.objects.iter().map(first).collect()
}

/// A triangle whose first vertex is (1, 0, 0), and a geometry `up` with that one higher by 4.
fn controlled(controllers: &str, nodes: &str) -> Loaded {
    let up = source("q", 3, "1 0 4 0 1 0 0 0 0");
    let libraries = format!(
        r##"<library_geometries><geometry id="up"><mesh>{up}<vertices><input semantic="POSITION" source="#q"/></vertices></mesh></geometry>
</library_geometries><library_controllers>{controllers}</library_controllers>"##
    );
    let mesh = format!("<triangles>{VERTEX}<p>0 1 2</p></triangles>");
    from_bytes("m.dae", document("1 0 0 0 1 0 0 0 0", &mesh, &libraries, nodes))
}

fn morph(method: &str) -> String {
    format!(
        r##"<controller id="m"><morph source="#g" method="{method}"><source id="t"><IDREF_array>up</IDREF_array></source>{}
<targets><input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#mw"/></targets></morph></controller>"##,
        source("mw", 1, "0.25")
    )
}

#[test]
fn a_morph_has_its_weights_and_its_nodes_place() {
    let node = "<node><translate>0 7 0</translate><instance_controller url='#m'/></node>";
    assert_eq!(first_vertices(&controlled(&morph("NORMALIZED"), node)), [[1.0, 7.0, 1.0]]);
    assert_eq!(first_vertices(&controlled(&morph("RELATIVE"), node)), [[1.25, 7.0, 1.0]]);
}

#[test]
fn a_skin_is_placed_by_the_joints_of_its_own_skeleton_and_not_by_its_node() {
    let shift = |x: i32| format!("1 0 0 {x}  0 1 0 0  0 0 1 0  0 0 0 1");
    // The first vertex is half with the joint, and half with the bind shape.
    let skin = format!(
        r##"<controller id="c"><skin source="#m"><bind_shape_matrix>{}</bind_shape_matrix>
<source id="j"><Name_array>arm</Name_array></source>{}{}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
<vertex_weights><input semantic="JOINT" source="#j" offset="0"/><input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>2 1 0</vcount><v>0 0 -1 0 0 0</v></vertex_weights></skin></controller>"##,
        shift(5),
        source("b", 16, &shift(-2)),
        source("w", 1, "0.5")
    );
    let figure = |id: &str, pose: &str| {
        format!(
            "<node>{pose}<node id='{id}' sid='arm'><translate>2 0 0</translate></node>\
            <node><scale>9 9 9</scale><instance_controller url='#c'><skeleton>#{id}</skeleton></instance_controller></node></node>"
        )
    };
    let (controllers, nodes) = (morph("") + &skin, figure("a", "") + &figure("b", "<rotate>0 0 1 90</rotate>"));
    let loaded = controlled(&controllers, &nodes);
    assert_eq!((warnings(&loaded).as_str(), first_vertices(&loaded)), ("", vec![[6.0, 0.0, 1.0], [3.0, 3.0, 1.0]]));
    let boneless = controlled(&controllers, "<node><scale>9 9 9</scale><instance_controller url='#c'/></node>");
    assert_eq!(first_vertices(&boneless), [[6.0, 0.0, 1.0]]);
    assert_mentions(&warnings(&boneless), &["cannot find", "joint \"arm\""]);
}

#[test]
fn a_skew_shifts_along_one_axis_until_the_other_has_turned() {
    let loaded = controlled("", &format!("<node><skew>45 1 0 0 0 2 0</skew>{INSTANCE}</node>"));
    crate::animation::assert_near(first_vertices(&loaded)[0], [1.0, 1.0, 0.0]);
}

#[test]
fn hidden_nodes_and_a_games_helpers_are_left_out() {
    let hidden = "<extra><technique profile='MAYA'><visibility>0</visibility></technique></extra>";
    let nodes = ["Rock_LOD0", "Rock_LOD1", "UCX_Rock"].map(|name| format!("<node name='{name}'>{INSTANCE}</node>"));
    let nodes = format!("{}<node><node name='Moss'>{INSTANCE}</node>{hidden}</node>", nodes.concat());
    let loaded = from_bytes("m.dae", wedge_in("", &nodes));
    assert_eq!(Vec::from_iter(loaded.scene.objects.iter().map(|object| &object.name)), ["Rock_LOD0"]);
    assert_eq!(
        loaded.unused,
        ["coarser level of detail \"Rock_LOD1\"", "collision hull \"UCX_Rock\"", "hidden node \"Moss\""]
    );
}

#[test]
fn corners_have_their_own_colours_and_normals() {
    let inputs =
        r##"<input semantic="COLOR" source="#c" offset="1"/><input semantic="NORMAL" source="#n" offset="1"/>"##;
    let sources = source("c", 3, "0 0 0 1 0.4 0") + &source("n", 3, "1 0 0 0 1 0");
    let mesh = format!("{sources}<triangles>{VERTEX}{inputs}<p>0 1 1 1 2 1</p></triangles>");
    let loaded = from_bytes("m.dae", document("-9 -9 0 9 -9 0 0 9 0", &mesh, "", INSTANCE));
    assert_eq!(loaded.scene.objects[0].mesh.vertex_normals().unwrap(), [[0.0, 1.0, 0.0]; 3]);
    assert_eq!(color_of(loaded), [255, 102, 0, 255]);
}

#[test]
fn an_archive_brings_its_own_textures() {
    use std::io::Write;
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("other.dae", wedge().into_bytes()),
        ("t.png", Vec::new()),
        ("manifest.xml", b"<dae_root>./In/my%20model.dae#s</dae_root>".into()),
        ("In/my model.dae", shaded(TEXTURED).into()),
        ("In/T.png", picture()),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    assert_eq!(color_of(from_bytes("m.zae", zip.finish().unwrap().into_inner())), [255, 0, 0, 255]);
}

#[test]
fn a_broken_part_that_is_not_geometry_is_a_warning_by_name() {
    for (from, to, expected) in [
        ("target=\"#g\"", "target=\"#lost\"", "material \"#lost\""),
        ("profile_COMMON", "profile_GLSL", "effect \"#e\""),
        ("<image id=\"i\"", "<image id=\"j\"", "image \"sampler\""),
        ("<node>", "<node><instance_node url='parts.dae#arm'/>", "\"parts.dae#arm\" (in another file)"),
        ("2 0 1</p>", "2 0 7</p>", "texture coordinate"),
    ] {
        assert_mentions(&warnings(&from_bytes("m.dae", shaded(TEXTURED).replace(from, to))), &[expected]);
    }
    let with_light = wedge_in("<library_lights><light name='Sun'/></library_lights>", INSTANCE);
    assert_eq!(from_bytes("m.dae", with_light).unused, ["light \"Sun\""]);
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    for (from, to, expected) in [
        ("<p>3 2", "<p>8 2", &["m.dae:4:", "vertex 8"][..]),
        ("<p>3 2", "<p>x 2", &["m.dae:4:", "\"x\""]),
        ("<vcount>4", "<vcount>4000000000", &["m.dae:4:", "4000000020 corners", "lists 24"]),
        ("offset=\"0\"", "offset=\"4000000000\"", &["m.dae:4:", "each corner takes"]),
        ("source=\"#p\"", "source=\"#q\"", &["m.dae:3:", "\"#q\""]),
        ("<node>", "<node><matrix>1 0 0</matrix>", &["m.dae:5:", "<matrix>", "3 numbers"]),
        ("<node>", "<node id='n'><instance_node url='#n'/>", &["within itself"]),
        ("<asset>", &"<extra>".repeat(99), &["more than 64 deep"]),
        ("</node>", "", &["m.dae:5:", "XML"]),
        ("</COLLADA>", "", &["cut short"]),
        ("COLLADA", "sdf", &["not a COLLADA", "sdf"]),
        (INSTANCE, "", &["nothing to draw"]),
    ] {
        assert_mentions(&refusal("m.dae", wedge().replace(from, to)), expected);
    }
}

#[test]
fn limits_bind_instances_and_nesting() {
    let doubling = |levels: usize, leaf: &str| {
        let level =
            |n: usize| format!("<node id='n{n}'>{}</node>", format!("<instance_node url='#n{}'/>", n + 1).repeat(2));
        let nodes: String = (0..levels).map(level).collect();
        wedge_in(
            &format!("<library_nodes>{nodes}<node id='n{levels}'>{leaf}</node></library_nodes>"),
            "<instance_node url='#n0'/>",
        )
    };
    let refused_for = |text: &str, [triangles, objects, node_depth]: [u64; 3]| {
        let mut limits = Limits::default();
        (limits.triangles, limits.objects, limits.node_depth) = (triangles, objects, node_depth);
        match Loader::new().with_limits(limits).load_bytes("m.dae", text) {
            Err(Error::TooLarge { limit, .. }) => limit,
            other => other.map(|_| "").unwrap(),
        }
    };
    for (limits, expected) in
        [([96, 8, 4], ""), ([95, 8, 4], "triangles"), ([96, 7, 4], "objects"), ([96, 8, 3], "node_depth")]
    {
        assert_eq!(refused_for(&doubling(3, INSTANCE), limits), expected);
    }
    assert_eq!(refused_for(&doubling(60, ""), [96, 1000, 100]), "objects");
    let deep = wedge_in("", &("<node>".repeat(50_000) + INSTANCE + &"</node>".repeat(50_000)));
    assert_eq!([1024, 50_000].map(|depth| refused_for(&deep, [12, 1, depth])), ["node_depth", ""]);
}

#[test]
fn faces_that_are_doubled_back_to_back_show_one_side_at_a_time() {
    let glass = shaded(
        "<lambert><emission><color>1 0 0 1</color></emission><diffuse><color>0 0 0 1</color></diffuse><transparency><float>0.5</float></transparency></lambert>",
    );
    let with = |symbol: &str, corners: &str| {
        let faces = format!("<triangles material='{symbol}'>{VERTEX}<p>{corners}</p></triangles></mesh>");
        glass.replace("</mesh>", &faces).replace("0 9 0", "0 9 0 0 9 0 9 9 0 9 8 0")
    };
    let seen_from = |z: f64, text: String| {
        let mut scene = flat_view([4, 4], from_bytes("m.dae", text).scene.objects);
        scene.camera.position = Some([0.0, 0.0, z]);
        middle(&render(&scene))
    };
    // On its own, and then beside a face that has no double.
    for corners in ["3 1 0", "1 0 3  3 4 5"] {
        [9.0, -9.0].into_iter().for_each(|z| assert_pixel(seen_from(z, with("paint", corners)), [0.5, 0.0, 0.0]));
    }
    assert_pixel(seen_from(9.0, with("plain", "3 1 0")), [0.5, 0.0, 0.0]);
    assert!(seen_from(-9.0, with("plain", "3 1 0"))[2] > 0);
    assert_eq!(from_bytes("m.dae", wedge()).scene.objects[0].cull, Cull::None);
}

#[test]
fn text_is_in_the_encoding_that_it_declares() {
    for (label, name, bytes) in
        [("ISO-8859-1", "café", &b"caf\xe9"[..]), ("Shift_JIS", "木", b"\x96\xd8"), ("utf-16", "é", b"\xc3\xa9")]
    {
        let text = shaded(TEXTURED).replace("\"1.0\"?>", &format!("\"1.0\" encoding=\"{label}\"?>"));
        let (before, after) = text.split_once("t.png").unwrap();
        let file = [before.as_bytes(), bytes, b".png", after.as_bytes()].concat();
        let loaded = Folder::new().with("m.dae", file).with(&format!("{name}.png"), picture()).load("m.dae");
        assert_eq!((warnings(&loaded).as_str(), color_of(loaded)), ("", [255, 0, 0, 255]), "{label}");
    }
}

#[test]
fn each_pose_of_a_shared_geometry_counts_as_unpacked() {
    let geometry = format!("<triangles>{VERTEX}<p>0 1 2</p></triangles><extra>{}</extra>", "x".repeat(1 << 16));
    let skin = "<library_controllers><controller id='c'><skin source='#g'/></controller></library_controllers>";
    let mut limits = Limits::default();
    limits.unpacked_bytes = 1 << 20;
    let loads = |count: usize| {
        let text = document("1 0 0 0 1 0 0 0 0", &geometry, skin, &"<instance_controller url='#c'/>".repeat(count));
        !matches!(Loader::new().with_limits(limits).load_bytes("m.dae", text), Err(Error::TooLarge { .. }))
    };
    assert_eq!([loads(8), loads(32)], [true, false]);
}
