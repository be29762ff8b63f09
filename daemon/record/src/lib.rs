//! Runs a command under its ecosystem's profiler, at one revision or two.
//!
//! Three things hold however a recording ends: no process that it started is left running, no git worktree
//! is left registered, and earlier results are replaced only by complete new ones. Each is the `Drop` of one
//! type: `Child`, `Worktree` and `Results`.

mod command;
mod dependencies;
mod error;
mod process;
mod profilers;
mod results;
mod session;
mod worktree;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use error::Error;
pub use profilers::Profiler;
pub use session::record;

/// What to record.
#[derive(Clone, Debug)]
pub struct Request {
    /// Any `NAME=value` assignments, the program and its arguments. A single word that names no file is split
    /// as a shell would.
    pub command: Vec<String>,
    /// The absolute folder that the command runs in.
    pub folder: PathBuf,
    /// Told from the command when absent.
    pub profiler: Option<Profiler>,
    /// Shell text, run once in each side's folder.
    pub build: Option<String>,
    /// The git revision to record as the baseline.
    pub against: Option<String>,
    /// Runs of each side.
    pub runs: NonZeroUsize,
    /// The folder that receives `current/` and `baseline/`.
    pub out: PathBuf,
}

/// The folders of runs that a recording wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    pub baseline: Option<PathBuf>,
    pub current: PathBuf,
}

/// Whoever waits for a recording.
pub trait Observer: Send + Sync {
    /// A step begins, after `done` of `total`.
    fn step(&self, done: usize, total: usize, message: &str);
    /// Something the user should know that is no failure.
    fn note(&self, message: &str);
    /// One line that the command or the build wrote, with its line ending.
    fn output(&self, line: &[u8]);
    /// Asked many times a second.
    fn is_cancelled(&self) -> bool;
}
