//! The steps of a recording, in order.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use flameline_model::{Profile, Progress};
use flameline_workspace::recording::{BASELINE, CURRENT, DEFAULT_FOLDER, Description, RecordedRun, VERSION};

use crate::command::CommandLine;
use crate::error::At;
use crate::own_code::Sampled;
use crate::process::{Child, Output};
use crate::results::{Earlier, Results};
use crate::run::Run;
use crate::side::Side;
use crate::sources::Sources;
use crate::worktree::Repository;
use crate::{Error, Observer, Profiler, Recorded, Request};

const RUNS_TO_COMPARE: usize = 5;
/// A short program may escape the profiler once, but hardly this often.
const RUNS_TO_FIND_CODE: usize = 3;

/// Records the request's command, and replaces the output folder's sides if every run succeeds.
pub fn record(request: &Request, observer: Arc<dyn Observer>) -> Result<Recorded, Error> {
    let command = CommandLine::new(&request.command, &request.folder)?;
    let profiler = request.profiler.map_or_else(|| Profiler::for_command(&command), Ok)?;
    profiler.check(&command)?;
    let repository = Repository::find(&request.folder);
    let revision = match (&request.against, &repository) {
        (Some(name), Ok(repository)) => Some((repository, name.as_str(), repository.commit(name)?)),
        (Some(_), Err(cause)) => return Err(Error::Refused(format!("--against needs {cause}"))),
        (None, _) => None,
    };
    let out = request.out.as_deref().unwrap_or(DEFAULT_FOLDER.as_ref());
    let folders: &[&str] = if revision.is_some() { &[BASELINE, CURRENT] } else { &[CURRENT] };
    let results = Results::prepare(&request.folder, request.out.as_deref(), folders)?;

    let runs = request.runs.map_or(if revision.is_some() { RUNS_TO_COMPARE } else { 1 }, usize::from);
    let steps =
        usize::from(revision.is_some()) + folders.len() * (usize::from(request.build.is_some()) + runs);
    let recorder = Recorder { request, profiler, observer, steps: steps.into(), done: 0.into() };
    let current = Side::working_tree(&command, repository.as_ref().ok(), &request.folder.join(out))?;
    let mut sides = Vec::new();
    if let Some((repository, name, commit)) = revision {
        recorder.begin(&format!("Checking out {name}"))?;
        sides.push(Side::check_out(&command, repository, (name, &commit), &recorder.observer)?);
    }
    sides.push(current);
    recorder.each(&sides, |at| recorder.build(&sides[at], folders[at]))?;

    let started = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let new_take = |(side, folder): (_, &&'static str)| Take::new(side, folder, &command, profiler, &started);
    let mut takes: Vec<_> = sides.iter().zip(folders).map(new_take).collect();
    // In turns, so that a machine which speeds up or slows down does so for both sides.
    for turn in 0..runs {
        let taken =
            recorder.each(&sides, |at| recorder.run(&mut takes[at], (turn, runs), at, &sides, &results));
        if sides.len() == 1 && recorder.observer.is_interrupted() && !recorder.observer.is_cancelled() {
            // The run may have been ended before it could leave a profile.
            if takes[0].description.runs.is_empty() {
                taken?;
            }
            break;
        }
        taken?;
        if turn + 1 == runs.min(RUNS_TO_FIND_CODE) {
            takes.iter().try_for_each(|take| recorder.require_own_code(take, repository.as_ref().ok()))?;
        }
    }
    for Take { folder, description, sources, .. } in &mut takes {
        description.source = sources.state.clone();
        results.describe(folder, description, &sources.copies)?;
    }
    let is_interrupted = recorder.observer.is_interrupted();
    if recorder.observer.is_cancelled() || (is_interrupted && sides.len() > 1) {
        return Err(Error::Cancelled);
    }
    if let Some(place) = results.publish(if is_interrupted { Earlier::SetAside } else { Earlier::Removed })? {
        let place = place.strip_prefix(&request.folder).unwrap_or(&place);
        recorder.observer.note(&format!("what was there before is now in {}", place.display()));
    }
    Ok(Recorded {
        baseline: request.against.as_ref().map(|_| out.join(BASELINE)),
        current: out.join(CURRENT),
        runs: takes[0].description.runs.len(),
    })
}

struct Recorder<'a> {
    request: &'a Request,
    profiler: Profiler,
    observer: Arc<dyn Observer>,
    steps: Cell<usize>,
    done: Cell<usize>,
}

/// The runs of one side, so far.
struct Take<'a> {
    side: &'a Side,
    folder: &'static str,
    description: Description,
    sources: Sources,
    sampled: Sampled,
}

impl<'a> Take<'a> {
    fn new(
        side: &'a Side,
        folder: &'static str,
        typed: &CommandLine,
        profiler: Profiler,
        started: &str,
    ) -> Self {
        let description = Description {
            version: VERSION,
            started: started.to_owned(),
            name: side.name.clone(),
            command: typed.words.clone(),
            profiler: profiler.to_string(),
            source: side.sources.state.clone(),
            runs: Vec::new(),
            folder: Default::default(),
        };
        Self { side, folder, description, sources: side.sources.clone(), sampled: Sampled::default() }
    }
}

impl Recorder<'_> {
    /// Takes a step on each side. The checkout is blamed for a failure only if the working tree does not fail too.
    fn each(&self, sides: &[Side], mut step: impl FnMut(usize) -> Result<(), Error>) -> Result<(), Error> {
        for (at, side) in sides.iter().enumerate() {
            match step(at) {
                Err(cause @ (Error::Failed { .. } | Error::NoProgram(_))) if side.worktree.is_some() => {
                    (at + 1..sides.len()).try_for_each(&mut step)?;
                    return Err(Error::InBaseline { revision: side.name.clone(), cause: Box::new(cause) });
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn build(&self, side: &Side, folder: &str) -> Result<(), Error> {
        let Some(build) = &self.request.build else { return Ok(()) };
        self.begin(&format!("Building the {folder} side"))?;
        Child::spawn(side.command.shell(build), Output::Shown, &self.observer)?.wait()?.require_success(build)
    }

    fn run(
        &self,
        take: &mut Take,
        (turn, runs): (usize, usize),
        at: usize,
        sides: &[Side],
        results: &Results,
    ) -> Result<(), Error> {
        let (side, folder, profiler) = (take.side, take.folder, self.profiler);
        self.begin(&format!("Recording the {folder} side with {profiler}, run {} of {runs}", turn + 1))?;
        let scratch = tempfile::tempdir_in(side.scratch()).at(side.scratch())?;
        let file = format!("run-{}.{}", turn + 1, profiler.extension());
        let (written, kept) = (side.scratch().join(&file), results.staged(folder).join(&file));
        let (request, observer) = (self.request, &self.observer);
        let times = profiler.record(&Run {
            request,
            side,
            turn,
            scratch: scratch.path(),
            profile: &written,
            observer,
        })?;

        take.sampled.add(&read(&written, profiler)?);
        let others = sides.iter().map(|other| &other.root).chain([&side.sources.state.root]);
        for other in others.filter(|root| **root != side.root) {
            take.sampled.require_none_of(other, side)?;
        }
        take.sampled.within(&side.root).for_each(|file| take.sources.note_sampled(file));
        profiler.keep(&written, &kept, [&side.root, &side.sources.state.root])?;
        fs::remove_file(&written).at(&written)?;
        let bytes = fs::metadata(&kept).at(&kept)?.len();
        let (order, is_interrupted) = (turn * sides.len() + at, observer.is_interrupted());
        take.description.runs.push(RecordedRun { file, bytes, turn, order, is_interrupted, times });
        Ok(())
    }

    /// Alone, a profile of other people's code may be what the user wants.
    fn require_own_code(&self, take: &Take, repository: Option<&Repository>) -> Result<(), Error> {
        let Some(repository) = repository else { return Ok(()) };
        if take.sampled.has_code_of(take.side, || repository.files().unwrap_or_default()) {
            return Ok(());
        }
        let error = Error::NoOwnCode { side: take.side.name.clone(), profiler: self.profiler };
        if self.request.against.is_some() {
            return Err(error);
        }
        self.observer.note(&error.to_string());
        Ok(())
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

/// A full disk cuts a file short, and most profilers do not say so.
fn read(path: &Path, profiler: Profiler) -> Result<Profile, Error> {
    let read = flameline_formats::read(File::open(path).at(path)?, &Default::default(), &Progress::default());
    read.map(|profiles| profiles.current).map_err(|cause| Error::unreadable(profiler, cause))
}
