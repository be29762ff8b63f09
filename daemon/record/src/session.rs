//! The steps of a recording, in order.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Output};
use crate::profilers::Run;
use crate::results::Results;
use crate::worktree::{Repository, Worktree};
use crate::{Error, Observer, Profiler, Recorded, Request, dependencies};

const BASELINE: &str = "baseline";
const CURRENT: &str = "current";

/// Records the request's command, and replaces the output folder's sides if every run succeeds.
pub fn record(request: &Request, observer: Arc<dyn Observer>) -> Result<Recorded, Error> {
    let command = CommandLine::new(&request.command, &request.folder)?;
    let profiler = request.profiler.map_or_else(|| Profiler::for_command(&command), Ok)?;
    profiler.check(&command)?;
    let revision = request.against.as_deref();
    let repository = revision.map(|revision| Repository::find(&request.folder, revision)).transpose()?;

    let names: &[&str] = if revision.is_some() { &[BASELINE, CURRENT] } else { &[CURRENT] };
    let results = Results::prepare(&request.folder.join(&request.out), names)?;
    let temporary = tempfile::Builder::new().prefix("flameline-").tempdir().at(std::env::temp_dir())?;
    let scratch = dunce::canonicalize(temporary.path()).at(temporary.path())?;

    let steps_a_side = usize::from(request.build.is_some()) + request.runs.get();
    let steps = usize::from(revision.is_some()) + names.len() * steps_a_side;
    let session = Session { request, profiler, observer, scratch: &scratch, steps, done: Cell::new(0) };
    let baseline = repository.zip(revision).map(|(found, name)| session.check_out(found, name, &command));
    let current = Side { name: CURRENT, command, checkout: None, may_cache: false };
    let sides: Vec<Side> = baseline.transpose()?.into_iter().chain([current]).collect();

    for side in &sides {
        session.build(side).map_err(|error| side.blame(error))?;
    }
    session.warn_of_one_binary(&sides);
    // Interleaved, so that a machine which speeds up or slows down does so for both sides.
    for run in 1..=request.runs.get() {
        for side in &sides {
            session.run(side, run, &results).map_err(|error| side.blame(error))?;
        }
    }
    results.publish()?;
    Ok(Recorded {
        baseline: revision.map(|_| request.out.join(BASELINE)),
        current: request.out.join(CURRENT),
    })
}

struct Session<'a> {
    request: &'a Request,
    profiler: Profiler,
    observer: Arc<dyn Observer>,
    scratch: &'a Path,
    steps: usize,
    done: Cell<usize>,
}

struct Side {
    name: &'static str,
    command: CommandLine,
    /// The baseline's worktree, and its revision as the user wrote it.
    checkout: Option<(Worktree, String)>,
    may_cache: bool,
}

impl Session<'_> {
    fn check_out(
        &self,
        repository: Repository,
        revision: &str,
        command: &CommandLine,
    ) -> Result<Side, Error> {
        self.begin(&format!("Checking out {revision}"))?;
        let worktree = repository.check_out(self.scratch, &self.observer)?;
        let moved = dependencies::for_baseline(command, &worktree);
        fs::create_dir_all(&moved.folder).at(&moved.folder)?;
        dependencies::copy_node_modules(&worktree, &*self.observer)?;
        dependencies::copy_named_files(command, &worktree, &*self.observer)?;
        let may_cache = dependencies::has_bytecode(&worktree)?;
        Ok(Side {
            name: BASELINE,
            command: moved,
            checkout: Some((worktree, revision.to_owned())),
            may_cache,
        })
    }

    /// As when both sides build into one folder outside the tree.
    fn warn_of_one_binary(&self, sides: &[Side]) {
        let binary = |side: &Side| dunce::canonicalize(side.command.program().ok()?).ok();
        if let (Profiler::Perf, [baseline, current]) = (self.profiler, sides)
            && let Some(shared) = binary(baseline).filter(|path| Some(path) == binary(current).as_ref())
        {
            self.observer.note(&format!(
                "both sides run the same program, {}; to compare two builds, let --build write it inside the \
                 repository",
                shared.display()
            ));
        }
    }

    fn build(&self, side: &Side) -> Result<(), Error> {
        let Some(build) = &self.request.build else { return Ok(()) };
        self.begin(&format!("Building the {} side", side.name))?;
        Child::spawn(side.command.shell(build), Output::Shown, &self.observer)?.wait()?.require_success(build)
    }

    fn run(&self, side: &Side, run: usize, results: &Results) -> Result<(), Error> {
        let runs = self.request.runs.get();
        self.begin(&format!("Recording the {} side with {}, run {run} of {runs}", side.name, self.profiler))?;
        let profile = results.path(side.name, run, runs, self.profiler.extension());
        let scratch = tempfile::tempdir_in(self.scratch).at(self.scratch)?;
        self.profiler.record(&Run {
            command: &side.command,
            may_cache: side.may_cache,
            scratch: scratch.path(),
            profile: &profile,
            observer: &self.observer,
        })?;
        match &side.checkout {
            Some((worktree, _)) if run == 1 => dependencies::require_own_code(&profile, worktree),
            _ => Ok(()),
        }
    }

    fn begin(&self, message: &str) -> Result<(), Error> {
        if self.observer.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.observer.step(self.done.replace(self.done.get() + 1), self.steps, message);
        Ok(())
    }
}

impl Side {
    /// A command that fails in the checkout most often lacks a file that is not committed.
    fn blame(&self, error: Error) -> Error {
        match (&self.checkout, error) {
            (Some((_, revision)), cause @ (Error::Failed { .. } | Error::NoProgram(_))) => {
                Error::InBaseline { revision: revision.clone(), cause: Box::new(cause) }
            }
            (_, error) => error,
        }
    }
}
