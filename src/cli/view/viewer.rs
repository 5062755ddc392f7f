//! What is being looked at and how, and what each event does to that.

use std::time::Duration;

use glam::{DVec2, DVec3};
use softshade::{Camera, Cull, Loaded, Orbit, Scene, Section, Shading, Warning};

use super::input::{Event, Grip};
use super::player::Player;
use super::section;

/// What an event asks of the world outside.
#[derive(Debug, PartialEq)]
pub enum Request {
    Moved,
    Pick([u32; 2]),
    Screenshot,
    PrintCamera(String),
    Close,
}

/// What keys have changed. It outlives a reload.
#[derive(Clone, Copy, Default)]
struct Choices {
    shading: Option<Shading>,
    crease_angle: Option<f64>,
    key_light: [f64; 2],
    /// In place of the file's section, or its lack of one.
    section: Option<Option<Section>>,
    /// These turn the file's own setting over.
    cull: bool,
    wireframe: bool,
    edges: bool,
    normals: bool,
    backfaces: bool,
    shadows: bool,
}

#[derive(Clone, Copy)]
pub struct Split {
    /// As a share of the width.
    pub divider: f64,
    pub right: Shading,
}

struct Drag {
    grip: Grip,
    last: DVec2,
    /// False while it could still be a click.
    has_moved: bool,
}

pub struct Viewer {
    /// The last good load, with the window's size.
    loaded: Loaded,
    player: Player,
    orbit: Orbit,
    /// `None` until there is a load.
    files_camera: Option<Camera>,
    choices: Choices,
    drag: Option<Drag>,
    pub split: Option<Split>,
    pub shows_help: bool,
    pub message: String,
    pub error: Option<String>,
    /// Whether the window needs drawing again.
    pub is_stale: bool,
}

impl Viewer {
    pub fn new(size: [u32; 2], name: &str) -> Self {
        let mut loaded = Loaded::default();
        loaded.scene.size = size;
        Self {
            orbit: Orbit::new(&loaded.scene),
            loaded,
            player: Player::default(),
            files_camera: None,
            choices: Choices::default(),
            drag: None,
            split: None,
            shows_help: false,
            message: format!("Loading {name}"),
            error: None,
            is_stale: true,
        }
    }

    /// The scene as it is to be drawn.
    pub fn scene(&self) -> Scene {
        let (mut scene, choices) = (self.loaded.scene.clone(), self.choices);
        scene.camera = self.orbit.camera().scaled_to(scene.size).into_owned();
        scene.section = choices.section.unwrap_or(scene.section);
        scene.edges ^= choices.edges;
        scene.aids.wireframe ^= choices.wireframe;
        scene.aids.normals ^= choices.normals;
        scene.aids.backfaces ^= choices.backfaces;
        scene.key_light = [0, 1].map(|angle| scene.key_light[angle] + choices.key_light[angle]);
        if choices.shadows {
            scene.shadows =
                !(scene.shadows || scene.lights.iter().any(|light| *light == light.clone().with_shadows(true)));
            scene.lights = scene.lights.into_iter().map(|light| light.with_shadows(false)).collect();
        }
        let culls = scene.objects.first().is_some_and(|first| first.cull == Cull::Back);
        for object in &mut scene.objects {
            object.shading = choices.shading.unwrap_or(object.shading);
            object.normals.crease_angle = choices.crease_angle.or(object.normals.crease_angle);
            if choices.cull {
                object.cull = if culls { Cull::None } else { Cull::Back };
            }
        }
        scene
    }

    /// The view stays as it is, unless the file's own camera was edited.
    pub fn take_load(&mut self, load: Result<Loaded, String>) {
        (self.is_stale, self.error, self.message) = (true, load.as_ref().err().cloned(), String::new());
        let Ok(mut loaded) = load else { return };
        self.message = in_words(&loaded.warnings);
        let scene = &mut loaded.scene;
        scene.size = self.loaded.scene.size;
        // The window's camera has a place, and would no longer turn a cut toward itself.
        scene.section = scene.section_plane().map(|[a, b, c, offset]| Section::new([a, b, c], offset));
        if self.files_camera.replace(scene.camera.clone()).as_ref() != Some(&scene.camera) {
            self.orbit = Orbit::new(scene);
        }
        // A shader that goes by the time is written to be seen moving.
        self.player.is_playing |= loaded.scene.reads_time() && !self.loaded.scene.reads_time();
        self.loaded = loaded;
        self.animate(Player::resume);
    }

    pub fn pass_time(&mut self, time: Duration) {
        if self.player.is_playing {
            self.animate(|player, loaded| player.advance(loaded, time.as_secs_f64()));
        }
    }

    pub fn describe_clip(&self) -> Option<String> {
        self.player.describe(&self.loaded)
    }

    /// The view goes along with a camera that the clip moves, until the user moves the view.
    fn animate(&mut self, work: impl FnOnce(&mut Player, &mut Loaded) -> softshade::Result<()>) {
        let (known, camera) = (self.loaded.warnings.len(), self.loaded.scene.camera.clone());
        if let Err(error) = work(&mut self.player, &mut self.loaded) {
            self.error = Some(error.to_string());
        }
        self.message += &in_words(&self.loaded.warnings[known..]);
        if self.loaded.scene.camera != camera && self.orbit == self.files_orbit(camera) {
            self.orbit = Orbit::new(&self.loaded.scene);
        }
        self.is_stale = true;
    }

    fn files_orbit(&self, camera: Camera) -> Orbit {
        let mut scene = self.loaded.scene.clone();
        scene.camera = camera;
        Orbit::new(&scene)
    }

    pub fn tell(&mut self, message: String) {
        (self.message, self.is_stale) = (message, true);
    }

    pub fn handle(&mut self, event: Event) -> Option<Request> {
        match event {
            Event::Key(key) => return self.key(key),
            Event::Escape => return Some(Request::Close),
            Event::Press(grip, at) => {
                let on_divider = self
                    .split
                    .is_some_and(|split| (split.divider * f64::from(self.loaded.scene.size[0]) - at.x).abs() < 8.0);
                self.drag =
                    Some(Drag { grip: if on_divider { Grip::Divider } else { grip }, last: at, has_moved: false });
                return None;
            }
            Event::Release => {
                let click = self.drag.take().filter(|drag| !drag.has_moved && drag.grip == Grip::Orbit)?;
                return Some(Request::Pick([click.last.x as u32, click.last.y as u32]));
            }
            Event::Move(to) => self.drag_to(to)?,
            Event::Wheel(notches) => self.orbit.zoom(libm::pow(0.85, -notches)),
            Event::Resize(size) => self.loaded.scene.size = size,
        }
        self.is_stale = true;
        Some(Request::Moved)
    }

    fn drag_to(&mut self, to: DVec2) -> Option<()> {
        const DEGREES_PER_PIXEL: f64 = 0.4;
        let drag = self.drag.as_mut().filter(|drag| drag.has_moved || drag.last.distance(to) > 3.0)?;
        let pixels = to - std::mem::replace(&mut drag.last, to);
        drag.has_moved = true;
        let degrees = pixels * DEGREES_PER_PIXEL;
        match drag.grip {
            Grip::Orbit => self.orbit.turn(degrees.into()),
            Grip::Pan => self.orbit.pan(pixels.into(), self.loaded.scene.size[1]),
            Grip::Light => {
                self.choices.key_light = [self.choices.key_light[0] + degrees.x, self.choices.key_light[1] - degrees.y]
            }
            Grip::Divider => {
                self.split.as_mut()?.divider = (to.x / f64::from(self.loaded.scene.size[0])).clamp(0.0, 1.0)
            }
        }
        Some(())
    }

    fn key(&mut self, key: char) -> Option<Request> {
        const MODES: [Shading; 5] =
            [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative, Shading::Normals];
        let (choices, orbit) = (&mut self.choices, &mut self.orbit);
        match key {
            'q' => return Some(Request::Close),
            's' => return Some(Request::Screenshot),
            'c' => return Some(Request::PrintCamera(orbit.to_toml())),
            'h' => self.shows_help ^= true,
            '1'..='5' => {
                let mode = MODES[key as usize - '1' as usize];
                *self.split.as_mut().map_or_else(|| choices.shading.insert(mode), |split| &mut split.right) = mode;
            }
            'v' => {
                let right = if choices.shading == Some(Shading::Flat) { Shading::Phong } else { Shading::Flat };
                self.split = self.split.is_none().then_some(Split { divider: 0.5, right });
            }
            '-' | '+' => {
                let now = choices.crease_angle.or(self
                    .loaded
                    .scene
                    .objects
                    .first()
                    .and_then(|first| first.normals.crease_angle));
                choices.crease_angle =
                    Some((now.unwrap_or(80.0) + if key == '+' { 10.0 } else { -10.0 }).clamp(0.0, 180.0));
            }
            '0' => *choices = Choices::default(),
            'e' => choices.edges ^= true,
            'k' => self.choices.section = Some(section::toggled(&self.scene())),
            '[' | ']' => {
                let moved = section::moved(&self.scene(), if key == ']' { 1.0 } else { -1.0 })?;
                (self.choices.section, self.message) = (Some(Some(moved)), format!("--section {moved}"));
            }
            'w' => choices.wireframe ^= true,
            'n' => choices.normals ^= true,
            'm' => choices.backfaces ^= true,
            'b' => choices.cull ^= true,
            'l' => choices.shadows ^= true,
            'o' => orbit.toggle_orthographic(self.loaded.scene.size[1]),
            'x'..='z' => orbit.look_along(DVec3::AXES[key as usize - 'x' as usize]),
            'f' => orbit.frame(self.player.sweep(&self.loaded).as_ref().unwrap_or(&self.loaded.scene)),
            ' ' | ',' | '.' | 'a' if !self.loaded.is_animated() => self.tell("Nothing here is animated.".into()),
            'a' if self.loaded.duration().is_none() => self.tell("There are no clips.".into()),
            ' ' => self.player.is_playing ^= true,
            ',' => self.animate(|player, loaded| player.step(loaded, -1.0)),
            '.' => self.animate(|player, loaded| player.step(loaded, 1.0)),
            'a' => self.animate(Player::next_clip),
            _ => return None,
        }
        self.is_stale = true;
        None
    }
}

fn in_words(warnings: &[Warning]) -> String {
    warnings.iter().map(|warning| format!("warning: {warning}\n")).collect()
}

#[cfg(test)]
mod tests;
