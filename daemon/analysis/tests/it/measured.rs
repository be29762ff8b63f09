//! Recordings: the clock gives the cost, and the profiles only explain it.

use std::sync::Arc;

use flameline_analysis::{Comparison, Decision, Gate, GateError, Limits, Options, RunTimes, Side};
use flameline_model::{Counts, Observation, Observations, Usage, Work};

use crate::sketch::{counted, side};

/// One side of a recording.
#[derive(Clone)]
struct Recorded {
    /// Milliseconds by stack, in each of three profiled runs. `^` stands for `main`.
    stacks: &'static str,
    /// The CPU time of a profiled run that no sample covers.
    unsampled_ms: f64,
    /// Of a timed run.
    cpu_ms: f64,
    cores: f64,
    /// Each timed run of the current side is this part longer or shorter, in turns.
    wobble: f64,
    work: Work,
}

fn recorded(stacks: &'static str, cpu_ms: f64) -> Recorded {
    Recorded { stacks, unsampled_ms: 0.0, cpu_ms, cores: 1.0, wobble: 0.001, work: Work::Fixed }
}

impl Recorded {
    fn side(&self, is_current: bool) -> Side {
        let runs =
            side([(); 3].map(|()| counted(&self.stacks.replace('^', "main|m.js|1;"), Counts::Weights)));
        let sampled = runs.total();
        let times = |turn| RunTimes {
            turn,
            wall_ms: sampled + self.unsampled_ms,
            cpu_ms: Some(sampled),
            all_cpu_ms: Some(sampled + self.unsampled_ms),
            waiting_ms: Some(0.0),
        };
        let timed = |pair: usize| {
            let sign = f64::from(is_current) * if pair.is_multiple_of(2) { 1.0 } else { -1.0 };
            let cpu_ms = self.cpu_ms * (sign * self.wobble).exp();
            let (wall_ms, peak_bytes) = (cpu_ms / self.cores, Some(1e8));
            let usage = Usage {
                wall_ms,
                cpu_ms: Some(cpu_ms),
                waiting_ms: Some(0.0),
                working_ms: Some(wall_ms),
                peak_bytes,
            };
            Observation { at_once: false, usage, cases: Vec::new() }
        };
        let observations = Observations::new(self.work, (0..6).map(timed).collect());
        runs.recorded("one recording", (0..3).map(times).collect()).timed(Some(Arc::new(observations)))
    }
}

fn compare(baseline: Recorded, current: Recorded) -> Comparison {
    Comparison::new(Some(baseline.side(false)), current.side(true), Options::default()).unwrap()
}

/// Each cause's name and cost, what no sample covers, and then the cost of the whole.
fn answer(comparison: &Comparison) -> String {
    let changes = comparison.changes().unwrap();
    let named = changes.in_order().map(|it| (comparison.identity(it.function.unwrap()).name, it.difference));
    let parts = named.chain(changes.unsampled.map(|it| ("unsampled", it))).chain([("all", changes.whole)]);
    Vec::from_iter(parts.map(|(name, it)| format!("{name} {:+.0}", it.cost.percent + 1e-6))).join(", ")
}

fn decision(comparison: &Comparison, limit: f64) -> Decision {
    Gate::new(comparison, Limits::new(Some(limit), None)).unwrap().decision()
}

const HALVES: &str = "^f|a.js|1 2000\n^g|a.js|9 2000";

#[test]
fn a_functions_cost_is_its_share_of_the_measured_total_whatever_the_profiled_runs_took() {
    // The current side was profiled on a machine half as fast. `f` goes from 500 to 800 ms of 1,000.
    let comparison = compare(recorded(HALVES, 1000.0), recorded("^f|a.js|1 6400\n^g|a.js|9 4000", 1300.0));
    assert_eq!(answer(&comparison), "f +30, all +30");
    assert_eq!([comparison.totals.baseline, comparison.totals.current].map(f64::round), [1000.0, 1300.0]);
}

#[test]
fn three_per_cent_are_traced_to_a_function_that_is_nearly_all_of_the_program() {
    let stacks = "^f|a.js|1 1980\n^g|a.js|9 20";
    assert_eq!(answer(&compare(recorded(stacks, 1000.0), recorded(stacks, 1030.0))), "f +3, all +3");
}

#[test]
fn cost_that_only_the_profiled_runs_show_is_no_cost() {
    let comparison = compare(recorded(HALVES, 1000.0), recorded("^f|a.js|1 6000\n^g|a.js|9 2000", 1000.0));
    assert_eq!((answer(&comparison).as_str(), decision(&comparison, 5.0)), ("all +0", Decision::Passed));
}

#[test]
fn a_regression_behind_an_equal_speed_up_still_fails() {
    let comparison = compare(recorded(HALVES, 1000.0), recorded("^f|a.js|1 3000\n^g|a.js|9 1000", 1000.0));
    assert_eq!(
        (answer(&comparison).as_str(), decision(&comparison, 5.0)),
        ("f +25, g -25, all +0", Decision::Failed)
    );
}

#[test]
fn a_library_that_another_function_now_loads_has_only_moved() {
    let eager = "^f|a.js|1 2000\n^g|a.js|9 500\n^require|node:internal/modules|1 1500";
    let lazy = "^f|a.js|1 2000\n^g|a.js|9 500\n^g|a.js|9;require|node:internal/modules|1 1500";
    let comparison = compare(recorded(eager, 1000.0), recorded(lazy, 1000.0));
    assert_eq!((answer(&comparison).as_str(), decision(&comparison, 5.0)), ("all +0", Decision::Passed));
}

#[test]
fn time_that_no_sample_covers_is_said_to_be_that() {
    // The profiler itself uses 1,000 ms on each side, and native code goes from 1,000 to 3,500 ms.
    let [baseline, current] = [(2000.0, 5000.0), (4500.0, 7500.0)]
        .map(|(unsampled_ms, cpu_ms)| Recorded { unsampled_ms, ..recorded(HALVES, cpu_ms) });
    assert_eq!(answer(&compare(baseline, current)), "unsampled +50, all +50");
}

#[test]
fn runs_without_stacks_blame_no_unsampled_work_however_their_times_round() {
    for step in 1..40 {
        let cpu_ms = 100.0 + f64::from(step) / 7.0;
        let [baseline, current] = [cpu_ms, 1.5 * cpu_ms].map(|cpu_ms| recorded("^f|a.js|1 0", cpu_ms));
        assert_eq!(answer(&compare(baseline, current)), "all +50", "{cpu_ms}");
    }
}

#[test]
fn a_rise_that_the_shares_do_not_show_is_not_spread_over_the_functions() {
    let thirds = "^f|a.js|1 1000\n^g|a.js|9 1000\n^h|a.js|19 1000";
    assert_eq!(answer(&compare(recorded(thirds, 1000.0), recorded(thirds, 1400.0))), "all +40");
}

#[test]
fn more_cpu_time_on_more_cores_is_faster_and_fails_nothing() {
    let parallel = Recorded { cores: 2.0, ..recorded("^f|a.js|1 2400\n^g|a.js|9 2000", 1100.0) };
    let comparison = compare(recorded(HALVES, 1000.0), parallel);
    assert_eq!((answer(&comparison).as_str(), decision(&comparison, 5.0)), ("all -45", Decision::Passed));
}

#[test]
fn the_gate_passes_only_what_the_interval_allows() {
    // Six pairs of ±w have a standard error of w ÷ √5, and Student's 99% interval is 4.03 of those each way.
    let decide = |cpu_ms, wobble, limit| {
        decision(&compare(recorded(HALVES, 1000.0), Recorded { wobble, ..recorded(HALVES, cpu_ms) }), limit)
    };
    let is_open = |decision| matches!(decision, Decision::Undecided { runs_needed: 8.. });
    // From -0.7 to +6.8%.
    assert_eq!(decide(1030.0, 0.02, 5.0), Decision::Passed);
    assert!(is_open(decide(1030.0, 0.02, 3.3)) && is_open(decide(1030.0, 0.02, 2.0)));
    // From +2.5 to +3.5%, and from -0.1 to +0.9%.
    assert_eq!(
        [decide(1030.0, 0.001, 2.0), decide(1004.0, 0.001, 0.45)],
        [Decision::Failed, Decision::Passed]
    );
}

#[test]
fn a_fixed_time_passes_no_gate_but_can_fail_it() {
    let timed = |stacks| Recorded { work: Work::Unknown, ..recorded(stacks, 1000.0) };
    let even = "^f|a.js|1 1000\n^w|a.js|9 1000\n^x|a.js|19 1000\n^y|a.js|29 1000\n^z|a.js|39 1000";
    let slower = "^f|a.js|1 3000\n^w|a.js|9 500\n^x|a.js|19 500\n^y|a.js|29 500\n^z|a.js|39 500";
    assert_eq!(Gate::new(&compare(timed(even), timed(even)), Limits::default()), Err(GateError::UnknownWork));
    // Half the rounds, so `f` would have 6,000 samples for the baseline's 1,000.
    assert_eq!(answer(&compare(timed(even), timed(slower))), "f +100, all +100");
    let gate =
        |current, limit| Gate::new(&compare(timed(even), timed(current)), Limits::new(Some(limit), None));
    assert_eq!(gate(slower, 5.0).map(|it| it.decision()), Ok(Decision::Failed));
    assert_eq!(gate(slower, 1000.0), Err(GateError::UnknownWork));
    // `f` is the harness. All else takes twice as long, so there are fewer rounds and `f` seems to have got faster.
    let fewer_rounds = "^f|a.js|1 556\n^w|a.js|9 1111\n^x|a.js|19 1111\n^y|a.js|29 1111\n^z|a.js|39 1111";
    assert!(compare(timed(even), timed(fewer_rounds)).is_work_unknown());
}

#[test]
fn a_few_pairs_at_once_that_disagree_with_many_in_turns_ask_for_more_at_once() {
    let side = |at_once: [f64; 3]| {
        let run = |at_once, ms| {
            let usage = Usage {
                wall_ms: ms,
                cpu_ms: Some(ms),
                waiting_ms: Some(0.0),
                working_ms: Some(ms),
                peak_bytes: None,
            };
            Observation { at_once, usage, cases: Vec::new() }
        };
        let runs = (0..50).map(|_| run(false, 100.0)).chain(at_once.map(|ms| run(true, ms)));
        Observations::new(Work::Fixed, runs.collect())
    };
    // The logarithms' mean is 8.4 standard errors from 0. Student's table has 4.3, and three pairs can confirm nothing.
    let measured = flameline_analysis::Measured::new([&side([100.0; 3]), &side([70.0, 75.0, 79.0])]).unwrap();
    assert!(measured.is_unchecked && !measured.needs_turns, "{measured:?}");
}
