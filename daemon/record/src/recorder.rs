//! Makes each side ready to be measured: checked out, built, and run once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use crate::collector::Profiler;
use crate::command::CommandLine;
use crate::dependencies::Packages;
use crate::ecosystems::{self, NO_PROFILER, Program};
use crate::error::{At, Error};
use crate::footprint::Footprint;
use crate::process::{Child, Output};
use crate::request::{Compare, Observer, Request};
use crate::run::{Companion, Run};
use crate::side::Side;
use crate::steps::same_work;
use crate::timing::{self, Order, Timed};
use crate::trial::Trial;
use crate::worktree::Repository;

pub(crate) struct Recorder<'a> {
    pub request: &'a Request,
    pub observer: Arc<dyn Observer>,
    pub compare: &'a Compare<'a>,
    pub command: CommandLine,
    program: Program,
    is_compared: bool,
    profiling: RefCell<Profiling>,
    /// The error says what is missing.
    pub repository: Result<Repository, String>,
    packages: Cell<Packages>,
    has_linked_packages: Cell<bool>,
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

/// A side that has been built and, if it is compared, run once.
pub(crate) struct Ready {
    pub side: Side,
    pub first_run: Option<Timed>,
}

impl Ready {
    /// What its first run touched, where the system tells.
    pub fn footprint(&self) -> Option<&Footprint> {
        self.first_run.as_ref()?.footprint.as_ref()
    }
}

/// What the runs of one side have in common. It can be sent to another thread.
pub(crate) struct Runs<'a> {
    pub side: &'a Side,
    pub steps: Vec<CommandLine>,
    /// What whoever opens the recording should know.
    pub warnings: Mutex<BTreeSet<String>>,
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
            repository: Repository::find(&request.folder).map_err(|cause| cause.to_string()),
            // A build may write into the packages.
            packages: if request.build.is_some() { Packages::Copied } else { Packages::Linked }.into(),
            has_linked_packages: false.into(),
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

    /// A linked package that requires one of the repository's own finds the working tree's. Copies do not.
    pub fn with_packages<T>(&self, work: impl Fn(&Self) -> Result<T, Error>) -> Result<T, Error> {
        match work(self) {
            Err(Error::OtherSide { .. }) if self.has_linked_packages.get() => {
                self.observer
                    .note("a package leads into the working tree; starting again with copies of them all");
                self.packages.set(Packages::Copied);
                work(self)
            }
            outcome => outcome,
        }
    }

    /// `what` needs it.
    pub fn repository(&self, what: &str) -> Result<&Repository, Error> {
        self.repository.as_ref().map_err(|missing| Error::Refused(format!("{what} needs {missing}")))
    }

    pub fn check_out(&self, name: &str, commit: &str) -> Result<Side, Error> {
        self.begin(&format!("Checking out {name}"))?;
        let side = Side::check_out(
            &self.command,
            self.repository("it")?,
            (name, commit),
            self.packages.get(),
            &self.observer,
        )?;
        let has_packages = side.command.folder.ancestors().any(|folder| folder.join("node_modules").exists());
        self.has_linked_packages.set(has_packages && self.packages.get() == Packages::Linked);
        Ok(side)
    }

    pub fn steps_to_prepare(&self) -> usize {
        usize::from(self.builds()) + usize::from(self.needs_first_run())
    }

    /// Builds each side, runs it once if need be, and settles the profiler.
    pub fn prepare<const N: usize>(&self, mut sides: [Side; N]) -> Result<[Ready; N], Error> {
        let names = sides.each_ref().map(|side| side.worktree.as_ref().map(|_| side.name.clone()));
        in_turn(&names, |at| self.build(&mut sides[at]))?;
        let (mut ready, mut busiest) = (sides.map(|side| Ready { side, first_run: None }), None);
        if self.needs_first_run() {
            let all = self.runs(&ready.each_ref().map(|it| &it.side)).0;
            let mut first_runs = Vec::new();
            in_turn(&names, |at| {
                self.begin(&format!("Trying the command in {}", all[at].side.title()))?;
                let mut trial = Trial::new(&all[at].side.root, !self.is_compared);
                let order = Order { is_traced: self.is_compared, ..Order::default() };
                first_runs.push(all[at].time(0, &order, Output::Shown, &mut trial)?);
                busiest = trial.busiest();
                Ok(())
            })?;
            ready.iter_mut().zip(first_runs).for_each(|(it, run)| it.first_run = Some(run));
        }
        if let (true, Program::Launcher(usual)) = (self.is_undecided(), self.program) {
            self.choose(busiest.or(usual))?;
        }
        Ok(ready)
    }

    /// How to run each of the sides, so that they do the same work. Also gives the benchmarks that are left out.
    pub fn runs<'s>(&'s self, sides: &[&'s Side]) -> (Vec<Runs<'s>>, Vec<String>) {
        let (steps, left_out) = same_work(&Vec::from_iter(sides.iter().map(|side| &side.steps[..])));
        let runs = |(&side, steps)| Runs {
            side,
            steps,
            warnings: Mutex::default(),
            request: self.request,
            observer: &self.observer,
            is_compared: self.is_compared,
            is_launched: matches!(self.program, Program::Launcher(_)),
        };
        (sides.iter().zip(steps).map(runs).collect(), left_out)
    }

    /// The error is a sentence that says why there is none.
    pub fn profiler(&self) -> Result<Profiler, String> {
        match self.profiling.borrow().clone() {
            Profiling::With(profiler) => Ok(profiler),
            Profiling::Without(reason) => Err(reason),
            Profiling::Undecided => unreachable!("preparing a side settles the profiler"),
        }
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
        self.profiling.replace(Profiling::With(profiler));
        profiler.check(&self.command).or_else(|cause| self.give_up_profiling(cause))
    }

    fn is_undecided(&self) -> bool {
        matches!(*self.profiling.borrow(), Profiling::Undecided)
    }

    /// A first run fills a tool's caches, and shows what the command starts and touches.
    fn needs_first_run(&self) -> bool {
        self.is_compared || (self.is_undecided() && self.program == Program::Launcher(None))
    }

    fn builds(&self) -> bool {
        self.request.build.is_some() || ecosystems::builds(&self.command)
    }

    fn build(&self, side: &mut Side) -> Result<(), Error> {
        if self.builds() {
            self.begin(&format!("Building {}", side.title()))?;
        }
        if let Some(build) = &self.request.build {
            Child::spawn(side.command.shell(build), Output::Shown, &self.observer)?
                .wait()?
                .require_success(build)?;
        }
        side.steps = ecosystems::steps(side, self.is_compared, &self.observer)?;
        Ok(())
    }
}

impl Runs<'_> {
    /// Runs the side with no profiler. Both runs of a pair have the same `turn`.
    pub fn time(
        &self,
        turn: usize,
        order: &Order,
        output: Output,
        companion: &mut dyn Companion,
    ) -> Result<Timed, Error> {
        self.with_run(turn, output, |run| timing::time(run, order, companion))
    }

    pub fn with_run<T>(
        &self,
        turn: usize,
        output: Output,
        work: impl FnOnce(&Run) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { side, ref steps, ref warnings, request, observer, is_compared, is_launched } = *self;
        let folder = tempfile::tempdir_in(side.scratch()).at(side.scratch())?;
        let (scratch, profile) = (folder.path(), &folder.path().join("profile"));
        work(&Run {
            request,
            side,
            steps,
            turn,
            is_compared,
            is_launched,
            output,
            scratch,
            profile,
            warnings,
            observer,
        })
    }
}

/// Takes a step on each side. A checkout is blamed for a failure only if the working tree does not fail too.
fn in_turn(
    revisions: &[Option<String>],
    mut step: impl FnMut(usize) -> Result<(), Error>,
) -> Result<(), Error> {
    for (at, revision) in revisions.iter().enumerate() {
        match (step(at), revision) {
            (Err(cause @ (Error::Failed { .. } | Error::NoProgram(_))), Some(revision)) => {
                revisions.iter().position(Option::is_none).map_or(Ok(()), step)?;
                return Err(Error::InCheckout { revision: revision.clone(), cause: Box::new(cause) });
            }
            (outcome, _) => outcome?,
        }
    }
    Ok(())
}
