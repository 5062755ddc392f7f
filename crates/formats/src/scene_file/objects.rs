//! A scene file's `[[object]]` tables.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use softshade_core::error::{Error, Result, require};
use softshade_core::mesh::{Mesh, Shape};
use softshade_core::names::nearest;
use softshade_core::scene::{Object, Scene, Subject, Transform, check_vector};

use super::paint::Paint;
use super::paths;
use super::settings::{self, Keys};
use super::values::{OneOr, Read, given};
use crate::animation::Animator;
use crate::files::Files;
use crate::readers;
use crate::settings::{Edit, Settings};
use crate::text::short_name;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[object]] table")]
pub(super) struct ObjectTable {
    name: Option<String>,
    mesh: Option<String>,
    shape: Option<Read<Shape>>,
    segments: Option<Read<OneOr<u32, 2>>>,
    material: Option<String>,
    fit: Option<bool>,
    scale: Option<Read<OneOr<f64, 3>>>,
    rotate: Option<Read<[f64; 3]>>,
    translate: Option<Read<[f64; 3]>>,
    #[serde(skip)]
    pub settings: Keys,
}

impl ObjectTable {
    pub fn stands_for_input(&self) -> bool {
        self.mesh.is_none() && self.shape.is_none()
    }
}

/// Objects, and what poses them.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub objects: Vec<Object>,
    pub animator: Animator,
}

/// Turns tables into objects, making each mesh once.
pub(super) struct ObjectBuilder<'a> {
    files: &'a mut Files,
    scene_file: &'a Path,
    materials: BTreeMap<String, Paint>,
    /// The whole scene's, which an object's own keys override.
    shared: &'a Settings,
    models: HashMap<PathBuf, Group>,
    shapes: HashMap<(Shape, [u32; 2]), Mesh>,
    /// Objects so far, each counted once for every material that its mesh uses.
    placed: u64,
}

impl<'a> ObjectBuilder<'a> {
    pub fn new(
        files: &'a mut Files,
        scene_file: &'a Path,
        materials: BTreeMap<String, Paint>,
        shared: &'a Settings,
    ) -> Self {
        Self { files, scene_file, materials, shared, models: HashMap::new(), shapes: HashMap::new(), placed: 0 }
    }

    pub fn place_all(mut self, mut tables: Vec<ObjectTable>, input: Option<Group>) -> Result<Group> {
        if input.is_some() && !tables.iter().any(ObjectTable::stands_for_input) {
            tables.push(ObjectTable::default());
        }
        require(!tables.is_empty(), "the scene", "has no [[object]], so there is nothing to draw")?;
        let mut all = Group::default();
        for (number, table) in (1..).zip(tables) {
            let Group { objects, animator } =
                self.place(table, input.as_ref()).map_err(|error| error.within(format_args!("object.{number}")))?;
            all.animator.append(animator, all.objects.len());
            all.objects.extend(objects);
        }
        Ok(all)
    }

    fn place(&mut self, table: ObjectTable, input: Option<&Group>) -> Result<Group> {
        table.material.iter().try_for_each(|name| self.check_material(name))?;
        require(table.segments.is_none() || table.shape.is_some(), "segments", "needs a `shape`")?;
        let Group { objects, mut animator } = match (table.mesh, given(table.shape), input) {
            (Some(_), Some(_), _) => {
                return Err(Error::invalid("shape", "and `mesh` both say what the object is; keep one"));
            }
            (Some(file), None, _) => self.model(&file)?,
            (None, Some(shape), _) => {
                Group { objects: vec![self.shape(shape, given(table.segments))?], animator: Animator::default() }
            }
            (None, None, Some(input)) => copy(self.files, self.scene_file, input)?,
            (None, None, None) => {
                let cause =
                    "is missing: add `mesh = \"FILE\"` or a `shape`, or give this file to `--scene` as a template";
                return Err(Error::invalid("mesh", cause));
            }
        };
        let mut model = Scene::new(objects);

        // One copy more than the limit is no more memory than the model took to load.
        self.placed += model.objects.iter().map(|object| object.mesh.material_count() as u64).sum::<u64>();
        self.files.admit_objects(self.scene_file, self.placed)?;

        let scale = given(table.scale).map_or([1.0; 3], OneOr::spread);
        let (rotate, translate) = (given(table.rotate).unwrap_or_default(), given(table.translate).unwrap_or_default());
        [("scale", scale), ("rotate", rotate), ("translate", translate)]
            .into_iter()
            .try_for_each(|(key, vector)| check_vector(key, vector))?;
        require(scale.iter().filter(|&&factor| factor == 0.0).count() < 2, "scale", "leaves nothing to draw")?;
        let fit = if table.fit == Some(true) { Subject::all(&model).fit_to_unit_ball() } else { Transform::IDENTITY };
        let placement = fit.scaled(scale).rotated(rotate).translated(translate);

        let own = settings::read(self.files, self.scene_file, table.settings).map_err(settings::as_written)?;
        for settings in [self.shared, &own] {
            settings
                .change(&mut Edit { animator: Some(&mut animator), ..(&mut model).into() })
                .map_err(settings::as_written)?;
        }
        self.files.unpack(self.scene_file, animator.pose_bytes())?;
        animator.transform(placement);
        let mut paint = table.material.and_then(|name| self.materials.get_mut(&name));
        for object in &mut model.objects {
            object.transform = object.transform.then(placement);
            if let Some(paint) = &mut paint {
                self.placed += paint.apply(object) as u64;
                self.files.admit_objects(self.scene_file, self.placed)?;
            }
            if let Some(name) = &table.name {
                object.name = short_name(name);
            }
            object.check()?;
        }
        Ok(Group { objects: model.objects, animator })
    }

    fn check_material(&self, name: &str) -> Result<()> {
        self.materials.get(name).map(drop).ok_or_else(|| {
            let hint = nearest(name, self.materials.keys().map(String::as_str))
                .map(|known| format!("; the nearest is {known:?}"));
            Error::invalid(
                "material",
                format_args!("is {name:?}, but there is no [material.{name}]{}", hint.unwrap_or_default()),
            )
        })
    }

    fn model(&mut self, written: &str) -> Result<Group> {
        let path = paths::find(self.files, self.scene_file, "mesh", written)?;
        let identity = self.files.identity(&path);
        if let Some(known) = self.models.get(&identity) {
            return copy(self.files, self.scene_file, known);
        }
        let bytes = self.files.read(&path)?;
        let model = readers::load_model(self.files, &path, bytes)?;
        let group = Group { objects: model.scene.objects, animator: model.animator.without_cameras_and_lights() };
        Ok(self.models.entry(identity).or_insert(group).clone())
    }

    fn shape(&mut self, shape: Shape, segments: Option<OneOr<u32, 2>>) -> Result<Object> {
        let segments = match segments {
            Some(OneOr::List(both)) => both,
            Some(OneOr::One(first)) => shape.segments_from(first),
            None => shape.default_segments(),
        };
        self.files.count_triangles(self.scene_file, shape.cells(segments)? * 2)?;
        let mesh = match self.shapes.entry((shape, segments)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(shape.mesh_with_segments(segments)?).clone(),
        };
        Ok(Object { name: shape.to_string(), ..Object::new(mesh) })
    }
}

/// Another instance of a model, which counts against the limit again.
fn copy(files: &mut Files, scene_file: &Path, model: &Group) -> Result<Group> {
    files.count_triangles(
        scene_file,
        model.objects.iter().map(|object| object.mesh.0.topology.triangles.len() as u64).sum(),
    )?;
    Ok(model.clone())
}
