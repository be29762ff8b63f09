//! The steps from two sides' numbers to their [`Changes`], in order.

use flameline_model::{MeasureKind, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::charged::Charged;
use super::clock::{Allowance, Clock};
use super::culprits::{self, Tested, name_culprits};
use super::judge::{Estimate, Judge};
use super::noise::Nature;
use super::{Changes, Verdict, allocated, moved, nature, voting, widespread};
use crate::{Measured, Numbers, RowId, Series, Which};

/// The owners to test, with their weights and what judges them.
struct Owned {
    charged: Charged,
    judge: Judge,
    clock: Option<Clock>,
    rows: Vec<RowId>,
    series: Vec<Series>,
}

impl Changes {
    /// `None` unless the sides were timed or both have stacks. `clock` is what the runs were fitted to.
    pub(crate) fn new(numbers: &Numbers, measured: Option<&Measured>, clock: Option<Clock>) -> Option<Self> {
        numbers.baseline()?;
        let is_timed = measured.is_some_and(|measured| measured.work == Work::Unknown);
        let charge = |one_sided: FxHashSet<RowId>| {
            let charged = Charged::new(numbers, one_sided, clock.is_some());
            let rows = voting::heavy_owners(numbers, &charged);
            let series: Vec<Series> = rows.iter().map(|&row| charged.series(row)).collect();
            let judge = voting::judge(numbers, &charged, (&rows, &series), clock.as_ref(), is_timed);
            Owned { charged, judge, clock: clock.clone(), rows, series }
        };
        let first = charge(FxHashSet::default());
        let has_stacks = Which::BOTH.iter().all(|&side| first.charged.busy.mean(side) > 0.0);
        if !has_stacks && first.clock.is_none() {
            return None;
        }
        let widespread = widespread::find(numbers, &first.charged, &first.judge);
        let mut changes =
            Self::find(numbers, if widespread.is_empty() { first } else { charge(widespread) }, None);
        // If all the benchmark's code got slower alike, a run of fixed length has the same profile, but for less time in
        // the harness. That looks like a gain, so only a rise is believed.
        changes.is_work_unknown |= is_timed && !(changes.whole.stands_out && changes.whole.rose());
        if changes.is_work_unknown {
            changes.whole.cost.verdict = Verdict::Unknown;
        }
        Some(changes)
    }

    /// The changes in a filtered `part` of the same runs. What was left out still tells the machine's speed and
    /// the noise, so both are the whole's.
    pub(crate) fn of_part(self, part: &Numbers) -> Option<Self> {
        part.rows().first()?;
        let (mut judge, has_clock) = (self.judge, self.clock.is_some());
        judge.scale.forget_rows();
        let widespread = widespread::find(part, &Charged::new(part, FxHashSet::default(), has_clock), &judge);
        let charged = Charged::new(part, widespread, has_clock);
        let rows = voting::heavy_owners(part, &charged);
        let series = rows.iter().map(|&row| charged.series(row)).collect();
        let owned = Owned { charged, judge, clock: None, rows, series };
        let mut changes = Self::find(part, owned, self.allowance);
        changes.is_work_unknown = self.is_work_unknown;
        Some(changes)
    }

    /// `allowance` is that of a whole of which these are a part.
    fn find(numbers: &Numbers, owned: Owned, allowance: Option<Allowance>) -> Self {
        let Owned { charged, mut judge, clock, rows, series } = owned;
        let estimate_all = |judge: &Judge| -> Vec<Estimate> {
            let of = |(&row, series)| judge.estimate(series, nature(charged.owners.role(row)), Some(row));
            rows.iter().zip(&series).map(of).collect()
        };
        // An owner that changed has drawn the scale towards itself, so the scale is found again without it.
        let found = judge.discoveries(&estimate_all(&judge));
        let mut changed: FxHashSet<_> =
            rows.iter().zip(found).filter(|(_, found)| *found).map(|(&row, _)| row).collect();
        // One that is most of the program would make the whole look unchanged, whatever it did.
        let is_most = |series: &Series| {
            Which::BOTH.iter().all(|&side| series.mean(side) > charged.busy.mean(side) / 2.0)
        };
        changed.extend(rows.first().filter(|_| is_most(&series[0])));
        judge.exclude(|row| changed.contains(&row));
        let gross = estimate_all(&judge);
        let mut estimates = gross.clone();
        moved::cancel(numbers, &charged, &judge, &rows, &mut estimates);

        let mut unchanged = numbers.series_of(|_, _| 0.0);
        judge.scale.unchanged().for_each(|row| unchanged.add_all(&charged.series(row)));
        let waiting = judge.estimate(&charged.waiting, Nature::Waiting, None);
        let estimated = judge.estimate_all(&charged.busy, &unchanged).plus(&waiting);
        // In a single run, a loop that got faster can fall into step with the sampler and seem to move its weight
        // to one function.
        let evidence = judge.noise.evidence;
        let is_sampled_once = evidence.can_judge()
            && !evidence.is_repeated()
            && !evidence.is_exact
            && numbers.current().runs()[0].measure().kind == MeasureKind::Time;
        let found = judge.discoveries(&[&estimates[..], &[waiting]].concat());
        let own =
            rows.iter().zip(&estimates).filter(|(row, estimate)| !judge.is_excused(estimate, Some(**row)));
        let gained =
            own.map(|(_, estimate)| (-estimate.delta()).max(0.0)).sum::<f64>().min(-estimated.delta());
        let test = |((&row, estimate), &is_found): ((&RowId, Estimate), &bool)| {
            let is_excused = judge.is_excused(&estimate, Some(row))
                || (is_sampled_once && (0.0..gained / 2.0).contains(&estimate.delta()));
            Tested { owner: Some(row), estimate, stands_out: is_found && !is_excused, is_excused }
        };
        let mut tested: Vec<Tested> = rows.iter().zip(estimates).zip(&found).map(test).collect();
        tested.push(match &clock {
            Some(clock) => culprits::measured_waiting(clock, &waiting),
            None => {
                let got_longer = judge.noise.weights(&charged.busy).delta()
                    + judge.noise.weights(&charged.waiting).delta();
                let is_excused = waiting.delta() * got_longer <= 0.0;
                Tested {
                    owner: None,
                    estimate: waiting,
                    stands_out: found[rows.len()] && !is_excused,
                    is_excused,
                }
            }
        });

        let allowance = allowance.or_else(|| Some(culprits::allowance(&judge, clock.as_ref()?, &tested)));
        let owned = rows.iter().zip(&tested).zip(&gross).map(|((&row, tested), gross)| {
            (
                row,
                (
                    tested.estimate,
                    if tested.stands_out { tested.estimate.delta() / gross.delta() } else { 0.0 },
                ),
            )
        });
        let mut owned: FxHashMap<_, _> = owned.collect();
        let (culprits, by_row) = name_culprits(numbers, &charged, &judge, &tested, &owned, allowance);
        // What the clock does not allow colours no call path either.
        let is_allowed = |rose: bool| culprits.iter().any(|culprit| culprit.difference.rose() == rose);
        owned.values_mut().filter(|(it, _)| !is_allowed(it.delta() > 0.0)).for_each(|(_, part)| *part = 0.0);
        let mut rises = culprits::rises(numbers, &judge, &tested, &culprits);
        // A clock has tested the whole, so a rise that only the samples suggest leaves nothing open.
        rises.retain(|rise| allowance.is_none() || rise.culprit.difference.stands_out);
        let mut whole_rise = culprits::estimate_whole(&judge, &estimated, &culprits);
        match &clock {
            Some(clock) => whole_rise.culprit.difference = clock.whole,
            None if numbers.are_recorded_allocations()
                && evidence.is_repeated()
                && numbers.normalize.is_none() =>
            {
                whole_rise.culprit.difference = allocated::whole(numbers, &charged);
            }
            None => allowance
                .iter()
                .for_each(|it| it.apply(&mut [&mut whole_rise.culprit.difference], judge.least_cost())),
        }
        let sums = [1.0, -1.0].map(|sign| {
            culprits.iter().map(|culprit| (sign * culprit.difference.cost.percent).max(0.0)).sum()
        });
        Self {
            whole: whole_rise.culprit.difference,
            is_measured: clock.is_some(),
            unsampled: clock.as_ref().and_then(|clock| culprits::unsampled(clock, &judge, &charged)),
            common_factor: judge
                .scale
                .common(None)
                .map(|it| (it.estimate - judge.scale.applied(None).estimate).exp()),
            is_work_unknown: judge.scale.is_work_unknown,
            sums,
            culprits,
            rises,
            whole_rise,
            clock,
            allowance,
            charged,
            judge,
            by_row,
            owned,
        }
    }
}
