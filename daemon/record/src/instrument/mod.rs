//! What an ecosystem offers to count a run's calls and lines or to sample its allocations, and what that gives.

mod allocations;
mod tally;

use std::sync::Arc;

pub(crate) use allocations::{Allocations, Call};
pub(crate) use tally::{FileTally, Tally};

use crate::error::Error;
use crate::request::Observer;
use crate::run::Run;
use crate::side::Side;
use crate::steps::Step;

/// Counts something in a run. It may slow the run down, since nothing is timed.
pub(crate) trait Instrument<T>: Sync {
    /// Whether it needs programs of its own.
    fn builds(&self, _side: &Side) -> bool {
        false
    }

    /// Those programs. The side's own must stay as they are.
    fn build(&self, _side: &Side, _: &Arc<dyn Observer>) -> Result<Vec<Step>, Error> {
        Ok(Vec::new())
    }

    /// The text of an [`Error::Profiler`] completes the sentence "… were not counted, because".
    fn measure(&self, run: &Run) -> Result<T, Error>;
}
