//! How every command reads its input.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use softshade::{Error, JobError, Limits, Loaded, Loader, MemoryBudget};

use super::errors::worded;
use super::root::Root;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct InputArgs {
    /// Treat whatever is skipped or repaired as an error
    #[arg(long)]
    pub strict: bool,
    /// Let models read anything in this folder, and read nothing outside it [default: near each model]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Refuse more triangles than this, with each instance counted
    #[arg(long, value_name = "N", default_value_t = Limits::default().triangles)]
    max_triangles: u64,
    /// Refuse more objects than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().objects)]
    max_objects: u64,
    /// Refuse a texture with more pixels than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().texture_pixels)]
    max_texture_pixels: u64,
    /// Refuse textures, archives and meshes that unpack to more than this in all
    #[arg(long, value_name = "N", default_value_t = Limits::default().unpacked_bytes)]
    max_unpacked_bytes: u64,
    /// Refuse nodes or components nested deeper than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().node_depth)]
    max_node_depth: u64,
}

impl InputArgs {
    pub fn root(&self) -> Root {
        Root(self.loader())
    }

    /// Whether any is not at its default.
    pub fn is_given(&self) -> bool {
        self.strict || self.root.is_some() || self.loader().limits() != Limits::default()
    }

    pub fn loader(&self) -> Loader {
        let mut limits = Limits::default();
        (limits.triangles, limits.objects, limits.node_depth) =
            (self.max_triangles, self.max_objects, self.max_node_depth);
        (limits.texture_pixels, limits.unpacked_bytes) = (self.max_texture_pixels, self.max_unpacked_bytes);
        self.root.iter().fold(Loader::new().with_limits(limits), Loader::with_root)
    }

    /// As [`MemoryBudget::load`], with what a command has made of [`Self::loader`].
    pub fn load(&self, loader: &Loader, input: &Path, budget: MemoryBudget, pictures: u64) -> Result<Loaded> {
        let error = match budget.load(loader, input, pictures) {
            Ok(loaded) if self.strict && !loaded.warnings.is_empty() => JobError::Strict(loaded.warnings),
            Ok(loaded) => return Ok(loaded),
            Err(error) => error,
        };
        Err(match error {
            JobError::Input(Error::TooLarge { .. } | Error::Invalid { .. }) | JobError::Strict(_) => {
                anyhow!(worded(&error, input))
            }
            // These need no other words, and callers ask what they are.
            JobError::Input(error) => error.into(),
            error => error.into(),
        })
    }
}
