//! The benchmarks of a program that has Google Benchmark's harness. Each is a step of its own.

use std::fs;
use std::path::PathBuf;

use flameline_model::{CaseKind, Usage};
use serde::Deserialize;

use crate::Error;
use crate::cases::{Definition, Plan, Reported};
use crate::command::CommandLine;
use crate::side::Side;
use crate::steps::{Harness, Step, as_if_alone, only_pattern, printed_by};

/// A program that has the harness holds the first if it is linked statically, and else the second.
pub(super) const SIGNS: [&str; 2] =
    ["benchmark_list_tests", "9benchmark8internal25RegisterBenchmarkInternal"];
/// The harness tries out numbers of rounds in the first repetition alone, so the others are most of a run.
const REPETITIONS: f64 = 10.0;
const UNITS_IN_MS: [(&str, f64); 4] = [("ns", 1e-6), ("us", 1e-3), ("ms", 1.0), ("s", 1e3)];

struct Benchmark {
    name: String,
    root: PathBuf,
    results: PathBuf,
}

#[derive(Deserialize)]
struct Results {
    benchmarks: Vec<Repetition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Repetition {
    run_type: String,
    iterations: f64,
    /// Of one round.
    real_time: f64,
    time_unit: String,
    error_occurred: bool,
}

pub(super) fn steps(side: &Side) -> Result<Vec<Step>, Error> {
    let listed = printed_by(side.command.whole()?.arg("--benchmark_list_tests=true"))?;
    let results = side.scratch().join("google-benchmark.json");
    // Of two values for an option, the later one counts.
    let step = |name: &str| {
        let mut command = side.command.clone();
        command.words.extend([
            format!("--benchmark_filter={}", only_pattern(name)),
            format!("--benchmark_repetitions={REPETITIONS}"),
            format!("--benchmark_out={}", results.display()),
            "--benchmark_out_format=json".into(),
            "--benchmark_report_aggregates_only=false".into(),
            "--benchmark_display_aggregates_only=true".into(),
        ]);
        Step::with(
            command,
            Benchmark { name: name.to_owned(), root: side.root.clone(), results: results.clone() },
        )
    };
    Ok(listed.lines().filter(|line| !line.is_empty()).map(step).collect())
}

impl Harness for Benchmark {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        command.words.push(format!("--benchmark_min_time={}", plan.seconds(&self.name) / REPETITIONS));
        (!plan.left_out.contains(&self.name)).then_some(command)
    }

    fn cases(&self, _: &str, usage: &Usage) -> Vec<Reported> {
        let saved = fs::read_to_string(&self.results).unwrap_or_default();
        let _ = fs::remove_file(&self.results);
        // A counter may be `NaN` or `Infinity`, which JSON does not have.
        let saved = saved.replace(": NaN", ": 0").replace(": -Infinity", ": 0").replace(": Infinity", ": 0");
        // The harness reports nothing for a line of the list that the program printed itself.
        let Ok(Results { benchmarks }) = serde_json::from_str(&saved) else { return Vec::new() };
        let made = || benchmarks.iter().filter(|it| it.run_type == "iteration");
        let ms = |it: &Repetition| {
            let (_, unit) = UNITS_IN_MS.iter().find(|(name, _)| *name == it.time_unit)?;
            Some(it.iterations * it.real_time * unit)
        };
        let rounds = Some(made().map(|it| it.iterations).sum()).filter(|&rounds: &f64| rounds > 0.0);
        let function = self.name.split(['/', '<']).next().unwrap_or_default().to_owned();
        vec![Reported {
            ms: rounds.map(|rounds| as_if_alone(made().filter_map(ms).sum::<f64>() / rounds, usage)),
            own_rounds: rounds,
            passed: !benchmarks.iter().any(|it| it.error_occurred),
            definition: Some(Definition::Named {
                function,
                folder: self.root.clone(),
                ending: String::new(),
            }),
            ..Reported::new(CaseKind::Benchmark, &self.name, self.name.clone())
        }]
    }

    fn chooses_rounds_of(&self) -> Option<&str> {
        Some(&self.name)
    }
}
