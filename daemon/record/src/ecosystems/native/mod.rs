//! Compiled programs: those that Cargo builds, and any other that runs by itself.

mod callgrind;
mod cargo;
mod divan;
mod libtest;
mod perf;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::error::{At, Error};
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
        is_compared: bool,
        observer: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        let Some(at) = cargo::action(&side.command) else { return Ok(None) };
        let action = side.command.arguments()[at].clone();
        let mut steps = Vec::new();
        for program in cargo::programs(side, at, observer)? {
            steps.extend(if is_compared {
                with_cases(program, &action)?
            } else {
                vec![Step::plain(program)]
            });
        }
        Ok(Some(steps))
    }
}

/// A program of Cargo's may have any harness, or none. Its file tells which.
fn with_cases(program: CommandLine, action: &str) -> Result<Vec<Step>, Error> {
    let is_built = |word: &&String| Path::new(word).parent().is_some_and(|folder| folder.ends_with("deps"));
    let Some(path) = program.words.iter().find(is_built).cloned() else {
        return Ok(vec![Step::plain(program)]);
    };
    let bytes = fs::read(&path).at(&path)?;
    let holds = |sign: &str| memchr::memmem::find(&bytes, sign.as_bytes()).is_some();
    // Cargo adds a hash to the target's name, which differs between the sides.
    let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
    let target = name.rsplit_once('-').map_or(&*name, |(target, _)| target).to_owned();
    match action {
        "bench" if holds(divan::SIGN) && !holds(libtest::SIGN) => divan::steps(&program),
        "test" | "t" if holds(libtest::SIGN) => Ok(vec![libtest::step(program, target)]),
        _ => Ok(vec![Step::plain(program)]),
    }
}

fn is_native(language: Language) -> bool {
    matches!(language, Language::C | Language::Cpp | Language::Rust | Language::Go)
}
