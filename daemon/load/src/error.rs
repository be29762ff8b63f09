//! Why a side could not be loaded.

use std::io;

/// Displays as the profile's name, then the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{label}: {cause}")]
pub struct LoadError {
    label: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Missing(&'static str),
    #[error("the file changed while it was being read")]
    Changed,
    #[error(transparent)]
    Format(#[from] flameline_formats::Error),
    #[error("{0}")]
    Other(String),
}

impl LoadError {
    pub(crate) fn new(label: &str, cause: impl Into<Cause>) -> Self {
        Self { label: label.to_owned(), cause: cause.into() }
    }

    /// There is nothing to read yet: no such file, an empty folder, or a glob that matches nothing.
    pub fn is_missing(&self) -> bool {
        matches!(self.cause, Cause::Missing(_))
    }

    /// The file was written to during the load, so another try may succeed.
    pub fn is_changed(&self) -> bool {
        matches!(self.cause, Cause::Changed)
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self.cause, Cause::Format(flameline_formats::Error::Cancelled))
    }

    pub(crate) fn is_no_profile(&self) -> bool {
        matches!(&self.cause, Cause::Format(error) if error.is_no_profile())
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing("no such file or folder"),
            _ => Self::Format(error.into()),
        }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::Other(message.to_owned())
    }
}
