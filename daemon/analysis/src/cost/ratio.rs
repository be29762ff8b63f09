//! The ratio between the sides of a quantity that each run has.

use flameline_stats::Effect;

use crate::{Series, Which};

/// Two quantities agree within this many standard errors.
pub(super) const AGREEING_ERRORS: f64 = 2.5;

/// The logarithm of what the current weights are divided by.
pub(super) type Factor = Effect;

/// The logarithm of the current side's mean over the baseline's, with the variance between runs.
pub(super) fn log_ratio(series: &Series) -> Factor {
    let [baseline, current] = Which::BOTH.map(|side| {
        let mean = series.mean(side).max(f64::MIN_POSITIVE);
        Vec::from_iter(series.of(side).iter().map(|value| (value / mean).max(1e-3).ln()))
    });
    let estimate = (series.mean(Which::Current) / series.mean(Which::Baseline)).ln();
    Factor { estimate, ..Effect::between(&baseline, &current) }
}

/// Whether the runs were cut off after a fixed time: their totals differ far less than their parts, which `moved`
/// by this fraction of the whole. For a fixed amount of work that would be a coincidence.
pub(super) fn stays_put(totals: Factor, moved: f64) -> bool {
    AGREEING_ERRORS * totals.estimate.hypot(totals.variance.error()) < moved
}
