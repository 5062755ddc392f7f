//! One XML part of a 3MF archive, read as a stream: a part may hold millions of elements.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use quick_xml::NsReader;
use quick_xml::events::Event;

use super::placement::Placement;
use super::slicer::{self, Volumes};
use super::xml::{Checked, Tag};
use crate::error::{Error, Result};
use crate::load::model::{CAD_CREASE_ANGLE, Draft, renumber_materials};
use crate::load::sources::Sources;
use crate::load::statements::{not_a_number, number};
use crate::load::text::{excerpt, short_name};
use crate::mesh::Faces;
use crate::picture::Color;
use crate::scene::{Material, Object};

#[derive(Default)]
pub(super) struct Resource {
    pub name: Rc<str>,
    pub object: Option<Object>,
    pub components: Vec<Placement>,
    pub is_aid: bool,
}

#[derive(Default)]
pub(super) struct Part {
    pub objects: HashMap<String, Rc<Resource>>,
    pub items: Vec<Placement>,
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
    pub fn parse(sources: &mut Sources, path: &Path, name: &str, xml: &str, volumes: Volumes) -> Result<Self> {
        let mut reader = NsReader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut parser = Parser { volumes, ..Parser::default() };
        if let Err(cause) = parser.read(&mut reader) {
            let line = 1 + xml.bytes().take(reader.buffer_position() as usize).filter(|&byte| byte == b'\n').count();
            return Err(Error::malformed(path, None, format_args!("line {line} of {}: {cause}", excerpt(name))));
        }
        sources.warn_of_unusable_faces(path, parser.unusable_faces);
        parser.skipped.report(sources, path);
        Ok(parser.part)
    }
}

/// What a part holds that is not drawn.
#[derive(Default)]
struct Skipped {
    aids: Vec<String>,
    elements: BTreeSet<String>,
    textures: Vec<String>,
    paint: BTreeSet<&'static str>,
    blended_triangles: usize,
    plain_triangles: usize,
}

impl Skipped {
    fn report(self, sources: &mut Sources, path: &Path) {
        sources.warn_of(path, slicer::LEFT_OUT, &self.aids);
        sources.warn_of(path, slicer::IGNORED_COLORS, &Vec::from_iter(self.paint));
        sources.warn_of(path, "ignored the element", &Vec::from_iter(self.elements));
        sources.warn_of(path, "ignored the texture", &self.textures);
        sources.warn(path, "drew a triangle with several colours in its first corner's", self.blended_triangles);
        sources.warn(path, "drew a triangle without its texture or colour", self.plain_triangles);
    }
}

#[derive(Default)]
struct Parser {
    part: Part,
    /// Groups of base materials or colours, by id, and the id of the one being read.
    palettes: HashMap<String, Vec<Arc<Material>>>,
    palette: String,
    open: OpenObject,
    unusable_faces: usize,
    volumes: Volumes,
    skipped: Skipped,
}

#[derive(Default)]
struct OpenObject {
    id: String,
    resource: Resource,
    /// Set if Cura marks it as one.
    aid: Option<&'static str>,
    /// The palette and place of its own colour.
    default: (String, usize),
    positions: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    material_of_triangle: Vec<u32>,
    materials: Vec<Arc<Material>>,
    numbers: HashMap<usize, u32>,
}

impl Parser {
    fn read(&mut self, reader: &mut NsReader<&[u8]>) -> Checked<()> {
        let (mut model_namespace, mut setting) = (None, None);
        loop {
            match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(start) => {
                    let tag = Tag { start: &start, namespaces: reader.resolver() };
                    if tag.is_foreign(model_namespace.get_or_insert_with(|| tag.namespace().to_owned())) {
                        self.skipped.elements.insert(excerpt(start.name().into_inner()));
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
                self.open.positions.push(DVec3::new(x?, y?, z?));
            }
            "triangle" => self.triangle(tag)?,
            "model" => check_extensions(tag)?,
            "basematerials" | "colorgroup" => self.palette = tag.attributes(["id"])?.into_iter().flatten().collect(),
            kind @ ("base" | "color") => {
                let written =
                    tag.attributes(["displaycolor", "color"])?.into_iter().flatten().next().unwrap_or_default();
                let mut material =
                    paint(written.trim()).ok_or_else(|| format!("{} is no colour", excerpt(&written)))?;
                // A colour group's alpha only mixes it with the layers beneath.
                if kind == "color" {
                    material.opacity = 1.0;
                }
                self.palettes.entry(self.palette.clone()).or_default().push(Arc::new(material));
            }
            "object" => {
                let [id, name, kind, palette, place] = tag
                    .attributes(["id", "name", "type", "pid", "pindex"])?
                    .map(|value| value.unwrap_or_default().into_owned());
                let name = short_name(&if name.is_empty() { format!("object {id}") } else { name });
                let resource = Resource { name: name.into(), is_aid: kind == "other", ..Resource::default() };
                self.open = OpenObject {
                    id,
                    resource,
                    default: (palette, place.parse().unwrap_or(0)),
                    ..OpenObject::default()
                };
            }
            "component" => self.open.resource.components.push(Placement::of(tag)?),
            "item" => self.part.items.push(Placement::of(tag)?),
            "texture2d" => {
                self.skipped.textures.extend(tag.attributes(["path"])?.iter().flatten().map(|path| excerpt(path)))
            }
            kind if matches!(kind, "compositematerials" | "multiproperties") || kind.ends_with("displayproperties") => {
                self.skipped.elements.insert(excerpt(kind));
            }
            _ => {}
        }
        Ok(())
    }

    fn triangle(&mut self, tag: &Tag<'_>) -> Checked<()> {
        let open = &mut self.open;
        let [a, b, c, palette, first, second, third, bambu_paint, prusa_paint] =
            tag.attributes(["v1", "v2", "v3", "pid", "p1", "p2", "p3", "paint_color", "slic3rpe:mmu_segmentation"])?;
        let vertex = |word: Option<Cow<'_, str>>| {
            let word = word.unwrap_or_default();
            let in_range = word.trim().parse().ok().filter(|&vertex: &u32| (vertex as usize) < open.positions.len());
            in_range.ok_or_else(|| {
                format!("a triangle names vertex {}, but there are {}", excerpt(&word), open.positions.len())
            })
        };
        open.triangles.push([vertex(a)?, vertex(b)?, vertex(c)?]);

        // Without `p1`, a triangle takes its object's default, whatever its `pid` (core specification, 4.1.4.1).
        let own = palette.as_deref().filter(|_| first.is_some() || open.default.0.is_empty());
        let palette = own.unwrap_or(&open.default.0);
        let place = first.as_deref().and_then(|place| place.parse().ok()).unwrap_or(open.default.1);
        let material = self.palettes.get(palette).and_then(|palette| palette.get(place));
        if material.is_none() {
            self.skipped.plain_triangles += usize::from(!palette.is_empty());
        } else if first.is_some() && [second, third].iter().flatten().any(|other| Some(other) != first.as_ref()) {
            self.skipped.blended_triangles += 1;
        }
        self.skipped.paint.extend(bambu_paint.map(|_| "`paint_color`"));
        self.skipped.paint.extend(prusa_paint.map(|_| "`slic3rpe:mmu_segmentation`"));
        let number =
            *open.numbers.entry(material.map_or(0, |material| Arc::as_ptr(material).addr())).or_insert_with(|| {
                open.materials.push(material.cloned().unwrap_or_else(|| Arc::new(Material::studio())));
                open.materials.len() as u32 - 1
            });
        open.material_of_triangle.push(number);
        Ok(())
    }

    fn end_object(&mut self) -> Checked<()> {
        let OpenObject { id, mut resource, positions, mut triangles, mut material_of_triangle, materials, aid, .. } =
            std::mem::take(&mut self.open);
        if resource.components.iter().any(|component| component.part.is_none() && *component.object == id) {
            return Err(format!("object {} is a component of itself", excerpt(&id)));
        }
        let (volumes, aids) = (self.volumes.take(&id), &mut self.skipped.aids);
        aids.extend(aid.map(|kind| format!("{kind} {}", excerpt(&resource.name))));
        if aid.is_some() || !triangles.is_empty() && !slicer::printed_parts(&volumes, [&*id].into_iter(), aids)[0] {
            triangles.clear();
        }
        let printed = slicer::printed_triangles(&volumes, triangles.len(), aids);
        retain(&mut triangles, &printed);
        retain(&mut material_of_triangle, &printed);
        let printed = slicer::printed_parts(&volumes, resource.components.iter().map(|part| &*part.object), aids);
        retain(&mut resource.components, &printed);

        let used = renumber_materials(&mut material_of_triangle, materials.len());
        let materials = used.into_iter().map(|number| materials[number].clone()).collect();
        let faces = Faces {
            materials: material_of_triangle,
            default_crease_angle: CAD_CREASE_ANGLE,
            ..Faces::from_polygons(triangles)
        };
        let draft = Draft::new(positions, faces);
        self.unusable_faces += draft.unusable_faces();
        resource.object =
            draft.build().map(|mesh| Object { name: resource.name.to_string(), materials, ..Object::new(mesh) });
        self.part.objects.insert(id, Rc::new(resource));
        Ok(())
    }
}

/// `#RRGGBB` or `#RRGGBBAA`.
fn paint(written: &str) -> Option<Material> {
    let (color, alpha) = written.split_at_checked(7)?;
    let alpha = if alpha.is_empty() { 0 } else { u8::from_str_radix(alpha, 16).ok()? };
    // Several CAD programs write an alpha of zero on solid parts.
    let opacity = if alpha == 0 { 1.0 } else { f32::from(alpha) / 255.0 };
    Some(Material { diffuse: color.parse::<Color>().ok()?, opacity, ..Material::studio() })
}

fn check_extensions(model: &Tag<'_>) -> Checked<()> {
    let [required] = model.attributes(["requiredextensions"])?;
    for prefix in required.unwrap_or_default().split_ascii_whitespace().take(16) {
        let [namespace] = model.attributes([&format!("xmlns:{prefix}")])?.map(Option::unwrap_or_default);
        if !["/production/", "/material/"].iter().any(|known| namespace.contains(known)) {
            return Err(format!("it requires the extension {}, which softshade lacks", namespace.escape_debug()));
        }
    }
    Ok(())
}

fn retain<T>(items: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    items.retain(|_| wanted.next() == Some(&true));
}
