//! A seeded simulation that guards how often verdicts are wrong.
//!
//! Unless a test says otherwise, counts vary twice as much as independent samples would,
//! and each run's speed by up to a half.

use flameline_analysis::{Basis, Comparison, Verdict};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::gate::FIVE_POINTS;
use crate::sketch::{compare_runs, id};

const TRIALS: usize = 200;
const SAMPLES: f64 = 2000.0;

/// Each function's part of the work, in per cent: twelve that matter, and a tail of forty.
fn program() -> Vec<f64> {
    let heavy = [10.0, 20.0, 15.0, 12.0, 8.0, 7.0, 5.0, 4.0, 3.0, 3.0, 3.0, 2.0];
    heavy.into_iter().chain([0.2; 40]).collect()
}

fn edited(edits: &[(usize, f64)]) -> Vec<f64> {
    let mut work = program();
    edits.iter().for_each(|&(function, part)| work[function] = part);
    work
}

struct Machine {
    random: TestRng,
    /// How many times more than sampling explains the functions vary,
    dispersion: f64,
    /// and the second of them, as a garbage collector does.
    erratic: f64,
}

impl Machine {
    fn new(erratic: f64) -> Self {
        Self {
            random: TestRng::from_seed(RngAlgorithm::XorShift, b"flameline's seed"),
            dispersion: 2.0,
            erratic,
        }
    }

    /// In per cent of the trials.
    fn rate(&mut self, current: &[f64], runs: usize, happens: impl Fn(&Comparison) -> bool) -> f64 {
        let trial =
            |_: &usize| happens(&compare_runs(&self.runs(&program(), runs), &self.runs(current, runs)));
        100.0 * (0..TRIALS).filter(trial).count() as f64 / TRIALS as f64
    }

    fn runs(&mut self, work: &[f64], runs: usize) -> Vec<String> {
        (0..runs).map(|_| self.run(work)).collect()
    }

    fn run(&mut self, work: &[f64]) -> String {
        let samples = SAMPLES * self.random.random_range(0.8..1.2);
        let line = |(function, part): (usize, &f64)| {
            let (mean, dispersion) =
                (samples * part / 100.0, if function == 1 { self.erratic } else { self.dispersion });
            // The sum of twelve uniform numbers is close to normal, with variance 1.
            let normal = (0..12).map(|_| self.random.random::<f64>()).sum::<f64>() - 6.0;
            format!("f{function} {}\n", (mean + normal * (dispersion * mean).sqrt()).round().max(0.0))
        };
        work.iter().enumerate().map(line).collect()
    }
}

fn flags_anything(comparison: &Comparison) -> bool {
    let rows = comparison.row_ids().map(|row| comparison.verdict(row, Basis::SelfWeight));
    let mut verdicts = rows.chain([comparison.total_judgement().verdict]);
    verdicts.any(|verdict| matches!(verdict, Verdict::Increased | Verdict::Decreased))
}

#[test]
fn unchanged_code_is_seldom_flagged() {
    for (runs, erratic) in [(1, 2.0), (3, 2.0), (5, 2.0), (5, 12.0)] {
        let rate = Machine::new(erratic).rate(&program(), runs, flags_anything);
        assert!(rate < 5.0, "{rate}% with {runs} runs and a dispersion of {erratic}");
    }
}

#[test]
fn five_runs_on_a_busy_machine_are_seldom_flagged() {
    let rate = Machine { dispersion: 8.0, ..Machine::new(8.0) }.rate(&program(), 5, flags_anything);
    assert!(rate < 5.0, "{rate}%");
}

#[test]
fn a_rise_from_10_to_15_per_cent_is_found() {
    let is_found =
        |found: &Comparison| found.verdict(id(found, "f0"), Basis::SelfWeight) == Verdict::Increased;
    let rate = Machine::new(2.0).rate(&edited(&[(0, 90.0 * 15.0 / 85.0)]), 5, is_found);
    assert!(rate >= 90.0, "{rate}%");
}

#[test]
fn a_change_that_only_speeds_up_seldom_fails_the_gate() {
    let fails = |comparison: &Comparison| !comparison.gate(FIVE_POINTS).unwrap().passes();
    for runs in [1, 5] {
        let rate = Machine::new(2.0).rate(&edited(&[(2, 3.0), (3, 2.0), (4, 1.0)]), runs, fails);
        assert!(rate < 10.0, "{rate}% with {runs} runs");
    }
}

#[test]
fn swapping_the_sides_mirrors_every_judgement() {
    let mut machine = Machine::new(12.0);
    for (functions, baseline_runs, current_runs) in
        [(52, 1, 1), (52, 5, 5), (52, 1, 4), (4, 2, 3), (2, 1, 1), (3, 3, 3)]
    {
        let baseline = machine.runs(&program()[..functions], baseline_runs);
        let current = machine.runs(&edited(&[(0, 25.0), (5, 2.0), (6, 0.0)])[..functions], current_runs);
        let (there, back) = (compare_runs(&baseline, &current), compare_runs(&current, &baseline));
        assert!(flags_anything(&there));
        for row in there.row_ids() {
            let mirror = back.judgement(id(&back, there.identity(row).name), Basis::SelfWeight);
            let judgement = there.judgement(row, Basis::SelfWeight);
            let expected = match judgement.verdict {
                Verdict::Increased => Verdict::Decreased,
                Verdict::Decreased => Verdict::Increased,
                same => same,
            };
            assert_eq!(mirror.verdict, expected);
            assert!((mirror.own_interval.unwrap().low + judgement.own_interval.unwrap().high).abs() < 1e-9);
        }
    }
}
