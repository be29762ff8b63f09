//! A function that only one side has and that many owners call, such as a new logger.
//!
//! Charged to its callers, it would hide in the noise of each. It becomes an owner itself if they changed by about
//! its weight together, which they do not when it was extracted from them.

use flameline_symbols::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MOST;
use super::charged::Charged;
use super::judge::Judge;
use crate::{Numbers, Observed, RowId, Weights};

pub(super) fn find(numbers: &Numbers, charged: &Charged, judge: &Judge) -> FxHashSet<RowId> {
    let is_candidate = |row: RowId| {
        let it = numbers.row(row);
        it.observed != Observed::Both
            && !it.moved
            && charged.owners.role(row) == Role::Own
            && judge.percent(it.inclusive.combined()) >= judge.least_spread_cost()
    };
    if !numbers.row_ids().any(is_candidate) {
        return FxHashSet::default();
    }
    let mut callers: FxHashMap<RowId, FxHashMap<RowId, Weights>> = FxHashMap::default();
    for (side, index, run) in numbers.all_runs() {
        let (owners, unit) = (charged.of_nodes(side, index), run.tree.convert(1.0));
        // By node: the outermost candidate between its owner and it.
        let mut within = vec![None; owners.len()];
        for (at, node) in run.tree.nodes.iter().enumerate().skip(1) {
            let parent = node.parent as usize;
            let row = numbers.row_of(side, index, node.function);
            within[at] = within[parent]
                .filter(|_| owners[at] == owners[parent])
                .or(row.filter(|&it| is_candidate(it)));
            if let Some((function, owner)) = within[at].zip(owners[at].row()) {
                callers
                    .entry(function)
                    .or_default()
                    .entry(owner)
                    .or_default()
                    .add_to(side, unit * node.self_weight);
            }
        }
    }
    let delta = |sums: Weights| judge.for_same_work(numbers.side_weights(sums)).delta();
    // No one caller has most of the function, and together they changed by most of it.
    let is_widespread = |callers: &FxHashMap<RowId, Weights>| {
        let all: f64 = callers.values().map(|&sums| delta(sums)).sum();
        let of_owner = |&owner: &RowId| {
            let series = charged.series(owner);
            judge.estimate(&series, super::nature(charged.owners.role(owner)), Some(owner)).delta()
        };
        callers.values().all(|&sums| delta(sums) / all <= MOST)
            && callers.keys().map(of_owner).sum::<f64>() / all >= MOST
    };
    callers.iter().filter(|(_, callers)| is_widespread(callers)).map(|(&function, _)| function).collect()
}
