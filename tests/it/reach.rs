//! What a model may read when no root is given.

use softshade::{Loaded, Loader};

use crate::support::*;

const MODEL: &str = "a/b/meshes/m.obj";

/// With the texture at `place`, named as `written`.
fn textured(place: &str, written: &str) -> Folder {
    let folder = Folder::new().with(MODEL, "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1");
    let library = format!("newmtl m\nmap_Kd {}", written.replace('~', &folder.path("").to_string_lossy()));
    folder.with("a/b/meshes/m.mtl", library).with(place, std::fs::read("scenes/dot.png").unwrap())
}

fn has_texture(loaded: &Loaded) -> bool {
    loaded.scene.objects[0].materials.iter().any(|material| material.texture.is_some())
}

#[test]
fn a_model_reads_its_own_folder_and_folders_of_assets_above_it() {
    for (place, written) in [
        ("a/b/meshes/any/t.png", "any/t.png"),
        ("a/b/meshes/any/t.png", "~a/b/meshes/any/t.png"),
        ("a/b/materials/textures/t.png", "../materials/textures/t.png"),
        ("a/Textures_4K/t.png", "..\\..\\textures_4k\\T.png"),
        ("a/b/Maps/t.png", "../Maps/t.png"),
    ] {
        let loaded = textured(place, written).load(MODEL);
        assert!(has_texture(&loaded) && loaded.warnings.is_empty(), "{written}");
    }
}

#[test]
fn any_other_file_is_a_warning_that_names_the_root_whether_or_not_it_is_there() {
    for (place, written) in [
        ("a/b/t.png", "../t.png"),
        ("a/b/Pictures/t.png", "../Pictures/t.png"),
        ("a/b/private/t.png", "../meshes/../private/t.png"),
        ("a/b/private/textures/t.png", "../private/textures/t.png"),
        ("textures/t.png", "../../../textures/t.png"),
        ("a/t.png", "~a/t.png"),
    ] {
        let folder = textured(place, written);
        let loaded = folder.load(MODEL);
        assert!(!has_texture(&loaded), "{written}");
        assert_mentions(&loaded.warnings[0].message, &["--root"]);
        assert!(has_texture(&Loader::new().with_root(folder.path("")).load(folder.path(MODEL)).unwrap()), "{written}");
        std::fs::remove_file(folder.path(place)).unwrap();
        assert_eq!(folder.load(MODEL).warnings, loaded.warnings);
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_as_where_it_leads() {
    for (link, target, written, is_read) in [
        ("a/b/meshes/t.png", "private/t.png", "t.png", false),
        ("a/b/textures", "private", "../textures/t.png", false),
        ("a/b/meshes/t.png", "a/textures/t.png", "t.png", true),
    ] {
        let folder = textured(if is_read { target } else { "private/t.png" }, written);
        std::os::unix::fs::symlink(folder.path(target), folder.path(link)).unwrap();
        let loaded = folder.load(MODEL);
        assert_eq!(has_texture(&loaded), is_read, "{link}");
        assert!(loaded.warnings.iter().all(|warning| warning.message.contains("--root")));
    }
}

#[cfg(unix)]
#[test]
fn a_linked_model_finds_the_files_beside_its_target() {
    let folder = textured("a/b/meshes/t.png", "t.png").with("links/keep", "");
    std::os::unix::fs::symlink(folder.path(MODEL), folder.path("links/m.obj")).unwrap();
    assert!(has_texture(&folder.load("links/m.obj")));
}

#[test]
fn a_scene_file_is_trusted_and_its_models_and_its_doubles_are_not() {
    let scene = "[material.m]\ntexture = '../../t.png'\n[[object]]\nshape = 'cube'\nmaterial = 'm'";
    let folder = textured("a/t.png", "../../t.png").with("a/b/meshes/s.toml", scene).with("a/b/meshes/s.dae", scene);
    assert!(has_texture(&folder.load("a/b/meshes/s.toml")));
    let folder = folder.with("a/b/meshes/upload", scene);
    ["s.dae", "upload"]
        .iter()
        .for_each(|name| assert_mentions(&folder.refusal(&format!("a/b/meshes/{name}")), &["--root"]));
    assert!(!has_texture(&folder.with("s.toml", format!("[[object]]\nmesh = '{MODEL}'")).load("s.toml")));
}
