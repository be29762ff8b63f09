//! The time in which a program did nothing, and whether that is a cost or spare time.

use flameline_model::{Activity, Dimension, StackId};

use super::ratio::{log_ratio, stays_put};
use crate::{Run, RunTimes, Series, Which};

/// The waiting of one run that its stacks do not show. `sampled` is the weight of those stacks.
pub(super) fn unplaced(run: &Run, times: Option<&RunTimes>) -> f64 {
    let sampled = run.total - run.unattributed;
    let waits = run.observed().filter(|&function| run.profile.activity(function) == Some(Activity::Waiting));
    let placed: f64 = waits.map(|function| run.function_totals[function.index()].self_weight).sum();
    match times {
        _ if run.dimension != Dimension::Milliseconds => 0.0,
        Some(&RunTimes { waiting_ms: Some(waiting), .. }) if placed > 0.0 => (waiting - placed).max(0.0),
        _ if run.unattributed > 0.0 => idle(run),
        Some(&RunTimes { wall_ms, cpu_ms: Some(cpu), waiting_ms: Some(waiting), .. }) => {
            // A profiler that follows the clock has already charged a blocking call to its caller.
            let follows_cpu = sampled <= 1.1 * cpu;
            if follows_cpu { waiting } else { waiting.min(wall_ms - sampled).max(0.0) }
        }
        _ => 0.0,
    }
}

/// Whether the runs are windows of a fixed length, in which a faster program merely waits more.
pub(super) fn is_spare_time(working: &Series, waiting: &Series, baseline_scale: f64) -> bool {
    let delta = |series: &Series| series.mean(Which::Current) - baseline_scale * series.mean(Which::Baseline);
    let mut totals = working.clone();
    totals.add_all(waiting);
    let mut ratio = log_ratio(&totals);
    ratio.estimate -= baseline_scale.ln();
    stays_put(ratio, delta(working).abs() / totals.mean(Which::Current))
}

/// For how long none of the threads ran. One that waits for another adds nothing to the run's length.
fn idle(run: &Run) -> f64 {
    if run.threads.len() == 1 {
        return run.unattributed;
    }
    let Some(extent) = run.time_extent() else { return 0.0 };
    let intervals = run.threads.iter().flat_map(|&thread| run.intervals(thread));
    let mut spans: Vec<_> = intervals.filter(|it| it.stack != StackId::EMPTY).map(|it| it.span).collect();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    let (mut idle, mut end) = (0.0, extent.start);
    for span in spans {
        idle += (span.start - end).max(0.0);
        end = end.max(span.end);
    }
    (idle + extent.end - end).min(run.unattributed)
}
