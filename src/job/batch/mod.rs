//! A job for each of many inputs, side by side, and so that none can cost another its result.

mod budget;
mod disk;
mod freshness;
mod protected;
mod report;
mod shard;
mod task;
mod workers;

use std::path::{Path, PathBuf};

use softshade_core::error::{Warning, require};
use softshade_core::render::Renderer;
use softshade_formats::load::{Loader, Reach};

use super::error::{JobError, Result};
use super::layout::{Input, Layout, check_names};
use super::saving::{has_extension, is_standard_stream};
use super::{OutputFiles, Views};
use crate::views::Timing;
pub use budget::MemoryBudget;
use disk::Disk;
use freshness::Freshness;
use protected::{ProtectedFiles, common_ancestor};
pub use report::{Observer, Outcome, Report};
pub use shard::Shard;
use task::Task;
pub use workers::each_in_parallel;

/// Of one input, unless they are listed. Their names are all made before anything is drawn.
const MOST_VIEWS: usize = 1_000_000;

/// The same [`Job`](super::Job) for each of many files, as `softshade render` does it.
///
/// ```
/// use softshade::{Batch, Input, OutputFiles, Renderer, Views};
///
/// let inputs = [Input::new(std::path::absolute("scenes/torus.toml").unwrap())];
/// # let folder = tempfile::tempdir().unwrap();
/// # std::env::set_current_dir(&folder).unwrap();
/// let mut batch = Batch::new(OutputFiles::new("views/{name}/{view}.png"));
/// (batch.views, batch.skip_existing) = (Views::Sphere(2), true);
/// for report in batch.run(&Renderer::new(), &inputs, &())? {
///     println!("{}: {:?}", report.input.path.display(), report.outcome?);
/// }
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// No output replaces an input or a file that one refers to, or goes through a link in the loader's root.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// With several inputs, each path needs `{name}`.
    pub files: OutputFiles,
    /// Reads each input.
    pub loader: Loader,
    /// Those of each input.
    pub views: Views,
    /// [Plays](super::Job::playing) each input's clip. An input without one fails.
    pub timing: Option<Timing>,
    /// Fails an input of which anything is skipped or repaired.
    pub strict: bool,
    /// Leaves the outputs that are no older than any file that they are made from.
    pub skip_existing: bool,
    /// Draws only a part of the inputs, and leaves the others to other runs.
    pub shard: Option<Shard>,
}

/// What the inputs of one run have in common.
struct Run<'a> {
    batch: &'a Batch,
    layout: Layout<'a>,
    /// The names of each input's views, unless its clip's length sets their number.
    views: Option<Vec<String>>,
    protected: ProtectedFiles<'a>,
    /// Under `skip_existing`.
    freshness: Option<Freshness<'a>>,
    disk: Disk,
    observer: &'a dyn Observer,
}

impl Batch {
    /// Each input's own view, read as [`load`](crate::load) reads it.
    pub fn new(files: OutputFiles) -> Self {
        let (loader, views) = (Loader::new(), Views::Own);
        Self { files, loader, views, timing: None, strict: false, skip_existing: false, shard: None }
    }

    /// Gives a report on each input of the shard, in their order. They are drawn by [`each_in_parallel`], with
    /// renderers like this one.
    ///
    /// # Errors
    /// Before anything is drawn, if two outputs would be one file, or one has no known format or no folder. Later only
    /// if it is interrupted: an input's own fault is in its report.
    pub fn run<'a>(&self, like: &Renderer, inputs: &'a [Input], observer: &dyn Observer) -> Result<Vec<Report<'a>>> {
        self.refuse_if_strict(self.views.warnings())?;
        let layout = Layout::new(&self.files, self.views.listed())?;
        let count = self.views.count().or(match self.timing {
            None => Some(1),
            Some(Timing::Frames(frames) | Timing::FramesAtRate(frames, _)) => Some(frames),
            Some(Timing::Rate(_)) => None,
        });
        // Two frames show up whatever more would.
        let checked = count.unwrap_or(2);
        let most = MOST_VIEWS.max(self.views.listed().len());
        require((1..=most).contains(&checked), "views", format_args!("must number from 1 to {MOST_VIEWS}"))?;
        let views = self.views.names(checked);
        check_names(&views)?;
        layout.refuse_missing_folders(inputs, &views)?;
        let (own, others): (Vec<_>, Vec<_>) = inputs.iter().partition(|it| self.shard.is_none_or(|own| own.holds(it)));
        // Inputs of one name are in one shard, and any two others show up a path that lacks {name}.
        layout.refuse_collisions(&[&own, &others[..others.len().min(2)]].concat(), &views)?;

        let (protected, freshness) =
            (ProtectedFiles::new(self, inputs), self.skip_existing.then(|| Freshness::new(self)));
        let views = count.map(|_| views);
        let mut run = Run { batch: self, layout, views, protected, freshness, disk: Disk::default(), observer };
        let replaced = own.iter().flat_map(|input| run.places_replaced(input));
        if let Some(place) = (inputs.len() > 1).then(|| common_ancestor(replaced)).flatten() {
            run.protected.add_files_referred_to(like, &place)?;
        }

        observer.planned(own.len() * count.unwrap_or(1));
        let draw = |renderer: &mut Renderer, input: &&'a Input, budget| {
            let mut task = Task::new(&run, input);
            match task.draw(renderer, budget) {
                Err(JobError::OverBudget) => Err(JobError::OverBudget),
                outcome => Ok(task.finish(outcome)),
            }
        };
        each_in_parallel(like, &own, &draw, &|input, error| Task::new(&run, input).finish(Err(error)))
    }

    fn refuse_if_strict(&self, warnings: &[Warning]) -> Result<()> {
        if self.strict && !warnings.is_empty() { Err(JobError::Strict(warnings.to_vec())) } else { Ok(()) }
    }

    /// Whether the system may be asked about it: it is no stream's name, and the root does not shut it out.
    fn may_look_at(&self, input: &Path) -> bool {
        !is_standard_stream(input) && self.loader.admit(input).is_ok()
    }
}

impl Run<'_> {
    /// The files that are there and that an input may write again or, if only its clip can tell, the folders that hold them.
    fn places_replaced(&self, input: &Input) -> Vec<PathBuf> {
        let Some(views) = &self.views else {
            let folder =
                |path: &PathBuf| path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref()).into();
            return self.layout.paths(&input.name, &Views::Own.names(1)).iter().map(folder).collect();
        };
        let mut paths = self.layout.paths(&input.name, views);
        paths.retain(|path| path.is_file());
        if !paths.is_empty() && self.freshness.as_ref().is_some_and(|freshness| freshness.vouches_for(input, &paths)) {
            paths.clear();
        }
        paths
    }
}

impl Input {
    /// A file that is named by the last part of its path, and `-` as `stdin`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = if is_standard_stream(&path) { "stdin".as_ref() } else { path.file_name().unwrap_or_default() };
        Self { name: name.into(), path }
    }

    fn may_refer_to_others(&self) -> bool {
        !is_standard_stream(&self.path) && !has_extension(&self.path, &["stl", "3mf"])
    }

    /// `None` if it may be a scene file, which can name any file.
    fn reach(&self) -> Option<Reach> {
        (!has_extension(&self.path, &["toml"])).then(|| Reach::of(&self.path))
    }
}
