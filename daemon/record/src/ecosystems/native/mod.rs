//! Compiled programs: those that Cargo builds, and any other that runs by itself.

mod allocations;
mod callgrind;
mod cargo;
mod coverage;
mod criterion;
mod divan;
mod google_benchmark;
mod libtest;
mod nextest;
mod perf;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::error::{At, Error};
use crate::instrument::{Allocations, Instrument, Tally};
use crate::request::Observer;
use crate::side::{DebugBuild, Side};
use crate::steps::Step;
use cargo::Settings;
pub(crate) use coverage::act_as_rustc;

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
        cargo::action(command).or(nextest::action(command)).map(|_| PERF)
    }

    fn steps(
        &self,
        side: &mut Side,
        is_compared: bool,
        observer: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        if self.builds(&side.command).is_none() {
            let program = side.command.program().ok().and_then(|it| dunce::canonicalize(it).ok());
            let is_harness = is_compared && program.is_some_and(|it| has_google_benchmark(side, &it));
            let steps = is_harness.then(|| google_benchmark::steps(side)).transpose()?;
            return Ok(steps.filter(|steps| !steps.is_empty()));
        }
        cargo::take_build_folder(side)?;
        side.debug_build = (is_compared && cargo::is_optimised(&side.command)).then(|| {
            DebugBuild::new(|side, observer| {
                built_by_cargo(side, Settings::WithDebugInformation, true, observer)
            })
        });
        let settings =
            if side.debug_build.is_some() { Settings::AsTyped } else { Settings::WithDebugInformation };
        built_by_cargo(side, settings, is_compared, observer).map(Some)
    }

    fn counter(&self, command: &CommandLine, _: Profiler) -> Option<&'static dyn Instrument<Tally>> {
        (self.builds(command).is_some()).then_some(&coverage::Coverage)
    }

    fn allocation_sampler(
        &self,
        _: &CommandLine,
        profiler: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        (self.profilers().contains(&profiler)).then_some(&allocations::Sampler)
    }

    /// Google Benchmark counts CPU time, so it does no less when it is slowed down.
    fn hides_its_rounds(&self, side: &Side, program: &Path) -> bool {
        has_google_benchmark(side, program)
    }
}

fn built_by_cargo(
    side: &Side,
    settings: Settings,
    is_compared: bool,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    if let Some(at) = nextest::action(&side.command) {
        return Ok(vec![nextest::step(side, settings, at, observer)?]);
    }
    let at = cargo::action(&side.command).expect("Cargo builds the command");
    let programs = cargo::programs(side, settings, at, observer)?;
    let mut steps = Vec::new();
    for program in programs.iter().filter(|_| is_compared) {
        steps.extend(with_cases(program.clone(), &side.command.arguments()[at], side.scratch())?);
    }
    Ok(if steps.is_empty() { programs.into_iter().map(Step::plain).collect() } else { steps })
}

/// A program of Cargo's may have any harness, or none. Its file tells which.
fn with_cases(program: CommandLine, action: &str, scratch: &Path) -> Result<Vec<Step>, Error> {
    let is_built = |word: &String| Path::new(word).parent().is_some_and(|folder| folder.ends_with("deps"));
    let Some(at) = program.words.iter().position(is_built) else { return Ok(vec![Step::plain(program)]) };
    let path = Path::new(&program.words[at]);
    let bytes = fs::read(path).at(path)?;
    // Cargo adds a hash to the target's name, which differs between the sides.
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let target = name.rsplit_once('-').map_or(&*name, |(target, _)| target).to_owned();
    match action {
        "bench" if holds(&bytes, libtest::SIGN) => libtest::benchmarks(&program, &target),
        "bench" if holds(&bytes, divan::SIGN) => divan::steps(&program),
        "bench" if holds(&bytes, criterion::SIGN) => criterion::steps(&program, at, scratch),
        "test" | "t" if holds(&bytes, libtest::SIGN) => Ok(vec![libtest::step(program, target)]),
        _ => Ok(vec![Step::plain(program)]),
    }
}

/// A script may name the harness's options too, and so does a program that knows other harnesses, as this one does.
fn has_google_benchmark(side: &Side, program: &Path) -> bool {
    let has_harness = |bytes: Vec<u8>| {
        google_benchmark::SIGNS.iter().any(|sign| holds(&bytes, sign))
            && !bytes.starts_with(b"#!")
            && !holds(&bytes, divan::SIGN)
    };
    side.holds(program) && fs::read(program).is_ok_and(has_harness)
}

fn holds(bytes: &[u8], sign: &str) -> bool {
    memchr::memmem::find(bytes, sign.as_bytes()).is_some()
}

fn is_native(language: Language) -> bool {
    matches!(language, Language::C | Language::Cpp | Language::Rust | Language::Go)
}
