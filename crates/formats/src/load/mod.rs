//! Reading model and scene files into a [`Scene`].

mod back_to_back;
#[cfg(feature = "collada")]
mod collada;
mod derived_maps;
#[cfg(feature = "fbx")]
mod fbx;
mod foreign;
mod format;
mod game_helpers;
#[cfg(feature = "gltf")]
mod gltf;
mod limits;
mod model;
mod mtl;
mod number_maps;
mod obj;
mod off;
mod phong;
mod ply;
mod posing;
mod reach;
mod references;
mod root;
mod scalar;
mod scene_file;
mod snapshot;
mod sources;
mod statements;
mod stl;
mod stl_colors;
mod supplied;
mod text;
#[cfg(feature = "3mf")]
mod three_mf;
mod vertex_colors;
mod xyz;
#[cfg(any(feature = "3mf", feature = "collada"))]
mod zipped;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use foreign::UNREAD_MODEL_EXTENSIONS;
use format::Format;
pub use format::MODEL_EXTENSIONS;
pub use limits::Limits;
use model::Model;
pub use reach::Reach;
use references::{Finder, Scope};
use root::Root;
use sources::Sources;
use supplied::Supplied;

use softshade_core::error::{Error, Result, Warning};
use softshade_core::memory;
use softshade_core::scene::{Camera, Light, Scene, Transform};

use crate::rig::Rig;
use crate::settings::{Settings, Target};

/// Reads a scene file, or an OBJ, STL, PLY, 3MF, glTF, GLB, FBX, COLLADA, OFF or XYZ model.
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

/// What came of reading a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// Ready to render. A lone model gets the default camera and lights.
    pub scene: Scene,
    /// What was skipped or repaired, once per kind and file.
    pub warnings: Vec<Warning>,
    /// The input and every file that it refers to.
    pub files: Vec<PathBuf>,
    /// A glTF's own cameras, with their names, to put in the scene if wanted.
    pub cameras: Vec<(String, Camera)>,
    /// A glTF's own lights, likewise.
    pub lights: Vec<Light>,
    /// The clips to [pose](Self::pose) it by: each one's name, and its length in seconds.
    pub animations: Vec<(String, f64)>,
    /// The names of a PLY's properties, or an XYZ's columns, that have no part in the picture, such as a scanner's
    /// `confidence`.
    pub properties: Vec<String>,
    /// The sound parts of a file that have no part in the picture, in words: spare attributes, meshes and scenes.
    pub unused: Vec<String>,
    /// From the input's coordinates to the scene's, if the setting `fit` has [moved](Scene::fit) it.
    pub fit: Option<Transform>,
    /// The MTL files on disk that an OBJ's materials came from.
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) rig: Rig,
}

impl Loaded {
    /// Changes the scene as [`Settings::apply`] does, with the file's own cameras, lights and clips to choose from. The
    /// files that the settings name join [`files`](Self::files).
    ///
    /// # Errors
    /// As for `Settings::apply`, or if the file lacks what is asked for.
    pub fn apply(&mut self, settings: &Settings) -> Result<()> {
        self.files.extend_from_slice(settings.files());
        let Self { scene, cameras, lights, rig, .. } = self;
        let mut target = Target { cameras, lights, rig: Some(rig), ..scene.into() };
        settings.apply_to(&mut target)?;
        if let Some(fit) = target.fit {
            self.cameras.iter_mut().for_each(|(_, camera)| camera.follow(fit));
            self.lights.iter_mut().for_each(|light| light.follow(fit));
            self.rig.follow(fit);
            self.fit = Some(self.fit.map_or(fit, |earlier| earlier.then(fit)));
        }
        self.note_skipped_channels();
        Ok(())
    }
}

/// Reads files with options.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    template: Option<PathBuf>,
    root: Option<PathBuf>,
    files: Option<Arc<Supplied>>,
    limits: Limits,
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
        let files = Supplied::new(files.into_iter().map(|(name, bytes)| (name.into(), bytes.into())));
        Self { files: Some(Arc::new(files)), ..self }
    }

    /// Raises or lowers the limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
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
        let mut sources = self.sources(Scope::Anywhere)?;
        let bytes = sources.read_input(path.as_ref())?;
        self.finish(sources, path.as_ref(), bytes)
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
        self.finish(self.sources(Scope::Nowhere)?, &path, bytes.into())
    }

    /// Refuses a file or folder that the [root](Self::with_root) shuts out, in the same words whether or not it
    /// exists. Ask this before looking at a stranger's path in any other way, lest that tell what lies outside.
    ///
    /// # Errors
    /// If there is a root, and the path leads to nothing within it.
    pub fn admit(&self, path: impl AsRef<Path>) -> Result<()> {
        self.sources(Scope::Anywhere)?.finder.admit(path.as_ref())
    }

    fn sources(&self, without_root: Scope) -> Result<Sources> {
        if let Some(files) = &self.files {
            return Ok(Sources::new(Finder::new(Scope::Supplied(files.clone())), self.limits));
        }
        let root =
            self.root.as_ref().map(|root| Root::new(root).map_err(|cause| Error::read(root, cause))).transpose()?;
        Ok(Sources::new(Finder::new(root.map_or(without_root, Scope::Within)), self.limits))
    }

    fn finish(&self, mut sources: Sources, path: &Path, bytes: Vec<u8>) -> Result<Loaded> {
        let Model { scene, cameras, lights, rig, properties, unused } = match Format::of(path, &bytes)? {
            // A scene file is the user's own, and trusted. So is what comes down a pipe; a file under another name need not be.
            Format::Scene if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) || !path.is_file() => {
                scene_file::read(&mut sources, path, &bytes, None, read_model)?
            }
            Format::Scene => sources.near(path, |sources| scene_file::read(sources, path, &bytes, None, read_model))?,
            _ => read_model(&mut sources, path, bytes)?,
        };
        let mut loaded = Loaded { scene, cameras, lights, rig, properties, unused, ..Loaded::default() };
        let mut settings = self.settings.clone();
        if let Some(template) = &self.template {
            settings.as_mut().and_then(Settings::take_fit).map_or(Ok(()), |fit| loaded.apply(&fit))?;
            if matches!(sources.finder.scope, Scope::Nowhere) {
                sources.finder.scope = Scope::Anywhere;
            }
            sources.forget_triangles();
            let bytes = sources.read_input(template)?;
            let input = Some((loaded.scene, loaded.rig));
            Model { scene: loaded.scene, rig: loaded.rig, .. } =
                scene_file::read(&mut sources, template, &bytes, input, read_model)?;
        }
        number_maps::restore(&sources, &mut loaded.scene);
        (loaded.warnings, loaded.files, loaded.animations) = (sources.warnings, sources.files, loaded.rig.clips());
        loaded.libraries = if self.files.is_some() { Vec::new() } else { sources.libraries };
        loaded.note_skipped_channels();
        settings.map_or(Ok(()), |settings| loaded.apply(&settings))?;
        Ok(loaded)
    }
}

fn read_model(sources: &mut Sources, path: &Path, bytes: Vec<u8>) -> Result<Model> {
    sources.near(path, |sources| read_in_its_format(sources, path, bytes))
}

fn read_in_its_format(sources: &mut Sources, path: &Path, bytes: Vec<u8>) -> Result<Model> {
    let format = Format::of(path, &bytes)?;
    memory::reserve_each(bytes.len(), format.bytes_taken_per_byte(&bytes))?;
    let model = match format {
        Format::Obj => obj::read(sources, path, bytes)?,
        Format::Stl => Model::new(vec![stl::read(sources, path, bytes)?]).with_z_up(),
        Format::Ply => ply::read(sources, path, bytes)?,
        #[cfg(feature = "3mf")]
        Format::ThreeMf => three_mf::read(sources, path, &bytes)?.with_z_up(),
        #[cfg(not(feature = "3mf"))]
        Format::ThreeMf => return Err(foreign::left_out(path, "is a 3MF file", "3mf")),
        #[cfg(feature = "gltf")]
        Format::Gltf => gltf::read(sources, path, bytes)?,
        #[cfg(not(feature = "gltf"))]
        Format::Gltf => return Err(foreign::left_out(path, "is a glTF file", "gltf")),
        #[cfg(feature = "fbx")]
        Format::Fbx => fbx::read(sources, path, bytes)?,
        #[cfg(not(feature = "fbx"))]
        Format::Fbx => return Err(foreign::left_out(path, "is an FBX file", "fbx")),
        #[cfg(feature = "collada")]
        Format::Collada => collada::read(sources, path, &bytes)?,
        #[cfg(not(feature = "collada"))]
        Format::Collada => return Err(foreign::left_out(path, "is a COLLADA file", "collada")),
        Format::Off => Model::new(vec![off::read(sources, path, &text::text(&bytes))?]).with_z_up(),
        Format::Xyz => xyz::read(sources, path, &text::text(&bytes))?.with_z_up(),
        Format::Scene => {
            return Err(Error::malformed(path, None, "is a scene file, and an object's `mesh` must be a model"));
        }
    };
    model.checked(path)
}
