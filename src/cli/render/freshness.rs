//! Which outputs `--skip-existing` may leave: those that are no older than any file that they were made from.
//!
//! Only reading a model tells which files it names, and a batch should resume without reading all that it has done.
//! So a model is read only if some file in its reach is newer than its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use softshade::{MODEL_EXTENSIONS, Reach};
use walkdir::{DirEntry, WalkDir};

use super::args::Args;
use super::inputs::Input;
use crate::cli::output::{has_any_extension, is_standard_stream};

/// To read the model is quicker than to look at more files than this, which are not models, in one folder.
const MOST_FILES: usize = 50_000;

/// When a file was last changed, or the latest of several. `None` is before all.
pub type Changed = Option<SystemTime>;

pub fn last_changed(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Changed {
    files.into_iter().filter_map(|file| file.as_ref().metadata().ok()?.modified().ok()).max()
}

/// An empty file is what another program's failure leaves, and counts as none.
pub fn last_written(output: &Path) -> Changed {
    output.metadata().ok().filter(|file| file.is_file() && file.len() > 0)?.modified().ok()
}

pub struct Freshness<'a> {
    args: &'a Args,
    /// Of what all inputs share: the cameras, the template, and the files that it and the options name.
    shared: Changed,
    /// By folder and whether all of it counts, or only its folders of assets. `None` if it holds too much to look at.
    folders: Mutex<HashMap<(PathBuf, bool), Option<Changed>>>,
}

impl<'a> Freshness<'a> {
    pub fn new(args: &'a Args) -> Self {
        let shared = last_changed(args.scene.shared_files().iter().chain(&args.views.cameras));
        Self { args, shared, folders: Mutex::default() }
    }

    /// Without the files that the input names.
    pub fn of(&self, input: &Input) -> Changed {
        let is_file = !is_standard_stream(&input.path) && self.args.scene.fence().holds(&input.path);
        self.shared.max(last_changed(is_file.then_some(&input.path)))
    }

    /// Whether these outputs are there and up to date, as far as can be told without reading the input.
    pub fn vouches_for(&self, input: &Input, outputs: &[PathBuf]) -> bool {
        let oldest = outputs.iter().map(|output| last_written(output)).min().flatten();
        oldest.is_some() && oldest >= self.of(input) && !self.may_name_a_newer_file(input, oldest)
    }

    fn may_name_a_newer_file(&self, input: &Input, oldest: Changed) -> bool {
        let is_newer =
            |folder: &Path, reach: Option<&Reach>| self.within(folder, reach).is_none_or(|changed| changed > oldest);
        input.may_refer_to_others()
            && match (self.args.scene.root(), input.reach()) {
                (Some(root), _) => is_newer(root, None),
                (None, None) => true,
                (None, Some(reach)) => {
                    reach.homes().iter().any(|home| is_newer(home, None))
                        || reach.levels_above().any(|above| is_newer(above, Some(&reach)))
                }
            }
    }

    /// The latest change in a folder, or in its folders of assets if it lies above a model with this reach.
    fn within(&self, folder: &Path, reach: Option<&Reach>) -> Option<Changed> {
        let counts = |entry: &DirEntry| match (entry.depth(), reach) {
            (0, _) => true,
            (1, Some(reach)) => reach.holds_as_assets(entry.path()),
            _ => !is_an_output(entry),
        };
        let look = || {
            let entries = WalkDir::new(folder).into_iter().filter_entry(counts).flatten();
            let mut files = entries.filter(|entry| !entry.file_type().is_dir() && !is_a_model(entry));
            let changed = last_changed(files.by_ref().take(MOST_FILES).map(DirEntry::into_path));
            files.next().is_none().then_some(changed)
        };
        let mut folders = self.folders.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        *folders.entry((folder.into(), reach.is_none())).or_insert_with(look)
    }
}

fn is_a_model(entry: &DirEntry) -> bool {
    has_any_extension(entry.path(), MODEL_EXTENSIONS)
}

/// As `{name}` makes them: `chair.obj.png`, or all in a folder `chair.obj`.
fn is_an_output(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    !name.ends_with(".mtl") && name.split('.').skip(1).any(|part| MODEL_EXTENSIONS.contains(&part))
}
