//! The functions in an owner's stacks: the callers that its change passes through, and the callees that it is
//! charged for.

use rustc_hash::FxHashMap;

use super::charged::Charged;
use crate::{Numbers, RowId, Weights, Which};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    /// Of the owner's stacks that hold the function, as recorded.
    pub weights: Weights,
    /// The function is the owner or lies below it.
    pub is_charged: bool,
    /// The most frames that lie above it in those stacks.
    pub depth: u32,
}

pub(super) type Links = FxHashMap<RowId, Link>;

/// For each of `owners`. The work is that of the parts of the trees that lead to their stacks.
pub(super) fn of(numbers: &Numbers, charged: &Charged, owners: &[RowId]) -> Vec<Links> {
    let mut all = vec![Links::default(); owners.len()];
    if owners.is_empty() {
        return all;
    }
    let mut indices = vec![None; numbers.rows().len()];
    owners.iter().zip(0u32..).for_each(|(row, index)| indices[row.index()] = Some(index));
    let of_runs =
        numbers.map_runs(|side, at, _| (side, in_run(numbers, charged, side, at, owners, &indices)));
    for (side, found) in of_runs.into_iter().flatten() {
        for (owner, row, weight, is_charged, depth) in found {
            let link = all[owner].entry(row).or_default();
            link.weights.add_to(side, weight);
            link.is_charged |= is_charged;
            link.depth = link.depth.max(depth);
        }
    }
    all.iter_mut()
        .flat_map(|links| links.values_mut())
        .for_each(|link| link.weights = numbers.side_weights(link.weights));
    all
}

fn in_run(
    numbers: &Numbers,
    charged: &Charged,
    side: Which,
    run: usize,
    owners: &[RowId],
    indices: &[Option<u32>],
) -> Vec<(usize, RowId, f64, bool, u32)> {
    let (tree, owner_of) = (&numbers.runs(side)[run].tree, charged.of_nodes(side, run));
    let mut leaves = vec![Vec::new(); owners.len()];
    for (at, _) in tree.nodes.iter().enumerate().filter(|(_, node)| node.self_weight > 0.0) {
        if let Some(index) = owner_of[at].row().and_then(|row| indices[row.index()]) {
            leaves[index as usize].push(at);
        }
    }
    let mut found = Vec::new();
    // By node: the weight at and below it, or `None` until a path has led through it.
    let mut weights: Vec<Option<f64>> = vec![None; tree.nodes.len()];
    let mut depths = vec![0; tree.nodes.len()];
    for (index, leaves) in leaves.into_iter().enumerate() {
        let mut preorder = Vec::new();
        for leaf in leaves {
            let (start, mut at) = (preorder.len(), leaf);
            while at != 0 && weights[at].is_none() {
                weights[at] = Some(if at == leaf { tree.nodes[leaf].self_weight } else { 0.0 });
                preorder.push(at);
                at = tree.nodes[at].parent as usize;
            }
            preorder[start..].reverse();
        }
        for &at in preorder.iter().rev() {
            let (below, parent) = (weights[at].unwrap_or(0.0), tree.nodes[at].parent as usize);
            weights[parent] = weights[parent].map(|weight| weight + below);
        }
        let mut sums: FxHashMap<RowId, (f64, bool, u32, u32)> = FxHashMap::default();
        for at in preorder {
            let (node, weight) = (&tree.nodes[at], weights[at].take().unwrap_or(0.0));
            depths[at] = depths[node.parent as usize] + 1;
            let Some(row) = numbers.row_of(side, run, node.function) else { continue };
            let (sum, is_charged, depth, counted_until) = sums.entry(row).or_default();
            *depth = depths[at].max(*depth);
            *is_charged |= owner_of[at].row() == Some(owners[index]);
            if at as u32 >= *counted_until {
                (*sum, *counted_until) = (*sum + weight, node.end);
            }
        }
        found
            .extend(sums.into_iter().map(|(row, (sum, is_charged, depth, _))| {
                (index, row, tree.convert(sum), is_charged, depth)
            }));
    }
    found
}
