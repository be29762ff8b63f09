//! A native program's allocations: what it asks of `malloc`, by stack.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use flameline_model::Progress;

use super::perf::Binaries;
use crate::ecosystems::{self, malloc};
use crate::error::Error;
use crate::instrument::{Allocations, Instrument};
use crate::request::Observer;
use crate::run::Run;
use crate::scaffolding::is_scaffolding;
use crate::side::Side;
use crate::steps::Step;

pub(super) struct Sampler;

impl Instrument<Allocations> for Sampler {
    fn builds(&self, side: &Side) -> bool {
        side.debug_build.is_some()
    }

    fn build(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<Vec<Step>, Error> {
        side.debug_build
            .as_ref()
            .map_or(Ok(&side.steps[..]), |build| build.steps(side, observer))
            .map(<[Step]>::to_vec)
    }

    fn measure(&self, run: &Run) -> Result<Allocations, Error> {
        let mut allocations = Allocations::default();
        allocations.times = run.each_step(|step| {
            let mut command = step.whole()?;
            ecosystems::prepare(&mut command, run)?;
            malloc::preload(command.env("FLAMELINE_SAMPLES", run.scratch), step, run)?;
            run.finish(command, &mut ())
        })?;

        // The stacks are spelled as perf's are, so that a function has the same name in both profiles.
        let (mut binaries, mut text, mut worths) = (Binaries::default(), String::new(), Vec::new());
        malloc::each_sample(run, |malloc::Sample { bytes, worth, program, frames }| {
            let frames = frames.iter().filter_map(|frame| frame.trim_start().split_once(' '));
            let places = frames.filter(|(_, module)| !module.ends_with(malloc::LIBRARY_NAME)).filter_map(
                |(address, module)| {
                    Some(binaries.get(module.as_ref())?.place(u64::from_str_radix(address, 16).ok()?))
                },
            );
            if is_of_project(run, program.as_ref()) {
                let rows = places.fold(String::new(), |rows, place| rows + &place.rows);
                worths.push(worth);
                let _ = writeln!(text, "program 1 {}.000000: {bytes:10} bytes: \n{rows}", worths.len());
            }
        })?;
        if worths.is_empty() {
            return Ok(allocations);
        }
        let read = flameline_formats::read(text.as_bytes(), &Default::default(), &Progress::default());
        let profile = read.map_err(|cause| Error::unreadable("the sampler", cause))?.current;
        allocations.add_profile(&profile, "bytes", |row, _| worths[row]);
        Ok(allocations)
    }
}

/// A shell, a compiler or a test runner only leads to the program.
fn is_of_project(run: &Run, program: &Path) -> bool {
    run.side.holds(program) || !is_scaffolding(program)
}
