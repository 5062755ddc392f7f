//! Where outputs must not go: over an input, or over a file that any input refers to.
//!
//! Only a file that is there already can be either. So nothing is looked up until one is to be replaced, and a shard
//! that writes new files spends no time on the inputs of the others.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use softshade_core::render::Renderer;
use softshade_formats::settings::Settings;

use super::{Batch, MemoryBudget, each_in_parallel};
use crate::job::Input;
use crate::job::error::Result;
use crate::job::saving::{has_extension, refuse_input, refuse_links};

pub(super) struct ProtectedFiles<'a> {
    batch: &'a Batch,
    all: &'a [Input],
    /// Canonical, as are the files that they refer to.
    inputs: OnceLock<HashSet<PathBuf>>,
    referred_to: HashSet<PathBuf>,
}

impl<'a> ProtectedFiles<'a> {
    pub fn new(batch: &'a Batch, all: &'a [Input]) -> Self {
        Self { batch, all, inputs: OnceLock::new(), referred_to: HashSet::new() }
    }

    /// One input's picture may be another's texture, and only reading that one can tell. `place` holds all the pictures
    /// that may be replaced.
    pub fn add_files_referred_to(&mut self, like: &Renderer, place: &Path) -> Result<()> {
        let loader = self.batch.loader.clone().with_settings(Settings::new());
        let files_of =
            |_: &mut Renderer, input: &&Input, budget: MemoryBudget| Ok(budget.load(&loader, &input.path, 0)?.files);
        let files = each_in_parallel(like, &self.inputs_that_reach(place), &files_of, &|_, _| Vec::new())?;
        self.referred_to = files.iter().flatten().flat_map(|file| file.canonicalize()).collect();
        Ok(())
    }

    pub fn admit(&self, output: &Path) -> Result<()> {
        self.batch.loader.root().map_or(Ok(()), |root| refuse_links(root, output))?;
        refuse_input(output, &|place| self.referred_to.contains(place) || self.inputs().contains(place))
    }

    fn inputs(&self) -> &HashSet<PathBuf> {
        self.inputs.get_or_init(|| {
            let models = self.all.iter().map(|input| &*input.path).filter(|path| self.batch.may_look_at(path));
            models.chain(self.batch.views.file()).flat_map(Path::canonicalize).collect()
        })
    }

    /// Those that could name something at or under a place.
    fn inputs_that_reach(&self, place: &Path) -> Vec<&'a Input> {
        let touches = |folder: &Path| folder.starts_with(place) || place.starts_with(folder);
        let root = self.batch.loader.root().map(|root| root.canonicalize().is_ok_and(|root| touches(&root)));
        let reaches = |input: &Input| {
            input.reach().is_none_or(|it| it.holds(place) || it.homes().iter().any(|home| touches(home)))
        };
        self.all.iter().filter(|input| input.may_refer_to_others() && root.unwrap_or_else(|| reaches(input))).collect()
    }
}

/// The canonical place that holds all of these outputs, or folders of outputs, that could be a texture.
pub(super) fn common_ancestor(outputs: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let pictures = outputs.filter(|path| !has_extension(path, &["json", "npy", "npz"]));
    pictures.flat_map(|file| file.canonicalize()).reduce(|common, file| {
        common.ancestors().find(|ancestor| file.starts_with(ancestor)).map(PathBuf::from).unwrap_or_default()
    })
}
