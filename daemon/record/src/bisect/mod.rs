//! Finding the commit that made a command slower.
//!
//! Each commit is measured in pairs with the good one, so that a machine which drifts does so for both. It counts as
//! slow if it has more than half of the whole rise. The commit where that flips is then measured against its parent.

mod history;
mod order;
mod subject;

use std::sync::Arc;

use flameline_analysis::{Comparison, Cost, Difference, Verdict};
use flameline_store::recording::{BASELINE, CURRENT};
use serde::Serialize;

pub use history::Commit;
use subject::Subject;

use crate::experiment::{Experiment, Goal, Wanted};
use crate::lease::Lease;
use crate::proof::prove;
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::results::{Earlier, Results};
use crate::{Compare, Compared, Error, Observer, Request, reasons};

/// A commit whose own step is less than this part of the whole rise is not named.
const LEAST_PART: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Bisection<'a> {
    pub good: &'a str,
    pub bad: &'a str,
    /// Followed with all that it calls, in place of the whole program.
    pub function: Option<&'a str>,
    pub quantity: Quantity,
    /// `bad` must cost more than this, in per cent of `good`'s total.
    pub max_increase: f64,
}

/// What a bisection looks for a rise in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Time,
    PeakMemory,
    Allocated,
}

pub struct Bisected {
    pub finding: Finding,
    /// Of the sides in `recording`.
    pub cost: Cost,
    /// From the good revision to the bad one.
    pub whole: Cost,
    /// How much of `whole` is `cost`, near 1 for all of it.
    pub part: f64,
    /// In the order of testing.
    pub tested: Vec<Tested>,
    /// The last sides compared: the commit that was found and its parent, or else the two revisions.
    pub recording: Lease,
}

pub enum Finding {
    Commit(Commit),
    NotSlower,
    /// The rise may be large enough, but the runs cannot confirm it.
    Undecided,
    /// The rise passes its half at this commit, which adds little itself.
    Gradual(Commit),
    /// One of these, of which only the last could be measured.
    Among(Vec<Commit>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Tested {
    #[serde(flatten)]
    commit: Commit,
    /// Against the good revision. `None` if it was skipped.
    cost: Option<Cost>,
}

/// Leaves no worktree behind, and none of the user's recordings is touched.
pub fn bisect(
    request: &Request,
    bisection: &Bisection,
    observer: Arc<dyn Observer>,
    compare: &Compare,
) -> Result<Bisected, Error> {
    let recorder = &Recorder::new(request, observer, compare, true)?;
    let repository = recorder.repository("bisect")?;
    let (good, bad) = (repository.commit(bisection.good)?, repository.commit(bisection.bad)?);
    let line = history::line(repository, &good, &bad)?.ok_or_else(|| {
        Error::Refused(format!(
            "{} is not a later commit than {}; name the fast revision first",
            bisection.bad, bisection.good
        ))
    })?;
    let subject = Subject::new(bisection.function, bisection.quantity);
    Search { recorder, bisection, subject, tested: Vec::new(), is_timed: false }.run(&line, true)
}

impl Bisected {
    /// As the answer of a wider search, in which the total had grown by `growth` before this commit.
    fn within(self, whole: Cost, growth: f64) -> Self {
        Self { whole, part: self.cost.percent * growth / whole.percent, ..self }
    }
}

struct Search<'a> {
    recorder: &'a Recorder<'a>,
    bisection: &'a Bisection<'a>,
    subject: Subject,
    tested: Vec<Tested>,
    /// The clock alone tells what a commit costs, so a probe needs no profiles.
    is_timed: bool,
}

enum Purpose {
    /// It only asks on which side of a threshold the cost lies.
    Probe { threshold: f64 },
    /// Only a commit and its parent get counts and a proof. A proof rewrites the baseline's checkout, so they come last.
    Compare { is_last: bool },
}

struct Measured {
    /// `None` if the function was not sampled.
    difference: Option<Difference>,
    /// For the same work, the current side's total over the baseline's.
    growth: f64,
    /// A clock gave `difference`.
    is_timed: bool,
    /// Both sides ran one installed program.
    ran_same_program: bool,
    /// A sentence on why the runs may not show a rise.
    blind_spot: Option<String>,
    recording: Lease,
}

impl Search<'_> {
    fn run(&mut self, line: &[Commit], may_look_again: bool) -> Result<Bisected, Error> {
        let (last, limit) = (line.len() - 1, self.bisection.max_increase);
        let (mut good, bad) = (self.check_out(&line[0])?, self.check_out(&line[last])?);
        if self.tested.is_empty() {
            self.recorder.settle_profiler(&bad, &[good.side.changed(), bad.side.changed()].concat())?;
        }
        let is_slower = |it: &Difference| it.stands_out && it.cost.percent > limit;
        let is_fast = |it: &Difference| it.cost.interval.is_some_and(|interval| interval.high < limit);
        let ends = self.measure((&mut good, &bad), Purpose::Compare { is_last: last == 1 }, |it| {
            is_slower(it) || is_fast(it)
        })?;
        if ends.ran_same_program {
            return Err(Error::Refused("the command ran none of the repository's code; let it run what --build makes in each checkout".into()));
        }
        if let Some(sentence) = &ends.blind_spot {
            return Err(Error::Refused(sentence.clone()));
        }
        self.is_timed = ends.is_timed;
        self.note(&line[last], ends.difference);
        let Some(whole) = ends.difference else {
            let Some(name) = self.bisection.function else {
                return Err(Error::Refused(match self.bisection.quantity {
                    Quantity::PeakMemory => "this system does not tell a command's peak memory".into(),
                    _ => "the command runs for a fixed time, which hides the cost".into(),
                }));
            };
            return Err(Error::Refused(format!(
                "no function named `{name}` was sampled at {}",
                self.bisection.bad
            )));
        };
        if !is_slower(&whole) {
            let finding = if whole.cost.percent > limit || whole.cost.verdict == Verdict::Unknown {
                Finding::Undecided
            } else {
                Finding::NotSlower
            };
            return Ok(self.found(finding, whole.cost, 1.0, ends));
        }

        let half = whole.cost.percent / 2.0;
        // Each bound is an index into `line`, and its checkout unless that is `good`.
        let (mut fast, mut slow, mut growth) = ((0, None), (last, bad), 1.0);
        let mut skipped = Vec::new();
        while let Some(at) = order::next(fast.0, slow.0, &skipped) {
            match self.probe(&mut good, &line[at], half)? {
                Some((side, cost, _)) if cost > half => slow = (at, side),
                Some((side, _, of_total)) => (fast, growth) = ((at, Some(side)), of_total),
                None => skipped.push(at),
            }
        }

        let (commit, parent) = (&line[slow.0], &line[fast.0]);
        let least = LEAST_PART * whole.cost.percent / growth;
        let is_step = |it: &Difference| it.stands_out && it.cost.percent >= least;
        let step = match (fast.0, slow.0) {
            bounds if bounds == (0, last) => ends,
            _ => self.measure(
                (fast.1.as_mut().unwrap_or(&mut good), &slow.1),
                Purpose::Compare { is_last: slow.0 - fast.0 == 1 },
                |it| is_step(it) || it.cost.interval.is_some_and(|interval| interval.high < least),
            )?,
        };
        let finding = match step.difference {
            _ if slow.0 - fast.0 > 1 => Finding::Among(line[fast.0 + 1..=slow.0].to_vec()),
            Some(difference) if is_step(&difference) => Finding::Commit(commit.clone()),
            _ => Finding::Gradual(commit.clone()),
        };
        drop((good, fast.1, slow.1));
        if may_look_again && matches!(finding, Finding::Gradual(_)) {
            // One probe that chance misled leaves the step on one side of this commit.
            for part in [&line[slow.0..], &line[..=fast.0]].into_iter().filter(|part| part.len() > 1) {
                let inner = self.search_within(part, false)?;
                if let Some(inner) = inner.filter(|it| it.cost.percent >= least) {
                    return Ok(inner.within(whole.cost, growth));
                }
            }
        }
        if let (Finding::Commit(_), Some(branch)) =
            (&finding, history::merged_branch(self.recorder.repository("bisect")?, commit, parent)?)
        {
            self.recorder
                .observer
                .note(&format!("{} is a merge; searching the branch that it brought in", commit.short()));
            // Failing that, the merge itself is the best answer.
            if let Some(inner) = self.search_within(&branch, may_look_again)? {
                return Ok(inner.within(whole.cost, growth));
            }
        }
        Ok(self.found(finding, whole.cost, growth, step))
    }

    /// `None` unless it names a commit.
    fn search_within(&mut self, line: &[Commit], may_look_again: bool) -> Result<Option<Bisected>, Error> {
        match self.run(line, may_look_again) {
            Ok(inner @ Bisected { finding: Finding::Commit(_), .. }) => Ok(Some(inner)),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            _ => Ok(None),
        }
    }

    /// The commit's checkout, its cost against `good`, and its growth. `None` if it cannot be measured.
    fn probe(
        &mut self,
        good: &mut Ready,
        commit: &Commit,
        half: f64,
    ) -> Result<Option<(Ready, f64, f64)>, Error> {
        let is_clear = |it: &Difference| {
            it.cost.interval.is_some_and(|interval| interval.low > half || interval.high < half)
        };
        let measured = self.check_out(commit).and_then(|side| {
            Ok((self.measure((good, &side), Purpose::Probe { threshold: half }, is_clear)?, side))
        });
        let measured = match measured {
            Err(cause @ Error::NoCase(_)) => {
                self.recorder.observer.note(&cause.to_string());
                None
            }
            Err(Error::InCheckout { cause, .. }) => {
                self.recorder.observer.note(&cause.to_string());
                None
            }
            measured => Some(measured?),
        };
        self.note(commit, measured.as_ref().and_then(|(measured, _)| measured.difference));
        Ok(measured
            .and_then(|(measured, side)| Some((side, measured.difference?.cost.percent, measured.growth))))
    }

    fn check_out(&self, commit: &Commit) -> Result<Ready, Error> {
        self.recorder.expect(1 + self.recorder.steps_to_prepare() + Experiment::USUAL_STEPS);
        self.recorder.prepare_checkout(self.recorder.check_out(commit.short(), &commit.hash)?, None)
    }

    fn measure(
        &mut self,
        (baseline, current): (&mut Ready, &Ready),
        purpose: Purpose,
        is_settled: impl Fn(&Difference) -> bool,
    ) -> Result<Measured, Error> {
        let Self { recorder, subject, .. } = self;
        let recording = Lease::scratch()?;
        let results = Results::prepare(recording.path(), Some(".".as_ref()), &[BASELINE, CURRENT])?;
        let (threshold, is_last) = match purpose {
            Purpose::Probe { threshold } => (Some(threshold), false),
            Purpose::Compare { is_last } => (None, is_last),
        };
        let is_proven = is_last && recorder.request.proof != Some(false);
        let is_probe = threshold.is_some();
        // A test's cost is in per cent of its own time, and the precision is that of the command.
        let threshold = threshold.filter(|_| self.is_timed && recorder.request.case.is_none());
        let quantity = self.bisection.quantity;
        let precision = |whole: &Difference| {
            // Memory varies far less than time, so the fewest pairs show it.
            if quantity != Quantity::Time && is_probe {
                return f64::INFINITY;
            }
            let distance = threshold.map_or(0.0, |threshold| (whole.cost.percent - threshold).abs());
            recorder.request.precision_for(whole).max(distance)
        };
        let mut is_explained = |comparison: &Comparison| {
            quantity != Quantity::Time || subject.difference(comparison).is_none_or(|it| is_settled(&it))
        };
        let goal = Goal {
            precision: &precision,
            is_explained: &mut is_explained,
            profiles: if is_probe && (self.is_timed || quantity != Quantity::Time) {
                Wanted::Nothing
            } else {
                Wanted::Whole
            },
            is_proven,
            is_counted: (is_last || quantity == Quantity::Allocated) && reasons::has_instrument(recorder),
        };
        let mut measurement = Experiment::run(recorder, [baseline, current], results, goal)?;
        if is_last {
            reasons::find(recorder, [baseline, current], &mut measurement)?;
        } else if quantity == Quantity::Allocated {
            reasons::find_allocations(recorder, [baseline, current], &mut measurement)?;
        }
        if is_proven {
            prove(recorder, baseline, current, &measurement)?;
        }
        if recorder.observer.is_interrupted() {
            return Err(Error::Cancelled);
        }
        measurement.results.publish(Earlier::Removed)?;
        let compared =
            if quantity == Quantity::Allocated { Compared::Allocations } else { Compared::Profiles };
        let comparison = (recorder.compare)(recording.path(), compared).map_err(Error::Compare)?;
        let changes = comparison.changes();
        Ok(Measured {
            difference: subject.difference(&comparison),
            growth: subject.whole(&comparison).map_or(1.0, |whole| 1.0 + whole.cost.percent / 100.0),
            is_timed: self.bisection.function.is_none() && changes.is_some_and(|changes| changes.is_measured),
            ran_same_program: comparison.ran_same_program(),
            blind_spot: comparison.blind_spot().map(str::to_owned),
            recording,
        })
    }

    fn note(&mut self, commit: &Commit, difference: Option<Difference>) {
        let cost = difference.map(|it| it.cost);
        let outcome = cost.map_or("skipped".to_owned(), |cost| format!("{:+.1}%", cost.percent));
        self.recorder.observer.note(&format!("{} {}: {outcome}", commit.short(), commit.subject));
        self.tested.push(Tested { commit: commit.clone(), cost });
    }

    fn found(&self, finding: Finding, whole: Cost, growth: f64, last: Measured) -> Bisected {
        let cost = last.difference.map_or(whole, |it| it.cost);
        let part = cost.percent * growth / whole.percent;
        Bisected { finding, cost, whole, part, tested: self.tested.clone(), recording: last.recording }
    }
}
