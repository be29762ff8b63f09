//! The baseline or the current half of a comparison.

use std::sync::Arc;

use flameline_model::Dimension;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::weights::settle;
use crate::{Error, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Which {
    Baseline,
    Current,
}

/// One or more runs of one dimension. Its weights are the mean of its runs'.
#[derive(Clone, Debug)]
pub struct Side {
    /// What the user called it: a path, a folder, a glob or a URL.
    pub label: String,
    runs: Vec<Arc<Run>>,
}

impl Side {
    pub fn new(label: impl Into<String>, runs: Vec<Arc<Run>>) -> Result<Self, Error> {
        let label = label.into();
        let Some(first) = runs.first() else { return Err(Error::NoRuns { side: label }) };
        runs.iter().try_for_each(|run| same_dimension(first, run))?;
        Ok(Self { label, runs })
    }

    /// Never empty.
    pub fn runs(&self) -> &[Arc<Run>] {
        &self.runs
    }

    pub fn dimension(&self) -> Dimension {
        self.runs[0].dimension
    }

    /// As recorded. [`Comparison::totals`](crate::Comparison::totals) has it after normalizing.
    pub fn total(&self) -> f64 {
        self.mean(self.runs.iter().map(|run| run.total).sum())
    }

    /// As recorded.
    pub fn unattributed(&self) -> f64 {
        self.mean(self.runs.iter().map(|run| run.unattributed).sum())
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

pub(crate) fn same_dimension(first: &Run, second: &Run) -> Result<(), Error> {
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
}
