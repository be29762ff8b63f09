//! A thread's samples as call paths, with V8's pauses put where they happened.
//!
//! V8 records a garbage collection, and a sample whose stack it could not walk, with no caller. That would
//! cut every running call into slivers, so here such a pause stands on the frames that are running both
//! before and after it. Their weights leave it out, as they do in every other view.

use flameline_analysis::{Interval, RowId, Span};
use flameline_model::{Profile, StackId};

use super::paths::{PathId, Paths};

/// Each kind of pause, and the most samples of it in a row that a call can be trusted to outlast.
const KINDS: [(&str, usize); 2] = [("(garbage collector)", usize::MAX), ("(program)", 1)];

#[derive(Clone, Copy)]
pub struct Sample {
    pub path: PathId,
    pub span: Span,
    /// In the file's unit.
    pub weight: f64,
    /// An index into the profile's [`Pause`]s.
    pub pause: Option<u8>,
}

pub struct Pause {
    /// `None` where its function is hidden.
    pub row: Option<RowId>,
    stack: StackId,
    longest: usize,
}

pub fn pauses(profile: &Profile, paths: &Paths) -> Vec<Pause> {
    let find = |(name, longest)| {
        let stack = (1..profile.stacks.len()).map(StackId::new).find(|&stack| {
            profile.stacks[stack.index()].parent == StackId::EMPTY
                && profile.identity(profile.leaf_function(stack)).name == name
        })?;
        Some(Pause { row: paths.functions(paths.of(stack)).pop(), stack, longest })
    };
    KINDS.into_iter().filter_map(find).collect()
}

pub fn samples(
    intervals: impl Iterator<Item = Interval>,
    pauses: &[Pause],
    paths: &mut Paths,
) -> Vec<Sample> {
    let sample = |Interval { span, stack, weight }| {
        let pause = (0..).zip(pauses).find(|(_, pause)| pause.stack == stack).map(|(index, _)| index);
        Sample { path: paths.of(stack), span, weight, pause }
    };
    let mut samples: Vec<_> = intervals.map(sample).collect();
    let pause_of = |sample: &Sample| sample.pause.map(|index| &pauses[usize::from(index)]);
    let mut before = PathId::EMPTY;
    let mut stretches = samples.chunk_by_mut(|a, b| a.pause.is_some() == b.pause.is_some()).peekable();
    while let Some(stretch) = stretches.next() {
        if stretch[0].pause.is_none() {
            before = stretch[stretch.len() - 1].path;
            continue;
        }
        let is_brief = |run: &[Sample]| pause_of(&run[0]).is_some_and(|pause| run.len() <= pause.longest);
        let next = stretches.peek().filter(|_| stretch.chunk_by(|a, b| a.pause == b.pause).all(is_brief));
        let after = next.map_or(PathId::EMPTY, |next| next[0].path);
        let running = paths.ancestor(before, paths.shared_depth(before, after));
        for sample in stretch {
            let row = pause_of(sample).and_then(|pause| pause.row);
            sample.path = row.map_or(running, |row| paths.child(running, row));
        }
    }
    samples
}
