//! `go run` and `go test`.

mod instruments;
mod pprof;
mod testing;

use std::sync::Arc;

use super::ecosystem::{Ecosystem, Program};
use super::native::PERF;
use super::runner::{COPY_PROGRAMS, Runner};
use crate::collector::Profiler;
use crate::command::{CommandLine, take_option};
use crate::instrument::{Allocations, Instrument, Tally};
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

    fn counter(&self, command: &CommandLine, _: Profiler) -> Option<&'static dyn Instrument<Tally>> {
        (action(command).is_some()).then_some(&instruments::Counter)
    }

    fn allocation_sampler(
        &self,
        command: &CommandLine,
        _: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        (action(command).is_some()).then_some(&instruments::Sampler)
    }

    fn steps(
        &self,
        side: &mut Side,
        is_compared: bool,
        observer: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        let build = |_| build_steps(side, &side.command, ("programs", &[]), is_compared, observer);
        action(&side.command).map(build).transpose()
    }
}

/// Builds what the `command` would run. The `build` has a name of its own, and may add flags.
fn build_steps(
    side: &Side,
    command: &CommandLine,
    build: (&str, &[String]),
    is_compared: bool,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    let programs = programs(side, command, build, observer)?;
    match is_compared && is_test(command) {
        true => testing::steps(programs, side, observer),
        false => Ok(programs.into_iter().map(Step::plain).collect()),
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

fn programs(
    side: &Side,
    command: &CommandLine,
    (name, flags): (&str, &[String]),
    observer: &Arc<dyn Observer>,
) -> Result<Vec<CommandLine>, Error> {
    let (words, runner) = (command.arguments(), Runner::new(side, name)?);
    let at = action(command).expect("Go builds the command");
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
    go.args(before).args(["-exec", &quoted.join(" ")]).args(debug).args(flags).args(after);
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
