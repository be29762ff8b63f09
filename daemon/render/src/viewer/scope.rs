//! Each function's weights in what a scene takes in, so that the table and the details agree with the graph.

use std::sync::Arc;

use flameline_analysis::{Basis, CallTree, RowId, Span, TreeOptions, Weights};

use super::Viewer;
use super::cache::Cache;

/// By span, and by whether only the user's code is shown.
pub type Scopes = Cache<(Option<Span>, bool), Scope>;

pub struct Scope {
    /// What shares are of.
    pub totals: Weights,
    /// A span is a stretch of the current side's time, and has no baseline.
    pub is_compared: bool,
    /// Whether it is less than the whole comparison.
    pub is_narrowed: bool,
    /// By row: self, and inclusive.
    weights: Vec<[Weights; 2]>,
}

impl Scope {
    pub fn weights(&self, row: RowId, basis: Basis) -> Weights {
        self.weights[row.index()][usize::from(basis == Basis::Inclusive)]
    }

    pub fn has(&self, row: RowId) -> bool {
        !self.is_narrowed || self.weights(row, Basis::Inclusive).combined() > 0.0
    }
}

impl Viewer {
    pub(super) fn scope(&self, span: Option<Span>, only_my_code: bool) -> Arc<Scope> {
        let comparison = &self.functions.comparison;
        let span = span.filter(|_| comparison.current().runs()[0].has_timing());
        self.scopes.get((span, only_my_code), || {
            let is_narrowed = span.is_some() || only_my_code;
            let (totals, weights) = if is_narrowed {
                let keep = only_my_code.then(|| self.functions.in_workspace().clone());
                let tree =
                    CallTree::new(comparison.clone(), &TreeOptions { span, keep, ..TreeOptions::default() });
                (tree.totals, tree.functions())
            } else {
                (
                    comparison.totals,
                    comparison.rows().iter().map(|row| [row.self_weight, row.inclusive]).collect(),
                )
            };
            Scope {
                totals,
                is_compared: comparison.baseline().is_some() && span.is_none(),
                is_narrowed,
                weights,
            }
        })
    }
}
