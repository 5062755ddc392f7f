//! Diffs of two models, in the library and on the command line.

use glam::DVec3;
use serde_json::json;
use softshade::{Mesh, ModelComparison, Object, Picture, Renderer, Scene, Shape, Transform, Unit};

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
    let [blue, orange] = added_and_removed(&comparison);
    assert!(blue > 4 && orange > 4 * blue, "{blue} blue, {orange} orange");
    for size in [[1, 1], [3, 200], [200, 3]] {
        assert_eq!(comparison.pictures(&mut Renderer::new(), size).unwrap()[0].size(), size);
    }
}

#[test]
fn materials_are_no_change() {
    let mut glass = glowing([1.0, 0.0, 0.0]);
    glass.opacity = 0.0;
    assert!(compare([plate()], [plate().with_material(glass)], Some(0.0)).matches());
}

/// How many pixels are blue, and how many orange, outside the key and the close-up.
fn added_and_removed(comparison: &ModelComparison) -> [usize; 2] {
    let [.., picture] = comparison.pictures(&mut Renderer::new(), [400, 300]).unwrap();
    let [first, last] = comparison.close_up([400, 300]).unwrap_or([[400, 300]; 2]);
    let places = (0..270).flat_map(|y| (0..400).map(move |x| [x, y]));
    let sides = places.filter(|place| !(0..2).all(|axis| (first[axis]..=last[axis]).contains(&place[axis])));
    let pixels = Vec::from_iter(sides.map(|[x, y]| picture.pixel(x, y)));
    [[2, 0], [0, 2]].map(|[more, less]| pixels.iter().filter(|it| it[more].saturating_sub(it[less]) > 80).count())
}

/// A cube of this half size around the origin, wound as a cavity's walls are.
fn cavity(half: f64) -> Object {
    let cube = Shape::Cube.mesh();
    let positions = Vec::from_iter(cube.positions().map(|position| position.map(|part| part * half)));
    let turned = cube.triangles().map(|triangle| [2, 1, 0].map(|corner| triangle.vertices[corner]));
    Object::new(Mesh::builder_f64(&positions).faces(turned).build().unwrap())
}

#[test]
fn a_changed_cavity_is_found_and_shows_through_the_shell() {
    let shell = || block([-10.0; 3], [10.0; 3]);
    let widened = compare([shell(), cavity(4.0)], [shell(), cavity(5.0)], None);
    assert!((widened.largest_change() - 3.0_f64.sqrt()).abs() < 1e-9, "{widened}");
    assert_eq!([widened.has_added(), widened.has_removed(), widened.has_hidden()], [false, true, true]);
    assert_mentions(&widened.to_string(), &["removed inside"]);
    assert!(matches!(added_and_removed(&widened), [0, (3000..)]));
    assert!(matches!(added_and_removed(&compare([shell(), cavity(4.0)], [shell()], None)), [(2000..), 0]));
}

/// A disc of radius 50 from z = 0 to 2, in so many sectors, with a bore of this radius.
fn disc(sectors: u32, bore: f64) -> Object {
    let ring = |nth: u32| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(nth) / f64::from(sectors)).sin_cos();
        [(bore, 0.0), (50.0, 0.0), (50.0, 2.0), (bore, 2.0)].map(|(radius, z)| [radius * cos, radius * sin, z])
    };
    let walls = if bore > 0.0 { 4 } else { 3 };
    let quads = (0..sectors).flat_map(|nth| {
        let (this, next) = (4 * nth, 4 * ((nth + 1) % sectors));
        (0..walls).map(move |wall| [this + wall, next + wall, next + (wall + 1) % 4, this + (wall + 1) % 4])
    });
    Object::new(Mesh::builder_f64(&Vec::from_iter((0..sectors).flat_map(ring))).faces(quads).build().unwrap())
}

#[test]
fn a_pin_hole_is_half_the_plate_deep_and_is_marked() {
    let pierced = compare([disc(64, 0.0)], [disc(64, 0.01)], Some(0.1));
    assert!((pierced.largest_change() - 1.0).abs() <= 1e-4 && pierced.has_removed(), "{pierced}");
    assert!(matches!(added_and_removed(&pierced), [0, (4..)]));
}

#[test]
fn finer_facets_move_by_the_sagitta() {
    let finer = compare([disc(100, 0.0)], [disc(200, 0.0)], None);
    let sagitta = 50.0 * (1.0 - (std::f64::consts::PI / 100.0).cos());
    assert!((finer.largest_change() - sagitta).abs() < 1e-5, "{finer}");
}

#[test]
fn a_tenth_of_a_millimetre_on_a_beam_of_twelve_metres_is_found() {
    let beam = |width: f64, turn: [f64; 3]| {
        let beam = block([0.0, -width / 2.0, -100.0], [12000.0, width / 2.0, 100.0]);
        beam.clone().with_transform(beam.transform.rotated(turn))
    };
    for (tolerance, turn) in [(None, [0.0; 3]), (None, [10.0, 20.0, 30.0]), (Some(0.01), [0.0; 3])] {
        let wider = compare([beam(100.0, turn)], [beam(100.1, turn)], tolerance);
        assert!(!wider.matches() && (wider.largest_change() - 0.05).abs() < 1e-9, "{wider}");
        assert!(added_and_removed(&wider)[0] > 100);
    }
    assert!(compare([beam(100.0, [0.0; 3])], [beam(100.1, [0.0; 3])], Some(0.05)).matches());
}

#[test]
fn a_far_speck_changes_neither_the_tolerance_nor_the_picture() {
    let (speck, longer) = (|| block([2e6; 3], [2e6 + 0.1; 3]), || block([0.0; 3], [100.25, 10.0, 20.0]));
    let (plain, specked) =
        (compare([plate()], [longer()], None), compare([plate(), speck()], [longer(), speck()], None));
    assert_eq!(plain.to_string(), specked.to_string());
    assert_eq!(added_and_removed(&plain), added_and_removed(&specked));
    assert!(added_and_removed(&compare([plate(), speck()], [plate()], None))[1] > 0);
}

#[test]
fn an_interrupt_ends_it() {
    let interrupt = softshade::Interrupt::default();
    let mut renderer = Renderer::new().with_interrupt(interrupt.clone());
    interrupt.raise();
    let stopped = ModelComparison::new(&mut renderer, &revision("old"), &revision("new"), None);
    assert!(matches!(stopped, Err(softshade::Error::Interrupted)));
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
    assert_mentions(
        &String::from_utf8(folder.succeed("diff a.stl a.ply")).unwrap(),
        &["ok: the surfaces are the same"],
    );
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
fn folders_pair_models_by_name() {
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

    let folder = folder.with("old/dot.png", "broken").with("new/deep/longer.stl", "broken");
    let output = folder.run("diff old new --models");
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&String::from_utf8(output.stdout).unwrap(), &["1 model has an error, 1 is missing, 1 matches"]);
}

#[test]
fn folders_of_pictures_and_models_have_both_compared() {
    let (dot, checks) = (std::fs::read("scenes/dot.png").unwrap(), std::fs::read("scenes/checks.png").unwrap());
    let folder = Folder::new().with("old/a.png", &dot).with("new/a.png", &dot);
    let folder = folder.with("old/a.stl", wedge_to("2")).with("new/a.stl", wedge_to("2.5"));
    let status = |folder: &Folder, options: &str| folder.run(&format!("diff old new{options}")).status.code().unwrap();
    // A whole number counts levels, and must not let a model pass.
    assert_eq!(
        ["", " --tolerance 1", " --tolerance 1.0", " --flip"].map(|options| status(&folder, options)),
        [1, 1, 0, 1]
    );
    let report = folder.json("diff old new --json");
    assert_eq!((&report["pictures"][0]["status"], &report["models"][0]["status"]), (&json!("ok"), &json!("differs")));
    let folder = folder.with("new/a.png", checks);
    assert_eq!([" --tolerance 0.6", " --tolerance 0.6 --models"].map(|options| status(&folder, options)), [1, 0]);
}

#[test]
fn a_file_that_changed_and_cannot_be_read_is_no_pass() {
    let outcome = |name: &str, old: &str, new: Option<&str>| {
        let folder = Folder::new().with("old/a.stl", wedge_to("2")).with("new/a.stl", wedge_to("2"));
        let folder =
            new.iter().fold(folder.with(&format!("old/{name}"), old), |it, new| it.with(&format!("new/{name}"), new));
        let output = folder.run("diff old new");
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap().contains(name))
    };
    assert_eq!(outcome("b.sldprt", "one", Some("two")), (2, true));
    assert_eq!(outcome("b.prt.7", "one", Some("two")), (2, true));
    assert_eq!(outcome("b.sldprt", "one", Some("one")), (0, true));
    assert_eq!(outcome("b.sldprt", "one", None), (1, true));
    assert_eq!(outcome("README.md", "one", Some("two")), (0, true));
    assert_eq!(outcome("notes.txt", "one", Some("two")), (0, true));
    let points = "x,y,z\n0,0,0\n1,2,3\n";
    assert_eq!(outcome("scan.csv", points, Some(&points.replace('3', "4"))), (1, true));
    assert_eq!(outcome("scan.csv", points, None), (1, true));
    assert_eq!(outcome("scan.csv", points, Some("lost")), (2, true));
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

#[test]
fn the_order_of_a_files_vertices_is_no_change() {
    let tetrahedron = "v 0 0 0\nv 9 9 9\nv 1 0 0\nv 0 2 0\nv 0 0 3\n";
    let folder = Folder::new()
        .with("a.obj", format!("{tetrahedron}f 1 4 3\nf 1 3 5\nf 3 4 5\nf 4 1 5"))
        .with("b.obj", format!("{tetrahedron}f 5 4 1\nf 5 3 4\nf 3 5 1\nf 4 3 1"))
        .with(
            "c.off",
            "OFF\n4 4 0\n0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 2 1 255 0 0\n3 0 1 3 0 255 0\n3 1 2 3 0 0 255\n3 2 0 3 9 9 9",
        );
    ["diff a.obj b.obj", "diff a.obj c.off"].iter().for_each(|command| drop(folder.succeed(command)));
}

#[test]
fn a_square_hole_that_moved_is_measured_however_little() {
    let plate = |hole: f64| {
        let walls = [
            ([0.0, 0.0], [hole, 20.0]),
            ([hole + 4.0, 0.0], [60.0, 20.0]),
            ([hole, 0.0], [hole + 4.0, 10.0]),
            ([hole, 14.0], [hole + 4.0, 20.0]),
        ];
        walls.map(|([left, bottom], [right, top])| block([left, bottom, 0.0], [right, top, 5.0]))
    };
    for shift in [0.01, 0.02, 0.05, 0.3] {
        let moved = compare(plate(10.0), plate(10.0 + shift), Some(0.005));
        assert!((moved.largest_change() - shift).abs() < 1e-4 * shift, "{moved}");
    }
}

#[test]
fn neither_a_floor_nor_a_plates_width_hides_a_change_by_default() {
    let sheet = |thickness: f64| block([0.0; 3], [3000.0, thickness, 1500.0]);
    assert!(!compare([sheet(1.0)], [sheet(1.2)], None).matches());
    let floor = || Object::new(Shape::Plane.mesh()).with_transform(Transform::IDENTITY.scaled([5000.0; 3]));
    assert!(!compare([plate(), floor()], [block([0.0; 3], [100.5, 10.0, 20.0]), floor()], None).matches());
}

#[test]
fn a_part_that_is_gone_from_within_another_was_removed() {
    let gone = compare([plate(), block([1.0; 3], [9.0; 3])], [plate()], None);
    assert_eq!([gone.has_added(), gone.has_removed(), gone.has_hidden()], [false, true, true]);
}

#[cfg(unix)]
#[test]
fn folders_are_compared_through_their_links_and_their_scenes() {
    let scene = "[[object]]\nmesh = '../parts/a.stl'";
    let folder = Folder::new().with("old/parts/a.stl", wedge_to("2")).with("new/parts/a.stl", wedge_to("3"));
    let folder = folder.with("old/scenes/s.toml", scene).with("new/scenes/s.toml", scene);
    assert_eq!(folder.json("diff old/scenes new/scenes --json")["models"][0]["status"], "differs");
    for (link, target) in [("parts", "../parts"), ("up", "..")]
        .iter()
        .flat_map(|it| ["old", "new"].map(|side| (format!("{side}/scenes/{}", it.0), it.1)))
    {
        std::os::unix::fs::symlink(target, folder.path(&link)).unwrap();
    }
    assert_eq!(folder.json("diff old/scenes new/scenes --json")["models"][0]["name"], "parts/a.stl");
}

#[test]
fn stated_units_count_unless_they_are_plainly_wrong() {
    let model = |unit, scale: f64| Scene {
        unit: Some(unit),
        ..Scene::new([plate().with_transform(Transform::IDENTITY.scaled([scale; 3]))])
    };
    for new in [model(Unit::Inch, 1.0 / 25.4), model(Unit::Metre, 1.0)] {
        assert!(
            ModelComparison::new(&mut Renderer::new(), &model(Unit::Millimetre, 1.0), &new, None).unwrap().matches()
        );
    }
}
