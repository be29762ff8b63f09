//! When a run's samples happened.

use flameline_model::{Column, Dimension, StackId, Thread, Timing};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A stretch of a profile's time axis, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

/// The time for which one sample stands. A thread's intervals are in order and never overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub span: Span,
    pub stack: StackId,
    /// In the file's unit.
    pub weight: f64,
}

/// Each sample's weight inside `span`. A sample that straddles an edge is cut in proportion, but a count stays whole.
pub(crate) fn weights_within<'a>(
    thread: &'a Thread,
    column: &'a Column,
    span: Span,
) -> impl Iterator<Item = (StackId, f64)> + 'a {
    intervals(thread, column).filter_map(move |Interval { span: own, stack, weight }| {
        if span.start <= own.start && own.start < span.end && own.end <= span.end {
            return Some((stack, weight));
        }
        let (start, end) = (own.start.max(span.start), own.end.min(span.end));
        let is_count = column.unit.dimension() != Dimension::Milliseconds && weight.fract() == 0.0;
        let within = |from: f64, to: f64| weight * (to - from) / (own.end - own.start);
        let part = match is_count {
            true => within(own.start, end).round() - within(own.start, start).round(),
            false => within(start, end),
        };
        (end > start && part > 0.0).then_some((stack, part))
    })
}

pub(crate) fn intervals<'a>(thread: &'a Thread, column: &'a Column) -> impl Iterator<Item = Interval> + 'a {
    let count = if thread.timing == Timing::Unknown { 0 } else { thread.stacks.len() };
    let mut elapsed = 0.0;
    let all = (0..count).map(move |index| {
        let span = match &thread.timing {
            Timing::At(starts) => stamped_span(starts, index, column),
            Timing::Consecutive { start_ms } => {
                let clock = &thread.columns[0];
                let start = start_ms + clock.unit.convert(elapsed);
                elapsed += clock.weights[index];
                Span { start, end: start_ms + clock.unit.convert(elapsed) }
            }
            Timing::Unknown => unreachable!("a thread without timing has no intervals"),
        };
        Interval { span, stack: thread.stacks[index], weight: column.weights[index] }
    });
    all.filter(|interval| interval.weight > 0.0)
}

/// A sample lasts until the next, unless its weight is a time that says the thread stopped long before.
fn stamped_span(starts: &[f64], index: usize, column: &Column) -> Span {
    /// Timers jitter, so a gap of up to this many periods is no pause.
    const JITTER: f64 = 1.5;

    let start = starts[index];
    let next = starts.get(index + 1).copied();
    let end = if column.unit.dimension() == Dimension::Milliseconds {
        let length = column.unit.convert(column.weights[index]);
        next.filter(|next| next - start <= JITTER * length).unwrap_or(start + length)
    } else {
        next.unwrap_or(start + (start - starts[index.saturating_sub(1)]))
    };
    Span { start, end }
}
