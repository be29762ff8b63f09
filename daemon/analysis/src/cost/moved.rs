//! Work that only moved: between a caller and its callee, by hand or by a compiler's inlining, or from one caller of
//! a library to another, as when an import is made lazy.
//!
//! It shows as a rise in one owner and a fall in the other, and is a change of neither.

use std::collections::BTreeMap;

use flameline_model::Identity;
use flameline_symbols::Role;
use rustc_hash::FxHashMap;

use super::charged::Charged;
use super::judge::{Estimate, Judge};
use super::owners::Owner;
use crate::{Numbers, Observed, RowId, Weights};

/// A call is gone, or new, when one side has less than this of the other's weight in it.
const GONE: f64 = 0.25;
/// A compiler inlines a callee together with the callee's own. This many levels are followed.
const INLINED_LEVELS: usize = 3;

/// What `callee` owns where `caller` is the owner above it.
#[derive(Clone, Copy)]
struct Call {
    caller: usize,
    callee: usize,
    weights: Weights,
}

impl Call {
    fn is_one_sided(&self) -> bool {
        let Weights { baseline, current } = self.weights;
        baseline.min(current) < GONE * baseline.max(current)
    }
}

/// Takes the work that moved out of `estimates`, which are those of `rows`.
pub(super) fn cancel(
    numbers: &Numbers,
    charged: &Charged,
    judge: &Judge,
    rows: &[RowId],
    estimates: &mut [Estimate],
) {
    let before = estimates.to_vec();
    let has_changed: Vec<bool> = before.iter().map(|it| judge.is_large_enough(it)).collect();
    if !has_changed.contains(&true) {
        return;
    }
    let (calls, one_sided) = calls(numbers, charged, judge, rows);
    let mut calls = with_inlined(calls);
    calls.retain(|call| has_changed[call.caller] || has_changed[call.callee]);
    calls.sort_by(|a, b| {
        let by_name = |of: fn(&Call) -> usize| numbers.compare_identities(rows[of(a)], rows[of(b)]);
        let by_size = b.weights.delta().abs().total_cmp(&a.weights.delta().abs());
        by_size.then_with(|| by_name(|call| call.callee)).then_with(|| by_name(|call| call.caller))
    });
    for call in calls {
        let [caller, callee] = [call.caller, call.callee].map(|at| estimates[at].delta());
        if caller * callee >= 0.0 || callee * call.weights.delta() <= 0.0 {
            continue;
        }
        let moved = caller.abs().min(callee.abs()).min(call.weights.delta().abs());
        let lesser = &before[if caller.abs() < callee.abs() { call.caller } else { call.callee }];
        let errors = lesser.delta().abs() / lesser.variance().error();
        let explains_most = moved >= caller.abs().max(callee.abs()) / 2.0;
        // A function that came or went beside the callee is more likely another edit, unless repeated runs show that
        // the amounts agree.
        let agrees =
            judge.noise.evidence.is_repeated() && moved >= (1.0 - GONE) * caller.abs().max(callee.abs());
        if one_sided[call.caller].delta() / caller >= 0.5 && !agrees {
            continue;
        }
        if errors > 2.0
            || (errors > 1.0 && explains_most)
            || (call.is_one_sided() && moved >= callee.abs() / 20.0)
        {
            estimates[call.caller] =
                estimates[call.caller].with_moved(moved.copysign(caller), &before[call.callee]);
            estimates[call.callee] =
                estimates[call.callee].with_moved(moved.copysign(callee), &before[call.caller]);
        }
    }
    cancel_between_callers(numbers, charged, judge, rows, estimates);
}

/// What one owner no longer spends in a library's file, and another now does, has only moved.
fn cancel_between_callers(
    numbers: &Numbers,
    charged: &Charged,
    judge: &Judge,
    rows: &[RowId],
    estimates: &mut [Estimate],
) {
    let before = estimates.to_vec();
    let has_changed =
        |&at: &usize| judge.is_large_enough(&before[at]) && before[at].effect().is_significant();
    let changed: FxHashMap<RowId, usize> =
        (0..rows.len()).filter(has_changed).map(|at| (rows[at], at)).collect();
    if [1.0, -1.0].iter().any(|sign| changed.values().all(|&at| sign * before[at].delta() > 0.0)) {
        return;
    }
    // By file, or by name for a function that has none, and then by owner. The order must not depend on a hash.
    let mut spent: BTreeMap<&str, BTreeMap<usize, Weights>> = BTreeMap::new();
    for (side, index, run) in numbers.all_runs() {
        let mut sums: FxHashMap<(RowId, usize), f64> = FxHashMap::default();
        for (node, owner) in run.tree.nodes.iter().zip(charged.of_nodes(side, index)).skip(1) {
            if let Some(&owner) = owner.row().and_then(|row| changed.get(&row))
                && let Some(leaf) = numbers.row_of(side, index, node.function)
                && charged.owners.role(leaf) == Role::Library
            {
                *sums.entry((leaf, owner)).or_default() += node.self_weight;
            }
        }
        for ((leaf, owner), sum) in sums {
            let Identity { name, file, .. } = numbers.identity(leaf);
            let place = file.filter(|file| !file.is_empty()).unwrap_or(name);
            spent.entry(place).or_default().entry(owner).or_default().add_to(side, run.tree.convert(sum));
        }
    }
    for owners in spent.into_values() {
        // An owner's change in this file counts only as far as the owner itself has changed that way.
        let movable = |(&owner, &sums): (&usize, &Weights)| {
            let own = estimates[owner].delta();
            (owner, judge.for_same_work(numbers.side_weights(sums)).delta().clamp(own.min(0.0), own.max(0.0)))
        };
        let deltas: Vec<(usize, f64)> = owners.iter().map(movable).collect();
        let [rose, fell] =
            [1.0, -1.0].map(|sign| deltas.iter().map(|it| (sign * it.1).max(0.0)).sum::<f64>());
        for (owner, delta) in deltas.into_iter().filter(|_| rose.min(fell) > 0.0) {
            let moved = delta * rose.min(fell) / if delta > 0.0 { rose } else { fell };
            estimates[owner] = estimates[owner].with_moved(moved, &Estimate::default());
        }
    }
}

/// The calls among `rows`, by index, and what each is charged for functions that only one side has. Both are
/// for the same work.
fn calls(numbers: &Numbers, charged: &Charged, judge: &Judge, rows: &[RowId]) -> (Vec<Call>, Vec<Weights>) {
    let mut indices = vec![None; numbers.rows().len()];
    rows.iter().zip(0u32..).for_each(|(row, index)| indices[row.index()] = Some(index));
    let index_of = |owner: Owner| indices[owner.row()?.index()];
    // A library that the user's function stops calling is a part of that function's own work.
    let is_one_sided = |row: RowId, owner: Owner| {
        let role = |row| charged.owners.role(row);
        numbers.row(row).observed != Observed::Both
            && (role(row) == Role::Own || owner.row().map(role) != Some(Role::Own))
    };
    let of_runs = numbers.map_runs(|side, index, run| {
        let mut sums: FxHashMap<(u32, u32), f64> = FxHashMap::default();
        let mut one_sided: FxHashMap<u32, f64> = FxHashMap::default();
        let (owners, unit) = (charged.of_nodes(side, index), run.tree.convert(1.0));
        let mut is_below_one_sided = vec![false; owners.len()];
        let mut callers = vec![Owner::NOBODY; owners.len()];
        for (at, node) in run.tree.nodes.iter().enumerate().skip(1) {
            let parent = node.parent as usize;
            callers[at] = if owners[at] == owners[parent] { callers[parent] } else { owners[parent] };
            is_below_one_sided[at] = owners[at] == owners[parent]
                && (is_below_one_sided[parent]
                    || numbers
                        .row_of(side, index, node.function)
                        .is_some_and(|row| is_one_sided(row, owners[at])));
            if is_below_one_sided[at]
                && let Some(owner) = index_of(owners[at])
            {
                *one_sided.entry(owner).or_default() += unit * node.self_weight;
            }
            if node.self_weight > 0.0
                && let Some(call) = index_of(callers[at]).zip(index_of(owners[at]))
            {
                *sums.entry(call).or_default() += unit * node.self_weight;
            }
        }
        (side, sums, one_sided)
    });
    let mut sums: FxHashMap<(u32, u32), Weights> = FxHashMap::default();
    let mut one_sided = vec![Weights::default(); rows.len()];
    for (side, calls, owners) in of_runs.into_iter().flatten() {
        calls.into_iter().for_each(|(call, weight)| sums.entry(call).or_default().add_to(side, weight));
        owners.into_iter().for_each(|(owner, weight)| one_sided[owner as usize].add_to(side, weight));
    }
    let for_same_work = |sums| judge.for_same_work(numbers.side_weights(sums));
    let call = |((caller, callee), sums): ((u32, u32), Weights)| Call {
        caller: caller as usize,
        callee: callee as usize,
        weights: for_same_work(sums),
    };
    (sums.into_iter().map(call).collect(), one_sided.into_iter().map(for_same_work).collect())
}

/// Where a call vanished together with the callee's own calls, their work is now the caller's too.
fn with_inlined(mut calls: Vec<Call>) -> Vec<Call> {
    /// Bounds the work where everything calls everything.
    const MOST: usize = 10_000;

    let mut level: Vec<Call> = calls.iter().copied().filter(Call::is_one_sided).collect();
    let mut by_caller: FxHashMap<usize, Vec<Call>> = FxHashMap::default();
    level.iter().for_each(|&call| by_caller.entry(call.caller).or_default().push(call));
    for _ in 0..INLINED_LEVELS {
        let deeper = level.iter().flat_map(|&outer| {
            let inner = by_caller.get(&outer.callee).into_iter().flatten();
            let inner = inner.filter(move |it| {
                it.callee != outer.caller && it.weights.delta() * outer.weights.delta() > 0.0
            });
            inner.map(move |&inner| Call { caller: outer.caller, ..inner })
        });
        level = deeper.take(MOST).collect();
        calls.extend(&level);
    }
    calls
}
