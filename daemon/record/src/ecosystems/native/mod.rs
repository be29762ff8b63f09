//! Compiled programs: those that Cargo builds, and any other that runs by itself.

mod callgrind;
mod cargo;
mod perf;

use std::sync::Arc;

use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::error::Error;
use crate::request::Observer;
use crate::side::Side;
use crate::steps::Step;

pub(crate) const PERF: Profiler = &perf::Perf;

pub(super) struct Native;

impl Ecosystem for Native {
    fn profilers(&self) -> &'static [Profiler] {
        &[PERF, &callgrind::Callgrind]
    }

    fn named(&self, name: &str) -> Option<Program> {
        (name == "cargo").then_some(Program::Launcher(None))
    }

    fn builds(&self, command: &CommandLine) -> Option<Profiler> {
        cargo::action(command).map(|_| PERF)
    }

    fn steps(
        &self,
        side: &mut Side,
        _: bool,
        observer: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        let Some(at) = cargo::action(&side.command) else { return Ok(None) };
        Ok(Some(cargo::programs(side, at, observer)?.into_iter().map(Step::plain).collect()))
    }
}

fn is_native(language: Language) -> bool {
    matches!(language, Language::C | Language::Cpp | Language::Rust | Language::Go)
}
