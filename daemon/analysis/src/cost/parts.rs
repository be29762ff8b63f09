//! The cost of any part of the program, such as a hunk or a line, by the scale and the noise of the whole.

use flameline_model::nearly_equal;

use super::judge::Estimate;
use super::noise::Nature;
use super::owners::Owner;
use super::{Changes, ConfidenceInterval, Cost, Culprit, Difference, Verdict};
use crate::{RowId, Series, Weights, Which};

/// One part's weights for the same work, before it is judged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    estimate: Estimate,
    /// It changed no more than everything else did.
    is_excused: bool,
    /// It is most of a culprit, so it needs no test of its own.
    pub(crate) is_confirmed: bool,
}

impl Part {
    pub(crate) fn delta(&self) -> f64 {
        self.estimate.delta()
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            estimate: self.estimate.plus(&other.estimate),
            is_excused: self.is_excused && other.is_excused,
            is_confirmed: false,
        }
    }

    /// `whole` is the same sum, judged as one. Where weight can only shift between its parts, their errors cancel.
    pub(crate) fn or_as_one(self, whole: Self) -> Self {
        let is_same = nearly_equal(self.estimate.weights.combined(), whole.estimate.weights.combined());
        if is_same && whole.estimate.variance().value < self.estimate.variance().value { whole } else { self }
    }

    /// As if both sides had the `weight` that moved in from `source`, or out to it if that is negative.
    pub(crate) fn with_moved(self, weight: f64, source: &Self) -> Self {
        Self { estimate: self.estimate.with_moved(weight, &source.estimate), ..self }
    }
}

impl Changes {
    /// `owner` is the function that it is mostly a part of.
    pub fn part(&self, series: &Series, owner: Option<RowId>) -> Part {
        let estimate = self.judge.estimate(series, Nature::Steady, owner);
        Part { estimate, is_excused: self.judge.is_excused(&estimate, owner), is_confirmed: false }
    }

    /// Tests the parts as one family.
    pub fn judge_parts(&self, parts: &[Part]) -> Vec<Difference> {
        let found = self.judge.discoveries(&parts.iter().map(|part| part.estimate).collect::<Vec<_>>());
        parts
            .iter()
            .zip(found)
            .map(|(part, is_found)| {
                let stands_out = part.is_confirmed || (is_found && !part.is_excused);
                let mut difference = self.judge.difference(&part.estimate, stands_out);
                self.hold_to_clock(&mut [&mut difference]);
                difference
            })
            .collect()
    }

    /// Cuts down costs that do not overlap, until they add up to no more than was measured.
    pub(crate) fn hold_to_clock(&self, differences: &mut [&mut Difference]) {
        self.allowance.iter().for_each(|allowance| allowance.apply(differences, self.judge.least_cost()));
    }

    pub(crate) fn is_large(&self, part: &Part) -> bool {
        self.judge.is_large_enough(&part.estimate)
    }

    /// The owner of each node of a run's tree.
    pub(crate) fn owners_in(&self, side: Which, run: usize) -> &[Owner] {
        self.charged.of_nodes(side, run)
    }

    /// Whether some of an owner's work was found to have moved to or from another.
    pub(crate) fn had_work_moved(&self, owner: RowId) -> bool {
        let gross = self.judge.estimate(&self.charged.series(owner), Nature::Steady, Some(owner));
        self.owned.get(&owner).is_some_and(|(net, _)| net.weights != gross.weights)
    }

    /// The whole less a weight that is `explained`. It stands out if `causes` or the whole confirm it.
    pub(crate) fn remainder(&self, explained: f64, culprits: &[Culprit]) -> Difference {
        let Difference { cost, weights, stands_out } = self.whole;
        let less = self.percent(explained);
        let percent = cost.percent - less;
        let interval =
            cost.interval.map(|it| ConfidenceInterval { low: it.low - less, high: it.high - less });
        let of_culprits: f64 = culprits.iter().map(|culprit| culprit.difference.cost.percent).sum();
        let is_confirmed =
            stands_out && interval.is_none_or(|it| it.low * it.high > 0.0) && percent / cost.percent >= 0.25;
        let stands_out =
            percent.abs() >= self.judge.least_spread_cost() && (is_confirmed || of_culprits / percent >= 0.5);
        let verdict =
            if cost.verdict == Verdict::Unknown { cost.verdict } else { Verdict::of(percent, stands_out) };
        let weights = Weights { current: weights.current - explained, ..weights };
        Difference { cost: Cost { percent, interval, verdict }, weights, stands_out }
    }
}
