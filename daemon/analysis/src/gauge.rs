//! Reads from pairs of runs how much of a rise an experiment took back.
//!
//! An experiment's pair has another version of the code in the baseline's place. The pairs that showed the rise tell
//! how much a pair varies, so that one or two more are often enough to tell all of it from none.

use flameline_model::{Observation, Observations, Work};
use flameline_stats::{Effect, Variance, mean, pooled_variance};

use crate::Measured;

/// CPU time stands for the wall time unless more than this part of the change is in waiting.
const MOST_WAITING: f64 = 0.2;
/// What more pairs do not average away, as the standard error of a logarithm.
const LEAST_ERROR: f64 = 0.002;

/// The other version's run, and the current side's.
pub type Pair = [Observation; 2];

/// What is read from a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Quantity {
    Elapsed,
    Cpu,
    PeakMemory,
    /// The sum of some cases' times: each one's index, and its rounds.
    Cases(Vec<(usize, f64)>),
}

pub struct Gauge {
    quantity: Quantity,
    /// Whether its pairs share their cores. `None` takes any pair.
    pub at_once: Option<bool>,
    /// The logarithms of the baseline over the current side.
    reference: Vec<f64>,
}

impl Quantity {
    /// What shows the change in the whole's time, and whether pairs at once can show it.
    pub fn of_time(measured: &Measured) -> (Self, bool) {
        let waited = measured.waiting.0.delta() / measured.whole().weights.delta();
        let is_work = measured.cores.is_none() && waited.abs() < MOST_WAITING;
        match measured.cpu.filter(|cpu| cpu.stands_out && cpu.rose()) {
            Some(_) if measured.work == Work::Window || is_work => (Self::Cpu, measured.at_once),
            _ => (Self::Elapsed, false),
        }
    }

    fn of(&self, run: &Observation) -> Option<f64> {
        match self {
            Self::Elapsed => Some(run.usage.elapsed_ms()),
            Self::Cpu => run.usage.cpu_ms,
            Self::PeakMemory => run.usage.peak_bytes,
            Self::Cases(cases) => {
                cases.iter().map(|&(at, rounds)| Some((*run.cases.get(at)?)? * rounds)).sum()
            }
        }
    }
}

impl Gauge {
    /// `reference` are pairs of the baseline and the current side.
    pub fn new(quantity: Quantity, at_once: Option<bool>, reference: &[Pair]) -> Self {
        let mut gauge = Self { quantity, at_once, reference: Vec::new() };
        gauge.refer_to(reference);
        gauge
    }

    pub fn pairs_of([baseline, current]: &[Observations; 2]) -> Vec<Pair> {
        baseline.runs.iter().cloned().zip(current.runs.iter().cloned()).map(Into::into).collect()
    }

    pub fn refer_to(&mut self, reference: &[Pair]) {
        self.reference = self.logs(reference);
    }

    /// Whether the reference shows a rise, to within this part of it.
    pub fn shows_rise(&self, within: f64) -> bool {
        let rise = Effect::trimmed_mean(&self.reference);
        self.reference.len() >= 3 && rise.variance.margin() < within * -rise.estimate
    }

    /// How many of the pairs it can read.
    pub fn count(&self, pairs: &[Pair]) -> usize {
        self.logs(pairs).len()
    }

    /// The part of the rise by which the other version is below the current side: 1 for the baseline itself.
    pub fn taken_back(&self, pairs: &[Pair]) -> Option<Effect> {
        let logs = Some(self.logs(pairs)).filter(|logs| !logs.is_empty())?;
        let rise = -Effect::trimmed_mean(&self.reference).estimate.exp_m1();
        let own = Effect::trimmed_mean(&logs);
        // Both series have the current side in common, and one machine.
        let pooled =
            pooled_variance(&[&logs, &without_outliers(&self.reference)]).times(1.0 / logs.len() as f64);
        let variance =
            if logs.len() >= 8 { own.variance } else { pooled } + Variance::known(LEAST_ERROR.powi(2));
        let slope = own.estimate.exp() / rise;
        Some(Effect { estimate: -own.estimate.exp_m1() / rise, variance: variance.times(slope * slope) })
    }

    fn logs(&self, pairs: &[Pair]) -> Vec<f64> {
        let counted = pairs.iter().filter(|[run, _]| self.at_once.is_none_or(|it| it == run.at_once));
        let value = |run: &Observation| Some(self.quantity.of(run)?.max(1e-9));
        counted.filter_map(|[other, current]| Some((value(other)? / value(current)?).ln())).collect()
    }
}

/// With eight values or more, the one that is furthest from the mean is left out, as a trimmed mean leaves it out.
fn without_outliers(values: &[f64]) -> Vec<f64> {
    let (mut sorted, middle) = (values.to_vec(), mean(values));
    sorted.sort_by(|a, b| (a - middle).abs().total_cmp(&(b - middle).abs()));
    sorted.truncate(values.len() - usize::from(values.len() >= 8));
    sorted
}

#[cfg(test)]
mod tests {
    use flameline_model::Usage;

    use super::*;

    fn pair(other: f64, current: f64) -> Pair {
        [other, current].map(|wall_ms| Observation {
            at_once: false,
            usage: Usage { wall_ms, ..Usage::default() },
            cases: Vec::new(),
        })
    }

    #[test]
    fn a_part_is_of_the_rise_and_not_of_either_side() {
        let gauge = Gauge::new(
            Quantity::Elapsed,
            Some(false),
            &[pair(100.0, 150.0), pair(200.0, 300.0), pair(90.0, 135.0)],
        );
        let part = |other| (100.0 * gauge.taken_back(&[pair(other, 150.0)]).unwrap().estimate).round();
        // The rise is 50 ms.
        assert_eq!([100.0, 140.0, 150.0, 175.0].map(part), [100.0, 20.0, 0.0, -50.0]);
        assert!(gauge.shows_rise(0.1));
    }
}
