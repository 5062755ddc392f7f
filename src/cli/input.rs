//! How every command reads its input.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use softshade::{Error, Limits, Loaded, Loader, Settings, Warning};

use super::fence::Fence;
use super::output::is_standard_stream;
use super::settings::as_typed;
use super::share::{Share, TooSmall};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct InputArgs {
    /// Treat whatever is skipped or repaired as an error
    #[arg(long)]
    strict: bool,
    /// Let models read anything in this folder, and read nothing outside it [default: near each model]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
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
    pub fn fence(&self) -> Fence {
        Fence::around(self.root.as_deref())
    }

    /// Whether any is not at its default.
    pub fn is_given(&self) -> bool {
        let Limits { triangles, objects, texture_pixels, unpacked_bytes, node_depth, .. } = Limits::default();
        let limits = [
            self.max_triangles,
            self.max_objects,
            self.max_texture_pixels,
            self.max_unpacked_bytes,
            self.max_node_depth,
        ];
        self.strict || self.root.is_some() || limits != [triangles, objects, texture_pixels, unpacked_bytes, node_depth]
    }

    /// `-` is standard input, and the files that it names are sought in the root or else the current folder.
    pub fn load(&self, input: &Path, template: Option<&Path>, settings: &Settings, share: Share) -> Result<Loaded> {
        self.fence().admit_input(input)?;
        share.admit(input, 0)?;
        let mut limits = Limits::default();
        (limits.triangles, limits.objects, limits.node_depth) =
            (self.max_triangles, self.max_objects, self.max_node_depth);
        (limits.texture_pixels, limits.unpacked_bytes) = (self.max_texture_pixels, self.max_unpacked_bytes);
        let loader = Loader::new().with_limits(share.narrow(limits)).with_settings(settings.clone());
        let loader = template.iter().fold(loader, Loader::with_template);
        let loaded = if is_standard_stream(input) {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            loader.with_root(self.root.as_deref().unwrap_or(Path::new("."))).load_bytes("stdin", bytes)
        } else {
            self.root.iter().fold(loader, Loader::with_root).load(input)
        };
        let loaded = loaded.map_err(|error| explained(error, input, share))?;
        self.refuse_if_strict(&loaded.warnings)?;
        Ok(loaded)
    }

    /// Itself among them. Any fault is left for the inputs to meet.
    pub fn files_of_template(&self, template: &Path) -> Vec<PathBuf> {
        let loader = self.root.iter().fold(Loader::new(), Loader::with_root).with_template(template);
        loader.load_bytes("point.obj", "v 0 0 0").map_or_else(|_| vec![template.into()], |loaded| loaded.files)
    }

    pub fn refuse_if_strict(&self, warnings: &[Warning]) -> Result<()> {
        let joined = || warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        ensure!(!self.strict || warnings.is_empty(), "{}; --strict makes that an error", joined());
        Ok(())
    }
}

/// An input's fault, in the command's words.
pub fn explained(error: Error, input: &Path, share: Share) -> anyhow::Error {
    match &error {
        Error::TooLarge { .. } | Error::OutOfMemory { .. } if share != Share::WHOLE => TooSmall.into(),
        Error::TooLarge { limit, .. } => anyhow!("{error}; --max-{} raises it", limit.replace('_', "-")),
        Error::Invalid { .. } => anyhow!("{}: {}", input.display(), as_typed(&error)),
        _ => error.into(),
    }
}
