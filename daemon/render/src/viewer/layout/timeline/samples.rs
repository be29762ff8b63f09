//! A thread's samples as call paths, with V8's garbage collections put where they happened.
//!
//! V8 records a collection as a stack of its own, which would cut every running call into slivers. Here it
//! stands on the frames that are running both before and after it. Their weights leave it out, as they do
//! in every other view.

use flameline_analysis::{Interval, RowId, Span};
use flameline_model::{Profile, StackId};

use super::paths::{PathId, Paths};

#[derive(Clone, Copy)]
pub struct Sample {
    pub path: PathId,
    pub span: Span,
    /// In the file's unit.
    pub weight: f64,
    /// Whether it is a collection.
    pub is_pause: bool,
}

pub struct Collector {
    pub stack: StackId,
    /// `None` where the function is hidden.
    pub row: Option<RowId>,
}

impl Collector {
    pub fn find(profile: &Profile, paths: &Paths) -> Option<Self> {
        let stack = (1..profile.stacks.len()).map(StackId::new).find(|&stack| {
            profile.stacks[stack.index()].parent == StackId::EMPTY
                && profile.identity(profile.leaf_function(stack)).name == "(garbage collector)"
        })?;
        Some(Self { stack, row: paths.functions(paths.of(stack)).pop() })
    }
}

pub fn samples(
    intervals: impl Iterator<Item = Interval>,
    collector: Option<&Collector>,
    paths: &mut Paths,
) -> Vec<Sample> {
    let sample = |Interval { span, stack, weight }| {
        let is_pause = collector.is_some_and(|collector| collector.stack == stack);
        Sample { path: paths.of(stack), span, weight, is_pause }
    };
    let mut samples: Vec<_> = intervals.map(sample).collect();
    let Some(collector) = collector else { return samples };
    let mut before = PathId::EMPTY;
    let mut stretches = samples.chunk_by_mut(|a, b| a.is_pause == b.is_pause).peekable();
    while let Some(stretch) = stretches.next() {
        if !stretch[0].is_pause {
            before = stretch[stretch.len() - 1].path;
            continue;
        }
        let after = stretches.peek().map_or(PathId::EMPTY, |next| next[0].path);
        let running = paths.ancestor(before, paths.shared_depth(before, after));
        let path = collector.row.map_or(running, |row| paths.child(running, row));
        stretch.iter_mut().for_each(|sample| sample.path = path);
    }
    samples
}
