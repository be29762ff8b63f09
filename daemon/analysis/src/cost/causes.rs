//! From tested owners to what is reported: the causes, the rises that the gate sees, and the whole.

use flameline_symbols::Role;
use rustc_hash::FxHashMap;

use super::charged::Charged;
use super::judge::{Estimate, Judge};
use super::links::{self, Links};
use super::noise::Nature;
use super::{Cause, Change, Difference, Rise, Via, naming};
use crate::{Numbers, RowId, Weights};

/// A cause is named beside a function through which this much of it passes.
pub(super) const LEAST_VIA_PART: f64 = 0.2;

/// An owner, or waiting, once it has been tested.
pub(super) struct Tested {
    pub owner: Option<RowId>,
    pub estimate: Estimate,
    pub stands_out: bool,
    pub is_excused: bool,
}

/// The causes, the largest first, and the change of every function that one of them has to do with.
pub(super) fn name_causes(
    numbers: &Numbers,
    charged: &Charged,
    judge: &Judge,
    tested: &[Tested],
    owned: &FxHashMap<RowId, (Estimate, f64)>,
) -> (Vec<Cause>, FxHashMap<RowId, Change>) {
    let standing_out = || tested.iter().filter(|tested| tested.stands_out);
    let owners: Vec<RowId> = standing_out().filter_map(|tested| tested.owner).collect();
    let mut links = links::of(numbers, charged, &owners);
    links
        .iter_mut()
        .flat_map(Links::values_mut)
        .for_each(|link| link.weights = judge.for_same_work(link.weights));

    // Several owners may name one new function.
    let mut named: Vec<(Option<RowId>, Option<RowId>, Estimate)> = Vec::new();
    let mut passing: FxHashMap<RowId, Vec<Via>> = FxHashMap::default();
    for (&owner, links) in owners.iter().zip(&links) {
        let (mut estimate, part) = owned[&owner];
        let delta = estimate.delta();
        let one_sided = naming::one_sided(numbers, &charged.owners, links, &estimate);
        if let Some((_, weight)) = one_sided {
            let rest = if weight < 1.25 * delta.abs() { 0.0 } else { weight - delta.abs() };
            estimate.weights = Weights { baseline: rest + (-delta).max(0.0), current: rest + delta.max(0.0) };
        }
        let function = one_sided.map_or(owner, |(row, _)| row);
        match named.iter_mut().find(|(known, ..)| *known == Some(function)) {
            Some((.., sum)) => *sum = sum.plus(&estimate),
            None => named.push((Some(function), Some(owner), estimate)),
        }
        for (&row, link) in
            links.iter().filter(|(_, link)| link.weights.delta() * part / delta >= LEAST_VIA_PART)
        {
            let is_caller = link.is_charged && row != owner && charged.owners.role(row) != Role::Own;
            let percent = judge.percent(link.weights.delta() * part);
            passing.entry(row).or_default().push(Via { function, percent, is_sole: true, is_caller });
        }
    }
    named.extend(
        standing_out().filter(|tested| tested.owner.is_none()).map(|tested| (None, None, tested.estimate)),
    );
    let cause = |(function, owner, estimate)| Cause {
        function,
        owner,
        difference: judge.difference(&estimate, true),
    };
    let mut causes: Vec<Cause> = named.into_iter().map(cause).collect();
    causes.sort_by(|a, b| b.difference.cost.percent.abs().total_cmp(&a.difference.cost.percent.abs()));

    let via = |(row, vias): (RowId, Vec<Via>)| {
        let size = |via: &Via| via.percent.abs();
        let largest =
            vias.iter().copied().reduce(|best, via| if size(&via) > size(&best) { via } else { best })?;
        let same: f64 =
            vias.iter().filter(|via| via.function == largest.function).map(|via| via.percent).sum();
        let is_sole = same.abs() >= vias.iter().map(size).sum::<f64>() * 2.0 / 3.0;
        Some((row, Change::Via(Via { percent: same, is_sole, ..largest })))
    };
    let mut by_row: FxHashMap<RowId, Change> = passing.into_iter().filter_map(via).collect();
    by_row.extend(causes.iter().filter_map(|cause| Some((cause.function?, Change::Own(cause.difference)))));
    (causes, by_row)
}

pub(super) fn rises(numbers: &Numbers, judge: &Judge, tested: &[Tested], causes: &[Cause]) -> Vec<Rise> {
    let confirmed = causes.iter().filter(|cause| cause.difference.rose());
    let mut rises: Vec<Rise> =
        confirmed.map(|&cause| Rise { cause, is_excused: false, runs_needed: 0 }).collect();
    for &Tested { owner, estimate, is_excused, .. } in
        tested.iter().filter(|it| !it.stands_out && it.estimate.delta() > 0.0)
    {
        if owner.is_none_or(|row| !numbers.row(row).moved) {
            let cause = Cause { function: owner, owner, difference: judge.difference(&estimate, false) };
            rises.push(Rise { cause, is_excused, runs_needed: judge.runs_needed(&estimate) });
        }
    }
    rises.sort_by(|a, b| b.cause.difference.cost.percent.total_cmp(&a.cause.difference.cost.percent));
    rises
}

/// The whole as it is reported, and as the gate sees it. They differ where a common factor is in doubt.
pub(super) fn judge_whole(
    charged: &Charged,
    judge: &Judge,
    estimate: Estimate,
    causes: &[Cause],
) -> (Difference, Rise) {
    let evidence = judge.noise.evidence;
    let test = |estimate: &Estimate, rests_on_equal_work: bool| {
        let (percent, p_value) = (judge.percent(estimate.delta()), estimate.p_value());
        let of_causes: f64 = causes.iter().map(|cause| cause.difference.cost.percent).sum();
        let is_explained = of_causes / percent >= 0.5;
        let is_real = match () {
            _ if evidence.is_exact => percent.abs() >= judge.least_cost(),
            _ if percent.abs() < 2.0 => false,
            _ if is_explained && p_value < 0.05 => true,
            _ if rests_on_equal_work => {
                judge.scale.confirms((estimate.weights.current / estimate.weights.baseline).ln())
            }
            _ => evidence.is_repeated() && p_value < 0.002,
        };
        let cause = Cause { function: None, owner: None, difference: judge.difference(estimate, is_real) };
        Rise { cause, is_excused: false, runs_needed: judge.runs_needed(estimate) }
    };
    let whole = test(&estimate, judge.scale.rests_on_equal_work());
    let Some((_, false)) = judge.scale.common(None) else { return (whole.cause.difference, whole) };
    let waiting = judge.estimate(&charged.waiting, Nature::Waiting, None);
    let at_worst = test(
        &judge.estimate_with(&charged.busy, Nature::Steady, judge.scale.equal_work).plus(&waiting),
        true,
    );
    let [known, doubtful] = [whole, at_worst].map(|rise| rise.cause.difference);
    (
        if causes.is_empty() { doubtful } else { known },
        if known.stands_out && known.rose() { whole } else { at_worst },
    )
}
