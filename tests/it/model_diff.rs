//! Diffs of two models, in the library and on the command line.

use glam::DVec3;
use serde_json::json;
use softshade::{Mesh, ModelComparison, Object, Picture, Renderer, Scene, Shape, Transform};

use crate::samples;
use crate::support::*;

fn block(least: [f64; 3], greatest: [f64; 3]) -> Object {
    let (least, greatest) = (DVec3::from(least), DVec3::from(greatest));
    let placed = Transform::IDENTITY.scaled((greatest - least) / 2.0).translated(least.midpoint(greatest));
    Object::new(Shape::Cube.mesh()).with_transform(placed)
}

fn plate() -> Object {
    block([0.0; 3], [100.0, 10.0, 20.0])
}

fn compare<const A: usize, const B: usize>(
    old: [Object; A],
    new: [Object; B],
    tolerance: Option<f64>,
) -> ModelComparison {
    ModelComparison::new(&mut Renderer::new(), &Scene::new(old), &Scene::new(new), tolerance).unwrap()
}

fn revision(name: &str) -> Scene {
    softshade::load(format!("scenes/revisions/{name}.obj")).unwrap().scene
}

#[test]
fn a_subdivided_part_differs_from_itself_nowhere() {
    let part = revision("new").objects.remove(0);
    let positions = Vec::from_iter(part.mesh.positions().map(DVec3::from));
    // Neighbours are cut at different places, which leaves T-junctions; and the order and winding are reversed.
    let mut corners = Vec::new();
    for triangle in part.mesh.triangles() {
        let [a, b, c] = triangle.vertices.map(|vertex| positions[vertex as usize]);
        let (ab, bc, ca) = (a.lerp(b, 0.3), b.lerp(c, 0.5), c.lerp(a, 0.6));
        corners.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca].map(|corner| corner.as_vec3().to_array()));
    }
    corners.reverse();
    let triangles = Vec::from_iter((0..corners.len() as u32 / 3).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]));
    let subdivided = Object::new(Mesh::new(&corners, &triangles).unwrap());

    let askew = Transform::IDENTITY.rotated([10.0, 20.0, 30.0]).scaled([1e-3; 3]).translated([5e4, 0.0, 0.0]);
    for placed in [Transform::IDENTITY, askew] {
        let comparison =
            compare([part.clone().with_transform(placed)], [subdivided.clone().with_transform(placed)], Some(0.0));
        assert!(comparison.matches() && comparison.largest_change_at().is_none(), "{comparison}");
    }
}

#[test]
fn the_change_is_how_far_a_face_moved_and_not_the_height_of_its_wall() {
    let longer = || block([0.0; 3], [100.25, 10.0, 20.0]);
    let grown = compare([plate()], [longer()], Some(0.24));
    assert!((grown.largest_change() - 0.25).abs() < 1e-4, "{grown}");
    assert!((grown.largest_change_at().unwrap()[0] - 100.25).abs() < 1e-4);
    assert_eq!([grown.matches(), grown.has_added(), grown.has_removed()], [false, true, false]);
    assert!(grown.sides().iter().all(|side| side.contains("right")), "{:?}", grown.sides());

    let shrunk = compare([longer()], [plate()], None);
    assert_eq!([shrunk.matches(), shrunk.has_added(), shrunk.has_removed()], [false, false, true]);
    let tolerated = compare([plate()], [longer()], Some(0.26));
    assert!(tolerated.matches() && tolerated.sides().is_empty() && !tolerated.has_added());
    assert_mentions(&tolerated.to_string(), &["is 0.25,", "within the tolerance of 0.26"]);
}

#[test]
fn changes_on_opposite_sides_are_both_shown_in_their_colours() {
    let (above, below) = (block([70.0, 10.0, 8.0], [74.0, 11.0, 12.0]), block([10.0, -2.0, 8.0], [11.0, 0.0, 9.0]));
    let comparison = compare([plate(), above], [plate(), below], None);
    assert!((comparison.largest_change() - 2.0).abs() < 1e-4, "{comparison}");
    let [.., picture] = comparison.pictures(&mut Renderer::new(), [400, 300]).unwrap();
    let without_key = &picture.pixels()[..400 * 270];
    let count = |more: usize, less: usize| {
        without_key.iter().filter(|pixel| pixel[more].saturating_sub(pixel[less]) > 80).count()
    };
    assert!(count(2, 0) > 4 && count(0, 2) > 4 * count(2, 0), "{} blue, {} orange", count(2, 0), count(0, 2));
    for size in [[1, 1], [3, 200], [200, 3]] {
        assert_eq!(comparison.pictures(&mut Renderer::new(), size).unwrap()[0].size(), size);
    }
}

#[test]
fn it_sees_neither_the_inside_nor_materials() {
    let mut glass = glowing([1.0, 0.0, 0.0]);
    glass.opacity = 0.0;
    assert!(compare([plate()], [plate().with_material(glass), block([1.0; 3], [9.0; 3])], Some(0.0)).matches());
}

#[test]
fn a_point_that_moved_is_measured_from_its_middle() {
    let cloud = |x: f32| {
        Object::new(Mesh::builder(&[[0.0; 3], [x, 1.0, 0.0], [9.0, 0.0, 1.0]]).faces([[0], [1], [2]]).build().unwrap())
    };
    assert!((compare([cloud(4.0)], [cloud(4.5)], None).largest_change() - 0.5).abs() < 1e-5);
}

#[test]
fn the_manuals_picture_is_the_commands_on_any_number_of_threads() {
    let mut renderer = Renderer::new();
    let comparison = ModelComparison::new(&mut renderer, &revision("old"), &revision("new"), None).unwrap();
    let [.., picture] = comparison.pictures(&mut renderer, [720, 360]).unwrap();
    softshade::assert_golden(&picture, "docs/model-diff.png");

    let read = |name: &str| std::fs::read(format!("scenes/revisions/{name}.obj")).unwrap();
    let folder = Folder::new().with("old.obj", read("old")).with("new.obj", read("new"));
    let report = folder.json("diff old.obj new.obj -o d.png --size 720x360 --threads 3 --json");
    assert!(Picture::open(folder.path("d.png")).unwrap() == picture);
    assert_eq!(report["sides"], json!(comparison.sides()));
    assert!((report["largest_change"].as_f64().unwrap() - comparison.largest_change()).abs() < 1e-12);
}

/// The wedge, with its end at x = 2 moved.
fn wedge_to(x: &str) -> String {
    samples::ascii_stl().replace("vertex 2e0", &format!("vertex {x}"))
}

#[test]
fn two_files_give_an_exit_status_json_and_a_report() {
    let folder =
        Folder::new().with("a.stl", wedge_to("2")).with("a.ply", samples::ascii_ply()).with("b.stl", wedge_to("2.5"));
    assert_mentions(&String::from_utf8(folder.succeed("diff a.stl a.ply")).unwrap(), &["ok", "from outside"]);
    folder.succeed("diff a.stl b.stl --tolerance 0.6");
    let output = folder.run("diff a.stl b.stl --json --size 96 --report r.html --junit j.xml");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["status"], &report["added"]), (Some(1), &json!("differs"), &json!(true)));
    assert!((report["largest_change"].as_f64().unwrap() - 0.5).abs() < 1e-5);
    let page = String::from_utf8(folder.bytes("r.html")).unwrap();
    assert_mentions(
        &page,
        &["1 model differs", r#"<img alt="expected""#, r#"<img alt="actual""#, r#"<img alt="diff""#],
    );
    assert_mentions(&String::from_utf8(folder.bytes("j.xml")).unwrap(), &[r#"failures="1""#]);
}

#[test]
fn folders_pair_models_by_name_unless_they_hold_pictures() {
    let folder = Folder::new()
        .with("old/same.stl", wedge_to("2"))
        .with("new/same.stl", samples::binary_stl(""))
        .with("old/deep/longer.stl", wedge_to("2"))
        .with("new/deep/longer.stl", wedge_to("3"))
        .with("old/gone.stl", wedge_to("2"))
        .with("out/same.stl.diff.png", "stale");
    let report = folder.json("diff old new -o out --json");
    let statuses = Vec::from_iter(report["models"].as_array().unwrap().iter().map(|model| model["status"].clone()));
    assert_eq!(statuses, ["differs", "missing", "ok"]);
    assert!((report["largest_change"].as_f64().unwrap() - 1.0).abs() < 1e-5 && report["match"] == false);
    let written = ["deep/longer", "gone", "same"].map(|name| folder.path(&format!("out/{name}.stl.diff.png")).exists());
    assert_eq!(written, [true, true, false]);

    let dot = std::fs::read("scenes/dot.png").unwrap();
    let folder = folder.with("old/dot.png", &dot).with("new/dot.png", &dot).with("new/deep/longer.stl", "broken");
    assert_mentions(&String::from_utf8(folder.succeed("diff old new")).unwrap(), &["1 picture matches"]);
    let output = folder.run("diff old new --models");
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&String::from_utf8(output.stdout).unwrap(), &["1 model has an error, 1 is missing, 1 matches"]);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let dot = std::fs::read("scenes/dot.png").unwrap();
    let folder = Folder::new()
        .with("in/a.stl", wedge_to("2"))
        .with("b.stl", wedge_to("2"))
        .with("dot.png", &dot)
        .with("dot.obj", &dot);
    for (arguments, mentions) in [
        ("b.stl dot.png", &["b.stl is a model", "dot.png is a picture"][..]),
        ("b.stl c.stl", &["cannot read c.stl"]),
        ("b.stl b.stl --flip", &["for pictures"]),
        ("b.stl b.stl --tolerance 1mm", &["--tolerance", "units", "1mm"]),
        ("b.stl b.stl --size 0", &["--size"]),
        ("b.stl b.stl -o b.stl", &["will not write"]),
        ("in/a.stl b.stl --root in", &["b.stl"]),
        ("dot.png dot.png --tolerance 0.5", &["--tolerance", "0 to 255"]),
    ] {
        assert_mentions(&folder.fail(&format!("diff {arguments}")), mentions);
    }
    folder.succeed("diff dot.obj dot.png");
}

/// Runs the manual's recipes as they stand, in a repository whose branch changes one model and adds another.
#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn the_recipes_for_git_work() {
    let manual = std::fs::read_to_string("docs/model-diffs.md").unwrap();
    let recipe =
        |heading: &str| manual.split_once(heading).unwrap().1.split("```").nth(1).unwrap().strip_prefix("sh").unwrap();
    let folder = Folder::new().with("repo/parts/a b.stl", wedge_to("2")).with("next.stl", wedge_to("2.5"));
    let command = std::path::Path::new(env!("CARGO_BIN_EXE_softshade")).parent().unwrap();
    let shell = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", script]).current_dir(folder.path("repo")).env_clear().env("HOME", folder.path(""));
        let output =
            shell.env("PATH", format!("{}:{}", command.display(), std::env::var("PATH").unwrap())).output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let history = "git init -q -b main; git config user.name test; git config user.email test@example.com
        git add .; git commit -qm first; git update-ref refs/remotes/origin/main HEAD; git switch -qc change
        cp ../next.stl 'parts/a b.stl'; cp ../next.stl parts/new.stl; git add .; git commit -qm second";
    assert_eq!(shell(history), (Some(0), String::new()));

    let (status, printed) = shell(recipe("## With git difftool"));
    assert_mentions(
        &printed,
        &["differs: material was added; the largest change is 0.5,", "missing: there is no old model"],
    );
    assert_eq!(status, Some(0));
    assert!(["a b", "new"].iter().all(|name| folder.path(&format!("repo/parts/{name}.stl.diff.png")).exists()));

    let (status, printed) = shell(recipe("## In a pull request"));
    assert_mentions(&printed, &["1 model differs, 1 is missing"]);
    assert_eq!(status, Some(0));
    assert_mentions(&String::from_utf8(folder.bytes("repo/changes/report.html")).unwrap(), &["a b.stl"]);
}
