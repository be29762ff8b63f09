//! What the recorder saw when it ran a command with no profiler.
//!
//! Recordings and snapshots store these types, so their serialized form is kept for ever.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Case, ChangedCase, Proofs, Reasons};

/// All the timed runs of one side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observations {
    pub work: Work,
    /// False if the command ran none of the repository's code, as when it runs an installed copy.
    pub ran_own_code: bool,
    /// Why there are no profiles, if there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unprofiled: Option<String>,
    /// A sentence on why the runs may not show the change, as when the sides share packages that should differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blind_spot: Option<String>,
    /// What every run ended with.
    #[serde(default)]
    pub exit_code: i32,
    /// The tests and benchmarks of both sides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    /// The command was told to run its one case alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_narrowed: bool,
    /// Only the current side has these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<ChangedCase>,
    /// Only the current side has these too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proofs: Option<Proofs>,
    /// And these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Arc<Reasons>>,
    /// The other side's run at the same index belongs to the same pair.
    pub runs: Vec<Observation>,
}

/// One timed run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// It shared its cores with the other side's run, so its wall time says nothing.
    pub at_once: bool,
    #[serde(flatten)]
    pub usage: Usage,
    /// The milliseconds of each of the [`Observations::cases`], as on a machine with nothing else to do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Option<f64>>,
}

/// How much work a run does, which decides what its time can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// The same however long it takes.
    Fixed,
    /// The same, but in a window of fixed length. Only CPU time shows a cost.
    Window,
    /// As much as fits into a fixed time. No time shows a cost.
    Unknown,
}

/// What a command and all that it started used. What the system cannot tell is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// By the clock. For a server, that of its load.
    pub wall_ms: f64,
    pub cpu_ms: Option<f64>,
    /// For how long none of its threads could run. It does not grow when the machine is busy.
    pub waiting_ms: Option<f64>,
    /// For how long its threads would have worked on a machine with nothing else to do.
    pub working_ms: Option<f64>,
    pub peak_bytes: Option<f64>,
}

impl Observations {
    /// Of a command that ran the repository's code and succeeded.
    pub fn new(work: Work, runs: Vec<Observation>) -> Self {
        Self {
            work,
            ran_own_code: true,
            unprofiled: None,
            blind_spot: None,
            exit_code: 0,
            cases: Vec::new(),
            is_narrowed: false,
            changed: Vec::new(),
            proofs: None,
            reasons: None,
            runs,
        }
    }

    /// As many cores as the command uses alone. With more, each side of a pair at once could have one to itself.
    pub fn cores_for_pair(sides: &[Self; 2]) -> usize {
        let used = sides.iter().filter_map(|side| side.runs.first()?.usage.cores()).fold(1.0, f64::max);
        (used + 0.25) as usize
    }
}

impl Usage {
    /// The wall time, without the time that other programs kept it from a core.
    pub fn elapsed_ms(&self) -> f64 {
        self.waiting_ms.zip(self.working_ms).map_or(self.wall_ms, |(waiting, working)| waiting + working)
    }

    /// How many cores it kept busy while it worked.
    pub fn cores(&self) -> Option<f64> {
        Some(self.cpu_ms? / self.working_ms.filter(|&working| working > 0.0)?)
    }

    /// The usage of so many times the work.
    pub fn times(self, factor: f64) -> Self {
        let [cpu_ms, waiting_ms, working_ms] =
            [self.cpu_ms, self.waiting_ms, self.working_ms].map(|ms| Some(ms? * factor));
        Self { wall_ms: self.wall_ms * factor, cpu_ms, waiting_ms, working_ms, ..self }
    }

    /// The usage of this run and of one that follows it.
    pub fn then(self, next: Self) -> Self {
        let sum = |first: Option<f64>, second: Option<f64>| Some(first? + second?);
        Self {
            wall_ms: self.wall_ms + next.wall_ms,
            cpu_ms: sum(self.cpu_ms, next.cpu_ms),
            waiting_ms: sum(self.waiting_ms, next.waiting_ms),
            working_ms: sum(self.working_ms, next.working_ms),
            peak_bytes: self.peak_bytes.zip(next.peak_bytes).map(|(first, second)| first.max(second)),
        }
    }
}
