//! Why a function's cost changed, and what became of the allocations. Counts explain a cost. They never create or excuse one.

use flameline_model::{AllocatedBytes, CountPair, Reasons};
use rustc_hash::FxHashMap;

use crate::{ConfidenceInterval, Cost, Difference, Numbers, RowId, Verdict, Weights, Which};

/// A runtime's own start allocates up to this many bytes more or less in another folder.
pub const LEAST_ALLOCATED: f64 = (1 << 20) as f64;

/// What a function's calls say of a change in its own time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The number of calls explains most of the change.
    Calls(CountPair),
    /// The function is called as often, so each call changed.
    EachCall(CountPair),
    /// The calls changed, and so did the time of each. The weights are those of one call.
    Both(CountPair, Weights),
}

impl Reason {
    /// `weights` are the function's own. `None` if it runs just once, so that its calls add nothing.
    pub(crate) fn of(calls: CountPair, weights: Weights) -> Option<Self> {
        let [before, now] = [calls.baseline, calls.current].map(|count| count as f64);
        if !calls.has_changed() {
            return (calls.current > 1).then_some(Self::EachCall(calls));
        }
        let agrees = (now - before) * weights.delta() > 0.0;
        // A side with no calls or no samples has no time for one call.
        if [before, now, weights.baseline, weights.current].contains(&0.0) {
            return agrees.then_some(Self::Calls(calls));
        }
        let part = (now / before).ln() / (weights.current / weights.baseline).ln();
        let each = Weights { baseline: weights.baseline / before, current: weights.current / now };
        Some(if part >= 0.5 { Self::Calls(calls) } else { Self::Both(calls, each) })
    }
}

/// The calls of each row whose functions were counted.
pub(crate) fn calls_by_row(numbers: &Numbers, reasons: Option<&Reasons>) -> FxHashMap<RowId, CountPair> {
    let Some(reasons) = reasons.filter(|it| !it.calls.is_empty()) else { return FxHashMap::default() };
    let counted =
        FxHashMap::from_iter(reasons.calls.iter().map(|it| ((it.is_current, it.identity.get()), it.calls)));
    let of_row = |row: RowId| {
        let members = Which::BOTH.into_iter().flat_map(|side| numbers.members(row, side));
        let mut known =
            members.filter_map(|it| counted.get(&(it.side == Which::Current, numbers.identity_of(it))));
        // A row may hold several functions of the source.
        let first = *known.next()?;
        known.all(|other| *other == first).then_some((row, first))
    };
    numbers.row_ids().filter_map(of_row).collect()
}

/// The change in the bytes that a part allocates, in per cent of all that the baseline does. It stands out only if the
/// `whole` changed the same way.
pub(crate) fn allocated(part: AllocatedBytes, whole: AllocatedBytes) -> Difference {
    let weights = |it: AllocatedBytes| Weights { baseline: it.baseline, current: it.current };
    let (delta, of_whole) = (weights(part).delta(), weights(whole).delta());
    let stands_out =
        part.stands_out && whole.stands_out && delta * of_whole > 0.0 && of_whole.abs() >= LEAST_ALLOCATED;
    let cost = Cost {
        percent: 100.0 * delta / whole.baseline.max(1.0),
        interval: part.interval.map(|[low, high]| ConfidenceInterval { low, high }),
        verdict: Verdict::of(delta, stands_out),
    };
    Difference { cost, weights: weights(part), stands_out }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason([baseline, current, spread]: [u64; 3], ms: [f64; 2]) -> Option<Reason> {
        Reason::of(CountPair { baseline, current, spread }, Weights { baseline: ms[0], current: ms[1] })
    }

    #[test]
    fn five_times_the_calls_explain_about_five_times_the_time() {
        assert!(matches!(reason([800, 4000, 0], [100.0, 560.0]), Some(Reason::Calls(_))));
        assert!(matches!(reason([1, 4000, 0], [0.0, 560.0]), Some(Reason::Calls(_))));
        assert!(matches!(reason([4000, 0, 0], [560.0, 0.0]), Some(Reason::Calls(_))));
    }

    #[test]
    fn calls_that_differ_no_more_than_two_runs_do_are_as_many() {
        assert!(matches!(reason([1000, 1020, 10], [100.0, 240.0]), Some(Reason::EachCall(_))));
        assert_eq!(reason([1, 1, 0], [100.0, 240.0]), None);
    }

    #[test]
    fn fewer_calls_do_not_excuse_more_time() {
        let each = Weights { baseline: 0.125, current: 2.0 };
        assert!(matches!(reason([800, 100, 0], [100.0, 200.0]), Some(Reason::Both(_, it)) if it == each));
    }

    #[test]
    fn a_hunk_stands_out_only_with_the_whole() {
        let bytes = |baseline: f64, current: f64| AllocatedBytes {
            baseline,
            current,
            interval: None,
            stands_out: true,
        };
        let part = allocated(bytes(1e6, 9e6), bytes(4e6, 12e6));
        assert_eq!((part.cost.percent, part.stands_out), (200.0, true));
        assert!(!allocated(bytes(1e6, 9e6), bytes(30e6, 12e6)).stands_out);
        assert!(!allocated(bytes(1e3, 9e3), bytes(4e3, 12e3)).stands_out);
    }
}
