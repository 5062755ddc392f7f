//! What a folder stands for.

use crate::samples::*;
use crate::support::*;

fn drawn(folder: &Folder) -> Vec<String> {
    let lines = String::from_utf8(folder.succeed("render in -o out/ --size 8x8 --json")).unwrap();
    let input =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["input"].as_str().unwrap()[3..].to_owned();
    let mut names: Vec<String> = lines.lines().map(input).collect();
    names.sort();
    names
}

#[test]
fn a_folder_means_all_its_models_or_else_its_scenes() {
    let folder = Folder::new().with("in/s.toml", "[[object]]\nshape = 'cube'").with("in/notes.txt", "1 2 3");
    assert_eq!(drawn(&folder), ["s.toml"]);
    let folder = folder.with("in/a.stl", ascii_stl()).with("in/b.off", crate::off::wedge());
    assert_eq!(drawn(&folder), ["a.stl", "b.off"]);
    let folder = folder.with("in/broken.dae", "<COLLADA>");
    assert_mentions(&folder.fail("render in -o out/ --size 8x8"), &["broken.dae", "1 of 3 inputs failed"]);
}

#[test]
fn check_wants_a_golden_for_a_model_of_any_format() {
    let folder = Folder::new().with("in/a.stl", ascii_stl());
    folder.succeed("check in --golden gold --size 16x16 --update");
    let folder = folder.with("in/b.off", crate::off::wedge());
    assert_eq!(folder.run("check in --golden gold --size 16x16").status.code(), Some(1));
    folder.succeed("check in --golden gold --size 16x16 --update");
    assert!(folder.path("gold/b.off.png").exists());
}

#[test]
fn wildcards_are_expanded_where_no_shell_has() {
    let folder = ["in [1]/a.stl", "in [1]/b.stl", "in [1]/.c.stl"]
        .iter()
        .fold(Folder::new(), |it, name| it.with(name, ascii_stl()));
    folder.succeed("render in?[1]/*.stl -o out/ --size 8x8");
    assert_eq!(["a", "b", ".c"].map(|name| folder.path(&format!("out/{name}.stl.png")).exists()), [true, true, false]);
    folder.succeed("check */?.stl --golden out --size 8x8");
    assert_mentions(&folder.fail("render *.obj"), &["cannot read *.obj"]);
}
