//! What the recorder counted of each hunk: how often it ran, and what it allocates.

use flameline_model::{Activity, AllocatedBytes, CountPair, Executions, Reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::EditMap;
use super::groups::Group;
use crate::{Changes, Comparison, ConfidenceInterval, Cost, Culprit, Difference, Weights, reasons};

/// Hunks are indices into the map's.
#[derive(Default)]
pub(super) struct Counted<'a> {
    executions: FxHashMap<usize, &'a Executions>,
    left_out: FxHashSet<usize>,
    /// All that the command allocates.
    whole: Option<AllocatedBytes>,
    /// Each with the hunks that the stacks could not tell apart. There is at least one.
    allocations: Vec<(Vec<usize>, AllocatedBytes)>,
}

/// Which edits of code the command ran.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub reached: usize,
    /// Indices into the map's hunks, in order.
    pub unreached: Vec<usize>,
}

impl<'a> Counted<'a> {
    pub fn new(comparison: &'a Comparison, map: &EditMap) -> Self {
        let Some(Reasons { executions, left_out, allocations, .. }) = comparison.reasons() else {
            return Self::default();
        };
        let find = map.finder();
        // What was allocated says nothing of a filtered part, or of another value type.
        let allocations = allocations.as_ref().filter(|_| comparison.as_recorded().is_some());
        let of_hunks = allocations.into_iter().flat_map(|it| &it.hunks);
        let of_hunks =
            of_hunks.map(|(places, bytes)| (Vec::from_iter(places.iter().filter_map(&find)), *bytes));
        Self {
            executions: executions.iter().filter_map(|it| Some((find(&it.place)?, it))).collect(),
            left_out: left_out.iter().filter_map(&find).collect(),
            whole: allocations.map(|it| it.whole),
            allocations: of_hunks.filter(|(hunks, _)| !hunks.is_empty()).collect(),
        }
    }

    /// `None` if no edit of code was counted.
    pub fn reach(&self) -> Option<Reach> {
        let mut unreached = Vec::from_iter(self.executions.iter().filter(|it| !it.1.reached).map(|it| *it.0));
        unreached.sort_unstable();
        (!self.executions.is_empty())
            .then(|| Reach { reached: self.executions.len() - unreached.len(), unreached })
    }

    /// Whether it is known that neither side ran the hunk in the measured runs.
    pub fn never_ran(&self, hunk: usize) -> bool {
        self.left_out.contains(&hunk) || self.executions.get(&hunk).is_some_and(|it| !it.reached)
    }

    /// Whether any of the hunks ran. `None` if that is not known.
    pub fn reached(&self, hunks: &[usize]) -> Option<bool> {
        let each = || hunks.iter().map(|hunk| self.executions.get(hunk).map(|it| it.reached));
        if each().any(|it| it == Some(true)) {
            Some(true)
        } else {
            each().all(|it| it.is_some()).then_some(false)
        }
    }

    /// Those of the hunk that ran most often.
    pub fn executions(&self, hunks: &[usize]) -> Option<CountPair> {
        let counts = hunks.iter().filter_map(|hunk| self.executions.get(hunk)?.counts);
        counts.max_by_key(|it| it.baseline.max(it.current))
    }

    /// The sets of hunks that changed the allocations, and that the stacks could not tell apart.
    pub fn allocating_together(&self) -> impl Iterator<Item = Vec<usize>> {
        let standing =
            self.allocations.iter().filter(|(_, bytes)| self.judge(*bytes).is_some_and(|it| it.stands_out));
        let ran = |hunks: &[usize]| Vec::from_iter(hunks.iter().copied().filter(|&it| !self.never_ran(it)));
        standing.map(move |(hunks, _)| ran(hunks)).filter(|hunks| hunks.len() > 1)
    }

    /// What each group allocates. Bytes that several groups may hold go to the one with the largest `rank`.
    pub fn allocated(&self, groups: &[Group], rank: impl Fn(usize) -> u8) -> Vec<Option<Difference>> {
        let group_of =
            groups.iter().enumerate().flat_map(|(at, (hunks, _))| hunks.iter().map(move |&it| (it, at)));
        let group_of = FxHashMap::from_iter(group_of);
        let mut sums = vec![
            AllocatedBytes { baseline: 0.0, current: 0.0, interval: None, stands_out: false };
            groups.len()
        ];
        for (hunks, bytes) in &self.allocations {
            let likeliest =
                hunks.iter().rev().max_by_key(|&&hunk| (!self.never_ran(hunk), rank(group_of[&hunk])));
            let sum = &mut sums[group_of[likeliest.expect("there is at least one")]];
            *sum = AllocatedBytes {
                baseline: sum.baseline + bytes.baseline,
                current: sum.current + bytes.current,
                interval: bytes.interval.filter(|_| sum.baseline + sum.current == 0.0),
                stands_out: sum.stands_out || bytes.stands_out,
            };
        }
        sums.into_iter().map(|sum| self.judge(sum)).collect()
    }

    fn judge(&self, bytes: AllocatedBytes) -> Option<Difference> {
        Some(reasons::allocated(bytes, self.whole?))
    }
}

/// Lays a rise in garbage collection at the groups that allocate more, each by its part of all the added bytes. Gives
/// the collector, and each group's share of its cost.
pub(super) fn shares_of_collection(
    comparison: &Comparison,
    changes: &Changes,
    allocated: &[Option<Difference>],
) -> Option<(Culprit, Vec<Option<Difference>>)> {
    let is_collector = |culprit: &&Culprit| {
        culprit.function.is_some_and(|row| comparison.activity(row) == Some(Activity::GarbageCollection))
    };
    let collector = *changes.risen().find(is_collector)?;
    let added = |it: &Option<Difference>| Some(it.filter(|it| it.stands_out && it.rose())?.weights.delta());
    let all = allocated.iter().filter_map(added).sum::<f64>().max(comparison.allocated()?.weights.delta());
    let Difference { cost, weights, .. } = collector.difference;
    let share = |part: f64| Difference {
        cost: Cost {
            percent: part * cost.percent,
            interval: cost.interval.map(|it| ConfidenceInterval { low: part * it.low, high: part * it.high }),
            ..cost
        },
        weights: Weights { baseline: part * weights.baseline, current: part * weights.current },
        stands_out: true,
    };
    Some((collector, allocated.iter().map(|it| Some(share(added(it)? / all))).collect()))
}
