//! The benchmarks of a program that has Divan's harness. Each is a step of its own.

use std::path::PathBuf;

use flameline_model::{CaseKind, Usage};

use super::libtest::{definition, listed_benchmarks};
use crate::Error;
use crate::cases::{Plan, Reported};
use crate::command::{CommandLine, take_option};
use crate::steps::{Harness, Step, as_if_alone};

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
    // Divan lists one name a line only for nextest.
    let listed =
        listed_benchmarks(command.whole()?.args(["--list", "--format", "terse"]).env("NEXTEST", "1"))?;
    let mut bare = command.clone();
    LENGTH_OPTIONS.iter().for_each(|option| drop(take_option(&mut bare.words, option)));
    bare.words.retain(|word| word != "--exact");
    let step = |name: &str| {
        let mut command = bare.clone();
        command.words.extend(["--exact", name, "--min-time=0", "--max-time=0.05"].map(String::from));
        Step::with(command, Benchmark { name: name.to_owned(), folder: bare.folder.clone() })
    };
    Ok(listed.iter().map(|name| step(name)).collect())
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
    fn the_mean_is_read_from_a_row() {
        assert_eq!(mean_ms("│  ╰─ row  1.5 µs │ 9 µs │ 2 µs │ 2.5 s │ 3 │ 6"), Some(2500.0));
        assert_eq!(mean_ms("speed  fastest │ slowest │ median │ mean │ samples │ iters"), None);
    }
}
