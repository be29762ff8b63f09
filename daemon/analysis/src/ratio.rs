//! From the ratio that pairs of runs show to a cost with its interval.

use flameline_model::{Observation, Observations};
use flameline_stats::Effect;

use crate::{ConfidenceInterval, Cost, Difference, Verdict, Weights};

/// The baseline's and the current side's run of each pair that ran at once, or of each that ran in turns.
pub(crate) fn pairs(
    [baseline, current]: [&Observations; 2],
    at_once: bool,
) -> impl Iterator<Item = [&Observation; 2]> {
    baseline.runs.iter().zip(&current.runs).filter(move |(run, _)| run.at_once == at_once).map(Into::into)
}

/// Levels that have this ratio exactly, so that no figure contradicts the cost. Their geometric mean stays.
pub(crate) fn centred(levels: Weights, log_ratio: f64) -> Weights {
    let (middle, half) = ((levels.baseline * levels.current).sqrt(), (log_ratio / 2.0).exp());
    Weights { baseline: middle / half, current: middle * half }
}

impl Difference {
    /// `effect` is the logarithm of a ratio, from this many pairs. Under three give no interval and no verdict.
    pub(crate) fn of_ratio(levels: Weights, effect: Effect, pairs: usize, least_margin: f64) -> Self {
        let margin = effect.variance.stopping_margin().hypot(least_margin);
        let percent = |log: f64| 100.0 * log.exp_m1();
        let interval = ConfidenceInterval {
            low: percent(effect.estimate - margin),
            high: percent(effect.estimate + margin),
        };
        let interval = Some(interval).filter(|interval| pairs >= 3 && interval.high.is_finite());
        let stands_out = interval.is_some() && effect.estimate.abs() > margin;
        let verdict = interval.map_or(Verdict::Unknown, |_| Verdict::of(effect.estimate, stands_out));
        let cost = Cost { percent: percent(effect.estimate), interval, verdict };
        Self { cost, weights: centred(levels, effect.estimate), stands_out }
    }
}
