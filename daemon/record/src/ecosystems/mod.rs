//! The languages and their tools, one module each. To add one, implement [`Ecosystem`] and list it in [`ALL`].

mod bun;
mod deno;
mod ecosystem;
mod go;
mod jvm;
mod malloc;
mod native;
mod node;
mod python;
mod runner;
mod v8;

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Arc;

use ecosystem::Ecosystem;
pub(crate) use ecosystem::Program;
pub(crate) use native::{PERF, act_as_rustc};
pub(crate) use runner::act_as_runner;

use crate::collector::Profiler;
use crate::command::{CommandLine, interpreter_of, without_version};
use crate::error::Error;
use crate::instrument::{Allocations, Instrument, Tally};
use crate::request::Observer;
use crate::run::Run;
use crate::scaffolding::{is_among, is_launcher};
use crate::side::Side;
use crate::steps::Step;

const ALL: [&dyn Ecosystem; 7] =
    [&node::Node, &bun::Bun, &deno::Deno, &python::Python, &go::Go, &native::Native, &jvm::Jvm];

/// What `--profiler` takes to only time the command.
pub(crate) const NO_PROFILER: &str = "none";
const OTHER_INTERPRETERS: &str = "ruby perl php lua luajit dotnet mono beam.smp r rscript julia pypy tclsh";

/// What `--profiler` takes.
pub fn profiler_names() -> Vec<&'static str> {
    profilers().map(|profiler| profiler.name()).chain([NO_PROFILER]).collect()
}

pub(crate) fn profilers() -> impl Iterator<Item = Profiler> {
    ALL.iter().flat_map(|ecosystem| ecosystem.profilers()).copied()
}

/// By the program's name, else by its `#!` line. A program with neither, or not built yet, is native.
pub(crate) fn program_of(command: &CommandLine) -> Program {
    if let Some(profiler) = ALL.iter().find_map(|ecosystem| ecosystem.builds(command)) {
        return Program::Known(profiler);
    }
    let file = || command.program().unwrap_or_else(|_| command.folder.join(&command.words[0]));
    match named(&command.program_name()).or_else(|| named(&interpreter_of(&file())?)) {
        // As `node --run`, which starts a script of package.json.
        Some(Program::Known(usual)) if command.arguments().first().is_some_and(|word| word == "--run") => {
            Program::Launcher(Some(usual))
        }
        found => found.unwrap_or(Program::Known(PERF)),
    }
}

pub(crate) fn named(name: &str) -> Option<Program> {
    let name = without_version(name);
    ALL.iter().find_map(|ecosystem| ecosystem.named(name)).or_else(|| match () {
        _ if is_launcher(name) => Some(Program::Launcher(None)),
        _ => is_among(OTHER_INTERPRETERS, name).then_some(Program::OtherInterpreter),
    })
}

/// Whether [`steps`] builds the command's programs.
pub(crate) fn builds(command: &CommandLine) -> bool {
    ALL.iter().any(|ecosystem| ecosystem.builds(command).is_some())
}

/// What a run of the side consists of.
pub(crate) fn steps(
    side: &mut Side,
    is_compared: bool,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    for ecosystem in ALL {
        if let Some(steps) = ecosystem.steps(side, is_compared, observer)? {
            return Ok(steps);
        }
    }
    Ok(vec![Step::plain(side.command.clone())])
}

/// Whether the side's command starts a harness that is not ours to drive, and whose fixed time no paused run shows.
pub(crate) fn hides_its_rounds(side: &Side, ran: &BTreeSet<String>) -> bool {
    let hides = |program: &String| ALL.iter().any(|it| it.hides_its_rounds(side, program.as_ref()));
    side.steps.iter().all(|step| step.harness.is_none()) && ran.iter().any(hides)
}

pub(crate) fn counter(command: &CommandLine, profiler: Profiler) -> Option<&'static dyn Instrument<Tally>> {
    ALL.iter().find_map(|ecosystem| ecosystem.counter(command, profiler))
}

pub(crate) fn allocation_sampler(
    command: &CommandLine,
    profiler: Profiler,
) -> Option<&'static dyn Instrument<Allocations>> {
    ALL.iter().find_map(|ecosystem| ecosystem.allocation_sampler(command, profiler))
}

/// The side's `--build`, which in a checkout must change nothing of the user's.
pub(crate) fn build_command(side: &Side, text: &str) -> Result<Command, Error> {
    let mut build = side.command.shell(text);
    ALL.iter().filter(|_| side.twin.is_some()).try_for_each(|it| it.confine_build(&mut build, side))?;
    Ok(build)
}

/// Sets what both sides need to run alike with no profiler.
pub(crate) fn prepare(command: &mut Command, run: &Run) -> Result<(), Error> {
    ALL.iter().try_for_each(|ecosystem| ecosystem.prepare(command, run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_decides() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tool"), "#!/usr/bin/env -S python3 -u\n").unwrap();
        std::fs::write(folder.path().join("start"), "#!/bin/sh\n").unwrap();
        for (command, expected) in [
            ("npm run bench", "Launcher(Some(node))"),
            ("/opt/node20/bin/node a.js", "Known(node)"),
            (".venv/bin/python3.12 -m app", "Known(py-spy)"),
            ("./tool --fast", "Known(py-spy)"),
            ("go test -bench .", "Known(go)"),
            ("bun a.ts", "Known(bun)"),
            ("deno run a.ts", "Known(deno)"),
            ("target/release/not-built-yet", "Known(perf)"),
            ("./start", "Launcher(None)"),
            ("ruby3.1 a.rb", "OtherInterpreter"),
        ] {
            let program = program_of(&CommandLine::new(&[command.into()], folder.path()).unwrap());
            assert_eq!(format!("{program:?}"), expected, "{command}");
        }
    }
}
