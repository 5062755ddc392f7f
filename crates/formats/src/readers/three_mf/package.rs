//! The archive, and its parts as they are first needed.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::DAffine3;
use softshade_core::error::{Error, Result};
use softshade_core::scene::{Material, Object, Texture, Unit};

use super::filaments::{BAMBU_SETTINGS, Filaments, PRUSA_MIXES, PRUSA_SETTINGS};
use super::materials::{self, Materials};
use super::negative::Cutter;
use super::part::{self, DAMAGED_PAINT, Part, Resource};
use super::placement::{Placement, key};
use super::project::{self, Facet, PAINT, PROJECT};
use super::properties::TextureFile;
use super::slicer::{self, Volumes};
use super::surface::{MaterialKey, Surface};
use crate::files::{Archive, Files, Image};
use crate::text::{excerpt, text, xml_text};

/// About what a triangle takes while its mesh is built. One letter of a paint code can add one.
const TRIANGLE_BYTES: u64 = 256;

/// A material for each of a part's textures that is used and can be read.
type Textured = Rc<[Option<Arc<Material>>]>;

/// An object that is ready to be placed.
pub(super) struct BuiltObject {
    pub resource: Resource,
    pub object: Option<Object>,
    /// Which of its materials is the filament of whatever places it.
    pub open_material: Option<usize>,
    /// Kept in a project that has negative parts, as it may be one or be cut by one.
    source: Option<(Surface, Textured)>,
}

pub(super) struct BuiltPart {
    objects: HashMap<String, Rc<BuiltObject>>,
    pub items: Vec<Placement>,
    pub unit: Option<Unit>,
}

pub(super) struct Package<'a> {
    pub files: &'a mut Files,
    pub materials: Materials,
    /// What only steers the slicer, by name.
    pub aids: Vec<String>,
    has_negative_parts: bool,
    /// For the main part, until that is read.
    paint: HashMap<String, Vec<Facet>>,
    path: &'a Path,
    archive: Archive<'a>,
    parts: HashMap<String, BuiltPart>,
    /// By name; `None` for one that has been warned of.
    pictures: HashMap<String, Option<Texture>>,
}

impl<'a> Package<'a> {
    pub fn open(files: &'a mut Files, path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let archive = Archive::open(path, bytes, "3MF", key)?;
        let (materials, aids, paint, parts, pictures) = Default::default();
        Ok(Self { files, materials, aids, has_negative_parts: false, paint, path, archive, parts, pictures })
    }

    pub fn root(&mut self) -> Result<String> {
        let relationships = if self.archive.holds("_rels/.rels") { self.unpack("_rels/.rels")? } else { Vec::new() };
        Ok(part::start_part(&xml_text(&relationships)).map_or("3d/3dmodel.model".into(), |name| key(&name)))
    }

    /// Reads a slicer's filaments, and gives its notes on the main part's objects.
    pub fn slicer_notes(&mut self) -> Result<Volumes> {
        let mut volumes = Volumes::default();
        for name in slicer::VOLUME_LISTS {
            if let Err(cause) = volumes.read(&xml_text(&self.unpack_optional(name)?)) {
                let message = format!("may draw modifiers as solids, as {name} is damaged: {}", excerpt(&cause));
                self.files.warn(self.path, message, 1);
            }
        }
        self.materials.filaments = Filaments::of_prusa(&text(&self.unpack_optional(PRUSA_SETTINGS)?));
        let bambu = self.read_json(BAMBU_SETTINGS, "the filaments' colours", |_, json| Filaments::of_bambu(json))?;
        if let Some(filaments) = bambu.filter(|filaments| !filaments.is_empty()) {
            self.materials.filaments = filaments;
        }
        self.read_json(PRUSA_MIXES, "the mixed filaments", Filaments::add_mixes)?;
        self.read_json(PROJECT, "the slicer's notes", |filaments, json| project::read(json, &mut volumes, filaments))?;
        self.paint = self.read_json(PAINT, "the paint", |_, json| project::paint(json))?.unwrap_or_default();
        self.has_negative_parts = volumes.has_negative_parts();
        Ok(volumes)
    }

    /// `None` if the part is absent or, with a warning that `what` it holds is ignored, damaged.
    fn read_json<T>(
        &mut self,
        name: &str,
        what: &str,
        read: impl FnOnce(&mut Filaments, &str) -> serde_json::Result<T>,
    ) -> Result<Option<T>> {
        let bytes = self.unpack_optional(name)?;
        let read = (!bytes.is_empty()).then(|| read(&mut self.materials.filaments, &text(&bytes)));
        if let Some(Err(cause)) = &read {
            let message = format!("ignored {what}, as {name} is damaged: {}", excerpt(&cause.to_string()));
            self.files.warn(self.path, message, 1);
        }
        Ok(read.and_then(|read| read.ok()))
    }

    pub fn part(&mut self, name: &str, volumes: Volumes) -> Result<&BuiltPart> {
        if !self.parts.contains_key(name) {
            let bytes = self.unpack(name)?;
            let mut part = Part::parse(self.files, self.path, name, &xml_text(&bytes), volumes)?;
            drop(bytes);
            self.fill_volumes(&mut part)?;
            let (textured, mut objects) = (self.textured_materials(&part)?, HashMap::new());
            for (id, mut resource, surface) in part.objects {
                let source = self.has_negative_parts.then(|| (surface.clone(), textured.clone()));
                let cutters = std::mem::take(&mut resource.cutters);
                objects
                    .insert(id, Rc::new(BuiltObject { source, ..self.build(resource, surface, &cutters, &textured)? }));
            }
            self.aids.extend(part.aids);
            self.parts.insert(name.into(), BuiltPart { objects, items: part.items, unit: part.unit });
        }
        Ok(&self.parts[name])
    }

    /// Gives a volume that only names its mesh a copy of that, if it is to be painted or cut, and then its paint.
    fn fill_volumes(&mut self, part: &mut Part) -> Result<()> {
        let paint = std::mem::take(&mut self.paint);
        if paint.is_empty() && !self.has_negative_parts {
            return Ok(());
        }
        let places: HashMap<String, usize> = part.objects.iter().map(|(id, ..)| id.clone()).zip(0..).collect();
        for nth in 0..part.objects.len() {
            let (id, resource, surface) = &part.objects[nth];
            let facets = paint.get(id);
            if let [only @ Placement { part: None, filament: None, .. }] = &resource.components[..]
                && (facets.is_some() || self.has_negative_parts)
                && only.transform == DAffine3::IDENTITY
                && surface.triangles.is_empty()
                && resource.negative_parts.is_empty()
                && let Some((_, inner, mesh)) = places.get(&*only.object).map(|&place| &part.objects[place])
                && inner.components.is_empty()
            {
                self.files.unpack(self.path, mesh.weight() as u64 * TRIANGLE_BYTES)?;
                part.objects[nth].2 = mesh.clone();
                part.objects[nth].1.components.clear();
            }
            let surface = &mut part.objects[nth].2;
            let damaged = facets.into_iter().flatten().filter(|it| !surface.add_paint(it.triangle, &it.code)).count();
            self.files.warn(self.path, DAMAGED_PAINT, damaged);
        }
        Ok(())
    }

    /// What a placement in the part `referrer` names.
    pub fn object(&mut self, placement: &Placement, referrer: &str) -> Result<Rc<BuiltObject>> {
        let (path, part) = (self.path, placement.part.as_deref().unwrap_or(referrer));
        self.part(part, Volumes::default())?.objects.get(&*placement.object).cloned().ok_or_else(|| {
            let cause = format_args!("names object {}, which {part} does not hold", excerpt(&placement.object));
            Error::malformed(path, None, cause)
        })
    }

    /// Each component of an object in the part `referrer`, less that object's negative parts.
    pub fn carved_components(&mut self, parent: &Resource, referrer: &str) -> Result<Vec<Rc<BuiltObject>>> {
        let mut cutters = Vec::new();
        for (title, placement) in &parent.negative_parts {
            let Some((surface, _)) = &self.object(placement, referrer)?.source else { continue };
            self.files.unpack(self.path, surface.weight() as u64 * TRIANGLE_BYTES)?;
            let triangles = surface.triangles.iter().map(|triangle| triangle.vertices);
            cutters.push(Cutter::new(title.clone(), &surface.positions, triangles).placed(placement.transform));
        }
        let carved = |component: &Placement| {
            let whole = self.object(component, referrer)?;
            let Resource { name, components, is_aid, filament, .. } = &whole.resource;
            let (Some((surface, textured)), []) = (&whole.source, &components[..]) else {
                self.files.warn_of(self.path, "did not cut the negative parts from the group", &[excerpt(name)]);
                return Ok(whole);
            };
            // Meshes are shared, and this copy is one for the component alone.
            let copied = surface.weight() + cutters.iter().map(Cutter::triangle_count).sum::<usize>();
            self.files.unpack(self.path, copied as u64 * TRIANGLE_BYTES)?;
            let to_component = component.transform.inverse();
            let cutters: Vec<Cutter> = cutters.iter().map(|cutter| cutter.clone().placed(to_component)).collect();
            let resource = Resource { name: name.clone(), is_aid: *is_aid, filament: *filament, ..Resource::default() };
            self.build(resource, surface.clone(), &cutters, textured).map(Rc::new)
        };
        parent.components.iter().map(carved).collect()
    }

    fn build(
        &mut self,
        resource: Resource,
        surface: Surface,
        cutters: &[Cutter],
        textured: &Textured,
    ) -> Result<BuiltObject> {
        let added = surface.added_by_paint();
        if added > 0 {
            self.files.admit_triangles(self.path, added)?;
            self.files.unpack(self.path, added * TRIANGLE_BYTES)?;
        }
        if !cutters.is_empty() {
            self.files.admit_triangles(self.path, surface.triangles.len() as u64 + added)?;
        }
        let mut faults = Vec::new();
        let (raw_mesh, material_keys) = surface.into_raw_mesh(cutters, &mut faults);
        self.files.warn_of(self.path, &format!("could not cut {} by", excerpt(&resource.name)), &faults);
        self.files.warn_of_unusable_faces(self.path, raw_mesh.unusable_faces());
        let materials = material_keys.iter().map(|&material_key| self.materials.of(material_key, textured)).collect();
        let object =
            raw_mesh.build()?.map(|mesh| Object { name: resource.name.clone(), materials, ..Object::new(mesh) });
        let open_material = material_keys.iter().position(|&material_key| material_key == MaterialKey::Filament(0));
        Ok(BuiltObject { resource, object, open_material, source: None })
    }

    fn textured_materials(&mut self, part: &Part) -> Result<Textured> {
        let triangles = part.objects.iter().flat_map(|(.., surface)| &surface.triangles);
        let texture =
            |material_key| if let MaterialKey::Texture(nth) = material_key { Some(nth as usize) } else { None };
        let used: BTreeSet<usize> = triangles.filter_map(|triangle| texture(triangle.material_key)).collect();
        self.read_pictures(used.iter().map(|&nth| &*part.textures[nth].name).collect())?;

        let (mut materials, mut over_layers) = (vec![None; part.textures.len()], Vec::new());
        for nth in used {
            let TextureFile { ref name, wrap, filter, ref layers } = part.textures[nth];
            let Some(mut texture) = self.pictures[name].clone() else { continue };
            if !layers.is_alone() {
                self.files.unpack(self.path, 4 * texture.picture().pixels().len() as u64)?;
                let mut picture = texture.picture().clone();
                picture.pixels_mut().iter_mut().for_each(|texel| *texel = layers.flatten(*texel));
                texture = Texture::new(picture);
            }
            materials[nth] = Some(Arc::new(materials::textured(Texture { wrap, filter: filter.into(), ..texture })));
            over_layers.extend(layers.is_partial.then(|| excerpt(name)));
        }
        self.files.warn_of(self.path, "ignored other layers that go with the texture", &over_layers);
        Ok(materials.into())
    }

    /// One that is missing or broken is a warning, and the model still renders.
    fn read_pictures(&mut self, names: BTreeSet<&str>) -> Result<()> {
        let (mut unpacked, mut images, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            if !self.pictures.contains_key(name) {
                self.pictures.insert(name.into(), None);
                match self.unpack(name) {
                    Ok(bytes) => {
                        unpacked.push(name.into());
                        images.push(Image::Embedded(name.into(), bytes.into()));
                    }
                    Err(Error::Malformed { cause, .. }) => faults.push(format!("({cause})")),
                    Err(refusal) => return Err(refusal),
                }
            }
        }
        self.pictures.extend(unpacked.into_iter().zip(self.files.read_images(self.path, &images, faults)?));
        Ok(())
    }

    /// Empty if the part is absent or, with a warning, damaged.
    fn unpack_optional(&mut self, name: &str) -> Result<Vec<u8>> {
        match self.archive.holds(name).then(|| self.unpack(name)) {
            Some(Err(Error::Malformed { cause, .. })) => self.files.warn(self.path, cause, 1),
            Some(unpacked) => return unpacked,
            None => {}
        }
        Ok(Vec::new())
    }

    fn unpack(&mut self, name: &str) -> Result<Vec<u8>> {
        self.archive.unpack(self.files, name)
    }
}
