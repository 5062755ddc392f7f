//! A clip as a list of frames, seen from one camera.

use softshade_core::error::{Error, Result, Warning, require};
use softshade_core::interrupt::Interrupt;
use softshade_core::scene::{Scene, Section, Subject, View};
use softshade_formats::load::Loaded;

use super::swept_volume::SweptVolume;

const MOST_FRAMES: usize = 100_000;
/// Frames a second, where only shaders move.
const SHADERS_RATE: f64 = 25.0;

/// How a clip is divided into frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// [So many in all](Playback::of_frames).
    Frames(usize),
    /// [So many a second](Playback::at_rate).
    Rate(f64),
    /// So many in all. Where only shaders move, and so nothing has a length, they come at so many a second.
    FramesAtRate(usize, f64),
}

/// The frames of a scene's clips, from one camera that crops none of them, and over a ground that stays put.
///
/// Playing starts at the chosen [pose](Loaded::pose), and a clip that ends goes round again. The frames are posed when
/// they are asked for, in any order and on any thread.
///
/// ```no_run
/// use softshade::{Playback, Renderer};
///
/// let mut fox = softshade::load("fox.glb")?;
/// fox.pose("Run", 0.0)?;
/// let (playback, mut renderer) = (Playback::at_rate(&fox, 30.0)?, Renderer::new());
/// for (nth, view) in playback.views().iter().enumerate() {
///     renderer.render(&playback.scene(nth)?)?.save(format!("run-{}.png", view.name))?;
/// }
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Playback {
    /// In the chosen pose.
    start: Loaded,
    /// The seconds from there to each frame.
    times: Vec<f64>,
    /// Frames a second, if they are evenly spaced.
    pace: Option<f64>,
    views: Vec<View>,
    sweep: Scene,
    warnings: Vec<Warning>,
}

impl Playback {
    /// So many frames, evenly over the [duration](Loaded::duration). The end is left out, since a loop has it as its
    /// start. Where only shaders move, there are 25 to a second.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn of_frames(loaded: &Loaded, frames: usize) -> Result<Self> {
        Self::timed(loaded, Timing::Frames(frames), &Interrupt::default())
    }

    /// So many frames a second, for the duration to the nearest frame.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if the rate is not over 0.
    pub fn at_rate(loaded: &Loaded, fps: f64) -> Result<Self> {
        Self::timed(loaded, Timing::Rate(fps), &Interrupt::default())
    }

    fn times_at_rate(loaded: &Loaded, fps: f64) -> Result<Vec<f64>> {
        check_rate(fps)?;
        check_animated(loaded, "fps")?;
        let endless = || Error::invalid("fps", "is given, but a shader's time has no end; give `frames` too");
        let duration = loaded.duration().ok_or_else(endless)?;
        let frames = (duration * fps).round().max(1.0) as usize;
        let cause = format_args!("makes over {MOST_FRAMES} frames of a clip of {duration:?} s");
        require(frames <= MOST_FRAMES, "fps", cause)?;
        Ok((0..frames).map(|nth| nth as f64 / fps).collect())
    }

    /// Either of those, with a way for another thread to stop it, since each frame is posed once to fit the camera.
    ///
    /// # Errors
    /// As for [`of_frames`](Self::of_frames) and [`at_rate`](Self::at_rate), or if it is interrupted.
    pub fn timed(loaded: &Loaded, timing: Timing, interrupt: &Interrupt) -> Result<Self> {
        let (times, pace) = match timing {
            Timing::Frames(frames) => {
                check_count(frames)?;
                let duration = loaded.duration().unwrap_or(frames as f64 / SHADERS_RATE);
                ((0..frames).map(|nth| duration * nth as f64 / frames as f64).collect(), Some(frames as f64 / duration))
            }
            Timing::FramesAtRate(frames, _) if loaded.duration().is_some() => {
                return Self::timed(loaded, Timing::Frames(frames), interrupt);
            }
            Timing::FramesAtRate(frames, fps) => {
                check_count(frames).and(check_rate(fps))?;
                ((0..frames).map(|nth| nth as f64 / fps).collect(), Some(fps))
            }
            Timing::Rate(fps) => (Self::times_at_rate(loaded, fps)?, Some(fps)),
        };
        let playback = Self::new(loaded, times.into_iter().take_while(|_| !interrupt.is_raised()));
        interrupt.check()?;
        Ok(Self { pace, ..playback? })
    }

    /// A frame at each of these times, as [`Loaded::play`] takes them. Each is posed once now, to fit the camera,
    /// before the next is asked for. So an iterator that ends early stops the work.
    ///
    /// # Errors
    /// If nothing is animated, there are not from 1 to 100,000 frames, or one cannot be posed or is not
    /// [valid](Scene::validate).
    pub fn new(loaded: &Loaded, times: impl IntoIterator<Item = f64>) -> Result<Self> {
        check_animated(loaded, "frames")?;
        let mut later = times.into_iter();
        let mut times = Vec::from_iter(later.next());
        check_count(times.len().saturating_add(later.size_hint().0))?;

        let first = played(loaded, times[0])?;
        let (mut volume, mut has_moved) = (SweptVolume::default(), vec![false; first.objects.len()]);
        let mut cameras = vec![first.camera.clone()];
        for seconds in later {
            times.push(seconds);
            check_count(times.len())?;
            let frame = played(loaded, seconds)?;
            for ((object, at_first), has_moved) in frame.objects.iter().zip(&first.objects).zip(&mut has_moved) {
                if (&object.mesh, object.transform) != (&at_first.mesh, at_first.transform) {
                    if !std::mem::replace(has_moved, true) {
                        volume.add(at_first);
                    }
                    volume.add(object);
                }
            }
            cameras.push(frame.camera);
        }
        let mut sweep = first;
        sweep.objects.extend(volume.into_object()?);

        // Only a file's own camera differs from frame to frame, and that leaves nothing to fit.
        let fitted = sweep.fitted_camera()?;
        let view = |(nth, camera)| View {
            name: View::numbered_name(nth, times.len()),
            camera: if camera == sweep.camera { fitted.clone() } else { camera },
            size: sweep.size,
        };
        let views = cameras.into_iter().enumerate().map(view).collect();
        let mut start = loaded.clone();
        start.scene.ground_level = Some(Subject::framed_by(&sweep, &sweep.camera).ground_level());
        start.scene.section = sweep.section_plane().map(|[a, b, c, d]| Section::new([a, b, c], d));
        start.note_skipped_channels();
        let warnings = start.warnings[loaded.warnings.len()..].to_vec();
        Ok(Self { start, times, pace: None, views, sweep, warnings })
    }

    /// Each frame's seconds after the chosen pose.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// A [numbered](View::numbered_name) view for each frame. They have one camera, unless that is the file's own and
    /// a clip moves it.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// The channels that cannot be played, beyond what the loaded scene had [warned](Loaded::warnings) of.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A frame, with its view's camera. Numbers count from 0, and go round again after the last.
    ///
    /// # Errors
    /// As for [`Loaded::play`].
    pub fn scene(&self, frame: usize) -> Result<Scene> {
        let frame = frame % self.times.len();
        let mut scene = played(&self.start, self.times[frame])?;
        scene.camera = self.views[frame].camera.clone();
        Ok(scene)
    }

    /// The first frame with one more object, which takes up all the space that the others move through. It is not
    /// for drawing, but for fitting other cameras to all frames, such as a [turntable's](Scene::turntable_views).
    pub fn sweep(&self) -> &Scene {
        &self.sweep
    }

    pub(crate) fn start(&self) -> &Scene {
        &self.start.scene
    }

    pub(crate) fn pace(&self) -> Option<f64> {
        self.pace
    }
}

/// Always from the same pose, so that no frame depends on those before it.
fn played(start: &Loaded, seconds: f64) -> Result<Scene> {
    let mut loaded = start.clone();
    loaded.play(seconds)?;
    loaded.scene.validate()?;
    Ok(loaded.scene)
}

fn check_count(frames: usize) -> Result<()> {
    require((1..=MOST_FRAMES).contains(&frames), "frames", format_args!("must be from 1 to {MOST_FRAMES}"))
}

fn check_rate(fps: f64) -> Result<()> {
    require(fps > 0.0 && fps.is_finite(), "fps", format_args!("must be a number over 0, not {fps:?}"))
}

fn check_animated(loaded: &Loaded, setting: &str) -> Result<()> {
    require(loaded.is_animated(), setting, "is given, but the model has no animation")
}
