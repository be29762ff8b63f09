//! Why a recording stopped.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use flameline_store::atomic::WriteError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled; earlier results are unchanged")]
    Cancelled,
    #[error("the runs cannot be compared: {0}")]
    Compare(String),
    /// The request cannot work as it stands. The text says what to change.
    #[error("{0}")]
    Refused(String),
    /// The case that was asked for cannot be compared. The text says why.
    #[error("{0}")]
    NoCase(String),
    #[error("cannot find the program `{0}`")]
    NoProgram(String),
    #[error(
        "`{0}` is a file, but cannot be run as a program; put its interpreter in front, such as `node` or `python3`"
    )]
    NotRunnable(String),
    #[error("`{command}` failed ({status})")]
    Failed { command: String, status: ExitStatus, last_lines: String },
    /// The profiler is missing, not permitted, or gave nothing. The text says what to do.
    #[error("{0}")]
    Profiler(String),
    #[error("git {action} failed: {message}")]
    Git { action: &'static str, message: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(
        "{side} ran {}, which is not its own version, so both sides would measure the same code. \
         Let each side run what is in its own folder, or what --build makes or installs there",
        file.display()
    )]
    OtherSide { side: String, file: PathBuf },
    #[error(
        "it lacks {}, which is built in your working tree, where {} differs. Give --build the command that makes it",
        file.display(),
        source_file.display()
    )]
    NotBuilt { file: PathBuf, source_file: PathBuf },
    #[error("in the checkout of {revision}: {cause}{}", cause.advice_in_checkout())]
    InCheckout { revision: String, cause: Box<Error> },
}

impl Error {
    /// The message for a caller that has other names for the options than the command line's flags. `name` gives the
    /// one for a flag such as `build`. What the user typed is in backticks, and stays as it is.
    pub fn with_names(&self, name: impl Fn(&str) -> Option<String>) -> String {
        let rename = |word: &str| {
            let flag = word.strip_prefix("--")?.trim_end_matches(|letter: char| !letter.is_alphabetic());
            Some(name(flag)? + &word[flag.len() + 2..])
        };
        let spell = |(at, part): (usize, &str)| match at % 2 {
            0 => part
                .split_inclusive(char::is_whitespace)
                .map(|word| rename(word).unwrap_or(word.into()))
                .collect(),
            _ => part.to_owned(),
        };
        Vec::from_iter(self.to_string().split('`').enumerate().map(spell)).join("`")
    }

    /// Whether it is the user's command or build that did not work.
    pub(crate) fn is_commands(&self) -> bool {
        matches!(
            self,
            Self::Failed { .. } | Self::NoProgram(_) | Self::NotRunnable(_) | Self::NotBuilt { .. }
        )
    }

    fn advice_in_checkout(&self) -> &'static str {
        match self {
            Self::NotBuilt { .. } => "",
            _ => {
                "\nThat checkout has none of your build output. Use --build to make whatever the command needs."
            }
        }
    }

    pub(crate) fn unreadable(profiler: &str, cause: impl std::fmt::Display) -> Self {
        Self::Profiler(format!(
            "the profile that {profiler} wrote cannot be read: {cause}. Is {} full, or the size of a file limited? \
             Check that, and record again",
            std::env::temp_dir().display()
        ))
    }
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
