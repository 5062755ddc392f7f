//! From `<joint>` elements to a tree of links.

use std::collections::HashMap;

use glam::DVec3;
use softshade_core::error::Result;

use super::values::{numbers, origin};
use crate::animation::{Drive, Motion, Robot, RobotJoint};
use crate::readers::xml::Element;
use crate::text::excerpt;

pub fn read(root: Element<'_>, links: &[Element<'_>]) -> Result<Robot> {
    let elements = Vec::from_iter(root.all("joint"));
    let by_name = |all: &[Element<'_>]| -> HashMap<String, usize> {
        all.iter().enumerate().rev().map(|(nth, element)| (element.attribute("name").into(), nth)).collect()
    };
    let (link_named, joint_named) = (by_name(links), by_name(&elements));

    // A mimic may follow another mimic. Each chain is walked once.
    let mut drives: Vec<Option<Drive>> = vec![None; elements.len()];
    for first in 0..elements.len() {
        let (mut chain, mut at) = (Vec::new(), first);
        let mut drive = loop {
            let mimic = elements[at].child("mimic");
            let led_by = mimic.and_then(|mimic| Some((mimic, *joint_named.get(&*mimic.attribute("joint"))?)));
            match (drives[at], led_by.filter(|&(_, leader)| leader != at)) {
                (Some(drive), _) => break drive,
                (None, None) => break *drives[at].insert(Drive { joint: at, multiplier: 1.0, offset: 0.0 }),
                (None, Some((mimic, _))) if chain.len() > elements.len() => return Err(mimic.fault("follows itself")),
                (None, Some((mimic, leader))) => chain.push((std::mem::replace(&mut at, leader), mimic)),
            }
        };
        for (joint, mimic) in chain.into_iter().rev() {
            let ([times], [plus]) =
                (numbers(mimic, "multiplier")?.unwrap_or([1.0]), numbers(mimic, "offset")?.unwrap_or([0.0]));
            drive = Drive { multiplier: times * drive.multiplier, offset: times * drive.offset + plus, ..drive };
            drives[joint] = Some(drive);
        }
    }

    let joint = |(&element, drive): (&Element<'_>, Drive)| {
        let link = |end| {
            let name = element.child(end).map(|end| end.attribute("link")).unwrap_or_default();
            let missing = || element.fault(format_args!("has the {end} {}, which is no link", excerpt(&name)));
            // Gazebo's robots hang from a world that they need not declare.
            link_named
                .get(&*name)
                .copied()
                .or((end == "parent" && name == "world").then_some(links.len()))
                .ok_or_else(missing)
        };
        let axis = element.child("axis").map(|axis| numbers(axis, "xyz")).transpose()?.flatten();
        let axis = axis.map_or(DVec3::X, DVec3::from).normalize_or(DVec3::X);
        let motion = match element.attribute("type").trim() {
            "revolute" | "continuous" => Motion::Turn(axis),
            "prismatic" => Motion::Slide(axis),
            _ => Motion::Fixed,
        };
        let limit = |end| numbers(element.child("limit")?, end).ok()?.map(|[value]: [f64; 1]| value.abs());
        let is_bounded = element.attribute("type") != "continuous";
        let reach =
            limit("lower").zip(limit("upper")).filter(|_| is_bounded).map_or(f64::MAX, |(low, high)| low.max(high));
        let (name, parent, child) = (element.attribute("name").into(), link("parent")?, link("child")?);
        Ok(RobotJoint { name, parent, child, origin: origin(element)?, motion, drive, reach })
    };
    let joints = elements.iter().zip(drives.into_iter().flatten()).map(joint).collect::<Result<_>>()?;
    Robot::new(joints, links.len() + 1).map_err(|joint| elements[joint].fault("closes a loop of links"))
}
