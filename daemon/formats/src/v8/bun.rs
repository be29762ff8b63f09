//! Bun writes V8's format from JavaScriptCore's samples, which are taken only while JavaScript runs. So a wait is
//! one long delta, where V8 would have `(idle)` samples.

use flameline_model::{Profile, StackId, Timing};

/// Bun's clock counts microseconds since 1970, and V8's since boot. This is the year 2001.
const EARLIEST_MS: f64 = 1e12;

/// A sample that lasts this many times as long as the short ones was followed by a wait.
const WAIT: f64 = 2.5;

/// Cuts each sample before a wait down to the sampling interval, and leaves the wait unattributed.
pub(super) fn mend(profile: &mut Profile) {
    let has_program =
        profile.functions.iter().any(|function| profile.strings.get(function.name) == "(program)");
    let thread = &mut profile.threads[0];
    let is_bun = matches!(thread.timing, Timing::Consecutive { start_ms } if start_ms > EARLIEST_MS)
        && !has_program
        && !thread.stacks.contains(&StackId::EMPTY);
    if !is_bun {
        return;
    }
    let weights = &mut thread.columns[0].weights;
    let mut sorted: Vec<f64> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
    sorted.sort_by(f64::total_cmp);
    // In a server that mostly waits, the median is a wait too.
    let Some(longest) = sorted.get(sorted.len() / 10).map(|short| short * WAIT) else { return };
    let interval = sorted[sorted.partition_point(|&weight| weight <= longest) / 2];
    // Bun's `endTime` is the time of its last sample.
    if let Some(last) = weights.last_mut() {
        *last = last.max(interval);
    }
    let rows = thread.stacks.iter().zip(&*weights).flat_map(|(&stack, &weight)| {
        let own = if weight > longest { interval } else { weight };
        [Some((stack, own)), (weight > own).then_some((StackId::EMPTY, weight - own))]
    });
    (thread.stacks, *weights) = rows.flatten().unzip();
}
