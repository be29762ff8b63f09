//! The one answer to "what did my change do to performance?". Every interface spells this, and decides nothing.

use std::ops::Deref;
use std::sync::Arc;

use flameline_analysis::{
    Comparison, Cost, Culprit, Difference, Gate, GateError, Hunk, HunkKind, HunkPlace, Limits, Proof, Reach,
    Reason, RowId, Weights,
};
use flameline_model::CountPair;
use flameline_symbols::Language;

use crate::{Blame, NoDiff};

/// It derefs to its [`Comparison`], which has the numbers of every function.
pub struct Answer {
    pub comparison: Arc<Comparison>,
    /// The priced diff, or why there is none.
    pub blame: Result<Blame, Arc<NoDiff>>,
}

/// How far the edits explain the change of the whole.
pub struct Explained {
    /// The edits that changed the cost. If the whole changed, only those count that changed it the same way.
    pub by: usize,
    pub of_all: usize,
    /// Over a quarter of the change lies elsewhere.
    pub is_partly: bool,
    /// All of those edits are certain to.
    pub is_certain: bool,
    /// The part of the rise that undoing them took back, if experiments proved them all.
    pub taken_back: Option<f64>,
}

impl Answer {
    /// For profiles whose source is not known.
    pub fn without_diff(comparison: Arc<Comparison>) -> Self {
        Self { comparison, blame: Err(Arc::new(NoDiff::NoBaselineSource)) }
    }

    /// The cost of the whole change.
    pub fn cost(&self) -> Option<Cost> {
        self.whole().map(|whole| whole.cost)
    }

    /// What got slower, the largest first, and then what got faster.
    pub fn culprits(&self) -> impl Iterator<Item = &Culprit> + Clone {
        self.changes().into_iter().flat_map(|changes| changes.in_order())
    }

    /// The hunks whose cost is beyond noise, in the same order.
    pub fn hunks(&self) -> impl Iterator<Item = &Hunk> + Clone {
        self.blame.iter().flat_map(|blame| blame.prices.standing())
    }

    /// The hunks that were proven to change the peak memory, the largest rise first.
    pub fn memory_hunks(&self) -> Vec<(&Hunk, &Proof)> {
        let hunks = self.blame.iter().flat_map(|blame| &blame.prices.hunks);
        let mut proven = Vec::from_iter(hunks.filter_map(|hunk| Some((hunk, hunk.proven_in_memory()?))));
        proven.sort_by(|(_, a), (_, b)| b.part.total_cmp(&a.part));
        proven
    }

    /// The hunks that changed how much is allocated, the largest change first.
    pub fn allocating_hunks(&self) -> Vec<(&Hunk, Difference)> {
        let hunks = self.blame.iter().flat_map(|blame| &blame.prices.hunks);
        let mut changed = Vec::from_iter(hunks.filter_map(|hunk| Some((hunk, hunk.allocation_change()?))));
        changed.sort_by(|(_, a), (_, b)| b.cost.percent.abs().total_cmp(&a.cost.percent.abs()));
        changed
    }

    /// Which edits of code the command ran. `None` if none was counted.
    pub fn reach(&self) -> Option<&Reach> {
        self.blame.as_ref().ok()?.prices.reach.as_ref()
    }

    /// Whether the command ran no edit, and every other hunk is a document, data or a setting.
    pub fn ran_no_edit(&self) -> bool {
        let is_code =
            |it: &&HunkPlace| it.kind != HunkKind::Cosmetic && Language::of(it.start().0.as_ref()).is_some();
        let left_out = self.reasons().map_or(0, |it| it.left_out.len());
        self.reach().zip(self.blame.as_ref().ok()).is_some_and(|(reach, blame)| {
            reach.reached == 0
                && blame.places().iter().filter(is_code).count() <= reach.unreached.len() + left_out
        })
    }

    /// The culprit whose number of calls explains a hunk's cost, with those calls.
    pub fn called_by(&self, hunk: &Hunk) -> Option<(RowId, CountPair)> {
        let is_its = |culprit: &&Culprit| {
            culprit.difference.rose() == hunk.difference.rose()
                && culprit.owner.is_some_and(|it| hunk.owners.contains(&it))
        };
        let largest = self.culprits().find(is_its).filter(|_| hunk.difference.stands_out)?;
        match self.reason(largest.function?, &largest.difference)? {
            Reason::Calls(calls) => Some((largest.function?, calls)),
            _ => None,
        }
    }

    /// Whether it is certain that a hunk holds its cost: by an experiment, or since the change was measured and has
    /// no other edit.
    pub fn is_certain(&self, hunk: &Hunk) -> bool {
        let is_all = |blame: &Blame| {
            blame.unread.is_empty()
                && blame.places().iter().filter(|it| it.kind != HunkKind::Cosmetic).count() == 1
        };
        let is_measured = self.changes().is_some_and(|it| it.is_measured || it.evidence().is_exact);
        hunk.proven().map_or(is_measured && self.blame.as_ref().is_ok_and(is_all), |proof| !proof.is_guess)
    }

    /// Whether the change stays within the limits.
    pub fn gate(&self, limits: Limits) -> Result<Gate, GateError> {
        Gate::new(self, limits)
    }

    /// `None` if there is no diff, or the command was neither profiled nor proven.
    pub fn explained(&self) -> Option<Explained> {
        let is_profiled = self.measured().is_none_or(|measured| measured.unprofiled.is_none());
        let (prices, whole) = (
            &self.blame.as_ref().ok().filter(|_| is_profiled || self.hunks().next().is_some())?.prices,
            self.changes()?.whole,
        );
        let counts = |hunk: &&Hunk| !whole.stands_out || hunk.difference.rose() == whole.rose();
        let counted = || self.hunks().filter(counts);
        // Partners share one proof.
        let own_part = |hunk: &Hunk| hunk.proven().map(|proof| proof.part / (proof.partners + 1) as f64);
        Some(Explained {
            is_certain: counted().all(|hunk| self.is_certain(hunk) || hunk.proven().is_some()),
            taken_back: counted()
                .filter(|hunk| hunk.difference.rose())
                .map(own_part)
                .sum::<Option<f64>>()
                .filter(|&it| it > 0.0),
            by: counted().map(|hunk| hunk.parts.len()).sum(),
            of_all: prices.hunks.iter().map(|hunk| hunk.parts.len()).sum(),
            is_partly: prices.elsewhere.stands_out
                && prices.elsewhere.cost.percent / whole.cost.percent > 0.25,
        })
    }

    /// How many times as much work the current side did, if that hides a culprit's change in its weights as recorded.
    pub fn hiding_work(&self) -> Option<f64> {
        let changes = self.changes()?;
        let is_hidden = |culprit: &Culprit| {
            let Some(recorded) = culprit.function.map(|row| self.row(row).inclusive) else { return false };
            recorded.delta() * changes.for_same_work(recorded).delta() < 0.0
        };
        let work = 1.0 / changes.for_same_work(Weights { baseline: 1.0, current: 1.0 }).current;
        self.culprits().any(is_hidden).then_some(work)
    }

    /// The hunk that is to blame for a function's own change, wherever it is.
    pub fn hunk_behind(&self, row: RowId) -> Option<&Hunk> {
        let culprit = self.culprits().find(|culprit| culprit.function == Some(row))?;
        let owner = culprit.owner?;
        self.hunks()
            .find(|hunk| hunk.difference.rose() == culprit.difference.rose() && hunk.owners.contains(&owner))
    }

    /// The largest hunk that changed a case, by its index among the [cases](Comparison::cases).
    pub fn hunk_of_case(&self, case: usize) -> Option<&Hunk> {
        let rose = self.cases()[case].change()?.rose();
        self.hunks().find(|hunk| hunk.difference.rose() == rose && hunk.cases.contains(&case))
    }

    /// The hunk in a function that changed the cost, wherever that cost is spent.
    pub fn hunk_in(&self, row: RowId) -> Option<&Hunk> {
        let blame = self.blame.as_ref().ok()?;
        self.hunks().find(|hunk| blame.is_in(hunk, self.identity(row)))
    }
}

impl Deref for Answer {
    type Target = Comparison;

    fn deref(&self) -> &Comparison {
        &self.comparison
    }
}
