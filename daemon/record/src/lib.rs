//! Runs a command under its ecosystem's profiler, at one revision or two.
//!
//! Three things hold however a recording ends: no process that it started is left running, no git worktree
//! is left registered, and earlier results are replaced only by complete new ones. Each is the `Drop` of one
//! type: `Child`, `Worktree` and `Results`.

mod activity;
mod bisect;
mod builds;
mod command;
mod dependencies;
mod error;
mod own_code;
mod process;
mod profilers;
mod recorder;
mod results;
mod run;
mod settle;
mod side;
mod sources;
mod take;
mod worktree;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use flameline_analysis::Comparison;

pub use bisect::{Bisected, Bisection, Commit, Finding, bisect};
pub use builds::act_as_runner;
pub use error::Error;
pub use profilers::Profiler;
pub use recorder::record;

/// Compares the two sides in a recording's folder as the user's report will, to tell whether the runs are enough.
pub type Compare<'a> = dyn Fn(&Path) -> Result<Arc<Comparison>, String> + 'a;

/// What to record. Start from [`Request::new`] and change what differs.
#[derive(Clone, Debug)]
pub struct Request {
    /// Any `NAME=value` assignments, the program and its arguments. A single word that names no file is split
    /// as a shell would.
    pub command: Vec<String>,
    /// The absolute folder that the command runs in.
    pub folder: PathBuf,
    /// Told from what the command runs when absent.
    pub profiler: Option<Profiler>,
    /// Shell text, run once in each side's folder.
    pub build: Option<String>,
    /// The git revision to record as the baseline.
    pub against: Option<String>,
    /// Runs of each side. When absent, one side has one, and two have as many as the answer needs.
    pub runs: Option<NonZeroUsize>,
    /// The folder that receives `current/` and `baseline/`. When absent, it is where commands with no sides look.
    pub out: Option<PathBuf>,
    /// Each run is ended after this long.
    pub duration: Option<Duration>,
    /// Shell text that gives a server its work. Each run is ended when this has.
    pub load: Option<String>,
}

impl Request {
    pub fn new(command: Vec<String>, folder: PathBuf) -> Self {
        Self {
            command,
            folder,
            profiler: None,
            build: None,
            against: None,
            runs: None,
            out: None,
            duration: None,
            load: None,
        }
    }
}

/// The folders of runs that a recording wrote. Relative ones start at the request's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    pub baseline: Option<PathBuf>,
    pub current: PathBuf,
    /// Of each side.
    pub runs: usize,
}

/// Whoever waits for a recording.
pub trait Observer: Send + Sync {
    /// A step begins, after `done` of `total`. The total grows when runs are added.
    fn step(&self, done: usize, total: usize, message: &str);
    /// Something the user should know that is no failure.
    fn note(&self, message: &str);
    /// One line that the command or the build wrote, with its line ending.
    fn output(&self, line: &[u8]);
    /// Whether to stop and keep nothing. Asked many times a second.
    fn is_cancelled(&self) -> bool;
    /// Whether to end the program and keep its run. Half a comparison is of no use, so that is cancelled.
    fn is_interrupted(&self) -> bool {
        false
    }
}
