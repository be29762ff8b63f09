//! The functions that did not change, against which the others are measured.
//!
//! Most functions are taken to be unchanged, so the median ratio of current to baseline share is that of an
//! unchanged one. All that agree with it are steady, and their summed weight is far more exact than a median.

use super::estimate::Divisor;
use crate::{Basis, Comparison, RowId, Weights, Which};

/// A function votes on the median if it has this many independent samples a side,
const VOTING_SAMPLES: f64 = 5.0;
/// or this share where samples cannot be counted.
const VOTING_SHARE: f64 = 0.005;
/// Each function needs three others to be measured against.
const FEWEST_VOTERS: usize = 4;
/// A steady function's log ratio is within this many standard errors of the median,
const STEADY_ERRORS: f64 = 2.0;
/// or within this much, since many samples resolve differences that any two runs have.
const STEADY_LOG_RATIO: f64 = 0.1;
/// A yardstick needs this share of either side,
const SOLID_SHARE: f64 = 0.2;
/// or this many independent samples on both. A runtime's start-up alone is too noisy to measure against.
const SOLID_SAMPLES: f64 = 200.0;

#[derive(Debug, Default)]
pub(super) struct Yardstick {
    /// The steady functions' self weight.
    pub weights: Weights,
    /// Sorted. Empty when too few functions vote or agree; equal work is then assumed.
    pub steady: Vec<RowId>,
    /// By side and run, as recorded.
    run_weights: [Vec<f64>; 2],
}

struct Voter {
    row: RowId,
    /// Of the current weight to the baseline's.
    log_ratio: f64,
    tolerance: f64,
}

impl Voter {
    fn agrees_with(&self, log_ratio: f64) -> bool {
        (self.log_ratio - log_ratio).abs() <= self.tolerance
    }
}

impl Yardstick {
    pub fn find(comparison: &Comparison) -> Self {
        let mut voters = voters(comparison);
        if voters.len() < FEWEST_VOTERS {
            return Self::default();
        }
        let unchanged = unchanged_log_ratio(&mut voters);
        voters.retain(|voter| voter.agrees_with(unchanged));
        let mut steady: Vec<RowId> = voters.iter().map(|voter| voter.row).collect();
        steady.sort_unstable();

        let mut weights = Weights::default();
        let run_weights = [Which::Baseline, Which::Current].map(|side| {
            steady.iter().for_each(|&row| weights.add(side, comparison.row(row).self_weight.of(side)));
            let runs = comparison.run_totals(side).iter();
            runs.map(|totals| steady.iter().map(|row| totals[row.index()].self_weight).sum()).collect()
        });
        if is_solid(comparison, weights) { Self { weights, steady, run_weights } } else { Self::default() }
    }

    pub fn assumes_equal_work(&self) -> bool {
        self.steady.is_empty()
    }

    pub fn run_weight(&self, side: Which, run: usize) -> f64 {
        self.run_weights[side as usize][run]
    }

    /// A function is never measured against itself, unless it is the whole yardstick.
    pub fn divisor(&self, row: RowId) -> Divisor {
        match self.steady.len() {
            0 => Divisor::One,
            count => Divisor::Steady { less_own: count > 1 && self.steady.binary_search(&row).is_ok() },
        }
    }
}

impl Comparison {
    /// A row's weights in points of the baseline's total, as if the steady functions had stayed the same.
    /// `weights` are the row's own, or those of one of its call paths.
    pub(super) fn corrected(&self, row: RowId, weights: Weights) -> Weights {
        let divisors = self.divisors(row, self.yardstick().divisor(row));
        let to_points = 100.0 / self.totals.baseline;
        Weights {
            baseline: to_points * weights.baseline,
            current: to_points * weights.current * divisors.baseline / divisors.current,
        }
    }
}

fn voters(comparison: &Comparison) -> Vec<Voter> {
    let independent = [Which::Baseline, Which::Current].map(|side| comparison.independent_samples(side));
    let voter = |row: RowId| {
        let weights = comparison.row(row).weights(Basis::SelfWeight);
        let mut variance = 0.0;
        for side in [Which::Baseline, Which::Current] {
            let share = weights.share(side, comparison.totals)? / 100.0;
            match independent[side as usize].map(|all| share * all) {
                Some(samples) if samples + 1e-9 >= VOTING_SAMPLES => variance += 1.0 / samples,
                None if share >= VOTING_SHARE => {}
                _ => return None,
            }
        }
        let tolerance = STEADY_LOG_RATIO.max(STEADY_ERRORS * f64::sqrt(variance));
        let log_ratio = weights.current.ln() - weights.baseline.ln();
        (!comparison.is_bursty(row)).then_some(Voter { row, log_ratio, tolerance })
    };
    comparison.row_ids().filter_map(voter).collect()
}

fn is_solid(comparison: &Comparison, steady: Weights) -> bool {
    let sides = [Which::Baseline, Which::Current];
    let share = |side| steady.of(side) / comparison.totals.of(side);
    let has_samples =
        |side| comparison.independent_samples(side).is_none_or(|all| share(side) * all >= SOLID_SAMPLES);
    sides.into_iter().any(|side| share(side) >= SOLID_SHARE) || sides.into_iter().all(has_samples)
}

/// The median, unless it is at odds with equal work and no more functions agree with it than with that. When
/// half the functions change, or most do by different amounts, equal work tells which did not.
fn unchanged_log_ratio(voters: &mut [Voter]) -> f64 {
    voters.sort_unstable_by(|a, b| a.log_ratio.total_cmp(&b.log_ratio));
    let [lower, upper] = [(voters.len() - 1) / 2, voters.len() / 2].map(|middle| voters[middle].log_ratio);
    let median = 0f64.clamp(lower, upper);
    let support = |log_ratio| voters.iter().filter(|voter| voter.agrees_with(log_ratio)).count();
    if median.abs() > STEADY_LOG_RATIO && support(0.0) >= support(median) { 0.0 } else { median }
}
