//! STEP, with scripts that stand in for its converter. The Python package's tests have the real one.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::samples::Gltf;
use crate::support::*;

const IN_INCHES: &str = "ISO-10303-21;
#1 = ( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) );
#11 = ( CONVERSION_BASED_UNIT ( 'inch', #3 ) LENGTH_UNIT ( ) NAMED_UNIT ( #4 ) );
#5 = ( GLOBAL_UNIT_ASSIGNED_CONTEXT ( ( #11,
  #7 ) ) );
END-ISO-10303-21;";

/// Gives standard output and error.
fn with_converter(script: &str, arguments: &str) -> (Folder, String) {
    let folder = Folder::new().with("python", format!("#!/bin/sh\n{script}")).with("wedge.glb", Gltf::wedge().glb());
    let folder = folder.with("parts/a.step", IN_INCHES).with("parts/b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    std::fs::set_permissions(folder.path("python"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_softshade"));
    command.envs([("SOFTSHADE_PYTHON", "./python"), ("SOFTSHADE_STEP_SECONDS", "2")]);
    let output = command.args(arguments.split(' ')).current_dir(folder.path("")).output().unwrap();
    (folder, String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_model_comes_in_its_files_unit() {
    let (_, printed) = with_converter(r#"cp "$(dirname "$0")/wedge.glb" model.glb"#, "info parts/a.step --json");
    let info: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(info["unit"], json!("in"));
    assert!((info["bounds"][1][0].as_f64().unwrap() - 2.0 / 0.0254).abs() < 1e-4, "{info}");
}

#[test]
fn a_file_that_defeats_the_converter_fails_alone() {
    for (script, cause) in [
        ("kill -SEGV $$", "converter fail"),
        ("exec sleep 60", "busy for 2 s"),
        (": > model.glb", "is damaged"),
        ("exit 3", "pip install 'softshade[step]'"),
    ] {
        let (folder, printed) = with_converter(script, "render parts -o out/ --size 16");
        assert_mentions(&printed, &["a.step", cause, "1 of 2 inputs failed"]);
        assert!(folder.path("out/b.obj.png").exists());
    }
    assert_mentions(&crate::formats::refusal("m.stp", &IN_INCHES[..60]), &["m.stp", "cut short"]);
}
