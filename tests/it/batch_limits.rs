//! The memory that a batch takes.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::obj::VERTICES;
use crate::support::*;

/// The most megabytes that the command is seen to hold.
fn peak_megabytes(folder: &Folder, arguments: &str) -> u64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_softshade"));
    command.args(arguments.split(' ')).current_dir(folder.path("")).stdin(Stdio::null());
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        peak = peak.max(kilobytes.map_or(0, |number| number.parse::<u64>().unwrap() >> 10));
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let mut said = String::new();
    child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert!(child.wait().unwrap().success() && peak > 0, "{said}");
    peak
}

/// Tiny files, each of which names a texture of 33 MiB. That is nearly all padding, which takes no time to decode.
fn greedy(count: usize) -> Folder {
    let mut texture = b"P6 100 100 255 ".to_vec();
    texture.resize(33 << 20, 0);
    let mut folder = Folder::new().with("m/t.mtl", "newmtl t\nmap_Kd t.ppm").with("m/t.ppm", texture);
    for nth in 0..count {
        let obj = format!("mtllib t.mtl\nusemtl t\nvt 0 0\n{VERTICES}f 1/1 2/1 3/1");
        folder = folder.with(&format!("m/{nth}.obj"), obj);
        folder = folder.with(&format!("s/{nth}.toml"), format!("object = [{{ mesh = '../m/{nth}.obj' }}]"));
    }
    folder
}

#[test]
fn tiny_files_with_huge_textures_are_not_all_in_hand_at_once() {
    let folder = greedy(16);
    let alone = peak_megabytes(&folder, "render m/0.obj -o out/ --size 8x8 --threads 16");
    // Four are, at this size.
    for command in ["render m -o out/", "check s --golden g --update"] {
        let peak = peak_megabytes(&folder, &format!("{command} --size 8x8 --threads 16"));
        assert!(peak < 7 * alone, "{command}: {peak} MB, and {alone} MB for one");
    }
    assert_eq!([folder.names("out").len(), folder.names("g").len()], [16, 16]);
}

#[test]
fn an_input_that_is_put_off_is_drawn_and_warned_of_once_and_held_to_the_users_limits() {
    let scene = |size| format!("image = {{ size = {size}, samples = 1 }}\nobject = [{{ mesh = '../m.obj' }}]");
    let mut folder = Folder::new().with("m.obj", format!("mtllib lost.mtl\n{VERTICES}f 1 2 3\nf 2 3 4"));
    for nth in 0..16 {
        folder = folder.with(&format!("s/{nth}.toml"), scene(if nth == 0 { "[2100, 2100]" } else { "[8, 8]" }));
    }
    let output = folder.run("render s -o out/ --threads 16 --json");
    let [lines, said] = [&output.stdout, &output.stderr].map(|bytes| str::from_utf8(bytes).unwrap());
    assert!(output.status.success() && lines.lines().last().unwrap().contains("s/0.toml"), "{lines}");
    assert_eq!([lines.lines().count(), said.matches("lost.mtl").count()], [16, 16]);
    assert!(folder.bytes("out/0.toml.png") == folder.succeed("render s/0.toml -o -"));

    let said = folder.fail("render s -o out/ --threads 16 --max-triangles 1");
    assert_eq!(said.matches("is 1; --max-triangles raises it").count(), 16);
}

#[test]
fn an_input_that_would_exhaust_memory_fails_alone() {
    let folder = Folder::new()
        .with("a.toml", "[[object]]\nshape = 'cube'")
        .with("b.toml", "[[object]]\nshape = 'sphere'\nsegments = [4000, 4000]")
        .with("c.toml", "[image]\nsize = 16384\n[[object]]\nshape = 'cube'")
        .with("d.toml", "[[object]]\nshape = 'torus'");
    for threads in [1, 2] {
        let output = folder.shell(&format!("ulimit -v 600000; $S render . -o {threads}/ --threads {threads}"));
        let said = String::from_utf8(output.stderr).unwrap();
        assert_mentions(&said, &["b.toml: there is not enough memory", "c.toml: there is not enough memory", "2 of 4"]);
        assert!(output.status.code() == Some(2) && folder.path(&format!("{threads}/d.toml.png")).exists());
    }
}
