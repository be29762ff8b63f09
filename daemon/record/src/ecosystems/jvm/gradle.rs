//! Gradle, which skips a test whose inputs have not changed, and runs the others in a daemon that is not ours.

use std::fs;
use std::path::PathBuf;

use flameline_model::Usage;

use super::junit::{Choice, case};
use crate::Error;
use crate::cases::{Plan, Reported};
use crate::command::CommandLine;
use crate::error::At;
use crate::side::Side;
use crate::steps::{Harness, Step};

/// Holds the options of the JVMs that Gradle starts for the program. Its own do without.
pub(crate) const OPTIONS: &str = "FLAMELINE_JAVA_TOOL_OPTIONS";
/// Names the file in which the script notes each test.
const REPORT: &str = "FLAMELINE_TEST_REPORT";
/// Holds a line for each method to include or exclude. With `first`, a failure stops nothing.
const CHOICE: &str = "FLAMELINE_TEST_CHOICE";

struct Tests {
    root: PathBuf,
    report: PathBuf,
}

/// `None` for any other command than Gradle.
pub(super) fn step(side: &Side, is_compared: bool) -> Result<Option<Step>, Error> {
    let mut command = side.command.clone();
    if !["gradle", "gradlew"].contains(&&*command.program_name()) {
        return Ok(None);
    }
    let script = side.scratch().join("flameline.gradle");
    fs::write(&script, include_str!("init.gradle")).at(&script)?;
    // A configuration from the cache would be that of another plan.
    let script = script.to_string_lossy();
    let ours = ["--no-daemon", "-Dorg.gradle.configuration-cache=false", "--init-script", &script];
    command.words.splice(1..1, ours.map(String::from));
    command.env.insert(OPTIONS.into(), Default::default());
    if !is_compared {
        return Ok(Some(Step::plain(command)));
    }
    let report = side.scratch().join("gradle-tests.jsonl");
    command.env.insert(REPORT.into(), report.clone().into());
    Ok(Some(Step::with(command, Tests { root: side.root.clone(), report })))
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let mut lines = Vec::from_iter(plan.is_first().then(|| "first".to_owned()));
        if let Some(Choice { included, excluded }) = Choice::of(plan) {
            included.first()?;
            // The build's own settings choose the classes.
            lines.extend(
                included.iter().filter_map(|&(class, it)| Some(format!("include\t{class}\t{}", it?))),
            );
            lines.extend(excluded.iter().map(|(class, method)| format!("exclude\t{class}\t{method}")));
        }
        command.env.insert(CHOICE.into(), lines.join("\n").into());
        Some(command)
    }

    fn cases(&self, _: &str, _: &Usage) -> Vec<Reported> {
        let noted = fs::read_to_string(&self.report).unwrap_or_default();
        let of = |line: &str| {
            let (class, test, outcome, ms): (String, String, String, f64) =
                serde_json::from_str(line).ok()?;
            (outcome != "SKIPPED").then(|| case(&self.root, &class, &test, outcome == "SUCCESS", ms))
        };
        noted.lines().filter_map(of).collect()
    }
}
