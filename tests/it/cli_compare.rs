//! `diff` and `check`.

use std::fs;

use serde_json::json;

use crate::cli::wedge;
use crate::compare::{painted, png};
use crate::support::*;

impl Folder {
    /// The exit status and standard output.
    fn outcome(&self, arguments: &str) -> (i32, String) {
        let output = self.run(arguments);
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }
}

/// Black, but for this many pixels at this level.
fn speckled(count: u32, level: u8) -> Vec<u8> {
    png(&painted([20, 10], |x, y| [if y == 5 && x < count { level } else { 0 }, 0, 0, 255]))
}

fn scene(shape: &str) -> String {
    format!("image.size = [40, 30]\nobject = [{{ shape = '{shape}' }}]")
}

#[test]
fn diff_exits_0_1_or_2() {
    let folder = Folder::new()
        .with("a.png", speckled(0, 0))
        .with("b.png", speckled(3, 9))
        .with("cut.png", &speckled(0, 0)[..90]);
    for (options, status) in [
        ("", 1),
        (" --tolerance 9", 0),
        (" --max-pixels 2", 1),
        (" --max-pixels 3", 0),
        (" --max-flip 0.1", 0),
        (" --max-flip 0", 1),
    ] {
        assert_eq!(folder.outcome(&format!("diff a.png b.png{options}")).0, status, "{options}");
    }
    let result = folder.json("diff a.png b.png --json --flip -o heat.png");
    assert_eq!(
        [&result["match"], &result["differing_pixels"], &result["max_difference"]],
        [&json!(false), &json!(3), &json!(9)]
    );
    let sizes = [&result["expected_size"], &result["actual_size"]];
    assert_eq!(
        (&result["status"], &result["region"], sizes),
        (&json!("differs"), &json!([[0, 5], [2, 5]]), [&json!([20, 10]); 2])
    );
    assert_eq!(result["by_tolerance"][5], json!({ "tolerance": 9, "differing_pixels": 0 }));
    assert!(result["flip_mean"].as_f64().unwrap() > 0.0 && folder.path("heat.png").exists());
    assert_mentions(&folder.outcome("diff a.png b.png").1, &["3 of 200", "(0, 5) to (2, 5)", "8  3\n", "9  0\n"]);
    assert_mentions(&folder.fail("diff cut.png cut.png"), &["cut.png", "cut short"]);
    assert_mentions(&folder.fail("diff a.png b.png -o a.png"), &["is an input"]);
    assert_mentions(&folder.fail("diff a.png b.png --report a.png"), &["is an input"]);
}

#[test]
fn diff_pairs_the_pictures_of_two_folders() {
    let same = speckled(0, 0);
    let folder = Folder::new()
        .with("old/same.png", &same)
        .with("new/same.png", &same)
        .with("old/gone.png", &same)
        .with("new/notes.txt", "");
    let folder = folder.with("old/deep/x.png", &same).with("new/deep/x.png", speckled(2, 50));
    let (status, lines) = folder.outcome("diff old new -o diffs");
    assert_eq!(status, 1);
    assert_mentions(
        &lines,
        &["differs  deep/x.png: 2 of", "missing  gone.png: not in new", "1 picture differs, 1 is missing, 1 matches"],
    );
    assert!(folder.path("diffs/deep/x.diff.png").exists() && !folder.path("diffs/same.diff.png").exists());
    let all = folder.json("diff old new --json --flip");
    assert_eq!(
        [&all["match"], &all["differing_pixels"], &all["max_difference"]],
        [&json!(false), &json!(2), &json!(50)]
    );
    assert_eq!(
        [&all["pictures"][0]["name"], &all["pictures"][0]["flip_mean"]],
        [&json!("deep/x.png"), &all["flip_mean"]]
    );
    assert_eq!([0, 1, 2].map(|nth| all["pictures"][nth]["status"].as_str().unwrap()), ["differs", "missing", "ok"]);
    assert_eq!(folder.with("new/gone.png", "").outcome("diff old new").0, 2);
}

#[test]
fn check_goes_from_missing_to_passing_to_failing_to_updated() {
    let folder = Folder::new()
        .with("scenes/a.toml", scene("cube"))
        .with("scenes/more/b.toml", scene("torus"))
        .with("scenes/part.obj", "");
    let check =
        |folder: &Folder, options: &str| folder.outcome(&format!("check scenes --golden golden --out out{options}"));
    assert_eq!(check(&folder, "").0, 1);
    assert_mentions(&check(&folder, " --update").1, &["2 pictures were updated"]);
    assert_eq!(check(&folder, "").0, 0);

    // Trailing bytes mark the file, to show that it is not written again.
    let marked = [folder.bytes("golden/a.png"), b"mark".to_vec()].concat();
    let folder = folder
        .with("scenes/more/b.toml", scene("sphere"))
        .with("golden/old.png", speckled(0, 0))
        .with("golden/a.png", &marked);
    let evidence =
        || ["out/more/b.actual.png", "out/more/b.diff.png", "out/a.actual.png"].map(|name| folder.path(name).exists());
    let (status, lines) = check(&folder, "");
    assert_eq!((status, evidence()), (1, [true, true, false]));
    assert_mentions(&lines, &["unused   golden/old.png", "1 picture differs, 1 is unused, 1 matches"]);
    assert!(check(&folder, " --flip").0 == 1 && folder.path("out/more/b.flip.png").exists());
    assert_eq!((check(&folder, " --update").0, check(&folder, "").0, evidence()), (0, 0, [false; 3]));
    assert!(folder.bytes("golden/a.png") == marked);
}

#[test]
fn a_broken_scene_does_not_stop_the_rest() {
    let folder = Folder::new().with("s/a.toml", "[[object]]\nshap = 1").with("s/b.toml", scene("cube"));
    let (status, lines) = folder.outcome("check s --golden g --update");
    assert_mentions(&lines, &["a.toml:2:", "1 picture has an error, 1 was updated"]);
    assert!(status == 2 && folder.path("g/b.png").exists());
}

#[test]
fn check_takes_models_with_options_and_a_template() {
    let folder = wedge().with("look.toml", "image.size = [40, 30]\nobject = [{ shading = 'flat' }]");
    folder.succeed("check . --golden g --scene look.toml --azimuth 5 --update");
    assert!(
        folder.bytes("g/wedge.obj.png")
            == folder.succeed("render wedge.obj --size 40x30 --shading flat --azimuth 5 -o -")
    );
}

#[test]
fn a_mismatch_across_picture_revisions_says_so() {
    let mut old = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut old, 40, 30);
    encoder.add_text_chunk("softshade picture revision".into(), "0".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0; 1200]).unwrap();
    let folder = Folder::new().with("a.toml", scene("cube")).with("g/a.png", old);
    assert_mentions(&folder.outcome("check a.toml --golden g").1, &["revision is 0", "upgrade notes"]);
    folder.succeed("render a.toml");
    assert_mentions(&folder.outcome("diff g/a.png a.toml.png").1, &["revision is 0"]);
}

#[test]
fn a_golden_of_revision_1_whose_pixels_match_passes_and_is_left_alone() {
    let folder = Folder::new().with("a.toml", scene("cube"));
    let mut old = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut old, 40, 30);
    encoder.set_color(::png::ColorType::Rgba);
    encoder.add_text_chunk("softshade picture revision".into(), "1".into()).unwrap();
    let picture = render(&folder.load("a.toml").scene);
    encoder.write_header().unwrap().write_image_data(picture.pixels().as_flattened()).unwrap();
    let folder = folder.with("g/a.png", &old);
    for options in ["", " --update"] {
        let outcome = folder.outcome(&format!("check a.toml --golden g{options}"));
        assert_eq!(outcome, (0, "ok       a.toml: identical\n1 picture matches\n".into()));
    }
    softshade::assert_golden(&picture, folder.path("g/a.png"));
    assert!(folder.bytes("g/a.png") == old);

    let output = folder.run("check a.toml --golden g --azimuth 10");
    let now = format!("and {} in the actual", softshade::PICTURE_REVISION);
    assert_mentions(str::from_utf8(&output.stdout).unwrap(), &["revision is 1", &now, "docs/upgrading.md"]);
    assert_mentions(str::from_utf8(&output.stderr).unwrap(), &["--report", "--update"]);
}

#[test]
fn a_report_of_many_failures_shows_the_worst_and_says_what_it_left_out() {
    // Noise does not compress, so each failure has about a megabyte of pictures.
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<[u8; 4]> = (0..1 << 17).map(|_| [random.u8(..200), random.u8(..), random.u8(..), 255]).collect();
    let brightened = |levels: u8| {
        png(&painted([512, 256], |x, y| {
            let [red, green, blue, alpha] = noise[(512 * y + x) as usize];
            [red + levels, green, blue, alpha]
        }))
    };
    let (mut folder, old) = (Folder::new(), brightened(0));
    for nth in 1..=18 {
        folder = folder.with(&format!("old/{nth:02}.png"), &old).with(&format!("new/{nth:02}.png"), brightened(nth));
    }
    assert_mentions(&folder.outcome("diff old new --report 1.html --threads 1").1, &["\n18 pictures differ\n"]);
    folder.outcome("diff old new --report 5.html --threads 5");
    let page = folder.text("1.html");
    assert!(page.len() < 17_000_000 && page == folder.text("5.html"));
    let sections: Vec<&str> = page.split("<section").skip(1).collect();
    let full = sections.iter().take_while(|section| section.matches("data:image").count() == 3).count();
    assert!(sections.len() == 18 && sections[0].contains(" 18.png<") && (5..17).contains(&full));
    assert!(sections[full..].iter().all(|section| section.matches("data:image").count() == 1));
    assert!(page.contains(&format!("shows {full} in full, then {} as a thumbnail.", 18 - full)));
}

#[cfg(unix)]
#[test]
fn reports_put_the_worst_first_and_keep_names_as_text() {
    let hostile = "<img src=x onerror='alert(1)'>&\"{title}\u{1}.png";
    let mut folder = Folder::new();
    for (name, picture) in [
        ("a-slight.png", speckled(1, 1)),
        (hostile, speckled(2, 9)),
        ("z-gross.png", speckled(20, 200)),
        ("b-same.png", speckled(0, 0)),
    ] {
        folder = folder.with(&format!("old/{name}"), speckled(0, 0)).with(&format!("new/{name}"), picture);
    }
    assert_eq!(folder.outcome("diff old new --report r/page.html --junit r/junit.xml").0, 1);
    let page = folder.text("r/page.html");
    assert!(["z-gross", "&lt;img src=x", "a-slight", "b-same"].map(|name| page.find(name).unwrap()).is_sorted());
    assert!(!page.contains("<img src=x") && !page.contains("http") && page.matches("data:image/png").count() == 9);

    let xml = fs::read_to_string(folder.path("r/junit.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suite = document.root_element().first_element_child().unwrap();
    assert_eq!([suite.attribute("tests"), suite.attribute("failures")], [Some("4"), Some("3")]);
    assert_eq!(suite.first_element_child().unwrap().attribute("name").unwrap(), hostile.replace('\u{1}', "\u{fffd}"));
}

#[test]
fn the_projects_own_goldens_pass_check() {
    let root = env!("CARGO_MANIFEST_DIR");
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_softshade"))
        .args(["check", "scenes", "--golden", "golden"])
        .current_dir(root)
        .output()
        .unwrap();
    let lines = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !lines.contains("unused"), "{lines}");
}
