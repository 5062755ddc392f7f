//! Named settings that override a scene: one [`table`] behind the scene file, the command and other languages.

mod from_value;
mod npy;
mod parts;
mod pictures;
mod scalars;
mod setting;
mod shaders;
mod style;
mod table;
mod value;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

pub(crate) use from_value::{FromValue, ReadFile, Word};
pub(crate) use setting::Edit;
pub use setting::{ActsOn, Setting};
pub(crate) use shaders::{Source, Uniforms};
pub use style::Style;
pub use value::{Value, ValueKind};

use softshade_core::error::{Error, Result, require};
use softshade_core::mesh::Shape;
use softshade_core::names::nearest;
use softshade_core::scene::{Background, Object, Scene};

use setting::Change;
use table::TABLE;

/// Changes to a scene, by the names of the command's options.
///
/// ```
/// use softshade::Settings;
///
/// let mut settings = Settings::new();
/// settings.set("size", [320, 240])?.set("shadows", true)?.parse("key-light", "-20,10")?;
///
/// # std::env::set_current_dir("../..").unwrap();
/// let mut loaded = softshade::load("scenes/torus.toml")?;
/// loaded.apply(&settings)?;
/// assert_eq!((loaded.scene.size, loaded.scene.key_light), ([320, 240], [-20.0, 10.0]));
/// # Ok::<(), softshade::Error>(())
/// ```
///
/// The order in which they are given does not matter. An [`Error::Invalid`] has the setting's [name](Setting::name).
#[derive(Clone, Default)]
pub struct Settings {
    /// By place in the table.
    given: BTreeMap<usize, Given>,
    files: Vec<PathBuf>,
}

#[derive(Clone)]
struct Given {
    setting: &'static Setting,
    value: Value,
    change: Change,
}

impl Settings {
    /// Settings that change nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every setting that there is, in the order in which they apply.
    pub fn all() -> &'static [Setting] {
        &TABLE
    }

    /// Gives a setting a value, in place of any that it had. In a name, `-` does for `_`. A file that the value
    /// names is read now, once for all scenes.
    ///
    /// # Errors
    /// If there is no such setting, or the value is not of its kind. Ranges are checked when it is applied.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<&mut Self> {
        self.set_with(name, value.into(), &mut from_value::read_anywhere).map(|()| self)
    }

    /// Like [`set`](Self::set), from text as it is typed on a command line.
    ///
    /// # Errors
    /// As for `set`.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<&mut Self> {
        self.set(name, TABLE[place_of(name)?].kind().parse(text))
    }

    /// The same, with the files that they name as those are now.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn read_again(&self) -> Result<Self> {
        let mut again = Self::new();
        self.given.values().try_for_each(|given| again.set(given.setting.name(), given.value.clone()).map(drop))?;
        Ok(again)
    }

    /// What the setting of this [name](Setting::name) was given, if anything.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.given.values().find(|given| given.setting.name() == name).map(|given| &given.value)
    }

    /// The files that the values name, such as an environment.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The size that they give a picture, if they give one.
    pub fn size(&self) -> Option<[u32; 2]> {
        Some(self.trial([0; 2]).ok()?.size).filter(|&size| size != [0; 2])
    }

    /// Whether any reads or changes objects. If none does, they can be applied before the objects are put in.
    pub fn touch_objects(&self) -> bool {
        self.given.values().any(|given| !matches!(given.setting.acts_on(), ActsOn::Camera | ActsOn::Scene))
    }

    /// Finds what faults it can before any model is read.
    ///
    /// # Errors
    /// If two settings conflict, or a value is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_conflicts()?;
        let mut trial = self.trial(Scene::default().size)?;
        if trial.background == Background::Environment {
            // The model's scene file may yet bring one.
            trial.background = Background::Transparent;
        }
        trial.validate().map_err(|error| self.blame(error))
    }

    /// Changes a scene. To choose a file's own camera, lights or pose, use [`Loaded::apply`](crate::load::Loaded::apply).
    ///
    /// # Errors
    /// If two settings conflict, or the result is not [valid](Scene::validate). The scene may then be partly changed.
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        self.apply_to(&mut scene.into())
    }

    pub(crate) fn apply_to(&self, edit: &mut Edit<'_>) -> Result<()> {
        self.apply_before_size(edit)?;
        self.value("intrinsics").map_or(Ok(()), |_| edit.scene.camera.check_unsized(edit.scene.size))
    }

    /// For a scene whose size may yet be given.
    pub(crate) fn apply_before_size(&self, edit: &mut Edit<'_>) -> Result<()> {
        self.change(edit)?;
        edit.scene.validate().map_err(|error| self.blame(error))
    }

    /// Applies without validating the result.
    pub(crate) fn change(&self, edit: &mut Edit<'_>) -> Result<()> {
        self.check_conflicts()?;
        // The pose comes first, as it moves what the rest may choose or measure.
        let (posing, rest): (Vec<_>, Vec<_>) =
            self.given.values().partition(|given| given.setting.acts_on() == ActsOn::Pose);
        posing.iter().try_for_each(|given| (given.change)(edit))?;
        edit.take_pose()?;
        rest.iter().try_for_each(|given| (given.change)(edit))?;
        if self.value("intrinsics").and(self.value("size").or(self.value("backdrop"))).is_some() {
            edit.scene.camera.calibrated_size = Some(edit.scene.size);
        }
        Ok(())
    }

    pub(crate) fn set_with(&mut self, name: &str, value: Value, read: ReadFile<'_>) -> Result<()> {
        let (place, files) = (place_of(name)?, &mut self.files);
        let setting = &TABLE[place];
        let mut read = |written: &str| read(written).inspect(|(path, _)| files.push(path.clone()));
        let change = (setting.read)(&value, &mut read).map_err(|error| error.renamed(|_| Some(setting.name())))?;
        self.given.insert(place, Given { setting, value, change });
        Ok(())
    }

    /// Takes out `fit`, if it is on, with the `up` that it goes by.
    pub(crate) fn take_fit(&mut self) -> Option<Self> {
        self.value("fit").filter(|&value| *value == Value::Bool(true))?;
        let given = self.given.extract_if(.., |_, given| ["up", "fit"].contains(&given.setting.name())).collect();
        Some(Self { given, files: Vec::new() })
    }

    /// A scene that stands in for those to come.
    fn trial(&self, size: [u32; 2]) -> Result<Scene> {
        let mut trial = Scene { size, ..Scene::new([Object::new(Shape::Plane.mesh())]) };
        let mut judged_alone = self.given.values().filter(|given| !given.setting.needs_model);
        judged_alone.try_for_each(|given| (given.change)(&mut Edit::from(&mut trial))).map(|()| trial)
    }

    fn check_conflicts(&self) -> Result<()> {
        const OFF: &Value = &Value::Bool(false);
        for Given { setting, .. } in self.given.values().filter(|given| given.value != *OFF) {
            let name = setting.name();
            for (rival, question) in &setting.rivals {
                let is_absent = self.value(rival).is_none_or(|value| value == OFF);
                require(is_absent, rival, format_args!("and `{name}` both say {question}; keep one"))?;
            }
            if let Some(switch) = setting.implied {
                require(self.value(switch) != Some(OFF), switch, format_args!("is false, but `{name}` is given"))?;
            }
        }
        Ok(())
    }

    /// Lays a fault in a scene, such as one in `object.2.line_width`, on the setting that made it.
    fn blame(&self, error: Error) -> Error {
        error.renamed(|place| {
            let field = place.rsplit('.').next();
            let mut settings = self.given.values().map(|given| given.setting);
            settings.find(|setting| setting.key() == Some(place) || field == Some(setting.name())).map(Setting::name)
        })
    }
}

fn place_of(name: &str) -> Result<usize> {
    let spelt = name.replace('-', "_");
    TABLE.iter().position(|setting| setting.name() == spelt).ok_or_else(|| {
        let known = nearest(&spelt, TABLE.iter().map(Setting::name)).unwrap_or_default();
        Error::invalid(name, format_args!("is not a setting; the nearest known one is `{known}`"))
    })
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.given.values().map(|given| (given.setting.name(), &given.value))).finish()
    }
}
