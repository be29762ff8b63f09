//! The cases of Go's test programs. A program's tests are one step, and each of its benchmarks another.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use flameline_model::{CaseKind, Usage};

use crate::cases::{Definition, Plan, Reported};
use crate::command::{CommandLine, take_option};
use crate::error::At;
use crate::process::{Child, Output};
use crate::side::Side;
use crate::sources::relative;
use crate::steps::{Harness, Step, as_if_alone, only_pattern, scoped};
use crate::{Error, Observer};

/// Go prints a test's time in hundredths of a second.
const RESOLUTION_MS: f64 = 10.0;

#[derive(Clone)]
struct Package {
    folder: PathBuf,
    /// The folder, from the side's root.
    scope: String,
}

struct Tests(Package);

struct Benchmark {
    package: Package,
    name: String,
    /// The user gave a number of rounds.
    has_rounds: bool,
}

pub(super) fn steps(
    programs: Vec<CommandLine>,
    side: &Side,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    let mut steps = Vec::new();
    for mut tests in programs {
        let package = Package { folder: tests.folder.clone(), scope: relative(&tests.folder, &side.root) };
        let rounds = take_option(&mut tests.words, "-test.benchtime").filter(|time| time.ends_with('x'));
        let pattern = take_option(&mut tests.words, "-test.bench");
        tests.words.retain(|word| !word.starts_with("-test.v="));
        let mut bare = tests.clone();
        take_option(&mut bare.words, "-test.run");
        bare.words.insert(1, "-test.run=^$".into());
        tests.words.insert(1, "-test.v=true".into());
        steps.push(Step::with(tests, Tests(package.clone())));
        let Some(pattern) = pattern else { continue };
        for name in benchmarks(&bare, &pattern, side, observer)? {
            let (mut command, time) = (bare.clone(), rounds.as_deref().unwrap_or("30ms"));
            command
                .words
                .splice(1..1, [format!("-test.bench={}", exactly(&name)), format!("-test.benchtime={time}")]);
            steps.push(Step::with(
                command,
                Benchmark { package: package.clone(), name, has_rounds: rounds.is_some() },
            ));
        }
    }
    Ok(steps)
}

impl Package {
    fn case(&self, kind: CaseKind, group: &str, name: &str) -> Reported {
        let function = name.split('/').next().unwrap_or(name).to_owned();
        let definition =
            Some(Definition::Named { function, folder: self.folder.clone(), ending: "_test.go".into() });
        Reported { definition, ..Reported::new(kind, &scoped(&self.scope, group), scoped(&self.scope, name)) }
    }
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let prefix = scoped(&self.0.scope, "");
        // Go writes a space in a name as an underscore, so only another package's name has one.
        let own =
            plan.left_out.iter().filter_map(|name| name.strip_prefix(&prefix)).filter(|it| !it.contains(' '));
        let mut skipped = Vec::from_iter(own.map(exactly));
        let only =
            Vec::from_iter(plan.only.iter().filter_map(|name| name.strip_prefix(&prefix)).map(exactly));
        if !only.is_empty() {
            take_option(&mut command.words, "-test.run");
            command.words.insert(1, format!("-test.run={}", only.join("|")));
        } else if !skipped.is_empty() {
            skipped.extend(take_option(&mut command.words, "-test.skip"));
            command.words.insert(1, format!("-test.skip={}", skipped.join("|")));
        }
        plan.runs_group(&scoped(&self.0.scope, "tests")).then_some(command)
    }

    fn cases(&self, output: &str, _: &Usage) -> Vec<Reported> {
        let result = |line: &str| {
            let (outcome, rest) = line.rsplit_once("--- ")?.1.split_once(": ")?;
            let (name, seconds) = rest.strip_suffix("s)")?.rsplit_once(" (")?;
            let case = self.0.case(CaseKind::Test, "tests", name);
            let (ms, passed) = (Some(1e3 * seconds.parse::<f64>().ok()?), outcome == "PASS");
            (passed || outcome == "FAIL").then_some(Reported {
                ms,
                passed,
                resolution_ms: RESOLUTION_MS,
                ..case
            })
        };
        let mut cases = Vec::from_iter(output.lines().filter_map(result));
        // Subtests follow their parent. It fails with any of them, which is no reason to leave out the others.
        for at in (0..cases.len()).rev() {
            let prefix = format!("{}/", cases[at].name);
            let inner = Vec::from_iter(cases[at + 1..].iter().take_while(|it| it.name.starts_with(&prefix)));
            let (is_parent, is_excused) = (!inner.is_empty(), inner.iter().any(|it| !it.passed));
            cases[at].is_parent = is_parent;
            cases[at].passed |= is_excused;
        }
        cases
    }
}

impl Harness for Benchmark {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let name = scoped(&self.package.scope, &self.name);
        if let Some(rounds) = plan.rounds.get(&name).filter(|_| !self.has_rounds) {
            take_option(&mut command.words, "-test.benchtime");
            command.words.insert(1, format!("-test.benchtime={rounds}x"));
        }
        (!plan.left_out.contains(&name)).then_some(command)
    }

    fn cases(&self, output: &str, usage: &Usage) -> Vec<Reported> {
        let nanoseconds = Vec::from_iter(speeds(output).into_iter().map(|(_, speed)| speed));
        let ms = nanoseconds.iter().sum::<f64>() / nanoseconds.len() as f64 / 1e6;
        let case = self.package.case(CaseKind::Benchmark, &self.name, &self.name);
        vec![Reported {
            ms: ms.is_finite().then(|| as_if_alone(ms, usage)),
            passed: !output.contains("--- FAIL"),
            ..case
        }]
    }
}

/// Only a run shows the benchmarks inside others. With one core, Go adds no suffix to a name.
fn benchmarks(
    bare: &CommandLine,
    pattern: &str,
    side: &Side,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<String>, Error> {
    let (mut words, path) = (bare.arguments().to_vec(), side.scratch().join("benchmarks.txt"));
    ["-test.count", "-test.cpu"].iter().for_each(|flag| drop(take_option(&mut words, flag)));
    let mut command = bare.launch()?;
    command.args([&format!("-test.bench={pattern}"), "-test.benchtime=1x", "-test.cpu=1"]).args(words);
    let exit =
        Child::spawn_to(command, Some(File::create(&path).at(&path)?.into()), Output::Shown, observer)?
            .wait()?;
    let printed = String::from_utf8_lossy(&fs::read(&path).at(&path)?).into_owned();
    let failed = printed.lines().filter_map(|line| Some(line.split_once("--- FAIL: ")?.1.trim().to_owned()));
    let mut names = Vec::from_iter(failed);
    if names.is_empty() && !exit.status.success() {
        printed.split_inclusive('\n').for_each(|line| observer.output(line.as_bytes()));
        exit.require_success(side.command.text())?;
    }
    names.extend(speeds(&printed).into_iter().map(|(name, _)| name));
    Ok(names)
}

/// What a benchmark prints comes between its name and its figures.
fn speeds(printed: &str) -> Vec<(String, f64)> {
    let (mut name, mut speeds) = (None, Vec::new());
    for line in printed.lines() {
        name = line
            .split_once('\t')
            .map(|(name, _)| name.trim_end())
            .filter(|it| it.starts_with("Benchmark"))
            .or(name);
        let speed = line.split('\t').find_map(|field| field.trim().strip_suffix(" ns/op")?.parse().ok());
        speeds.extend(speed.and_then(|speed| Some((name.take()?.to_owned(), speed))));
    }
    speeds
}

/// A pattern has one regular expression for each level of a name.
fn exactly(name: &str) -> String {
    Vec::from_iter(name.split('/').map(only_pattern)).join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_speeds_are_read_around_a_benchmarks_own_output() {
        let printed = "goos: linux\nBenchmarkA/n=(1)  \t 300\t 40.5 ns/op\t 0 B/op\nBenchmarkB \thello\n 2\t 9 ns/op\nPASS\n";
        assert_eq!(speeds(printed), [("BenchmarkA/n=(1)".into(), 40.5), ("BenchmarkB".into(), 9.0)]);
        assert_eq!(exactly("BenchmarkA/n=(1)"), r"^BenchmarkA$/^n=\(1\)$");
    }

    #[test]
    fn a_failing_subtest_does_not_fail_its_parent() {
        let printed = "--- FAIL: TestA (0.30s)\n    --- PASS: TestA/x (0.25s)\n    --- FAIL: TestA/y (0.05s)\n--- SKIP: TestB (0.00s)\n";
        let cases =
            Tests(Package { folder: ".".into(), scope: "api".into() }).cases(printed, &Usage::default());
        assert_eq!(
            Vec::from_iter(cases.iter().map(|it| (&*it.name, it.passed, it.is_parent, it.ms.unwrap()))),
            [
                ("api: TestA", true, true, 300.0),
                ("api: TestA/x", true, false, 250.0),
                ("api: TestA/y", false, false, 50.0)
            ]
        );
    }
}
