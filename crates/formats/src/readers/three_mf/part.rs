//! One XML part of a 3MF archive, read as a stream: a part may hold millions of elements.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::DVec3;
use quick_xml::NsReader;
use quick_xml::events::Event;
use softshade_core::error::{Error, Result};
use softshade_core::scene::Unit;

use super::negative::Cutter;
use super::paint::{self, Dialect};
use super::placement::Placement;
use super::properties::{Properties, TextureFile};
use super::slicer::{self, Notes, Role, Volumes};
use super::surface::{MaterialKey, Surface};
use super::xml::{Checked, Tag};
use crate::files::Files;
use crate::readers::statements::{not_a_number, number};
use crate::text::{excerpt, short_name};

pub(super) const DAMAGED_PAINT: &str = "drew a triangle without its paint, whose code is damaged";

/// An object, but for its mesh.
#[derive(Default)]
pub(super) struct Resource {
    pub name: String,
    pub components: Vec<Placement>,
    /// The negative volumes that were in its own mesh, and those among its components, with their titles.
    pub cutters: Vec<Cutter>,
    pub negative_parts: Vec<(String, Placement)>,
    pub is_aid: bool,
    pub filament: Option<u16>,
}

#[derive(Default)]
pub(super) struct Part {
    /// Each with its id.
    pub objects: Vec<(String, Resource, Surface)>,
    pub items: Vec<Placement>,
    pub textures: Vec<TextureFile>,
    /// What only steers a slicer, by name.
    pub aids: Vec<String>,
    pub unit: Option<Unit>,
}

/// The name of the main part, from the package's relationships.
pub(super) fn start_part(relationships: &str) -> Option<String> {
    let mut reader = NsReader::from_str(relationships);
    loop {
        match reader.read_event().ok()? {
            Event::Start(start) | Event::Empty(start) => {
                let tag = Tag { start: &start, namespaces: reader.resolver() };
                if let [Some(kind), Some(target)] = tag.attributes(["Type", "Target"]).ok()?
                    && kind.ends_with("/3dmodel")
                {
                    return Some(target.into());
                }
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

impl Part {
    pub fn parse(files: &mut Files, path: &Path, name: &str, xml: &str, volumes: Volumes) -> Result<Self> {
        let mut reader = NsReader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut parser = Parser { volumes, ..Parser::default() };
        if let Err(cause) = parser.read(&mut reader) {
            let line = 1 + xml.bytes().take(reader.buffer_position() as usize).filter(|&byte| byte == b'\n').count();
            return Err(Error::malformed(path, None, format_args!("line {line} of {}: {cause}", excerpt(name))));
        }
        parser.skipped.report(files, path);
        Ok(Self { textures: parser.properties.textures, ..parser.part })
    }
}

/// What a part holds that is not drawn.
#[derive(Default)]
struct Skipped {
    elements: BTreeSet<String>,
    damaged_paint: usize,
    blended_triangles: usize,
    plain_triangles: usize,
}

impl Skipped {
    fn report(self, files: &mut Files, path: &Path) {
        files.warn_of(path, "ignored the element", &Vec::from_iter(self.elements));
        files.warn(path, DAMAGED_PAINT, self.damaged_paint);
        files.warn(path, "drew a triangle with several base materials in its first corner's", self.blended_triangles);
        files.warn(path, "drew a triangle without its texture or colour", self.plain_triangles);
    }
}

#[derive(Default)]
struct Parser {
    part: Part,
    properties: Properties,
    open: OpenObject,
    volumes: Volumes,
    skipped: Skipped,
}

#[derive(Default)]
struct OpenObject {
    id: String,
    resource: Resource,
    /// Set if Cura marks it as one.
    aid: Option<&'static str>,
    /// The group and place of its own colour.
    default: (String, usize),
    surface: Surface,
}

impl Parser {
    fn read(&mut self, reader: &mut NsReader<&[u8]>) -> Checked<()> {
        let (mut model_namespace, mut setting) = (None, None);
        loop {
            match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(start) => {
                    let tag = Tag { start: &start, namespaces: reader.resolver() };
                    if tag.is_foreign(model_namespace.get_or_insert_with(|| tag.namespace().to_owned())) {
                        self.skipped.elements.extend(tag.may_show().then(|| excerpt(start.name().into_inner())));
                        reader.read_to_end(start.name()).map_err(|cause| cause.to_string())?;
                    } else if start.local_name().as_ref() == "metadata" {
                        setting =
                            tag.attributes(["name"])?.into_iter().flatten().find_map(|name| slicer::cura_aid(&name));
                    } else {
                        self.start(&tag)?;
                    }
                }
                Event::Text(value) if setting.is_some() && value.trim().eq_ignore_ascii_case("true") => {
                    self.open.aid = setting;
                }
                Event::End(end) => match end.local_name().as_ref() {
                    "metadata" => setting = None,
                    "object" => self.end_object()?,
                    "model" => return Ok(()),
                    _ => {}
                },
                Event::Eof => return Err("it is cut short, or is no 3MF model".into()),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &Tag<'_>) -> Checked<()> {
        match tag.start.local_name().as_ref() {
            "vertex" => {
                let coordinate = |word: Option<Cow<'_, str>>| {
                    let word = word.ok_or("a vertex lacks x, y or z")?;
                    number(word.trim()).ok_or_else(|| not_a_number(&word))
                };
                let [x, y, z] = tag.attributes(["x", "y", "z"])?.map(coordinate);
                self.open.surface.positions.push(DVec3::new(x?, y?, z?));
            }
            "triangle" => self.triangle(tag)?,
            "model" => {
                check_extensions(tag)?;
                let [unit] = tag.attributes(["unit"])?;
                let place = ["micron", "millimeter", "centimeter", "meter", "inch", "foot"]
                    .iter()
                    .position(|name| *name == unit.as_deref().unwrap_or("millimeter"));
                self.part.unit = place.map(|place| {
                    [Unit::Micrometre, Unit::Millimetre, Unit::Centimetre, Unit::Metre, Unit::Inch, Unit::Foot][place]
                });
            }
            "object" => {
                let [id, name, kind, group, place] = tag
                    .attributes(["id", "name", "type", "pid", "pindex"])?
                    .map(|value| value.unwrap_or_default().into_owned());
                let name = short_name(&if name.is_empty() { format!("object {id}") } else { name });
                let resource = Resource { name, is_aid: kind == "other", ..Resource::default() };
                self.open =
                    OpenObject { id, resource, default: (group, place.parse().unwrap_or(0)), ..OpenObject::default() };
            }
            "component" => self.open.resource.components.push(Placement::of(tag)?),
            "item" => self.part.items.push(Placement::of(tag)?),
            kind if kind.ends_with("displayproperties") => {
                self.skipped.elements.insert(excerpt(kind));
            }
            _ => self.properties.read(tag)?,
        }
        Ok(())
    }

    fn triangle(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let OpenObject { surface, default, .. } = &mut self.open;
        let [a, b, c, group, first, second, third, bambu_paint, prusa_paint] =
            tag.attributes(["v1", "v2", "v3", "pid", "p1", "p2", "p3", "paint_color", "slic3rpe:mmu_segmentation"])?;
        let vertex = |word: Option<Cow<'_, str>>| {
            let (word, count) = (word.unwrap_or_default(), surface.positions.len());
            let in_range = word.trim().parse().ok().filter(|&vertex: &u32| (vertex as usize) < count);
            in_range.ok_or_else(|| format!("a triangle names vertex {}, but there are {count}", excerpt(&word)))
        };
        let vertices = [vertex(a)?, vertex(b)?, vertex(c)?];

        // Without `p1`, a triangle takes its object's default, whatever its `pid` (core specification, 4.1.4.1).
        let id = group.as_deref().filter(|_| first.is_some() || default.0.is_empty()).unwrap_or(&default.0);
        let place = |word: Option<Cow<'_, str>>| word?.trim().parse::<usize>().ok();
        let (group, first) = (self.properties.group(id).unwrap_or_default(), place(first));
        let properties = group.get(first.unwrap_or(default.1)).copied().flatten().map(|own| {
            let other = |word| first.and(place(word)).and_then(|place| *group.get(place)?).unwrap_or(own);
            [own, other(second), other(third)]
        });
        self.skipped.plain_triangles += usize::from(properties.is_none() && !id.is_empty());

        let codes = [(&bambu_paint, Dialect::Bambu), (&prusa_paint, Dialect::Prusa)];
        let mut codes = codes.into_iter().filter_map(|(code, dialect)| Some((code.as_ref()?.trim(), dialect)));
        if let Some((code, dialect)) = codes.find(|(code, _)| !code.is_empty()) {
            self.skipped.damaged_paint += usize::from(!paint::decode(code, dialect, &mut surface.paint));
        }
        self.skipped.blended_triangles += usize::from(!surface.push(vertices, properties));
        Ok(())
    }

    fn end_object(&mut self) -> Checked<()> {
        let OpenObject { id, mut resource, mut surface, aid, .. } = std::mem::take(&mut self.open);
        if resource.components.iter().any(|component| component.part.is_none() && *component.object == id) {
            return Err(format!("object {} is a component of itself", excerpt(&id)));
        }
        let (notes, aids) = (self.volumes.take(&id), &mut self.part.aids);
        aids.extend(aid.map(|kind| format!("{kind} {}", excerpt(&resource.name))));
        aids.extend(notes.volumes.iter().filter(|volume| volume.role() == Role::Aid).map(|volume| volume.title()));
        // An object with no components may be listed as its own only part.
        let as_part = notes.of_parts([&*id].into_iter())[0].filter(|_| !surface.triangles.is_empty());
        if aid.is_some() || as_part.is_some_and(|volume| volume.role() != Role::Printed) {
            surface.triangles.clear();
        }
        resource.filament = as_part.map(|volume| volume.filament).filter(|&filament| filament > 0).or(notes.filament);
        resource.cutters = sort_triangles(&mut surface, &notes);
        resource.negative_parts = sort_components(&mut resource.components, &notes);
        self.part.objects.push((id, resource, surface));
        Ok(())
    }
}

/// Keeps those that are printed, each with its filament, and gives the negative volumes.
fn sort_triangles(surface: &mut Surface, notes: &Notes) -> Vec<Cutter> {
    let roles: Vec<Role> = notes.volumes.iter().map(|volume| volume.role()).collect();
    let (mut places, mut negative) = (notes.of_triangles(surface.triangles.len()).into_iter(), BTreeMap::new());
    surface.triangles.retain_mut(|triangle| {
        triangle.volume = places.next().unwrap_or_default();
        let place = triangle.volume as usize;
        match (roles.get(place), &mut triangle.material_key) {
            (Some(Role::Printed), MaterialKey::Filament(own)) => *own = notes.volumes[place].filament,
            (Some(Role::Negative), _) => negative.entry(place).or_insert_with(Vec::new).push(triangle.vertices),
            _ => {}
        }
        roles.get(place).is_none_or(|&role| role == Role::Printed)
    });
    let cutter = |(place, triangles): (usize, Vec<_>)| {
        Cutter::new(notes.volumes[place].title(), &surface.positions, triangles.into_iter())
    };
    negative.into_iter().map(cutter).collect()
}

/// The same for components.
fn sort_components(components: &mut Vec<Placement>, notes: &Notes) -> Vec<(String, Placement)> {
    let (volumes, mut negative) = (notes.of_parts(components.iter().map(|part| &*part.object)), Vec::new());
    for (component, volume) in std::mem::take(components).into_iter().zip(volumes) {
        let filament = volume.map(|volume| volume.filament).filter(|&filament| filament > 0);
        match volume.map(|volume| (volume.role(), volume)) {
            None | Some((Role::Printed, _)) => components.push(Placement { filament, ..component }),
            Some((Role::Negative, volume)) => negative.push((volume.title(), component)),
            Some((Role::Aid, _)) => {}
        }
    }
    negative
}

fn check_extensions(model: &Tag<'_>) -> Checked<()> {
    let [required] = model.attributes(["requiredextensions"])?;
    for prefix in required.unwrap_or_default().split_ascii_whitespace().take(16) {
        let [namespace] = model.attributes([&format!("xmlns:{prefix}")])?.map(Option::unwrap_or_default);
        if !["/production/", "/material/", "/trianglesets/"].iter().any(|known| namespace.contains(known)) {
            return Err(format!("it requires the extension {}, which softshade lacks", namespace.escape_debug()));
        }
    }
    Ok(())
}
