//! FBX, in its text form. ufbx brings the binary one to the same tree.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec3;
use softshade::*;

use crate::compare::{painted, png};
use crate::formats::*;
use crate::samples::*;
use crate::support::*;

const SECOND: i64 = 46_186_158_000;
const MESH: u32 = 1;
const NODE: u32 = 2;
const MATERIAL: u32 = 3;

#[derive(Clone, Default)]
pub struct Fbx {
    settings: String,
    objects: String,
    connections: String,
}

fn array<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

/// From `name=values; name=values`.
fn properties(list: &str) -> String {
    let line = |(name, values): (&str, &str)| format!("P: \"{name}\", \"\", \"\", \"A\",{values}\n");
    format!(
        "Properties70: {{\n{}}}\n",
        String::from_iter(list.split("; ").filter_map(|each| each.split_once('=')).map(line))
    )
}

fn layer(kind: &str, mapping: &str, body: &str) -> String {
    let reference = if kind == "Material" { "IndexToDirect" } else { "Direct" };
    format!(
        "LayerElement{kind}: 0 {{\nMappingInformationType: \"{mapping}\"\nReferenceInformationType: \"{reference}\"\n{body}}}\n"
    )
}

impl Fbx {
    /// In metres, on one node with these properties.
    fn of<const N: usize>(points: &[[f32; 3]], faces: &[[u32; N]], layers: &str, node: &str) -> Self {
        // A face's last corner is complemented.
        let face =
            |face: &[u32; N]| -> [i32; N] { std::array::from_fn(|nth| face[nth] as i32 ^ -i32::from(nth == N - 1)) };
        let mesh = array("Vertices", points.as_flattened()) + &array("PolygonVertexIndex", faces.iter().flat_map(face));
        Self { settings: "UnitScaleFactor=100".into(), ..Self::default() }
            .with(MESH, "Geometry", "Mesh", &(mesh + layers), NODE)
            .with(NODE, "Model", "Mesh", &properties(node), 0)
    }

    fn wedge(node: &str) -> Self {
        Self::of(&POINTS, &QUADS, "", node)
    }

    /// It covers the origin, and lies on the bottom left of its textures.
    fn triangle(layers: &str) -> Self {
        let uvs = layer("UV", "ByPolygonVertex", &array("UV", [0.25; 6]));
        Self::of(&[[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]], &[[0, 1, 2]], &(uvs + layers), "")
    }

    fn object(mut self, id: u32, class: &str, kind: &str, body: &str) -> Self {
        self.objects += &format!("{class}: {id}, \"{class}::{class} {id}\", \"{kind}\" {{\n{body}}}\n");
        self
    }

    fn with(self, id: u32, class: &str, kind: &str, body: &str, parent: u32) -> Self {
        self.object(id, class, kind, body).link(id, parent, "")
    }

    fn link(mut self, child: u32, parent: u32, property: &str) -> Self {
        self.connections += &match property {
            "" => format!("C: \"OO\",{child},{parent}\n"),
            _ => format!("C: \"OP\",{child},{parent}, \"{property}\"\n"),
        };
        self
    }

    /// Puts the mesh's node under a new one.
    fn under(mut self, id: u32, node: &str) -> Self {
        self.connections = self.connections.replace(&format!(",{NODE},0\n"), &format!(",{NODE},{id}\n"));
        self.with(id, "Model", "Null", &properties(node), 0)
    }

    fn material(self, id: u32, list: &str) -> Self {
        self.with(id, "Material", "", &format!("ShadingModel: \"phong\"\n{}", properties(list)), NODE)
    }

    fn texture(self, id: u32, property: &str, name: &str, list: &str) -> Self {
        let body = format!("RelativeFilename: \"{name}\"\n{}", properties(list));
        self.object(id, "Texture", "", &body).link(id, MATERIAL, property)
    }

    fn embedded(self, texture: u32, name: &str, bytes: &[u8]) -> Self {
        let body = format!("RelativeFilename: \"{name}\"\nContent: , \"{}\"\n", BASE64_STANDARD.encode(bytes));
        self.with(texture + 1, "Video", "Clip", &body, texture)
    }

    /// A take from the file's first second to its third, in which one number goes steadily from zero to `end`.
    fn moving(self, target: u32, property: &str, part: &str, end: f32) -> Self {
        let span = properties(&format!("LocalStart={SECOND}; LocalStop={}", 3 * SECOND));
        let keys = array("KeyTime", [SECOND, 3 * SECOND])
            + &array("KeyValueFloat", [0.0, end])
            + &array("KeyAttrFlags", [4])
            + &array("KeyAttrDataFloat", [0; 4])
            + &array("KeyAttrRefCount", [2]);
        self.object(90, "AnimationStack", "", &span)
            .with(91, "AnimationLayer", "", "", 90)
            .with(92, "AnimationCurveNode", "", "", 91)
            .link(92, target, property)
            .object(93, "AnimationCurve", "", &keys)
            .link(93, 92, &format!("d|{part}"))
    }

    /// The last vertex follows a bone that was bound at x = 1, and has these properties now.
    fn skinned(self, bone: &str) -> Self {
        let at = |x| [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
        let cluster = array("Indexes", [2])
            + &array("Weights", [1])
            + &array("Transform", at(-1))
            + &array("TransformLink", at(1));
        self.with(20, "Deformer", "Skin", "", MESH)
            .with(21, "Deformer", "Cluster", &cluster, 20)
            .with(22, "Model", "LimbNode", &properties(bone), 0)
            .link(22, 21, "")
    }

    /// The last vertex goes by one along X, half way, and ends up four along Z.
    fn blended(self, percent: f32) -> Self {
        let shape = |offset: [i32; 3]| array("Indexes", [2]) + &array("Vertices", offset);
        let channel = properties(&format!("DeformPercent={percent}")) + &array("FullWeights", [50, 100]);
        self.with(30, "Deformer", "BlendShape", "", MESH)
            .with(31, "Deformer", "BlendShapeChannel", &channel, 30)
            .with(32, "Geometry", "Shape", &shape([1, 0, 0]), 31)
            .with(33, "Geometry", "Shape", &shape([0, 0, 4]), 31)
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{}}}\n\
            Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n",
            properties(settings)
        )
    }

    #[track_caller]
    fn load(&self) -> Loaded {
        from_bytes("m.fbx", self.text())
    }

    #[track_caller]
    fn first_material(&self) -> Material {
        Material::clone(&self.load().scene.objects[0].materials[0])
    }
}

/// With some of all that is read.
pub fn whole() -> String {
    let normals = layer("Normal", "ByVertice", &array("Normals", [0, 0, 1, 0, 0, 1, 0, 0, 1]));
    let painted = Fbx::triangle(&normals).material(MATERIAL, "DiffuseColor=1,0,0; Opacity=0.5");
    let textured = painted.texture(10, "NormalMap", "t.png", "Scaling=2,1,1").embedded(10, "t.png", &picture(255));
    textured.skinned("Lcl Translation=1,0,0").blended(25.0).moving(22, "Lcl Rotation", "Z", 90.0).text()
}

/// Red at the bottom left.
fn picture(alpha: u8) -> Vec<u8> {
    png(&painted([2, 2], |x, y| if (x, y) == (0, 1) { [255, 0, 0, alpha] } else { [0, 0, 255, 255] }))
}

/// Of the first object, in the scene.
#[track_caller]
fn assert_vertex(loaded: &Loaded, vertex: usize, expected: [f64; 3]) {
    let object = &loaded.scene.objects[0];
    let found = object.transform.apply(object.mesh.positions().nth(vertex).unwrap());
    assert!(DVec3::from(found).distance(expected.into()) < 1e-4, "{found:?} should be {expected:?}");
}

#[test]
fn transforms_compose_through_nodes_the_geometrys_own_and_the_unit() {
    // Each undoes the one within it.
    let mut file = Fbx::wedge("GeometricTranslation=3,0,0; Lcl Rotation=0,0,90; RotationPivot=3,0,0")
        .under(5, "Lcl Translation=0,300,0; Lcl Rotation=0,0,-90; Lcl Scaling=100,100,100");
    file.settings = "UnitScaleFactor=1; UpAxis=2; UpAxisSign=1; FrontAxis=1; FrontAxisSign=-1".into();
    let loaded = file.load();
    assert_eq!((warnings(&loaded).as_str(), loaded.scene.up), ("", [0.0, 0.0, 1.0]));
    assert_eq!(loaded.scene.objects[0].name, "Model 2");
    assert_is_the_wedge(loaded.scene, "a tree");
    assert_is_the_wedge(Fbx::wedge("InheritType=2").under(5, "Lcl Scaling=2,3,4").load().scene, "unscaled");
}

#[test]
fn instances_share_a_mesh_and_hidden_ones_are_left_out() {
    let copy = |file: Fbx, id, parent| file.with(id, "Model", "Mesh", "", parent).link(MESH, id, "");
    let file = copy(Fbx::wedge(""), 5, 0).with(6, "Model", "Null", &properties("Visibility=0"), 0);
    let loaded = copy(file, 7, 6).load();
    assert!(matches!(&loaded.scene.objects[..], [first, second] if first.mesh == second.mesh));
    assert_eq!(loaded.unused, ["hidden or empty mesh \"Model 7\""]);
    assert_mentions(&warnings(&Fbx::wedge("Visibility=0").load()), &["every one is hidden"]);
}

#[test]
fn a_games_helpers_are_left_out_and_listed() {
    let copy = |file: Fbx, id| file.with(id, "Model", "Mesh", "", 0).link(MESH, id, "");
    let text = copy(copy(Fbx::wedge(""), 5), 6).text();
    let text = text.replace("Model 2", "Rock_LOD0").replace("Model 5", "Rock_LOD1").replace("Model 6", "UCX_Rock_01");
    let loaded = from_bytes("m.fbx", text);
    assert_eq!(Vec::from_iter(loaded.scene.objects.iter().map(|object| &object.name)), ["Rock_LOD0"]);
    assert_eq!(loaded.unused, ["coarser level of detail \"Rock_LOD1\"", "collision hull \"UCX_Rock_01\""]);
}

#[test]
fn a_take_reveals_what_is_under_a_hidden_node() {
    let file = Fbx::wedge("").under(5, "Visibility=0; Lcl Translation=9,0,0").with(6, "Model", "Mesh", "", 0);
    let mut loaded = file.link(MESH, 6, "").moving(5, "Visibility", "Visibility", 1.0).load();
    let right = |loaded: &Loaded| loaded.scene.bounds().unwrap()[1][0];
    assert_eq!(right(&loaded), 2.0);
    for (seconds, expected) in [(2.0, 11.0), (0.0, 2.0)] {
        loaded.pose(1, seconds).unwrap();
        assert_eq!((right(&loaded), warnings(&loaded).as_str()), (expected, ""));
    }
}

#[test]
fn faces_have_their_materials_and_corners_their_colours_and_normals() {
    let slots = layer("Material", "ByPolygon", &array("Materials", [2, 0, 0, 0, 0, 0]));
    let file = (3..6).fold(Fbx::of(&POINTS, &QUADS, &slots, ""), |file, id| file.material(id, ""));
    let materials = file.load().scene.objects.remove(0).materials;
    assert_eq!(Vec::from_iter(materials.iter().map(|material| &material.name)), ["Material 3", "Material 5"]);

    let layers = layer("Color", "ByPolygonVertex", &array("Colors", [1.0, 0.4, 0.0, 0.0].repeat(3)))
        + &layer("Normal", "ByPolygonVertex", &array("Normals", [0, 1, 0].repeat(3)));
    for file in [Fbx::triangle(&layers), Fbx::triangle(&layers).skinned("Lcl Translation=1,0,0")] {
        assert_eq!(file.load().scene.objects[0].mesh.vertex_normals().unwrap(), [[0.0, 1.0, 0.0]; 3]);
        assert_eq!(color_of(file.load()), [255, 102, 0, 255]);
    }
}

#[test]
fn a_material_gives_its_colours_and_opacity() {
    let material = |list: &str| Fbx::triangle("").material(MATERIAL, list).first_material();
    let mut expected = Material::matte([0.5, 0.25, 0.0]).with_highlight(Color::grey(0.25), 50.0);
    (expected.name, expected.emission) = ("Material 3".into(), [0.0, 1.0, 0.0].into());
    expected.transparency = Transparency::Opaque;
    let phong = "DiffuseColor=1,0.5,0; DiffuseFactor=0.5; SpecularColor=1,1,1; SpecularFactor=0.25; ShininessExponent=50; EmissiveColor=0,1,0";
    assert_eq!(material(phong), expected);
    for (list, opacity) in [
        ("TransparentColor=0,0,0; TransparencyFactor=1", 1.0),
        ("TransparentColor=0.25,0.25,0.25; TransparencyFactor=1", 0.75),
        ("TransparentColor=1,1,1; TransparencyFactor=0.25", 0.75),
        ("TransparentColor=1,1,1; TransparencyFactor=1", 1.0),
        ("TransparentColor=1,0,0; TransparencyFactor=0.5; Opacity=0.5", 0.5),
        ("Opacity=0", 1.0),
    ] {
        assert_eq!(material(list).opacity, opacity, "{list}");
    }
}

#[test]
fn blenders_materials_are_metallic_roughness() {
    let file = Fbx::triangle("").material(MATERIAL, "DiffuseColor=1,0,0; Shininess=25; ReflectionFactor=0.75");
    let material = |file: Fbx| {
        let creator = "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.0.0 - 5.8.12\"";
        from_bytes("m.fbx", file.text().replace("FBXVersion: 7400", creator)).scene.objects[0].materials[0].clone()
    };
    let plain = material(file.clone());
    assert_eq!((plain.reflection, plain.metallic, plain.roughness), (Reflection::Pbr, 0.75, 0.5));
    let grey = png(&painted([1, 1], |_, _| [51, 51, 51, 255]));
    let mapped = material(file.texture(10, "ShininessExponent", "r.png", "").embedded(10, "r.png", &grey));
    assert_eq!(mapped.roughness, 1.0);
    assert_eq!(mapped.metallic_roughness_map.as_ref().unwrap().picture().pixel(0, 0), [0, 51, 255, 255]);
}

#[test]
fn a_texture_is_embedded_or_found_within_the_root() {
    let textured =
        |name, list| Fbx::triangle("").material(MATERIAL, "DiffuseColor=0,0,0").texture(10, "DiffuseColor", name, list);
    for place in ["in/t.png", "in/m.fbm/t.png", "in/Textures/T.png", "textures/t.png"] {
        let folder = Folder::new().with("in/m.fbx", textured(r"C:\art\t.png", "").text()).with(place, picture(255));
        let loaded = folder.load("in/m.fbx");
        assert_eq!((warnings(&loaded).as_str(), color_of(loaded)), ("", [255, 0, 0, 255]), "{place}");
        let rooted = Loader::new().with_root(folder.path("in")).load(folder.path("in/m.fbx")).unwrap();
        assert_eq!(warnings(&rooted).contains("cannot find the texture"), !place.starts_with("in/"));
    }
    let embedded = |list, bytes: &[u8]| textured("t.png", list).embedded(10, "t.png", bytes);
    assert_eq!(color_of(embedded("Translation=0.5,0,0", &picture(255)).load()), [0, 0, 255, 255]);
    // The alpha counts only where the picture is named for transparency too.
    assert_eq!(color_of(embedded("", &picture(0)).load()), [255, 0, 0, 255]);
    let leaf = embedded("", &picture(0)).texture(12, "TransparentColor", "t.png", "").first_material();
    assert_eq!((leaf.transparency, leaf.opacity, leaf.opacity_map), (Transparency::Blend, 1.0, None));

    let broken = embedded("", b"no picture").texture(12, "ReflectionColor", "sky.png", "");
    assert_mentions(
        &warnings(&broken.load()),
        &["skipped the texture", "t.png", "\"ReflectionColor\" in \"Material 3\""],
    );
    assert_eq!(broken.first_material().diffuse, Material::default().diffuse);
}

#[test]
fn a_take_moves_nodes_from_its_own_start() {
    let file = Fbx::wedge("GeometricTranslation=1,0,0").moving(NODE, "Lcl Rotation", "Z", 360.0);
    let mut loaded = file.object(95, "AnimationStack", "", "").load();
    assert_eq!(loaded.animations, [("AnimationStack 90".into(), 2.0)]);
    // The long way round, which two quaternions could not tell.
    for (seconds, expected) in [(0.5, [0.0, 3.0, 0.0]), (1.5, [0.0, -3.0, 0.0]), (9.0, [3.0, 0.0, 0.0])] {
        loaded.pose(1, seconds).unwrap();
        assert_vertex(&loaded, 1, expected);
    }
}

#[test]
fn a_skin_follows_its_bones_and_leaves_the_rest_with_its_node() {
    let file = Fbx::triangle("").under(5, "Lcl Translation=0,0,2").skinned("Lcl Translation=1,5,0");
    let mut loaded = file.moving(22, "Lcl Rotation", "Z", 180.0).load();
    assert_vertex(&loaded, 2, [0.0, 14.0, 0.0]);
    assert_vertex(&loaded, 0, [-9.0, -9.0, 2.0]);
    loaded.pose(1, 1.0).unwrap();
    assert_vertex(&loaded, 2, [-8.0, 4.0, 0.0]);
    assert_vertex(&loaded, 0, [-9.0, -9.0, 2.0]);
}

#[test]
fn a_blend_shape_passes_through_its_in_betweens() {
    let mut loaded = Fbx::triangle("").blended(25.0).moving(31, "DeformPercent", "DeformPercent", 100.0).load();
    assert_vertex(&loaded, 2, [0.5, 9.0, 0.0]);
    for (seconds, expected) in [(0.0, [0.0, 9.0, 0.0]), (1.0, [1.0, 9.0, 0.0]), (1.5, [0.5, 9.0, 2.0])] {
        loaded.pose(1, seconds).unwrap();
        assert_vertex(&loaded, 2, expected);
    }
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    let text = Fbx::wedge("").text();
    for (bytes, expected) in [
        ("Kaydara FBX Binary  \0\x1a\0".into(), "FBX file"),
        (text[..text.find("PolygonVertexIndex").unwrap()].to_owned(), "cut short"),
        (text.replace("a: 3,2,1", "a: 8,2,1"), "vertex"),
        (text.replace("C: \"OO\",1,2\n", ""), "nothing to draw"),
        ("\0\0\0".into(), "or none at all"),
    ] {
        assert_mentions(&refusal("m.fbx", bytes), &["m.fbx", expected]);
    }
}

#[test]
fn limits_bind_instances_nesting_and_memory() {
    let text = Fbx::wedge("").under(5, "").with(6, "Model", "Mesh", "", 0).link(MESH, 6, "").text();
    for ([triangles, objects, node_depth, bytes], expected) in [
        ([24, 2, 2, 1 << 20], ""),
        ([23, 2, 2, 1 << 20], "triangles"),
        ([24, 1, 2, 1 << 20], "objects"),
        ([24, 2, 1, 1 << 20], "node_depth"),
        ([24, 2, 2, 1000], "unpacked_bytes"),
        ([24, 2, 2, 0], "unpacked_bytes"),
    ] {
        let mut limits = Limits::default();
        (limits.triangles, limits.objects, limits.node_depth, limits.unpacked_bytes) =
            (triangles, objects, node_depth, bytes);
        let refused_for = match Loader::new().with_limits(limits).load_bytes("m.fbx", text.as_str()) {
            Err(Error::TooLarge { limit, .. }) => limit,
            other => other.map(|_| "").unwrap(),
        };
        assert_eq!(refused_for, expected);
    }
}

#[test]
fn factors_scale_maps_and_highlights_are_read_as_exporters_mean_them() {
    let plain = |list: &str| Fbx::triangle("").material(MATERIAL, list);
    let mapped = |list: &str, property: &str| {
        plain(list).texture(10, property, "t.png", "").embedded(10, "t.png", &picture(255)).first_material()
    };
    for (list, level) in [("SpecularFactor=0; ", 0.0), ("SpecularFactor=0.5; ", 0.5), ("", 1.0)] {
        let list = format!("{list}SpecularColor=0,0,0; ShininessExponent=2");
        assert_eq!(mapped(&list, "SpecularColor").specular, Color::grey(level), "{list}");
    }
    assert_eq!(mapped("EmissiveFactor=0", "EmissiveColor").emission, Color::BLACK);
    assert_eq!(
        ["BumpFactor=0", "BumpFactor=0.25", ""].map(|list| mapped(list, "NormalMap").normal_scale),
        [0.0, 0.25, 1.0]
    );
    assert!(mapped("EmissiveColor=1,1,1", "DiffuseColor").emission_map.is_some());
    assert_eq!(mapped("BumpFactor=0.5", "Bump").normal_scale, 0.5);
    let glossy = mapped("SpecularColor=1,1,1; ShininessExponent=20", "ShininessExponent");
    assert_eq!(
        (glossy.reflection, glossy.metallic_roughness_map.unwrap().picture().pixel(0, 0)[1]),
        (Reflection::Pbr, 255)
    );

    assert_eq!(
        plain("SpecularColor=0.9,0.9,0.9; ShininessExponent=25").first_material().specular,
        Color::grey(0.9 / 16.0)
    );
    let black = plain("DiffuseColor=0,0,0; SpecularColor=0.5,0.5,0.5; ShininessExponent=0.25").first_material();
    assert_eq!((black.diffuse, black.specular, black.shininess), (Color::grey(0.01), Color::grey(0.5), 32.0));
}

#[test]
fn transforms_agree_with_ufbxs_own_at_rest_and_in_a_take() {
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..40 {
        let mut node = || {
            let turns = ["Lcl Rotation", "PreRotation", "PostRotation", "GeometricRotation"].map(|name| (name, 180.0));
            let others =
                "Lcl Translation,Lcl Scaling,RotationPivot,RotationOffset,GeometricTranslation,GeometricScaling";
            let mut list = format!(
                "RotationOrder={}; RotationActive={}; InheritType={}",
                random.u8(..6),
                random.u8(..2),
                random.u8(..3)
            );
            let pivots = if list.ends_with('1') { &["ScalingPivot", "ScalingOffset"][..] } else { &[] };
            for (name, most) in others.split(',').chain(pivots.iter().copied()).map(|name| (name, 1.0)).chain(turns) {
                let [x, y, z] = [(); 3].map(|()| most * (0.5 + random.f32()));
                list += &format!("; {name}={x},{y},{z}");
            }
            list
        };
        let file = Fbx::wedge(&node()).under(5, &node()).moving(NODE, "Lcl Rotation", "Y", 120.0);
        let options =
            ufbx::LoadOpts { inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes, ..Default::default() };
        let theirs = ufbx::load_memory(file.text().as_bytes(), options).unwrap();
        let corner = |scene: &ufbx::Scene| {
            let to_world = &scene.meshes[0].element.instances[0].geometry_to_world;
            let ufbx::Vec3 { x, y, z } = ufbx::transform_position(to_world, scene.meshes[0].vertices[6]);
            [x, y, z]
        };
        let mut loaded = file.load();
        assert_vertex(&loaded, 6, corner(&theirs));
        loaded.pose(1, 1.0).unwrap();
        assert_vertex(
            &loaded,
            6,
            corner(&ufbx::evaluate_scene(&theirs, &theirs.anim_stacks[0].anim, 2.0, Default::default()).unwrap()),
        );
    }
}

#[test]
fn the_front_axis_is_turned_to_the_front() {
    // Each file's node has the wedge face the way that the file calls its front.
    for (axes, turn) in [
        ("FrontAxis=2; FrontAxisSign=-1; CoordAxis=0; CoordAxisSign=-1", "0,180,0"),
        ("FrontAxis=0; FrontAxisSign=1; CoordAxis=2; CoordAxisSign=-1", "0,90,0"),
        ("UpAxis=2; UpAxisSign=1; FrontAxis=0; FrontAxisSign=1; CoordAxis=1; CoordAxisSign=1", "0,0,90"),
    ] {
        let mut file = Fbx::wedge(&format!("Lcl Rotation={turn}"));
        file.settings += &format!("; {axes}");
        assert_vertex(&file.load(), 6, POINTS[6].map(f64::from));
    }
}

#[test]
fn blender_writes_the_inverse_of_a_textures_tiling_and_turn() {
    let placement = |creator: &str, list: &str| {
        let file = Fbx::triangle("").material(MATERIAL, "").texture(10, "DiffuseColor", "t.png", list);
        let text = file.embedded(10, "t.png", &picture(255)).text();
        let loaded =
            from_bytes("m.fbx", text.replace("FBXVersion: 7400", &format!("FBXVersion: 7400\nCreator: \"{creator}\"")));
        let transform = loaded.scene.objects[0].materials[0].texture.as_ref().unwrap().transform;
        transform.map(|row| row.map(|part| (part * 1e3).round() / 1e3))
    };
    let expected = [[0.0, -2.0, 0.5], [4.0, 0.0, 0.0]];
    let direct = "Scaling=4,2,1; Rotation=0,0,90; Translation=0.5,0,0";
    assert_eq!(placement("FBX SDK/FBX Plugins version 2020.2", direct), expected);
    assert_eq!(placement("Blender (stable FBX IO) - 2.79 (sub 0) - 3.7.13", direct), expected);
    let inverse = "Scaling=0.25,0.5,1; Rotation=0,0,-1.5707963; Translation=0.5,0,0";
    assert_eq!(placement("Blender (stable FBX IO) - 4.0.0 - 5.8.12", inverse), expected);
}

#[test]
fn a_blend_shape_turns_the_normals_with_the_faces() {
    let normals = layer("Normal", "ByVertice", &array("Normals", [0, 0, 1].repeat(3)));
    // The last vertex rises by 4 over 18.
    let expected = [0.0, -4.0, 18.0];
    let mut posed = Fbx::triangle(&normals).blended(0.0).moving(31, "DeformPercent", "DeformPercent", 100.0).load();
    posed.pose(1, 2.0).unwrap();
    for loaded in [Fbx::triangle(&normals).blended(100.0).load(), posed] {
        let normals = loaded.scene.objects[0].mesh.vertex_normals().unwrap();
        assert!(normals.iter().all(|&normal| angle_between(normal, expected) < 1e-3), "{normals:?}");
    }
}

#[test]
fn a_mesh_whose_faces_are_all_doubled_shows_their_fronts_alone() {
    let cull = |faces: &[[u32; 3]]| Fbx::of(&POINTS, faces, "", "").load().scene.objects[0].cull;
    assert_eq!([cull(&[[0, 1, 2], [1, 0, 2]]), cull(&[[0, 1, 2], [1, 2, 0]])], [Cull::Back, Cull::None]);
}
