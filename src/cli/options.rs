//! Options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use softshade::{Loaded, Loader, MemoryBudget, Renderer, SimdLevel};

use super::input::InputArgs;
use super::output::warn;
use super::root::Root;
use super::settings::SettingArgs;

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
        self.input.load(
            &self.input.loader().with_settings(self.given.settings.clone()),
            input,
            MemoryBudget::UNLIMITED,
            0,
        )
    }

    pub fn root(&self) -> Root {
        self.input.root()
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
        self.load_within(input, MemoryBudget::UNLIMITED, 1)
    }

    /// Like [`Self::load`] in a batch. The budget must also hold so many pictures of the scene's size.
    pub fn load_within(&self, input: &Path, budget: MemoryBudget, pictures: u64) -> Result<Loaded> {
        self.check()?;
        self.input.load(&self.loader(), input, budget, pictures).inspect(warn)
    }

    /// With the files that the options name as they are now.
    #[cfg(feature = "preview")]
    pub fn read_again(&self) -> Result<Self> {
        let given = SettingArgs { settings: self.given.settings.read_again()?, ..self.given };
        Ok(Self { given, ..self.clone() })
    }

    pub fn loader(&self) -> Loader {
        self.scene.iter().fold(self.input.loader().with_settings(self.given.settings.clone()), Loader::with_template)
    }

    pub fn root(&self) -> Root {
        self.input.root()
    }

    pub fn is_strict(&self) -> bool {
        self.input.strict
    }

    pub fn template(&self) -> Option<&Path> {
        self.scene.as_deref()
    }

    #[cfg(feature = "preview")]
    pub fn files(&self) -> &[PathBuf] {
        self.given.settings.files()
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.given.size
    }

    /// Refuses a missing template before any input is read.
    pub fn check(&self) -> Result<()> {
        if let Some(template) = &self.scene {
            self.root().admit_input(template)?;
            template.metadata().with_context(|| format!("cannot read {}", template.display()))?;
        }
        Ok(())
    }
}
