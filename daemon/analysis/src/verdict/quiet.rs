//! The one rule for which changes are drawn quietly, in hints, graphs, tables and the terminal.

use super::Verdict;
use super::decide::ratio;
use crate::{Basis, Comparison, Metric, RowId, Weights};

/// Without a verdict, a weight that moved by under 2% did not move.
const LEAST_WEIGHT_RATIO: f64 = 1.02;
/// A call path of a function that changed is loud only if it changed by 5% itself.
const LEAST_PATH_RATIO: f64 = 1.05;

impl Comparison {
    /// Whether the row's delta under `metric` says nothing true of the function: it is noise, or it points
    /// the other way than the function went. Never so without a baseline.
    pub fn is_quiet(&self, row: RowId, basis: Basis, metric: Metric) -> bool {
        let weights = self.row(row).weights(basis);
        match self.verdict(row, basis) {
            Verdict::Unknown => self.is_quiet_unjudged(row, weights, metric),
            Verdict::Noise => true,
            Verdict::Increased => self.contradicts(1.0, weights, metric),
            Verdict::Decreased => self.contradicts(-1.0, weights, metric),
        }
    }

    /// The same for one call path that ends in the row's function, given the path's inclusive weights.
    pub fn is_node_quiet(&self, row: RowId, baseline: f64, current: f64, metric: Metric) -> bool {
        self.is_path_quiet(row, Basis::Inclusive, Weights { baseline, current }, metric)
    }

    /// The same for a call path's weights under either basis.
    pub fn is_path_quiet(&self, row: RowId, basis: Basis, weights: Weights, metric: Metric) -> bool {
        match self.verdict(row, basis) {
            Verdict::Unknown => self.is_quiet_unjudged(row, weights, metric),
            Verdict::Noise => true,
            Verdict::Increased | Verdict::Decreased => {
                let own = self.corrected(row, weights);
                !moved_by(own, LEAST_PATH_RATIO) || self.contradicts(own.delta(), weights, metric)
            }
        }
    }

    fn is_quiet_unjudged(&self, row: RowId, weights: Weights, metric: Metric) -> bool {
        if metric == Metric::Share && self.share_was_cleared(row) {
            return true;
        }
        self.baseline().is_some()
            && (!moved_by(weights, LEAST_WEIGHT_RATIO) || self.contradicts(weights.delta(), weights, metric))
    }

    /// Whether the displayed delta is unavailable, or has the other sign than `direction`.
    fn contradicts(&self, direction: f64, weights: Weights, metric: Metric) -> bool {
        weights.change(metric, self.totals).is_none_or(|shown| shown * direction < 0.0)
    }
}

fn moved_by(weights: Weights, least_ratio: f64) -> bool {
    weights.combined() > 0.0 && ratio(weights) >= least_ratio
}
