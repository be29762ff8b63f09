//! Writing a profile for other tools.

mod folded;
mod pprof;
mod speedscope;

use flameline_model::{Column, Dimension, FrameId, Profile, StackId, Thread, Unit};

pub use folded::folded;
pub use pprof::{pprof, pprof_rounds};
pub use speedscope::speedscope;

/// The name of a function that has none, where a format needs one.
const ANONYMOUS: &str = "(anonymous)";

/// What to write.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    pub profile: &'a Profile,
    /// Indices into the profile's threads. One that lacks the value type is left out.
    pub threads: &'a [usize],
    pub value_type: &'a str,
}

impl<'a> Samples<'a> {
    fn columns(&self) -> impl Iterator<Item = (&'a Thread, &'a Column)> {
        let threads = self.threads.iter().map(|&index| &self.profile.threads[index]);
        threads.filter_map(|thread| Some((thread, thread.column(self.value_type)?)))
    }

    /// The finest of the threads' units.
    fn unit(&self) -> Unit {
        let units = self.columns().map(|(_, column)| column.unit);
        units.min_by(|a, b| a.convert(1.0).total_cmp(&b.convert(1.0))).unwrap_or(Unit::Count)
    }

    /// Puts the frames of `stack` in `frames`, innermost first.
    fn frames(&self, stack: StackId, frames: &mut Vec<FrameId>) {
        frames.clear();
        let mut at = stack;
        while at != StackId::EMPTY {
            let row = self.profile.stacks[at.index()];
            frames.push(row.frame);
            at = row.parent;
        }
    }
}

/// What turns a weight in `from` into one in `to`, which is of the same dimension and no coarser.
fn factor(from: Unit, to: Unit) -> f64 {
    if from.dimension() == Dimension::Milliseconds {
        (from.convert(1.0) / to.convert(1.0)).round()
    } else {
        1.0
    }
}

/// speedscope's name for a unit. pprof's differs only for counts.
fn unit_name(unit: Unit) -> &'static str {
    crate::speedscope::UNITS.iter().find(|&&(_, known)| known == unit).map_or("none", |(name, _)| name)
}
