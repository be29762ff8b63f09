//! What all the steps of one request share: its command, its profiler and its progress.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::cases::Plan;
use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::ecosystems::{self, NO_PROFILER, Program};
use crate::error::{At, Error};
use crate::process::Output;
use crate::ready::Ready;
use crate::request::{Compare, Observer, Request};
use crate::run::{Companion, Run};
use crate::side::Side;
use crate::steps::Step;
use crate::timing::{self, Order, Timed};
use crate::twin::Commands;
use crate::worktree::Repository;

pub(crate) struct Recorder<'a> {
    pub request: &'a Request,
    pub observer: Arc<dyn Observer>,
    pub compare: &'a Compare<'a>,
    pub command: CommandLine,
    program: Program,
    pub is_compared: bool,
    profiling: RefCell<Profiling>,
    /// The profiler for what the command runs, even if it is missing or has failed.
    pub suited: Cell<Option<Profiler>>,
    /// The error says what is missing.
    pub repository: Result<Repository, String>,
    steps: Cell<usize>,
    done: Cell<usize>,
}

#[derive(Clone)]
enum Profiling {
    /// The command is a launcher, which has not run yet.
    Undecided,
    With(Profiler),
    /// With a sentence that says why, and what a profiler would add.
    Without(String),
}

/// What the runs of one side have in common. It can be sent to another thread.
pub(crate) struct Runs<'a> {
    pub side: &'a Side,
    steps: Vec<Step>,
    changed: &'a [String],
    plan: Plan,
    pub has_benchmarks: bool,
    /// What whoever opens the recording should know.
    pub warnings: Mutex<BTreeSet<String>>,
    exit_code: Option<i32>,
    request: &'a Request,
    observer: &'a Arc<dyn Observer>,
    is_compared: bool,
    is_launched: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(
        request: &'a Request,
        observer: Arc<dyn Observer>,
        compare: &'a Compare,
        is_compared: bool,
    ) -> Result<Self, Error> {
        let command = CommandLine::new(&request.command, &request.folder)?;
        if !command.words[0].contains(['/', '\\']) {
            command.program()?;
        }
        let recorder = Self {
            request,
            observer,
            compare,
            program: ecosystems::program_of(&command),
            command,
            is_compared,
            profiling: Profiling::Undecided.into(),
            suited: None.into(),
            repository: Repository::find(&request.folder).map_err(|cause| cause.to_string()),
            steps: 0.into(),
            done: 0.into(),
        };
        match (request.profiler.as_deref().map(str::to_lowercase).as_deref(), recorder.program) {
            (Some(NO_PROFILER), _) if !is_compared => {
                return Err(Error::Refused(
                    "--profiler none only times two sides, so it needs --against".into(),
                ));
            }
            (Some(NO_PROFILER), _) => {
                let reason = "The command was only timed. A profiler would show which functions and edits hold the cost.";
                recorder.profiling.replace(Profiling::Without(reason.into()));
            }
            (Some(name), _) => {
                let unknown = || {
                    let names = ecosystems::profiler_names().join(", ");
                    Error::Refused(format!("`{name}` is no profiler; expected one of {names}"))
                };
                recorder
                    .choose(Some(ecosystems::profilers().find(|it| it.name() == name).ok_or_else(unknown)?))?
            }
            (None, Program::Known(profiler)) => recorder.choose(Some(profiler))?,
            (None, Program::OtherInterpreter) => recorder.choose(None)?,
            (None, Program::Launcher(_)) => {}
        }
        Ok(recorder)
    }

    /// `what` needs it.
    pub fn repository(&self, what: &str) -> Result<&Repository, Error> {
        self.repository.as_ref().map_err(|missing| Error::Refused(format!("{what} needs {missing}")))
    }

    pub fn check_out(&self, name: &str, commit: &str) -> Result<Side, Error> {
        self.begin(&format!("Checking out {name}"))?;
        Side::check_out(&self.commands(), self.repository("it")?, (name, commit), &self.observer)
    }

    /// `out` receives the recording.
    pub fn working_tree(&self, out: &Path) -> Result<Side, Error> {
        Side::working_tree(self.commands(), self.repository.as_ref().ok(), &self.request.folder.join(out))
    }

    /// Chooses the profiler by what a side's first run started. Of those that saw work, it takes one that can see the
    /// `changed` files, since a script may only drive the program that the change is in.
    pub fn settle_profiler(&self, ready: &Ready, changed: &[String]) -> Result<(), Error> {
        if self.request.profiler.is_some() || ecosystems::builds(&self.command) {
            return Ok(());
        }
        let for_change =
            ready.work.best_for(changed, ready.used().read.iter().filter(|it| ready.side.is_own(it)));
        match (self.program, for_change) {
            (Program::Launcher(usual), _) if self.is_undecided() => {
                self.choose(for_change.or(ready.work.busiest()).or(usual))
            }
            (Program::Known(usual), Some(other)) if other != usual => self.choose(Some(other)),
            (Program::OtherInterpreter, Some(_)) => self.choose(for_change),
            _ => Ok(()),
        }
    }

    /// How to run a side, so that it follows the plan. Without an `exit_code`, a run may end with any, but not crash.
    pub fn runs<'s>(&'s self, side: &'s Side, plan: &Plan, exit_code: Option<i32>) -> Runs<'s> {
        Runs {
            side,
            steps: side.steps.iter().filter_map(|step| step.following(plan)).collect(),
            changed: &[],
            plan: plan.clone(),
            has_benchmarks: !plan.rounds.is_empty(),
            warnings: Mutex::default(),
            exit_code,
            request: self.request,
            observer: &self.observer,
            is_compared: self.is_compared,
            is_launched: matches!(self.program, Program::Launcher(_)),
        }
    }

    /// The error is a sentence that says why there is none.
    pub fn profiler(&self) -> Result<Profiler, String> {
        match self.profiling.borrow().clone() {
            Profiling::With(profiler) => Ok(profiler),
            Profiling::Without(reason) => Err(reason),
            Profiling::Undecided => unreachable!("the profiler is settled before it is asked for"),
        }
    }

    /// Whether the user asked for no instrument at all.
    pub fn only_times(&self) -> bool {
        self.request.profiler.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(NO_PROFILER))
    }

    /// Goes on with timing alone, unless there is nothing to time or the user asked for the profiler that failed.
    pub fn give_up_profiling(&self, cause: Error) -> Result<(), Error> {
        if !self.is_compared || self.request.profiler.is_some() {
            return Err(cause);
        }
        let reason = format!("A profile would show which functions and edits hold the cost, but {cause}.");
        self.profiling.replace(Profiling::Without(reason));
        Ok(())
    }

    /// So many steps are still to come, as far as is known.
    pub fn expect(&self, steps: usize) {
        self.steps.set(self.done.get() + steps);
    }

    pub fn begin(&self, message: &str) -> Result<(), Error> {
        if self.observer.is_cancelled() || self.observer.is_interrupted() {
            return Err(Error::Cancelled);
        }
        let done = self.done.replace(self.done.get() + 1);
        self.steps.set(self.steps.get().max(done + 1));
        self.observer.step(done, self.steps.get(), message);
        Ok(())
    }

    fn choose(&self, profiler: Option<Profiler>) -> Result<(), Error> {
        let Some(profiler) = profiler else {
            let program = self.command.program_name();
            let advice = match self.is_compared {
                true => String::new(),
                false => {
                    let names = Vec::from_iter(ecosystems::profilers().map(|it| it.name())).join(", ");
                    format!(
                        "; name the program itself, time it with --against, or choose with --profiler {names}"
                    )
                }
            };
            return self.give_up_profiling(Error::Refused(format!(
                "no profiler suits what `{program}` runs{advice}"
            )));
        };
        self.suited.set(Some(profiler));
        self.profiling.replace(Profiling::With(profiler));
        profiler.check(&self.command).or_else(|cause| self.give_up_profiling(cause))
    }

    fn is_undecided(&self) -> bool {
        matches!(*self.profiling.borrow(), Profiling::Undecided)
    }

    pub fn needs_first_run(&self) -> bool {
        self.is_compared || (self.is_undecided() && self.program == Program::Launcher(None))
    }

    fn commands(&self) -> Commands {
        Commands { command: self.command.clone(), build: self.request.build.clone() }
    }
}

impl<'a> Runs<'a> {
    /// The same runs for an instrument, which may have `built` other programs.
    pub fn instrumented(
        self,
        built: Option<&[Step]>,
        changed: &'a [String],
        observer: &'a Arc<dyn Observer>,
    ) -> Self {
        let steps = built.map(|steps| steps.iter().filter_map(|step| step.following(&self.plan)).collect());
        Self { steps: steps.unwrap_or(self.steps), changed, observer, ..self }
    }

    /// Whether a harness decides by the clock how much work to do.
    pub fn chooses_rounds(&self) -> bool {
        self.steps.iter().any(Step::chooses_rounds)
    }

    pub fn run<T>(&self, turn: usize, work: impl FnOnce(&Run) -> Result<T, Error>) -> Result<T, Error> {
        self.with_run(&self.steps, turn, Output::Hidden, work)
    }

    pub fn needs_own_core(&self) -> bool {
        self.steps.iter().filter_map(|step| step.harness.as_ref()).any(|it| it.needs_own_core())
    }

    /// Runs the side with no profiler. Both runs of a pair have the same `turn`.
    pub fn time(
        &self,
        turn: usize,
        order: &Order,
        output: Output,
        companion: &mut dyn Companion,
    ) -> Result<Timed, Error> {
        self.with_run(&self.steps, turn, output, |run| timing::time(run, order, companion))
    }

    pub fn profile<T>(
        &self,
        turn: usize,
        output: Output,
        work: impl FnOnce(&Run) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(build) = &self.side.debug_build else {
            return self.with_run(&self.steps, turn, output, work);
        };
        let steps = build.steps(self.side, self.observer)?.iter().filter_map(|it| it.following(&self.plan));
        self.with_run(&Vec::from_iter(steps), turn, output, work)
    }

    fn with_run<T>(
        &self,
        steps: &[Step],
        turn: usize,
        output: Output,
        work: impl FnOnce(&Run) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { side, ref warnings, exit_code, request, observer, is_compared, is_launched, .. } = *self;
        let folder = tempfile::tempdir_in(side.scratch()).at(side.scratch())?;
        let (scratch, profile) = (folder.path(), &folder.path().join("profile"));
        let run = Run {
            request,
            side,
            steps,
            changed: self.changed,
            turn,
            exit_code,
            is_compared,
            is_launched,
            output,
            scratch,
            profile,
            warnings,
            observer,
        };
        let cases = run.cases_folder();
        let plan = serde_json::json!(self.plan).to_string();
        fs::create_dir(&cases).and_then(|()| fs::write(cases.join("plan.json"), plan)).at(&cases)?;
        work(&run)
    }
}
