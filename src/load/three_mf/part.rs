//! One XML part of a 3MF archive, read as a stream: a part may hold millions of elements.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Error, Result};
use crate::load::model::{CAD_CREASE_ANGLE, Draft};
use crate::load::sources::{Sources, excerpt, short_name};
use crate::load::statements::{not_a_number, number};
use crate::mesh::Faces;
use crate::picture::Color;
use crate::scene::{Material, Object};

/// A build item or a component.
#[derive(Clone)]
pub(super) struct Placement {
    pub object: String,
    /// Set if the object is in another part.
    pub part: Option<String>,
    pub transform: DAffine3,
}

#[derive(Default)]
pub(super) struct Resource {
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
    let mut reader = Reader::from_str(relationships);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                if let [Some(kind), Some(target)] = attributes(&tag, ["Type", "Target"]).ok()?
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

type Checked<T> = std::result::Result<T, String>;

impl Part {
    pub fn parse(sources: &mut Sources, path: &Path, name: &str, xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut parser = Parser::default();
        loop {
            let step = match reader.read_event() {
                Ok(Event::Start(tag)) => parser.start(&tag),
                Ok(Event::End(tag)) if tag.local_name().as_ref() == "model" => break,
                Ok(Event::End(tag)) if tag.local_name().as_ref() == "object" => parser.end_object(),
                Ok(Event::Eof) => Err("it is cut short, or is no 3MF model".into()),
                Ok(_) => Ok(()),
                Err(cause) => Err(cause.to_string()),
            };
            if let Err(cause) = step {
                let line =
                    1 + xml.bytes().take(reader.buffer_position() as usize).filter(|&byte| byte == b'\n').count();
                return Err(Error::malformed(path, None, format_args!("line {line} of {}: {cause}", excerpt(name))));
            }
        }
        sources.warn_of_unusable_faces(path, parser.unusable_faces);
        sources.warn(path, "drew a triangle with a texture, or several colours, in one colour", parser.simplified);
        Ok(parser.part)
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
    simplified: usize,
}

#[derive(Default)]
struct OpenObject {
    id: String,
    name: String,
    resource: Resource,
    /// The palette and place of its own colour.
    default: (String, usize),
    positions: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    material_of_triangle: Vec<u32>,
    materials: Vec<Arc<Material>>,
    numbers: HashMap<usize, u32>,
}

impl Parser {
    fn start(&mut self, tag: &BytesStart<'_>) -> Checked<()> {
        match tag.local_name().as_ref() {
            "vertex" => {
                let coordinate = |word: Option<Cow<'_, str>>| {
                    let word = word.ok_or("a vertex lacks x, y or z")?;
                    number(word.trim()).ok_or_else(|| not_a_number(&word))
                };
                let [x, y, z] = attributes(tag, ["x", "y", "z"])?.map(coordinate);
                self.open.positions.push(DVec3::new(x?, y?, z?));
            }
            "triangle" => self.triangle(tag)?,
            "model" => check_extensions(tag)?,
            "basematerials" | "colorgroup" => self.palette = attributes(tag, ["id"])?.into_iter().flatten().collect(),
            "base" | "color" => {
                let written =
                    attributes(tag, ["displaycolor", "color"])?.into_iter().flatten().next().unwrap_or_default();
                let material = paint(written.trim()).ok_or_else(|| format!("{} is no colour", excerpt(&written)))?;
                self.palettes.entry(self.palette.clone()).or_default().push(Arc::new(material));
            }
            "object" => {
                let [id, name, kind, palette, place] = attributes(tag, ["id", "name", "type", "pid", "pindex"])?
                    .map(|value| value.unwrap_or_default().into_owned());
                let name = short_name(&if name.is_empty() { format!("object {id}") } else { name });
                let resource = Resource { is_aid: kind == "other", ..Resource::default() };
                self.open = OpenObject {
                    id,
                    name,
                    resource,
                    default: (palette, place.parse().unwrap_or(0)),
                    ..OpenObject::default()
                };
            }
            "component" => self.open.resource.components.push(placement(tag)?),
            "item" => self.part.items.push(placement(tag)?),
            _ => {}
        }
        Ok(())
    }

    fn triangle(&mut self, tag: &BytesStart<'_>) -> Checked<()> {
        let open = &mut self.open;
        let [a, b, c, palette, first, second, third] = attributes(tag, ["v1", "v2", "v3", "pid", "p1", "p2", "p3"])?;
        let vertex = |word: Option<Cow<'_, str>>| {
            let word = word.unwrap_or_default();
            let in_range = word.trim().parse().ok().filter(|&vertex: &u32| (vertex as usize) < open.positions.len());
            in_range.ok_or_else(|| {
                format!("a triangle names vertex {}, but there are {}", excerpt(&word), open.positions.len())
            })
        };
        open.triangles.push([vertex(a)?, vertex(b)?, vertex(c)?]);

        let palette = palette.as_deref().unwrap_or(&open.default.0);
        let place = first.as_deref().and_then(|place| place.parse().ok()).unwrap_or(open.default.1);
        let material = self.palettes.get(palette).and_then(|palette| palette.get(place));
        let blends = [second, third].iter().any(|other| other.is_some() && *other != first);
        self.simplified += usize::from(blends || material.is_none() && !palette.is_empty());
        let number =
            *open.numbers.entry(material.map_or(0, |material| Arc::as_ptr(material).addr())).or_insert_with(|| {
                open.materials.push(material.cloned().unwrap_or_else(|| Arc::new(Material::studio())));
                open.materials.len() as u32 - 1
            });
        open.material_of_triangle.push(number);
        Ok(())
    }

    fn end_object(&mut self) -> Checked<()> {
        let OpenObject { id, name, mut resource, positions, triangles, material_of_triangle, materials, .. } =
            std::mem::take(&mut self.open);
        if resource.components.iter().any(|component| component.part.is_none() && component.object == id) {
            return Err(format!("object {} is a component of itself", excerpt(&id)));
        }
        let faces = Faces {
            materials: material_of_triangle,
            default_crease_angle: CAD_CREASE_ANGLE,
            ..Faces::from_polygons(triangles)
        };
        let draft = Draft::new(positions, faces);
        self.unusable_faces += draft.unusable_faces();
        resource.object = draft.build().map(|mesh| Object { name, materials, ..Object::new(mesh) });
        self.part.objects.insert(id, Rc::new(resource));
        Ok(())
    }
}

/// Finds attributes by their names without prefix.
fn attributes<'a, const N: usize>(tag: &'a BytesStart<'_>, names: [&str; N]) -> Checked<[Option<Cow<'a, str>>; N]> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|cause| cause.to_string())?;
        if let Some(place) = names.iter().position(|name| *name == attribute.key.local_name().as_ref()) {
            values[place] =
                Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| cause.to_string())?);
        }
    }
    Ok(values)
}

fn placement(tag: &BytesStart<'_>) -> Checked<Placement> {
    let [object, part, transform] = attributes(tag, ["objectid", "path", "transform"])?;
    let transform = super::transform(transform.as_deref()).ok_or("a transform needs twelve numbers")?;
    Ok(Placement { object: object.unwrap_or_default().into(), part: part.map(Into::into), transform })
}

/// `#RRGGBB` or `#RRGGBBAA`.
fn paint(written: &str) -> Option<Material> {
    let (color, alpha) = written.split_at_checked(7)?;
    let alpha = if alpha.is_empty() { 0 } else { u8::from_str_radix(alpha, 16).ok()? };
    // Several CAD programs write an alpha of zero on solid parts.
    let opacity = if alpha == 0 { 1.0 } else { f32::from(alpha) / 255.0 };
    Some(Material { diffuse: color.parse::<Color>().ok()?, opacity, ..Material::studio() })
}

fn check_extensions(model: &BytesStart<'_>) -> Checked<()> {
    let [required] = attributes(model, ["requiredextensions"])?;
    for prefix in required.unwrap_or_default().split_ascii_whitespace().take(16) {
        let [namespace] = attributes(model, [prefix])?.map(Option::unwrap_or_default);
        if !["/production/", "/material/"].iter().any(|known| namespace.contains(known)) {
            return Err(format!("it requires the extension {}, which softshade lacks", namespace.escape_debug()));
        }
    }
    Ok(())
}
