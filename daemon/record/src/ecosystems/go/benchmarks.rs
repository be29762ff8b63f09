//! Finds the benchmarks of Go's test programs, and times each once, so that both sides can run the same rounds.

use std::fs::{self, File};
use std::sync::Arc;

use crate::command::{CommandLine, take_option};
use crate::error::At;
use crate::process::{Child, Output};
use crate::side::Side;
use crate::sources::relative;
use crate::steps::{Benchmark, Step};
use crate::{Error, Observer};

/// Parts each program into its tests and each of its benchmarks.
pub(super) fn of_go(
    programs: Vec<CommandLine>,
    side: &Side,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    let mut steps = Vec::new();
    for whole in programs {
        let mut tests = whole.clone();
        let time = take_option(&mut tests.words, "-test.benchtime");
        let pattern = take_option(&mut tests.words, "-test.bench");
        let Some(pattern) = pattern.filter(|_| !time.as_ref().is_some_and(|time| time.ends_with('x'))) else {
            steps.push(Step::plain(whole));
            continue;
        };
        let mut bare = tests.clone();
        take_option(&mut bare.words, "-test.run");
        bare.words.insert(1, "-test.run=^$".into());
        steps.push(Step::plain(tests));
        let time = time.and_then(|time| humantime::parse_duration(&time).ok());
        for (name, nanoseconds_a_round) in timed(&bare, &pattern, side, observer)? {
            let mut command = bare.clone();
            command.words.insert(1, format!("-test.bench={}", exactly(&name)));
            let id = (relative(&bare.folder, &side.root), name);
            let with_rounds = |rounds| format!("-test.benchtime={rounds}x");
            steps.push(Step {
                command,
                benchmark: Some(Benchmark { id, nanoseconds_a_round, time, with_rounds }),
            });
        }
    }
    Ok(steps)
}

/// With one core, Go adds no suffix to a name.
fn timed(
    bare: &CommandLine,
    pattern: &str,
    side: &Side,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<(String, f64)>, Error> {
    let (mut words, path) = (bare.arguments().to_vec(), side.scratch().join("benchmarks.txt"));
    ["-test.count", "-test.cpu", "-test.v"].iter().for_each(|flag| drop(take_option(&mut words, flag)));
    let mut command = bare.launch()?;
    command.args([&format!("-test.bench={pattern}"), "-test.benchtime=30ms", "-test.cpu=1"]).args(words);
    let exit =
        Child::spawn_to(command, Some(File::create(&path).at(&path)?.into()), Output::Shown, observer)?
            .wait()?;
    let printed = fs::read(&path).at(&path)?;
    if !exit.status.success() {
        printed.split_inclusive(|&byte| byte == b'\n').for_each(|line| observer.output(line));
    }
    exit.require_success(side.command.text())?;
    Ok(speeds(&String::from_utf8_lossy(&printed)))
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
    let escaped =
        |letter: char| if letter.is_ascii_punctuation() { format!("\\{letter}") } else { letter.into() };
    name.split('/')
        .map(|level| format!("^{}$", level.chars().map(escaped).collect::<String>()))
        .collect::<Vec<_>>()
        .join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_speeds_are_read_around_a_benchmarks_own_output() {
        let printed = "goos: linux\nBenchmarkA/n=(1)  \t 300\t 40.5 ns/op\t 0 B/op\nBenchmarkB \thello\n 2\t 9 ns/op\nPASS\n";
        assert_eq!(speeds(printed), [("BenchmarkA/n=(1)".into(), 40.5), ("BenchmarkB".into(), 9.0)]);
        assert_eq!(exactly("BenchmarkA/n=(1)"), r"^BenchmarkA$/^n\=\(1\)$");
    }
}
