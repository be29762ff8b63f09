//! The hunks that the recordings of single cases found. One slow case among many is lost in the whole's profile.

use flameline_model::CaseHunk;

use super::EditMap;
use crate::{Changes, Comparison, ConfidenceInterval, Cost, Difference, Weights};

/// What some hunks did to one case.
pub(super) struct InCase {
    /// Indices into the map's hunks, in order. There is at least one.
    pub hunks: Vec<usize>,
    /// An index into the comparison's cases.
    pub case: usize,
    /// In a run of the whole command, and in per cent of the baseline's total.
    difference: Difference,
}

pub(super) fn find(comparison: &Comparison, changes: &Changes, map: &EditMap) -> Vec<InCase> {
    let changed = comparison.as_recorded().into_iter().flat_map(|measured| &measured.changed);
    let find = map.finder();
    let of = |(name, hunk): (&String, &CaseHunk)| {
        let hunks = Vec::from_iter(hunk.places.iter().filter_map(&find));
        let case =
            comparison.cases().iter().position(|it| it.case.name == *name).filter(|_| !hunks.is_empty())?;
        let Difference { cost, weights, .. } = comparison.cases()[case].change()?;
        let baseline = weights.baseline * comparison.cases()[case].case.rounds.unwrap_or(1) as f64;
        let ms = |percent: f64| hunk.part * percent / 100.0 * baseline;
        let of_total = |percent: f64| changes.percent(ms(percent));
        let interval =
            cost.interval.map(|it| ConfidenceInterval { low: of_total(it.low), high: of_total(it.high) });
        let weights = Weights { baseline, current: baseline + ms(cost.percent) };
        let cost = Cost { percent: of_total(cost.percent), interval, ..cost };
        Some(InCase { hunks, case, difference: Difference { cost, weights, stands_out: true } })
    };
    changed.flat_map(|case| case.hunks.iter().map(|hunk| (&case.name, hunk))).filter_map(of).collect()
}

/// What they cost together. `None` if there are none, or some rose and others fell.
pub(super) fn sum<'a>(found: impl Iterator<Item = &'a InCase>) -> Option<Difference> {
    let mut differences = found.map(|it| it.difference);
    let first = differences.next()?;
    differences.try_fold(first, |sum, next| (next.cost.verdict == sum.cost.verdict).then(|| sum.plus(next)))
}
