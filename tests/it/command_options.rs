//! The command's options, exit statuses and JSON keys, each tried once.

use serde_json::Value;

use crate::obj::{FACES, VERTICES};
use crate::support::*;

const READING: &str = "--strict --root . --max-triangles 99 --max-objects 9 --max-texture-pixels 99 \
                       --max-unpacked-bytes 9999 --max-node-depth 9 --crease-angle 30 --weighting angle \
                       --threads 2 --simd baseline";
const SCENE: [&str; 5] = [
    "--scene look.toml --samples 8 --shading gouraud --cull back --color #ff8000 --background transparent --shadows",
    "--key-light -20,10 --point-size 2 --line-width 2 --wireframe --show-normals --show-backfaces --color 1,0.5,0",
    "--up -z --azimuth -10 --elevation -10 --zoom 1.5 --fov 50 --background #102030 --simd auto",
    "--orthographic --up 0,1,1 --camera 1 --file-lights",
    "--intrinsics 20,20,7.5,5.5 --world-to-camera 1,0,0,0,0,-1,0,0,0,0,-1,5",
];
const JUDGING: &str = "--tolerance 1 --max-pixels 1 --flip --max-flip 0.01 --report r.html --junit j.xml";

fn folder() -> Folder {
    // One triangle, a camera and a lamp.
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "extensionsUsed": ["KHR_lights_punctual"], "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "t.bin", "byteLength": 36}]}"#;
    Folder::new()
        .with("t.gltf", gltf)
        .with("t.bin", bytemuck::cast_slice(&[0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]))
        .with("in/m.obj", format!("{VERTICES}{FACES}"))
        .with("look.toml", "[[object]]\nscale = 2")
        .with("bad.obj", "f 1 2 3")
}

/// Each word is a path of keys and the kind of value there, as in `frame_ms/min:number`.
#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    for (path, expected) in keys.split_whitespace().map(|word| word.split_once(':').unwrap()) {
        let kind = object.pointer(&format!("/{path}")).map(|value| match value {
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Number(number) if number.is_u64() && expected != "number" => "count",
            Value::Number(_) => "number",
            Value::String(_) => "text",
            Value::Array(_) => "list",
            Value::Object(_) => "object",
        });
        assert_eq!(kind, Some(expected), "{path} in {object}");
    }
}

#[test]
fn shared_options() {
    let folder = folder();
    for command in ["render t.gltf --output a.png", "bench t.gltf --frames 1", "check t.gltf --golden g --update"] {
        for options in SCENE.into_iter().chain([READING]) {
            folder.succeed(&format!("{command} --size 16x12 {options}"));
        }
    }
    for command in ["info t.gltf", "smooth t.gltf -o a.obj", "smooth in/m.obj --output b.obj"] {
        folder.succeed(&format!("{command} {READING}"));
    }
    // `view` reads its options before its file, and its file before it needs a display.
    for options in SCENE.into_iter().chain([READING]).filter(|_| cfg!(feature = "preview")) {
        assert_mentions(&folder.fail(&format!("view lost.obj --size 16x12 {options}")), &["cannot read lost.obj"]);
    }
}

#[test]
fn words_for_choices() {
    let folder = folder();
    for (option, words) in [
        ("--shading", "flat gouraud phong derivative normals"),
        ("--cull", "none back"),
        ("--weighting", "unique angle area"),
        ("--samples", "1 4 8"),
        ("--up", "x -y +Z"),
    ] {
        words.split(' ').for_each(|word| _ = folder.succeed(&format!("render t.gltf --size 8 {option} {word}")));
    }
    for level in ["avx512", "avx2"] {
        // Whether the CPU has it is not at issue.
        folder.succeed(&format!("--simd {level} --help"));
    }
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(!folder.succeed(&format!("completions {shell}")).is_empty());
    }
    for arguments in ["--version", "-V", "--help", "-h", "help render", "--threads 1 info t.gltf"] {
        assert!(!folder.succeed(arguments).is_empty());
    }
}

#[test]
fn the_files_that_each_command_writes() {
    let folder = folder();
    for (command, files) in [
        ("render in/m.obj t.gltf --size 16x12", "m.obj.png t.gltf.png"),
        ("render in -o a/ --size 16,12 --compare --skip-existing --shard 1/1", "a/m.obj.png"),
        ("render in -o b/ --size 16 --turntable 2 --write-cameras c.json", "b/m.obj.000.png b/m.obj.001.png c.json"),
        ("render in -o c/{name}/{view}.png --cameras c.json", "c/m.obj/001.png"),
        ("render in -o d/{name}/ --cameras c.json", "d/m.obj/001.png"),
        ("render in -o a.gif --size 16 --turntable 2 --fps 10", "a.gif"),
        ("render in -o a.apng --cameras c.json", "a.apng"),
        ("render in --size 8 -o - --output-depth d.npy --output-normals n.npy", "d.npy n.npy"),
        ("render in --size 8 -o - --output-depth d.exr --output-normals n.exr", "d.exr n.exr"),
        ("render in --size 8 -o - --output-depth d.png --output-normals n.png", "d.png n.png"),
        ("render in --size 8 -o - --output-ids i.npy --output-faces f.npy", "i.npy f.npy"),
        ("render in --size 8 -o - --output-ids i.png --output-faces f.png", "i.png f.png"),
        ("bench t.gltf --size 8 --frames 2 -o last.png", "last.png"),
        ("bench t.gltf --size 8 --output other.png", "other.png"),
        ("smooth t.gltf -o s.obj", "s.obj"),
        ("check in --size 8 --golden g --update", "g/m.obj.png"),
        (&format!("check in --size 8 --zoom 2 --golden g --out e {JUDGING}"), "e/m.obj.actual.png e/m.obj.diff.png"),
        ("diff d.png n.png -o diff.png", "diff.png e/m.obj.flip.png r.html j.xml"),
        ("diff g a --output f", "f/m.obj.diff.png"),
    ] {
        assert_ne!(folder.run(command).status.code(), Some(2), "{command}");
        files.split(' ').for_each(|file| assert!(folder.path(file).is_file(), "{command} wrote no {file}"));
    }
    let cameras = serde_json::from_slice(&folder.bytes("c.json")).unwrap();
    assert_keys(&cameras, "1/name:text 1/size/1:count 1/K/2/2:number 1/world_to_camera/3/3:number");

    let mut piped = std::process::Command::new(env!("CARGO_BIN_EXE_softshade"));
    piped.args(["render", "-", "--size", "16x12"]).current_dir(folder.path(""));
    assert!(piped.stdin(std::fs::File::open(folder.path("in/m.obj")).unwrap()).status().unwrap().success());
    assert!(folder.bytes("stdin.png") == folder.bytes("m.obj.png"));
}

#[test]
fn exit_statuses_and_json() {
    const COMPARISON: &str = "match:bool status:text name:text message:text differing_pixels:count max_difference:count \
                              region/1/1:count by_tolerance/0/tolerance:count by_tolerance/0/differing_pixels:count \
                              expected_size/1:count actual_size/1:count flip_mean:number";
    let several = COMPARISON.split_whitespace().map(|key| format!("pictures/0/{key} ")).collect::<String>()
        + "match:bool differing_pixels:count max_difference:count flip_mean:number";
    let rendering = "input:text outputs/0:text warnings:list";
    let info = "triangles:count vertices:count bounds/1/2:number objects/0/number:count objects/0/name:text \
                objects/0/triangles:count cameras/0:text light_count:count warnings:list";
    let timings = "frame_ms/median:number frame_ms/min:number frame_ms/max:number load_ms:number prepare_ms:number \
                   threads:count simd:text";
    let folder = folder().with("g/old.png", "");
    for (command, status, word, keys) in [
        ("render in -o a/ --size 8", 0, "rendered", &*format!("{rendering} error:null")),
        ("render in -o a/ --skip-existing", 0, "skipped", rendering),
        ("render bad.obj", 2, "failed", &format!("{rendering} error:text")),
        ("info t.gltf", 0, "", info),
        ("bench t.gltf --size 8 --frames 1", 0, "", timings),
        ("check in --golden b --size 8 --zoom 2", 1, "missing", "match:bool"),
        ("check in --golden b --size 8 --zoom 2 --update", 0, "updated", "match:bool"),
        ("check in --golden a --size 8", 0, "ok", "pictures/0/region:null"),
        ("check in --golden g --size 8 --update", 0, "unused", "pictures/1/name:text"),
        (&format!("check in --golden b --size 8 {JUDGING}"), 1, "differs", &several),
        ("check bad.obj --golden b", 2, "error", "pictures/0/message:text"),
        ("diff a/m.obj.png a/m.obj.png", 0, "ok", "match:bool"),
        (&format!("diff a/m.obj.png b/m.obj.png {JUDGING}"), 1, "differs", COMPARISON),
        (&format!("diff a b {JUDGING}"), 1, "differs", &several),
    ] {
        let output = folder.run(&format!("{command} --json"));
        let object: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(status), "{command}");
        assert!(
            word.is_empty() || object.to_string().contains(&format!(r#""status":"{word}""#)),
            "{command}: {object}"
        );
        assert_keys(&object, keys);
    }
    for command in
        ["render", "render t.gltf --no-such-option", "info lost.obj", "diff a bad.obj", "smooth bad.obj -o s.obj"]
    {
        folder.fail(command);
    }
}
