//! The window itself, from minifb.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use glam::DVec2;
use minifb::{HasWindowHandle, Key, MouseButton, MouseMode, WindowOptions};
use softshade::MAX_SIDE;

use super::devices::{Keyboard, Wheel};
use super::input::{Event, Grip};

/// minifb cannot say when a covered part comes back into view, so an unchanged picture is shown again this often.
const REFRESH: Duration = Duration::from_millis(500);

pub struct Window {
    window: minifb::Window,
    keyboard: Keyboard,
    wheel: Wheel,
    size: [u32; 2],
    pointer: DVec2,
    is_pressed: bool,
    last_shown: Instant,
}

impl Window {
    pub fn open(title: &str, size @ [width, height]: [u32; 2]) -> Result<Self> {
        let options = WindowOptions { resize: true, ..WindowOptions::default() };
        let mut window = minifb::Window::new(title, width as usize, height as usize, options).map_err(|cause| {
            anyhow!(
                "there is no display to open a window on ({cause:?}); `softshade render` draws to a PNG without one"
            )
        })?;
        let (keyboard, listener) = Keyboard::new();
        window.set_input_callback(Box::new(listener));
        let wheel = Wheel::of(window.window_handle().ok().map(|handle| handle.as_raw()));
        window.set_target_fps(120);
        Ok(Self { window, keyboard, wheel, size, pointer: DVec2::ZERO, is_pressed: false, last_shown: Instant::now() })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What has happened since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        let window = &self.window;
        let mut events = Vec::new();
        let size = <[usize; 2]>::from(window.get_size()).map(|side| (side as u32).clamp(1, MAX_SIDE));
        events.extend((std::mem::replace(&mut self.size, size) != size).then_some(Event::Resize(size)));
        let pointer = window
            .get_unscaled_mouse_pos(MouseMode::Pass)
            .map_or(self.pointer, |(x, y)| DVec2::new(x.into(), y.into()));
        events.extend((std::mem::replace(&mut self.pointer, pointer) != pointer).then_some(Event::Move(pointer)));

        let typed = self.keyboard.update(window.is_active());
        let held = |keys: [Key; 2]| keys.into_iter().any(|key| self.keyboard.holds(key));
        let grip = match [MouseButton::Left, MouseButton::Right, MouseButton::Middle]
            .map(|button| window.get_mouse_down(button))
        {
            [false, false, false] => None,
            _ if held([Key::LeftCtrl, Key::RightCtrl]) => Some(Grip::Light),
            [true, ..] if !held([Key::LeftShift, Key::RightShift]) => Some(Grip::Orbit),
            _ => Some(Grip::Pan),
        };
        if std::mem::replace(&mut self.is_pressed, grip.is_some()) != grip.is_some() {
            events.push(grip.map_or(Event::Release, |grip| Event::Press(grip, pointer)));
        }
        events.extend(window.get_scroll_wheel().and_then(|(_, distance)| self.wheel.turned(distance)));
        events.extend(typed);
        events
    }

    /// Also waits out the rest of the frame, and takes in new events.
    pub fn show(&mut self, pixels: &[u32], [width, height]: [u32; 2], is_new: bool) -> Result<()> {
        if !is_new && self.last_shown.elapsed() < REFRESH {
            self.window.update();
            return Ok(());
        }
        self.last_shown = Instant::now();
        self.window.update_with_buffer(pixels, width as usize, height as usize).context("cannot draw in the window")
    }
}
