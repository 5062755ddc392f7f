//! `softshade diff` of two models, or of those in two folders.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use softshade::saving::{make_folder_for, protect};
use softshade::{Loaded, Loader, MemoryBudget, ModelComparison, Picture, Renderer, Scene, Settings, SimdLevel};

use super::Args;
use super::folders::Entry;
use crate::cli::input::InputArgs;
use crate::cli::output::{check_png_path, save, warn};
use crate::cli::pool::{each_in_parallel, naming};
use crate::cli::root::Root;
use crate::cli::settings::as_typed;
use crate::cli::verdict::{Compared, Gallery, JudgeArgs, Status, Verdict};
use crate::cli::walk::with_png_added;

/// What git gives a diff tool in place of a file that was added or deleted.
const NO_FILE: [&str; 2] = ["/dev/null", "nul"];
/// Roughly what the depths and the three pictures take while they are made, in pictures of that size.
const PICTURES_IN_HAND: u64 = 48;

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// Compare two files as models, whatever their names; in folders, leave the pictures out
    #[arg(long = "models")]
    pub are_alone: bool,
    /// The size of the picture of the changes [default: 1024x768]
    #[arg(long, value_name = "WxH")]
    size: Option<String>,
    /// Which way is up in that picture [default: the new model's]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<String>,
    #[command(flatten)]
    input: InputArgs,
}

impl ModelArgs {
    /// Whether an option is given that only models have.
    pub fn is_given(&self) -> bool {
        self.are_alone || self.size.is_some() || self.up.is_some() || self.input.is_given()
    }

    pub fn root(&self) -> Root {
        self.input.root()
    }
}

pub struct ModelDiff<'a> {
    /// The old, and then the new.
    given: [&'a Path; 2],
    output: Option<&'a Path>,
    judge: &'a JudgeArgs,
    input: &'a InputArgs,
    loader: Loader,
    size: [u32; 2],
    tolerance: Option<f64>,
    root: Root,
}

impl<'a> ModelDiff<'a> {
    pub fn new(all: &'a Args, judge: &'a JudgeArgs) -> Result<Self> {
        let (given, output, args) = (all.given(), all.output.as_deref(), &all.models);
        let mut settings = Settings::new();
        let mut typed = [("size", &args.size), ("up", &args.up)]
            .into_iter()
            .filter_map(|(name, text)| Some((name, text.as_ref()?)));
        if let Err(error) =
            typed.try_for_each(|(name, text)| settings.parse(name, text).map(drop)).and_then(|()| settings.check())
        {
            bail!(as_typed(&error));
        }
        let (size, loader) = (
            settings.size().unwrap_or(Scene::default().size),
            args.input.loader().with_settings(settings).with_fine_surfaces(),
        );
        Ok(Self {
            given,
            output,
            judge,
            input: &args.input,
            loader,
            size,
            tolerance: judge.length()?,
            root: args.root(),
        })
    }

    pub fn files(&self, simd: SimdLevel) -> Result<Verdict> {
        let is_there = self.given.map(|path| !NO_FILE.iter().any(|none| path == Path::new(none)));
        ensure!(is_there != [false; 2], "there is no model on either side");
        self.output.map_or(Ok(()), |output| check_png_path(&[], output))?;
        let name = self.given[usize::from(is_there[1])];
        let paths = [0, 1].map(|side| is_there[side].then(|| self.given[side].to_owned()));
        let (verdict, picture) =
            self.pair(&mut Renderer::with_simd(simd)?, name, &paths, MemoryBudget::UNLIMITED, true)?;
        if let Some((output, picture)) = self.output.zip(picture) {
            self.root.admit_output(output)?;
            protect(&verdict.inputs, output)?;
            save(&picture, output)?;
        }
        self.judge.announce(&verdict)?;
        Ok(verdict)
    }

    pub fn folders(&self, entries: &[Entry], simd: SimdLevel, gallery: &Gallery) -> Result<Vec<Verdict>> {
        let compare =
            |renderer: &mut Renderer, entry: &Entry, budget| gallery.take(self.entry(renderer, entry, budget)?);
        let broken = |Entry { name, paths }: &Entry, error| {
            let verdict = Verdict::broken(name, naming(name, error)).of(Compared::Model);
            verdict.having_read(paths.iter().flatten().filter(|path| self.root.holds(path)))
        };
        each_in_parallel(entries, simd, compare, broken)
    }

    pub fn entry_alone(&self, entry: &Entry, simd: SimdLevel, gallery: &Gallery) -> Result<Verdict> {
        gallery.take(self.entry(&mut Renderer::with_simd(simd)?, entry, MemoryBudget::UNLIMITED)?)
    }

    pub fn can_read(&self, path: &Path) -> bool {
        self.input.load(&self.loader, path, MemoryBudget::UNLIMITED, 0).is_ok()
    }

    fn entry(&self, renderer: &mut Renderer, Entry { name, paths }: &Entry, budget: MemoryBudget) -> Result<Verdict> {
        let (verdict, picture) = self.pair(renderer, name, paths, budget, false)?;
        if let Some(folder) = self.output {
            let output = folder.join(with_png_added(name)).with_extension("diff.png");
            self.root.admit_output(&output)?;
            protect(&verdict.inputs, &output)?;
            match picture {
                Some(picture) => {
                    make_folder_for(&output)?;
                    save(&picture, &output)?;
                }
                // What an earlier run left would now mislead.
                None => _ = std::fs::remove_file(output),
            }
        }
        Ok(verdict)
    }

    /// The verdict, and the picture for `-o`: of the changes, or of a model that one side lacks.
    fn pair(
        &self,
        renderer: &mut Renderer,
        name: &Path,
        paths: &[Option<PathBuf>; 2],
        budget: MemoryBudget,
        draws_a_match: bool,
    ) -> Result<(Verdict, Option<Picture>)> {
        let size @ [width, height] = self.size;
        let is_drawn = self.output.is_some() || self.judge.has_report();
        let load = |path: &PathBuf| -> Result<Loaded> {
            self.root.admit_input(path)?;
            budget.admit(path, if is_drawn { PICTURES_IN_HAND * u64::from(width) * u64::from(height) } else { 0 })?;
            self.input.load(&self.loader, path, budget, 0)
        };
        let models = [paths[0].as_ref().map(load).transpose()?, paths[1].as_ref().map(load).transpose()?];
        models.iter().flatten().for_each(warn);

        let (mut verdict, picture) = if let [Some(old), Some(new)] = &models {
            let comparison = ModelComparison::new(renderer, &old.scene, &new.scene, self.tolerance)?;
            let is_wanted = if comparison.matches() { draws_a_match && self.output.is_some() } else { is_drawn };
            let pictures = is_wanted.then(|| comparison.pictures(renderer, size)).transpose()?;
            (self.judge.judge_models(name, &comparison, pictures.as_ref()), pictures.map(|[.., difference]| difference))
        } else {
            let (lacking, role) = if models[0].is_none() { ("old", "actual") } else { ("new", "expected") };
            let mut verdict =
                Verdict::new(name, Status::Missing, format_args!("there is no {lacking} model")).of(Compared::Model);
            let lone = models.iter().flatten().next().filter(|_| is_drawn);
            let picture = lone.map(|model| renderer.render(&model.scene)).transpose()?;
            if let Some(picture) = &picture {
                self.judge.attach(&mut verdict, role, || picture.clone());
            }
            (verdict, picture)
        };
        verdict.inputs = models.into_iter().flatten().flat_map(|model| model.files).collect();
        Ok((verdict, picture))
    }
}
