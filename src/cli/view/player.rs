//! Playing, pausing and stepping through a scene's clips.

use softshade::{Clip, Loaded, Playback, Result, Scene};

/// Steps to a second, as `render` has frames by default.
const STEPS: f64 = 25.0;

/// It outlives a reload.
#[derive(Default)]
pub struct Player {
    pub is_playing: bool,
    /// The seconds since the chosen pose, once anything has moved.
    elapsed: Option<f64>,
    /// The number of the clip, if a key has chosen one.
    clip: Option<usize>,
}

impl Player {
    pub fn advance(&mut self, loaded: &mut Loaded, seconds: f64) -> Result<()> {
        self.show(loaded, self.elapsed.unwrap_or(0.0) + seconds)
    }

    /// Pauses, so many whole steps on.
    pub fn step(&mut self, loaded: &mut Loaded, steps: f64) -> Result<()> {
        self.is_playing = false;
        self.show(loaded, ((self.elapsed.unwrap_or(0.0) * STEPS).round() + steps) / STEPS)
    }

    /// After the last comes the first.
    pub fn next_clip(&mut self, loaded: &mut Loaded) -> Result<()> {
        let shown = if let Some((Clip::Number(number), _)) = loaded.shown_pose() { number } else { 0 };
        let present = self.clip.unwrap_or(shown);
        let next = if loaded.pose(present + 1, 0.0).is_ok() { present + 1 } else { 1 };
        (self.clip, self.elapsed) = (Some(next), Some(0.0));
        self.resume(loaded)
    }

    /// Puts a new load where the one before it was. If that no longer has the clip, it starts afresh.
    pub fn resume(&mut self, loaded: &mut Loaded) -> Result<()> {
        if !loaded.is_animated() || self.clip.is_some_and(|clip| loaded.pose(clip, 0.0).is_err()) {
            *self = Self::default();
        }
        self.elapsed.map_or(Ok(()), |elapsed| self.show(loaded, elapsed))
    }

    /// What to frame: the whole clip, once it has moved.
    pub fn sweep(&self, loaded: &Loaded) -> Option<Scene> {
        const POSES: usize = 48;
        self.elapsed?;
        Some(Playback::of_frames(loaded, POSES).ok()?.sweep().clone())
    }

    /// For the status line.
    pub fn describe(&self, loaded: &Loaded) -> Option<String> {
        let paused = if self.is_playing { "" } else { ", paused" };
        if loaded.duration().is_none() {
            return loaded.is_animated().then(|| format!("time {:.2} s{paused}", loaded.scene.time));
        }
        let Some((clip, seconds)) = loaded.shown_pose() else { return Some("Space plays".into()) };
        let (name, length) = match clip {
            Clip::Number(number) => match loaded.animations.get(number - 1)? {
                (name, length) if name.is_empty() => (format!("clip {number}"), *length),
                (name, length) => (name.escape_debug().to_string(), *length),
            },
            _ => ("all clips".into(), loaded.duration()?),
        };
        Some(format!("{name} {seconds:.2} of {length:.2} s{paused}"))
    }

    fn show(&mut self, loaded: &mut Loaded, elapsed: f64) -> Result<()> {
        self.elapsed = Some(elapsed);
        loaded.play(elapsed).inspect_err(|_| self.is_playing = false)
    }
}
