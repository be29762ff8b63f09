//! Finds the plan under which both sides do the same work, by trying it out.

use flameline_model::{Case, CaseStatus};
use flameline_render::cases::{left_out, quoted};

use crate::cases::{Edits, Plan, Reports};
use crate::error::Error;
use crate::process::{Exit, Output};
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::timing::{Order, Timed};

/// A runner that stops at its first failure shows one more with each try.
const MOST_TRIES: usize = 6;
const NOTHING_COMPARED: &str =
    "test or benchmark is the same on both sides and passes there, so nothing is compared";

pub(crate) struct Agreement {
    pub plan: Plan,
    /// Each side's last run, which followed the plan or needed none.
    pub tried: [Option<Timed>; 2],
}

impl Agreement {
    pub fn find(recorder: &Recorder, sides: [&Ready; 2]) -> Result<Self, Error> {
        let mut tried = sides.map(|ready| ready.first_run.clone());
        let cases = |run: &Option<Timed>| run.as_ref().map(|run| run.cases.clone()).unwrap_or_default();
        let (mut known, mut edits) = (tried.each_ref().map(cases), edits_of(sides));
        let (mut followed, mut is_whole) = (Plan::default(), false);
        for _ in 0..MOST_TRIES {
            let has_failure = tried.iter().flatten().any(|run| run.cases.has_failure());
            let mut plan = Plan::new(known.each_ref(), &mut edits);
            let was_tried =
                plan.left_out == followed.left_out && plan.left_out_groups == followed.left_out_groups;
            // Tests with a new name in every run would never let the plan settle. Both sides go on running those.
            if !has_failure && (was_tried || is_whole) {
                plan.note_missing(tried.each_ref().map(cases).each_ref(), known.each_ref());
                return Self { plan, tried }.with_work(sides)?.ending_alike(recorder, sides);
            }
            followed = if has_failure { followed.without_failures(known.each_ref()) } else { plan };
            is_whole = !has_failure;
            recorder.begin("Trying the tests that both sides have in common")?;
            tried = try_out(recorder, sides, &followed)?;
            known.iter_mut().zip(tried.iter().flatten()).for_each(|(known, run)| note(known, &run.cases));
        }
        Err(Error::Refused(format!("after {MOST_TRIES} tries, more tests still fail in every run")))
    }

    /// The agreement to run the case that is `wanted` alone.
    pub fn narrowed(&self, recorder: &Recorder, sides: [&Ready; 2], wanted: &str) -> Result<Self, Error> {
        let refusal = |fault: String| Error::NoCase(format!("--case `{wanted}`: {fault}"));
        let cases = &self.plan.cases;
        let name = Case::find(cases.iter().map(|case| &*case.name), wanted).map_err(|fitting| {
            refusal(match &fitting[..] {
                [] if cases.is_empty() => "the command reported no tests or benchmarks".into(),
                [] => format!("no name holds that; the first of them is {}", quoted(&cases[0].name)),
                [first, others @ ..] => format!("it fits {} and {} more", quoted(first), others.len()),
            })
        })?;
        if cases.iter().any(|case| case.name == name && case.status != CaseStatus::Both) {
            return Err(refusal(format!("{} is not the same passing case on both sides", quoted(name))));
        }
        let plan = self.plan.narrowed_to([name.to_owned()].into());
        recorder.begin(&format!("Trying {} alone", quoted(name)))?;
        let tried = try_out(recorder, sides, &plan)?;
        if !tried.iter().flatten().all(|run| run.cases.0.contains_key(name) && !run.cases.has_failure()) {
            return Err(refusal(format!("{} does not pass when it runs alone", quoted(name))));
        }
        Self { plan, tried }.ending_alike(recorder, sides)
    }

    /// Where each case is a program of its own, leaving them all out leaves nothing to time.
    fn with_work(self, sides: [&Ready; 2]) -> Result<Self, Error> {
        let has_work =
            |ready: &Ready| ready.side.steps.iter().any(|step| step.following(&self.plan).is_some());
        if sides.into_iter().all(has_work) {
            return Ok(self);
        }
        let cases = left_out(self.plan.cases.iter()).join(" ");
        Err(Error::Refused(format!("no {NOTHING_COMPARED}. {cases}")))
    }

    fn ending_alike(self, recorder: &Recorder, sides: [&Ready; 2]) -> Result<Self, Error> {
        if self.exit_code(0) == self.exit_code(1) {
            return Ok(self);
        }
        let both = sides.map(|ready| &ready.side);
        let [old, new] = [0, 1].map(|at| format!("{} in {}", self.exit_code(at), both[at].title()));
        recorder.observer.note(&format!("the command ends with {new}, and with {old}"));
        let error = |at: usize| {
            Some(both[at].blamed(self.failure(at)?.require_success(both[at].typed.text()).err()?))
        };
        Err(error(1).or(error(0)).expect("one of two codes is not 0"))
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
        (!cases.is_empty() && cases.iter().all(|case| case.status != CaseStatus::Both))
            .then(|| format!("No {NOTHING_COMPARED}"))
    }
}

/// A failure is never forgotten, and a benchmark keeps its first speed.
fn note(known: &mut Reports, run: &Reports) {
    for (name, case) in &run.0 {
        known.0.entry(name.clone()).or_insert_with(|| case.clone()).passed &= case.passed;
    }
}

pub(crate) fn edits_of(sides: [&Ready; 2]) -> Edits<'_> {
    Edits::new(sides.map(|ready| &*ready.side.root), sides.into_iter().flat_map(|ready| ready.side.changed()))
}

fn try_out(recorder: &Recorder, sides: [&Ready; 2], plan: &Plan) -> Result<[Option<Timed>; 2], Error> {
    let run = |at: usize| {
        let (side, order) = (&sides[at].side, Order::default());
        let runs = recorder.runs(side, &plan.for_side(at), None);
        runs.time(0, &order, Output::Hidden, &mut ()).map(Some).map_err(|cause| side.blamed(cause))
    };
    Ok([run(0)?, run(1)?])
}
