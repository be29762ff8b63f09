//! What each site owns: the stacks in which it is the deepest site, whatever libraries lie below it.

use flameline_analysis::{Comparison, Run, Which};

use super::site::Site;

/// With no baseline, a site is a wrapper when it owns less than this of its weight...
const WRAPPER_PART: f64 = 0.1;
/// ...and of the total.
const WRAPPER_SHARE: f64 = 0.05;

/// By node: the nearest node at or above it whose function `owns`, or 0.
pub(super) fn deepest(run: &Run, owns: &[bool]) -> Vec<u32> {
    let mut owners = vec![0; run.tree.nodes.len()];
    for (at, node) in run.tree.nodes.iter().enumerate().skip(1) {
        owners[at] = if owns[node.function.index()] { at as u32 } else { owners[node.parent as usize] };
    }
    owners
}

/// Whether a function does next to nothing but call the workspace's other functions.
pub(super) fn is_wrapper(comparison: &Comparison, site: &Site) -> bool {
    site.own.current < (WRAPPER_PART * site.inclusive.current).min(WRAPPER_SHARE * comparison.totals.current)
}

/// What one of a run's stack weights is worth in its side's mean.
pub(super) fn weight_scale(comparison: &Comparison, side: Which, run: &Run) -> f64 {
    let scale = if side == Which::Baseline { comparison.baseline_scale } else { 1.0 };
    run.tree.convert(1.0) * scale / comparison.runs(side).len() as f64
}
