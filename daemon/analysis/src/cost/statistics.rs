//! Student's and Welch's tests, and the correction for making many of them.

use std::ops::Add;
use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{Series, Which};

/// Student's distribution with this many degrees of freedom stands in for the normal one.
const KNOWN: f64 = 1000.0;

/// The variance of an estimate, and how well that variance is itself known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Variance {
    pub value: f64,
    /// Welch and Satterthwaite's sum of each part's square over its degrees of freedom.
    doubt: f64,
}

impl Variance {
    pub fn estimated(value: f64, freedom: f64) -> Self {
        Self { value, doubt: value * value / freedom }
    }

    pub fn known(value: f64) -> Self {
        Self { value, doubt: 0.0 }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, doubt: self.doubt * factor * factor }
    }

    pub fn error(self) -> f64 {
        self.value.sqrt()
    }

    /// How often chance alone gives a difference this large, in either direction.
    pub fn p_value(self, difference: f64) -> f64 {
        match self.error() {
            0.0 => f64::from(difference == 0.0),
            error => 2.0 * students(self.freedom()).cdf(-(difference / error).abs()),
        }
    }

    /// The logarithm of the density at `difference`, but for a constant.
    pub fn log_density(self, difference: f64) -> f64 {
        let freedom = self.freedom();
        -(freedom + 1.0) / 2.0 * (difference * difference / (self.value * freedom)).ln_1p()
    }

    /// Half a 95% interval, in standard errors. Inverting the distribution is slow and an export asks for every
    /// row, so the degrees of freedom are rounded down and each answer is kept.
    pub fn critical_value(self) -> f64 {
        static KEPT: [OnceLock<f64>; KNOWN as usize + 1] = [const { OnceLock::new() }; _];
        let whole = (self.freedom() + 1e-9).floor();
        *KEPT[whole as usize].get_or_init(|| students(whole).inverse_cdf(0.975))
    }

    /// Half a 95% interval.
    pub fn margin(self) -> f64 {
        self.error() * self.critical_value()
    }

    fn freedom(self) -> f64 {
        if self.doubt > 0.0 { (self.value * self.value / self.doubt).clamp(1.0, KNOWN) } else { KNOWN }
    }
}

impl Add for Variance {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, doubt: self.doubt + other.doubt }
    }
}

/// How far apart the sides' means can be by chance, for a positive quantity such as a run's total. Such
/// quantities vary by a factor, so everything here is a logarithm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub variance: Variance,
    /// Beyond these two differences, every run of one side is above every run of the other.
    overlap: Option<[f64; 2]>,
}

impl Spread {
    /// Runs that agree perfectly are taken to have been lucky, and to have this standard error.
    const LEAST_ERROR: f64 = 0.003;
    /// With this many runs a side, chance parts the sides completely in under 1% of comparisons.
    const RUNS_TO_PART: usize = 5;

    pub fn assumed(variance: Variance) -> Self {
        Self { variance, overlap: None }
    }

    /// Each side needs two runs. Runs taken in turns are pairs, where that gives the narrower interval.
    pub fn of(series: &Series, took_turns: bool) -> Self {
        let [baseline, current] = Which::BOTH.map(|side| {
            let mean = series.mean(side);
            let log = |&value: &f64| if mean > 0.0 { (value / mean).max(1e-3).ln() } else { 0.0 };
            series.of(side).iter().map(log).collect::<Vec<_>>()
        });
        let [m, n] = [baseline.len() as f64, current.len() as f64];
        let estimated =
            |value: f64, freedom| Variance::estimated(value.max(Self::LEAST_ERROR.powi(2)), freedom);
        let pooled = (squares(&baseline) + squares(&current)) / (m + n - 2.0);
        let mut variance = estimated(pooled * (1.0 / m + 1.0 / n), m + n - 2.0);
        if took_turns {
            let differences: Vec<f64> = current.iter().zip(&baseline).map(|(c, b)| c - b).collect();
            let paired = estimated(squares(&differences) / (n * (n - 1.0)), n - 1.0);
            variance = if paired.margin() < variance.margin() { paired } else { variance };
        }
        let range =
            |logs: &[f64]| logs.iter().fold((f64::MAX, f64::MIN), |(lo, hi), &x| (lo.min(x), hi.max(x)));
        let [(low_b, high_b), (low_c, high_c)] = [range(&baseline), range(&current)];
        let can_part = baseline.len().min(current.len()) >= Self::RUNS_TO_PART;
        Self { variance, overlap: can_part.then_some([low_b - high_c, high_b - low_c]) }
    }

    /// For a difference that has an error of its own. That does not make the spread any better known.
    pub fn widened(self, by: Variance) -> Self {
        Self { variance: self.variance.times(1.0 + by.value / self.variance.value.max(1e-12)), ..self }
    }

    /// Whether a difference is beyond chance. Machines drift a little between any two recordings, so a small one
    /// needs more evidence than a large one.
    pub fn confirms(&self, difference: f64) -> bool {
        const SMALLEST: f64 = 0.02;
        const LARGE: f64 = 0.2;

        let p_value = self.variance.p_value(difference);
        let is_parted = self.overlap.is_some_and(|[low, high]| difference < low || difference > high);
        match difference.abs() {
            ..SMALLEST => false,
            ..LARGE => p_value < 0.001,
            _ => p_value < 0.01 || is_parted,
        }
    }
}

/// The Benjamini-Hochberg procedure: the largest p-value that is a discovery among `tested` tests, of which
/// those that are not listed have none.
pub(super) fn discovery_threshold(mut p_values: Vec<f64>, tested: usize, rate: f64) -> f64 {
    p_values.sort_unstable_by(f64::total_cmp);
    let passes = |&(index, &p_value): &(usize, &f64)| p_value <= rate * (index + 1) as f64 / tested as f64;
    p_values.iter().enumerate().rfind(passes).map_or(-1.0, |(_, &p_value)| p_value)
}

/// The sum of the squared distances from the mean.
pub(super) fn squares(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

fn students(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("the degrees of freedom are at least 1")
}
