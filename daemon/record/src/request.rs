//! What a caller asks of the recorder, and how it hears of the work.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use flameline_analysis::Difference;
use flameline_blame::Answer;

/// Compares the two sides in a recording's folder as the user's report will, to tell whether the runs are enough.
pub type Compare<'a> = dyn Fn(&Path, Compared) -> Result<Arc<Answer>, String> + 'a;

/// Which runs of a recording are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compared {
    Profiles,
    /// Whole, whatever the user's report leaves out.
    Allocations,
}

/// What to record. Start from [`Request::new`] and change what differs.
#[derive(Clone, Debug)]
pub struct Request {
    /// Any `NAME=value` assignments, the program and its arguments. A single word that names no file is split
    /// as a shell would.
    pub command: Vec<String>,
    /// The absolute folder that the command runs in.
    pub folder: PathBuf,
    /// One of [`profiler_names`](crate::profiler_names). When absent, it is told from what the command runs.
    pub profiler: Option<String>,
    /// Shell text, run once in each side's folder.
    pub build: Option<String>,
    /// A git revision. The baseline is where HEAD left it.
    pub against: Option<String>,
    /// The baseline is that revision itself.
    pub no_merge_base: bool,
    /// Profiled runs of each side. When absent, one side has one, and two have as many as the answer needs.
    pub runs: Option<NonZeroUsize>,
    /// The folder that receives `current/` and `baseline/`. When absent, it is where commands with no sides look.
    pub out: Option<PathBuf>,
    /// Each run is ended after this long.
    pub duration: Option<Duration>,
    /// Shell text that gives a server its work. Each run is ended when this has.
    pub load: Option<String>,
    /// Half the width of the interval to reach, in per cent of the baseline's time.
    pub precision: Option<f64>,
    /// For how long two sides may be measured.
    pub budget: Option<Duration>,
    /// Never run the sides at once.
    pub in_turns: bool,
    /// Of two sides, measure only the test or benchmark whose name holds this.
    pub case: Option<String>,
    /// Whether to prove a rise by undoing hunks. When absent, that is done if half-undone code can reach no real data.
    pub proof: Option<bool>,
}

impl Request {
    pub fn new(command: Vec<String>, folder: PathBuf) -> Self {
        Self {
            command,
            folder,
            profiler: None,
            build: None,
            against: None,
            no_merge_base: false,
            runs: None,
            out: None,
            duration: None,
            load: None,
            precision: None,
            budget: None,
            in_turns: false,
            case: None,
            proof: None,
        }
    }

    /// Whether the runs are ended from outside, by a load or by the clock.
    pub(crate) fn is_server(&self) -> bool {
        self.load.is_some() || self.duration.is_some()
    }

    /// By default 1.5, or a tenth of the cost if that is more.
    pub(crate) fn precision_for(&self, whole: &Difference) -> f64 {
        self.precision.unwrap_or((whole.cost.percent.abs() / 10.0).max(1.5))
    }
}

/// The folders of runs that a recording wrote. Relative ones start at the request's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    pub baseline: Option<PathBuf>,
    pub current: PathBuf,
    /// The profiles of each side.
    pub runs: usize,
}

/// Whoever waits for a recording.
pub trait Observer: Send + Sync {
    /// A step begins, after `done` of `total`. The total grows when runs are added.
    fn step(&self, done: usize, total: usize, message: &str);
    /// Something the user should know that is no failure.
    fn note(&self, message: &str);
    /// The answer's headline as far as it is known, while its counts or its proof are still to come.
    fn first_answer(&self, _headline: &str) {}
    /// One line that the command or the build wrote, with its line ending.
    fn output(&self, line: &[u8]);
    /// Whether to stop and keep nothing. Asked many times a second.
    fn is_cancelled(&self) -> bool;
    /// Whether to stop and keep what there is: the run of a single side, or the finished pairs of two.
    fn is_interrupted(&self) -> bool {
        false
    }
}

/// Keeps back what a build or a run prints, and cancels it at a deadline.
pub(crate) struct Quiet {
    observer: Arc<dyn Observer>,
    deadline: Option<Instant>,
}

impl Quiet {
    pub fn of(observer: &Arc<dyn Observer>, deadline: Option<Instant>) -> Arc<dyn Observer> {
        Arc::new(Self { observer: observer.clone(), deadline })
    }
}

impl Observer for Quiet {
    fn step(&self, _: usize, _: usize, _: &str) {}

    fn note(&self, _: &str) {}

    fn output(&self, _: &[u8]) {}

    fn is_cancelled(&self) -> bool {
        self.observer.is_cancelled() || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn is_interrupted(&self) -> bool {
        self.observer.is_interrupted()
    }
}
