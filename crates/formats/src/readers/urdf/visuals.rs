//! What links show, as objects in their links' own frames.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec3};
use softshade_core::error::{Error, Result};
use softshade_core::mesh::Shape;
use softshade_core::scene::{Material, Object, Transform};

use super::materials::Materials;
use super::packages;
use super::values::{needed, numbers, origin};
use crate::files::Files;
use crate::loaded::Loaded;
use crate::readers::xml::Element;
use crate::text::{excerpt, list, short_name};

pub type LoadPart = fn(&mut Files, &Path, Vec<u8>) -> Result<Loaded>;

const Y_TO_Z: DAffine3 =
    DAffine3 { matrix3: DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y), translation: DVec3::ZERO };

pub struct Visuals<'a> {
    files: &'a mut Files,
    urdf: &'a Path,
    load_part: LoadPart,
    materials: Materials<'a>,
    models: HashMap<PathBuf, Vec<Object>>,
    shapes: HashMap<Shape, Object>,
    missing: BTreeSet<String>,
    objects: Vec<Object>,
    link_of_object: Vec<usize>,
}

impl<'a> Visuals<'a> {
    pub fn new(files: &'a mut Files, root: Element<'a>, load_part: LoadPart) -> Self {
        let (models, shapes, missing, objects, link_of_object) = Default::default();
        let (urdf, materials) = (root.document.path, Materials::new(root));
        Self { files, urdf, load_part, materials, models, shapes, missing, objects, link_of_object }
    }

    pub fn add(&mut self, visual: Element<'a>, link: Element<'a>, link_number: usize) -> Result<()> {
        let Some(geometry) = visual.child("geometry").and_then(|geometry| geometry.children().next()) else {
            return Ok(());
        };
        let (placement, material) = (Transform(origin(visual)?), self.materials.of(self.files, visual)?);
        for mut object in self.objects_of(geometry)? {
            // As in RViz, a model's own materials stand.
            if let Some(material) = &material {
                object
                    .materials
                    .iter_mut()
                    .filter(|own| ***own == Material::studio())
                    .for_each(|own| *own = material.clone());
            }
            (object.name, object.transform) = (short_name(&link.attribute("name")), object.transform.then(placement));
            // Frames are marked with shapes of no size.
            if object.transform.inverse().is_some() {
                self.objects.push(object);
                self.link_of_object.push(link_number);
            }
        }
        self.files.admit_objects(self.urdf, self.objects.len() as u64)
    }

    /// The objects, and each one's link.
    pub fn finish(self) -> Result<(Vec<Object>, Vec<usize>)> {
        let missing = Vec::from_iter(self.missing);
        if self.objects.is_empty() {
            let cause = if missing.is_empty() {
                "its links have no geometry".into()
            } else {
                format!("cannot find {}", list(&missing))
            };
            return Err(Error::malformed(self.urdf, None, format_args!("has nothing to draw: {cause}")));
        }
        self.files.warn_of(self.urdf, "cannot find the mesh", &missing);
        Ok((self.objects, self.link_of_object))
    }

    fn objects_of(&mut self, geometry: Element<'_>) -> Result<Vec<Object>> {
        let length = |name| needed(geometry, name).map(|[length]| length);
        let scaled = |scale: DVec3| DAffine3::from_scale(scale);
        let rod = |radius, half_length| Y_TO_Z * scaled(DVec3::new(radius, half_length, radius));
        let shapes = match geometry.name() {
            "mesh" => return self.model(geometry),
            "box" => vec![(Shape::Cube, scaled(DVec3::from(needed(geometry, "size")?) / 2.0))],
            "sphere" => vec![(Shape::Sphere, Y_TO_Z * scaled(DVec3::splat(length("radius")?)))],
            "cylinder" => vec![(Shape::Cylinder, rod(length("radius")?, length("length")? / 2.0))],
            "capsule" => {
                let (radius, half) = (length("radius")?, length("length")? / 2.0);
                let end = |z| (Shape::Sphere, DAffine3::from_translation(DVec3::Z * z) * rod(radius, radius));
                vec![(Shape::Cylinder, rod(radius, half)), end(half), end(-half)]
            }
            other => {
                self.files.warn(self.urdf, format!("skipped the geometry {}", excerpt(other)), 1);
                Vec::new()
            }
        };
        let placed = |(shape, within): (Shape, DAffine3)| {
            let object = self.shapes.entry(shape).or_insert_with(|| Object::new(shape.mesh())).clone();
            self.files.count_triangles(self.urdf, object.mesh.triangle_count() as u64)?;
            Ok(object.with_transform(Transform(within)))
        };
        shapes.into_iter().map(placed).collect()
    }

    fn model(&mut self, mesh: Element<'_>) -> Result<Vec<Object>> {
        let written = mesh.attribute("filename");
        let Some(path) = packages::find(self.files, self.urdf, &written) else {
            if written.contains("${") {
                return Err(super::values::is_xacro(self.urdf));
            }
            self.missing.insert(self.files.sought(&written));
            return Ok(Vec::new());
        };
        let identity = self.files.identity(&path);
        match self.models.get(&identity) {
            Some(known) => {
                self.files.count_triangles(self.urdf, known.iter().map(|it| it.mesh.triangle_count() as u64).sum())?
            }
            None => {
                let bytes = self.files.read(&path)?;
                self.models.insert(identity.clone(), (self.load_part)(self.files, &path, bytes)?.scene.objects);
            }
        }
        let scale = numbers(mesh, "scale").or_else(|_| numbers(mesh, "scale").map(|one| one.map(|[all]| [all; 3])))?;
        // ROS and Drake stand a glTF upright. The simulators that have no packages take it as it lies.
        let is_gltf =
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb") || it.eq_ignore_ascii_case("gltf"));
        let upright = if is_gltf && packages::in_package(&written).is_some() { Y_TO_Z } else { DAffine3::IDENTITY };
        let within = Transform(DAffine3::from_scale(scale.map_or(DVec3::ONE, DVec3::from)) * upright);
        Ok(self.models[&identity]
            .iter()
            .map(|object| object.clone().with_transform(object.transform.then(within)))
            .collect())
    }
}
