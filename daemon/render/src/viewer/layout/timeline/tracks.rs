//! A profile's metric series, on the timeline's axis.

use flameline_analysis::Span;
use flameline_model::Metric;

use crate::viewer::functions::brief;
use crate::viewer::{Rounded, Track};

/// More would be too flat to read.
const MOST_TRACKS: usize = 12;

/// Each series that has points, in `steps` equal steps across `span`. A value holds until the next.
pub fn tracks(metrics: &[Metric], span: Span, steps: usize) -> Vec<Track> {
    let track = |metric: &Metric| {
        let until = |step: usize| {
            let time = span.start + (span.end - span.start) * step as f64 / steps as f64;
            metric.times_ms.partition_point(|&point| point <= time)
        };
        let extreme = |values: &[f64], pick: fn(f64, f64) -> f64| {
            values.iter().copied().reduce(pick).map(|value| metric.unit.convert(value))
        };
        let step = |step| extreme(&metric.values[until(step).saturating_sub(1)..until(step + 1)], f64::max);
        Some(Track {
            name: brief(&metric.name),
            dimension: metric.unit.dimension(),
            least: extreme(&metric.values, f64::min)?,
            greatest: extreme(&metric.values, f64::max)?,
            values: (0..steps).map(|index| step(index).map(Rounded)).collect(),
        })
    };
    metrics.iter().filter_map(track).take(MOST_TRACKS).collect()
}
