//! Options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use softshade::{Loaded, Renderer, Settings, SimdLevel, Warning};

use super::fence::Fence;
use super::input::InputArgs;
use super::output::warn;
use super::settings::SettingArgs;
use super::share::{Share, area};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Machine {
    /// Threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Instruction set: auto, avx512, avx2 or baseline. It never changes the picture
    #[arg(long, global = true, value_name = "LEVEL", default_value = "auto")]
    simd: SimdLevel,
}

impl Machine {
    pub fn start(&self) -> Result<Renderer> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        // This thread works too, so that a frame does not begin and end with a hand-over.
        pool.use_current_thread().build_global().context("cannot start threads")?;
        Ok(Renderer::with_simd(self.simd)?)
    }
}

#[derive(Clone, clap::Args)]
pub struct MeshArgs {
    #[command(flatten)]
    given: SettingArgs<false>,
    #[command(flatten)]
    input: InputArgs,
}

impl MeshArgs {
    pub fn load(&self, input: &Path) -> Result<Loaded> {
        self.input.load(input, None, &self.given.settings, Share::WHOLE)
    }

    pub fn fence(&self) -> Fence {
        self.input.fence()
    }
}

/// These override the scene file.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct SceneArgs {
    /// A scene file whose object with neither `mesh` nor `shape` stands for the input
    #[arg(long, value_name = "TEMPLATE.toml")]
    scene: Option<PathBuf>,
    #[command(flatten)]
    given: SettingArgs<true>,
    #[command(flatten)]
    input: InputArgs,
}

impl SceneArgs {
    /// Reads the input, applies the options, and prints the warnings.
    pub fn load(&self, input: &Path) -> Result<Loaded> {
        self.load_within(input, Share::WHOLE, 1)
    }

    /// Like [`Self::load`] in a batch. The share must also hold so many pictures of the scene's size.
    pub fn load_within(&self, input: &Path, share: Share, pictures: u64) -> Result<Loaded> {
        self.check()?;
        self.fence().admit_input(input)?;
        share.admit(input, pictures * self.size().map_or(0, area))?;
        let loaded = self.input.load(input, self.template(), &self.given.settings, share)?;
        share.admit(input, pictures * area(loaded.scene.size))?;
        warn(&loaded);
        Ok(loaded)
    }

    /// The input and all that it refers to.
    pub fn files_of(&self, input: &Path, share: Share) -> Result<Vec<PathBuf>> {
        Ok(self.input.load(input, self.template(), &Settings::new(), share)?.files)
    }

    /// The template, and the files that it and the options name.
    pub fn shared_files(&self) -> Vec<PathBuf> {
        let mut files = self.template().map_or_else(Vec::new, |template| self.input.files_of_template(template));
        files.extend_from_slice(self.given.settings.files());
        files
    }

    pub fn root(&self) -> Option<&Path> {
        self.input.root.as_deref()
    }

    pub fn fence(&self) -> Fence {
        self.input.fence()
    }

    pub fn refuse_if_strict(&self, warnings: &[Warning]) -> Result<()> {
        self.input.refuse_if_strict(warnings)
    }

    pub fn template(&self) -> Option<&Path> {
        self.scene.as_deref()
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.given.size
    }

    /// Refuses a missing template before any input is read.
    pub fn check(&self) -> Result<()> {
        if let Some(template) = &self.scene {
            self.fence().admit_input(template)?;
            template.metadata().with_context(|| format!("cannot read {}", template.display()))?;
        }
        Ok(())
    }
}
