//! What fails the gate.

use flameline_analysis::Finding::{Noise, Regression, Undecided, Unjudged};
use flameline_analysis::{Comparison, Decision, Finding, Gate, GateError, Limits};

use crate::sketch::{alone, compare_runs};
use crate::verdicts::{flat, once, uncounted};

fn gate(comparison: &Comparison) -> Gate {
    Gate::new(comparison, Limits::default()).unwrap()
}

fn findings(comparison: &Comparison, limit: f64) -> Vec<(&str, Finding)> {
    let functions = Gate::new(comparison, Limits::new(Some(limit), None)).unwrap().functions;
    functions.iter().map(|it| (comparison.identity(it.culprit.function.unwrap()).name, it.finding)).collect()
}

/// One run for each total, spread evenly over five functions.
fn totals(baseline: [u32; 3], current: [u32; 3]) -> Comparison {
    let runs = |totals: [u32; 3]| totals.map(|total| flat(&[total / 5; 5]));
    compare_runs(&runs(baseline), &runs(current))
}

#[test]
fn a_cost_must_pass_the_limit_and_not_merely_reach_it() {
    // 1,250 more, of 5,000.
    let comparison = once(&[1000; 5], &[2250, 1000, 1000, 1000, 1000]);
    assert_eq!(findings(&comparison, 24.9), [("a", Regression)]);
    assert_eq!(findings(&comparison, 25.0), []);
}

#[test]
fn others_getting_faster_is_no_regression() {
    for comparison in [once(&[5000, 5000], &[5000, 1000]), uncounted(&[5000, 5000], &[5000, 1000])] {
        assert_eq!(findings(&comparison, 5.0), []);
        assert_eq!(gate(&comparison).decision(), Decision::Passed);
    }
}

#[test]
fn noise_passes_where_it_can_be_judged() {
    // 12 more, of 150, is 8%.
    let (baseline, current) = ([30; 5], [42, 30, 30, 30, 30]);
    assert_eq!(findings(&once(&baseline, &current), 5.0), [("a", Noise)]);
    assert_eq!(gate(&once(&baseline, &current)).decision(), Decision::Passed);
    assert_eq!(findings(&uncounted(&baseline, &current), 5.0), [("a", Unjudged)]);
    assert_eq!(gate(&uncounted(&baseline, &current)).decision(), Decision::Failed);
}

#[test]
fn a_large_rise_that_the_runs_cannot_confirm_is_undecided() {
    let runs = |samples: [u32; 3]| samples.map(|a| flat(&[a, 5000, 5000, 5000, 5000]));
    let comparison = compare_runs(&runs([2000, 5000, 8000]), &runs([5000, 8000, 11_000]));
    assert_eq!(findings(&comparison, 5.0), [("a", Undecided)]);
    assert!(matches!(gate(&comparison).decision(), Decision::Undecided { runs_needed: 5.. }));
}

#[test]
fn a_limit_on_the_total_given_alone_is_the_only_one() {
    let offset = once(&[1000; 6], &[1900, 100, 1000, 1000, 1000, 1000]);
    let decision = |limits| Gate::new(&offset, limits).unwrap().decision();
    assert_eq!(decision(Limits::new(None, Some(5.0))), Decision::Passed);
    assert_eq!(decision(Limits::new(Some(5.0), Some(5.0))), Decision::Failed);
}

#[test]
fn everything_being_slower_fails_once_the_runs_agree() {
    assert_eq!(gate(&totals([990, 1000, 1010], [1190, 1200, 1210])).decision(), Decision::Failed);
    assert_eq!(gate(&totals([807, 766, 810], [1050, 1090, 1210])).decision(), Decision::Failed);
    assert_ne!(gate(&totals([500, 1000, 1500], [700, 1200, 1700])).decision(), Decision::Failed);
}

#[test]
fn with_one_run_a_small_common_factor_is_the_machines_and_a_large_one_is_undecided() {
    assert_eq!(gate(&once(&[1000; 5], &[1400; 5])).decision(), Decision::Passed);
    assert_eq!(gate(&once(&[1000; 5], &[2000; 5])).decision(), Decision::Undecided { runs_needed: 5 });
}

#[test]
fn a_gate_never_passes_for_want_of_data() {
    let gate = |comparison: Comparison| Gate::new(&comparison, Limits::default());
    assert!(matches!(gate(once(&[50], &[5000])), Err(GateError::FewSamples(_))));
    assert!(matches!(gate(uncounted(&[50], &[])), Err(GateError::Empty(_))));
    assert_eq!(gate(alone("a 500")), Err(GateError::NoBaseline));
}
