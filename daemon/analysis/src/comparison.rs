//! Two sides, or one: their numbers, what changed between them, and what to beware of.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use flameline_model::{CountPair, Reasons, Warning, Work};
use flameline_symbols::names;
use rustc_hash::FxHashMap;

use crate::cost::{Change, Changes, Clock, ConfidenceInterval, Difference, Evidence, Judgement, Verdict};
use crate::pairing::Pairing;
use crate::side::Sides;
use crate::{
    Basis, CaseChange, Error, Filter, Measured, Metric, Numbers, Options, OwnedIdentity, Reason, RowId, Side,
    SourceFacts, Which, reasons, warnings,
};

/// Immutable once made. It derefs to its [`Numbers`].
#[derive(Debug)]
pub struct Comparison {
    pub warnings: Vec<Warning>,
    pub filter: Filter,
    pub facts: SourceFacts,
    /// The names of `facts`, by row.
    source_names: FxHashMap<RowId, String>,
    reasons: Option<Arc<Reasons>>,
    calls: FxHashMap<RowId, CountPair>,
    measured: Option<Measured>,
    numbers: Numbers,
    changes: Option<Changes>,
}

impl Comparison {
    pub fn new(baseline: Option<Side>, current: Side, options: Options) -> Result<Self, Error> {
        Self::corrected(baseline, current, options, SourceFacts::default())
    }

    /// With what the source shows of which function is which.
    pub fn corrected(
        baseline: Option<Side>,
        current: Side,
        options: Options,
        facts: SourceFacts,
    ) -> Result<Self, Error> {
        let observations = baseline.as_ref().and_then(|baseline| baseline.observations_with(&current));
        let measured = observations.and_then(Measured::new);
        let reasons = observations.and_then(|[_, current]| current.reasons.clone());
        let mut sides = Sides::new(baseline, current)?;
        // Normalizing asks for another scale than the clock's.
        let fitted = measured.as_ref().filter(|_| options.normalize.is_none());
        let clock = fitted.and_then(|measured| Clock::fit(&mut sides, measured));
        let pairing = Pairing::new(&sides, options.matching, &facts.corrections);
        let numbers = Numbers::new(sides, pairing, options.normalize)?;
        let changes = Changes::new(&numbers, fitted, clock);
        let is_strict = options.matching.is_some_and(|matching| matching != crate::Matching::Follow);
        let warnings = warnings::about(&numbers, changes.as_ref(), measured.as_ref(), is_strict);
        let source_names = by_row(&numbers, &facts);
        let calls = reasons::calls_by_row(&numbers, reasons.as_deref());
        Ok(Self {
            warnings,
            filter: Filter::default(),
            facts,
            source_names,
            reasons,
            calls,
            measured,
            numbers,
            changes,
        })
    }

    /// The comparison of what `filter` keeps. Shares and costs stay parts of the whole.
    pub fn filtered(self, filter: &Filter) -> Result<Self, Error> {
        if filter.is_empty() {
            return Ok(self);
        }
        let (sides, warnings) = filter.apply(&self.numbers)?;
        let pairing = Pairing::new(&sides, Some(self.matching()), &self.facts.corrections);
        let numbers = Numbers::new(sides, pairing, self.normalize)?;
        let changes = self.changes.and_then(|whole| whole.of_part(&numbers));
        Ok(Self {
            warnings: [self.warnings, warnings].concat(),
            filter: filter.clone(),
            source_names: by_row(&numbers, &self.facts),
            calls: reasons::calls_by_row(&numbers, self.reasons.as_deref()),
            reasons: self.reasons,
            facts: self.facts,
            measured: self.measured,
            numbers,
            changes,
        })
    }

    /// The same with the source's names for anonymous functions.
    pub fn named(mut self, names: [Vec<(OwnedIdentity, String)>; 2]) -> Self {
        self.facts.names = names;
        Self { source_names: by_row(&self.numbers, &self.facts), ..self }
    }

    /// What every interface calls a function: its recorded name, tidied, or the source's name for an anonymous one.
    pub fn name(&self, row: RowId) -> Cow<'_, str> {
        self.source_names.get(&row).map_or_else(|| names::tidy(self.identity(row).name), Cow::from)
    }

    /// What the timed runs of a recording show. `None` for other profiles.
    pub fn measured(&self) -> Option<&Measured> {
        self.measured.as_ref()
    }

    /// The same if this compares the time of the whole command. What the recorder found out holds for nothing else.
    pub fn as_recorded(&self) -> Option<&Measured> {
        self.measured().filter(|_| self.filter.is_empty() && self.changes().is_some_and(|it| it.is_measured))
    }

    /// What the recorder counted, beside the timed runs.
    pub fn reasons(&self) -> Option<&Reasons> {
        self.reasons.as_deref()
    }

    /// How often the whole command calls a function, if that was counted.
    pub fn calls(&self, row: RowId) -> Option<CountPair> {
        self.calls.get(&row).copied()
    }

    /// What the calls say of a change in a function's own time.
    pub fn reason(&self, row: RowId, change: &Difference) -> Option<Reason> {
        Reason::of(self.as_recorded().and(self.calls(row))?, change.weights)
    }

    /// The change in all the bytes that a run allocates, if they were counted.
    pub fn allocated(&self) -> Option<Difference> {
        let whole = self.reasons()?.allocations.as_ref()?.whole;
        Some(reasons::allocated(whole, whole))
    }

    /// The whole change: that of the total or, for a suite of benchmarks, of their geometric mean.
    pub fn whole(&self) -> Option<Difference> {
        let changes = self.changes.as_ref()?;
        let of_benchmarks =
            self.measured.as_ref().filter(|_| changes.is_measured).and_then(Measured::as_benchmarks);
        Some(of_benchmarks.unwrap_or(changes.whole))
    }

    /// A recording's tests and benchmarks. Those that got slower come first.
    pub fn cases(&self) -> &[CaseChange] {
        self.measured.as_ref().map_or(&[], |measured| &measured.cases)
    }

    /// The case that the command was told to run alone.
    pub fn alone(&self) -> Option<&CaseChange> {
        self.measured.as_ref().filter(|measured| measured.is_narrowed)?.cases.first()
    }

    /// Whether the command ran for a fixed time, and nothing shows how much work it did.
    pub fn is_work_unknown(&self) -> bool {
        match &self.changes {
            Some(changes) => changes.is_work_unknown(),
            None => self.measured.as_ref().is_some_and(|measured| measured.work == Work::Unknown),
        }
    }

    /// Whether both sides ran code from outside the repository, and took as long as each other.
    pub fn ran_same_program(&self) -> bool {
        self.measured.as_ref().is_some_and(|measured| !measured.ran_own_code && !measured.whole().stands_out)
    }

    /// Why the runs may not show the change. It does not count against a rise that they show all the same.
    pub fn blind_spot(&self) -> Option<&str> {
        let has_risen = self.changes.as_ref().is_some_and(|it| it.whole.stands_out && it.whole.rose());
        self.measured.as_ref()?.blind_spot.as_deref().filter(|_| !has_risen)
    }

    /// The cost and its culprits. `None` unless the sides were timed or both have stacks.
    pub fn changes(&self) -> Option<&Changes> {
        self.changes.as_ref()
    }

    /// What happened to a function. Tables, graphs and hints all show this.
    pub fn change(&self, row: RowId) -> Change {
        match self.changes.as_ref().map(|changes| (changes.of(row), changes.evidence().can_judge())) {
            _ if self.row(row).moved => Change::Moved,
            Some((Some(change), _)) => change,
            Some((None, true)) => Change::Noise,
            _ => Change::Unknown,
        }
    }

    pub fn verdict(&self, row: RowId, basis: Basis) -> Verdict {
        match (self.change(row), &self.changes) {
            (Change::Noise, _) => Verdict::Noise,
            (Change::Own(_) | Change::Via(_), Some(changes)) => {
                changes.judgement(self, row, basis, false).verdict
            }
            _ => Verdict::Unknown,
        }
    }

    pub fn judgement(&self, row: RowId, basis: Basis) -> Judgement {
        match self.changes.as_ref().filter(|_| !self.row(row).moved) {
            Some(changes) => changes.judgement(self, row, basis, true),
            None => Judgement { verdict: Verdict::Unknown, share_interval: None, cost: None },
        }
    }

    /// The verdict on the totals as recorded, and the interval of their delta in per cent.
    pub fn total_judgement(&self) -> (Verdict, Option<ConfidenceInterval>) {
        self.changes.as_ref().map_or((Verdict::Unknown, None), |changes| changes.of_totals(self))
    }

    pub fn evidence(&self) -> Evidence {
        Evidence::new(self)
    }

    /// The order of a table for people: the culprits, what got faster, and then the rest as ranked.
    pub fn culprits_first(&self, basis: Basis, metric: Metric) -> Vec<RowId> {
        let mut rows = self.ranked(basis, metric);
        let culprits =
            self.changes.iter().flat_map(|changes| changes.in_order()).filter_map(|culprit| culprit.function);
        rows.retain(|&row| self.change(row).own().is_none());
        culprits.chain(rows).collect()
    }
}

impl Deref for Comparison {
    type Target = Numbers;

    fn deref(&self) -> &Numbers {
        &self.numbers
    }
}

fn by_row(numbers: &Numbers, facts: &SourceFacts) -> FxHashMap<RowId, String> {
    let mut rows = FxHashMap::default();
    // The current side comes last, so its name wins.
    for (side, names) in Which::BOTH.into_iter().zip(&facts.names).filter(|(_, names)| !names.is_empty()) {
        let names: FxHashMap<_, _> = names.iter().map(|(identity, name)| (identity.get(), name)).collect();
        let name = |row| numbers.members(row, side).find_map(|it| names.get(&numbers.identity_of(it)));
        rows.extend(numbers.row_ids().filter_map(|row| Some((row, name(row)?.to_string()))));
    }
    rows
}
