//! The library's errors as the package's exceptions.

use std::io::ErrorKind;

use pyo3::PyErr;
use softshade::Error;

mod python {
    use pyo3::import_exception;

    import_exception!(softshade._errors, Error);
    import_exception!(softshade._errors, InvalidValueError);
    import_exception!(softshade._errors, OutOfMemoryError);
    import_exception!(softshade._errors, FileError);
    import_exception!(softshade._errors, MissingFileError);
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Lets `?` take both the library's errors and Python's.
pub struct Failure(PyErr);

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self(python::InvalidValueError::new_err(message.into()))
    }

    /// Blames what the user called it, in place of where the library found it.
    pub fn renamed(error: Error, name: impl FnOnce(&str) -> String) -> Self {
        match error {
            Error::Invalid { setting, cause, .. } => Self::invalid(format!("{} {cause}", name(&setting))),
            other => other.into(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::Invalid { .. } => python::InvalidValueError::new_err(message),
            Error::Read { cause, .. } | Error::Write { cause, .. } if cause.kind() == ErrorKind::NotFound => {
                python::MissingFileError::new_err(message)
            }
            Error::Read { .. } | Error::Write { .. } => python::FileError::new_err(message),
            Error::OutOfMemory { .. } => python::OutOfMemoryError::new_err(message),
            Error::TooLarge { limit, .. } => python::Error::new_err(format!("{message}; max_{limit} raises it")),
            _ => python::Error::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
