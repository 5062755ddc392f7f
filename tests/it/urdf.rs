//! Robots.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use softshade::*;

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";

fn robot(visual: &str) -> String {
    format!("<robot name='r'><link name='a'><visual>{visual}</visual></link></robot>")
}

fn mesh(name: &str) -> String {
    robot(&format!("<geometry><mesh filename='{name}'/></geometry>"))
}

#[test]
fn joints_move_their_links_and_mimics_follow() {
    let mut arm = load("scenes/arm.urdf").unwrap();
    assert_eq!(arm.joints(), [("shoulder", 0.0), ("elbow", 0.0), ("grip", 0.0)]);
    let at_rest = render(&arm.scene);
    arm.set_joints([("elbow", FRAC_PI_2), ("grip", 0.02)]).unwrap();
    let mut arm = Loaded::from_bytes(&arm.to_bytes()).unwrap();
    let place =
        |arm: &Loaded, name: &str| arm.scene.objects.iter().find(|it| it.name == name).unwrap().transform.0.translation;
    assert!(place(&arm, "left").abs_diff_eq(DVec3::new(0.36, 0.03, 0.5), 1e-12));
    assert!(place(&arm, "right").abs_diff_eq(DVec3::new(0.36, -0.03, 0.5), 1e-12));

    arm.apply(Settings::new().parse("joints", "shoulder=90deg, grip_right=-0.04").unwrap()).unwrap();
    assert!(place(&arm, "left").abs_diff_eq(DVec3::new(0.4, 0.05, -0.26), 1e-12));
    assert_mentions(&arm.set_joints([("elbo", 1.0)]).unwrap_err().to_string(), &["\"elbow\""]);
    assert_mentions(&arm.set_joints([("elbow", 45.0)]).unwrap_err().to_string(), &["radians", "45deg"]);
    arm.set_joints(["shoulder", "elbow", "grip"].map(|name| (name, 0.0))).unwrap();
    assert!(render(&arm.scene) == at_rest);
}

#[test]
fn shapes_have_their_sizes_and_origins_turn_about_fixed_axes() {
    for (visual, half) in [
        ("<geometry><box size='2, 4, 6'/></geometry>", [1.0, 2.0, 3.0]),
        ("<geometry><cylinder radius='1' length='6'/></geometry>", [1.0, 1.0, 3.0]),
        ("<geometry><capsule radius='1' length='6'/></geometry>", [1.0, 1.0, 4.0]),
        ("<origin rpy='1.57079632679 0 1.57079632679'/><geometry><box size='2 4 6'/></geometry>", [3.0, 1.0, 2.0]),
        ("<origin quat_xyzw='0 0 1 1'/><geometry><box size='$(optenv SIZE 2 4 6)'/></geometry>", [2.0, 1.0, 3.0]),
    ] {
        let scene = Folder::new().with("r.urdf", robot(visual)).load("r.urdf").scene;
        let [min, max] = scene.bounds().unwrap().map(DVec3::from);
        assert!(max.abs_diff_eq(half.into(), 1e-6) && max.abs_diff_eq(-min, 1e-6), "{visual}: {min} to {max}");
        assert_eq!(scene.up, [0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_material_paints_a_mesh_that_has_none_of_its_own() {
    let visual =
        |name| format!("<visual><geometry><mesh filename='{name}'/></geometry><material name='red'/></visual>");
    let red = "<material name='red'><color rgba='1 0.5 0.5 0.25'/></material>";
    let folder = Folder::new()
        .with(
            "r.urdf",
            format!("<robot><link name='a'>{}{}</link>{red}</robot>", visual("bare.obj"), visual("own.obj")),
        )
        .with("bare.obj", TRIANGLE)
        .with("own.obj", format!("mtllib own.mtl\nusemtl green\n{TRIANGLE}"))
        .with("own.mtl", "newmtl green\nKd 0 1 0");
    let objects = folder.load("r.urdf").scene.objects;
    let [bare, own] = [0, 1].map(|nth| objects[nth].materials.last().unwrap().clone());
    assert_eq!((&*bare.name, bare.opacity, &*own.name), ("red", 0.25, "green"));
    assert!((<[f32; 3]>::from(bare.diffuse)[1] - 0.214).abs() < 1e-3);
}

#[test]
fn packages_are_found_and_nothing_outside_them() {
    for (written, file, is_found) in [
        ("package://bot/parts/a.obj", "src/bot/parts/a.obj", true),
        ("package://renamed/parts/a.obj", "src/bot/parts/a.obj", true),
        ("$(find bot)/parts/a.obj", "src/bot/parts/a.obj", true),
        ("../../parts/A.OBJ", "src/bot/parts/a.obj", true),
        ("package://hand/parts/a.obj", "src/hand/parts/a.obj", true),
        ("package://private/a.obj", "src/private/a.obj", false),
        ("package://bot/../../a.obj", "a.obj", false),
    ] {
        let folder = Folder::new().with("src/bot/package.xml", "").with("src/hand/package.xml", "");
        let folder = folder.with("src/bot/urdf/old/r.urdf", mesh(written)).with(file, TRIANGLE);
        assert_eq!(load(folder.path("src/bot/urdf/old/r.urdf")).is_ok(), is_found, "{written}");
    }
    let bare =
        Folder::new().with("bot/urdf/r.urdf", mesh("package://bot/meshes/a.obj")).with("bot/meshes/a.obj", TRIANGLE);
    assert_eq!(bare.load("bot/urdf/r.urdf").warnings, []);
}

#[test]
fn what_cannot_be_drawn_is_refused_by_its_cause() {
    let joint = |parent, child, inner| {
        format!("<joint name='{child}' type='revolute'><parent link='{parent}'/><child link='{child}'/>{inner}</joint>")
    };
    let pair = |joints: String| format!("<robot><link name='a'/><link name='b'/>{joints}</robot>");
    for (name, text, mention) in [
        (
            "r.urdf.xacro",
            "<robot><xacro:include filename='a'/><link name='a'/></robot>".into(),
            "xacro FILE > robot.urdf",
        ),
        ("r.urdf", robot("<geometry><sphere radius='${r}'/></geometry>"), "xacro FILE > robot.urdf"),
        ("r.urdf", robot("<geometry><sphere radius='big'/></geometry>"), "`radius`"),
        ("r.urdf", mesh("package://bot/a.stl"), "package://bot/a.stl"),
        ("r.urdf", mesh("r.urdf"), "must be a model"),
        ("r.urdf", pair(joint("a", "c", "")), "no link"),
        ("r.urdf", pair(joint("a", "b", "") + &joint("b", "a", "")), "loop"),
        (
            "r.urdf",
            pair(joint("a", "b", "<mimic joint='a'/>") + &joint("b", "a", "<mimic joint='b'/>")),
            "follows itself",
        ),
    ] {
        assert_mentions(&Folder::new().with(name, text).refusal(name), &[name, mention]);
    }
}

#[test]
fn a_damaged_robot_gives_a_scene_or_an_error() {
    let (whole, mut random, mut read) = (std::fs::read("scenes/arm.urdf").unwrap(), fastrand::Rng::with_seed(8), 0);
    for _ in 0..300 {
        let mut bytes = whole.clone();
        *random.choice(&mut bytes).unwrap() = random.choice(*b"09-e<>\" $").unwrap();
        read += usize::from(
            Loader::new().load_bytes("r.urdf", bytes).is_ok_and(|mut arm| arm.set_joints([("grip", 1.0)]).is_ok()),
        );
    }
    assert!((30..300).contains(&read), "{read}");
}
