//! The scene's nodes, and the geometry that each shows.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::DAffine3;
use softshade_core::error::Result;

use super::transforms;
use crate::asset::{Graph, LeftOut, Node, Tree};
use crate::files::Files;
use crate::readers::xml::{Element, decimal};
use crate::text::{excerpt, short_name};

/// An `<instance_geometry>` or `<instance_controller>`, with its controllers followed.
pub(super) struct Instance<'a> {
    pub node: usize,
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

pub(super) struct Layout<'a> {
    pub tree: Tree,
    /// By number.
    pub nodes: Vec<Element<'a>>,
    pub instances: Vec<Instance<'a>>,
    /// The instances that are hidden or a game's helpers, in words.
    pub left_out: BTreeSet<String>,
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
    pub fn of_scene(files: &mut Files, scene: Element<'a>) -> Result<Self> {
        let (mut reader, mut numbers) = (Reader::default(), HashMap::new());
        let (mut pending, mut elements, mut read) = (vec![scene], Vec::new(), Vec::new());
        // `<instance_node>` may lead to one many times, and each is read once.
        while let Some(element) = pending.pop() {
            if *numbers.entry(element.place).or_insert(elements.len()) == elements.len() {
                let (node, children) = reader.node(element, elements.len())?;
                pending.extend(children.iter().rev());
                elements.push(element);
                read.push((node, children));
            }
        }
        let mut names = Vec::from_iter(elements.iter().map(|element| short_name(&element.title())));
        // The first is the scene itself.
        names[0].clear();
        let nodes = read.into_iter().zip(&names).map(|((node, children), name)| Node {
            name,
            children: children.iter().map(|child| numbers[&child.place]).collect(),
            ..node
        });
        let graph = Graph {
            root_is_scene: true,
            reveals_if_all_hidden: true,
            places_per_object: 4,
            ..Graph::new(nodes.collect())
        };
        let within_itself = |node: usize| elements[node].fault("is within itself, through an <instance_node>");
        let tree = graph.unfold(files, scene.document.path, &within_itself)?;
        files.warn_of(scene.document.path, "cannot find", &reader.lost);

        let describe = |&LeftOut { node, helper, .. }: &LeftOut| {
            helper.map_or_else(
                || format!("hidden node {}", excerpt(&names[node])),
                |helper| helper.describe(&names[node]),
            )
        };
        let left_out = tree.left_out.iter().map(describe).collect();
        Ok(Self { tree, nodes: elements, instances: reader.instances, left_out })
    }

    /// For a file that is only a library: each geometry where it lies.
    pub fn of_geometries(files: &Files, path: &Path, all: Vec<Element<'a>>) -> Result<Self> {
        let instance = |(node, &geometry): (usize, &Element<'a>)| Instance {
            node,
            element: geometry,
            geometry,
            name: short_name(&geometry.title()),
            controllers: Controllers::default(),
        };
        let nodes = all.iter().map(|_| Node { has_mesh: true, ..Node::at(DAffine3::IDENTITY) }).collect();
        let graph = Graph { root_is_scene: true, ..Graph::new(nodes) };
        let tree = graph.unfold(files, path, &|node| all[node].fault("is within itself"))?;
        Ok(Self {
            tree,
            instances: all.iter().enumerate().map(instance).collect(),
            nodes: all,
            left_out: BTreeSet::new(),
        })
    }
}

impl<'a> Reader<'a> {
    /// Without its name, and with its children apart.
    fn node(&mut self, element: Element<'a>, number: usize) -> Result<(Node<'static>, Vec<Element<'a>>)> {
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
            let instance = |(geometry, controllers)| Instance {
                node: number,
                element: child,
                geometry,
                name: name.clone(),
                controllers,
            };
            self.instances.extend(deformed.map(instance));
        }
        // As Maya and the FBX converter write it.
        let techniques = element.all("extra").flat_map(|extra| extra.all("technique"));
        let mut node = Node { has_mesh: self.instances.len() > first, ..Node::at(transform) };
        node.local.is_visible =
            techniques.flat_map(|each| each.all("visibility")).all(|flag| decimal(flag.text()) != Some(0.0));
        Ok((node, children))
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
