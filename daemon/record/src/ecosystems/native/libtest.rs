//! The tests and benchmarks of a program that has Rust's own harness.

use std::path::{Path, PathBuf};
use std::process::Command;

use flameline_model::{CaseKind, Usage};

use crate::Error;
use crate::cases::{Definition, Plan, Reported};
use crate::command::CommandLine;
use crate::steps::{Harness, Step, printed_by, scoped};

/// A program that has the harness holds this text.
pub(super) const SIGN: &str = "RUST_TEST_THREADS";

struct Tests {
    scope: String,
    folder: PathBuf,
}

struct Benchmark {
    /// Within its program.
    path: String,
    name: String,
    folder: PathBuf,
}

/// Each is a step of its own.
pub(super) fn benchmarks(command: &CommandLine, scope: &str) -> Result<Vec<Step>, Error> {
    let step = |path: String| {
        let mut command = command.clone();
        command.words.retain(|word| !["--exact", "--quiet", "-q"].contains(&&**word));
        command.words.extend(["--exact".into(), path.clone()]);
        let folder = command.folder.clone();
        Step::with(command, Benchmark { name: scoped(scope, &path), path, folder })
    };
    Ok(listed_benchmarks(command.whole()?.args(["--list", "--format", "terse"]))?
        .into_iter()
        .map(step)
        .collect())
}

/// The names that a harness prints for `--list`. Criterion follows this one's format.
pub(super) fn listed_benchmarks(list: &mut Command) -> Result<Vec<String>, Error> {
    let name =
        |line: &str| Some(line.strip_suffix(": benchmark").or(line.strip_suffix(": bench"))?.to_owned());
    Ok(printed_by(list)?.lines().filter_map(name).collect())
}

pub(super) fn step(mut command: CommandLine, scope: String) -> Step {
    command.words.retain(|word| word != "--quiet" && word != "-q");
    command.words.extend(["-Zunstable-options", "--report-time"].map(String::from));
    // Any value lets the harness take those options. To a compiler that a test starts, this one only names a crate.
    if command.variable("RUSTC_BOOTSTRAP").is_none() {
        command.env.insert("RUSTC_BOOTSTRAP".into(), "flameline".into());
    }
    let folder = command.folder.clone();
    Step::with(command, Tests { scope, folder })
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let prefix = scoped(&self.scope, "");
        if plan.left_out.iter().any(|name| name.starts_with(&prefix)) {
            // `--exact` holds for the user's own filters too, so what those chose is named one by one.
            command.words.retain(|word| word != "--exact");
            let named =
                command.words.iter().filter(|word| plan.left_out.contains(&scoped(&self.scope, word)));
            let skips = Vec::from_iter(named.flat_map(|name| ["--skip".into(), name.clone()]));
            let running = Vec::from_iter(plan.running().filter_map(|(_, name)| name.strip_prefix(&prefix)));
            running.first()?;
            command.words.extend(["--exact"].into_iter().chain(running).map(String::from).chain(skips));
        }
        plan.runs_group(&self.scope).then_some(command)
    }

    /// What a test prints may come between its name and its outcome.
    fn cases(&self, output: &str, _: &Usage) -> Vec<Reported> {
        let (mut name, mut cases) = (None, Vec::new());
        for line in output.lines() {
            let named = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
            name = named.map(|(name, _)| name.trim_end_matches(" - should panic")).or(name);
            let Some((before, seconds)) = line.strip_suffix("s>").and_then(|it| it.rsplit_once(" <")) else {
                continue;
            };
            let (Some(name), Ok(seconds)) = (name.take(), seconds.parse::<f64>()) else { continue };
            cases.push(Reported {
                passed: before.ends_with("ok"),
                ms: Some(1e3 * seconds),
                resolution_ms: 1.0,
                definition: Some(definition(name, &self.folder)),
                ..Reported::new(CaseKind::Test, &self.scope, scoped(&self.scope, name))
            });
        }
        cases
    }
}

impl Harness for Benchmark {
    fn following(&self, command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        (!plan.left_out.contains(&self.name)).then_some(command)
    }

    /// The harness does not say how many rounds it made, but it does nothing else.
    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported> {
        let ms = output.lines().find_map(median_ms);
        vec![Reported {
            ms,
            passed: !output.contains("test result: FAILED"),
            own_rounds: ms.map(|ms| usage.elapsed_ms() / ms),
            definition: Some(definition(&self.path, &self.folder)),
            ..Reported::new(CaseKind::Benchmark, &self.name, self.name.clone())
        }]
    }

    fn chooses_rounds_of(&self) -> Option<&str> {
        Some(&self.name)
    }

    /// It reports the median of samples whose length it chooses. Sharing a core stretches the long ones, and not most of
    /// the short ones.
    fn needs_own_core(&self) -> bool {
        true
    }
}

fn median_ms(line: &str) -> Option<f64> {
    let (nanoseconds, _) = line.split_once("bench:")?.1.split_once("ns/iter")?;
    Some(nanoseconds.trim().replace(',', "").parse::<f64>().ok()?.max(0.01) / 1e6)
}

/// `path` has the function's modules.
pub(super) fn definition(path: &str, folder: &Path) -> Definition {
    let function = path.rsplit("::").next().unwrap_or(path).to_owned();
    Definition::Named { function, folder: folder.to_owned(), ending: ".rs".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_may_have_commas_and_decimals() {
        assert_eq!(median_ms("test a ... bench:   2,500,000.00 ns/iter (+/- 9.5) = 4 MB/s"), Some(2.5));
    }

    #[test]
    fn outcomes_are_read_around_a_tests_own_output() {
        let printed = "test a::b ... ok <0.250s>\ntest c ... ignored\ntest d - should panic ... hello\nFAILED <0.002s>\n";
        let cases = Tests { scope: "shop".into(), folder: ".".into() }.cases(printed, &Usage::default());
        assert_eq!(
            Vec::from_iter(cases.iter().map(|it| (&*it.name, it.passed, it.ms.unwrap()))),
            [("shop: a::b", true, 250.0), ("shop: d", false, 2.0)]
        );
    }
}
