//! The keyboard and the wheel, which minifb passes on as each system gives them.

use std::sync::mpsc::{Receiver, Sender, channel};

use minifb::{InputCallback, Key};
use raw_window_handle::RawWindowHandle;

use super::input::Event;

pub struct Wheel {
    /// The distance that is reported for one notch away from the user.
    notch: f64,
}

impl Wheel {
    pub fn of(window: Option<RawWindowHandle>) -> Self {
        let notch = match window {
            // Pixels, downward. Compositors make a notch 10 or 15 of them.
            Some(RawWindowHandle::Wayland(_)) => -12.0,
            Some(RawWindowHandle::Win32(_)) => 12.0,
            _ => 1.0,
        };
        Self { notch }
    }

    /// A touchpad gives parts of a notch.
    pub fn turned(&self, distance: f32) -> Option<Event> {
        /// In one frame, lest a flick that the system has sped up lose the model.
        const MOST_NOTCHES: f64 = 4.0;
        (distance != 0.0).then(|| Event::Wheel((f64::from(distance) / self.notch).clamp(-MOST_NOTCHES, MOST_NOTCHES)))
    }
}

enum Stroke {
    Typed(char),
    Down(Key),
    Up(Key),
}

pub struct Keyboard {
    strokes: Receiver<Stroke>,
    held: Vec<Key>,
    has_focus: bool,
}

impl Keyboard {
    pub fn new() -> (Self, Listener) {
        let (sender, strokes) = channel();
        (Self { strokes, held: Vec::new(), has_focus: false }, Listener(sender))
    }

    /// What was typed since the last call.
    pub fn update(&mut self, has_focus: bool) -> Vec<Event> {
        // A key that is let go in another window is never reported.
        if std::mem::replace(&mut self.has_focus, has_focus) != has_focus {
            self.held.clear();
        }
        let mut events = Vec::new();
        for stroke in self.strokes.try_iter() {
            match stroke {
                Stroke::Typed(key) => events.push(Event::Key(if key == '=' { '+' } else { key.to_ascii_lowercase() })),
                Stroke::Down(Key::Escape) => events.push(Event::Escape),
                Stroke::Down(key) => self.held.extend((!self.held.contains(&key)).then_some(key)),
                Stroke::Up(key) => self.held.retain(|&held| held != key),
            }
        }
        events
    }

    pub fn holds(&self, key: Key) -> bool {
        self.held.contains(&key)
    }
}

/// Keys come as characters, which follow the keyboard's layout, and none is lost between two frames.
pub struct Listener(Sender<Stroke>);

impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        _ = self.0.send(Stroke::Typed(char::from_u32(code).unwrap_or_default()));
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        _ = self.0.send(if is_down { Stroke::Down(key) } else { Stroke::Up(key) });
    }
}

#[cfg(test)]
mod tests {
    use raw_window_handle::{WaylandWindowHandle, XlibWindowHandle};

    use super::*;

    #[test]
    fn the_wheel_turns_one_way_on_every_system_and_a_touchpad_gives_parts_of_a_notch() {
        let x11 = Wheel::of(Some(XlibWindowHandle::new(1).into()));
        let wayland = Wheel::of(Some(WaylandWindowHandle::new(std::ptr::NonNull::dangling()).into()));
        let turns =
            [x11.turned(1.0), x11.turned(-2.0), wayland.turned(-12.0), wayland.turned(3.0), wayland.turned(-900.0)];
        assert_eq!(turns, [1.0, -2.0, 1.0, -0.25, 4.0].map(|notches| Some(Event::Wheel(notches))));
        assert_eq!(wayland.turned(0.0), None);
    }

    #[test]
    fn a_key_that_is_let_go_in_another_window_does_not_stick() {
        let (mut keyboard, mut listener) = Keyboard::new();
        let mut holds_after = |has_focus| (keyboard.update(has_focus), keyboard.holds(Key::LeftCtrl)).1;
        listener.set_key_state(Key::LeftCtrl, true);
        assert_eq!([true, true, false, true].map(&mut holds_after), [true, true, false, false]);
        // A shortcut that takes the focus within the frame of its own key.
        listener.set_key_state(Key::LeftCtrl, true);
        holds_after(false);
        assert!(!holds_after(true));
    }
}
