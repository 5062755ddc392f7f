//! Running OpenCASCADE, which the Python package `cascadio` brings. It gets a process of its own, so that a file which
//! crashes or hangs it fails alone, and an empty folder, so that it finds no other file.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

static OWN_PYTHON: OnceLock<OsString> = OnceLock::new();

/// Names the interpreter that softshade itself runs in, which is then the first to be asked for STEP's converter.
#[doc(hidden)]
pub fn set_own_python(path: OsString) {
    _ = OWN_PYTHON.set(path);
}

/// Gives a GLB file in metres, or else words that go on from the file's name.
pub(super) fn tessellate(step: &[u8], is_fine: bool) -> Result<Vec<u8>, String> {
    const LACKS_CONVERTER: i32 = 3;
    let pythons = match std::env::var_os("SOFTSHADE_PYTHON") {
        Some(chosen) => vec![chosen],
        None => OWN_PYTHON.get().cloned().into_iter().chain(["python3".into(), "python".into()]).collect(),
    };
    // A usual file takes about a second for each megabyte.
    let given = std::env::var("SOFTSHADE_STEP_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    let seconds: u32 = given.unwrap_or((45 + (step.len() / 100_000) as u32) * if is_fine { 4 } else { 1 });
    let trouble = |cause: io::Error| format!("could not be handed to STEP's converter: {cause}");
    let folder = tempfile::tempdir().map_err(trouble)?;
    std::fs::write(folder.path().join("model.step"), step).map_err(trouble)?;
    for python in pythons {
        return match run(&python, folder.path(), seconds, is_fine) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            Err(cause) => Err(trouble(cause)),
            Ok(Some(status)) if status.code() == Some(LACKS_CONVERTER) => continue,
            Ok(Some(status)) if status.success() => std::fs::read(folder.path().join("model.glb")).map_err(trouble),
            Ok(Some(status)) => Err(format!("made STEP's converter fail, with {status}")),
            Ok(None) => Err(format!(
                "kept STEP's converter busy for {seconds} s, the limit; SOFTSHADE_STEP_SECONDS sets another"
            )),
        };
    }
    Err("is a STEP file, which needs a converter; install that with `pip install 'softshade[step]'`".into())
}

/// `None` if the time ran out.
fn run(python: &OsStr, folder: &Path, seconds: u32, is_fine: bool) -> io::Result<Option<ExitStatus>> {
    let is_bare_name = Path::new(python).components().count() == 1;
    let mut command = Command::new(if is_bare_name { python.into() } else { std::path::absolute(python)? });
    command.args(["-c", include_str!("convert.py"), &seconds.to_string(), if is_fine { "fine" } else { "usual" }]);
    command.current_dir(folder);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).map(|_| None)
}
