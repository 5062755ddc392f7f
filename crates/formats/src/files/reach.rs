//! The files that a model may read when no root is given.
//!
//! A model names its textures by path, so a stranger's could put any picture on the disk into its thumbnail. Real ones
//! keep them in or under their own folder, or in a folder that is named for them, a level or two up.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

const LEVELS_UP: usize = 2;
/// How far above a URDF its package may begin.
pub(crate) const PACKAGE_LEVELS_UP: usize = 5;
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
/// A URDF also reaches `../meshes`, its ROS package and the packages beside that. Links count as where they lead.
#[derive(Clone, Debug)]
pub struct Reach {
    /// Canonical: the model's folder and, if the model is a link, that of its target.
    homes: Vec<PathBuf>,
    is_robot: bool,
    /// The folder that a robot's package is in.
    workspace: Option<PathBuf>,
}

impl Reach {
    /// That of the model at this path.
    pub fn of(model: impl AsRef<Path>) -> Self {
        let model = model.as_ref();
        let target = model.is_symlink().then(|| model.canonicalize().ok().filter(|target| target.is_file())).flatten();
        let folders = std::iter::once(model).chain(target.as_deref()).map(|file| file.with_file_name("."));
        let mut homes = Vec::from_iter(folders.flat_map(|folder| folder.canonicalize()));
        let is_robot = model.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("urdf"));
        let mut above = homes.iter().filter(|_| is_robot).flat_map(|home| home.ancestors().take(1 + PACKAGE_LEVELS_UP));
        let package = above.find(|folder| is_package(folder)).map(Path::to_path_buf);
        let workspace = package.as_deref().and_then(Path::parent).map(Path::to_path_buf);
        homes.extend(package);
        Self { homes, is_robot, workspace }
    }

    /// Whether it takes in a file or folder, whose path must be [canonical](Path::canonicalize).
    pub fn holds(&self, place: &Path) -> bool {
        let is_beside = |folder: &Path| folder.parent() == self.workspace.as_deref() && is_package(folder);
        self.homes.iter().any(|home| place.starts_with(home))
            || self.holds_as_assets(place)
            || (self.workspace.is_some() && place.ancestors().any(is_beside))
    }

    /// Whether it does so as one of the folders of assets above the model, or as part of one.
    pub fn holds_as_assets(&self, place: &Path) -> bool {
        self.levels_above().any(|above| {
            let next = place.strip_prefix(above).ok().and_then(|rest| rest.components().next());
            matches!(next, Some(Component::Normal(name)) if is_named_for_assets(name) || (self.is_robot && name.to_string_lossy().to_lowercase().contains("mesh")))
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

fn is_package(folder: &Path) -> bool {
    folder.join("package.xml").is_file()
}

/// Such as `Maps`, `textures_4k` or FBX's `chair.fbm`.
fn is_named_for_assets(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    ASSET_FOLDERS.contains(&name.trim_matches(|c: char| !c.is_alphabetic()))
        || name.contains("textur")
        || name.ends_with(".fbm")
}
