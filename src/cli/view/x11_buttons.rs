//! Every press and release of the mouse's buttons, under X11.
//!
//! minifb keeps only their last state, and so loses a tap or a remote desktop's click, whose press and release come
//! together. X gives a window's buttons to one client only, so these are those of an unseen window that covers it.

use glam::DVec2;
use raw_window_handle::RawWindowHandle;
use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xproto::{ButtonPressEvent, ConnectionExt, CreateWindowAux, EventMask, KeyButMask, WindowClass};
use x11rb::rust_connection::RustConnection;

use super::input::{Event, Grip};

pub struct Buttons(RustConnection);

impl Buttons {
    /// `None` if it is no X window.
    pub fn of(window: RawWindowHandle) -> Option<Self> {
        let RawWindowHandle::Xlib(handle) = window else { return None };
        let (connection, _) = RustConnection::connect(None).ok()?;
        let (cover, parent, side) =
            (connection.generate_id().ok()?, u32::try_from(handle.window).ok()?, i16::MAX as u16);
        let wanted = CreateWindowAux::new().event_mask(EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE);
        let made = connection.create_window(0, cover, parent, 0, 0, side, side, 0, WindowClass::INPUT_ONLY, 0, &wanted);
        made.ok()?.check().ok()?;
        connection.map_window(cover).ok()?.check().ok()?;
        Some(Self(connection))
    }

    /// Those since the last call. To X, the wheel is two more buttons.
    pub fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Ok(Some(event)) = self.0.poll_for_event() {
            match event {
                XEvent::ButtonPress(press @ ButtonPressEvent { detail: 1..=3, state, .. }) if held(state) == 0 => {
                    let modifiers = [KeyButMask::CONTROL, KeyButMask::SHIFT].map(|key| state.contains(key));
                    events.push(Event::Press(Grip::of(press.detail == 1, modifiers), place(&press)));
                }
                XEvent::ButtonRelease(release @ ButtonPressEvent { detail: 1..=3, state, .. }) if held(state) == 1 => {
                    events.extend([Event::Move(place(&release)), Event::Release]);
                }
                XEvent::ButtonPress(ButtonPressEvent { detail: 4, .. }) => events.push(Event::Wheel(1.0)),
                XEvent::ButtonPress(ButtonPressEvent { detail: 5, .. }) => events.push(Event::Wheel(-1.0)),
                _ => {}
            }
        }
        events
    }
}

/// How many buttons were down before an event.
fn held(state: KeyButMask) -> usize {
    [KeyButMask::BUTTON1, KeyButMask::BUTTON2, KeyButMask::BUTTON3].into_iter().filter(|&it| state.contains(it)).count()
}

fn place(event: &ButtonPressEvent) -> DVec2 {
    DVec2::new(event.event_x.into(), event.event_y.into())
}
