//! An estimate with its variance, from one series or two.

use std::ops::{Add, Sub};

use crate::{ERROR_RATE, Variance};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effect {
    pub estimate: f64,
    pub variance: Variance,
}

impl Effect {
    /// The mean of independent observations, such as the differences within pairs. One alone shows no variance.
    pub fn mean(values: &[f64]) -> Self {
        let variance = pooled_variance(&[values]).times(1.0 / values.len().max(1) as f64);
        Self { estimate: mean(values), variance }
    }

    /// The mean without the highest and the lowest values, up to a fifth each, with Tukey and McLaughlin's variance.
    /// A rare run that takes half as long again then moves neither. Under eight values, all of them count.
    pub fn trimmed_mean(values: &[f64]) -> Self {
        let (count, trimmed) = (values.len(), values.len().saturating_sub(3) / 5);
        if trimmed == 0 {
            return Self::mean(values);
        }
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let kept = &sorted[trimmed..count - trimmed];
        let winsorized =
            Vec::from_iter(sorted.iter().map(|value| value.clamp(kept[0], kept[kept.len() - 1])));
        let (squares, freedom) =
            (pooled_variance(&[&winsorized]).value * (count - 1) as f64, kept.len() as f64 - 1.0);
        Self {
            estimate: mean(kept),
            variance: Variance::estimated(squares / (freedom * (freedom + 1.0)), freedom),
        }
    }

    /// The second mean less the first, of two independent series that vary alike.
    pub fn between(first: &[f64], second: &[f64]) -> Self {
        let of_means = 1.0 / first.len() as f64 + 1.0 / second.len() as f64;
        Self {
            estimate: mean(second) - mean(first),
            variance: pooled_variance(&[first, second]).times(of_means),
        }
    }

    /// Whether the 95% interval leaves out 0.
    pub fn is_significant(self) -> bool {
        self.variance.p_value(self.estimate) < ERROR_RATE
    }

    /// Whether the sequential interval leaves out 0.
    pub fn is_confirmed(self) -> bool {
        self.estimate.abs() > self.variance.sequential_margin()
    }
}

/// The sum of independent effects.
impl Add for Effect {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { estimate: self.estimate + other.estimate, variance: self.variance + other.variance }
    }
}

/// The difference of independent effects.
impl Sub for Effect {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + Self { estimate: -other.estimate, ..other }
    }
}

/// 0 for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The variance of one observation about the mean of its own series. It is 0 if no series has two.
pub fn pooled_variance(series: &[&[f64]]) -> Variance {
    let squares = |values: &&[f64]| {
        let mean = mean(values);
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let freedom = series.iter().map(|values| values.len().saturating_sub(1)).sum::<usize>().max(1) as f64;
    Variance::estimated(series.iter().map(squares).sum::<f64>() / freedom, freedom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_and_a_difference_have_their_textbook_variances() {
        // The squares are 4 + 0 + 4, over 2 degrees of freedom and 3 values.
        assert_eq!(Effect::mean(&[1.0, 3.0, 5.0]).variance.value, 4.0 / 3.0);
        // The squares are 8 and 2, over 3 degrees of freedom, times 1/3 + 1/2.
        let difference = Effect::between(&[1.0, 3.0, 5.0], &[9.0, 11.0]);
        assert!(difference.estimate == 7.0 && (difference.variance.value - 25.0 / 9.0).abs() < 1e-12);
        // 7 is 4.2 standard errors, and Student's table has 3.18.
        assert!(difference.is_significant() && !difference.is_confirmed());
    }

    #[test]
    fn a_trimmed_mean_ignores_how_far_out_an_outlier_is() {
        // 2 to 7 are kept. Winsorized, the values are 2, 2, 3, 4, 5, 6, 7, 7, whose squares sum to 30, over 6 × 5.
        let effect = Effect::trimmed_mean(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 900.0]);
        assert!(effect.estimate == 4.5 && (effect.variance.value - 1.0).abs() < 1e-12, "{effect:?}");
    }
}
