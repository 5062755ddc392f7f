//! Loading away from the window's thread, again whenever a file changes.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use softshade::saving::is_standard_stream;
use softshade::{Loaded, Renderer};

use crate::cli::options::SceneArgs;

/// Files are polled: that sees an editor's rename, and a change on a network drive, like any other.
const POLL: Duration = Duration::from_millis(150);

pub fn watch(input: PathBuf, options: SceneArgs) -> Result<Receiver<Result<Loaded>>> {
    // A pool of its own, or the window's thread would pick up loading jobs in the middle of a frame.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut files: Vec<PathBuf> = [input.clone()]
            .into_iter()
            .chain(options.template().map(Into::into))
            .chain(options.files().iter().cloned())
            .collect();
        for is_first in [true].into_iter().chain(std::iter::repeat(false)) {
            // Before reading, so that a save during the load is not missed.
            let mut seen = stamps(&files);
            let load = pool.install(|| {
                let loaded = if is_first { options.load(&input) } else { options.read_again()?.load(&input) }?;
                Renderer::new().prepare(&loaded.scene)?;
                Ok(loaded)
            });
            for file in involved(&input, &load) {
                if !files.contains(&file) {
                    seen.extend(stamps(std::slice::from_ref(&file)));
                    files.push(file);
                }
            }
            if sender.send(load).is_err() || is_standard_stream(&input) {
                return;
            }
            wait_for_change(&files, &seen);
        }
    });
    Ok(receiver)
}

fn involved(input: &std::path::Path, load: &Result<Loaded>) -> Vec<PathBuf> {
    let mut files = match load {
        Ok(loaded) if loaded.warnings.is_empty() => return loaded.files.clone(),
        Ok(loaded) => loaded.files.clone(),
        Err(error) => match error.downcast_ref() {
            Some(softshade::Error::Malformed { path, .. } | softshade::Error::Read { path, .. }) => vec![path.clone()],
            _ => Vec::new(),
        },
    };
    // A missing file may yet appear beside one of these.
    let folders: Vec<PathBuf> =
        files.iter().map(PathBuf::as_path).chain([input]).map(|file| file.with_file_name("").join(".")).collect();
    files.extend(folders);
    files
}

type Stamp = Option<(SystemTime, u64)>;

fn stamps(files: &[PathBuf]) -> Vec<Stamp> {
    files
        .iter()
        .map(|file| file.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok())
        .collect()
}

/// And then until the writing stops.
fn wait_for_change(files: &[PathBuf], seen: &[Stamp]) {
    let mut previous = seen.to_vec();
    loop {
        std::thread::sleep(POLL);
        let now = stamps(files);
        if now != seen && now == previous {
            return;
        }
        previous = now;
    }
}
