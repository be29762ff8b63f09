//! Everything that a user can choose about a comparison.

use flameline_model::Unit;
use serde::{Deserialize, Serialize};

use crate::{Basis, Filter, Matching, Metric, Normalize};

/// How two sides are read and compared. A snapshot stores these, so the serialized form is kept for ever.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Choices {
    #[serde(rename = "match")]
    pub matching: Option<Matching>,
    pub basis: Option<Basis>,
    pub metric: Option<Metric>,
    /// An index, a name or `all`.
    pub thread: Option<String>,
    pub baseline_thread: Option<String>,
    pub weight: Option<String>,
    /// A test or a benchmark of a recording, by a part of its name.
    pub case: Option<String>,
    pub unit: Option<Unit>,
    pub normalize: Option<Normalize>,
    #[serde(flatten)]
    pub filter: Filter,
}

impl Choices {
    /// These choices, with `lower`'s for those that were not made.
    pub fn over(&self, lower: &Self) -> Self {
        Self {
            matching: self.matching.or(lower.matching),
            basis: self.basis.or(lower.basis),
            metric: self.metric.or(lower.metric),
            thread: self.thread.clone().or_else(|| lower.thread.clone()),
            baseline_thread: self.baseline_thread.clone().or_else(|| lower.baseline_thread.clone()),
            weight: self.weight.clone().or_else(|| lower.weight.clone()),
            case: self.case.clone().or_else(|| lower.case.clone()),
            unit: self.unit.or(lower.unit),
            normalize: self.normalize.or(lower.normalize),
            filter: self.filter.over(&lower.filter),
        }
    }
}
