//! A seeded simulation that guards how often the answer is wrong, for each kind of change.
//!
//! A program is a random tree of functions. Each run draws every function's samples afresh, on a machine whose
//! speed varies by 8%. Every edit also moves each function down by two lines.

use flameline_analysis::{Comparison, Decision, Gate, Limits};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::sketch::compare_runs;

const PROGRAMS: usize = 100;
const SAMPLES: f64 = 3000.0;

#[derive(Clone)]
struct Function {
    name: String,
    file: String,
    caller: Option<usize>,
    /// Its own part of the baseline's work.
    work: f64,
}

/// Function 0 is `main`. Of the others a lower index has more work, until an edit says otherwise.
struct Trial {
    random: TestRng,
    baseline: Vec<Function>,
    current: Vec<Function>,
    is_fixed_time: bool,
}

enum Answer {
    NoRegression,
    Spread,
    CulpritRow(usize),
}

use Answer::{CulpritRow, NoRegression, Spread};

impl Trial {
    fn new(seed: usize) -> Self {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, format!("{seed:32}").as_bytes());
        let count = random.random_range(10..30);
        let mut order: Vec<usize> = (1..=count).collect();
        order.sort_by_cached_key(|_| random.random::<u32>());
        let function = |at: usize| Function {
            name: format!("step{at}"),
            file: format!("src/part{}.js", at % 4),
            caller: None,
            work: if at == 0 { 0.01 } else { 1.0 / at as f64 },
        };
        let mut baseline: Vec<_> = (0..=count).map(function).collect();
        for (placed, &at) in order.iter().enumerate() {
            baseline[at].caller = Some(if placed < 3 { 0 } else { order[random.random_range(0..placed)] });
        }
        let mut trial = Self { random, baseline, current: Vec::new(), is_fixed_time: false };
        trial.restart();
        trial
    }

    /// Makes the baseline's work sum to 1, and the current side its copy.
    fn restart(&mut self) {
        let total: f64 = self.baseline.iter().map(|function| function.work).sum();
        self.baseline.iter_mut().for_each(|function| function.work /= total);
        self.current = self.baseline.clone();
    }

    fn with_heaviest_at(&mut self, share: f64) -> &mut Function {
        self.baseline[1].work = (1.0 - self.baseline[1].work) * share / (1.0 - share);
        self.restart();
        &mut self.current[1]
    }

    fn add(&mut self, name: &str, file: &str, caller: usize, work: f64) -> usize {
        self.current.push(Function { name: name.into(), file: file.into(), caller: Some(caller), work });
        self.current.len() - 1
    }

    fn add_library(&mut self, caller: usize, work: f64) {
        let entry = self.add("check", "node_modules/rules/index.js", caller, 0.0);
        (0..12).for_each(|at| {
            _ = self.add(&format!("rule{at}"), "node_modules/rules/index.js", entry, work / 12.0)
        });
    }

    fn slow_down(&mut self, function: usize) -> Answer {
        self.current[function].work += 0.15;
        CulpritRow(function)
    }

    fn extract(&mut self) {
        let work = self.current[1].work;
        self.add("helper", "src/part1.js", 1, 0.8 * work);
        self.current[1].work = 0.2 * work;
    }

    fn compare(&mut self, runs: usize) -> Comparison {
        let [baseline, current] = self.sides(runs);
        compare_runs(&baseline, &current)
    }

    fn sides(&mut self, runs: usize) -> [Vec<String>; 2] {
        [(self.baseline.clone(), 0), (self.current.clone(), 2)]
            .map(|(program, shift)| (0..runs).map(|_| self.run(&program, shift)).collect())
    }

    fn run(&mut self, program: &[Function], shift: usize) -> String {
        let total: f64 = program.iter().map(|function| function.work).sum();
        let speed = if self.is_fixed_time { 1.0 / total } else { (0.08 * self.normal()).exp() };
        let frame = |at: usize| {
            let Function { name, file, .. } = &program[at];
            let place = program.iter().position(|first| first.name == *name).unwrap();
            format!("{name}|{file}|{}|1", 20 * place + 1 + if file.starts_with("src") { shift } else { 0 })
        };
        let line = |at: usize| {
            let mut stack: Vec<_> =
                std::iter::successors(Some(at), |&at| program[at].caller).map(frame).collect();
            stack.reverse();
            let mean = SAMPLES * speed * program[at].work * (0.04 * self.normal()).exp();
            format!("{} {}\n", stack.join(";"), (mean + self.normal() * mean.sqrt()).round().max(0.0))
        };
        (0..program.len()).map(line).collect()
    }

    /// The sum of twelve uniform numbers is close to normal, with variance 1.
    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.random.random::<f64>()).sum::<f64>() - 6.0
    }
}

fn decision(comparison: &Comparison) -> Decision {
    Gate::new(comparison, Limits::default()).unwrap().decision()
}

/// With five runs a side, the gate and the first culprit are each right for at least `least` of the programs.
fn assert_right(least: usize, edit: fn(&mut Trial) -> Answer) {
    let (mut gates, mut culprits) = (0, 0);
    for mut trial in (0..PROGRAMS).map(Trial::new) {
        let answer = edit(&mut trial);
        let comparison = trial.compare(5);
        let first = comparison.changes().unwrap().risen().next();
        let named = first.and_then(|culprit| culprit.function).map(|row| comparison.identity(row).name);
        let expected = if matches!(answer, NoRegression) { Decision::Passed } else { Decision::Failed };
        gates += usize::from(decision(&comparison) == expected);
        culprits += usize::from(match answer {
            CulpritRow(function) => named == Some(&trial.current[function].name),
            NoRegression => named.is_none(),
            Spread => true,
        });
    }
    // A false culprit under the limit fails no gate, and is held to the noise study's 5%.
    assert!(gates >= least && culprits >= least.min(95), "{gates} gates and {culprits} culprits were right");
}

macro_rules! kinds {
    ($($name:ident, $least:literal: $edit:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_right($least, $edit);
        }
    )*};
}

kinds! {
    nothing_changed, 97: |_| NoRegression;
    one_function_is_slower, 97: |trial| {
        let function = trial.random.random_range(1..=6);
        trial.slow_down(function)
    };
    the_dominant_function_is_slower, 97: |trial| {
        trial.with_heaviest_at(0.85).work *= 1.5;
        CulpritRow(1)
    };
    most_functions_are_slower, 97: |trial| {
        trial.current.iter_mut().enumerate().filter(|(at, _)| at % 3 != 0).for_each(|(_, it)| it.work *= 1.6);
        Spread
    };
    everything_is_slower, 97: |trial| {
        trial.current.iter_mut().for_each(|function| function.work *= 1.6);
        Spread
    };
    a_library_is_newly_called, 97: |trial| {
        trial.add_library(7, 0.25);
        CulpritRow(7)
    };
    a_library_is_called_more, 97: |trial| {
        trial.add_library(7, 0.15);
        trial.baseline = trial.current.clone();
        trial.restart();
        trial.current.iter_mut().filter(|it| it.name.starts_with("rule")).for_each(|it| it.work *= 3.0);
        CulpritRow(7)
    };
    a_new_function_is_slow, 97: |trial| CulpritRow(trial.add("audit", "src/audit.js", 4, 0.2));
    a_new_function_has_many_callers, 97: |trial| {
        let calls: Vec<usize> = (1..=6).map(|caller| trial.add("trace", "src/trace.js", caller, 0.025)).collect();
        CulpritRow(calls[0])
    };
    a_helper_is_extracted_from_many_functions, 97: |trial| {
        for caller in 1..=6 {
            trial.current[caller].work /= 2.0;
            trial.add("shared", "src/shared.js", caller, trial.current[caller].work);
        }
        NoRegression
    };
    a_speed_up_hides_a_regression, 97: |trial| {
        trial.with_heaviest_at(0.3).work -= 0.15;
        let path = |from: usize| std::iter::successors(Some(from), |&at| trial.current[at].caller).collect::<Vec<_>>();
        let unrelated = (2..trial.current.len()).find(|&at| !path(at).contains(&1) && !path(1).contains(&at));
        trial.slow_down(unrelated.unwrap())
    };
    the_dominant_function_is_faster, 97: |trial| {
        trial.with_heaviest_at(0.6).work /= 3.0;
        NoRegression
    };
    most_functions_are_faster, 97: |trial| {
        trial.current.iter_mut().enumerate().filter(|(at, _)| at % 3 != 1).for_each(|(_, it)| it.work /= 1.6);
        NoRegression
    };
    functions_are_renamed, 97: |trial| {
        trial.current[1..=2].iter_mut().for_each(|function| function.name += "Again");
        NoRegression
    };
    a_renamed_function_is_slower, 97: |trial| {
        trial.current[2].name += "Again";
        trial.slow_down(2)
    };
    a_file_is_moved, 97: |trial| {
        trial.current.iter_mut().filter(|it| it.file == "src/part1.js").for_each(|it| it.file = "src/core/all.js".into());
        NoRegression
    };
    a_helper_is_extracted, 97: |trial| {
        trial.extract();
        NoRegression
    };
    a_function_is_inlined, 97: |trial| {
        let Function { caller, work, .. } = trial.current[1];
        trial.current.iter_mut().filter(|it| it.caller == Some(1)).for_each(|it| it.caller = caller);
        trial.current[caller.unwrap()].work += work;
        trial.current[1].work = 0.0;
        NoRegression
    };
    a_function_is_split_in_two, 97: |trial| {
        let Function { caller, work, .. } = trial.current[1];
        trial.add("secondHalf", "src/part1.js", caller.unwrap(), work / 2.0);
        trial.current[1].work = work / 2.0;
        NoRegression
    };
    work_is_hoisted_to_the_caller, 97: |trial| {
        let Function { caller, work, .. } = trial.current[1];
        trial.current[caller.unwrap()].work += 0.7 * work;
        trial.current[1].work = 0.3 * work;
        NoRegression
    };
    a_refactoring_has_one_slow_line, 97: |trial| {
        trial.extract();
        trial.current[2].name += "Again";
        trial.slow_down(5)
    };
    a_function_is_slower_in_a_fixed_time, 90: |trial| {
        trial.is_fixed_time = true;
        trial.slow_down(3)
    };
    a_function_is_faster_in_a_fixed_time, 90: |trial| {
        trial.is_fixed_time = true;
        trial.with_heaviest_at(0.6).work /= 3.0;
        NoRegression
    };
}

#[test]
fn with_few_runs_a_speed_up_or_no_change_seldom_fails() {
    for (runs, faster) in [(1, 1.0), (1, 4.0), (3, 1.0), (3, 4.0)] {
        let fails = |seed: &usize| {
            let mut trial = Trial::new(*seed);
            trial.current[1..=3].iter_mut().for_each(|function| function.work /= faster);
            decision(&trial.compare(runs)) == Decision::Failed
        };
        let failed = (0..PROGRAMS).filter(fails).count();
        assert!(failed < 5, "{failed} failed with {runs} runs and a factor of {faster}");
    }
}

#[test]
fn swapping_the_sides_inverts_every_factor() {
    for mut trial in (0..PROGRAMS).map(Trial::new) {
        trial.extract();
        trial.slow_down(2);
        // Work also moves from the slower function to its caller.
        let caller = trial.current[2].caller.unwrap();
        (trial.current[caller].work, trial.current[2].work) =
            (trial.current[caller].work + 0.03, trial.current[2].work - 0.03);
        let [old, new] = trial.sides(3);
        let [forth, back] = [compare_runs(&old, &new), compare_runs(&new, &old)];
        let factors = |comparison: &Comparison| {
            let changes = comparison.changes().unwrap();
            let largest =
                changes.culprits.iter().find(|it| comparison.identity(it.function.unwrap()).name == "step2");
            [Some(changes.whole), largest.map(|it| it.difference)]
                .map(|it| it.map(|it| it.weights.current / it.weights.baseline))
        };
        for (forth, back) in factors(&forth).into_iter().zip(factors(&back)) {
            assert!(
                (forth.unwrap_or(1.0) * back.unwrap_or(1.0) - 1.0).abs() < 0.02,
                "{forth:?} and {back:?}"
            );
        }
    }
}

#[test]
fn the_interval_of_the_whole_holds_the_true_cost() {
    let holds = |seed: &usize| {
        let mut trial = Trial::new(*seed);
        trial.slow_down(2);
        let interval = trial.compare(5).changes().unwrap().whole.cost.interval.unwrap();
        (interval.low..=interval.high).contains(&15.0)
    };
    let held = (0..PROGRAMS).filter(holds).count();
    assert!(held >= 90, "{held}");
}
