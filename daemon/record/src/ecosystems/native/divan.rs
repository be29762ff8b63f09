//! The benchmarks of a program that has Divan's harness. Each is a step of its own.

use std::path::PathBuf;

use flameline_model::{CaseKind, Usage};

use super::libtest::definition;
use crate::Error;
use crate::cases::{Plan, Reported};
use crate::command::{CommandLine, take_option};
use crate::steps::{Harness, Step, as_if_alone, printed_by};

/// A program that has the harness holds this text.
pub(super) const SIGN: &str = "DIVAN_SAMPLE_COUNT";
const SAMPLES: u64 = 100;
const LENGTH_OPTIONS: [&str; 4] = ["--sample-count", "--sample-size", "--min-time", "--max-time"];
const UNITS_IN_MS: [(&str, f64); 6] =
    [("ps", 1e-9), ("ns", 1e-6), ("µs", 1e-3), ("ms", 1.0), ("s", 1e3), ("m", 6e4)];

struct Benchmark {
    name: String,
    folder: PathBuf,
}

pub(super) fn steps(command: &CommandLine) -> Result<Vec<Step>, Error> {
    let mut bare = command.clone();
    LENGTH_OPTIONS.iter().for_each(|option| drop(take_option(&mut bare.words, option)));
    take_option(&mut bare.words, "--color");
    // `--list` leaves out the arguments. A test with no time to run names them all, and makes no round.
    let listed = names(&printed_by(bare.whole()?.args(["--test", "--max-time=0", "--color=never"]))?);
    bare.words.retain(|word| word != "--exact");
    let step = |name: &str| {
        let mut command = bare.clone();
        command.words.extend(["--exact", name, "--min-time=0", "--max-time=0.05"].map(String::from));
        Step::with(command, Benchmark { name: name.to_owned(), folder: bare.folder.clone() })
    };
    Ok(listed.iter().map(|name| step(name)).collect())
}

/// The paths to the leaves of the tree that Divan prints. A count of threads is no part of a name.
fn names(tree: &str) -> Vec<String> {
    const INDENT: usize = 3;
    let (mut path, mut names) = (Vec::new(), Vec::new());
    let mut is_leaf = false;
    for line in tree.lines().filter(|line| !line.is_empty()) {
        let (depth, name) = match line.split_once("─ ") {
            Some((before, name)) => (before.chars().count() / INDENT + 1, name),
            None => (0, line),
        };
        if name.strip_prefix("t=").is_some_and(|count| count.parse::<usize>().is_ok()) {
            continue;
        }
        if is_leaf && depth == path.len() {
            names.pop();
        }
        path.truncate(depth);
        path.push(name);
        is_leaf = depth > 0 && !name.ends_with("(ignored)");
        names.extend(is_leaf.then(|| path.join("::")));
    }
    names
}

impl Harness for Benchmark {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        if let Some(&rounds) = plan.rounds.get(&self.name) {
            let size = rounds.div_ceil(SAMPLES);
            take_option(&mut command.words, "--max-time");
            command.words.extend([
                format!("--sample-size={size}"),
                format!("--sample-count={}", rounds.div_ceil(size)),
                "--max-time=1000000".into(),
            ]);
        }
        (!plan.left_out.contains(&self.name)).then_some(command)
    }

    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported> {
        // A name goes on past its function with the types and arguments. A part that is no function finds nothing.
        let is_function =
            |part: &&str| part.starts_with(char::is_lowercase) && !part.contains(['.', ' ', '-']);
        let function = self.name.rsplit("::").find(is_function).unwrap_or_default();
        vec![Reported {
            ms: output.lines().find_map(mean_ms).map(|ms| as_if_alone(ms, usage)),
            passed: !output.contains("panicked at"),
            definition: Some(definition(function, &self.folder)),
            ..Reported::new(CaseKind::Benchmark, &self.name, self.name.clone())
        }]
    }
}

/// A row ends with the mean, the samples and the rounds.
fn mean_ms(row: &str) -> Option<f64> {
    let (number, unit) = row.rsplit('│').nth(2)?.trim().split_once(' ')?;
    Some(number.parse::<f64>().ok()? * UNITS_IN_MS.iter().find(|(name, _)| *name == unit)?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_the_paths_to_the_leaves() {
        let tree =
            "speed\n├─ parse\n│  ├─ 1\n│  ╰─ a b\n├─ old  (ignored)\n╰─ lock\n   ├─ t=1\n   ╰─ t=2\n\n";
        assert_eq!(names(tree), ["speed::parse::1", "speed::parse::a b", "speed::lock"]);
    }

    #[test]
    fn the_mean_is_read_from_a_row() {
        assert_eq!(mean_ms("│  ╰─ row  1.5 µs │ 9 µs │ 2 µs │ 2.5 s │ 3 │ 6"), Some(2500.0));
        assert_eq!(mean_ms("speed  fastest │ slowest │ median │ mean │ samples │ iters"), None);
    }
}
