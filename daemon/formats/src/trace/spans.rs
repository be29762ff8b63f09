//! From one thread's `B`, `E` and `X` events, in any order, to its samples.

use std::cmp::Reverse;

use flameline_model::{Builder, FrameId, StackId, StringId, Thread, Timing, Unit, Warning};
use rustc_hash::FxHashMap;

use crate::intervals::Intervals;

/// The end of a span that has none.
const OPEN: i64 = i64::MAX;

/// Producers round a start and a duration apart, so events overlap by up to this many nanoseconds.
const ROUNDING: i64 = 1000;

#[derive(Default)]
pub(super) struct Spans {
    /// In the file's order, which decides between two that start and end together.
    spans: Vec<Span>,
    marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Span {
    start: i64,
    end: i64,
    frame: FrameId,
}

/// A `B` or an `E`.
struct Mark {
    time: i64,
    name: Option<StringId>,
    /// The span that a `B` opens.
    opens: Option<u32>,
}

/// What was wrong with the events of all threads.
#[derive(Default)]
pub(super) struct Flaws {
    unopened: usize,
    unclosed: usize,
    overlapping: usize,
}

impl Spans {
    /// With no duration, the event had not ended when the trace did.
    pub fn complete(&mut self, start: i64, duration: Option<i64>, frame: FrameId) {
        let end = duration.filter(|&duration| duration >= 0).map_or(OPEN, |duration| start + duration);
        self.spans.push(Span { start, end, frame });
    }

    pub fn begin(&mut self, time: i64, name: Option<StringId>, frame: FrameId) {
        self.marks.push(Mark { time, name, opens: Some(self.spans.len() as u32) });
        self.complete(time, None, frame);
    }

    pub fn end(&mut self, time: i64, name: Option<StringId>) {
        self.marks.push(Mark { time, name, opens: None });
    }

    /// A thread with no name yet, or `None` if no event lasts any time.
    pub fn into_thread(mut self, builder: &mut Builder, flaws: &mut Flaws) -> Option<Thread> {
        self.pair_marks(flaws);
        let ends = self.spans.iter().map(|span| if span.end == OPEN { span.start } else { span.end });
        let last = ends.chain(self.marks.last().map(|mark| mark.time)).max()?;
        flaws.unclosed += self.spans.iter().filter(|span| span.end == OPEN).count();
        self.spans.retain(|span| span.end.min(last) > span.start);
        self.spans.sort_by_key(|span| (span.start, Reverse(span.end)));

        let first = self.spans.first()?.start;
        let mut nest = Nest { first, last, open: Vec::new(), intervals: Intervals::starting_at(0.0) };
        self.spans.into_iter().for_each(|span| nest.enter(span, builder, flaws));
        nest.leave_until(last);
        let thread = nest.intervals.into_thread("time", Unit::Nanoseconds);
        Some(Thread { timing: Timing::Consecutive { start_ms: first as f64 / 1e6 }, ..thread })
    }

    /// An `E` closes the latest open `B` of its name or, if it has none, the latest of all.
    fn pair_marks(&mut self, flaws: &mut Flaws) {
        self.marks.sort_by_key(|mark| mark.time);
        let begins = || self.marks.iter().filter(|mark| mark.opens.is_some());
        let mut by_name: FxHashMap<_, Vec<u32>> = begins().map(|mark| (mark.name, Vec::new())).collect();
        // The format lets an `E` have any name. One that no `B` has is trusted only if nothing is missing.
        let is_balanced = 2 * begins().count() == self.marks.len();
        let mut latest = Vec::new();
        for moment in self.marks.chunk_by(|a, b| a.time == b.time) {
            let mut close = |mark: &Mark, latest: &mut Vec<u32>, by_name: &mut FxHashMap<_, Vec<u32>>| {
                let candidates = match mark.name.and_then(|_| by_name.get_mut(&mark.name)) {
                    Some(named) => named,
                    None if mark.name.is_none() || is_balanced => latest,
                    None => return false,
                };
                let open = std::iter::from_fn(|| candidates.pop())
                    .find(|&span| self.spans[span as usize].end == OPEN);
                open.map(|span| self.spans[span as usize].end = mark.time).is_some()
            };
            let mut early = Vec::new();
            for mark in moment {
                if let Some(span) = mark.opens {
                    latest.push(span);
                    by_name.entry(mark.name).or_default().push(span);
                } else if !close(mark, &mut latest, &mut by_name) {
                    early.push(mark);
                }
            }
            // The `E` of an event that takes no time may be listed before its `B`.
            let is_unopened = |mark: &&Mark| mark.name.is_none() || !close(mark, &mut latest, &mut by_name);
            flaws.unopened += early.into_iter().filter(is_unopened).count();
        }
    }
}

/// The spans that are open at one time, as that time advances.
struct Nest {
    first: i64,
    last: i64,
    /// Each one's end and stack, outermost first.
    open: Vec<(i64, StackId)>,
    intervals: Intervals,
}

impl Nest {
    /// A span that outlasts an open one is its child if it lies mostly inside it, and is cut short. Otherwise
    /// it is the next one, and cuts the open one short.
    fn enter(&mut self, span: Span, builder: &mut Builder, flaws: &mut Flaws) {
        self.leave_until(span.start);
        self.run(span.start);
        let mut end = span.end.min(self.last);
        while let Some(&(outer_end, _)) = self.open.last().filter(|&&(outer_end, _)| outer_end < end) {
            let (inside, outside) = (outer_end - span.start, end - outer_end);
            flaws.overlapping += usize::from(span.end != OPEN && inside.min(outside) > ROUNDING);
            if span.end == OPEN || inside >= outside {
                end = outer_end;
            } else {
                self.open.pop();
            }
        }
        self.open.push((end, builder.stack(self.stack(), span.frame)));
    }

    fn leave_until(&mut self, time: i64) {
        while let Some(&(end, _)) = self.open.last().filter(|&&(end, _)| end <= time) {
            self.run(end);
            self.open.pop();
        }
    }

    fn run(&mut self, until: i64) {
        self.intervals.run(self.stack(), (until - self.first) as f64);
    }

    fn stack(&self) -> StackId {
        self.open.last().map_or(StackId::EMPTY, |&(_, stack)| stack)
    }
}

impl Flaws {
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        [
            ("unmatched-events", self.unopened, "`E` events with no `B` were skipped"),
            ("unmatched-events", self.unclosed, "events with no end last until their parent or thread ends"),
            ("overlapping-events", self.overlapping, "events that overlap without nesting were cut short"),
        ]
        .into_iter()
        .filter(|&(_, count, _)| count > 0)
        .map(|(code, count, what)| Warning::new(code, format!("{what} ({count})")))
    }
}
