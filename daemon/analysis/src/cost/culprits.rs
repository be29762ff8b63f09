//! From tested owners to what is reported: the culprits, the rises that the gate sees, and the whole.

use flameline_symbols::Role;
use rustc_hash::FxHashMap;

use super::charged::Charged;
use super::clock::{Allowance, Clock};
use super::judge::{Estimate, FALSE_ALARMS, Judge};
use super::links::{self, Links};
use super::{Change, Culprit, Difference, Rise, Via, naming};
use crate::weights::heaviest_first;
use crate::{Numbers, RowId, Weights, Which};

/// A culprit is named beside a function through which this much of it passes.
pub(super) const LEAST_VIA_PART: f64 = 0.2;

/// An owner, or waiting, once it has been tested.
pub(super) struct Tested {
    pub owner: Option<RowId>,
    pub estimate: Estimate,
    pub stands_out: bool,
    pub is_excused: bool,
}

/// The culprits, the largest first, and the change of every function that one of them has to do with.
pub(super) fn name_culprits(
    numbers: &Numbers,
    charged: &Charged,
    judge: &Judge,
    tested: &[Tested],
    owned: &FxHashMap<RowId, (Estimate, f64)>,
    allowance: Option<Allowance>,
) -> (Vec<Culprit>, FxHashMap<RowId, Change>) {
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
    let culprit = |(function, owner, estimate)| Culprit {
        function,
        owner,
        difference: judge.difference(&estimate, true),
    };
    let mut culprits: Vec<Culprit> = named.into_iter().map(culprit).collect();
    if let Some(allowance) = allowance {
        allowance
            .apply(&mut Vec::from_iter(culprits.iter_mut().map(|it| &mut it.difference)), judge.least_cost());
        culprits.retain(|culprit| culprit.difference.stands_out);
        for vias in passing.values_mut() {
            vias.retain_mut(|via| {
                let Some(culprit) = culprits.iter().find(|culprit| culprit.function == Some(via.function))
                else {
                    return false;
                };
                via.percent =
                    via.percent.abs().min(culprit.difference.cost.percent.abs()).copysign(via.percent);
                true
            });
        }
    }
    culprits.sort_by(|a, b| heaviest_first(a.difference.cost.percent, b.difference.cost.percent));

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
    by_row.extend(
        culprits.iter().filter_map(|culprit| Some((culprit.function?, Change::Own(culprit.difference)))),
    );
    (culprits, by_row)
}

pub(super) fn rises(numbers: &Numbers, judge: &Judge, tested: &[Tested], culprits: &[Culprit]) -> Vec<Rise> {
    let confirmed = culprits.iter().filter(|culprit| culprit.difference.rose());
    let mut rises: Vec<Rise> =
        confirmed.map(|&culprit| Rise { culprit, is_excused: false, runs_needed: 0 }).collect();
    for &Tested { owner, estimate, is_excused, .. } in
        tested.iter().filter(|it| !it.stands_out && it.estimate.delta() > 0.0)
    {
        if owner.is_none_or(|row| !numbers.row(row).moved) {
            let culprit = Culprit { function: owner, owner, difference: judge.difference(&estimate, false) };
            rises.push(Rise { culprit, is_excused, runs_needed: judge.runs_needed(&estimate) });
        }
    }
    rises.sort_by(|a, b| b.culprit.difference.cost.percent.total_cmp(&a.culprit.difference.cost.percent));
    rises
}

/// The whole as the profiles estimate it. Unless causes explain it, it must be beyond the drift between runs.
pub(super) fn estimate_whole(judge: &Judge, estimate: &Estimate, culprits: &[Culprit]) -> Rise {
    let percent = judge.percent(estimate.delta());
    let of_culprits: f64 = culprits.iter().map(|culprit| culprit.difference.cost.percent).sum();
    let is_real = match () {
        _ if judge.noise.evidence.is_exact => judge.is_large_enough(estimate),
        _ if percent.abs() < judge.least_spread_cost() => false,
        _ if of_culprits / percent >= 0.5 => estimate.effect().is_significant(),
        // Runs that were recorded apart drift together, which their spread does not show. So this test is stricter.
        _ => {
            judge.scale.is_drift_known && estimate.variance().p_value(estimate.delta()) < FALSE_ALARMS / 10.0
        }
    };
    let culprit = Culprit { function: None, owner: None, difference: judge.difference(estimate, is_real) };
    Rise { culprit, is_excused: false, runs_needed: judge.runs_needed(estimate) }
}

/// What the clock leaves for rises and for falls. Beyond its own change, a rise must be offset by a fall, and the
/// profiled runs must show both by themselves. Otherwise it is the profiler that made one side slower.
pub(super) fn allowance(judge: &Judge, clock: &Clock, tested: &[Tested]) -> Allowance {
    let shown = tested.iter().filter(|it| it.stands_out && judge.shows_unscaled(&it.estimate));
    let sum =
        |sign: f64| shown.clone().map(|it| judge.percent(sign * it.estimate.delta()).max(0.0)).sum::<f64>();
    let (offset, measured) =
        (sum(1.0).min(sum(-1.0)), if clock.whole.stands_out { clock.whole.cost.percent } else { 0.0 });
    Allowance([measured, -measured].map(|change| change.max(0.0) + offset))
}

/// The waiting that the clock measured, with that of `ownerless` waiting frames. It stands out if it is a good part
/// of a confirmed change.
pub(super) fn measured_waiting(clock: &Clock, ownerless: &Estimate) -> Tested {
    let (unplaced, change) = clock.waiting;
    let estimate = Estimate::measured(unplaced + ownerless.weights, change.variance);
    let stands_out = clock.explains(estimate.effect());
    Tested { owner: None, estimate, stands_out, is_excused: false }
}

/// The change in CPU time that the samples do not cover, if that explains the whole.
pub(super) fn unsampled(clock: &Clock, judge: &Judge, charged: &Charged) -> Option<Difference> {
    let sampled = judge.noise.weights(&charged.busy) + judge.noise.weights(&charged.waiting);
    let rest = |side| clock.work.0.of(side) + clock.blocked.of(side) - sampled.of(side);
    let weights = Weights { baseline: rest(Which::Baseline), current: rest(Which::Current) };
    let variance = judge.scale.applied(None).variance.times(sampled.baseline * sampled.current);
    let estimate = Estimate::measured(weights, variance);
    (sampled.combined() > 0.0 && clock.explains(estimate.effect())).then(|| judge.difference(&estimate, true))
}
