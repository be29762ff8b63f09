//! From estimates to verdicts: a least effect, a test, and a correction for testing many functions.

use super::Verdict;
use super::estimate::Change;
use crate::{Basis, Comparison, RowId, Weights};

/// Functions with at least this share, in per cent and on average over the sides, are tested as one family.
/// The many lighter ones form another, so that they do not drown the few that matter.
const HEAVY_SHARE: f64 = 2.0;
/// The false discovery rates of the heavy and the light family. With the total's, they sum to 5%.
const HEAVY_RATE: f64 = 0.03;
const LIGHT_RATE: f64 = 0.01;
const TOTAL_RATE: f64 = 0.01;
/// With no yardstick, how unlikely the weight's move must be to confirm that of the share.
const CONFIRMING_RATE: f64 = 0.1;

/// With very many samples everything is significant, so a change must also be this large.
struct LeastEffect {
    points: f64,
    /// The heavier side's weight over the lighter side's.
    ratio: f64,
}

const WITH_REPEATS: LeastEffect = LeastEffect { points: 0.2, ratio: 1.05 };
const WITHOUT_REPEATS: LeastEffect = LeastEffect { points: 0.5, ratio: 1.15 };
const LEAST_TOTAL_RATIO: f64 = 1.02;

struct Test {
    row: RowId,
    p_value: f64,
    /// What the row gets if the test passes.
    verdict: Verdict,
}

/// Functions that are tested together, and how many there are, counting those below the least effect.
#[derive(Default)]
struct Family {
    size: usize,
    tests: Vec<Test>,
}

pub(super) fn rows(comparison: &Comparison, basis: Basis) -> Vec<Verdict> {
    let evidence = comparison.evidence();
    let mut verdicts = vec![Verdict::Unknown; comparison.rows().len()];
    if !(comparison.has_shares() && evidence.can_judge()) {
        return verdicts;
    }
    let least = if evidence.is_repeated() { WITH_REPEATS } else { WITHOUT_REPEATS };
    let (mut heavy, mut light) = (Family::default(), Family::default());
    // Half of a function that moved has nothing to be compared with.
    for row in comparison.row_ids().filter(|&row| !comparison.row(row).moved) {
        verdicts[row.index()] = Verdict::Noise;
        let (weights, totals) = (comparison.row(row).weights(basis), comparison.totals);
        let share = 50.0 * (weights.baseline / totals.baseline + weights.current / totals.current);
        if 2.0 * share < least.points {
            continue;
        }
        let family = if share >= HEAVY_SHARE { &mut heavy } else { &mut light };
        family.size += 1;
        if ratio(comparison.corrected(row, weights)) >= least.ratio {
            family.tests.extend(test(comparison, row, basis, &least));
        }
    }
    for test in heavy.discoveries(HEAVY_RATE).chain(light.discoveries(LIGHT_RATE)) {
        verdicts[test.row.index()] = test.verdict;
    }
    verdicts
}

pub(super) fn total(change: &Change, totals: Weights) -> Verdict {
    let is_real = ratio(totals) >= LEAST_TOTAL_RATIO && change.p_value() <= TOTAL_RATE;
    if is_real { Verdict::of_change(change.value) } else { Verdict::Noise }
}

/// The larger weight over the smaller; infinite when one is 0.
pub(super) fn ratio(weights: Weights) -> f64 {
    weights.baseline.max(weights.current) / weights.baseline.min(weights.current)
}

fn test(comparison: &Comparison, row: RowId, basis: Basis, least: &LeastEffect) -> Option<Test> {
    let own = comparison.own_change(row, basis);
    if own.value.abs() < least.points {
        return None;
    }
    let test = Test { row, p_value: own.p_value(), verdict: Verdict::of_change(own.value) };
    if !comparison.yardstick().assumes_equal_work() {
        return Some(test);
    }
    // The own change is now one of raw weight, which the machine's speed moves too. A share that moved the
    // same way rules that out.
    let share = comparison.share_change(row, basis);
    let share_agrees = share.value * own.value > 0.0 && share.p_value() <= CONFIRMING_RATE;
    Some(match (share_agrees && test.p_value <= CONFIRMING_RATE, comparison.evidence().is_repeated()) {
        (true, true) => Test { p_value: test.p_value.min(share.p_value()), ..test },
        (true, false) => Test { p_value: test.p_value.max(share.p_value()), ..test },
        (false, true) => test,
        (false, false) => Test { verdict: Verdict::Unknown, ..test },
    })
}

impl Family {
    /// The Benjamini-Hochberg procedure.
    fn discoveries(mut self, rate: f64) -> impl Iterator<Item = Test> {
        self.tests.sort_unstable_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let passes = |&rank: &usize| self.tests[rank - 1].p_value <= rate * rank as f64 / self.size as f64;
        let count = (1..=self.tests.len()).rev().find(passes).unwrap_or(0);
        self.tests.into_iter().take(count)
    }
}
