//! Why an input was refused.

use std::fmt::Display;
use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const FORMATS: &str = "Flameline reads speedscope, V8, Chrome trace, Firefox, pprof, OTLP, JFR, cProfile and \
                       Callgrind files, folded stacks, and the output of perf, bcc, bpftrace, DTrace and macOS's \
                       `sample`";

/// Displays as the place and the cause, to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input breaks a rule of its format, or is of a kind that Flameline knows but does not read.
    #[error("{0}")]
    Invalid(String),
    /// The input was drawn from a profile, and so often lies beside one. It says what to open instead.
    #[error("{0}")]
    Picture(&'static str),
    /// The input is in no format that Flameline knows. It says what was found instead.
    #[error("not a profile: {0}. {FORMATS}")]
    UnknownFormat(String),
    #[error("the input is larger than the limit of {}; raise it with --max-input", size(*limit))]
    TooLarge { limit: u64 },
    #[error("the load was cancelled")]
    Cancelled,
    /// The source of the bytes failed.
    #[error("{0}")]
    Io(io::Error),
}

impl Error {
    /// A fault of the input as a whole.
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// Whether the input is something else altogether, as a report or a picture beside the profiles is.
    pub fn is_no_profile(&self) -> bool {
        matches!(self, Self::UnknownFormat(_) | Self::Picture(_))
    }

    /// A fault at a place such as `line 12` or `sample 3`.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Invalid(format!("{place}: {cause}"))
    }
}

/// An [`Error`] that had to pass through [`io::Read`] comes out as itself.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() { io::Error::from(error).into() } else { Self::invalid(error) }
    }
}

/// Text from a profile, quoted for a message: short, and with no control characters.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String =
        text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// In the largest unit that gives a whole number, as the user would have typed it.
fn size(bytes: u64) -> String {
    [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|&(shift, _)| bytes > 0 && bytes.trailing_zeros() >= shift)
        .map_or_else(|| format!("{bytes} bytes"), |(shift, unit)| format!("{} {unit}", bytes >> shift))
}
