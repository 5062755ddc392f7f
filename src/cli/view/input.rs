//! What the user does, apart from any window system.

use glam::DVec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A letter in lower case, a digit or a sign.
    Key(char),
    Escape,
    Press(Grip, DVec2),
    Move(DVec2),
    Release,
    /// In notches or parts of one, positive away from the user.
    Wheel(f64),
    Resize([u32; 2]),
}

/// What a drag takes hold of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    Orbit,
    Pan,
    Light,
    Divider,
}

impl Grip {
    pub fn of(is_left_button: bool, [control, shift]: [bool; 2]) -> Self {
        match control {
            true => Self::Light,
            false if is_left_button && !shift => Self::Orbit,
            false => Self::Pan,
        }
    }
}

pub const HELP: &str = "\
drag           orbit
right-drag     pan (or shift-drag)
wheel          zoom
ctrl-drag      move the key light
click          say what is there
F              frame everything
X Y Z          look along an axis; again for its other end
O              orthographic or perspective
1 2 3 4        flat, Gouraud, Phong, derivative shading
5              normals as colour
V              split view; 1 to 5 then set the right side
- +            crease angle down, up
0              the file's own shading, normals and lights
E              edges
K              cut a section that faces you, or close it
[ ]            move the section out, in
W N M          wireframe, normals, back faces in magenta
B              cull back faces
L              shadows
Space          play or pause a clip
, .            step back, forward
A              the next clip
S              save a screenshot
C              print the camera, for a scene file
H              this list
Q Esc          close";
