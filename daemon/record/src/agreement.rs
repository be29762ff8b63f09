//! Finds the plan under which both sides do the same work, by trying it out.

use flameline_model::CaseStatus;

use crate::cases::{Edits, Plan, Reports};
use crate::error::Error;
use crate::process::{Exit, Output};
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::timing::{Order, Timed};

/// A runner that stops at its first failure shows one more with each try.
const MOST_TRIES: usize = 6;

pub(crate) struct Agreement {
    pub plan: Plan,
    /// Each side's last run, which followed the plan or needed none.
    pub tried: [Option<Timed>; 2],
}

impl Agreement {
    pub fn find(recorder: &Recorder, sides: [&Ready; 2]) -> Result<Self, Error> {
        let mut tried = sides.map(|ready| ready.first_run.clone());
        let cases = |run: &Option<Timed>| run.as_ref().map(|run| run.cases.clone()).unwrap_or_default();
        let mut known = tried.each_ref().map(cases);
        let changed = sides.iter().flat_map(|ready| ready.side.changed());
        let mut edits = Edits::new(sides.map(|ready| &*ready.side.root), changed);
        let (mut followed, mut is_whole) = (Plan::default(), false);
        for _ in 0..MOST_TRIES {
            let has_failure = tried.iter().flatten().any(|run| run.cases.has_failure());
            let mut plan = Plan::new(known.each_ref(), &mut edits);
            let was_tried =
                plan.left_out == followed.left_out && plan.left_out_groups == followed.left_out_groups;
            // Tests with a new name in every run would never let the plan settle. Both sides go on running those.
            if !has_failure && (was_tried || is_whole) {
                plan.note_missing(tried.each_ref().map(cases).each_ref(), known.each_ref());
                return Ok(Self { plan, tried });
            }
            followed = if has_failure { followed.without_failures(known.each_ref()) } else { plan };
            is_whole = !has_failure;
            recorder.begin("Trying the tests that both sides have in common")?;
            for (at, Ready { side, .. }) in sides.into_iter().enumerate() {
                let mut runs = recorder.runs(side, &followed);
                runs.exit_code = None;
                let run =
                    runs.time(0, &Order::default(), Output::Hidden, &mut ()).map_err(|it| side.blamed(it))?;
                note(&mut known[at], &run.cases);
                tried[at] = Some(run);
            }
        }
        Err(Error::Refused(format!("after {MOST_TRIES} tries, more tests still fail in every run")))
    }

    /// How a side ends, if not with 0.
    pub fn failure(&self, side: usize) -> Option<&Exit> {
        self.tried[side].as_ref()?.failure.as_ref()
    }

    pub fn exit_code(&self, side: usize) -> i32 {
        self.tried[side].as_ref().map_or(0, Timed::exit_code)
    }

    /// A sentence if the command has cases, but none to compare.
    pub fn blind_spot(&self) -> Option<String> {
        let cases = &self.plan.cases;
        (!cases.is_empty() && cases.iter().all(|case| case.status != CaseStatus::Both)).then(|| {
            "No test or benchmark is the same on both sides and passes there, so nothing is compared".into()
        })
    }
}

/// A failure is never forgotten, and a benchmark keeps its first speed.
fn note(known: &mut Reports, run: &Reports) {
    for (name, case) in &run.0 {
        known.0.entry(name.clone()).or_insert_with(|| case.clone()).passed &= case.passed;
    }
}
