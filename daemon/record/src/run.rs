//! One run of one side: the program's life from its start to its end, and what that took.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use flameline_store::recording::Times;

use crate::activity::{self, Activity};
use crate::ending::chosen_code;
use crate::process::{Child, Ending, Exit, Output, POLL, WHOLE_OUTPUT, milliseconds};
use crate::scaffolding::is_scaffolding;
use crate::side::Side;
use crate::steps::Step;
use crate::{Error, Observer, Request};

/// How long a program may take to write its profile once it is asked to end.
const PATIENCE: Duration = Duration::from_secs(20);
/// A program that has listened nowhere gets its load after it has been idle for this long.
const IDLE_UNTIL_LOAD: Duration = Duration::from_secs(3);

pub(crate) struct Run<'a> {
    pub request: &'a Request,
    pub side: &'a Side,
    /// The programs to run, one after the other.
    pub steps: &'a [Step],
    /// The files that differ between the sides, from the root. Only an instrument's run has them.
    pub changed: &'a [String],
    /// From 0.
    pub turn: usize,
    /// What it may end with, beside 0. `None` takes any code, but no crash.
    pub exit_code: Option<i32>,
    pub is_compared: bool,
    /// Whether the command only leads to the program.
    pub is_launched: bool,
    /// Whether the user sees what the command and its load write.
    pub output: Output,
    pub warnings: &'a Mutex<BTreeSet<String>>,
    /// An empty folder, removed after the run.
    pub scratch: &'a Path,
    /// The file to write.
    pub profile: &'a Path,
    pub observer: &'a Arc<dyn Observer>,
}

/// What a profiler or a meter does while the program runs.
pub(crate) trait Companion {
    /// Called many times a second. Gives whether the program is being held, which is no waiting of its own.
    fn attend(&mut self, _program: &Child) -> Result<bool, Error> {
        Ok(false)
    }

    /// Called before the first step of a timed run, and after each one.
    fn between_steps(&mut self) {}

    /// A server's load has been started as this process.
    fn load_started(&mut self, _process: u32) {}

    /// The program is about to be ended from outside.
    fn before_ending(&mut self) {}

    /// Whether to end it now.
    fn has_seen_enough(&self) -> bool {
        false
    }
}

impl Companion for () {}

pub(crate) struct Finished {
    pub times: Times,
    pub exit: Exit,
    /// The wall time of a server's load, and its CPU time.
    pub load: Option<(Duration, Option<Duration>)>,
    /// We ended it, so its exit status says nothing.
    was_ended: bool,
}

impl Finished {
    /// How it failed, if it did.
    pub fn failure(&self) -> Option<&Exit> {
        (!self.was_ended && !self.exit.status.success()).then_some(&self.exit)
    }
}

impl Run<'_> {
    /// The time between samples, near `usual`.
    pub fn interval(&self, usual: Duration) -> Duration {
        usual.mul_f64(self.spacing())
    }

    /// A factor near 1 for the distance between samples. A loop whose round is as long as that distance gets the wrong
    /// weight, so it differs from turn to turn.
    pub fn spacing(&self) -> f64 {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        0.85 + 0.3 * (0.51 + GOLDEN * self.turn as f64).fract()
    }

    /// Where plug-ins find the plan, and report their cases.
    pub fn cases_folder(&self) -> PathBuf {
        self.scratch.join("cases")
    }

    /// The side's own copies of the [changed](Self::changed) files, by their real paths.
    pub fn changed_files(&self) -> impl Iterator<Item = PathBuf> {
        self.changed.iter().filter_map(|path| dunce::canonicalize(self.side.root.join(path)).ok())
    }

    /// Something that whoever opens the recording should know.
    pub fn warn(&self, message: &str) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_owned());
    }

    /// Whether a program's work is to be left out, as a compiler's is under `make`.
    pub fn is_scaffolding(&self, program: &Path) -> bool {
        self.is_launched && !self.side.holds(program) && is_scaffolding(program)
    }

    /// Gives the sum of the steps' times.
    pub fn each_step(&self, mut take: impl FnMut(&Step) -> Result<Times, Error>) -> Result<Times, Error> {
        let mut sum = Times { wall_ms: 0.0, cpu_ms: Some(0.0), profiled_cpu_ms: None, waiting_ms: Some(0.0) };
        for step in self.steps {
            let (times, add) = (take(step)?, |sum: Option<f64>, more: Option<f64>| Some(sum? + more?));
            sum.wall_ms += times.wall_ms;
            (sum.cpu_ms, sum.waiting_ms) =
                (add(sum.cpu_ms, times.cpu_ms), add(sum.waiting_ms, times.waiting_ms));
            if self.observer.is_interrupted() {
                break;
            }
        }
        Ok(sum)
    }

    /// Runs the user's command, dressed for a profiler, to its usual end.
    pub fn finish(&self, command: Command, companion: &mut dyn Companion) -> Result<Times, Error> {
        self.require_success(self.watch(command, companion)?)
    }

    pub fn require_success(&self, finished: Finished) -> Result<Times, Error> {
        let is_usual = |exit: &Exit| {
            chosen_code(exit).is_some_and(|code| self.exit_code.is_none_or(|usual| usual == code))
        };
        finished
            .failure()
            .filter(|exit| !is_usual(exit))
            .map_or(Ok(()), |exit| exit.require_success(self.side.typed.text()))?;
        Ok(finished.times)
    }

    /// Runs it until it ends, or its time is up, or its load has ended, or the user interrupts it.
    pub fn watch(&self, mut command: Command, companion: &mut dyn Companion) -> Result<Finished, Error> {
        if self.is_compared {
            command.env("FLAMELINE_CASES", self.cases_folder()).env_remove("FLAMELINE_IN_TEST");
        }
        let kept = if self.steps.iter().any(|step| step.harness.is_some()) { WHOLE_OUTPUT } else { 0 };
        let start = Instant::now();
        let mut program = Child::spawn_keeping(command, None, (self.output, kept), self.observer)?;
        let mut load = self.request.load.as_deref().map(|text| Load::new(text, self));
        let (mut activity, mut waiting, mut last_look) = (Activity::default(), Duration::ZERO, start);
        let (mut ended_at, mut held) = (None::<Instant>, Duration::ZERO);
        let mut served = None;
        while program.is_running() {
            let is_interrupted = self.observer.is_interrupted();
            if self.observer.is_cancelled() || (is_interrupted && self.is_compared) {
                return Err(Error::Cancelled);
            }
            let is_held = companion.attend(&program)?;
            let since = std::mem::replace(&mut last_look, Instant::now()).elapsed();
            // A server that waits for its load's next request has not become slower.
            let roots: Vec<_> = load.iter().flat_map(Load::id).chain([program.id()]).collect();
            let is_waiting = !is_held && ended_at.is_none() && activity.is_waiting(&roots);
            if is_held {
                held += since;
            } else if is_waiting && load.as_ref().is_none_or(|load| load.started.is_some()) {
                waiting += since;
            }
            match ended_at {
                Some(time) if time.elapsed() > PATIENCE => program.end(Ending::Kill),
                Some(_) => {}
                None => {
                    let is_served = match &mut load {
                        Some(load) => load.has_ended(&program, is_waiting, companion)?,
                        None => false,
                    };
                    let clock = load.as_ref().map_or(Some(start + held), |load| load.started);
                    let is_due =
                        clock.zip(self.request.duration).is_some_and(|(at, limit)| at.elapsed() >= limit);
                    if is_interrupted || is_served || is_due || companion.has_seen_enough() {
                        served = load.take().and_then(|load| load.usage());
                        companion.before_ending();
                        program.end(if is_interrupted { Ending::Interrupt } else { Ending::Terminate });
                        ended_at = Some(Instant::now());
                    }
                }
            }
            thread::sleep(POLL);
        }
        let wall = ended_at.unwrap_or_else(Instant::now).duration_since(start).saturating_sub(held);
        if ended_at.is_some() {
            // A launcher ends at once, while its program is still writing the profile.
            program.wait_for_descendants(PATIENCE);
        }
        let exit = program.into_exit()?;
        if let Some(load) = load.filter(|_| exit.status.success()) {
            served = load.finish()?;
        }
        let times = Times {
            wall_ms: milliseconds(wall),
            cpu_ms: exit.cpu.map(milliseconds),
            profiled_cpu_ms: None,
            waiting_ms: Activity::is_known().then(|| milliseconds(waiting)),
        };
        Ok(Finished { times, exit, load: served, was_ended: ended_at.is_some() })
    }
}

/// The command that gives a server its work.
struct Load<'a> {
    text: &'a str,
    run: &'a Run<'a>,
    /// Known once it has ended.
    cpu: Option<Duration>,
    child: Option<Child>,
    started: Option<Instant>,
    last_busy: Instant,
}

impl<'a> Load<'a> {
    fn new(text: &'a str, run: &'a Run<'a>) -> Self {
        Self { text, run, cpu: None, child: None, started: None, last_busy: Instant::now() }
    }

    fn id(&self) -> Option<u32> {
        self.child.as_ref().map(Child::id)
    }

    /// Starts it as soon as the server is ready.
    fn has_ended(
        &mut self,
        server: &Child,
        is_idle: bool,
        companion: &mut dyn Companion,
    ) -> Result<bool, Error> {
        if self.started.is_none() {
            if !is_idle && Activity::is_known() {
                self.last_busy = Instant::now();
            }
            if activity::is_listening(server.id()) || self.last_busy.elapsed() > IDLE_UNTIL_LOAD {
                let Run { side, output, observer, .. } = *self.run;
                self.started = Some(Instant::now());
                companion.load_started(
                    self.child.insert(Child::spawn(side.command.shell(self.text), output, observer)?).id(),
                );
            }
        }
        let Some(ended) = self.child.take_if(|child| !child.is_running()) else { return Ok(false) };
        let exit = ended.into_exit()?;
        self.cpu = exit.cpu;
        exit.require_success(self.text).map(|()| true)
    }

    fn usage(&self) -> Option<(Duration, Option<Duration>)> {
        Some((self.started?.elapsed(), self.cpu))
    }

    /// The server ended by itself, which its load may have asked of it.
    fn finish(mut self) -> Result<Option<(Duration, Option<Duration>)>, Error> {
        let Some(child) = self.child.take() else {
            let server = self.run.side.command.text();
            return Err(Error::Refused(format!("`{server}` ended before it was ready for --load")));
        };
        let exit = child.wait()?;
        self.cpu = exit.cpu;
        exit.require_success(self.text).map(|()| self.usage())
    }
}
