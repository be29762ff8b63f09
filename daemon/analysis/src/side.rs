//! The baseline or the current half of a comparison.

use std::sync::Arc;

use flameline_model::{Dimension, Observations};
use rayon::prelude::*;

use crate::weights::settle;
use crate::{Error, Run, Which};

/// What the recorder noted of a run. What it could not tell is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunTimes {
    /// The other side's run of the same turn was taken right before or after it.
    pub turn: usize,
    pub wall_ms: f64,
    /// The CPU time that the profile stands for.
    pub cpu_ms: Option<f64>,
    /// That of the command and all that it started, sampled or not.
    pub all_cpu_ms: Option<f64>,
    /// For how long none of its threads could run.
    pub waiting_ms: Option<f64>,
}

/// One or more runs of one dimension. Its weights are the mean of its runs'.
#[derive(Clone, Debug)]
pub struct Side {
    /// What the user called it: a path, a folder, a glob or a URL.
    pub label: String,
    runs: Vec<Arc<Run>>,
    /// What names the recording, and the times of each run.
    recording: Option<(String, Vec<RunTimes>)>,
    /// The same recording's runs with no profiler.
    observations: Option<Arc<Observations>>,
    /// Its runs have been scaled to the time that those took.
    pub(crate) is_fitted: bool,
}

impl Side {
    pub fn new(label: impl Into<String>, runs: Vec<Arc<Run>>) -> Result<Self, Error> {
        let label = label.into();
        let Some(first) = runs.first() else { return Err(Error::NoRuns { side: label }) };
        runs.iter().try_for_each(|run| same_dimension(first, run))?;
        Ok(Self { label, runs, recording: None, observations: None, is_fitted: false })
    }

    /// `times` has an entry for each run. Two sides of one `recording` were taken in turns.
    pub fn recorded(self, recording: impl Into<String>, times: Vec<RunTimes>) -> Self {
        assert_eq!(times.len(), self.runs.len());
        Self { recording: Some((recording.into(), times)), ..self }
    }

    /// Gives a [recorded](Self::recorded) side the runs that were timed with no profiler.
    pub fn timed(self, observations: Option<Arc<Observations>>) -> Self {
        Self { observations, ..self }
    }

    /// The timed runs of this side and of `current`, if they were made in pairs.
    pub(crate) fn observations_with<'a>(&'a self, current: &'a Self) -> Option<[&'a Observations; 2]> {
        let name = |side: &'a Self| side.recording.as_ref().map(|(name, _)| name);
        let both = [self.observations.as_deref()?, current.observations.as_deref()?];
        // A side that is compared with itself has no pairs.
        (name(self)? == name(current)? && both[0] != both[1]).then_some(both)
    }

    /// The same side with runs that were scaled to its measured time.
    pub(crate) fn fitted(&self, runs: Vec<Arc<Run>>) -> Self {
        Self { runs, is_fitted: true, ..self.clone() }
    }

    /// The same side with filtered runs, which the recorder's CPU and waiting times do not describe.
    pub(crate) fn part(&self, runs: Vec<Arc<Run>>) -> Self {
        let mut part = Self { runs, ..self.clone() };
        let times = part.recording.iter_mut().flat_map(|(_, times)| times);
        times.for_each(|run| (run.cpu_ms, run.waiting_ms) = (None, None));
        part
    }

    pub(crate) fn times(&self) -> Option<&[RunTimes]> {
        self.recording.as_ref().map(|(_, times)| &times[..])
    }

    /// Whether each run has its partner at the same index of the other side.
    pub(crate) fn took_turns_with(&self, other: &Self) -> bool {
        self.recording.as_ref().zip(other.recording.as_ref()).is_some_and(|((ours, a), (theirs, b))| {
            ours == theirs && a.iter().map(|run| run.turn).eq(b.iter().map(|run| run.turn))
        })
    }

    /// Never empty.
    pub fn runs(&self) -> &[Arc<Run>] {
        &self.runs
    }

    pub fn dimension(&self) -> Dimension {
        self.runs[0].dimension
    }

    /// As recorded. [`Numbers::totals`](crate::Numbers::totals) has it after normalizing.
    pub fn total(&self) -> f64 {
        self.mean(self.runs.iter().map(|run| run.total).sum())
    }

    /// As recorded.
    pub fn unattributed(&self) -> f64 {
        self.mean(self.runs.iter().map(|run| run.unattributed).sum())
    }

    /// What a filter left out of [`Self::total`].
    pub fn left_out(&self) -> f64 {
        self.mean(self.runs.iter().map(|run| run.left_out).sum())
    }

    pub fn has_stacks(&self) -> bool {
        self.runs.iter().any(|run| run.tree.nodes.iter().skip(1).any(|node| node.inclusive > 0.0))
    }

    /// Known when every run's is.
    pub fn duration_ms(&self) -> Option<f64> {
        Some(self.mean(self.runs.iter().map(|run| run.duration_ms()).sum::<Option<f64>>()?))
    }

    /// Turns a sum over the runs into their mean.
    pub(crate) fn mean(&self, sum: f64) -> f64 {
        if self.runs.len() == 1 { sum } else { settle(sum / self.runs.len() as f64) }
    }
}

fn same_dimension(first: &Run, second: &Run) -> Result<(), Error> {
    if first.dimension == second.dimension {
        return Ok(());
    }
    Err(Error::Dimensions {
        first: first.label.clone(),
        first_dimension: first.dimension,
        second: second.label.clone(),
        second_dimension: second.dimension,
    })
}

/// Both sides, or the current one alone.
#[derive(Clone, Debug)]
pub(crate) struct Sides {
    pub baseline: Option<Side>,
    pub current: Side,
}

impl Sides {
    pub fn new(baseline: Option<Side>, current: Side) -> Result<Self, Error> {
        baseline.iter().try_for_each(|baseline| same_dimension(&baseline.runs[0], &current.runs[0]))?;
        Ok(Self { baseline, current })
    }

    pub fn get(&self, which: Which) -> Option<&Side> {
        match which {
            Which::Baseline => self.baseline.as_ref(),
            Which::Current => Some(&self.current),
        }
    }

    /// Empty for a baseline that is not there.
    pub fn runs(&self, which: Which) -> &[Arc<Run>] {
        self.get(which).map_or(&[], Side::runs)
    }

    /// Every run with its side and its index there, the baseline's first.
    pub fn all_runs(&self) -> impl Iterator<Item = (Which, usize, &Arc<Run>)> {
        let of = |which| self.runs(which).iter().enumerate().map(move |(index, run)| (which, index, run));
        of(Which::Baseline).chain(of(Which::Current))
    }

    /// What `work` makes of each run, by side. All runs of both sides share the cores.
    pub fn map_runs<T: Send>(&self, work: impl Fn(Which, usize, &Run) -> T + Sync) -> [Vec<T>; 2] {
        let of = |side| self.runs(side).par_iter().enumerate().map(|(at, run)| work(side, at, run)).collect();
        rayon::join(|| of(Which::Baseline), || of(Which::Current)).into()
    }
}
