//! What a change cost, and which functions are to blame. `docs/method.md` tells the method in prose.
//!
//! Each stack is charged to its [owner](owners). The [scale] between the sides comes from the owners that did not
//! change, and an owner's cost is its weight for the same work less the baseline's. Work that only [moved] is
//! taken out, and what is then beyond [noise] is a cause. None of this alters a weight or a share.

mod causes;
mod change;
mod charged;
mod evidence;
mod judge;
mod links;
mod moved;
mod naming;
mod noise;
mod owners;
mod parts;
mod scale;
mod statistics;
mod voting;
mod waiting;
mod widespread;

use flameline_model::Dimension;
use flameline_symbols::Role;
use rustc_hash::{FxHashMap, FxHashSet};

pub use change::{Cause, Change, ConfidenceInterval, Cost, Difference, Verdict, Via};
pub use evidence::{ENOUGH_SAMPLES, Evidence, SideEvidence};
pub use parts::Part;

use self::causes::{LEAST_VIA_PART, Tested, judge_whole, name_causes, rises};
pub(crate) use owners::Owners;

use self::charged::Charged;
use self::judge::{Estimate, Judge};
use self::noise::Nature;
use self::statistics::Spread;
use crate::{Basis, Numbers, RowId, Series, StackTree, Weights, Which};

/// The answer of a comparison whose sides both have weight.
#[derive(Debug)]
pub struct Changes {
    /// Of the whole program.
    pub whole: Difference,
    /// The largest first, whether it rose or fell.
    pub causes: Vec<Cause>,
    /// Present when everything changed by one factor, which the profiles cannot tell from the machine's doing.
    pub common_factor: Option<CommonFactor>,
    /// Every rise, whether or not it stands out, the largest first.
    pub(crate) rises: Vec<Rise>,
    pub(crate) whole_rise: Rise,
    /// The sizes of all the causes that rose, and of all that fell.
    sums: [f64; 2],
    charged: Charged,
    judge: Judge,
    by_row: FxHashMap<RowId, Change>,
    /// By owner: its estimate without the work that moved, and the part of its delta that is a cause.
    owned: FxHashMap<RowId, (Estimate, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CommonFactor {
    /// The current weights over the baseline's.
    pub ratio: f64,
    /// The runs of each side agree well enough to rule out chance.
    pub is_confirmed: bool,
}

/// What the gate holds against a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rise {
    pub cause: Cause,
    /// The changes of other functions explain it.
    pub is_excused: bool,
    pub runs_needed: usize,
}

/// A function's verdict under one basis, with the numbers behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Around the share delta, in percentage points.
    pub share_interval: Option<ConfidenceInterval>,
    /// Of the weight that the verdict judges.
    pub cost: Option<Cost>,
}

impl Changes {
    /// `None` unless both sides have stacks.
    pub(crate) fn new(numbers: &Numbers) -> Option<Self> {
        numbers.baseline()?;
        let charge = |one_sided: FxHashSet<RowId>| {
            let charged = Charged::new(numbers, one_sided);
            Which::BOTH.iter().all(|&side| charged.busy.mean(side) > 0.0).then(|| {
                let rows = voting::heavy_owners(numbers, &charged);
                let series: Vec<Series> = rows.iter().map(|&row| charged.series(row)).collect();
                let judge = voting::judge(numbers, &charged, &rows, &series);
                (charged, judge, rows, series)
            })
        };
        let first = charge(FxHashSet::default())?;
        let widespread = widespread::find(numbers, &first.0, &first.1);
        let (charged, judge, rows, series) = if widespread.is_empty() { first } else { charge(widespread)? };
        Some(Self::find(numbers, charged, judge, rows, series))
    }

    /// The changes in a filtered `part` of the same runs. What was left out still tells the machine's speed and
    /// the noise, so both are the whole's.
    pub(crate) fn of_part(self, part: &Numbers) -> Option<Self> {
        part.rows().first()?;
        let mut judge = self.judge;
        judge.scale.forget_rows();
        let charged =
            Charged::new(part, widespread::find(part, &Charged::new(part, FxHashSet::default()), &judge));
        let rows = voting::heavy_owners(part, &charged);
        let series = rows.iter().map(|&row| charged.series(row)).collect();
        Some(Self::find(part, charged, judge, rows, series))
    }

    /// `rows` are the owners to test, and `series` their weights.
    fn find(
        numbers: &Numbers,
        charged: Charged,
        judge: Judge,
        rows: Vec<RowId>,
        series: Vec<Series>,
    ) -> Self {
        let natures: Vec<Nature> = rows.iter().map(|&row| nature(charged.owners.role(row))).collect();

        // An owner that changed has drawn the scale towards itself, so the scale is found again without it.
        let estimate_all = |judge: &Judge| -> Vec<Estimate> {
            (0..rows.len()).map(|at| judge.estimate(&series[at], natures[at], Some(rows[at]))).collect()
        };
        let found = judge.discoveries(&estimate_all(&judge));
        let mut changed: FxHashSet<_> =
            rows.iter().zip(found).filter(|(_, found)| *found).map(|(&row, _)| row).collect();
        // One that is most of the program would make the whole look unchanged, whatever it did.
        let is_most = |series: &Series| {
            Which::BOTH.iter().all(|&side| series.mean(side) > charged.busy.mean(side) / 2.0)
        };
        changed.extend(rows.first().filter(|_| is_most(&series[0])));
        let judge = judge.exclude(&changed);
        let gross = estimate_all(&judge);
        let mut estimates = gross.clone();
        moved::cancel(numbers, &charged, &judge, &rows, &mut estimates);

        let waiting = judge.estimate(&charged.waiting, Nature::Waiting, None);
        let mut unchanged = numbers.series_of(|_, _| 0.0);
        judge.scale.unchanged().for_each(|row| unchanged.add_all(&charged.series(row)));
        let whole = judge.estimate_all(&charged.busy, &unchanged).plus(&waiting);
        let is_excused = |estimate: &Estimate| {
            // In a single run, a loop that got faster can fall into step with the sampler and seem to move its
            // weight to one function.
            let evidence = judge.noise.evidence;
            let is_timed_once = evidence.can_judge()
                && !evidence.is_repeated()
                && !evidence.is_exact
                && numbers.dimension() != Dimension::Bytes;
            judge.may_be_the_scale(estimate)
                || (is_timed_once && (0.0..-whole.delta() / 2.0).contains(&estimate.delta()))
        };
        let got_longer = |series: &Series| {
            series.mean(Which::Current) - numbers.baseline_scale * series.mean(Which::Baseline)
        };
        let is_waiting_excused =
            waiting.delta() * (got_longer(&charged.busy) + got_longer(&charged.waiting)) <= 0.0;
        estimates.push(waiting);
        let found = judge.discoveries(&estimates);
        let tested: Vec<Tested> = (estimates.into_iter().zip(found).enumerate())
            .map(|(at, (estimate, is_found))| {
                let owner = rows.get(at).copied();
                let is_excused = match owner {
                    Some(_) => {
                        is_excused(&estimate)
                            || judge.is_common(&series[at], natures[at], owner, estimate.delta() > 0.0)
                    }
                    None => is_waiting_excused,
                };
                Tested { owner, estimate, stands_out: is_found && !is_excused, is_excused }
            })
            .collect();

        let owned = rows.iter().zip(&tested).zip(&gross).map(|((&row, tested), gross)| {
            (
                row,
                (
                    tested.estimate,
                    if tested.stands_out { tested.estimate.delta() / gross.delta() } else { 0.0 },
                ),
            )
        });
        let owned: FxHashMap<_, _> = owned.collect();
        let (causes, by_row) = name_causes(numbers, &charged, &judge, &tested, &owned);
        let rises = rises(numbers, &judge, &tested, &causes);
        let (whole, whole_rise) = judge_whole(&charged, &judge, whole, &causes);
        let common_factor = judge.scale.common(None).map(|(factor, is_confirmed)| CommonFactor {
            ratio: (factor.log - judge.scale.equal_work.log).exp(),
            is_confirmed,
        });
        let sums = [1.0, -1.0]
            .map(|sign| causes.iter().map(|cause| (sign * cause.difference.cost.percent).max(0.0)).sum());
        Self { whole, sums, causes, common_factor, rises, whole_rise, charged, judge, by_row, owned }
    }

    /// The causes that rose, the dearest first.
    pub fn culprits(&self) -> impl Iterator<Item = &Cause> + Clone {
        self.causes.iter().filter(|cause| cause.difference.rose())
    }

    /// The culprits, and then what got faster.
    pub fn in_order(&self) -> impl Iterator<Item = &Cause> + Clone {
        self.culprits().chain(self.causes.iter().filter(|cause| !cause.difference.rose()))
    }

    /// Whether a benchmark ran for a fixed time, and its functions do not show how much work it did.
    pub fn is_work_unknown(&self) -> bool {
        self.judge.scale.is_work_unknown
    }

    pub fn evidence(&self) -> Evidence {
        self.judge.noise.evidence
    }

    /// The cost that colours a call path, from what it holds of the causes that rose and of those that fell. The
    /// function's own change wins, and then a rise, so that the way to a culprit can be followed.
    pub(crate) fn of_path(&self, changed: [Weights; 2], function: Option<RowId>) -> f64 {
        let [rise, fall] = [(changed[0], 1.0), (changed[1], -1.0)].map(|(weights, sign)| {
            let weights = self.for_same_work(weights);
            let size = sign * self.percent(weights.delta());
            let ratio = weights.baseline.max(weights.current) / weights.baseline.min(weights.current);
            let is_clear = size >= self.judge.least_cost() / 2.0 && ratio >= 1.15;
            if size > 0.0 && (is_clear || size >= LEAST_VIA_PART * self.sums[usize::from(sign < 0.0)]) {
                size
            } else {
                0.0
            }
        });
        match function.and_then(|row| self.of(row)?.own()) {
            Some(own) if own.rose() && rise > 0.0 => rise,
            Some(own) if !own.rose() && fall > 0.0 => -fall,
            _ if rise >= fall / 4.0 => rise,
            _ => -fall,
        }
    }

    /// Weights as recorded, for the same work on a machine of the same speed.
    pub fn for_same_work(&self, weights: Weights) -> Weights {
        self.judge.for_same_work(weights)
    }

    /// A weight in per cent of the baseline's total, as costs are.
    pub fn percent(&self, weight: f64) -> f64 {
        self.judge.percent(weight)
    }

    /// Whether the function is the user's own, as far as its name and path tell.
    pub fn is_own(&self, row: RowId) -> bool {
        self.charged.owners.role(row) == Role::Own
    }

    /// `None` for a function that no cause has to do with.
    pub(crate) fn of(&self, row: RowId) -> Option<Change> {
        self.by_row.get(&row).copied()
    }

    /// Only a cause has changed in self weight. A function that a cause passes through is tested as well.
    pub(crate) fn judgement(
        &self,
        numbers: &Numbers,
        row: RowId,
        basis: Basis,
        with_share: bool,
    ) -> Judgement {
        let (judge, nature) = (&self.judge, nature(self.charged.owners.role(row)));
        let (change, series) = (self.of(row), numbers.series(row, basis));
        let cost = match (change, self.owned.get(&row), basis) {
            (Some(Change::Own(own)), _, Basis::SelfWeight) => own.cost,
            (_, Some((estimate, _)), Basis::SelfWeight) => judge.difference(estimate, false).cost,
            _ => {
                let estimate = judge.estimate(&series, nature, Some(row));
                let is_real =
                    change.is_some() && judge.is_large_enough(&estimate) && estimate.p_value() < 0.05;
                let is_own =
                    change.and_then(Change::own).is_some_and(|own| own.rose() == (estimate.delta() > 0.0));
                judge.difference(&estimate, is_real || (is_own && estimate.delta() != 0.0)).cost
            }
        };
        let share_interval = (with_share && judge.noise.evidence.can_judge()).then(|| {
            let totals = numbers.series_of(|side, run| numbers.runs(side)[run].total);
            let [baseline, current] =
                Which::BOTH.map(|side| judge.noise.of_share(&series, &totals, side, nature));
            let points = numbers.row(row).weights(basis).share_delta(numbers.totals).unwrap_or(0.0);
            let margin = (baseline + current).margin();
            ConfidenceInterval { low: points - margin, high: points + margin }
        });
        Judgement { verdict: cost.verdict, share_interval, cost: Some(cost) }
    }

    /// The totals as recorded, in per cent of the baseline's. With under three runs a side nothing tells how
    /// fast the machine was.
    pub(crate) fn of_totals(&self, numbers: &Numbers) -> (Verdict, Option<ConfidenceInterval>) {
        let (evidence, ratio) = (self.judge.noise.evidence, numbers.totals.current / numbers.totals.baseline);
        let (is_real, margin) = if evidence.is_exact {
            (self.whole.stands_out, 0.0)
        } else if evidence.is_repeated() && evidence.can_judge() {
            let spread = Spread::of(
                &numbers.series_of(|side, run| numbers.runs(side)[run].total),
                evidence.took_turns,
            );
            (spread.confirms(ratio.ln()), spread.variance.margin())
        } else {
            return (Verdict::Unknown, None);
        };
        let [low, high] = [-margin, margin].map(|margin| 100.0 * (ratio * margin.exp() - 1.0));
        (Verdict::of(ratio - 1.0, is_real), Some(ConfidenceInterval { low, high }))
    }

    /// For each node of one of a run's trees, the part of its self weight that counts towards the causes: positive
    /// if its owner rose, and negative if it fell. `None` if there are no causes.
    pub(crate) fn parts(
        &self,
        numbers: &Numbers,
        side: Which,
        run: usize,
        tree: &StackTree,
    ) -> Option<Vec<f32>> {
        if self.causes.iter().all(|cause| cause.owner.is_none()) {
            return None;
        }
        let mut of_rows = vec![0.0; numbers.rows().len()];
        for (row, (estimate, part)) in &self.owned {
            of_rows[row.index()] = part.copysign(estimate.delta()) as f32;
        }
        let owners = self.charged.owners.charge(numbers, side, run, tree);
        Some(owners.into_iter().map(|owner| owner.row().map_or(0.0, |row| of_rows[row.index()])).collect())
    }
}

fn nature(role: Role) -> Nature {
    if role.is_bursty() { Nature::Bursty } else { Nature::Steady }
}
