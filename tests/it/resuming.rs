//! What `--skip-existing` draws again, and what it leaves.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::samples::ascii_stl;
use crate::support::*;

const RESUME: &str = "render in/meshes -o out/ --size 8x8 --skip-existing --json --scene look/s.toml";

impl Folder {
    /// As if these had been written so many hours ago.
    fn aged(&self, names: &[&str], hours: u64) {
        let then = SystemTime::now() - Duration::from_secs(3600 * hours);
        names
            .iter()
            .for_each(|name| File::options().write(true).open(self.path(name)).unwrap().set_modified(then).unwrap());
    }

    /// Those of a.stl and b.obj.
    fn statuses(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(String::from_utf8(self.succeed(RESUME)).unwrap().lines().map(String::from));
        lines.sort();
        let status =
            |line: &String| serde_json::from_str::<serde_json::Value>(line).unwrap()["status"].as_str().unwrap().into();
        lines.iter().map(status).collect()
    }
}

#[test]
fn a_picture_is_drawn_again_if_it_is_older_than_any_file_that_it_was_made_from() {
    let dot = std::fs::read("scenes/dot.png").unwrap();
    let files: [(&str, &[u8]); 7] = [
        ("in/meshes/a.stl", &ascii_stl().into_bytes()),
        ("in/meshes/b.obj", b"mtllib b.mtl\nusemtl b\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1"),
        ("in/meshes/b.mtl", b"newmtl b\nmap_Kd ../textures/t.png"),
        ("in/textures/t.png", &dot),
        ("in/textures/unused.png", &dot),
        ("look/s.toml", b"[environment]\nmap = 'sky.png'"),
        ("look/sky.png", &dot),
    ];
    let folder = files.iter().fold(Folder::new(), |folder, (name, content)| folder.with(name, content));
    assert_eq!(folder.statuses(), ["rendered"; 2]);
    let expected =
        [[true, false], [false, true], [false, true], [false, true], [false, false], [true, true], [true, true]];
    for ((changed, _), is_drawn) in files.iter().zip(expected) {
        folder.aged(&files.map(|(name, _)| name), 3);
        folder.aged(&["out/a.stl.png", "out/b.obj.png"], 2);
        folder.aged(&[changed], 1);
        assert_eq!(
            folder.statuses(),
            is_drawn.map(|is_drawn| if is_drawn { "rendered" } else { "skipped" }),
            "{changed}"
        );
    }

    // A model that is done is not read.
    let folder = folder.with("in/meshes/b.obj", "f 1 2 3");
    folder.aged(&["in/meshes/b.obj"], 3);
    assert_eq!(folder.statuses(), ["skipped"; 2]);
}

#[test]
fn a_stale_picture_that_is_anothers_texture_is_not_replaced() {
    let textured = "mtllib z.mtl\nusemtl z\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
    let dot = std::fs::read("scenes/dot.png").unwrap();
    let folder = Folder::new().with("a.stl", ascii_stl()).with("a.stl.png", &dot).with("z.obj", textured);
    let folder = folder.with("z.mtl", "newmtl z\nmap_Kd a.stl.png").with("z.obj.png", "done");
    folder.aged(&["a.stl.png"], 1);
    assert_mentions(&folder.fail("render a.stl z.obj --size 8x8 --skip-existing"), &["will not write a.stl.png"]);
    assert_eq!(folder.bytes("a.stl.png"), dot);
}
