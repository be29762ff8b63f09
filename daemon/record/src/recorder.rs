//! The steps of a recording, in order.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use flameline_workspace::recording::{BASELINE, CURRENT, DEFAULT_FOLDER};

use crate::command::CommandLine;
use crate::dependencies::Packages;
use crate::error::At;
use crate::process::{Child, Output};
use crate::profilers::{self, Binaries, Program, Trial};
use crate::results::{Earlier, Results};
use crate::run::Run;
use crate::side::Side;
use crate::take::Take;
use crate::worktree::Repository;
use crate::{Compare, Error, Observer, Profiler, Recorded, Request, builds, settle};

const RUNS_TO_COMPARE: usize = 5;
/// A short program may escape the profiler once, but hardly this often.
const RUNS_TO_FIND_CODE: usize = 3;

/// Records the request's command, and replaces the output folder's sides if every run succeeds.
pub fn record(request: &Request, observer: Arc<dyn Observer>, compare: &Compare) -> Result<Recorded, Error> {
    Recorder::new(request, observer, compare)?.with_packages(Recorder::record)
}

pub(crate) struct Recorder<'a> {
    pub request: &'a Request,
    pub observer: Arc<dyn Observer>,
    pub compare: &'a Compare<'a>,
    command: CommandLine,
    program: Program,
    /// Behind a launcher, it is unknown until that has run.
    profiler: Cell<Option<Profiler>>,
    /// The error says what is missing.
    repository: Result<Repository, String>,
    packages: Cell<Packages>,
    has_linked_packages: Cell<bool>,
    binaries: RefCell<Binaries>,
    steps: Cell<usize>,
    done: Cell<usize>,
}

/// The runs of sides that take turns.
pub(crate) struct Takes<'a> {
    takes: Vec<Take<'a>>,
    pub results: Results,
}

impl<'a> Recorder<'a> {
    pub fn new(
        request: &'a Request,
        observer: Arc<dyn Observer>,
        compare: &'a Compare,
    ) -> Result<Self, Error> {
        let command = CommandLine::new(&request.command, &request.folder)?;
        if !command.words[0].contains(['/', '\\']) {
            command.program()?;
        }
        let program = Program::of(&command);
        let profiler = match (request.profiler, program) {
            (Some(profiler), _) | (_, Program::Direct(profiler) | Program::Tool(profiler)) => Some(profiler),
            (_, Program::Launcher(_)) => None,
            (_, Program::OtherInterpreter) => return Err(no_profiler(&command)),
        };
        profiler.map_or(Ok(()), |profiler| profiler.check(&command))?;
        Ok(Self {
            request,
            observer,
            compare,
            command,
            program,
            profiler: profiler.into(),
            repository: Repository::find(&request.folder).map_err(|cause| cause.to_string()),
            // A build may write into the packages.
            packages: if request.build.is_some() { Packages::Copied } else { Packages::Linked }.into(),
            has_linked_packages: false.into(),
            binaries: RefCell::default(),
            steps: 0.into(),
            done: 0.into(),
        })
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

    fn record(&self) -> Result<Recorded, Error> {
        let request = self.request;
        let commit = |name| self.repository("--against")?.commit(name);
        let revision =
            request.against.as_deref().map(|name| commit(name).map(|it| (name, it))).transpose()?;
        let out = request.out.as_deref().unwrap_or(DEFAULT_FOLDER.as_ref());
        let is_compared = revision.is_some();
        let results =
            Results::prepare(&request.folder, request.out.as_deref(), folders(1 + usize::from(is_compared)))?;
        let runs = request.runs.map_or(if is_compared { self.fewest_runs() } else { 1 }, usize::from);
        let steps_a_side = self.steps_to_prepare(is_compared) + runs;
        self.expect(if is_compared { 1 + 2 * steps_a_side } else { steps_a_side });

        let current =
            Side::working_tree(&self.command, self.repository.as_ref().ok(), &request.folder.join(out))?;
        let baseline = revision.map(|(name, commit)| self.check_out(name, &commit)).transpose()?;
        let mut sides: Vec<_> = baseline.into_iter().chain([current]).collect();
        self.prepare(&mut sides, is_compared)?;
        let mut takes = self.start(&Vec::from_iter(&sides), results);
        let start = Instant::now();
        match self.add_runs(&mut takes, runs) {
            // The last run may have been ended before it could leave a profile.
            Err(_) if !is_compared && self.observer.is_interrupted() && takes.runs() > 0 => {
                takes.describe()?
            }
            outcome => outcome?,
        }
        if is_compared && request.runs.is_none() {
            match self.settle(&mut takes, start.elapsed(), settle::is_decided) {
                // The runs are good even if an option is not. They are kept, and the report says what is wrong.
                Ok(_) | Err(Error::Compare(_)) => {}
                Err(error) => return Err(error),
            }
        }

        let (runs, is_interrupted) = (takes.runs(), self.observer.is_interrupted());
        if self.observer.is_cancelled() || (is_interrupted && is_compared) {
            return Err(Error::Cancelled);
        }
        if !is_compared {
            takes.takes[0].warnings.borrow().iter().for_each(|warning| self.observer.note(warning));
        }
        if let Some(place) =
            takes.results.publish(if is_interrupted { Earlier::SetAside } else { Earlier::Removed })?
        {
            let place = place.strip_prefix(&request.folder).unwrap_or(&place);
            self.observer.note(&format!("what was there before is now in {}", place.display()));
        }
        Ok(Recorded { baseline: is_compared.then(|| out.join(BASELINE)), current: out.join(CURRENT), runs })
    }

    /// `what` needs it.
    pub fn repository(&self, what: &str) -> Result<&Repository, Error> {
        self.repository.as_ref().map_err(|missing| Error::Refused(format!("{what} needs {missing}")))
    }

    /// Of each side of a comparison.
    pub fn fewest_runs(&self) -> usize {
        if self.profiler.get() == Some(Profiler::Callgrind) { 1 } else { RUNS_TO_COMPARE }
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

    pub fn steps_to_prepare(&self, is_compared: bool) -> usize {
        usize::from(self.request.build.is_some() || builds::builds(&self.command))
            + usize::from(self.needs_trial(is_compared))
    }

    /// Builds each side, and settles the profiler.
    pub fn prepare(&self, sides: &mut [Side], is_compared: bool) -> Result<(), Error> {
        let names = names(sides.iter());
        in_turn(&names, |at| self.build(&mut sides[at], is_compared))?;
        let mut busiest = None;
        if self.needs_trial(is_compared) {
            in_turn(&names, |at| self.try_out(&sides[at], is_compared).map(|found| busiest = found))?;
        }
        if let (None, Program::Launcher(usual)) = (self.profiler.get(), self.program) {
            let profiler = busiest.or(usual).ok_or_else(|| no_profiler(&self.command))?;
            profiler.check(&self.command)?;
            self.profiler.set(Some(profiler));
        }
        Ok(())
    }

    /// A first run fills a tool's caches and lets it build, and shows what a launcher starts.
    fn needs_trial(&self, is_compared: bool) -> bool {
        match self.program {
            Program::Launcher(None) if self.profiler.get().is_none() => true,
            Program::Launcher(_) | Program::Tool(_) => is_compared,
            Program::Direct(_) | Program::OtherInterpreter => false,
        }
    }

    fn build(&self, side: &mut Side, is_compared: bool) -> Result<(), Error> {
        if self.request.build.is_some() || builds::builds(&self.command) {
            self.begin(&format!("Building {}", side.title()))?;
        }
        if let Some(build) = &self.request.build {
            Child::spawn(side.command.shell(build), Output::Shown, &self.observer)?
                .wait()?
                .require_success(build)?;
        }
        side.steps = builds::plan(side, is_compared, &self.observer)?;
        Ok(())
    }

    /// Gives the profiler that suits what it ran.
    fn try_out(&self, side: &Side, is_compared: bool) -> Result<Option<Profiler>, Error> {
        self.begin(&format!("Trying the command in {}", side.title()))?;
        let (steps, _) = builds::same_work(&[side]);
        let mut trial = Trial::new(&side.root, !is_compared);
        self.with_run(side, (&steps[0], 0), &RefCell::default(), is_compared, |run| {
            run.each_step(|step| {
                let mut command = step.whole()?;
                profilers::hook_python(&mut command, run, true)?;
                run.finish(command, &mut trial)
            })
        })?;
        Ok(trial.busiest())
    }

    /// The sides have been prepared. The baseline is first.
    pub fn start<'s>(&self, sides: &[&'s Side], results: Results) -> Takes<'s> {
        let started = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let (steps, left_out) = builds::same_work(sides);
        let take = |((side, steps), folder): ((&&'s Side, _), &&'static str)| {
            Take::new(side, folder, steps, self.profiler(), &started)
        };
        let mut takes: Vec<_> = sides.iter().zip(steps).zip(folders(sides.len())).map(take).collect();
        let warnings = takes[0].warnings.get_mut();
        if !left_out.is_empty() {
            warnings
                .insert(format!("benchmarks that only one side has are left out: {}", left_out.join(", ")));
        }
        if let ([baseline, current], None) = (sides, &self.request.build) {
            warnings.extend(crate::dependencies::shared_despite_change(baseline, current));
        }
        Takes { takes, results }
    }

    /// Records until each side has `runs`. They take turns, so that a machine which slows down does so for both.
    pub fn add_runs(&self, all: &mut Takes, runs: usize) -> Result<(), Error> {
        let sides: Vec<_> = all.takes.iter().map(|take| take.side).collect();
        for turn in all.runs()..runs {
            in_turn(&names(sides.iter().copied()), |at| {
                let (take, profiler) = (&mut all.takes[at], self.profiler());
                self.begin(&format!(
                    "Recording {} with {profiler}, run {} of {runs}",
                    take.side.title(),
                    turn + 1
                ))?;
                let (side, steps, warnings) = (take.side, take.steps.clone(), RefCell::default());
                self.with_run(side, (&steps, turn), &warnings, sides.len() > 1, |run| {
                    let times = profiler.record(run)?;
                    take.warnings.get_mut().extend(warnings.take());
                    take.add(run.profile, (times, self.observer.is_interrupted()), &sides, &all.results)
                })
            })?;
            if turn + 1 == runs.min(RUNS_TO_FIND_CODE) {
                all.takes.iter().try_for_each(|take| self.require_own_code(take, sides.len() > 1))?;
            }
        }
        all.describe()
    }

    fn with_run<T>(
        &self,
        side: &Side,
        (steps, turn): (&[CommandLine], usize),
        warnings: &RefCell<std::collections::BTreeSet<String>>,
        is_compared: bool,
        work: impl FnOnce(&Run) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let folder = tempfile::tempdir_in(side.scratch()).at(side.scratch())?;
        let (scratch, profile) = (folder.path(), &folder.path().join("profile"));
        let is_launched = matches!(self.program, Program::Launcher(_));
        let (request, observer, binaries) = (self.request, &self.observer, &self.binaries);
        work(&Run {
            request,
            side,
            steps,
            turn,
            is_compared,
            is_launched,
            scratch,
            profile,
            warnings,
            binaries,
            observer,
        })
    }

    /// Alone, a profile of other people's code may be what the user wants.
    fn require_own_code(&self, take: &Take, is_compared: bool) -> Result<(), Error> {
        let error = Error::NoOwnCode { side: take.side.title(), profiler: self.profiler() };
        match self.repository.is_err() || take.sampled.has_code_of(take.side) {
            false if is_compared => return Err(error),
            false => self.observer.note(&error.to_string()),
            true => {}
        }
        Ok(())
    }

    fn profiler(&self) -> Profiler {
        self.profiler.get().expect("preparing a side settles the profiler")
    }

    /// So many steps are still to come, as far as is known.
    pub fn expect(&self, steps: usize) {
        self.steps.set(self.done.get() + steps);
    }

    fn begin(&self, message: &str) -> Result<(), Error> {
        if self.observer.is_cancelled() || self.observer.is_interrupted() {
            return Err(Error::Cancelled);
        }
        let done = self.done.replace(self.done.get() + 1);
        self.steps.set(self.steps.get().max(done + 1));
        self.observer.step(done, self.steps.get(), message);
        Ok(())
    }
}

impl Takes<'_> {
    /// Of each side.
    pub fn runs(&self) -> usize {
        self.takes[0].runs()
    }

    fn describe(&mut self) -> Result<(), Error> {
        self.takes.iter_mut().try_for_each(|take| take.describe(&self.results))
    }
}

pub(crate) fn folders(sides: usize) -> &'static [&'static str] {
    &[BASELINE, CURRENT][2 - sides..]
}

/// The revision of each side that is a checkout.
fn names<'s>(sides: impl Iterator<Item = &'s Side>) -> Vec<Option<String>> {
    sides.map(|side| side.worktree.as_ref().map(|_| side.name.clone())).collect()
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

fn no_profiler(command: &CommandLine) -> Error {
    Error::Refused(format!(
        "cannot tell which profiler suits what `{}` runs; name the program itself, or choose with --profiler {}",
        command.program_name(),
        Profiler::ALL.map(Profiler::name).join(", ")
    ))
}
