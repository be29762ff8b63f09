//! `go run` and `go test`.

mod pprof;
mod testing;

use std::sync::Arc;

use super::ecosystem::{Ecosystem, Program};
use super::native::PERF;
use super::runner::{COPY_PROGRAMS, Runner};
use crate::collector::Profiler;
use crate::command::{CommandLine, take_option};
use crate::side::Side;
use crate::steps::Step;
use crate::{Error, Observer};

pub(super) struct Go;

/// These name files for `go` itself to read, in a folder that has gone by the time of a run.
const IN_WORK_FOLDER: [&str; 3] = ["-test.testlogfile=", "-test.gocoverdir=", "-test.coverprofile="];
const PPROF: Profiler = &pprof::Pprof { is_test };

impl Ecosystem for Go {
    fn profilers(&self) -> &'static [Profiler] {
        &[PPROF]
    }

    fn named(&self, name: &str) -> Option<Program> {
        (name == "go").then_some(Program::Launcher(None))
    }

    fn builds(&self, command: &CommandLine) -> Option<Profiler> {
        action(command).map(|_| if is_test(command) { PPROF } else { PERF })
    }

    fn steps(
        &self,
        side: &mut Side,
        is_compared: bool,
        observer: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        let Some(at) = action(&side.command) else { return Ok(None) };
        let programs = programs(side, at, observer)?;
        match is_compared && is_test(&side.command) {
            true => testing::steps(programs, side, observer).map(Some),
            false => Ok(Some(programs.into_iter().map(Step::plain).collect())),
        }
    }
}

/// Where the subcommand stands among the arguments.
fn action(command: &CommandLine) -> Option<usize> {
    let at = after_folder(command.arguments(), 0);
    let is_run = command.arguments().get(at).is_some_and(|action| action == "run" || action == "test");
    (command.program_name() == "go" && is_run).then_some(at)
}

fn is_test(command: &CommandLine) -> bool {
    action(command).is_some_and(|at| command.arguments()[at] == "test")
}

fn programs(side: &Side, at: usize, observer: &Arc<dyn Observer>) -> Result<Vec<CommandLine>, Error> {
    let (words, runner) = (side.command.arguments(), Runner::new(side)?);
    let (before, after) = words.split_at(after_folder(words, at + 1));
    let mut after = after.to_vec();
    // No test runs here, so Go would write an empty file over the user's.
    if ["-coverprofile", "--coverprofile"].map(|flag| take_option(&mut after, flag)) != [None, None] {
        after.insert(0, "-cover".into());
    }
    // Go has quotes, but no escapes.
    let quoted = runner
        .words()?
        .map(|word| if word.contains('\'') { format!("\"{word}\"") } else { format!("'{word}'") });
    // Go leaves the symbols out of a program that it is only going to run, and what was inlined into its `main`.
    let debug = [("-ldflags", "-s=false -w=false"), ("-gcflags", "-dwarf=true")]
        .map(|(flag, ours)| format!("{flag}={} {ours}", take_option(&mut after, flag).unwrap_or_default()));
    let mut go = side.command.launch()?;
    go.args(before).args(["-exec", &quoted.join(" ")]).args(debug).args(after);
    go.env(COPY_PROGRAMS, "1");
    let mut programs = runner.programs(go, side, observer)?;
    programs.sort_by(|a, b| a.folder.cmp(&b.folder));
    for program in &mut programs {
        program.words.retain(|word| !IN_WORK_FOLDER.iter().any(|flag| word.starts_with(flag)));
        program.env.remove("GOCOVERDIR");
        program.env.remove(COPY_PROGRAMS);
    }
    Ok(programs)
}

/// `-C DIR` must come before any other flag.
fn after_folder(words: &[String], start: usize) -> usize {
    match words.get(start) {
        Some(flag) if flag == "-C" => words.len().min(start + 2),
        Some(flag) if flag.starts_with("-C=") => start + 1,
        _ => start,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_action_follows_the_folder() {
        let at = |text: &str| action(&CommandLine::new(&[text.into()], ".".as_ref()).unwrap());
        assert_eq!(
            ["go test -bench .", "go -C api run .", "go build test"].map(at),
            [Some(0), Some(2), None]
        );
    }
}
