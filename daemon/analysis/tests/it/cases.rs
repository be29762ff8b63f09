//! Each case is compared with itself, and many raise no more false alarms than one.

use flameline_analysis::{Measured, Verdict};
use flameline_model::{Case, CaseKind, CaseStatus, Observation, Observations, Usage, Work};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Two pairs in turns and eight at once. `time` is given the side, the pair and the case.
fn measured(kind: CaseKind, count: usize, mut time: impl FnMut(usize, usize, usize) -> f64) -> Measured {
    let case =
        |at| Case { name: format!("{at}"), kind, status: CaseStatus::Both, resolution_ms: 0.0, rounds: None };
    let sides = [0, 1].map(|side| {
        let run = |pair| Observation {
            at_once: pair > 1,
            usage: Usage { wall_ms: 1000.0, cpu_ms: Some(1000.0), ..Usage::default() },
            cases: (0..count).map(|case| Some(time(side, pair, case))).collect(),
        };
        Observations {
            cases: (0..count).map(case).collect(),
            ..Observations::new(Work::Fixed, (0..10).map(run).collect())
        }
    });
    Measured::new(sides.each_ref()).unwrap()
}

#[test]
fn the_whole_of_a_suite_of_benchmarks_is_their_geometric_mean() {
    let measured = measured(CaseKind::Benchmark, 2, |side, _, case| [[1.0, 50.0], [1.0, 200.0]][side][case]);
    let [slower, same] = [0, 1].map(|at| measured.cases[at].difference.unwrap().cost);
    assert!(
        (slower.percent - 300.0).abs() < 1e-9
            && (measured.as_benchmarks().unwrap().cost.percent - 100.0).abs() < 1e-9
    );
    assert_eq!(
        (&*measured.cases[0].case.name, slower.verdict, same.verdict),
        ("1", Verdict::Increased, Verdict::Noise)
    );
}

#[test]
fn a_cycle_or_two_is_no_change_of_a_benchmark() {
    let measured = measured(CaseKind::Benchmark, 1, |side, _, _| [5e-6, 6e-6][side]);
    assert_eq!((measured.cases[0].change(), measured.cases[0].gated()), (None, None));
}

#[test]
fn a_test_that_sharing_a_core_stretches_is_judged_by_its_runs_alone() {
    // At once it takes twice as long, except on the side that ends last and then has the core to itself.
    let measured =
        measured(CaseKind::Test, 1, |side, pair, _| if pair > 1 && side == 0 { 200.0 } else { 100.0 });
    assert!(measured.cases[0].difference.unwrap().cost.percent == 0.0 && measured.is_unchecked);
}

#[test]
fn a_thousand_unchanged_benchmarks_seldom_raise_an_alarm() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let has_alarm = |_: &usize| {
        let measured = measured(CaseKind::Benchmark, 1000, |_, _, _| {
            1.0 + (0..3).map(|_| 0.2 * random.random::<f64>()).sum::<f64>()
        });
        measured.cases.iter().any(|case| case.change().is_some())
    };
    let alarms = (0..20).filter(has_alarm).count();
    assert!(alarms <= 1, "{alarms} of 20");
}
