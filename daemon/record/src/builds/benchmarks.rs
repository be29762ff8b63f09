//! Go repeats a benchmark for a fixed time, so a slower one merely gets fewer rounds and has the same profile.
//! Here each is timed once on each side, and then runs the same number of rounds on both.

use std::fs::{self, File};
use std::sync::Arc;
use std::time::Duration;

use super::cargo::take_option;
use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Output};
use crate::side::Side;
use crate::sources::relative;
use crate::{Error, Observer};

/// Unless the user gives a time, the benchmarks of a run share this...
const ALL: Duration = Duration::from_secs(5);
/// ...but each has from this much to Go's own default.
const EACH: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];

/// One program of a run.
#[derive(Clone)]
pub(crate) struct Step {
    command: CommandLine,
    benchmark: Option<Benchmark>,
}

#[derive(Clone)]
struct Benchmark {
    /// Its package's folder, and its name.
    id: (String, String),
    nanoseconds_a_round: f64,
    /// For how long the user wants it run.
    time: Option<Duration>,
}

impl Step {
    pub(super) fn plain(command: CommandLine) -> Self {
        Self { command, benchmark: None }
    }
}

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
            steps.push(Step { command, benchmark: Some(Benchmark { id, nanoseconds_a_round, time }) });
        }
    }
    Ok(steps)
}

/// Each side's programs for a run. Also gives the benchmarks that are left out, since a side lacks them.
pub(crate) fn same_work(sides: &[&Side]) -> (Vec<Vec<CommandLine>>, Vec<String>) {
    let benchmarks =
        |side: &&Side| side.steps.iter().filter_map(|step| step.benchmark.clone()).collect::<Vec<_>>();
    let all: Vec<_> = sides.iter().map(benchmarks).collect();
    let share = (ALL / all[0].len().max(1) as u32).clamp(EACH[0], EACH[1]);
    let mut left_out = Vec::new();
    let mut command = |Step { command, benchmark }: &Step| {
        let (mut command, Some(Benchmark { id, time, .. })) = (command.clone(), benchmark) else {
            return Some(command.clone());
        };
        let speeds =
            all.iter().map(|side| Some(side.iter().find(|other| other.id == *id)?.nanoseconds_a_round));
        let Some(speeds) = speeds.collect::<Option<Vec<f64>>>() else {
            left_out.push(id.1.clone());
            return None;
        };
        let rounds = time.unwrap_or(share).as_nanos() as f64 / speeds.into_iter().fold(0.1, f64::max);
        command.words.insert(1, format!("-test.benchtime={}x", rounds.ceil().clamp(1.0, 1e9)));
        Some(command)
    };
    let commands = sides.iter().map(|side| side.steps.iter().filter_map(&mut command).collect()).collect();
    (commands, left_out)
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
