//! Bun, whose own profiler writes a file for each of its processes. It came with Bun 1.3.2.

use std::ffi::OsString;

use flameline_store::recording::Times;
use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use super::v8;
use crate::collector::{Collector, Profiler};
use crate::error::Error;
use crate::run::Run;

pub(super) struct Bun;

impl Ecosystem for Bun {
    fn profilers(&self) -> &'static [Profiler] {
        &[&Bun]
    }

    fn named(&self, name: &str) -> Option<Program> {
        ["bun", "bunx"].contains(&name).then_some(Program::Known(&Bun))
    }
}

impl Collector for Bun {
    fn name(&self) -> &'static str {
        "bun"
    }

    fn sees(&self, language: Language) -> bool {
        language.is_script()
    }

    fn extension(&self) -> &'static str {
        v8::EXTENSION
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        let mut options = OsString::from(format!("--cpu-prof --cpu-prof-dir={} ", run.scratch.display()));
        options.extend(run.side.command.variable("BUN_OPTIONS"));
        let mut command = run.side.command.whole()?;
        command.env("BUN_OPTIONS", options);
        let times = run.finish(command, &mut ())?;
        v8::write(self.name(), run, v8::read_all(self.name(), run)?, times)
    }
}
