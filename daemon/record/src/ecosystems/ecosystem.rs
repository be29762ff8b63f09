//! What the recorder needs to know of a language and its tools.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::error::Error;
use crate::instrument::{Allocations, Instrument, Tally};
use crate::request::Observer;
use crate::run::Run;
use crate::side::Side;
use crate::steps::Step;

pub(crate) trait Ecosystem: Sync {
    fn profilers(&self) -> &'static [Profiler];

    /// What a program of this name is, if it is one of the ecosystem's. The name has no version.
    fn named(&self, name: &str) -> Option<Program>;

    /// The profiler for a command that [`Self::steps`] builds, if this is one.
    fn builds(&self, _command: &CommandLine) -> Option<Profiler> {
        None
    }

    /// What a run of the side consists of, unless that is its command as typed.
    fn steps(
        &self,
        _side: &mut Side,
        _is_compared: bool,
        _: &Arc<dyn Observer>,
    ) -> Result<Option<Vec<Step>>, Error> {
        Ok(None)
    }

    /// Whether a program that a script of the side starts runs for a fixed time, in a way that no paused run shows.
    fn hides_its_rounds(&self, _side: &Side, _program: &Path) -> bool {
        false
    }

    /// What counts the calls and lines of a command that this profiler suits.
    fn counter(&self, _command: &CommandLine, _: Profiler) -> Option<&'static dyn Instrument<Tally>> {
        None
    }

    /// What samples its allocations.
    fn allocation_sampler(
        &self,
        _command: &CommandLine,
        _: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        None
    }

    /// Sets what keeps a checkout's `--build` from changing anything of the user's.
    fn confine_build(&self, _build: &mut Command, _side: &Side) -> Result<(), Error> {
        Ok(())
    }

    /// Sets what both sides need to run alike with no profiler. Any command may start a program of any ecosystem.
    fn prepare(&self, _command: &mut Command, _run: &Run) -> Result<(), Error> {
        Ok(())
    }
}

/// What a command's first word says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Program {
    /// The profiler measures this very program, or what it builds or starts.
    Known(Profiler),
    /// It may run anything, but most often what this profiles.
    Launcher(Option<Profiler>),
    /// No profiler of ours would show the user's functions in it.
    OtherInterpreter,
}
