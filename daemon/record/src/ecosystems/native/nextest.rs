//! `cargo nextest run`. The tests are built once, and each run then starts nextest without Cargo.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use flameline_model::{CaseKind, Usage};
use serde_json::Value;

use super::cargo::{self, Settings};
use super::libtest;
use crate::cases::{Plan, Reported};
use crate::command::{CommandLine, take_option};
use crate::error::At;
use crate::process::{Child, Output};
use crate::side::Side;
use crate::steps::{Harness, Step, scoped};
use crate::{Error, Observer};

/// The options that nextest passes on to Cargo: those with no value, and those with one.
const BUILD_FLAGS: &str = "--workspace --all --lib --bins --examples --tests --benches --all-targets --all-features \
    --no-default-features -r --release --frozen --locked --offline --cargo-quiet --cargo-verbose --ignore-rust-version";
const BUILD_OPTIONS: &str = "-p --package --exclude --bin --example --test --bench -F --features --build-jobs \
    --cargo-profile --target --target-dir --manifest-path --config -Z";
/// Each test is then reported once, on a plain line.
const REPORTING: [(&str, &str); 3] =
    [("--status-level", "pass"), ("--final-status-level", "none"), ("--color", "never")];

struct Tests {
    root: PathBuf,
    /// Those of this side. A filterset that names another is refused.
    binaries: Vec<String>,
    /// The user's filtersets, of which a test must match one.
    chosen: Vec<String>,
    /// The arguments after the options, from `--` on.
    last: Vec<String>,
}

/// Where `nextest` stands among the arguments.
pub(super) fn action(command: &CommandLine) -> Option<usize> {
    let at = cargo::subcommand(command)?;
    let is_run = matches!(&command.arguments()[at..], [name, run, ..] if name == "nextest" && ["run", "r"].contains(&&**run));
    (is_run && !command.words.iter().any(|it| it.starts_with("--archive-file"))).then_some(at)
}

pub(super) fn step(
    side: &Side,
    settings: Settings,
    at: usize,
    observer: &Arc<dyn Observer>,
) -> Result<Step, Error> {
    let mut command = side.command.clone();
    let mut options = command.words.split_off(at + 3);
    let last = options.split_off(options.iter().position(|word| word == "--").unwrap_or(options.len()));
    let mut build =
        Vec::from_iter(options.extract_if(.., |word| BUILD_FLAGS.split(' ').any(|it| it == word)));
    for flag in BUILD_OPTIONS.split(' ') {
        build.extend(take_all(&mut options, flag).into_iter().flat_map(|value| [flag.to_owned(), value]));
    }

    let before = &command.arguments()[..at];
    let list = [before, &["nextest".into(), "list".into()]].concat();
    let mut list = cargo::building(side, settings, &list, &mut build, "--cargo-profile")?;
    list.args(&build).args(["--list-type=binaries-only", "--message-format=json"]);
    let mut metadata = command.launch()?;
    metadata.args(before).args(["metadata", "--format-version=1", "--no-deps"]);
    metadata.args(take_option(&mut build, "--manifest-path").map(|path| format!("--manifest-path={path}")));
    let saved = |option: &str| side.scratch().join(format!("{option}-{}", settings as u8));
    for (option, tool) in [("binaries-metadata", list), ("cargo-metadata", metadata)] {
        let path = save_output(tool, saved(option), side, observer)?;
        command.words.push(format!("--{option}={}", path.display()));
    }
    let listed = saved("binaries-metadata");
    let listed: Value = serde_json::from_slice(&fs::read(&listed).at(&listed)?).at(&listed)?;
    let binaries =
        listed["rust-binaries"].as_object().into_iter().flat_map(|it| it.keys().cloned()).collect();

    for (option, value) in REPORTING {
        take_option(&mut options, option);
        options.push(format!("{option}={value}"));
    }
    let chosen = ["-E", "--filterset", "--filter-expr"].map(|flag| take_all(&mut options, flag)).concat();
    command.words.extend(options);
    Ok(Step::with(command, Tests { root: side.root.clone(), binaries, chosen, last }))
}

/// The programs that a step's nextest starts.
pub(super) fn test_programs(step: &Step) -> Vec<PathBuf> {
    let list = step.words.iter().find_map(|word| fs::read(word.strip_prefix("--binaries-metadata=")?).ok());
    let listed: Value = list.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let binaries = listed["rust-binaries"].as_object().into_iter().flat_map(|it| it.values());
    binaries.filter_map(|it| Some(it["binary-path"].as_str()?.into())).collect()
}

fn take_all(words: &mut Vec<String>, flag: &str) -> Vec<String> {
    std::iter::from_fn(|| take_option(words, flag)).collect()
}

fn save_output(
    tool: Command,
    path: PathBuf,
    side: &Side,
    observer: &Arc<dyn Observer>,
) -> Result<PathBuf, Error> {
    let child = Child::spawn_to(tool, Some(File::create(&path).at(&path)?.into()), Output::Shown, observer)?;
    child.wait()?.require_success(side.typed.text()).map(|()| path)
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let any_of = |sets: Vec<String>| format!("({})", sets.join(" | "));
        let set = |name: &String| {
            let (binary, test) =
                name.split_once(": ").filter(|(it, _)| self.binaries.iter().any(|own| own == it))?;
            Some(format!("(binary_id(={binary}) & test(={}))", test.replace(')', r"\)").replace(',', r"\,")))
        };
        let mut sets = Vec::from_iter((!self.chosen.is_empty()).then(|| any_of(self.chosen.clone())));
        let [only, left_out] =
            [&plan.only, &plan.left_out].map(|names| Vec::from_iter(names.iter().filter_map(set)));
        match (only.is_empty(), left_out.is_empty()) {
            (false, _) => sets.push(any_of(only)),
            (_, false) => sets.push(format!("not {}", any_of(left_out))),
            _ => {}
        }
        command.words.extend((!sets.is_empty()).then(|| format!("--filterset={}", sets.join(" & "))));
        if plan.is_first()
            && !command.words.iter().any(|it| it.contains("fail-fast") || it.contains("max-fail"))
        {
            command.words.push("--no-fail-fast".into());
        }
        command.words.extend(self.last.clone());
        (plan.is_first() || plan.running().next().is_some()).then_some(command)
    }

    /// A line is as `PASS [   0.250s] (1/3) shop::api parses`. A test that is tried again fails by its first line.
    fn cases(&self, output: &str, _: &Usage) -> Vec<Reported> {
        let case = |line: &str| {
            let (status, rest) = line.trim().split_once(" [")?;
            let (seconds, rest) = rest.split_once("s] ")?;
            let rest =
                rest.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(rest, |(_, rest)| rest);
            let (binary, test) = rest.split_once(' ').filter(|_| !status.contains(char::is_lowercase))?;
            Some(Reported {
                passed: status.ends_with("PASS") || status == "LEAK" || status == "SLOW",
                ms: Some(1e3 * seconds.trim().parse::<f64>().ok()?),
                resolution_ms: 1.0,
                definition: Some(libtest::definition(test.trim(), &self.root)),
                ..Reported::new(CaseKind::Test, binary, scoped(binary, test.trim()))
            })
        };
        output.lines().filter_map(case).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_read_with_and_without_a_counter() {
        let printed = "  PASS [   0.250s] (1/2) shop::api a::b\n  SLOW [> 60.000s] shop c\n  TRY 1 FAIL [ 1.5s] shop c\n \
                       Summary [ 2.0s] 2 tests run: 1 passed\n";
        let cases = Tests { root: ".".into(), binaries: vec![], chosen: vec![], last: vec![] }
            .cases(printed, &Usage::default());
        assert_eq!(
            Vec::from_iter(cases.iter().map(|it| (&*it.name, it.passed, it.ms.unwrap()))),
            [("shop::api: a::b", true, 250.0), ("shop: c", false, 1500.0)]
        );
    }
}
