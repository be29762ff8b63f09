//! One thread's time, cut into segments wherever its call path changes.
//!
//! Frames are not stored: there can be as many as samples times depth. A frame is the run of segments
//! between two boundaries across which fewer frames carry on than its depth.

use std::ops::Range;
use std::sync::Arc;

use flameline_analysis::Span;

use super::minima::Minima;
use super::paths::{PathId, Paths};
use super::samples::Sample;

pub struct Lane {
    pub name: Arc<str>,
    /// That of its deepest path.
    pub depth: u32,
    pub segments: Vec<PathId>,
    /// For each boundary, the first and the last included: how many frames carry on across it.
    pub shared: Minima,
    /// For each boundary.
    times: Vec<f64>,
    weight_before: Vec<f64>,
    paused_before: Vec<f64>,
    /// The segments sorted by path and then by time, and the weight before each in that order.
    by_path: Vec<(PathId, u32)>,
    weight_before_by_path: Vec<f64>,
    /// What one of the file's units weighs.
    unit: f64,
}

impl Lane {
    /// `None` if there are no samples.
    pub fn new(name: &str, unit: f64, samples: &[Sample], paths: &Paths) -> Option<Self> {
        let mut times = vec![samples.first()?.span.start];
        let (mut segments, mut weights, mut pauses) = (Vec::new(), Vec::new(), Vec::new());
        for &Sample { path, span, weight, pause } in samples {
            let gap = (span.start > times[segments.len()]).then_some((PathId::EMPTY, span.start, 0.0));
            for (path, end, weight) in gap.into_iter().chain([(path, span.end, weight)]) {
                if segments.last() != Some(&path) {
                    segments.push(path);
                    weights.push(0.0);
                    pauses.push(0.0);
                    times.push(end);
                }
                times[segments.len()] = end;
                let sums = if pause.is_some() { &mut pauses } else { &mut weights };
                sums[segments.len() - 1] += weight;
            }
        }
        let shared = segments.windows(2).map(|pair| paths.shared_depth(pair[0], pair[1]));
        let mut by_path: Vec<_> = segments.iter().copied().zip(0u32..).collect();
        by_path.sort_unstable();
        Some(Self {
            name: name.into(),
            depth: segments.iter().map(|&path| paths.get(path).depth).max()?,
            shared: Minima::new([0].into_iter().chain(shared).chain([0]).collect()),
            weight_before: running_sums(weights.iter().copied()),
            paused_before: running_sums(pauses.into_iter()),
            weight_before_by_path: running_sums(
                by_path.iter().map(|&(_, segment)| weights[segment as usize]),
            ),
            segments,
            times,
            by_path,
            unit,
        })
    }

    /// How many boundaries lie at or before a time. The segment at that time is the one before that number.
    pub fn boundaries_until(&self, time: f64) -> usize {
        self.times.partition_point(|&boundary| boundary <= time)
    }

    pub fn segment_at(&self, time: f64) -> Option<usize> {
        self.boundaries_until(time).checked_sub(1).filter(|&segment| segment < self.segments.len())
    }

    /// The segments of the frame at `depth` in a segment's path. Depth 0 is the whole lane.
    pub fn frame(&self, segment: usize, depth: u32) -> Range<usize> {
        if depth == 0 {
            return 0..self.segments.len();
        }
        self.shared.previous_below(segment, depth)..self.shared.next_below(segment + 1, depth)
    }

    pub fn span(&self, segments: &Range<usize>) -> Span {
        Span { start: self.times[segments.start], end: self.times[segments.end] }
    }

    pub fn weight(&self, segments: &Range<usize>) -> f64 {
        self.unit * (self.weight_before[segments.end] - self.weight_before[segments.start])
    }

    pub fn total(&self) -> f64 {
        let all = 0..self.segments.len();
        self.weight(&all) + self.paused(&all)
    }

    /// The weight of pauses, which is no part of a frame's weight or self weight.
    pub fn paused(&self, segments: &Range<usize>) -> f64 {
        self.unit * (self.paused_before[segments.end] - self.paused_before[segments.start])
    }

    /// The weight of those of the segments that have exactly this path.
    pub fn self_weight(&self, segments: &Range<usize>, path: PathId) -> f64 {
        let before = |segment: usize| {
            self.weight_before_by_path[self.by_path.partition_point(|&entry| entry < (path, segment as u32))]
        };
        self.unit * (before(segments.end) - before(segments.start))
    }
}

fn running_sums(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    [0.0].into_iter().chain(sums).collect()
}
