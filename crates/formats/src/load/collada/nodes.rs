//! The scene's tree, flattened to the places where geometry stands.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use glam::DAffine3;
use softshade_core::error::Result;
use softshade_core::scene::Transform;

use super::transforms;
use super::xml::{Element, decimal};
use crate::load::game_helpers::{self, Part};
use crate::load::limits::within;
use crate::load::sources::Sources;
use crate::load::text::{excerpt, short_name};

/// An `<instance_geometry>` or `<instance_controller>`, with its controllers followed.
pub(super) struct Instance<'a> {
    pub element: Element<'a>,
    pub geometry: Element<'a>,
    pub name: String,
    pub controllers: Controllers<'a>,
}

/// The `<skin>` and `<morph>` over a geometry.
#[derive(Clone, Copy, Default)]
pub(super) struct Controllers<'a> {
    pub skin: Option<Element<'a>>,
    pub morph: Option<Element<'a>>,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub instances: Vec<Instance<'a>>,
    /// Each with the number of its instance.
    pub placements: Vec<(usize, DAffine3)>,
    /// Where each node first stands, in the document's order.
    pub nodes: Vec<(Element<'a>, DAffine3)>,
    /// The instances that are hidden or a game's helpers, in words.
    pub left_out: BTreeSet<String>,
}

/// `<instance_node>` may lead to one many times, so each is read once.
struct Node<'a> {
    name: String,
    is_visible: bool,
    transform: DAffine3,
    instances: std::ops::Range<usize>,
    children: Vec<Element<'a>>,
}

/// A node in one of its places.
struct Visit<'a> {
    node: Rc<Node<'a>>,
    parent: Option<usize>,
    world: DAffine3,
    /// The node's first visit.
    first: usize,
    is_visible: bool,
}

/// A geometry, and what deforms it.
type Controlled<'a> = Option<(Element<'a>, Controllers<'a>)>;

#[derive(Default)]
struct Reader<'a> {
    instances: Vec<Instance<'a>>,
    controllers: HashMap<usize, Controlled<'a>>,
    lost: Vec<String>,
}

impl<'a> Layout<'a> {
    pub fn of_scene(sources: &mut Sources, scene: Element<'a>) -> Result<Self> {
        let (path, limits) = (scene.document.path, sources.limits);
        let (mut reader, mut firsts, mut nodes) = (Reader::default(), HashMap::new(), Vec::new());
        // Depth first, with a stack of our own: a stranger's file may nest deeper than the thread's.
        let (mut pending, mut visits) = (vec![(scene, None::<usize>, 0)], Vec::<Visit<'_>>::new());
        let (mut node_count, mut instance_count) = (0usize, 0);
        while let Some((element, parent, depth)) = pending.pop() {
            let first = *firsts.entry(element.place).or_insert(visits.len());
            let node =
                visits.get(first).map_or_else(|| reader.node(element).map(Rc::new), |known| Ok(known.node.clone()))?;
            if depth >= firsts.len() {
                return Err(element.fault("is within itself, through an <instance_node>"));
            }
            within(path, "node_depth", depth as u64, limits.node_depth)?;
            // Instances can multiply nodes that hold nothing. A real object has a few nodes to itself.
            (node_count, instance_count) = (node_count + node.children.len(), instance_count + node.instances.len());
            within(
                path,
                "objects",
                node_count.saturating_sub(scene.document.element_count()) as u64 / 4,
                limits.objects,
            )?;
            within(path, "objects", instance_count as u64, limits.objects)?;
            sources.unpack(path, size_of::<Visit<'_>>() as u64)?;

            let above = parent.map(|parent| &visits[parent]);
            let world = above.map_or(DAffine3::IDENTITY, |above| above.world) * node.transform;
            let is_visible = node.is_visible && above.is_none_or(|above| above.is_visible);
            nodes.extend((first == visits.len()).then_some((element, world)));
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(visits.len()), depth + 1)));
            visits.push(Visit { node, parent, world, first, is_visible });
        }
        sources.warn_of(path, "cannot find", &reader.lost);
        nodes.sort_unstable_by_key(|(element, _)| element.place);
        let mut layout = Self { instances: reader.instances, nodes, ..Self::default() };
        layout.place(&visits);
        Ok(layout)
    }

    /// Hidden nodes are left out, unless nothing else would be drawn.
    fn place(&mut self, visits: &[Visit<'_>]) {
        let holds = |visit: &Visit<'_>| !visit.node.instances.is_empty();
        let any_shows = visits.iter().any(|visit| holds(visit) && visit.is_visible);
        let parts = Vec::from_iter(visits.iter().enumerate().map(|(nth, visit)| Part {
            // The first is the scene itself.
            name: if nth == 0 { "" } else { &visit.node.name },
            parent: visit.parent,
            draws: holds(visit) && (visit.is_visible || !any_shows),
        }));
        for ((visit, part), helper) in visits.iter().zip(&parts).zip(game_helpers::among(&parts)) {
            if holds(visit) && (helper.is_some() || !part.draws) {
                let hidden = || format!("hidden node {}", excerpt(part.name));
                self.left_out.insert(helper.map_or_else(hidden, |helper| helper.describe(part.name)));
                continue;
            }
            // A skin is placed by its joints, where they first stand. In another place, it is a copy of that.
            let from_first = || match Transform(visits[visit.first].world).inverse() {
                Some(undo) if visits[visit.first].world != visit.world => visit.world * undo.0,
                _ => DAffine3::IDENTITY,
            };
            let placed = |nth: usize| (nth, self.instances[nth].controllers.skin.map_or(visit.world, |_| from_first()));
            self.placements.extend(visit.node.instances.clone().map(placed));
        }
    }

    /// For a file that is only a library: each geometry where it lies.
    pub fn of_geometries(all: impl Iterator<Item = Element<'a>>) -> Self {
        let instance = |geometry: Element<'a>| Instance {
            element: geometry,
            geometry,
            name: short_name(&geometry.title()),
            controllers: Controllers::default(),
        };
        let instances: Vec<_> = all.map(instance).collect();
        Self {
            placements: (0..instances.len()).map(|nth| (nth, DAffine3::IDENTITY)).collect(),
            instances,
            ..Self::default()
        }
    }
}

impl<'a> Reader<'a> {
    fn node(&mut self, element: Element<'a>) -> Result<Node<'a>> {
        let (first, name) = (self.instances.len(), short_name(&element.title()));
        let (mut transform, mut children) = (DAffine3::IDENTITY, Vec::new());
        for child in element.children() {
            let deformed = match child.name() {
                "instance_geometry" => {
                    self.follow(child, "geometry").map(|geometry| (geometry, Controllers::default()))
                }
                "instance_controller" => self.controlled(child),
                other => {
                    match other {
                        "node" => children.push(child),
                        "instance_node" => children.extend(self.follow(child, "node")),
                        kind if transforms::KINDS.contains(&kind) => transform *= transforms::step(child)?,
                        _ => {}
                    }
                    continue;
                }
            };
            let instance =
                |(geometry, controllers)| Instance { element: child, geometry, name: name.clone(), controllers };
            self.instances.extend(deformed.map(instance));
        }
        // As Maya and the FBX converter write it.
        let techniques = element.all("extra").flat_map(|extra| extra.all("technique"));
        let is_visible =
            techniques.flat_map(|each| each.all("visibility")).all(|flag| decimal(flag.text()) != Some(0.0));
        Ok(Node { name, is_visible, transform, instances: first..self.instances.len(), children })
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

    fn controlled(&mut self, instance: Element<'a>) -> Controlled<'a> {
        self.follow(instance, "controller").and_then(|controller| self.deformed_by(controller, true))
    }

    /// A skin may lie over a morph, and that is as deep as they go.
    fn deformed_by(&mut self, controller: Element<'a>, may_nest: bool) -> Controlled<'a> {
        if let Some(&known) = self.controllers.get(&controller.place) {
            return known;
        }
        let (document, skin, morph) = (controller.document, controller.child("skin"), controller.child("morph"));
        let url = skin.or(morph).map(|deformer| deformer.attribute("source")).unwrap_or_default();
        let below = match (document.find("geometry", &url), document.find("controller", &url)) {
            (None, Some(inner)) if may_nest => self.deformed_by(inner, false),
            (geometry, _) => geometry.map(|geometry| (geometry, Controllers::default())),
        };
        self.lost.extend(below.is_none().then(|| format!("geometry {}", excerpt(&url))));
        let controlled = below.map(|(geometry, inner)| (geometry, Controllers { skin, morph: morph.or(inner.morph) }));
        *self.controllers.entry(controller.place).or_insert(controlled)
    }
}
