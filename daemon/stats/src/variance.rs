//! How far chance can move an estimate.

use std::ops::Add;
use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// How often an interval may miss the truth.
pub const ERROR_RATE: f64 = 0.05;
/// The error rate of the Student interval that keeps [`ERROR_RATE`] when observations stop by its width.
const STOPPING_ERROR_RATE: f64 = 0.01;
/// Student's distribution with this many degrees of freedom stands in for the normal one.
const KNOWN: f64 = 1000.0;
/// The variance of the effects that the sequential interval is tuned for, in variances of one observation. Any
/// value gives a valid interval. This one gives a bounded interval from three observations on.
const EXPECTED_EFFECTS: f64 = 10.0;

/// The variance of an estimate, and how well that variance is itself known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variance {
    pub value: f64,
    /// Welch and Satterthwaite's sum of each part's square over its degrees of freedom.
    uncertainty: f64,
}

impl Variance {
    pub fn estimated(value: f64, freedom: f64) -> Self {
        Self { value, uncertainty: value * value / freedom }
    }

    pub fn known(value: f64) -> Self {
        Self { value, uncertainty: 0.0 }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, uncertainty: self.uncertainty * factor * factor }
    }

    /// The standard error.
    pub fn error(self) -> f64 {
        self.value.sqrt()
    }

    /// How often chance alone gives a difference this large, in either direction.
    pub fn p_value(self, difference: f64) -> f64 {
        match self.error() {
            0.0 => f64::from(difference == 0.0),
            // A ratio of nothing to nothing shows no change.
            error if (difference / error).is_nan() => 1.0,
            error => 2.0 * students(self.freedom()).cdf(-(difference / error).abs()),
        }
    }

    /// How likely chance makes this difference, where no difference at all is 1.
    pub fn likelihood(self, difference: f64) -> f64 {
        let freedom = self.freedom();
        (1.0 + difference * difference / (self.value * freedom)).powf(-(freedom + 1.0) / 2.0)
    }

    /// Half a 95% interval, in standard errors. Inverting the distribution is slow and an export asks for every
    /// row, so the degrees of freedom are rounded down and each answer is kept.
    pub fn critical_value(self) -> f64 {
        static KEPT: [OnceLock<f64>; KNOWN as usize + 1] = [const { OnceLock::new() }; _];
        let whole = (self.freedom() + 1e-9).floor();
        *KEPT[whole as usize].get_or_init(|| students(whole).inverse_cdf(1.0 - ERROR_RATE / 2.0))
    }

    /// Half a 95% interval.
    pub fn margin(self) -> f64 {
        self.error() * self.critical_value()
    }

    /// Half a 95% interval, for observations that were added until it was narrow enough.
    ///
    /// The mean of normal observations is independent of their scatter. So a rule that looks only at the width,
    /// however often, does harm in one way: it stops when the scatter is small by chance. The worst such rule
    /// makes Student's 99% interval miss in 4.5% of cases, from three observations on.
    pub fn stopping_margin(self) -> f64 {
        self.error() * students(self.freedom()).inverse_cdf(1.0 - STOPPING_ERROR_RATE / 2.0)
    }

    /// Half a 95% confidence sequence: with that probability, the truth is inside after every observation. It is for
    /// a decision that is taken as soon as the interval leaves out a value.
    ///
    /// It is the set of means that the Bayesian t-test does not reject at odds of 20 to 1. That Bayes factor is a
    /// martingale under the true mean, so Ville's inequality bounds the chance that it ever gets so high.
    /// The margin is infinite with under three observations.
    pub fn sequential_margin(self) -> f64 {
        let freedom = self.freedom();
        let spread = 1.0 + (freedom + 1.0) * EXPECTED_EFFECTS;
        let bound = (spread.sqrt() / ERROR_RATE).powf(2.0 / (freedom + 1.0));
        if bound >= spread {
            return f64::INFINITY;
        }
        self.error() * (freedom * (bound - 1.0) / (1.0 - bound / spread)).sqrt()
    }

    fn freedom(self) -> f64 {
        let freedom = self.value * self.value / self.uncertainty;
        if freedom.is_finite() { freedom.clamp(1.0, KNOWN) } else { KNOWN }
    }
}

impl Add for Variance {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, uncertainty: self.uncertainty + other.uncertainty }
    }
}

fn students(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("the degrees of freedom are at least 1")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::RngExt;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;
    use crate::Effect;

    #[test]
    fn the_margins_are_those_of_the_formulas() {
        // Student's table has 2.262 for 9 degrees of freedom.
        let variance = Variance::estimated(4.0, 9.0);
        assert!((variance.margin() - 2.0 * 2.262).abs() < 0.002);
        // For 99%, it has 3.250.
        assert!((variance.stopping_margin() - 2.0 * 3.250).abs() < 0.002);
        // The bound is (√101 × 20)^(2/10) = 2.888, and √(9 × 1.888 / (1 - 2.888 / 101)) = 4.183.
        assert!((variance.sequential_margin() - 2.0 * 4.183).abs() < 0.002);
        assert_eq!(Variance::estimated(4.0, 1.0).sequential_margin(), f64::INFINITY);
    }

    #[test]
    fn looking_after_every_observation_misleads_only_the_usual_interval() {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        let mut misses = [0, 0];
        for _ in 0..400 {
            let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
            let values: Vec<f64> = (0..60).map(|_| normal()).collect();
            let looks = (3..=values.len()).map(|count| Effect::trimmed_mean(&values[..count]));
            for (misses, margin) in misses.iter_mut().zip([Variance::margin, Variance::sequential_margin]) {
                *misses += usize::from(looks.clone().any(|it| it.estimate.abs() > margin(it.variance)));
            }
        }
        assert!(misses[0] > 80 && misses[1] <= 20, "{misses:?} of 400");
    }

    #[test]
    fn stopping_at_any_width_misleads_the_usual_interval_but_not_the_stopping_one() {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[8; 32]);
        let mut misses = [0, 0];
        for _ in 0..600 {
            let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
            let values: Vec<f64> = (0..30).map(|_| normal()).collect();
            let looks =
                Vec::from_iter((3..=values.len()).map(|count| (count, Effect::mean(&values[..count]))));
            for (misses, margin) in misses.iter_mut().zip([Variance::margin, Variance::stopping_margin]) {
                // With hindsight, it stops where the margin was least for its number of observations.
                let flattery = |(count, it): &(usize, Effect)| margin(it.variance) * (*count as f64).sqrt();
                let (_, worst) = looks.iter().min_by(|a, b| flattery(a).total_cmp(&flattery(b))).unwrap();
                *misses += usize::from(worst.estimate.abs() > margin(worst.variance));
            }
        }
        assert!(misses[0] > 60 && misses[1] <= 36, "{misses:?} of 600");
    }
}
