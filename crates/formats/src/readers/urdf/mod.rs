//! URDF, as ROS and the simulators write it: links that each show primitives or other models, and the joints between.
//!
//! Only what a picture needs is read, so a fault in a mass or a limit spoils nothing.

mod joints;
mod materials;
mod packages;
mod values;
mod visuals;

use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::scene::{Scene, Unit};

use super::xml::{Document, Element};
use crate::animation::Animator;
use crate::files::Files;
use crate::loaded::Loaded;
use crate::text::{excerpt, xml_text};
use visuals::{LoadPart, Visuals};

pub(super) fn read(files: &mut Files, path: &Path, bytes: &[u8], load_part: LoadPart) -> Result<Loaded> {
    let text = xml_text(bytes);
    let document = Document::parse(files, path, text.trim_start_matches('\u{feff}'))?;
    let root = document.root();
    if root.name() != "robot" {
        let cause = format_args!("is not a URDF file: its root element is {}", excerpt(root.name()));
        return Err(Error::malformed(path, None, cause));
    }
    let links = Vec::from_iter(root.all("link"));
    // Expanding leaves some behind in <gazebo>, where they do no harm.
    let parts = root.children().filter(|part| ["link", "joint"].contains(&part.name())).flat_map(Element::children);
    let macros = root.children().chain(parts).filter(|element| element.has_prefix("xacro")).count();
    if macros > 0 && (links.is_empty() || !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("urdf"))) {
        return Err(values::is_xacro(path));
    }
    files.warn(path, "skipped a xacro element; `xacro FILE > robot.urdf` expands them", macros);
    files.admit_objects(path, links.len() as u64)?;

    let robot = joints::read(root, &links)?;
    let has_visuals = links.iter().any(|link| link.child("visual").is_some());
    let mut visuals = Visuals::new(files, root, load_part);
    for (nth, &link) in links.iter().enumerate() {
        link.all(if has_visuals { "visual" } else { "collision" })
            .try_for_each(|shown| visuals.add(shown, link, nth))?;
    }
    let (mut objects, link_of_object) = visuals.finish()?;
    let animator = Animator::of_robot(robot, link_of_object, &mut objects);
    let scene = Scene { objects, up: [0.0, 0.0, 1.0], unit: Some(Unit::Metre), ..Scene::default() };
    scene.validate().map_err(|fault| Error::malformed(path, None, fault))?;
    Ok(Loaded { scene, animator, ..Loaded::default() })
}
