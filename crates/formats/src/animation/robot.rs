//! Rigid links on joints, which are set by name.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use softshade_core::angle::rotation;
use softshade_core::error::{Result, require};
use softshade_core::scene::{Object, Transform};
use softshade_core::snapshot::snapshot;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Motion {
    Fixed,
    /// About a unit axis, in radians.
    Turn(DVec3),
    Slide(DVec3),
}

/// A joint's value goes with that of a joint which is set, and most are that one themselves.
#[derive(Clone, Copy)]
pub(crate) struct Drive {
    pub joint: usize,
    pub multiplier: f64,
    pub offset: f64,
}

pub(crate) struct RobotJoint {
    pub name: String,
    pub parent: usize,
    pub child: usize,
    /// From the child to the parent, at the value 0.
    pub origin: DAffine3,
    pub motion: Motion,
    pub drive: Drive,
    /// How far from 0 its limits lie.
    pub reach: f64,
}

pub(crate) struct Robot {
    joints: Vec<RobotJoint>,
    /// Of the joints that place a link, each after the one that places its parent.
    order: Vec<usize>,
    links: usize,
}

impl Robot {
    /// Of several joints to one child, the first counts. The error is a joint that no root leads to.
    pub fn new(joints: Vec<RobotJoint>, links: usize) -> std::result::Result<Self, usize> {
        let (mut below, mut has_parent) = (vec![Vec::new(); links], vec![false; links]);
        for (nth, joint) in joints.iter().enumerate() {
            below[joint.parent].extend((!std::mem::replace(&mut has_parent[joint.child], true)).then_some(nth));
        }
        let (mut order, mut next) = (Vec::new(), Vec::from_iter((0..links).filter(|&link| !has_parent[link])));
        while let Some(link) = next.pop() {
            next.extend(below[link].iter().map(|&nth| joints[nth].child));
            order.append(&mut below[link]);
        }
        below.iter().flatten().next().map_or(Ok(Self { joints, order, links }), |&joint| Err(joint))
    }

    /// From each link to the robot.
    fn frames(&self, values: &[f64]) -> Vec<DAffine3> {
        let mut frames = vec![DAffine3::IDENTITY; self.links];
        for &RobotJoint { parent, child, origin, motion, drive, .. } in self.order.iter().map(|&nth| &self.joints[nth])
        {
            let value = values[drive.joint] * drive.multiplier + drive.offset;
            let moved = match motion {
                Motion::Fixed => DAffine3::IDENTITY,
                Motion::Turn(axis) => DAffine3::from_mat3(rotation(axis, value.to_degrees())),
                Motion::Slide(axis) => DAffine3::from_translation(axis * value),
            };
            frames[child] = frames[parent] * origin * moved;
        }
        frames
    }
}

/// A robot where a scene has it.
#[derive(Clone)]
pub(super) struct Articulation {
    robot: Arc<Robot>,
    /// The rest of its objects follow this one.
    pub first_object: usize,
    parts: Vec<Part>,
    /// By joint.
    values: Vec<f64>,
}

/// An object of a link.
#[derive(Clone)]
struct Part {
    link: usize,
    within_link: DAffine3,
    /// From the robot to the scene.
    placement: Transform,
    triangles: usize,
}

impl Articulation {
    /// Takes the objects from their links' frames to the robot's, with all joints at 0.
    pub fn new(robot: Robot, link_of_object: Vec<usize>, objects: &mut [Object]) -> Self {
        let values = vec![0.0; robot.joints.len()];
        let frames = robot.frames(&values);
        let part = |(link, object): (usize, &mut Object)| {
            let (within_link, triangles) = (object.transform.0, object.mesh.triangle_count());
            object.transform = Transform(frames[link] * within_link);
            Part { link, within_link, placement: Transform::IDENTITY, triangles }
        };
        let parts = link_of_object.into_iter().zip(objects).map(part).collect();
        Self { robot: Arc::new(robot), first_object: 0, parts, values }
    }

    pub fn transform(&mut self, next: Transform) {
        self.parts.iter_mut().for_each(|part| part.placement = part.placement.then(next));
    }

    /// Those that can be set, with their values.
    pub fn joints(&self) -> impl Iterator<Item = (&str, f64)> {
        let is_free = |&(nth, joint): &(usize, &RobotJoint)| joint.motion != Motion::Fixed && joint.drive.joint == nth;
        self.robot.joints.iter().enumerate().filter(is_free).map(|(nth, joint)| (joint.name.as_str(), self.values[nth]))
    }

    /// Its values, with those that are given for its own joints. Recorded states list fixed joints and mimics too: a
    /// mimic leads only if its leader is not given.
    pub fn values_with(&self, given: &[(String, f64)], is_known: &mut [bool]) -> Result<Vec<f64>> {
        let named = std::collections::HashMap::<&str, usize>::from_iter(
            self.robot.joints.iter().map(|joint| joint.name.as_str()).zip(0..),
        );
        let (mut values, mut of_leaders) = (self.values.clone(), Vec::new());
        for ((name, value), is_known) in given.iter().zip(is_known) {
            let Some(&nth) = named.get(name.as_str()) else { continue };
            let RobotJoint { motion, drive, reach, .. } = self.robot.joints[nth];
            let is_likely =
                !matches!(motion, Motion::Turn(_)) || value.abs() <= (1.1 * reach).max(std::f64::consts::TAU);
            require(
                is_likely,
                "joints",
                format_args!("are in radians, and {value} is far past the limits of {name:?}; is it {value}deg?"),
            )?;
            *is_known = true;
            if drive.joint == nth {
                of_leaders.push((nth, *value));
            } else if drive.multiplier != 0.0 {
                values[drive.joint] = (value - drive.offset) / drive.multiplier;
            }
        }
        of_leaders.into_iter().for_each(|(nth, value)| values[nth] = value);
        Ok(values)
    }

    pub fn check(&self, objects: &[Object]) -> Result<()> {
        let own = objects.iter().skip(self.first_object).take(self.parts.len());
        let are_there = own.map(|object| object.mesh.triangle_count()).eq(self.parts.iter().map(|part| part.triangles));
        require(are_there, "objects", "must begin with those that were loaded, in their order, to be posed")
    }

    pub fn take(&mut self, values: Vec<f64>, objects: &mut [Object]) {
        let (before, after) = (self.robot.frames(&self.values), self.robot.frames(&values));
        for (object, Part { link, within_link, placement, .. }) in
            objects[self.first_object..].iter_mut().zip(&mut self.parts)
        {
            super::instance::go_on(object, placement, before[*link] * *within_link, after[*link] * *within_link);
        }
        self.values = values;
    }
}

snapshot!(struct Articulation { robot, first_object, parts, values } if articulation_is_sound);
snapshot!(struct Part { link, within_link, placement, triangles });
snapshot!(struct Robot { joints, order, links } if robot_is_sound);
snapshot!(struct RobotJoint { name, parent, child, origin, motion, drive, reach });
snapshot!(struct Drive { joint, multiplier, offset });
snapshot!(
    enum Motion {
        Fixed,
        Turn(axis),
        Slide(axis),
    }
);

fn articulation_is_sound(Articulation { robot, parts, values, .. }: &Articulation) -> bool {
    values.len() == robot.joints.len() && parts.iter().all(|part| part.link < robot.links)
}

fn robot_is_sound(Robot { joints, order, links }: &Robot) -> bool {
    let fits = |joint: &RobotJoint| joint.parent.max(joint.child) < *links && joint.drive.joint < joints.len();
    *links <= u32::MAX as usize && joints.iter().all(fits) && order.iter().all(|&nth| nth < joints.len())
}
