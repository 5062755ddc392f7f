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
            let playback = Playback::at_rate(loaded, fps.into()).map_err(refusal)?;
            *outputs = Outputs::new(args, Views::Frames(playback.times().len()))?;
            playback
        }
        (None, _) => return Ok(Playing::No),
    };
    args.scene.refuse_if_strict(playback.warnings())?;
    Ok(Playing::Yes(Box::new(playback)))
}

/// That of a GIF or APNG. Unless it is given, a clip keeps its own pace as nearly as it can.
pub fn frame_rate(args: &Args, loaded: &Loaded) -> u16 {
    let pace = |(frames, seconds): (u32, f64)| (f64::from(frames) / seconds).round() as u16;
    let own_pace = args.views.frames.zip(loaded.duration()).map(pace);
    args.views.fps.or(own_pace.map(|fps| fps.clamp(1, AnimatedPicture::MAX_FPS))).unwrap_or(25)
}
