//! `--frames` and `--fps`: whether an input's clip is played, and into which files.

use anyhow::{Result, anyhow, ensure};
use softshade::{AnimatedPicture, Error, Loaded, Playback};

use super::args::Args;
use super::inputs::Input;
use super::outputs::Outputs;
use super::views::Views;
use crate::cli::input::explained;
use crate::cli::share::Share;

pub enum Playing {
    No,
    /// `--fps` alone was given to no effect, for this reason.
    Cannot(String),
    Yes(Box<Playback>),
}

/// With `--fps` alone, the clip's length sets the number of views, and so the outputs change.
pub fn start(args: &Args, input: &Input, loaded: &Loaded, outputs: &mut Outputs, share: Share) -> Result<Playing> {
    let refusal = |error| match &error {
        Error::Invalid { setting, .. } if ["frames", "fps"].contains(&setting.as_str()) => {
            anyhow!("{}: --{error}", input.path.display())
        }
        _ => explained(error, &input.path, share),
    };
    let playback = match (args.views.frames, &outputs.views) {
        (Some(frames), _) => Playback::of_frames(loaded, frames as usize).map_err(refusal)?,
        (None, &Views::AtRate(fps)) => {
            if loaded.duration().is_none() {
                let cause = "has no animation for --fps to play";
                ensure!(outputs.animation.is_none(), "{}: {cause}; add --turntable N", input.path.display());
                return Ok(Playing::Cannot(cause.into()));
            }
            if let Err(cause) = Outputs::new(args, Views::Frames(2))?.refuse_collisions(&[input]) {
                ensure!(outputs.animation.is_none(), cause);
                return Ok(Playing::Cannot(format!("--fps plays no clip, as {cause}")));
            }
            let playback = Playback::at_rate(loaded, fps).map_err(refusal)?;
            *outputs = Outputs::new(args, Views::Frames(playback.times().len()))?;
            playback
        }
        (None, _) => return Ok(Playing::No),
    };
    args.scene.refuse_if_strict(playback.warnings())?;
    Ok(Playing::Yes(Box::new(playback)))
}

/// That of a GIF or APNG. Unless it is given, a clip keeps its own pace as nearly as it can.
pub fn frame_rate(args: &Args, loaded: &Loaded) -> f64 {
    let own_pace = args.views.frames.zip(loaded.duration()).map(|(frames, seconds)| f64::from(frames) / seconds);
    let possible = |fps: f64| fps.clamp(AnimatedPicture::MIN_FPS, AnimatedPicture::MAX_FPS.into());
    args.views.fps.or(own_pace.map(possible)).unwrap_or(25.0)
}

/// A number, or a fraction as ffmpeg takes one.
pub fn parse_rate(text: &str) -> Result<f64> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().ok().zip(seconds.parse::<f64>().ok()).map(|(frames, seconds)| frames / seconds);
    let least = AnimatedPicture::MIN_FPS;
    rate.filter(|rate| (least..=1000.0).contains(rate))
        .ok_or_else(|| anyhow!("must be from {least} to 1000, written as 25, 29.97 or 30000/1001"))
}
