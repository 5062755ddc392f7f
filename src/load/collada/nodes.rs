//! The scene's tree, flattened to the places where geometry stands.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3};

use super::xml::Element;
use crate::angle;
use crate::error::Result;
use crate::load::limits::within;
use crate::load::sources::Sources;
use crate::load::text::{excerpt, short_name};

/// An `<instance_geometry>` or `<instance_controller>`, with its controllers followed.
pub(super) struct Instance<'a> {
    pub element: Element<'a>,
    pub geometry: Element<'a>,
    pub name: String,
    /// A skin's bind pose is in the world's space, whichever node holds it.
    bind_shape: Option<DAffine3>,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub instances: Vec<Instance<'a>>,
    /// Each with the number of its instance.
    pub placements: Vec<(usize, DAffine3)>,
}

/// `<instance_node>` may lead to one many times, so each is read once.
struct Node<'a> {
    transform: DAffine3,
    instances: std::ops::Range<usize>,
    children: Vec<Element<'a>>,
}

/// What a controller deforms, and its bind shape if it is a skin.
type Controlled<'a> = Option<(Element<'a>, Option<DAffine3>)>;

#[derive(Default)]
struct Reader<'a> {
    instances: Vec<Instance<'a>>,
    controllers: HashMap<usize, Controlled<'a>>,
    lost: Vec<String>,
    skews: usize,
}

impl<'a> Layout<'a> {
    pub fn of_scene(sources: &mut Sources, scene: Element<'a>) -> Result<Self> {
        let (path, limits) = (scene.document.path, sources.limits);
        let (mut reader, mut nodes, mut placements) = (Reader::default(), HashMap::new(), Vec::new());
        // Depth first, with a stack of our own: a stranger's file may nest deeper than the thread's.
        let (mut pending, mut visits) = (vec![(scene, DAffine3::IDENTITY, 0)], 0usize);
        while let Some((element, parent, depth)) = pending.pop() {
            let node: Rc<Node<'_>> = match nodes.entry(element.place) {
                Entry::Occupied(known) => Rc::clone(known.get()),
                Entry::Vacant(place) => Rc::clone(place.insert(Rc::new(reader.node(element)?))),
            };
            if depth >= nodes.len() {
                return Err(element.fault("is within itself, through an <instance_node>"));
            }
            within(path, "node_depth", depth as u64, limits.node_depth)?;
            // Instances can multiply nodes that hold nothing. A real object has a few nodes to itself.
            visits += node.children.len();
            within(path, "objects", visits.saturating_sub(scene.document.element_count()) as u64 / 4, limits.objects)?;
            within(path, "objects", (placements.len() + node.instances.len()) as u64, limits.objects)?;

            let world = parent * node.transform;
            placements
                .extend(node.instances.clone().map(|nth| (nth, reader.instances[nth].bind_shape.unwrap_or(world))));
            pending.extend(node.children.iter().rev().map(|&child| (child, world, depth + 1)));
        }
        sources.warn_of(path, "cannot find", &reader.lost);
        sources.warn(path, "ignored a node's <skew>", reader.skews);
        Ok(Self { instances: reader.instances, placements })
    }

    /// For a file that is only a library: each geometry where it lies.
    pub fn of_geometries(all: impl Iterator<Item = Element<'a>>) -> Self {
        let instance = |geometry: Element<'a>| Instance {
            element: geometry,
            geometry,
            name: short_name(&geometry.title()),
            bind_shape: None,
        };
        let instances: Vec<_> = all.map(instance).collect();
        Self { placements: (0..instances.len()).map(|nth| (nth, DAffine3::IDENTITY)).collect(), instances }
    }
}

impl<'a> Reader<'a> {
    fn node(&mut self, element: Element<'a>) -> Result<Node<'a>> {
        let (first, name) = (self.instances.len(), short_name(&element.title()));
        let (mut transform, mut children) = (DAffine3::IDENTITY, Vec::new());
        for child in element.children() {
            let deformed = match child.name() {
                "instance_geometry" => self.follow(child, "geometry").map(|geometry| (geometry, None)),
                "instance_controller" => self.controlled(child)?,
                other => {
                    match other {
                        "node" => children.push(child),
                        "instance_node" => children.extend(self.follow(child, "node")),
                        "matrix" | "translate" | "rotate" | "scale" | "lookat" => transform *= step(child)?,
                        "skew" => self.skews += usize::from(child.numbers()?.first() != Some(&0.0)),
                        _ => {}
                    }
                    continue;
                }
            };
            let instance =
                |(geometry, bind_shape)| Instance { element: child, geometry, name: name.clone(), bind_shape };
            self.instances.extend(deformed.map(instance));
        }
        Ok(Node { transform, instances: first..self.instances.len(), children })
    }

    fn follow(&mut self, instance: Element<'a>, kind: &str) -> Option<Element<'a>> {
        let url = instance.attribute("url");
        let found = instance.document.find(kind, &url);
        if found.is_none() {
            let is_elsewhere = url.find('#').is_some_and(|at| at > 0);
            self.lost.push(format!("{kind} {}{}", excerpt(&url), if is_elsewhere { " (in another file)" } else { "" }));
        }
        found
    }

    fn controlled(&mut self, instance: Element<'a>) -> Result<Controlled<'a>> {
        self.follow(instance, "controller").map_or(Ok(None), |controller| self.deformed_by(controller, true))
    }

    /// A skin may lie over a morph, and that is as deep as they go.
    fn deformed_by(&mut self, controller: Element<'a>, may_nest: bool) -> Result<Controlled<'a>> {
        if let Some(&known) = self.controllers.get(&controller.place) {
            return Ok(known);
        }
        let (document, skin) = (controller.document, controller.child("skin"));
        let url = skin.or(controller.child("morph")).map(|deformer| deformer.attribute("source")).unwrap_or_default();
        let geometry = match (document.find("geometry", &url), document.find("controller", &url)) {
            (None, Some(inner)) if may_nest => self.deformed_by(inner, false)?.map(|(geometry, _)| geometry),
            (geometry, _) => geometry,
        };
        self.lost.extend(geometry.is_none().then(|| format!("geometry {}", excerpt(&url))));
        let bind_shape =
            skin.map(|skin| skin.child("bind_shape_matrix").map_or(Ok(DAffine3::IDENTITY), step)).transpose()?;
        Ok(*self.controllers.entry(controller.place).or_insert(geometry.map(|geometry| (geometry, bind_shape))))
    }
}

/// One of the transforms that a node lists.
fn step(element: Element<'_>) -> Result<DAffine3> {
    let numbers = element.numbers()?;
    let vector = |at: usize| DVec3::from_slice(&numbers[at..]);
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err(element.fault("holds a number that is not finite"));
    }
    Ok(match (element.name(), numbers.len()) {
        (_, 0) => DAffine3::IDENTITY,
        ("translate", 3) => DAffine3::from_translation(vector(0)),
        ("scale", 3) => DAffine3::from_scale(vector(0)),
        ("rotate", 4) => DAffine3::from_mat3(
            vector(0).try_normalize().map_or(DMat3::IDENTITY, |axis| angle::rotation(axis, numbers[3])),
        ),
        ("lookat", 9) => {
            let back = (vector(0) - vector(3)).normalize_or(DVec3::Z);
            let right = vector(6).cross(back).normalize_or(back.any_orthonormal_vector());
            DAffine3::from_cols(right, back.cross(right), back, vector(0))
        }
        // Row by row.
        ("matrix" | "bind_shape_matrix", 16) => DAffine3::from_mat3_translation(
            DMat3::from_cols(vector(0), vector(4), vector(8)).transpose(),
            DVec3::new(numbers[3], numbers[7], numbers[11]),
        ),
        (_, count) => return Err(element.fault(format_args!("cannot be made of {count} numbers"))),
    })
}
