//! `softshade view`
//!
//! Only [`window`] and its [`devices`] know of minifb. They turn what happens there into [`input::Event`]s for the
//! [`viewer::Viewer`], and show what the [`painter::Painter`] makes of that.

mod devices;
mod input;
mod painter;
mod player;
mod reload;
mod section;
mod viewer;
mod window;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod x11_buttons;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use softshade::Renderer;
use softshade::saving::{is_standard_stream, with_temporary_file};

use super::options::SceneArgs;
use super::output::{print, say};
use painter::Painter;
use viewer::{Request, Viewer};
use window::Window;

/// Look at a model or scene in a window that follows its files. H lists the keys
#[derive(clap::Args)]
pub struct Args {
    /// A model or scene file
    input: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

/// How long after the last movement the picture goes back to full quality.
const SETTLING: Duration = Duration::from_millis(150);

pub fn run(args: &Args, renderer: Renderer) -> Result<()> {
    args.scene.check()?;
    if !is_standard_stream(&args.input) {
        args.scene.root().admit_input(&args.input)?;
        args.input.metadata().with_context(|| format!("cannot read {}", args.input.display()))?;
    }
    let name = args.input.file_name().map_or("stdin".into(), |name| name.to_string_lossy());
    let mut window = Window::open(&format!("{name} - softshade"), args.scene.size().unwrap_or([1024, 768]))?;
    let loads = reload::watch(args.input.clone(), args.scene.clone())?;
    let (mut viewer, mut painter) = (Viewer::new(window.size(), &name), Painter::new(renderer));
    let (mut last_movement, mut last_frame) = (Instant::now(), Instant::now());
    // This thread is one of the global pool's, and has the window to watch.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;

    while window.is_open() {
        for loaded in loads.try_iter() {
            viewer.take_load(
                loaded.map_err(|error| format!("{error:#}")).inspect_err(|error| say(format_args!("error: {error}"))),
            );
        }
        let now = Instant::now();
        viewer.pass_time(now - std::mem::replace(&mut last_frame, now));
        for event in window.events() {
            let outcome = match viewer.handle(event) {
                Some(Request::Close) => return Ok(()),
                Some(Request::Moved) => {
                    last_movement = Instant::now();
                    continue;
                }
                Some(Request::Pick(pixel)) => painter.describe(&viewer, pixel),
                Some(Request::Screenshot) => screenshot(&mut painter, &viewer, &name),
                Some(Request::PrintCamera(table)) => {
                    print(table).map(|()| "The camera is printed on standard output.".into())
                }
                None => continue,
            };
            viewer.tell(outcome.unwrap_or_else(|error| format!("{error:#}")));
        }
        let is_new = window.watch_while(&threads, || painter.paint(&mut viewer, last_movement.elapsed() < SETTLING));
        window.show(painter.pixels(), painter.size(), is_new)?;
    }
    Ok(())
}

fn screenshot(painter: &mut Painter, viewer: &Viewer, name: &str) -> Result<String> {
    let picture = painter.screenshot(viewer)?;
    let saved = with_temporary_file(|| {
        let path = claim_name(Path::new(""), name)?;
        picture.save(&path).inspect_err(|_| _ = std::fs::remove_file(&path))?;
        Ok(format!("Saved {}", path.display()))
    });
    saved.inspect(|message| say(message))
}

/// Creates the first free `NAME-1.png`, `NAME-2.png` and so on, so that not even another window can take it.
fn claim_name(folder: &Path, name: &str) -> Result<PathBuf> {
    let mut number = 0;
    loop {
        number += 1;
        let path = folder.join(format!("{name}-{number}.png"));
        match std::fs::File::create_new(&path) {
            Ok(_) => return Ok(path),
            Err(cause) => {
                ensure!(cause.kind() == std::io::ErrorKind::AlreadyExists, "cannot write {}: {cause}", path.display())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_screenshot_never_takes_a_name_that_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.obj-1.png"), "old").unwrap();
        assert_eq!(
            [(); 2].map(|()| super::claim_name(folder.path(), "a.obj").unwrap()),
            ["a.obj-2.png", "a.obj-3.png"].map(|name| folder.path().join(name))
        );
    }
}
