//! The one answer to "what did my change do to performance?". Every interface spells this, and decides nothing.

use std::ops::Deref;
use std::sync::Arc;

use flameline_analysis::{Comparison, Cost, Culprit, Gate, GateError, Hunk, Limits, RowId, Weights};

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

    /// Whether the change stays within the limits.
    pub fn gate(&self, limits: Limits) -> Result<Gate, GateError> {
        Gate::new(self, limits)
    }

    /// `None` if there is no diff, or the command was not profiled.
    pub fn explained(&self) -> Option<Explained> {
        let is_profiled = self.measured().is_none_or(|measured| measured.unprofiled.is_none());
        let (prices, whole) =
            (&self.blame.as_ref().ok().filter(|_| is_profiled)?.prices, self.changes()?.whole);
        let counts = |hunk: &&Hunk| !whole.stands_out || hunk.difference.rose() == whole.rose();
        Some(Explained {
            by: self.hunks().filter(counts).map(|hunk| hunk.parts.len()).sum(),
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
