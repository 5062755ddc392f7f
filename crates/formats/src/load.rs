//! Reading model and scene files into a [`Scene`](softshade_core::scene::Scene).

use std::path::{Path, PathBuf};
use std::sync::Arc;

use softshade_core::error::{Error, Result, Warning};

use crate::files::{Files, InMemory, Root, Scope};
pub use crate::files::{Limits, Reach};
pub use crate::loaded::Loaded;
#[cfg(feature = "step")]
pub use crate::readers::set_own_python;
use crate::readers::{self, Format};
pub use crate::readers::{MODEL_EXTENSIONS, UNREAD_MODEL_EXTENSIONS};
use crate::scene_file;
use crate::settings::Settings;

/// Reads a scene file, or a model, scan or robot with one of the [`MODEL_EXTENSIONS`].
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// let loaded = softshade::load("scenes/torus.toml")?;
/// loaded.warnings.iter().for_each(|warning| eprintln!("{warning}"));
/// let picture = softshade::Renderer::new().render(&loaded.scene)?;
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// # Errors
/// If a needed file cannot be read, is malformed or passes a [limit](Limits), or there is nothing to draw.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded> {
    Loader::new().load(path)
}

/// Reads files with options.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    template: Option<PathBuf>,
    root: Option<PathBuf>,
    files: Option<Arc<InMemory>>,
    limits: Limits,
    wants_fine_surfaces: bool,
    settings: Option<Settings>,
}

impl Loader {
    /// A loader that does what [`load`] does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts whatever is loaded into this scene file, in place of its object with neither `mesh` nor `shape`.
    pub fn with_template(self, scene_file: impl Into<PathBuf>) -> Self {
        Self { template: Some(scene_file.into()), ..self }
    }

    /// Reads nothing outside this folder, whether through `..`, an absolute path or a link, and anything within it.
    /// Without one, a scene file may name any file, and a model only those in its [`Reach`].
    pub fn with_root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    /// Reads these files, each a name and its content, and nothing from the disk. The input, the template and all
    /// that they name are sought among them, as in a folder, and a [root](Self::with_root) has no effect.
    ///
    /// ```
    /// let obj = "mtllib paint/red.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    /// let upload = [("sign.obj", obj), ("paint/red.mtl", "newmtl red\nKd 1 0 0")];
    /// let loaded = softshade::Loader::new().with_files(upload).load("sign.obj")?;
    /// assert!(loaded.scene.objects[0].materials.iter().any(|material| material.name == "red"));
    /// # Ok::<(), softshade::Error>(())
    /// ```
    pub fn with_files(self, files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>) -> Self {
        let files = InMemory::new(files.into_iter().map(|(name, bytes)| (name.into(), bytes.into())));
        Self { files: Some(Arc::new(files)), ..self }
    }

    /// Raises or lowers the limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Cuts STEP's curved faces so finely that two files of one shape match in a model diff.
    pub fn with_fine_surfaces(self) -> Self {
        Self { wants_fine_surfaces: true, ..self }
    }

    /// [Applies](Loaded::apply) these to whatever is loaded. With a template, `fit` and the `up` that it goes by are
    /// for the input alone, so that every model stands alike before the template's camera, lights and props.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings: Some(settings), ..self }
    }

    /// The [template](Self::with_template), if it has one.
    pub fn template(&self) -> Option<&Path> {
        self.template.as_deref()
    }

    /// The [root](Self::with_root), if it has one.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The [limits](Self::with_limits) that it holds files to.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The [settings](Self::with_settings), if it has any.
    pub fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref()
    }

    /// Reads a model or a scene file. The extension tells the format, or else the content does.
    ///
    /// # Errors
    /// As for [`load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let mut files = self.open(Scope::Anywhere)?;
        let bytes = files.read_input(path.as_ref())?;
        self.finish(files, path.as_ref(), bytes)
    }

    /// Reads a file that is in memory. `name` is for messages, and its extension, if any, tells the format.
    ///
    /// Other files that it names are sought among those [given](Self::with_files), or else in the
    /// [root](Self::with_root). With neither, none are read.
    ///
    /// # Errors
    /// As for [`load`].
    pub fn load_bytes(&self, name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Loaded> {
        let path = self.root.clone().filter(|_| self.files.is_none()).unwrap_or_default().join(name);
        self.finish(self.open(Scope::Nowhere)?, &path, bytes.into())
    }

    /// Refuses a file or folder that the [root](Self::with_root) shuts out, in the same words whether or not it
    /// exists. Ask this before looking at a stranger's path in any other way, lest that tell what lies outside.
    ///
    /// # Errors
    /// If there is a root, and the path leads to nothing within it.
    pub fn admit(&self, path: impl AsRef<Path>) -> Result<()> {
        self.open(Scope::Anywhere)?.admit(path.as_ref())
    }

    fn open(&self, without_root: Scope) -> Result<Files> {
        let scope = match (&self.files, &self.root) {
            (Some(files), _) => Scope::InMemory(files.clone()),
            (None, Some(root)) => Scope::Within(Root::new(root).map_err(|cause| Error::read(root, cause))?),
            (None, None) => without_root,
        };
        let mut files = Files::new(scope, self.limits);
        files.wants_fine_surfaces = self.wants_fine_surfaces;
        Ok(files)
    }

    fn finish(&self, mut files: Files, path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
        let mut loaded = match Format::of(path, &bytes)? {
            // A scene file is the user's own, and trusted. So is what comes down a pipe; a file under another name need not be.
            Format::Scene if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) || !path.is_file() => {
                scene_file::read(&mut files, path, &bytes, None)?
            }
            Format::Scene => files.near(path, |files| scene_file::read(files, path, &bytes, None))?,
            _ => readers::load_model(&mut files, path, bytes)?,
        };
        let mut settings = self.settings.clone();
        if let Some(template) = &self.template {
            settings.as_mut().and_then(Settings::take_fit).map_or(Ok(()), |fit| loaded.apply(&fit))?;
            files.begin_template();
            let bytes = files.read_input(template)?;
            let input = Some((loaded.scene, loaded.animator));
            Loaded { scene: loaded.scene, animator: loaded.animator, .. } =
                scene_file::read(&mut files, template, &bytes, input)?;
        }
        files.restore_number_maps(&mut loaded.scene);
        (loaded.warnings, loaded.files, loaded.animations) = (files.warnings, files.paths, loaded.animator.clips());
        loaded.libraries = if self.files.is_some() { Vec::new() } else { files.libraries };
        loaded.note_skipped_channels();
        settings.map_or(Ok(()), |settings| loaded.apply(&settings))?;
        if let Err(doubt) = loaded.scene.camera.check_unsized(loaded.scene.size) {
            loaded.warnings.push(Warning { path: path.into(), message: doubt.to_string(), count: 1 });
        }
        Ok(loaded)
    }
}
