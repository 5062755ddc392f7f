//! What a folder stands for, when it holds formats that release 1 did not read.

use crate::samples::*;
use crate::support::*;

fn drawn(folder: &Folder, options: &str) -> Vec<String> {
    let lines = String::from_utf8(folder.succeed(&format!("render in -o out/ --size 8x8 --json{options}"))).unwrap();
    let input =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["input"].as_str().unwrap()[3..].to_owned();
    let mut names: Vec<String> = lines.lines().map(input).collect();
    names.sort();
    names
}

#[test]
fn a_later_format_counts_only_if_asked_for_or_alone() {
    let folder = Folder::new().with("in/b.off", crate::off::wedge());
    assert_eq!(drawn(&folder, ""), ["b.off"]);
    let folder = folder.with("in/s.toml", "[[object]]\nmesh = 'b.off'");
    assert_eq!(drawn(&folder, ""), ["s.toml"]);
    let folder = folder.with("in/a.stl", ascii_stl());
    assert_eq!(drawn(&folder, " --all-formats"), ["a.stl", "b.off"]);

    let folder = folder.with("in/broken.dae", "<COLLADA>").with("in/c.fbx", "Kaydara FBX Binary");
    assert_eq!(drawn(&folder, ""), ["a.stl"]);
    let folder = folder.with("more/a.stl/broken.xyz", "1 2");
    folder.succeed("render in more -o out/ --size 8x8 --strict");
    let run = folder.run("render in -o one.png --size 8x8");
    assert!(run.status.success());
    assert_mentions(&String::from_utf8_lossy(&run.stderr), &["b.off and 2 more", "--all-formats"]);
}

#[test]
fn check_passes_over_a_later_format_until_it_is_asked_for() {
    let folder = Folder::new().with("in/a.stl", ascii_stl()).with("scenes/b.off.toml", "[[object]]\nshape = 'cube'");
    folder.succeed("check in scenes --golden gold --size 16x16 --update");
    // One would share the scene's golden, and one has none.
    let folder = folder.with("in/b.off", crate::off::wedge()).with("in/c.xyz", crate::xyz::PLAIN);
    folder.succeed("check in scenes --golden gold --size 16x16");
    assert_eq!(folder.run("check in --golden gold --size 16x16 --all-formats").status.code(), Some(1));

    let folder = folder.with("alone/d.off", crate::off::wedge());
    folder.succeed("check alone --golden gold --size 16x16 --update");
    assert!(folder.path("gold/d.off.png").exists());
}
