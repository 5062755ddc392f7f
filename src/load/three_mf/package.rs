//! The archive, and its parts as they are first needed.

use std::collections::{BTreeSet, HashMap};
use std::io::{Cursor, Read};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use zip::ZipArchive;

use super::filaments::{BAMBU_SETTINGS, Filaments, PRUSA_SETTINGS};
use super::materials::{self, Materials};
use super::part::{self, Part, Resource};
use super::placement::{Placement, key};
use super::properties::TextureFile;
use super::slicer::{self, Volumes};
use super::surface::{Coat, Surface};
use crate::error::{Error, Result};
use crate::load::sources::Sources;
use crate::load::text::{excerpt, text};
use crate::scene::{Material, Object, Texture};

/// About what a triangle takes while its mesh is built. One letter of a paint code can add one.
const TRIANGLE_BYTES: u64 = 256;

/// An object that is ready to be placed.
pub(super) struct Prepared {
    pub resource: Resource,
    pub object: Option<Object>,
    /// Which of its materials is the filament of whatever places it.
    pub open_material: Option<usize>,
}

pub(super) struct PreparedPart {
    pub objects: HashMap<String, Rc<Prepared>>,
    pub items: Vec<Placement>,
}

pub(super) struct Package<'a> {
    pub sources: &'a mut Sources,
    pub materials: Materials,
    path: &'a Path,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    entries: HashMap<String, usize>,
    parts: HashMap<String, PreparedPart>,
    /// By name; `None` for one that has been warned of.
    pictures: HashMap<String, Option<Texture>>,
}

impl<'a> Package<'a> {
    pub fn open(sources: &'a mut Sources, path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| Error::malformed(path, None, format_args!("is no whole 3MF archive: {cause}")))?;
        let entries = (0..archive.len())
            .filter_map(|nth| Some((key(archive.name_for_index(nth)?.ok()?.as_ref()), nth)))
            .collect();
        let (materials, parts, pictures) = Default::default();
        Ok(Self { sources, materials, path, archive, entries, parts, pictures })
    }

    pub fn root(&mut self) -> Result<String> {
        let relationships =
            if self.entries.contains_key("_rels/.rels") { self.unpack("_rels/.rels")? } else { Vec::new() };
        Ok(part::start_part(&text(&relationships)).map_or("3d/3dmodel.model".into(), |name| key(&name)))
    }

    /// Reads a slicer's filaments, and gives its notes on the main part's objects.
    pub fn slicer_notes(&mut self) -> Result<Volumes> {
        let mut volumes = Volumes::default();
        for name in slicer::VOLUME_LISTS {
            if let Err(cause) = volumes.read(&text(&self.unpack_optional(name)?)) {
                let message = format!("may draw modifiers as solids, as {name} is damaged: {}", excerpt(&cause));
                self.sources.warn(self.path, message, 1);
            }
        }
        self.materials.filaments = Filaments::of_prusa(&text(&self.unpack_optional(PRUSA_SETTINGS)?));
        let settings = self.unpack_optional(BAMBU_SETTINGS)?;
        match Filaments::of_bambu(&text(&settings)) {
            Ok(filaments) if !filaments.is_empty() => self.materials.filaments = filaments,
            Err(cause) if !settings.is_empty() => {
                let cause = excerpt(&cause.to_string());
                let message = format!("ignored the filaments' colours, as {BAMBU_SETTINGS} is damaged: {cause}");
                self.sources.warn(self.path, message, 1);
            }
            _ => {}
        }
        Ok(volumes)
    }

    pub fn part(&mut self, name: &str, volumes: Volumes) -> Result<&PreparedPart> {
        if !self.parts.contains_key(name) {
            let bytes = self.unpack(name)?;
            let part = Part::parse(self.sources, self.path, name, &text(&bytes), volumes)?;
            drop(bytes);
            let (textured, mut objects) = (self.textured_materials(&part)?, HashMap::new());
            for (id, resource, surface) in part.objects {
                objects.insert(id, Rc::new(self.prepare(resource, surface, &textured)?));
            }
            self.parts.insert(name.into(), PreparedPart { objects, items: part.items });
        }
        Ok(&self.parts[name])
    }

    fn prepare(
        &mut self,
        resource: Resource,
        surface: Surface,
        textured: &[Option<Arc<Material>>],
    ) -> Result<Prepared> {
        let added = surface.added_by_paint();
        if added > 0 {
            self.sources.admit_triangles(self.path, added)?;
            self.sources.unpack(self.path, added * TRIANGLE_BYTES)?;
        }
        let (draft, coats) = surface.into_draft();
        self.sources.warn_of_unusable_faces(self.path, draft.unusable_faces());
        let materials = coats.iter().map(|&coat| self.materials.of(coat, textured)).collect();
        let object = draft.build().map(|mesh| Object { name: resource.name.clone(), materials, ..Object::new(mesh) });
        Ok(Prepared { resource, object, open_material: coats.iter().position(|&coat| coat == Coat::Filament(0)) })
    }

    /// One for each of a part's textures that is used and can be read.
    fn textured_materials(&mut self, part: &Part) -> Result<Vec<Option<Arc<Material>>>> {
        let triangles = part.objects.iter().flat_map(|(.., surface)| &surface.triangles);
        let texture = |coat| if let Coat::Texture(nth) = coat { Some(nth as usize) } else { None };
        let used: BTreeSet<usize> = triangles.filter_map(|triangle| texture(triangle.coat)).collect();
        self.read_pictures(used.iter().map(|&nth| &*part.textures[nth].name).collect())?;

        let (mut materials, mut over_layers) = (vec![None; part.textures.len()], Vec::new());
        for nth in used {
            let TextureFile { ref name, wrap, filter, is_layer } = part.textures[nth];
            let picture = self.pictures[name].clone();
            materials[nth] = picture.map(|picture| Arc::new(materials::textured(Texture { wrap, filter, ..picture })));
            over_layers.extend(is_layer.then(|| excerpt(name)));
        }
        self.sources.warn_of(self.path, "ignored the other layers that go with the texture", &over_layers);
        Ok(materials)
    }

    /// One that is missing or broken is a warning, and the model still renders.
    fn read_pictures(&mut self, names: BTreeSet<&str>) -> Result<()> {
        let (mut files, mut faults) = (Vec::new(), Vec::new());
        for name in names {
            if !self.pictures.contains_key(name) {
                self.pictures.insert(name.into(), None);
                match self.unpack(name) {
                    Ok(bytes) => files.push((name, bytes)),
                    Err(Error::Malformed { cause, .. }) => faults.push(format!("({cause})")),
                    Err(refusal) => return Err(refusal),
                }
            }
        }
        let pictures: Vec<_> = files.iter().map(|(name, bytes)| (Path::new(name), &bytes[..])).collect();
        for ((name, _), texture) in files.iter().zip(self.sources.decode(&pictures)?) {
            self.pictures.insert((*name).into(), texture.map_err(|fault| faults.push(fault.to_string())).ok());
        }
        self.sources.warn_of(self.path, "skipped the texture", &faults);
        Ok(())
    }

    /// Empty if the part is absent or, with a warning, damaged.
    fn unpack_optional(&mut self, name: &str) -> Result<Vec<u8>> {
        match self.entries.contains_key(name).then(|| self.unpack(name)) {
            Some(Err(Error::Malformed { cause, .. })) => self.sources.warn(self.path, cause, 1),
            Some(unpacked) => return unpacked,
            None => {}
        }
        Ok(Vec::new())
    }

    fn unpack(&mut self, name: &str) -> Result<Vec<u8>> {
        let fault = |cause: &dyn std::fmt::Display| {
            Error::malformed(self.path, None, format_args!("cannot unpack {}: {cause}", excerpt(name)))
        };
        let nth = *self.entries.get(name).ok_or_else(|| fault(&"the archive has no such part"))?;
        let entry = self.archive.by_index(nth).map_err(|cause| fault(&cause))?;
        let size = entry.size();
        self.sources.unpack(self.path, size)?;
        // One byte more, so that the reader reaches the end and tests the checksum.
        let mut bytes = Vec::new();
        entry.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| fault(&cause))?;
        if bytes.len() as u64 > size { Err(fault(&"it is larger than the archive states")) } else { Ok(bytes) }
    }
}
