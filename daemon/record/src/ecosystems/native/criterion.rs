//! The benchmarks of a program that has Criterion's harness. Each is a step of its own.

use std::fs;
use std::path::{Path, PathBuf};

use flameline_model::{CaseKind, Usage};
use serde::Deserialize;

use super::libtest::listed_benchmarks;
use crate::Error;
use crate::cases::{Definition, Plan, Reported};
use crate::command::CommandLine;
use crate::steps::{Harness, Step, as_if_alone, only_pattern};

/// A program that has the harness holds this text. It is the variable that names the folder of its results.
pub(super) const SIGN: &str = "CRITERION_HOME";
/// Its own statistics are not needed, so they get the least work that it allows.
const OPTIONS: [&str; 4] = ["--bench", "--noplot", "--sample-size=10", "--nresamples=20"];

struct Benchmark {
    name: String,
    folder: PathBuf,
    results: PathBuf,
}

/// What Criterion saves of a benchmark: the rounds and the nanoseconds of each sample.
#[derive(Deserialize)]
struct Samples {
    iters: Vec<f64>,
    times: Vec<f64>,
}

/// The program is the word at `program`. The user's own options only choose the benchmarks.
pub(super) fn steps(command: &CommandLine, program: usize, scratch: &Path) -> Result<Vec<Step>, Error> {
    if command.words.iter().any(|word| word == "--test" || word.starts_with("--profile-time")) {
        return Ok(vec![Step::plain(command.clone())]);
    }
    let mut bare = command.clone();
    bare.words.splice(program + 1.., OPTIONS.map(String::from));
    // The user's saved baselines stay as they are.
    let results = scratch.join("criterion");
    bare.env.insert(SIGN.into(), results.clone().into());
    let step = |name: String| {
        let mut command = bare.clone();
        command.words.push(only_pattern(&name));
        Step::with(command, Benchmark { name, folder: bare.folder.clone(), results: results.clone() })
    };
    Ok(listed_benchmarks(command.whole()?.arg("--list").env(SIGN, &results))?.into_iter().map(step).collect())
}

impl Harness for Benchmark {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let seconds = plan.seconds(&self.name);
        command.words.push(format!("--measurement-time={seconds}"));
        command.words.push(format!("--warm-up-time={}", seconds / 10.0));
        (!plan.left_out.contains(&self.name)).then_some(command)
    }

    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported> {
        let samples = take_samples(&self.results);
        let sums = samples.map(|it| [it.iters, it.times].map(|values| values.iter().sum::<f64>()));
        // A name is a group's, a function's and a parameter. The function's stands nearest to its code.
        let mut labels = Vec::from_iter(self.name.split('/').take(2).map(String::from));
        labels.push(self.name.clone());
        labels.reverse();
        vec![Reported {
            ms: sums.map(|[rounds, nanoseconds]| as_if_alone(nanoseconds / rounds / 1e6, usage)),
            own_rounds: sums.map(|[rounds, _]| rounds),
            passed: !output.contains("panicked at"),
            definition: Some(Definition::Labelled {
                labels,
                folder: self.folder.clone(),
                harness: "criterion".into(),
            }),
            ..Reported::new(CaseKind::Benchmark, &self.name, self.name.clone())
        }]
    }

    fn chooses_rounds_of(&self) -> Option<&str> {
        Some(&self.name)
    }
}

/// It empties the folder, so that the next run has nothing to compare itself with.
fn take_samples(results: &Path) -> Option<Samples> {
    let pattern = format!("{}/**/new/sample.json", glob::Pattern::escape(&results.to_string_lossy()));
    let saved = glob::glob(&pattern).ok()?.flatten().next().and_then(|path| fs::read(path).ok());
    let _ = fs::remove_dir_all(results);
    serde_json::from_slice(&saved?).ok()
}
