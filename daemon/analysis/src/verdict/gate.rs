//! The gate: whether anything grew by more than the user allows.

use serde::Serialize;

use super::{Evidence, Verdict};
use crate::{Basis, Comparison, Metric, Normalize, RowId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// For any one function: in percentage points, or under the absolute metric in per cent of the
    /// baseline's total.
    pub max_increase: Option<f64>,
    /// For the total, in per cent.
    pub max_total_increase: Option<f64>,
    pub basis: Basis,
    pub metric: Metric,
}

/// Everything that is over its limit, whether or not it counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub limits: Limits,
    /// Regressions first, then the largest increase first.
    pub functions: Vec<(RowId, Excess)>,
    pub total: Option<Excess>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Excess {
    /// In the unit of its limit.
    pub increase: f64,
    pub finding: Finding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// Beyond noise. It fails the gate.
    Regression,
    /// Noise cannot be judged, so the limit alone decides. It fails the gate.
    Unjudged,
    /// Chance explains it.
    Noise,
    /// It is over the limit only because other functions, or the machine's speed, changed.
    OthersChanged,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GateError {
    #[error("there is no baseline to check against")]
    NoBaseline,
    #[error("{0} has no samples, so there is nothing to check")]
    Empty(String),
    #[error("too few samples to check: {}, and 100 a side are needed; record for longer, or more runs", .0.summary())]
    FewSamples(Evidence),
    #[error(
        "--normalize total makes the totals equal, so --max-total-increase could never fail; drop one of them"
    )]
    EqualTotals,
}

impl Finding {
    pub fn fails(self) -> bool {
        matches!(self, Self::Regression | Self::Unjudged)
    }
}

impl Gate {
    pub fn passes(&self) -> bool {
        let mut excesses = self.functions.iter().map(|(_, excess)| excess).chain(&self.total);
        excesses.all(|excess| !excess.finding.fails())
    }
}

impl Comparison {
    pub fn gate(&self, limits: Limits) -> Result<Gate, GateError> {
        let baseline = self.baseline().ok_or(GateError::NoBaseline)?;
        if let Some(side) = [baseline, self.current()].into_iter().find(|side| side.total() == 0.0) {
            return Err(GateError::Empty(side.label.clone()));
        }
        if limits.max_total_increase.is_some() && self.options.normalize == Some(Normalize::Total) {
            return Err(GateError::EqualTotals);
        }
        if self.evidence().has_few_samples() {
            return Err(GateError::FewSamples(self.evidence()));
        }
        let mut functions: Vec<_> =
            self.row_ids().filter_map(|row| Some((row, self.excess(row, limits)?))).collect();
        functions.sort_unstable_by(|(a_row, a), (b_row, b)| {
            let by_finding = b.finding.fails().cmp(&a.finding.fails());
            by_finding
                .then(b.increase.total_cmp(&a.increase))
                .then_with(|| self.compare_identities(*a_row, *b_row))
        });
        Ok(Gate { limits, functions, total: self.total_excess(limits) })
    }

    fn excess(&self, row: RowId, limits: Limits) -> Option<Excess> {
        let (limit, weights) = (limits.max_increase?, self.row(row).weights(limits.basis));
        let increase = match limits.metric {
            Metric::Share => weights.share_delta(self.totals)?,
            Metric::Absolute => 100.0 * weights.delta() / self.totals.baseline,
        };
        if !exceeds(increase, limit) {
            return None;
        }
        let grew_itself = exceeds(self.corrected(row, weights).delta(), limit);
        let finding = match (self.verdict(row, limits.basis), limits.metric) {
            (Verdict::Unknown, Metric::Absolute) => Finding::Unjudged,
            (Verdict::Increased, Metric::Absolute) => Finding::Regression,
            _ if !grew_itself => Finding::OthersChanged,
            (Verdict::Unknown, _) if self.share_was_cleared(row) => Finding::Noise,
            (Verdict::Unknown, _) => Finding::Unjudged,
            (Verdict::Increased, _) => Finding::Regression,
            (Verdict::Noise | Verdict::Decreased, _) => Finding::Noise,
        };
        Some(Excess { increase, finding })
    }

    fn total_excess(&self, limits: Limits) -> Option<Excess> {
        let increase = self.totals.delta_percent()?;
        let finding = match self.total_judgement().verdict {
            Verdict::Increased => Finding::Regression,
            Verdict::Unknown => Finding::Unjudged,
            Verdict::Noise | Verdict::Decreased => Finding::Noise,
        };
        exceeds(increase, limits.max_total_increase?).then_some(Excess { increase, finding })
    }
}

/// Exactly at the limit passes, however the rounding falls.
fn exceeds(increase: f64, limit: f64) -> bool {
    increase > limit + 1e-9
}
