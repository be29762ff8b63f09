//! The direct callers and callees of some functions.

use flameline_symbols::names;
use rustc_hash::FxHashMap;

use crate::weights::heaviest_first;
use crate::{Numbers, RowId, Weights, Which};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Callers,
    Callees,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub row: RowId,
    /// The weight of the stacks in which it calls, or is called by, one of the functions asked about.
    pub weight: Weights,
}

impl Numbers {
    /// For each row, whether its recorded or tidied name contains `pattern`.
    pub fn rows_named(&self, pattern: &str) -> Vec<bool> {
        self.row_ids().map(|row| names::contains(self.identity(row).name, pattern)).collect()
    }

    /// The inclusive weight of a set of rows, each stack counted once. `is_member` is indexed by row.
    pub fn inclusive_of(&self, is_member: &[bool]) -> Weights {
        self.mean(|side, index| {
            let group_of = |function| self.row_of(side, index, function).filter(|row| is_member[row.index()]);
            self.runs(side)[index].totals(1, |function| group_of(function).map(|_| 0))[0].inclusive
        })
    }

    /// Heaviest first. `is_target` is indexed by row. As in pprof, a function's calls to itself are left out,
    /// and a neighbour counts once in a stack.
    pub fn neighbours(&self, is_target: &[bool], relation: Relation) -> Vec<Neighbour> {
        let mut sums: FxHashMap<RowId, Weights> = FxHashMap::default();
        for (side, run, _) in self.all_runs() {
            let weights = self.neighbours_in_run(side, run, is_target, relation);
            for (row, weight) in weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0) {
                sums.entry(RowId::new(row)).or_default().add_to(side, weight);
            }
        }
        let neighbour = |(row, sums)| Neighbour { row, weight: self.side_weights(sums) };
        let mut neighbours: Vec<Neighbour> = sums.into_iter().map(neighbour).collect();
        neighbours.sort_unstable_by(|a, b| {
            heaviest_first(a.weight.combined(), b.weight.combined())
                .then_with(|| self.compare_identities(a.row, b.row))
        });
        neighbours
    }

    fn neighbours_in_run(
        &self,
        side: Which,
        index: usize,
        is_target: &[bool],
        relation: Relation,
    ) -> Vec<f64> {
        let run = &self.runs(side)[index];
        let neighbour = |caller, callee| {
            let (caller, callee) = (self.row_of(side, index, caller)?, self.row_of(side, index, callee)?);
            let (target, neighbour) =
                if relation == Relation::Callers { (callee, caller) } else { (caller, callee) };
            (caller != callee && is_target[target.index()]).then_some(neighbour.index())
        };
        if let Some(exact) = &run.profile.exact_totals {
            let mut sums = vec![0.0; is_target.len()];
            for edge in &exact.edges {
                if let Some(row) = neighbour(edge.caller, edge.callee) {
                    sums[row] += edge.weight;
                }
            }
            return sums.into_iter().map(|sum| run.tree.convert(sum)).collect();
        }
        let totals = run.tree.totals(is_target.len(), |node| {
            let caller = (node.parent != 0).then(|| run.tree.nodes[node.parent as usize].function)?;
            neighbour(caller, node.function)
        });
        totals.into_iter().map(|totals| totals.inclusive).collect()
    }
}
