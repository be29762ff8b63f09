//! What a change cost, and which functions are to blame. `docs/method.md` tells the method in prose.
//!
//! Each stack is charged to its [owner](owners). An owner's cost is its current weight, for the same work, less the
//! baseline's. A recording's runs are fitted to its [clock] for that. For other profiles, the [scale] between the
//! sides is estimated. Work that only [moved] is taken out, and what is then beyond [noise] is a culprit.

mod allocated;
mod change;
mod charged;
mod clock;
mod culprits;
mod evidence;
mod find;
mod judge;
mod links;
mod moved;
mod naming;
mod noise;
mod owners;
mod parts;
mod ratio;
mod scale;
mod voting;
mod waiting;
mod widespread;

use flameline_symbols::Role;
use rustc_hash::FxHashMap;

pub use change::{Change, ConfidenceInterval, Cost, Culprit, Difference, Verdict, Via};
pub use evidence::{ENOUGH_SAMPLES, Evidence, SideEvidence};
pub use parts::Part;

pub(crate) use clock::Clock;
pub(crate) use owners::Owners;

use self::charged::Charged;
use self::clock::Allowance;
use self::culprits::LEAST_VIA_PART;
use self::judge::{Estimate, Judge};
use self::noise::Nature;
use crate::{Basis, Numbers, RowId, StackTree, Weights, Which};

/// This much of a change is most of it.
const MOST: f64 = 0.6;

/// The answer of a comparison whose sides were timed, or both have weight.
#[derive(Debug)]
pub struct Changes {
    /// Of the whole program.
    pub whole: Difference,
    /// Whether a clock gave `whole`. If not, it is estimated from the profiles.
    pub is_measured: bool,
    /// The part of a measured change that no sample covers, such as native code or a helper program.
    pub unsampled: Option<Difference>,
    /// The largest first, whether it rose or fell.
    pub culprits: Vec<Culprit>,
    /// The current weights over the baseline's, if everything changed by one factor. The profiles cannot tell that
    /// from the machine's doing.
    pub common_factor: Option<f64>,
    /// Every rise, whether or not it stands out, the largest first.
    pub(crate) rises: Vec<Rise>,
    pub(crate) whole_rise: Rise,
    /// The sizes of all the culprits that rose, and of all that fell.
    sums: [f64; 2],
    is_work_unknown: bool,
    clock: Option<Clock>,
    allowance: Option<Allowance>,
    charged: Charged,
    judge: Judge,
    by_row: FxHashMap<RowId, Change>,
    /// By owner: its estimate without the work that moved, and the part of its delta that is a culprit.
    owned: FxHashMap<RowId, (Estimate, f64)>,
}

/// What the gate holds against a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rise {
    pub culprit: Culprit,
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
    /// The culprits that rose, the largest first.
    pub fn risen(&self) -> impl Iterator<Item = &Culprit> + Clone {
        self.culprits.iter().filter(|culprit| culprit.difference.rose())
    }

    /// The culprits, and then what got faster.
    pub fn in_order(&self) -> impl Iterator<Item = &Culprit> + Clone {
        self.risen().chain(self.culprits.iter().filter(|culprit| !culprit.difference.rose()))
    }

    /// Whether the command ran for a fixed time, and its functions do not show how much work it did.
    pub fn is_work_unknown(&self) -> bool {
        self.is_work_unknown
    }

    pub fn evidence(&self) -> Evidence {
        self.judge.noise.evidence
    }

    /// The cost that colours a call path, from what it holds of the culprits that rose and of those that fell. The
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

    /// `None` for a function that no culprit has to do with.
    pub(crate) fn of(&self, row: RowId) -> Option<Change> {
        self.by_row.get(&row).copied()
    }

    /// Only a culprit has changed in self weight. A function that a culprit passes through is tested as well.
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
                let is_real = change.is_some()
                    && judge.is_large_enough(&estimate)
                    && estimate.effect().is_significant();
                let is_own =
                    change.and_then(Change::own).is_some_and(|own| own.rose() == (estimate.delta() > 0.0));
                let mut difference =
                    judge.difference(&estimate, is_real || (is_own && estimate.delta() != 0.0));
                self.hold_to_clock(&mut [&mut difference]);
                difference.cost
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
        let (is_real, margin) = if let Some(clock) = &self.clock {
            return (clock.whole.cost.verdict, clock.whole.cost.interval);
        } else if evidence.is_exact {
            (self.whole.stands_out, 0.0)
        } else if evidence.is_repeated() && evidence.can_judge() {
            let totals =
                self.judge.noise.total_ratio(&numbers.series_of(|side, run| numbers.runs(side)[run].total));
            (totals.variance.p_value(totals.estimate) < judge::FALSE_ALARMS, totals.variance.margin())
        } else {
            return (Verdict::Unknown, None);
        };
        let [low, high] = [-margin, margin].map(|margin| 100.0 * (ratio * margin.exp() - 1.0));
        (Verdict::of(ratio - 1.0, is_real), Some(ConfidenceInterval { low, high }))
    }

    /// For each node of one of a run's trees, the part of its self weight that counts towards the culprits: positive
    /// if its owner rose, and negative if it fell. `None` if there are no culprits.
    pub(crate) fn parts(
        &self,
        numbers: &Numbers,
        side: Which,
        run: usize,
        tree: &StackTree,
    ) -> Option<Vec<f32>> {
        if self.culprits.iter().all(|culprit| culprit.owner.is_none()) {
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
