//! What fails the gate.

use flameline_analysis::Finding::{Noise, OthersChanged, Regression, Unjudged};
use flameline_analysis::{Basis, Comparison, Finding, GateError, Limits, Metric};

use crate::sketch::{alone, compare_runs};
use crate::verdicts::{flat, once, uncounted};

pub const FIVE_POINTS: Limits = Limits {
    max_increase: Some(5.0),
    max_total_increase: None,
    basis: Basis::SelfWeight,
    metric: Metric::Share,
};

fn findings(comparison: &Comparison, limits: Limits) -> Vec<(&str, Finding)> {
    let functions = comparison.gate(limits).unwrap().functions;
    functions.iter().map(|&(row, excess)| (comparison.identity(row).name, excess.finding)).collect()
}

#[test]
fn a_function_must_pass_the_limit_and_not_merely_reach_it() {
    // From 20% to 36%.
    let comparison = once(&[1000; 5], &[2250, 1000, 1000, 1000, 1000]);
    assert_eq!(
        findings(&comparison, Limits { max_increase: Some(15.9), ..FIVE_POINTS }),
        [("a", Regression)]
    );
    assert_eq!(findings(&comparison, Limits { max_increase: Some(16.0), ..FIVE_POINTS }), []);
}

#[test]
fn the_absolute_limit_is_in_per_cent_of_the_baselines_total() {
    let comparison = once(&[1000; 5], &[2250, 1000, 1000, 1000, 1000]);
    let limit = |limit| Limits { max_increase: Some(limit), metric: Metric::Absolute, ..FIVE_POINTS };
    assert_eq!(findings(&comparison, limit(24.0)), [("a", Regression)]);
    assert_eq!(findings(&comparison, limit(25.0)), []);
}

#[test]
fn others_getting_faster_is_no_regression() {
    for comparison in [once(&[5000, 5000], &[5000, 1000]), uncounted(&[5000, 5000], &[5000, 1000])] {
        assert_eq!(findings(&comparison, FIVE_POINTS), [("a", OthersChanged)]);
        assert!(comparison.gate(FIVE_POINTS).unwrap().passes());
    }
}

#[test]
fn noise_passes_where_it_can_be_judged() {
    let (baseline, current) = ([30; 5], [45, 30, 30, 30, 30]);
    assert_eq!(findings(&once(&baseline, &current), FIVE_POINTS), [("a", Noise)]);
    assert_eq!(findings(&uncounted(&baseline, &current), FIVE_POINTS), [("a", Unjudged)]);
    assert!(!uncounted(&baseline, &current).gate(FIVE_POINTS).unwrap().passes());
}

#[test]
fn a_slower_machine_does_not_turn_noise_into_a_failure() {
    // From 50% to 56% of so few samples is chance, and the weights alone cannot convict.
    let comparison = once(&[100, 100], &[224, 176]);
    assert_eq!(findings(&comparison, FIVE_POINTS), [("a", Noise)]);
    assert!(comparison.row_ids().all(|row| comparison.is_quiet(row, Basis::SelfWeight, Metric::Share)));
}

#[test]
fn the_total_has_its_own_limit() {
    let limits = Limits { max_total_increase: Some(10.0), ..FIVE_POINTS };
    let total = |comparison: Comparison| comparison.gate(limits).unwrap().total.map(|excess| excess.finding);
    let runs = |totals: [u32; 3]| totals.map(|total| flat(&[total / 5; 5]));
    assert_eq!(total(once(&[1000; 5], &[1100; 5])), None);
    assert_eq!(total(once(&[1000; 5], &[1200; 5])), Some(Unjudged));
    assert_eq!(total(compare_runs(&runs([990, 1000, 1010]), &runs([1190, 1200, 1210]))), Some(Regression));
    assert_eq!(total(compare_runs(&runs([500, 1000, 1500]), &runs([700, 1200, 1700]))), Some(Noise));
}

#[test]
fn a_gate_never_passes_for_want_of_data() {
    assert!(matches!(once(&[50], &[5000]).gate(FIVE_POINTS), Err(GateError::FewSamples(_))));
    assert!(matches!(uncounted(&[50], &[]).gate(FIVE_POINTS), Err(GateError::Empty(_))));
    assert_eq!(alone("a 500").gate(FIVE_POINTS), Err(GateError::NoBaseline));
}
