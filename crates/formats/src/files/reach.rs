//! The files that a model may read when no root is given.
//!
//! A model names its textures by path, so a stranger's could put any picture on the disk into its thumbnail. Real ones
//! keep them in or under their own folder, or in a folder that is named for them, a level or two up.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

const LEVELS_UP: usize = 2;
/// Not `pictures` or `photos`, where people keep their own.
const ASSET_FOLDERS: &[&str] = &[
    "assets",
    "bitmaps",
    "buffers",
    "image",
    "images",
    "img",
    "imgs",
    "map",
    "maps",
    "mat",
    "material",
    "materials",
    "mats",
    "mtl",
    "mtls",
    "skins",
    "sourceimages",
    "tex",
];

/// Where a model may find the files that it names, if no [root](crate::load::Loader::with_root) says otherwise: in and under
/// its own folder, and in folders up to two levels above that are named as assets' are, such as `../materials`.
/// Links count as where they lead.
#[derive(Clone, Debug)]
pub struct Reach {
    /// Canonical: the model's folder and, if the model is a link, that of its target.
    homes: Vec<PathBuf>,
}

impl Reach {
    /// That of the model at this path.
    pub fn of(model: impl AsRef<Path>) -> Self {
        let model = model.as_ref();
        let target = model.is_symlink().then(|| model.canonicalize().ok().filter(|target| target.is_file())).flatten();
        let folders = std::iter::once(model).chain(target.as_deref()).map(|file| file.with_file_name("."));
        Self { homes: folders.flat_map(|folder| folder.canonicalize()).collect() }
    }

    /// Whether it takes in a file or folder, whose path must be [canonical](Path::canonicalize).
    pub fn holds(&self, place: &Path) -> bool {
        self.homes.iter().any(|home| place.starts_with(home)) || self.holds_as_assets(place)
    }

    /// Whether it does so as one of the folders of assets above the model, or as part of one.
    pub fn holds_as_assets(&self, place: &Path) -> bool {
        self.levels_above().any(|above| {
            let next = place.strip_prefix(above).ok().and_then(|rest| rest.components().next());
            matches!(next, Some(Component::Normal(name)) if is_named_for_assets(name))
        })
    }

    /// The model's own folders, as canonical paths.
    pub fn homes(&self) -> &[PathBuf] {
        &self.homes
    }

    /// The folders above those, whose folders of assets it takes in.
    pub fn levels_above(&self) -> impl Iterator<Item = &Path> {
        self.homes.iter().flat_map(|home| home.ancestors().skip(1).take(LEVELS_UP))
    }
}

/// Such as `Maps`, `textures_4k` or FBX's `chair.fbm`.
fn is_named_for_assets(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    ASSET_FOLDERS.contains(&name.trim_matches(|c: char| !c.is_alphabetic()))
        || name.contains("textur")
        || name.ends_with(".fbm")
}
