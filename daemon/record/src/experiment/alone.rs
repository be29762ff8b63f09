//! Records each case that changed alone. That gives it samples of its own, and prices the hunks within it.

use std::fs;
use std::time::Duration;

use flameline_analysis::{Difference, Hunk, Measured};
use flameline_blame::Answer;
use flameline_model::{CaseHunk, CaseStatus, ChangedCase, Observations};
use flameline_render::cases::quoted;
use flameline_store::recording::{BASELINE, CASES, CURRENT, case_folder};

use super::{Experiment, Goal, Wanted, is_explained};
use crate::agreement::edits_of;
use crate::error::{At, Error};
use crate::request::Compared;
use crate::results::Results;
use crate::scheduler::COUNTED_PART;

/// Many cases that change together nearly always have one cause.
const MOST_ALONE: usize = 3;
/// No more are begun after this part of the budget, if a proof is still to come.
const BEFORE_PROOF: f64 = 2.0 / 3.0;

impl Experiment<'_> {
    /// Whether the cases that change will be recorded alone. Where there is only one, it is the whole.
    pub(super) fn follows_cases(&self) -> bool {
        let mut compared = self.agreement.plan.cases.iter().filter(|case| case.status == CaseStatus::Both);
        self.goal.profiles == Wanted::WholeAndCases
            && self.recorder.profiler().is_ok_and(|profiler| !profiler.is_exact())
            && compared.nth(1).is_some()
    }

    /// Those that got slower come first, and so are the first to be recorded.
    pub(super) fn changed_cases(
        &self,
        timed: &[Observations; 2],
        budget: Duration,
    ) -> Result<Vec<ChangedCase>, Error> {
        let cases = Measured::new(timed.each_ref()).map(|it| it.cases).unwrap_or_default();
        let (mut edits, files) = (edits_of(self.sides), self.sides[1].side.files());
        let mut changed = Vec::new();
        for name in cases.into_iter().filter(|it| it.change().is_some()).map(|it| it.case.name) {
            let reported = self.agreement.tried[1].as_ref().and_then(|run| run.cases.0.get(&name));
            let definition = reported.and_then(|case| edits.line_of(case.definition.as_ref()?, files));
            changed.push(ChangedCase { name, definition, ..ChangedCase::default() });
        }
        let count = if self.follows_cases() { changed.len().min(MOST_ALONE) } else { 0 };
        for (at, case) in changed.iter_mut().enumerate().take(count) {
            // A long suite may spend the default budget on its fewest pairs, and has the most to gain from this.
            let part = if self.goal.is_proven { BEFORE_PROOF } else { 1.0 }
                - if self.goal.is_counted { COUNTED_PART } else { 0.0 };
            let left = budget.mul_f64(part).saturating_sub(self.start.elapsed());
            if left.is_zero() && (at > 0 || self.recorder.request.budget.is_some()) {
                break;
            }
            match self.record_alone(&case.name, at + 1, left / (count - at) as u32) {
                Ok(hunks) => (case.alone, case.hunks) = (Some(at + 1), hunks),
                Err(_) if self.recorder.observer.is_interrupted() => break,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(_) => self.recorder.observer.note(&format!("{} cannot be run alone", quoted(&case.name))),
            }
        }
        Ok(changed)
    }

    fn record_alone(&self, name: &str, number: usize, budget: Duration) -> Result<Vec<CaseHunk>, Error> {
        let Self { recorder, sides, .. } = *self;
        let (agreement, whole) = (self.agreement.narrowed(recorder, sides, name)?, &self.profiled.results);
        let results = Results::prepare(whole.staging(), Some("alone".as_ref()), &[BASELINE, CURRENT])?;
        // The case's own figure is known, so these runs need only confirm a change for the profiles to explain.
        let precision = |it: &Difference| recorder.request.precision_for(it).max(it.cost.percent.abs() / 4.0);
        let goal = Goal {
            precision: &precision,
            is_explained: &mut is_explained,
            profiles: Wanted::Whole,
            is_proven: false,
            is_counted: false,
        };
        let mut alone = Experiment::new(recorder, sides, agreement, results, goal)?;
        alone.may_run_at_once = self.may_run_at_once;
        let (timed, _) = alone.measure(Some(budget))?;
        alone.describe(&timed)?;

        let results = &alone.profiled.results;
        let answer = (recorder.compare)(results.staging(), Compared::Profiles).map_err(Error::Compare)?;
        for side in [BASELINE, CURRENT] {
            let folder = whole.staged(side);
            fs::create_dir_all(folder.join(CASES)).at(&folder)?;
            fs::rename(results.staged(side), case_folder(&folder, number)).at(&folder)?;
        }
        Ok(hunks_of(&answer).unwrap_or_default())
    }
}

/// `None` unless the case changed when it ran alone too.
fn hunks_of(answer: &Answer) -> Option<Vec<CaseHunk>> {
    let (blame, case) = (answer.blame.as_ref().ok()?, answer.cases().first()?);
    let whole = Some(answer.changes()?.whole).filter(|whole| whole.stands_out)?;
    // The runner's start may have changed too, and is no part of the case.
    let own = case.difference?.weights.delta() * case.case.rounds.unwrap_or(1) as f64;
    if own / whole.weights.delta() < 0.5 {
        return None;
    }
    let of = |hunk: &Hunk| CaseHunk {
        places: hunk.parts.iter().map(|&part| blame.place_of(part)).collect(),
        part: (hunk.difference.weights.delta() / whole.weights.delta()).min(1.0),
    };
    Some(answer.hunks().map(of).filter(|hunk| hunk.part > 0.0).collect())
}
