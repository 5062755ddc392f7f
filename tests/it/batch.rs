//! `render` on many files.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::obj::{FACES, VERTICES};
use crate::support::*;

const SMALL: &str = "--size 24x16";

/// Each model has another shape.
pub fn models(names: &[impl AsRef<str>]) -> Folder {
    let model = |nth: usize| format!("{VERTICES}{FACES}v 1 {} 0\nf 3 4 9\n", nth + 2);
    names.iter().enumerate().fold(Folder::new(), |folder, (nth, name)| folder.with(name.as_ref(), model(nth)))
}

pub fn many(count: usize) -> Folder {
    models(&(0..count).map(|nth| format!("in/{}/{nth}.obj", nth % 3)).collect::<Vec<_>>())
}

impl Folder {
    /// Every file under a folder, hidden ones too, by its path from there.
    pub fn tree(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let files = walkdir::WalkDir::new(self.path(name)).into_iter().flatten().filter(|entry| entry.path().is_file());
        let within =
            |path: &std::path::Path| path.strip_prefix(self.path(name)).unwrap().to_str().unwrap().replace('\\', "/");
        files.map(|file| (within(file.path()), fs::read(file.path()).unwrap())).collect()
    }

    pub fn names(&self, name: &str) -> Vec<String> {
        self.tree(name).into_keys().collect()
    }

    /// The exit status, and the lines of JSON in the order of their inputs.
    pub fn json_lines(&self, arguments: &str) -> (Option<i32>, Vec<Value>) {
        let output = self.run(arguments);
        let mut lines: Vec<Value> =
            str::from_utf8(&output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        lines.sort_by_key(|line| line["input"].to_string());
        (output.status.code(), lines)
    }
}

#[test]
fn a_folder_keeps_its_tree_and_each_picture_is_as_if_drawn_alone() {
    let folder = models(&["in/a.obj", "in/sub/a.obj", "in/sub/deep/B.OBJ", "in/.hidden.obj"]).with("in/notes.txt", "");
    folder.succeed(&format!("render in -o out/ {SMALL} --threads 3"));
    assert_eq!(folder.names("out"), ["a.obj.png", "sub/a.obj.png", "sub/deep/B.OBJ.png"]);
    for (name, bytes) in folder.tree("out") {
        assert!(bytes == folder.succeed(&format!("render in/{} -o - {SMALL}", name.trim_end_matches(".png"))));
    }
    folder.succeed(&format!("render in/a.obj in/sub/deep in/a.obj -o mixed/ {SMALL}"));
    assert_eq!(folder.names("mixed"), ["B.OBJ.png", "a.obj.png"]);
}

#[test]
fn outputs_that_would_collide_or_mislead_are_refused_before_anything_is_drawn() {
    let folder = models(&["x/a.obj", "y/a.obj", "b.obj"]);
    for (arguments, mentions) in [
        ("x/a.obj y/a.obj -o out/", &["x/a.obj", "y/a.obj", "a.obj.png", "tree is kept"][..]),
        ("x/a.obj b.obj -o out/ --output-depth depth.npy", &["depth.npy", "{name}"]),
        ("b.obj -o p.png --output-ids ./x/../p.png", &["both named"]),
        ("b.obj --turntable 2 -o spin.png", &["{view}", ".gif"]),
        ("b.obj -o x/{name}", &[".png"]),
        ("x -o thumbs", &["with /", "--format png"]),
        ("b.obj -o {veiw}.png", &["no {veiw}"]),
        ("b.obj -o lost/b.png --output-depth b.npy", &["no folder lost"]),
        ("b.obj -o b.gif", &["--turntable"]),
        ("b.obj --format gif", &["--turntable"]),
        ("b.obj -o a.mp4", &["no video", "--turntable", ".apng", "-o - | ffmpeg", "a.mp4`"]),
        ("b.obj --turntable 2 -o a.webm", &["no video", ".apng"]),
        ("b.obj x -o -", &["one picture", "several inputs", "pictures/"]),
        ("b.obj -o v/ --write-cameras w/c.json", &["no folder w"]),
        ("b.obj -o v/ --write-cameras v/deeper/c.json", &["no folder v/deeper"]),
        ("b.obj --color 200,100,50", &["#rrggbb"]),
        ("x/a.obj y/a.obj -o out/ --shard 2/7", &["a.obj.png"]),
    ] {
        assert_mentions(&folder.fail(&format!("render {arguments}")), mentions);
    }
}

#[test]
fn a_bad_file_does_not_stop_the_rest_and_a_second_run_resumes() {
    let folder = models(&["in/a.obj", "in/c.obj"]).with("in/b.obj", "v 0 0 0\nf 1 2 3");
    let command = format!("render in -o out/ {SMALL} --json --skip-existing --output-depth out/{{name}}.npy");
    let (status, lines) = folder.json_lines(&command);
    assert_eq!((status, lines.len()), (Some(2), 3));
    let outputs = ["out/a.obj.png", "out/a.obj.npy"];
    assert_eq!(
        lines[0],
        json!({ "input": "in/a.obj", "status": "rendered", "outputs": outputs, "warnings": [], "error": null })
    );
    assert_mentions(lines[1]["error"].as_str().unwrap(), &["b.obj:2"]);

    let folder = folder.with("in/b.obj", format!("{VERTICES}{FACES}")).with("out/c.obj.png", "kept");
    fs::remove_file(folder.path("out/c.obj.npy")).unwrap();
    let (status, lines) = folder.json_lines(&command);
    let statuses: Vec<_> = lines.iter().map(|line| line["status"].as_str().unwrap()).collect();
    assert_eq!((status, statuses), (Some(0), vec!["skipped", "rendered", "rendered"]));
    assert_eq!((folder.path("out/c.obj.npy").exists(), folder.bytes("out/c.obj.png")), (true, b"kept".into()));
}

#[test]
fn one_inputs_picture_never_replaces_anothers_texture() {
    let textured = format!("mtllib z.mtl\nusemtl z\nvt 0 0\n{VERTICES}f 1/1 2/1 3/1");
    let folder = models(&["a.obj"]).with("z.obj", textured).with("z.mtl", "newmtl z\nmap_Kd a.obj.png");
    softshade::Picture::new([1, 1]).unwrap().save(folder.path("a.obj.png")).unwrap();
    let texture = folder.bytes("a.obj.png");
    let output = folder.run(&format!("render . {SMALL}"));
    assert_mentions(str::from_utf8(&output.stderr).unwrap(), &["a.obj.png", "an input refers to"]);
    assert!(
        output.status.code() == Some(2) && folder.bytes("a.obj.png") == texture && folder.path("z.obj.png").exists()
    );
}

#[test]
fn shards_share_out_the_inputs_and_keep_them_as_the_list_grows() {
    let (fewer, more) = (many(12), many(24));
    more.succeed(&format!("render in -o whole/ {SMALL}"));
    let mut joined = Vec::new();
    for shard in 1..=3 {
        for folder in [&fewer, &more] {
            folder.succeed(&format!("render in -o {shard}/ {SMALL} --shard {shard}/3"));
        }
        let share = more.tree(&shard.to_string());
        assert!(!share.is_empty() && fewer.names(&shard.to_string()).iter().all(|name| share.contains_key(name)));
        joined.extend(share);
    }
    joined.sort();
    assert!(joined == Vec::from_iter(more.tree("whole")));
    for shard in ["0/3", "4/3", "3", "1/0"] {
        assert_mentions(&more.fail(&format!("render in --shard {shard}")), &["K/N"]);
    }
}

#[test]
#[ignore = "needs GNU parallel"]
fn shards_under_gnu_parallel_give_exactly_the_files_of_one_run() {
    let folder = many(40);
    folder.succeed(&format!("render in -o whole/ {SMALL}"));
    let command =
        format!("'{}' render in -o shared/ {SMALL} --threads 1 --shard {{}}/5", env!("CARGO_BIN_EXE_softshade"));
    let mut parallel = Command::new("parallel");
    parallel.args([&command, ":::", "1", "2", "3", "4", "5"]).current_dir(folder.path("")).stdin(Stdio::null());
    assert!(parallel.status().unwrap().success());
    assert!(folder.names("whole").len() == 40 && folder.tree("shared") == folder.tree("whole"));
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_part_way_leaves_the_earlier_picture() {
    let folder = models(&["a.obj"]).with("out/a.obj.png", "earlier");
    // A limit on the size of files stands in for a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 1; '{}' render a.obj -o out/", env!("CARGO_BIN_EXE_softshade"));
    let output = Command::new("sh").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(str::from_utf8(&output.stderr).unwrap(), &["cannot write", "a.obj.png"]);
    assert_eq!(folder.tree("out"), BTreeMap::from([("a.obj.png".into(), b"earlier".into())]));
}

#[test]
fn a_closed_pipe_or_an_unusable_folder_is_no_panic() {
    let folder = many(3).with("file", "");
    for (arguments, status) in [
        ("render in/0/0.obj -o -", 2),
        ("render in -o out/ --json", 0),
        ("info in/0/0.obj", 0),
        ("completions bash", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_softshade"));
        command
            .args(arguments.split(' '))
            .current_dir(folder.path(""))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
    assert_mentions(&folder.fail("render in -o file/out/"), &["cannot make the folder", "3 of 3 inputs failed"]);
}

#[test]
fn format_stands_in_for_the_extension() {
    let folder = models(&["a.obj"]);
    for format in ["gif", "apng"] {
        let spin = format!("render a.obj {SMALL} --turntable 3");
        folder.succeed(&format!("{spin} -o spin.{format}"));
        let expected = folder.bytes(&format!("spin.{format}"));
        assert!(folder.succeed(&format!("{spin} --format {format} -o -")) == expected);
        for (output, file) in [("spin", "spin".into()), ("out/", format!("out/a.obj.{format}"))] {
            folder.succeed(&format!("{spin} --format {format} -o {output}"));
            assert!(folder.bytes(&file) == expected);
        }
    }
}

#[test]
fn an_output_may_go_in_a_folder_that_another_makes() {
    for (outputs, files) in [
        ("-o v/{view}.png --write-cameras v/c.json", &["000.png", "c.json"][..]),
        ("-o v/{name}/ --write-cameras ./v/a.obj/c.json", &["a.obj/000.png", "a.obj/c.json"]),
        ("-o v/spin.gif --output-depth v/depth/{view}.npy", &["depth/000.npy", "spin.gif"]),
    ] {
        let folder = models(&["a.obj"]);
        folder.succeed(&format!("render a.obj {SMALL} --turntable 1 {outputs}"));
        assert_eq!(folder.names("v"), files);
    }
}

#[test]
fn the_thumbnailer_entry_and_the_completions_work() {
    let entry = fs::read_to_string("packaging/softshade.thumbnailer").unwrap();
    let command = entry.lines().find_map(|line| line.strip_prefix("Exec=softshade ")).unwrap();
    let folder = models(&["a.obj"]);
    // As GNOME, Cinnamon and MATE name it.
    for name in ["thumbnail.png", "thumbnail", ".mate_desktop_thumbnail.X7QZ42"] {
        folder.succeed(&command.replace("%i", "a.obj").replace("%o", name).replace("%s", "48"));
        let picture = softshade::Picture::open(folder.path(name)).unwrap();
        assert_eq!((picture.size(), picture.pixel(0, 0)[3], middle(&picture)[3]), ([48, 48], 0, 255));
    }
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_mentions(str::from_utf8(&folder.succeed(&format!("completions {shell}"))).unwrap(), &["turntable"]);
    }
}
