//! The correction for making many tests at once.

/// One of many tests.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub p_value: f64,
    /// How much it matters, on any scale. A heavier test gets more of the allowed errors.
    pub weight: f64,
}

/// Which tests are discoveries at a false discovery `rate`, by the weighted Benjamini-Hochberg procedure.
pub fn discoveries(tests: &[Test], rate: f64) -> Vec<bool> {
    let all: f64 = tests.iter().map(|test| test.weight).sum();
    let adjusted = |test: &Test| if test.weight > 0.0 { test.p_value * all / test.weight } else { f64::MAX };
    let mut sorted: Vec<f64> = tests.iter().map(adjusted).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let passes = |&(index, &value): &(usize, &f64)| value <= rate * (index + 1) as f64;
    let largest = sorted.iter().enumerate().rfind(passes).map_or(-1.0, |(_, &value)| value);
    tests.iter().map(|test| test.p_value < 1.0 && adjusted(test) <= largest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_weights_give_the_plain_procedure_and_a_heavy_test_passes_sooner() {
        let found = |weights: [f64; 4]| {
            let tests = [0.02, 0.024, 0.04, 0.5].into_iter().zip(weights);
            discoveries(&Vec::from_iter(tests.map(|(p_value, weight)| Test { p_value, weight })), 0.05)
        };
        // The thresholds are 0.0125, 0.025, 0.0375 and 0.05.
        assert_eq!(found([1.0; 4]), [true, true, false, false]);
        // The p-values over their shares are 0.4, 0.48, 0.047 and 10, against 0.05, 0.1, 0.15 and 0.2.
        assert_eq!(found([1.0, 1.0, 17.0, 1.0]), [false, false, true, false]);
    }
}
