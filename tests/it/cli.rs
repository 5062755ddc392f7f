//! The command, run as users run it.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::obj::{FACES, VERTICES};
use crate::support::*;

impl Folder {
    /// Runs `softshade` here. Arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_softshade"))
            .args(arguments.split(' '))
            .current_dir(self.path(""))
            .output()
            .unwrap()
    }

    /// Gives standard output.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Vec<u8> {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Gives standard error, after checking for exit status 2 and that no file came or went.
    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        let count = || fs::read_dir(self.path("")).unwrap().count();
        let (before, output) = (count(), self.run(arguments));
        assert_eq!((output.status.code(), count()), (Some(2), before), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_slice(&self.run(arguments).stdout).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }
}

pub fn wedge() -> Folder {
    Folder::new().with("wedge.obj", format!("mtllib wedge.mtl\n{VERTICES}{FACES}")).with("wedge.mtl", "")
}

#[test]
fn render_adds_png_to_the_whole_name_or_writes_to_standard_output() {
    let folder = wedge();
    assert!(folder.succeed("render wedge.obj --size 40x30").is_empty());
    assert_eq!(image::image_dimensions(folder.path("wedge.obj.png")).unwrap(), (40, 30));
    assert_eq!(
        folder.succeed("render wedge.obj --size 40x30 -o - --threads 3 --simd baseline"),
        folder.bytes("wedge.obj.png")
    );
}

#[test]
fn standard_input_is_named_stdin() {
    let folder = wedge();
    let mut piped = Command::new(env!("CARGO_BIN_EXE_softshade"));
    piped.args(["render", "-", "--size", "16x12"]).current_dir(folder.path(""));
    assert!(piped.stdin(fs::File::open(folder.path("wedge.obj")).unwrap()).status().unwrap().success());
    assert!(folder.bytes("stdin.png") == folder.succeed("render wedge.obj --size 16x12 -o -"));
}

#[test]
fn every_command_that_reads_a_model_holds_it_to_the_limits() {
    let folder = wedge();
    let limits = "wedge.obj --strict --root . --max-objects 9 --max-texture-pixels 99 --max-unpacked-bytes 9999 \
                  --max-node-depth 9 --max-triangles";
    for command in
        ["render", "bench --frames 1", "check --golden g --update", "info", "smooth -o a.obj", "diff wedge.obj"]
    {
        assert_mentions(&folder.fail(&format!("{command} {limits} 11")), &["--max-triangles raises it"]);
        folder.succeed(&format!("{command} {limits} 12"));
    }
    if cfg!(feature = "preview") {
        // It looks for its file before it needs a display.
        assert_mentions(&folder.fail(&format!("view --size 8 lost-{limits} 12")), &["lost-wedge.obj"]);
    }
}

#[test]
fn the_version_is_the_crates_and_bad_usage_exits_2() {
    let folder = wedge();
    assert_mentions(str::from_utf8(&folder.succeed("--version")).unwrap(), &[env!("CARGO_PKG_VERSION")]);
    for arguments in ["render", "render wedge.obj --no-such-option"] {
        assert_mentions(&folder.fail(arguments), &["Usage"]);
    }
}

#[test]
fn options_do_what_the_scene_files_keys_do_and_override_them() {
    let keyed = "image = { size = [40, 30], samples = 8, background = '#123456' }
        camera = { up = [0, 0, -1], azimuth = -70, elevation = -10, zoom = 1.5, fov = 60 }
        object = [{ mesh = 'wedge.obj', shading = 'gouraud', cull = 'back', crease_angle = 170, weighting = 'area' }]";
    let other = "image.size = [5, 5]\ncamera.orthographic = true\nobject = [{ mesh = 'wedge.obj', shading = 'flat' }]";
    let folder = wedge().with("keyed.toml", keyed).with("other.toml", other);
    let options = "--size 40x30 --samples 8 --background #123456 --up -z --azimuth -70 --elevation -10 --zoom 1.5 --fov 60 \
                   --shading gouraud --cull back --crease-angle 170 --weighting area";
    assert!(folder.succeed(&format!("render other.toml -o - {options}")) == folder.succeed("render keyed.toml -o -"));
}

#[test]
fn bad_input_exits_2_with_one_message_and_no_file() {
    let folder = wedge().with("broken.obj", "v 0 0 0\nf 1 2 3").with("typo.toml", "[[object]]\nshap = 'cube'");
    for (arguments, expected) in [
        ("render lost.obj", "lost.obj"),
        ("render broken.obj", "broken.obj:2:"),
        ("render typo.toml", "typo.toml:2:"),
        ("render wedge.obj --size 0x10", "--size"),
        ("render wedge.obj --crease-angle -1", "--crease-angle"),
        ("render wedge.obj --zoom nan", "--zoom"),
        ("render wedge.obj -o no/such/folder.png", "folder.png"),
        ("render wedge.obj -o picture.bmp", ".png, .jpg"),
        ("render wedge.obj typo.toml -o one.png", "folder"),
    ] {
        let message = folder.fail(arguments);
        assert_mentions(&message, &[expected]);
        assert_eq!(message.lines().count(), 1, "{message}");
    }
}

#[test]
fn an_output_never_replaces_an_input_or_a_file_that_it_refers_to() {
    let folder =
        wedge().with("wedge.obj", format!("mtllib wedge.mtl wedge.png\n{VERTICES}{FACES}")).with("wedge.png", "");
    for (output, cause) in [("wedge.obj", "is an input"), ("./wedge.png", "is an input"), ("./wedge.mtl", "are PNG")] {
        assert_mentions(&folder.fail(&format!("render wedge.obj -o {output}")), &[cause]);
    }
    assert!(folder.bytes("wedge.mtl").is_empty() && folder.bytes("wedge.png").is_empty());
}

#[test]
fn info_counts_each_instance_and_lists_warnings() {
    let folder = wedge().with("wedge.obj", format!("mtllib lost.mtl\n{VERTICES}{FACES}"));
    let folder =
        folder.with("two.toml", "object = [{ mesh = 'wedge.obj' }, { mesh = 'wedge.obj', translate = [5, 0, 0] }]");
    let info = folder.json("info two.toml --json --crease-angle 10");
    assert_eq!(
        [&info["triangles"], &info["vertices"], &info["bounds"]],
        [&json!(24), &json!(48), &json!([[0.0, 0.0, 0.0], [7.0, 1.5, 1.0]])]
    );
    let second = &info["objects"][1];
    assert_eq!([&second["number"], &second["triangles"], &info["light_count"]], [&json!(2), &json!(12), &json!(0)]);
    assert_mentions(info["warnings"][0].as_str().unwrap(), &["lost.mtl"]);
}

#[test]
fn bench_turns_the_camera_a_degree_each_frame() {
    let scene = |position| {
        format!(
            "image.size = [40, 30]\ncamera = {{ position = {position}, target = [0, 0, 0] }}\nobject = [{{ mesh = 'wedge.obj' }}]"
        )
    };
    let folder = wedge().with("front.toml", scene("[0, 2, 8]")).with("side.toml", scene("[8, 2, 0]"));
    let report = folder.json("bench front.toml --frames 91 --threads 2 --simd baseline --json -o last.png");
    assert!(folder.bytes("last.png") == folder.succeed("render side.toml -o -"));
    assert_eq!([&report["threads"], &report["simd"]], [&json!(2), &json!("baseline")]);
    assert!(["min", "median", "max"].map(|key| report["frame_ms"][key].as_f64().unwrap()).is_sorted());
    assert!(report["load_ms"].is_number() && report["prepare_ms"].is_number());
}

#[test]
fn smooth_keeps_uvs_and_materials_and_renders_like_its_source() {
    let faces = "vt 0 0\nvt 1 0\nvt 1 1\nf 4/1 3/2 2/3 1/1\nusemtl red\nf 5 6 7 8\nf 1 2 6 5\nusemtl blue one\nf 2 3 7 6\nusemtl\nf 3 4 8 7\nf 4 1 5 8";
    let folder = Folder::new()
        .with("in/m.obj", format!("mtllib m.mtl\n{VERTICES}{faces}"))
        .with("in/m.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue one\nKd 0 0 1")
        .with("out/keep", "");
    for options in ["", " --crease-angle 100 --weighting angle"] {
        folder.succeed(&format!("smooth in/m.obj -o out/m.obj{options}"));
        assert!(
            folder.succeed("render out/m.obj --size 90x60 -o -")
                == folder.succeed(&format!("render in/m.obj --size 90x60 -o -{options}"))
        );
    }
    // Only within its reach can it refer to its source's library.
    assert_mentions(&String::from_utf8(folder.bytes("out/m.obj")).unwrap(), &["mtllib m.mtl\n"]);
    folder.succeed("smooth in/m.obj -o m.obj --crease-angle 100 --weighting angle");
    let text = String::from_utf8(folder.bytes("m.obj")).unwrap();
    assert_mentions(&text, &["mtllib in/m.mtl\n", "vt 1 1\n", "usemtl blue one\n", "f 1/1/1 2/2/2 3/3/3\n"]);
    assert_eq!(text.lines().filter(|line| line.starts_with("f ") && line.split(' ').count() == 4).count(), 12);
    assert_mentions(&folder.fail("smooth in/m.obj -o in/m.obj"), &["is an input"]);
}

#[test]
fn compare_sets_the_four_modes_side_by_side_under_labels() {
    let folder = wedge();
    let decode = |options: &str| {
        image::load_from_memory(
            &folder.succeed(&format!("render wedge.obj --size 120x90 --crease-angle 180 -o - {options}")),
        )
        .unwrap()
    };
    let sheet = decode("--compare");
    for (nth, mode) in (0..).zip(["flat", "gouraud", "phong", "derivative"]) {
        let alone = decode(&format!("--shading {mode}"));
        assert!(sheet.crop_imm(120 * nth, 24, 120, 66) == alone.crop_imm(0, 24, 120, 66), "{mode}");
        assert!(sheet.crop_imm(120 * nth, 0, 120, 24) != alone.crop_imm(0, 0, 120, 24), "{mode} has no label");
    }
}

#[test]
fn the_environment_can_be_the_background() {
    let folder = Folder::new().with("s.toml", "[[object]]\nshape = 'cube'");
    folder.succeed("render s.toml --environment studio --background environment --size 32 -o a.png");
    let mut scene = folder.load("s.toml").scene;
    (scene.environment, scene.background) =
        (Some(softshade::Environment::studio()), softshade::Background::Environment);
    scene.size = [32, 32];
    assert!(softshade::Picture::open(folder.path("a.png")).unwrap() == render(&scene));
}
