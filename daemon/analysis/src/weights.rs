//! The arithmetic of a baseline weight and a current one.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Metric;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Which {
    Baseline,
    Current,
}

impl Which {
    pub const BOTH: [Self; 2] = [Self::Baseline, Self::Current];
}

/// One quantity on both sides. With no baseline, `baseline` is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights {
    pub baseline: f64,
    pub current: f64,
}

impl Weights {
    pub fn of(self, side: Which) -> f64 {
        match side {
            Which::Baseline => self.baseline,
            Which::Current => self.current,
        }
    }

    pub fn combined(self) -> f64 {
        self.baseline + self.current
    }

    pub fn delta(self) -> f64 {
        let delta = self.current - self.baseline;
        if delta.fract() == 0.0 { delta } else { difference(self.current, self.baseline) }
    }

    /// The delta as a percentage of the baseline, unavailable when that is zero.
    pub fn delta_percent(self) -> Option<f64> {
        (self.baseline > 0.0).then(|| 100.0 * self.delta() / self.baseline)
    }

    /// One side's share of its total in per cent, unavailable when that total is zero.
    pub fn share(self, side: Which, totals: Self) -> Option<f64> {
        let total = totals.of(side);
        (total > 0.0).then(|| (100.0 * self.of(side) / total).min(100.0))
    }

    /// In percentage points, unavailable when either total is zero.
    pub fn share_delta(self, totals: Self) -> Option<f64> {
        Some(difference(self.share(Which::Current, totals)?, self.share(Which::Baseline, totals)?))
    }

    /// The delta under `metric`.
    pub fn change(self, metric: Metric, totals: Self) -> Option<f64> {
        match metric {
            Metric::Share => self.share_delta(totals),
            Metric::Absolute => Some(self.delta()),
        }
    }

    pub fn add_to(&mut self, side: Which, weight: f64) {
        match side {
            Which::Baseline => self.baseline += weight,
            Which::Current => self.current += weight,
        }
    }
}

impl std::ops::Add for Weights {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { baseline: self.baseline + other.baseline, current: self.current + other.current }
    }
}

/// `a - b`, or 0 when only rounding separates them, so that equal things never show a sign.
fn difference(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-12 * a.max(b) { 0.0 } else { a - b }
}

/// Rounds a sum of fractions to 12 significant digits, so that 216 samples of 0.01 s make 2,160 ms in
/// whatever order they were added. Whole and very large numbers are left alone.
pub(crate) fn settle(sum: f64) -> f64 {
    if sum.fract() == 0.0 || !(1e-9..1e9).contains(&sum) {
        return sum;
    }
    let scale = 10f64.powi(11 - sum.log10().floor() as i32);
    (sum * scale).round() / scale
}

/// Orders non-negative weights heaviest first, blind to their last few bits: those depend on the order
/// of additions, and must not decide a tie.
pub(crate) fn heaviest_first(a: f64, b: f64) -> Ordering {
    sort_key(b).cmp(&sort_key(a))
}

pub(crate) fn sort_key(weight: f64) -> u64 {
    (weight.abs().to_bits() + (1 << 11)) >> 12
}
