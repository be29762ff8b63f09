//! Deno, which profiles `deno run` and `deno eval`, with their workers. Its other subcommands are only timed.

use flameline_store::recording::Times;
use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use super::v8;
use crate::collector::{Collector, Profiler};
use crate::command::CommandLine;
use crate::error::Error;
use crate::run::Run;

pub(super) struct Deno;

impl Ecosystem for Deno {
    fn profilers(&self) -> &'static [Profiler] {
        &[&Deno]
    }

    fn named(&self, name: &str) -> Option<Program> {
        (name == "deno").then_some(Program::Known(&Deno))
    }
}

impl Collector for Deno {
    fn name(&self) -> &'static str {
        "deno"
    }

    fn sees(&self, language: Language) -> bool {
        language.is_script()
    }

    fn extension(&self) -> &'static str {
        v8::EXTENSION
    }

    fn check(&self, command: &CommandLine) -> Result<(), Error> {
        place_of_options(command).map(drop)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        let mut step = run.side.command.clone();
        let at = place_of_options(&step)?;
        step.words.splice(at..at, ["--cpu-prof".into(), format!("--cpu-prof-dir={}", run.scratch.display())]);
        let times = run.finish(step.whole()?, &mut ())?;
        let mut profiles = v8::read_all(self.name(), run)?;
        // Deno maps a function's place back to the source, but leaves its lines as in the JavaScript that it made.
        let is_compiled = |url: &str| ![".js", ".mjs", ".cjs"].iter().any(|ending| url.ends_with(ending));
        let nodes = profiles.iter_mut().flat_map(|profile| &mut profile.nodes);
        nodes.filter(|node| is_compiled(&node.call_frame.url)).for_each(|node| node.position_ticks.clear());
        v8::write(self.name(), run, profiles, times)
    }
}

/// After the subcommand. A command that names a file has none, and means `run`.
fn place_of_options(command: &CommandLine) -> Result<usize, Error> {
    let first = command.arguments().iter().position(|word| !word.starts_with('-')).map(|at| at + 1);
    match first.filter(|_| command.program_name() == "deno") {
        Some(at) if ["run", "eval"].contains(&&*command.words[at]) => Ok(at + 1),
        Some(at) if command.words[at].contains('.') => Ok(1),
        _ => Err(Error::Profiler("Deno profiles only a command that starts with `deno run`".into())),
    }
}
