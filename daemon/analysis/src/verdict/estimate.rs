//! How far a function moved between the sides, and how far chance could have moved it.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{ConfidenceInterval, SideEvidence};
use crate::{Basis, Comparison, RowId, Totals, Weights, Which};

/// Sampling and the other functions tell much about the spread between runs. Student's distribution assumes
/// that nothing does, so a side whose samples are counted gets this many more degrees of freedom.
const SAMPLING_FREEDOM: f64 = 4.0;
/// Student's distribution with this many degrees of freedom stands in for the normal one.
const KNOWN_VARIANCE: f64 = 1000.0;

/// Current minus baseline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub value: f64,
    error: f64,
    freedom: f64,
}

/// What a function's weight is divided by, run by run.
#[derive(Clone, Copy)]
pub(super) enum Divisor {
    Total,
    /// The weight of the steady functions, without the one being judged if `less_own`.
    Steady {
        less_own: bool,
    },
    /// Nothing: the runs are taken to do equal work at equal speed.
    One,
}

/// One side's weight over its divisor.
pub(super) struct Ratio {
    value: f64,
    /// The divisor over the side's total.
    divisor_share: f64,
    /// The variance of `value` that the spread of the runs shows.
    between_runs: f64,
    /// The variance that independent samples would give, or 0 when their number is unknown.
    sampling: f64,
    evidence: SideEvidence,
}

impl Change {
    pub fn interval(&self) -> ConfidenceInterval {
        let margin = self.error * critical_value(self.freedom);
        ConfidenceInterval { low: self.value - margin, high: self.value + margin }
    }

    /// How often chance alone gives a change this large, in either direction.
    pub fn p_value(&self) -> f64 {
        match self.error {
            0.0 => f64::from(self.value == 0.0),
            error => 2.0 * students(self.freedom).cdf(-(self.value / error).abs()),
        }
    }

    /// Welch's difference, from each side's variance and its degrees of freedom.
    fn new(value: f64, variances: [(f64, f64); 2]) -> Self {
        let variance: f64 = variances.iter().map(|(variance, _)| variance).sum();
        let doubt: f64 = variances.iter().map(|(part, freedom)| (part / variance).powi(2) / freedom).sum();
        let freedom = if doubt > 0.0 { doubt.recip().max(1.0) } else { KNOWN_VARIANCE };
        Self { value, error: variance.sqrt(), freedom }
    }
}

impl Comparison {
    /// The share delta, in percentage points.
    pub(super) fn share_change(&self, row: RowId, basis: Basis) -> Change {
        let value = self.row(row).weights(basis).share_delta(self.totals).unwrap_or(0.0);
        Change { value, ..self.change(row, basis, Divisor::Total) }
    }

    /// The change against the yardstick, in percentage points.
    pub(super) fn own_change(&self, row: RowId, basis: Basis) -> Change {
        self.change(row, basis, self.yardstick().divisor(row))
    }

    /// The total's delta, in per cent of the baseline's.
    pub(super) fn total_change(&self) -> Change {
        let variances = [Which::Baseline, Which::Current].map(|side| {
            let runs = self.sides.runs(side);
            let totals = runs.iter().map(|run| 100.0 * self.scale(side) * run.total / self.totals.baseline);
            (variance_of_mean(totals), runs.len() as f64 - 1.0)
        });
        Change::new(self.totals.delta_percent().unwrap_or(0.0), variances)
    }

    /// Each side's mean divisor, normalized as its weights are.
    pub(super) fn divisors(&self, row: RowId, divisor: Divisor) -> Weights {
        let steady = || self.yardstick().weights;
        match divisor {
            Divisor::Total => self.totals,
            Divisor::One => Weights { baseline: 1.0, current: 1.0 },
            Divisor::Steady { less_own: false } => steady(),
            Divisor::Steady { less_own: true } => {
                let own = self.row(row).self_weight;
                Weights {
                    baseline: steady().baseline - own.baseline,
                    current: steady().current - own.current,
                }
            }
        }
    }

    fn change(&self, row: RowId, basis: Basis, divisor: Divisor) -> Change {
        let [baseline, current] =
            [Which::Baseline, Which::Current].map(|side| self.ratio(side, row, basis, divisor));
        // The geometric mean favours neither side, so swapping them only changes the sign.
        let to_points = 100.0 * (baseline.divisor_share * current.divisor_share).sqrt();
        let is_bursty = self.is_bursty(row);
        let sides = [(Which::Baseline, &baseline, &current), (Which::Current, &current, &baseline)];
        let variances = sides.map(|(side, own, other)| {
            let (variance, freedom) = own.variance(other, self.least_dispersion(side, row), is_bursty);
            (variance * to_points * to_points, freedom)
        });
        let is_same = flameline_model::nearly_equal(baseline.value, current.value);
        Change::new(if is_same { 0.0 } else { to_points * (current.value - baseline.value) }, variances)
    }

    /// The ratio of the means, as every displayed share is, with the usual first-order variance.
    pub(super) fn ratio(&self, side: Which, row: RowId, basis: Basis, divisor: Divisor) -> Ratio {
        let (weights, total) = (self.row(row), self.totals.of(side));
        let mean_divisor = self.divisors(row, divisor).of(side);
        let value = weights.weights(basis).of(side) / mean_divisor;

        let residuals = self.run_totals(side).iter().enumerate().map(|(run, totals)| {
            let Totals { self_weight, inclusive } = totals[row.index()];
            let run_divisor = match divisor {
                Divisor::Total => self.sides.runs(side)[run].total,
                Divisor::Steady { less_own } => {
                    self.yardstick().run_weight(side, run) - if less_own { self_weight } else { 0.0 }
                }
                Divisor::One => 0.0,
            };
            let weight = if basis == Basis::SelfWeight { self_weight } else { inclusive };
            self.scale(side) * (weight - value * run_divisor) / mean_divisor
        });

        let (share, divisor_share) = (weights.weights(basis).of(side) / total, mean_divisor / total);
        let per_sample = match divisor {
            Divisor::Total | Divisor::One => share * (1.0 - share),
            Divisor::Steady { .. } => {
                // Samples in both the weight and the divisor cancel. Only the least overlap is known.
                let overlap = (share + divisor_share - 1.0).max(0.0);
                share + value * value * divisor_share - 2.0 * value * overlap
            }
        };
        let evidence = self.evidence().of(side);
        // Two more samples keep a function that one side never caught from looking certain.
        let sampling = evidence.samples.map_or(0.0, |n| (per_sample.max(0.0) + 2.0 / n) / n);
        Ratio {
            value,
            divisor_share,
            between_runs: variance_of_mean(residuals),
            sampling: sampling / (divisor_share * divisor_share),
            evidence,
        }
    }

    fn scale(&self, side: Which) -> f64 {
        if side == Which::Baseline { self.baseline_scale } else { 1.0 }
    }
}

impl Ratio {
    /// With its degrees of freedom.
    fn variance(&self, other: &Self, least_dispersion: f64, is_bursty: bool) -> (f64, f64) {
        let at_least = |dispersion: f64| self.between_runs.max(dispersion * self.sampling);
        if self.evidence.is_repeated() {
            let known = if self.sampling > 0.0 && !is_bursty { SAMPLING_FREEDOM } else { 0.0 };
            (at_least(least_dispersion), self.evidence.runs as f64 - 1.0 + known)
        } else {
            (at_least(least_dispersion.max(other.dispersion())), KNOWN_VARIANCE)
        }
    }

    /// How much more the runs vary than sampling explains, which a side of one run borrows.
    pub fn dispersion(&self) -> f64 {
        if self.sampling > 0.0 { self.between_runs / self.sampling } else { 0.0 }
    }
}

/// Half a 95% interval, in standard errors. Inverting the distribution is slow and an export asks for every
/// row, so the degrees of freedom are rounded down and each answer is kept.
fn critical_value(freedom: f64) -> f64 {
    static KEPT: [OnceLock<f64>; KNOWN_VARIANCE as usize + 1] = [const { OnceLock::new() }; _];
    let whole = (freedom + 1e-9).min(KNOWN_VARIANCE).floor();
    *KEPT[whole as usize].get_or_init(|| students(whole).inverse_cdf(0.975))
}

fn students(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("the degrees of freedom are at least 1")
}

/// 0 for a single value.
fn variance_of_mean(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count * (count - 1.0).max(1.0))
}
