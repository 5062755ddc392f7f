//! `softshade bench`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;
use softshade::saving::is_standard_stream;
use softshade::{Picture, Renderer};

use super::options::SceneArgs;
use super::output::{check_png_path, print, save};

/// Time frames while the camera circles the scene, a degree at a time
#[derive(clap::Args)]
pub struct Args {
    /// A model or scene file
    input: PathBuf,
    /// Frames to time, after one to warm up
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Save the last frame
    #[arg(short, long, value_name = "LAST.png")]
    output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args, renderer: &mut Renderer) -> Result<()> {
    let (loaded, load_ms) = timed(|| args.scene.load(&args.input))?;
    if let Some(output) = &args.output {
        ensure!(!is_standard_stream(output), "the timings go to standard output, so -o must name a file");
        args.scene.root().admit_output(output)?;
        check_png_path(&loaded.files, output)?;
    }
    let mut scene = loaded.scene;
    let ((), prepare_ms) = timed(|| Ok(renderer.prepare(&scene)?))?;

    let mut picture = Picture::new(scene.size)?;
    renderer.render_into(&scene, picture.canvas())?;
    let camera = scene.fitted_camera()?;
    let mut times = Vec::new();
    for frame in 0..args.frames {
        scene.camera = camera.orbited(frame.into());
        times.push(timed(|| Ok(renderer.render_into(&scene, picture.canvas())?))?.1);
    }
    if let Some(output) = &args.output {
        save(&picture, output)?;
    }

    times.sort_by(f64::total_cmp);
    let (min, max) = (times[0], times[times.len() - 1]);
    let median = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
    let (threads, simd) = (rayon::current_num_threads(), renderer.simd().to_string());
    if args.json {
        let frame_ms = json!({ "median": median, "min": min, "max": max });
        return print(
            json!({ "frame_ms": frame_ms, "load_ms": load_ms, "prepare_ms": prepare_ms, "threads": threads, "simd": simd }),
        );
    }
    print(format_args!("frame    {median:.2} ms, the median of {}; from {min:.2} to {max:.2}", times.len()))?;
    print(format_args!("load     {load_ms:.1} ms\nprepare  {prepare_ms:.1} ms\nthreads  {threads}\nsimd     {simd}"))
}

/// Also gives the milliseconds taken.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, 1000.0 * start.elapsed().as_secs_f64()))
}
