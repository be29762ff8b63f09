//! A thread's samples, as columns.

use crate::{LabelSetId, StackId, Unit, Warning};

/// One thread of a recording, or one profile of a speedscope file.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub name: String,
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    pub recording: Recording,
    /// Each sample's stack. Idle time and gaps between events have [`StackId::EMPTY`].
    pub stacks: Vec<StackId>,
    /// One per value type, each as long as `stacks`. Threads may differ in which they have.
    pub columns: Vec<Column>,
    /// Each sample's labels. Empty if no sample has any.
    pub labels: Vec<LabelSetId>,
    pub timing: Timing,
    /// Shown when the thread is selected.
    pub warnings: Vec<Warning>,
    /// The place and the rule that its samples break. Raised when the thread is selected.
    pub fault: Option<String>,
}

impl Thread {
    pub fn column(&self, value_type: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.value_type == value_type)
    }

    /// A row of [`Profile::label_sets`](crate::Profile::label_sets).
    #[inline]
    pub fn label_set(&self, sample: usize) -> LabelSetId {
        self.labels.get(sample).copied().unwrap_or(LabelSetId::EMPTY)
    }

    /// Gives the last sample its labels. Until one has any, none are stored.
    #[inline]
    pub fn label_last(&mut self, labels: LabelSetId) {
        if labels != LabelSetId::EMPTY || !self.labels.is_empty() {
            self.labels.resize(self.stacks.len() - 1, LabelSetId::EMPTY);
            self.labels.push(labels);
        }
    }
}

/// How the weights were measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Sampled,
    /// Each "sample" is the interval between two events.
    Evented,
}

/// The weights of one value type.
#[derive(Clone, Debug)]
pub struct Column {
    /// What `--weight` calls it, such as `cpu` or `alloc_space`.
    pub value_type: String,
    pub unit: Unit,
    /// Finite and never negative. A sample of another value type has 0.
    pub weights: Vec<f64>,
    pub counts: Counts,
}

/// How many samples the profiler took, which tells how far chance can move a share.
#[derive(Clone, Debug, PartialEq)]
pub enum Counts {
    /// Events, cProfile's totals, folded time.
    Unknown,
    /// Each row is a single sample.
    OnePerRow,
    /// Rows are merged samples, and the weights are their counts.
    Weights,
    /// Rows are merged samples, and the format gave each row's count.
    Given(Vec<f64>),
}

/// When samples happened, in milliseconds on an axis that all threads and metrics of a profile share.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Timing {
    /// The samples are in no order.
    #[default]
    Unknown,
    /// Each sample starts when the one before it ends, and lasts for its weight in the first column,
    /// which is a time.
    Consecutive { start_ms: f64 },
    /// Each sample's start, never decreasing.
    At(Vec<f64>),
}
