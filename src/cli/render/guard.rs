//! Where outputs must not go: over an input, or over a file that any input refers to.
//!
//! Only a file that is there already can be either. So nothing is looked up until one is to be replaced, and a shard
//! that writes new files spends no time on the inputs of the others.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::args::Args;
use super::inputs::Input;
use crate::cli::fence::Fence;
use crate::cli::output::{has_any_extension, refuse_input};
use crate::cli::pool::each_in_parallel;

pub struct Guard<'a> {
    args: &'a Args,
    all: &'a [Input],
    fence: Fence,
    /// Canonical, as are the files that they refer to.
    inputs: OnceLock<HashSet<PathBuf>>,
    referred_to: HashSet<PathBuf>,
}

impl<'a> Guard<'a> {
    /// `replaced` are the outputs that are there and may be written again, or folders that hold them.
    pub fn new(args: &'a Args, all: &'a [Input], replaced: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let mut guard =
            Self { args, all, fence: args.scene.fence(), inputs: OnceLock::new(), referred_to: HashSet::new() };
        let pictures = replaced.filter(|path| !has_any_extension(path, &["json", "npy", "npz"]));
        if let Some(place) = (all.len() > 1).then(|| common_ancestor(pictures)).flatten() {
            // One input's picture may be another's texture, and only reading that one can tell.
            let files_of = |(): &mut (), input: &&Input, share| args.scene.files_of(&input.path, share);
            let files = each_in_parallel(&guard.inputs_that_reach(&place), || Ok(()), files_of, |_, _| Vec::new())?;
            guard.referred_to = files.iter().flatten().flat_map(|file| file.canonicalize()).collect();
        }
        Ok(guard)
    }

    pub fn admit(&self, output: &Path) -> Result<()> {
        self.fence.admit(output)?;
        let is_taken = |place: PathBuf| self.referred_to.contains(&place) || self.inputs().contains(&place);
        refuse_input(output.canonicalize().is_ok_and(is_taken), output)
    }

    fn inputs(&self) -> &HashSet<PathBuf> {
        self.inputs.get_or_init(|| {
            let models = self.all.iter().map(|input| &input.path).filter(|path| self.fence.holds(path));
            models.chain(&self.args.views.cameras).flat_map(|path| path.canonicalize()).collect()
        })
    }

    /// Those that could name something at or under a place.
    fn inputs_that_reach(&self, place: &Path) -> Vec<&'a Input> {
        let touches = |folder: &Path| folder.starts_with(place) || place.starts_with(folder);
        let root = self.args.scene.root().map(|root| root.canonicalize().is_ok_and(|root| touches(&root)));
        let reaches = |input: &Input| {
            input.reach().is_none_or(|it| it.holds(place) || it.homes().iter().any(|home| touches(home)))
        };
        self.all.iter().filter(|input| input.may_refer_to_others() && root.unwrap_or_else(|| reaches(input))).collect()
    }
}

/// Canonical.
fn common_ancestor(files: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    files.flat_map(|file| file.canonicalize()).reduce(|common, file| {
        common.ancestors().find(|ancestor| file.starts_with(ancestor)).map(PathBuf::from).unwrap_or_default()
    })
}
