//! Which outputs `skip_existing` may leave: those that are no older than any file that they were made from.
//!
//! Only reading a model tells which files it names, and a batch should resume without reading all that it has done.
//! So a model is read only if some file in its reach is newer than its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use softshade_formats::load::{MODEL_EXTENSIONS, Reach};
use softshade_formats::settings::Settings;

use super::Batch;
use crate::job::Input;
use crate::job::saving::has_extension;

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

pub(super) struct Freshness<'a> {
    batch: &'a Batch,
    /// Of what all inputs share: the cameras, the template, and the files that it and the settings name.
    shared: Changed,
    /// By folder and whether all of it counts, or only its folders of assets. `None` if it holds too much to look at.
    folders: Mutex<HashMap<(PathBuf, bool), Option<Changed>>>,
}

impl<'a> Freshness<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        // Any fault of the template is left for the inputs to meet.
        let files_of = |template: &Path| {
            let loaded = batch.loader.clone().with_settings(Settings::new()).load_bytes("point.obj", "v 0 0 0");
            loaded.map_or_else(|_| vec![template.into()], |loaded| loaded.files)
        };
        let mut shared = batch.loader.template().map(files_of).unwrap_or_default();
        shared.extend_from_slice(batch.loader.settings().map_or(&[], Settings::files));
        shared.extend(batch.views.file().map(PathBuf::from));
        Self { batch, shared: last_changed(shared), folders: Mutex::default() }
    }

    /// Without the files that the input names.
    pub fn of(&self, input: &Input) -> Changed {
        self.shared.max(last_changed(self.batch.may_look_at(&input.path).then_some(&input.path)))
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
            && match (self.batch.loader.root(), input.reach()) {
                (Some(root), _) => is_newer(root, None),
                (None, None) => true,
                (None, Some(reach)) => {
                    reach.homes().iter().any(|home| is_newer(home, None))
                        || reach.levels_above().any(|above| is_newer(above, Some(&reach)))
                }
            }
    }

    fn within(&self, folder: &Path, reach: Option<&Reach>) -> Option<Changed> {
        let mut folders = self.folders.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        *folders.entry((folder.into(), reach.is_none())).or_insert_with(|| latest_change(folder, reach))
    }
}

/// Of the files in a folder that are not models, or in its folders of assets if it lies above a model with this reach.
fn latest_change(folder: &Path, mut reach: Option<&Reach>) -> Option<Changed> {
    let (mut waiting, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = waiting.pop() {
        let at_top = reach.take();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if !at_top.map_or_else(|| !is_an_output(&path), |reach| reach.holds_as_assets(&path)) {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(path);
            } else if !has_extension(&path, MODEL_EXTENSIONS) {
                (files.len() < MOST_FILES).then(|| files.push(path))?;
            }
        }
    }
    Some(last_changed(files))
}

/// As `{name}` makes them: `chair.obj.png`, or all in a folder `chair.obj`.
fn is_an_output(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !name.ends_with(".mtl") && name.split('.').skip(1).any(|part| MODEL_EXTENSIONS.contains(&part))
}
