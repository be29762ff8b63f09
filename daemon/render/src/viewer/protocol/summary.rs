//! What is compared, and what the viewer can offer for it.

use flameline_analysis::{Basis, Matching, Metric, Normalize, Offer, Span};
use flameline_model::{Dimension, Warning};
use serde::Serialize;
use ts_rs::TS;

use super::FunctionKey;

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, rename = "ViewSummary")]
pub struct Summary {
    pub baseline: Option<SideSummary>,
    pub current: SideSummary,
    pub dimension: Dimension,
    pub value_type: String,
    pub value_types: Vec<Offer>,
    /// The test or benchmark that all views are narrowed to.
    pub case: Option<String>,
    /// The whole, whose key is empty, and each case that was recorded alone. Empty if none was.
    pub cases: Vec<Offer>,
    pub matching: Matching,
    /// Null until the user chooses: the table then goes by self weight, and colour by inclusive.
    pub basis: Option<Basis>,
    pub metric: Metric,
    /// What the baseline is scaled to, if anything.
    pub normalize: Option<Normalize>,
    pub headline: Option<String>,
    /// The functions that the headline names, in its order.
    pub named: Vec<Named>,
    pub warnings: Vec<Warning>,
    /// Why there are no stacks, if the command was only timed.
    pub unprofiled: Option<String>,
    /// What the timeline covers. Null when the profile has no timing.
    pub time: Option<Span>,
    /// The cost at which colour saturates, in per cent of the baseline's total.
    pub saturation: f64,
    /// The light and the dark fill of each slot. The last is for frames of no module.
    pub fills: Vec<(&'static str, &'static str)>,
    /// The heaviest modules, with their slots.
    pub modules: Vec<(String, u8)>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SideSummary {
    pub label: String,
    pub format: &'static str,
    pub runs: usize,
    pub total: f64,
    pub unattributed: f64,
    pub duration_ms: Option<f64>,
    /// Which threads count, in words. Null if there is only one.
    pub thread: Option<String>,
    pub threads: Vec<Offer>,
    /// Their indices.
    pub selected_threads: Vec<usize>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export, rename = "NamedFunction")]
pub struct Named {
    /// As the headline spells it.
    pub text: String,
    pub key: FunctionKey,
    pub row: u32,
}
