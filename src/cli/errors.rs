//! The library's errors, in the command's words.

use std::path::Path;

use softshade::{Error, JobError};

use super::settings::as_typed;

/// With the option that would help, and with the input's name where the error has none.
pub fn worded(error: &JobError, input: &Path) -> String {
    let input = input.display();
    match error {
        JobError::Input(Error::TooLarge { limit, .. }) => {
            format!("{error}; --max-{} raises it", limit.replace('_', "-"))
        }
        JobError::Input(invalid @ Error::Invalid { setting, cause, .. }) => match setting.as_str() {
            "fps" if cause.ends_with("no animation") => {
                format!("{input}: has no animation for --fps to play; add --turntable N")
            }
            "fps" | "frames" => format!("{input}: --{error}"),
            _ => format!("{input}: {}", as_typed(invalid)),
        },
        JobError::UnnamedPictures => format!("{error}; give a folder, as in -o pictures/"),
        JobError::SharedStream(_) => format!("-o {error}; give a folder, as in -o pictures/"),
        JobError::SharedPicture(..) => format!("{error}, or give a folder, as in -o pictures/"),
        JobError::OtherViews(file) => {
            format!("{} holds other views, so --skip-existing would mix two sets", file.display())
        }
        JobError::Link(output, link) => format!(
            "will not write {}: {} is a link under --root; remove it, or write elsewhere",
            output.display(),
            link.display()
        ),
        JobError::Strict(_) => format!("{error}; --strict makes that an error"),
        JobError::DiskFull => format!("{error}; make room, and resume with --skip-existing"),
        _ => error.to_string(),
    }
}

/// Whether it does not say which input it is about, even when it is [`worded`].
pub fn is_nameless(error: &JobError) -> bool {
    matches!(
        error,
        JobError::Bug(_)
            | JobError::Input(Error::OutOfMemory { .. })
            | JobError::Output(Error::Invalid { .. } | Error::OutOfMemory { .. })
    )
}
