//! Why a recording stopped.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled; earlier results are unchanged")]
    Cancelled,
    /// The request cannot work as it stands. The text says what to change.
    #[error("{0}")]
    Refused(String),
    #[error("cannot find the program `{0}`")]
    NoProgram(String),
    #[error(
        "`{0}` is a file, but cannot be run as a program; put its interpreter in front, such as `node` or `python3`"
    )]
    NotRunnable(String),
    #[error("`{command}` failed ({status})")]
    Failed { command: String, status: ExitStatus },
    /// The profiler is missing, not permitted, or gave nothing. The text says what to do.
    #[error("{0}")]
    Profiler(String),
    #[error("git {action} failed: {message}")]
    Git { action: &'static str, message: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "in the checkout of {revision}: {cause}\nThat checkout holds only committed files. \
         Use --build to make or copy whatever else the command needs."
    )]
    InBaseline { revision: String, cause: Box<Error> },
}

/// Names the path in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.as_ref().to_owned(), cause: cause.into() })
    }
}
