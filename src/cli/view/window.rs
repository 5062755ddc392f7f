//! The window itself, from minifb.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use glam::DVec2;
use minifb::{HasWindowHandle, Key, MouseButton, MouseMode, WindowOptions};
use rayon::ThreadPool;
use softshade::MAX_SIDE;

use super::devices::{Keyboard, Wheel};
use super::input::{Event, Grip};
#[cfg(all(unix, not(target_vendor = "apple")))]
use super::x11_buttons::Buttons;

/// minifb cannot say when a covered part comes back into view, so an unchanged picture is shown again this often.
const REFRESH: Duration = Duration::from_millis(500);
/// The least time from one picture to the next, and the most between two looks at the mouse.
const TICK: Duration = Duration::from_micros(8333);

pub struct Window {
    window: minifb::Window,
    keyboard: Keyboard,
    wheel: Wheel,
    #[cfg(all(unix, not(target_vendor = "apple")))]
    x11_buttons: Option<Buttons>,
    /// Those that have not been asked for yet.
    events: Vec<Event>,
    size: [u32; 2],
    pointer: DVec2,
    is_pressed: bool,
    last_shown: Instant,
    last_tick: Instant,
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
        let handle = window.window_handle().ok().map(|handle| handle.as_raw());
        // minifb's own pacing would hold up each look at the mouse.
        window.set_target_fps(0);
        Ok(Self {
            window,
            keyboard,
            wheel: Wheel::of(handle),
            #[cfg(all(unix, not(target_vendor = "apple")))]
            x11_buttons: handle.and_then(Buttons::of),
            events: Vec::new(),
            size,
            pointer: DVec2::ZERO,
            is_pressed: false,
            last_shown: Instant::now(),
            last_tick: Instant::now(),
        })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What has happened since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Watches the mouse while other threads work. minifb tells only which buttons are down, so a click would
    /// else be lost in a frame that takes longer than it does.
    pub fn watch_while<T: Send>(&mut self, threads: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
        let (sender, receiver) = channel();
        let outcome = threads.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work()));
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => self.window.update(),
                    outcome => return outcome,
                }
                self.take_in_events();
            }
        });
        outcome.expect("a panic in the work has ended the scope")
    }

    fn take_in_events(&mut self) {
        let Self { window, events, .. } = self;
        #[cfg(all(unix, not(target_vendor = "apple")))]
        events.extend(self.x11_buttons.iter().flat_map(Buttons::events));
        let size = <[usize; 2]>::from(window.get_size()).map(|side| (side as u32).clamp(1, MAX_SIDE));
        events.extend((std::mem::replace(&mut self.size, size) != size).then_some(Event::Resize(size)));
        let pointer = window
            .get_unscaled_mouse_pos(MouseMode::Pass)
            .map_or(self.pointer, |(x, y)| DVec2::new(x.into(), y.into()));
        events.extend((std::mem::replace(&mut self.pointer, pointer) != pointer).then_some(Event::Move(pointer)));

        let typed = self.keyboard.update(window.is_active());
        let held = |keys: [Key; 2]| keys.into_iter().any(|key| self.keyboard.holds(key));
        let modifiers = [[Key::LeftCtrl, Key::RightCtrl], [Key::LeftShift, Key::RightShift]].map(held);
        let down = [MouseButton::Left, MouseButton::Right, MouseButton::Middle].map(|it| window.get_mouse_down(it));
        let grip = down.contains(&true).then(|| Grip::of(down[0], modifiers));
        if std::mem::replace(&mut self.is_pressed, grip.is_some()) != grip.is_some() {
            events.push(grip.map_or(Event::Release, |grip| Event::Press(grip, pointer)));
        }
        events.extend(window.get_scroll_wheel().and_then(|(_, distance)| self.wheel.turned(distance)));
        events.extend(typed);
    }

    /// Also waits out the rest of the frame, and takes in new events.
    pub fn show(&mut self, pixels: &[u32], [width, height]: [u32; 2], is_new: bool) -> Result<()> {
        if is_new || self.last_shown.elapsed() >= REFRESH {
            self.last_shown = Instant::now();
            let shown = self.window.update_with_buffer(pixels, width as usize, height as usize);
            shown.context("cannot draw in the window")?;
            self.take_in_events();
        }
        std::thread::sleep(TICK.saturating_sub(self.last_tick.elapsed()));
        self.last_tick = Instant::now();
        self.window.update();
        self.take_in_events();
        Ok(())
    }
}
