//! Carries out on two real sides what the scheduler asks for.

mod alone;

use std::cell::Cell;
use std::time::{Duration, Instant};

use flameline_analysis::{Comparison, Difference, Measured};
use flameline_blame::Answer;
use flameline_model::{Observation, Observations, Usage, Work};
use flameline_render::headline;
use flameline_render::measured::so_far;

use crate::agreement::Agreement;
use crate::error::Error;
use crate::footprint::{Footprint, Shared};
use crate::own_code::{Sampled, shows_the_change};
use crate::process::Output;
use crate::profiled::ProfiledRuns;
use crate::proof::SteadyOutput;
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::request::Compared;
use crate::results::Results;
use crate::scheduler::{Executor, Profiles, Progress, Question, Scheduler, Task};
use crate::timing::{self, Order, Pauses};
use crate::{activity, ecosystems, ending, pair};

/// When the sides have run enough.
pub(crate) struct Goal<'a> {
    /// Given the estimate so far, how far from it the interval may reach, in points.
    pub precision: &'a dyn Fn(&Difference) -> f64,
    /// Whether a comparison needs no more profiles.
    pub is_explained: &'a mut dyn FnMut(&Comparison) -> bool,
    pub profiles: Wanted,
    /// A rise will be proven, for which a part of the budget is kept.
    pub is_proven: bool,
    /// The same for counting calls and allocations.
    pub is_counted: bool,
}

/// What an experiment leaves.
pub(crate) struct Measurement {
    pub results: Results,
    /// Of each side.
    pub profiles: usize,
    pub timed: [Observations; 2],
    pub agreement: Agreement,
    pub output: SteadyOutput,
    pub may_run_at_once: bool,
    pub budget: Duration,
    /// When the budget is spent.
    pub deadline: Instant,
    /// The observer has been told the answer so far.
    has_answered: Cell<bool>,
}

impl Measurement {
    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Tells the answer so far, once, before any run that only explains it.
    pub fn give_first_answer(&self, recorder: &Recorder, answer: &Answer) {
        if !self.has_answered.replace(true) {
            recorder.observer.first_answer(&headline::of(answer));
        }
    }
}

/// What is to be profiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Nothing,
    Whole,
    /// The whole, and then each case that changed alone.
    WholeAndCases,
}

pub(crate) struct Experiment<'a> {
    recorder: &'a Recorder<'a>,
    sides: [&'a Ready; 2],
    agreement: Agreement,
    profiled: ProfiledRuns<'a>,
    /// The code that each side's first run read.
    read: [Sampled; 2],
    goal: Goal<'a>,
    start: Instant,
    /// The pairs that were timed.
    pairs: usize,
    may_run_at_once: bool,
    output: SteadyOutput,
}

impl<'a> Experiment<'a> {
    /// What progress expects, until the scheduler knows better.
    pub const USUAL_STEPS: usize = 10;

    /// Measures the baseline and the current side. If the user interrupts it, the results are those of the pairs that
    /// were finished.
    pub fn run(
        recorder: &'a Recorder<'a>,
        sides: [&'a Ready; 2],
        results: Results,
        goal: Goal<'a>,
    ) -> Result<Measurement, Error> {
        let (request, mut agreement) = (recorder.request, Agreement::find(recorder, sides)?);
        if let Some(wanted) = &request.case {
            agreement = agreement.narrowed(recorder, sides, wanted)?;
        }
        if goal.profiles != Wanted::Nothing && recorder.profiler().is_ok() {
            sides.iter().rev().try_for_each(|ready| recorder.build_for_profiler(&ready.side))?;
        }
        let mut experiment = Self::new(recorder, sides, agreement, results, goal)?;
        experiment.may_run_at_once =
            !request.in_turns && !request.is_server() && experiment.may_run_at_once()?;
        let (mut timed, budget) = experiment.measure(request.budget)?;
        if experiment.goal.profiles == Wanted::WholeAndCases {
            timed[1].changed = experiment.changed_cases(&timed, budget)?;
        }
        experiment.describe(&timed)?;
        let Self { profiled, agreement, output, may_run_at_once, start, .. } = experiment;
        let profiles = profiled.runs();
        Ok(Measurement {
            results: profiled.results,
            profiles,
            timed,
            agreement,
            output,
            may_run_at_once,
            budget,
            deadline: start + budget,
            has_answered: false.into(),
        })
    }

    fn new(
        recorder: &'a Recorder<'a>,
        sides: [&'a Ready; 2],
        agreement: Agreement,
        results: Results,
        goal: Goal<'a>,
    ) -> Result<Self, Error> {
        let both = sides.map(|ready| &ready.side);
        let read = sides.map(|ready| Sampled::of_first_run(&ready.side, ready.footprint()));
        read.iter().zip(both).try_for_each(|(read, side)| read.require_none_of_others(side, &both))?;
        let runs =
            |at: usize| recorder.runs(both[at], &agreement.plan.for_side(at), Some(agreement.exit_code(at)));
        let mut profiled = ProfiledRuns::new([0, 1].map(runs).into(), results);
        read.iter().enumerate().for_each(|(side, read)| profiled.note_used(side, read));
        let start = Instant::now();
        Ok(Self {
            recorder,
            sides,
            agreement,
            profiled,
            read,
            goal,
            start,
            pairs: 0,
            may_run_at_once: false,
            output: SteadyOutput::default(),
        })
    }

    /// Gives the timed runs, and the budget that they came to have.
    fn measure(&mut self, budget: Option<Duration>) -> Result<([Observations; 2], Duration), Error> {
        let (recorder, cases) = (self.recorder, self.agreement.plan.cases.clone());
        let is_exact = recorder.profiler().is_ok_and(|profiler| profiler.is_exact());
        let wants_profiles = self.goal.profiles != Wanted::Nothing;
        let hides_rounds = |ready: &Ready| {
            ready.footprint().is_some_and(|it| ecosystems::hides_its_rounds(&ready.side, &it.ran))
        };
        let question = Question {
            // Exact counts decide by themselves.
            precision: if is_exact { &|_| f64::INFINITY } else { self.goal.precision },
            budget,
            profiles: match recorder.request.runs {
                _ if recorder.profiler().is_err() => Profiles::Exactly(0),
                Some(runs) if wants_profiles => Profiles::Exactly(runs.get()),
                _ if is_exact => Profiles::Exactly(1),
                _ if wants_profiles => Profiles::AsNeeded,
                _ => Profiles::Unwanted,
            },
            may_run_at_once: self.may_run_at_once,
            cases: &cases,
            follows_cases: self.follows_cases(),
            is_proven: self.goal.is_proven,
            is_counted: self.goal.is_counted,
            work: match () {
                _ if hides_rounds(self.sides[1]) => Some(Work::Unknown),
                _ => (!self.agreement.plan.rounds.is_empty()).then_some(Work::Fixed),
            },
            is_server: recorder.request.is_server(),
        };
        let (timed, outcome) = Scheduler::new(&question, self).run();
        match outcome {
            Err(_) if recorder.observer.is_interrupted() && !timed[0].runs.is_empty() => {
                Ok((timed, Duration::ZERO))
            }
            budget => Ok((timed, budget?)),
        }
    }

    /// Only if the first runs showed that the sides share no port, server or written path.
    fn may_run_at_once(&self) -> Result<bool, Error> {
        let sides = self.sides;
        let mut footprints = sides.map(|ready| ready.footprint().cloned());
        if timing::cores().is_empty() {
            return Ok(false);
        }
        if self.profiled.side(1).needs_own_core() {
            return Ok(self.take_turns("this benchmark harness measures wrongly on a shared core"));
        }
        let needed: Option<f64> = sides.iter().map(|ready| ready.first_run.as_ref()?.usage.peak_bytes).sum();
        if needed.zip(activity::free_memory()).is_some_and(|(needed, free)| needed > free / 2.0) {
            return Ok(self.take_turns("together they would need much of the free memory"));
        }
        // A first run also fills caches, which later runs only read.
        if let Some(Some(Shared::Path(_))) = shared(&footprints) {
            self.recorder.begin("Checking which files both sides use")?;
            let order = Order { is_traced: true, ..Order::default() };
            for (side, footprint) in footprints.iter_mut().enumerate() {
                let timed = self.profiled.side(side).time(0, &order, Output::Hidden, &mut ());
                *footprint = timed.map_err(|cause| self.blamed(side, cause))?.footprint;
            }
        }
        let reason = match shared(&footprints) {
            Some(None) => return Ok(true),
            Some(Some(Shared::Endpoint(endpoint))) => format!("both use {endpoint}"),
            Some(Some(Shared::Path(path))) => format!("both use {path}, which the command writes"),
            None => "this system does not show which files and ports they use".into(),
        };
        Ok(self.take_turns(&reason))
    }

    /// Says why the sides may not run at once.
    fn take_turns(&self, reason: &str) -> bool {
        self.recorder
            .observer
            .note(&format!("the sides take turns, which is less precise, because {reason}"));
        false
    }

    fn describe(&mut self, timed: &[Observations; 2]) -> Result<(), Error> {
        let evidence = [0, 1]
            .map(|side| (self.profiled.side(side).side, [&self.read[side], self.profiled.sampled(side)]));
        let ran_own_code = shows_the_change(evidence);
        let unprofiled = (self.profiled.runs() == 0).then(|| {
            self.recorder
                .profiler()
                .err()
                .unwrap_or_else(|| "The recording ended before it made a profile.".into())
        });
        let (blind_spot, exit_code) = (self.blind_spot(timed), self.agreement.exit_code(1));
        let timed = timed.clone().map(|side| Observations {
            ran_own_code,
            unprofiled: unprofiled.clone(),
            blind_spot: blind_spot.clone(),
            exit_code,
            is_narrowed: self.agreement.plan.only.len() == 1,
            ..side
        });
        self.profiled.describe(Some(&timed))
    }

    /// A sentence on why the runs may not show the change.
    fn blind_spot(&self, timed: &[Observations; 2]) -> Option<String> {
        let of_ending = || {
            let [old, new] = [0, 1].map(|at| Some((self.agreement.failure(at)?, &*self.sides[at].side.root)));
            let whole = Measured::new(timed.each_ref())?.whole();
            ending::blind_spot(&self.recorder.command, [old?, new?], whole.stands_out && !whole.rose())
        };
        let of_sides = self.sides.iter().rev().find_map(|ready| ready.blind_spot.clone());
        of_sides.or_else(|| self.agreement.blind_spot()).or_else(of_ending)
    }

    /// Shows the output of a run that failed, and names the checkout that it was in.
    fn blamed(&self, side: usize, error: Error) -> Error {
        let Error::Failed { last_lines, .. } = &error else { return error };
        last_lines.split_inclusive('\n').for_each(|line| self.recorder.observer.output(line.as_bytes()));
        self.sides[side].side.blamed(error)
    }
}

/// `None` if it is not known.
fn shared(footprints: &[Option<Footprint>; 2]) -> Option<Option<Shared<'_>>> {
    let [baseline, current] = footprints.each_ref().map(|it| it.as_ref().filter(|it| !it.is_partial));
    Some(baseline?.shared_with(current?))
}

impl Executor for Experiment<'_> {
    fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    fn time(&mut self, number: usize, cores: Option<usize>) -> Result<Option<[Observation; 2]>, Error> {
        self.pairs += 1;
        let timed = match pair::time([0, 1].map(|side| self.profiled.side(side)), number, self.pairs, cores) {
            Err((_, Error::Failed { .. })) if cores.is_some() => {
                self.may_run_at_once = false;
                self.recorder
                    .observer
                    .note("the command failed while both sides ran at once, so they take turns");
                return Ok(None);
            }
            timed => timed.map_err(|(side, cause)| self.blamed(side, cause))?,
        };
        timed.iter().for_each(|run| self.output.note(&run.output));
        Ok(Some(timed.map(|run| run.observed(&self.agreement.plan, cores.is_some()))))
    }

    fn time_paused(&mut self, side: usize) -> Result<Option<Usage>, Error> {
        if !cfg!(unix) {
            return Ok(None);
        }
        match self.profiled.side(side).time(0, &Order::default(), Output::Hidden, &mut Pauses::new()) {
            // A test may have run into its timeout.
            Err(Error::Failed { .. }) => Ok(None),
            timed => Ok(Some(timed?.usage)),
        }
    }

    fn profile(&mut self) -> Result<bool, Error> {
        let Ok(profiler) = self.recorder.profiler() else { return Ok(false) };
        let cause = match self.profiled.add(profiler, Output::Hidden) {
            Ok(()) => return Ok(true),
            Err(Error::Failed { status, last_lines, .. }) => {
                last_lines
                    .split_inclusive('\n')
                    .for_each(|line| self.recorder.observer.output(line.as_bytes()));
                Error::Profiler(format!(
                    "the command fails under the profiler `{}` ({status})",
                    profiler.name()
                ))
            }
            Err(cause @ Error::Profiler(_)) => cause,
            Err(other) => return Err(other),
        };
        self.recorder.give_up_profiling(cause).map(|()| false)
    }

    fn has_enough_profiles(&mut self, timed: &[Observations; 2]) -> Result<bool, Error> {
        self.describe(timed)?;
        // The runs are good even if an option is not. They are kept, and the report says what is wrong.
        let answer = (self.recorder.compare)(self.profiled.results.staging(), Compared::Profiles);
        Ok(answer.ok().is_none_or(|answer| (self.goal.is_explained)(&answer)))
    }

    fn announce(
        &mut self,
        Progress { task, so_far: whole, steps_left, time_left }: Progress,
    ) -> Result<(), Error> {
        let task = match task {
            Task::Time(pair) => format!("Timing pair {pair}"),
            Task::Pause => "Checking whether the command runs for a fixed time".into(),
            Task::Profile(run) => format!("Profiling, run {run} of each side"),
        };
        let estimate = whole.map(|whole| format!("{} so far", so_far(&whole)));
        let left = time_left.map(|time| match time.as_secs() {
            seconds @ ..100 => format!("about {} s left", seconds + 1),
            seconds => format!("about {} min left", (seconds + 30) / 60),
        });
        self.recorder.expect(steps_left);
        self.recorder
            .begin(&[Some(task), estimate, left].into_iter().flatten().collect::<Vec<_>>().join(" · "))
    }
}

/// Whether more profiles would add nothing: the whole did not change, or half of its change has a reason.
pub(crate) fn is_explained(comparison: &Comparison) -> bool {
    let Some(changes) = comparison.changes() else { return true };
    let whole = changes.whole;
    if !changes.is_measured {
        return whole.stands_out || whole.cost.percent.abs() < flameline_analysis::DEFAULT_LIMIT;
    }
    let parts = changes.culprits.iter().map(|culprit| culprit.difference).chain(changes.unsampled);
    let explained: f64 = parts.map(|part| part.cost.percent / whole.cost.percent).sum();
    !whole.stands_out
        || explained >= 0.5
        || comparison.measured().is_some_and(|measured| measured.is_due_to_cores())
}
