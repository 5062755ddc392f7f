//! 3MF: a ZIP archive of XML parts, whose build items place objects that may be made of others.

mod part;
mod placement;
mod slicer;
mod xml;

use std::collections::{BTreeSet, HashMap};
use std::io::{Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use zip::ZipArchive;

use super::limits::within;
use super::sources::Sources;
use super::text::{excerpt, text};
use crate::error::{Error, Result};
use crate::scene::{Object, Transform};
use part::Part;
use placement::{Placement, key};
use slicer::Volumes;

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: &[u8]) -> Result<Vec<Object>> {
    let archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|cause| Error::malformed(path, None, format_args!("is no whole 3MF archive: {cause}")))?;
    let entries =
        (0..archive.len()).filter_map(|nth| Some((key(archive.name_for_index(nth)?.ok()?.as_ref()), nth))).collect();
    let mut package = Package { sources, path, archive, entries, parts: HashMap::new() };
    let root: Rc<str> = package.root()?.into();
    let volumes = package.slicer_notes()?;

    // Depth first, with a stack of our own: a stranger's file may nest deeper than the thread's.
    let items = package.part(&root, volumes)?.items.clone();
    let mut pending: Vec<(Placement, Rc<str>, u64)> =
        items.into_iter().rev().map(|item| (item, root.clone(), 1)).collect();
    let (mut objects, mut visits, mut materials) = (Vec::new(), 0, 0);
    let mut aids = BTreeSet::new();
    while let Some((placement, referrer, depth)) = pending.pop() {
        within(path, "node_depth", depth, package.sources.limits.node_depth)?;
        let part = placement.part.unwrap_or(referrer);
        let missing = || {
            Error::malformed(
                path,
                None,
                format_args!("names object {}, which {part} does not hold", excerpt(&placement.object)),
            )
        };
        let resource =
            package.part(&part, Volumes::default())?.objects.get(&*placement.object).ok_or_else(missing)?.clone();
        visits += resource.components.len() as u64 + 1;
        within(path, "objects", visits / 2, package.sources.limits.objects)?;
        // Slicers keep modifiers and support blockers as parts of type `other`.
        if resource.is_aid && depth > 1 {
            aids.insert(resource.name.clone());
            continue;
        }
        if let Some(object) = &resource.object {
            materials += object.materials.len() as u64;
            within(path, "objects", materials, package.sources.limits.objects)?;
            package.sources.count_triangles(path, object.mesh.triangle_count() as u64)?;
            objects.push(object.clone().with_transform(Transform(placement.transform)));
        }
        let within_parent = |component: &Placement| Placement {
            transform: placement.transform * component.transform,
            ..component.clone()
        };
        pending.extend(
            resource.components.iter().rev().map(|component| (within_parent(component), part.clone(), depth + 1)),
        );
    }
    let aids: Vec<String> = aids.iter().map(|name| format!("part {}", excerpt(name))).collect();
    package.sources.warn_of(path, slicer::LEFT_OUT, &aids);
    Ok(objects)
}

struct Package<'a> {
    sources: &'a mut Sources,
    path: &'a Path,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    entries: HashMap<String, usize>,
    parts: HashMap<String, Part>,
}

impl Package<'_> {
    fn root(&mut self) -> Result<String> {
        let relationships =
            if self.entries.contains_key("_rels/.rels") { self.unpack("_rels/.rels")? } else { Vec::new() };
        Ok(part::start_part(&text(&relationships)).map_or("3d/3dmodel.model".into(), |name| key(&name)))
    }

    /// Reads which volumes are printed, and warns of the colours that are not read.
    fn slicer_notes(&mut self) -> Result<Volumes> {
        let mut volumes = Volumes::default();
        for name in slicer::VOLUME_LISTS {
            if let Err(cause) = volumes.read(&text(&self.unpack_optional(name)?)) {
                let message = format!("may draw modifiers as solids, as {name} is damaged: {}", excerpt(&cause));
                self.sources.warn(self.path, message, 1);
            }
        }
        for name in slicer::PRINT_SETTINGS {
            let bytes = self.unpack_optional(name)?;
            let present = slicer::COLOR_SETTINGS.into_iter().filter(|key| text(&bytes).contains(key));
            let present: Vec<String> = present.map(|key| format!("`{key}`")).collect();
            self.sources.warn_of(self.path, slicer::IGNORED_COLORS, &present);
        }
        Ok(volumes)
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

    fn part(&mut self, name: &str, volumes: Volumes) -> Result<&Part> {
        if !self.parts.contains_key(name) {
            let bytes = self.unpack(name)?;
            self.parts.insert(name.into(), Part::parse(self.sources, self.path, name, &text(&bytes), volumes)?);
        }
        Ok(&self.parts[name])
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
