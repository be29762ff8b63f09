//! Each test and benchmark of a recording, compared with itself.

use flameline_model::{Case, CaseKind, CaseStatus, Observation, Observations};
use flameline_stats::{ERROR_RATE, Effect, Test, discoveries, mean};
use rustc_hash::FxHashSet;

use crate::ratio::{centred, pairs};
use crate::{Difference, Verdict, Weights};

/// The share of recordings of unchanged code in which any case may stand out, however many there are.
const FALSE_ALARMS: f64 = 0.01;
/// What more runs do not average away, as a ratio.
const BENCHMARK_MARGIN: f64 = 0.02;
/// The same for a test, and in milliseconds. It runs once, so it depends on what was compiled, collected or cached
/// before it.
const TEST_MARGIN: (f64, f64) = (0.1, 0.6);
/// Any edit moves the code after it in memory, which can add a few cycles to a round of another benchmark.
const PLACEMENT_MS: f64 = 1.5e-6;
/// A case's time leaves out the time for which its thread waited for a core, but not that of the threads and programs
/// that it waits for. If sharing a core stretches it by this factor and these milliseconds, only its runs alone count.
const STRETCHED: (f64, f64) = (1.5, 1.0);

#[derive(Clone, Debug, PartialEq)]
pub struct CaseChange {
    pub case: Case,
    /// In milliseconds, and in per cent of the case's own baseline. `None` unless both sides ran it.
    pub difference: Option<Difference>,
    /// Only pairs in turns can tell its time.
    pub needs_turns: bool,
    /// Tested alone it would have changed, but that is not confirmed among all the cases.
    pub is_in_doubt: bool,
}

/// One case's pairs that count.
struct Timed {
    levels: Weights,
    /// The logarithm of the ratio.
    effect: Effect,
    least_margin: f64,
    pairs: usize,
    needs_turns: bool,
}

impl CaseChange {
    /// Its difference, if that is beyond noise.
    pub fn change(&self) -> Option<Difference> {
        self.difference.filter(|it| it.stands_out)
    }

    /// A benchmark's difference, unless all that it may be is the work of where its code lies.
    pub fn gated(&self) -> Option<Difference> {
        let difference = self.difference.filter(|_| self.case.kind == CaseKind::Benchmark)?;
        let most =
            difference.cost.interval.map_or(f64::MAX, |it| it.high / 100.0 * difference.weights.baseline);
        (difference.stands_out || most > 2.0 * PLACEMENT_MS).then_some(difference)
    }
}

/// The slower cases come first and then the faster ones, each by the size of the change. The others keep their order.
pub(crate) fn compare(sides: [&Observations; 2]) -> Vec<CaseChange> {
    let cases = if sides[0].cases == sides[1].cases { &sides[1].cases[..] } else { &[] };
    let timed = Vec::from_iter(
        cases.iter().enumerate().map(|(at, case)| Timed::new(sides, case, |run| *run.cases.get(at)?)),
    );
    let mut is_found = vec![false; cases.len()];
    // A few benchmarks are not made harder to confirm by a thousand tests beside them.
    for kind in [CaseKind::Test, CaseKind::Benchmark] {
        let test = |(case, timed): (&Case, &Option<Timed>)| match timed {
            Some(timed) if case.kind == kind => Test {
                p_value: timed.p_value(),
                weight: if kind == CaseKind::Test { timed.levels.combined().sqrt() } else { 1.0 },
            },
            _ => Test { p_value: 1.0, weight: 0.0 },
        };
        let found = discoveries(&Vec::from_iter(cases.iter().zip(&timed).map(test)), FALSE_ALARMS);
        is_found.iter_mut().zip(found).for_each(|(is_found, found)| *is_found |= found);
    }
    let change = |((case, timed), is_found): ((&Case, Option<Timed>), bool)| CaseChange {
        case: case.clone(),
        needs_turns: timed.as_ref().is_some_and(|it| it.needs_turns),
        is_in_doubt: !is_found && timed.as_ref().is_some_and(|it| it.p_value() < ERROR_RATE),
        difference: timed.map(|it| it.difference(is_found)),
    };
    let mut changes = Vec::from_iter(cases.iter().zip(timed).zip(is_found).map(change));
    let rank = |it: &CaseChange| match (it.change(), it.case.kind) {
        (Some(change), CaseKind::Benchmark) => (u8::from(!change.rose()) * 2, change.cost.percent.abs()),
        (Some(change), CaseKind::Test) => (u8::from(!change.rose()) * 2 + 1, change.weights.delta().abs()),
        (None, _) => (4, 0.0),
    };
    changes.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(b).1.total_cmp(&rank(a).1)));
    changes
}

/// The geometric mean of the benchmarks that both sides ran, if there are any. `changes` are those of [`compare`].
pub(crate) fn mean_of_benchmarks(sides: [&Observations; 2], changes: &[CaseChange]) -> Option<Difference> {
    let timed = || changes.iter().filter(|it| it.case.kind == CaseKind::Benchmark && it.difference.is_some());
    let names: FxHashSet<&str> = timed().map(|it| &*it.case.name).collect();
    let of_run = |run: &Observation| {
        let times = sides[1].cases.iter().zip(&run.cases).filter(|(case, _)| names.contains(&*case.name));
        let logs: Option<Vec<f64>> = times.map(|(_, ms)| Some(ms.as_ref()?.max(1e-9).ln())).collect();
        Some(mean(&logs?).exp())
    };
    Some(Timed::new(sides, &timed().next()?.case, of_run)?.difference(true))
}

/// The part of a suite of tests that is in no case: its start, imports and fixtures.
///
/// It is what the cases leave of the time that the command's threads worked or waited. That also holds what a runtime's
/// helper threads do for the cases, so it counts as changed only where it is most of a change of the `whole`.
pub(crate) fn outside(
    sides: [&Observations; 2],
    changes: &[CaseChange],
    whole: &Difference,
) -> Option<Difference> {
    let test = changes.iter().find(|it| it.case.kind == CaseKind::Test && it.difference.is_some())?;
    let of_run = |run: &Observation| {
        let times = sides[1].cases.iter().zip(&run.cases);
        let inside: f64 = times.filter_map(|(case, ms)| Some((*ms)? * case.rounds.unwrap_or(1) as f64)).sum();
        Some(run.usage.cpu_ms? + run.usage.waiting_ms? - inside).filter(|&rest| rest > 0.0)
    };
    let timed = Timed { least_margin: BENCHMARK_MARGIN, ..Timed::new(sides, &test.case, of_run)? };
    let delta = centred(timed.levels, timed.effect.estimate).delta();
    Some(timed.difference(whole.stands_out && delta / whole.weights.delta() >= 0.5))
}

impl Timed {
    /// `time` gives the milliseconds that a run spent in something like this case.
    fn new(
        sides: [&Observations; 2],
        case: &Case,
        time: impl Fn(&Observation) -> Option<f64>,
    ) -> Option<Self> {
        // A time below the runner's resolution reads as 0.
        let time = |run: &Observation| Some(time(run)?.max(case.resolution_ms / 2.0).max(1e-9));
        let [in_turns, at_once] = [false, true].map(|at_once| {
            Vec::from_iter(pairs(sides, at_once).filter_map(|[old, new]| Some([time(old)?, time(new)?])))
        });
        if case.status != CaseStatus::Both || in_turns.is_empty() {
            return None;
        }
        let level = |pairs: &[[f64; 2]], side: usize| {
            Effect::trimmed_mean(&Vec::from_iter(pairs.iter().map(|pair| pair[side].ln()))).estimate.exp()
        };
        let is_stretched = |side: usize| {
            let slack = if case.kind == CaseKind::Test { STRETCHED.1 + case.resolution_ms } else { 0.0 };
            !at_once.is_empty() && level(&at_once, side) > STRETCHED.0 * level(&in_turns, side) + slack
        };
        let needs_turns = is_stretched(0) || is_stretched(1);
        let counted = if needs_turns || at_once.len() < 3 { &in_turns } else { &at_once };
        let effect = Effect::trimmed_mean(&Vec::from_iter(counted.iter().map(|[old, new]| (new / old).ln())));
        let levels = Weights { baseline: level(&in_turns, 0), current: level(&in_turns, 1) };
        let least_margin = match case.kind {
            CaseKind::Benchmark => BENCHMARK_MARGIN,
            CaseKind::Test => {
                TEST_MARGIN.0
                    + TEST_MARGIN.1.max(2.0 * case.resolution_ms) / mean(&[levels.baseline, levels.current])
            }
        };
        Some(Self { levels, effect, least_margin, pairs: counted.len(), needs_turns })
    }

    /// Of a change beyond the least margin.
    fn p_value(&self) -> f64 {
        self.effect.variance.p_value((self.effect.estimate.abs() - self.least_margin).max(0.0))
    }

    /// An interval is for this case alone, while the verdict allows for all that were tested.
    fn difference(self, is_found: bool) -> Difference {
        let mut difference = Difference::of_ratio(self.levels, self.effect, self.pairs, self.least_margin);
        if difference.stands_out && !(is_found && difference.weights.delta().abs() > PLACEMENT_MS) {
            (difference.stands_out, difference.cost.verdict) = (false, Verdict::Noise);
        }
        difference
    }
}
