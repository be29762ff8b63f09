//! Reports: text for a terminal, JSON for scripts, CSV for spreadsheets.

pub mod blame;
pub mod check;
pub mod csv;
pub mod info;
pub mod json;
mod markdown;
mod number;
mod table;
pub mod text;

use flameline_analysis::{Basis, Comparison, Metric, Neighbour, Relation, RowId, Weights};
use serde::Serialize;

pub use number::Number;

/// A comparison, and the order of its rows.
#[derive(Clone, Copy, Debug)]
pub struct Ranking<'a> {
    pub comparison: &'a Comparison,
    pub basis: Basis,
    pub metric: Metric,
}

/// The direct callers or callees of the functions whose name matched.
#[derive(Clone, Debug)]
pub struct Neighbours<'a> {
    comparison: &'a Comparison,
    relation: Relation,
    /// Heaviest first.
    matched: Vec<RowId>,
    /// The inclusive weight of `matched`, each stack counted once.
    matched_weight: Weights,
    neighbours: Vec<Neighbour>,
}

/// The SHA-256 of a side, and of each of its runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hashes {
    pub sha256: String,
    pub inputs: Vec<InputHash>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InputHash {
    pub path: String,
    pub sha256: String,
}

impl Ranking<'_> {
    fn rows(&self) -> Vec<RowId> {
        self.comparison.ranked(self.basis, self.metric)
    }
}

impl<'a> Neighbours<'a> {
    /// `is_matched` is indexed by row. `None` if no row is.
    pub fn new(comparison: &'a Comparison, is_matched: &[bool], relation: Relation) -> Option<Self> {
        let mut matched = comparison.ranked(Basis::Inclusive, Metric::Absolute);
        matched.retain(|row| is_matched[row.index()]);
        (!matched.is_empty()).then(|| Self {
            comparison,
            relation,
            matched,
            matched_weight: comparison.inclusive_of(is_matched),
            neighbours: comparison.neighbours(is_matched, relation),
        })
    }
}
