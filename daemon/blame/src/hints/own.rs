//! What each site owns: the stacks in which it is the deepest site, whatever libraries lie below it.

use flameline_analysis::{Comparison, RowId, Run, Which};

/// By node: the nearest node at or above it whose function `owns`, or 0.
pub(super) fn deepest(run: &Run, owns: &[bool]) -> Vec<u32> {
    let mut owners = vec![0; run.tree.nodes.len()];
    for (at, node) in run.tree.nodes.iter().enumerate().skip(1) {
        owners[at] = if owns[node.function.index()] { at as u32 } else { owners[node.parent as usize] };
    }
    owners
}

/// What one of a run's stack weights is worth in its side's mean.
pub(super) fn weight_scale(comparison: &Comparison, side: Which, run: &Run) -> f64 {
    let scale = if side == Which::Baseline { comparison.baseline_scale } else { 1.0 };
    run.tree.convert(1.0) * scale / comparison.runs(side).len() as f64
}

/// What each row owns on the current side. `shown_as` gives the row that stands for each of those that can own.
pub(super) fn current_weights(comparison: &Comparison, shown_as: &[Option<RowId>]) -> Vec<(RowId, f64)> {
    let mut sums = vec![0.0; shown_as.len()];
    for (at, run) in comparison.current().runs().iter().enumerate() {
        let mut owners = vec![None; run.tree.nodes.len()];
        for (index, node) in run.tree.nodes.iter().enumerate().skip(1) {
            let own =
                comparison.row_of(Which::Current, at, node.function).and_then(|row| shown_as[row.index()]);
            owners[index] = own.or(owners[node.parent as usize]);
            if let Some(row) = owners[index] {
                sums[row.index()] += weight_scale(comparison, Which::Current, run) * node.self_weight;
            }
        }
    }
    let is_listed =
        |row: &RowId| shown_as[row.index()] == Some(*row) && comparison.row(*row).inclusive.current > 0.0;
    comparison.row_ids().filter(is_listed).map(|row| (row, sums[row.index()])).collect()
}
