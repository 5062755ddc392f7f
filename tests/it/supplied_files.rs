//! The files that an input names: handed over in memory, and held to the limits.

use softshade::*;

use crate::obj::VERTICES;
use crate::support::*;

/// A scene, its model, that one's library and a 2×1 texture, named as carelessly as people do.
fn upload() -> Vec<(&'static str, Vec<u8>)> {
    let mut png = Vec::new();
    Picture::from_pixels([2, 1], [[255, 0, 0, 255], [0, 0, 255, 255]])
        .unwrap()
        .write(softshade::PictureFormat::Png, &mut png)
        .unwrap();
    let obj = format!("mtllib ..\\Materials\\A.mtl\nusemtl a\nvt 0 0\nvt 0.7 0\n{VERTICES}f 1/1 2/2 3/1");
    vec![
        ("scene.toml", "object = [{ mesh = 'models/a.obj' }, { mesh = './models/../models/a.obj' }]".into()),
        ("models/a.obj", obj.into()),
        ("materials/a.mtl", "newmtl a\nKd 1 1 1\nmap_Kd C:\\Users\\me\\A.PNG".into()),
        ("materials/a.png", png),
    ]
}

fn on_disk() -> Folder {
    upload().into_iter().fold(Folder::new(), |folder, (name, bytes)| folder.with(name, bytes))
}

#[test]
fn supplied_files_load_as_they_do_from_a_folder() {
    let mut loaded = Loader::new().with_files(upload()).load("scene.toml").unwrap();
    assert_eq!(loaded.warnings, []);
    assert!(loaded.files.iter().eq(upload().iter().map(|(name, _)| std::path::Path::new(name))));
    assert_eq!(loaded.scene.objects[0].mesh, loaded.scene.objects[1].mesh);
    loaded.scene.size = [64, 48];
    assert!(render(&loaded.scene) == on_disk().picture("scene.toml"));
}

#[test]
fn with_supplied_files_the_disk_is_not_read() {
    let (folder, loader) = (on_disk(), Loader::new().with_files(upload().into_iter().take(2)));
    let refusal = loader.load(folder.path("scene.toml")).unwrap_err().to_string();
    assert_mentions(&refusal, &["scene.toml", "not among the files given"]);
    let obj = format!("mtllib {}\nusemtl a\n{VERTICES}f 1 2 3", folder.path("materials/a.mtl").display());
    let warnings = loader.with_root(folder.path("")).load_bytes("b.obj", obj).unwrap().warnings;
    assert_mentions(&warnings[0].message, &["cannot find the material library", "among the files given"]);
}

#[test]
fn the_files_that_an_input_names_count_as_unpacked() {
    let (folder, named) = (on_disk(), upload()[1..].iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>());
    let loaders =
        [(Loader::new(), folder.path("scene.toml")), (Loader::new().with_files(upload()), "scene.toml".into())];
    for (loader, input) in loaders {
        let under = |bytes| {
            let mut limits = Limits::default();
            limits.unpacked_bytes = bytes;
            loader.clone().with_limits(limits).load(&input)
        };
        // The texture's two pixels take eight more.
        assert_eq!(under(named + 8).unwrap().warnings, []);
        for bytes in (0..named + 8).rev().step_by(8) {
            assert!(matches!(under(bytes), Err(Error::TooLarge { limit: "unpacked_bytes", .. })), "{bytes}");
        }
    }
}
