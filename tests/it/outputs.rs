//! Where outputs go, and what becomes of what was there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use crate::batch::{many, models};
use crate::compare::{painted, png};
use crate::support::*;

impl Folder {
    /// Runs a line of `sh` here, in which `$S` is the command.
    pub fn shell(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("S", env!("CARGO_BIN_EXE_softshade")).current_dir(self.path("")).output().unwrap()
    }

    fn with_link(self, name: &str, target: &str) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        symlink(target, self.path(name)).unwrap();
        self
    }
}

/// `up` is a stranger's. The PLY's texture makes `smooth` write a library and a picture.
fn upload() -> Folder {
    let ply = "ply\nformat ascii 1.0\ncomment TextureFile t.png\nelement vertex 3\nproperty float x\nproperty float y\n\
               property float z\nproperty float s\nproperty float t\nelement face 1\nproperty list uchar int vertex_indices\n\
               end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n";
    models(&["up/m.obj"])
        .with("up/p.ply", ply)
        .with("up/t.png", png(&painted([2, 2], |_, _| [9; 4])))
        .with("ours/file", "kept")
        .with("ours/m.obj.diff.png", "kept")
}

#[test]
fn under_root_no_link_leads_any_output_elsewhere() {
    let (file, folder) = ("../ours/file", "../ours");
    for (link, target, command) in [
        ("up/m.obj.png", file, "render up/m.obj -o up/"),
        ("up/m.obj.png", "p.ply", "render up/m.obj -o up/"),
        ("up/m.obj.png", "../ours/new.png", "render up/m.obj -o up/"),
        ("up/out", folder, "render up/m.obj -o up/out/deep/"),
        ("up/out", folder, "render up/m.obj -o up/new/../out/"),
        ("up/a.gif", file, "render up/m.obj --turntable 2 -o up/a.gif"),
        ("up/d.npy", file, "render up/m.obj -o - --output-depth up/d.npy"),
        ("up/c.json", file, "render up/m.obj -o - --write-cameras up/c.json"),
        ("up/a.png", file, "render up/m.obj -o alias/a.png"),
        ("up/a.png", file, "bench up/m.obj --frames 1 -o up/a.png"),
        ("up/s.obj", file, "smooth up/m.obj -o up/s.obj"),
        ("up/s.mtl", file, "smooth up/p.ply -o up/s.obj"),
        ("up/s.1.png", file, "smooth up/p.ply -o up/s.obj"),
        ("up/g", folder, "check up/m.obj --golden up/g --update"),
        ("up/out", folder, "check up/m.obj --golden g --out up/out"),
        ("up/out", folder, "check up/m.obj --golden g --update --out up/out"),
        ("up/r.html", file, "check up/m.obj --golden g --report up/r.html"),
        ("up/out", folder, "check up/m.obj --golden g --junit up/out/j.xml"),
    ] {
        let upload = upload().with_link(link, target).with_link("alias", "up");
        let before = (upload.tree("ours"), upload.bytes("up/p.ply"));
        let size = if command.starts_with("smooth") { "" } else { " --size 8x8" };
        let output = upload.run(&format!("{command} --root up{size}"));
        assert_eq!(output.status.code(), Some(2), "{command}");
        assert_mentions(str::from_utf8(&output.stderr).unwrap(), &[link, "is a link under --root"]);
        assert!((upload.tree("ours"), upload.bytes("up/p.ply")) == before, "{command}");
        assert!(!upload.path("ours/deep").exists());
    }
}

#[test]
fn under_root_no_command_tells_which_folders_exist_outside() {
    let folder = upload()
        .with("up/t.toml", "[image]")
        .with("up/scenes/s.toml", "[[object]]\nshape = 'cube'")
        .with("old.png", "")
        .with_link("up/door", "../private")
        .with_link("up/links/a.obj", "../../private")
        .with_link("up/links/b.obj", "../m.obj")
        .with_link("up/scenes/u.toml", "../../private/../up/t.toml");
    let mut commands = vec![
        "render private/../old.png -o old.png".to_owned(),
        "render private/../old.png up/m.obj -o out/ --json".into(),
        "check private/../old.png --golden g --report old.png".into(),
    ];
    for command in ["render -o out/ --json", "check --golden g"] {
        let inputs = ["private", "private/..", "up/door", "up/links", "up/scenes --scene up/t.toml"];
        commands.extend(inputs.map(|input| format!("{command} {input}")));
        for way in ["private/../up", "up/../private/../up", "up/door/../up"] {
            commands.extend([format!("{command} {way}"), format!("{command} up/m.obj --scene {way}/t.toml")]);
        }
    }
    let viewing = cfg!(feature = "preview").then_some("view");
    let singles = ["info", "bench", "smooth -o s.obj"].into_iter().chain(viewing);
    commands.extend(singles.map(|command| format!("{command} private/../up/m.obj")));

    let outcomes = || Vec::from_iter(commands.iter().map(|line| folder.run(&format!("{line} --root up --threads 1"))));
    let without = outcomes();
    fs::create_dir(folder.path("private")).unwrap();
    fs::write(folder.path("private/secret.obj"), "").unwrap();
    for ((command, without), with) in commands.iter().zip(without).zip(outcomes()) {
        assert_eq!(with, without, "{command}");
        assert_mentions(str::from_utf8(&with.stderr).unwrap(), &["no such file within"]);
    }
}

#[test]
fn the_users_own_links_are_followed() {
    let folder = upload().with_link("alias", "up").with_link("out", "ours").with_link("up/a.png", "../ours/file");
    folder.succeed("render up/m.obj --size 8x8 --root alias -o alias/b.png --output-depth out/d.npy");
    folder.succeed("render up/m.obj --size 8x8 -o up/a.png");
    assert!(folder.path("ours/d.npy").exists() && folder.bytes("ours/file") == folder.bytes("up/b.png"));
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let folder = models(&["m.obj"]);
    for mode in [0o600, 0o666, 0o444, 0o750] {
        let files = ["a.png", "d.npy", "s.obj"].map(|name| folder.path(name));
        for file in &files {
            _ = fs::remove_file(file);
            fs::write(file, "").and_then(|()| fs::set_permissions(file, Permissions::from_mode(mode))).unwrap();
        }
        let line = "umask 027; $S render m.obj --size 8x8 -o a.png --output-depth d.npy && $S smooth m.obj -o s.obj";
        assert!(folder.shell(line).status.success());
        let now = files.map(|file| file.metadata().unwrap());
        assert!(now.iter().all(|file| file.len() > 0 && file.permissions().mode() & 0o777 == mode), "{mode:o}");
    }
}

#[test]
fn an_open_descriptor_is_written_to_and_not_replaced() {
    let folder = Folder::new().with("a.png", png(&painted([2, 2], |_, _| [9; 4]))).with_link("out.xml", "/dev/stdout");
    let mut names = vec![("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/5", 5), ("out.xml", 1)];
    names.extend(cfg!(target_os = "linux").then_some(("/proc/self/fd/5", 5)));
    for (name, number) in names {
        for redirection in [">>", ">"].into_iter().take(if number == 5 { 1 } else { 2 }) {
            let commands = format!("echo before >&{number}; $S diff a.png a.png --junit {name}; echo after >&{number}");
            folder.shell(&format!("rm -f log; {{ {commands}; }} {number}{redirection} log"));
            let log = String::from_utf8(folder.bytes("log")).unwrap();
            let is_whole =
                log.starts_with("before\n") && log.contains("\n<?xml") && log.ends_with("</testsuites>\nafter\n");
            assert!(is_whole, "{name} {redirection}: {log}");
        }
    }
    let folder = models(&["m.obj"]).with("log", "before");
    assert!(folder.shell("$S render m.obj --size 8x8 --skip-existing -o /dev/stdout >> log").status.success());
    assert!(folder.bytes("log") == [b"before".into(), folder.succeed("render m.obj --size 8x8 -o -")].concat());
}

#[test]
fn a_batch_gives_up_on_a_full_disk_or_a_closed_folder() {
    let folder = many(30).with("file", "");
    // A limit on the size of files stands in for a disk with no room, or with too little for a picture.
    for (limit, output, drawn, cause) in [
        ("0", "out/", 1, "nothing can be written in out"),
        ("1", "out/", 8, "the disk is full"),
        ("unlimited", "file/out/", 1, "nothing can be written in file"),
    ] {
        let output =
            folder.shell(&format!("ulimit -f {limit}; $S render in -o {output} --size 200x200 --threads 1 --json"));
        let said = String::from_utf8(output.stderr).unwrap();
        assert_mentions(&said, &[&format!("gave up on {} more", 30 - drawn), cause, "30 of 30 inputs failed"]);
        assert_eq!((output.status.code(), said.lines().count()), (Some(2), drawn + 2), "{said}");
        assert_eq!(str::from_utf8(&output.stdout).unwrap().matches(r#""status":"failed""#).count(), 30);
        assert!(folder.names("out").is_empty());
    }
}

#[test]
fn one_closed_folder_costs_the_others_no_picture() {
    let folder = many(30).with("out/0", "");
    assert_eq!(folder.run("render in -o out/ --size 8x8 --threads 1").status.code(), Some(2));
    assert_eq!([folder.names("out/1").len(), folder.names("out/2").len()], [10, 10]);
}
